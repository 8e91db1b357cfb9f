package duck

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"
	"unicode/utf8"

	"github.com/google/go-cmp/cmp"
	"go.uber.org/goleak"

	"github.com/inari/inari/internal/engine"
	"github.com/inari/inari/internal/engine/enginetest"
	"github.com/inari/inari/internal/sql/duckgen"
	"github.com/inari/inari/internal/sql/sqlerr"
)

func TestMain(m *testing.M) {
	Main()
	goleak.VerifyTestMain(m)
}

func newLauncher(t testing.TB, c Config) *Launcher {
	t.Helper()
	if c.TempDir == "" {
		c.TempDir = t.TempDir()
	}
	launcher, err := NewLauncher(c)
	if err != nil {
		t.Fatal(err)
	}
	return launcher
}

func launch(t testing.TB, c Config) engine.Engine {
	t.Helper()
	return launchWith(t, newLauncher(t, c))
}

func launchWith(t testing.TB, launcher *Launcher) engine.Engine {
	t.Helper()
	e, err := launcher.Launch(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(e.Close)
	return e
}

func run(t testing.TB, e engine.Engine, sql string) (rows int64, err error) {
	return enginetest.Drain(e.Execute(t.Context(), engine.Statement{SQL: sql}))
}

func start(t testing.TB, e engine.Engine, s engine.Statement) engine.Rows {
	t.Helper()
	rows, err := e.Execute(t.Context(), s)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(rows.Close)
	return rows
}

func parquet(path ...string) string {
	return "read_parquet(" + duckgen.Text(filepath.Join(path...)) + ")"
}

// values returns every value of a result as text, row by row.
func values(t testing.TB, e engine.Engine, sql string) (all []string) {
	t.Helper()
	rows, err := e.Execute(t.Context(), engine.Statement{SQL: sql})
	if err != nil {
		t.Fatal(err)
	}
	defer rows.Close()
	for {
		batch, err := rows.Next()
		if errors.Is(err, io.EOF) {
			return all
		} else if err != nil {
			t.Fatalf("%s: %v", sql, err)
		}
		for i := range int(batch.NumRows()) {
			for _, column := range batch.Columns() {
				all = append(all, column.ValueStr(i))
			}
		}
		batch.Release()
	}
}

func TestDuckDBKeepsTheContract(t *testing.T) {
	enginetest.Run(t, newLauncher(t, Config{}), func(e engine.Engine) { _ = syscall.Kill(e.PID(), syscall.SIGKILL) })
}

// They share one prepared statement, of which each is the parameter.
func TestEachQueryGetsItsOwnPlanAndKeepsItsOrder(t *testing.T) {
	t.Parallel()
	e := launch(t, Config{})
	for sql, want := range map[string]string{
		"SELECT 1 AS a, 2 AS a":                      "1 2",
		"SELECT '$1', '?'":                           "$1 ?",
		"SELECT range FROM range(3) ORDER BY -range": "2 1 0",
		"WITH t AS (FROM range(300000)) FROM t ORDER BY 1 DESC OFFSET 299998": "1 0",
		"(SELECT 1) UNION (SELECT 3) UNION (SELECT 2) ORDER BY 1 DESC":        "3 2 1",
	} {
		if got := strings.Join(values(t, e, sql), " "); got != want {
			t.Errorf("%s: got %s, want %s", sql, got, want)
		}
	}
}

func TestValuesCrossUnchanged(t *testing.T) {
	e := launch(t, Config{})
	for sql, want := range map[string][]string{
		"SELECT NULL, NULL::INT, '', 'é 中 🦊', 'a' || chr(0) || 'b'":         {"(null)", "(null)", "", "é 中 🦊", "a\x00b"},
		"SELECT true, (-128)::TINYINT, 1.50::DECIMAL(38, 2), 'nan'::DOUBLE": {"true", "-128", "1.5", "NaN"},
		"SELECT [1, NULL], {a: 'x'}, MAP {1: [2]}, 'ab'::BLOB":              {"[1,null]", `{"a":"x"}`, `[{"key":1,"value":[2]}]`, "YWI="},
		"SELECT 1 AS a, 2 AS a": {"1", "2"},
	} {
		if got := values(t, e, sql); !slices.Equal(got, want) {
			t.Errorf("%s: got %q, want %q", sql, got, want)
		}
	}
}

func TestTheHostsZoneAndLocaleDoNotShow(t *testing.T) {
	t.Setenv("TZ", "Asia/Bangkok")
	t.Setenv("LC_ALL", "th_TH.UTF-8")
	got := values(t, launch(t, Config{}), "SELECT current_setting('TimeZone'), TIMESTAMPTZ '2024-01-01 00:30:00+01'::VARCHAR")
	if want := []string{"UTC", "2023-12-31 23:30:00+00"}; !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}

// Cutting batches must keep every kind of column in step.
func TestRebatchingKeepsEveryValue(t *testing.T) {
	e := launch(t, Config{})
	for _, c := range []struct{ rows, width, step int }{{30_000, 3, 7}, {3000, 2000, 1}} {
		got := values(t, e, fmt.Sprintf(`SELECT if(i %% 3 = 0, NULL, i), i %% 5 = 0, repeat('x', i %% %d), NULL, [[i], NULL], {a: i::VARCHAR}, MAP {i: 'v'}
			FROM range(%d) t(i) WHERE hash(i) IS NOT NULL AND i %% %d = 0`, c.width, c.rows, c.step))
		var want []string
		for i := 0; i < c.rows; i += c.step {
			first := fmt.Sprint(i)
			if i%3 == 0 {
				first = "(null)"
			}
			want = append(want, first, fmt.Sprint(i%5 == 0), strings.Repeat("x", i%c.width), "(null)",
				fmt.Sprintf("[[%d],null]", i), fmt.Sprintf(`{"a":"%d"}`, i), fmt.Sprintf(`[{"key":%d,"value":"v"}]`, i))
		}
		if diff := cmp.Diff(want, got); diff != "" {
			t.Errorf("%+v: %.1000s", c, diff)
		}
	}
}

func TestBatchesAreBoundedAndSoAreRows(t *testing.T) {
	e := launch(t, Config{})
	if err := e.SetMemoryLimit(t.Context(), 1<<30); err != nil {
		t.Fatal(err)
	}
	rows := start(t, e, engine.Statement{SQL: "SELECT {s: [repeat('x', 10000 + range)]} FROM range(3000)"})
	for n := int64(0); n < 3000; {
		batch, err := rows.Next()
		if err != nil {
			t.Fatal(err)
		}
		if bytes := batch.NumRows() * 10000; bytes > batchBytes {
			t.Errorf("a batch of %d bytes", bytes)
		}
		n += batch.NumRows()
		batch.Release()
	}
	const wide = "SELECT repeat('x', %d + range) FROM range(1)"
	if n, err := run(t, e, fmt.Sprintf(wide, maxRowBytes-100)); n != 1 || err != nil {
		t.Errorf("a row within the limit: got %d, %v", n, err)
	}
	if _, err := run(t, e, fmt.Sprintf(wide, maxRowBytes+100)); !sqlerr.LimitExceeded.Has(err) {
		t.Errorf("a row past the limit: got %v", err)
	}
}

func TestALateFailureIsNotTakenForTheEnd(t *testing.T) {
	n, err := run(t, launch(t, Config{}), "SELECT if(range < 3000000, range, error('[LATE 22000] ' || repeat('é', range % 7 + 10000))) FROM range(4000000)")
	if !(sqlerr.Class{Name: "LATE", State: "22000"}).Has(err) || n == 0 {
		t.Fatalf("got %d rows and %.200v, want some rows and then the failure", n, err)
	}
	if text := err.Error(); len(text) > 2*maxErrorBytes || strings.ContainsRune(text, utf8.RuneError) {
		t.Errorf("a message of %d bytes that ends %q", len(text), text[len(text)-40:])
	}
}

func TestRowsDoNotWaitForTheRest(t *testing.T) {
	// Enough rows to fill DuckDB's own buffer, then none for ever.
	rows := start(t, launch(t, Config{}), engine.Statement{SQL: "SELECT * FROM range(9000000000000000) WHERE range < 3000000 OR hash(range) = 1"})
	if batch, err := rows.Next(); err != nil || batch.NumRows() == 0 {
		t.Fatal(batch, err)
	}
}

func TestProgressRises(t *testing.T) {
	e := launch(t, Config{})
	for _, fewRows := range []bool{false, true} {
		ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
		defer cancel()
		var seen []float64
		_, err := enginetest.Drain(e.Execute(ctx, engine.Statement{SQL: "SELECT max(hash(range)) FROM range(20000000000)", FewRows: fewRows, Progress: func(f float64) {
			if seen = append(seen, f); f > seen[0] {
				cancel()
			}
		}}))
		if !errors.Is(err, context.Canceled) || seen[0] < 0 || seen[len(seen)-1] > 1 {
			t.Errorf("got %v after the fractions %v", err, seen)
		}
	}
}

func TestTPCH(t *testing.T) {
	dir := filepath.Join(t.TempDir(), "it's new")
	if err := TPCH.Write(t.Context(), dir, 0.01); err != nil {
		t.Fatal(err)
	}
	if entries, _ := os.ReadDir(dir); len(entries) != 8 {
		t.Errorf("the folder holds %v", entries)
	}
	// A folder that is whole is left alone.
	if err := TPCH.Write(t.Context(), dir, 0.02); err != nil {
		t.Fatal(err)
	}
	if n, err := run(t, launch(t, Config{ReadDirs: []string{dir}}), "FROM "+parquet(dir, "lineitem.parquet")); n != 60175 || err != nil {
		t.Errorf("lineitem: got %d rows, %v", n, err)
	}
	queries, err := TPCH.Queries()
	if err != nil || len(queries) != 22 || !strings.Contains(queries[21], "cntrycode") || strings.HasSuffix(queries[0], ";") {
		t.Errorf("got %q, %v", queries, err)
	}
}
