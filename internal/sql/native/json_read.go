package native

import (
	"encoding/base64"
	"encoding/hex"
	"math/big"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/inari/inari/internal/sql/datetime"
	"github.com/inari/inari/internal/sql/sqlerr"
	"github.com/inari/inari/internal/sql/types"
)

var (
	errRecord = sqlerr.Class{Name: "MALFORMED_RECORD_IN_PARSING.WITHOUT_SUGGESTION", State: "22023"}

	decimalForm = regexp.MustCompile(`^[+-]?(?:\d+\.?\d*|\.\d+)(?:[eE][+-]?\d{1,3})?$`)
)

// JSONOptions are those of from_json and to_json. A format of "" is the default.
type JSONOptions struct {
	Zone, DateFormat, TimestampFormat, WallFormat string
	FailFast, KeepNulls                           bool
}

// Encode makes an argument of o.
func (o JSONOptions) Encode() string {
	return strings.Join([]string{o.Zone, o.DateFormat, o.TimestampFormat, o.WallFormat, strconv.FormatBool(o.FailFast), strconv.FormatBool(o.KeepNulls)}, "\x00")
}

var optionsOf = remembered(func(encoded string) JSONOptions {
	o := strings.Split(encoded, "\x00")
	return JSONOptions{o[0], o[1], o[2], o[3], o[4] == "true", o[5] == "true"}
})

// fromJSON takes a type, a document and options. It gives the value as JSON that DuckDB reads without
// a choice to make: a struct has the fields f0, f1 and so on, a map is an array of such pairs, and
// anything else is a string, with a date in days, a timestamp in microseconds and bytes in hexadecimal.
func fromJSON(args []Value) Value {
	t, document := typeOf(args[0].Text), namedFloats.first(args[1].Text)
	if skipBlanks(args[1].Text) == "" {
		return null
	}
	if t.Kind == types.Array && t.Elem.Kind == types.Struct && document.isObject() {
		document = "[" + document + "]"
	}
	r := jsonReader{JSONOptions: optionsOf(args[2].Text)}
	ok := document != "" && document != "null" && r.value(document, t)
	switch {
	case r.FailFast && (!ok || r.partial):
		fail(errRecord, "The JSON '%.200s' is malformed, or does not fit %s.", args[1].Text, t.SQL())
	case ok:
		return text(string(r.out))
	case t.Kind == types.Struct:
		r.out = nil
		r.fields("{}", t.Fields)
		return text(string(r.out))
	}
	return null
}

type jsonReader struct {
	JSONOptions
	out     []byte
	partial bool // a field did not fit, and is NULL
}

// value reports whether j fits t.
func (r *jsonReader) value(j json, t types.Type) bool {
	switch {
	case j == "null" || t.Kind == types.Null:
		r.out = append(r.out, "null"...)
		return true
	case t.Kind == types.Struct:
		return j.isObject() && r.fields(j, t.Fields)
	case t.IsNested():
		return j.isObject() == (t.Kind == types.Map) && j.isArray() == (t.Kind == types.Array) && r.items(j, t)
	}
	s, ok := r.scalar(j, t)
	r.out = appendJSONString(r.out, s, false)
	return ok
}

func (r *jsonReader) fields(object json, fields []types.Field) bool {
	values := make([]json, len(fields))
	for name, value := range object.items() {
		if i := slices.IndexFunc(fields, func(f types.Field) bool { return f.Name == name }); i >= 0 {
			values[i] = value
		}
	}
	separator := byte('{')
	for i, value := range values {
		r.out = append(strconv.AppendInt(append(r.out, separator, '"', 'f'), int64(i), 10), '"', ':')
		if start := len(r.out); value == "" || !r.value(value, fields[i].Type) {
			r.out, r.partial = append(r.out[:start], "null"...), r.partial || value != ""
		}
		separator = ','
	}
	r.out = append(r.out, '}')
	return true
}

