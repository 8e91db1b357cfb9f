package e2e

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"strings"
	"testing"

	"github.com/inari/inari/internal/auth/authtest"
	"github.com/inari/inari/internal/hiveclient"
	"github.com/inari/inari/internal/testbed"
)

const endlessSum = "SELECT sum(id % 7) FROM range(10000000000000)"

func TestREST(t *testing.T) {
	t.Parallel()
	g := testbed.Start(t, testbed.Options{Config: fmt.Sprintf(
		"auth: {htpasswd: %q, admins: [root]}\ncluster: {partitioner: byte-ordered}", authtest.Htpasswd(t, "root", "ann", "bob"))})
	c := newRESTClient(t, g, "root")
	for _, part := range []func(restClient){
		testKyuubiSessions, testKyuubiOperations, testOthersWork, testStoppingEngines, testOneCall, testLateFault, testHistoryRoute, testNodeRoutes,
	} {
		part(c)
	}
	if len(c.unused) > 0 {
		t.Errorf("described, but not tried: %v", c.unused)
	}
}

func testKyuubiSessions(c restClient) {
	s := "/sessions/" + c.open("POST /sessions", `{"protocolVersion":1,"configs":{"x":"7","my.password":"hush"}}`)
	c.want("GET /sessions", "", 200, `"user":"root"`, `"conf":{}`, `"sessionType":"INTERACTIVE"`)
	c.want("GET /sessions/count", "", 200, `{"openSessionCount":1}`)
	c.want("GET /sessions/execPool/statistic", "", 200, `"execPoolActiveCount":0`)
	c.want("GET "+s+"/info/17", "", 200, `{"infoType":"CLI_DBMS_NAME","infoValue":"Spark SQL"}`)
	c.want("GET "+s+"/info/9999", "", 404, "Unrecognized")
	for listing, cell := range map[string]string{
		"typeInfo": "DECIMAL", "catalogs": `"rowCount":0`, "schemas": "default", "tables": `"rowCount":0`, "tableTypes": "VIEW",
		"columns": `"rowCount":0`, "functions": "abs", "primaryKeys": `"rowCount":0`, "crossReference": `"rowCount":0`,
	} {
		c.want("GET /operations/"+c.open("POST "+s+"/operations/"+listing, `{"catalogName":null,"functionName":"ab%"}`)+"/rowset", "", 200, cell)
	}
	c.want("GET "+s, "", 200, `"totalOperations":9`)
	c.want("DELETE "+s, "", 200)
	c.want("GET "+s, "", 404, "SESSION_NOT_FOUND")
	c.want("GET /sessions/no-uuid", "", 404)
	c.want("POST /sessions", `{"configs":{"use:database":"nowhere"}}`, 400, "SCHEMA_NOT_FOUND")
	c.want("POST /sessions", `{"configs":`, 400, "JSON")
	c.want("POST /sessions", `{"pad":"`+strings.Repeat("x", 16<<20)+`"}`, 413, "16 MiB")
}

func testKyuubiOperations(c restClient) {
	s := "/sessions/" + c.open("POST /sessions", "")
	start := func(sql string, more ...string) string {
		return "/operations/" + c.open("POST "+s+"/operations/statement", statement(sql, more...))
	}
	op := start("SELECT id, ${n}.50 AS d, NULL AS n, X'ff' AS b, array(0.5D) AS a, double('nan') AS f FROM range(3)", `"confOverlay":{"n":"1"}`)
	c.want("GET "+op+"/event", "", 200, `"state":"FINISHED_STATE"`, `"exception":null`, `"engine":"USER/root/default"`)
	c.want("GET "+op+"/resultsetmetadata", "", 200, `{"columnIndex":1,"columnName":"d","comment":"","dataType":"DECIMAL_TYPE","precision":3,"scale":2}`)
	c.want("GET "+op+"/rowset?maxrows=1", "", 200, `{"rows":[{"fields":[{"dataType":"I64_VAL","value":0},{"dataType":"STRING_VAL","value":"1.50"},`+
		`{"dataType":"STRING_VAL","value":null},{"dataType":"BINARY_VAL","value":"/w=="},{"dataType":"STRING_VAL","value":"[0.5]"},`+
		`{"dataType":"DOUBLE_VAL","value":"NaN"}]}],"rowCount":1}`)
	c.want("GET "+op+"/rowset", "", 200, `"rowCount":2`)
	c.want("GET "+op+"/rowset", "", 200, `{"rows":[],"rowCount":0}`)
	c.want("GET "+op+"/rowset?fetchorientation=FETCH_FIRST", "", 200, `"rowCount":3`)
	c.want("GET "+op+"/rowset?maxrows=0", "", 400, "maxrows")
	c.want("GET "+op+"/result?maxrows=2", "", 200, `[1,1.50,null,"/w==",[0.5],"NaN"]],"rowCount":2}`)
	c.want("GET "+op+"/rowset", "", 400, "read as a stream")
	c.want("GET "+op+"/rowset?fetchorientation=FETCH_FIRST", "", 200, `"rowCount":3`)
	c.want("GET "+op+"/log", "", 200, "logRowSet")
	c.want("PUT "+op, `{"action":"explode"}`, 400, "Invalid action")
	c.want("PUT "+op, `{"action":"CLOSE"}`, 200)
	c.want("GET "+op+"/event", "", 404, "OPERATION_NOT_FOUND")

	op = start(endlessSum, `"runAsync":true`)
	c.await("GET "+s+"/operations", endlessSum)
	c.want("GET "+op+"/event?wait=10", "", 200, "RUNNING_STATE")
	c.want("PUT "+op, `{"action":"cancel"}`, 200)
	c.want("GET "+op+"/event", "", 200, "CANCELED_STATE")
	c.want("GET "+start(endlessSum, `"runAsync":true`, `"queryTimeout":1`)+"/event?wait=60000", "", 200, "TIMEDOUT_STATE")
	c.want("POST "+s+"/operations/statement", statement("SELEC"), 400, `"errorClass":"PARSE_SYNTAX_ERROR"`, `"sqlState":"42601"`)
	c.want("DELETE "+s, "", 200)
}

