package typecheck

import (
	"reflect"
	"slices"
	"strings"

	"github.com/inari/inari/internal/sql/functions"
	"github.com/inari/inari/internal/sql/plan"
	"github.com/inari/inari/internal/sql/sqlerr"
	"github.com/inari/inari/internal/sql/syntax"
	"github.com/inari/inari/internal/sql/types"
)

var (
	errUngrouped         = sqlerr.Class{Name: "MISSING_AGGREGATION", State: "42803"}
	errNoGroupBy         = sqlerr.Class{Name: "MISSING_GROUP_BY", State: "42803"}
	errGroupAggregate    = sqlerr.Class{Name: "GROUP_BY_AGGREGATE", State: "42903"}
	errGroupPosition     = sqlerr.Class{Name: "GROUP_BY_POS_OUT_OF_RANGE", State: "42805"}
	errGroupPositionRole = sqlerr.Class{Name: "GROUP_BY_POS_AGGREGATE", State: "42903"}
	errGroupingPlace     = sqlerr.Class{Name: "UNSUPPORTED_GROUPING_EXPRESSION", State: "42K0E"}
	errGroupingColumn    = sqlerr.Class{Name: "GROUPING_COLUMN_MISMATCH", State: "42803"}
)

// grouping is a GROUP BY clause, or the lack of one.
type grouping struct {
	clause    *syntax.GroupBy
	written   []*plan.Expr // one for each of clause.Exprs, once it is resolved
	keys      []*plan.Expr // without repeats
	positions plan.Index[int]
}

// startGrouping resolves the keys of grouping sets that need no select list, since
// grouping_id() in the select list needs them.
func (c *checker) startGrouping(clause *syntax.GroupBy, s *scope) *grouping {
	g := &grouping{clause: clause}
	if clause == nil {
		return g
	}
	for _, key := range clause.Exprs {
		if call, ok := key.(*syntax.Call); ok {
			functions.KindOf(call.Name) // refuses window(…) before the select list misses the column that it makes
		}
	}
	g.written = make([]*plan.Expr, len(clause.Exprs))
	needsItems := func(e syntax.Expr) bool {
		_, needs := ordinal(e)
		syntax.Inspect(e, func(node any) bool {
			if name, ok := node.(*syntax.Name); ok {
				f, _ := s.find(name.Parts)
				needs = needs || f == nil
			}
			return !needs
		})
		return needs
	}
	if clause.Sets != nil && !slices.ContainsFunc(clause.Exprs, needsItems) {
		c.finishGrouping(g, nil, s)
	}
	return g
}

func (c *checker) finishGrouping(g *grouping, items []plan.Item, s *scope) {
	if g.clause == nil || len(g.keys) > 0 {
		return
	}
	if len(g.written) == 1 && g.clause.Sets == nil && isAll(g.clause.Exprs[0], s) {
		for _, item := range items {
			if !item.Expr.Has(plan.HasAggregate) {
				g.add(forbid(item.Expr, overRows, errGroupAggregate, "GROUP BY"))
			}
		}
		return
	}
	inner := *s
	inner.aliases = itemFields(items)
	for i, e := range g.clause.Exprs {
		position, byPosition := ordinal(e)
		switch {
		case !byPosition:
			g.written[i] = forbid(c.groupKey(e, &inner), overRows, errGroupAggregate, "GROUP BY")
		case position < 1 || position > len(items):
			fail(errGroupPosition, "GROUP BY position %d is not in the select list, which has %d columns.", position, len(items))
		default:
			g.written[i] = forbid(items[position-1].Expr, overRows, errGroupPositionRole, "GROUP BY")
		}
		g.add(g.written[i])
	}
	s.groupKeys = g.keys
}

// groupKey takes the select list's copy of a key with a subquery, since no two subqueries are equal.
func (c *checker) groupKey(e syntax.Expr, s *scope) *plan.Expr {
	key := c.whole(e, s)
	for _, item := range s.withSubquery {
		if key.Has(plan.HasSubquery) && reflect.DeepEqual(e, item.written) {
			return item.value
		}
	}
	return key
}

func (g *grouping) add(key *plan.Expr) {
	if key.Type.Contains(types.Map) {
		refuse("Grouping by a map")
	}
	if _, repeated := g.positions.Get(key); !repeated {
		g.positions.Put(key, len(g.keys))
		g.keys = append(g.keys, key)
	}
}

func (g *grouping) hasSets() bool { return g.clause != nil && g.clause.Sets != nil }

// sets returns the grouping sets as positions in keys.
func (g *grouping) sets() [][]int {
	if !g.hasSets() {
		all := make([]int, len(g.keys))
		for i := range all {
			all[i] = i
		}
		return [][]int{all}
	}
	sets := make([][]int, len(g.clause.Sets))
	for i, set := range g.clause.Sets {
		for _, written := range set {
			position, _ := g.positions.Get(g.written[written])
			sets[i] = append(sets[i], position)
		}
	}
	return sets
}

