package typecheck

import (
	"slices"
	"strings"

	"github.com/inari/inari/internal/sql/plan"
	"github.com/inari/inari/internal/sql/sqlerr"
	"github.com/inari/inari/internal/sql/syntax"
	"github.com/inari/inari/internal/sql/types"
)

var (
	errColumnCount   = sqlerr.Class{Name: "NUM_COLUMNS_MISMATCH", State: "42826"}
	errColumnType    = sqlerr.Class{Name: "INCOMPATIBLE_COLUMN_TYPE", State: "42825"}
	errMapInSet      = sqlerr.Class{Name: "UNSUPPORTED_FEATURE.SET_OPERATION_ON_MAP_TYPE", State: "0A000"}
	errOrderPosition = sqlerr.Class{Name: "ORDER_BY_POS_OUT_OF_RANGE", State: "42805"}
)

// query checks q. outer is nil unless q may read the columns of an enclosing query.
func (c *checker) query(q *syntax.Query, outer *scope) result {
	var shared []*plan.Shared
	for _, cte := range q.With {
		shared = append(shared, c.cte(cte, outer).shared)
	}
	var r result
	if s, ok := q.Body.(*syntax.Select); ok {
		r = c.selectBlock(s, q, outer)
	} else if r = c.body(q.Body, outer); len(q.OrderBy)+len(q.Spread) > 0 {
		s := c.project(r, unchanged)
		s.OrderBy = c.order(q, s.Items, &scope{fields: r.fields(), outer: outer})
		for _, key := range s.OrderBy {
			forbid(key.Expr, overRows, errMisplaced, "this ORDER BY")
		}
		r = selecting(s)
	}
	if q.Limit != nil || q.Offset != nil {
		s, ok := r.Relation.(*plan.Select)
		if !ok || s.Limit != nil || s.Offset != nil {
			s = c.project(r, unchanged)
		}
		s.Limit, s.Offset = c.rowCount(q.Limit, "LIMIT"), c.rowCount(q.Offset, "OFFSET")
		r = selecting(s)
	}
	if len(shared) > 0 {
		r.Relation = &plan.With{Shared: shared, Body: r.Relation}
	}
	return r
}

func (c *checker) define(key any, r result, names []string) *definition {
	d := &definition{shared: &plan.Shared{ID: c.nextID(), Query: r.Relation}}
	for _, f := range renamed(r.fields(), syntax.TableAlias{Columns: names}) {
		d.columns = append(d.columns, types.Field{Name: f.name, Type: f.value.Type})
	}
	c.shared[key] = d
	return d
}

func (c *checker) body(b syntax.Body, outer *scope) result {
	switch b := b.(type) {
	case *syntax.Query:
		return c.query(b, outer)
	case *syntax.Select:
		return c.selectBlock(b, &syntax.Query{}, outer)
	case *syntax.Values:
		return c.values(b, outer)
	case *syntax.SetOperation:
		return c.setOperation(b, outer)
	}
	refuse("A query of the form %T", b)
	return result{}
}

func (c *checker) setOperation(op *syntax.SetOperation, outer *scope) result {
	left, right := c.body(op.Left, outer), c.body(op.Right, outer)
	if len(left.columns) != len(right.columns) {
		fail(errColumnCount, "%s needs inputs with the same number of columns, but they have %d and %d.", op.Op, len(left.columns), len(right.columns))
	}
	common := make([]types.Type, len(left.columns))
	for i, column := range left.columns {
		var ok bool
		if common[i], ok = c.Wider(column.Type, right.columns[i].Type, true); !ok {
			fail(errColumnType, "%s needs compatible column types, but column %d is %s in one input and %s in the other.",
				op.Op, i+1, column.Type.SQL(), right.columns[i].Type.SQL())
		}
		if common[i].Contains(types.Map) && (op.Op != "UNION" || !op.All) {
			fail(errMapInSet, "%s cannot compare the map in column %s.", op.Op, sqlerr.Quote(column.Name))
		}
	}
	left, right = c.withTypes(left, common), c.withTypes(right, common)
	// A long run of one operator stays flat.
	set, ok := left.Relation.(*plan.SetOperation)
	if !ok || set.Op != op.Op || set.All != op.All {
		set = &plan.SetOperation{Op: op.Op, All: op.All, Inputs: []plan.Relation{left.Relation}}
	}
	set.Inputs = append(set.Inputs, right.Relation)
	return result{Relation: set, columns: left.columns}
}

