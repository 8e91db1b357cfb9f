package client

import (
	"cmp"
	"context"
	"errors"
	"fmt"

	pb "github.com/inari/inari/internal/wire/functionpb"
)

// The kinds of failure. Test for them with [errors.Is].
//
// After ErrFailed, ErrTimeout and ErrLost the call may have run, wholly or in part. After
// the others no worker has seen it, so it is safe to repeat.
var (
	// ErrFailed means that the function returned an error or panicked.
	ErrFailed = errors.New("function failed")
	// ErrTimeout means that the caller's deadline or the server's timeout passed.
	// Such an error also matches [context.DeadlineExceeded].
	ErrTimeout = errors.New("timed out")
	// ErrLost means that the worker, the server or the connection went away mid-call.
	ErrLost = errors.New("lost")
	// ErrBusy means that the queue had no room.
	ErrBusy = errors.New("busy")
	// ErrNoWorker means that nothing serves the function.
	ErrNoWorker = errors.New("no worker")
	// ErrUnavailable means that no server took the call within the lookup timeout.
	ErrUnavailable = errors.New("unavailable")
	// ErrInvalid means that the request can never succeed, such as one over the size limit.
	ErrInvalid = errors.New("invalid request")
	// ErrUnauthenticated means that the credentials are missing or wrong.
	ErrUnauthenticated = errors.New("sign-in refused")
	// ErrDenied means that the user may not call, or serve, the function.
	ErrDenied = errors.New("denied")
)

// A finalError is a refusal that no retry and no other node would change.
type finalError struct {
	kind    error
	message string
}

func (e *finalError) Error() string { return e.kind.Error() + ": " + e.message }
func (e *finalError) Unwrap() error { return e.kind }

func isFinal(err error) bool {
	_, final := errors.AsType[*finalError](err)
	return final
}

var errClosed = &finalError{ErrUnavailable, "the client is closed"}

// errorOf turns a server's refusal of a lookup or of a worker into an error.
func errorOf(f *pb.Failure) error {
	message := cmp.Or(string(f.Message), f.Kind.String())
	switch f.Kind {
	case pb.Failure_TOO_MANY_REQUESTS, pb.Failure_NOT_READY, pb.Failure_SHUTDOWN, pb.Failure_BUSY:
		return errors.New(message)
	case pb.Failure_DENIED:
		return &finalError{ErrDenied, message}
	case pb.Failure_UNAUTHENTICATED:
		return &finalError{ErrUnauthenticated, message}
	}
	return &finalError{ErrInvalid, message}
}

// Error is a call that did not succeed, or why [Client.Serve] gave up.
type Error struct {
	Function string
	Kind     error  // one of the Err variables of this package
	Message  string // the detail; for ErrFailed, the text of the function's own error
}

func (e *Error) Error() string {
	if e.Message == "" {
		return fmt.Sprintf("%s: %v", e.Function, e.Kind)
	}
	return fmt.Sprintf("%s: %v: %s", e.Function, e.Kind, e.Message)
}

// Unwrap returns the error's kind.
func (e *Error) Unwrap() error { return e.Kind }

// Is lets a timeout match [context.DeadlineExceeded], whichever side noticed it first.
func (e *Error) Is(target error) bool {
	return target == context.DeadlineExceeded && errors.Is(e.Kind, ErrTimeout)
}
