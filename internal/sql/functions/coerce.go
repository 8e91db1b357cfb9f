package functions

import (
	"strconv"
	"strings"

	"github.com/inari/inari/internal/sql/plan"
	"github.com/inari/inari/internal/sql/types"
)

// ansiWider returns the type in which values of a and b meet, by Spark's ANSI rules.
// Some contexts let a string take the other side's type, and some do not.
func ansiWider(a, b types.Type, promoteStrings bool) (types.Type, bool) {
	switch {
	case b.Kind == types.Null || a.Equal(b):
		return a, true
	case a.Kind == types.Null:
		return b, true
	case a.IsNumeric() && b.IsNumeric():
		return widerNumber(a, b), true
	case a.IsDatetime() && b.IsDatetime():
		return types.Of(max(a.Kind, b.Kind)), true
	case a.Kind == types.String && promoteStrings:
		return promoted(b)
	case b.Kind == types.String && promoteStrings:
		return promoted(a)
	case a.Kind != b.Kind:
		return a, false
	case a.IsInterval():
		return types.IntervalOf(min(a.From, b.From), max(a.To, b.To)), true
	}
	return widerNested(a, b, func(a, b types.Type) (types.Type, bool) { return ansiWider(a, b, promoteStrings) })
}

// tightest is the rule of most functions of arrays and maps. It is the same with ANSI mode on and off,
// and makes no new type of decimal.
func tightest(a, b types.Type) (types.Type, bool) {
	t, ok := ansiWider(a, b, false)
	switch {
	case !ok || a.Kind == types.Null || b.Kind == types.Null:
	case t.IsNested():
		return widerNested(a, b, tightest)
	case isFloatAndInteger(a, b):
		t = types.Of(types.Float)
	case a.Kind == types.Decimal || b.Kind == types.Decimal:
		ok = a.Equal(b) || a.IsIntegral() && t.Equal(b) || b.IsIntegral() && t.Equal(a)
	}
	return t, ok
}

func widerNumber(a, b types.Type) types.Type {
	switch {
	case a.IsFloating() || b.IsFloating():
		return tDouble
	case a.IsIntegral() && b.IsIntegral():
		return types.Of(max(a.Kind, b.Kind))
	}
	a, b = asDecimal(a), asDecimal(b)
	whole := max(a.Precision-a.Scale, b.Precision-b.Scale)
	scale := min(max(a.Scale, b.Scale), types.MaxPrecision-whole)
	return types.DecimalOf(whole+scale, scale)
}

// promoted returns the type in which a string meets t.
func promoted(t types.Type) (types.Type, bool) {
	switch {
	case t.IsIntegral():
		return tBigInt, true
	case t.IsNumeric():
		return tDouble, true
	}
	return t, t.Kind <= types.Timestamp
}

func widerNested(a, b types.Type, ofParts func(a, b types.Type) (types.Type, bool)) (types.Type, bool) {
	ok := len(a.Fields) == len(b.Fields)
	wider := func(a, b types.Type) types.Type {
		t, found := ofParts(a, b)
		ok = ok && found
		return t
	}
	var t types.Type
	switch {
	case !ok:
	case a.Kind == types.Array:
		t = types.ArrayOf(wider(*a.Elem, *b.Elem))
	case a.Kind == types.Map:
		t = types.MapOf(wider(*a.Key, *b.Key), wider(*a.Elem, *b.Elem))
	default:
		t = types.StructOf()
		for i, f := range a.Fields {
			t.Fields = append(t.Fields, types.Field{Name: f.Name, Type: wider(f.Type, b.Fields[i].Type)})
		}
	}
	return t, ok
}

var integralDigits = [...]int{types.TinyInt: 3, types.SmallInt: 5, types.Int: 10, types.BigInt: 20}

func asDecimal(t types.Type) types.Type {
	if t.IsIntegral() {
		return types.DecimalOf(integralDigits[t.Kind], 0)
	}
	return t
}

// decimalOperand returns e as a decimal. An integer literal gets just the digits it has.
func (b *Builder) decimalOperand(e *plan.Expr) *plan.Expr {
	if n, ok := e.Int(); ok && e.Written && e.Type.Kind != types.TinyInt {
		return b.cast(e, types.DecimalOf(len(strings.TrimPrefix(strconv.FormatInt(n, 10), "-")), 0))
	}
	return b.cast(e, asDecimal(e.Type))
}

// unify casts all of exprs to the type in which they meet. what names their owner.
func (b *Builder) unify(what string, promoteStrings bool, exprs ...*plan.Expr) []*plan.Expr {
	var common types.Type
	for _, e := range exprs {
		wider, ok := b.Wider(common, e.Type, promoteStrings)
		if !ok {
			Fail(Mismatch("DATA_DIFF_TYPES"), "The inputs of %s must be of one type, but there are %s and %s.", what, common.SQL(), e.Type.SQL())
		}
		common = wider
	}
	unified := make([]*plan.Expr, len(exprs))
	for i, e := range exprs {
		unified[i] = b.cast(e, common)
	}
	return unified
}

// operands casts the two sides of an operator to one type.
func (b *Builder) operands(operator string, l, r *plan.Expr) (_, _ *plan.Expr) {
	if b.Legacy {
		l, r = b.legacyOperand(operator, l, r.Type), b.legacyOperand(operator, r, l.Type)
	}
	if isExactPair(l.Type, r.Type) {
		l, r = b.decimalOperand(l), b.decimalOperand(r)
	}
	t, ok := ansiWider(l.Type, r.Type, true)
	if ok && t.IsNested() {
		_, ok = tightest(l.Type, r.Type)
	}
	if !ok {
		Fail(Mismatch("BINARY_OP_DIFF_TYPES"), "The operands of %s have incompatible types, %s and %s.", operator, l.Type.SQL(), r.Type.SQL())
	}
	return b.cast(l, t), b.cast(r, t)
}

// isExactPair reports whether a decimal meets a decimal or an integer.
func isExactPair(a, b types.Type) bool {
	return a.IsExact() && b.IsExact() && max(a.Kind, b.Kind) == types.Decimal
}

// assignable reports whether Spark stores a value of one type in a column of another without a CAST.
func assignable(from, to types.Type) bool {
	switch {
	case from.Kind == types.Null, from.IsNumeric() && to.IsNumeric(), from.IsDatetime() && to.IsDatetime():
		return true
	case to.Kind == types.String:
		return !from.IsNested()
	case from.Kind != to.Kind || len(from.Fields) != len(to.Fields):
		return false
	}
	for i, f := range from.Fields {
		if !assignable(f.Type, to.Fields[i].Type) {
			return false
		}
	}
	return (from.Key == nil || assignable(*from.Key, *to.Key)) && (from.Elem == nil || assignable(*from.Elem, *to.Elem))
}

// Condition returns e as a boolean, or fails with a subclass of DATATYPE_MISMATCH.
func (b *Builder) Condition(e *plan.Expr, subclass, what string) *plan.Expr {
	if e.Type.Kind > types.Boolean {
		Fail(Mismatch(subclass), "%s must be BOOLEAN, but is %s.", what, e.Type.SQL())
	}
	return b.cast(e, tBoolean)
}
