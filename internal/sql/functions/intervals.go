package functions

import (
	"fmt"
	"strconv"

	"github.com/inari/inari/internal/sql/native"
	"github.com/inari/inari/internal/sql/plan"
	"github.com/inari/inari/internal/sql/sqlerr"
	"github.com/inari/inari/internal/sql/types"
)

var (
	errIntervalOverflow = sqlerr.Class{Name: "INTERVAL_ARITHMETIC_OVERFLOW.WITHOUT_SUGGESTION", State: "22015"}
	errClockOnDate      = sqlerr.Class{Name: "INVALID_INTERVAL_WITH_MICROSECONDS_ADDITION", State: "22006"}
)

func intervalFunctions() entriesByName {
	tSeconds := types.DecimalOf(18, 6)
	count, seconds := integer.or(intOf(0)), of(tSeconds).or(plan.ConstantOf(tSeconds, "0.000000"))
	const months, clock = "@0 * 12::BIGINT + @1", "(%s * 60::HUGEINT + %s) * 60000000 + CAST(%s * 1000000::DECIMAL(20, 0) AS HUGEINT)"
	fitted := func(t types.Type, sum string) func(*call) *plan.Expr {
		return strictly(t, "coalesce(TRY_CAST("+sum+" AS @T), "+raise(errIntervalOverflow, "The interval is too large.")+")")
	}
	return entriesByName{
		"make_ym_interval": {takes: takes(count, count), build: fitted(tMonths, months)},
		"make_dt_interval": {takes: takes(count, count, count, seconds), build: fitted(tMicros, fmt.Sprintf(clock, "(@0 * 24::BIGINT + @1)", "@2", "@3"))},
		"make_interval try_make_interval": {takes: takes(count, count, count, count, count, count, seconds), build: func(c *call) *plan.Expr {
			fit := "CAST"
			if c.Legacy || c.Name == "try_make_interval" {
				fit = "TRY_CAST"
			}
			return c.sql(tCalendar, fmt.Sprintf(`to_months(%s(%s AS INTEGER)) + to_days(%[1]s(@2 * 7::BIGINT + @3 AS INTEGER)) +
				to_microseconds(invoke(lambda n: CASE WHEN abs(n) > %[3]g THEN %s ELSE CAST(n AS BIGINT) END, %s))`,
				fit, months, native.MostClockMicros, refusal("An interval with more than 30 years in its hours, minutes and seconds"), fmt.Sprintf(clock, "@4", "@5", "@6")))
		}},
	}
}

// plusCalendar adds months, then days, then elapsed time. It returns nil unless by can be added to start.
func (b *Builder) plusCalendar(start, by *plan.Expr) *plan.Expr {
	switch {
	case start.Type.Kind == types.Calendar:
		return plan.SQL(tCalendar, "@0 + @1", start, by)
	case start.Type.Kind == types.String:
		return b.text(b.plusCalendar(b.cast(start, tTimestamp), by))
	case !start.Type.IsDatetime():
		return nil
	}
	return b.let(func(v ...*plan.Expr) *plan.Expr {
		clock := plan.SQL(tBigInt, clockOf, v[1])
		months := func(wall *plan.Expr, by ...*plan.Expr) *plan.Expr {
			return plan.SQL(tWall, "@0 + to_months(CAST(year(@1) * 12 + month(@1) AS INTEGER))", wall, by[0])
		}
		days := func(wall *plan.Expr, by ...*plan.Expr) *plan.Expr {
			return plan.SQL(tWall, "@0 + to_days(CAST(day(@1) AS INTEGER))", wall, by[0])
		}
		if start.Type.Kind != types.Date { // either step may land on a reading that clocks skip
			return later(b.onWallClock(b.onWallClock(v[0], months, v[1]), days, v[1]), clock)
		}
		if b.Legacy {
			return b.cast(b.plusCalendar(b.cast(v[0], tTimestamp), v[1]), tDate)
		}
		return plan.SQL(tDate, "CASE WHEN @0 IS NOT NULL AND @1 <> 0 THEN "+
			raise(errClockOnDate, "An interval with hours, minutes or seconds cannot be added to a date. Cast the date to a timestamp.")+" ELSE @0 END", days(months(v[0], v[1]), v[1]), clock)
	}, start, by)
}

// readInterval is the cast of a string. Only the type with no fields gives NULL for what it cannot read.
func (b *Builder) readInterval(text *plan.Expr, to types.Type, try bool) *plan.Expr {
	switch {
	case to.Kind == types.Calendar:
		return plan.SQL(to, "to_months(CAST(@0[1] AS INTEGER)) + to_days(CAST(@0[2] AS INTEGER)) + to_microseconds(CAST(@0[3] AS BIGINT))",
			inGo(tTexts, "cast to calendar", text))
	case try:
		return inGo(to, native.Try+"cast to interval", typeArgument(to), text)
	}
	return inGo(to, "cast to interval", typeArgument(to), text)
}

// calendarPart returns the part of a calendar interval that holds a field, with each whole day among the days.
func calendarPart(e *plan.Expr, field string) *plan.Expr {
	if field == "year" || field == "month" {
		return plan.SQL(tMonths, "year(@0) * 12 + month(@0)", e)
	}
	return plan.SQL(tMicros, "if("+strconv.FormatBool(field == "day")+", (day(@0) + hour(@0) // 24) * 86400000000, "+clockOf+")", e)
}

const clockOf = "(hour(@0) * 60 + minute(@0)) * 60000000 + microsecond(@0)"
