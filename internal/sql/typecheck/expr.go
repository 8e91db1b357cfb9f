package typecheck

import (
	"slices"
	"strings"

	"github.com/inari/inari/internal/sql/functions"
	"github.com/inari/inari/internal/sql/plan"
	"github.com/inari/inari/internal/sql/sqlerr"
	"github.com/inari/inari/internal/sql/syntax"
	"github.com/inari/inari/internal/sql/types"
)

var (
	errStrayLambda     = sqlerr.Class{Name: "INVALID_LAMBDA_FUNCTION_CALL.PARAMETER_DOES_NOT_ACCEPT_LAMBDA_FUNCTION", State: "42K0D"}
	errRepeatedParam   = sqlerr.Class{Name: "INVALID_LAMBDA_FUNCTION_CALL.DUPLICATE_ARG_NAMES", State: "42K0D"}
	errNestedAggregate = sqlerr.Class{Name: "NESTED_AGGREGATE_FUNCTION", State: "42607"}
	errNestedGenerator = sqlerr.Class{Name: "UNSUPPORTED_GENERATOR.NESTED_IN_EXPRESSIONS", State: "42K0E"}
	errNoWindow        = sqlerr.Class{Name: "MISSING_WINDOW_SPECIFICATION", State: "42P20"}
	errMisplaced       = sqlerr.Class{Name: "UNSUPPORTED_EXPR_FOR_OPERATOR", State: "42K0E"}
)

// whole checks an expression that is part of no other.
func (c *checker) whole(e syntax.Expr, s *scope) *plan.Expr {
	checked := c.expr(e, s)
	c.terms += checked.Size
	c.checkSize(c.terms)
	return checked
}

// filter is whole for a condition that picks rows. Its ANDs and ORs stay plain, for
// DuckDB to find joins in them.
func (c *checker) filter(e syntax.Expr, s *scope) *plan.Expr {
	l, ok := e.(*syntax.Logical)
	if !ok {
		return c.whole(e, s)
	}
	if key := c.asGroupKey(e, s); key != nil {
		return key
	}
	operands := make([]*plan.Expr, len(l.Operands))
	for i, operand := range l.Operands {
		operands[i] = c.filter(operand, s)
	}
	return c.Logical(l.Op, operands...)
}

// forbid fails if a clause holds aggregates or windows that cannot stand there.
func forbid(e *plan.Expr, traits plan.Traits, class sqlerr.Class, clause string) *plan.Expr {
	if e.Has(traits & plan.HasWindow) {
		fail(errMisplaced, "A window function is not allowed in %s.", clause)
	}
	if e.Has(traits & plan.HasAggregate) {
		fail(class, "An aggregate function is not allowed in %s.", clause)
	}
	return e
}

const overRows = plan.HasAggregate | plan.HasWindow

func (c *checker) exprs(es []syntax.Expr, s *scope) []*plan.Expr {
	checked := make([]*plan.Expr, len(es))
	for i, e := range es {
		checked[i] = c.expr(e, s)
	}
	return checked
}

func (c *checker) expr(e syntax.Expr, s *scope) *plan.Expr {
	if key := c.asGroupKey(e, s); key != nil {
		return key
	}
	switch e := e.(type) {
	case *syntax.Literal:
		return c.Literal(e)
	case *syntax.Parameter:
		c.marked[strings.ToLower(e.Name)] = true
		return c.parameter(e.Name)
	case *syntax.Name:
		return c.name(e, s)
	case *syntax.Alias:
		return c.expr(e.Expr, s)
	case *syntax.Call:
		if functions.KindOf(e.Name) == functions.Generator {
			fail(errNestedGenerator, "The generator %s must stand alone in a select list, or in FROM.", sqlerr.Quote(e.Name))
		}
		return c.Apply(c.call(e, s))
	case *syntax.Unary:
		return c.Unary(e.Op, c.expr(e.Operand, s))
	case *syntax.Binary:
		l, r := c.expr(e.Left, s), c.expr(e.Right, s)
		c.operandTypes[e] = [2]types.Type{l.Type, r.Type}
		return c.Binary(e.Op, l, r)
	case *syntax.Logical:
		return c.InOrder(e.Op, c.exprs(e.Operands, s)...)
	case *syntax.IsNull:
		return functions.IsNull(c.expr(e.Operand, s), e.Not)
	case *syntax.Between:
		return c.Between(c.expr(e.Operand, s), c.expr(e.Low, s), c.expr(e.High, s))
	case *syntax.In:
		if e.Query != nil {
			return c.inSubquery(e, s)
		}
		return c.In(c.expr(e.Operand, s), c.exprs(e.List, s))
	case *syntax.Like:
		return c.Like(e.Op, c.expr(e.Operand, s), c.expr(e.Pattern, s), e.Escape)
	case *syntax.Case:
		return c.caseExpr(e, s)
	case *syntax.Cast:
		return c.Cast(c.expr(e.Operand, s), e.Type, e.Try)
	case *syntax.Subscript:
		return c.subscript(e, s)
	case *syntax.FieldAccess:
		return c.Field(c.expr(e.Base, s), e.Field)
	case *syntax.Subquery:
		return c.scalarSubquery(e, s)
	case *syntax.Exists:
		return c.exists(e, s)
	case *syntax.Aliases:
		fail(errManyAliases, "Only a generator in a select list can have a list of aliases.")
	case *syntax.Star:
		fail(errStarPlace, "A * cannot stand inside this expression.")
	case *syntax.Lambda:
		fail(errStrayLambda, "A lambda can only be an argument of a higher-order function.")
	}
	refuse("An expression of the form %T", e)
	return nil
}

