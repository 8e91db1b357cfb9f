package peer

import (
	"context"
	"strings"

	"google.golang.org/grpc"
	"google.golang.org/grpc/codes"
	grpcpeer "google.golang.org/grpc/peer"
	"google.golang.org/grpc/status"
)

// methodPrefix starts the full name of every method that only peers may call.
const methodPrefix = "/inari.peer."

// ServerOptions has a gRPC server tell peers from other callers, and keep the methods under
// methodPrefix from the latter. They include the server's transport credentials.
func (p *Pool) ServerOptions() []grpc.ServerOption {
	return []grpc.ServerOption{
		grpc.Creds(&handshaker{Config: p.config, self: p.node.Self().ID}),
		grpc.ChainUnaryInterceptor(func(ctx context.Context, request any, info *grpc.UnaryServerInfo, handler grpc.UnaryHandler) (any, error) {
			if err := admit(ctx, info.FullMethod); err != nil {
				return nil, err
			}
			return handler(ctx, request)
		}),
		grpc.ChainStreamInterceptor(func(server any, stream grpc.ServerStream, info *grpc.StreamServerInfo, handler grpc.StreamHandler) error {
			if err := admit(stream.Context(), info.FullMethod); err != nil {
				return err
			}
			return handler(server, stream)
		}),
	}
}

// admit does not count on the leading slash, without which gRPC may still find the method.
func admit(ctx context.Context, method string) error {
	if _, isPeer := From(ctx); !isPeer && strings.HasPrefix(strings.TrimLeft(method, "/"), methodPrefix[1:]) {
		return status.Error(codes.PermissionDenied, "only a node of this cluster may call "+method)
	}
	return nil
}

// From returns the ID of the node that made the call which ctx belongs to, if a node did.
func From(ctx context.Context) (id uint32, ok bool) {
	caller, ok := grpcpeer.FromContext(ctx)
	if !ok {
		return 0, false
	}
	info, ok := caller.AuthInfo.(nodeInfo)
	return info.id, ok
}