// aggregate puts a Select that makes the groups under out, and has out read from that.
func (c *checker) aggregate(g *grouping, out *plan.Select, having *plan.Expr, generators []*plan.Unnest, s *scope) {
	groups := &plan.Select{From: out.From, Where: out.Where, Sets: g.sets()}
	// DuckDB's grouping() needs each key to be a column.
	keyed := &plan.Select{From: out.From, Where: out.Where, KeepInput: true}
	for _, key := range g.keys {
		if slices.ContainsFunc(generators, func(u *plan.Unnest) bool { return mentions(key, u.Column) }) {
			fail(errMisplaced, "GROUP BY cannot use what a generator in the select list makes. Use LATERAL VIEW.")
		}
		// A column keeps its ID, so that subqueries still find it.
		item := plan.Item{Expr: key, Column: key.Column}
		if key.Kind != plan.ColumnRef {
			if item = c.item("", key); g.hasSets() {
				keyed.Items = append(keyed.Items, item)
				item.Expr = plan.Ref(item.Column)
			}
		}
		groups.Items = append(groups.Items, item)
	}
	if len(keyed.Items) > 0 {
		groups.From, groups.Where = keyed, nil
	}
	a := aggregator{checker: c, grouping: g, groups: groups, firstID: s.firstID}
	if out.From, out.Where = groups, nil; having != nil {
		out.Where = a.rewrite(having)
	}
	for _, unnest := range generators {
		unnest.List, a.generated = a.rewrite(unnest.List), append(a.generated, unnest.Column)
	}
	for i := range out.Items {
		out.Items[i].Expr = a.rewrite(out.Items[i].Expr)
	}
	for i := range out.OrderBy {
		out.OrderBy[i].Expr = a.rewrite(out.OrderBy[i].Expr)
	}
	rows := plan.AggregateSQL(tBigInt, "count()")
	if len(groups.Items) == 0 {
		a.rewrite(rows) // a Select needs an item
	}
	if g.hasSets() {
		// Unlike DuckDB, Spark makes no grand total of no rows.
		conditions := []*plan.Expr{plan.SQL(tBoolean, "@0 > 0", a.rewrite(rows))}
		if out.Where != nil {
			conditions = append(conditions, out.Where)
		}
		out.Where = c.Logical("AND", conditions...)
	}
}

func mentions(e *plan.Expr, column *plan.Column) bool {
	return e.Column == column || slices.ContainsFunc(e.Args, func(arg *plan.Expr) bool { return mentions(arg, column) })
}

// aggregator rewrites expressions over the input as expressions over the groups.
type aggregator struct {
	*checker
	*grouping
	groups     *plan.Select
	firstID    int
	generated  []*plan.Column // from the groups
	aggregates plan.Index[*plan.Expr]
	rewritten  map[*plan.Expr]*plan.Expr
}

// rewrite gives one result for one expression, so a random item stays the same as its sort key.
func (a *aggregator) rewrite(e *plan.Expr) *plan.Expr {
	if a.rewritten == nil {
		a.rewritten = map[*plan.Expr]*plan.Expr{}
	}
	if a.rewritten[e] == nil {
		a.rewritten[e] = a.key(e)
	}
	if a.rewritten[e] == nil {
		a.rewritten[e] = e.Replace(a.part)
	}
	return a.rewritten[e]
}

// key returns the column of the groups that holds e, or nil.
func (a *aggregator) key(e *plan.Expr) *plan.Expr {
	if position, ok := a.positions.Get(e); ok {
		return plan.Ref(a.groups.Items[position].Column)
	}
	return nil
}

func (a *aggregator) part(e *plan.Expr) *plan.Expr {
	if e.IsConstant() {
		return e
	}
	if key := a.key(e); key != nil {
		return key
	}
	switch e.Kind {
	case plan.ColumnRef:
		a.checkGrouped(e.Column)
	case plan.Subquery:
		for _, column := range e.Outer {
			a.checkGrouped(column)
		}
	case plan.Aggregate:
		result, known := a.aggregates.Get(e)
		if !known {
			item := a.item("", a.overKeys(e))
			a.groups.Items, result = append(a.groups.Items, item), plan.Ref(item.Column)
			a.aggregates.Put(e, result)
		}
		return result
	}
	return nil
}

func (a *aggregator) checkGrouped(column *plan.Column) {
	switch {
	case column.ID <= a.firstID || a.key(plan.Ref(column)) != nil || slices.Contains(a.generated, column):
	case a.clause == nil:
		fail(errNoGroupBy, "The query aggregates, but has no GROUP BY for the column %s.", sqlerr.Quote(column.Name))
	default:
		fail(errUngrouped, "The column %s is neither in GROUP BY nor inside an aggregate function. Add it to GROUP BY, or use any_value if any of its values will do.",
			sqlerr.Quote(column.Name))
	}
}

// overKeys points the arguments of grouping() at the keys' columns.
func (a *aggregator) overKeys(e *plan.Expr) *plan.Expr {
	if !strings.HasPrefix(e.Text, functions.Grouping) {
		return e
	}
	if !a.hasSets() {
		fail(errGroupingPlace, "grouping() and grouping_id() need GROUPING SETS, CUBE or ROLLUP.")
	}
	args, template := e.Args, e.Text
	if len(args) == 0 {
		args, template = a.keys, functions.Grouping+"(@*)"
	}
	keys := make([]*plan.Expr, len(args))
	for i, arg := range args {
		if keys[i] = a.key(arg); keys[i] == nil {
			fail(errGroupingColumn, "Argument %d of grouping is not a grouping key.", i+1)
		}
	}
	return plan.AggregateSQL(e.Type, template, keys...)
}
