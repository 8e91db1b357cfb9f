package flight

import (
	"encoding/hex"
	"fmt"
	"math"
	"strconv"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/arrow/flight"
	"github.com/apache/arrow-go/v18/arrow/memory"

	"github.com/inari/inari/internal/sql/render"
	"github.com/inari/inari/internal/sql/sqlerr"
	"github.com/inari/inari/internal/sql/syntax"
	"github.com/inari/inari/internal/sql/types"
)

const (
	// maxUnpackedBytes bounds what one call's compressed buffers may grow to.
	maxUnpackedBytes = 64 << 20
	maxValueDepth    = 32
)

// budget is the allocator of one call. Arrow's reader turns its panic into an error.
type budget struct {
	memory.GoAllocator
	used int
}

func (b *budget) Allocate(size int) []byte {
	if size > maxUnpackedBytes-b.used {
		panic(fmt.Errorf("the values take more than %d MiB", maxUnpackedBytes>>20))
	}
	b.used += size
	return b.GoAllocator.Allocate(size)
}

func (b *budget) Reallocate(size int, old []byte) []byte {
	grown := b.Allocate(size)
	copy(grown, old)
	return grown
}

// readArguments spells the rows that a client has bound, as literals of their own types.
func readArguments(values flight.MessageReader) (rows [][]syntax.ParameterValue, err error) {
	s := speller{room: syntax.MaxStatementBytes}
	for values.Next() {
		batch := values.RecordBatch()
		for row := 0; int64(row) < batch.NumRows() && batch.NumCols() > 0; row++ {
			arguments := make([]syntax.ParameterValue, batch.NumCols())
			for i, column := range batch.Columns() {
				arguments[i] = syntax.ParameterValue{Name: batch.ColumnName(i), Text: s.value(column, row, 0)}
			}
			if rows = append(rows, arguments); s.err != nil {
				return nil, s.err
			}
			s.room -= len(batch.ColumnName(0))
		}
	}
	if err := values.Err(); err != nil {
		return nil, sqlerr.BadArgument.New("The parameters cannot be read: %v.", err)
	}
	return rows, nil
}

// speller keeps its first error.
type speller struct {
	room int // bytes
	err  error
}

func (s *speller) fail(err error) string {
	if s.err == nil {
		s.err = err
	}
	return ""
}

func (s *speller) value(column arrow.Array, row, depth int) string {
	if depth > maxValueDepth {
		return s.fail(sqlerr.LimitExceeded.New("A parameter is nested more than %d deep.", maxValueDepth))
	}
	switch c := column.(type) {
	case *array.Dictionary:
		if c.IsValid(row) {
			return s.value(c.Dictionary(), c.GetValueIndex(row), depth+1)
		}
	case array.ExtensionArray:
		return s.value(c.Storage(), row, depth+1)
	}
	before := s.room
	text := "NULL"
	if !render.IsNull(column, row) {
		text = s.notNull(column, row, depth)
	}
	if s.room = before - len(text) - 1; s.room < 0 {
		return s.fail(sqlerr.LimitExceeded.New("The parameters make a statement of more than %d bytes. Send fewer at a time.", syntax.MaxStatementBytes))
	}
	return text
}

func (s *speller) notNull(column arrow.Array, row, depth int) string {
	switch c := column.(type) {
	case *array.Boolean:
		return strconv.FormatBool(c.Value(row))
	case *array.Int8:
		return c.ValueStr(row) + "Y"
	case *array.Int16, *array.Uint8:
		return c.ValueStr(row) + "S"
	case *array.Int32, *array.Uint16:
		return c.ValueStr(row)
	case *array.Int64, *array.Uint32:
		return c.ValueStr(row) + "L"
	case *array.Uint64:
		return "CAST(" + c.ValueStr(row) + " AS DECIMAL(20,0))"
	case *array.Float32:
		return floating(float64(c.Value(row)), 32, "FLOAT")
	case *array.Float64:
		return floating(c.Value(row), 64, "DOUBLE")
	case *array.Decimal128:
		if t := c.DataType().(*arrow.Decimal128Type); t.Scale >= 0 && t.Scale <= types.MaxPrecision {
			return fmt.Sprintf("CAST(%sBD AS DECIMAL(%d,%d))", render.AppendDecimal(nil, c.Value(row), int(t.Scale)), t.Precision, t.Scale)
		}
	case interface{ Value(int) string }:
		if !utf8.ValidString(c.Value(row)) {
			return s.fail(sqlerr.BadArgument.New("A string parameter is not UTF-8."))
		}
		return syntax.SpellString(c.Value(row))
	case interface{ Value(int) []byte }:
		return "X'" + hex.EncodeToString(c.Value(row)) + "'"
	case *array.Date32:
		return "DATE'" + c.Value(row).ToTime().Format(time.DateOnly) + "'"
	case *array.Date64:
		return "DATE'" + c.Value(row).ToTime().Format(time.DateOnly) + "'"
	case *array.Timestamp:
		return s.timestamp(c.Value(row), c.DataType().(*arrow.TimestampType))
	case *array.Duration:
		return s.duration(int64(c.Value(row)), c.DataType().(*arrow.DurationType).Unit)
	case *array.Map:
		return "map(" + s.list(c, row, func(i int) string { return s.value(c.Keys(), i, depth+1) + "," + s.value(c.Items(), i, depth+1) }) + ")"
	case array.ListLike:
		return "array(" + s.list(c, row, func(i int) string { return s.value(c.ListValues(), i, depth+1) }) + ")"
	case *array.Struct:
		members := make([]string, c.NumField())
		for i, field := range c.DataType().(*arrow.StructType).Fields() {
			members[i] = syntax.SpellString(field.Name) + "," + s.value(c.Field(i), row, depth+1)
		}
		return "named_struct(" + strings.Join(members, ",") + ")"
	}
	return s.fail(sqlerr.Unsupported.New("A parameter of Arrow's type %s is not supported.", column.DataType()))
}

func (s *speller) list(l array.ListLike, row int, element func(int) string) string {
	var elements []string
	for i, end := l.ValueOffsets(row); i < end && s.err == nil; i++ {
		elements = append(elements, element(int(i)))
	}
	return strings.Join(elements, ",")
}

func floating(v float64, bits int, as string) string {
	if math.IsNaN(v) || math.IsInf(v, 0) {
		return "CAST('" + string(render.AppendFloat(nil, v, bits)) + "' AS " + as + ")"
	}
	return string(render.AppendFloat(nil, v, bits)) + as[:1]
}

func (s *speller) timestamp(v arrow.Timestamp, t *arrow.TimestampType) string {
	at := v.ToTime(t.Unit)
	if at.Nanosecond()%1000 != 0 {
		return s.fail(sqlerr.BadArgument.New("The timestamp %s is finer than Spark's microseconds. Round it first.", at.Format(time.RFC3339Nano)))
	}
	text := at.Format("2006-01-02 15:04:05.999999")
	if t.TimeZone == "" {
		return "TIMESTAMP_NTZ'" + text + "'"
	}
	return "TIMESTAMP_LTZ'" + text + "Z'"
}

func (s *speller) duration(n int64, unit arrow.TimeUnit) string {
	micros, per := n/1000, int64(unit.Multiplier()/time.Microsecond)
	exact := n%1000 == 0
	if per > 0 {
		micros = n * per
		exact = micros/per == n
	}
	if !exact {
		return s.fail(sqlerr.BadArgument.New("The duration %d%s is not a number of microseconds that Spark can hold.", n, unit))
	}
	return render.IntervalLiteral(micros, types.IntervalOf(types.Day, types.Second))
}
