// Package drpc serves functions as Storm's DRPC server does: two Thrift services, one
// for clients and one for topologies, and three HTTP routes.
package drpc

import (
	"cmp"
	"context"
	"errors"
	"log/slog"
	"net"
	"strings"
	"time"

	"github.com/inari/inari/internal/function"
	"github.com/inari/inari/internal/identity"
	"github.com/inari/inari/internal/wire"
	storm "github.com/inari/inari/internal/wire/drpcthrift"
)

const (
	// maxConnections is for each port. A Thrift connection carries one call at a time.
	maxConnections = 50_000
	// messageTimeout is how long a peer has to finish sending a request, or to take a reply.
	messageTimeout = time.Minute
	// refusedPause slows a spout that is refused, which would ask, and be audited, a thousand times a second.
	refusedPause = 250 * time.Millisecond
)

// The listeners' names in the settings and the audit trail.
const (
	clientProtocol      = "drpc"
	invocationsProtocol = "drpc_invocations"
)

// keySeparator parts a function's name from a key, for clients whose call has no room for
// one. No name can hold it.
const keySeparator = "\t"

func newServer(signIn SignIn, log *slog.Logger, serve func(*wire.Conn)) *wire.Server {
	return wire.NewServer(wire.Config{
		Modes:          wire.Framed | wire.SASL,
		Mechanisms:     signIn.mechanisms(),
		WithoutSASL:    signIn.WithoutSASL,
		Limits:         wire.Limits{MessageBytes: function.MaxSize + function.MaxKey + 1<<10, ContainerSize: 64},
		MaxConnections: maxConnections,
		MessageTimeout: messageTimeout,
		Log:            log,
	}, serve)
}

// NewClientServer returns the server of Storm's DistributedRPC service.
func NewClientServer(broker *function.Broker, signIn SignIn, log *slog.Logger) *wire.Server {
	return newServer(signIn, log, func(conn *wire.Conn) {
		conn.Serve(client{broker, partyOf(conn, clientProtocol), callerOf(conn.User, conn.Addr.String())}.handle)
	})
}

// NewInvocationsServer returns the server of Storm's DistributedRPCInvocations service.
// A fetch that finds nothing may wait up to hold for a call.
func NewInvocationsServer(broker *function.Broker, hold time.Duration, signIn SignIn, log *slog.Logger) *wire.Server {
	return newServer(signIn, log, func(conn *wire.Conn) {
		s := &spout{broker: broker, from: partyOf(conn, invocationsProtocol), name: conn.Addr.String(), hold: hold}
		conn.Serve(s.handle)
	})
}

func partyOf(conn *wire.Conn, protocol string) function.Party {
	who := conn.Identity
	who.User = cmp.Or(who.User, identity.Anonymous)
	return function.Party{Identity: who, Protocol: protocol}
}

// callerOf leaves the port out: a program opens a connection for each call in flight,
// and all of them are one caller.
func callerOf(user, address string) string {
	host, _, _ := net.SplitHostPort(address)
	return user + "@" + host
}

var errNoFunction = errors.New("functionName is missing")

// A client is a connection to the client port.
type client struct {
	broker *function.Broker
	from   function.Party
	caller string
}

func (c client) handle(ctx context.Context, call *wire.Call) error {
	if call.Method != "execute" {
		return wire.ErrUnknownMethod
	}
	var name, args *string
	if err := call.Read(ctx, storm.Struct{1: &name, 2: &args}); err != nil {
		return err
	}
	if name == nil {
		return errNoFunction
	}
	r := function.Request{Args: storm.Text(args), From: c.from, Caller: c.caller}
	r.Function, r.Key, _ = strings.Cut(*name, keySeparator)
	result, err := c.broker.Execute(ctx, r)
	if e, ok := errors.AsType[*function.Error](err); ok && isRefusal(e) {
		return call.Reply(ctx, storm.Struct{2: notAuthorized(e)})
	} else if ok {
		return call.Reply(ctx, storm.Struct{1: new(storm.NewException(typeOf(e.Kind), e.Message))})
	}
	if err != nil {
		return err
	}
	return call.Reply(ctx, storm.Struct{new(&result)})
}

// A spout is a connection to the invocations port.
type spout struct {
	broker  *function.Broker
	from    function.Party
	name    string
	hold    time.Duration
	refused bool // the last fetch was
}

func (s *spout) handle(ctx context.Context, call *wire.Call) error {
	var id, result *string
	var exception *storm.Exception
	var args storm.Struct
	switch call.Method {
	case "fetchRequest":
		return s.fetch(ctx, call)
	case "result":
		args = storm.Struct{1: &id, 2: &result}
	case "failRequest":
		args = storm.Struct{1: &id}
	case "failRequestV2":
		args = storm.Struct{1: &id, 2: &exception}
	default:
		return wire.ErrUnknownMethod
	}
	if err := call.Read(ctx, args); err != nil {
		return err
	}
	var failure *function.Error
	switch {
	case exception != nil:
		failure = &function.Error{Kind: kindOf(exception), Message: storm.Text(exception.Message)}
	case call.Method != "result":
		failure = &function.Error{Kind: function.Failed, Message: "Request failed"}
	case result == nil:
		failure = &function.Error{Kind: function.Internal, Message: "Internal Error: No Result and No Exception"}
	}
	switch err := s.broker.Answer(ctx, function.Outcome{From: s.from, ID: storm.Text(id), Result: storm.Text(result), Err: failure}); {
	case err == nil:
		return call.Reply(ctx, storm.Struct{})
	case isRefusal(err):
		return call.Reply(ctx, storm.Struct{1: notAuthorized(err)})
	default: // ReturnResults tries again after this, whereas a refusal would end its worker
		return err
	}
}

func (s *spout) fetch(ctx context.Context, call *wire.Call) error {
	var name *string
	if err := call.Read(ctx, storm.Struct{1: &name}); err != nil {
		return err
	}
	if name == nil {
		return errNoFunction
	}
	if s.refused {
		select {
		case <-time.After(refusedPause):
		case <-ctx.Done():
		}
	}
	fetched, err := s.broker.Fetch(s.from, *name, s.name, s.hold)
	if s.refused = err != nil && err.Kind != function.Shutdown; s.refused {
		// AuthorizationException is all that fetchRequest may throw. A spout logs it and goes on.
		return call.Reply(ctx, storm.Struct{1: notAuthorized(err)})
	}
	return call.Reply(ctx, storm.Struct{new(&storm.Request{Args: &fetched.Args, ID: &fetched.ID})})
}

func isRefusal(err *function.Error) bool {
	return err.Kind == function.Denied || err.Kind == function.Unauthenticated
}

// notAuthorized returns Storm's AuthorizationException.
func notAuthorized(err *function.Error) **storm.Exception {
	return new(&storm.Exception{Message: &err.Message})
}

// typeOf fits our kinds of failure into the four that Storm's clients know.
func typeOf(kind function.Kind) storm.ExceptionType {
	switch kind {
	case function.Internal:
		return storm.InternalError
	case function.Shutdown, function.Busy, function.NotReady: // try again, or elsewhere: HTTP 503
		return storm.ServerShutdown
	case function.Timeout, function.NoWorker: // what Storm would say in the end
		return storm.ServerTimeout
	default:
		return storm.FailedRequest
	}
}

func kindOf(e *storm.Exception) function.Kind {
	if e.Type != nil {
		switch storm.ExceptionType(*e.Type) {
		case storm.InternalError:
			return function.Internal
		case storm.ServerShutdown:
			return function.Shutdown
		case storm.ServerTimeout:
			return function.Timeout
		}
	}
	return function.Failed
}
