package query

import (
	"context"

	"github.com/inari/inari/internal/catalog"
	"github.com/inari/inari/internal/sql/duckgen"
	"github.com/inari/inari/internal/sql/source"
	"github.com/inari/inari/internal/sql/sqlerr"
	"github.com/inari/inari/internal/sql/syntax"
	"github.com/inari/inari/internal/sql/typecheck"
)

var (
	errNoSchema = sqlerr.Class{Name: "UNABLE_TO_INFER_SCHEMA", State: "42KD9"}

	transforms = map[string]source.Transform{
		"identity": source.Identity, "bucket": source.Bucket, "truncate": source.Truncate,
		"year": source.Years, "month": source.Months, "day": source.Days, "hour": source.Hours,
	}
)

func (x *execution) createTable(ctx context.Context, s *syntax.CreateTable) error {
	o, proceed, err := x.claim(ctx, x.database, s.Name, catalog.WarehouseTable, s.Mode)
	if !proceed {
		return err
	}
	var d source.Definition
	if d.Properties, err = x.ownedProperties(s.Properties, errTableProperty); err != nil {
		return err
	}
	for _, c := range s.Columns {
		d.Schema = append(d.Schema, definedColumn(c))
	}
	for _, t := range s.Partitioning {
		d.Partitioning = append(d.Partitioning, source.PartitionField{Column: []string{t.Column}, Transform: transforms[t.Name], Width: t.Size})
	}
	switch {
	case s.Like != nil:
		like, err := x.relation(ctx, s.Like)
		if err != nil {
			return err
		}
		d.Schema, d.Partitioning = like.Schema, like.Partitioning
	case s.Query == nil && s.Columns == nil:
		return errNoSchema.New("The table %s needs columns. List them, or add AS and a query.", o)
	}
	err = x.rerun(ctx, func() error { return x.createAs(ctx, o, d, s.Query, s.Mode >= syntax.CreateOrReplace) })
	return unless(s.Mode == syntax.CreateIfNotExists, catalog.TableExists, err)
}

// createAs commits a table and its rows at once. With a nil query, the table is empty.
func (x *execution) createAs(ctx context.Context, o object, d source.Definition, q *syntax.Query, replace bool) error {
	var rows func(*source.Target) string
	var read *source.Table // the table that is replaced, if the query reads it
	if q != nil {
		names := x.resolver(x.views)
		bound, err := names.bind(ctx, q, x.scope())
		if err != nil {
			return err
		}
		planned, err := typecheck.Query(bound, x.scope().env())
		if err != nil {
			return err
		}
		if err := x.weigh(planned.Scans); err != nil {
			return err
		}
		read = names.opened[[2]string{o.database, o.name}].table
		d.Schema = plainColumns(planned.Columns())
		rows = func(to *source.Target) string { return duckgen.Copy(planned, to) }
	}
	w, err := x.catalog.Warehouse().Create(ctx, o.database, o.name, d, replace)
	if err != nil {
		return err
	}
	if err := x.checkUnchanged(ctx, read); err != nil {
		w.Abort()
		return err
	}
	_, err = x.write(ctx, w, catalog.Change{}, rows)
	return err
}

// checkUnchanged catches a commit between the reading of a table, which may be nil, and the
// start of its replacement. The Write catches those that come later.
func (x *execution) checkUnchanged(ctx context.Context, read *source.Table) error {
	if read == nil || read.Managed == nil {
		return nil
	}
	now, err := x.catalog.Table(ctx, read.Database, read.Name)
	if err == nil && (now.Managed == nil || now.Managed.Snapshot != read.Managed.Snapshot || !now.Modified.Equal(read.Modified)) {
		err = catalog.Conflict.New("Another commit changed %s while this statement read it. Run it again.", sqlerr.Quote(read.Database, read.Name))
	}
	return err
}

func definedColumn(c syntax.ColumnDefinition) source.Column {
	return source.Column{Name: c.Name, Type: c.Type, NotNull: c.NotNull, Comment: c.Comment}
}
