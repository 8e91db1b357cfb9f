package sparkgen

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/inari/inari/internal/sql/functions"
	"github.com/inari/inari/internal/sql/sqlerr"
	"github.com/inari/inari/internal/sql/syntax"
)

// asWritten leaves every name as it is, and counts them. The table logins has a column called user.
type asWritten struct{ asked int }

func (w *asWritten) Relation(t *syntax.TableName) (Relation, error) {
	w.asked++
	r := Relation{SQL: sqlerr.Quote(t.Parts...), Database: "shop"}
	if t.Parts[0] == "logins" {
		r.Columns = []string{"User"}
	}
	return r, nil
}

func (*asWritten) Session(function string) string { return when(function == "user", "me()") }

func printed(sql string, names *asWritten) (string, error) {
	statement, err := syntax.Parse(sql)
	table := Relation{SQL: "`t`", Database: "shop"}
	switch s := statement.(type) {
	case *syntax.Query:
		return Query(s, names)
	case *syntax.Insert:
		return Insert(s, table, names)
	case *syntax.Modify:
		return Modify(s, table, names)
	case *syntax.CreateTable:
		if s.Query != nil {
			return CreateTable(s, table, names)
		}
	}
	return "", err
}

// interop/routing shows that Spark gives the same answers to printed queries as to written ones.
func TestWhatIsPrinted(t *testing.T) {
	for sql, want := range map[string]string{
		"SELECT /*+ hint */ 'it''s ${env:A}' a -- b":                      "SELECT 'it\\'s $\\u007Benv:A}' AS ´a´",
		"SELECT * FROM t WHERE (a)":                                       "SELECT * FROM ´t´ AS ´t´ WHERE ´a´",
		"WITH `shop/t` AS (TABLE u) TABLE `SHOP/T`":                       "WITH ´with 1´ AS (SELECT * FROM ´u´ AS ´u´) SELECT * FROM ´with 1´ AS ´SHOP/T´",
		"SELECT shop.t.a, spark_catalog.shop.t.*, hr.t.a FROM t":          "SELECT ´t´.´a´, ´t´.*, ´hr´.´t´.´a´ FROM ´t´ AS ´t´",
		"SELECT a - b - (c - d), - -1, 1Y, 1.0, 1e0, X'0A'":               "SELECT ´a´ - ´b´ - (´c´ - ´d´), - (-1), 1Y, 1.0BD, 1E0D, X'0A'",
		"SELECT INTERVAL 1 DAY 2 HOURS, dateadd(day, 1, a)":               "SELECT INTERVAL '1 02' DAY TO HOUR, timestampadd(DAY, 1, ´a´)",
		"SELECT 1 GROUP BY ROLLUP('a', 'A')":                              "SELECT 1 GROUP BY 'a', 'A' GROUPING SETS (('a', 'A'), ('a'), ())",
		"SELECT 1 GROUP BY b, ROLLUP(a, B)":                               "SELECT 1 GROUP BY ´b´, ´a´ GROUPING SETS ((´b´, ´a´, ´B´), (´b´, ´a´), (´b´))",
		"SELECT user IN (SELECT user FROM logins)":                        "SELECT me() IN (SELECT ´user´ FROM ´logins´ AS ´logins´)",
		"SELECT user FROM (SELECT * FROM logins) l":                       "SELECT ´user´ FROM (SELECT * FROM ´logins´ AS ´logins´) AS ´l´",
		"SELECT user AS user FROM (SELECT a FROM logins) l ORDER BY user": "SELECT me() AS ´user´ FROM (SELECT ´a´ FROM ´logins´ AS ´logins´) AS ´l´ ORDER BY ´user´",
		"INSERT OVERWRITE t PARTITION (a = 1, b) (c, b) VALUES (1, 2)":    "INSERT OVERWRITE TABLE ´t´ PARTITION (´a´ = 1, ´b´) (´c´, ´b´) VALUES (1, 2)",
		"UPDATE t SET shop.t.a = 1 WHERE b":                               "UPDATE ´t´ AS ´t´ SET ´t´.´a´ = 1 WHERE ´b´",
	} {
		if got, err := printed(sql, &asWritten{}); err != nil || got != strings.ReplaceAll(want, "´", "`") {
			t.Errorf("%s\ngave %s, %v\nwant %s", sql, got, err, want)
		}
	}
}

