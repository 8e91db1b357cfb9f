package flight

import (
	"context"
	"errors"
	"strings"

	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"

	"github.com/inari/inari/internal/identity"
	"github.com/inari/inari/internal/session"
	"github.com/inari/inari/internal/sql/sqlerr"
)

// maxMessageBytes keeps an error, escaped, within the 8 KiB of headers that Java's gRPC takes.
const maxMessageBytes = 2000

// stateCodes is by SQLSTATE, or else by its class. The rest are faults of the statement.
var stateCodes = map[string]codes.Code{
	"42501": codes.PermissionDenied, "42P01": codes.NotFound, "42704": codes.NotFound, "HY000": codes.NotFound,
	"HY008": codes.Canceled, "HYT00": codes.DeadlineExceeded,
	"0A": codes.Unimplemented, "40": codes.Aborted, "53": codes.ResourceExhausted, "54": codes.ResourceExhausted,
	"57": codes.Unavailable, "58": codes.Internal, "XX": codes.Internal,
}

func statusOf(err error) error {
	if _, done := status.FromError(err); done {
		return err
	}
	message := err.Error()
	if len(message) > maxMessageBytes {
		message = message[:maxMessageBytes] + "..."
	}
	return status.Error(codeOf(err), strings.ToValidUTF8(message, "\uFFFD"))
}

func codeOf(err error) codes.Code {
	fault, ofSQL := errors.AsType[*sqlerr.Error](err)
	switch {
	case errors.Is(err, identity.ErrUnauthenticated), session.NoSession.Has(err), session.Lost.Has(err):
		return codes.Unauthenticated // the session's token is no longer good
	case errors.Is(err, identity.ErrThrottled), errors.Is(err, identity.ErrUnavailable):
		return codes.Unavailable
	case errors.Is(err, context.Canceled), errors.Is(err, context.DeadlineExceeded):
		return status.FromContextError(err).Code()
	case !ofSQL:
		return codes.Internal
	}
	for _, state := range []string{fault.Class.State, fault.Class.State[:min(2, len(fault.Class.State))]} {
		if code, ok := stateCodes[state]; ok {
			return code
		}
	}
	return codes.InvalidArgument
}
