package functions

import (
	"fmt"

	"github.com/inari/inari/internal/sql/plan"
	"github.com/inari/inari/internal/sql/sqlerr"
	"github.com/inari/inari/internal/sql/types"
)

var errBitPosition = sqlerr.Class{Name: "INVALID_PARAMETER_VALUE.BIT_POSITION_RANGE", State: "22023"}

func bitFunctions() entriesByName {
	return entriesByName{
		"shiftleft":          {takes: takes(word, integer), build: shift("CAST(@0 AS HUGEINT) * (1::HUGEINT << n)")},
		"shiftright":         {takes: takes(word, integer), build: shift("CAST(@0 >> n AS HUGEINT)")},
		"shiftrightunsigned": {takes: takes(word, integer), build: shift("(CAST(@0 AS HUGEINT) & ((1::HUGEINT << width) - 1)) >> n")},
		"bit_count":          {takes: takes(family("INTEGRAL or BOOLEAN", kinds(types.Boolean), integral)), gives: tInt, sql: "bit_count(CAST(@0 AS BIGINT))"},
		"bit_get getbit": {takes: takes(integral, integer), build: func(c *call) *plan.Expr {
			outside := raise(errBitPosition, "There is no bit %s in a "+c.Args[0].Type.SQL()+".", "@1")
			return c.strict(tTinyInt, fmt.Sprintf("CASE WHEN @1 BETWEEN 0 AND %d THEN (@0 >> @1) & 1 ELSE %s END", c.Args[0].Type.Bits()-1, outside))
		}},
		"bitmap_bucket_number": {takes: takes(long), gives: tBigInt, sql: "if(@0 > 0, 1 + (@0 - 1) // 32768, @0 // 32768)"},
		"bitmap_bit_position":  {takes: takes(long), gives: tBigInt, sql: "if(@0 > 0, (@0 - 1) % 32768, -(@0 % 32768))"},
	}
}

var word = family("INT or BIGINT", kinds(types.BigInt), integer)

// shift takes the distance modulo the width, and drops the bits that leave, as Java does.
func shift(body string) func(*call) *plan.Expr {
	return func(c *call) *plan.Expr {
		bits := c.Args[0].Type.Bits()
		return c.sql(c.Args[0].Type, fmt.Sprintf("invoke(lambda n, width: %s, @1 & %d, %d)", wrapped(body, bits), bits-1, bits))
	}
}
