package server

import (
	"context"
	"errors"
	"io"
	"log/slog"
	"net"
	"net/http"
	"os"
	"strings"
	"sync"
	"testing"
	"time"

	"go.uber.org/goleak"

	"github.com/inari/inari/client"
	"github.com/inari/inari/internal/config"
	"github.com/inari/inari/internal/engine/duck"
	"github.com/inari/inari/internal/hiveclient"
	"github.com/inari/inari/internal/wire/drpcthrift"
)

func TestMain(m *testing.M) {
	duck.Main()
	goleak.VerifyTestMain(m)
}

// testConfig starts no spare engines.
func testConfig(t *testing.T) config.Config {
	c, free := config.Default(), config.PortList{0}
	c.Ports = config.Ports{Hive: free, HTTP: free, GRPC: free, DRPC: free, DRPCInvocations: free}
	c.Data, c.Engine.Spares = config.Path(t.TempDir()), 0
	c.DrainTimeout, c.Functions.NoWorkerWait = config.Duration(time.Minute), config.Duration(time.Minute)
	return c
}

func start(t *testing.T, c config.Config) (s *Server, stop func()) {
	t.Helper()
	s, err := Start(t.Context(), c, "test", slog.New(slog.DiscardHandler))
	if err != nil {
		t.Fatal(err)
	}
	stop = sync.OnceFunc(func() { s.Stop(context.WithoutCancel(t.Context())) })
	t.Cleanup(stop)
	return s, stop
}

func get(t *testing.T, address, host, path string) (status int, body string) {
	t.Helper()
	request, err := http.NewRequestWithContext(t.Context(), http.MethodGet, "http://"+address+path, nil)
	if err != nil {
		t.Fatal(err)
	}
	request.Host, request.Close = host, true
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		t.Fatal(err)
	}
	defer response.Body.Close()
	text, _ := io.ReadAll(response.Body)
	return response.StatusCode, string(text)
}

// work serves the function "f" until the test ends.
func work(t *testing.T, s *Server, handler client.Handler) *client.Client {
	c, err := client.New([]string{s.Address(GRPC)}, client.WithLogger(slog.New(slog.DiscardHandler)))
	if err != nil {
		t.Fatal(err)
	}
	var working sync.WaitGroup
	working.Go(func() { _ = c.Serve(t.Context(), "f", handler) })
	t.Cleanup(func() {
		working.Wait()
		c.Close()
	})
	return c
}

func TestEveryPortServesItsProtocol(t *testing.T) {
	c := testConfig(t)
	c.Ports.HTTP = config.PortList{0, 0}
	s, _ := start(t, c)
	caller := work(t, s, func(_ context.Context, arg string) (string, error) { return arg + "!", nil })
	if got, err := caller.Execute(t.Context(), "f", "grpc"); got != "grpc!" {
		t.Error(got, err)
	}
	thrift, err := drpcthrift.Dial(t.Context(), s.Address(DRPC))
	if err != nil {
		t.Fatal(err)
	}
	defer thrift.Close()
	if got, err := thrift.Execute(t.Context(), "f", "thrift"); got != "thrift!" {
		t.Error(got, err)
	}
	session, err := hiveclient.Open(t.Context(), hiveclient.Config{Address: s.Address(Hive), User: "ann"})
	if err != nil {
		t.Fatal(err)
	}
	defer session.Close()
	for _, address := range strings.Split(s.addresses(HTTP), ",") {
		for path, want := range map[string]string{
			"/healthz": "ok", "/drpc/f/a%2Fb": "a/b!", "/cliservice": "HiveServer2", "/cliservice/": "HiveServer2",
			"/api/v1/admin/sessions": `"user":"ann"`, "/api/v1/admin/engine": "[]",
		} {
			if status, body := get(t, address, "", path); !strings.Contains(body, want) {
				t.Errorf("%s: %d %s", path, status, body)
			}
		}
	}
}

