package syntax

import (
	"cmp"
	"encoding/hex"
	"regexp"
	"strconv"
	"strings"
	"unicode/utf16"
	"unicode/utf8"

	"github.com/inari/inari/internal/sql/sqlerr"
	"github.com/inari/inari/internal/sql/types"
)

var (
	errNumberRange = sqlerr.Class{Name: "INVALID_NUMERIC_LITERAL_RANGE", State: "22003"}

	// A code point in four or eight hex digits, perhaps half of a surrogate pair, or in three octal ones.
	codeEscapeForm = regexp.MustCompile(`^\\(?:u([[:xdigit:]]{4})|U([[:xdigit:]]{8})|([01][0-7]{2}))`)
)

// escapes keep the backslash before % and _, for LIKE to see.
var escapes = map[byte]string{'0': "\x00", 'b': "\b", 'n': "\n", 'r': "\r", 't': "\t", 'Z': "\x1a", '%': `\%`, '_': `\_`}

func stringLiteral(s string) *Literal { return &Literal{Type: types.Of(types.String), Text: s} }

// literal returns nil, having read nothing, if no constant is next.
func (p *parser) literal() *Literal {
	t, next := p.tok(), p.peek(1)
	switch {
	case t.kind == stringToken:
		return stringLiteral(p.stringValue())
	case t.kind == numberToken:
		return p.number("")
	case t.key == "-" && next.kind == numberToken:
		return p.number(p.take().key)
	case t.kind != wordToken || next.key == ".":
	case p.accept("NULL"):
		return &Literal{}
	case p.atAny("TRUE", "FALSE"):
		return &Literal{Type: types.Of(types.Boolean), Text: strings.ToLower(p.take().key)}
	case t.key == "INTERVAL" && (next.kind == stringToken || p.atIntervalTerm(1)):
		p.take()
		return p.interval()
	case next.kind == stringToken:
		return p.typedLiteral()
	}
	return nil
}

func (p *parser) typedLiteral() *Literal {
	t := p.tok()
	switch t.key {
	case "DATE", "TIMESTAMP", "TIMESTAMP_LTZ", "TIMESTAMP_NTZ":
		p.take()
		return &Literal{Type: types.Of(plainTypes[t.key]), Text: p.stringValue()}
	case "TIME":
		p.unsupported("The type TIME")
	case "X":
		p.take()
		digits := p.stringValue()
		bytes, err := hex.DecodeString(strings.Repeat("0", len(digits)%2) + digits)
		if err != nil {
			p.failAt(t, errTypedLiteral, "A binary literal holds only hexadecimal digits.")
		}
		return &Literal{Type: types.Of(types.Binary), Text: string(bytes)}
	}
	return nil
}

// stringValue reads a string, and those next to it, which it joins.
func (p *parser) stringValue() string {
	if p.tok().kind != stringToken {
		p.unexpected("a string")
	}
	var b strings.Builder
	for p.tok().kind == stringToken {
		b.WriteString(p.oneString())
	}
	return b.String()
}

func (p *parser) oneString() string {
	s := p.source(p.take())
	if !isQuote(s[0]) {
		return s[2 : len(s)-1]
	}
	var b strings.Builder
	unescape(&b, s[1:len(s)-1], s[0])
	return b.String()
}

func unescape(b *strings.Builder, s string, quote byte) {
	special := `\` + string(quote)
	for {
		i := strings.IndexAny(s, special)
		if i < 0 {
			b.WriteString(s)
			return
		}
		b.WriteString(s[:i])
		s = s[i:]
		r, size := codeEscape(s)
		if size == 0 { // a doubled quote, or a backslash and one character
			b.WriteString(cmp.Or(escapes[s[1]], s[1:2]))
			s = s[2:]
			continue
		}
		if low, lowSize := codeEscape(s[size:]); utf16.DecodeRune(r, low) != utf8.RuneError {
			r, size = utf16.DecodeRune(r, low), size+lowSize
		}
		if !utf8.ValidRune(r) {
			r = '?' // what Java writes for half a character
		}
		b.WriteRune(r)
		s = s[size:]
	}
}

func codeEscape(s string) (r rune, size int) {
	m := codeEscapeForm.FindStringSubmatch(s[:min(len(s), len(`\U00000000`))])
	if m == nil {
		return 0, 0
	}
	base := 16
	if m[3] != "" {
		base = 8
	}
	code, _ := strconv.ParseUint(m[1]+m[2]+m[3], base, 32) // the pattern has checked it
	return rune(code), len(m[0])
}

func (p *parser) number(sign string) *Literal {
	t := p.take()
	text := strings.ToUpper(p.source(t))
	digits := strings.TrimRight(text, "LSYBDF")
	kind := types.Double
	switch text[len(digits):] {
	case "Y":
		kind = types.TinyInt
	case "S":
		kind = types.SmallInt
	case "L":
		kind = types.BigInt
	case "F":
		kind = types.Float
	case "BD":
		return p.decimal(t, sign, digits)
	case "":
		if !strings.Contains(digits, "E") {
			if l := cmp.Or(integer(sign+digits, types.Int), integer(sign+digits, types.BigInt)); l != nil {
				return l
			}
			return p.decimal(t, sign, digits)
		}
	}
	if types.Of(kind).IsFloating() {
		if _, err := strconv.ParseFloat(digits, types.Of(kind).Bits()); err == nil {
			return &Literal{Type: types.Of(kind), Text: sign + digits}
		}
	} else if l := integer(sign+digits, kind); l != nil {
		return l
	}
	p.failAt(t, errNumberRange, "The number %s is outside the range of %s.", p.describe(t), types.Of(kind).SQL())
	return &Literal{}
}

func integer(text string, kind types.Kind) *Literal {
	n, err := strconv.ParseInt(text, 10, types.Of(kind).Bits())
	if err != nil {
		return nil
	}
	return &Literal{Type: types.Of(kind), Text: strconv.FormatInt(n, 10)}
}

// decimal gives a number the narrowest type that keeps all its written digits.
func (p *parser) decimal(t token, sign, text string) *Literal {
	mantissa, exponentText, _ := strings.Cut(text, "E")
	whole, fraction, _ := strings.Cut(mantissa, ".")
	exponent, _ := strconv.ParseInt(exponentText, 10, 32) // 0 if absent; clamped, and so refused, if huge
	digits := cmp.Or(strings.TrimLeft(whole+fraction, "0"), "0")
	scale := len(fraction) - int(exponent)
	precision := max(len(digits)-min(scale, 0), scale)
	if p.checkPrecision(t, precision); p.err != nil {
		return &Literal{}
	}
	switch {
	case digits == "0":
		sign = ""
	case scale < 0:
		digits += strings.Repeat("0", -scale)
	}
	if scale = max(scale, 0); scale > 0 {
		digits = strings.Repeat("0", max(scale+1-len(digits), 0)) + digits
		digits = digits[:len(digits)-scale] + "." + digits[len(digits)-scale:]
	}
	return &Literal{Type: types.DecimalOf(precision, scale), Text: sign + digits}
}
