package functions

import (
	"math/big"
	"regexp"
	"strconv"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/inari/inari/internal/sql/datetime"
	"github.com/inari/inari/internal/sql/native"
	"github.com/inari/inari/internal/sql/plan"
	"github.com/inari/inari/internal/sql/sqlerr"
	"github.com/inari/inari/internal/sql/syntax"
	"github.com/inari/inari/internal/sql/types"
)

var (
	errTypedLiteral = sqlerr.Class{Name: "INVALID_TYPED_LITERAL", State: "42604"}

	plainNumber = regexp.MustCompile(`^-?\d{1,40}(\.\d{1,40})?$`)
)

// Literal returns the value of a constant that the user wrote.
func (b *Builder) Literal(l *syntax.Literal) *plan.Expr {
	switch {
	case l.Type.Kind == types.Null:
		return plan.NullOf(l.Type)
	case l.Type.Kind == types.String && !utf8.ValidString(l.Text):
		Refuse("A string that is not valid UTF-8")
	case l.Type.IsDatetime():
		e := b.parseDatetime(l.Text, l.Type)
		if e == nil {
			Fail(errTypedLiteral, "The value of the typed literal %q is invalid: '%s'.", l.Type.SQL(), l.Text)
		}
		return e
	}
	return plan.WrittenAs(l.Type, l.Text)
}

// foldCast returns a constant's value in another type, or nil to leave that to the
// engine. A folded constant lets DuckDB skip row groups, and can serve where a literal must stand.
func (b *Builder) foldCast(e *plan.Expr, to types.Type) *plan.Expr {
	from := e.Type
	n, whole := e.Int()
	switch {
	case e.Kind != plan.Constant:
	case from.Kind == types.String && to.IsDatetime():
		return b.parseDatetime(e.Text, to)
	case from.Kind == types.Date && to.IsDatetime():
		return b.datetimeOf(time.Unix(0, 0).UTC().AddDate(0, 0, int(n)), b.Zone, to)
	case from.Kind == types.Timestamp && to.IsDatetime():
		return b.datetimeOf(datetime.Wall(time.UnixMicro(n), b.Zone), b.Zone, to)
	case from.Kind == types.TimestampNTZ && to.IsDatetime():
		return b.datetimeOf(time.UnixMicro(n).UTC(), b.Zone, to)
	case whole && from.IsIntegral() && to.Kind == types.String:
		return plan.String(e.Text)
	case from.IsFloating() || !from.IsNumeric() && from.Kind != types.String || !plainNumber.MatchString(e.Text):
	case to.IsNumeric():
		return numberOf(e.Text, to)
	}
	return nil
}

// numberOf returns nil unless plain digits fit the type.
func numberOf(text string, t types.Type) *plan.Expr {
	switch {
	case t.IsIntegral():
		if n, err := strconv.ParseInt(text, 10, t.Bits()); err == nil {
			return plan.Integer(t, n)
		}
	case t.Kind == types.Double:
		return plan.ConstantOf(t, text)
	case t.Kind == types.Decimal:
		if rounded, fits := native.FittedDecimal(text, t); fits {
			return plan.ConstantOf(t, rounded)
		}
	}
	return nil
}

// parseDatetime returns nil if text is no value of the type.
func (b *Builder) parseDatetime(text string, t types.Type) *plan.Expr {
	today := datetime.Wall(b.Now, b.Zone).Truncate(24 * time.Hour)
	switch strings.ToLower(strings.TrimSpace(text)) {
	case "epoch":
		return plan.Integer(t, 0)
	case "now":
		return b.cast(b.now(), t)
	case "today":
		return b.datetimeOf(today, b.Zone, t)
	case "tomorrow":
		return b.datetimeOf(today.AddDate(0, 0, 1), b.Zone, t)
	case "yesterday":
		return b.datetimeOf(today.AddDate(0, 0, -1), b.Zone, t)
	}
	if t.Kind == types.Date {
		if days, ok := datetime.ParseDate(text); ok {
			return plan.Integer(t, days)
		}
		return nil
	}
	wall, zone, ok := datetime.ParseTimestamp(text)
	if !ok {
		return nil
	}
	if zone == nil {
		zone = b.Zone
	}
	return b.datetimeOf(wall, zone, t)
}

func (b *Builder) datetimeOf(wall time.Time, zone *time.Location, t types.Type) *plan.Expr {
	switch t.Kind {
	case types.Date:
		return plan.Integer(t, datetime.Days(wall))
	case types.Timestamp:
		wall = datetime.Instant(wall, zone)
	}
	return plan.Integer(t, wall.UnixMicro())
}

// foldIntegers returns nil unless both are integer constants and the result fits.
func foldIntegers(operator string, l, r *plan.Expr) *plan.Expr {
	x, okX := l.Int()
	y, okY := r.Int()
	if !okX || !okY || !l.Type.IsIntegral() {
		return nil
	}
	result := big.NewInt(x)
	switch operator {
	case "+":
		result.Add(result, big.NewInt(y))
	case "-":
		result.Sub(result, big.NewInt(y))
	case "*":
		result.Mul(result, big.NewInt(y))
	}
	return numberOf(result.String(), l.Type)
}
