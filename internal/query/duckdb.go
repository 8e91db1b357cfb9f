package query

import (
	"context"
	"time"

	"github.com/apache/arrow-go/v18/arrow"

	"github.com/inari/inari/internal/engine"
	"github.com/inari/inari/internal/session"
	"github.com/inari/inari/internal/sql/syntax"
)

func (x *execution) query(ctx context.Context, q *syntax.Query) (*session.Result, error) {
	p, err := x.prepare(ctx, q, x.scope())
	if err != nil {
		return nil, err
	}
	if err := x.weigh(p.scans); err != nil {
		return nil, err
	}
	return x.onDuckDB(ctx, p, x.settings.Zone())
}

// onDuckDB starts p on the session's embedded engine. From then on the statement stays there.
func (x *execution) onDuckDB(ctx context.Context, p *prepared, zone *time.Location) (*session.Result, error) {
	if !x.started && x.why != "" {
		x.report.Log("Running on DuckDB, because " + sentence(x.why))
	}
	x.started = true
	key := x.place(engine.DuckDB)
	x.report.RunsOn(key)
	result, err := x.execute(ctx, key, p, zone, x.report)
	if x.withheld {
		return withholding(ctx, result, err)
	}
	return result, err
}

// askDuckDB runs SQL in the engine's dialect to its end. The batches do not outlive use.
func (x *execution) askDuckDB(ctx context.Context, sql string, use func(arrow.RecordBatch)) error {
	result, err := x.onDuckDB(ctx, &prepared{sql: sql}, time.UTC)
	if err != nil {
		return err
	}
	return eachBatch(result.Rows, use)
}
