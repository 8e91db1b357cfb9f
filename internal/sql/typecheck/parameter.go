package typecheck

import (
	"strings"

	"github.com/inari/inari/internal/sql/plan"
	"github.com/inari/inari/internal/sql/sqlerr"
	"github.com/inari/inari/internal/sql/syntax"
	"github.com/inari/inari/internal/sql/types"
)

var errHiddenParameter = sqlerr.Class{Name: "AMBIGUOUS_COLUMN_OR_PARAMETER", State: "42702"}

func (c *checker) parameter(name string) *plan.Expr {
	p, ok := c.Params[strings.ToLower(name)]
	if !ok && c.Wanted != nil {
		unknown := *plan.NullOf(types.Type{})
		unknown.Parameter = name
		return &unknown
	} else if !ok {
		fail(sqlerr.Unbound, "No value was given for the parameter %s.", sqlerr.Quote(name))
	}
	return c.Cast(c.Literal(p.Value), p.Type, false)
}

// noteHidden takes a name that has resolved to a column.
func (c *checker) noteHidden(n *syntax.Name) {
	if len(c.Params) == 0 || len(n.Parts) > 1 {
		return
	}
	if _, ok := c.Params[strings.ToLower(n.Parts[0])]; ok {
		c.hidden = append(c.hidden, n.Parts[0])
	}
}

// checkHidden refuses "WHERE t.url = url" if url is a parameter too, since it would match
// every row. A query that writes :url somewhere has told the two apart.
func (c *checker) checkHidden() {
	for _, name := range c.hidden {
		if !c.marked[strings.ToLower(name)] {
			fail(errHiddenParameter, "%s is both a column and a parameter. Write the parameter as :%s.", sqlerr.Quote(name), name)
		}
	}
}

// wantInColumn gives the parameters in a column of VALUES the type of the table's column, whatever its other rows hold.
func (c *checker) wantInColumn(v *syntax.Values, column int, t types.Type) {
	for _, row := range v.Rows {
		if p, ok := row[column].(*syntax.Parameter); ok {
			delete(c.Wanted, p.Name)
			c.Want(p.Name, t)
		}
	}
}
