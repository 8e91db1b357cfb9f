package e2e

import (
	"os"
	"regexp"
	"strings"
	"syscall"
	"testing"

	"github.com/inari/inari/internal/hiveclient"
	"github.com/inari/inari/internal/testbed"
)

func TestMetrics(t *testing.T) {
	t.Parallel()
	g := testbed.Start(t, testbed.Options{})
	s := g.Connect(t, hiveclient.Config{User: "annika"})
	mustRun(t, s, "SELECT * FROM range(5)", "CREATE ENDPOINT annikas() AS SELECT 1")
	play(t, s, "SELECT * FROM annika", "[TABLE_OR_VIEW_NOT_FOUND]")
	expectCall(t, g, "annikas", "", "1")

	var text string
	for _, line := range []string{
		`inari_statements_total{engine="duckdb",protocol="hive",state="finished"} 1`,
		`inari_statements_total{engine="gateway",protocol="hive",state="failed"} 1`,
		`inari_statement_rows_total 5`, `inari_sessions{protocol="hive"} 1`, `inari_engines{engine="duckdb",state="idle"} 1`,
		`inari_calls_total{outcome="succeeded"} 1`, `inari_call_seconds_bucket{le="+Inf"} 1`, `inari_nodes{state="up"} 1`, `inari_ready 1`,
	} {
		testbed.Await(t, line, func() bool {
			_, text = g.Get(t, "/metrics")
			return strings.Contains(text, "\n"+line+"\n")
		})
	}
	for line := range strings.Lines(text) {
		if strings.Contains(line, "annika") || !strings.HasPrefix(line, "#") && !strings.HasPrefix(line, "inari_") {
			t.Error("served:", line)
		}
	}
	dashboard, err := os.ReadFile("../deploy/grafana.json")
	charted := regexp.MustCompile(`inari_\w+`).FindAllString(string(dashboard), -1)
	if len(charted) == 0 {
		t.Fatal("the dashboard charts nothing:", err)
	}
	for _, name := range charted {
		if !regexp.MustCompile(`(?m)^` + name + `[ {]`).MatchString(text) {
			t.Errorf("the dashboard charts %s, which is not served", name)
		}
	}
}

func TestADrainingNodeIsAliveButNotReady(t *testing.T) {
	t.Parallel()
	g := testbed.Start(t, testbed.Options{})
	c := newRESTClient(t, g, "ann")
	op := c.open("POST /sessions/"+c.open("POST /sessions", "")+"/operations/statement", statement(endlessSum, `"runAsync":true`))
	beginDrain(t, g)
	for path, want := range map[string]int{"/livez": 200, "/readyz": 503} {
		if got, _ := g.Get(t, path); got != want {
			t.Errorf("%s: %d", path, got)
		}
	}
	c.want("POST /sql", statement("SELECT 1"), 503, "SERVER_SHUTTING_DOWN")
	c.want("PUT /operations/"+op, `{"action":"close"}`, 200)
}

func TestSIGHUPReloads(t *testing.T) {
	t.Parallel()
	g := testbed.Start(t, testbed.Options{Config: "session: {defaults: {greeting: hello, spark.sql.session.timeZone: UTC}}"})
	before := g.Connect(t, hiveclient.Config{})
	hangUp := func(awaited string, pairs ...string) {
		t.Helper()
		logged := len(g.Log())
		editSettings(t, g, pairs...)
		g.Signal(syscall.SIGHUP)
		testbed.Await(t, awaited, func() bool { return strings.Contains(g.Log()[logged:], awaited) })
	}
	hangUp(`"reloaded"`) // which the watch on the file would not say of one that is unchanged
	hangUp(`"reloaded"`, "hello", "welcome")
	hangUp("SIGHUP changed nothing", "welcome", "never", "UTC", "Mars/Olympus")
	play(t, before, "SELECT '${greeting}'", "hello")
	play(t, g.Connect(t, hiveclient.Config{}), "SELECT '${greeting}'", "welcome")
}