func TestADrainLetsAWorkerAnswer(t *testing.T) {
	s, stop := start(t, testConfig(t))
	held, release, answer := make(chan struct{}), make(chan struct{}), make(chan string)
	caller := work(t, s, func(_ context.Context, arg string) (string, error) {
		if arg == "slow" {
			close(held)
			<-release
		}
		return "done", nil
	})
	go func() {
		result, _ := caller.Execute(t.Context(), "f", "slow")
		answer <- result
	}()
	<-held
	go stop()
	for status := http.StatusOK; status != http.StatusServiceUnavailable; {
		status, _ = get(t, s.Address(HTTP), "", "/drpc/f/quick")
	}
	if status, _ := get(t, s.Address(HTTP), "", "/healthz"); status != http.StatusServiceUnavailable {
		t.Errorf("/healthz answered %d", status)
	}
	close(release)
	if got := <-answer; got != "done" {
		t.Errorf("the call under way got %q", got)
	}
}

func TestSilentClientsCannotHoldUpAStop(t *testing.T) {
	s, stop := start(t, testConfig(t))
	var conns []net.Conn
	for protocol := range s.listeners {
		conn, err := net.Dial("tcp", s.Address(protocol))
		if err != nil {
			t.Fatal(err)
		}
		defer conn.Close()
		conns = append(conns, conn)
	}
	get(t, s.Address(HTTP), "", "/healthz") // time for them to be accepted
	stop()
	for _, conn := range conns {
		_ = conn.SetDeadline(time.Now().Add(30 * time.Second))
		if _, err := io.ReadAll(conn); errors.Is(err, os.ErrDeadlineExceeded) {
			t.Errorf("the connection to %s is still open", conn.RemoteAddr())
		}
	}
}

func TestAFailedStartLeavesNothingOpen(t *testing.T) {
	c := testConfig(t)
	c.Session.Defaults = map[string]string{"spark.sql.session.timeZone": "Mars"}
	s := newServer(c, "test", slog.New(slog.DiscardHandler))
	if err := s.start(t.Context()); err == nil || len(s.listeners) != 5 {
		t.Fatal(err, s.listeners)
	}
	for protocol, listeners := range s.listeners {
		if err := listeners[0].Close(); !errors.Is(err, net.ErrClosed) {
			t.Errorf("the %s port was left open", protocol)
		}
	}
}

func TestOnlyLocalNamesAreAnsweredByDefault(t *testing.T) {
	for _, allowed := range []bool{false, true} {
		c := testConfig(t)
		c.Auth.AllowUnauthenticated, c.Auth.HostNames = allowed, []string{"Gateway.example"}
		s, _ := start(t, c)
		for host, local := range map[string]bool{
			"LocalHost:1": true, "127.0.0.2": true, "[::1]:1": true, "gateway.example:1": true, "site.example": false, "localhost.example:1": false,
		} {
			for _, path := range []string{"/api/v1/admin/sessions", "/drpc/"} {
				if status, _ := get(t, s.Address(HTTP), host, path); (status != http.StatusForbidden) != (local || allowed && path == "/drpc/") {
					t.Errorf("%s with Host %s and allow_unauthenticated %v: %d", path, host, allowed, status)
				}
			}
		}
	}
}

func TestOnlyLoopbackNeedsNoPermission(t *testing.T) {
	for bind, loopback := range map[string]bool{"127.0.0.2": true, "::1": true, "[::1]": true, "::ffff:127.0.0.1": true, "localhost": true, "0.0.0.0": false, "::": false} {
		if _, err := bindAddress(t.Context(), config.Config{Bind: bind}); (err == nil) != loopback {
			t.Errorf("%s: %v", bind, err)
		}
		if _, err := bindAddress(t.Context(), config.Config{Bind: bind, Auth: config.Auth{AllowUnauthenticated: true}}); err != nil {
			t.Errorf("%s with permission: %v", bind, err)
		}
	}
}
