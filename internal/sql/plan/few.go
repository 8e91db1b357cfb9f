package plan

import "github.com/inari/inari/internal/sql/source"

const (
	// fewRows is one of DuckDB's vectors, which is the least that it streams.
	fewRows = 2048
	// smallTableBytes rules out few rows that are each huge.
	smallTableBytes = 1 << 20
)

// HasFewRows reports whether the result is sure to be so small that streaming it would save no memory.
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
		top := len(r.OrderBy) > 0 && r.Limit != nil && *r.Limit <= fewRows // the sort holds them all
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
