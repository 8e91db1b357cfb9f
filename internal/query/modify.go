package query

import (
	"context"
	"slices"
	"strings"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"

	"github.com/inari/inari/internal/catalog"
	"github.com/inari/inari/internal/policy"
	"github.com/inari/inari/internal/sql/bind"
	"github.com/inari/inari/internal/sql/duckgen"
	"github.com/inari/inari/internal/sql/plan"
	"github.com/inari/inari/internal/sql/source"
	"github.com/inari/inari/internal/sql/syntax"
	"github.com/inari/inari/internal/sql/typecheck"
)

// readsNow reports whether a query reads t at the moment that t shows.
func readsNow(b *bind.Bound, t *source.Table) bool {
	for _, target := range b.Targets {
		if target.Table == t {
			return true
		}
	}
	return false
}

func (x *execution) insert(ctx context.Context, s *syntax.Insert, datesAsStrings bool) error {
	t, bound, err := x.bindInsert(ctx, s)
	if err != nil {
		return err
	}
	rows, static, err := typecheck.Insert(bound, s, t, x.scope().env(), datesAsStrings)
	if err != nil {
		return err
	}
	// "Insert what is not there yet" must see a racing insert, in whichever partition.
	change := catalog.Change{ReadsTable: readsNow(bound, t)}
	switch {
	case s.Overwrite && x.settings.DynamicOverwrite():
		change.Mode = catalog.OverwritePartitions
	case s.Overwrite:
		change.Mode, change.Filter = catalog.Overwrite, static
	case change.ReadsTable: // a Rewrite with no rows has nothing to commit, and so cannot lose a race
		change.Mode = catalog.Rewrite
	}
	return x.writeRows(ctx, t, change, rows)
}

// writeRows takes nil rows for none.
func (x *execution) writeRows(ctx context.Context, t *source.Table, change catalog.Change, rows *plan.Query) error {
	if rows != nil {
		if err := x.weigh(rows.Scans); err != nil {
			return err
		}
	}
	w, err := x.catalog.Warehouse().Begin(ctx, t)
	if err != nil {
		return err
	}
	var sql func(*source.Target) string
	if rows != nil {
		sql = func(to *source.Target) string { return duckgen.Copy(rows, to) }
	}
	_, err = x.write(ctx, w, change, sql)
	return err
}

// modify runs an UPDATE, DELETE or MERGE, by replacing the files that hold the rows it changes.
func (x *execution) modify(ctx context.Context, s *syntax.Modify) error {
	t, bound, err := x.bindModify(ctx, s)
	if err != nil {
		return err
	}
	planner := typecheck.Change{Statement: s, Table: t, Bound: bound, Env: x.scope().env()}
	search, filter, err := planner.Search()
	if err != nil {
		return err
	}
	change := catalog.Change{Mode: catalog.Rewrite, Filter: filter, ReadsTable: readsNow(bound, t)}
	candidates := t.Prune(filter).Files
	var hits map[string]int64
	// Whether a faulty statement fails must not tell that hidden rows have kept a file among the candidates.
	if (len(candidates) > 0 || bound.Written != nil) && slices.ContainsFunc(s.Actions, func(a syntax.Action) bool { return a.When != syntax.NotMatched }) {
		if hits, err = x.countByFile(ctx, search); err != nil {
			return err
		}
	}
	var changed *int64
	if s.Source == nil && bound.Written == nil { // the hits of a MERGE leave out what it inserts
		changed = new(int64)
		for _, rows := range hits {
			*changed += rows
		}
	}
	defer func() { x.changed = changed }() // in place of the count of rows rewritten
	if len(hits) == 0 && s.Source == nil {
		return nil
	}

	onlyDeletes := s.Actions[0].Delete && planner.RowByRow()
	var reread []string
	for _, f := range candidates {
		if hits[f.URL] == 0 {
			continue
		}
		change.Files = append(change.Files, f.URL)
		if !onlyDeletes || hits[f.URL] < f.Rows {
			reread = append(reread, f.URL)
		}
	}
	if onlyDeletes && reread == nil {
		return x.writeRows(ctx, t, change, nil)
	}
	rewrite := func(urls []string) error {
		rows, err := planner.Rewrite(urls)
		if err != nil {
			return err
		}
		return x.writeRows(ctx, t, change, rows)
	}
	if err := rewrite(reread); !typecheck.Strayed.Has(err) {
		return err
	}
	x.report.Log("The statement picks other rows each time it is computed. Rewriting every file that it could change.")
	change.Files, changed = nil, nil
	for _, f := range candidates {
		change.Files = append(change.Files, f.URL)
	}
	return rewrite(change.Files)
}

// countByFile runs a query for files' URLs and counts.
func (x *execution) countByFile(ctx context.Context, q *plan.Query) (map[string]int64, error) {
	if err := x.weigh(q.Scans); err != nil {
		return nil, err
	}
	counts := map[string]int64{}
	return counts, x.askDuckDB(ctx, duckgen.Query(q), func(batch arrow.RecordBatch) {
		urls, rows := batch.Column(0).(*array.String), batch.Column(1).(*array.Int64)
		for i := range urls.Len() {
			counts[strings.Clone(urls.Value(i))] = rows.Value(i)
		}
	})
}

func (x *execution) truncate(ctx context.Context, name []string) error {
	t, bound, err := x.bindWrite(ctx, name, &syntax.Query{Body: &syntax.Select{}}, policy.Delete)
	if err != nil {
		return err
	}
	if g := bound.Written; g != nil && g.Filters != nil {
		return wouldLose("TRUNCATE", t)
	}
	return x.writeRows(ctx, t, catalog.Change{Mode: catalog.Overwrite}, nil)
}
