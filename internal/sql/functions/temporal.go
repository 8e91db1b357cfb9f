package functions

import (
	"github.com/inari/inari/internal/sql/datetime"
	"github.com/inari/inari/internal/sql/plan"
	"github.com/inari/inari/internal/sql/sqlerr"
	"github.com/inari/inari/internal/sql/types"
)

var errIntervalByZero = sqlerr.Class{Name: "INTERVAL_DIVIDED_BY_ZERO", State: "22012"}

func isTemporal(t types.Type) bool {
	return t.IsDatetime() || t.IsInterval() || t.Kind == types.Calendar
}

// temporalArithmetic applies an operator to at least one date, timestamp or interval. With try,
// a division by zero gives NULL.
func (b *Builder) temporalArithmetic(operator string, l, r *plan.Expr, try bool) *plan.Expr {
	var result *plan.Expr
	switch {
	case operator == "+":
		if result = b.plus(l, r); result == nil {
			result = b.plus(r, l)
		}
	case operator == "-":
		result = b.minus(l, r)
	case l.Type.Kind == types.Calendar || r.Type.Kind == types.Calendar:
		Refuse("The operator %s on the type INTERVAL, with no fields,", operator)
	case operator == "*" && r.Type.IsInterval():
		result = b.stretch(r, l, false, try)
	case operator == "DIV" && l.Type.IsInterval() && l.Type.Kind == r.Type.Kind:
		result = b.dividing(l, r, false, errDivideByZero, func(l, r *plan.Expr) *plan.Expr { return plan.SQL(tBigInt, "@0 // @1", l, r) })
	case operator == "*" || operator == "/":
		result = b.stretch(l, r, operator == "/", try)
	}
	if result == nil {
		Fail(Mismatch("UNEXPECTED_INPUT_TYPE"), "The operator %s does not apply to %s and %s.", operator, l.Type.SQL(), r.Type.SQL())
	}
	return result
}

// plus returns nil unless by can be added to start.
func (b *Builder) plus(start, by *plan.Expr) *plan.Expr {
	from, step := start.Type, by.Type
	switch {
	case step.Kind == types.Calendar:
		return b.plusCalendar(start, by)
	case from.IsInterval() && (step.Kind == from.Kind || step.Kind == types.Null):
		t, _ := ansiWider(from, step, false)
		return plan.SQL(t, "@0 + @1", start, by)
	case from.IsDatetime() && step.Kind == types.Null:
		return b.plus(start, b.cast(by, tMicros))
	case from.Kind == types.Date && isDayCount(step):
		return plan.SQL(tDate, "@0 + @1", start, b.cast(by, tInt))
	case from.Kind == types.String && step.Kind == types.DayTime:
		return b.text(b.plus(b.cast(start, tTimestamp), by))
	case !from.IsDatetime() || !step.IsInterval():
		return nil
	case from.Kind == types.Date && step.Kind == types.YearMonth:
		return plan.SQL(tDate, "@0 + to_months(@1)", start, by)
	case from.Kind == types.Date && step.To == types.Day:
		return plan.SQL(tDate, "@0 + CAST(@1 // 86400000000 AS INTEGER)", start, by)
	case from.Kind == types.Date:
		return b.plus(b.cast(start, tTimestamp), by)
	case step.Kind == types.YearMonth:
		return b.onWallClock(start, func(wall *plan.Expr, months ...*plan.Expr) *plan.Expr {
			return plan.SQL(tWall, "@0 + to_months(@1)", wall, months[0])
		}, by)
	}
	if _, fixed := datetime.FixedOffset(b.Zone); fixed || from.Kind == types.TimestampNTZ {
		return later(start, by)
	}
	// Whole days move the calendar, and only the rest is elapsed time.
	return b.let(func(v ...*plan.Expr) *plan.Expr {
		days := plan.SQL(tMicros, "@0 // 86400000000 * 86400000000", v[1])
		moved := b.onWallClock(v[0], func(wall *plan.Expr, days ...*plan.Expr) *plan.Expr { return later(wall, days[0]) }, days)
		return later(moved, plan.SQL(tMicros, "@0 % 86400000000", v[1]))
	}, start, by)
}

func isDayCount(t types.Type) bool {
	return t.Kind == types.Null || t.IsIntegral() && t.Kind <= types.Int
}

// later adds elapsed microseconds to a timestamp of either kind.
func later(timestamp, micros *plan.Expr) *plan.Expr {
	if timestamp.Type.Kind == types.Timestamp {
		return plan.SQL(tTimestamp, "make_timestamptz(epoch_us(@0) + @1)", timestamp, micros)
	}
	return plan.SQL(tWall, "make_timestamp(epoch_us(@0) + @1)", timestamp, micros)
}

func (b *Builder) minus(l, r *plan.Expr) *plan.Expr {
	if r.Type.IsInterval() || r.Type.Kind == types.Calendar || l.Type.Kind == types.Date && r.Type.IsIntegral() {
		if l.Type.Kind == types.Null {
			return plan.NullOf(r.Type)
		}
		if isDayCount(r.Type) { // the least TINYINT has no negative of its own type
			r = b.cast(r, tInt)
		}
		return b.plus(l, b.Unary("-", r))
	}
	t, ok := ansiWider(l.Type, r.Type, true)
	switch {
	case ok && t.IsInterval():
		return plan.NullOf(t)
	case !ok || !t.IsDatetime():
		return nil
	case t.Kind == types.Date:
		return plan.SQL(types.IntervalOf(types.Day, types.Day), "(@0 - @1) * 86400000000", b.cast(l, t), b.cast(r, t))
	}
	return plan.SQL(tMicros, "epoch_us(@0) - epoch_us(@1)", b.cast(b.cast(l, t), tWall), b.cast(b.cast(r, t), tWall))
}

// stretch multiplies or divides an interval by a number, and rounds half up.
func (b *Builder) stretch(interval, by *plan.Expr, divide, try bool) *plan.Expr {
	if _, isNumber := numeric.fit(by.Type); !interval.Type.IsInterval() || !isNumber {
		return nil
	}
	by = b.fit(numeric, by, "", 1)
	t := tMicros
	if interval.Type.Kind == types.YearMonth {
		t = tMonths
	}
	count := plan.SQL(types.DecimalOf(19, 0), "@0", interval)
	switch {
	case divide:
		return b.dividing(count, by, try, errIntervalByZero, func(count, by *plan.Expr) *plan.Expr {
			if by.Type.IsFloating() {
				return plan.SQL(t, "round(CAST(@0 AS BIGINT) / CAST(@1 AS DOUBLE))", count, by)
			}
			return plan.SQL(t, "@0", divideDecimals(count, b.cast(by, asDecimal(by.Type)), types.DecimalOf(types.MaxPrecision, 0)))
		})
	case by.Type.IsFloating():
		return plan.SQL(t, "round(@0 * CAST(@1 AS DOUBLE))", interval, by)
	case by.Type.IsIntegral():
		return plan.SQL(t, "CAST(@0 AS BIGINT) * @1", interval, by)
	}
	return plan.SQL(t, "@0 * @1", count, by)
}
