package typecheck

import (
	"slices"
	"strconv"
	"strings"

	"github.com/inari/inari/internal/sql/bind"
	"github.com/inari/inari/internal/sql/functions"
	"github.com/inari/inari/internal/sql/plan"
	"github.com/inari/inari/internal/sql/prune"
	"github.com/inari/inari/internal/sql/source"
	"github.com/inari/inari/internal/sql/sqlerr"
	"github.com/inari/inari/internal/sql/syntax"
	"github.com/inari/inari/internal/sql/types"
)

var (
	errTooFewValues   = sqlerr.Class{Name: "INSERT_COLUMN_ARITY_MISMATCH.NOT_ENOUGH_DATA_COLUMNS", State: "21S01"}
	errTooManyValues  = sqlerr.Class{Name: "INSERT_COLUMN_ARITY_MISMATCH.TOO_MANY_DATA_COLUMNS", State: "21S01"}
	errListedTwice    = sqlerr.Class{Name: "COLUMN_ALREADY_EXISTS", State: "42711"}
	errNotPartition   = sqlerr.Class{Name: "NON_PARTITION_COLUMN", State: "42000"}
	errPartitionTwice = sqlerr.Class{Name: "DUPLICATE_KEY", State: "23505"}
	errPartitionGiven = sqlerr.Class{Name: "STATIC_PARTITION_COLUMN_IN_INSERT_COLUMN_LIST", State: "42713"}
	errPartitionValue = sqlerr.Class{Name: "CAST_INVALID_INPUT", State: "22018"}
)

// Insert returns the rows that s writes to t, with the columns of t, and the filter that
// passes just the partitions for which s gives values. With datesAsStrings, a string in VALUES
// is cast to a date or timestamp column.
func Insert(b *bind.Bound, s *syntax.Insert, t *source.Table, env plan.Env, datesAsStrings bool) (_ *plan.Query, static source.Filter, err error) {
	defer functions.Catch(&err)
	c := newChecker(b, env)
	values := c.staticValues(s.Partition, t)
	for i, value := range values {
		if value == nil {
			continue
		}
		f, ok := prune.Exactly(i, value)
		if !ok {
			refuse("A static partition of type %s", value.Type.SQL())
		}
		static.Op, static.Operands = source.And, append(static.Operands, f)
	}

	r := c.query(s.Query, nil)
	rows, listed := s.Query.Body.(*syntax.Values)
	places, pairing := placeColumns(s, r.columns, values, t)
	for i, place := range places {
		if listed {
			c.wantInColumn(rows, i, t.Columns[place].Type)
		}
		values[place] = plan.Ref(r.columns[i])
		if to := t.Columns[place].Type; datesAsStrings && listed && to.IsDatetime() && values[place].Type.Kind == types.String {
			values[place] = c.Cast(values[place], to, false)
		}
	}
	out := &plan.Select{From: r.Relation}
	for i, column := range t.Managed.Schema {
		if values[i] == nil {
			values[i] = omitted(column)
		}
		out.Items = append(out.Items, c.item(column.Name, c.Store(values[i], column, pairing)))
	}
	return c.finish(c.admitted(selecting(out), t, b.Written)), static, nil
}

// omitted returns the value of a column that an insert leaves out.
func omitted(column source.Column) *plan.Expr {
	if column.NotNull {
		fail(functions.Unfit("CANNOT_FIND_DATA"), "Cannot find data for the column %s, which is NOT NULL.", sqlerr.Quote(column.Name))
	}
	return plan.NullOf(column.Type)
}

// staticValues returns, for each column of t, the constant that PARTITION gives it, or nil.
func (c *checker) staticValues(partition []syntax.PartitionColumn, t *source.Table) []*plan.Expr {
	values, seen := make([]*plan.Expr, len(t.Columns)), map[int]bool{}
	for _, p := range partition {
		i := source.FindColumn(t.Managed.Schema, p.Name)
		if i < 0 || !slices.ContainsFunc(t.Managed.Partitioning, func(f source.PartitionField) bool {
			return f.Transform == source.Identity && len(f.Column) == 1 && strings.EqualFold(f.Column[0], p.Name)
		}) {
			fail(errNotPartition, "PARTITION cannot name %s: the table is not partitioned by that column's own value.", sqlerr.Quote(p.Name))
		}
		if seen[i] {
			fail(errPartitionTwice, "PARTITION names %s twice.", sqlerr.Quote(p.Name))
		}
		if seen[i] = true; p.Value != nil {
			values[i] = c.staticValue(p.Value, t.Columns[i])
		}
	}
	return values
}

// staticValue reads the value as text, as Spark does.
func (c *checker) staticValue(written *syntax.Literal, column types.Field) *plan.Expr {
	value := c.Literal(written)
	if value.Kind != plan.Null && !value.Type.IsInterval() && (!value.Type.IsDatetime() || !column.Type.IsDatetime()) {
		value = plan.String(written.Text)
	}
	if truth, err := strconv.ParseBool(value.Text); err == nil && column.Type.Kind == types.Boolean {
		return plan.ConstantOf(column.Type, strconv.FormatBool(truth))
	}
	if value = c.Cast(value, column.Type, false); !value.IsConstant() && !column.Type.IsFloating() && column.Type.Kind != types.Binary {
		fail(errPartitionValue, "'%s' is not a value of %s, which is %s.", written.Text, sqlerr.Quote(column.Name), column.Type.SQL())
	}
	return value
}

// placeColumns returns the table's column for each of the query's.
func placeColumns(s *syntax.Insert, given []*plan.Column, static []*plan.Expr, t *source.Table) (places []int, pairing functions.Pairing) {
	place := func(name string, twice sqlerr.Class) bool {
		i := source.FindColumn(t.Managed.Schema, name)
		switch {
		case i < 0:
			return false
		case static[i] != nil:
			fail(errPartitionGiven, "The column %s already has a value in PARTITION.", sqlerr.Quote(name))
		case slices.Contains(places, i):
			fail(twice, "The column %s is given twice.", sqlerr.Quote(name))
		}
		places = append(places, i)
		return true
	}
	var names []string
	for i, column := range t.Columns {
		if static[i] == nil {
			names = append(names, column.Name)
		}
	}
	if s.ByName {
		for _, column := range given {
			if !place(column.Name, functions.Unfit("AMBIGUOUS_COLUMN_NAME")) {
				fail(functions.Unfit("EXTRA_COLUMNS"), "The table %s has no column %s.%s",
					sqlerr.Quote(t.Database, t.Name), sqlerr.Quote(column.Name), sqlerr.Suggest(column.Name, names))
			}
		}
		return places, functions.ByName
	}
	listed := names
	if s.Columns != nil {
		listed, pairing = s.Columns, functions.ByList
	}
	for _, name := range listed {
		if !place(name, errListedTwice) {
			fail(errNoColumn, "The table %s has no column %s.%s", sqlerr.Quote(t.Database, t.Name), sqlerr.Quote(name), sqlerr.Suggest(name, names))
		}
	}
	if len(given) != len(places) {
		class := errTooFewValues
		if len(given) > len(places) {
			class = errTooManyValues
		}
		fail(class, "Cannot write to %s: the data has %d columns, for these %d: %s.", sqlerr.Quote(t.Database, t.Name), len(given), len(places), strings.Join(listed, ", "))
	}
	return places, pairing
}
