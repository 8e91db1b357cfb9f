package functions

import (
	"fmt"

	"github.com/inari/inari/internal/sql/plan"
	"github.com/inari/inari/internal/sql/sqlerr"
	"github.com/inari/inari/internal/sql/types"
)

// This file holds what Env.Legacy changes.

// inANSIMode holds until restore is called.
func (b *Builder) inANSIMode() (restore func()) {
	legacy := b.Legacy
	b.Legacy = false
	return func() { b.Legacy = legacy }
}

func (b *Builder) strictCast(e *plan.Expr, to types.Type) *plan.Expr {
	defer b.inANSIMode()()
	return b.cast(e, to)
}

// failing is raise, for what gives NULL with ANSI mode off.
func (b *Builder) failing(class sqlerr.Class, message string, values ...string) string {
	if b.Legacy {
		return "NULL"
	}
	return raise(class, message, values...)
}

// wrapping computes integer arithmetic as Java does. template has %s for its first operand, and @1 for any second.
func wrapping(template string, operands ...*plan.Expr) *plan.Expr {
	t, wide := operands[0].Type, "BIGINT"
	if t.Kind == types.BigInt {
		wide = "HUGEINT"
	}
	return plan.SQL(t, wrapped(fmt.Sprintf(template, "CAST(@0 AS "+wide+")"), t.Bits()), operands...)
}

// signed applies a template that can overflow on the least integer, which has %s for e.
func (b *Builder) signed(template string, e *plan.Expr) *plan.Expr {
	if b.Legacy && e.Type.IsIntegral() {
		return wrapping(template, e)
	}
	return plan.SQL(e.Type, fmt.Sprintf(template, "@0"), e)
}

// legacyCast returns nil where the mode makes no difference. No cast fails in it but an interval's.
func (b *Builder) legacyCast(e *plan.Expr, to types.Type) *plan.Expr {
	switch from := e.Type; {
	case from.IsNested() || from.IsInterval() || to.IsInterval() || to.Kind == types.String || from.Kind == types.Null:
		return nil
	case from.Kind == types.Date && (to.IsNumeric() || to.Kind == types.Boolean):
		return plan.SQL(to, "CASE WHEN false AND @0 IS NULL THEN 0 END", e)
	case !Castable(from, to):
		Refuse("Casting %s to %s with ANSI mode off", from.SQL(), to.SQL())
	case !to.IsIntegral() || from.Kind == types.Boolean || from.Kind == types.Timestamp:
	case from.Kind == types.String:
		return plan.SQL(to, "TRY_CAST(regexp_replace("+picked(`([+-]?(?:\d+\.?|\.)\d*)`)+`, '^([+-]?)(\d*)\.\d*', '\10\2') AS @T)`, e)
	case from.IsFloating():
		return b.cast(saturated(e, types.Of(max(to.Kind, types.Int))), to)
	case from.Kind > to.Kind:
		return plan.SQL(to, wrapped("CAST(trunc(@0) AS HUGEINT)", to.Bits()), e)
	}
	return b.convert(e, to, true)
}

// castableInLegacy holds the casts that ANSI mode forbids.
func castableInLegacy(from, to types.Type) bool {
	return from.Kind == types.Date && to.IsNumeric() || (from.Kind == types.Date || from.Kind == types.Timestamp) && to.Kind == types.Boolean ||
		from.Kind == types.Boolean && to.Kind == types.Timestamp || from.IsIntegral() && to.Kind == types.Binary
}

// Wider returns the type in which values of x and y meet, by the rules of the session's mode.
func (b *Builder) Wider(x, y types.Type, promoteStrings bool) (types.Type, bool) {
	t, ok := ansiWider(x, y, promoteStrings)
	if ok && b.Legacy {
		t = legacyType(x, y, t)
		ok = t.Kind != types.String || !isBooleanOrBinary(x) && !isBooleanOrBinary(y)
	}
	return t, ok
}

// legacyType returns the type in which x and y meet, given the one in which they do in ANSI mode.
func legacyType(x, y, ansi types.Type) types.Type {
	switch {
	case x.Kind == types.Null || y.Kind == types.Null:
	case x.Kind == types.String || y.Kind == types.String:
		return tString
	case isFloatAndInteger(x, y):
		return types.Of(types.Float)
	case ansi.Kind == types.Array:
		return types.ArrayOf(legacyType(*x.Elem, *y.Elem, *ansi.Elem))
	case ansi.Kind == types.Map:
		return types.MapOf(legacyType(*x.Key, *y.Key, *ansi.Key), legacyType(*x.Elem, *y.Elem, *ansi.Elem))
	case ansi.Kind == types.Struct:
		fields := make([]types.Field, len(ansi.Fields))
		for i, f := range ansi.Fields {
			fields[i] = types.Field{Name: f.Name, Type: legacyType(x.Fields[i].Type, y.Fields[i].Type, f.Type)}
		}
		return types.StructOf(fields...)
	}
	return ansi
}

func isBooleanOrBinary(t types.Type) bool { return t.Kind == types.Boolean || t.Kind == types.Binary }

func isFloatAndInteger(x, y types.Type) bool {
	return x.Kind == types.Float && y.IsIntegral() || y.Kind == types.Float && x.IsIntegral()
}

// legacyOperand casts e, one side of an operator whose other side is of the type other.
func (b *Builder) legacyOperand(operator string, e *plan.Expr, other types.Type) *plan.Expr {
	comparing := operator == "=" || operator[0] == '<' || operator[0] == '>'
	switch isString := e.Type.Kind == types.String; {
	case isString && !comparing:
		return b.cast(e, tDouble)
	case isString && other.IsNumeric() && other.Kind != types.Decimal,
		e.Type.Kind == types.Boolean && other.IsNumeric() && (operator == "=" || operator == "<=>"),
		e.Type.IsIntegral() && other.Kind == types.Float && operator != "/":
		return b.cast(e, other)
	}
	return e
}

// legacyDecimalText follows Java's BigDecimal.toString, which writes 0.0000001 as 1E-7.
func (b *Builder) legacyDecimalText(plain *plan.Expr, scale int) *plan.Expr {
	return b.with(plain, func(s *plan.Expr) *plan.Expr {
		digits := plan.SQL(tString, "coalesce(nullif(ltrim(@0, '-0.'), ''), '0')", s)
		return plan.SQL(tString, `CASE WHEN regexp_matches(@0, '^-?0\.0{6}') THEN
			if(@0[1] = '-', '-', '') || rtrim(@1[1] || '.' || @1[2:], '.') || 'E' || (length(@1) - 1 - @2) ELSE @0 END`, s, digits, intOf(scale))
	})
}
