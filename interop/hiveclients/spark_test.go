//go:build interop

package hiveclients

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/inari/inari/internal/testbed"
	"github.com/inari/inari/interop/onspark"
	"github.com/inari/inari/interop/peers"
	"github.com/inari/inari/interop/stockclient"
)

// The checks are those that pass on DuckDB. They share one application, whoever logs in.
func TestOnSpark(t *testing.T) {
	g := gateway{onspark.Start(t, onspark.Options{
		Options: testbed.Options{Lake: makeLake(t), Config: "engine: {share_level: server}"},
		Conf:    map[string]string{"spark.sql.adaptive.enabled": "false"},
	}).Gateway}
	t.Run("launch handle", func(t *testing.T) {
		cmd, err := peers.Python(t.Context(), "testdata/follow_launch.py", g.Hive)
		wantAll(t, stockclient.Succeed(t, cmd, err), "Starting engine SERVER/default on Spark", "id=local-", "name=inari SERVER/default")
	})
	t.Run("JDBC", func(t *testing.T) {
		cmd, err := peers.QuickJava(t.Context(), stockclient.Driver(t, stockclient.Hive4), "testdata/JdbcChecks.java", g.binaryURL())
		if err == nil {
			cmd.Env = append(os.Environ(), "ON_SPARK=true")
		}
		g.pass(t, cmd, err)
	})
	// The transports end at the gateway, so one of each client's will do.
	t.Run("Python", func(t *testing.T) {
		g.passPython(t, "testdata/test_python_clients.py", "PyHive", "ImpylaHTTP", "SQLAlchemy")
	})
	t.Run("Flight SQL", func(t *testing.T) {
		c := g.DialFlight(t)
		defer c.Close()
		for sql, want := range map[string]string{"SELECT ?::INT + 1 AS n, 1 AS n": "2", "FROM range(3) |> SELECT id;": "1", "CACHE TABLE nowhere": "0"} {
			if prepared, err := c.Prepare(t.Context(), sql); err != nil || fmt.Sprint(prepared.DatasetSchema().NumFields()) != want {
				t.Errorf("%s: %v, %v", sql, prepared, err)
			}
		}
		got, err := testbed.AskFlight(t.Context(), c, "SELECT INTERVAL '2' SECOND, map(1, named_struct('m', INTERVAL '3' MONTH))")
		wantAll(t, fmt.Sprint(got, err), "2000000us", `"months":3`)
	})
	t.Run("beeline", func(t *testing.T) { passScript(t, g.binaryURL()) })
	for _, e := range g.Engines(t) {
		if !strings.Contains(fmt.Sprint(e), "SPARK") {
			t.Errorf("some statement ran on %+v", e)
		}
	}
}

func TestAKyuubiURLYieldsItsApplication(t *testing.T) {
	home := t.TempDir()
	arguments := filepath.Join(home, "arguments")
	if err := os.Mkdir(filepath.Join(home, "bin"), 0o700); err != nil {
		t.Fatal(err)
	}
	script := "#!/bin/sh\nprintf '%s\\n' \"$@\" > '" + arguments + "'\nexit 1\n"
	if err := os.WriteFile(filepath.Join(home, "bin", "spark-submit"), []byte(script), 0o700); err != nil {
		t.Fatal(err)
	}
	g := testbed.Start(t, testbed.Options{Config: fmt.Sprintf(`
engine: {type: spark}
spark:
  home: %q
  conf: {spark.master: yarn, spark.executor.cores: 1, spark.driver.memory: 1g}
  user_conf: {tom: {spark.driver.memory: 2g, spark.yarn.queue: toms}}`, home)})

	const asked = "spark.yarn.queue=thequeue;spark.dynamicAllocation.enabled=true;spark.dynamicAllocation.maxExecutors=500;" +
		"spark.shuffle.service.enabled=true;spark.executor.cores=3;spark.executor.memory=10g"
	output, _ := stockclient.Run(t, beeline(t, "jdbc:hive2://"+g.Hive+"/;hive.server2.proxy.user=tom#"+asked, "SELECT 1;\n"), nil)
	wantAll(t, output, "ENGINE_LAUNCH_FAILED")

	text, err := os.ReadFile(arguments)
	if err != nil {
		t.Fatal(err)
	}
	got := slices.DeleteFunc(strings.Split(string(text), "\n"), func(a string) bool {
		return !strings.HasPrefix(a, "spark.") || strings.HasPrefix(a, "spark.connect.")
	})
	want := append(strings.Split(asked, ";"), "spark.master=yarn", "spark.driver.memory=2g", "spark.app.name=inari USER/tom/default")
	if slices.Sort(want); !slices.Equal(got, want) || !strings.Contains(string(text), "--proxy-user\ntom\n") {
		t.Errorf("spark-submit got\n%s", text)
	}
}
