package typecheck

import (
	"strings"

	"github.com/inari/inari/internal/sql/functions"
	"github.com/inari/inari/internal/sql/plan"
	"github.com/inari/inari/internal/sql/sqlerr"
	"github.com/inari/inari/internal/sql/syntax"
)

var errScalarColumns = sqlerr.Class{Name: "INVALID_SUBQUERY_EXPRESSION.SCALAR_SUBQUERY_RETURN_MORE_THAN_ONE_OUTPUT_COLUMN", State: "42823"}

// subquery checks q inside s, and lets finish change the result.
func (c *checker) subquery(q *syntax.Query, s *scope, finish func(result) result) *plan.Expr {
	lastOuter, firstRead, terms := c.lastID, len(c.reads), c.terms
	r := finish(c.query(q, s))
	var outer []*plan.Column
	seen := map[*plan.Column]bool{}
	for _, column := range c.reads[firstRead:] {
		if column.ID <= lastOuter && !seen[column] {
			seen[column], outer = true, append(outer, column)
		}
	}
	// The expression that holds the subquery counts its terms from here on.
	size := c.terms - terms
	c.terms = terms
	return plan.SubqueryOf(r.Relation, r.columns[0].Type, outer, size)
}

func (c *checker) scalarSubquery(e *syntax.Subquery, s *scope) *plan.Expr {
	value := c.subquery(e.Query, s, func(r result) result {
		if len(r.columns) != 1 {
			fail(errScalarColumns, "A scalar subquery must return only one column, but got %d.", len(r.columns))
		}
		return r
	})
	c.spelled[e] = "scalarsubquery(" + outerNames(value) + ")"
	return value
}

func (c *checker) exists(e *syntax.Exists, s *scope) *plan.Expr {
	rows := c.subquery(e.Query, s, func(r result) result { return r })
	c.spelled[e] = "exists(" + outerNames(rows) + ")"
	return plan.SQL(tBoolean, "EXISTS @0", rows)
}

func (c *checker) inSubquery(e *syntax.In, s *scope) *plan.Expr {
	written := []syntax.Expr{e.Operand}
	if tuple, ok := e.Operand.(*syntax.Call); ok && tuple.Name == "struct" {
		written = tuple.Args
	}
	values := c.exprs(written, s)
	rows := c.subquery(e.Query, s, func(r result) result {
		if len(r.columns) != len(values) {
			fail(functions.Mismatch("IN_SUBQUERY_LENGTH_MISMATCH"), "IN has %d values on its left, but its subquery has %d columns.", len(values), len(r.columns))
		}
		return selecting(c.project(r, func(i int, column *plan.Expr) *plan.Expr {
			t, ok := c.Wider(values[i].Type, column.Type, true)
			if !ok {
				fail(functions.Mismatch("IN_SUBQUERY_DATA_TYPE_MISMATCH"), "IN cannot compare %s with its subquery's %s.", values[i].Type.SQL(), column.Type.SQL())
			}
			values[i] = c.Sortable(c.Cast(values[i], t, false))
			return c.Sortable(c.Cast(column, t, false))
		}))
	})
	if len(values) > 1 && len(rows.Outer) > 0 {
		refuse("A correlated IN of several columns, in the place of EXISTS,")
	}
	c.spelled[e] = "(" + c.spellAll(written) + " IN (listquery(" + outerNames(rows) + ")))"
	return functions.InSubquery(values, rows)
}

func outerNames(subquery *plan.Expr) string {
	names := make([]string, len(subquery.Outer))
	for i, column := range subquery.Outer {
		names[i] = column.Name
	}
	return strings.Join(names, ", ")
}
