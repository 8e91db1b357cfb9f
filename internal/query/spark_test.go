package query_test

import (
	"context"
	"errors"
	"io"
	"maps"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/apache/arrow-go/v18/arrow"

	"github.com/inari/inari/internal/catalog"
	"github.com/inari/inari/internal/catalog/catalogtest"
	"github.com/inari/inari/internal/engine"
	"github.com/inari/inari/internal/query"
	"github.com/inari/inari/internal/query/setting"
	"github.com/inari/inari/internal/session"
	"github.com/inari/inari/internal/sql/source"
	"github.com/inari/inari/internal/sql/sqlerr"
	"github.com/inari/inari/internal/sql/types"
)

// recorder stands for both kinds of engine, and notes what they are sent. All results are empty.
type recorder struct {
	sent     []string // to Spark, or "duckdb"
	key      engine.Key
	launch   map[string]string
	sessions map[string]bool
	fail     error // the next statement for DuckDB
	refuse   error // the next statement for a Spark session that is ready
}

func (r *recorder) Execute(ctx context.Context, key engine.Key, s engine.Statement) (engine.Rows, error) {
	r.key = key
	if key.Type == engine.DuckDB {
		r.sent = append(r.sent, "duckdb")
		return noRows{}, r.fail
	}
	if r.launch = s.Session.Launch; !r.sessions[s.Session.ID] {
		if err := s.Session.Restore(ctx, freshRecorder{r}); err != nil {
			return nil, err
		}
		r.sessions[s.Session.ID] = true
	}
	if r.refuse != nil {
		return nil, r.refuse
	}
	return freshRecorder{r}.Execute(ctx, s)
}

func (r *recorder) End(engine.Key)                     {}
func (r *recorder) EndSession(_ engine.Key, id string) { delete(r.sessions, id) }
func (r *recorder) Place(key engine.Key, size int) engine.Key {
	key.Member = max(0, size-1)
	return key
}

func (r *recorder) Start(context.Context, engine.Key, engine.Statement) (engine.Identity, error) {
	return engine.Identity{ID: "app-1", Name: "tom's"}, nil
}

type freshRecorder struct{ *recorder }

var comment = regexp.MustCompile(`\s*/\*.*?\*/`)

func (f freshRecorder) Execute(_ context.Context, s engine.Statement) (engine.Rows, error) {
	f.sent = append(f.sent, comment.ReplaceAllString(s.SQL, ""))
	return noRows{}, nil
}

type noRows struct{}

func (noRows) Next() (arrow.RecordBatch, error) { return nil, io.EOF }
func (noRows) Close()                           {}
func (noRows) Columns() []types.Field {
	return []types.Field{{Name: "name", Type: types.Of(types.String)}}
}

type routing struct {
	*harness
	*recorder
}

func newRouting(t *testing.T, c query.Config) routing {
	h := routing{&harness{t: t, tables: &catalogtest.Source{}}, &recorder{sessions: map[string]bool{}}}
	h.tables.Put(table("hr", "staff", "name:string"))
	h.put("big", 1000, source.Plain)
	h.put("uuids", 1000, source.Foreign)
	c.Spark.MaxScan = 100
	var err error
	if h.Service, err = query.New(catalog.New(h.tables), h.recorder, c); err != nil {
		t.Fatal(err)
	}
	return h
}

func (h routing) put(name string, size int64, encoding source.Encoding) {
	t := table("hr", name, "name:string")
	t.Files[0].Size, t.Files[0].Layout.Columns[0].Encoding = size, encoding
	h.tables.Put(t)
}

func (h routing) session(kind string) session.Runner {
	return h.open("ann", map[string]string{"kyuubi.engine.type": kind, "use:database": "hr"})
}

// sends checks the starts of all that a statement sends.
func (h routing) sends(r session.Runner, statement string, want ...string) {
	h.t.Helper()
	h.sent = nil
	if out := run(r, sql(statement)); strings.HasPrefix(out, "[") || !slices.EqualFunc(h.sent, want, strings.HasPrefix) {
		h.t.Errorf("%s\ngave %s\nsent %q\nwant %q", statement, out, h.sent, want)
	}
}

