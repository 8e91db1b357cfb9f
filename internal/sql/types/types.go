// Package types describes Spark SQL's data types.
package types

import (
	"fmt"
	"slices"
	"strings"
)

// Kind is a type without its parameters. The comments give the Arrow array that
// carries each kind in a result.
type Kind uint8

// Numeric kinds are in order of widening.
const (
	Null         Kind = iota // any array, with every value null
	Boolean                  // bool
	TinyInt                  // int8
	SmallInt                 // int16
	Int                      // int32
	BigInt                   // int64
	Decimal                  // decimal128 of the type's scale
	Float                    // float32
	Double                   // float64
	String                   // utf8
	Binary                   // binary
	Date                     // date32
	TimestampNTZ             // timestamp in microseconds: a wall-clock reading
	Timestamp                // timestamp in microseconds: an instant, shown in the session's zone
	YearMonth                // int32: months
	DayTime                  // int64: microseconds
	Calendar                 // month-day-nano interval
	Array                    // list
	Map                      // map
	Struct                   // struct, matched to Fields by position
)

// MaxPrecision is the most digits a decimal holds.
const MaxPrecision = 38

// Unit is a field of an interval type.
type Unit uint8

// The fields of YearMonth, then those of DayTime, largest first.
const (
	Year Unit = iota + 1
	Month
	Day
	Hour
	Minute
	Second
)

func (u Unit) String() string {
	return [...]string{"", "year", "month", "day", "hour", "minute", "second"}[u]
}

// Size is the unit's length in months or microseconds.
func (u Unit) Size() int64 {
	return [...]int64{Year: 12, Month: 1, Day: 86_400_000_000, Hour: 3_600_000_000, Minute: 60_000_000, Second: 1_000_000}[u]
}

// Type is an immutable Spark SQL type. The zero value is the type of a bare NULL.
type Type struct {
	Kind             Kind
	Precision, Scale int     // Decimal
	From, To         Unit    // YearMonth, DayTime
	Key              *Type   // Map
	Elem             *Type   // Array's elements, Map's values
	Fields           []Field // Struct
}

// Field is a column of a table or result, or a member of a struct.
type Field struct {
	Name string
	Type Type
}

// Of returns the type of a kind that has no parameters.
func Of(k Kind) Type { return Type{Kind: k} }

// DecimalOf returns DECIMAL(precision, scale).
func DecimalOf(precision, scale int) Type {
	return Type{Kind: Decimal, Precision: precision, Scale: scale}
}

// IntervalOf returns INTERVAL from TO to.
func IntervalOf(from, to Unit) Type {
	if from <= Month {
		return Type{Kind: YearMonth, From: from, To: to}
	}
	return Type{Kind: DayTime, From: from, To: to}
}

// ArrayOf returns ARRAY<elem>.
func ArrayOf(elem Type) Type { return Type{Kind: Array, Elem: &elem} }

// MapOf returns MAP<key, value>.
func MapOf(key, value Type) Type { return Type{Kind: Map, Key: &key, Elem: &value} }

// StructOf returns STRUCT<fields>.
func StructOf(fields ...Field) Type { return Type{Kind: Struct, Fields: fields} }

// IsIntegral reports whether t is one of the four integer types.
func (t Type) IsIntegral() bool { return t.Kind >= TinyInt && t.Kind <= BigInt }

// IsFloating reports whether t is FLOAT or DOUBLE.
func (t Type) IsFloating() bool { return t.Kind == Float || t.Kind == Double }

// IsExact reports whether t is an integer or decimal type.
func (t Type) IsExact() bool { return t.Kind >= TinyInt && t.Kind <= Decimal }

// IsNumeric reports whether t is an integer, decimal or floating-point type.
func (t Type) IsNumeric() bool { return t.Kind >= TinyInt && t.Kind <= Double }

// IsDatetime reports whether t is DATE or one of the timestamps.
func (t Type) IsDatetime() bool { return t.Kind >= Date && t.Kind <= Timestamp }

// IsInterval reports whether t is a year-month or day-time interval.
func (t Type) IsInterval() bool { return t.Kind == YearMonth || t.Kind == DayTime }

// IsNested reports whether t is an array, map or struct.
func (t Type) IsNested() bool { return t.Kind >= Array }

// Bits is the width of an integer or floating-point type.
func (t Type) Bits() int {
	return [...]int{TinyInt: 8, SmallInt: 16, Int: 32, BigInt: 64, Float: 32, Double: 64}[t.Kind]
}

// Contains reports whether t, or any type inside it, is of kind k.
func (t Type) Contains(k Kind) bool {
	return t.Kind == k || t.Key != nil && t.Key.Contains(k) || t.Elem != nil && t.Elem.Contains(k) ||
		slices.ContainsFunc(t.Fields, func(f Field) bool { return f.Type.Contains(k) })
}

// Depth is how many arrays, maps and structs the innermost value of t is in.
func (t Type) Depth() (depth int) {
	for _, part := range []*Type{t.Key, t.Elem} {
		if part != nil {
			depth = max(depth, 1+part.Depth())
		}
	}
	for _, f := range t.Fields {
		depth = max(depth, 1+f.Type.Depth())
	}
	return depth
}

// Equal reports whether two types are the same, field names included.
func (t Type) Equal(u Type) bool {
	return t.Kind == u.Kind && t.Precision == u.Precision && t.Scale == u.Scale &&
		t.From == u.From && t.To == u.To &&
		(t.Key == nil || t.Key.Equal(*u.Key)) && (t.Elem == nil || t.Elem.Equal(*u.Elem)) &&
		slices.EqualFunc(t.Fields, u.Fields, func(a, b Field) bool {
			return a.Name == b.Name && a.Type.Equal(b.Type)
		})
}

var plainNames = [...]string{
	Null: "void", Boolean: "boolean", TinyInt: "tinyint", SmallInt: "smallint", Int: "int",
	BigInt: "bigint", Float: "float", Double: "double", String: "string", Binary: "binary",
	Date: "date", TimestampNTZ: "timestamp_ntz", Timestamp: "timestamp", Calendar: "interval",
}

// String spells t as DESCRIBE does: "array<decimal(10,2)>".
func (t Type) String() string {
	switch t.Kind {
	case Decimal:
		return fmt.Sprintf("decimal(%d,%d)", t.Precision, t.Scale)
	case YearMonth, DayTime:
		if t.From == t.To {
			return "interval " + t.From.String()
		}
		return "interval " + t.From.String() + " to " + t.To.String()
	case Array:
		return "array<" + t.Elem.String() + ">"
	case Map:
		return "map<" + t.Key.String() + "," + t.Elem.String() + ">"
	case Struct:
		return "struct<" + joinFields(t.Fields, ":", ",", Type.String) + ">"
	}
	return plainNames[t.Kind]
}

// SQL spells t as column names, messages and JDBC metadata do: "MAP<STRING, INT>".
func (t Type) SQL() string {
	switch t.Kind {
	case Array:
		return "ARRAY<" + t.Elem.SQL() + ">"
	case Map:
		return "MAP<" + t.Key.SQL() + ", " + t.Elem.SQL() + ">"
	case Struct:
		return "STRUCT<" + joinFields(t.Fields, ": ", ", ", Type.SQL) + ">"
	}
	return strings.ToUpper(t.String())
}

func joinFields(fields []Field, colon, comma string, spell func(Type) string) string {
	parts := make([]string, len(fields))
	for i, f := range fields {
		parts[i] = f.Name + colon + spell(f.Type)
	}
	return strings.Join(parts, comma)
}
