package typecheck

import (
	"slices"

	"github.com/inari/inari/internal/sql/bind"
	"github.com/inari/inari/internal/sql/functions"
	"github.com/inari/inari/internal/sql/plan"
	"github.com/inari/inari/internal/sql/prune"
	"github.com/inari/inari/internal/sql/source"
	"github.com/inari/inari/internal/sql/sqlerr"
	"github.com/inari/inari/internal/sql/syntax"
)

var errRandomCondition = sqlerr.Class{Name: "INVALID_NON_DETERMINISTIC_EXPRESSIONS", State: "42K0E"}

// Change plans an UPDATE, DELETE or MERGE as two queries. Search finds the files that hold
// a row to change, and Rewrite gives the rows that take those files' place.
type Change struct {
	Statement *syntax.Modify
	Table     *source.Table
	Bound     *bind.Bound // of the statement's Reads
	Env       plan.Env
}

// Search returns a query for the URL of each file that has rows to change, and how many. The
// filter passes every row of the table that the statement can match or change.
func (ch Change) Search() (_ *plan.Query, _ source.Filter, err error) {
	defer functions.Catch(&err)
	c := ch.begin()
	scan := c.scan(ch.Table)
	c.setTarget(scan.Columns)
	rows := c.pairs(c.guardTarget(scan, scan.Columns), false)
	action := c.action()
	for _, a := range ch.Statement.Actions {
		if !a.Delete {
			c.newRow(a) // its faults must not depend on whether a row is found
		}
	}
	rows.Where = c.both(rows.Where, plan.SQL(tBoolean, "@0 > 0", action))
	rows.Sets = [][]int{{0}}
	rows.Items = []plan.Item{c.item("file", c.read(c.file)), c.item("rows", plan.AggregateSQL(tBigInt, "count(*)"))}
	var filter source.Filter
	if !c.has(syntax.NotMatchedBySource) {
		filter = prune.Filter(c.on, scan.Columns[:len(c.target)])
	}
	return c.finish(selecting(rows)), filter, nil
}

// RowByRow reports whether what happens to a row depends on that row alone, and no guard stands before it.
func (ch Change) RowByRow() bool {
	alone := ch.Statement.Source == nil && ch.Bound.Written == nil
	syntax.Inspect(ch.Bound.Query.Body, func(node any) bool {
		_, isQuery := node.(*syntax.Query)
		alone = alone && !isQuery
		return alone
	})
	return alone
}

// changer makes one of a Change's queries.
type changer struct {
	*checker
	statement *syntax.Modify
	table     *source.Table
	guard     *bind.Guard // may be nil
	ctes      []*plan.Shared
	firstID   int

	target, source []field
	stored         []*plan.Column // the target's own columns, with no mask
	file, position *plan.Expr     // of the target's row; NULL where there is none
	inSource       *plan.Expr     // NULL where there is no row of the source
	on             *plan.Expr
}

func (ch Change) begin() *changer {
	c := &changer{checker: newChecker(ch.Bound, ch.Env), statement: ch.Statement, table: ch.Table, guard: ch.Bound.Written}
	for _, cte := range ch.Statement.With {
		c.ctes = append(c.ctes, c.cte(cte, nil).shared)
	}
	c.firstID = c.lastID
	return c
}

func (c *changer) finish(r result) *plan.Query {
	if len(c.ctes) > 0 {
		r.Relation = &plan.With{Shared: c.ctes, Body: r.Relation}
	}
	return c.checker.finish(r)
}

func (c *changer) scan(t *source.Table) *plan.Scan {
	t = t.WithRowIDs()
	return &plan.Scan{Table: t, Columns: c.columns(t.Columns)}
}

// setTarget takes columns for the table's own and then its row ids.
func (c *changer) setTarget(columns []*plan.Column) {
	n := len(c.table.Columns)
	c.target = renamed(result{columns: columns[:n]}.fields("spark_catalog", c.table.Database, c.table.Name), c.statement.Table.Alias)
	c.stored, c.file, c.position = columns[:n], plan.Ref(columns[n]), plan.Ref(columns[n+1])
}

