package functions

import (
	"strings"

	"github.com/inari/inari/internal/sql/plan"
	"github.com/inari/inari/internal/sql/sqlerr"
	"github.com/inari/inari/internal/sql/types"
)

// Rows is what a generator makes of one input row: a row for each element of List.
type Rows struct {
	List *plan.Expr
	// Spread says that the elements are structs whose fields are the columns.
	// Otherwise each is the one column, "col".
	Spread bool
}

// Generate returns a generator's rows. With outer, there is a row of NULLs where there would be none.
func (b *Builder) Generate(raw Call, outer bool) Rows {
	f := lookUp(raw.Name)
	rows := f.rows(b.prepare(f, raw))
	if outer || strings.HasSuffix(raw.Name, "_outer") {
		rows.List = plan.SQL(rows.List.Type, "CASE WHEN len(@0) > 0 THEN @0 ELSE [NULL] END", rows.List)
	}
	return rows
}

func generatorFunctions() entriesByName {
	return entriesByName{
		"explode explode_outer": {takes: takes(collection), rows: func(c *call) Rows {
			if c.Args[0].Type.Kind == types.Map {
				return Rows{entries(c.Args[0]), true}
			}
			return Rows{List: c.Args[0]}
		}},
		"posexplode posexplode_outer": {takes: takes(collection), rows: withPositions},
		"stack":                       {takes: takes(integer.literal(), anything, anything.many()), rows: stack},
		"json_tuple": {takes: takes(onlyText, onlyText, onlyText.many()), rows: func(c *call) Rows {
			row := c.with(inGo(tTexts, c.Name, c.Args...), func(values *plan.Expr) *plan.Expr {
				return numbered("c", len(c.Args)-1, func(i int) *plan.Expr { return plan.SQL(tString, "list_extract(@0, @1)", values, intOf(i+1)) })
			})
			return Rows{c.arrayOf([]*plan.Expr{row}), true}
		}},
		"inline inline_outer": {takes: takes(array), rows: func(c *call) Rows {
			if t := c.Args[0].Type; t.Elem.Kind != types.Struct {
				Fail(Mismatch("UNEXPECTED_INPUT_TYPE"), "`inline` takes an array of structs, not %s.", t.SQL())
			}
			return Rows{c.Args[0], true}
		}},
	}
}

func withPositions(c *call) Rows {
	list, isMap := c.Args[0], c.Args[0].Type.Kind == types.Map
	if isMap {
		list = entries(list)
	}
	return Rows{c.eachWithIndex(list, func(element, index *plan.Expr) *plan.Expr {
		if isMap {
			return structOf([]string{"pos", "key", "value"}, []*plan.Expr{index, FieldAt(element, 0), FieldAt(element, 1)})
		}
		return structOf([]string{"pos", "col"}, []*plan.Expr{index, element})
	}), true}
}

// stack deals its values into rows, and pads the last with NULLs.
func stack(c *call) Rows {
	c.positive(0)
	count, values := c.count(0), c.Args[1:]
	width := (len(values) + count - 1) / count
	if count*width > maxTypeParts {
		Fail(sqlerr.LimitExceeded, "`stack` would make more than %d values of each row.", maxTypeParts)
	}
	columns := make([]types.Type, width)
	for i, v := range values {
		if t := &columns[i%width]; t.Kind == types.Null {
			*t = v.Type
		} else if v.Type.Kind != types.Null && !v.Type.Equal(*t) {
			Fail(Mismatch("STACK_COLUMN_DIFF_TYPES"), "Column %d of `stack` holds both %s and %s.", i%width+1, t.SQL(), v.Type.SQL())
		}
	}
	rows := make([]*plan.Expr, count)
	for row := range rows {
		rows[row] = numbered("col", width, func(i int) *plan.Expr {
			if at := row*width + i; at < len(values) {
				return c.cast(values[at], columns[i])
			}
			return plan.NullOf(columns[i])
		})
	}
	return Rows{c.arrayOf(rows), true}
}
