package rest

import (
	"encoding/json"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/inari/inari/internal/cluster"
	"github.com/inari/inari/internal/cluster/clustertest"
	"github.com/inari/inari/ring"
)

func TestRingRoutes(t *testing.T) {
	c := clustertest.New(t)
	ordered, _ := ring.NewPartitioner(ring.OrderPreserving, "")
	join := func(token string) *cluster.Node {
		return c.Join(clustertest.Options{Config: cluster.Config{Partitioner: ordered, InitialTokens: []string{token}}})
	}
	first, _, third := join("g"), join("p"), join("z")
	c.Kill(third)
	api := ringAPI{Node: first}
	want := func(handler http.HandlerFunc, query, body string, status int, words string) string {
		t.Helper()
		w := httptest.NewRecorder()
		handler(w, httptest.NewRequest(http.MethodPost, "/?"+query, strings.NewReader(body)))
		if w.Code != status || !strings.Contains(w.Body.String(), words) {
			t.Errorf("%s%.80s: got %d %s, want %d and %s", query, body, w.Code, w.Body, status, words)
		}
		return w.Body.String()
	}
	hosts := func(reply string) (names string) {
		var members []RingMember
		_ = json.Unmarshal([]byte(reply), &members)
		for _, m := range members {
			names += m.Host
		}
		return names
	}

	backup := want(api.Show, "", "", 200, `"host":"node3","up":false,"state":"normal","tokens":["z"]`)
	want(api.Owner, "key=max", "", 200, `"host":"node2"`)
	want(api.Owner, "key=tom", "", 200, `"host":"node1"`)
	want(api.Owner, "key=%ff", "", 400, "UTF-8")
	want(api.Owner, "", "", 400, "key is missing")
	if got := hosts(want(api.Range, "first=h&last=q", "", 200, "")); got != "node2node3" {
		t.Error("the range is on", got)
	}
	lone := clustertest.New(t).Join(clustertest.Options{})
	want(ringAPI{Node: lone}.Range, "first=a&last=b", "", 400, "murmur3")

	want(api.Move, "", `{"node": "node2", "tokens": ["g"]}`, 409, "already taken")
	want(api.Move, "", `{"node": "node2", "tokens": ["k"]}`, 200, `"tokens":["k"]`)
	want(api.Decommission, "", `{"host": "node2"}`, 400, "unknown field")
	want(api.Remove, "", `{"node": "node2"}`, 409, "is up")
	if reply := want(api.Remove, "", `{"node": "node3"}`, 200, ""); strings.Contains(reply, "node3") {
		t.Error(reply)
	}
	want(api.Restore, "", `{}`, 409, "not a ring in format 1")
	want(api.Restore, "", strings.Repeat(" ", 4<<20)+backup, 400, "at most 4 MiB")
	want(api.Restore, "", backup, 200, backup)

	c.Cut(first)
	want(api.Show, "", "", 200, `"inTouch":false`)
	want(api.Remove, "", `{"node": "node3"}`, 503, "out of touch")
}
