package plan

import (
	"hash/maphash"
	"slices"
	"strconv"
	"strings"

	"github.com/inari/inari/internal/sql/types"
)

// Kind says what an Expr is.
type Kind uint8

// The kinds of expression. Template, Aggregate and Window hold a template in Text:
// DuckDB SQL written by Inari, in which @0, @1… stand for Args, @* for all of them
// with commas between, and @T for the expression's own type. Users' text is never
// part of a template; it travels as a Constant.
const (
	Null      Kind = iota
	Constant       // Text, spelled as in syntax.Literal; dates count days and timestamps microseconds from 1970
	ColumnRef      // Column
	Variable       // the lambda parameter named Text
	Lambda         // parameters named in Text, with commas between; the body is Args[0]
	Subquery       // Query, which reads the enclosing queries' columns in Outer
	Template
	Aggregate
	Window
)

// Traits say what an expression holds, at any depth short of a subquery's inside.
type Traits uint8

// The traits.
const (
	HasColumn Traits = 1 << iota
	HasAggregate
	HasWindow
	HasSubquery
	Raises   // may raise an error of Inari's own
	Volatile // gives another value each time
)

// Expr is a typed expression. It is made by this package's functions and never changed.
type Expr struct {
	Kind   Kind
	Type   types.Type
	Text   string
	Args   []*Expr
	Column *Column
	Query  Relation
	Outer  []*Column
	Traits Traits
	// Written marks a Constant that stands in the query as a literal, which Spark types more tightly.
	Written bool
	// Parameter names the one that a Null stands in for: see Env.Wanted.
	Parameter string
	// Size counts nodes, and a shared one as often as it will be written out.
	Size int

	hash uint64
}

var hashSeed = maphash.MakeSeed()

// sealed fills in what is derived from an expression's parts.
func sealed(e Expr) *Expr {
	type head struct {
		kind   Kind
		text   string
		column *Column
	}
	e.Args = slices.Clone(e.Args) // the caller may go on changing its own
	e.hash = maphash.Comparable(hashSeed, head{e.Kind, e.Text, e.Column})
	e.Size = max(e.Size, 1)
	if e.Kind == Template && (strings.Contains(e.Text, "error(") || strings.Contains(e.Text, "go_")) {
		e.Traits |= Raises
	}
	for _, a := range e.Args {
		e.hash = maphash.Comparable(hashSeed, [2]uint64{e.hash, a.hash})
		e.Traits |= a.Traits
		e.Size = min(e.Size+a.Size, maxSize)
	}
	return &e
}

// maxSize keeps Size from overflowing; it is far above what any statement is allowed.
const maxSize = 1 << 40

// NullOf returns a NULL of type t.
func NullOf(t types.Type) *Expr { return sealed(Expr{Kind: Null, Type: t}) }

// ConstantOf returns the value of type t that text spells.
func ConstantOf(t types.Type, text string) *Expr {
	return sealed(Expr{Kind: Constant, Type: t, Text: text})
}

// WrittenAs is ConstantOf for a literal.
func WrittenAs(t types.Type, text string) *Expr {
	return sealed(Expr{Kind: Constant, Type: t, Text: text, Written: true})
}

// String returns a STRING constant.
func String(s string) *Expr { return ConstantOf(types.Of(types.String), s) }

// Integer returns a constant of a type that is held as a whole number.
func Integer(t types.Type, n int64) *Expr { return ConstantOf(t, strconv.FormatInt(n, 10)) }

// Ref returns the value of a column.
func Ref(c *Column) *Expr {
	return sealed(Expr{Kind: ColumnRef, Type: c.Type, Column: c, Traits: HasColumn})
}

// VariableOf returns a lambda's parameter. The name is Inari's, never the user's.
func VariableOf(t types.Type, name string) *Expr {
	return sealed(Expr{Kind: Variable, Type: t, Text: name})
}

// LambdaOf returns a function of variables, which has its body's type.
func LambdaOf(body *Expr, variables ...*Expr) *Expr {
	names := variables[0].Text
	for _, v := range variables[1:] {
		names += ", " + v.Text
	}
	return sealed(Expr{Kind: Lambda, Type: body.Type, Text: names, Args: []*Expr{body}})
}

