package flow

import (
	"errors"
	"fmt"
	"math"
	"reflect"
	"unsafe"

	"github.com/zeebo/xxh3"
)

// A hasher hashes keys of type K so that equal keys agree in every process,
// which rules out hash/maphash. It lists the key's scalar parts once, by
// reflection, and then reads them in place: a tuple costs no allocation.
type hasher[K comparable] struct{ parts []keyPart }

type keyPart struct {
	offset uintptr
	size   uintptr
	kind   reflect.Kind
}

func keyHasher[T any, K comparable](key func(T) K) (hasher[K], error) {
	if key == nil {
		return hasher[K]{}, errors.New("the key function of its grouping is nil")
	}
	parts, err := keyParts(reflect.TypeFor[K](), 0, nil)
	if err != nil {
		err = fmt.Errorf("cannot group by a key of type %v: %w", reflect.TypeFor[K](), err)
	}
	return hasher[K]{parts}, err
}

func keyParts(t reflect.Type, offset uintptr, parts []keyPart) (_ []keyPart, err error) {
	switch t.Kind() {
	case reflect.Struct:
		for i := 0; i < t.NumField() && err == nil; i++ {
			if f := t.Field(i); f.Name != "_" { // == ignores blank fields
				parts, err = keyParts(f.Type, offset+f.Offset, parts)
			}
		}
	case reflect.Array:
		for i := 0; i < t.Len() && err == nil; i++ {
			parts, err = keyParts(t.Elem(), offset+uintptr(i)*t.Elem().Size(), parts)
		}
	case reflect.Pointer, reflect.UnsafePointer, reflect.Chan, reflect.Interface, reflect.Complex64, reflect.Complex128:
		err = fmt.Errorf("%v is not a string, a real number, a bool, or a struct or array of those", t)
	default:
		parts = append(parts, keyPart{offset, t.Size(), t.Kind()})
	}
	return parts, err
}

func (h hasher[K]) sum(key K) uint64 {
	var sum uint64
	for _, part := range h.parts {
		sum = mix(sum + part.read(unsafe.Pointer(&key)))
	}
	return sum
}

func (p keyPart) read(key unsafe.Pointer) uint64 {
	at := unsafe.Add(key, p.offset)
	switch {
	case p.kind == reflect.String:
		return xxh3.HashString(*(*string)(at))
	case p.kind == reflect.Float32:
		return floatBits(float64(*(*float32)(at)))
	case p.kind == reflect.Float64:
		return floatBits(*(*float64)(at))
	case p.size == 8:
		return *(*uint64)(at)
	case p.size == 4:
		return uint64(*(*uint32)(at))
	case p.size == 2:
		return uint64(*(*uint16)(at))
	}
	return uint64(*(*uint8)(at))
}

func floatBits(f float64) uint64 {
	if f == 0 { // -0 equals 0
		return 0
	}
	return math.Float64bits(f)
}

// mix is one step of SplitMix64.
func mix(x uint64) uint64 {
	x += 0x9e3779b97f4a7c15
	x = (x ^ x>>30) * 0xbf58476d1ce4e5b9
	x = (x ^ x>>27) * 0x94d049bb133111eb
	return x ^ x>>31
}
