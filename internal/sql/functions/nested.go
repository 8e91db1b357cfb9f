package functions

import (
	"slices"
	"strconv"
	"strings"

	"github.com/inari/inari/internal/sql/plan"
	"github.com/inari/inari/internal/sql/sqlerr"
	"github.com/inari/inari/internal/sql/types"
)

var (
	errNoField        = sqlerr.Class{Name: "FIELD_NOT_FOUND", State: "42704"}
	errExtractBase    = sqlerr.Class{Name: "INVALID_EXTRACT_BASE_FIELD_TYPE", State: "42000"}
	errExtractField   = sqlerr.Class{Name: "INVALID_EXTRACT_FIELD_TYPE", State: "42000"}
	errExceptField    = sqlerr.Class{Name: "EXCEPT_NESTED_COLUMN_INVALID_TYPE", State: "428H2"}
	errArrayIndex     = sqlerr.Class{Name: "INVALID_ARRAY_INDEX", State: "22003"}
	errAmbiguousField = sqlerr.Class{Name: "AMBIGUOUS_REFERENCE_TO_FIELDS", State: "42000"}
)

// checkType refuses a type that DuckDB cannot hold.
func checkType(t types.Type) {
	switch t.Kind {
	case types.Array:
		checkType(*t.Elem)
	case types.Map:
		checkType(*t.Key)
		checkType(*t.Elem)
	case types.Struct:
		checkFieldNames(t)
		for _, f := range t.Fields {
			checkType(f.Type)
		}
	}
}

func checkFieldNames(t types.Type) {
	if len(t.Fields) == 0 {
		Refuse("A struct with no fields")
	}
	seen := make(map[string]bool, len(t.Fields))
	for _, f := range t.Fields {
		name := strings.ToLower(f.Name)
		if name == "" || seen[name] || strings.ContainsRune(name, 0) {
			Refuse("A struct with an empty, repeated or unprintable field name, %q,", f.Name)
		}
		seen[name] = true
	}
}

// maxTypeParts stops struct(s, s) from doubling a type in each of many subqueries.
const maxTypeParts = 20_000

// fits takes t's parts from left, and stops when that runs out.
func fits(t types.Type, left *int) bool {
	*left--
	return *left >= 0 && (t.Key == nil || fits(*t.Key, left)) && (t.Elem == nil || fits(*t.Elem, left)) &&
		!slices.ContainsFunc(t.Fields, func(f types.Field) bool { return !fits(f.Type, left) })
}

func structOf(names []string, values []*plan.Expr) *plan.Expr {
	t := types.StructOf()
	for i, v := range values {
		t.Fields = append(t.Fields, types.Field{Name: names[i], Type: v.Type})
	}
	checkFieldNames(t)
	if left := maxTypeParts; !fits(t, &left) {
		Fail(sqlerr.LimitExceeded, "A struct's type has more than %d parts.", maxTypeParts)
	}
	return Row(t, values)
}

const rowTemplate = "row(@*)"

// Row returns the struct of type t that has these values, which are of its fields' types.
func Row(t types.Type, values []*plan.Expr) *plan.Expr { return plan.SQL(t, rowTemplate, values...) }

// numbered makes a struct of n fields, each named for its place.
func numbered(prefix string, n int, value func(i int) *plan.Expr) *plan.Expr {
	names, values := make([]string, n), make([]*plan.Expr, n)
	for i := range n {
		names[i], values[i] = prefix+strconv.Itoa(i), value(i)
	}
	return structOf(names, values)
}

func tuple(values ...*plan.Expr) *plan.Expr {
	return numbered("f", len(values), func(i int) *plan.Expr { return values[i] })
}

// remade returns what build makes of a struct's fields, or NULL for a NULL struct.
func (b *Builder) remade(e *plan.Expr, build func(fields []*plan.Expr) *plan.Expr) *plan.Expr {
	// Without a lambda, DuckDB sees the tuples of a long IN list as constants, and hashes them.
	if e.Kind == plan.Template && e.Text == rowTemplate &&
		!slices.ContainsFunc(e.Args, func(f *plan.Expr) bool { return f.Kind > plan.Variable }) {
		return build(e.Args)
	}
	return b.with(e, func(s *plan.Expr) *plan.Expr {
		fields := make([]*plan.Expr, len(s.Type.Fields))
		for i := range fields {
			fields[i] = FieldAt(s, i)
		}
		return unlessNull(build(fields), s)
	})
}

// FieldAt returns a struct's field by its position.
func FieldAt(s *plan.Expr, i int) *plan.Expr {
	return plan.SQL(s.Type.Fields[i].Type, "struct_extract_at(@0, "+strconv.Itoa(i+1)+")", s)
}

