package functions

import (
	"fmt"
	"strings"

	"github.com/inari/inari/internal/sql/plan"
	"github.com/inari/inari/internal/sql/sqlerr"
	"github.com/inari/inari/internal/sql/types"
)

func lambdaFunctions() entriesByName {
	withLambda := takes(array, lambda)
	return entriesByName{
		"transform": {takes: withLambda, build: func(c *call) *plan.Expr {
			return c.eachWithIndex(c.Args[0], func(element, index *plan.Expr) *plan.Expr { return c.body(1, 1, element, index) })
		}},
		"filter": {takes: withLambda, build: func(c *call) *plan.Expr {
			return plan.SQL(c.Args[0].Type, "list_filter(@0, @1)", c.Args[0], c.indexedLambda(c.Args[0], func(element, index *plan.Expr) *plan.Expr {
				return c.predicate(1, element, index)
			}))
		}},
		"exists":    {takes: withLambda, build: decidedBy("true")},
		"forall":    {takes: withLambda, build: decidedBy("false")},
		"aggregate": reducing("aggregate"),
		"reduce":    reducing("reduce"),
		"array_sort": {takes: takes(array, lambda.maybe()), build: func(c *call) *plan.Expr {
			if len(c.Args) > 1 {
				return c.sortedBy()
			}
			return c.sorted(c.Args[0], "'ASC', 'NULLS LAST'")
		}, spell: func(args []string) string {
			return "array_sort(" + args[0] + ", " + append(args, defaultComparator)[1] + ")"
		}},
		"zip_with": {takes: takes(array, array, lambda), build: func(c *call) *plan.Expr {
			return c.each(zipped([]string{"x", "y"}, c.Args[:2]...), func(pair *plan.Expr) *plan.Expr { return c.body(2, 2, FieldAt(pair, 0), FieldAt(pair, 1)) })
		}},

		"map_filter": {takes: takes(dictionary, lambda), build: func(c *call) *plan.Expr {
			list := entries(c.Args[0])
			keep := c.lambda(func(v ...*plan.Expr) *plan.Expr { return c.predicate(2, FieldAt(v[0], 0), FieldAt(v[0], 1)) }, *list.Type.Elem)
			return mapOfEntries(plan.SQL(list.Type, "list_filter(@0, @1)", list, keep))
		}},
		"transform_keys":   {takes: takes(dictionary, lambda), build: transformEntries(0)},
		"transform_values": {takes: takes(dictionary, lambda), build: transformEntries(1)},
		"map_zip_with":     {takes: takes(dictionary, dictionary, lambda), build: zipMaps},
	}
}

// defaultComparator is how Spark names the comparator that it supplies.
const defaultComparator = "lambdafunction((IF(((namedlambdavariable() IS NULL) AND (namedlambdavariable() IS NULL)), 0, " +
	"(IF((namedlambdavariable() IS NULL), 1, (IF((namedlambdavariable() IS NULL), -1, " +
	"(IF((namedlambdavariable() < namedlambdavariable()), -1, (IF((namedlambdavariable() > namedlambdavariable()), 1, 0)))))))))), " +
	"namedlambdavariable(), namedlambdavariable())"

func (c *call) predicate(least int, params ...*plan.Expr) *plan.Expr {
	return c.Condition(c.body(1, least, params...), "UNEXPECTED_INPUT_TYPE", "The lambda given to "+sqlerr.Quote(c.Name))
}

// decidedBy builds a test that one element with this answer settles, and that a NULL otherwise leaves open.
func decidedBy(answer string) func(*call) *plan.Expr {
	return func(c *call) *plan.Expr {
		answers := c.each(c.Args[0], func(element *plan.Expr) *plan.Expr { return c.predicate(1, element) })
		return plan.SQL(tBoolean, "CASE WHEN list_contains(@0, "+answer+") THEN "+answer+" WHEN list_count(@0) = len(@0) THEN NOT "+answer+" END", answers)
	}
}

func reducing(name string) function {
	return function{takes: takes(array, anything, lambda, lambda.maybe()), build: reduce, spell: func(args []string) string {
		return name + "(" + strings.Join(append(args, "lambdafunction(namedlambdavariable(), namedlambdavariable())")[:4], ", ") + ")"
	}}
}

