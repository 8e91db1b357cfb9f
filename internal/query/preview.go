package query

import (
	"context"
	"slices"
	"strconv"
	"strings"

	"github.com/inari/inari/internal/policy"
	"github.com/inari/inari/internal/query/setting"
	"github.com/inari/inari/internal/session"
	"github.com/inari/inari/internal/sql/sqlerr"
	"github.com/inari/inari/internal/sql/syntax"
	"github.com/inari/inari/internal/sql/typecheck"
	"github.com/inari/inari/internal/sql/types"
)

// The first words of statements that the parser may not know.
var (
	queryWords   = []string{"SELECT", "WITH", "VALUES", "TABLE", "FROM"}
	listingWords = []string{"SHOW", "DESC", "DESCRIBE", "EXPLAIN", "LIST"}
)

// preview describes a statement without its effects. It leaves most faults for the run to
// find and to put in the audit trail, since a value in place of a parameter may mend them.
func (x *execution) preview(ctx context.Context, sql string) (*session.Result, error) {
	markers := make([]syntax.ParameterValue, syntax.Markers(sql))
	for i := range markers {
		markers[i].Text = ":" + sqlerr.Quote(markerName(i))
	}
	r := request{Statement: session.Statement{SQL: sql, Arguments: [][]syntax.ParameterValue{markers}}}
	if err := x.read(&r); err != nil {
		return nil, err
	}
	if err := x.takeAccess(ctx, x.keeper.Access); err != nil {
		return nil, err
	}
	in := x.scope()
	in.wanted = map[string]types.Type{}
	result, err := x.shapeOf(x.access.Context(ctx), r, in)
	if err != nil {
		if len(markers) == 0 && !sqlerr.Unbound.Has(err) || policy.Denied.Has(err) || sqlerr.TableNotFound.Has(err) || ctx.Err() != nil {
			x.recordStatement(r, err)
			return nil, err
		}
		result = &session.Result{Schema: session.Schema{Columns: []types.Field{{Name: "?"}}, Zone: in.zone}}
	}
	for i := range markers {
		t, known := in.wanted[markerName(i)]
		if !known {
			t = types.Of(types.String)
		}
		result.Parameters = append(result.Parameters, t)
	}
	return result, nil
}

func markerName(i int) string { return "?" + strconv.Itoa(i+1) }

func (x *execution) shapeOf(ctx context.Context, r request, in scope) (*session.Result, error) {
	switch s := r.parsed.(type) {
	case *syntax.Query:
		if !x.ownCatalog() {
			p, err := x.prepare(ctx, s, in)
			if x.settings.Type() == setting.DuckDB || x.boundToSpark() == "" && !sqlerr.Unsupported.Has(err) {
				if err != nil {
					return nil, err
				}
				return &session.Result{Schema: session.Schema{Columns: p.columns, Zone: in.zone}}, nil
			}
		}
		return x.shapeOnSpark(ctx, r, in)
	case *syntax.Insert, *syntax.Modify:
		if !x.ownCatalog() && len(r.Arguments[0]) > 0 {
			x.learnParameters(ctx, s, in)
		}
		return done(nil)
	case *syntax.Set:
		if s.HasValue {
			return done(nil)
		}
		return withoutRows(x.run(ctx, r))
	}
	outline, err := syntax.OutlineOf(r.SQL)
	if err != nil {
		return nil, err
	}
	starts := func(words []string) bool {
		return slices.ContainsFunc(words, func(word string) bool { return outline.Is(word) })
	}
	writes := slices.ContainsFunc(outline.Tables, func(t syntax.TableMention) bool { return t.Changed })
	switch {
	case starts(listingWords) || r.fault != nil && x.settings.Type() == setting.DuckDB:
		return withoutRows(x.run(ctx, r))
	case r.parsed == nil && starts(queryWords) && !writes:
		return x.shapeOnSpark(ctx, r, in)
	}
	return done(nil)
}

// shapeOnSpark runs a query for no rows, with NULL for its parameters.
func (x *execution) shapeOnSpark(ctx context.Context, r request, in scope) (*session.Result, error) {
	statements, _ := syntax.Split(r.SQL)
	if len(statements) != 1 {
		return nil, r.fault
	}
	nulls := make([]syntax.ParameterValue, len(r.Arguments[0]))
	for i := range nulls {
		nulls[i] = syntax.ParameterValue{Name: markerName(i), Text: "CAST(NULL AS " + syntax.SpellType(in.wanted[markerName(i)]) + ")"}
	}
	sql, err := syntax.Fill("SELECT * FROM ("+strings.TrimSpace(statements[0])+"\n) LIMIT 0", [][]syntax.ParameterValue{nulls})
	if err != nil {
		return nil, err
	}
	empty := request{Statement: session.Statement{SQL: sql}}
	empty.parsed, empty.fault = setting.ParseDiscreetly(sql)
	return withoutRows(x.run(ctx, empty))
}

// learnParameters types a write for what that adds to in.wanted, however far it gets.
func (x *execution) learnParameters(ctx context.Context, statement syntax.Statement, in scope) {
	switch s := statement.(type) {
	case *syntax.Insert:
		if t, bound, err := x.bindInsert(ctx, s); err == nil {
			_, _, _ = typecheck.Insert(bound, s, t, in.env(), false)
		}
	case *syntax.Modify:
		if t, bound, err := x.bindModify(ctx, s); err == nil {
			_, _ = typecheck.Change{Statement: s, Table: t, Bound: bound, Env: in.env()}.Rewrite(nil)
		}
	}
}
