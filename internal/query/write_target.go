package query

import (
	"context"

	"github.com/inari/inari/internal/policy"
	"github.com/inari/inari/internal/sql/bind"
	"github.com/inari/inari/internal/sql/source"
	"github.com/inari/inari/internal/sql/sqlerr"
	"github.com/inari/inari/internal/sql/syntax"
)

func (x *execution) bindInsert(ctx context.Context, s *syntax.Insert) (*source.Table, *bind.Bound, error) {
	if !s.Overwrite {
		return x.bindWrite(ctx, s.Table, s.Query, policy.Insert)
	}
	t, bound, err := x.bindWrite(ctx, s.Table, s.Query, policy.Insert, policy.Delete)
	if err == nil && bound.Written != nil && bound.Written.Rules() != nil {
		err = wouldLose("INSERT OVERWRITE", t)
	}
	return t, bound, err
}

func (x *execution) bindModify(ctx context.Context, s *syntax.Modify) (*source.Table, *bind.Bound, error) {
	var needed []policy.Privilege
	for _, a := range s.Actions {
		switch {
		case a.Delete:
			needed = append(needed, policy.Delete)
		case a.When == syntax.NotMatched:
			needed = append(needed, policy.Insert)
		default:
			needed = append(needed, policy.Update)
		}
	}
	return x.bindWrite(ctx, s.Table.Parts, s.Reads(), needed...)
}

// bindWrite opens the table that a statement writes, checks the privileges that it needs there,
// and binds what it reads. The table's guard is the Bound's Written.
func (x *execution) bindWrite(ctx context.Context, name []string, reads *syntax.Query, needed ...policy.Privilege) (*source.Table, *bind.Bound, error) {
	notATable := errExpectTable.New("Only a table's rows can be changed, and %s is a view.", sqlerr.Quote(name...))
	if x.views.find(name) != nil {
		return nil, nil, notATable
	}
	names := x.resolver(x.views)
	o, err := names.open(ctx, x.database, name)
	switch {
	case err != nil:
		return nil, nil, err
	case o.table == nil:
		return nil, nil, notATable
	case o.table.Managed == nil:
		return nil, nil, object{database: o.table.Database, name: o.table.Name}.readOnly()
	case len(needed) == 0:
		return nil, nil, sqlerr.Internal.New("A write names no privilege.")
	}
	for _, p := range needed {
		if err := o.access.Check(p, o.object()); err != nil {
			return nil, nil, err
		}
	}
	guard, err := names.guard(o)
	if err != nil {
		return nil, nil, err
	}
	x.withheld = x.withheld || guard != nil
	bound, err := bind.Query(ctx, reads, x.database, withSnapshots{names})
	if err == nil {
		err = bound.GuardWrite(ctx, guard)
	}
	if err == nil {
		err = names.settle(ctx, bound, x.scope())
	}
	return o.table, bound, err
}

func wouldLose(statement string, t *source.Table) error {
	return policy.Denied.New("%s would destroy what a row filter or column mask of %s hides from you. Use DELETE and INSERT.", statement, sqlerr.Quote(t.Database, t.Name))
}
