// Package functions gives Spark's operators, casts and functions their types, and
// the DuckDB SQL that computes Spark's answer.
//
// To add a function, add an entry to the table of its family and a line to
// sqltest/shapes.txt, and run "make record".
package functions

import (
	"strconv"
	"strings"

	"github.com/inari/inari/internal/sql/plan"
	"github.com/inari/inari/internal/sql/sqlerr"
	"github.com/inari/inari/internal/sql/types"
)

var (
	tBoolean   = types.Of(types.Boolean)
	tTinyInt   = types.Of(types.TinyInt)
	tInt       = types.Of(types.Int)
	tBigInt    = types.Of(types.BigInt)
	tDouble    = types.Of(types.Double)
	tString    = types.Of(types.String)
	tBinary    = types.Of(types.Binary)
	tDate      = types.Of(types.Date)
	tWall      = types.Of(types.TimestampNTZ)
	tTimestamp = types.Of(types.Timestamp)
	tMonths    = types.IntervalOf(types.Year, types.Month)
	tMicros    = types.IntervalOf(types.Day, types.Second)
	tCalendar  = types.Of(types.Calendar)
	tTexts     = types.ArrayOf(tString)
)

// Builder makes the expressions of one query. Its methods report a fault through Fail.
type Builder struct {
	plan.Env
	lambdaDepth int
}

type failure struct{ err *sqlerr.Error }

// Fail abandons the query, by a panic that Catch turns back into an error.
func Fail(class sqlerr.Class, format string, args ...any) {
	panic(failure{class.New(format, args...)})
}

// Refuse fails for valid Spark SQL that the embedded engine cannot answer as Spark would.
func Refuse(format string, args ...any) {
	Fail(sqlerr.Unsupported, format+" is not supported by the embedded engine.", args...)
}

// Catch, when deferred, stores the error of a Fail in err.
func Catch(err *error) {
	switch r := recover().(type) {
	case nil:
	case failure:
		*err = r.err
	default:
		panic(r)
	}
}

// Mismatch returns a subclass of DATATYPE_MISMATCH.
func Mismatch(subclass string) sqlerr.Class {
	return sqlerr.Class{Name: "DATATYPE_MISMATCH." + subclass, State: "42K09"}
}

// raise returns template text that fails the query when it is reached. Each %s in
// message stands for one of values, which are template text too.
func raise(class sqlerr.Class, message string, values ...string) string {
	message = strings.ReplaceAll(message, "'", "''")
	for _, v := range values {
		message = strings.Replace(message, "%s", "', "+v+", '", 1)
	}
	return "error(concat('[" + class.Name + " " + class.State + "] " + message + "'))"
}

// refusal is Refuse for what shows only in the data.
func refusal(what string, values ...string) string {
	return raise(sqlerr.Unsupported, what+" is not supported by the embedded engine.", values...)
}

// lambda returns a function with parameters of these types. They are named for
// their depth, so that the same text makes an equal expression each time.
func (b *Builder) lambda(body func(params ...*plan.Expr) *plan.Expr, of ...types.Type) *plan.Expr {
	b.lambdaDepth++
	defer func() { b.lambdaDepth-- }()
	params := make([]*plan.Expr, len(of))
	for i, t := range of {
		params[i] = plan.VariableOf(t, "v"+strconv.Itoa(b.lambdaDepth)+"_"+strconv.Itoa(i))
	}
	result := body(params...)
	if result.Has(plan.HasSubquery | plan.HasWindow) {
		Refuse("A subquery or window function inside a lambda")
	}
	return plan.LambdaOf(result, params...)
}

// let computes values once, however often body uses them. Body uses nothing else but constants.
func (b *Builder) let(body func(values ...*plan.Expr) *plan.Expr, values ...*plan.Expr) *plan.Expr {
	plain := true
	for _, v := range values {
		plain = plain && v.Kind <= plan.Variable
	}
	if plain {
		return body(values...)
	}
	f := b.lambda(body, typesOf(values)...)
	return plan.SQL(f.Type, "invoke(@*)", append([]*plan.Expr{f}, values...)...)
}

// with is let for one value.
func (b *Builder) with(value *plan.Expr, body func(*plan.Expr) *plan.Expr) *plan.Expr {
	return b.let(func(v ...*plan.Expr) *plan.Expr { return body(v[0]) }, value)
}

// each returns the array of f's result for every element.
func (b *Builder) each(array *plan.Expr, f func(element *plan.Expr) *plan.Expr) *plan.Expr {
	l := b.lambda(func(v ...*plan.Expr) *plan.Expr { return f(v[0]) }, *array.Type.Elem)
	return plan.SQL(types.ArrayOf(l.Type), "list_transform(@0, @1)", array, l)
}

// eachWithIndex is each for a function that also takes the element's place, from 0.
func (b *Builder) eachWithIndex(array *plan.Expr, f func(element, index *plan.Expr) *plan.Expr) *plan.Expr {
	l := b.indexedLambda(array, f)
	return plan.SQL(types.ArrayOf(l.Type), "list_transform(@0, @1)", array, l)
}

func (b *Builder) indexedLambda(array *plan.Expr, f func(element, index *plan.Expr) *plan.Expr) *plan.Expr {
	return b.lambda(func(v ...*plan.Expr) *plan.Expr { return f(v[0], plan.SQL(tInt, "@0 - 1", v[1])) }, *array.Type.Elem, tBigInt)
}

// unlessNull is result, or NULL if any of guards is.
func unlessNull(result *plan.Expr, guards ...*plan.Expr) *plan.Expr {
	var present []*plan.Expr
	for _, g := range guards {
		if g.Kind != plan.Constant {
			present = append(present, IsNull(g, true))
		}
	}
	if len(present) == 0 {
		return result
	}
	return plan.SQL(result.Type, "CASE WHEN @0 THEN @1 END", chain(tBoolean, " AND ", present), result)
}

// chain writes operands with an infix operator between them.
func chain(t types.Type, operator string, operands []*plan.Expr) *plan.Expr {
	if len(operands) == 1 {
		return operands[0]
	}
	return plan.SQL(t, plan.Marks(0, len(operands), operator), operands...)
}

func typesOf(exprs []*plan.Expr) []types.Type {
	ts := make([]types.Type, len(exprs))
	for i, e := range exprs {
		ts[i] = e.Type
	}
	return ts
}

func intOf(n int) *plan.Expr { return plan.Integer(tInt, int64(n)) }

func boolOf(v bool) *plan.Expr { return plan.ConstantOf(tBoolean, strconv.FormatBool(v)) }
