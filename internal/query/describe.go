package query

import (
	"cmp"
	"context"
	"strconv"
	"strings"

	"github.com/inari/inari/internal/catalog"
	"github.com/inari/inari/internal/policy"
	"github.com/inari/inari/internal/session"
	"github.com/inari/inari/internal/sql/functions"
	"github.com/inari/inari/internal/sql/source"
	"github.com/inari/inari/internal/sql/sqlerr"
	"github.com/inari/inari/internal/sql/syntax"
)

var (
	errNoColumn   = sqlerr.Class{Name: "COLUMN_NOT_FOUND", State: "42703"}
	errNoFunction = sqlerr.Class{Name: "UNRESOLVED_ROUTINE", State: "42883"}
)

func describeColumns(columns []source.Column) *answer {
	a := newAnswer(text("col_name"), text("data_type"), text("comment"))
	for _, c := range columns {
		if c.Comment == "" {
			a.add(c.Name, c.Type.String())
		} else {
			a.add(c.Name, c.Type.String(), c.Comment)
		}
	}
	return a
}

// describeTable with hiveOnly gives no heading that Hive lacks, unless the statement says
// EXTENDED: SQLAlchemy would take "# Partitioning" for a column.
func (x *execution) describeTable(ctx context.Context, s *syntax.DescribeTable, hiveOnly bool) (*session.Result, error) {
	r, err := x.relation(ctx, s.Table)
	if err != nil {
		return nil, err
	}
	if s.Column != nil {
		return describeColumn(r, s)
	}
	a := describeColumns(r.Schema)
	switch columns := r.partitionColumns(); {
	case len(columns) < len(r.Partitioning) && (s.Extended || !hiveOnly):
		a.add("", "", "")
		a.add("# Partitioning", "", "")
		for i, f := range r.Partitioning {
			a.add("Part "+strconv.Itoa(i), spellPartitionField(f), "")
		}
	case len(columns) > 0:
		a.add("# Partition Information", "", "")
		a.add("# col_name", "data_type", "comment")
		a.rows = append(a.rows, describeColumns(columns).rows...)
	}
	if s.Extended && r.temporary == nil {
		a.add("", "", "")
		a.add("# Detailed Table Information", "", "")
		x.addViewText(ctx, r)
		for _, d := range r.details() {
			a.add(d.key, d.value, "")
		}
	}
	return a.result()
}

func describeColumn(r *relation, s *syntax.DescribeTable) (*session.Result, error) {
	name := s.Column
	if len(name) == 2 && strings.EqualFold(name[0], r.name) {
		name = name[1:]
	}
	i := source.FindColumn(r.Schema, name[0])
	switch {
	case i < 0:
		return nil, errNoColumn.New("The column %s cannot be found.%s", sqlerr.Quote(name...), sqlerr.Suggest(name[0], r.columnNames()))
	case len(name) > 1:
		return nil, sqlerr.Unsupported.New("DESCRIBE of the nested column %s is not supported.", sqlerr.Quote(name...))
	}
	a := newAnswer(text("info_name"), text("info_value"))
	a.add("col_name", r.Schema[i].Name)
	a.add("data_type", r.Schema[i].Type.String())
	a.add("comment", cmp.Or(r.Schema[i].Comment, "NULL"))
	if s.Extended {
		for _, statistic := range []string{"min", "max", "num_nulls", "distinct_count", "avg_col_len", "max_col_len", "histogram"} {
			a.add(statistic, "NULL")
		}
	}
	return a.result()
}

func (x *execution) describeQuery(ctx context.Context, q *syntax.Query) (*session.Result, error) {
	p, err := x.prepare(ctx, q, x.scope())
	if err != nil {
		return nil, err
	}
	return describeColumns(plainColumns(p.columns)).result()
}

func (x *execution) describeDatabase(ctx context.Context, s *syntax.DescribeDatabase) (*session.Result, error) {
	database, err := x.catalog.Database(ctx, s.Name...)
	if err != nil {
		return nil, err
	}
	properties, err := x.databaseProperties(ctx, database)
	if err != nil {
		return nil, err
	}
	a := newAnswer(text("info_name"), text("info_value"))
	a.add("Catalog Name", catalog.Name)
	a.add("Namespace Name", database)
	a.add("Comment", properties[syntax.CommentProperty])
	a.add("Location", "")
	a.add("Owner", ownerOf(x.access, policy.Database(database), properties))
	if s.Extended {
		pairs := join(visibleProperties(properties), ", ", func(d detail) string { return "(" + d.key + "," + d.value + ")" })
		if pairs != "" {
			pairs = "(" + pairs + ")"
		}
		a.add("Properties", pairs)
	}
	return a.result()
}

func describeFunction(name string) (*session.Result, error) {
	name = strings.ToLower(name)
	usage, ok := functions.Usage(name)
	if !ok {
		return nil, errNoFunction.New("Cannot resolve the function %s.%s", sqlerr.Quote(name), sqlerr.Suggest(name, functions.Names()))
	}
	return list("function_desc", []string{"Function: " + name, "Usage: " + usage})
}
