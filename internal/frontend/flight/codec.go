package flight

import (
	"github.com/apache/arrow-go/v18/arrow/ipc"
	"google.golang.org/grpc"
	"google.golang.org/grpc/encoding"
	"google.golang.org/grpc/mem"
	"google.golang.org/protobuf/encoding/protowire"
)

// The fields of FlightData.
const (
	headerField = 2
	bodyField   = 1000
)

// ServerOptions let a gRPC server send results straight from their Arrow buffers, in writes of a useful size.
// All other messages go to the given codec.
func ServerOptions(others encoding.CodecV2) []grpc.ServerOption {
	return []grpc.ServerOption{grpc.ForceServerCodecV2(codec{others}), grpc.WriteBufferSize(256 << 10)}
}

type codec struct{ encoding.CodecV2 }

func (c codec) Marshal(message any) (mem.BufferSlice, error) {
	if e, ok := message.(*encoded); ok {
		return e.pieces, nil
	}
	return c.CodecV2.Marshal(message)
}

// encoded is a message that points at what is written to it. gRPC reads that later, which is safe
// because the gateway's batches are the garbage collector's, and are never changed.
type encoded struct{ pieces mem.BufferSlice }

func (e *encoded) Write(p []byte) (int, error) {
	e.pieces = append(e.pieces, mem.SliceBuffer(p))
	return len(p), nil
}

// messages sends each of an Arrow stream's as a FlightData.
type messages struct{ stream grpc.ServerStream }

func (messages) Start() error { return nil }
func (messages) Close() error { return nil }

func (m messages) WritePayload(p ipc.Payload) error {
	header := p.Meta()
	defer header.Release()
	message := &encoded{mem.BufferSlice{mem.SliceBuffer(nil)}}
	if err := p.SerializeBody(message); err != nil {
		return err
	}
	head := protowire.AppendBytes(protowire.AppendTag(nil, headerField, protowire.BytesType), header.Bytes())
	head = protowire.AppendVarint(protowire.AppendTag(head, bodyField, protowire.BytesType), uint64(message.pieces.Len()))
	message.pieces[0] = mem.SliceBuffer(head)
	return m.stream.SendMsg(message)
}
