package typecheck

import (
	"slices"
	"strings"

	"github.com/inari/inari/internal/sql/functions"
	"github.com/inari/inari/internal/sql/plan"
	"github.com/inari/inari/internal/sql/source"
	"github.com/inari/inari/internal/sql/sqlerr"
	"github.com/inari/inari/internal/sql/syntax"
	"github.com/inari/inari/internal/sql/types"
)

var errAssignments = functions.Mismatch("INVALID_ROW_LEVEL_OPERATION_ASSIGNMENTS")

// assignment is a value for what path names within some column. An empty path is the whole.
type assignment struct {
	path  []string
	value *plan.Expr
}

// newRow returns each column's value after an action that updates or inserts.
func (c *changer) newRow(a syntax.Action) []*plan.Expr {
	byColumn := make([][]assignment, len(c.target))
	if a.Set == nil {
		for i, column := range c.table.Columns {
			value := c.whole(&syntax.Name{Parts: []string{column.Name}, Quoted: true}, c.sees(syntax.NotMatched))
			byColumn[i] = []assignment{{value: value}}
		}
	}
	for _, set := range a.Set {
		f, used := find(c.target, set.Column.Parts, errAmbiguous)
		if f == nil {
			fail(errNoColumn, "The column %s cannot be resolved.%s", sqlerr.Quote(set.Column.Parts...), suggestField(set.Column.Parts, c.target))
		}
		path := set.Column.Parts[used:]
		if len(path) > 0 && a.When == syntax.NotMatched {
			fail(errAssignments, "INSERT takes whole columns, and %s is part of one.", sqlerr.Quote(set.Column.Parts...))
		}
		i := source.FindColumn(c.table.Managed.Schema, f.name)
		byColumn[i] = append(byColumn[i], assignment{path, c.assignedValue(set.Value, c.sees(a.When))})
	}
	row := make([]*plan.Expr, len(c.target))
	for i, column := range c.table.Managed.Schema {
		if a.When != syntax.NotMatched && byColumn[i] != nil {
			c.checkUpdatable(i)
		}
		if a.When == syntax.NotMatched && byColumn[i] == nil {
			row[i] = omitted(column)
		} else {
			row[i] = c.assigned(plan.Ref(c.stored[i]), column, byColumn[i], nil)
		}
	}
	return row
}

func suggestField(name []string, fields []field) string {
	names := make([]string, len(fields))
	for i, f := range fields {
		names[i] = f.name
	}
	return sqlerr.Suggest(name[len(name)-1], names)
}

func (c *changer) assignedValue(e syntax.Expr, s *scope) *plan.Expr {
	if syntax.IsDefault(e) {
		if f, _ := s.find([]string{"default"}); f == nil {
			e = &syntax.Literal{}
		}
	}
	return forbid(c.whole(e, s), overRows, errMisplaced, "an assignment")
}

// assigned returns old, a value of column, after assignments to it or to its fields.
func (c *changer) assigned(old *plan.Expr, column source.Column, set []assignment, parents []string) *plan.Expr {
	path := append(slices.Clip(parents), column.Name)
	switch whole := slices.ContainsFunc(set, func(a assignment) bool { return len(a.path) == 0 }); {
	case len(set) == 0:
		return old
	case whole && len(set) > 1:
		fail(errAssignments, "There are several assignments to %s.", sqlerr.Quote(path...))
	case whole:
		return c.Store(set[0].value, column, functions.ByName, parents...)
	case column.Type.Kind != types.Struct:
		fail(errAssignments, "Only a struct's parts can be assigned to, and %s is %s.", sqlerr.Quote(path...), column.Type.SQL())
	}
	byField := map[string][]assignment{}
	for _, a := range set {
		c.Field(old, a.path[0]) // fails if there is none
		name := strings.ToLower(a.path[0])
		byField[name] = append(byField[name], assignment{a.path[1:], a.value})
	}
	values := make([]*plan.Expr, len(column.Parts))
	for i, part := range column.Parts {
		values[i] = c.assigned(functions.FieldAt(old, i), part, byField[strings.ToLower(part.Name)], path)
	}
	return functions.Row(column.Type, values)
}