func testOthersWork(root restClient) {
	ann, bob := root.as("ann"), root.as("bob")
	session := ann.open("POST /sessions", "")
	op := ann.open("POST /sessions/"+session+"/operations/statement", statement("SELECT 'of ann'"))
	bob.want("GET /admin/operations", "", 200, "[]")
	bob.want("GET /operations/"+op+"/event", "", 404)
	bob.want("POST /sessions", `{"configs":{"hive.server2.proxy.user":"ann"}}`, 403)

	// An admin sees and stops, but neither works as another nor reads their results.
	root.want("GET /sessions", "", 200, "[]")
	root.want("GET /admin/sessions?users=ann,bob", "", 200, session)
	root.want("GET /admin/operations?sessionHandle="+session, "", 200, "of ann")
	root.want("GET /operations/"+op+"/rowset", "", 403)
	root.want("POST /sessions/"+session+"/operations/statement", statement("SELECT 1"), 403)
	root.want("DELETE /admin/operations/"+op, "", 200)
	root.want("DELETE /admin/sessions/"+session, "", 200)

	hive := root.gateway.Connect(root, hiveclient.Config{User: "ann", Password: authtest.Password("ann")})
	var listed []struct{ Identifier string }
	if err := json.Unmarshal([]byte(ann.want("GET /sessions", "", 200, `"protocol":"hive"`)), &listed); err != nil {
		root.Fatal(err)
	}
	ann.want("POST /sessions/"+listed[0].Identifier+"/operations/statement", statement("SELECT 1"), 403)
	ann.want("DELETE /sessions/"+listed[0].Identifier, "", 200)
	play(root.T, hive, "SELECT 1", "[INVALID_HANDLE.SESSION_NOT_FOUND]")
}

func testStoppingEngines(root restClient) {
	ann := root.as("ann")
	session := "/sessions/" + ann.open("POST /sessions", "")
	op := "/operations/" + ann.open("POST "+session+"/operations/statement", statement(endlessSum, `"runAsync":true`))
	ann.await("GET /admin/engine", `"state":"busy"`)
	root.as("bob").want("DELETE /admin/engine?proxyUser=ann&kill=true", "", 200, "No engine matches")
	ann.want("POST /sql", statement("SELECT 1", `"configs":{"kyuubi.engine.share.level":"GROUP"}`), 200)
	root.want("DELETE /admin/engine?sharelevel=GROUP", "", 200, "No engine matches")
	root.want("DELETE /admin/engine?sharelevel=GROUP&proxyUser=ann", "", 200, "GROUP/ann/default")
	root.want("DELETE /admin/engine?sharelevel=CONNECTION", "", 400, "namespace")
	ann.want("DELETE /admin/engine", "", 200, "Engine USER/ann/default is deleted")
	ann.want("GET /admin/engine", "", 200, `"state":"finishing"`)
	ann.want("GET "+op+"/event", "", 200, "RUNNING_STATE")
	root.want("DELETE /admin/engine?hive.server2.proxy.user=ann&kill=true", "", 200, "USER/ann/default")
	ann.want("GET "+op+"/event?wait=60000", "", 200, "ENGINE_DIED")
	root.want("GET /admin/engine", "", 200, "USER/root/default")
	ann.want("DELETE "+session, "", 200)
}

