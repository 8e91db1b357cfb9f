package functions

import (
	"fmt"
	"strings"
	"time"

	"github.com/inari/inari/internal/sql/plan"
	"github.com/inari/inari/internal/sql/sqlerr"
	"github.com/inari/inari/internal/sql/types"
)

var (
	errExtract   = sqlerr.Class{Name: "INVALID_EXTRACT_FIELD", State: "42601"}
	errDayOfWeek = sqlerr.Class{Name: "ILLEGAL_DAY_OF_WEEK", State: "22009"}
	errUnit      = sqlerr.Class{Name: "INVALID_PARAMETER_VALUE.DATETIME_UNIT", State: "22023"}

	days = family("INT", isDayCount, param{fit: func(t types.Type) (types.Type, bool) { return tInt, t.Kind == types.String }})
)

func dateFunctions() entriesByName {
	ofDate := func(sql string) function { return function{takes: takes(date), gives: tInt, sql: sql} }
	ofClock := func(part string) function {
		return function{takes: takes(timestamp), build: func(c *call) *plan.Expr { return plan.SQL(tInt, part+"(@0)", c.cast(c.Args[0], tWall)) }}
	}
	since := func(unit int64) function {
		return function{takes: takes(family("TIMESTAMP", kinds(types.Timestamp), nullAs(tTimestamp))), build: func(c *call) *plan.Expr { return floorDivide(micros(c.Args[0]), unit) }}
	}
	after := func(unit string) function {
		return function{takes: takes(integral), gives: tTimestamp, sql: "make_timestamptz(CAST(@0 AS BIGINT) * " + unit + ")"}
	}
	unit := text.literal()
	return entriesByName{
		"year":           ofDate("year(@0)"),
		"quarter":        ofDate("quarter(@0)"),
		"month":          ofDate("month(@0)"),
		"day dayofmonth": ofDate("day(@0)"),
		"dayofyear":      ofDate("dayofyear(@0)"),
		"dayofweek":      ofDate("dayofweek(@0) + 1"),
		"weekday":        ofDate("isodow(@0) - 1"),
		"weekofyear":     ofDate("week(@0)"),
		"unix_date":      {takes: takes(family("DATE", kinds(types.Date), nullAs(tDate))), gives: tInt, sql: "@0 - DATE '1970-01-01'"},
		"hour":           ofClock("hour"),
		"minute":         ofClock("minute"),
		"second":         ofClock("second"),
		"dayname":        {takes: takes(date), gives: tString, sql: "strftime(@0, '%a')"},
		"monthname":      {takes: takes(date), gives: tString, sql: "strftime(@0, '%b')"},
		"extract":        {takes: takes(unit, anything), build: extract, spell: withFrom("extract")},
		"datepart":       {takes: takes(unit, anything), build: extract, spell: withFrom("datepart")},

		"date_part":          {takes: takes(unit, anything), build: extract},
		"date_add dateadd":   {takes: takes(date, days), gives: tDate, sql: "@0 + CAST(@1 AS INTEGER)", shown: "date_add(%s)"},
		"date_sub":           {takes: takes(date, days), gives: tDate, sql: "@0 - CAST(@1 AS INTEGER)"},
		"datediff date_diff": {takes: takes(date, date), gives: tInt, sql: "@0 - @1"},
		"add_months":         {takes: takes(date, integer), gives: tDate, sql: "@0 + to_months(@1)"},
		"last_day":           {takes: takes(date), gives: tDate, sql: "last_day(@0)"},
		"next_day":           {takes: takes(date, text), build: nextDay},
		"months_between":     {takes: takes(instant, instant, boolean.literal().or(boolOf(true))), build: monthsBetween},
		"timestampadd":       {takes: takes(unit, long, timestamp), build: addUnits},
		"timestampdiff":      {takes: takes(unit, instant, instant), build: countUnits},
		"trunc":              {takes: takes(date, text), build: func(c *call) *plan.Expr { return c.truncated(c.Args[0], c.Args[1], "week") }},
		"date_trunc":         {takes: takes(text, instant), build: func(c *call) *plan.Expr { return c.truncated(c.Args[1], c.Args[0], "microsecond") }},

		"date_from_unix_date": {takes: takes(integer), gives: tDate, sql: "DATE '1970-01-01' + @0"},
		"unix_seconds":        since(1_000_000),
		"unix_millis":         since(1_000),
		"unix_micros":         since(1),
		"timestamp_millis":    after("1000"),
		"timestamp_micros":    after("1"),
		"timestamp_seconds": {takes: takes(numeric), build: func(c *call) *plan.Expr {
			if c.Args[0].Type.IsFloating() {
				return unlessNull(c.strictCast(c.Args[0], tTimestamp), c.sql(tBoolean, "nullif(isfinite(@0), false)"))
			}
			return c.strictCast(c.Args[0], tTimestamp)
		}},
	}
}