func (h routing) endsWith(r session.Runner, statement, want string) {
	h.t.Helper()
	h.sent = []string{"nothing"}
	if out := run(r, sql(statement)); strings.HasPrefix(out, "[") || h.sent[len(h.sent)-1] != want {
		h.t.Errorf("%s\ngave %s\nsent %q\nwant %q", statement, out, h.sent, want)
	}
}

const (
	noVariables = "SET `spark.sql.variable.substitute` = `false`"
	inUTC       = "SET `spark.sql.session.timeZone` = `UTC`"
	makeView    = "CREATE OR REPLACE TEMPORARY VIEW "
)

func TestLaunchSettingsComeInLayers(t *testing.T) {
	h := newRouting(t, query.Config{
		EngineType:   "SPARK_SQL",
		Defaults:     map[string]string{"spark.executor.cores": "1", "spark.driver.memory": "1g", "spark.jars": "site.jar"},
		UserDefaults: map[string]map[string]string{"tom": {"spark.driver.memory": "2g", "spark.executor.cores": "2"}},
	})
	r := h.open("ann", map[string]string{
		"hive.server2.proxy.user": "tom", "set:hivevar:spark.executor.cores": "3", "set:hiveconf:spark.sql.shuffle.partitions": "7",
		"set:hivevar:wanted": "2", "kyuubi.engine.pool.size": "2",
	})
	h.sends(r, "SELECT ${wanted}", noVariables, inUTC, "SET `spark.sql.shuffle.partitions` = `7`", "SELECT 2")
	if want := map[string]string{"spark.executor.cores": "3", "spark.driver.memory": "2g", "spark.jars": "site.jar"}; !maps.Equal(h.launch, want) {
		t.Errorf("launched with %v", h.launch)
	}
	if got := r.Describe().Engine; got != "USER/tom/default#1 on Spark" || got != h.key.String() {
		t.Errorf("the session lists %s, and ran on %s", got, h.key)
	}
	expect(t, r, session.Launch{}, "key|value\nid|app-1\nname|tom's\nurl|\nrefId|s1")
	expect(t, r, sql("SET spark.executor.cores=4"), "[CANNOT_MODIFY_CONFIG] The setting spark.executor.cores can be given only when connecting…")
	if r.Close(); len(h.sessions) > 0 {
		t.Error("the Spark session outlived the session")
	}
}

func TestClientsSetOnlyAllowedKeys(t *testing.T) {
	h := newRouting(t, query.Config{Spark: query.Spark{Allowed: []string{"spark.kubernetes.node.selector.*"}}})
	for key, allowed := range map[string]bool{
		"spark.yarn.queue": true, "spark.executor.memoryOverhead": true, "spark.sql.ansi.enabled": true, "spark.kubernetes.node.selector.zone": true,
		"spark.jars": false, "spark.files": false, "spark.master": false, "spark.driver.extraJavaOptions": false, "spark.executorEnv.X": false,
		"spark.hadoop.fs.file.impl": false, "spark.sql.extensions": false, "spark.sql.catalog.inari.uri": false, "spark.sql.warehouse.dir": false,
		"spark.sql.adaptive.customCostEvaluatorClass": false, "spark.sql.hive.metastore.jars": false, "set:hiveconf:spark.plugins": false,
		"spark.sql.codegen.wholeStage": true, "spark.sql.codegen.comments": false,
	} {
		for _, kind := range []string{"SPARK_SQL", "auto"} {
			if _, err := h.tryOpen("ann", map[string]string{"kyuubi.engine.type": kind, key: "false"}); allowed != (err == nil) {
				t.Errorf("%s on %s: %v", key, kind, err)
			}
		}
	}
	for key, value := range map[string]string{"spark.executor.cores": "$\r{env:HOME}", "hive.exec.dynamic.partition.mode": "${env.HOME}"} {
		if _, err := h.tryOpen("ann", map[string]string{"kyuubi.engine.type": "auto", key: value}); err == nil || !strings.Contains(err.Error(), "INVALID_CONF_VALUE") {
			t.Errorf("%s=%q: %v", key, value, err)
		}
	}
	r := h.session("SPARK_SQL")
	expect(t, r, session.Statement{SQL: "SELECT 1", Overlay: map[string]string{"spark.sql.timestampType": "${env:HOME}"}}, "[INVALID_CONF_VALUE] …")
	expect(t, r, sql("SET spark.sql.streaming.checkpointLocation=/x"), "[CANNOT_MODIFY_CONFIG] A client cannot set…")
	expect(t, r, session.Statement{SQL: "SELECT 1", Overlay: map[string]string{"spark.sql.sources.default": "x"}}, "[CANNOT_MODIFY_CONFIG] A client cannot set…")
}

