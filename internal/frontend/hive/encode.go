package hive

import (
	"encoding/binary"
	"fmt"
	"math"
	"slices"
	"strconv"
	"time"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/thrift/lib/go/thrift"

	"github.com/inari/inari/internal/session"
	"github.com/inari/inari/internal/sql/render"
	"github.com/inari/inari/internal/sql/types"
)

// The generated structs would need every value copied into a Go slice or string first.
// This file writes the same bytes straight from Arrow.

// appendRowSetHead appends the result of a FetchResults call up to its columns. Three STOPs follow those.
func appendRowSetHead(dst []byte, offset int64, columns int) []byte {
	dst = appendField(dst, thrift.STRUCT, 0) // TFetchResultsResp

	dst = appendField(dst, thrift.STRUCT, 1) // status
	dst = append(appendI32(appendField(dst, thrift.I32, 1), 0), thrift.STOP)

	// hasMoreRows is false on Spark and Kyuubi too: clients stop at an empty batch.
	dst = append(appendField(dst, thrift.BOOL, 2), 0)

	dst = appendField(dst, thrift.STRUCT, 3)                 // results
	dst = appendI64(appendField(dst, thrift.I64, 1), offset) // startRowOffset
	dst = appendList(dst, 2, thrift.STRUCT, 0)               // rows
	return appendList(dst, 3, thrift.STRUCT, columns)
}

// appendFetchResult appends the result of a FetchResults call that returns page.
func appendFetchResult(dst []byte, page session.Page) ([]byte, error) {
	dst = appendRowSetHead(dst, page.Offset, len(page.Columns))
	for _, batch := range page.Batches {
		if int(batch.NumCols()) != len(page.Columns) {
			return nil, fmt.Errorf("a result of %d columns arrived with %d", len(page.Columns), batch.NumCols())
		}
	}
	for i, column := range page.Columns {
		var err error
		if dst, err = appendColumn(dst, page, i); err != nil {
			return nil, fmt.Errorf("encode column %q: %w", column.Name, err)
		}
	}
	return append(dst, thrift.STOP, thrift.STOP, thrift.STOP), nil
}

func appendColumn(dst []byte, page session.Page, index int) ([]byte, error) {
	t := page.Columns[index].Type
	member, element, appendValues := encodingOf(t.Kind)
	dst = appendField(dst, thrift.STRUCT, member)
	dst = appendList(dst, 1, element, int(page.Rows))
	for _, batch := range page.Batches {
		var err error
		if dst, err = appendValues(dst, batch.Column(index), t, page.Zone); err != nil {
			return nil, err
		}
	}
	return append(appendNulls(appendField(dst, thrift.STRING, 2), page, index), thrift.STOP, thrift.STOP), nil
}

// A valuesEncoder appends a column's values, with a zero or nothing in place of each null.
type valuesEncoder func(dst []byte, column arrow.Array, t types.Type, zone *time.Location) ([]byte, error)

// encodingOf gives the member of the TColumn union that carries a kind, and its list's element.
func encodingOf(kind types.Kind) (member int16, element thrift.TType, encode valuesEncoder) {
	switch kind {
	case types.Boolean:
		return 1, thrift.BOOL, fixedWidth(appendBool)
	case types.TinyInt:
		return 2, thrift.BYTE, fixedWidth(func(dst []byte, v int8) []byte { return append(dst, byte(v)) })
	case types.SmallInt:
		return 3, thrift.I16, fixedWidth(appendI16)
	case types.Int:
		return 4, thrift.I32, fixedWidth(appendI32)
	case types.BigInt:
		return 5, thrift.I64, fixedWidth(appendI64)
	case types.Float:
		return 6, thrift.DOUBLE, fixedWidth(appendWidened)
	case types.Double:
		return 6, thrift.DOUBLE, fixedWidth(appendDouble)
	case types.Binary:
		return 8, thrift.STRING, appendTexts
	}
	return 7, thrift.STRING, appendTexts
}

