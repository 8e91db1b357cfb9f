package plan

import (
	"slices"

	"github.com/inari/inari/internal/sql/source"
)

const (
	// fewRows is low because a row's width is unknown, and DuckDB does not count a result against its limit.
	fewRows         = 128
	smallTableBytes = 1 << 20
)

// HasFewRows reports whether the result is sure to have so few that it need not be streamed.
func (q *Query) HasFewRows() bool { return few(q.Root) }

func few(r Relation) bool {
	switch r := r.(type) {
	case nil:
		return true
	case *Values:
		return len(r.Rows) <= fewRows
	case *Scan:
		return small(r.Table)
	case *With:
		return few(r.Body)
	case *Read:
		return !r.Shared.Recursive && few(r.Shared.Query)
	case *Select:
		total := len(r.Sets) == 1 && len(r.Sets[0]) == 0
		sorted := slices.ContainsFunc(r.OrderBy, func(k SortKey) bool { return !k.Expr.IsConstant() })
		top := sorted && r.Limit != nil && *r.Limit <= fewRows // the sort holds them all
		return total || top || len(r.Sets) <= 1 && few(r.From)
	}
	return false
}

func small(t *source.Table) bool {
	rows, bytes := int64(fewRows), int64(smallTableBytes)
	for _, f := range t.Files {
		if f.Rows <= 0 || f.Rows > rows || f.Size > bytes {
			return false
		}
		rows, bytes = rows-f.Rows, bytes-f.Size
	}
	return true
}
