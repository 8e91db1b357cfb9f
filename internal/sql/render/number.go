package render

import (
	"bytes"
	"encoding/binary"
	"math"
	"math/bits"
	"slices"
	"strconv"

	"github.com/apache/arrow-go/v18/arrow/decimal128"
)

func appendInt[V int8 | int16 | int32 | int64](dst []byte, v V) []byte {
	return strconv.AppendInt(dst, int64(v), 10)
}

// AppendFloat appends v as Java's Double.toString does, or Float.toString when bitSize
// is 32: the shortest digits that read back as v, in plain form from 10⁻³ up to 10⁷.
func AppendFloat(dst []byte, v float64, bitSize int) []byte {
	switch size := math.Abs(v); {
	case math.IsNaN(v):
		return append(dst, "NaN"...)
	case math.IsInf(v, 1):
		return append(dst, "Infinity"...)
	case math.IsInf(v, -1):
		return append(dst, "-Infinity"...)
	case size == 0 || size >= 1e-3 && size < 1e7:
		dst = strconv.AppendFloat(dst, v, 'f', -1, bitSize)
		if v == math.Trunc(v) {
			dst = append(dst, ".0"...)
		}
		return dst
	}
	var room [32]byte
	text := strconv.AppendFloat(room[:0], v, 'e', -1, bitSize)
	if bytes.IndexByte(text, '.') < 0 {
		// Java shows two digits at least, and the nearest two: 4.9E-324, not 5.0E-324.
		text = strconv.AppendFloat(room[:0], v, 'e', 1, bitSize)
	}
	e := bytes.IndexByte(text, 'e')
	dst = append(append(dst, text[:e]...), 'E')
	if text[e+1] == '-' {
		dst = append(dst, '-')
	}
	return append(dst, bytes.TrimPrefix(text[e+2:], []byte("0"))...)
}

// AppendDecimal appends unscaled × 10^-scale with every digit of the scale.
func AppendDecimal(dst []byte, unscaled decimal128.Num, scale int) []byte {
	if unscaled.HighBits() < 0 {
		dst, unscaled = append(dst, '-'), unscaled.Negate()
	}
	const lowDigits = 19
	switch high, low := uint64(unscaled.HighBits()), unscaled.LowBits(); {
	case high == 0 && low < 1e8 && scale < 8:
		return appendShortDecimal(dst, low, scale)
	case high == 0:
		dst = appendPadded(dst, low, scale+1)
	default:
		upper, lower := bits.Div64(high, low, 1e19)
		dst = appendPadded(appendPadded(dst, upper, scale+1-lowDigits), lower, lowDigits)
	}
	if scale == 0 {
		return dst
	}
	return slices.Insert(dst, len(dst)-scale, '.')
}

// appendShortDecimal does not branch on the value, whose length no processor can predict.
func appendShortDecimal(dst []byte, unscaled uint64, scale int) []byte {
	digits := eightDigits(unscaled)
	zeros := min(bits.TrailingZeros64(digits)>>3, 7-scale)
	digits |= asciiZeros
	point := len(dst) + 8 - zeros - scale
	dst = binary.LittleEndian.AppendUint64(dst, digits>>(8*zeros&63))[:point]
	if scale == 0 {
		return dst
	}
	return binary.LittleEndian.AppendUint64(append(dst, '.'), digits>>(8*(8-scale)&63))[:point+1+scale]
}

const asciiZeros = 0x3030303030303030

// eightDigits gives each digit of v, which is below 10⁸, a byte: the first digit the lowest.
func eightDigits(v uint64) uint64 {
	high := uint32(v) / 10000
	return uint64(fourDigits[high]) | uint64(fourDigits[uint32(v)-10000*high])<<32
}

var fourDigits = func() (table [10000]uint32) {
	for v := range uint32(len(table)) {
		table[v] = v/1000 | v/100%10<<8 | v/10%10<<16 | v%10<<24
	}
	return table
}()

// appendPadded appends v, with zeros before it if it has fewer than width digits.
func appendPadded(dst []byte, v uint64, width int) []byte {
	var room [20]byte
	first := len(room)
	for ; v > 0; v /= 10 {
		first--
		room[first] = '0' + byte(v%10)
	}
	for digits := len(room) - first; digits < width; digits++ {
		dst = append(dst, '0')
	}
	return append(dst, room[first:]...)
}

// appendSign appends the minus sign of a negative v, and returns v's magnitude.
func appendSign(dst []byte, v int64) ([]byte, uint64) {
	if v < 0 {
		return append(dst, '-'), -uint64(v)
	}
	return dst, uint64(v)
}