func (c *checker) caseExpr(e *syntax.Case, s *scope) *plan.Expr {
	var operand *plan.Expr
	if e.Operand != nil {
		operand = c.expr(e.Operand, s)
	}
	var conditions, results []*plan.Expr
	for _, w := range e.Whens {
		condition := c.expr(w.Condition, s)
		if operand != nil {
			condition = c.Binary("=", operand, condition)
		}
		conditions, results = append(conditions, condition), append(results, c.expr(w.Result, s))
	}
	if e.Else != nil {
		results = append(results, c.expr(e.Else, s))
	}
	return c.Case(conditions, results)
}

func (c *checker) subscript(e *syntax.Subscript, s *scope) *plan.Expr {
	base, index := c.expr(e.Base, s), c.expr(e.Index, s)
	if functions.NamesField(base, index) {
		c.spelled[e] = c.spell(e.Base) + "." + index.Text
	}
	return c.Subscript(base, index)
}

func (c *checker) call(e *syntax.Call, s *scope) functions.Call {
	call := functions.Call{Name: e.Name, Distinct: e.Distinct, IgnoreNulls: e.Nulls == syntax.IgnoreNulls}
	call.Rename = func(name string) { c.renamed[e] = name }
	firstRead, kind := len(c.reads), functions.KindOf(e.Name)
	if kind == functions.Aggregate && e.Over == nil && len(s.preferred) > 0 {
		// An aggregate reads the input, as in "SELECT sum(x) AS x … ORDER BY sum(x)".
		inner := *s
		inner.preferred, inner.aliases, inner.overInput = nil, s.preferred, nil
		s = &inner
	}
	add := func(label string, value *plan.Expr) {
		call.Args, call.Labels = append(call.Args, value), append(call.Labels, label)
	}
	for _, arg := range e.Args {
		switch arg := arg.(type) {
		case *syntax.Star:
			if e.Name == "count" && len(e.Args) == 1 && !e.Distinct && len(arg.Qualifier)+len(arg.Except) == 0 {
				c.spelled[arg] = "1"
				add("", plan.String(""))
				continue
			}
			for _, f := range c.expand(arg, s) {
				add(f.name, f.value)
			}
		case *syntax.Lambda:
			if call.Lambdas == nil {
				call.Lambdas = map[int]functions.Lambda{}
			}
			call.Lambdas[len(call.Args)] = c.lambda(arg, s)
			add("", nil)
		default:
			add(label(arg), c.expr(arg, s))
		}
	}
	if e.Name == "grouping_id" && len(call.Args) == 0 {
		call.Args = s.groupKeys
	}
	for _, k := range e.Within {
		call.Within = append(call.Within, sortKey(c.Sortable(c.expr(k.Expr, s)), k))
	}
	if e.Filter != nil {
		call.Filter = c.Condition(c.expr(e.Filter, s), "FILTER_NOT_BOOLEAN", "FILTER")
	}
	if s.pivot != nil && kind == functions.Aggregate {
		c.narrow(&call, s.pivot)
	}
	if e.Over != nil {
		call.Over = c.window(e.Over, s)
	}
	if kind == functions.Aggregate || kind == functions.Ranking {
		c.checkOverRows(call, c.reads[firstRead:], s)
	}
	return call
}

