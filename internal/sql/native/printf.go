package native

import (
	"math"
	"math/big"
	"regexp"
	"strconv"
	"strings"
	"unicode/utf16"

	"golang.org/x/text/cases"
	"golang.org/x/text/language"

	"github.com/inari/inari/internal/sql/render"
	"github.com/inari/inari/internal/sql/sqlerr"
	"github.com/inari/inari/internal/sql/types"
)

var (
	errFormat = sqlerr.Class{Name: "INVALID_FORMAT", State: "42601"}

	specifierForm = regexp.MustCompile(`^%(?:([1-9]\d{0,8})\$)?([-#+ 0,(<]*)(\d{0,9})(\.\d{1,9})?([a-zA-Z%])`)
	// allowedFlags holds Java's conversions in lower case, with the flags of each.
	allowedFlags = map[byte]string{'s': "-", 'b': "-", 'c': "-", '%': "-", 'n': "", 'd': "-+ 0,(", 'x': "-#0", 'o': "-#0", 'f': "-#+ 0,(", 'e': "-+ 0("}
)

func printFunctions() functionsByName {
	return functionsByName{"format_string": {Gives: Text, compute: formatString, seesNulls: true}}
}

// specifier is one of the "%08.2f" in a format of Java's.
type specifier struct {
	before           string // the text that leads to it
	index            int    // of its argument, or -1 for none
	flags            string
	width, precision int // -1 if not given
	conversion       byte
	upper            bool
}

func (s specifier) has(flag rune) bool { return strings.ContainsRune(s.flags, flag) }

var specifiersOf = remembered(func(format string) (all []specifier) {
	next, last := 0, -1
	for rest := format; ; {
		at := strings.IndexByte(rest, '%')
		if at < 0 {
			return append(all, specifier{before: rest, index: -1})
		}
		m := specifierForm.FindStringSubmatch(rest[at:])
		if m == nil {
			fail(errFormat, "The format '%s' has a %% with no conversion.", format)
		}
		s := newSpecifier(m)
		switch given, _ := strconv.Atoi(m[1]); {
		case s.conversion == '%' || s.conversion == 'n':
		case strings.Contains(m[2], "<"):
			if s.index = last; last < 0 {
				fail(errFormat, "In the format '%s', %s follows no argument.", format, m[0])
			}
		case given > 0:
			s.index, last = given-1, given-1
		default:
			s.index, last, next = next, next, next+1
		}
		s.before, rest = rest[:at], rest[at+len(m[0]):]
		all = append(all, s)
	}
})

func newSpecifier(m []string) specifier {
	s := specifier{index: -1, flags: strings.Replace(m[2], "<", "", 1), width: -1, precision: -1, conversion: strings.ToLower(m[5])[0]}
	s.upper = s.conversion != m[5][0]
	if m[3] != "" {
		s.width, _ = strconv.Atoi(m[3])
	}
	if m[4] != "" {
		s.precision, _ = strconv.Atoi(m[4][1:])
	}
	checkSize(max(s.width, s.precision))
	allowed, known := allowedFlags[s.conversion]
	repeated := strings.ContainsFunc(s.flags, func(flag rune) bool { return strings.Count(s.flags, string(flag)) > 1 })
	switch {
	case strings.ContainsAny(string(s.conversion), "aght"):
		refuse("The conversion %s in a format", m[0])
	case !known, s.upper && strings.ContainsAny(m[5], "DOFN"), strings.Trim(s.flags, allowed) != "", repeated,
		s.has('-') && s.has('0'), s.has('+') && s.has(' '), s.width < 0 && (s.has('-') || s.has('0')),
		s.precision >= 0 && !strings.ContainsAny(string(s.conversion), "sbfe"), s.width >= 0 && s.conversion == 'n':
		fail(errFormat, "The format has %s, which Java does not allow.", m[0])
	}
	return s
}

// formatString takes the type of a struct that has a field for each value, the format, and the values.
func formatString(args []Value) Value {
	if args[1].Null {
		return null
	}
	var out strings.Builder
	fields, values := typeOf(args[0].Text).Fields, args[2:]
	for _, s := range specifiersOf(args[1].Text) {
		out.WriteString(s.before)
		switch {
		case s.index >= len(values):
			fail(errFormat, "The format '%s' needs more than %d arguments.", args[1].Text, len(values))
		case s.index >= 0:
			out.WriteString(s.justified(s.spell(values[s.index], fields[s.index].Type)))
		case s.conversion == '%':
			out.WriteString(s.justified("%"))
		case s.conversion == 'n':
			out.WriteString("\n")
		}
		checkSize(out.Len())
	}
	return text(out.String())
}

