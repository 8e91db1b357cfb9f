package rest

import (
	"errors"
	"io"
	"math"
	"net/http"
	"slices"
	"strconv"
	"strings"
	"time"

	jsonv2 "github.com/go-json-experiment/json"
)

// maxBodyBytes holds the longest statement or argument, with JSON's escapes.
const maxBodyBytes = 16 << 20

// readBody also ends the deadline that it sets: one that passed later would cancel the request.
func readBody(w http.ResponseWriter, r *http.Request) ([]byte, error) {
	control := http.NewResponseController(w)
	_ = control.SetReadDeadline(time.Now().Add(transferTimeout))
	body, err := io.ReadAll(r.Body)
	if _, long := errors.AsType[*http.MaxBytesError](err); long {
		return nil, refusal(http.StatusRequestEntityTooLarge, "the request is longer than %d MiB", maxBodyBytes>>20)
	} else if err != nil {
		return nil, refusal(http.StatusBadRequest, "read the request: %v", err)
	}
	_ = control.SetReadDeadline(time.Time{})
	return body, nil
}

// decode takes an empty body for an empty object. Kyuubi's routes ignore the fields that they do not know, and ours do not.
func decode(w http.ResponseWriter, r *http.Request, into any, strict bool) error {
	body, err := readBody(w, r)
	if err != nil || len(body) == 0 {
		return err
	}
	if err := jsonv2.Unmarshal(body, into, jsonv2.RejectUnknownMembers(strict)); err != nil {
		return refusal(http.StatusBadRequest, "read the request as JSON: %v", err)
	}
	return nil
}

// number reads a parameter that must be from least to most.
func number(r *http.Request, name string, absent, least, most int64) (int64, error) {
	text := r.URL.Query().Get(name)
	if text == "" {
		return absent, nil
	}
	n, err := strconv.ParseInt(text, 10, 64)
	if err != nil || n < least || n > most {
		return 0, refusal(http.StatusBadRequest, "%s must be a number from %d to %d", name, least, most)
	}
	return n, nil
}

func seconds(n int64) time.Duration {
	return time.Duration(max(0, min(n, math.MaxInt32))) * time.Second
}

// admits reports whether a value passes a filter, which may be absent.
func admits(filter, value string) bool { return filter == "" || strings.EqualFold(filter, value) }

// admitsUser is admits for a list with commas.
func admitsUser(users, user string) bool {
	return users == "" || slices.Contains(strings.Split(users, ","), user)
}
