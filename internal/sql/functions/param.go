package functions

import (
	"slices"

	"github.com/inari/inari/internal/sql/plan"
	"github.com/inari/inari/internal/sql/types"
)

// param is what a function takes in one position.
type param struct {
	label string
	// fit returns the type to which an argument of type t is cast, if it is taken at all.
	fit      func(t types.Type) (types.Type, bool)
	optional bool
	repeated bool       // any number of times, none included
	fallback *plan.Expr // stands for an argument left out, in the column's name too
	constant bool
	function bool // a lambda
}

func takes(params ...param) []param { return params }

func (p param) or(fallback *plan.Expr) param { p.optional, p.fallback = true, fallback; return p }
func (p param) maybe() param                 { p.optional = true; return p }
func (p param) many() param                  { p.optional, p.repeated = true, true; return p }
func (p param) literal() param               { p.constant = true; return p }

// of takes whatever Spark casts to t unasked.
func of(t types.Type) param {
	return param{label: t.SQL(), fit: func(from types.Type) (types.Type, bool) {
		return t, assignable(from, t) || from.Kind == types.String && !t.IsNested()
	}}
}

// family takes the types that pass a test as they are, and others as otherwise does.
func family(label string, test func(types.Type) bool, otherwise param) param {
	return param{label: label, fit: func(t types.Type) (types.Type, bool) {
		if test(t) {
			return t, true
		}
		return otherwise.fit(t)
	}}
}

// nullAs takes only a bare NULL, as a t.
func nullAs(t types.Type) param {
	return param{fit: func(from types.Type) (types.Type, bool) { return t, from.Kind == types.Null }}
}

func kinds(wanted ...types.Kind) func(types.Type) bool {
	return func(t types.Type) bool { return slices.Contains(wanted, t.Kind) }
}

var (
	boolean = of(tBoolean)
	integer = of(tInt)
	long    = of(tBigInt)
	double  = of(tDouble)
	text    = of(tString)
	binary  = of(tBinary)
	date    = of(tDate)
	instant = of(tTimestamp)

	anything    = param{label: "ANY", fit: func(t types.Type) (types.Type, bool) { return t, true }}
	lambda      = param{label: "FUNCTION", function: true}
	integral    = family("INTEGRAL", types.Type.IsIntegral, nullAs(tInt))
	numeric     = family("NUMERIC", types.Type.IsNumeric, double)
	exactNumber = param{label: "DECIMAL", fit: func(t types.Type) (types.Type, bool) {
		held, known := map[types.Kind]types.Type{
			types.Float: types.DecimalOf(14, 7), types.Double: types.DecimalOf(30, 15), types.String: types.DecimalOf(38, 18), types.Null: types.DecimalOf(38, 18),
		}[t.Kind]
		if known {
			return held, true
		}
		return asDecimal(t), t.IsNumeric()
	}}
	position   = param{label: "INT", fit: func(t types.Type) (types.Type, bool) { return tInt, isDayCount(t) }}
	quantity   = family("NUMERIC or INTERVAL", types.Type.IsInterval, numeric)
	timestamp  = family("TIMESTAMP", kinds(types.TimestampNTZ), instant)
	onlyText   = family("STRING", kinds(types.String), nullAs(tString))
	textOrBlob = family("STRING or BINARY", kinds(types.Binary), text)
	array      = family("ARRAY", kinds(types.Array), nullAs(types.ArrayOf(types.Type{})))
	dictionary = family("MAP", kinds(types.Map), nullAs(types.MapOf(types.Type{}, types.Type{})))
	collection = family("ARRAY or MAP", kinds(types.Map), array)
)

// fit casts the argument in a position of a function to what p takes.
func (b *Builder) fit(p param, e *plan.Expr, function string, place int) *plan.Expr {
	t, ok := p.fit(e.Type)
	if !ok {
		Fail(Mismatch("UNEXPECTED_INPUT_TYPE"), "Argument %d of %s must be %s, but is %s.", place+1, function, p.label, e.Type.SQL())
	}
	if e = b.cast(e, t); p.constant && !e.IsConstant() {
		Refuse("Anything but a literal as argument %d of %s", place+1, function)
	}
	return e
}
