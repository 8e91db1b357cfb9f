package query

import (
	"context"
	"time"

	"github.com/inari/inari/internal/engine"
	"github.com/inari/inari/internal/sql/bind"
	"github.com/inari/inari/internal/sql/duckgen"
	"github.com/inari/inari/internal/sql/plan"
	"github.com/inari/inari/internal/sql/sqlerr"
	"github.com/inari/inari/internal/sql/syntax"
	"github.com/inari/inari/internal/sql/typecheck"
	"github.com/inari/inari/internal/sql/types"
)

// scope is all that a query can see of where it comes from.
type scope struct {
	user, database string
	zone           *time.Location
	legacy         bool // ANSI mode is off
	views          views
	params         map[string]plan.Param
	wanted         map[string]types.Type // as in plan.Env
}

func (x *execution) scope() scope {
	return scope{user: x.user, database: x.database, zone: x.settings.Zone(), legacy: x.settings.Legacy(), views: x.views}
}

func (in scope) env() plan.Env {
	return plan.Env{User: in.user, Database: in.database, Zone: in.zone, Now: time.Now(), Legacy: in.legacy, Params: in.params, Wanted: in.wanted}
}

// prepared is a query that is ready for an engine.
type prepared struct {
	bound   *bind.Bound
	scans   []*plan.Scan
	columns []types.Field
	sql     string // in the engine's dialect
	fewRows bool
	session *engine.Session // for Spark
}

func (x *execution) prepare(ctx context.Context, q *syntax.Query, in scope) (*prepared, error) {
	return x.resolver(in.views).prepare(ctx, q, in)
}

// prepare binds and types a query, and writes it for the embedded engine.
func (r *resolver) prepare(ctx context.Context, q *syntax.Query, in scope) (*prepared, error) {
	bound, err := r.bind(ctx, q, in)
	if err != nil {
		return nil, err
	}
	typed, err := typecheck.Query(bound, in.env())
	if err != nil {
		return nil, err
	}
	return &prepared{bound: bound, scans: typed.Scans, columns: typed.Columns(), sql: duckgen.Query(typed), fewRows: typed.HasFewRows()}, nil
}

// bind binds q, with its tables at the moments that it asks for.
func (r *resolver) bind(ctx context.Context, q *syntax.Query, in scope) (*bind.Bound, error) {
	bound, err := bind.Query(ctx, q, in.database, withSnapshots{r})
	if err != nil {
		return nil, err
	}
	return bound, r.settle(ctx, bound, in)
}

// settle is the last step of binding.
func (r *resolver) settle(ctx context.Context, bound *bind.Bound, in scope) error {
	for name, target := range bound.Targets {
		if target.View != nil && target.View.Sealed && !*r.withheld {
			target.View.Sealed = false // its reader could read all that it does
		}
		if name.AsOf == nil {
			continue
		}
		if target.Table == nil || target.Table.Managed == nil {
			return errTimeTravel.New("Time travel needs a warehouse table, and %s is not one.", sqlerr.Quote(name.Parts...))
		}
		at, err := momentOf(name, bound, in)
		if err != nil {
			return err
		}
		if target.Table, err = r.service.catalog.Warehouse().TableAt(ctx, target.Table, at); err != nil {
			return err
		}
		bound.Targets[name] = target
	}
	return nil
}
