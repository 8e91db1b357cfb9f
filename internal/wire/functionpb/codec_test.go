package functionpb

import (
	"bytes"
	"errors"
	"math/rand/v2"
	"testing"

	"google.golang.org/grpc/mem"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/reflect/protoreflect"
)

// fill sets every field that the schema has, so that code generated from an older one fails.
func fill(r *rand.Rand, m protoreflect.Message) {
	for i := range m.Descriptor().Fields().Len() {
		f := m.Descriptor().Fields().Get(i)
		switch {
		case f.ContainingOneof() != nil && m.WhichOneof(f.ContainingOneof()) != nil && r.IntN(i+1) > 0:
		case f.IsList():
			for range r.IntN(20) {
				fill(r, m.Mutable(f).List().AppendMutable().Message())
			}
		case f.Message() != nil:
			fill(r, m.Mutable(f).Message())
		default:
			n, text := r.Uint64()>>r.IntN(64), bytes.Repeat([]byte("é"), r.IntN(100))
			m.Set(f, protoreflect.ValueOf(map[protoreflect.Kind]any{
				protoreflect.BoolKind: n%2 == 0, protoreflect.EnumKind: protoreflect.EnumNumber(n % 20),
				protoreflect.Uint32Kind: uint32(n), protoreflect.Uint64Kind: n, protoreflect.Int64Kind: int64(n),
				protoreflect.StringKind: string(text), protoreflect.BytesKind: text,
			}[f.Kind()]))
		}
	}
}

func TestCodecAgreesWithProtobuf(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 2))
	for range 200 {
		var want, read, written Batch
		fill(r, want.ProtoReflect())
		later := new(Frame) // of a kind that a later release adds
		later.ProtoReflect().SetUnknown([]byte{0x7a, 1, 0})
		want.Frames = append(want.Frames, later)

		data, err := proto.Marshal(&want)
		if err != nil {
			t.Fatal(err)
		}
		err = Codec().Unmarshal(mem.BufferSlice{mem.SliceBuffer(data)}, &read)
		clear(data) // gRPC reuses it
		if err != nil || !proto.Equal(&read, &want) {
			t.Fatalf("read %v (%v), want %v", &read, err, &want)
		}
		pieces, err := Codec().Marshal(&want)
		if err = errors.Join(err, proto.Unmarshal(pieces.Materialize(), &written)); err != nil || !proto.Equal(&written, &want) {
			t.Fatalf("wrote %v (%v), want %v", &written, err, &want)
		}
	}
}
