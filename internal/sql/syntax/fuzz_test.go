package syntax

import (
	"math/rand/v2"
	"strings"
	"testing"
	"unicode/utf8"
)

func seeds(t testing.TB) (all []string) {
	for _, name := range []string{"valid", "unsupported", "invalid", "access"} {
		for _, c := range readCases(t, name) {
			all = append(all, c.sql)
		}
	}
	return all
}

// checkProperties holds for any text at all.
func checkProperties(t *testing.T, sql string) {
	statements, _ := Split(sql)
	statement, err := Parse(sql)
	if err != nil {
		if e := failure(t, sql); statement != nil || len(e.Message) > 2000 || !utf8.ValidString(e.Message) {
			t.Fatalf("%q gave %v and %q", sql, statement, e.Message)
		}
		return
	}
	if rule, ok := statement.(*CreateRule); ok {
		if again, err := ParseExpr(rule.Text); err != nil || dump(again) != dump(rule.Expr) {
			t.Fatalf("%q is kept as %q, which means something else: %v", sql, rule.Text, err)
		}
	}
	q, isQuery := statement.(*Query)
	if !isQuery {
		return
	}
	if depth := depthOf(q); depth > maxDepth {
		t.Fatalf("%q is %d deep", sql, depth)
	}
	if len(statements) != 1 {
		t.Fatalf("%q is one query, but splits into %q", sql, statements)
	}
	view := mustParse(t, "CREATE TEMP VIEW v AS "+statements[0]).(*CreateTempView)
	if again := mustParse(t, view.Text); dump(again) != dump(q) {
		t.Fatalf("%q is kept as %q, which means something else", sql, view.Text)
	}
}

func FuzzParse(f *testing.F) {
	for _, sql := range seeds(f) {
		f.Add(sql)
	}
	f.Fuzz(checkProperties)
}

func TestSplicedStatements(t *testing.T) {
	all, random := seeds(t), rand.New(rand.NewPCG(1, 2))
	pick := func() []string { return strings.Fields(all[random.IntN(len(all))]) }
	for range 5000 {
		head, tail := pick(), pick()
		checkProperties(t, strings.Join(append(head[:1+random.IntN(len(head))], tail[random.IntN(len(tail)):]...), " "))
	}
}

func BenchmarkParse(b *testing.B) {
	const sql = `SELECT c.name, sum(o.total * (1 - o.discount)) AS revenue FROM orders o JOIN customers c ON o.customer = c.id
		WHERE o.day >= DATE '2024-01-01' AND c.segment IN ('a', 'b') GROUP BY c.name ORDER BY revenue DESC LIMIT 10`
	b.SetBytes(int64(len(sql)))
	for b.Loop() {
		mustParse(b, sql)
	}
}
