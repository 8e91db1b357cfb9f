//go:build interop

package cluster

import (
	"context"
	"fmt"
	"io"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/inari/inari/client"
	"github.com/inari/inari/internal/auth/authtest"
	"github.com/inari/inari/internal/testbed"
	"github.com/inari/inari/internal/wire/drpcthrift"
	"github.com/inari/inari/interop/stormdrpc"
)

// secureFunctions gives settings with TLS on gRPC and between nodes, and the option with which
// ann's Go client signs in. The other ports are plain and open, beside digest by the JAAS file.
func secureFunctions(t *testing.T) (settings string, asAnn []client.Option, jaas string) {
	const module = "org.apache.zookeeper.server.auth.DigestLoginModule required"
	certificates, dir := authtest.NewCertificates(t), t.TempDir()
	jaas, acl := filepath.Join(dir, "jaas"), filepath.Join(dir, "acl")
	must(t, os.WriteFile(acl, []byte("drpc.authorizer.acl: {}"), 0o600))
	must(t, os.WriteFile(jaas, fmt.Appendf(nil, `StormServer { %s user_storm="pw"; }; StormClient { %[1]s username="storm" password="pw"; };`, module), 0o600))
	settings = fmt.Sprintf(`
tls: {cert: %q, key: %q, ca: %q, plaintext: [http, drpc, drpc_invocations]}
auth: {htpasswd: %q, storm_jaas: %q, storm_acl: %q, unchecked: [http, drpc, drpc_invocations]}
`, certificates.Cert, certificates.Key, certificates.CA, authtest.Htpasswd(t, "ann"), jaas, acl)
	return settings, []client.Option{client.WithTLS(certificates.Client()), client.WithPassword("ann", authtest.Password("ann"))}, jaas
}

func postKeyed(t *testing.T, n *testbed.Node, name, key string) (string, error) {
	request, err := http.NewRequestWithContext(t.Context(), http.MethodPost, "http://"+n.HTTP+"/drpc/"+name, nil)
	must(t, err)
	request.Header.Set("Inari-Key", key)
	request.Close = true
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		return "", err
	}
	defer response.Body.Close()
	body, err := io.ReadAll(response.Body)
	return string(body), err
}

func statsOf(t *testing.T, c *client.Client, name string) client.FunctionStats {
	all, err := c.Functions(t.Context())
	must(t, err)
	if i := slices.IndexFunc(all, func(s client.FunctionStats) bool { return s.Name == name }); i >= 0 {
		return all[i]
	}
	return client.FunctionStats{}
}

func TestEveryNodeServesEveryFunction(t *testing.T) {
	t.Parallel()
	security, asAnn, jaas := secureFunctions(t)
	// These tokens give the first node who#0 and who#1, the second who#2 and who#3, and the third who#4 and who#5.
	c := startCluster(t, testbed.ClusterOptions{
		Nodes:   3,
		Options: testbed.Options{Config: security + "cluster: {partitioner: order-preserving}\nfunctions: {partitions: {who: 6}, no_worker_wait: 2m}"},
		PerNode: []string{"cluster: {initial_tokens: ['who#1']}", "cluster: {initial_tokens: ['who#3']}", "cluster: {initial_tokens: [zzz]}"},
	})
	var clients []*client.Client // each dials no other node than its own
	for _, n := range c.Nodes {
		clients = append(clients, newGoClient(t, []string{n.GRPC}, append(asAnn, client.WithForwarding())...))
	}
	direct := newGoClient(t, []string{c.Nodes[0].GRPC}, asAnn...)

	t.Run("a key reaches one worker by every port of every node", func(t *testing.T) {
		var workers sync.WaitGroup
		t.Cleanup(workers.Wait)
		for i, name := range []string{"a", "b"} {
			workers.Go(func() {
				_ = clients[i].Serve(t.Context(), "who", func(context.Context, string) (string, error) { return name, nil })
			})
		}
		testbed.Await(t, "both workers", func() bool { return statsOf(t, clients[2], "who").Workers == 2 })
		workerOf := map[string]string{}
		for i, n := range c.Nodes {
			thrift, err := drpcthrift.Dial(t.Context(), n.DRPC)
			must(t, err)
			defer thrift.Close()
			for key := range strings.SplitSeq("abcdefghij", "") {
				for port, call := range map[string]func() (string, error){
					"gRPC":   func() (string, error) { return clients[i].ExecuteKeyed(t.Context(), "who", key, "") },
					"lookup": func() (string, error) { return direct.ExecuteKeyed(t.Context(), "who", key, "") },
					"Thrift": func() (string, error) { return thrift.Execute(t.Context(), "who\t"+key, "") },
					"HTTP":   func() (string, error) { return postKeyed(t, n, "who", key) },
				} {
					got, err := call()
					if err != nil || len(got) != 1 || !strings.HasPrefix(got, workerOf[key]) {
						t.Fatalf("key %s by %s on %s: got %q, %v; want %q", key, port, n.Host, got, err, workerOf[key])
					}
					workerOf[key] = got
				}
			}
		}
		if all := fmt.Sprint(workerOf); !strings.Contains(all, ":a") || !strings.Contains(all, ":b") {
			t.Errorf("one worker has every key: %s", all)
		}
		for _, c := range clients {
			if s := statsOf(t, c, "who"); s.Answered != 120 || s.Workers != 2 || s.Partitions != 6 || s.Queued+s.Running != 0 {
				t.Errorf("listed as %+v", s)
			}
		}
	})

	t.Run("Storm's clients call, fetch and answer on three nodes", func(t *testing.T) {
		storm := stormdrpc.StartPeer(t)
		for i, key := range strings.Split("abcdef", "") {
			node := func(after int) *testbed.Node { return c.Nodes[(i+after)%3] }
			storm.Want(t, "", "caller", stormdrpc.Framed, node(0).DRPC)
			storm.Want(t, "", "worker", stormdrpc.Digest, node(1).DRPCInvocations, jaas)
			storm.Want(t, "", "begin", "who\t"+key, key)
			id, args := storm.AwaitRequest(t, "who")
			if i == 0 {
				storm.Want(t, "", "worker", stormdrpc.Plain, node(2).DRPCInvocations)
				storm.Want(t, "denied: DRPC request 'result' for 'unknown' user is not authorized", "result", id, "another user's")
			}
			storm.Want(t, "", "worker", stormdrpc.Digest, node(2).DRPCInvocations, jaas)
			if i%2 == 0 {
				storm.Want(t, "", "result", id, args+"!")
				storm.Want(t, key+"!", "end")
			} else {
				storm.Want(t, "", "failRequestV2", id, "SERVER_SHUTDOWN", "not to be run again")
				storm.Want(t, "SERVER_SHUTDOWN: not to be run again", "end")
			}
		}
	})

	t.Run("a node with other partitions is refused", func(t *testing.T) {
		err := c.NewNode("functions: {partitions: {who: 7}}").Launch()
		if err == nil || !strings.Contains(err.Error(), "functions.partitions") {
			t.Errorf("got %v", err)
		}
	})
}
