package check

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/inari/inari/internal/sql/types"
)

func TestVerdicts(t *testing.T) {
	c, err := New(nil, "", map[string]string{"day": "2026-01-31"})
	if err != nil {
		t.Fatal(err)
	}
	for _, script := range [][][2]string{{
		{"SELECT upper('a;b'), DATE '${day}' FROM range(3)", "embedded"},
		{"SELECT xpath(a, b), my_udf(1), xpath(b, a) FROM nowhere", "spark The function `my_udf` is not built into Spark: it is your own, or misspelt. The function `xpath` is not"},
		{"SELECT a FROM nowhere", "likely The columns of `nowhere` are not known"},
		{"SELEC 1", "error [PARSE_SYNTAX_ERROR]"},
		{"SELECT 1 + ${hivevar:n}", "error [PARSE_SYNTAX_ERROR] Syntax error at or near end of input The variable n has no value"},
		{"CACHE TABLE t", "spark CACHE"},
		{"CREATE TABLE shop.t (a INT, b BINARY) PARTITIONED BY (d DATE)", "embedded"},
		{"USE shop", "embedded"},
		{"SELECT lpad(b, 3) FROM T", "spark BINARY"},
		{"SELECT c FROM t", "error [UNRESOLVED_COLUMN"},
		{"INSERT OVERWRITE t PARTITION (d = '2026-01-01') SELECT 1, X'00'", "embedded"},
		{"INSERT INTO t SELECT 1", "error [INSERT_COLUMN_ARITY_MISMATCH"},
		{"UPDATE t SET a = a + 1 WHERE d > '2026-01-01'", "embedded"},
		{"MERGE INTO t USING t s ON t.a = s.a WHEN MATCHED THEN UPDATE SET b = lpad(s.b, 3)", "spark BINARY"},
		{"CREATE TEMPORARY VIEW v (x) AS SELECT a FROM t", "embedded"},
		{"CREATE TABLE u AS SELECT x + 1 AS y FROM v", "embedded"},
		{"CREATE VIEW w AS SELECT xpath('', '') AS z", "spark xpath"},
		{"SET spark.sql.legacy.timeParserPolicy = LEGACY", "spark Only Spark honours the setting"},
		{"SELECT 1", "spark Only Spark honours the setting"},
		{"RESET", "embedded"},
		{"SET spark.sql.caseSensitive = true", "spark"},
	}, {
		{"SELECT y FROM shop.u", "embedded"},
		{"SELECT y FROM u", "likely"},
		{"SELECT x FROM v", "likely"},
		{"SELECT z FROM shop.w", "likely"},
		{"ALTER TABLE shop.t RENAME TO shop.r", "embedded"},
		{"SELECT a FROM shop.t", "likely"},
		{"SELECT a FROM shop.r", "embedded"},
		{"DROP TABLE shop.r", "embedded"},
		{"SELECT a FROM shop.r", "likely"},
		{"ALTER TABLE shop.u ADD COLUMN z INT", "embedded"},
		{"SELECT z FROM shop.u", "likely"},
	}} {
		var text strings.Builder
		for _, line := range script {
			fmt.Fprintf(&text, "-- a comment; with a semicolon\r\n%s;\r\n", line[0])
		}
		findings, err := c.Script(t.Context(), "a.sql", text.String())
		if err != nil || len(findings) != len(script) {
			t.Fatalf("got %v, %v", findings, err)
		}
		for i, f := range findings {
			got := fmt.Sprint(f.Verdict, " ", strings.Join(f.Reasons, " "))
			verdict, words, _ := strings.Cut(script[i][1], " ")
			for word := range strings.FieldsSeq(words) {
				if !strings.Contains(got, word) {
					verdict = ""
				}
			}
			if string(f.Verdict) != verdict || f.Line != 2*i+2 {
				t.Errorf("%s\ngot line %d, %s\nwant %s", script[i][0], f.Line, got, script[i][1])
			}
		}
	}
}

func TestTheVariablesNamedAreThoseThatSubstitutionMissed(t *testing.T) {
	c, _ := New(nil, "", map[string]string{"outer": "${inner}"})
	findings, err := c.Script(t.Context(), "a.sql", "SELECT '${other:kept}' + ${a} + ${outer} + ${a}")
	want := []string{"The variable a has no value; give it one with --conf.", "The variable inner has no value; give it one with --conf."}
	if err != nil || len(findings) != 1 || !slices.Equal(findings[0].Reasons[1:], want) {
		t.Errorf("got %v, %v", findings, err)
	}
}

func TestALostGatewayIsNoVerdict(t *testing.T) {
	lost := errors.New("connection reset")
	c, _ := New(func(context.Context, string, string) ([]types.Field, error) { return nil, lost }, "", nil)
	if findings, err := c.Script(t.Context(), "a.sql", "SELECT * FROM t"); !errors.Is(err, lost) || len(findings) > 0 {
		t.Errorf("got %v, %v", findings, err)
	}
}
