package plan_test

import (
	"testing"

	"github.com/inari/inari/internal/sql/bind"
	"github.com/inari/inari/internal/sql/source"
	"github.com/inari/inari/internal/sql/types"
	"github.com/inari/inari/internal/sqltest"
)

func TestOnlyASmallResultHasFewRows(t *testing.T) {
	table := func(files ...source.File) bind.Target {
		return bind.Target{Table: &source.Table{Columns: []types.Field{{Name: "a", Type: types.Of(types.Int)}}, Files: files}}
	}
	names := sqltest.Names{
		"small":     table(source.File{Rows: 100, Size: 1000}, source.File{Rows: 28, Size: 1000}),
		"long":      table(source.File{Rows: 100, Size: 1000}, source.File{Rows: 29, Size: 1000}),
		"heavy":     table(source.File{Rows: 1, Size: 1 << 20}, source.File{Rows: 1, Size: 1}),
		"uncounted": table(source.File{Size: 1000}),
	}
	for want, queries := range map[bool][]string{
		true: {
			"SELECT 1", "VALUES (1), (2)", "SELECT a FROM small WHERE a = 7", "SELECT a, count(*) FROM small GROUP BY a",
			"SELECT max(a) + 1 FROM long", "SELECT a FROM long ORDER BY a LIMIT 10", "WITH t AS (SELECT a FROM small) SELECT * FROM t",
		},
		false: {
			"SELECT a FROM long", "SELECT a FROM heavy", "SELECT a FROM uncounted", "SELECT * FROM range(1000000)",
			"SELECT a FROM heavy LIMIT 10", "SELECT a FROM long ORDER BY a LIMIT 129", "SELECT a FROM heavy ORDER BY 'x' LIMIT 10",
			"SELECT a, count(*) FROM long GROUP BY a",
			"SELECT a FROM small GROUP BY CUBE (a)", "SELECT * FROM small x, small y", "SELECT explode(sequence(1, a)) FROM small",
			"SELECT explode(collect_list(a)) FROM long", "SELECT 1 UNION ALL SELECT a FROM long", "SELECT max(a) OVER () FROM long",
			"WITH RECURSIVE t(n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM t WHERE n < 9) SELECT * FROM t",
		},
	} {
		for _, sql := range queries {
			if q, _, err := names.Plan(t.Context(), sqltest.Statement{SQL: sql}); err != nil || q.HasFewRows() != want {
				t.Errorf("%s: want %v (%v)", sql, want, err)
			}
		}
	}
}
