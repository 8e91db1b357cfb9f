// Package rest serves /api/v1: Kyuubi's REST API without its batches, and Inari's additions.
package rest

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"slices"
	"strconv"
	"strings"
	"time"

	jsonv2 "github.com/go-json-experiment/json"
	"google.golang.org/grpc"

	"github.com/inari/inari/internal/audit"
	"github.com/inari/inari/internal/cluster"
	"github.com/inari/inari/internal/engine"
	"github.com/inari/inari/internal/function"
	"github.com/inari/inari/internal/history"
	"github.com/inari/inari/internal/identity"
	"github.com/inari/inari/internal/metrics"
	"github.com/inari/inari/internal/session"
)

// Protocol names this front end in listings and in the audit trail.
const Protocol = "rest"

const (
	// maxBodyBytes holds the longest statement or argument, with JSON's escapes.
	maxBodyBytes = 16 << 20
	// transferTimeout bounds reading a request and each write of a reply, not the waits between.
	transferTimeout = 5 * time.Minute
)

// Engines is the engines of all nodes. A *fleet.Fleet is one.
type Engines interface {
	List() []engine.Info
	// Stop ends this node's engine of key: at once with why, or if that is nil after its statements.
	Stop(key engine.Key, why error)
}

// API answers for a whole cluster. Its handlers take the caller from the request's
// context, and show an admin everything and anyone else what is their own.
type API struct {
	Version   string
	Sessions  *session.Manager
	Engines   Engines
	Functions *function.Broker
	History   *history.Recorder
	Samples   func() []metrics.Sample
	// Reload reads the node's settings again.
	Reload func() error

	Directory identity.Directory
	Audit     audit.Recorder
	Node      *cluster.Node
	Peers     interface {
		Conn(cluster.Member) *grpc.ClientConn
	}
}

// A handler's error is sent in place of its reply.
type handler func(http.ResponseWriter, *http.Request, viewer) error

type viewer struct {
	identity.Identity
	admin bool
}

func (v viewer) sees(user, realUser string) bool {
	return v.admin || user == v.User || realUser == v.User
}

func (a *API) serve(h handler) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		who, _ := identity.FromContext(r.Context())
		standing, err := a.Directory.Standing(r.Context(), who)
		if err == nil {
			r.Body = http.MaxBytesReader(w, r.Body, maxBodyBytes)
			err = h(w, r, viewer{who, standing.Admin})
		}
		if err != nil {
			Refuse(w, statusOf(err), err)
		}
	}
}

// recordStop audits the ending of what may be another user's.
func (a *API) recordStop(r *http.Request, v viewer, what string) {
	a.Audit.Record(audit.Event{Kind: audit.Request, Who: v.Identity, Protocol: Protocol, What: r.Method + " " + r.URL.Path + ": " + what})
}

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

// Reply sends body as JSON.
func Reply(w http.ResponseWriter, body any) { send(w, http.StatusOK, body) }

func reply(w http.ResponseWriter, body any) error {
	Reply(w, body)
	return nil
}

func replyText(w http.ResponseWriter, format string, args ...any) error {
	begin(w, "text/plain; charset=utf-8", http.StatusOK)
	fmt.Fprintf(w, format, args...)
	return nil
}

func send(w http.ResponseWriter, status int, body any) {
	begin(w, "application/json", status)
	_ = json.NewEncoder(w).Encode(body) // it fails only if the caller has left
}

// begin keeps a browser from storing a reply, and from taking users' text for a page or a script.
func begin(w http.ResponseWriter, mediaType string, status int) {
	_ = http.NewResponseController(w).SetWriteDeadline(time.Now().Add(transferTimeout))
	w.Header().Set("Content-Type", mediaType)
	w.Header().Set("X-Content-Type-Options", "nosniff")
	w.Header().Set("Cache-Control", "no-store")
	w.WriteHeader(status)
}

// admits reports whether a value passes a filter, which may be absent.
func admits(filter, value string) bool { return filter == "" || strings.EqualFold(filter, value) }

// admitsUser is admits for a list with commas.
func admitsUser(users, user string) bool {
	return users == "" || slices.Contains(strings.Split(users, ","), user)
}

func millis(t time.Time) int64 {
	if t.IsZero() {
		return 0
	}
	return t.UnixMilli()
}
