package conformance

import (
	"errors"
	"flag"
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/inari/inari/internal/sql/duckgen"
	"github.com/inari/inari/internal/sql/functions"
	"github.com/inari/inari/internal/sql/sqlerr"
	"github.com/inari/inari/internal/sqltest"
)

var callsEach = flag.Int("calls", 20, "random calls to try for each function")

const everyType = ` FROM (SELECT *, CAST(NULL AS INT) AS nothing FROM VALUES
	(true, 2Y, 3, 4L, 1.25, CAST(7 AS DECIMAL(38,18)), 0.5F, -1.5D, '12', X'41', DATE '2024-02-29', TIMESTAMP '2024-01-02 03:04:05',
	TIMESTAMP_NTZ '2024-01-02 03:04:05', INTERVAL 3 MONTHS, INTERVAL 36 HOURS, array(2, 1), array('a'), array(array(1)), map('k', 1), named_struct('a', 1))
	t(bo, ti, i, l, de, wide, f, x, s, bi, d, ts, ntz, ym, dt, ai, at, aa, m, st))`

var arguments = strings.Split("bo;ti;i;i;l;de;wide;f;x;s;s;bi;d;ts;ntz;ym;dt;ai;at;aa;m;st;nothing;NULL;0;1;-2;0.5;'a';'day';true;array();v -> v > 1;(v, w) -> v", ";")

func randomCall(r *rand.Rand, name string) string {
	args := make([]string, []int{0, 1, 1, 1, 2, 2, 2, 3, 3, 4}[r.IntN(10)])
	for i := range args {
		args[i] = arguments[r.IntN(len(arguments))]
	}
	call := name + "(" + strings.Join(args, ", ") + ")"
	if kind := functions.KindOf(name); kind == functions.Ranking || kind == functions.Aggregate && r.IntN(3) == 0 {
		call += " OVER (ORDER BY i)"
	}
	return call
}

// Whatever a call is given, it ends in an answer or in an error that is the user's.
func TestNoCallFailsInsideTheEngine(t *testing.T) {
	e, r := start(t), rand.New(rand.NewPCG(9, 10))
	var expressions []string
	for _, name := range functions.Names() {
		for range *callsEach {
			expressions = append(expressions, randomCall(r, name))
		}
	}
	values := arguments[:len(arguments)-2]
	casts := strings.Fields("BOOLEAN TINYINT BIGINT DECIMAL(3,3) DECIMAL(38,30) FLOAT STRING BINARY DATE TIMESTAMP TIMESTAMP_NTZ ARRAY<STRING>")
	for range 3 * *callsEach {
		for operator := range strings.FieldsSeq("+ - * / % DIV & << || = < <=> LIKE") {
			expressions = append(expressions, values[r.IntN(len(values))]+" "+operator+" "+values[r.IntN(len(values))])
		}
		for _, form := range []string{"CAST(%s AS %s)", "TRY_CAST(%s AS %s)"} {
			expressions = append(expressions, fmt.Sprintf(form, values[r.IntN(len(values))], casts[r.IntN(len(casts))]))
		}
	}
	answered := 0
	for _, expression := range expressions {
		got, err := e.Run(t.Context(), sqltest.Statement{SQL: "SELECT " + expression + everyType, Zone: "Europe/Paris"})
		if fault, ok := errors.AsType[*sqlerr.Error](err); err != nil && (!ok || fault.Class == sqlerr.Internal || fault.Class == sqlerr.ReadFailed) {
			t.Errorf("%s: %.200v", expression, err)
		}
		answered += len(got.Rows)
	}
	if answered < len(expressions)/10 {
		t.Errorf("only %d rows for %d expressions", answered, len(expressions))
	}
}

