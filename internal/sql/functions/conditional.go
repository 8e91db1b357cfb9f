package functions

import (
	"strings"

	"github.com/inari/inari/internal/sql/plan"
	"github.com/inari/inari/internal/sql/sqlerr"
	"github.com/inari/inari/internal/sql/types"
)

const defaultAssertion = "The condition of assert_true is not true."

var errRaised = sqlerr.Class{Name: "USER_RAISED_EXCEPTION", State: "P0001"}

func conditionalFunctions() entriesByName {
	return entriesByName{
		"coalesce":   {takes: takes(anything, anything.many()), build: coalesce},
		"nvl ifnull": {takes: takes(anything, anything), build: coalesce},
		"if": {takes: takes(anything, anything, anything), shown: "(IF(%s))", build: func(c *call) *plan.Expr {
			return c.Case(c.Args[:1], c.Args[1:])
		}},
		"nvl2": {takes: takes(anything, anything, anything), build: func(c *call) *plan.Expr {
			return c.Case([]*plan.Expr{IsNull(c.Args[0], true)}, c.Args[1:])
		}},
		"nullif":     {takes: takes(anything, anything), build: func(c *call) *plan.Expr { return c.nullIf(c.Args[0], c.Args[1]) }},
		"nullifzero": {takes: takes(anything), build: func(c *call) *plan.Expr { return c.nullIf(c.Args[0], intOf(0)) }},
		"zeroifnull": {takes: takes(anything), build: func(c *call) *plan.Expr { return c.call("coalesce", c.Args[0], intOf(0)) }},
		"isnull":     {takes: takes(anything), gives: tBoolean, sql: "@0 IS NULL", shown: "(%s IS NULL)"},
		"isnotnull":  {takes: takes(anything), gives: tBoolean, sql: "@0 IS NOT NULL", shown: "(%s IS NOT NULL)"},
		"isnan":      {takes: takes(double), gives: tBoolean, sql: "coalesce(isnan(@0), false)"},
		"nanvl": {takes: takes(family("DOUBLE", types.Type.IsFloating, double), family("DOUBLE", types.Type.IsFloating, double)), build: func(c *call) *plan.Expr {
			args := c.unified(false)
			return plan.SQL(args[0].Type, "if(isnan(@0), @1, @0)", args...)
		}},
		"equal_null": {takes: takes(anything, anything), build: func(c *call) *plan.Expr { return c.compare("<=>", c.Args[0], c.Args[1]) }},
		"greatest least": {takes: takes(anything, anything, anything.many()), build: func(c *call) *plan.Expr {
			args := c.unified(false)
			if args[0].Type.IsNested() {
				return c.call(map[string]string{"least": "array_min", "greatest": "array_max"}[c.Name], c.arrayOf(args))
			}
			return plan.SQL(args[0].Type, c.Name+"(@*)", args...)
		}},
		"decode":      {takes: takes(anything, anything, anything.many()), build: decode},
		"raise_error": {takes: takes(text), sql: raise(errRaised, "%s", "@0")},
		"assert_true": {takes: takes(boolean, text.or(plan.String(defaultAssertion))),
			sql: "CASE WHEN @0 THEN NULL ELSE " + raise(errRaised, "%s", "@1") + " END", spell: spellAssertion},
	}
}

// spellAssertion shows Spark's default message, which quotes the condition.
func spellAssertion(args []string) string {
	if len(args) == 1 || args[1] == defaultAssertion {
		return "assert_true(" + args[0] + ", '" + args[0] + "' is not true!)"
	}
	return "assert_true(" + strings.Join(args, ", ") + ")"
}

// decode is a CASE in which NULL matches NULL.
func decode(c *call) *plan.Expr {
	if len(c.Args) == 2 {
		return inGo(tString, c.Name, c.fit(binary, c.Args[0], "`decode`", 0), c.fit(text, c.Args[1], "`decode`", 1))
	}
	var conditions, results []*plan.Expr
	rest := c.Args[1:]
	for ; len(rest) > 1; rest = rest[2:] {
		conditions, results = append(conditions, c.compare("<=>", c.Args[0], rest[0])), append(results, rest[1])
	}
	if len(rest) == 0 {
		rest = []*plan.Expr{plan.NullOf(tString)}
	}
	return c.Case(conditions, append(results, rest...))
}

func coalesce(c *call) *plan.Expr { return c.Coalesce(c.Args...) }

// Coalesce returns the first value that is not NULL.
func (b *Builder) Coalesce(values ...*plan.Expr) *plan.Expr {
	args := b.unify("coalesce", true, values...)
	return plan.SQL(args[0].Type, "coalesce(@*)", args...)
}

func (b *Builder) nullIf(e, other *plan.Expr) *plan.Expr {
	return b.let(func(v ...*plan.Expr) *plan.Expr {
		against := v[1]
		if other.IsConstant() {
			against = other
		}
		return plan.SQL(e.Type, "CASE WHEN @0 THEN NULL ELSE @1 END", b.compare("=", v[0], against), v[0])
	}, e, other)
}