func fixedWidth[V any](appendValue func([]byte, V) []byte) valuesEncoder {
	return func(dst []byte, column arrow.Array, t types.Type, _ *time.Location) ([]byte, error) {
		noNulls := column.NullN() == 0
		if plain, ok := column.(interface{ Values() []V }); ok && noNulls {
			for _, v := range plain.Values() {
				dst = appendValue(dst, v)
			}
			return dst, nil
		}
		values, ok := column.(interface{ Value(int) V })
		if !ok {
			return nil, render.Mismatch(column, t)
		}
		for row := range column.Len() {
			var v V
			if noNulls || column.IsValid(row) {
				v = values.Value(row)
			}
			dst = appendValue(dst, v)
		}
		return dst, nil
	}
}

func appendTexts(dst []byte, column arrow.Array, t types.Type, zone *time.Location) ([]byte, error) {
	if texts, ok := column.(*array.String); ok && t.Kind == types.String && column.NullN() == 0 {
		return appendStrings(dst, texts), nil
	}
	text, err := render.Column(column, t, zone)
	if err != nil {
		return nil, err
	}
	noNulls := column.NullN() == 0
	for row := range column.Len() {
		dst = appendI32(dst, 0)
		if noNulls || !render.IsNull(column, row) {
			start := len(dst)
			dst = text(dst, row)
			binary.BigEndian.PutUint32(dst[start-4:], uint32(len(dst)-start))
		}
	}
	return dst, nil
}

// appendStrings copies a column that needs no spelling and has no nulls.
func appendStrings(dst []byte, column *array.String) []byte {
	offsets, bytes := column.ValueOffsets(), column.ValueBytes()
	// Most strings are short, and copying a fixed stretch for each is quicker than copying its length.
	type stretch = [48]byte
	at, end := len(dst), len(dst)+4*column.Len()+len(bytes)
	dst = slices.Grow(dst, end-at)[:end]
	for i := 1; i < len(offsets); i++ {
		length := int(offsets[i] - offsets[i-1])
		binary.BigEndian.PutUint32(dst[at:], uint32(length))
		if at += 4; length <= len(stretch{}) && len(bytes) >= len(stretch{}) {
			*(*stretch)(dst[at:]) = stretch(bytes)
		} else {
			copy(dst[at:], bytes[:length])
		}
		at, bytes = at+length, bytes[length:]
	}
	return dst
}

// appendNulls covers every row and sets no bit past the last, which would crash PyHive.
func appendNulls(dst []byte, page session.Page, index int) []byte {
	size := bitmapSize(int(page.Rows))
	dst = append(appendI32(dst, int32(size)), make([]byte, size)...)
	bitmap, first := dst[len(dst)-size:], 0
	for _, batch := range page.Batches {
		column := batch.Column(index)
		if column.NullN() > 0 {
			for row := range column.Len() {
				if render.IsNull(column, row) {
					bitmap[(first+row)/8] |= 1 << ((first + row) % 8)
				}
			}
		}
		first += column.Len()
	}
	return dst
}

func bitmapSize(rows int) int { return (rows + 7) / 8 }

// appendWidened goes through the shortest text, as Spark does, so that 0.1 stays 0.1.
func appendWidened(dst []byte, v float32) []byte {
	var room [24]byte
	wide, _ := strconv.ParseFloat(string(strconv.AppendFloat(room[:0], float64(v), 'e', -1, 32)), 64)
	return appendDouble(dst, wide)
}

func appendBool(dst []byte, v bool) []byte {
	if v {
		return append(dst, 1)
	}
	return append(dst, 0)
}

func appendI16(dst []byte, v int16) []byte { return binary.BigEndian.AppendUint16(dst, uint16(v)) }
func appendI32(dst []byte, v int32) []byte { return binary.BigEndian.AppendUint32(dst, uint32(v)) }
func appendI64(dst []byte, v int64) []byte { return binary.BigEndian.AppendUint64(dst, uint64(v)) }

func appendDouble(dst []byte, v float64) []byte {
	return binary.BigEndian.AppendUint64(dst, math.Float64bits(v))
}

func appendField(dst []byte, kind thrift.TType, id int16) []byte {
	return appendI16(append(dst, byte(kind)), id)
}

func appendList(dst []byte, id int16, element thrift.TType, size int) []byte {
	return appendI32(append(appendField(dst, thrift.LIST, id), byte(element)), int32(size))
}
