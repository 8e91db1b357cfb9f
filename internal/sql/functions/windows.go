package functions

import (
	"strings"

	"github.com/inari/inari/internal/sql/datetime"
	"github.com/inari/inari/internal/sql/plan"
	"github.com/inari/inari/internal/sql/sqlerr"
	"github.com/inari/inari/internal/sql/syntax"
	"github.com/inari/inari/internal/sql/types"
)

var (
	errUnordered  = sqlerr.Class{Name: "WINDOW_FUNCTION_REQUIRES_ORDER", State: "42601"}
	errFixedFrame = sqlerr.Class{Name: "WINDOW_FUNCTION_AND_FRAME_MISMATCH", State: "42K0E"}
	boundKeywords = [...]string{"UNBOUNDED PRECEDING", "PRECEDING", "CURRENT ROW", "FOLLOWING", "UNBOUNDED FOLLOWING"}
)

// Window is a checked OVER clause.
type Window struct {
	partition []*plan.Expr
	order     []plan.SortKey
	frame     *syntax.Frame
	offsets   [2]*plan.Expr
}

// Window checks an OVER clause. offsets are those of the frame's two bounds, where they have one.
func (b *Builder) Window(partition []*plan.Expr, order []plan.SortKey, frame *syntax.Frame, offsets [2]*plan.Expr) *Window {
	w := &Window{partition, order, frame, offsets}
	for _, key := range partition {
		if key.Type.Contains(types.Map) {
			Refuse("Partitioning a window by a map")
		}
	}
	if frame == nil {
		return w
	}
	start, end := frame.Start.Kind, frame.End.Kind
	switch {
	case start == syntax.UnboundedFollowing || end == syntax.UnboundedPreceding:
		Fail(Mismatch("SPECIFIED_WINDOW_FRAME_INVALID_BOUND"), "A frame cannot start at UNBOUNDED FOLLOWING or end at UNBOUNDED PRECEDING.")
	case start > end:
		Fail(Mismatch("SPECIFIED_WINDOW_FRAME_WRONG_COMPARISON"), "A frame's start must not lie after its end.")
	case frame.Range && len(order) == 0 && (start != syntax.UnboundedPreceding || end != syntax.UnboundedFollowing):
		Fail(Mismatch("RANGE_FRAME_WITHOUT_ORDER"), "A RANGE frame needs an ORDER BY.")
	}
	for i, offset := range offsets {
		switch {
		case offset == nil:
		case offset.Kind != plan.Constant || strings.HasPrefix(offset.Text, "-"):
			Refuse("A frame's bound that is not a literal of zero or more")
		case frame.Range:
			w.offsets[i] = b.rangeOffset(w, order[0].Expr, offset)
		case !offset.Type.IsIntegral():
			Fail(Mismatch("SPECIFIED_WINDOW_FRAME_UNACCEPTED_TYPE"), "A ROWS frame counts in integers, not in %s.", offset.Type.SQL())
		}
	}
	return w
}

// rangeOffset returns the offset, and sets the window's key, in types that DuckDB adds as Spark does.
func (b *Builder) rangeOffset(w *Window, key, offset *plan.Expr) *plan.Expr {
	if len(w.order) > 1 {
		Fail(Mismatch("RANGE_FRAME_MULTI_ORDER"), "A RANGE frame with an offset takes one ORDER BY key.")
	}
	_, fixed := datetime.FixedOffset(b.Zone)
	switch k, o := key.Type, offset.Type; {
	case k.IsIntegral() && o.IsIntegral():
		key, offset = b.cast(key, tBigInt), b.cast(offset, tBigInt)
	case k.IsNumeric() && o.IsNumeric() && widerNumber(k, o).Kind == k.Kind && o.Scale <= k.Scale || k.Kind == types.Double && o.IsNumeric():
		offset = b.cast(offset, k)
	case k.Kind == types.Date && isDayCount(o), k.IsInterval() && k.Kind == o.Kind:
	case k.Kind == types.Timestamp && o.Kind == types.DayTime && isUnderADay(offset):
		key = micros(key)
	case k.IsDatetime() && o.IsInterval() && (fixed || k.Kind != types.Timestamp) && (k.Kind != types.Date || o.To <= types.Day):
		step := "to_microseconds(@0)"
		if o.Kind == types.YearMonth {
			step = "to_months(@0)"
		}
		key, offset = b.cast(key, tWall), plan.SQL(tCalendar, step, offset)
	default:
		Refuse("A RANGE frame over %s with an offset of %s, in the time zone %s,", k.SQL(), o.SQL(), b.Zone)
	}
	w.order = []plan.SortKey{{Expr: key, Descending: w.order[0].Descending, NullsFirst: w.order[0].NullsFirst}}
	return offset
}

