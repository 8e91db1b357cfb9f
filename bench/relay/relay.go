// Package relay is the least that a call through a gRPC server costs. It passes Inari's frames,
// batched as Inari's are, between one client and one worker, and has no queue, deadline or count.
package relay

import (
	"context"
	"math"
	"net"
	"sync/atomic"
	"time"

	"google.golang.org/grpc"
	"google.golang.org/grpc/credentials/insecure"

	"github.com/inari/inari/internal/frontend/rpc"
	pb "github.com/inari/inari/internal/wire/functionpb"
)

type stream interface {
	Send(*pb.Batch) error
	Recv() (*pb.Batch, error)
}

// converse sends out, and passes frames to receive, until the stream fails.
func converse(s stream, out *pb.Outbox, receive func(*pb.Frame)) error {
	go func() { _ = out.Run(s.Send) }() // Recv fails too
	defer out.Close(nil)
	for {
		batch, err := s.Recv()
		if err != nil {
			return err
		}
		for _, frame := range batch.Frames {
			receive(frame)
		}
	}
}

type server struct {
	pb.UnimplementedFunctionsServer
	calls, answers *pb.Outbox
}

func (s server) Execute(st grpc.BidiStreamingServer[pb.Batch, pb.Batch]) error {
	return converse(st, s.answers, s.calls.Put)
}

func (s server) Work(st grpc.BidiStreamingServer[pb.Batch, pb.Batch]) error {
	return converse(st, s.calls, s.answers.Put)
}

// Serve is the server.
func Serve(address string) error {
	listener, err := net.Listen("tcp", address)
	if err != nil {
		return err
	}
	s := grpc.NewServer(append(rpc.ServerOptions(), grpc.ForceServerCodecV2(pb.Codec()))...)
	pb.RegisterFunctionsServer(s, server{calls: pb.NewOutbox(math.MaxInt), answers: pb.NewOutbox(math.MaxInt)})
	return s.Serve(listener)
}

func dial(address string) (*grpc.ClientConn, error) {
	return grpc.NewClient(address, grpc.WithTransportCredentials(insecure.NewCredentials()), grpc.WithDefaultCallOptions(grpc.ForceCodecV2(pb.Codec())),
		grpc.WithStaticStreamWindowSize(pb.Window), grpc.WithStaticConnWindowSize(pb.Window))
}

// Work answers each call with f, on a goroutine of its own.
func Work(address string, f func(string) string) error {
	conn, err := dial(address)
	if err != nil {
		return err
	}
	defer conn.Close()
	s, err := pb.NewFunctionsClient(conn).Work(context.Background())
	if err != nil {
		return err
	}
	out := pb.NewOutbox(math.MaxInt)
	return converse(s, out, func(frame *pb.Frame) {
		go func() { out.Put(pb.AnswerFrame(frame.GetCall().GetId(), f(string(frame.GetCall().GetArgs())), nil)) }()
	})
}

// A Client is a connection that a fixed number of callers share.
type Client struct {
	*grpc.ClientConn
	out     *pb.Outbox
	replies []chan string
	callers atomic.Uint64
}

// Dial connects to the server.
func Dial(ctx context.Context, address string, callers int) (*Client, error) {
	conn, err := dial(address)
	if err != nil {
		return nil, err
	}
	s, err := pb.NewFunctionsClient(conn).Execute(ctx)
	if err != nil {
		conn.Close()
		return nil, err
	}
	c := &Client{ClientConn: conn, out: pb.NewOutbox(math.MaxInt)}
	for range callers {
		c.replies = append(c.replies, make(chan string, 1))
	}
	go func() { // a failure shows as a call that times out
		_ = converse(s, c.out, func(frame *pb.Frame) { c.replies[frame.GetAnswer().GetId()] <- string(frame.GetAnswer().GetResult()) })
	}()
	return c, nil
}

// Caller returns the next caller, who must make one call at a time.
func (c *Client) Caller() func(ctx context.Context, args string) (string, error) {
	id := c.callers.Add(1) - 1
	return func(ctx context.Context, args string) (string, error) {
		c.out.Put(pb.CallFrame(id, "exclaim", args, time.Time{}))
		select {
		case result := <-c.replies[id]:
			return result, nil
		case <-ctx.Done():
			return "", context.Cause(ctx)
		}
	}
}
