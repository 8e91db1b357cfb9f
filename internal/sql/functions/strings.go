package functions

import (
	"fmt"
	"math"
	"slices"
	"strings"
	"unicode/utf16"

	"github.com/inari/inari/internal/sql/plan"
	"github.com/inari/inari/internal/sql/sqlerr"
	"github.com/inari/inari/internal/sql/types"
)

var errIndexZero = sqlerr.Class{Name: "INVALID_INDEX_OF_ZERO", State: "22003"}

var oneByteEach = plan.String("ISO-8859-1")

// characters takes a STRING where Spark has another meaning for BINARY, which is not offered.
var characters = param{label: "STRING", fit: func(t types.Type) (types.Type, bool) {
	if t.Kind == types.Binary {
		Refuse("BINARY input to this string function")
	}
	return text.fit(t)
}}

// inCase leaves text beyond ASCII to Go. DuckDB maps one letter to one, but some become several, or depend on their place.
func inCase(name string) func(*call) *plan.Expr {
	return func(c *call) *plan.Expr {
		return c.sql(tString, "CASE WHEN strlen(@0) = length(@0) THEN "+name+"(@0) ELSE "+goCall(name, "@0")+" END")
	}
}

func stringFunctions() entriesByName {
	one, two := takes(text), takes(characters, characters)
	const find = `CASE WHEN @2 < 1 THEN 0 WHEN @0 = '' THEN 1
		ELSE coalesce(nullif(strpos(substr(@1, @2), @0), 0) + @2 - 1, 0) END`
	return entriesByName{
		"length len char_length character_length": {takes: takes(textOrBlob), build: func(c *call) *plan.Expr {
			if c.Args[0].Type.Kind == types.Binary {
				return c.call("octet_length", c.Args[0])
			}
			return c.sql(tInt, "length(@0)")
		}},
		"octet_length":     {takes: takes(textOrBlob), build: func(c *call) *plan.Expr { return plan.SQL(tInt, "octet_length(@0)", c.cast(c.Args[0], tBinary)) }},
		"bit_length":       {takes: takes(textOrBlob), build: func(c *call) *plan.Expr { return c.Binary("*", c.call("octet_length", c.Args[0]), intOf(8)) }},
		"upper ucase":      {takes: one, build: inCase("upper")},
		"lower lcase":      {takes: one, build: inCase("lower")},
		"initcap":          {takes: one, build: computedInGo(tString)},
		"soundex":          {takes: takes(onlyText), build: computedInGo(tString)},
		"concat":           {takes: takes(anything.many()), build: concat},
		"concat_ws":        {takes: takes(text, family("STRING or ARRAY", kinds(types.Array), text).many()), build: concatWith},
		"substring substr": {takes: takes(textOrBlob, integer, integer.or(intOf(math.MaxInt32))), build: substring},
		"left":             {takes: takes(textOrBlob, integer), build: func(c *call) *plan.Expr { return c.call("substr", c.Args[0], intOf(1), c.Args[1]) }},
		"right":            {takes: takes(text, integer), gives: tString, sql: "right(@0, if(@1 < 0, 0, @1))"},
		"trim":             trimming("trim", "BOTH"),
		"ltrim":            trimming("ltrim", "LEADING"),
		"rtrim":            trimming("rtrim", "TRAILING"),
		"btrim": {takes: takes(characters, characters.maybe()), build: func(c *call) *plan.Expr {
			slices.Reverse(c.Args)
			return c.call("trim", c.Args...)
		}},
		"lpad": {takes: takes(characters, integer, characters.or(plan.String(" "))), build: padding("lpad")},
		"rpad": {takes: takes(characters, integer, characters.or(plan.String(" "))), build: padding("rpad")},

		"repeat":  {takes: takes(text, integer), gives: tString, sql: "repeat(@0, @1)"},
		"space":   {takes: takes(integer), gives: tString, sql: "repeat(' ', @0)"},
		"replace": {takes: takes(text, text, text.or(plan.String(""))), gives: tString, sql: "replace(@0, @1, @2)"},
		"reverse": {takes: takes(family("STRING or ARRAY", kinds(types.Array), text)), build: func(c *call) *plan.Expr {
			if c.Args[0].Type.Kind == types.Array {
				return c.sql(c.Args[0].Type, "list_reverse(@0)")
			}
			// DuckDB's reverse keeps an accent behind its letter, and Spark's does not.
			return c.sql(tString, "if(@0 = '', '', list_aggregate(list_reverse(string_split(@0, '')), 'string_agg', ''))")
		}},
		"translate": {takes: takes(text, text, text), gives: tString, sql: "translate(@0, @1, @2)"},
		"overlay": {takes: takes(characters, characters, integer, integer.or(intOf(-1))), build: func(c *call) *plan.Expr {
			return c.let(func(v ...*plan.Expr) *plan.Expr {
				rest := plan.SQL(tInt, "@1 + if(@2 < 0, length(@0), @2)", v[1:]...)
				return c.call("concat", c.call("left", v[0], c.Binary("-", v[2], intOf(1))), v[1], c.call("substr", v[0], rest))
			}, c.Args...)
		}},
		"instr": {takes: takes(text, text), gives: tInt, sql: "strpos(@0, @1)"},
		"locate position": {takes: takes(text, text, integer.or(intOf(1))), build: func(c *call) *plan.Expr {
			return c.let(func(v ...*plan.Expr) *plan.Expr {
				return plan.SQL(tInt, "if(@0 IS NULL, 0, @1)", v[2], strictSQL(tInt, find, v...))
			}, c.Args...)
		}},
		"contains":   {takes: two, gives: tBoolean, sql: "contains(@0, @1)"},
		"startswith": {takes: two, gives: tBoolean, sql: "starts_with(@0, @1)"},
		"endswith":   {takes: two, gives: tBoolean, sql: "ends_with(@0, @1)"},
		"ascii":      {takes: one, gives: tInt, sql: "if(@0 = '', 0, unicode(@0))"},
		"chr char":   {takes: takes(long), gives: tString, sql: "if(@0 < 0, '', chr(CAST(@0 & 255 AS INTEGER)))"},
		"split_part": {takes: takes(text, text, integer), build: strictly(tString, "CASE WHEN @2 = 0 THEN "+
			raise(errIndexZero, "The index 0 is invalid. The first part has index 1.")+
			" ELSE coalesce(list_extract(if(@1 = '', [@0], string_split(@0, @1)), @2), '') END")},
		"substring_index": {takes: takes(text, text, integer), build: computedInGo(tString)},
		"levenshtein":     {takes: takes(text, text, integer.maybe()), build: computedInGo(tInt)},
		"luhn_check":      {takes: one, build: computedInGo(tBoolean)},
		"quote":           {takes: one, gives: tString, sql: `'''' || replace(@0, '''', '\''') || ''''`},
		"find_in_set":     {takes: takes(text, text), build: strictly(tInt, "coalesce(list_position(string_split(@1, ','), @0), 0)")},
		"elt":             {takes: takes(integer, textOrBlob, textOrBlob.many()), build: pickText},
		"mask": {takes: takes(onlyText, maskWith("X"), maskWith("x"), maskWith("n"), text.literal().or(plan.NullOf(tString))), build: func(c *call) *plan.Expr {
			for _, with := range c.Args[1:] {
				if with.Kind != plan.Null && len(utf16.Encode([]rune(with.Text))) != 1 {
					Fail(Mismatch("INPUT_SIZE_NOT_ONE"), "What `mask` puts in the place of a character must be one character.")
				}
			}
			return inGo(tString, c.Name, c.Args...)
		}},
	}
}

