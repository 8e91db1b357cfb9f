package flow

import (
	"reflect"
	"runtime"
	"unsafe"
)

// prefetchAtOnce is how many tuples have their strings fetched together.
const prefetchAtOnce = 64

// A prefetcher brings the strings in values of type T into the cache. A stage waits for
// one miss at a time, while the processor overlaps those of a loop as short as this.
type prefetcher[T any] struct{ offsets []uintptr }

func newPrefetcher[T any]() prefetcher[T] {
	return prefetcher[T]{stringOffsets(reflect.TypeFor[T](), 0)}
}

func stringOffsets(t reflect.Type, offset uintptr) (offsets []uintptr) {
	if t.Kind() == reflect.String {
		return []uintptr{offset}
	}
	if t.Kind() == reflect.Struct {
		for f := range t.Fields() {
			offsets = append(offsets, stringOffsets(f.Type, offset+f.Offset)...)
		}
	}
	return offsets
}

func (p prefetcher[T]) fetch(values []T) {
	var touched byte
	for _, offset := range p.offsets {
		for i := range values {
			if s := *(*string)(unsafe.Add(unsafe.Pointer(&values[i]), offset)); s != "" {
				touched += s[0]
			}
		}
	}
	runtime.KeepAlive(touched)
}
