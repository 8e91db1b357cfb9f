package functions

import (
	"fmt"

	"github.com/inari/inari/internal/sql/plan"
	"github.com/inari/inari/internal/sql/types"
)

// Cast is CAST, or with try TRY_CAST, which gives NULL for a value that does not convert.
func (b *Builder) Cast(e *plan.Expr, to types.Type, try bool) *plan.Expr {
	checkType(to)
	if !Castable(e.Type, to) && (!b.Legacy || try || !castableInLegacy(e.Type, to)) {
		subclass := "CAST_WITHOUT_SUGGESTION"
		if e.Type.IsNumeric() && to.Kind == types.Date || e.Type.Kind == types.Date && to.IsNumeric() {
			subclass = "CAST_WITH_FUNC_SUGGESTION"
		}
		Fail(Mismatch(subclass), "Cannot cast %s to %s.", e.Type.SQL(), to.SQL())
	}
	if e.Written && e.Type.Equal(to) {
		return plan.ConstantOf(to, e.Text)
	}
	return b.convert(e, to, try)
}

// Castable reports whether ANSI mode has a CAST from one type to another.
func Castable(from, to types.Type) bool {
	either := func(f func(a, b types.Type) bool) bool { return f(from, to) || f(to, from) }
	switch {
	case from.Kind == types.Null || to.Kind == types.String:
		return true
	case from.IsNested() || to.IsNested():
		if from.Kind != to.Kind || len(from.Fields) != len(to.Fields) {
			return false
		}
		for i, f := range from.Fields {
			if !Castable(f.Type, to.Fields[i].Type) {
				return false
			}
		}
		return (from.Key == nil || Castable(*from.Key, *to.Key)) && (from.Elem == nil || Castable(*from.Elem, *to.Elem))
	case from.Kind == types.String:
		return to.Kind != types.Null
	}
	return assignable(from, to) || either(func(number, other types.Type) bool {
		return number.IsNumeric() && (other.Kind == types.Boolean || other.Kind == types.Timestamp ||
			other.IsInterval() && !number.IsFloating())
	})
}

// cast converts between types that are known to be castable.
func (b *Builder) cast(e *plan.Expr, to types.Type) *plan.Expr { return b.convert(e, to, false) }

func (b *Builder) convert(e *plan.Expr, to types.Type, try bool) *plan.Expr {
	from := e.Type
	if from.Equal(to) {
		return e
	}
	if e.Kind == plan.Null {
		b.Want(e.Parameter, to)
		return plan.NullOf(to)
	}
	if folded := b.foldCast(e, to); folded != nil {
		return folded
	}
	if b.Legacy && !try {
		if lenient := b.legacyCast(e, to); lenient != nil {
			return lenient
		}
	}
	switch {
	case from.Kind == types.Null:
		// It is still computed, for it may be an aggregate or raise an error.
		return plan.SQL(to, "CASE WHEN @0 IS NOT NULL THEN error('') END", e)
	case to.Kind == types.String:
		return b.text(e)
	case from.Kind == types.String:
		return b.parse(e, to, try)
	case from.IsNested():
		return b.convertNested(e, to, try)
	case from.IsDatetime() && to.IsDatetime():
		return b.convertDatetime(e, to)
	case from.IsInterval() || to.IsInterval():
		return b.convertInterval(e, to, try)
	case from.Kind == types.Timestamp:
		return b.secondsSinceEpoch(e, to, try)
	case to.Kind == types.Timestamp:
		return b.timestampOfSeconds(e, try)
	case to.Kind == types.Boolean:
		return plan.SQL(to, "@0 <> 0", e)
	}
	return b.convertNumber(e, to, try)
}

// exactInDouble is the most digits that any double holds exactly.
const exactInDouble = 15

func (b *Builder) convertNumber(e *plan.Expr, to types.Type, try bool) *plan.Expr {
	from, value := e.Type, "@0"
	switch {
	case to.IsIntegral() && from.Kind >= types.Decimal:
		value = "trunc(@0)"
	case to.Kind == types.Decimal && from.IsFloating():
		// Spark rounds the shortest digits of the double, not its exact value.
		e, value = b.cast(e, tDouble), "CASE WHEN isfinite(@0) THEN CAST(@0 AS VARCHAR) END"
	case from.Kind == types.Decimal && (to.Kind == types.Float || to.Kind == types.Double && from.Precision > exactInDouble):
		value = "CAST(@0 AS VARCHAR)"
	case from.Kind == types.Double && to.Kind == types.Float:
		value = "coalesce(TRY_CAST(@0 AS FLOAT), CAST(@0 * 'inf'::DOUBLE AS FLOAT))"
	}
	if try {
		value = "TRY_CAST(" + value + " AS @T)"
	}
	return plan.SQL(to, value, e)
}

