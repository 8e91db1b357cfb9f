package render

import (
	"encoding/base64"
	"encoding/json"
	"errors"
	"time"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/inari/inari/internal/sql/sqlerr"
	"github.com/inari/inari/internal/sql/types"
)

// JSON spells values as JSON.
type JSON struct {
	Zone *time.Location
	// MaxBytes is the length of dst at which a list is cut short. The caller must refuse a longer text.
	MaxBytes int
}

// Bare spells a scalar as Spark does, except that binary is in base64. A null or a nested value is JSON.
func (j JSON) Bare(column arrow.Array, t types.Type) (Func, error) {
	if t.IsNested() {
		return j.Value(column, t)
	}
	text, err := Column(column, t, j.Zone)
	if t.Kind == types.Binary {
		return OrNull(column, func(dst []byte, row int) []byte { return base64.StdEncoding.AppendEncode(dst, text(nil, row)) }), err
	}
	return OrNull(column, text), err
}

// OrNull gives null for a null, and leaves the rest to value.
func OrNull(column arrow.Array, value Func) Func {
	return func(dst []byte, row int) []byte {
		if IsNull(column, row) {
			return append(dst, "null"...)
		}
		return value(dst, row)
	}
}

// Value spells a value, null or not, as JSON. What JSON has no type for is a string.
func (j JSON) Value(column arrow.Array, t types.Type) (Func, error) {
	value, err := j.notNull(column, t)
	return OrNull(column, value), err
}

func (j JSON) notNull(column arrow.Array, t types.Type) (Func, error) {
	switch t.Kind {
	case types.Array:
		if list, ok := column.(array.ListLike); ok {
			element, err := j.Value(list.ListValues(), *t.Elem)
			return j.list(list, '[', element, ']'), err
		}
	case types.Map:
		if m, ok := column.(*array.Map); ok {
			return j.entries(m, t)
		}
	case types.Struct:
		if s, ok := column.(*array.Struct); ok {
			members := make([]arrow.Array, s.NumField())
			for i := range members {
				members[i] = s.Field(i)
			}
			return j.Object(members, t.Fields)
		}
	default:
		return j.scalar(column, t)
	}
	return nil, Mismatch(column, t)
}

func (j JSON) scalar(column arrow.Array, t types.Type) (Func, error) {
	text, err := j.Bare(column, t)
	switch {
	case t.IsFloating():
		return func(dst []byte, row int) []byte {
			number := text(nil, row)
			if !json.Valid(number) { // NaN or an infinity
				return appendString(dst, number)
			}
			return append(dst, number...)
		}, err
	case t.IsNumeric(), t.Kind == types.Boolean:
		return text, err
	}
	return Quoted(text), err
}

func (j JSON) entries(m *array.Map, t types.Type) (Func, error) {
	text, keyErr := j.Bare(m.Keys(), *t.Key)
	value, valueErr := j.Value(m.Items(), *t.Elem)
	key := Quoted(text)
	entry := func(dst []byte, i int) []byte { return value(append(key(dst, i), ':'), i) }
	return j.list(m, '{', entry, '}'), errors.Join(keyErr, valueErr)
}

func (j JSON) list(list array.ListLike, opening byte, element Func, closing byte) Func {
	return func(dst []byte, row int) []byte {
		dst = append(dst, opening)
		start, end := list.ValueOffsets(row)
		for i := start; i < end && len(dst) <= j.MaxBytes; i++ {
			if i > start {
				dst = append(dst, ',')
			}
			dst = element(dst, int(i))
		}
		return append(dst, closing)
	}
}

// Object spells a row of columns as an object.
func (j JSON) Object(columns []arrow.Array, fields []types.Field) (Func, error) {
	if len(columns) != len(fields) {
		return nil, sqlerr.Internal.New("The engine gave %d columns for %s.", len(columns), types.StructOf(fields...).SQL())
	}
	keys, values := make([][]byte, len(fields)), make([]Func, len(fields))
	for i, f := range fields {
		var err error
		if values[i], err = j.Value(columns[i], f.Type); err != nil {
			return nil, err
		}
		if i > 0 {
			keys[i] = []byte{','}
		}
		keys[i] = append(appendString(keys[i], f.Name), ':')
	}
	return func(dst []byte, row int) []byte {
		dst = append(dst, '{')
		for i, value := range values {
			dst = value(append(dst, keys[i]...), row)
		}
		return append(dst, '}')
	}, nil
}

// Quoted makes a JSON string of a value's text.
func Quoted(text Func) Func {
	var scratch []byte
	return func(dst []byte, row int) []byte {
		scratch = text(scratch[:0], row)
		return appendString(dst, scratch)
	}
}

func appendString[Text string | []byte](dst []byte, text Text) []byte {
	dst, _ = jsontext.AppendQuote(dst, text) // it replaces what is not UTF-8, and says so
	return dst
}
