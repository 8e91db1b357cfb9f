package server

import (
	"crypto/tls"
	"encoding/json"
	"io"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/apache/thrift/lib/go/thrift"
	hs "github.com/beltran/gohive/hiveserver"

	"github.com/inari/inari/internal/auth/authtest"
	"github.com/inari/inari/internal/config"
	"github.com/inari/inari/internal/frontend/rest"
	"github.com/inari/inari/internal/hiveclient"
	"github.com/inari/inari/internal/identity"
	"github.com/inari/inari/internal/wire"
)

// guardedConfig knows ann, bob and the admin root.
func guardedConfig(t *testing.T) config.Config {
	c := testConfig(t)
	c.Auth.Htpasswd, c.Auth.Admins = config.Path(authtest.Htpasswd(t, "ann", "bob", "root")), []config.User{"root"}
	return c
}

func basicFor(user string) string {
	r := httptest.NewRequest(http.MethodGet, "/", nil)
	r.SetBasicAuth(user, authtest.Password(user))
	return r.Header.Get("Authorization")
}

// getAs makes a request with an Authorization header for each value.
func getAs(t *testing.T, s *Server, path string, authorization ...string) (status int, header http.Header, body string) {
	t.Helper()
	request, err := http.NewRequestWithContext(t.Context(), http.MethodGet, "http://"+s.Address(HTTP)+path, nil)
	if err != nil {
		t.Fatal(err)
	}
	request.Header["Authorization"], request.Close = authorization, true
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		t.Fatal(err)
	}
	defer response.Body.Close()
	text, _ := io.ReadAll(response.Body)
	return response.StatusCode, response.Header, string(text)
}

func openAs(t *testing.T, s *Server, c hiveclient.Config) error {
	c.Address, c.Password = s.Address(Hive), authtest.Password(c.User)
	session, err := hiveclient.Open(t.Context(), c)
	if err == nil {
		t.Cleanup(func() { _ = session.Close() })
	}
	return err
}

func usersListedFor(t *testing.T, s *Server, authorization ...string) (users []string) {
	t.Helper()
	_, _, body := getAs(t, s, rest.SessionsPath, authorization...)
	var sessions []rest.Session
	if err := json.Unmarshal([]byte(body), &sessions); err != nil {
		t.Fatal(body)
	}
	for _, session := range sessions {
		users = append(users, session.User)
	}
	slices.Sort(users)
	return users
}

func TestEachHTTPProtocolRefusesInItsOwnShape(t *testing.T) {
	c := guardedConfig(t)
	c.Auth.MaxFailures = 1
	s, _ := start(t, c)
	wrong := "Basic Ym9iOng=" // bob:x
	if status, _, _ := getAs(t, s, "/cliservice", wrong); status != http.StatusUnauthorized {
		t.Errorf("a wrong password got %d", status)
	}
	for path, shape := range map[string]string{
		"/cliservice":        "\x80\x01\x00\x03", // a Thrift exception
		rest.EnginesPath:     `{"message":"`,
		"/drpc/f":            `{"error":"4`,
		"/iceberg/v1/config": `{"error":{"code":4`,
	} {
		status, header, body := getAs(t, s, path)
		if status != http.StatusUnauthorized || !strings.HasPrefix(header.Get("WWW-Authenticate"), "Basic ") || !strings.HasPrefix(body, shape) || !strings.Contains(body, "give a user name") {
			t.Errorf("%s, with no credentials: %d %v %s", path, status, header, body)
		}
		status, header, body = getAs(t, s, path, wrong)
		if status != http.StatusTooManyRequests || header.Get("Retry-After") == "" || !strings.HasPrefix(body, shape) || !strings.Contains(body, "too many") {
			t.Errorf("%s, after too many failures: %d %v %s", path, status, header, body)
		}
		// A token counts even beside a Basic header, and a delegated one only for the catalog.
		token := "Bearer " + s.auth.Delegate(identity.Identity{User: "ann", Method: identity.Htpasswd})
		want := map[bool]int{true: http.StatusOK, false: http.StatusUnauthorized}[strings.HasPrefix(path, "/iceberg")]
		if status, _, body := getAs(t, s, path, wrong, token); status != want {
			t.Errorf("%s, with a delegated token: %d %s", path, status, body)
		}
	}
}