func withFrom(name string) func([]string) string {
	return func(args []string) string { return name + "(" + strings.Join(args, " FROM ") + ")" }
}

// named returns the first word of the line that lists name, or "".
func named(name string, lines ...string) string {
	for _, line := range lines {
		words := strings.Fields(line)
		for _, word := range words {
			if strings.EqualFold(word, name) {
				return words[0]
			}
		}
	}
	return ""
}

func extract(c *call) *plan.Expr {
	e := c.Args[1]
	field := named(c.Args[0].Text, "year y years yr yrs", "yearofweek", "quarter qtr", "month mon mons months", "week w weeks",
		"day d days", "dayofweek dow", "dayofweek_iso dow_iso", "doy", "hour h hours hr hrs", "minute m min mins minutes", "second s sec seconds secs")
	seconds := func(micros string, e *plan.Expr) *plan.Expr {
		return scaled(plan.SQL(tBigInt, micros, e), types.DecimalOf(8, 6))
	}
	if e.Type.Kind == types.Calendar {
		e = calendarPart(e, field)
	}
	if e.Type.IsInterval() {
		for unit := e.Type.From; unit <= e.Type.To; unit++ {
			switch {
			case unit.String() != field:
			case unit == types.Second:
				return seconds("@0 % 60000000", e)
			case unit == types.Year || unit == types.Day:
				return plan.SQL(tInt, fmt.Sprintf("@0 // %d", unit.Size()), e)
			default:
				return plan.SQL(tTinyInt, fmt.Sprintf("@0 %% %d // %d", (unit-1).Size(), unit.Size()), e)
			}
		}
		field = ""
	}
	switch field {
	case "":
		Fail(errExtract, "Cannot extract %s from %s.", sqlerr.Quote(c.Args[0].Text), e.Type.SQL())
	case "second":
		return seconds("microsecond(@0)", c.cast(c.fit(timestamp, e, c.Name, 1), tWall))
	case "yearofweek":
		return plan.SQL(tInt, "isoyear(@0)", c.fit(date, e, c.Name, 1))
	case "dayofweek_iso":
		return plan.SQL(tInt, "isodow(@0)", c.fit(date, e, c.Name, 1))
	case "week":
		field = "weekofyear"
	case "doy":
		field = "dayofyear"
	}
	return c.call(field, e)
}

func nextDay(c *call) *plan.Expr {
	var names []string
	for day := time.Sunday; day <= time.Saturday; day++ {
		name := strings.ToUpper(day.String())
		names = append(names, name, name[:3], name[:2])
	}
	return c.strict(tDate, "@0 + CAST(((coalesce(list_position(['"+strings.Join(names, "', '")+"'], upper(@1)), "+
		c.failing(errDayOfWeek, "Illegal input for day of week: '%s'.", "@1")+") - 1) // 3 + 6 - dayofweek(@0)) % 7 + 1 AS INTEGER)")
}

