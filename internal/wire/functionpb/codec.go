package functionpb

import (
	"google.golang.org/grpc/encoding"
	"google.golang.org/grpc/encoding/proto"
	"google.golang.org/grpc/mem"
)

// Codec returns gRPC's protobuf codec, except that batches go through generated code, which
// saves a lone call a tenth of its time. That code does not check that strings are UTF-8.
func Codec() encoding.CodecV2 { return codec{encoding.GetCodecV2(proto.Name)} }

type codec struct{ encoding.CodecV2 }

func (c codec) Marshal(message any) (mem.BufferSlice, error) {
	batch, ok := message.(*Batch)
	if !ok {
		return c.CodecV2.Marshal(message)
	}
	data, err := batch.MarshalVT()
	return mem.BufferSlice{mem.SliceBuffer(data)}, err
}

func (c codec) Unmarshal(data mem.BufferSlice, message any) error {
	batch, ok := message.(*Batch)
	if !ok {
		return c.CodecV2.Unmarshal(data, message)
	}
	whole := data.MaterializeToBuffer(mem.DefaultBufferPool())
	defer whole.Free()
	return batch.UnmarshalVT(whole.ReadOnlyData())
}
