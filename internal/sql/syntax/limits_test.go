package syntax

import (
	"strings"
	"testing"

	"github.com/inari/inari/internal/sql/sqlerr"
)

func depthOf(root any) (depth int) {
	Inspect(root, func(node any) bool {
		if node != root {
			depth = max(depth, depthOf(node))
		}
		return node == root
	})
	return depth + 1
}

func TestDepthIsBounded(t *testing.T) {
	for _, c := range []struct{ start, open, middle, close string }{
		{"SELECT ", "(", "1", ")"},
		{"SELECT ", "f(", "1", ")"},
		{"SELECT ", "trim(FROM ", "a", ")"},
		{"SELECT ", "CASE WHEN a THEN ", "1", " END"},
		{"SELECT ", "NOT ", "a", ""},
		{"SELECT ", "- ", "a", ""},
		{"SELECT ", "x -> ", "a", ""},
		{"SELECT ", "", "a", " + a"},
		{"SELECT ", "", "a", "[0]"},
		{"SELECT ", "", "a", "::int"},
		{"SELECT ", "(SELECT ", "1", ")"},
		{"SELECT a::", "array<", "int", ">"},
		{"SELECT 1 GROUP BY ", "GROUPING SETS (", "a", ")"},
		{"SELECT * FROM ", "(", "t", ")"},
		{"SELECT * FROM ", "", "t", " JOIN t"},
		{"SELECT * FROM ", "", "t", " LATERAL VIEW f() v"},
		{"", "(", "SELECT 1", ")"},
		{"", "WITH w AS (", "SELECT 1", ") TABLE w"},
		{"EXPLAIN ", "", "SELECT 1", " UNION SELECT 1"},
		{"CREATE TEMP VIEW v AS ", "", "SELECT 1", " + 1"},
	} {
		nested := func(n int) string { return c.start + strings.Repeat(c.open, n) + c.middle + strings.Repeat(c.close, n) }
		if e := failure(t, nested(200)); e.Message != "" {
			t.Errorf("200 levels of %s: %v", nested(1), e.Message)
		}
		for _, n := range []int{maxDepth + 1, 10 * maxDepth} {
			if e := failure(t, nested(n)); e.Class != sqlerr.LimitExceeded {
				t.Errorf("%d levels of %s: got %.200v", n, nested(1), e)
			}
		}
	}
}

func TestSizeIsBounded(t *testing.T) {
	for limit, sql := range map[string]string{
		"bytes long":         "SELECT '" + strings.Repeat("a", MaxStatementBytes) + "'",
		"words and symbols":  "SELECT a" + strings.Repeat(",a", maxTokens/2),
		"4096 grouping sets": "SELECT 1 GROUP BY CUBE (a" + strings.Repeat(", a", 60) + ")",
		"entries in all":     "SELECT 1 GROUP BY ROLLUP (a" + strings.Repeat(", a", 4000) + ")",
		"expands to":         "SELECT " + strings.Repeat("(", 60) + "a" + strings.Repeat(" LIKE ANY (b, c))", 60),
	} {
		if e := failure(t, sql); e.Class != sqlerr.LimitExceeded || !strings.Contains(e.Message, limit) {
			t.Errorf("%s: got %.200v", limit, e)
		}
	}
}

func TestGeneratedStatementsMayBeWide(t *testing.T) {
	const n = 20_000
	for _, sql := range []string{
		"SELECT a IN (1" + strings.Repeat(", 1", n) + ")",
		"SELECT a = 1" + strings.Repeat(" OR a = 1", n),
		"SELECT CASE" + strings.Repeat(" WHEN a THEN b", n) + " END",
		"VALUES (1, 'a')" + strings.Repeat(", (1, 'a')", n),
	} {
		if depth := depthOf(mustParse(t, sql)); depth > 6 {
			t.Errorf("%.30s… is %d deep", sql, depth)
		}
	}
}
