//go:build interop

package cluster

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"syscall"
	"testing"

	"go.yaml.in/yaml/v3"
	"golang.org/x/sync/errgroup"

	"github.com/inari/inari/internal/engine/enginetest"
	"github.com/inari/inari/internal/engine/spark"
	"github.com/inari/inari/internal/frontend/rest"
	"github.com/inari/inari/internal/hiveclient"
	"github.com/inari/inari/internal/testbed"
	"github.com/inari/inari/interop/peers"
)

// patientSessions keeps a busy machine from expiring a session that the test has not.
const patientSessions = "cluster: {session_timeout: 1m}\n"

// everyType has a value of each kind, in several batches.
const everyType = `SELECT id, NULL, id > 1, tinyint(1), 1.50 * id, float(id) AS f, 'é' || id, binary('x'), DATE'2020-01-02', TIMESTAMP'2020-01-02 03:04:05.6',
	TIMESTAMP_NTZ'2020-01-02 03:04:05', INTERVAL '1-2' YEAR TO MONTH, INTERVAL '1 02' DAY TO HOUR, array(id, NULL), map('k', named_struct('a', array('s' || id)))
	FROM range(6000) ORDER BY id`

func classOf(err error) string {
	if fault, ok := errors.AsType[*hiveclient.Error](err); ok {
		return fault.Class()
	}
	return ""
}

func answerOf(t *testing.T, s *hiveclient.Session, sql string) string {
	t.Helper()
	columns, rows, err := s.Query(t.Context(), sql)
	if err != nil {
		t.Fatalf("%s\n%v", sql, err)
	}
	if len(rows) > 10 {
		return fmt.Sprint(columns, rows)
	}
	return fmt.Sprint(rows)
}

func wantAnswer(t *testing.T, s *hiveclient.Session, sql, want string) {
	t.Helper()
	if got := answerOf(t, s, sql); got != want {
		t.Fatalf("%s\ngot  %.500s\nwant %.500s", sql, got, want)
	}
}

// onlyEngine returns the one engine of a cluster of two, the node that holds it, and the other.
func onlyEngine(t *testing.T, c *testbed.Cluster) (e rest.Engine, holder, other *testbed.Node) {
	t.Helper()
	engines := c.Nodes[0].Engines(t)
	if len(engines) != 1 {
		t.Fatalf("the engines are %+v, want one", engines)
	}
	at := slices.IndexFunc(c.Nodes, func(n *testbed.Node) bool { return n.Host == engines[0].Node })
	return engines[0], c.Nodes[at], c.Nodes[1-at]
}

