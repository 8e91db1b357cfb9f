// Package duckgen writes a typed query as DuckDB SQL. Tables and columns get
// generated names, and what is left of the user's text is quoted in one place.
package duckgen

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/inari/inari/internal/sql/plan"
	"github.com/inari/inari/internal/sql/syntax"
	"github.com/inari/inari/internal/sql/types"
)

// Query returns one SELECT statement that needs no settings but TimeZone=UTC.
func Query(q *plan.Query) string {
	var w writer
	w.query(q.Root)
	return w.String()
}

type writer struct {
	strings.Builder
	aliases int
}

func (w *writer) print(parts ...string) {
	for _, p := range parts {
		w.WriteString(p)
	}
}

// list calls item for each of n indexes, and writes separator between.
func (w *writer) list(n int, separator string, item func(i int)) {
	for i := range n {
		if i > 0 {
			w.print(separator)
		}
		item(i)
	}
}

func columnName(c *plan.Column) string { return "c" + strconv.Itoa(c.ID) }

func sharedName(s *plan.Shared) string { return "s" + strconv.Itoa(s.ID) }

// query writes r as a SELECT.
func (w *writer) query(r plan.Relation) {
	switch r := r.(type) {
	case *plan.Select:
		w.selectBlock(r)
	case *plan.SetOperation:
		operator := " " + r.Op + " "
		if r.All {
			operator += "ALL "
		}
		w.list(len(r.Inputs), operator, func(i int) { w.nested(r.Inputs[i]) })
	case *plan.With:
		if w.print("WITH "); slices.ContainsFunc(r.Shared, func(s *plan.Shared) bool { return s.Recursive }) {
			w.print("RECURSIVE ")
		}
		w.list(len(r.Shared), ", ", func(i int) {
			w.print(sharedName(r.Shared[i]), " AS ")
			if r.Shared[i].Once {
				w.print("MATERIALIZED ")
			}
			w.nested(r.Shared[i].Query)
		})
		w.print(" ")
		if _, again := r.Body.(*plan.With); again {
			w.print("SELECT * FROM ")
			w.nested(r.Body)
		} else {
			w.query(r.Body)
		}
	case *plan.Unnest:
		w.print("SELECT unnest(")
		w.expr(r.List)
		w.print(") AS ", columnName(r.Column))
		if r.From != nil {
			w.print(", *")
		}
		w.fromWhere(r.From, r.Where, true)
	default:
		w.print("SELECT *")
		w.fromWhere(r, nil, true)
	}
}

func (w *writer) nested(r plan.Relation) {
	w.print("(")
	w.query(r)
	w.print(")")
}

func (w *writer) selectBlock(s *plan.Select) {
	w.print("SELECT ")
	if s.Distinct {
		w.print("DISTINCT ")
	}
	w.list(len(s.Items), ", ", func(i int) {
		w.plain(s.Items[i].Expr, types.Int)
		w.print(" AS ", columnName(s.Items[i].Column))
	})
	if s.KeepInput && s.From != nil {
		w.print(", *")
	}
	w.fromWhere(s.From, s.Where, s.KeepInput)
	w.groupBy(s.Sets)
	w.orderBy(s)
	if s.Limit != nil {
		w.print(" LIMIT ", strconv.FormatInt(*s.Limit, 10))
	}
	if s.Offset != nil {
		w.print(" OFFSET ", strconv.FormatInt(*s.Offset, 10))
	}
	if s.Barrier { // no filter or join can move below a count of rows
		w.print(" OFFSET 0")
	}
}

func (w *writer) fromWhere(from plan.Relation, where *plan.Expr, starred bool) {
	if from != nil {
		w.print(" FROM ")
		w.from(from, starred)
	}
	if where != nil {
		w.print(" WHERE ")
		w.expr(where)
	}
}

func (w *writer) groupBy(sets [][]int) {
	ordinals := func(set []int) {
		w.list(len(set), ", ", func(i int) { w.print(strconv.Itoa(set[i] + 1)) })
	}
	switch {
	case len(sets) == 0:
	case len(sets) == 1 && len(sets[0]) > 0:
		w.print(" GROUP BY ")
		ordinals(sets[0])
	default:
		w.print(" GROUP BY GROUPING SETS (")
		w.list(len(sets), ", ", func(i int) {
			w.print("(")
			ordinals(sets[i])
			w.print(")")
		})
		w.print(")")
	}
}

