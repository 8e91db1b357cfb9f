package functions

import (
	"strconv"
	"strings"
	"time"

	"github.com/inari/inari/internal/sql/plan"
	"github.com/inari/inari/internal/sql/render"
	"github.com/inari/inari/internal/sql/types"
)

// ConstantText spells a constant as Spark does in a column's name.
func (b *Builder) ConstantText(e *plan.Expr) string {
	const clock = time.DateTime + ".999999"
	n, _ := e.Int()
	switch e.Type.Kind {
	case types.Float, types.Double:
		bits := e.Type.Bits()
		value, _ := strconv.ParseFloat(e.Text, bits) // a constant is well formed
		return string(render.AppendFloat(nil, value, bits))
	case types.Decimal:
		return render.Scientific(e.Text, e.Type.Scale)
	case types.Date:
		return time.Unix(0, 0).UTC().AddDate(0, 0, int(n)).Format(time.DateOnly)
	case types.TimestampNTZ:
		return time.UnixMicro(n).UTC().Format(clock)
	case types.Timestamp:
		return time.UnixMicro(n).In(b.Zone).Format(clock)
	case types.YearMonth, types.DayTime:
		return render.IntervalLiteral(n, e.Type)
	}
	return e.Text
}

// CastText is what casting a constant, or a struct of constants, to a string gives. A NULL is "null".
func (b *Builder) CastText(e *plan.Expr) string {
	switch {
	case e.Kind == plan.Null:
		return "null"
	case e.Kind == plan.Template && e.Text == rowTemplate:
		fields := make([]string, len(e.Args))
		for i, f := range e.Args {
			fields[i] = b.CastText(f)
		}
		return "{" + strings.Join(fields, ", ") + "}"
	case e.Kind != plan.Constant:
		Refuse("A name made of a computed value, in the place of an alias,")
	case e.Type.Kind == types.Decimal:
		return e.Text
	}
	return b.ConstantText(e)
}
