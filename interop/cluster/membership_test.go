//go:build interop

package cluster

import (
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"

	"github.com/inari/inari/internal/auth/authtest"
	"github.com/inari/inari/internal/frontend/rest"
	"github.com/inari/inari/internal/hiveclient"
	"github.com/inari/inari/internal/testbed"
)

// pinnedNodes is two gateways with TLS on. Names up to "m" are the first's, and the rest the second's.
type pinnedNodes struct {
	*testbed.Cluster
	a, b         *testbed.Node
	certificates *authtest.Certificates
}

// The steps share the gateways, and so depend on their order.
func TestTheLifeOfANode(t *testing.T) {
	t.Parallel()
	certificates := authtest.NewCertificates(t)
	c := startCluster(t, testbed.ClusterOptions{
		Nodes: 2,
		Options: testbed.Options{Config: strings.Replace(certificates.YAML(), "{", "{plaintext: [http], ", 1) +
			// No step may wait for a session to time out.
			"cluster: {partitioner: order-preserving, session_timeout: 1m}"},
		PerNode: []string{"cluster: {initial_tokens: [m]}", "cluster: {initial_tokens: [z]}"},
	})
	p := pinnedNodes{c, c.Nodes[0], c.Nodes[1], certificates}
	_ = t.Run("discovery says that Hive has TLS", p.discovery) &&
		t.Run("a misfit is refused, and doctor says why", p.misfits) &&
		t.Run("a statement reaches another node over TLS", p.load) &&
		t.Run("a node that is cut off serves what it holds", p.cutOff) &&
		t.Run("it stops when its discovery entry is deleted", p.unlisted) &&
		t.Run("a restart after kill -9 keeps the tokens", p.crash) &&
		t.Run("SIGTERM deregisters before it refuses", p.drain) &&
		t.Run("decommission", p.decommission)
}

func (p pinnedNodes) query(t *testing.T, n *testbed.Node, user string) error {
	session := n.Connect(t, hiveclient.Config{User: user, TLS: p.certificates.Client()})
	_, rows, err := session.Query(t.Context(), "SELECT sum(id) FROM range(4)")
	if err == nil && fmt.Sprint(rows) != "[[6]]" {
		t.Errorf("%s got %v", user, rows)
	}
	return err
}

// entriesOf returns the paths of a node's discovery entries.
func (p pinnedNodes) entriesOf(t *testing.T, n *testbed.Node) (paths []string) {
	shell := zooKeeperShell(t, "")
	defer shell.Close()
	for path := range discovered(t, shell, p.Namespace) {
		if strings.Contains(path, "serverUri="+n.Hive+";") {
			paths = append(paths, path)
		}
	}
	return paths
}

func (p pinnedNodes) discovery(t *testing.T) {
	found := discovered(t, zooKeeperShell(t, ""), p.Namespace)
	if len(found) != 2 || !strings.HasPrefix(found[p.entriesOf(t, p.a)[0]], "hive.server2.thrift.bind.host=127.0.0.2;hive.server2.use.SSL=true;") {
		t.Error(found)
	}
}

func (p pinnedNodes) misfits(t *testing.T) {
	for _, test := range []struct{ config, want string }{
		{"cluster: {secret: another}", "cluster.secret is not that of the cluster"},
		{"cluster: {partitioner: random}", "partitioner is random, and the cluster's is order-preserving"},
		{"store: sqlite://" + filepath.Join(t.TempDir(), "other.db"), "store is not the cluster's"},
		{"warehouse: " + t.TempDir(), "this node's warehouse is"},
		{"tls:", "use of TLS"},
		{"cluster: {initial_tokens: [m]}", "token m is already taken by node"},
		{"data: " + p.a.Data, "another node is using the data folder"},
	} {
		if err := p.NewNode(test.config).Launch(); err == nil || !strings.Contains(err.Error(), test.want) {
			t.Errorf("%s: got %v, want %q", test.config, err, test.want)
		}
	}
	if members := p.a.Ring(t).Members; len(members) != 2 {
		t.Error(members)
	}

	settings, err := os.ReadFile(filepath.Join(p.a.Dir, "inari.yaml"))
	must(t, err)
	for _, test := range []struct{ from, to, want string }{
		{"", "", "nodes up: 2 of 2"},
		{p.Secret, "another", "cluster.secret is not that of the cluster"},
		{p.Namespace, p.Namespace + "new", "this will be the first node"},
	} {
		path := filepath.Join(t.TempDir(), "inari.yaml")
		must(t, os.WriteFile(path, []byte(strings.Replace(string(settings), test.from, test.to, 1)), 0o600))
		if out := testbed.Run(t, "", "doctor", "--config", path); !strings.Contains(out.Stdout, test.want) {
			t.Errorf("doctor said %+v", out)
		}
	}
	if made, _, err := zooKeeperShell(t, "").Exists("/" + p.Namespace + "new_inari"); made || err != nil {
		t.Error("doctor wrote to ZooKeeper", err)
	}
}

