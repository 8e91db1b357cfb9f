// Package plan is the typed tree that stands between Spark SQL and DuckDB's. In it
// every name is resolved, every coercion is spelled out, and every function has
// become DuckDB SQL that gives Spark's answer.
package plan

import (
	"time"

	"github.com/inari/inari/internal/sql/source"
	"github.com/inari/inari/internal/sql/syntax"
	"github.com/inari/inari/internal/sql/types"
)

// Env is what a query sees of its session.
type Env struct {
	User, Database string
	Zone           *time.Location // from datetime.ParseZone
	Now            time.Time
	Legacy         bool             // spark.sql.ansi.enabled is false
	Params         map[string]Param // by name in lower case
	// Wanted, if set, makes each parameter that Params lacks a NULL, and learns the type that its place asks for.
	Wanted map[string]types.Type
}

// Want notes that a parameter's place asks for a type. The first to ask counts.
func (e Env) Want(parameter string, t types.Type) {
	if _, known := e.Wanted[parameter]; e.Wanted != nil && parameter != "" && !known && t.Kind != types.Null {
		e.Wanted[parameter] = t
	}
}

// Param is a named constant.
type Param struct {
	Type  types.Type      // as declared, which neither a NULL nor a short decimal shows
	Value *syntax.Literal // of that type, or NULL
}

// Query is a whole query.
type Query struct {
	Root   Relation
	Output []*Column
	Scans  []*Scan // all that it has, once it is pruned
}

// Columns describes the result.
func (q *Query) Columns() []types.Field {
	fields := make([]types.Field, len(q.Output))
	for i, c := range q.Output {
		fields[i] = types.Field{Name: c.Name, Type: c.Type}
	}
	return fields
}

// Column is a column of some relation. Its ID is unique in the query, so a
// reference to it needs no qualifier.
type Column struct {
	ID   int
	Name string
	Type types.Type
	Used bool // something reads it
}

// Relation is a set of rows.
type Relation interface{ relation() }

type (
	// Scan reads a table.
	Scan struct {
		Table   *source.Table
		Columns []*Column
	}

	// Values is rows of expressions.
	Values struct {
		Rows    [][]*Expr
		Columns []*Column
	}

	// Range counts from Start towards End, which it leaves out.
	Range struct {
		Start, End, Step int64
		Column           *Column
	}

	// Select filters, groups, computes, sorts and cuts, in that order.
	Select struct {
		From  Relation // nil is one row of no columns
		Where *Expr
		// With Sets, which may be the one empty set, the first items are the keys
		// that it indexes and the others are aggregates.
		Sets          [][]int
		Items         []Item
		KeepInput     bool // the columns of From follow the items
		Distinct      bool
		OrderBy       []SortKey
		Limit, Offset *int64
		// Barrier keeps the engine from computing anything of the enclosing query on a row
		// that this one leaves out. It goes with no Limit or Offset.
		Barrier bool
	}

	// Join pairs the rows of two relations. With Lateral, Right reads Left's columns.
	Join struct {
		Kind        syntax.JoinKind
		Left, Right Relation
		Lateral     bool
		On          *Expr // nil is true
	}

	// Unnest repeats each row that passes Where for each element of List, as Column.
	Unnest struct {
		From   Relation // nil is one row of no columns
		Where  *Expr
		List   *Expr
		Column *Column
	}

	// SetOperation combines queries of the same column types, and has the first one's columns.
	SetOperation struct {
		Op     string // UNION, INTERSECT or EXCEPT
		All    bool
		Inputs []Relation
	}

	// With is Body, in which, and in later entries, each of Shared can be read.
	With struct {
		Shared []*Shared
		Body   Relation
	}

	// Read is one use of a CTE or view.
	Read struct {
		Shared  *Shared
		Columns []*Column
	}
)

// Shared is a CTE or view: written once, and read any number of times.
type Shared struct {
	ID    int
	Query Relation
	Once  bool // it is computed once, so all its readers see the same rows
	// Recursive says that Query is a UNION ALL whose second input reads the rows that it made last.
	Recursive bool
}

// Item is one column that a Select computes.
type Item struct {
	Expr   *Expr
	Column *Column
}

// SortKey is one key of an order.
type SortKey struct {
	Expr                   *Expr
	Descending, NullsFirst bool
}

// Direction spells the key's order in SQL.
func (k SortKey) Direction() string {
	direction := " ASC"
	if k.Descending {
		direction = " DESC"
	}
	if k.NullsFirst {
		return direction + " NULLS FIRST"
	}
	return direction + " NULLS LAST"
}

func (*Scan) relation()         {}
func (*Values) relation()       {}
func (*Range) relation()        {}
func (*Select) relation()       {}
func (*Join) relation()         {}
func (*Unnest) relation()       {}
func (*SetOperation) relation() {}
func (*With) relation()         {}
func (*Read) relation()         {}
