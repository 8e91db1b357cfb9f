package rest

import (
	"cmp"
	"errors"
	"fmt"
	"net/http"

	"github.com/inari/inari/internal/function"
	"github.com/inari/inari/internal/identity"
	"github.com/inari/inari/internal/sql/sqlerr"
)

// refused is an error that knows its status.
type refused struct {
	status  int
	message string
}

func (r refused) Error() string { return r.message }

func refusal(status int, format string, args ...any) error {
	return refused{status, fmt.Sprintf(format, args...)}
}

// Refuse sends an error as Kyuubi does, and for one of SQL also its class and SQLSTATE.
func Refuse(w http.ResponseWriter, status int, why error) {
	body := map[string]string{"message": why.Error()}
	if fault, ok := errors.AsType[*sqlerr.Error](why); ok {
		body["errorClass"], body["sqlState"] = fault.Class.Name, fault.Class.State
	}
	send(w, status, body)
}

// stateStatuses is by SQLSTATE, or else by its class. The rest are faults of the statement.
var stateStatuses = map[string]int{
	"42501": http.StatusForbidden, "HY000": http.StatusNotFound, "08S01": http.StatusNotFound,
	"57": http.StatusServiceUnavailable, "58": http.StatusInternalServerError, "XX": http.StatusInternalServerError,
}

var callStatuses = map[function.Kind]int{
	function.Failed: http.StatusBadRequest, function.Invalid: http.StatusBadRequest, function.NoWorker: http.StatusNotFound,
	function.Denied: http.StatusForbidden, function.Unauthenticated: http.StatusForbidden, function.Timeout: http.StatusGatewayTimeout,
	function.Busy: http.StatusServiceUnavailable, function.Shutdown: http.StatusServiceUnavailable, function.NotReady: http.StatusServiceUnavailable,
}

func statusOf(err error) int {
	if known, ok := errors.AsType[refused](err); ok {
		return known.status
	}
	if call, ok := errors.AsType[*function.Error](err); ok && callStatuses[call.Kind] != 0 {
		return callStatuses[call.Kind]
	}
	if fault, ok := errors.AsType[*sqlerr.Error](err); ok {
		state := fault.Class.State
		return cmp.Or(stateStatuses[state], stateStatuses[state[:min(2, len(state))]], http.StatusBadRequest)
	}
	switch {
	case errors.Is(err, identity.ErrUnavailable):
		return http.StatusServiceUnavailable
	case errors.Is(err, identity.ErrUnauthenticated), errors.Is(err, identity.ErrForbidden):
		return http.StatusForbidden
	}
	return http.StatusInternalServerError
}