// Field is base.name: a struct's field, that field of each struct in an array, or a map's value.
func (b *Builder) Field(base *plan.Expr, name string) *plan.Expr {
	switch t := base.Type; {
	case t.Kind == types.Struct:
		return FieldAt(base, fieldIndex(t, name))
	case t.Kind == types.Array && t.Elem.Kind == types.Struct:
		return b.each(base, func(s *plan.Expr) *plan.Expr { return FieldAt(s, fieldIndex(s.Type, name)) })
	case t.Kind == types.Array:
		Fail(Mismatch("UNEXPECTED_INPUT_TYPE"), "An array's index must be an integer, not the name %s.", sqlerr.Quote(name))
	case t.Kind != types.Map:
		Fail(errExtractBase, "Can't extract a value from %s. It takes a STRUCT, ARRAY or MAP.", t.SQL())
	}
	return b.lookUp(base, plan.String(name))
}

func fieldIndex(t types.Type, name string) int {
	named := func(f types.Field) bool { return strings.EqualFold(f.Name, name) }
	i := slices.IndexFunc(t.Fields, named)
	if i < 0 {
		names := make([]string, len(t.Fields))
		for i, f := range t.Fields {
			names[i] = f.Name
		}
		Fail(errNoField, "No such struct field %s.%s", sqlerr.Quote(name), sqlerr.Suggest(name, names))
	}
	if slices.ContainsFunc(t.Fields[i+1:], named) {
		Fail(errAmbiguousField, "Ambiguous reference to the field %s.", sqlerr.Quote(name))
	}
	return i
}

// NamesField reports whether base[index] is base.index by another spelling.
func NamesField(base, index *plan.Expr) bool {
	return base.Type.Kind != types.Map && index.Kind == plan.Constant && index.Type.Kind == types.String
}

// Subscript is base[index].
func (b *Builder) Subscript(base, index *plan.Expr) *plan.Expr {
	switch {
	case base.Type.Kind == types.Map:
		return b.lookUp(base, index)
	case NamesField(base, index) || !base.Type.IsNested():
		return b.Field(base, index.Text)
	case base.Type.Kind == types.Struct:
		Fail(errExtractField, "A field's name must be a string literal, not %s.", index.Type.SQL())
	}
	outside := b.failing(errArrayIndex, "The index %s is out of bounds. The array has %s elements. Use `get` to get NULL instead.", "@1", "len(@0)")
	return plan.SQL(*base.Type.Elem, "CASE WHEN @1 < 0 AND @0 IS NOT NULL OR @1 >= len(@0) THEN "+outside+" ELSE list_extract(@0, @1 + 1) END",
		base, b.cast(b.fit(integral, index, "[]", 1), tBigInt))
}

func (b *Builder) lookUp(m, key *plan.Expr) *plan.Expr {
	if m.Type.Key.Kind == types.Null {
		return plan.NullOf(*m.Type.Elem)
	}
	return plan.SQL(*m.Type.Elem, "map_extract_value(@0, @1)", m, b.fit(of(*m.Type.Key), key, "[]", 1))
}

func entriesType(m types.Type) types.Type {
	return types.ArrayOf(types.StructOf(types.Field{Name: "key", Type: *m.Key}, types.Field{Name: "value", Type: *m.Elem}))
}

func entries(m *plan.Expr) *plan.Expr { return plan.SQL(entriesType(m.Type), "map_entries(@0)", m) }

// mapOfEntries fails, as Spark does, on a key that is NULL or repeated.
func mapOfEntries(list *plan.Expr) *plan.Expr {
	pair := list.Type.Elem.Fields
	return plan.SQL(mapType(pair[0].Type, pair[1].Type), "map_from_entries(@0)", list)
}

func mapType(key, value types.Type) types.Type {
	if key.Contains(types.Map) {
		Fail(Mismatch("INVALID_MAP_KEY_TYPE"), "The key of a map cannot be or hold a map: %s.", key.SQL())
	}
	return types.MapOf(key, value)
}

func textFields(names ...string) types.Type {
	fields := make([]types.Field, len(names))
	for i, name := range names {
		fields[i] = types.Field{Name: name, Type: tString}
	}
	return types.StructOf(fields...)
}

// Without returns a struct that lacks the field at a path. As in Spark, it is then never NULL.
func Without(s *plan.Expr, path []string) *plan.Expr {
	if s.Type.Kind != types.Struct {
		Fail(errExceptField, "EXCEPT names the field %s of a value of type %s, which is no struct.", sqlerr.Quote(path[0]), s.Type.SQL())
	}
	var names []string
	var values []*plan.Expr
	left := fieldIndex(s.Type, path[0])
	for i, f := range s.Type.Fields {
		value := FieldAt(s, i)
		if i == left && len(path) == 1 {
			continue
		} else if i == left {
			value = Without(value, path[1:])
		}
		names, values = append(names, f.Name), append(values, value)
	}
	return structOf(names, values)
}
