package query

import (
	"context"
	"maps"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/inari/inari/internal/catalog"
	"github.com/inari/inari/internal/policy"
	"github.com/inari/inari/internal/sql/bind"
	"github.com/inari/inari/internal/sql/source"
	"github.com/inari/inari/internal/sql/sqlerr"
	"github.com/inari/inari/internal/sql/syntax"
	"github.com/inari/inari/internal/sql/typecheck"
	"github.com/inari/inari/internal/sql/types"
)

var errTimeTravel = sqlerr.Class{Name: "UNSUPPORTED_FEATURE.TIME_TRAVEL", State: "0A000"}

func momentOf(name *syntax.TableName, bound *bind.Bound, in scope) (at catalog.Moment, err error) {
	if id, err := strconv.ParseInt(name.AsOf.Version, 10, 64); err == nil && id != 0 {
		return catalog.Moment{Snapshot: id}, nil
	} else if name.AsOf.Time == nil {
		return catalog.Moment{Ref: name.AsOf.Version}, nil
	}
	if view := usedView(bound, func(v *bind.View) bool { return v.Zone != nil && holds(v.Query, name) }); view != nil {
		in.zone, in.params = view.Zone, nil
	}
	if r := ruleHolding(bound, name); r != nil {
		in = scope{user: r.User, database: r.Database, zone: time.UTC}
	}
	at.Time, err = typecheck.Moment(name.AsOf.Time, in.env())
	return at, err
}

// ruleHolding returns the filter or mask in which name stands, if it does.
func ruleHolding(b *bind.Bound, name *syntax.TableName) *bind.Rule {
	guards := map[*bind.Guard]bool{b.Written: true}
	for _, target := range b.Targets {
		guards[target.Guard] = true
	}
	delete(guards, nil)
	for g := range guards {
		for _, r := range g.Rules() {
			if holds(r.Expr, name) {
				return r
			}
		}
	}
	return nil
}

func holds(tree any, name *syntax.TableName) (found bool) {
	syntax.Inspect(tree, func(node any) bool {
		found = found || node == name
		return !found
	})
	return found
}

// withSnapshots also resolves database.table.snapshots.
type withSnapshots struct{ *resolver }

func (r withSnapshots) Resolve(ctx context.Context, current string, name []string) (bind.Target, error) {
	table := name[:len(name)-1]
	if len(table) < 2 || len(table) == 2 && catalog.CheckName(table[0]) == nil || !strings.EqualFold(name[len(table)], "snapshots") {
		return r.resolver.Resolve(ctx, current, name)
	}
	target, err := r.resolver.Resolve(ctx, current, table)
	if err != nil {
		return bind.Target{}, err
	}
	if target.Table == nil || target.Table.Managed == nil {
		return bind.Target{}, sqlerr.TableNotFound.New("Only a warehouse table has snapshots, and %s is not one.", sqlerr.Quote(table...))
	}
	if target.Guard != nil { // they count all its rows
		return bind.Target{}, notWhole("its snapshots", policy.TableOf(target.Table))
	}
	return bind.Target{View: snapshotsView(target.Table)}, nil
}

// snapshotsView has the columns of Iceberg's table of that name.
func snapshotsView(t *source.Table) *bind.View {
	literal := func(kind types.Kind, text string) syntax.Expr {
		return &syntax.Literal{Type: types.Of(kind), Text: text}
	}
	id := func(id int64) syntax.Expr {
		if id == 0 {
			return &syntax.Cast{Operand: &syntax.Literal{}, Type: types.Of(types.BigInt)}
		}
		return literal(types.BigInt, strconv.FormatInt(id, 10))
	}
	values := &syntax.Values{}
	q, snapshots := &syntax.Query{Body: values}, t.Managed.Snapshots
	if len(snapshots) == 0 { // VALUES needs a row to have columns
		q.Limit, snapshots = literal(types.Int, "0"), []source.Snapshot{{}}
	}
	for _, s := range snapshots {
		summary := &syntax.Call{Name: "map"}
		for _, key := range slices.Sorted(maps.Keys(s.Summary)) {
			summary.Args = append(summary.Args, literal(types.String, key), literal(types.String, s.Summary[key]))
		}
		values.Rows = append(values.Rows, []syntax.Expr{
			literal(types.Timestamp, s.Committed.UTC().Format("2006-01-02 15:04:05.000000Z")), id(s.ID), id(s.Parent),
			literal(types.String, s.Operation), literal(types.String, s.ManifestList),
			&syntax.Cast{Operand: summary, Type: types.MapOf(types.Of(types.String), types.Of(types.String))},
		})
	}
	return &bind.View{
		Home: t.Database, Name: t.Name + ".snapshots", Query: q,
		Columns: []string{"committed_at", "snapshot_id", "parent_id", "operation", "manifest_list", "summary"},
	}
}