func (b *Builder) convertDatetime(e *plan.Expr, to types.Type) *plan.Expr {
	if e.Type.Kind == types.Timestamp {
		e = wallIn(e, b.Zone)
	}
	switch to.Kind {
	case e.Type.Kind:
		return e
	case types.Timestamp:
		return instantIn(b.cast(e, tWall), b.Zone)
	}
	return plan.SQL(to, "@0", e)
}

func (b *Builder) secondsSinceEpoch(e *plan.Expr, to types.Type, try bool) *plan.Expr {
	if to.IsIntegral() {
		return b.convert(floorDivide(micros(e), 1_000_000), to, try)
	}
	return b.convert(plan.SQL(tDouble, "epoch_us(@0) / 1e6", e), to, try)
}

func (b *Builder) timestampOfSeconds(e *plan.Expr, try bool) *plan.Expr {
	template := "make_timestamptz(CAST(trunc(@0 * 1000000) AS BIGINT))"
	switch {
	case e.Type.IsIntegral():
		e, template = b.cast(e, tBigInt), "make_timestamptz(@0 * 1000000)"
	case e.Type.IsFloating():
		e = b.cast(e, tDouble)
	default:
		e = b.cast(e, types.DecimalOf(types.MaxPrecision, min(e.Type.Scale, 19)))
	}
	if try {
		template = "TRY(" + template + ")"
	}
	return plan.SQL(tTimestamp, template, e)
}

// convertInterval counts an interval in its smallest field.
func (b *Builder) convertInterval(e *plan.Expr, to types.Type, try bool) *plan.Expr {
	from := e.Type
	switch {
	case from.Kind == to.Kind && to.To >= from.To:
		return plan.SQL(to, "@0", e)
	case from.Kind == to.Kind:
		return plan.SQL(to, fmt.Sprintf("@0 // %d * %[1]d", to.To.Size()), e)
	case from.To == types.Second && to.Kind == types.Decimal:
		return b.convert(scaled(e, types.DecimalOf(19, 6)), to, try)
	case from.IsInterval():
		return b.convert(plan.SQL(tBigInt, fmt.Sprintf("@0 // %d", from.To.Size()), e), to, try)
	}
	template := fmt.Sprintf("CAST(CAST(@0 AS DECIMAL(38, %d)) * %d AS @T)", from.Scale, to.To.Size())
	if from.Scale > 0 && to.To != types.Second {
		Refuse("Casting %s to %s", from.SQL(), to.SQL())
	}
	if try {
		template = "TRY(" + template + ")"
	}
	return plan.SQL(to, template, e)
}

func (b *Builder) convertNested(e *plan.Expr, to types.Type, try bool) *plan.Expr {
	switch to.Kind {
	case types.Array:
		return b.each(e, func(element *plan.Expr) *plan.Expr { return b.convert(element, *to.Elem, try) })
	case types.Map:
		if try && !e.Type.Key.Equal(*to.Key) {
			Refuse("TRY_CAST of a map's keys")
		}
		return mapOfEntries(b.convert(entries(e), entriesType(to), try))
	}
	// DuckDB would match the fields by name.
	return b.remade(e, func(fields []*plan.Expr) *plan.Expr {
		values := make([]*plan.Expr, len(to.Fields))
		for i, f := range to.Fields {
			values[i] = b.convert(fields[i], f.Type, try)
		}
		return Row(to, values)
	})
}

func conversionFunctions() entriesByName {
	family := entriesByName{
		"typeof": {takes: takes(anything), build: func(c *call) *plan.Expr {
			name := plan.String(c.Args[0].Type.String())
			if c.Args[0].Has(plan.HasAggregate) {
				// The query still aggregates.
				return plan.SQL(tString, "CASE WHEN false AND @0 IS NULL THEN NULL ELSE @1 END", c.Args[0], name)
			}
			return name
		}},
	}
	for name, t := range Conversions {
		family[name] = function{takes: takes(anything), shown: "%s",
			build: func(c *call) *plan.Expr { return c.Cast(c.Args[0], t, false) }}
	}
	return family
}

// Conversions are the functions that are a CAST by another spelling.
var Conversions = map[string]types.Type{
	"boolean": tBoolean, "tinyint": tTinyInt, "smallint": types.Of(types.SmallInt), "int": tInt, "bigint": tBigInt,
	"float": types.Of(types.Float), "double": tDouble, "decimal": types.DecimalOf(10, 0),
	"string": tString, "binary": tBinary, "date": tDate, "timestamp": tTimestamp,
}
