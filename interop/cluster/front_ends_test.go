//go:build interop

package cluster

import (
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"strings"
	"testing"

	"google.golang.org/grpc"
	"google.golang.org/grpc/metadata"

	"github.com/inari/inari/internal/testbed"
)

func TestAnyNodeTakesRESTAndFlight(t *testing.T) {
	t.Parallel()
	c := startCluster(t, testbed.ClusterOptions{Nodes: 2})
	holder, other := c.Nodes[0], c.Nodes[1]
	ask := func(n *testbed.Node, line, body string) string {
		method, path, _ := strings.Cut(line, " ")
		request, err := http.NewRequestWithContext(t.Context(), method, "http://"+n.HTTP+"/api/v1"+path, strings.NewReader(body))
		must(t, err)
		response, err := http.DefaultClient.Do(request)
		must(t, err)
		defer response.Body.Close()
		reply, err := io.ReadAll(response.Body)
		return fmt.Sprint(string(reply), err)
	}
	want := func(got, part string) {
		t.Helper()
		if !strings.Contains(got, part) {
			t.Fatalf("got %.500s, want %s", got, part)
		}
	}
	handleIn := func(reply string) string {
		var handle struct{ Identifier string }
		must(t, json.NewDecoder(strings.NewReader(reply)).Decode(&handle))
		return handle.Identifier
	}

	session := "/sessions/" + handleIn(ask(holder, "POST /sessions", `{"configs":{"x":"3"}}`))
	start := func(sql string) string {
		return "/operations/" + handleIn(ask(other, "POST "+session+"/operations/statement", `{"statement":"`+sql+`"}`))
	}
	want(ask(other, "GET "+start("SELECT id FROM range(${x}00000) /*"+strings.Repeat("long", 500_000)+"*/")+"/result", ""), `[299999]],"rowCount":300000}`)
	want(ask(other, "GET /admin/operations", ""), `"node":"`+holder.Host)
	if cut := ask(other, "GET "+start("SELECT repeat('x', 1000), 1 / (id - 50000) FROM range(90000)")+"/result", ""); !strings.HasSuffix(cut, "unexpected EOF") {
		t.Errorf("a result that failed half way ends in %q", cut[max(0, len(cut)-100):])
	}
	testbed.Await(t, "the history to be shared", func() bool { return strings.Contains(ask(other, "GET /history", ""), "DIVIDE_BY_ZERO") })
	_, _, without := onlyEngine(t, c)
	want(ask(without, "DELETE /admin/engine?kill=true", ""), "USER/anonymous/default is deleted")
	testbed.Await(t, "the engine to end", func() bool { return len(without.Engines(t)) == 0 })

	var headers metadata.MD
	_, err := holder.DialFlight(t).Execute(t.Context(), "SET x = 42", grpc.Header(&headers))
	must(t, err)
	named, elsewhere := metadata.AppendToOutgoingContext(t.Context(), "authorization", headers["authorization"][0]), other.DialFlight(t)
	want(fmt.Sprint(testbed.AskFlight(named, elsewhere, "SELECT ${x}")), "[[42]]")

	holder.Kill()
	want(ask(other, "GET "+session, ""), "SESSION_LOST")
	want(fmt.Sprint(testbed.AskFlight(named, elsewhere, "SELECT 1")), "SESSION_LOST")
}
