package query

import (
	"context"
	"math/rand/v2"
	"time"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"

	"github.com/inari/inari/internal/catalog"
	"github.com/inari/inari/internal/sql/source"
)

// How often a statement is run before a conflict is its answer, and the pauses between.
const (
	mostRuns     = 10
	firstPause   = 20 * time.Millisecond
	longestPause = 2 * time.Second
)

// write has the session's engine run the COPY that sql returns, and commits change with
// its rows. With a nil sql it commits no rows. Either way, it is the end of w.
func (x *execution) write(ctx context.Context, w catalog.Write, change catalog.Change, sql func(*source.Target) string) (catalog.Committed, error) {
	defer w.Abort()
	if sql != nil {
		err := x.askDuckDB(ctx, sql(w.Target()), func(batch arrow.RecordBatch) {
			change.Rows = batch.Column(0).(*array.Int64).Value(0)
		})
		if err != nil {
			return catalog.Committed{}, err
		}
		x.changed = &change.Rows
	}
	if change.Mode == catalog.Rewrite && change.Rows == 0 && len(change.Files) == 0 {
		return catalog.Committed{}, nil
	}
	var committed catalog.Committed
	err := x.report.Commit(func() (err error) {
		committed, err = w.Commit(ctx, change)
		return err
	})
	if len(change.Files) > 0 && !catalog.Conflict.Has(err) { // the path of a rewritten file may hold a hidden row's value
		err = x.withholdIfNeeded(err)
	}
	return committed, err
}

// rerun calls run again while it loses races with other commits. Each run must look its tables up anew.
func (x *execution) rerun(ctx context.Context, run func() error) error {
	for n, pause := 1, firstPause; ; n, pause = n+1, min(2*pause, longestPause) {
		err := run()
		if !catalog.Conflict.Has(err) || n == mostRuns {
			return err
		}
		x.report.Log("Another commit changed the table. Running the statement again.")
		select {
		case <-time.After(rand.N(pause)):
		case <-ctx.Done():
			return context.Cause(ctx)
		}
	}
}
