package typecheck

import (
	"slices"
	"strconv"

	"github.com/inari/inari/internal/sql/bind"
	"github.com/inari/inari/internal/sql/functions"
	"github.com/inari/inari/internal/sql/plan"
	"github.com/inari/inari/internal/sql/sqlerr"
	"github.com/inari/inari/internal/sql/syntax"
	"github.com/inari/inari/internal/sql/types"
)

var (
	errAliasCount    = sqlerr.Class{Name: "ASSIGNMENT_ARITY_MISMATCH", State: "42802"}
	errRowLength     = sqlerr.Class{Name: "INVALID_INLINE_TABLE.NUM_COLUMNS_MISMATCH", State: "42000"}
	errRowTypes      = sqlerr.Class{Name: "INVALID_INLINE_TABLE.INCOMPATIBLE_TYPES_IN_INLINE_TABLE", State: "42000"}
	errRowExpression = sqlerr.Class{Name: "INVALID_INLINE_TABLE.CANNOT_EVALUATE_EXPRESSION_IN_INLINE_TABLE", State: "42000"}
	errTableFunction = sqlerr.Class{Name: "UNRESOLVABLE_TABLE_VALUED_FUNCTION", State: "42883"}
	errRangeArgs     = sqlerr.Class{Name: "WRONG_NUM_ARGS.WITHOUT_SUGGESTION", State: "42605"}
	errRangeStep     = sqlerr.Class{Name: "FAILED_FUNCTION_CALL", State: "38000"}
)

// relation checks an item of FROM. left is what a LATERAL item may read beside outer.
func (c *checker) relation(r syntax.Relation, outer *scope, left []field) (plan.Relation, []field) {
	sees := func(lateral bool) *scope {
		if lateral {
			return &scope{fields: left, outer: outer}
		}
		return outer
	}
	switch r := r.(type) {
	case nil:
		return nil, nil
	case *syntax.TableName:
		table, fields := c.table(c.targets[r], r.Parts[len(r.Parts)-1])
		return table, renamed(fields, r.Alias)
	case *syntax.Derived:
		q := c.query(r.Query, sees(r.Lateral))
		return q.Relation, renamed(q.fields(), r.Alias)
	case *syntax.Values:
		v := c.values(r, outer)
		return v.Relation, renamed(v.fields(), syntax.TableAlias{Name: r.Alias.Name})
	case *syntax.TableFunction:
		table, fields := c.tableFunction(r.Call, &scope{outer: sees(r.Lateral)})
		return table, renamed(fields, r.Alias)
	case *syntax.LateralView:
		input, fields := c.relation(r.Input, outer, left)
		unnest, made := c.generate(r.Call, r.Outer, &scope{fields: fields, outer: outer})
		unnest.From = input
		forbid(unnest.List, overRows, errMisplaced, "LATERAL VIEW")
		return unnest, slices.Concat(fields, renamed(made, r.Alias))
	case *syntax.Join:
		return c.join(r, outer)
	case *syntax.Pivot:
		return c.pivot(r, outer)
	case *syntax.Unpivot:
		return c.unpivot(r, outer)
	}
	refuse("A table of the form %T", r)
	return nil, nil
}

func renamed(fields []field, alias syntax.TableAlias) []field {
	if len(alias.Columns) > 0 && len(alias.Columns) != len(fields) {
		fail(errAliasCount, "There are %d aliases for %d columns.", len(alias.Columns), len(fields))
	}
	for i := range fields {
		if alias.Name != "" {
			fields[i].qualifier = []string{alias.Name}
		}
		if len(alias.Columns) > 0 {
			fields[i].name = alias.Columns[i]
		}
	}
	return fields
}

func (c *checker) table(target bind.Target, name string) (plan.Relation, []field) {
	var d *definition
	qualifier := []string{name}
	switch {
	case target.Guard != nil:
		r := c.guardedScan(target.Table, target.Guard)
		return r.Relation, r.fields("spark_catalog", target.Table.Database, target.Table.Name)
	case target.Table != nil:
		t := target.Table
		r := result{columns: c.columns(t.Columns)}
		return &plan.Scan{Table: t, Columns: r.columns}, r.fields("spark_catalog", t.Database, t.Name)
	case target.View != nil:
		if d = c.view(target.View); target.View.Home != "" {
			qualifier = []string{"spark_catalog", target.View.Home, name}
		}
	default:
		d = c.shared[target.CTE]
	}
	r := result{columns: c.columns(d.columns)}
	read := &plan.Read{Shared: d.shared, Columns: r.columns}
	if d.shared.Recursive {
		read.Columns = append(read.Columns, c.column("level", tInt))
	}
	return read, r.fields(qualifier...)
}