func TestAnHTTPCallAndItsSignInAreAuditedUnderOneProtocol(t *testing.T) {
	c := guardedConfig(t)
	c.Audit.File = config.Path(filepath.Join(t.TempDir(), "audit"))
	s, stop := start(t, c)
	getAs(t, s, "/drpc/f", basicFor("ann"))
	stop()
	trail, err := os.ReadFile(string(c.Audit.File))
	check(t, err)
	var events []string
	for line := range strings.Lines(string(trail)) {
		var e struct{ Kind, Protocol string }
		check(t, json.Unmarshal([]byte(line), &e))
		events = append(events, e.Kind+" "+e.Protocol)
	}
	if want := []string{"sign_in drpc_http", "call drpc_http"}; !slices.Equal(events, want) {
		t.Errorf("the trail has %q, want %q", events, want)
	}
}

func TestAnAdminsRouteIsClosedToUsers(t *testing.T) {
	c := guardedConfig(t)
	c.Audit.File = config.Path(filepath.Join(t.TempDir(), "audit"))
	s, stop := start(t, c)
	handler := s.guard(apiRoute("/", admins, func(http.ResponseWriter, *http.Request) {}))
	for user, want := range map[string]int{"root": http.StatusOK, "ann": http.StatusForbidden, "eve": http.StatusUnauthorized} {
		w, r := httptest.NewRecorder(), httptest.NewRequest(http.MethodPost, "/for-"+user, nil)
		r.Header.Set("Authorization", basicFor(user))
		if handler.ServeHTTP(w, r); w.Code != want {
			t.Errorf("%s got %d", user, w.Code)
		}
	}
	stop()
	if trail, _ := os.ReadFile(string(c.Audit.File)); !strings.Contains(string(trail), "POST /for-root") || !strings.Contains(string(trail), errNotAdmin.Error()) {
		t.Errorf("the trail is %s", trail)
	}
}

func TestNOSASLIsRefusedOrAnonymous(t *testing.T) {
	c := guardedConfig(t)
	s, _ := start(t, c)
	if err := openAs(t, s, hiveclient.Config{User: "root", NoSASL: true}); err == nil || !strings.Contains(err.Error(), "sign in with SASL PLAIN") {
		t.Error(err)
	}

	c = guardedConfig(t)
	c.Auth.Unchecked = []config.Listener{"hive", "http"}
	s, _ = start(t, c)
	for _, client := range []hiveclient.Config{{User: "root", NoSASL: true}, {User: "ann"}} {
		if err := openAs(t, s, client); err != nil {
			t.Error(err)
		}
	}
	if err := openAs(t, s, hiveclient.Config{User: "eve"}); err == nil {
		t.Error("a wrong password passed on an unchecked listener")
	}
	if status, _, _ := getAs(t, s, rest.SessionsPath, basicFor("eve")); status != http.StatusUnauthorized {
		t.Errorf("a wrong password got %d on an unchecked listener", status)
	}
	if reply, err := overHTTP(t, s, "").OpenSession(t.Context(), &hs.TOpenSessionReq{ClientProtocol: 9, Username: new("root")}); err != nil || reply.SessionHandle == nil {
		t.Error(reply, err)
	}
	if got := usersListedFor(t, s); !slices.Equal(got, []string{"anonymous", "anonymous"}) {
		t.Errorf("anonymous is shown the sessions of %v", got)
	}
}

func overHTTP(t *testing.T, s *Server, authorization string) *hs.TCLIServiceClient {
	transport, err := thrift.NewTHttpClientWithOptions("http://"+s.Address(HTTP)+"/cliservice", thrift.THttpClientOptions{
		Client: &http.Client{Transport: &http.Transport{DisableKeepAlives: true}},
	})
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = transport.Close() })
	if authorization != "" {
		transport.(*thrift.THttpClient).SetHeader("Authorization", authorization)
	}
	protocol := thrift.NewTBinaryProtocolConf(transport, nil)
	return hs.NewTCLIServiceClient(thrift.NewTStandardClient(protocol, protocol))
}

