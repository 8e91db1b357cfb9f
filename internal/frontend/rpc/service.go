// Package rpc serves functions to Go clients and workers over gRPC.
package rpc

import (
	"context"
	"errors"
	"io"

	"google.golang.org/grpc"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/keepalive"
	"google.golang.org/grpc/status"

	"github.com/inari/inari/internal/function"
	pb "github.com/inari/inari/internal/wire/functionpb"
)

const (
	// maxBacklog is how much may wait for a peer that is not reading before it is dropped.
	maxBacklog = 256 << 20
	maxStreams = 1024 // on one connection
)

// ServerOptions returns the options that the gRPC server of a Service needs.
func ServerOptions() []grpc.ServerOption {
	return []grpc.ServerOption{
		grpc.MaxRecvMsgSize(pb.MaxMessage),
		grpc.MaxConcurrentStreams(maxStreams),
		grpc.StaticStreamWindowSize(pb.Window),
		grpc.StaticConnWindowSize(pb.Window),
		grpc.ConnectionTimeout(pb.PingTimeout),
		// Pings find a worker whose machine has vanished without closing its connection.
		grpc.KeepaliveParams(keepalive.ServerParameters{Time: pb.PingAfter, Timeout: pb.PingTimeout}),
		grpc.KeepaliveEnforcementPolicy(keepalive.EnforcementPolicy{MinTime: pb.PingAfter / 2, PermitWithoutStream: true}),
	}
}

// A Service is the gRPC face of a broker.
type Service struct {
	pb.UnimplementedFunctionsServer
	broker     *function.Broker
	signIn     SignIn
	maxBacklog int
	draining   context.Context
	drain      context.CancelFunc
}

// An Option changes a setting of a Service.
type Option func(*Service)

// Register adds a Service to server.
func Register(server grpc.ServiceRegistrar, broker *function.Broker, options ...Option) *Service {
	s := &Service{broker: broker, signIn: anonymously, maxBacklog: maxBacklog}
	for _, option := range options {
		option(s)
	}
	s.draining, s.drain = context.WithCancel(context.Background())
	pb.RegisterFunctionsServer(server, s)
	return s
}

// Drain asks every client and worker to finish with its stream, so that they go to other
// nodes and the gRPC server can stop gracefully.
func (s *Service) Drain() { s.drain() }

func (s *Service) readyFrame() *pb.Frame {
	self, _, _ := s.broker.Nodes()
	return pb.ReadyFrame(self)
}

type stream = grpc.BidiStreamingServer[pb.Batch, pb.Batch]

// A peer is the server's side of one stream. One goroutine calls both its methods.
type peer interface {
	receive(*pb.Frame) error
	leave()
}

// converse passes the stream's frames to p and sends what gathers in out, until either side ends.
func converse(s stream, out *pb.Outbox, p peer) error {
	// A server can interrupt Recv only by returning from the stream's handler, so the
	// reader cannot be waited for. It ends with the stream.
	go func() {
		err := receiveAll(s, p)
		p.leave()
		out.Close(err)
	}()
	err := out.Run(s.Send)
	if errors.Is(err, pb.ErrBacklog) {
		return status.Error(codes.ResourceExhausted, "the client is not reading what the server sends")
	}
	return err
}

func receiveAll(s stream, p peer) error {
	for {
		batch, err := s.Recv()
		if errors.Is(err, io.EOF) {
			return nil
		}
		if err != nil {
			return err
		}
		for _, frame := range batch.Frames {
			if err := p.receive(frame); err != nil {
				return err
			}
		}
	}
}

func failureOf(err *function.Error) *pb.Failure {
	if err == nil {
		return nil
	}
	f := &pb.Failure{Message: []byte(err.Message), Undelivered: !err.Delivered}
	switch err.Kind {
	case function.Failed, function.Internal:
		f.Kind = pb.Failure_FAILED
	case function.Timeout:
		f.Kind = pb.Failure_TIMEOUT
	case function.Shutdown:
		f.Kind = pb.Failure_SHUTDOWN
	case function.Busy:
		f.Kind = pb.Failure_BUSY
	case function.NoWorker:
		f.Kind = pb.Failure_NO_WORKER
	case function.WorkerLost:
		f.Kind = pb.Failure_WORKER_LOST
	case function.Invalid, function.Taken:
		f.Kind = pb.Failure_INVALID
	case function.NotOwner:
		f.Kind = pb.Failure_NOT_OWNER
	case function.NotReady:
		f.Kind = pb.Failure_NOT_READY
	case function.TooManyLookups:
		f.Kind = pb.Failure_TOO_MANY_REQUESTS
	case function.Denied:
		f.Kind = pb.Failure_DENIED
	case function.Unauthenticated:
		f.Kind = pb.Failure_UNAUTHENTICATED
	}
	return f
}
