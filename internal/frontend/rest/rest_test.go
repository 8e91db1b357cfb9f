package rest

import (
	"context"
	"encoding/csv"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/arrow/memory"
	jsonv2 "github.com/go-json-experiment/json"
	"github.com/google/go-cmp/cmp"
	"go.yaml.in/yaml/v3"
	"google.golang.org/grpc"
	"google.golang.org/grpc/credentials/insecure"

	"github.com/inari/inari/internal/cluster"
	"github.com/inari/inari/internal/cluster/clustertest"
	"github.com/inari/inari/internal/engine"
	"github.com/inari/inari/internal/identity"
	"github.com/inari/inari/internal/session"
	"github.com/inari/inari/internal/session/sessiontest"
	"github.com/inari/inari/internal/sql/render"
	"github.com/inari/inari/internal/sql/sqlerr"
	"github.com/inari/inari/internal/sql/syntax"
	"github.com/inari/inari/internal/sql/types"
)

type fixedEngines []engine.Info

func (f fixedEngines) List() []engine.Info  { return f }
func (fixedEngines) Stop(engine.Key, error) {}

func muxOf(api *API) *http.ServeMux {
	mux := http.NewServeMux()
	for _, r := range api.Routes() {
		mux.Handle(r.Pattern, r.Handler)
	}
	return mux
}

func TestLists(t *testing.T) {
	node := clustertest.New(t).Join(clustertest.Options{})
	api := &API{Directory: identity.Open{}, Node: node, Sessions: session.NewManager(sessiontest.New(), session.Config{}), Engines: fixedEngines{
		{Key: engine.Key{Level: engine.User, Owner: "ann", Subdomain: "default"}, PID: 11, State: engine.Busy},
		{Key: engine.Key{Level: engine.User, Owner: "bob", Subdomain: "etl"}, PID: 12, State: engine.Idle},
		{Key: engine.Key{Level: engine.Server, Subdomain: "default"}, PID: 13, State: engine.Idle},
		{PID: 14, State: engine.Spare},
	}}
	defer api.Sessions.Close()
	for _, user := range []string{"ann", "cy"} {
		if _, err := api.Sessions.Open(t.Context(), session.Client{Identity: identity.Identity{User: user}}); err != nil {
			t.Fatal(err)
		}
	}
	mux := muxOf(api)
	for _, c := range []struct{ target, field, want string }{
		{EnginesPath, "namespace", `["USER/ann/default" "USER/bob/etl" "SERVER/default"]`},
		{EnginesPath + "?spares=true", "state", `["busy" "idle" "idle" "spare"]`},
		{EnginesPath + "?proxyUser=bob", "pid", `["12"]`},
		{EnginesPath + "?hive.server2.proxy.user=ann", "attributes", `["{\"kyuubi.engine.id\":\"11\"}"]`},
		{EnginesPath + "?sharelevel=user&subdomain=default", "user", `["ann"]`},
		{EnginesPath + "?type=FLINK_SQL", "user", `[]`},
		{SessionsPath, "engineId", `["11" ""]`},
		{SessionsPath + "?users=bob,cy", "user", `["cy"]`},
		{SessionsPath + "?sessionType=BATCH", "user", `[]`},
	} {
		response := httptest.NewRecorder()
		mux.ServeHTTP(response, httptest.NewRequest(http.MethodGet, c.target, nil))
		var items []map[string]json.RawMessage
		if err := json.Unmarshal(response.Body.Bytes(), &items); err != nil || items == nil {
			t.Fatalf("%s: %v in %s", c.target, err, response.Body)
		}
		var values []string
		for _, item := range items {
			values = append(values, strings.Trim(string(item[c.field]), `"`))
		}
		if got := fmt.Sprintf("%q", values); got != c.want {
			t.Errorf("%s of %s: got %s, want %s", c.field, c.target, got, c.want)
		}
	}
}

type failing struct {
	identity.Open
	err error
}

func (f failing) Standing(context.Context, identity.Identity) (identity.Standing, error) {
	return identity.Standing{}, f.err
}

func TestNothingIsListedForACallerWhoseStandingIsUnknown(t *testing.T) {
	for err, want := range map[error]int{identity.ErrUnavailable: http.StatusServiceUnavailable, identity.ErrUnauthenticated: http.StatusForbidden} {
		for _, path := range []string{EnginesPath, SessionsPath} {
			response := httptest.NewRecorder()
			if muxOf(&API{Directory: failing{err: err}}).ServeHTTP(response, httptest.NewRequest(http.MethodGet, path, nil)); response.Code != want {
				t.Errorf("%v: %d %s", err, response.Code, response.Body)
			}
		}
	}
}

