package typecheck

import (
	"slices"
	"time"

	"github.com/inari/inari/internal/sql/bind"
	"github.com/inari/inari/internal/sql/functions"
	"github.com/inari/inari/internal/sql/plan"
	"github.com/inari/inari/internal/sql/source"
	"github.com/inari/inari/internal/sql/sqlerr"
	"github.com/inari/inari/internal/sql/types"
)

// Guards checks the guards of the tables that b reads, and nothing else of it. It is for an
// engine that types the query itself.
func Guards(b *bind.Bound, env plan.Env) (err error) {
	defer functions.Catch(&err)
	c := newChecker(b, env)
	for _, target := range b.Targets {
		if target.Guard != nil {
			c.guardedScan(target.Table, target.Guard)
		}
	}
	return nil
}

// NewRule checks a filter or mask of t, whose subqueries are bound in b. It returns those of
// r.Columns that the rule needs.
func NewRule(b *bind.Bound, r *bind.Rule, mask bool, t *source.Table) (needed []source.Pin, err error) {
	defer functions.Catch(&err)
	c := newChecker(b, plan.Env{Now: time.Now()})
	stored := c.columns(t.Columns)
	places := placesOf(r, t)
	c.rule(r, mask, places, stored)
	for i, place := range places {
		if stored[place].Used || mask && i == 0 {
			needed = append(needed, r.Columns[i])
		}
	}
	return needed, nil
}

// guardedScan returns the rows and columns of t that g shows.
func (c *checker) guardedScan(t *source.Table, g *bind.Guard) result {
	scan := &plan.Scan{Table: t, Columns: c.columns(t.Columns)}
	s := &plan.Select{From: scan, Where: c.filters(g, t, scan.Columns), Barrier: len(g.Filters) > 0}
	masks := c.masks(g, t, scan.Columns)
	for i, column := range scan.Columns {
		if !g.Shows(t, i) {
			continue
		}
		if masks[i] == nil {
			masks[i] = c.read(plan.Ref(column))
		}
		s.Items = append(s.Items, c.item(column.Name, masks[i]))
	}
	if s.Items == nil {
		fail(sqlerr.Denied, "You have SELECT on no column of %s.", sqlerr.Quote(t.Database, t.Name))
	}
	return selecting(s)
}

// filters returns the condition that a row of t, whose columns are stored, must meet. It is nil if there is none.
func (c *checker) filters(g *bind.Guard, t *source.Table, stored []*plan.Column) (all *plan.Expr) {
	for _, r := range g.Filters {
		all = c.both(all, c.heldRule(r, false, t, stored))
	}
	return all
}

// masks returns, for each column of t, the value that is shown in its place, or nil.
func (c *checker) masks(g *bind.Guard, t *source.Table, stored []*plan.Column) []*plan.Expr {
	shown := make([]*plan.Expr, len(t.Columns))
	for _, r := range g.Masks {
		i, e := placesOf(r, t)[0], c.heldRule(r, true, t, stored)
		switch {
		case shown[i] == nil || shown[i].Equal(e):
			shown[i] = e
		case e.Type.Contains(types.Map): // which cannot be compared
			shown[i] = plan.NullOf(e.Type)
		default:
			shown[i] = c.Case([]*plan.Expr{c.Binary("<=>", shown[i], e)}, []*plan.Expr{e})
		}
	}
	return shown
}

func placesOf(r *bind.Rule, t *source.Table) []int {
	places, err := r.Places(t)
	failWith(err)
	return places
}

// heldRule is rule for someone who may not know what it says.
func (c *checker) heldRule(r *bind.Rule, mask bool, t *source.Table, stored []*plan.Column) (e *plan.Expr) {
	places := placesOf(r, t)
	if fault := attempt(func() { e = c.rule(r, mask, places, stored) }); fault != nil {
		failWith(r.Broken(t, "it no longer fits what it reads ("+fault.Class.Name+")"))
	}
	return e
}

