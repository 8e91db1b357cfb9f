package functions

import (
	"slices"
	"strings"
	"time"

	"github.com/inari/inari/internal/sql/datetime"
	"github.com/inari/inari/internal/sql/plan"
	"github.com/inari/inari/internal/sql/sqlerr"
	"github.com/inari/inari/internal/sql/types"
)

var (
	errField    = sqlerr.Class{Name: "DATETIME_FIELD_OUT_OF_BOUNDS.WITH_SUGGESTION", State: "22023"}
	errFraction = sqlerr.Class{Name: "INVALID_FRACTION_OF_SECOND", State: "22023"}
)

// momentFunctions make dates and timestamps, and move them between zones.
func momentFunctions() entriesByName {
	fields := takes(integer, integer, integer, integer, integer, of(types.DecimalOf(16, 6)))
	zoned := slices.Concat(fields, takes(text.maybe()))
	local := func(c *call) *plan.Expr {
		if len(c.Args) > len(fields) {
			zone := c.Args[len(fields)]
			instant := instantAt(c.wallOfFields(), zone)
			if literalZone(zone) != nil {
				return instant
			}
			// Spark looks for a NULL, then reads the zone, and then the fields.
			return unlessNull(unlessNull(instant, wallAt(c.now(), zone)), c.Args...)
		}
		return c.cast(c.wallOfFields(), tTimestamp)
	}
	utc := plan.String("UTC")
	return entriesByName{
		"make_date": {takes: fields[:3], build: func(c *call) *plan.Expr {
			return c.strict(tDate, "coalesce("+dateOfFields+", "+c.failing(errField, "There is no date %s-%s-%s.", "@0", "@1", "@2")+")")
		}},
		"make_timestamp make_timestamp_ltz try_make_timestamp_ltz": {takes: zoned, build: local, alsoTakes: 1},
		"try_make_timestamp":                        {takes: zoned, build: local, alsoTakes: 1, shownArgs: len(fields)},
		"make_timestamp_ntz try_make_timestamp_ntz": {takes: fields, build: (*call).wallOfFields},

		"from_utc_timestamp": {takes: takes(instant, text), build: func(c *call) *plan.Expr { return instantAt(wallAt(c.Args[0], c.Args[1]), utc) }},
		"to_utc_timestamp":   {takes: takes(instant, text), build: func(c *call) *plan.Expr { return instantAt(wallAt(c.Args[0], utc), c.Args[1]) }},
		"convert_timezone": {takes: takes(text, anything, anything.maybe()), build: func(c *call) *plan.Expr {
			args := append([]*plan.Expr{c.zoneArgument(tTimestamp)}, c.Args...)[len(c.Args)-2:]
			to := c.fit(text, args[1], "`convert_timezone`", 1)
			return unlessNull(wallAt(instantAt(c.fit(of(tWall), args[2], "`convert_timezone`", len(c.Args)-1), args[0]), to), to)
		}, spell: func(args []string) string {
			return "convert_timezone(" + strings.Join(append([]string{"current_timezone()"}, args...)[len(args)-2:], ", ") + ")"
		}},
	}
}

// dateOfFields gives NULL if there is no such date. A year past DuckDB's must not pass for that.
var dateOfFields = "CASE WHEN abs(CAST(@0 AS BIGINT)) BETWEEN 290000 AND 999999999 THEN " + refusal("The year %s", "@0") + " ELSE TRY(make_date(@0, @1, @2)) END"

// wallOfFields takes a 60th second for the start of the next minute.
func (c *call) wallOfFields() *plan.Expr {
	invalid := c.failing(errField, "There is no timestamp %s-%s-%s %s:%s:%s.", "@0", "@1", "@2", "@3", "@4", "@5")
	if strings.HasPrefix(c.Name, "try_") {
		invalid = "NULL"
	} else {
		invalid = "if(@5 > 60 AND @5 < 61, " + c.failing(errFraction, "The 60th second can have no fraction.") + ", " + invalid + ")"
	}
	return strictSQL(tWall, `coalesce(CASE WHEN @3 BETWEEN 0 AND 23 AND @4 BETWEEN 0 AND 59 AND @5 BETWEEN 0 AND 60
		THEN make_timestamp(epoch_us(`+dateOfFields+") + (@3 * 60 + @4) * 60000000::BIGINT + CAST(@5 * 1000000 AS BIGINT)) END, "+invalid+")", c.Args[:6]...)
}

// literalZone returns nil unless zone is a constant that names a zone.
func literalZone(zone *plan.Expr) *time.Location {
	if known, err := datetime.ParseZone(zone.Text); zone.Kind == plan.Constant && err == nil {
		return known
	}
	return nil
}

// wallAt is wallIn for a zone that the query gives.
func wallAt(instant, zone *plan.Expr) *plan.Expr {
	if known := literalZone(zone); known != nil {
		return wallIn(instant, known)
	}
	return inGo(tWall, "wall in", instant, zone)
}

// instantAt is instantIn for a zone that the query gives.
func instantAt(wall, zone *plan.Expr) *plan.Expr {
	if known := literalZone(zone); known != nil {
		return instantIn(wall, known)
	}
	return inGo(tTimestamp, "instant in", wall, zone)
}