func testOneCall(c restClient) {
	sql := func(body string, status int, parts ...string) string {
		c.Helper()
		return c.want("POST /sql", body, status, parts...)
	}
	sql(statement("CREATE TABLE notes (id INT, text STRING)"), 200, `{"columns":[],"rows":[],"rowCount":0}`)
	sql(statement("INSERT INTO notes VALUES (?, ?), (2, NULL), (3, '')", `"parameters":[-1,"=cmd|'\"${x}"]`), 200, `"changedRows":3`)
	sql(statement("SELECT :n + :d, :on, :none", `"parameters":{"n":9007199254740993,"d":0.10,"on":true,"none":null}`), 200,
		`"rows":[[9007199254740993.10,true,null]]`)
	sql(statement("SELECT current_database(), '${k}'", `"database":"default"`, `"configs":{"k":"v"}`, `"format":"text"`), 200, `[["default","v"]]`)
	want := "\"id\",\"'@text\"\r\n-1,\"'=cmd|'\"\"${x}\"\r\n2,\r\n3,\"\"\r\n"
	if got := sql(statement("SELECT id, text AS `@text` FROM notes ORDER BY id", `"format":"csv"`), 200); got != want {
		c.Errorf("got %q, want %q", got, want)
	}
	c.want("POST /sql/split", `{"script":"/* a /* b */; DROP TABLE t; */ SELECT ';'; SELECT 2"}`, 200, `["SELECT ';'","SELECT 2"]`)
	sql(statement("SELECT ?", `"parameters":{"a":1}`), 400, "as a list")
	sql(statement("SELECT ?"), 400, "UNBOUND_SQL_PARAMETER")
	sql(statement("SELECT ?", `"parameters":[[1]]`), 400, "parameters must be")
	sql(statement("SELECT 1", `"databse":"other"`), 400, "databse")
	sql(statement("SELECT 1", `"format":"xml"`), 400, "format must be")
	sql(statement("SELECT 1 / id FROM range(2)", `"format":"csv"`), 400, "DIVIDE_BY_ZERO")
	c.as("ann").want("POST /sql", statement("CREATE DATABASE mine"), 403, "INSUFFICIENT_PRIVILEGES")
	c.want("GET /sessions/count", "", 200, `:0}`)
}

func testLateFault(c restClient) {
	response, err := http.DefaultClient.Do(c.request("POST /sql", statement("SELECT repeat('x', 1000), 1 / (id - 150000) FROM range(200000)", `"format":"csv"`)))
	if err != nil {
		c.Fatal(err)
	}
	defer response.Body.Close()
	if n, err := io.Copy(io.Discard, response.Body); response.StatusCode != 200 || n == 0 || !errors.Is(err, io.ErrUnexpectedEOF) {
		c.Errorf("a result that failed half way: %s, %d bytes, %v", response.Status, n, err)
	}
	c.await("GET /history?state=failed&text=150000", "DIVIDE_BY_ZERO")
}

func testHistoryRoute(root restClient) {
	bob := root.as("bob")
	for i := range 3 {
		bob.want("POST /sql", statement(fmt.Sprint("SELECT ", i, " AS `100%`")), 200)
	}
	bob.want("POST /sql", statement("SET my.password = hush"), 200)
	bob.want("POST /sql", statement("SELECT CAST(:password AS INT)", `"parameters":{"password":"hush"}`), 400)
	bob.want("POST /sql", statement("SELECT 'password=hush' FROM nowhere"), 400)
	bob.await("GET /history", "nowhere")
	if all := root.want("GET /history?limit=1000", "", 200, "SET my.password", "of ann"); strings.Contains(all, "hush") {
		root.Error("a secret is in the history:", all)
	}
	bob.want("GET /history?user=ann", "", 200, `"entries":[]`)
	var seen []string
	for next, more := "", true; more; more = next != "" {
		var page struct {
			Entries  []struct{ Statement, EngineType string }
			NextPage string
		}
		if err := json.Unmarshal([]byte(bob.want("GET /history?limit=2&text=0%25&page="+next, "", 200)), &page); err != nil {
			root.Fatal(err)
		}
		for _, e := range page.Entries {
			seen = append(seen, e.Statement[:len("SELECT 0")]+" "+e.EngineType)
		}
		next = page.NextPage
	}
	if got := strings.Join(seen, ", "); got != "SELECT 2 DUCKDB, SELECT 1 DUCKDB, SELECT 0 DUCKDB" {
		root.Error(got)
	}
}

func testNodeRoutes(c restClient) {
	c.want("GET /openapi.json", "", 200)
	c.want("GET /ping", "", 200, "pong")
	c.want("GET /version", "", 200, `"version"`)
	c.want("GET /overview", "", 200, `"admin":true`)
	c.want("GET /admin/server", "", 200, c.gateway.Hive)
	c.want("POST /admin/refresh/user_defaults_conf", "", 200)
	c.want("POST /admin/refresh/deny_ips", "", 501, "no deny_ips")

	c.want("POST /sql", statement("CREATE ENDPOINT twice(n INT) AS SELECT 2 * n"), 200)
	c.want("POST /functions/call", `{"function":"twice","argument":"21"}`, 200, `{"result":"42"}`)
	c.want("POST /functions/call", `{"function":"twice","argument":"many"}`, 400, "not a value of type INT")
	c.want("GET /functions", "", 200, `"name":"twice"`, `"answered":2`)

	ring := c.want("GET /admin/ring", "", 200)
	c.want("GET /admin/ring/owner?key=k", "", 200)
	c.want("GET /admin/ring/range?first=a&last=b", "", 200)
	c.want("PUT /admin/ring", ring, 200)
	for _, change := range []string{"move", "decommission", "remove"} {
		c.want("POST /admin/ring/"+change, `{"node":"unknown"}`, 409)
	}
	if status, _, reply := c.send("GET /batches", ""); status != http.StatusNotImplemented {
		c.Errorf("batches: %d %s", status, reply)
	}
}
