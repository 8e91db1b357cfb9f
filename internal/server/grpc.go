package server

import (
	"context"
	"net"
	"slices"
	"time"

	"google.golang.org/grpc"

	"github.com/inari/inari/internal/frontend/flight"
	"github.com/inari/inari/internal/frontend/rpc"
	"github.com/inari/inari/internal/identity"
	"github.com/inari/inari/internal/peer"
	"github.com/inari/inari/internal/wire/functionpb"
)

// buildGRPC makes the server that clients and peers share. The other parts register on it.
func (s *Server) buildGRPC() {
	s.peers = peer.NewPool(s.node, peer.Config{
		Secret: s.config.Cluster.Secret, Logger: s.log,
		ServerTLS: s.auth.ServerTLS(), ClientTLS: s.auth.ClientTLS, PlaintextClients: !s.config.TLS.Covers(string(GRPC)),
	})
	s.grpc = grpc.NewServer(append(slices.Concat(rpc.ServerOptions(), flight.ServerOptions(functionpb.Codec()), s.peers.ServerOptions()), grpc.MaxHeaderListSize(maxGRPCHeader))...)
	patient, cutOff := context.WithCancel(context.Background())
	s.frontEnds = append(s.frontEnds, frontEnd{
		protocol: GRPC,
		serve: func(l net.Listener) error {
			return except(s.grpc.Serve(handshakeListener{s.flight.Listener(l), patient}), grpc.ErrServerStopped)
		},
		shutdown: func(ctx context.Context) error {
			defer cutOff()
			defer context.AfterFunc(ctx, func() {
				cutOff()
				s.grpc.Stop()
			})()
			s.grpc.GracefulStop()
			return ctx.Err()
		},
	})
}

func (s *Server) signInToGRPC(protocol string) func(ctx context.Context, authorization, host string) (identity.Identity, error) {
	return func(ctx context.Context, authorization, host string) (identity.Identity, error) {
		if authorization == "" && s.config.Auth.LetsIn(string(GRPC)) {
			return identity.Identity{User: identity.Anonymous, Address: host}, nil
		}
		return s.auth.Header(ctx, authorization, host, protocol)
	}
}

// handshakeListener closes young connections when its context ends. gRPC's Stop does
// not: it waits for a silent client's handshake to time out.
type handshakeListener struct {
	net.Listener
	ctx context.Context
}

func (l handshakeListener) Accept() (net.Conn, error) {
	conn, err := l.Listener.Accept()
	if err == nil {
		forget := context.AfterFunc(l.ctx, func() { _ = conn.Close() })
		time.AfterFunc(functionpb.PingTimeout, func() { forget() })
	}
	return conn, err
}
