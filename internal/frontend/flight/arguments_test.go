package flight

import (
	"bytes"
	"io"
	"strings"
	"testing"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/arrow/flight"
	"github.com/apache/arrow-go/v18/arrow/ipc"
	"github.com/apache/arrow-go/v18/arrow/memory"

	"github.com/inari/inari/internal/sql/syntax"
)

// sent is the stream that a client puts.
type sent struct{ messages []*flight.FlightData }

func (s *sent) Send(m *flight.FlightData) error {
	s.messages = append(s.messages, &flight.FlightData{DataHeader: bytes.Clone(m.DataHeader), DataBody: bytes.Clone(m.DataBody)})
	return nil
}

func (s *sent) Recv() (*flight.FlightData, error) {
	if len(s.messages) == 0 {
		return nil, io.EOF
	}
	m := s.messages[0]
	s.messages = s.messages[1:]
	return m, nil
}

func spellColumn(t *testing.T, column arrow.Array) string {
	schema, stream := arrow.NewSchema([]arrow.Field{{Type: column.DataType(), Nullable: true}}, nil), new(sent)
	if err := flight.NewRecordWriter(stream, ipc.WithSchema(schema), ipc.WithZstd()).Write(array.NewRecordBatch(schema, []arrow.Array{column}, -1)); err != nil {
		t.Fatal(err)
	}
	values, err := flight.NewRecordReader(stream, ipc.WithAllocator(new(budget)))
	if err != nil {
		t.Fatal(err)
	}
	rows, err := readArguments(values)
	if err != nil {
		return err.Error()
	}
	var texts []string
	for _, row := range rows {
		texts = append(texts, row[0].Text)
	}
	return strings.Join(texts, " ")
}

func columnOf(t *testing.T, of arrow.DataType, values string) arrow.Array {
	column, _, err := array.FromJSON(memory.DefaultAllocator, of, strings.NewReader(values))
	if err != nil {
		t.Fatal(err)
	}
	return column
}

func TestValuesBecomeLiterals(t *testing.T) {
	for _, c := range []struct {
		of           arrow.DataType
		values, want string
	}{
		{arrow.PrimitiveTypes.Uint8, `[255, null]`, "255S NULL"},
		{arrow.PrimitiveTypes.Int64, `[-1]`, "-1L"},
		{&arrow.Decimal128Type{Precision: 18, Scale: 2}, `["1.50"]`, "CAST(1.50BD AS DECIMAL(18,2))"},
		{arrow.PrimitiveTypes.Float32, `[0.1, "NaN"]`, "0.1F CAST('NaN' AS FLOAT)"},
		{arrow.BinaryTypes.StringView, `["a'b"]`, `'a\'b'`},
		{&arrow.DictionaryType{IndexType: arrow.PrimitiveTypes.Int8, ValueType: arrow.BinaryTypes.String}, `["x", null, "x"]`, "'x' NULL 'x'"},
		{arrow.FixedWidthTypes.Timestamp_s, `[1]`, "TIMESTAMP_LTZ'1970-01-01 00:00:01Z'"},
		{arrow.MapOf(arrow.BinaryTypes.String, arrow.FixedWidthTypes.Boolean), `[[{"key":"k","value":null}]]`, "map('k',NULL)"},
		{arrow.FixedWidthTypes.Duration_s, `[10000000000000]`, "not a number of microseconds"},
		{arrow.FixedWidthTypes.Time32s, `[1]`, "time32[s] is not supported"},
	} {
		if got := spellColumn(t, columnOf(t, c.of, c.values)); !strings.Contains(got, c.want) {
			t.Errorf("%s: got %s, want %s", c.of, got, c.want)
		}
	}
}

func TestValuesAreBounded(t *testing.T) {
	long := func(size int) arrow.Array {
		b := array.NewStringBuilder(memory.DefaultAllocator)
		b.Append(strings.Repeat("x", size))
		return b.NewArray()
	}
	deep := arrow.PrimitiveTypes.Int8
	for range maxValueDepth + 1 {
		deep = arrow.ListOf(deep)
	}
	for want, column := range map[string]arrow.Array{
		"Send fewer":   long(syntax.MaxStatementBytes),
		"at a time":    array.NewNull(1 << 40),
		"than 64 MiB":  long(maxUnpackedBytes + 1),
		"than 32 deep": columnOf(t, deep, strings.Repeat("[", maxValueDepth+2)+"1"+strings.Repeat("]", maxValueDepth+2)),
	} {
		if got := spellColumn(t, column); !strings.Contains(got, want) {
			t.Errorf("got %.200s, want %s", got, want)
		}
	}
}
