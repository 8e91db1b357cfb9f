package endpoint

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"math/big"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"
	"unicode/utf8"

	"github.com/inari/inari/internal/sql/datetime"
	"github.com/inari/inari/internal/sql/syntax"
	"github.com/inari/inari/internal/sql/types"
)

const wholeDate = `(?:\d{4}|[+-]\d{4,6})-\d\d?-\d\d?`

var (
	// Both forms bound the digits, and with them the work of reading a number exactly. That makes them slow to compile.
	exactForm = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`^[+-]?(?:\d{1,400}\.?\d{0,400}|\.\d{1,400})(?:[eE][+-]?\d{1,3})?$`)
	})
	floatingForm = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(exactForm().String() + `|^(?i:nan|[+-]?inf(?:inity)?)$`)
	})

	// Spark's casts would read "2024" and "2024-01-02 junk" as dates, and drop nanoseconds.
	dateForm      = regexp.MustCompile(`^` + wholeDate + `$`)
	timestampForm = regexp.MustCompile(`^` + wholeDate + `(?:[ T]\d\d?:\d\d?(?::\d\d?(?:\.\d{1,6}0*)?(?:[^\d.].*)?)?)?$`)

	integerBits = map[types.Kind]int{types.TinyInt: 8, types.SmallInt: 16, types.Int: 32, types.BigInt: 64}
)

// readArgument returns a value for each parameter. A lone parameter takes the argument
// as it is, and otherwise that is a JSON object.
func readArgument(params []types.Field, argument string) ([]*syntax.Literal, error) {
	switch {
	case !utf8.ValidString(argument):
		return nil, errors.New("it is not valid UTF-8")
	case len(params) == 1:
		value, err := readValue(params[0], argument)
		return []*syntax.Literal{value}, err
	case len(params) == 0 && strings.TrimSpace(argument) == "":
		return nil, nil
	}
	values := make([]*syntax.Literal, len(params))
	err := eachMember([]byte(argument), func(name string, token json.Token) (err error) {
		i := slices.IndexFunc(params, func(p types.Field) bool { return strings.EqualFold(p.Name, name) })
		if i < 0 {
			return fmt.Errorf("there is no parameter %.64q", name)
		} else if values[i] != nil {
			return fmt.Errorf("%s is given twice", params[i].Name)
		}
		switch token.(type) {
		case nil:
			values[i] = &syntax.Literal{}
		case json.Delim:
			err = fmt.Errorf("%s must be a string, number, boolean or null", params[i].Name)
		default:
			values[i], err = readValue(params[i], fmt.Sprint(token))
		}
		return err
	})
	if i := slices.Index(values, nil); err == nil && i >= 0 {
		err = fmt.Errorf("%s is missing; give null for no value", params[i].Name)
	}
	return values, err
}

// eachMember goes by tokens, since a map would keep only one of two members of a name.
func eachMember(object []byte, visit func(name string, value json.Token) error) error {
	if !json.Valid(object) || bytes.TrimSpace(object)[0] != '{' {
		return errors.New("it must be a JSON object with a member for each parameter")
	}
	d := json.NewDecoder(bytes.NewReader(object))
	d.UseNumber()
	next := func() json.Token {
		token, _ := d.Token() // the text is valid
		return token
	}
	for next(); d.More(); {
		if err := visit(next().(string), next()); err != nil {
			return err
		}
	}
	return nil
}

// readValue never repeats the text, which may be a secret.
func readValue(p types.Field, text string) (*syntax.Literal, error) {
	ok := true
	if p.Type.Kind != types.String {
		text, ok = literalText(p.Type, strings.TrimSpace(text))
	}
	if !ok {
		return nil, fmt.Errorf("%s is not a value of type %s", p.Name, p.Type.SQL())
	}
	return &syntax.Literal{Type: p.Type, Text: text}, nil
}

// literalText spells a value as a syntax.Literal of type t holds it.
func literalText(t types.Type, text string) (string, bool) {
	switch {
	case t.Kind == types.Boolean:
		text = strings.ToLower(text)
		return text, text == "true" || text == "false"
	case t.IsIntegral():
		digits, ok := exactDigits(text, 0)
		_, err := strconv.ParseInt(digits, 10, integerBits[t.Kind])
		return digits, ok && err == nil
	case t.Kind == types.Decimal:
		digits, ok := exactDigits(text, t.Scale)
		whole, _, _ := strings.Cut(strings.TrimLeft(digits, "-0"), ".")
		return digits, ok && len(whole) <= t.Precision-t.Scale
	case t.IsFloating():
		bits := 64
		if t.Kind == types.Float {
			bits = 32
		}
		v, err := strconv.ParseFloat(text, bits)
		return strconv.FormatFloat(v, 'E', -1, bits), err == nil && floatingForm().MatchString(text)
	case t.Kind == types.Date:
		_, ok := datetime.ParseDate(text)
		return text, ok && dateForm.MatchString(text)
	}
	_, zone, ok := datetime.ParseTimestamp(text)
	ok = ok && timestampForm.MatchString(text)
	return text, ok && (t.Kind == types.Timestamp || t.Kind == types.TimestampNTZ && zone == nil)
}

// exactDigits writes a number with scale digits after the point. It refuses to round:
// the rounded number would match rows that the caller did not ask for.
func exactDigits(text string, scale int) (string, bool) {
	if !exactForm().MatchString(text) {
		return "", false
	}
	n, ok := new(big.Rat).SetString(text)
	if !ok {
		return "", false
	}
	needed, _ := n.FloatPrec()
	return n.FloatString(scale), needed <= scale
}