func (c *checker) withTypes(r result, wanted []types.Type) result {
	if slices.EqualFunc(r.columns, wanted, func(column *plan.Column, t types.Type) bool { return column.Type.Equal(t) }) {
		return r
	}
	return selecting(c.project(r, func(i int, e *plan.Expr) *plan.Expr { return c.Cast(e, wanted[i], false) }))
}

func (c *checker) rowCount(written syntax.Expr, clause string) *int64 {
	if written == nil {
		return nil
	}
	invalid := func(subclass string) sqlerr.Class {
		return sqlerr.Class{Name: "INVALID_LIMIT_LIKE_EXPRESSION." + subclass, State: "42K0E"}
	}
	e := c.whole(written, &scope{})
	n, constant := e.Int()
	switch {
	case e.Parameter != "":
		c.Want(e.Parameter, tInt)
	case e.Type.Kind != types.Int:
		fail(invalid("DATA_TYPE"), "%s must be an INT, but is %s.", clause, e.Type.SQL())
	case e.Kind == plan.Null:
		fail(invalid("IS_NULL"), "%s must not be NULL.", clause)
	case !constant:
		refuse("Anything but plain arithmetic on literals in %s", clause)
	case n < 0:
		fail(invalid("IS_NEGATIVE"), "%s must not be negative, but is %d.", clause, n)
	}
	return &n
}

func sortKey(e *plan.Expr, k syntax.SortKey) plan.SortKey {
	return plan.SortKey{Expr: e, Descending: k.Descending, NullsFirst: k.NullsFirst}
}

// order takes all the rows for one partition, so SORT BY orders them all, and DISTRIBUTE BY is only checked.
func (c *checker) order(q *syntax.Query, items []plan.Item, s *scope) []plan.SortKey {
	for _, key := range q.Spread {
		if _, isPosition := ordinal(key); !isPosition {
			c.orderBy([]syntax.SortKey{{Expr: key}}, items, s)
		}
	}
	return c.orderBy(q.OrderBy, items, s)
}

// orderBy resolves keys against a select list's items first, and then as s does.
func (c *checker) orderBy(keys []syntax.SortKey, items []plan.Item, s *scope) []plan.SortKey {
	outputs := itemFields(items)
	inner := *s
	inner.preferred, inner.aliases = outputs, nil
	var order []plan.SortKey
	for _, k := range keys {
		if len(keys) == 1 && isAll(k.Expr, &inner) {
			for _, item := range items {
				order = append(order, sortKey(c.Sortable(item.Expr), k))
			}
			break
		}
		var e *plan.Expr
		if position, ok := ordinal(k.Expr); ok {
			if position < 1 || position > len(items) {
				fail(errOrderPosition, "ORDER BY position %d is not in the select list, which has %d columns.", position, len(items))
			}
			e = items[position-1].Expr
		} else if name, ok := k.Expr.(*syntax.Name); ok && len(name.Parts) == 1 {
			if f, _ := find(outputs, name.Parts, errAmbiguous); f != nil {
				e = f.value
			}
		}
		if e == nil {
			e = c.whole(k.Expr, &inner)
		}
		order = append(order, sortKey(c.Sortable(e), k))
	}
	return order
}

func itemFields(items []plan.Item) []field {
	fields := make([]field, len(items))
	for i, item := range items {
		fields[i] = field{name: item.Column.Name, value: item.Expr}
	}
	return fields
}

// ordinal reads a key that is a position in the select list.
func ordinal(e syntax.Expr) (int, bool) {
	l, ok := e.(*syntax.Literal)
	if !ok || l.Type.Kind != types.Int {
		return 0, false
	}
	n, _ := plan.ConstantOf(l.Type, l.Text).Int()
	return int(n), true
}

// isAll reports whether e is the keyword ALL, and not a column of that name.
func isAll(e syntax.Expr, s *scope) bool {
	n, ok := e.(*syntax.Name)
	if !ok || n.Quoted || len(n.Parts) > 1 || !strings.EqualFold(n.Parts[0], "all") {
		return false
	}
	f, _ := s.find(n.Parts)
	return f == nil
}
