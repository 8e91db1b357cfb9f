package session

import "github.com/inari/inari/internal/sql/sqlerr"

// Classes of error that front ends may want to tell apart. A limit that has been
// reached is a sqlerr.LimitExceeded.
var (
	NoSession   = sqlerr.Class{Name: "INVALID_HANDLE.SESSION_NOT_FOUND", State: "HY000"}
	NoOperation = sqlerr.Class{Name: "INVALID_HANDLE.OPERATION_NOT_FOUND", State: "HY000"}
	// Lost is for a handle whose node has gone. Its state makes connection pools drop the connection.
	Lost         = sqlerr.Class{Name: "INVALID_HANDLE.SESSION_LOST", State: "08S01"}
	ShuttingDown = sqlerr.Class{Name: "SERVER_SHUTTING_DOWN", State: "57P01"}
)

var (
	errCanceled  = sqlerr.Class{Name: "OPERATION_CANCELED", State: "HY008"}
	errTimedOut  = sqlerr.Class{Name: "QUERY_TIMEOUT", State: "HYT00"}
	errAbandoned = sqlerr.Class{Name: "INVALID_HANDLE.OPERATION_ABANDONED", State: "HY000"}
	errRewind    = sqlerr.Class{Name: "INVALID_CURSOR.POSITION_NOT_AVAILABLE", State: "HY109"}
	errFetchSize = sqlerr.Class{Name: "INVALID_PARAMETER_VALUE.FETCH_SIZE", State: "22023"}
)

// The wording of the next errors holds what stock clients look for.

// MissingSession is the error for a handle that names no session of the caller's.
func MissingSession(h Handle) error {
	return NoSession.New("Invalid SessionHandle %s: the session was closed, was idle too long, or never existed. Connect again.", h)
}

// MissingOperation is MissingSession for an operation.
func MissingOperation(h Handle) error {
	return NoOperation.New("Invalid OperationHandle %s: the operation was closed, was idle too long, or never existed.", h)
}

func restarted(h Handle) error {
	return Lost.New("The gateway that held %s has restarted, and sessions do not outlive their gateway. Connect again.", h)
}

func shuttingDown() error {
	return ShuttingDown.New("The server is shutting down and takes no new work (temporarily_unavailable).")
}
