package duckgen

import (
	"encoding/hex"
	"iter"
	"strconv"
	"strings"

	"github.com/inari/inari/internal/sql/plan"
	"github.com/inari/inari/internal/sql/types"
)

// maxRepeated is the largest argument, in nodes, that is written out again where a
// template uses it twice. Larger ones are computed once and passed to a lambda, so
// the SQL grows in proportion to the query however calls are nested.
const maxRepeated = 3

func (w *writer) expr(e *plan.Expr) {
	switch e.Kind {
	case plan.Null:
		w.print(absent(e.Type))
	case plan.Constant:
		w.constant(e)
	case plan.ColumnRef:
		w.print(columnName(e.Column))
	case plan.Variable:
		w.print(e.Text)
	case plan.Lambda:
		w.print("lambda ", e.Text, ": ")
		w.expr(e.Args[0])
	case plan.Subquery:
		w.nested(e.Query)
	default:
		// The cast pins the type where DuckDB would choose another, and is free where not.
		if e.Type.Kind == types.Boolean {
			w.print("(")
			w.call(e)
			w.print(")")
		} else {
			w.print("CAST(")
			w.call(e)
			w.print(" AS ", typeName(e.Type), ")")
		}
	}
}

func (w *writer) constant(e *plan.Expr) {
	switch e.Type.Kind {
	case types.String:
		w.print(Text(e.Text))
	case types.Boolean:
		w.print(strconv.FormatBool(e.Text == "true"))
	case types.Binary:
		w.print("unhex('", hex.EncodeToString([]byte(e.Text)), "')")
	case types.Date:
		w.print("(DATE '1970-01-01' + ", Text(e.Text), "::INTEGER)")
	case types.TimestampNTZ:
		w.print("make_timestamp(", Text(e.Text), "::BIGINT)")
	case types.Timestamp:
		w.print("make_timestamptz(", Text(e.Text), "::BIGINT)")
	default:
		w.print(Text(e.Text), "::", typeName(e.Type))
	}
}

// plain is expr, except that it writes a whole number of the given kind without a cast, which
// costs DuckDB 50 µs. Alone, such a number is an INTEGER; a comparison is exact whatever it is.
func (w *writer) plain(e *plan.Expr, kind types.Kind) {
	if n, ok := e.Int(); ok && n >= 0 && e.Type.Kind == kind && e.Type.IsIntegral() {
		w.print(strconv.FormatInt(n, 10))
	} else {
		w.expr(e)
	}
}

func isComparison(e *plan.Expr) bool {
	switch e.Text {
	case "@0 = @1", "@0 < @1", "@0 <= @1", "@0 > @1", "@0 >= @1":
		return true
	}
	return strings.HasPrefix(e.Text, "@0 IN (@1") && e.Text == "@0 IN ("+plan.Marks(1, len(e.Args), ", ")+")"
}

// call writes a template with its arguments filled in.
func (w *writer) call(e *plan.Expr) {
	if !needsLambda(e) {
		write := func(i int) { w.argument(e, i) }
		if isComparison(e) {
			write = func(i int) { w.plain(e.Args[i], e.Args[0].Type.Kind) }
		}
		w.fill(e, write)
		return
	}
	w.aliases++
	prefix := "a" + strconv.Itoa(w.aliases) + "_"
	inPlace := func(a *plan.Expr) bool { return a.IsConstant() || a.Kind == plan.Lambda }
	var passed []int
	for i, a := range e.Args {
		if !inPlace(a) {
			passed = append(passed, i)
		}
	}
	w.print("invoke(lambda ")
	w.list(len(passed), ", ", func(i int) { w.print(prefix, strconv.Itoa(passed[i])) })
	w.print(": ")
	w.fill(e, func(i int) {
		if inPlace(e.Args[i]) {
			w.expr(e.Args[i])
		} else {
			w.print(prefix, strconv.Itoa(i))
		}
	})
	for _, i := range passed {
		w.print(", ")
		w.expr(e.Args[i])
	}
	w.print(")")
}

// argument spares a widened product the cast back to Spark's width, where a sum or another product
// takes it. That cast checks every row in 128 bits, and cannot fail below the greatest precision.
func (w *writer) argument(of *plan.Expr, i int) {
	a := of.Args[i]
	anyWidth := isExactProduct(of) || of.Kind == plan.Aggregate && of.Text == "sum(@0)"
	if anyWidth && isExactProduct(a) && a.Type.Precision < min(a.Args[0].Type.Precision+a.Args[1].Type.Precision, types.MaxPrecision) {
		w.print("(")
		w.call(a)
		w.print(")")
	} else {
		w.expr(a)
	}
}

// isExactProduct reports whether e multiplies two decimals and rounds nothing.
func isExactProduct(e *plan.Expr) bool {
	if e.Kind != plan.Template || e.Text != "@0 * @1" {
		return false
	}
	l, r := e.Args[0].Type, e.Args[1].Type
	return e.Type.Kind == types.Decimal && l.Kind == types.Decimal && r.Kind == types.Decimal && e.Type.Scale == l.Scale+r.Scale
}

func needsLambda(e *plan.Expr) bool {
	if e.Kind != plan.Template || e.Text == plan.TryAll {
		return false
	}
	uses := make([]int, len(e.Args))
	for _, mark := range pieces(e.Text) {
		for i := range marked(mark, len(e.Args)) {
			uses[i]++
		}
	}
	// TRY must not hide an argument's errors, and a lambda can hold no subquery or window.
	eager := strings.Contains(e.Text, "TRY(") || strings.Contains(e.Text, "lambda ")
	for i, a := range e.Args {
		if len(a.Args) == 0 && a.Kind != plan.Subquery && !a.Has(plan.Volatile) || a.Kind == plan.Lambda {
			continue
		}
		costly := a.Size > maxRepeated || a.Has(plan.Volatile|plan.HasSubquery|plan.HasWindow)
		if eager || uses[i] > 1 && costly {
			return true
		}
	}
	return false
}

func (w *writer) fill(e *plan.Expr, arg func(i int)) {
	for text, mark := range pieces(e.Text) {
		w.print(text)
		if mark == "T" {
			w.print(typeName(e.Type))
		}
		separator := ""
		for i := range marked(mark, len(e.Args)) {
			w.print(separator)
			arg(i)
			separator = ", "
		}
	}
}

// pieces yields each stretch of a template with what follows the "@" that ends it.
func pieces(template string) iter.Seq2[string, string] {
	return func(yield func(text, mark string) bool) {
		for template != "" {
			text, rest, found := strings.Cut(template, "@")
			length := len(rest) - len(strings.TrimLeft(rest, "0123456789"))
			if found {
				length = max(length, 1)
			}
			if template = rest[length:]; !yield(text, rest[:length]) {
				return
			}
		}
	}
}

// marked yields the indexes of the arguments, out of n, that a mark stands for.
func marked(mark string, n int) iter.Seq[int] {
	return func(yield func(int) bool) {
		if mark == "*" {
			for i := 0; i < n && yield(i); i++ {
			}
		} else if mark != "" && mark != "T" {
			i, _ := strconv.Atoi(mark)
			yield(i)
		}
	}
}