func TestSparkIsSentOnlyWhatItLacks(t *testing.T) {
	h := newRouting(t, query.Config{})
	r := h.session("SPARK_SQL")
	staff := []string{makeView + "`hr/staff/files0`", makeView + "`hr/staff`"}
	const count, rewritten = "SELECT count(*) FROM staff", "SELECT count(*) FROM `hr/staff` AS `staff`"
	h.sends(r, "SHOW TABLES")
	h.sends(r, count, noVariables, inUTC, staff[0], staff[1], rewritten)
	h.sends(r, count, rewritten)
	h.put("staff", 8, source.Plain)
	h.sends(r, count, staff[0], staff[1], rewritten)

	h.sends(r, "SET spark.sql.caseSensitive=true")
	h.sends(r, "SELECT 1", "SET `spark.sql.caseSensitive` = `true`", "SELECT 1")
	h.sends(r, "RESET")
	h.sends(r, "SELECT 1", "RESET `spark.sql.caseSensitive`", "SELECT 1")

	// A view keeps its zone, even when making it is what finds that the Spark session is gone.
	h.sends(r, "CREATE TEMP VIEW v AS SELECT name FROM staff", "SELECT * FROM (SELECT name FROM `hr/staff`")
	h.sends(r, "SET TIME ZONE 'Asia/Tokyo'")
	clear(h.sessions)
	const inTokyo = "SET `spark.sql.session.timeZone` = `Asia/Tokyo`"
	h.endsWith(r, "TABLE v", "TABLE `/v`")
	if got := h.sent[len(h.sent)-4:]; !slices.EqualFunc(got, []string{inUTC, makeView + "`/v`", inTokyo, "TABLE"}, strings.HasPrefix) {
		t.Errorf("after a loss, Spark got %q", h.sent)
	}
}

func TestNamesForSpark(t *testing.T) {
	h := newRouting(t, query.Config{})
	r := h.session("SPARK_SQL")
	for statement, want := range map[string]string{
		"SELECT hr.staff.name, HR.staff.* FROM spark_catalog.hr.Staff": "SELECT staff.name, staff.* FROM `hr/staff` AS `Staff`",
		"SELECT 'staff' FROM staff TABLESAMPLE (1 ROWS), big b":        "SELECT 'staff' FROM `hr/staff` TABLESAMPLE (1 ROWS) AS `staff`, `hr/big` b",
		"WITH staff AS (SELECT 1) SELECT * FROM staff":                 "WITH staff AS (SELECT 1) SELECT * FROM staff",
		"SELECT * FROM other.db.staff":                                 "SELECT * FROM other.db.staff",
		"SELECT current_user":                                          "SELECT left('ann', 2147480000)",
		"NO SUCH STATEMENT":                                            "NO SUCH STATEMENT",
	} {
		h.endsWith(r, statement, want)
	}
	h.sent = nil
	for statement, want := range map[string]string{
		"SELECT * FROM staf":           "[TABLE_OR_VIEW_NOT_FOUND] …",
		"SELECT * FROM uuids":          "[UNSUPPORTED_FEATURE.LAKE_TABLE_ON_SPARK] Spark cannot read the lake table `hr`.`uuids`…",
		"INSERT INTO staff VALUES (1)": "[UNSUPPORTED_FEATURE.TABLE_OPERATION] The table…",
		"USE IDENTIFIER(lower('hr'))":  "[UNSUPPORTED_FEATURE] The IDENTIFIER…",
		"CREATE TABLE t AS SELECT 1":   "[UNSUPPORTED_FEATURE.WAREHOUSE_ON_SPARK] …",
		"CREATE FUNCTION f AS 'F'":     "[UNSUPPORTED_FEATURE.WAREHOUSE_ON_SPARK] …",
	} {
		expect(t, r, sql(statement), want)
	}
	if h.sent != nil {
		t.Errorf("Spark got %q", h.sent)
	}
}