// checkOverRows checks what goes into an aggregate or window function, which reads these columns.
func (c *checker) checkOverRows(call functions.Call, reads []*plan.Column, s *scope) {
	inputs := append(slices.Clip(call.Args), call.Filter)
	for _, key := range call.Within {
		inputs = append(inputs, key.Expr)
	}
	for _, arg := range inputs {
		switch {
		case arg == nil:
		case arg.Has(plan.HasWindow):
			refuse("A window function inside %s", sqlerr.Quote(call.Name))
		case arg.Has(plan.HasAggregate) && call.Over == nil:
			fail(errNestedAggregate, "An aggregate function cannot be an argument of %s. Compute it in a subquery.", sqlerr.Quote(call.Name))
		}
	}
	if len(s.variables) > 0 && call.Over == nil && slices.ContainsFunc(call.Args, s.usesVariable) {
		refuse("An aggregate of a lambda's parameter")
	}
	if s.outer != nil && len(reads) > 0 && !slices.ContainsFunc(reads, func(column *plan.Column) bool { return column.ID > s.firstID }) {
		refuse("An aggregate or window function over only an outer query's columns")
	}
}

func (s *scope) usesVariable(e *plan.Expr) bool {
	return e != nil && (slices.ContainsFunc(s.variables, func(v field) bool { return v.value == e }) || slices.ContainsFunc(e.Args, s.usesVariable))
}

// label returns the name that an expression has of itself, if any.
func label(e syntax.Expr) string {
	switch e := e.(type) {
	case *syntax.Alias:
		return e.Name
	case *syntax.Name:
		return e.Parts[len(e.Parts)-1]
	case *syntax.FieldAccess:
		return e.Field
	}
	return ""
}

func (c *checker) lambda(l *syntax.Lambda, s *scope) functions.Lambda {
	return functions.Lambda{Params: len(l.Params), Body: func(params ...*plan.Expr) *plan.Expr {
		inner := *s
		inner.variables = nil
		for i, name := range l.Params {
			if f, _ := find(inner.variables, []string{name}, errAmbiguous); f != nil {
				fail(errRepeatedParam, "The lambda has two parameters named %s.", sqlerr.Quote(name))
			}
			inner.variables = append(inner.variables, field{name: name, value: params[i], variable: true})
		}
		inner.variables = append(inner.variables, s.variables...)
		return c.whole(l.Body, &inner)
	}}
}

func (s *scope) windowNamed(w *syntax.Window) *syntax.Window {
	for range len(s.windows) + 1 {
		if w.Name == "" {
			return w
		}
		i := slices.IndexFunc(s.windows, func(n syntax.NamedWindow) bool { return strings.EqualFold(n.Name, w.Name) })
		if i < 0 {
			break
		}
		w = s.windows[i].Window
	}
	fail(errNoWindow, "The window %s is not defined in the WINDOW clause.", sqlerr.Quote(w.Name))
	return nil
}

func (c *checker) window(w *syntax.Window, s *scope) *functions.Window {
	c.windows[w] = s.windowNamed(w)
	w = c.windows[w]
	inner := *s
	inner.windows = nil // a window that named itself would never end
	part := func(e syntax.Expr) *plan.Expr {
		return forbid(c.whole(e, &inner), plan.HasWindow, errMisplaced, "a window's definition")
	}
	var partition []*plan.Expr
	for _, e := range w.PartitionBy {
		partition = append(partition, part(e))
	}
	var order []plan.SortKey
	for _, k := range w.OrderBy {
		order = append(order, sortKey(c.Sortable(part(k.Expr)), k))
	}
	var offsets [2]*plan.Expr
	if w.Frame != nil {
		for i, bound := range [...]syntax.Bound{w.Frame.Start, w.Frame.End} {
			if bound.Offset != nil {
				offsets[i] = part(bound.Offset)
				c.castOffsets[bound.Offset] = w.Frame.Range && len(order) > 0 && order[0].Expr.Type.IsNumeric() && !order[0].Expr.Type.Equal(offsets[i].Type)
			}
		}
	}
	return c.Window(partition, order, w.Frame, offsets)
}