// view checks a view once, in the time zone that it was written in.
func (c *checker) view(v *bind.View) *definition {
	if d := c.shared[v]; d != nil {
		return d
	}
	session := c.Builder
	c.Builder = &functions.Builder{Env: session.Env}
	c.Params, c.Legacy = nil, v.Legacy
	if v.Zone != nil {
		c.Zone = v.Zone
	}
	var r result
	if v.Sealed {
		r = c.sealedView(v)
	} else {
		r = c.query(v.Query, nil)
	}
	d := c.define(v, r, v.Columns)
	c.Builder, c.views = session, append(c.views, d.shared)
	return d
}

func (c *checker) values(v *syntax.Values, outer *scope) result {
	s := &scope{outer: outer}
	common := make([]types.Field, len(v.Rows[0]))
	rows := make([][]*plan.Expr, len(v.Rows))
	for i, written := range v.Rows {
		if len(written) != len(common) {
			fail(errRowLength, "Row %d of VALUES has %d columns, but the first has %d.", i+1, len(written), len(common))
		}
		for j, cell := range written {
			e := c.whole(cell, s)
			if e.Has(overRows) {
				fail(errRowExpression, "VALUES cannot hold an aggregate or window function.")
			}
			t, ok := c.Wider(common[j].Type, e.Type, false)
			if !ok {
				fail(errRowTypes, "Column %d of VALUES holds both %s and %s.", j+1, common[j].Type.SQL(), e.Type.SQL())
			}
			common[j].Type, rows[i] = t, append(rows[i], e)
		}
	}
	if len(v.Alias.Columns) > 0 && len(v.Alias.Columns) != len(common) {
		fail(errRowLength, "VALUES has %d columns, but %d aliases.", len(common), len(v.Alias.Columns))
	}
	for j := range common {
		if common[j].Name = "col" + strconv.Itoa(j+1); len(v.Alias.Columns) > 0 {
			common[j].Name = v.Alias.Columns[j]
		}
		for _, row := range rows {
			row[j] = c.Cast(row[j], common[j].Type, false)
		}
	}
	columns := c.columns(common)
	return result{Relation: &plan.Values{Rows: rows, Columns: columns}, columns: columns}
}

func (c *checker) tableFunction(call *syntax.Call, s *scope) (plan.Relation, []field) {
	if call.Name == "range" {
		return c.rangeTable(call)
	}
	if !functions.IsSparks(call.Name) {
		fail(errTableFunction, "Could not resolve %s to a table-valued function.", sqlerr.Quote(call.Name))
	}
	unnest, fields := c.generate(call, false, s)
	forbid(unnest.List, overRows, errMisplaced, "FROM")
	return unnest, fields
}

func (c *checker) rangeTable(call *syntax.Call) (plan.Relation, []field) {
	const most = 4 // the last is a number of partitions, which does not matter here
	if len(call.Args) == 0 || len(call.Args) > most {
		fail(errRangeArgs, "`range` takes 1 to %d arguments, but got %d.", most, len(call.Args))
	}
	bounds := [most]int64{0, 0, 1}
	for i, arg := range call.Args {
		n, ok := c.Cast(c.whole(arg, &scope{}), tBigInt, false).Int()
		if !ok {
			refuse("Anything but plain arithmetic on integer literals in `range`")
		}
		bounds[i] = n
	}
	if len(call.Args) == 1 {
		bounds[0], bounds[1] = 0, bounds[0]
	}
	if bounds[2] == 0 {
		fail(errRangeStep, "The step of `range` cannot be 0.")
	}
	id := c.column("id", tBigInt)
	return &plan.Range{Start: bounds[0], End: bounds[1], Step: bounds[2], Column: id}, result{columns: []*plan.Column{id}}.fields()
}

// generate returns a generator's Unnest, which has no input yet, and the columns it adds.
func (c *checker) generate(call *syntax.Call, outer bool, s *scope) (*plan.Unnest, []field) {
	if functions.KindOf(call.Name) != functions.Generator {
		fail(errTableFunction, "The function %s makes no rows.", sqlerr.Quote(call.Name))
	}
	rows := c.Generate(c.call(call, s), outer)
	if rows.List.Has(plan.HasWindow) {
		refuse("A window function inside a generator")
	}
	c.terms += rows.List.Size
	c.checkSize(c.terms)
	unnest := &plan.Unnest{List: rows.List, Column: c.column("col", *rows.List.Type.Elem)}
	element := plan.Ref(unnest.Column)
	if !rows.Spread {
		return unnest, []field{{name: "col", value: element}}
	}
	return unnest, structFields(element)
}
