package server

import (
	"errors"
	"io"
	"log/slog"
	"net"
	"net/http"
	"os"
	"path/filepath"
	"reflect"
	"regexp"
	"slices"
	"strings"
	"testing"

	hs "github.com/beltran/gohive/hiveserver"
	"google.golang.org/grpc"
	"google.golang.org/grpc/credentials/insecure"
	"google.golang.org/grpc/metadata"

	"github.com/inari/inari/internal/config"
	"github.com/inari/inari/internal/function"
	"github.com/inari/inari/internal/hiveclient"
	"github.com/inari/inari/internal/wire"
	pb "github.com/inari/inari/internal/wire/functionpb"
)

func wantRefusal(t *testing.T, err error, why string) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), why) {
		t.Errorf("got %.300v, want an error with %q", err, why)
	}
}

func TestHugeRequestsAreRefused(t *testing.T) {
	s, _ := start(t, testConfig(t))
	if status, _, _ := getAs(t, s, "/healthz", strings.Repeat("x", maxHTTPHeader+8<<10)); status != http.StatusRequestHeaderFieldsTooLarge {
		t.Errorf("a huge HTTP header got %d", status)
	}

	conn, err := grpc.NewClient(s.Address(GRPC), grpc.WithTransportCredentials(insecure.NewCredentials()))
	check(t, err)
	defer conn.Close()
	functions := pb.NewFunctionsClient(conn)
	_, err = functions.Lookup(t.Context(), &pb.LookupRequest{Function: strings.Repeat("f", pb.MaxMessage)})
	wantRefusal(t, err, "larger than max")
	_, err = functions.List(metadata.AppendToOutgoingContext(t.Context(), "padding", strings.Repeat("x", maxGRPCHeader)), &pb.ListRequest{})
	wantRefusal(t, err, "header list size")

	_, err = partitionsOf(config.Partitions{"f": function.MaxPartitions + 1})
	wantRefusal(t, err, "the limit is 1024")
}

func TestConnectionsPastTheLimitAreClosed(t *testing.T) {
	socket, err := net.ListenTCP("tcp", &net.TCPAddr{IP: net.ParseIP(config.Loopback)})
	check(t, err)
	l, accepted := &boundedListener{TCPListener: socket, limit: 1, log: slog.New(slog.DiscardHandler)}, make(chan net.Conn)
	defer l.Close()
	go func() {
		for conn, err := l.Accept(); err == nil; conn, err = l.Accept() {
			accepted <- conn
		}
	}()
	dial := func() net.Conn {
		conn, err := net.Dial("tcp", l.Addr().String())
		check(t, err)
		t.Cleanup(func() { conn.Close() })
		return conn
	}
	for range 2 {
		dial()
		held := <-accepted
		if _, err := dial().Read(make([]byte, 1)); !errors.Is(err, io.EOF) {
			t.Errorf("the second connection got %v", err)
		}
		held.Close()
		held.Close() // which must not free a second place
	}
}

func TestHiveLimitsChangeAsItRunsAndRefusalsAreAudited(t *testing.T) {
	c := guardedConfig(t)
	c.Audit.File, c.Hive.MaxRequest = config.Path(filepath.Join(t.TempDir(), "audit")), 4<<30 // more than Thrift can count
	s, stop := start(t, c)
	ann := signedIn("ann")
	conn, err := wire.Dial(t.Context(), s.Address(Hive), wire.ClientConfig{Mode: wire.SASL, User: ann.user, Password: ann.password})
	check(t, err)
	defer conn.Close()
	binary := hs.NewTCLIServiceClient(conn)
	opened, err := binary.OpenSession(t.Context(), hs.NewTOpenSessionReq())
	check(t, err)
	statement := &hs.TExecuteStatementReq{SessionHandle: opened.SessionHandle, Statement: "SHOW DATABASES" + strings.Repeat(" ", 1000)}

	c.Session.MaxPerUser, c.Session.MaxOperations = 1, 1
	check(t, s.Reload(c))
	for range 2 {
		_, err = binary.ExecuteStatement(t.Context(), statement)
		check(t, err)
	}
	wantRefusal(t, openAs(t, s, hiveclient.Config{User: "ann"}), "limit: 1")
	wantRefusal(t, openAs(t, s, hiveclient.Config{User: "bob", Settings: map[string]string{"spark.sql.session.timeZone": "hush"}}), "hush")

	c.Hive.MaxRequest, c.Hive.MaxConnections = 1000, 1
	check(t, s.Reload(c))
	wantRefusal(t, openAs(t, s, hiveclient.Config{User: "bob"}), "the server closed the connection")
	for _, client := range []*hs.TCLIServiceClient{binary, overHTTP(t, s, ann.authorization())} {
		_, err = client.ExecuteStatement(t.Context(), statement)
		wantRefusal(t, err, "Unreadable request")
	}

	conn.Close()
	stop()
	trail, err := os.ReadFile(string(c.Audit.File))
	check(t, err)
	for _, want := range []string{
		`"user":"ann".*"what":"start an operation","error":"\[LIMIT_EXCEEDED`,
		`"user":"ann".*"what":"open a session","error":"\[LIMIT_EXCEEDED`,
		`"user":"bob".*"what":"open a session","error":"INVALID_CONF_VALUE.TIME_ZONE"`,
	} {
		if !regexp.MustCompile(want).Match(trail) {
			t.Errorf("%s is not in the trail:\n%s", want, trail)
		}
	}
}

// A row of docs/limits.md ends with its setting, whether that needs a restart, and its test's folder and name.
var limitRow = regexp.MustCompile("\\| (?:`([a-z_.]+)`( †)? )?\\| `([a-z0-9/]+)` `(Test\\w+)` \\|\n")

func TestTheTableOfLimitsIsTrue(t *testing.T) {
	manual, err := os.ReadFile("../../docs/limits.md")
	check(t, err)
	s, _ := start(t, testConfig(t))
	listed := map[string]bool{"engine.auto_max_scan": true, "cluster.num_tokens": true} // these refuse nothing
	for line := range strings.Lines(string(manual)) {
		row := limitRow.FindStringSubmatch(line)
		if row == nil {
			if strings.HasPrefix(line, "| ") && !strings.HasPrefix(line, "| **") && !strings.HasPrefix(line, "| Limit |") {
				t.Errorf("this row names no test: %s", line)
			}
			continue
		}
		key, restart, folder, test := row[1], row[2] != "", row[3], row[4]
		listed[key] = true
		if live := slices.ContainsFunc(s.reloaders, func(r reloader) bool { return slices.Contains(r.keys, key) }); key != "" && live == restart {
			t.Errorf("the table is wrong on whether %s needs a restart", key)
		}
		if folder != "e2e" {
			folder = "internal/" + folder
		}
		paths, _ := filepath.Glob("../../" + folder + "/*_test.go") // the pattern is valid
		if !slices.ContainsFunc(paths, func(path string) bool {
			source, _ := os.ReadFile(path)
			return strings.Contains(string(source), "\nfunc "+test+"(")
		}) {
			t.Errorf("%s has no %s", folder, test)
		}
	}
	for section := range reflect.TypeFor[config.Config]().Fields() {
		if section.Type.Kind() != reflect.Struct {
			continue
		}
		for field := range section.Type.Fields() {
			key := section.Tag.Get("yaml") + "." + field.Tag.Get("yaml")
			if (field.Type == reflect.TypeFor[config.Limit]() || field.Type == reflect.TypeFor[config.Size]()) && !listed[key] {
				t.Errorf("the table lacks %s", key)
			}
		}
	}
}
