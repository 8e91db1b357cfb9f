package hive

import (
	"context"
	"net"
	"strings"
	"testing"
	"time"

	hs "github.com/beltran/gohive/hiveserver"
	"google.golang.org/grpc"

	"github.com/inari/inari/internal/cluster"
	"github.com/inari/inari/internal/cluster/clustertest"
	nodes "github.com/inari/inari/internal/peer"
	"github.com/inari/inari/internal/session"
	"github.com/inari/inari/internal/wire"
)

// member is a gateway in a cluster.
type member struct {
	*gateway
	node *cluster.Node
	grpc *grpc.Server
}

func join(t *testing.T, c *clustertest.Cluster, config Config) member {
	listener := must(net.Listen("tcp", "127.0.0.1:0"))
	node := c.Join(clustertest.Options{Peer: listener.Addr().String()})
	pool := nodes.NewPool(node, nodes.Config{Secret: "a secret that the nodes share"})
	t.Cleanup(pool.Close)
	config.Node, config.Peers = node, pool
	m := member{start(t, config), node, grpc.NewServer(pool.ServerOptions()...)}
	m.server.RegisterRelay(m.grpc)
	go func() { _ = m.grpc.Serve(listener) }()
	t.Cleanup(m.grpc.Stop)
	return m
}

func pair(t *testing.T, config Config) (c *clustertest.Cluster, a, b member) {
	c = clustertest.New(t)
	return c, join(t, c, config), join(t, c, config)
}

func (p *peer) using(h *hs.TSessionHandle) *peer {
	p.session = h
	return p
}

// everyCall makes each call that presents a handle, closing them last, and gives their statuses.
func (p *peer) everyCall(op *hs.TOperationHandle) map[string]*hs.TStatus {
	ctx, s := p.ctx, p.session
	return map[string]*hs.TStatus{
		"GetInfo":              must(p.GetInfo(ctx, &hs.TGetInfoReq{SessionHandle: s, InfoType: hs.TGetInfoType_CLI_DBMS_NAME})).Status,
		"SetClientInfo":        must(p.SetClientInfo(ctx, &hs.TSetClientInfoReq{SessionHandle: s})).Status,
		"ExecuteStatement":     p.run("count 1").Status,
		"GetCatalogs":          must(p.GetCatalogs(ctx, &hs.TGetCatalogsReq{SessionHandle: s})).Status,
		"GetSchemas":           must(p.GetSchemas(ctx, &hs.TGetSchemasReq{SessionHandle: s})).Status,
		"GetTables":            must(p.GetTables(ctx, &hs.TGetTablesReq{SessionHandle: s})).Status,
		"GetTableTypes":        must(p.GetTableTypes(ctx, &hs.TGetTableTypesReq{SessionHandle: s})).Status,
		"GetColumns":           must(p.GetColumns(ctx, &hs.TGetColumnsReq{SessionHandle: s})).Status,
		"GetFunctions":         must(p.GetFunctions(ctx, &hs.TGetFunctionsReq{SessionHandle: s})).Status,
		"GetTypeInfo":          must(p.GetTypeInfo(ctx, &hs.TGetTypeInfoReq{SessionHandle: s})).Status,
		"GetPrimaryKeys":       must(p.GetPrimaryKeys(ctx, &hs.TGetPrimaryKeysReq{SessionHandle: s})).Status,
		"GetCrossReference":    must(p.GetCrossReference(ctx, &hs.TGetCrossReferenceReq{SessionHandle: s})).Status,
		"GetOperationStatus":   p.status(op).Status,
		"GetResultSetMetadata": must(p.GetResultSetMetadata(ctx, &hs.TGetResultSetMetadataReq{OperationHandle: op})).Status,
		"FetchResults":         p.fetch(op, hs.TFetchOrientation_FETCH_NEXT, 1).Status,
		"CancelOperation":      must(p.CancelOperation(ctx, &hs.TCancelOperationReq{OperationHandle: op})).Status,
		"CloseOperation":       must(p.CloseOperation(ctx, &hs.TCloseOperationReq{OperationHandle: op})).Status,
		"CloseSession":         must(p.CloseSession(ctx, &hs.TCloseSessionReq{SessionHandle: s})).Status,
	}
}

func wantEach(t *testing.T, statuses map[string]*hs.TStatus, failure string) {
	t.Helper()
	for method, status := range statuses {
		if message := status.GetErrorMessage(); (message == "") != (failure == "") || !strings.Contains(message, failure) {
			t.Errorf("%s answered %q, want %q", method, message, failure)
		}
	}
}

func TestEveryCallReachesTheNodeThatItsHandleNames(t *testing.T) {
	_, a, b := pair(t, Config{})
	for _, other := range []*peer{b.dialHTTP("ann"), b.dial(wire.SASL, "ann"), b.dial(wire.Unframed, "")} {
		p := a.dialHTTP("ann").open(&hs.TOpenSessionReq{ClientProtocol: jdbc})
		op := other.using(p.session).run("count 3").OperationHandle
		if id := must(other.GetQueryId(p.ctx, &hs.TGetQueryIdReq{OperationHandle: op})).QueryId; id != handleOf(op.OperationId).String() {
			t.Errorf("the query's id is %q", id)
		}
		wantEach(t, other.everyCall(op), "")
		if len(a.sessions.List()) > 0 || b.Last() != nil {
			t.Errorf("the holder still has %v, and the other node ran %v", a.sessions.List(), b.Last())
		}
	}
}

