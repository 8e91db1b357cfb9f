package functions

import (
	"fmt"
	"strings"

	"github.com/inari/inari/internal/sql/plan"
	"github.com/inari/inari/internal/sql/types"
)

// rounding is floor or ceil. Without a scale, Spark may give it another name.
func rounding(direction, shown string) function {
	f := function{takes: takes(numeric, integer.literal().maybe()), build: func(c *call) *plan.Expr {
		switch t := c.Args[0].Type; {
		case len(c.Args) > 1:
			return c.toScale(direction)
		case t.IsIntegral():
			return c.cast(c.Args[0], tBigInt)
		case t.Kind == types.Decimal:
			return c.sql(bounded(t.Precision-t.Scale+min(t.Scale, 1), 0), direction+"(@0)")
		}
		return saturated(plan.SQL(tDouble, direction+"(@0)", c.Args[0]), tBigInt)
	}}
	if shown != "" {
		f.spell = func(args []string) string {
			if len(args) > 1 {
				return direction + "(" + strings.Join(args, ", ") + ")"
			}
			return shown + "(" + args[0] + ")"
		}
	}
	return f
}

// toScale takes the nearest value, and one step more if that lies on the wrong side.
func (c *call) toScale(direction string) *plan.Expr {
	step, places := "if(@1 < @0, @1 + @2, @1)", c.count(1)
	if direction == "floor" {
		step = "if(@1 > @0, @1 - @2, @1)"
	}
	return c.with(c.fit(exactNumber, c.Args[0], c.Name, 0), func(e *plan.Expr) *plan.Expr {
		nearest := c.call("round", e, c.Args[1])
		if places >= e.Type.Scale {
			return nearest
		}
		unit := "1" + strings.Repeat("0", max(-places, 0))
		if places > 0 {
			unit = "0." + strings.Repeat("0", places-1) + "1"
		}
		return plan.SQL(nearest.Type, step, e, nearest, plan.ConstantOf(nearest.Type, unit))
	})
}

// saturated is Java's cast of a double to INT or BIGINT.
func saturated(e *plan.Expr, to types.Type) *plan.Expr {
	most := uint64(1)<<(to.Bits()-1) - 1
	return plan.SQL(to, fmt.Sprintf("CASE WHEN isnan(@0) THEN 0 ELSE coalesce(TRY_CAST(trunc(@0) AS @T), CASE WHEN @0 > 0 THEN %d WHEN @0 < 0 THEN -%[1]d - 1 END) END", most), e)
}

// mostRoundedPlaces leaves 38 digits room for every double that has a fraction.
const mostRoundedPlaces = 20

func round(c *call) *plan.Expr {
	e, t, places := c.Args[0], c.Args[0].Type, c.count(1)
	switch {
	case places < -mostRoundedPlaces || places > mostRoundedPlaces && t.IsFloating():
		Refuse("Rounding to %d places", places)
	case t.IsIntegral() && places >= 0:
		return e
	case t.Kind == types.Decimal && places >= 0:
		scale := min(t.Scale, places)
		return c.cast(e, bounded(t.Precision-t.Scale+1+scale, scale))
	case t.Kind == types.Decimal:
		t = bounded(max(t.Precision-t.Scale, -places)+1, 0)
	case t.IsFloating():
		return roundFloat(c, places)
	}
	template := fmt.Sprintf("CAST(round(CAST(trunc(@0) AS DECIMAL(38, 0)), %d) AS HUGEINT)", places)
	if c.Legacy && t.IsIntegral() {
		template = wrapped(template, t.Bits())
	}
	return plan.SQL(t, template, e)
}

// roundToEven is round, but for ties, where it picks the neighbour whose last digit is even.
func roundToEven(c *call) *plan.Expr {
	t, places := c.Args[0].Type, c.count(1)
	if places < -narrowDigits || places > narrowDigits {
		Refuse("Rounding to %d places", places)
	}
	return c.with(c.Args[0], func(e *plan.Expr) *plan.Expr {
		up := c.call("round", e, c.Args[1])
		if t.IsIntegral() && places >= 0 || t.Kind == types.Decimal && places >= t.Scale {
			return up
		}
		exactType, onlyIf := types.DecimalOf(types.MaxPrecision, t.Scale), "true"
		if t.IsFloating() {
			// A double is a tie if its shortest digits are, and then they end at the next place.
			exactType.Scale, onlyIf = max(places+1, 0), "CAST(CAST(@0 AS VARCHAR) AS DOUBLE) = CAST(@1 AS DOUBLE)"
		}
		dropped := exactType.Scale - places
		exact := c.convert(e, exactType, true)
		digits := unscaled("@0", exactType)
		down := c.cast(plan.SQL(exactType, withPoint(fmt.Sprintf("(%s // CAST(%s AS HUGEINT) * CAST(%[2]s AS HUGEINT))", digits, power(dropped)), exactType.Scale), exact), up.Type)
		isTie := plan.SQL(tBoolean, fmt.Sprintf("%s AND CAST(abs(%s) AS UHUGEINT) %% (2 * %s) = %[3]s // 2", onlyIf, digits, power(dropped)), exact, e)
		return c.Case([]*plan.Expr{isTie}, []*plan.Expr{down, up})
	})
}

// roundFloat rounds the shortest digits of a double, as Spark does. Away from a tie, arithmetic gives the same.
func roundFloat(c *call, places int) *plan.Expr {
	e := c.cast(c.Args[0], tDouble)
	if places < 0 {
		return plan.SQL(c.Args[0].Type, fmt.Sprintf(`CASE WHEN abs(@0) < 1e37
			THEN CAST(CAST(round(CAST(CAST(trunc(@0) AS VARCHAR) AS DECIMAL(38, 0)), %d) AS VARCHAR) AS DOUBLE) ELSE @0 END`, places), e)
	}
	return plan.SQL(c.Args[0].Type, fmt.Sprintf(`invoke(lambda up: CASE
		WHEN abs(up) < 1e12 AND abs(up - round(up)) < 0.499 THEN round(up) / 1e%d + 0.0
		WHEN abs(@0) < 1e17 THEN CAST(CAST(CAST(CAST(@0 AS VARCHAR) AS DECIMAL(38, %[1]d)) AS VARCHAR) AS DOUBLE)
		ELSE @0 END, @0 * 1e%[1]d)`, places), e)
}