// justified counts in Java's characters, of which some of ours are two.
func (s specifier) justified(spelled string) string {
	if s.upper {
		spelled = cases.Upper(language.Und).String(spelled)
	}
	padding := strings.Repeat(" ", max(s.width-len(utf16.Encode([]rune(spelled))), 0))
	if s.has('-') {
		return spelled + padding
	}
	return padding + spelled
}

func (s specifier) cut(spelled string) string {
	if units := utf16.Encode([]rune(spelled)); s.precision >= 0 && s.precision < len(units) {
		return strings.ReplaceAll(string(utf16.Decode(units[:s.precision])), "\ufffd", "?")
	}
	return spelled
}

// spell sees a value as Spark holds it: a date or an interval is a number.
func (s specifier) spell(v Value, t types.Type) string {
	whole := t.IsIntegral() || t.IsDatetime() || t.IsInterval()
	switch {
	case s.conversion == 'b':
		return s.cut(strconv.FormatBool(!v.Null && (t.Kind != types.Boolean || v.Int != 0)))
	case v.Null:
		return s.cut("null")
	case s.conversion == 's':
		return s.cut(plainText(v, t))
	case s.conversion == 'c' && whole && bitsOf(t) <= 32 && v.Int >= 0 && v.Int <= 0x10ffff:
		return string(rune(v.Int))
	case s.conversion == 'd' && whole:
		return s.signed(strings.TrimPrefix(strconv.FormatInt(v.Int, 10), "-"), v.Int < 0)
	case (s.conversion == 'x' || s.conversion == 'o') && whole:
		base, prefix := 16, "0x"
		if s.conversion == 'o' {
			base, prefix = 8, "0"
		}
		if !s.has('#') {
			prefix = ""
		}
		return s.zeroPadded(prefix, strconv.FormatUint(uint64(v.Int)&(math.MaxUint64>>(64-bitsOf(t))), base))
	case (s.conversion == 'f' || s.conversion == 'e') && t.IsFloating():
		return s.float(v.Float)
	}
	fail(errFormat, "The conversion %%%c does not take this %s. Cast it.", s.conversion, t.SQL())
	return ""
}

func bitsOf(t types.Type) int {
	if t.IsIntegral() {
		return t.Bits()
	} else if t.Kind == types.Date || t.Kind == types.YearMonth {
		return 32
	}
	return 64
}

func (s specifier) zeroPadded(prefix, digits string) string {
	if s.has('0') {
		prefix += strings.Repeat("0", max(s.width-len(prefix)-len(digits), 0))
	}
	return prefix + digits
}

func (s specifier) signed(digits string, negative bool) string {
	if s.has(',') && digits != "Infinity" {
		whole, _, _ := strings.Cut(digits, ".")
		digits = grouped(whole, 3) + digits[len(whole):]
	}
	switch {
	case negative && s.has('('):
		return s.zeroPadded("(", digits+")")
	case negative:
		return s.zeroPadded("-", digits)
	}
	return s.zeroPadded(strings.Trim(s.flags, "-#0,("), digits)
}

// float rounds the shortest digits of v half up, as Java does.
func (s specifier) float(v float64) string {
	if math.IsNaN(v) {
		return "NaN"
	} else if math.IsInf(v, 0) {
		s.width = 0
		return s.signed("Infinity", v < 0)
	}
	if s.precision < 0 {
		s.precision = 6
	}
	shortest := strconv.FormatFloat(math.Abs(v), s.conversion, -1, 64)
	shortest, exponent, scientific := strings.Cut(shortest, "e")
	exact, _ := new(big.Rat).SetString(shortest)
	digits := exact.FloatString(min(s.precision, 400))
	if scientific && strings.HasPrefix(digits, "10") {
		power, _ := strconv.Atoi(exponent)
		digits, exponent = "1"+digits[2:], strconv.Itoa(power+1)
		if power+1 >= 0 {
			exponent = "+" + exponent
		}
		exponent = exponent[:1] + strings.Repeat("0", max(3-len(exponent), 0)) + exponent[1:]
	}
	if digits += strings.Repeat("0", max(s.precision-400, 0)); scientific {
		digits += "e" + exponent
	} else if s.has('#') && s.precision == 0 {
		digits += "."
	}
	return s.signed(digits, math.Signbit(v))
}

// plainText is Java's toString of a value as Spark holds it.
func plainText(v Value, t types.Type) string {
	switch {
	case t.Kind == types.String:
		return v.Text
	case t.Kind == types.Boolean:
		return strconv.FormatBool(v.Int != 0)
	case t.IsFloating():
		return string(render.AppendFloat(nil, v.Float, t.Bits()))
	case t.Kind == types.Decimal:
		return render.Scientific(decimalText(v, t.Scale), t.Scale)
	case t.IsNested() || t.Kind == types.Binary || t.Kind == types.Calendar:
		refuse("Java's own text for a value of type %s", t.SQL())
	}
	return strconv.FormatInt(v.Int, 10)
}
