package prune

import (
	"github.com/inari/inari/internal/sql/plan"
	"github.com/inari/inari/internal/sql/source"
	"github.com/inari/inari/internal/sql/types"
)

var operators = map[source.Op]string{
	source.IsNull: "@0 IS NULL", source.NotNull: "@0 IS NOT NULL", source.Equal: "@0 = @1", source.NotEqual: "@0 <> @1",
	source.Less: "@0 < @1", source.LessOrEqual: "@0 <= @1", source.Greater: "@0 > @1", source.GreaterOrEqual: "@0 >= @1",
}

// crossBarrier repeats a test of the input of s inside s, where the engine can skip files and
// row groups by it. That tells nothing of a hidden row, since no value can make a test fail.
func crossBarrier(s *plan.Select, t test) {
	if !s.Barrier || s.KeepInput || passesAll(t) {
		return
	}
	if s.Where == nil {
		s.Where = t.condition()
	} else {
		s.Where = plan.SQL(s.Where.Type, "@0 AND @1", t.condition(), s.Where)
	}
}

func (t test) condition() *plan.Expr {
	boolean := types.Of(types.Boolean)
	var args []*plan.Expr
	if t.column == nil {
		for _, operand := range t.operands {
			args = append(args, operand.condition())
		}
		switch {
		case args == nil:
			return plan.ConstantOf(boolean, "false")
		case t.op == source.Or:
			return plan.SQL(boolean, plan.Marks(0, len(args), " OR "), args...)
		}
		return plan.SQL(boolean, plan.Marks(0, len(args), " AND "), args...)
	}
	args = append(args, plan.Ref(t.column))
	for _, constant := range t.constants { // each is exactly a value of the column's type
		args = append(args, plan.SQL(t.column.Type, "@0", constant))
	}
	if t.op == source.In {
		return plan.SQL(boolean, "@0 IN ("+plan.Marks(1, len(args), ", ")+")", args...)
	}
	return plan.SQL(boolean, operators[t.op], args...)
}
