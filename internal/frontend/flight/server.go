// Package flight serves Arrow Flight SQL, by turning each call into calls on package session.
package flight

import (
	"cmp"
	"context"
	"log/slog"
	"runtime/debug"
	"sync"

	"github.com/apache/arrow-go/v18/arrow/flight/flightsql"
	flightpb "github.com/apache/arrow-go/v18/arrow/flight/gen/flight"
	"google.golang.org/grpc"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"

	"github.com/inari/inari/internal/cluster"
	"github.com/inari/inari/internal/identity"
	"github.com/inari/inari/internal/session"
)

// Protocol names this front end in listings and in the audit trail.
const Protocol = "flight"

// Config is what a Server needs.
type Config struct {
	Version string
	// SignIn says who the client at host is, by its authorization header, which may be empty.
	SignIn func(ctx context.Context, authorization, host string) (identity.Identity, error)
	// KeepSessionsOnDisconnect lets a session outlive the connection that opened it.
	KeepSessionsOnDisconnect bool

	Node  *cluster.Node
	Peers interface {
		Conn(cluster.Member) *grpc.ClientConn
	}
	Logger *slog.Logger
}

// Server is the Flight SQL front end.
type Server struct {
	sessions *session.Manager
	config   Config
	base     flightsql.BaseServer // knows the SqlInfo, and refuses what a call has no method for

	connections sync.Map // of *connection, by their ends
}

// Register adds Flight SQL to a gRPC server, which must have [ServerOptions] and serve listeners from [Server.Listener].
func Register(server grpc.ServiceRegistrar, sessions *session.Manager, c Config) *Server {
	c.Logger = cmp.Or(c.Logger, slog.New(slog.DiscardHandler))
	s := &Server{sessions: sessions, config: c, base: describeServer(c.Version)}

	// Every method is taken as a stream, so that one function finds the session of each, or forwards it.
	generated := flightpb.FlightService_ServiceDesc
	streams := grpc.ServiceDesc{ServiceName: generated.ServiceName, Metadata: generated.Metadata}
	add := func(name string, answer grpc.StreamHandler) {
		streams.Streams = append(streams.Streams, grpc.StreamDesc{
			StreamName: name, ServerStreams: true, ClientStreams: true,
			Handler: func(_ any, stream grpc.ServerStream) error { return s.serve(name, stream, answer) },
		})
	}
	for _, method := range generated.Streams {
		add(method.StreamName, method.Handler)
	}
	for _, method := range generated.Methods {
		add(method.MethodName, func(impl any, stream grpc.ServerStream) error {
			reply, err := method.Handler(impl, stream.Context(), stream.RecvMsg, nil)
			if err != nil {
				return err
			}
			return stream.SendMsg(reply)
		})
	}
	server.RegisterService(&streams, nil)
	return s
}

// call is one request of a session.
type call struct {
	flightsql.BaseServer
	sessions *session.Manager
	session  *session.Session
}

func (s *Server) serve(method string, stream grpc.ServerStream, answer grpc.StreamHandler) (err error) {
	defer func() {
		// Arrow's readers trust their input, and gRPC would let one call's fault end every tenant's work.
		if fault := recover(); fault != nil {
			s.config.Logger.Debug("panic while serving Flight SQL", "panic", fault, "stack", string(debug.Stack()))
			err = status.Errorf(codes.InvalidArgument, "The request is malformed, or hit a fault in Inari: %v.", fault)
		}
	}()
	if h, given := presented(stream.Context()); given && method != "Handshake" && h.Node() != s.config.Node.Self().ID {
		return statusOf(s.forward(h, stream))
	}
	conn, connected := s.connectionOf(stream.Context())
	if !connected {
		return statusOf(context.Canceled)
	}
	defer conn.begin()()
	opened, err := s.sessionOf(conn, stream, method == "Handshake")
	if err != nil || method == "Handshake" { // whose whole answer is the header
		return statusOf(err)
	}
	c := &call{BaseServer: s.base, sessions: s.sessions, session: opened}
	return statusOf(answer(service{flightsql.NewFlightServerWithAllocator(c, new(budget)), c}, stream))
}