// SubqueryOf returns q as a value of its first column's type. size is that of its expressions.
func SubqueryOf(q Relation, t types.Type, outer []*Column, size int) *Expr {
	return sealed(Expr{Kind: Subquery, Type: t, Query: q, Outer: outer, Traits: HasSubquery, Size: size})
}

// SQL returns a template's value, cast to t. A template may use an argument any
// number of times: its value is computed once where that matters, which makes
// every argument eager. So a template that must skip an argument uses each once,
// and holds no TRY or lambda of its own.
func SQL(t types.Type, template string, args ...*Expr) *Expr {
	return sealed(Expr{Kind: Template, Type: t, Text: template, Args: args})
}

// Marks returns the template text for the arguments from first up to end.
func Marks(first, end int, separator string) string {
	var parts []string
	for i := first; i < end; i++ {
		parts = append(parts, "@"+strconv.Itoa(i))
	}
	return strings.Join(parts, separator)
}

// TryAll is the one template whose TRY covers its argument too.
const TryAll = "TRY(@0)"

// VolatileSQL is SQL for a template that gives another value each time.
func VolatileSQL(t types.Type, template string, args ...*Expr) *Expr {
	return sealed(Expr{Kind: Template, Type: t, Text: template, Args: args, Traits: Volatile})
}

// AggregateSQL returns one call of an aggregate function. Its template uses each argument once.
func AggregateSQL(t types.Type, template string, args ...*Expr) *Expr {
	return sealed(Expr{Kind: Aggregate, Type: t, Text: template, Args: args, Traits: HasAggregate})
}

// WindowSQL returns one call with an OVER clause. Its template uses each argument once.
func WindowSQL(t types.Type, template string, args ...*Expr) *Expr {
	return sealed(Expr{Kind: Window, Type: t, Text: template, Args: args, Traits: HasWindow})
}

// Has reports whether e has any of the traits.
func (e *Expr) Has(t Traits) bool { return e.Traits&t != 0 }

// IsConstant reports whether e is a Constant or Null.
func (e *Expr) IsConstant() bool { return e.Kind <= Constant }

// Int returns the value of a constant that is held as a whole number.
func (e *Expr) Int() (int64, bool) {
	if e.Kind != Constant || !e.Type.IsIntegral() && !e.Type.IsInterval() && !e.Type.IsDatetime() {
		return 0, false
	}
	n, err := strconv.ParseInt(e.Text, 10, 64)
	return n, err == nil
}

// Equal reports whether two expressions are the same computation.
func (e *Expr) Equal(f *Expr) bool {
	return e == f || e.hash == f.hash && !e.Has(Volatile) && e.Kind == f.Kind && e.Text == f.Text &&
		e.Column == f.Column && e.Query == f.Query && e.Type.Equal(f.Type) &&
		slices.EqualFunc(e.Args, f.Args, (*Expr).Equal)
}

// Replace returns e with parts of it replaced, outermost first. with returns nil
// to keep a part and look inside it.
func (e *Expr) Replace(with func(*Expr) *Expr) *Expr {
	if r := with(e); r != nil {
		return r
	}
	if len(e.Args) == 0 {
		return e
	}
	changed := Expr{Kind: e.Kind, Type: e.Type, Text: e.Text, Traits: e.Traits & Volatile}
	switch e.Kind {
	case Aggregate:
		changed.Traits |= HasAggregate
	case Window:
		changed.Traits |= HasWindow
	}
	for _, a := range e.Args {
		changed.Args = append(changed.Args, a.Replace(with))
	}
	return sealed(changed)
}

// Index finds expressions by equality. The zero value is empty.
type Index[V any] struct{ entries map[uint64][]indexEntry[V] }

type indexEntry[V any] struct {
	key   *Expr
	value V
}

// Get returns the first value that was put under an expression equal to e.
func (x *Index[V]) Get(e *Expr) (value V, ok bool) {
	for _, entry := range x.entries[e.hash] {
		if entry.key.Equal(e) {
			return entry.value, true
		}
	}
	return value, false
}

// Put files value under e.
func (x *Index[V]) Put(e *Expr, value V) {
	if x.entries == nil {
		x.entries = map[uint64][]indexEntry[V]{}
	}
	x.entries[e.hash] = append(x.entries[e.hash], indexEntry[V]{e, value})
}