func TestATenantHasOneEngine(t *testing.T) {
	t.Parallel()
	lakes := []string{t.TempDir(), t.TempDir(), t.TempDir()}
	for i, lake := range lakes {
		must(t, os.WriteFile(filepath.Join(lake, "t.csv"), fmt.Appendf(nil, "n\n%d\n", i), 0o600))
	}
	c := startCluster(t, testbed.ClusterOptions{
		Nodes: 2, Options: testbed.Options{Config: patientSessions + fmt.Sprintf("lake: {shared: %q}", lakes[2])},
		PerNode: []string{fmt.Sprintf("lake: {own: %q}", lakes[0]), fmt.Sprintf("lake: {own: %q}", lakes[1])},
	})
	ann := hiveclient.Config{User: "ann"}

	var crowd errgroup.Group
	var sessions []*hiveclient.Session
	for i := range 20 {
		sessions = append(sessions, c.Nodes[i%2].Connect(t, ann))
	}
	for _, s := range sessions {
		crowd.Go(func() error { _, _, err := s.Query(t.Context(), "SELECT 1"); return err })
	}
	must(t, crowd.Wait())
	e, holder, other := onlyEngine(t, c)
	if launches := strings.Count(holder.Log()+other.Log(), "engine assigned"); launches != 1 {
		t.Errorf("%d engines were launched", launches)
	}
	if out := testbed.Run(t, "", "ring", "owner", "ann", "--host", other.HTTP); strings.TrimSpace(out.Stdout) != holder.Host {
		t.Errorf("the engine is on %s, but ring owner says %+v", holder.Host, out)
	}
	if out := testbed.Run(t, "", "engines", "--host", other.HTTP); !strings.Contains(out.Stdout, holder.Host) {
		t.Errorf("inari engines does not name %s: %+v", holder.Host, out)
	}
	near, far := holder.Connect(t, ann), other.Connect(t, ann)

	t.Run("answers and errors are the same from afar", func(t *testing.T) {
		wantAnswer(t, far, everyType, answerOf(t, near, everyType))
		_, _, want := near.Query(t.Context(), "SELECT 1 div id FROM range(1)")
		if _, _, got := far.Query(t.Context(), "SELECT 1 div id FROM range(1)"); classOf(got) != "DIVIDE_BY_ZERO" || got.Error() != want.Error() {
			t.Errorf("got %v, want %v", got, want)
		}
	})
	t.Run("writes staged on one node are committed by the other", func(t *testing.T) {
		answerOf(t, far, "CREATE TABLE w PARTITIONED BY (bucket(2, id)) AS SELECT id FROM range(10)")
		answerOf(t, far, "DELETE FROM w WHERE id > 5")
		answerOf(t, far, "INSERT INTO w SELECT n * 100 FROM shared.t")
		wantAnswer(t, near, "SELECT sum(id) FROM w", "[[215]]")
	})
	t.Run("a lake that the holder lacks is refused", func(t *testing.T) {
		answerOf(t, near, "SELECT * FROM own.t")
		for _, sql := range []string{"SELECT * FROM own.t", "INSERT INTO w SELECT * FROM own.t"} {
			if _, _, err := far.Query(t.Context(), sql); classOf(err) != "FAILED_READ_FILE.NODES_DIFFER" {
				t.Errorf("%s: got %v", sql, err)
			}
		}
	})
	t.Run("a cancel reaches the engine", func(t *testing.T) {
		ctx, cancel := context.WithCancel(t.Context())
		defer cancel()
		_, err := far.Execute(ctx, hiveclient.Statement{SQL: "SELECT max(id % 7) FROM range(9000000000000000)", Progress: func(float64) { cancel() }})
		if !errors.Is(err, context.Canceled) {
			t.Errorf("got %v", err)
		}
		enginetest.AwaitRest(t, e.PID)
	})
	t.Run("a frozen engine that returns writes nothing, and is ended", func(t *testing.T) {
		testbed.Await(t, "the engine to be idle", func() bool { return other.Engines(t)[0].Statements == 0 })
		testbed.Freeze(t, e.PID)
		var insert sync.WaitGroup
		defer insert.Wait()
		insert.Go(func() {
			if _, _, err := far.Query(t.Context(), "INSERT INTO w VALUES (1000)"); classOf(err) != "ENGINE_DIED" {
				t.Errorf("the insert got %v", err)
			}
		})
		testbed.Await(t, "the engine to have the insert", func() bool { return other.Engines(t)[0].Statements > 0 })
		testbed.Freeze(t, holder.PID)
		holder.ZooKeeper.ExpireSessions()
		insert.Wait()
		wantAnswer(t, far, "SELECT sum(id) FROM w", "[[215]]")

		must(t, syscall.Kill(e.PID, syscall.SIGCONT))
		holder.ZooKeeper.Heal()
		holder.Signal(syscall.SIGCONT)
		testbed.Await(t, "the old engine to end", func() bool { return !enginetest.Alive(e.PID) })
		c.AwaitUp(t, c.Nodes...)
		wantAnswer(t, near, "SELECT sum(id) FROM w", "[[215]]")
		if _, now, _ := onlyEngine(t, c); now != other {
			t.Error("the engine is back on the node that froze")
		}
	})
}

func TestATenantHasOneSparkApplication(t *testing.T) {
	t.Parallel()
	home, err := peers.SparkHome(t.Context())
	must(t, err)
	conf := map[string]string{"spark.driver.host": "127.0.0.1", "spark.local.dir": t.TempDir(), "spark.driver.extraJavaOptions": peers.QuickJVM}
	for _, setting := range peers.SparkSettings() {
		key, value, _ := strings.Cut(setting, "=")
		conf[key] = value
	}
	settings, err := yaml.Marshal(map[string]any{"engine": map[string]any{"type": "spark"}, "spark": map[string]any{"home": home, "conf": conf, "launch_timeout": "10m"}})
	must(t, err)
	c := startCluster(t, testbed.ClusterOptions{Nodes: 2, Options: testbed.Options{Config: patientSessions + string(settings), Env: []string{"SPARK_LOCAL_IP=127.0.0.1"}}})
	for _, n := range c.Nodes {
		t.Cleanup(func() { must(t, spark.StopAll(filepath.Join(n.Data, "_spark"))) })
	}
	ann := hiveclient.Config{User: "ann"}
	wantAnswer(t, c.Nodes[0].Connect(t, ann), "SELECT 1", "[[1]]")
	first, holder, other := onlyEngine(t, c)

	near, far := holder.Connect(t, ann), other.Connect(t, ann)
	wantAnswer(t, far, everyType, answerOf(t, near, everyType))
	answerOf(t, far, "CREATE TEMP VIEW kept AS SELECT sum(id) FROM range(4)")
	if _, _, err := far.Query(t.Context(), "SELECT nothing FROM kept"); classOf(err) != "UNRESOLVED_COLUMN.WITH_SUGGESTION" {
		t.Errorf("got %v", err)
	}
	wantAnswer(t, far, "TABLE kept", "[[6]]")

	holder.Kill()
	holder.Start(t)
	c.AwaitUp(t, c.Nodes...)
	testbed.Await(t, "the application to be adopted unasked", func() bool { return len(other.Engines(t)) > 0 })
	wantAnswer(t, far, "TABLE kept", "[[6]]")
	if e, _, _ := onlyEngine(t, c); e.PID != first.PID {
		t.Errorf("the application was %+v, and is %+v", first, e)
	}
}