func TestWhatGrowsWithoutBoundIsRefused(t *testing.T) {
	v := loadViews(t)
	doubling, stars := "SELECT id AS a0", "SELECT * FROM emp"
	for i := range 60 {
		doubling += fmt.Sprintf(", a%d + a%[1]d AS a%d", i, i+1)
		stars = "SELECT *, * FROM (" + stars + ")"
	}
	nested := func(before, after string) string {
		return "SELECT " + strings.Repeat(before, 60) + "name" + strings.Repeat(after, 60) + " FROM emp"
	}
	for _, sql := range []string{
		doubling + " FROM emp", stars,
		"SELECT 1 ORDER BY CAST(NULL AS " + strings.Repeat("ARRAY<", 13) + "INT" + strings.Repeat(">", 13) + ")",
		nested("CASE ", " WHEN 'a' THEN 'b' WHEN 'c' THEN 'd' END"),
		nested("string(", " BETWEEN 'a' AND 'b')"),
		"SELECT " + strings.Repeat("(SELECT struct(s AS a, s AS b) AS s FROM ", 60) + "VALUES (1) t(s)" + strings.Repeat(")", 60),
	} {
		if _, _, err := v.Plan(t.Context(), sqltest.Statement{SQL: sql}); !sqlerr.LimitExceeded.Has(err) {
			t.Errorf("%.80s: %v", sql, err)
		}
	}
}

func TestNestedCallsGrowInProportion(t *testing.T) {
	e := start(t)
	for _, call := range [][2]string{{"upper(", ")"}, {"substr(", ", -id)"}, {"string(int(", ") div id)"}, {"nullif(", ", 'x')"}} {
		sql := "SELECT " + strings.Repeat(call[0], 16) + "string(id)" + strings.Repeat(call[1], 16) + " AS v FROM emp WHERE id = 1"
		if got, err := e.Run(t.Context(), sqltest.Statement{SQL: sql}); err != nil || len(got.Rows) != 1 || got.Rows[0] != "1" {
			t.Errorf("%.40s: %q, %v", sql, got.Rows, err)
		}
	}
}

func FuzzTranslate(f *testing.F) {
	for _, path := range answered(f) {
		for _, c := range must(sqltest.ReadStatements(path)) {
			f.Add(c.SQL)
		}
	}
	v := loadViews(f)
	f.Fuzz(func(t *testing.T, sql string) {
		q, _, err := v.Plan(t.Context(), sqltest.Statement{SQL: sql})
		if _, named := errors.AsType[*sqlerr.Error](err); err != nil && !named {
			t.Fatalf("an error with no class: %v", err)
		}
		if err == nil && strings.ContainsRune(duckgen.Query(q), 0) {
			t.Fatal("a NUL would cut the statement short")
		}
	})
}

func TestAResultNestedTooDeeplyIsPastALimit(t *testing.T) {
	sql := "SELECT CAST(NULL AS " + strings.Repeat("ARRAY<", 100) + "INT" + strings.Repeat(">", 100) + ")"
	if _, err := start(t).Run(t.Context(), sqltest.Statement{SQL: sql}); !sqlerr.LimitExceeded.Has(err) {
		t.Errorf("got %.200v", err)
	}
}

func TestAPlanNestedTooDeeplyIsPastALimit(t *testing.T) {
	sql := strings.Repeat("SELECT DISTINCT id FROM (", 280) + "SELECT id FROM range(3)" + strings.Repeat(") WHERE id > 0 ORDER BY id LIMIT 5", 280)
	if _, err := start(t).Run(t.Context(), sqltest.Statement{SQL: sql}); !sqlerr.LimitExceeded.Has(err) || !strings.Contains(err.Error(), "tree depth") {
		t.Errorf("got %.200v", err)
	}
}

func TestAMedianOverALargePartitionFitsInMemory(t *testing.T) {
	got, err := start(t).Run(t.Context(), sqltest.Statement{SQL: "SELECT min(m), max(m) FROM (SELECT median(id) OVER () AS m FROM range(200000))"})
	if err != nil || len(got.Rows) != 1 || got.Rows[0] != "99999.5\t99999.5" {
		t.Errorf("got %q, %v", got.Rows, err)
	}
}

func TestFunctionsInGoSeeTheSecondsOfAnOffset(t *testing.T) {
	got, err := start(t).Run(t.Context(), sqltest.Statement{Zone: "-01:00:30", SQL: `SELECT current_timezone(),
		date_format(TIMESTAMP '2024-01-02 03:04:05', 'HH:mm:ss.S VV'), to_timestamp('2024-01-02 03:04:05', 'yyyy-MM-dd HH:mm:ss'),
		from_json('{"t": "2024-01-02 03:04:05"}', 't TIMESTAMP').t`})
	const want = "-01:00:30\t03:04:05.0 -01:00:30\t2024-01-02 03:04:05\t2024-01-02 03:04:05"
	if err != nil || len(got.Rows) != 1 || got.Rows[0] != want {
		t.Errorf("got %q, %v", got.Rows, err)
	}
}
