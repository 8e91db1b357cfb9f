// Package functionpb is the gRPC protocol between a server and its Go clients and
// workers: the generated stubs, and the batching that both sides share.
package functionpb

import "time"

// Needs protoc, protoc-gen-go, protoc-gen-go-grpc and protoc-gen-go-vtproto on the PATH.
//go:generate protoc -I ../../.. --go_out=../../.. --go_opt=paths=source_relative --go-grpc_out=../../.. --go-grpc_opt=paths=source_relative --go-vtproto_out=../../.. --go-vtproto_opt=paths=source_relative,features=marshal+unmarshal+size internal/wire/functionpb/function.proto

// Transport settings that the two sides must agree on.
const (
	// MaxMessage leaves room for the largest argument or result at the end of a full batch.
	MaxMessage = 5 << 20
	// Window is the flow-control window. Fixing it turns off gRPC's bandwidth probes,
	// which add a ping and its reply to every lone call.
	Window = 4 << 20
	// PingAfter is how long a silent peer is left alone, and PingTimeout how long it then has to reply.
	PingAfter   = 10 * time.Second
	PingTimeout = 15 * time.Second
)

// CallFrame starts a call that has until deadline, or the server's timeout if that is zero.
func CallFrame(id uint64, function, args string, deadline time.Time) *Frame {
	call := &Call{Id: id, Function: function, Args: []byte(args)}
	if !deadline.IsZero() {
		call.TimeoutNanos = int64(max(time.Until(deadline), 1))
	}
	return &Frame{Body: &Frame_Call{Call: call}}
}

// AnswerFrame ends a call, with failure if that is not nil.
func AnswerFrame(id uint64, result string, failure *Failure) *Frame {
	return &Frame{Body: &Frame_Answer{Answer: &Answer{Id: id, Result: []byte(result), Failure: failure}}}
}

// CancelFrame says that nobody waits for a call any more.
func CancelFrame(id uint64) *Frame { return &Frame{Body: &Frame_Cancel{Cancel: &Cancel{Id: id}}} }

// ReadyFrame says that a node has accepted a stream.
func ReadyFrame(node uint32) *Frame { return &Frame{Body: &Frame_Ready{Ready: &Ready{Node: node}}} }

// DrainFrame asks for, or announces, the end of new calls on a stream.
func DrainFrame() *Frame { return &Frame{Body: &Frame_Drain{Drain: &Drain{}}} }