func (p pinnedNodes) load(t *testing.T) {
	must(t, p.query(t, p.b, "alice"))
	testbed.Await(t, "the session to count on b, and the engine on a", func() bool {
		members := p.b.Ring(t).Members
		return members[0].Load.Engines == 1 && members[0].Load.Sessions == 0 && members[1].Load.Engines == 0 && members[1].Load.Sessions == 1
	})
}

func (p pinnedNodes) cutOff(t *testing.T) {
	p.a.ZooKeeper.ExpireSessions()
	p.a.ZooKeeper.Reset()
	p.AwaitUp(t, p.b)
	testbed.Await(t, "a to notice", func() bool { return !p.a.Ring(t).InTouch })
	before, err := p.a.Children()
	must(t, err)
	must(t, p.query(t, p.a, "alice"))
	must(t, p.query(t, p.a, "bob")) // the ring says a, but b must launch it
	if after, _ := p.a.Children(); len(before) != 1 || !slices.Equal(before, after) {
		t.Errorf("a's engines went from %v to %v", before, after)
	}

	p.a.ZooKeeper.Heal()
	p.AwaitUp(t, p.a, p.b)
	must(t, p.query(t, p.a, "carol"))
	if after, _ := p.a.Children(); len(after) != 2 || !slices.Contains(after, before[0]) {
		t.Errorf("a's engines went from %v to %v", before, after)
	}
}

func (p pinnedNodes) unlisted(t *testing.T) {
	must(t, zooKeeperShell(t, p.Secret).Delete(p.entriesOf(t, p.a)[0], -1))
	must(t, p.a.Wait())
	p.AwaitUp(t, p.b)
	if m := p.b.Ring(t).Members[0]; m.Up || !slices.Equal(m.Tokens, []string{"m"}) || !strings.Contains(p.a.Log(), `"msg":"draining"`) {
		t.Errorf("a is now %+v", m)
	}
	p.a.Start(t)
}

func (p pinnedNodes) crash(t *testing.T) {
	id := p.a.ID
	p.a.Kill()
	p.a.Config = "cluster: {initial_tokens: [c], drain_delay: 1h}\ndrain_timeout: 1h"
	p.a.Start(t)
	p.AwaitUp(t, p.a, p.b)
	if m := p.b.Ring(t).Members[0]; p.a.ID != id || !slices.Equal(m.Tokens, []string{"m"}) || len(p.entriesOf(t, p.a)) != 1 {
		t.Errorf("a is now %+v, and found at %v", m, p.entriesOf(t, p.a))
	}
	if log := p.a.Log(); strings.Contains(log, "waiting for a session") || !strings.Contains(log, "ignoring cluster.initial_tokens") {
		t.Error(log)
	}
}

func (p pinnedNodes) drain(t *testing.T) {
	p.a.Signal(syscall.SIGTERM)
	p.AwaitUp(t, p.b)
	if status, _ := p.a.Get(t, "/healthz"); status != http.StatusServiceUnavailable || len(p.entriesOf(t, p.a)) > 0 {
		t.Errorf("a's health is %d, and it is found at %v", status, p.entriesOf(t, p.a))
	}
	must(t, p.query(t, p.a, "dave"))
	if engines, _ := p.a.Children(); len(engines) > 0 {
		t.Error("the new engine was not left to b")
	}
	p.a.Stop(t) // a second signal ends the delay
	p.a.Config = ""
	p.a.Start(t)
	p.AwaitUp(t, p.a, p.b)
}

func (p pinnedNodes) decommission(t *testing.T) {
	response, err := http.Post("http://"+p.b.HTTP+rest.RingDecommissionPath, "application/json", strings.NewReader(`{"node": "127.0.0.2"}`))
	must(t, err)
	if response.Body.Close(); response.StatusCode != http.StatusOK {
		t.Fatal(response.Status)
	}
	must(t, p.a.Wait())
	testbed.Await(t, "a to be gone", func() bool { return len(p.b.Ring(t).Members) == 1 })
	if err := p.a.Launch(); err == nil || !strings.Contains(err.Error(), "was removed from the ring") {
		t.Error(err)
	}
}