func (c *checker) rule(r *bind.Rule, mask bool, places []int, stored []*plan.Column) *plan.Expr {
	// Otherwise "a IN (SELECT a FROM u)" would come true of every row when u loses its column.
	s := &scope{firstID: c.lastID, qualifiedOnly: true}
	for i, pin := range r.Columns {
		s.fields = append(s.fields, field{name: pin.Name, qualifier: []string{"spark_catalog", r.Database, r.Table}, value: plan.Ref(stored[places[i]])})
	}
	session := c.Builder
	defer func() { c.Builder = session }()
	c.Builder = &functions.Builder{Env: plan.Env{User: r.User, Database: r.Database, Zone: time.UTC, Now: session.Now}}
	e := forbid(c.whole(r.Expr, s), overRows, errMisplaced, "a row filter or a column mask")
	switch {
	case e.Has(plan.Volatile):
		fail(errRandomCondition, "A row filter or a column mask must be deterministic, but this holds a random value.")
	case !mask:
		return c.Condition(e, "FILTER_NOT_BOOLEAN", "A row filter")
	}
	column := stored[places[0]]
	if e.Type.IsNested() && !e.Type.Equal(column.Type) {
		fail(functions.Unfit("CANNOT_SAFELY_CAST"), "The mask is %s, and its column %s. Write a CAST.", e.Type.SQL(), column.Type.SQL())
	}
	return c.Store(e, source.Column{Name: column.Name, Type: column.Type}, functions.ByPosition)
}

// sealedView checks a view whose reader may not learn of the rows that it leaves out, nor of the names that it reads.
func (c *checker) sealedView(v *bind.View) (r result) {
	if fault := attempt(func() { r = c.query(v.Query, nil) }); fault != nil && fault.Class == bind.BrokenRule {
		failWith(fault)
	} else if fault != nil {
		fail(fault.Class, "The query of the view %s no longer works. Its owner can see why.", sqlerr.Quote(v.Home, v.Name))
	}
	return c.barrier(r)
}

func (c *checker) barrier(r result) result {
	s := c.project(r, unchanged)
	s.Barrier = true
	return selecting(s)
}

// admitted returns rows for t, which fail the statement if their writer could not read one of them back.
func (c *checker) admitted(rows result, t *source.Table, g *bind.Guard) result {
	if g == nil || len(g.Filters) == 0 {
		return rows
	}
	rows = c.barrier(rows) // or the check might come before the statement's own conditions
	s := c.project(rows, unchanged)
	s.Where = c.Case([]*plan.Expr{c.filters(g, t, rows.columns)}, []*plan.Expr{plan.ConstantOf(tBoolean, "true"),
		functions.Raise(sqlerr.Denied, "A new row of "+sqlerr.Quote(t.Database, t.Name)+" does not pass your row filter.")})
	return selecting(s)
}

// guardTarget returns the rows that the statement can match, with every column that rows has.
// It makes the target's names stand for what the guard shows.
func (c *changer) guardTarget(rows plan.Relation, stored []*plan.Column) plan.Relation {
	g := c.guard
	if g == nil {
		return rows
	}
	s := &plan.Select{From: rows, Where: c.filters(g, c.table, stored), KeepInput: true, Barrier: len(g.Filters) > 0}
	s.Items = []plan.Item{c.item("shown", number(1))}
	for i, mask := range c.masks(g, c.table, stored) {
		if c.target[i].denied = !g.Shows(c.table, i); mask != nil {
			item := c.item(c.target[i].name, mask)
			s.Items, c.target[i].value = append(s.Items, item), plan.Ref(item.Column)
		}
	}
	return s
}

// checkUpdatable refuses to set a column that is masked, which would lose its value, or that a
// mask reads, which could lift the mask.
func (c *changer) checkUpdatable(i int) {
	if c.guard == nil {
		return
	}
	for _, r := range c.guard.Masks {
		if slices.Contains(placesOf(r, c.table), i) {
			fail(sqlerr.Denied, "You cannot update the column %s, which the column mask %s hides or depends on.",
				sqlerr.Quote(c.table.Columns[i].Name), sqlerr.Quote(r.Name))
		}
	}
}
