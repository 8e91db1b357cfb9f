package server

import (
	"encoding/json"
	"fmt"
	"go/ast"
	"go/parser"
	"go/token"
	"maps"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	hs "github.com/beltran/gohive/hiveserver"

	"github.com/inari/inari/internal/auth/authtest"
)

// The owner's name is part of the name of all that she owns.
const ownerName = "annika"

type visitor struct{ user, password string }

func signedIn(user string) visitor { return visitor{user, authtest.Password(user)} }

var owner, stranger, admin = signedIn(ownerName), signedIn("bob"), signedIn("root")

type outcome string

const (
	refused  outcome = "refused at sign-in"
	denied   outcome = "denied"
	blind    outcome = "served, with nothing of the owner's"
	served   outcome = "served"
	rejected outcome = "let in, and told that the request cannot be met"
)

// A rule gives the outcomes for no credentials, a wrong password, the wrong user and the right one.
type rule struct {
	wrong, right visitor
	want         [4]outcome
}

var (
	forAnyone  = rule{stranger, owner, [4]outcome{served, served, served, served}}
	forUsers   = rule{stranger, owner, [4]outcome{refused, refused, served, served}}
	forNobody  = rule{stranger, owner, [4]outcome{refused, refused, rejected, rejected}}
	forOwner   = rule{stranger, owner, [4]outcome{refused, refused, denied, served}}
	ownListing = rule{stranger, owner, [4]outcome{refused, refused, blind, served}}
	forAdmins  = rule{owner, admin, [4]outcome{refused, refused, denied, served}}
	// Storm answers 401 to a user who is not on the ACL.
	asStorm = rule{stranger, owner, [4]outcome{refused, refused, refused, served}}
	// These are tried with requests that change nothing.
	forOperators = rule{owner, admin, [4]outcome{refused, refused, denied, rejected}}
	forPeers     = rule{admin, node, [4]outcome{denied, refused, denied, served}}
)

// A probe uses one route, and returns how that went and the reply.
type probe func(*testing.T, visitor) (outcome, string)

type row struct {
	route string
	rule
	probe
}

// table lists every way into a node. The rows run in order.
func (f *fixture) table() []row {
	const (
		iceberg   = "/iceberg/v1/{prefix}"
		namespace = iceberg + "/namespaces/{namespace}"
		schema    = `{"type":"struct","fields":[{"id":1,"name":"id","type":"int","required":false}]}`
	)
	return slices.Concat(
		f.hive(forOwner, "OpenSession", "CloseSession", "GetInfo", "SetClientInfo", "ExecuteStatement",
			"GetOperationStatus", "GetResultSetMetadata", "FetchResults", "CancelOperation", "CloseOperation", "GetQueryId",
			"GetCatalogs", "GetSchemas", "GetTables", "GetTableTypes", "GetColumns", "GetFunctions", "GetTypeInfo",
			"GetPrimaryKeys", "GetCrossReference"),
		f.hive(forNobody, "GetDelegationToken", "CancelDelegationToken", "RenewDelegationToken"),
		f.hiveListings(ownListing, "GetSchemas", "GetTables", "GetColumns"),
		[]row{
			{"drpc execute", forOwner, f.thriftExecute},
			{"drpc fetchRequest", forOwner, f.thriftFetch},
			f.thriftAnswer(forOwner, "result"),
			f.thriftAnswer(forOwner, "failRequest"),
			f.thriftAnswer(forOwner, "failRequestV2"),

			{"grpc /inari.function.v1.Functions/Execute", forOwner, f.grpcExecute},
			{"grpc /inari.function.v1.Functions/Work", forOwner, f.grpcWork},
			{"grpc /inari.function.v1.Functions/List", ownListing, f.grpcList},
			{"grpc /inari.function.v1.Functions/Partitions", forOwner, f.grpcPartitions},
			{"grpc /inari.function.v1.Functions/Lookup", forOwner, f.grpcLookup},

			f.http(forAnyone, "GET /healthz", ""),
			f.http(ownListing, "GET /api/v1/admin/sessions", ""),
			f.http(ownListing, "GET /api/v1/admin/engine", ""),
			f.http(forUsers, "GET /api/v1/admin/ring", ""),
			f.httpAt(forUsers, "GET /api/v1/admin/ring/owner", "GET /api/v1/admin/ring/owner?key=k", ""),
			f.httpAt(forUsers, "GET /api/v1/admin/ring/range", "GET /api/v1/admin/ring/range?first=a&last=b", ""),
			f.http(forOperators, "PUT /api/v1/admin/ring", "{}"),
			f.http(forOperators, "POST /api/v1/admin/ring/move", `{"node":"unknown"}`),
			f.http(forOperators, "POST /api/v1/admin/ring/decommission", `{"node":"unknown"}`),
			f.http(forOperators, "POST /api/v1/admin/ring/remove", `{"node":"unknown"}`),
			f.httpAt(asStorm, "/drpc/", "GET /drpc/"+called, ""),
			f.httpAt(asStorm, "/drpc/", "GET /drpc/"+called+"/argument", ""),
			f.httpAt(asStorm, "/drpc/", "POST /drpc/"+called, "argument"),

			f.httpAt(forUsers, "/iceberg/", "GET /iceberg/v1/config", ""),
			f.http(ownListing, "GET "+iceberg+"/namespaces", ""),
			f.http(forOwner, "GET "+namespace, ""),
			f.http(forOwner, "HEAD "+namespace, ""),
			f.http(forAdmins, "POST "+namespace+"/properties", `{"updates":{"note":"n"}}`),
			f.http(forOwner, "GET "+namespace+"/tables", ""),
			f.http(forOwner, "POST "+namespace+"/tables", `{"name":"made","schema":`+schema+`}`),
			f.http(forOwner, "POST "+iceberg+"/tables/rename",
				`{"source":{"namespace":["{namespace}"],"name":"made"},"destination":{"namespace":["{namespace}"],"name":"{table}"}}`),
			f.http(forOwner, "HEAD "+namespace+"/tables/{table}", ""),
			f.http(forOwner, "POST "+namespace+"/tables/{table}", `{"requirements":[],"updates":[{"action":"set-properties","updates":{"note":"n"}}]}`),
			f.http(forOwner, "GET "+namespace+"/tables/{table}", ""),
			f.http(forOwner, "DELETE "+namespace+"/tables/{table}", ""),
			f.http(forAdmins, "POST "+namespace+"/register", `{"name":"{table}","metadata-location":"{metadata}"}`),
			f.http(forAdmins, "POST "+iceberg+"/namespaces", `{"namespace":["empty"]}`),
			f.httpAt(forAdmins, "DELETE "+namespace, "DELETE /iceberg/v1/namespaces/empty", ""),
		},
		f.emptyCalls(forPeers, "inari.peer.function.v1.Mesh", "Link", "Settle", "Reports"),
		f.emptyCalls(forPeers, "inari.peer.engine.v1.Engines", "Execute", "List", "EndSession", "Supersede", "Ping"),
		f.emptyCalls(forPeers, "inari.peer.session.v1.Hive", "Relay"),
		f.emptyCalls(forPeers, "inari.peer.session.v1.Rest", "Relay"),
		f.restRoutes(),
		f.emptyCalls(forUsers, "arrow.flight.protocol.FlightService",
			"Handshake", "ListFlights", "GetFlightInfo", "PollFlightInfo", "GetSchema", "DoGet", "DoPut", "DoExchange", "DoAction", "ListActions"),
	)
}

