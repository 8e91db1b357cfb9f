package server

import (
	"context"
	"errors"
	"fmt"
	"io"
	"strings"
	"testing"
	"time"

	"google.golang.org/grpc"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/credentials"
	"google.golang.org/grpc/metadata"
	"google.golang.org/grpc/status"
	"google.golang.org/protobuf/types/known/emptypb"

	"github.com/inari/inari/internal/peer"
	pb "github.com/inari/inari/internal/wire/functionpb"
)

// node visits as a member of the cluster, whose password is the cluster's secret.
var node = visitor{"(node)", "the secret of this cluster, which is long enough"}

func (f *fixture) dialGRPC(t *testing.T, v visitor) (context.Context, *grpc.ClientConn) {
	ctx := t.Context()
	if v.user == node.user {
		pool := peer.NewPool(f.node, peer.Config{Secret: v.password, ServerTLS: f.auth.ServerTLS(), ClientTLS: f.auth.ClientTLS})
		t.Cleanup(pool.Close)
		return ctx, pool.Conn(f.node.Self())
	}
	conn, err := grpc.NewClient(f.Address(GRPC), grpc.WithTransportCredentials(credentials.NewTLS(f.tls)))
	check(t, err)
	t.Cleanup(func() { conn.Close() })
	if v.user != "" {
		ctx = metadata.AppendToOutgoingContext(ctx, "authorization", v.authorization())
	}
	return ctx, conn
}

func grpcOutcome(reply any, failure *pb.Failure, err error) (outcome, string) {
	switch {
	case status.Code(err) == codes.Unauthenticated:
		return refused, err.Error()
	case status.Code(err) == codes.PermissionDenied, failure.GetKind() == pb.Failure_DENIED:
		return denied, fmt.Sprint(failure, err)
	case err != nil, failure != nil:
		return "broken", fmt.Sprint(failure, err)
	}
	return served, fmt.Sprint(reply)
}

type opener func(context.Context, ...grpc.CallOption) (grpc.BidiStreamingClient[pb.Batch, pb.Batch], error)

// exchange sends a frame, and reads until one comes that settles the matter.
func exchange(ctx context.Context, open opener, send *pb.Frame, settles func(*pb.Frame) bool) (*pb.Frame, error) {
	stream, err := open(ctx)
	if err == nil {
		_ = stream.Send(&pb.Batch{Frames: []*pb.Frame{send}}) // if this fails, Recv gives the reason
	}
	for err == nil {
		var batch *pb.Batch
		batch, err = stream.Recv()
		for _, frame := range batch.GetFrames() {
			if settles(frame) {
				return frame, nil
			}
		}
	}
	return nil, err
}

func (f *fixture) grpcExecute(t *testing.T, v visitor) (outcome, string) {
	ctx, conn := f.dialGRPC(t, v)
	frame, err := exchange(ctx, pb.NewFunctionsClient(conn).Execute, pb.CallFrame(1, called, "", time.Time{}),
		func(frame *pb.Frame) bool { return frame.GetAnswer() != nil })
	return grpcOutcome(frame, frame.GetAnswer().GetFailure(), err)
}

func (f *fixture) grpcWork(t *testing.T, v visitor) (outcome, string) {
	ctx, conn := f.dialGRPC(t, v)
	attach := &pb.Frame{Body: &pb.Frame_Attach{Attach: &pb.Attach{Function: attached, Credit: 1}}}
	frame, err := exchange(ctx, pb.NewFunctionsClient(conn).Work, attach, func(*pb.Frame) bool { return true })
	return grpcOutcome(frame, frame.GetRefusal(), err)
}

func (f *fixture) grpcList(t *testing.T, v visitor) (outcome, string) {
	ctx, conn := f.dialGRPC(t, v)
	reply, err := pb.NewFunctionsClient(conn).List(ctx, &pb.ListRequest{})
	return grpcOutcome(reply, nil, err)
}

func (f *fixture) grpcPartitions(t *testing.T, v visitor) (outcome, string) {
	ctx, conn := f.dialGRPC(t, v)
	reply, err := pb.NewFunctionsClient(conn).Partitions(ctx, &pb.PartitionsRequest{Function: called})
	return grpcOutcome(reply, reply.GetFailure(), err)
}

func (f *fixture) grpcLookup(t *testing.T, v visitor) (outcome, string) {
	ctx, conn := f.dialGRPC(t, v)
	reply, err := pb.NewFunctionsClient(conn).Lookup(ctx, &pb.LookupRequest{Function: called})
	return grpcOutcome(reply, reply.GetFailure(), err)
}

// emptyCalls sends each an empty message. It has been served if the method gets to judge that.
func (f *fixture) emptyCalls(r rule, service string, methods ...string) (rows []row) {
	for _, method := range methods {
		name := "/" + service + "/" + method
		rows = append(rows, row{"grpc " + name, r, func(t *testing.T, v visitor) (outcome, string) {
			ctx, conn := f.dialGRPC(t, v)
			stream, err := conn.NewStream(ctx, &grpc.StreamDesc{ClientStreams: true, ServerStreams: true}, name)
			if err != nil && strings.Contains(err.Error(), "cluster.secret") {
				return refused, err.Error()
			}
			check(t, err)
			_ = errors.Join(stream.SendMsg(new(emptypb.Empty)), stream.CloseSend()) // if these fail, RecvMsg gives the reason
			err = stream.RecvMsg(new(emptypb.Empty))
			if code := status.Code(err); errors.Is(err, io.EOF) || code == codes.InvalidArgument || code == codes.Unimplemented {
				err = nil
			}
			return grpcOutcome("", nil, err)
		}})
	}
	return rows
}
