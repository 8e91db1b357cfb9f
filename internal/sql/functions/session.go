package functions

import (
	"strings"

	"github.com/inari/inari/internal/sql/datetime"
	"github.com/inari/inari/internal/sql/plan"
	"github.com/inari/inari/internal/sql/syntax"
)

// sparkVersion is the release whose answers are given, with the place of its revision left zero.
var sparkVersion = syntax.DialectVersion + " " + strings.Repeat("0", 40)

func sessionFunctions() entriesByName {
	constant := func(value func(*call) string) func(*call) *plan.Expr {
		return func(c *call) *plan.Expr { return plan.String(value(c)) }
	}
	return entriesByName{
		"current_user user session_user":  {build: constant(func(c *call) string { return c.User })},
		"current_database current_schema": {build: constant(func(c *call) string { return c.Database }), shown: "current_schema()"},
		"current_catalog":                 {build: constant(func(*call) string { return "spark_catalog" })},
		"current_timezone":                {build: constant(func(c *call) string { return datetime.ZoneID(c.Zone) })},
		"version":                         {build: constant(func(*call) string { return sparkVersion })},
		"current_timestamp now":           {build: func(c *call) *plan.Expr { return c.now() }},
		"current_date curdate":            {build: func(c *call) *plan.Expr { return c.cast(c.now(), tDate) }, shown: "current_date()"},
		"localtimestamp":                  {build: func(c *call) *plan.Expr { return c.cast(c.now(), tWall) }},
	}
}

func (b *Builder) now() *plan.Expr { return plan.Integer(tTimestamp, b.Now.UnixMicro()) }