func TestNoResultIsStreamedOverHTTP10(t *testing.T) {
	for method, path := range map[string]string{http.MethodPost: "/sql", http.MethodGet: "/operations/x/result"} {
		request, response := httptest.NewRequest(method, Prefix+path, nil), httptest.NewRecorder()
		request.ProtoMinor = 0
		if muxOf(&API{Directory: identity.Open{}}).ServeHTTP(response, request); response.Code != http.StatusHTTPVersionNotSupported {
			t.Errorf("%s: %d %s", path, response.Code, response.Body)
		}
	}
}

func TestTheDescriptionListsEveryRoute(t *testing.T) {
	var document struct{ Paths map[string]map[string]any }
	if err := yaml.Unmarshal(description, &document); err != nil {
		t.Fatal(err)
	}
	described, served := map[string]bool{}, map[string]bool{}
	for path, methods := range document.Paths {
		for method := range methods {
			described[strings.ToUpper(method)+" "+Prefix+path] = true
		}
	}
	for _, r := range new(API).Routes() {
		served[r.Pattern] = true
	}
	if diff := cmp.Diff(served, described); diff != "" {
		t.Errorf("-served +described:\n%s", diff)
	}
}

func TestALongRowIsRefused(t *testing.T) {
	column, _, _ := array.FromJSON(memory.DefaultAllocator, arrow.PrimitiveTypes.Int32, strings.NewReader("[1]"))
	rows := textRows{
		out: io.Discard, schema: session.Schema{Columns: make([]types.Field, 1)},
		cell: func(arrow.Array, types.Type, session.Schema) (render.Func, error) {
			return func([]byte, int) []byte { return make([]byte, maxRowTextBytes+1) }, nil
		},
	}
	batch := array.NewRecordBatch(arrow.NewSchema([]arrow.Field{{Type: column.DataType()}}, nil), []arrow.Array{column}, 1)
	if err := rows.add(batch); !sqlerr.LimitExceeded.Has(err) {
		t.Error(err)
	}
}

// FuzzInert reads a cell as spreadsheets of each locale do.
func FuzzInert(f *testing.F) {
	for _, seed := range []string{"plain", "=1+1", " \t@SUM(A1)", "a;+cmd|x;", "a\r\n-1", "\"=1", "a;\"\u200b＝1", "it's 1-2, =3"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		cell := string(appendInert(nil, []byte(text)))
		record, err := csv.NewReader(strings.NewReader(cell)).Read()
		bare := strings.NewReplacer("'", "", "\r", "")
		if err != nil || utf8.ValidString(text) && bare.Replace(record[0]) != bare.Replace(text) {
			t.Fatalf("%q became %q: %v", text, cell, err)
		}
		for _, part := range strings.FieldsFunc(cell, func(r rune) bool { return strings.ContainsRune(";\t\r\n", r) }) {
			if strings.IndexAny(strings.TrimLeft(part, "\" \u200b"), "=+-@＝") == 0 {
				t.Errorf("%q became %q", text, cell)
			}
		}
	})
}

func FuzzParameters(f *testing.F) {
	for _, seed := range []string{`[1e5, -0.5, "a'\\", null, true]`, `{"a": 1}`, `{"": 1}`, `[[1]]`, `7`} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		var p parameters
		if jsonv2.Unmarshal([]byte(text), &p) != nil || p == nil {
			return
		}
		for _, value := range p[0] {
			if e, err := syntax.ParseExpr(value.Text); err == nil {
				if _, ok := e.(*syntax.Literal); !ok {
					t.Errorf("%s gave %s", text, value.Text)
				}
			}
		}
	})
}

func TestAnEngineOfAnotherNodeOnThisHostIsNotTakenForOurs(t *testing.T) {
	node := clustertest.New(t).Join(clustertest.Options{})
	theirs := engine.Info{Key: engine.Key{Level: engine.Server, Subdomain: "default"}, Node: node.Self().Host, NodeID: node.Self().ID + 1}
	closed, err := grpc.NewClient("passthrough:///127.0.0.1:1", grpc.WithTransportCredentials(insecure.NewCredentials()))
	if err != nil {
		t.Fatal(err)
	}
	closed.Close()
	api := &API{Directory: identity.Open{}, Node: node, Engines: fixedEngines{theirs}, Peers: onePeer{closed}}
	reply := httptest.NewRecorder()
	muxOf(api).ServeHTTP(reply, httptest.NewRequest(http.MethodDelete, EnginesPath+"?sharelevel=SERVER", nil))
	if reply.Code != http.StatusServiceUnavailable {
		t.Errorf("got %d %s, though nothing was stopped", reply.Code, reply.Body)
	}
}

type onePeer struct{ conn *grpc.ClientConn }

func (p onePeer) Conn(cluster.Member) *grpc.ClientConn { return p.conn }