// reduce carries the total beside each element, since DuckDB needs both to have one type.
func reduce(c *call) *plan.Expr {
	list, start := c.Args[0], c.Args[1]
	noTotal, noElement := plan.NullOf(start.Type), plan.NullOf(*list.Type.Elem)
	first := tuple(start, noElement)
	step := c.lambda(func(v ...*plan.Expr) *plan.Expr {
		total := c.body(2, 2, FieldAt(v[0], 0), FieldAt(v[1], 1))
		if t, ok := ansiWider(start.Type, total.Type, false); !ok || !t.Equal(start.Type) {
			Fail(Mismatch("UNEXPECTED_INPUT_TYPE"), "The lambda given to %s must return %s, but returns %s.", sqlerr.Quote(c.Name), start.Type.SQL(), total.Type.SQL())
		}
		return tuple(c.cast(total, start.Type), noElement)
	}, first.Type, first.Type)
	last := plan.SQL(first.Type, "list_reduce(@0, @1, @2)", c.each(list, func(e *plan.Expr) *plan.Expr { return tuple(noTotal, e) }), step, first)
	if len(c.Args) == 3 {
		return FieldAt(last, 0)
	}
	finish := c.lambda(func(v ...*plan.Expr) *plan.Expr { return unlessNull(c.body(3, 1, FieldAt(v[0], 0)), v[0]) }, last.Type)
	return plan.SQL(finish.Type, "invoke(@0, @1)", finish, last)
}

// longestCompared bounds the arrays of sortedBy, which compares each element with every other.
const longestCompared = 2000

var errComparator = sqlerr.Class{Name: "COMPARATOR_RETURNS_NULL", State: "22004"}

// sortedBy places each element after all that precede it. Like Java's sort, it asks only whether
// the later of two is less than the earlier, so that ties keep their order.
func (c *call) sortedBy() *plan.Expr {
	list, element := c.Args[0], *c.Args[0].Type.Elem
	pairs := plan.SQL(types.ArrayOf(types.ArrayOf(types.ArrayOf(element))), fmt.Sprintf(`list_transform(CASE WHEN len(@0) > %d THEN %s ELSE @0 END,
		lambda x, i: list_transform(@0[:i - 1], lambda y: [x, y]))`, longestCompared, refusal(fmt.Sprintf("A comparator in `array_sort` of more than %d elements", longestCompared))), list)
	isLess := c.each(pairs, func(row *plan.Expr) *plan.Expr {
		return c.each(row, func(pair *plan.Expr) *plan.Expr {
			order := c.body(1, 2, plan.SQL(element, "list_extract(@0, 1)", pair), plan.SQL(element, "list_extract(@0, 2)", pair))
			if order.Type.Kind != types.Int {
				Fail(Mismatch("UNEXPECTED_RETURN_TYPE"), "The comparator of `array_sort` must return INT, but returns %s.", order.Type.SQL())
			}
			return plan.SQL(tBoolean, "coalesce(@0, "+raise(errComparator, "The comparator of `array_sort` has returned NULL.")+") < 0", order)
		})
	})
	return plan.SQL(list.Type, `list_select(@0, list_grade_up(list_transform(@1, lambda r, i:
		len(list_filter(r, lambda less: NOT less)) + len(list_filter(@1[i + 1:], lambda later: later[i])))))`, list, isLess)
}

// transformEntries replaces the keys or the values.
func transformEntries(part int) func(*call) *plan.Expr {
	return func(c *call) *plan.Expr {
		return mapOfEntries(c.each(entries(c.Args[0]), func(entry *plan.Expr) *plan.Expr {
			pair := []*plan.Expr{FieldAt(entry, 0), FieldAt(entry, 1)}
			pair[part] = c.body(1, 2, pair...)
			return tuple(pair...)
		}))
	}
}

func zipMaps(c *call) *plan.Expr {
	key, ok := c.Wider(*c.Args[0].Type.Key, *c.Args[1].Type.Key, true)
	if !ok {
		Fail(Mismatch("MAP_ZIP_WITH_DIFF_TYPES"), "`map_zip_with` cannot pair the keys of %s and %s.", c.Args[0].Type.SQL(), c.Args[1].Type.SQL())
	}
	l, r := c.cast(c.Args[0], types.MapOf(key, *c.Args[0].Type.Elem)), c.cast(c.Args[1], types.MapOf(key, *c.Args[1].Type.Elem))
	triple := tuple(plan.NullOf(key), plan.NullOf(*l.Type.Elem), plan.NullOf(*r.Type.Elem)).Type
	triples := strictSQL(types.ArrayOf(triple),
		"list_transform("+withoutRepeats("map_keys(@0) || map_keys(@1)")+", lambda k: row(k, map_extract_value(@0, k), map_extract_value(@1, k)))", l, r)
	return mapOfEntries(c.each(triples, func(t *plan.Expr) *plan.Expr {
		return tuple(FieldAt(t, 0), c.body(2, 3, FieldAt(t, 0), FieldAt(t, 1), FieldAt(t, 2)))
	}))
}