func TestAuto(t *testing.T) {
	h := newRouting(t, query.Config{})
	r := h.session("auto")
	h.endsWith(r, "SELECT * FROM staff", "duckdb")
	h.endsWith(r, "TABLE big", "TABLE `hr/big`")
	h.endsWith(r, "SELECT * FROM uuids", "duckdb")
	h.endsWith(r, "SELECT * FROM range(9) |> LIMIT 1", "SELECT * FROM range(9) |> LIMIT 1")
	h.endsWith(r, "SELECT xpath_int('', '')", "SELECT xpath_int('', '')")
	h.sends(r, "CREATE TEMP VIEW v AS SELECT name FROM big")
	h.endsWith(r, "TABLE v", "TABLE `/v`")
	for statement, want := range map[string]string{
		"EXPLAIN TABLE staff": "Engine: duckdb USER/ann/default\nReason: it scans at most 7 bytes, and DuckDB takes up to 100\n",
		"EXPLAIN TABLE big":   "Engine: spark USER/ann/default\nReason: it would scan 1000 bytes, and DuckDB takes up to 100\n",
		"EXPLAIN TABLE uuids": "but Spark is ruled out: Spark cannot read the lake table",
	} {
		if got := run(r, sql(statement)); !strings.Contains(got, want) {
			t.Errorf("%s gave %s", statement, got)
		}
	}

	h.sent, h.fail = nil, sqlerr.Unsupported.New("Found while running.")
	expect(t, r, sql("SELECT 1"), "[UNSUPPORTED_FEATURE] Found while running…")
	expect(t, r, sql("SELEC 1"), "[PARSE_SYNTAX_ERROR]…")
	expect(t, r, sql("SELECT nam FROM big"), "[UNRESOLVED_COLUMN…")
	if h.fail = nil; !slices.Equal(h.sent, []string{"duckdb"}) {
		t.Errorf("faults sent %q", h.sent)
	}

	h.sent, h.refuse = nil, sqlerr.Denied.New("By Spark.")
	expect(t, r, sql("TABLE big"), "[INSUFFICIENT_PRIVILEGES] By Spark…")
	if h.refuse = nil; h.sent != nil {
		t.Errorf("after Spark had seen the statement, it went to %q", h.sent)
	}

	h.sends(r, "SET spark.sql.legacy.timeParserPolicy=LEGACY")
	h.endsWith(r, "SELECT 1", "SELECT 1")
	h.sends(r, "RESET")
	h.endsWith(r, "SELECT 1", "duckdb")
}

func TestAutoTakesTheSitesSettingsForBothEngines(t *testing.T) {
	const parser = "spark.sql.legacy.timeParserPolicy"
	h := newRouting(t, query.Config{Spark: query.Spark{Site: setting.Site{
		Conf:     map[string]string{setting.OverwriteMode: "dynamic", setting.ANSI: "false", "spark.sql.parquet.mergeSchema": "true"},
		UserConf: map[string]map[string]string{"Tom": {parser: "LEGACY"}},
	}}})
	ann, tom := h.session("auto"), h.open("tom", map[string]string{"kyuubi.engine.type": "auto"})
	expect(t, ann, sql("SET "+setting.OverwriteMode), "key|value\n"+setting.OverwriteMode+"|dynamic")
	expect(t, h.session("duckdb"), sql("SET "+setting.OverwriteMode), "key|value\n"+setting.OverwriteMode+"|STATIC")
	h.endsWith(ann, "SELECT 1", "duckdb")
	h.endsWith(tom, "SELECT 1", "SELECT 1")
	h.sends(tom, "SET "+parser+"=CORRECTED")
	h.endsWith(tom, "SELECT 1", "duckdb")

	// The gateway cannot see the settings of every application.
	h = newRouting(t, query.Config{})
	if h.endsWith(h.session("auto"), "TABLE big", "TABLE `hr/big`"); !slices.Contains(h.sent, "SET `"+setting.OverwriteMode+"` = `STATIC`") {
		t.Errorf("Spark was left to its own way to overwrite: %q", h.sent)
	}
}