func TestRowsFetchedThroughEachNodeInTurnArriveOnce(t *testing.T) {
	_, a, b := pair(t, Config{})
	p := a.dialHTTP("ann").open(&hs.TOpenSessionReq{ClientProtocol: python})
	op, next := p.begin("count 5000"), int64(0)
	for i, peers := 0, []*peer{p, b.dialHTTP("ann")}; next < 5000; i++ {
		values := peers[i%2].fetch(op, hs.TFetchOrientation_FETCH_NEXT, 333).Results.Columns[0].I64Val.Values
		if len(values) == 0 || values[0] != next || values[len(values)-1] != next+int64(len(values))-1 {
			t.Fatalf("after %d rows came %v", next, values)
		}
		next += int64(len(values))
	}
}

func TestAForwardedCallMayBeAsLongAsADirectOne(t *testing.T) {
	_, a, b := pair(t, Config{})
	sql := strings.Repeat("x", 6<<20) + " missing" // the backend's error quotes it, so the reply is as long
	wantFailure(t, b.dialHTTP("ann").using(a.connect(jdbc).session).run(sql).Status, sql)
}

func TestACallerWhoLeavesStopsAForwardedStatement(t *testing.T) {
	_, a, b := pair(t, Config{})
	p := b.dial(wire.SASL, "ann").using(a.connect(jdbc).session)
	go func() {
		_, _ = p.ExecuteStatement(p.ctx, &hs.TExecuteStatementReq{SessionHandle: p.session, Statement: "count 0 then wait"})
	}()
	a.awaitWaiting(1)
	expired, cancel := context.WithTimeout(t.Context(), 0)
	defer cancel()
	if err := b.server.Drain(expired); err == nil {
		t.Error("a drain did not wait for the forwarded call")
	}
	p.hangUp()
	a.awaitWaiting(0)
}

func TestAHandleLastsAsLongAsItsNodeAnswers(t *testing.T) {
	c, a, b := pair(t, Config{})
	held := a.connect(jdbc)
	op, p := held.run("count 1").OperationHandle, b.dialHTTP("ann").using(held.session)

	c.Expire(a.node)
	wantSuccess(t, p.run("count 1").Status)

	a.grpc.Stop()
	wantEach(t, p.everyCall(op), "did not answer")
	if state := p.run("count 1").Status.GetSqlState(); state != session.Lost.State {
		t.Errorf("the state is %s", state)
	}

	c.Kill(a.node)
	if err := b.node.Remove(t.Context(), cluster.FormatID(a.node.Self().ID)); err != nil {
		t.Fatal(err)
	}
	c.Settle()
	wantEach(t, p.everyCall(op), "is not in this cluster")
	wantSuccess(t, p.open(&hs.TOpenSessionReq{ClientProtocol: jdbc}).run("count 1").Status)
}

func TestACallIsForwardedOnlyOnce(t *testing.T) {
	_, a, b := pair(t, Config{})
	// b is asked for a's session, as if by a node that is wrong about where it is.
	c := &caller{relay: a.server.relay}
	request := &hs.TExecuteStatementReq{SessionHandle: a.connect(jdbc).session, Statement: "count 1"}
	if result := must(c.ask(t.Context(), b.node.Self(), "ExecuteStatement", request, false)); !strings.Contains(string(result), "Invalid SessionHandle") || a.Last() != nil {
		t.Errorf("got %q, and the holder ran %v", result, a.Last())
	}
}

func TestADrainingNodePassesNewSessionsOn(t *testing.T) {
	c, a, b := pair(t, Config{})
	stopping := join(t, c, Config{}) // still in the ring, but refuses sessions
	if err := stopping.sessions.Drain(t.Context()); err != nil {
		t.Fatal(err)
	}
	a.node.Drain(t.Context())
	c.Settle()
	for _, user := range strings.Fields("ann bob cy di ed flo gus hal") {
		p := a.dialHTTP("").open(&hs.TOpenSessionReq{ClientProtocol: jdbc, Username: &user})
		if list := b.sessions.List(); len(list) != 1 || list[0].User != user || list[0].Address != "127.0.0.1" {
			t.Fatalf("the serving node holds %+v", list)
		}
		wantEach(t, p.everyCall(p.run("count 1").OperationHandle), "")
	}
	bad := &hs.TOpenSessionReq{ClientProtocol: jdbc, Configuration: map[string]string{"bad": ""}}
	wantFailure(t, must(a.dialHTTP("ann").OpenSession(t.Context(), bad)).Status, "The setting is bad.")

	// A binary connection holds the drain up, and its sessions end with it as they would at home.
	p := a.dial(wire.SASL, "ann").open(&hs.TOpenSessionReq{ClientProtocol: jdbc, Configuration: map[string]string{session.CloseOnDisconnectKey: "false"}})
	kept := handleOf(p.session.SessionId).String()
	p.open(&hs.TOpenSessionReq{ClientProtocol: jdbc})
	brief, cancel := context.WithTimeout(t.Context(), 50*time.Millisecond)
	defer cancel()
	if err := a.server.Drain(brief); err == nil {
		t.Error("a drain did not wait for the connection")
	}
	p.hangUp()
	if err := a.server.Drain(t.Context()); err != nil {
		t.Error(err)
	}
	if list := b.sessions.List(); len(list) != 1 || list[0].ID != kept {
		t.Errorf("the serving node holds %+v, want only %s", list, kept)
	}

	// With nobody left to ask, the node answers for itself.
	b.grpc.Stop()
	if err := a.sessions.Drain(t.Context()); err != nil {
		t.Fatal(err)
	}
	wantFailure(t, must(a.dialHTTP("ann").OpenSession(t.Context(), &hs.TOpenSessionReq{ClientProtocol: jdbc})).Status, "temporarily_unavailable")
}
