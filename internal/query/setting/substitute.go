package setting

import (
	"regexp"
	"slices"
	"strings"

	"github.com/inari/inari/internal/sql/sqlerr"
	"github.com/inari/inari/internal/sql/syntax"
)

// maxReferences bounds the work on variables that refer to each other and add no text.
const maxReferences = 10_000

var (
	errVariable = sqlerr.Class{Name: "INVALID_VARIABLE_REFERENCE", State: "42000"}

	reference = regexp.MustCompile(`\$\{(?:(\w+?):)?(\S+?)\}`)
)

// Substitute replaces each ${key} in a statement, inside strings too, as Spark does.
// A key that is not set stands for nothing.
func (v *Values) Substitute(sql string) (string, error) {
	// A statement that is too long is the parser's to refuse.
	if !strings.Contains(sql, "${") || len(sql) > syntax.MaxStatementBytes || v.is(substitution, "false") {
		return sql, nil
	}
	e := expansion{values: v}
	err := e.expand(sql, nil)
	return e.text.String(), err
}

// Unset returns the keys, in order and without repeats, for which Substitute finds no value.
func (v *Values) Unset(sql string) []string {
	e := expansion{values: v}
	_ = e.expand(sql, nil) // Substitute reports the fault
	return e.unset
}

type expansion struct {
	values     *Values
	text       strings.Builder
	references int
	unset      []string
}

// expand writes text, which is the value of the last of the keys within.
func (e *expansion) expand(text string, within []string) error {
	for {
		m := reference.FindStringSubmatchIndex(text)
		if m == nil {
			e.text.WriteString(text)
			return nil
		}
		e.text.WriteString(text[:m[0]])
		if e.references++; e.references > maxReferences || e.text.Len() > syntax.MaxStatementBytes {
			return sqlerr.LimitExceeded.New("The statement's variables expand to more than %d bytes or %d references.", syntax.MaxStatementBytes, maxReferences)
		}
		prefix := ""
		if m[2] >= 0 {
			prefix = text[m[2]:m[3]]
		}
		if err := e.replace(text[m[0]:m[1]], prefix, text[m[4]:m[5]], within); err != nil {
			return err
		}
		text = text[m[1]:]
	}
}

func (e *expansion) replace(written, prefix, key string, within []string) error {
	value, set := e.values.Get(key)
	switch prefix {
	case "", "hivevar", "hiveconf", "spark", "sparkconf":
	case "env", "system":
		if prefix == "env" || !set {
			return sqlerr.Unsupported.New("%s is not supported: statements cannot read the server's environment.", written)
		}
	default:
		e.text.WriteString(written)
		return nil
	}
	switch {
	case set && isSecret(key, value):
		return errVariable.New("The setting %s looks like a secret, so it is not substituted into statements. If it is none, give it another name.", key)
	case slices.Contains(within, key):
		return errVariable.New("The variable %s refers to itself.", key)
	case !set && !slices.Contains(e.unset, key):
		e.unset = append(e.unset, key)
	}
	return e.expand(value, append(within, key))
}
