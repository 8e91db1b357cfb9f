package typecheck

import (
	"strings"

	"github.com/inari/inari/internal/sql/plan"
	"github.com/inari/inari/internal/sql/syntax"
)

// having sees the grouping keys first, then the select list, then the rest of the input.
func (c *checker) having(condition syntax.Expr, g *grouping, items []plan.Item, s *scope) *plan.Expr {
	inner := *s
	keys, inputs := map[string][]*plan.Expr{}, map[string]bool{}
	for _, f := range s.fields {
		name := strings.ToLower(f.name)
		inputs[name] = true
		if _, isKey := g.positions.Get(f.value); isKey && !f.hidden {
			keys[name] = append(keys[name], f.value)
		}
	}
	for _, f := range itemFields(items) {
		name := strings.ToLower(f.name)
		if len(keys[name]) == 1 && !keys[name][0].Equal(f.value) {
			continue
		}
		inner.preferred = append(inner.preferred, f)
		if inputs[name] && len(keys[name]) == 0 && len(g.keys) > 0 {
			inner.overInput = g
		}
	}
	return c.Condition(forbid(c.filter(condition, &inner), plan.HasWindow, errMisplaced, "HAVING"), "FILTER_NOT_BOOLEAN", "HAVING")
}

// asGroupKey returns the grouping key that a part of HAVING spells over the input, or nil.
// In "SELECT year(d) AS d … GROUP BY year(d) HAVING year(d) > 2020", the last d is not the alias.
func (c *checker) asGroupKey(e syntax.Expr, s *scope) *plan.Expr {
	if s.overInput == nil {
		return nil
	}
	input := *s
	input.preferred, input.overInput = nil, nil
	var value *plan.Expr
	_ = attempt(func() { // what makes no sense over the input is no key
		plain := true
		syntax.Inspect(e, func(node any) bool {
			c.terms++
			_, isQuery := node.(*syntax.Query)
			plain = plain && !isQuery
			return plain
		})
		if plain {
			value = c.expr(e, &input)
		}
	})
	c.checkSize(c.terms)
	if value == nil || value.IsConstant() {
		return nil
	}
	if _, isKey := s.overInput.positions.Get(value); !isKey {
		return nil
	}
	return value
}
