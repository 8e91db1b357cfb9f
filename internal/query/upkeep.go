package query

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/inari/inari/internal/catalog"
	"github.com/inari/inari/internal/sql/duckgen"
	"github.com/inari/inari/internal/sql/source"
	"github.com/inari/inari/internal/sql/sqlerr"
	"github.com/inari/inari/internal/sql/syntax"
	"github.com/inari/inari/internal/sql/typecheck"
	"github.com/inari/inari/internal/sql/types"
)

var procedures = map[string]procedure{
	"rewrite_data_files": {run: (*execution).rewriteDataFiles, parameters: []types.Field{
		text("table"), text("strategy"), {Name: "sort_order"},
		{Name: "options", Type: types.MapOf(types.Of(types.String), types.Of(types.String))}, text("where"),
	}},
	"expire_snapshots": {run: (*execution).expireSnapshots, parameters: []types.Field{
		text("table"), column("older_than", types.Timestamp), column("retain_last", types.Int),
		{Name: "max_concurrent_deletes"}, {Name: "stream_results"},
		{Name: "snapshot_ids", Type: types.ArrayOf(types.Of(types.BigInt))}, {Name: "clean_expired_metadata"},
	}},
	"remove_orphan_files": {run: (*execution).removeOrphanFiles, parameters: []types.Field{
		text("table"), column("older_than", types.Timestamp), {Name: "location"}, column("dry_run", types.Boolean),
		{Name: "max_concurrent_deletes"}, {Name: "file_list_view"}, {Name: "equal_schemes"}, {Name: "equal_authorities"},
		{Name: "prefix_mismatch_mode"}, {Name: "prefix_listing"},
	}},
}

func (x *execution) rewriteDataFiles(ctx context.Context, o object, args procedureArguments) (*answer, error) {
	if strategy := argument[string](args, "strategy"); strategy != "" && !strings.EqualFold(strategy, "binpack") {
		return nil, sqlerr.Unsupported.New("The strategy %s is not supported. The only one is binpack.", sqlerr.Quote(strategy))
	}
	c, err := compaction(argument[map[string]string](args, "options"))
	if err != nil {
		return nil, err
	}
	var done catalog.Committed
	err = x.rerun(ctx, func() (err error) {
		done, err = x.compact(ctx, o, c, argument[string](args, "where"))
		return err
	})
	a := newAnswer(column("rewritten_data_files_count", types.Int), column("added_data_files_count", types.Int),
		column("rewritten_bytes_count", types.BigInt), column("failed_data_files_count", types.Int), column("removed_delete_files_count", types.Int))
	a.add(done.RemovedFiles, done.AddedFiles, done.RemovedBytes, 0, done.RemovedDeleteFiles)
	return a, err
}

func (x *execution) compact(ctx context.Context, o object, c catalog.Compaction, where string) (none catalog.Committed, err error) {
	// The files to look at are those that a DELETE with the same condition would.
	s := &syntax.Modify{Table: &syntax.TableName{Parts: []string{o.database, o.name}}, Actions: []syntax.Action{{Delete: true}}}
	if where != "" {
		if s.On, err = syntax.ParseExpr(where); err != nil {
			return none, err
		}
	}
	t, bound, err := x.bindModify(ctx, s)
	if err != nil {
		return none, err
	}
	if _, c.Filter, err = (typecheck.Change{Statement: s, Table: t, Bound: bound, Env: x.scope().env()}).Search(); err != nil {
		return none, err
	}
	files := x.catalog.Warehouse().PlanCompaction(t, c)
	if len(files) == 0 {
		return none, nil
	}
	w, err := x.catalog.Warehouse().Begin(ctx, t)
	if err != nil {
		return none, err
	}
	return x.write(ctx, w, catalog.Change{Mode: catalog.Compact, Files: files}, func(to *source.Target) string {
		to.FileSize = cmp.Or(c.FileSize, to.FileSize)
		return duckgen.CopyTable(t.Only(files), to)
	})
}

func compaction(options map[string]string) (c catalog.Compaction, err error) {
	for _, key := range slices.Sorted(maps.Keys(options)) {
		value, valid, wanted := options[key], false, "a whole number above zero"
		switch key {
		case "target-file-size-bytes":
			c.FileSize, err = strconv.ParseInt(value, 10, 64)
			valid = c.FileSize > 0
		case "min-input-files":
			c.MinInputFiles, err = strconv.Atoi(value)
			valid = c.MinInputFiles > 0
		case "rewrite-all":
			c.All, err = strconv.ParseBool(value)
			valid, wanted = true, "true or false"
		default:
			return c, sqlerr.Unsupported.New("The option %s is not supported. The options are target-file-size-bytes, min-input-files and rewrite-all.", sqlerr.Quote(key))
		}
		if err != nil || !valid {
			return c, errArgumentValue.New("The option %s is %s, not %.40q.", sqlerr.Quote(key), wanted, value)
		}
	}
	return c, nil
}

func (x *execution) expireSnapshots(ctx context.Context, o object, args procedureArguments) (*answer, error) {
	retain, given := args["retain_last"].(int)
	if given && retain < 1 {
		return nil, errArgumentValue.New("retain_last is at least 1, not %d.", retain)
	}
	gone, err := x.catalog.Warehouse().ExpireSnapshots(ctx, o.database, o.name, catalog.Expiry{
		OlderThan: argument[time.Time](args, "older_than"), RetainLast: retain, Snapshots: argument[[]int64](args, "snapshot_ids"),
	})
	a := newAnswer()
	for _, kind := range []string{"data_files", "position_delete_files", "equality_delete_files", "manifest_files", "manifest_lists", "statistics_files"} {
		a.columns = append(a.columns, column("deleted_"+kind+"_count", types.BigInt))
	}
	a.add(gone.DataFiles, gone.PositionDeleteFiles, gone.EqualityDeleteFiles, gone.Manifests, gone.ManifestLists, gone.StatisticsFiles)
	return a, err
}

func (x *execution) removeOrphanFiles(ctx context.Context, o object, args procedureArguments) (*answer, error) {
	files, err := x.catalog.Warehouse().RemoveOrphans(ctx, o.database, o.name, argument[time.Time](args, "older_than"), argument[bool](args, "dry_run"))
	a := newAnswer(text("orphan_file_location"))
	for _, url := range files {
		a.add(url)
	}
	return a, err
}
