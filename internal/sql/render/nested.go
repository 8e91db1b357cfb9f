package render

import (
	"cmp"
	"slices"
	"time"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"

	"github.com/inari/inari/internal/sql/types"
)

// compileMember is compile for a value inside another, where a null is spelled out.
func compileMember(column arrow.Array, t types.Type, zone *time.Location) (Func, error) {
	text, err := compile(column, t, zone, true)
	if err != nil || column.NullN() == 0 {
		return text, err
	}
	return OrNull(column, text), nil
}

func compileArray(list array.ListLike, t types.Type, zone *time.Location) (Func, error) {
	element, err := compileMember(list.ListValues(), *t.Elem, zone)
	if err != nil {
		return nil, err
	}
	return func(dst []byte, row int) []byte {
		dst = append(dst, '[')
		start, end := list.ValueOffsets(row)
		for i := start; i < end; i++ {
			if i > start {
				dst = append(dst, ',')
			}
			dst = element(dst, int(i))
		}
		return append(dst, ']')
	}, nil
}

func compileStruct(s *array.Struct, t types.Type, zone *time.Location) (Func, error) {
	members := make([]Func, len(t.Fields))
	for i, field := range t.Fields {
		var err error
		if members[i], err = compileMember(s.Field(i), field.Type, zone); err != nil {
			return nil, err
		}
	}
	return func(dst []byte, row int) []byte {
		dst = append(dst, '{')
		for i, member := range members {
			if i > 0 {
				dst = append(dst, ',')
			}
			dst = member(append(appendQuoted(dst, t.Fields[i].Name), ':'), row)
		}
		return append(dst, '}')
	}, nil
}

// compileMap orders entries by their whole text, so key 10 comes before key 2.
func compileMap(m *array.Map, t types.Type, zone *time.Location) (Func, error) {
	key, err := compileMember(m.Keys(), *t.Key, zone)
	if err != nil {
		return nil, err
	}
	value, err := compileMember(m.Items(), *t.Elem, zone)
	if err != nil {
		return nil, err
	}
	type span struct{ from, to int }
	var (
		text    []byte // both are reused from row to row
		entries []span
	)
	return func(dst []byte, row int) []byte {
		text, entries = text[:0], entries[:0]
		for i, end := m.ValueOffsets(row); i < end; i++ {
			from := len(text)
			text = value(append(key(text, int(i)), ':'), int(i))
			entries = append(entries, span{from, len(text)})
		}
		slices.SortFunc(entries, func(a, b span) int { return compareAsJava(text[a.from:a.to], text[b.from:b.to]) })
		dst = append(dst, '{')
		for i, entry := range entries {
			if i > 0 {
				dst = append(dst, ',')
			}
			dst = append(dst, text[entry.from:entry.to]...)
		}
		return append(dst, '}')
	}, nil
}

// compareAsJava orders UTF-8 text by its UTF-16 code units. That is byte order, except
// that U+E000 to U+FFFF (lead bytes 0xEE and 0xEF) come after the surrogate pairs.
func compareAsJava(a, b []byte) int {
	rank := func(c byte) int {
		if c == 0xEE || c == 0xEF {
			return int(c) + 0x100
		}
		return int(c)
	}
	return slices.CompareFunc(a, b, func(x, y byte) int { return cmp.Compare(rank(x), rank(y)) })
}