func TestEveryRouteKnowsWhoIsAsking(t *testing.T) {
	f := newFixture(t)
	untried := f.registered(t)
	known := maps.Clone(untried)
	for _, r := range f.table() {
		if delete(untried, r.route); !known[r.route] {
			t.Errorf("%s is in the table, but the node does not serve it", r.route)
		}
		t.Run(r.route, func(t *testing.T) {
			// The right user comes last, and so finds that the others have destroyed nothing.
			for i, v := range []visitor{{}, {r.right.user, "a wrong guess"}, r.wrong, r.right} {
				got, reply := r.probe(t, v)
				if r.want[2] == blind && got == served && !strings.Contains(reply, ownerName) {
					got = blind
				}
				if got != r.want[i] {
					who := [...]string{"anonymous", "a wrong password", "the wrong user", "the right user"}[i]
					t.Errorf("%s was %s; want %s. The reply: %.400s", who, got, r.want[i], reply)
				}
			}
		})
	}
	for _, route := range slices.Sorted(maps.Keys(untried)) {
		t.Errorf("the node serves %s, which is missing from the table", route)
	}
}

// registered asks the node what it serves.
func (f *fixture) registered(t *testing.T) map[string]bool {
	routes := map[string]bool{}
	add := func(port string, names ...string) {
		for _, name := range names {
			routes[port+" "+name] = true
		}
	}
	for protocol := range f.listeners {
		switch protocol {
		case Hive:
			add("hive", thriftMethods(t, "hive")...)
			add("hive", slices.Collect(maps.Keys(hs.NewTCLIServiceProcessor(nil).ProcessorMap()))...)
		case DRPC, DRPCInvocations:
			add("drpc", thriftMethods(t, "drpc")...)
		case GRPC:
			for name, service := range f.grpc.GetServiceInfo() {
				for _, method := range service.Methods {
					add("grpc", "/"+name+"/"+method.Name)
				}
			}
		case HTTP:
			for _, r := range f.routes(nil) {
				add("http", r.pattern)
			}
			var catalog struct{ Endpoints []string }
			if _, reply := f.send(t, owner, "GET /iceberg/v1/config", ""); json.Unmarshal([]byte(reply), &catalog) != nil {
				t.Fatal(reply)
			}
			for _, endpoint := range catalog.Endpoints {
				add("http", strings.Replace(endpoint, " ", " /iceberg", 1))
			}
		default:
			add(string(protocol), "(a whole port)")
		}
	}
	return routes
}

// thriftMethods returns the names with which a front end's source compares call.Method:
// those comparisons are all the registration that a Thrift method has.
func thriftMethods(t *testing.T, frontEnd string) (names []string) {
	isMethod := func(e ast.Expr) bool {
		s, ok := e.(*ast.SelectorExpr)
		return ok && fmt.Sprint(s.X, ".", s.Sel) == "call.Method"
	}
	note := func(all ...ast.Expr) {
		for _, e := range all {
			literal, ok := e.(*ast.BasicLit)
			if !ok {
				t.Fatalf("package %s compares call.Method with %v, which this test cannot read", frontEnd, e)
			}
			names = append(names, strings.Trim(literal.Value, `"`))
		}
	}
	paths, _ := filepath.Glob("../frontend/" + frontEnd + "/*.go") // the pattern is valid
	for _, path := range slices.DeleteFunc(paths, func(path string) bool { return strings.HasSuffix(path, "_test.go") }) {
		file, err := parser.ParseFile(token.NewFileSet(), path, nil, 0)
		if err != nil {
			t.Fatal(err)
		}
		for n := range ast.Preorder(file) {
			if comparison, ok := n.(*ast.BinaryExpr); ok && isMethod(comparison.X) {
				note(comparison.Y)
			} else if choice, ok := n.(*ast.SwitchStmt); ok && isMethod(choice.Tag) {
				for _, clause := range choice.Body.List {
					note(clause.(*ast.CaseClause).List...)
				}
			}
		}
	}
	return names
}