// truncated gives NULL, as Spark does, for a unit that is unknown or below the smallest.
func (c *call) truncated(e, unit *plan.Expr, smallest string) *plan.Expr {
	units := []string{"year yyyy yy", "quarter", "month mm mon", "week", "day dd", "hour", "minute", "second", "millisecond", "microsecond"}
	for units[len(units)-1] != smallest {
		units = units[:len(units)-1]
	}
	if !unit.IsConstant() {
		return c.let(func(v ...*plan.Expr) *plan.Expr {
			var conditions, results []*plan.Expr
			for _, names := range units {
				conditions = append(conditions, plan.SQL(tBoolean, "lower(@0) IN ('"+strings.ReplaceAll(names, " ", "', '")+"')", v[1]))
				results = append(results, c.truncated(v[0], plan.String(strings.Fields(names)[0]), smallest))
			}
			return c.Case(conditions, results)
		}, e, unit)
	}
	name := named(unit.Text, units...)
	template := "date_trunc('" + name + "', @0)"
	switch {
	case name == "":
		return plan.SQL(e.Type, "CASE WHEN false THEN @0 END", e)
	case e.Type.Kind == types.Date:
		return plan.SQL(tDate, template, e)
	case named(name, units[:4]...) != "":
		return c.cast(plan.SQL(tWall, template, c.cast(e, tWall)), tTimestamp)
	}
	return c.onWallClock(e, func(wall *plan.Expr, _ ...*plan.Expr) *plan.Expr { return plan.SQL(tWall, template, wall) })
}

func monthsBetween(c *call) *plan.Expr {
	between := c.let(func(v ...*plan.Expr) *plan.Expr {
		secondsIntoDay := func(t *plan.Expr) *plan.Expr {
			return plan.SQL(tBigInt, "(epoch_us(@0) - epoch_us(@1)) // 1000000", t, c.cast(c.cast(t, tDate), tTimestamp))
		}
		return plan.SQL(tDouble, `(year(@0) - year(@1)) * 12 + month(@0) - month(@1) +
			if(day(@0) = day(@1) OR @0 = last_day(@0) AND @1 = last_day(@1), 0, ((day(@0) - day(@1)) * 86400 + @2 - @3) / (31 * 86400))`,
			c.cast(v[0], tDate), c.cast(v[1], tDate), secondsIntoDay(v[0]), secondsIntoDay(v[1]))
	}, c.Args[:2]...)
	if c.Args[2].Text == "true" {
		return plan.SQL(tDouble, "floor(@0 * 1e8 + 0.5) / 1e8", between)
	}
	return between
}

// unitLength returns an interval type and the length in it of the unit that a call names.
func (c *call) unitLength() (types.Type, *plan.Expr) {
	name := strings.ToLower(c.Args[0].Text)
	if months := map[string]int64{"year": 12, "quarter": 3, "month": 1}[name]; months > 0 {
		return tMonths, plan.Integer(tBigInt, months)
	}
	const day = 24 * time.Hour
	length := map[string]time.Duration{
		"week": 7 * day, "day": day, "dayofyear": day, "hour": time.Hour, "minute": time.Minute,
		"second": time.Second, "millisecond": time.Millisecond, "microsecond": time.Microsecond,
	}[name]
	if length == 0 {
		Fail(errUnit, "%s is no unit of time.", sqlerr.Quote(c.Args[0].Text))
	}
	return tMicros, plan.Integer(tBigInt, length.Microseconds())
}

func addUnits(c *call) *plan.Expr {
	t, length := c.unitLength()
	by := plan.SQL(t, "@0 * @1", c.Args[1], length)
	if n, _ := length.Int(); t.Kind == types.DayTime && n < types.Day.Size() {
		return later(c.Args[2], by)
	}
	return c.plus(c.Args[2], by)
}

// countUnits counts whole units between two readings of the clock.
func countUnits(c *call) *plan.Expr {
	t, length := c.unitLength()
	start, end := c.cast(c.Args[1], tWall), c.cast(c.Args[2], tWall)
	if t.Kind == types.DayTime {
		return plan.SQL(tBigInt, "(epoch_us(@1) - epoch_us(@0)) // @2", start, end, length)
	}
	// As in Java, a last day that is not over does not count, and then months are compared by their day.
	return plan.SQL(tBigInt, `invoke(lambda s, e: ((year(e) - year(s)) * 384 + (month(e) - month(s)) * 32 + day(e) - day(s)) // 32 // @2,
		CAST(@0 AS DATE), CAST(@1 AS DATE) + CASE
			WHEN CAST(@1 AS DATE) > CAST(@0 AS DATE) AND CAST(@1 AS TIME) < CAST(@0 AS TIME) THEN -1
			WHEN CAST(@1 AS DATE) < CAST(@0 AS DATE) AND CAST(@1 AS TIME) > CAST(@0 AS TIME) THEN 1 ELSE 0 END)`, start, end, length)
}