// isUnderADay says that an interval is elapsed time, whatever the clocks do.
func isUnderADay(interval *plan.Expr) bool {
	n, _ := interval.Int()
	return n < types.Day.Size()
}

func (w *Window) checkForRanking(name string) {
	if len(w.order) == 0 {
		Fail(errUnordered, "Window function %s requires the window to be ordered. Add an ORDER BY clause.", sqlerr.Quote(name))
	}
	f := w.frame
	if f != nil && name != "nth_value" && (f.Range || f.Start.Kind != syntax.UnboundedPreceding || f.End.Kind != syntax.CurrentRow) {
		Fail(errFixedFrame, "Window function %s takes no frame.", sqlerr.Quote(name))
	}
}

// clause returns template text, in which mark places each expression.
func (w *Window) clause(mark func(*plan.Expr) string) string {
	var b strings.Builder
	before := " PARTITION BY "
	for _, key := range w.partition {
		b.WriteString(before + mark(key))
		before = ", "
	}
	b.WriteString(orderClause(w.order, mark))
	if w.frame != nil {
		b.WriteString(" " + SpellFrame(w.frame, func(i int) string { return mark(w.offsets[i]) + " " + boundKeywords[w.bound(i).Kind] }))
	}
	return " OVER (" + b.String() + ")"
}

func orderClause(keys []plan.SortKey, mark func(*plan.Expr) string) (clause string) {
	before := " ORDER BY "
	for _, key := range keys {
		clause, before = clause+before+mark(key.Expr)+key.Direction(), ", "
	}
	return clause
}

func (w *Window) bound(i int) syntax.Bound { return [...]syntax.Bound{w.frame.Start, w.frame.End}[i] }

// SpellFrame writes a frame, and asks withOffset for the first or second bound if it has an offset.
func SpellFrame(f *syntax.Frame, withOffset func(i int) string) string {
	var bounds [2]string
	for i, bound := range [...]syntax.Bound{f.Start, f.End} {
		if bounds[i] = boundKeywords[bound.Kind]; bound.Offset != nil {
			bounds[i] = withOffset(i)
		}
	}
	unit := "ROWS"
	if f.Range {
		unit = "RANGE"
	}
	return unit + " BETWEEN " + bounds[0] + " AND " + bounds[1]
}

func rankingFunctions() entriesByName {
	neighbour := function{takes: takes(anything, integer.literal().or(intOf(1)), anything.or(plan.NullOf(types.Type{}))), skipsNulls: true,
		build: func(c *call) *plan.Expr {
			t := c.Args[0].Type
			if t.Kind == types.Null {
				t = c.Args[2].Type
			}
			return c.fold(t, c.Name, c.cast(c.Args[0], t), intOf(c.count(1)), c.fit(of(t), c.Args[2], c.Name, 2))
		}}
	ranking := func(t types.Type, shown string) function { // Spark ignores any arguments
		return function{takes: takes(anything.many()), shown: shown, build: func(c *call) *plan.Expr { return c.fold(t, c.Name) }}
	}
	return entriesByName{
		"row_number":   {gives: tInt, sql: "row_number"},
		"rank":         ranking(tInt, "RANK()"),
		"dense_rank":   ranking(tInt, "DENSE_RANK()"),
		"percent_rank": ranking(tDouble, "PERCENT_RANK()"),
		"cume_dist":    {gives: tDouble, sql: "cume_dist"},
		"lag lead":     neighbour,
		"ntile": {takes: takes(integer.literal().or(intOf(1))), build: func(c *call) *plan.Expr {
			return c.fold(tInt, "ntile", c.positive(0))
		}},
		"nth_value": {takes: takes(anything, integer.literal()), skipsNulls: true, build: func(c *call) *plan.Expr {
			return c.fold(c.Args[0].Type, "nth_value", c.Args[0], c.positive(1))
		}},
	}
}

func (c *call) positive(i int) *plan.Expr {
	if n := c.count(i); n <= 0 {
		Fail(Mismatch("VALUE_OUT_OF_RANGE"), "Argument %d of %s must be positive, but is %d.", i+1, sqlerr.Quote(c.Name), n)
	}
	return c.Args[i]
}