func TestWhatSparkHoldsReadsViewsAsTheyAreNow(t *testing.T) {
	h := newRouting(t, query.Config{})
	r := h.session("auto")
	h.sends(r, "CREATE TEMP VIEW v AS SELECT 'old' AS name")
	h.endsWith(r, "CREATE TEMP FUNCTION f() RETURN (TABLE v)", "CREATE TEMP FUNCTION f() RETURN (TABLE `/v`)")
	h.sends(r, "CREATE OR REPLACE TEMP VIEW v AS SELECT 'new' AS name", "SELECT * FROM (SELECT 'new'")
	h.sends(r, "SELECT f()", makeView+"`/v` (`name`) AS SELECT 'new'", "SELECT f()")
	h.sends(r, "DROP VIEW v")
	h.sends(r, "SELECT f()", "DROP VIEW IF EXISTS `/v`", "SELECT f()")
}

func TestAnOutdatedDefinitionIsNotMadeAgain(t *testing.T) {
	h := newRouting(t, query.Config{Spark: query.Spark{OwnCatalog: true}})
	for change, want := range map[string]string{
		"ALTER VIEW `V` AS SELECT 2": "[ENGINE_SESSION_LOST] …", "ALTER TABLE v RENAME TO w": "[ENGINE_SESSION_LOST] …",
		"DROP TABLE IF EXISTS v": "[ENGINE_SESSION_LOST] …", "EXECUTE IMMEDIATE 'CREATE OR REPLACE TEMP VIEW v AS SELECT ' || 2": "[ENGINE_SESSION_LOST] …",
		"ALTER VIEW other AS SELECT 2": "name", "DROP TABLE db.v": "name", "EXECUTE IMMEDIATE 'SELECT ' || 2": "name",
	} {
		r := h.session("SPARK_SQL")
		h.endsWith(r, "CREATE TEMP VIEW v AS SELECT 1", "CREATE TEMP VIEW v AS SELECT 1")
		h.endsWith(r, change, change)
		clear(h.sessions)
		expect(t, r, sql("TABLE v"), want)
		r.Close()
	}
}

func TestWhatOnlySparkHoldsPinsTheSession(t *testing.T) {
	h := newRouting(t, query.Config{})
	r := h.session("auto")
	const function = "CREATE TEMPORARY FUNCTION f() RETURN (SELECT count(*) FROM staff)"
	h.endsWith(r, function, "CREATE TEMPORARY FUNCTION f() RETURN (SELECT count(*) FROM `hr/staff` AS `staff`)")
	h.sends(r, "SELECT 1", "SELECT 1")
	h.put("staff", 9, source.Plain)
	h.sends(r, "SELECT f()", makeView+"`hr/staff/files0`", makeView+"`hr/staff`", "SELECT f()")

	clear(h.sessions)
	h.endsWith(r, "SELECT f()", "SELECT f()")
	if !slices.ContainsFunc(h.sent, func(s string) bool { return strings.HasPrefix(s, "CREATE TEMPORARY FUNCTION") }) {
		t.Errorf("the function was not made again: %q", h.sent)
	}

	h.endsWith(r, "DECLARE x = 1", "DECLARE x = 1")
	clear(h.sessions)
	expect(t, r, sql("SELECT x"), "[ENGINE_SESSION_LOST] …")
	h.endsWith(r, "SELECT 1", "duckdb")
}

func TestWithoutSpark(t *testing.T) {
	h := newRouting(t, query.Config{Spark: query.Spark{Missing: errors.New("set spark.home")}})
	h.endsWith(h.session("auto"), "TABLE big", "duckdb")
	expect(t, h.session("SPARK_SQL"), sql("SELECT 1"),
		"[UNSUPPORTED_FEATURE.NO_SPARK] The statement needs Spark, because the session's engine type is SPARK_SQL. This server has none: set spark.home.…")
}

func TestOwnCatalog(t *testing.T) {
	h := newRouting(t, query.Config{Spark: query.Spark{OwnCatalog: true}})
	r := h.open("ann", map[string]string{"kyuubi.engine.type": "auto", "use:database": "theirs"})
	h.endsWith(r, "SHOW TABLES", "SHOW TABLES")
	if !slices.Contains(h.sent, "USE `theirs`") {
		t.Errorf("the database was not made current: %q", h.sent)
	}
	h.sends(r, "SELECT * FROM hr.staff", "SELECT * FROM hr.staff")
	h.sends(r, "DROP TABLE staff", "DROP TABLE staff")
	h.endsWith(r, "TABLE inari.hr.staff", "TABLE `hr/staff`")
	h.endsWith(h.session("duckdb"), "TABLE staff", "duckdb")
}
