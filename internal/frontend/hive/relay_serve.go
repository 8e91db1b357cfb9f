package hive

import (
	"runtime/debug"

	"google.golang.org/grpc"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"

	"github.com/inari/inari/internal/wire"
	"github.com/inari/inari/internal/wire/sessionpb"
)

// RegisterRelay serves the calls that other nodes forward. They say who is calling, so
// server must keep the service from everyone else.
func (s *Server) RegisterRelay(server grpc.ServiceRegistrar) {
	sessionpb.RegisterHiveServer(server, relayService{server: s})
}

type relayService struct {
	sessionpb.UnimplementedHiveServer
	server *Server
}

func (r relayService) Relay(stream sessionpb.Hive_RelayServer) (err error) {
	s := r.server
	defer func() {
		// gRPC, unlike the other transports, would let one call's fault end every tenant's work.
		if fault := recover(); fault != nil {
			s.config.Logger.Error("panic while serving a forwarded call", "panic", fault, "stack", string(debug.Stack()))
			err = status.Error(codes.Internal, "internal error")
		}
	}()
	first, err := stream.Recv()
	if err != nil {
		return err
	}
	// Without a relay of its own, this caller cannot forward again.
	c := &caller{sessions: s.sessions, who: first.Caller.Identity()}
	if first.Disconnected {
		c.spare = s.outlivesConnection
	}
	room := s.buffers.Get().(*[]byte)
	defer s.buffers.Put(room)
	*room, _ = wire.Answer(stream.Context(), sessionpb.Join(first, stream.Recv), s.binary.Limits(), c.handle, *room) // the reply holds any error
	return stream.SendAndClose(&sessionpb.Reply{Data: *room})
}