func (w *writer) orderBy(s *plan.Select) {
	// DuckDB refuses to sort by a literal.
	keys := slices.DeleteFunc(slices.Clone(s.OrderBy), func(k plan.SortKey) bool { return k.Expr.IsConstant() })
	if len(keys) == 0 {
		return
	}
	var positions plan.Index[int]
	for i, item := range s.Items {
		positions.Put(item.Expr, i+1)
	}
	w.print(" ORDER BY ")
	w.list(len(keys), ", ", func(i int) {
		if position, ok := positions.Get(keys[i].Expr); ok {
			w.print(strconv.Itoa(position))
		} else {
			w.expr(keys[i].Expr)
		}
		w.print(keys[i].Direction())
	})
}

var joinWords = [...]string{
	syntax.InnerJoin: " JOIN ", syntax.CrossJoin: " JOIN ", syntax.LeftJoin: " LEFT JOIN ",
	syntax.RightJoin: " RIGHT JOIN ", syntax.FullJoin: " FULL JOIN ",
	syntax.SemiJoin: " SEMI JOIN ", syntax.AntiJoin: " ANTI JOIN ",
}

// from writes r as an item of FROM. Unless a star selects from it, it may have more columns than r.
func (w *writer) from(r plan.Relation, starred bool) {
	switch r := r.(type) {
	case *plan.Scan:
		w.table(r, starred)
	case *plan.Values:
		w.print("(VALUES ")
		w.list(len(r.Rows), ", ", func(i int) {
			w.print("(")
			w.list(len(r.Rows[i]), ", ", func(j int) { w.plain(r.Rows[i][j], types.Int) })
			w.print(")")
		})
		w.print(")")
		w.alias(r.Columns...)
	case *plan.Range:
		w.print(fmt.Sprintf("range(%d, %d, %d)", r.Start, r.End, r.Step))
		w.alias(r.Column)
	case *plan.Read:
		w.print(sharedName(r.Shared))
		w.alias(r.Columns...)
	case *plan.Join:
		w.join(r, starred)
	default:
		w.nested(r)
	}
}

func (w *writer) table(s *plan.Scan, starred bool) {
	used := make([]bool, len(s.Columns))
	for i, c := range s.Columns {
		used[i] = c.Used
	}
	if starred || !readsAsStored(s.Table, used) {
		w.print("(", scan(s.Table, used), ")")
		w.alias(onlyUsed(s.Columns, used)...)
		return
	}
	// A subquery would cost DuckDB a twentieth of a small statement. An unused column may
	// need decoding, so it gets a name that nothing refers to.
	w.print(readFiles("read_parquet", s.Table.Files, ""))
	w.aliasAs(len(used), func(i int) string {
		if used[i] {
			return columnName(s.Columns[i])
		}
		return "unused" + strconv.Itoa(i)
	})
}

func (w *writer) join(j *plan.Join, starred bool) {
	w.from(j.Left, starred)
	cross := j.On == nil && j.Kind <= syntax.CrossJoin
	if cross {
		w.print(" CROSS")
	}
	w.print(joinWords[j.Kind])
	if _, isJoin := j.Right.(*plan.Join); isJoin {
		w.print("(")
		w.from(j.Right, starred)
		w.print(")")
	} else if j.Lateral {
		w.print("LATERAL ")
		w.nested(j.Right)
	} else {
		w.from(j.Right, starred)
	}
	if j.On != nil {
		w.print(" ON ")
		w.expr(j.On)
	} else if !cross {
		w.print(" ON true")
	}
}

func (w *writer) alias(columns ...*plan.Column) {
	w.aliasAs(len(columns), func(i int) string { return columnName(columns[i]) })
}

func (w *writer) aliasAs(columns int, name func(i int) string) {
	w.aliases++
	w.print(" t", strconv.Itoa(w.aliases), "(")
	w.list(columns, ", ", func(i int) { w.print(name(i)) })
	w.print(")")
}