func TestWhatReachesPastTheCatalogIsRefused(t *testing.T) {
	for _, call := range []string{
		"reflect('a.B', 'c')", "Java_Method('a.B', 'c')", "`try_reflect`('a.B', 'c')", "`identifier`('a')", "input_file_name()", "mine(1)",
		"from_xml(a, 'b INT')", "xpath(a, 'b')", "from_protobuf(a, 'M', '/file')", "timestampadd('day, a', 1, b)",
		`from_json(a, '{"type": "udt"}')`, "from_json(a, chr(123))", "variant_get(a, '$', b)",
	} {
		for _, place := range []string{
			"SELECT @", "SELECT * FROM @", "SELECT * FROM t LATERAL VIEW explode(@) v", "SELECT max(a) OVER (ORDER BY b ROWS @ PRECEDING)",
			"SELECT count(*) FILTER (WHERE @)", "TABLE t LIMIT @", "WITH w AS (VALUES (@)) TABLE t", "DELETE FROM t WHERE a IN (SELECT @)",
			"MERGE INTO t USING u ON true WHEN NOT MATCHED THEN INSERT (a) VALUES (@)", "CREATE TABLE t AS SELECT transform(a, x -> @)",
		} {
			if _, err := printed(strings.Replace(place, "@", call, 1), &asWritten{}); !sqlerr.Denied.Has(err) {
				t.Errorf("%s in %s: got %v", call, place, err)
			}
		}
	}
}

// A stored view or a rule may call whatever DuckDB can.
func TestEveryEmbeddedFunctionIsAllowed(t *testing.T) {
	for _, name := range functions.Names() {
		if _, err := printed("SELECT `"+name+"`('day', 1, 1)", &asWritten{}); err != nil && schemaAt[name] == 0 {
			t.Error(err)
		}
	}
}

func TestATreeThatSharesItsNodesIsBounded(t *testing.T) {
	long := "'" + strings.Repeat("a", 1<<20) + "'"
	for _, sql := range []string{
		"SELECT " + long + " LIKE ANY (" + strings.Repeat("'a', ", 9999) + "'a')",
		"SELECT 1 GROUP BY CUBE(" + long + ", a, b, c, d, e, f, g, h, i, j, k)",
	} {
		if _, err := printed(sql, &asWritten{}); !sqlerr.LimitExceeded.Has(err) {
			t.Errorf("got %v", err)
		}
	}
}

// What is printed reads back as itself, and names no table that was not asked about.
func FuzzPrint(f *testing.F) {
	files, _ := filepath.Glob("../conformance/testdata/*.sql")
	for _, path := range append(files, "../syntax/testdata/valid.sql") {
		text, err := os.ReadFile(path)
		if err != nil {
			f.Fatal(err)
		}
		for line := range strings.SplitSeq(string(text), "\n") {
			sql, _, _ := strings.Cut(line, " --> ")
			f.Add(sql)
		}
	}
	f.Fuzz(func(t *testing.T, sql string) {
		var first, second asWritten
		once, err := printed(sql, &first)
		if sqlerr.Internal.Has(err) {
			t.Fatal(err)
		} else if err != nil || once == "" || strings.Contains(once, "me()") || strings.Contains(sql, "with ") {
			return
		}
		twice, err := printed(once, &second)
		if !sqlerr.LimitExceeded.Has(err) && (err != nil || twice != once || first != second) {
			t.Errorf("%s\nonce  %s\ntwice %s, %v", sql, once, twice, err)
		}
	})
}
