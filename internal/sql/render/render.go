// Package render spells Arrow values as Spark Thrift Server does.
package render

import (
	"fmt"
	"strconv"
	"time"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"golang.org/x/text/encoding/unicode"

	"github.com/inari/inari/internal/sql/types"
)

// Func appends the text of a row that is not null. Nested binary values apart, it
// allocates nothing but room in dst. It is not safe for concurrent use.
type Func func(dst []byte, row int) []byte

// Column returns the Func for a column of type t, showing instants in zone. It fails
// if the array is not the one that package types gives for t.
func Column(column arrow.Array, t types.Type, zone *time.Location) (Func, error) {
	return compile(column, t, zone, false)
}

// IsNull reports whether a row is null. Arrow's own null array, having no bitmap,
// claims that none is.
func IsNull(column arrow.Array, row int) bool {
	return column.IsNull(row) || column.DataType().ID() == arrow.NULL
}

// Text returns the text of one value, or "NULL". Where [Column] would fail, it returns
// that error's text in the manner of package fmt.
func Text(column arrow.Array, row int, t types.Type, zone *time.Location) string {
	if IsNull(column, row) {
		return "NULL"
	}
	text, err := Column(column, t, zone)
	if err != nil {
		return "%!(" + err.Error() + ")"
	}
	return string(text(nil, row))
}

// Mismatch is the error for an array that cannot hold values of type t.
func Mismatch(column arrow.Array, t types.Type) error {
	return fmt.Errorf("a column of type %s arrived as Arrow %s", t.SQL(), column.DataType())
}

func compile(column arrow.Array, t types.Type, zone *time.Location, nested bool) (Func, error) {
	switch t.Kind {
	case types.Null:
		if column.NullN() == column.Len() {
			return func(dst []byte, _ int) []byte { return dst }, nil
		}
	case types.Boolean:
		return scalar(column, t, strconv.AppendBool)
	case types.TinyInt:
		return scalar(column, t, appendInt[int8])
	case types.SmallInt:
		return scalar(column, t, appendInt[int16])
	case types.Int:
		return scalar(column, t, appendInt[int32])
	case types.BigInt:
		return scalar(column, t, appendInt[int64])
	case types.Float:
		return scalar(column, t, func(dst []byte, v float32) []byte { return AppendFloat(dst, float64(v), 32) })
	case types.Double:
		return scalar(column, t, func(dst []byte, v float64) []byte { return AppendFloat(dst, v, 64) })
	case types.Decimal:
		if d, ok := column.DataType().(*arrow.Decimal128Type); ok && int(d.Scale) == t.Scale {
			values := column.(*array.Decimal128).Values()
			return func(dst []byte, row int) []byte { return AppendDecimal(dst, values[row], t.Scale) }, nil
		}
	case types.String:
		if nested {
			return scalar(column, t, appendQuoted)
		}
		return scalar(column, t, func(dst []byte, v string) []byte { return append(dst, v...) })
	case types.Binary:
		if nested {
			return scalar(column, t, appendAsText)
		}
		return scalar(column, t, func(dst, v []byte) []byte { return append(dst, v...) })
	case types.Date:
		if dates, ok := column.(*array.Date32); ok {
			values := dates.Values()
			return func(dst []byte, row int) []byte { return appendDate(dst, values[row]) }, nil
		}
	case types.TimestampNTZ, types.Timestamp:
		if t.Kind == types.TimestampNTZ {
			zone = time.UTC
		}
		if ts, ok := column.DataType().(*arrow.TimestampType); ok && ts.Unit == arrow.Microsecond {
			return scalar(column, t, func(dst []byte, v arrow.Timestamp) []byte { return appendTimestamp(dst, v, zone) })
		}
	case types.YearMonth:
		return scalar(column, t, appendYearMonth)
	case types.DayTime:
		return scalar(column, t, appendDayTime)
	case types.Calendar:
		return scalar(column, t, appendCalendar)
	case types.Array:
		if list, ok := column.(array.ListLike); ok {
			return compileArray(list, t, zone)
		}
	case types.Map:
		if m, ok := column.(*array.Map); ok {
			return compileMap(m, t, zone)
		}
	case types.Struct:
		if s, ok := column.(*array.Struct); ok && s.NumField() == len(t.Fields) {
			return compileStruct(s, t, zone)
		}
	}
	return nil, Mismatch(column, t)
}

// scalar joins a way to spell values to the array that holds them.
func scalar[V any](column arrow.Array, t types.Type, spell func([]byte, V) []byte) (Func, error) {
	values, ok := column.(interface{ Value(int) V })
	if !ok {
		return nil, Mismatch(column, t)
	}
	return func(dst []byte, row int) []byte { return spell(dst, values.Value(row)) }, nil
}

// appendQuoted escapes nothing, because Spark does not: nested text is not JSON.
func appendQuoted(dst []byte, s string) []byte {
	return append(append(append(dst, '"'), s...), '"')
}

// appendAsText replaces what is not UTF-8, as Spark does. Python clients cannot read
// a batch in which any string is not.
func appendAsText(dst, v []byte) []byte {
	text, _ := unicode.UTF8.NewDecoder().Bytes(v) // it replaces rather than fails
	return append(dst, text...)
}
