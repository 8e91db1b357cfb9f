package flight

import (
	"context"
	"net"
	"testing"
	"testing/synctest"
	"time"

	"github.com/apache/arrow-go/v18/arrow/flight"
	"github.com/apache/arrow-go/v18/arrow/flight/flightsql"
	"google.golang.org/grpc"
	"google.golang.org/grpc/credentials/insecure"
	"google.golang.org/grpc/encoding"
	"google.golang.org/grpc/metadata"
	"google.golang.org/grpc/test/bufconn"

	"github.com/inari/inari/internal/cluster/clustertest"
	"github.com/inari/inari/internal/identity"
	"github.com/inari/inari/internal/session"
	"github.com/inari/inari/internal/session/sessiontest"
)

// visit is a client that has signed in, with a server of its own.
type visit struct {
	*testing.T
	client   *flightsql.Client
	named    context.Context // hands the session's token back
	sessions *session.Manager
	server   *Server
}

func (v *visit) must(err error) {
	v.Helper()
	if err != nil {
		v.Fatal(err)
	}
}

func newVisit(t *testing.T) *visit {
	node := clustertest.New(t).Join(clustertest.Options{})
	v := &visit{T: t, sessions: session.NewManager(sessiontest.New(), session.Config{Node: node.Self().ID})}
	t.Cleanup(v.sessions.Close)
	server, port := grpc.NewServer(ServerOptions(encoding.GetCodecV2("proto"))...), bufconn.Listen(1<<20)
	v.server = Register(server, v.sessions, Config{Node: node, SignIn: func(context.Context, string, string) (identity.Identity, error) {
		return identity.Identity{User: "ann"}, nil
	}})
	go func() { _ = server.Serve(v.server.Listener(port)) }()
	t.Cleanup(server.Stop)

	var err error
	v.client, err = flightsql.NewClient("passthrough:///inari", nil, nil, grpc.WithTransportCredentials(insecure.NewCredentials()),
		grpc.WithContextDialer(func(ctx context.Context, _ string) (net.Conn, error) { return port.DialContext(ctx) }))
	v.must(err)
	t.Cleanup(func() { _ = v.client.Close() })
	var header metadata.MD
	_, err = v.client.GetCatalogs(t.Context(), grpc.Header(&header))
	v.must(err)
	v.named = metadata.AppendToOutgoingContext(t.Context(), "authorization", header.Get("authorization")[0])
	return v
}

func (v *visit) execute(sql string) *flight.FlightInfo {
	v.Helper()
	info, err := v.client.Execute(v.named, sql)
	v.must(err)
	return info
}

func (v *visit) hangUp() {
	v.must(v.client.Close())
	synctest.Wait()
}

func (v *visit) wantSessions(want int) {
	v.Helper()
	if got := len(v.sessions.List()); got != want {
		v.Errorf("%d sessions are open, want %d", got, want)
	}
}

func TestASessionEndsWithItsConnectionUnlessThatWasSilent(t *testing.T) {
	for name, script := range map[string]func(*visit){
		"gRPC hangs up an idle connection, and the next call goes on": func(v *visit) {
			v.execute("count 1")
			time.Sleep(time.Hour)
			if _, connected := v.server.connections.Load(ends{"bufconn", "bufconn"}); connected {
				v.Fatal("gRPC has not hung up")
			}
			v.execute("count 1")
			v.wantSessions(1)
		},
		"each call breaks the silence": func(v *visit) {
			for range 3 {
				v.execute("count 1")
				time.Sleep(dormant - time.Second)
			}
			v.hangUp()
			v.wantSessions(0)
		},
		"a long call is no silence": func(v *visit) {
			stream, err := v.client.Client.DoGet(v.named, v.execute("count 1 then wait").Endpoint[0].Ticket)
			v.must(err)
			time.Sleep(dormant + time.Minute)
			v.hangUp()
			for err == nil {
				_, err = stream.Recv()
			}
			v.wantSessions(0)
		},
		"a session that was never named cannot be come back to": func(v *visit) {
			time.Sleep(dormant)
			v.hangUp()
			v.wantSessions(0)
		},
	} {
		t.Run(name, func(t *testing.T) { synctest.Test(t, func(t *testing.T) { script(newVisit(t)) }) })
	}
}
