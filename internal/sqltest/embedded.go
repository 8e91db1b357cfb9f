package sqltest

import (
	"cmp"
	"context"
	"errors"
	"io"
	"strings"
	"time"

	"github.com/inari/inari/internal/engine"
	"github.com/inari/inari/internal/sql/bind"
	"github.com/inari/inari/internal/sql/datetime"
	"github.com/inari/inari/internal/sql/duckgen"
	"github.com/inari/inari/internal/sql/plan"
	"github.com/inari/inari/internal/sql/render"
	"github.com/inari/inari/internal/sql/sqlerr"
	"github.com/inari/inari/internal/sql/syntax"
	"github.com/inari/inari/internal/sql/typecheck"
)

// Names holds tables and views, by their names in lower case.
type Names map[string]bind.Target

// Resolve implements bind.Resolver.
func (n Names) Resolve(_ context.Context, _ string, name []string) (bind.Target, error) {
	if target, found := n[strings.ToLower(strings.Join(name, "."))]; found {
		return target, nil
	}
	return bind.Target{}, sqlerr.TableNotFound.New("%s", name)
}

// Define adds the view of a CREATE TEMPORARY VIEW.
func (n Names) Define(sql string) error {
	head, body, _ := strings.Cut(sql, " AS ")
	name := strings.TrimPrefix(head, "CREATE TEMPORARY VIEW ")
	q, err := syntax.Parse(body)
	if err == nil {
		n[name] = bind.Target{View: &bind.View{Name: name, Query: q.(*syntax.Query), Zone: time.UTC}}
	}
	return err
}

// Plan checks a query, and reports whether it has an ORDER BY.
func (n Names) Plan(ctx context.Context, s Statement) (q *plan.Query, ordered bool, err error) {
	zone, err := datetime.ParseZone(cmp.Or(s.Zone, "UTC"))
	if err != nil {
		return nil, false, err
	}
	if s.SQL, err = syntax.Expand(s.SQL); err != nil {
		return nil, false, err
	}
	statement, err := syntax.Parse(s.SQL)
	if err != nil {
		return nil, false, err
	}
	query, ok := statement.(*syntax.Query)
	if !ok {
		return nil, false, sqlerr.Unsupported.New("not a query")
	}
	bound, err := bind.Query(ctx, query, "default", n)
	if err != nil {
		return nil, false, err
	}
	q, err = typecheck.Query(bound, plan.Env{User: "ann", Database: "default", Zone: zone, Now: time.Now(), Legacy: s.Legacy})
	return q, len(query.OrderBy) > 0 && !query.InParts, err
}

// Embedded is the translator in front of a real engine.
type Embedded struct {
	Names
	Engine engine.Engine
}

// Answer is Run, with an error for an answer.
func (e Embedded) Answer(ctx context.Context, s Statement) Answer {
	a, err := e.Run(ctx, s)
	if fault, ok := errors.AsType[*sqlerr.Error](err); ok {
		return Answer{Error: fault.Class.Name, Message: fault.Message}
	} else if err != nil {
		return Answer{Error: sqlerr.Internal.Name, Message: err.Error()}
	}
	return a
}

// Run returns a query's result.
func (e Embedded) Run(ctx context.Context, s Statement) (a Answer, err error) {
	q, ordered, err := e.Plan(ctx, s)
	if err != nil {
		return a, err
	}
	zone, _ := datetime.ParseZone(cmp.Or(s.Zone, "UTC")) // Plan has read it
	for _, c := range q.Output {
		a.Columns = append(a.Columns, c.Name+": "+c.Type.String())
	}
	rows, err := e.Engine.Execute(ctx, engine.Statement{SQL: duckgen.Query(q), FewRows: q.HasFewRows()})
	if err != nil {
		return a, err
	}
	defer rows.Close()
	for a.Ordered = ordered; ; {
		batch, err := rows.Next()
		if errors.Is(err, io.EOF) {
			return a, nil
		} else if err != nil {
			return a, err
		}
		for row := range int(batch.NumRows()) {
			cells := make([]string, len(q.Output))
			for i, c := range q.Output {
				cells[i] = render.Text(batch.Column(i), row, c.Type, zone)
			}
			a.Rows = append(a.Rows, strings.ToValidUTF8(strings.Join(cells, "\t"), "\ufffd"))
		}
		batch.Release()
	}
}
