package functions

import (
	"slices"
	"strings"

	"github.com/inari/inari/internal/sql/plan"
	"github.com/inari/inari/internal/sql/source"
	"github.com/inari/inari/internal/sql/sqlerr"
	"github.com/inari/inari/internal/sql/types"
)

var errStoreOverflow = sqlerr.Class{Name: "CAST_OVERFLOW_IN_TABLE_INSERT", State: "22003"}

// Unfit returns a subclass of INCOMPATIBLE_DATA_FOR_TABLE.
func Unfit(subclass string) sqlerr.Class {
	return sqlerr.Class{Name: "INCOMPATIBLE_DATA_FOR_TABLE." + subclass, State: "KD000"}
}

// Raise returns a BOOLEAN that fails the query when it is computed.
func Raise(class sqlerr.Class, message string) *plan.Expr {
	return plan.SQL(tBoolean, raise(class, "%s", "@0"), plan.String(message))
}

// Pairing says which field of a struct that is stored goes to which of the column's.
type Pairing uint8

// The pairings.
const (
	ByPosition Pairing = iota
	ByName
	// ByList is for INSERT with a list of columns. It goes by position, but within an
	// array or map by name where the names allow.
	ByList
	byNameIfAny
)

// Store returns e as a value for a table's column, by Spark's ANSI store assignment. NOT NULL
// is checked as the files are written. parents are the names that lead to a column that is part of another.
func (b *Builder) Store(e *plan.Expr, to source.Column, pairing Pairing, parents ...string) *plan.Expr {
	defer b.inANSIMode()()
	path := append(slices.Clip(parents), to.Name)
	from := e.Type
	switch {
	case from.Equal(to.Type):
		return e
	case from.IsNested() && from.Kind == to.Type.Kind:
		return b.storeNested(e, to, pairing, path)
	case !assignable(from, to.Type):
		Fail(Unfit("CANNOT_SAFELY_CAST"), "Cannot safely cast %s to %s, the type of %s. Write a CAST.", from.SQL(), to.Type.SQL(), sqlerr.Quote(path...))
	case from.IsNumeric() && to.Type.IsExact() && !holdsAll(to.Type, from):
		return b.storeNarrowed(e, to.Type, path)
	}
	return b.cast(e, to.Type)
}

func holdsAll(wide, narrow types.Type) bool { return widerNumber(wide, narrow).Equal(wide) }

func (b *Builder) storeNarrowed(e *plan.Expr, to types.Type, path []string) *plan.Expr {
	if folded := b.foldCast(e, to); folded != nil {
		return folded
	}
	overflow := raise(errStoreOverflow, "A value is too large for %s. Use try_cast to store NULL instead.", "@2")
	present := "@1 IS NOT NULL"
	if e.Type.IsFloating() && to.Kind == types.Decimal {
		present = "isfinite(@1)" // the others are cast to NULL
	}
	return b.with(e, func(v *plan.Expr) *plan.Expr {
		return plan.SQL(to, "coalesce(@0, CASE WHEN "+present+" THEN "+overflow+" END)",
			b.convert(v, to, true), v, plan.String(sqlerr.Quote(path...)+", which is "+to.SQL()))
	})
}

func (b *Builder) storeNested(e *plan.Expr, to source.Column, pairing Pairing, path []string) *plan.Expr {
	if pairing == ByList && to.Type.Kind != types.Struct {
		pairing = byNameIfAny
	}
	store := func(value *plan.Expr, part int) *plan.Expr { return b.Store(value, to.Parts[part], pairing, path...) }
	switch to.Type.Kind {
	case types.Array:
		return b.each(e, func(element *plan.Expr) *plan.Expr { return store(element, 0) })
	case types.Map:
		return mapOfEntries(b.each(entries(e), func(entry *plan.Expr) *plan.Expr {
			return structOf([]string{"key", "value"}, []*plan.Expr{store(FieldAt(entry, 0), 0), store(FieldAt(entry, 1), 1)})
		}))
	}
	sources := pairFields(e.Type.Fields, to.Type.Fields, pairing, path)
	return b.with(e, func(s *plan.Expr) *plan.Expr {
		values := make([]*plan.Expr, len(sources))
		for i, from := range sources {
			values[i] = store(FieldAt(s, from), i)
		}
		return unlessNull(Row(to.Type, values), s)
	})
}

// pairFields returns, for each of to, its position in from.
func pairFields(from, to []types.Field, pairing Pairing, path []string) []int {
	named, placed := make([]int, len(to)), make([]int, len(to))
	for i, wanted := range to {
		named[i], placed[i] = slices.IndexFunc(from, func(f types.Field) bool { return strings.EqualFold(f.Name, wanted.Name) }), i
	}
	missing := slices.Index(named, -1)
	switch {
	case missing >= 0 && (pairing == ByName || pairing != ByPosition && len(from) != len(to)):
		Fail(Unfit("CANNOT_FIND_DATA"), "Cannot find data for %s.%s.", sqlerr.Quote(path...), sqlerr.Quote(to[missing].Name))
	case len(from) < len(to):
		Fail(Unfit("STRUCT_MISSING_FIELDS"), "The struct %s has %d fields, but its value has %d.", sqlerr.Quote(path...), len(to), len(from))
	case len(from) > len(to):
		Fail(Unfit("EXTRA_STRUCT_FIELDS"), "The struct %s has %d fields, but its value has %d.", sqlerr.Quote(path...), len(to), len(from))
	case missing < 0 && (pairing == ByName || pairing == byNameIfAny):
		return named
	}
	return placed
}