func concat(c *call) *plan.Expr {
	is := func(k types.Kind) func(*plan.Expr) bool { return func(e *plan.Expr) bool { return e.Type.Kind == k } }
	switch {
	case len(c.Args) == 0:
		return plan.String("")
	case slices.ContainsFunc(c.Args, is(types.Array)):
		c.Args = c.unified(true)
		return c.strict(c.Args[0].Type, "list_concat(@*)")
	case !slices.ContainsFunc(c.Args, func(e *plan.Expr) bool { return !is(types.Binary)(e) }):
		return chain(tBinary, " || ", c.Args)
	}
	var folded strings.Builder
	constant := true
	for i, e := range c.Args {
		c.Args[i] = c.fit(text, e, "`concat`", i)
		if constant = constant && c.Args[i].Kind == plan.Constant; constant {
			folded.WriteString(c.Args[i].Text)
		}
	}
	if constant {
		return plan.String(folded.String())
	}
	return chain(tString, " || ", c.Args)
}

func concatWith(c *call) *plan.Expr {
	if len(c.Args) > 1 && !slices.ContainsFunc(c.Args, func(e *plan.Expr) bool { return e.Type.Kind == types.Array }) {
		return c.sql(tString, "concat_ws(@*)")
	}
	lists := []*plan.Expr{plan.SQL(tTexts, "[]")}
	for i, e := range c.Args[1:] {
		if e.Type.Kind != types.Array {
			e = c.call("array", e)
		}
		lists = append(lists, c.fit(of(tTexts), e, "`concat_ws`", i+1))
	}
	return joined(plan.SQL(tTexts, "list_concat(@*)", lists...), c.Args[0])
}

