package prune

import (
	"math/big"
	"strconv"
	"strings"

	"github.com/inari/inari/internal/sql/plan"
	"github.com/inari/inari/internal/sql/source"
	"github.com/inari/inari/internal/sql/types"
)

// Filter returns a filter on columns that passes every row for which condition, which may be nil, is true.
func Filter(condition *plan.Expr, columns []*plan.Column) source.Filter {
	return testOf(condition, false).filter(columns)
}

// Exactly returns the filter that passes just the rows whose column holds a constant of its type.
func Exactly(column int, constant *plan.Expr) (f source.Filter, ok bool) {
	if constant.Kind == plan.Null {
		return source.Filter{Op: source.IsNull, Column: column}, true
	}
	v, ok := valueOf(constant, constant.Type)
	return source.Filter{Op: source.Equal, Column: column, Values: []any{v}}, ok
}

// comparisons holds, by template, the operator, its opposite, and the template with its sides swapped.
var comparisons = map[string]struct {
	op, opposite source.Op
	swapped      string
}{
	"@0 = @1":  {source.Equal, source.NotEqual, "@0 = @1"},
	"@0 < @1":  {source.Less, source.GreaterOrEqual, "@0 > @1"},
	"@0 <= @1": {source.LessOrEqual, source.Greater, "@0 >= @1"},
	"@0 > @1":  {source.Greater, source.LessOrEqual, "@0 < @1"},
	"@0 >= @1": {source.GreaterOrEqual, source.Less, "@0 <= @1"},
}

// testOf returns a test that passes wherever e is true or, with not, false. It knows
// templates by their text, which is their whole meaning.
func testOf(e *plan.Expr, not bool) test {
	switch {
	case e == nil:
	case e.Kind == plan.Null, e.Kind == plan.Constant && (e.Text == "true") == not:
		return or()
	case e.Kind == plan.ColumnRef:
		return test{op: source.Equal, column: e.Column, values: []any{!not}, constants: []*plan.Expr{plan.ConstantOf(e.Type, strconv.FormatBool(!not))}}
	case e.Kind == plan.Template:
		return testOfTemplate(e.Text, e.Args, not)
	}
	return test{}
}

func testOfTemplate(text string, args []*plan.Expr, not bool) test {
	if c, ok := comparisons[text]; ok {
		if args[0].IsConstant() {
			c, args = comparisons[c.swapped], []*plan.Expr{args[1], args[0]}
		}
		if not {
			return compared(c.opposite, args)
		}
		return compared(c.op, args)
	}
	switch text {
	case "NOT @0":
		return testOf(args[0], !not)
	case "@0 IS NULL", "@0 IS NOT NULL":
		if not == (text == "@0 IS NULL") {
			return compared(source.NotNull, args)
		}
		return compared(source.IsNull, args)
	case "@0 IS NOT DISTINCT FROM @1", "@0 IN (" + plan.Marks(1, len(args), ", ") + ")":
		if !not {
			return compared(source.In, args)
		}
	case plan.Marks(0, len(args), " AND "), plan.Marks(0, len(args), " OR "):
		if len(args) < 2 { // a cast
			break
		}
		operands := make([]test, len(args))
		for i, arg := range args {
			operands[i] = testOf(arg, not)
		}
		if not != strings.Contains(text, "AND") {
			return and(operands...)
		}
		return or(operands...)
	}
	return test{}
}

// compared tests args[0], if it is a column, against the others, if they are constants.
func compared(op source.Op, args []*plan.Expr) test {
	e := args[0]
	for widens(e) {
		e = e.Args[0]
	}
	// A file's bounds leave out NaN, which is Spark's greatest number, and tell -0 from 0.
	if e.Kind != plan.ColumnRef || e.Type.IsNested() || e.Type.IsFloating() && len(args) > 1 {
		return test{}
	}
	t := test{op: op, column: e.Column, constants: args[1:]}
	for _, constant := range args[1:] {
		v, ok := valueOf(constant, e.Type)
		if !ok {
			return test{}
		}
		t.values = append(t.values, v)
	}
	return t
}

// widens reports whether e is a cast between exact numbers that changes no value.
func widens(e *plan.Expr) bool {
	return e.Kind == plan.Template && e.Text == "@0" && e.Type.IsExact() && e.Args[0].Type.IsExact() && e.Type.Scale >= e.Args[0].Type.Scale
}

// valueOf returns a constant as a Filter holds values of type t, if it is exactly one of those.
func valueOf(e *plan.Expr, t types.Type) (_ any, ok bool) {
	switch {
	case e.Kind != plan.Constant:
	case t.IsExact() && e.Type.IsExact():
		return exactValue(e.Text, t)
	case e.Type.Kind != t.Kind:
	case t.Kind == types.Boolean:
		return e.Text == "true", true
	case t.Kind == types.String, t.Kind == types.Binary:
		return e.Text, true
	case t.IsDatetime():
		return e.Int()
	}
	return nil, false
}

func exactValue(digits string, t types.Type) (_ any, ok bool) {
	tenTo := func(n int) *big.Int { return new(big.Int).Exp(big.NewInt(10), big.NewInt(int64(n)), nil) }
	number, ok := new(big.Rat).SetString(digits)
	if !ok || !number.Mul(number, new(big.Rat).SetInt(tenTo(t.Scale))).IsInt() {
		return nil, false
	}
	if t.Kind == types.Decimal {
		return number.Num(), number.Num().CmpAbs(tenTo(t.Precision)) < 0
	}
	n, err := strconv.ParseInt(number.Num().String(), 10, t.Bits())
	return n, err == nil
}
