package query

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/inari/inari/internal/engine"
	"github.com/inari/inari/internal/session"
	"github.com/inari/inari/internal/sql/syntax"
	"github.com/inari/inari/internal/sql/types"
)

const planWithheld = "The rest is withheld, because the query reads data of which you may not see all.\n"

// explain says where a query would run, what it would read, and what the engine would be sent.
func (x *execution) explain(ctx context.Context, s *syntax.Explain) (*session.Result, error) {
	p, err := x.prepare(ctx, s.Query, x.scope())
	if err != nil {
		return nil, err
	}
	if err := x.weigh(p.scans); err != nil {
		return nil, err
	}
	key, _ := x.placedOn(engine.DuckDB)
	where := key.String()
	if x.why != "" {
		where += "\nReason: " + x.why
	}
	a := newAnswer(text("plan"))
	head := fmt.Sprintf("== Physical Plan ==\nEngine: duckdb %s\nOutput: %s\n", where, types.StructOf(p.columns...))
	if x.withheld {
		a.add(head + planWithheld)
		return a.result()
	}
	scans := map[string]bool{}
	for _, scan := range p.scans {
		t := scan.Table
		scans[fmt.Sprintf("Scan %s %s.%s (files: %d, bytes: %d)\n", t.Format, t.Database, t.Name, len(t.Files), sizeOf(t))] = true
	}
	a.add(head + strings.Join(slices.Sorted(maps.Keys(scans)), "") + "\n== Engine SQL ==\n" + p.sql + "\n")
	return a.result()
}
