package flight

import (
	"context"
	"errors"
	"io"
	"math"

	"google.golang.org/grpc"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/metadata"
	"google.golang.org/grpc/status"
	"google.golang.org/protobuf/types/known/emptypb"

	"github.com/inari/inari/internal/peer"
	"github.com/inari/inari/internal/session"
)

// forward has the node that holds a session answer a call. An empty message carries any other, as unknown fields.
func (s *Server) forward(h session.Handle, client grpc.ServerStream) error {
	ctx, cancel := context.WithCancel(client.Context())
	defer cancel()
	holder, known := s.config.Node.View().Member(h.Node())
	if _, forwarded := peer.From(ctx); forwarded || !known {
		return session.Lost.New("The gateway that held %s is not in this cluster, and sessions do not outlive their gateway. Connect again.", h)
	}
	method, _ := grpc.Method(ctx)
	headers, _ := metadata.FromIncomingContext(ctx)
	passed := metadata.Pairs("authorization", tokenPrefix+spellHandle(h), agentHeader, agentIn(headers))
	both := &grpc.StreamDesc{ServerStreams: true, ClientStreams: true}
	server, err := s.config.Peers.Conn(holder).NewStream(metadata.NewOutgoingContext(ctx, passed), both, method, grpc.MaxCallRecvMsgSize(math.MaxInt32))
	if status.Code(err) == codes.Unavailable {
		return session.Lost.New("The gateway that holds %s, %s, did not answer. If it has stopped, the session has ended with it. Connect again.", h, holder)
	} else if err != nil {
		return err
	}
	go func() { // ends with this call, whose end fails the client's RecvMsg
		for {
			var message emptypb.Empty
			if err := client.RecvMsg(&message); errors.Is(err, io.EOF) {
				_ = server.CloseSend() // the reply tells of any failure
				return
			} else if err != nil {
				cancel()
				return
			}
			if server.SendMsg(&message) != nil {
				return
			}
		}
	}()
	for {
		var message emptypb.Empty
		if err := server.RecvMsg(&message); errors.Is(err, io.EOF) {
			return nil
		} else if err != nil {
			return err
		}
		if err := client.SendMsg(&message); err != nil {
			return err
		}
	}
}

// agentHeader stands in for user-agent in a forwarded call, where gRPC writes its own.
const agentHeader = "inari-user-agent"

func agentIn(headers metadata.MD) string {
	return append(append(headers.Get(agentHeader), headers.Get("user-agent")...), "")[0]
}
