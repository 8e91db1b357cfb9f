package functions

import (
	"errors"
	"strings"

	"github.com/inari/inari/internal/sql/datetime"
	"github.com/inari/inari/internal/sql/native"
	"github.com/inari/inari/internal/sql/plan"
	"github.com/inari/inari/internal/sql/sqlerr"
	"github.com/inari/inari/internal/sql/syntax"
	"github.com/inari/inari/internal/sql/types"
)

// inGo calls a function of package native.
func inGo(t types.Type, name string, args ...*plan.Expr) *plan.Expr {
	template := goCall(name, "@*")
	switch t.Kind {
	case types.Boolean:
		template += " = 1"
	case types.Timestamp:
		template = "make_timestamptz(" + template + ")"
	case types.TimestampNTZ:
		template = "make_timestamp(" + template + ")"
	}
	return plan.SQL(t, template, args...)
}

// goCall is inGo as template text.
func goCall(name, args string) string {
	return string(native.Named(name).Gives) + "('" + name + "', " + args + ")"
}

// computedInGo builds a function that package native has under its name, which may start with try_.
func computedInGo(t types.Type) func(*call) *plan.Expr {
	return func(c *call) *plan.Expr { return inGo(t, strings.Replace(c.Name, "try_", native.Try, 1), c.Args...) }
}

// typeArgument tells a native function the type of its other arguments.
func typeArgument(t types.Type) *plan.Expr { return plan.String(syntax.SpellType(t)) }

func (b *Builder) zoneArgument(t types.Type) *plan.Expr {
	if t.Kind == types.TimestampNTZ {
		return plan.String("")
	}
	return plan.String(datetime.ZoneID(b.Zone))
}

// checked fails with err, which is nil or of type *sqlerr.Error.
func checked[T any](value T, err error) T {
	if fault, ok := errors.AsType[*sqlerr.Error](err); ok {
		panic(failure{fault})
	}
	return value
}