func (r *jsonReader) items(j json, t types.Type) bool {
	r.out = append(r.out, '[')
	start, seen := len(r.out), map[string]bool{}
	for name, value := range j.items() {
		if len(r.out) > start {
			r.out = append(r.out, ',')
		}
		if t.Kind == types.Map {
			if seen[name] {
				refuse("A map with the key '%s' twice", name)
			}
			r.out, seen[name] = append(appendJSONString(append(r.out, `{"f0":`...), name, false), `,"f1":`...), true
		}
		if !r.value(value, *t.Elem) {
			return false
		}
		if t.Kind == types.Map {
			r.out = append(r.out, '}')
		}
	}
	r.out = append(r.out, ']')
	return true
}

func (r *jsonReader) scalar(j json, t types.Type) (_ string, ok bool) {
	switch {
	case t.Kind == types.String:
		if !j.isString() && slices.Contains(jsonWords[3:], string(j)) {
			return string(j.appendCompact(nil)), true
		}
		return j.plain(), true
	case t.Kind == types.Boolean:
		return string(j), j == "true" || j == "false"
	case t.IsIntegral():
		n, err := strconv.ParseInt(string(j), 10, max(bitsOf(t), 16))
		if t.Kind == types.TinyInt { // Spark takes a byte to be signed or not
			return strconv.Itoa(int(int8(n))), err == nil && n >= -128 && n <= 255
		}
		return strconv.FormatInt(n, 10), err == nil
	case t.IsFloating():
		if j.isString() && slices.Contains(jsonWords[3:], j.text()) {
			j = json(j.text())
		}
		f, _ := strconv.ParseFloat(string(j), t.Bits())
		return strconv.FormatFloat(f, 'g', -1, 64), j.isNumber() || slices.Contains(jsonWords[3:], string(j))
	case t.Kind == types.Decimal && j.isString():
		return FittedDecimal(strings.ReplaceAll(j.text(), ",", ""), t)
	case t.Kind == types.Decimal:
		return FittedDecimal(string(j), t)
	case t.Kind == types.Timestamp && j.isInteger():
		seconds, err := strconv.ParseInt(string(j), 10, 44)
		if err != nil {
			refuse("Reading %s seconds from JSON as a timestamp", j)
		}
		return strconv.FormatInt(seconds*1e6, 10), true
	case !j.isString():
		return "", false
	case t.Kind == types.Binary:
		bytes, err := base64.StdEncoding.DecodeString(j.text())
		return hex.EncodeToString(bytes), err == nil
	}
	moment := r.moment(j.text(), t)
	return strconv.FormatInt(moment.Int, 10), !moment.Null
}

// FittedDecimal rounds the number in s to the scale of t, and reports whether it then fits.
func FittedDecimal(s string, t types.Type) (string, bool) {
	if !decimalForm.MatchString(s) {
		return "", false
	}
	exact, _ := new(big.Rat).SetString(s)
	rounded := exact.FloatString(t.Scale)
	whole, _, _ := strings.Cut(rounded, ".")
	return rounded, len(strings.TrimLeft(whole, "-0")) <= t.Precision-t.Scale
}

func (r *jsonReader) moment(s string, t types.Type) Value {
	switch {
	case t.Kind == types.Date && r.DateFormat != "":
		wall, _, _, ok := readingWith(r.DateFormat).Read(s)
		return Value{Null: !ok, Int: datetime.Days(wall)}
	case t.Kind == types.Date:
		days, ok := datetime.ParseDate(s)
		return Value{Null: !ok, Int: days}
	case t.Kind == types.Timestamp && r.TimestampFormat != "":
		return readTimestamp(s, r.TimestampFormat, r.Zone, false)
	case t.Kind == types.TimestampNTZ && r.WallFormat != "":
		return readTimestamp(s, r.WallFormat, "", false)
	case timeOnlyForm.MatchString(s):
		refuse("Reading a time with no date, '%s', from JSON", s)
	}
	wall, named, ok := datetime.ParseTimestamp(s)
	switch {
	case !ok || t.Kind == types.TimestampNTZ && named != nil:
		return null
	case t.Kind == types.TimestampNTZ:
		return instant(wall, nil, "")
	}
	return instant(wall, named, r.Zone)
}