func (c *changer) has(when syntax.Match) bool {
	return slices.ContainsFunc(c.statement.Actions, func(a syntax.Action) bool { return a.When == when })
}

func (c *changer) sees(when syntax.Match) *scope {
	fields := [...][]field{syntax.Matched: slices.Concat(c.target, c.source), syntax.NotMatched: c.source, syntax.NotMatchedBySource: c.target}
	return &scope{fields: fields[when], firstID: c.firstID}
}

// pairs returns a Select, with no items yet, of the rows that actions choose among.
func (c *changer) pairs(target plan.Relation, withInserts bool) *plan.Select {
	if c.statement.Source == nil {
		if c.statement.On != nil {
			c.on = c.where(c.filter(c.statement.On, c.sees(syntax.Matched)))
		}
		return &plan.Select{From: target, Where: c.on}
	}
	marked := &plan.Select{KeepInput: true, Items: []plan.Item{c.item("present", number(1))}}
	marked.From, c.source = c.relation(c.statement.Source, nil, nil)
	c.inSource = plan.Ref(marked.Items[0].Column)
	c.on = c.mergeCondition(c.filter(c.statement.On, c.sees(syntax.Matched)))
	join := &plan.Join{Left: target, Right: marked, On: c.on}
	switch keepsSource, keepsTarget := withInserts && c.has(syntax.NotMatched), c.has(syntax.NotMatchedBySource); {
	case keepsSource && keepsTarget:
		join.Kind = syntax.FullJoin
	case keepsSource:
		join.Kind = syntax.RightJoin
	case keepsTarget:
		join.Kind = syntax.LeftJoin
	}
	return &plan.Select{From: join}
}

func (c *changer) where(e *plan.Expr) *plan.Expr {
	if e.Has(plan.Volatile) {
		fail(errRandomCondition, "The condition of UPDATE or DELETE must be deterministic, but holds a random value.")
	}
	return c.Condition(forbid(e, overRows, errWhere, "WHERE"), "FILTER_NOT_BOOLEAN", "WHERE")
}

func (c *changer) mergeCondition(e *plan.Expr) *plan.Expr {
	forbidden := func(traits plan.Traits, subclass, what string) {
		if e.Has(traits) {
			fail(sqlerr.Class{Name: "UNSUPPORTED_MERGE_CONDITION." + subclass, State: "42K0E"}, "A condition of MERGE cannot hold %s. Move it into the source.", what)
		}
	}
	forbidden(plan.Volatile, "NON_DETERMINISTIC", "a random value")
	forbidden(plan.HasSubquery, "SUBQUERY", "a subquery")
	forbidden(overRows, "AGGREGATE", "an aggregate or window function")
	return c.Condition(e, "FILTER_NOT_BOOLEAN", "A condition of MERGE")
}

// action returns the number, from 1, of the first action that applies to one of the pairs, or 0.
func (c *changer) action() *plan.Expr {
	if c.statement.Source == nil {
		return number(1)
	}
	var conditions, numbers [3][]*plan.Expr
	for i, a := range c.statement.Actions {
		condition := plan.ConstantOf(tBoolean, "true")
		if a.Condition != nil {
			condition = c.mergeCondition(c.whole(a.Condition, c.sees(a.When)))
		}
		conditions[a.When], numbers[a.When] = append(conditions[a.When], condition), append(numbers[a.When], number(i+1))
	}
	first := func(when syntax.Match) *plan.Expr {
		return c.choose(conditions[when], append(numbers[when], number(0)))
	}
	return c.Case([]*plan.Expr{functions.IsNull(c.read(c.position), false), functions.IsNull(c.inSource, false)},
		[]*plan.Expr{first(syntax.NotMatched), first(syntax.NotMatchedBySource), first(syntax.Matched)})
}

// choose is a CASE with an ELSE, and perhaps nothing else.
func (c *changer) choose(conditions, results []*plan.Expr) *plan.Expr {
	if len(conditions) == 0 {
		return results[0]
	}
	return c.Case(conditions, results)
}
