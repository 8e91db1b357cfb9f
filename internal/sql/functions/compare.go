package functions

import (
	"slices"
	"strconv"
	"strings"

	"github.com/inari/inari/internal/sql/plan"
	"github.com/inari/inari/internal/sql/sqlerr"
	"github.com/inari/inari/internal/sql/types"
)

func (b *Builder) compare(operator string, l, r *plan.Expr) *plan.Expr {
	l, r = b.operands(operator, l, r)
	if operator == "<=>" {
		operator = "IS NOT DISTINCT FROM"
	}
	return plan.SQL(tBoolean, "@0 "+operator+" @1", b.Sortable(l), b.Sortable(r))
}

// deepestSorted keeps DuckDB within its stack.
const deepestSorted = 12

// Sortable returns a value that DuckDB compares as Spark compares e. Inside an array
// or struct, Spark takes NULL for a value, and the least one.
func (b *Builder) Sortable(e *plan.Expr) *plan.Expr {
	if e.Type.Depth() > deepestSorted {
		Fail(sqlerr.LimitExceeded, "Values that are nested more than %d deep cannot be compared or sorted.", deepestSorted)
	}
	marked := func(member *plan.Expr) []*plan.Expr {
		return []*plan.Expr{IsNull(member, true), b.Sortable(member)}
	}
	switch e.Type.Kind {
	case types.Map, types.Calendar:
		Fail(Mismatch("INVALID_ORDERING_TYPE"), "Values of type %s cannot be compared or sorted.", e.Type.SQL())
	case types.Array:
		return b.each(e, func(element *plan.Expr) *plan.Expr { return tuple(marked(element)...) })
	case types.Struct:
		return b.remade(e, func(fields []*plan.Expr) *plan.Expr {
			var members []*plan.Expr
			for _, f := range fields {
				members = append(members, marked(f)...)
			}
			return tuple(members...)
		})
	}
	return e
}

// mostGuarded keeps the nesting of InOrder well within DuckDB's limit.
const mostGuarded = 32

// InOrder is Logical for a value. DuckDB stops at the operand that settles a filter, but
// computes all those of a value, so "n <> 0 AND 1 / n > 2" would fail.
func (b *Builder) InOrder(operator string, operands ...*plan.Expr) *plan.Expr {
	risky := 1 + slices.IndexFunc(operands[1:], func(e *plan.Expr) bool { return e.Has(plan.Raises) })
	if risky == 0 || len(operands) > mostGuarded {
		return b.Logical(operator, operands...)
	}
	guarded := func(first *plan.Expr) *plan.Expr {
		open := plan.SQL(tBoolean, "@0 IS DISTINCT FROM @1", first, boolOf(operator == "OR"))
		return b.Logical(operator, first, plan.SQL(tBoolean, "CASE WHEN @0 THEN @1 END", open, b.InOrder(operator, operands[risky:]...)))
	}
	first := b.Logical(operator, operands[:risky]...)
	switch {
	case !slices.ContainsFunc(operands[risky:], func(e *plan.Expr) bool { return e.Has(plan.HasSubquery | plan.HasWindow) }):
		return b.with(first, guarded)
	case first.Has(plan.Volatile):
		return b.Logical(operator, operands...)
	}
	return guarded(first) // a lambda could not hold the rest, so first is written twice
}

// Logical joins the conditions of a filter with AND or OR.
func (b *Builder) Logical(operator string, operands ...*plan.Expr) *plan.Expr {
	conditions := make([]*plan.Expr, len(operands))
	for i, e := range operands {
		if e.Type.Kind == types.String {
			e = b.cast(e, tBoolean)
		}
		conditions[i] = b.Condition(e, "BINARY_OP_DIFF_TYPES", "An operand of "+operator)
	}
	return chain(tBoolean, " "+operator+" ", conditions)
}

// IsNull is IS NULL, or with not IS NOT NULL.
func IsNull(e *plan.Expr, not bool) *plan.Expr {
	if not {
		return plan.SQL(tBoolean, "@0 IS NOT NULL", e)
	}
	return plan.SQL(tBoolean, "@0 IS NULL", e)
}

// Between is low <= e AND e <= high.
func (b *Builder) Between(e, low, high *plan.Expr) *plan.Expr {
	both := func(v ...*plan.Expr) *plan.Expr {
		return b.Logical("AND", b.compare(">=", v[0], v[1]), b.compare("<=", v[0], v[2]))
	}
	if e.Has(plan.Volatile | plan.HasSubquery) {
		return b.let(both, e, low, high)
	}
	return both(e, low, high)
}

// In is e IN (list).
func (b *Builder) In(e *plan.Expr, list []*plan.Expr) *plan.Expr {
	all := b.unify("IN", true, append([]*plan.Expr{e}, list...)...)
	for i, v := range all {
		all[i] = b.Sortable(v)
	}
	return plan.SQL(tBoolean, "@0 IN ("+plan.Marks(1, len(all), ", ")+")", all...)
}

// Case is a searched CASE. results has one more entry than conditions if there is an ELSE.
func (b *Builder) Case(conditions, results []*plan.Expr) *plan.Expr {
	args := b.unify("CASE", true, results...)
	var template strings.Builder
	template.WriteString("CASE")
	for i, c := range conditions {
		template.WriteString(" WHEN @" + strconv.Itoa(len(args)) + " THEN @" + strconv.Itoa(i))
		args = append(args, b.Condition(c, "UNEXPECTED_INPUT_TYPE", "A condition"))
	}
	if len(results) > len(conditions) {
		template.WriteString(" ELSE @" + strconv.Itoa(len(conditions)))
	}
	return plan.SQL(args[0].Type, template.String()+" END", args...)
}

// InSubquery is (values) IN (rows), where the types already agree.
func InSubquery(values []*plan.Expr, rows *plan.Expr) *plan.Expr {
	return plan.SQL(tBoolean, "("+plan.Marks(0, len(values), ", ")+") IN @"+strconv.Itoa(len(values)), append(values, rows)...)
}