func substring(c *call) *plan.Expr {
	if c.Args[0].Type.Kind == types.Binary {
		letters := inGo(tString, "decode", c.Args[0], oneByteEach)
		return inGo(tBinary, "encode", c.call("substr", letters, c.Args[1], c.Args[2]), oneByteEach)
	}
	start, knownStart := c.Args[1].Int()
	length, knownLength := c.Args[2].Int()
	if knownStart && knownLength && start >= 0 && length >= 0 {
		return plan.SQL(tString, fmt.Sprintf("substr(@0, %d, %d)", max(start, 1), length), c.Args[0])
	}
	return c.strict(tString, `invoke(lambda first: substr(@0, greatest(first, 0) + 1, greatest(least(first, 0) + @2, 0)),
		CASE WHEN @1 < 0 THEN length(@0) + @1 ELSE greatest(@1 - 1::BIGINT, 0) END)`)
}

// trimming removes spaces only, where DuckDB's default removes every kind of blank.
func trimming(name, side string) function {
	return function{
		takes: takes(text, text.maybe()),
		build: func(c *call) *plan.Expr {
			if len(c.Args) == 1 {
				return c.sql(tString, name+"(@0, ' ')")
			}
			return c.sql(tString, name+"(@1, @0)")
		},
		spell: func(args []string) string {
			if len(args) == 1 {
				return name + "(" + args[0] + ")"
			}
			return "TRIM(" + side + " " + args[0] + " FROM " + args[1] + ")"
		},
	}
}

func padding(name string) func(*call) *plan.Expr {
	return strictly(tString, "CASE WHEN @2 = '' THEN left(@0, greatest(@1, 0)) ELSE "+name+"(@0, @1, @2) END")
}

func maskWith(usual string) param { return text.literal().or(plan.String(usual)) }

func pickText(c *call) *plan.Expr {
	choices := c.Args[1:]
	if slices.ContainsFunc(choices, func(e *plan.Expr) bool { return e.Type.Kind != types.Binary }) {
		for i, e := range choices {
			choices[i] = c.cast(e, tString)
		}
	}
	// Each choice is used once, so that the others are not computed.
	template := "CASE @0"
	for i := range choices {
		template += fmt.Sprintf(" WHEN %d THEN @%[1]d", i+1)
	}
	outside := c.failing(errArrayIndex, "The index %s given to `elt` is out of bounds.", "@0")
	c.Args[0] = plan.SQL(tInt, "CASE WHEN @0 NOT BETWEEN 1 AND @1 THEN "+outside+" ELSE @0 END", c.Args[0], intOf(len(choices)))
	return c.sql(choices[0].Type, template+" END")
}
