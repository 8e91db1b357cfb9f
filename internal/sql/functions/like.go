package functions

import (
	"strings"

	"github.com/inari/inari/internal/sql/plan"
	"github.com/inari/inari/internal/sql/sqlerr"
)

var (
	errEscapeMiddle = sqlerr.Class{Name: "INVALID_FORMAT.ESC_IN_THE_MIDDLE", State: "42601"}
	errEscapeEnd    = sqlerr.Class{Name: "INVALID_FORMAT.ESC_AT_THE_END", State: "42601"}
)

// Like applies LIKE, ILIKE or RLIKE.
func (b *Builder) Like(operator string, e, pattern *plan.Expr, escape rune) *plan.Expr {
	if operator == "RLIKE" {
		return b.call("rlike", e, pattern)
	}
	e, pattern = b.fit(text, e, operator, 0), b.fit(text, pattern, operator, 1)
	escaped := pattern.Kind != plan.Constant || checkEscapes(pattern.Text, escape)
	if operator == "ILIKE" {
		e, pattern = b.call("lower", e), b.call("lower", pattern)
	}
	if !escaped {
		// DuckDB turns only this form into a plain search.
		return plan.SQL(tBoolean, "@0 LIKE @1", e, pattern)
	}
	if escape >= 0x80 {
		Refuse("An ESCAPE character beyond ASCII")
	}
	return plan.SQL(tBoolean, "@0 LIKE @1 ESCAPE @2", e, pattern, plan.String(string(escape)))
}

// checkEscapes reports whether a LIKE pattern has any.
func checkEscapes(pattern string, escape rune) bool {
	pending := false
	for _, r := range pattern {
		if pending && r != '_' && r != '%' && r != escape {
			Fail(errEscapeMiddle, "In the pattern '%s', the escape character is not allowed before '%c'.", pattern, r)
		}
		pending = !pending && r == escape
	}
	if pending {
		Fail(errEscapeEnd, "The pattern '%s' must not end with the escape character.", pattern)
	}
	return strings.ContainsRune(pattern, escape)
}
