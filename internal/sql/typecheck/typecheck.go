// Package typecheck resolves a bound query's columns and functions, and checks it
// by Spark's rules. Its result is a plan for the embedded engine.
package typecheck

import (
	"errors"

	"github.com/inari/inari/internal/sql/bind"
	"github.com/inari/inari/internal/sql/functions"
	"github.com/inari/inari/internal/sql/plan"
	"github.com/inari/inari/internal/sql/prune"
	"github.com/inari/inari/internal/sql/sqlerr"
	"github.com/inari/inari/internal/sql/syntax"
	"github.com/inari/inari/internal/sql/types"
)

// Aliases that use aliases, and stars over stars, can make much of little text.
const (
	maxTerms   = 5_000_000
	maxColumns = 1_000_000
)

var (
	tBoolean = types.Of(types.Boolean)
	tInt     = types.Of(types.Int)
	tBigInt  = types.Of(types.BigInt)
)

func fail(class sqlerr.Class, format string, args ...any) { functions.Fail(class, format, args...) }

func refuse(format string, args ...any) { functions.Refuse(format, args...) }

func failWith(err error) {
	if fault, ok := errors.AsType[*sqlerr.Error](err); ok {
		fail(fault.Class, "%s", fault.Message)
	}
}

// attempt returns the fault that stops step, if any.
func attempt(step func()) *sqlerr.Error {
	err := func() (err error) {
		defer functions.Catch(&err)
		step()
		return nil
	}()
	fault, _ := errors.AsType[*sqlerr.Error](err)
	return fault
}

// Query returns the plan of b, or a *sqlerr.Error.
func Query(b *bind.Bound, env plan.Env) (_ *plan.Query, err error) {
	defer functions.Catch(&err)
	c := newChecker(b, env)
	return c.finish(c.query(b.Query, nil)), nil
}

func newChecker(b *bind.Bound, env plan.Env) *checker {
	return &checker{
		Builder:      &functions.Builder{Env: env},
		targets:      b.Targets,
		shared:       map[any]*definition{},
		spelled:      map[syntax.Expr]string{},
		renamed:      map[*syntax.Call]string{},
		castOffsets:  map[syntax.Expr]bool{},
		operandTypes: map[*syntax.Binary][2]types.Type{},
		windows:      map[*syntax.Window]*syntax.Window{},
		marked:       map[string]bool{},
	}
}

func (c *checker) finish(r result) *plan.Query {
	c.checkHidden()
	if len(c.views) > 0 {
		r.Relation = &plan.With{Shared: c.views, Body: r.Relation}
	}
	q := &plan.Query{Root: r.Relation, Output: r.columns}
	prune.Query(q)
	return q
}

type checker struct {
	*functions.Builder
	targets map[*syntax.TableName]bind.Target
	shared  map[any]*definition // by *syntax.CTE or *bind.View
	views   []*plan.Shared      // each after those it reads
	// spelled holds what names and stars resolved to, as a column's name spells it.
	spelled      map[syntax.Expr]string
	renamed      map[*syntax.Call]string // the calls that Spark names after another function
	castOffsets  map[syntax.Expr]bool    // the bounds of frames that Spark casts to their key's type
	operandTypes map[*syntax.Binary][2]types.Type
	windows      map[*syntax.Window]*syntax.Window // the definition of each OVER clause

	marked map[string]bool // parameters written as :name, in lower case
	hidden []string        // parameters whose bare name was taken for a column

	// IDs grow, so those up to an earlier lastID belong to enclosing queries.
	lastID int
	reads  []*plan.Column // every column that a name has resolved to
	terms  int            // in finished expressions
}

// result is a query with its columns, in order.
type result struct {
	plan.Relation
	columns []*plan.Column
	// sameAs maps a column to an earlier one that is the same input under the same
	// name. A reference to that name is not ambiguous.
	sameAs map[*plan.Column]*plan.Column
}

// definition is a CTE or view that has been checked.
type definition struct {
	shared  *plan.Shared
	columns []types.Field
}

func (c *checker) nextID() int {
	if c.lastID++; c.lastID > maxColumns {
		fail(sqlerr.LimitExceeded, "The query has more than %d columns in all its parts.", maxColumns)
	}
	return c.lastID
}

func (c *checker) column(name string, t types.Type) *plan.Column {
	return &plan.Column{ID: c.nextID(), Name: name, Type: t}
}

func (c *checker) columns(fields []types.Field) []*plan.Column {
	columns := make([]*plan.Column, len(fields))
	for i, f := range fields {
		columns[i] = c.column(f.Name, f.Type)
	}
	return columns
}

// item makes a column of an expression.
func (c *checker) item(name string, e *plan.Expr) plan.Item {
	return plan.Item{Expr: e, Column: c.column(name, e.Type)}
}

func (c *checker) checkSize(terms int) {
	if terms > maxTerms {
		fail(sqlerr.LimitExceeded, "The query expands to more than %d terms.", maxTerms)
	}
}

// selecting finishes a Select that has its items.
func selecting(s *plan.Select) result {
	r := result{Relation: s, columns: make([]*plan.Column, len(s.Items))}
	type input struct {
		column *plan.Column
		name   string
	}
	first := map[input]*plan.Column{}
	for i, item := range s.Items {
		r.columns[i] = item.Column
		if item.Expr.Kind != plan.ColumnRef {
			continue
		}
		key := input{item.Expr.Column, item.Column.Name}
		if first[key] == nil {
			first[key] = item.Column
			continue
		}
		if r.sameAs == nil {
			r.sameAs = map[*plan.Column]*plan.Column{}
		}
		r.sameAs[item.Column] = first[key]
	}
	return r
}

// project returns a Select of r's columns, each passed through change.
func (c *checker) project(r result, change func(i int, e *plan.Expr) *plan.Expr) *plan.Select {
	s := &plan.Select{From: r.Relation}
	for i, column := range r.columns {
		s.Items = append(s.Items, c.item(column.Name, change(i, plan.Ref(column))))
	}
	return s
}

func unchanged(_ int, e *plan.Expr) *plan.Expr { return e }

func (c *checker) both(optional, other *plan.Expr) *plan.Expr {
	if optional == nil {
		return other
	}
	return c.Logical("AND", optional, other)
}

func number(n int) *plan.Expr { return plan.Integer(tInt, int64(n)) }