func TestAHandleWorksOnEitherPortForItsOwnerAlone(t *testing.T) {
	s, _ := start(t, guardedConfig(t))
	opened, err := overHTTP(t, s, basicFor("ann")).OpenSession(t.Context(), &hs.TOpenSessionReq{ClientProtocol: 9, Username: new("root")})
	if err != nil {
		t.Fatal(err)
	}
	for user, want := range map[string]string{"ann": "ann", "bob": "", "root": ""} {
		conn, err := wire.Dial(t.Context(), s.Address(Hive), wire.ClientConfig{Mode: wire.SASL, User: user, Password: authtest.Password(user)})
		if err != nil {
			t.Fatal(err)
		}
		defer conn.Close()
		for _, client := range []*hs.TCLIServiceClient{hs.NewTCLIServiceClient(conn), overHTTP(t, s, basicFor(user))} {
			reply, err := client.GetInfo(t.Context(), &hs.TGetInfoReq{SessionHandle: opened.SessionHandle, InfoType: hs.TGetInfoType_CLI_USER_NAME})
			if err != nil || reply.InfoValue.GetStringValue() != want {
				t.Errorf("%s got %v, %v", user, reply, err)
			}
		}
	}
}

func TestUsersAreShownTheirOwnSessionsAndLimitsChangeAsTheyRun(t *testing.T) {
	c := guardedConfig(t)
	s, _ := start(t, c)
	for _, user := range []string{"ann", "ann", "bob"} {
		if err := openAs(t, s, hiveclient.Config{User: user}); err != nil {
			t.Fatal(err)
		}
	}
	c.Session.MaxPerUser = 2
	if err := s.Reload(c); err != nil {
		t.Fatal(err)
	}
	if err := openAs(t, s, hiveclient.Config{User: "ann"}); err == nil || !strings.Contains(err.Error(), "limit: 2") {
		t.Error(err)
	}
	for user, want := range map[string]string{"ann": "ann ann", "bob": "bob", "root": "ann ann bob"} {
		if got := strings.Join(usersListedFor(t, s, basicFor(user)), " "); got != want {
			t.Errorf("%s is shown the sessions of %s", user, got)
		}
	}
}

func TestTLSIsOnEveryListenerThatIsNotLeftOut(t *testing.T) {
	c, certificates := testConfig(t), authtest.NewCertificates(t)
	c.Ports.HTTP = config.PortList{0, 0}
	c.TLS = config.TLS{Cert: config.Path(certificates.Cert), Key: config.Path(certificates.Key), Plaintext: []config.Listener{"drpc_invocations"}}
	s, _ := start(t, c)
	for protocol, listeners := range s.listeners {
		for _, l := range listeners {
			client := certificates.Client()
			client.NextProtos = []string{"h2", "http/1.1"}
			conn, err := tls.Dial("tcp", l.Addr().String(), client)
			if (err != nil) != (protocol == DRPCInvocations) {
				t.Errorf("%s: %v", protocol, err)
			} else if err == nil {
				conn.Close()
			}
		}
	}
	if status, body := get(t, s.Address(HTTP), "", "/healthz"); status != http.StatusBadRequest || !strings.Contains(body, "HTTPS") {
		t.Errorf("plain HTTP got %d %s", status, body)
	}
}

func TestBeyondLoopbackNeedsAuthenticationAndWarnsWithoutTLS(t *testing.T) {
	c := guardedConfig(t)
	if _, err := bindAddress(t.Context(), config.Config{Bind: "0.0.0.0", Auth: c.Auth}); err != nil {
		t.Error(err)
	}
	running, _ := start(t, c)
	if status, body := get(t, running.Address(HTTP), "gateway.example", "/healthz"); status != http.StatusOK {
		t.Errorf("by another name: %d %s", status, body)
	}
	warnings := func() string {
		var log strings.Builder
		s := newServer(c, "test", slog.New(slog.NewTextHandler(&log, nil)))
		s.listeners = running.listeners
		s.warnOfExposure()
		return log.String()
	}
	if got := warnings(); !strings.Contains(got, "there is no TLS") {
		t.Errorf("without TLS: %q", got)
	}
	if c.TLS.Cert = "cert.pem"; warnings() != "" {
		t.Errorf("with TLS: %q", warnings())
	}
	c.TLS.Plaintext, c.Auth.Unchecked = []config.Listener{"drpc"}, []config.Listener{"hive"}
	if got := warnings(); !strings.Contains(got, "ports=[drpc]") || !strings.Contains(got, "ports=[hive]") {
		t.Errorf("with ports left open: %q", got)
	}
}
