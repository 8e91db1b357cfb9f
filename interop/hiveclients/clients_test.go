//go:build interop

// Package hiveclients runs stock HiveServer2 clients against a gateway.
package hiveclients

import (
	"net"
	"os/exec"
	"testing"

	"github.com/inari/inari/internal/testbed"
	"github.com/inari/inari/interop/peers"
	"github.com/inari/inari/interop/stockclient"
)

// gateway serves the tables of make_lake.py as database shop.
type gateway struct{ *testbed.Gateway }

func start(t *testing.T) gateway {
	return gateway{testbed.Start(t, testbed.Options{Lake: makeLake(t)})}
}

func makeLake(t *testing.T) map[string]string {
	lake := t.TempDir()
	cmd, err := peers.Python(t.Context(), "testdata/make_lake.py", lake)
	stockclient.Succeed(t, cmd, err)
	return map[string]string{"shop": lake}
}

func (g gateway) binaryURL() string { return "jdbc:hive2://" + g.Hive + "/shop" }

func (g gateway) httpURL() string {
	return "jdbc:hive2://" + g.HTTP + "/shop;transportMode=http;httpPath=cliservice"
}

// pass runs a program of checks, which must leave no session behind.
func (g gateway) pass(t *testing.T, cmd *exec.Cmd, prepared error) {
	t.Helper()
	stockclient.Pass(t, cmd, prepared)
	testbed.Await(t, "the sessions to close", func() bool { return len(g.Sessions(t)) == 0 })
}

func TestJDBC(t *testing.T) {
	g := start(t)
	for _, version := range []string{stockclient.Hive2, stockclient.Hive4} {
		t.Run(version, func(t *testing.T) {
			cmd, err := peers.QuickJava(t.Context(), stockclient.Driver(t, version), "testdata/JdbcChecks.java", g.binaryURL(), g.binaryURL()+";auth=noSasl", g.httpURL())
			g.pass(t, cmd, err)
		})
	}
}

func TestPython(t *testing.T) { start(t).passPython(t, "testdata/test_python_clients.py") }

func TestPandasWrites(t *testing.T) { start(t).passPython(t, "testdata/test_pandas_writes.py") }

// passPython takes a file of checks, and then the classes to run if not all.
func (g gateway) passPython(t *testing.T, checks ...string) {
	cmd, err := peers.Python(t.Context(), checks...)
	if err != nil {
		t.Fatal(err)
	}
	for name, address := range map[string]string{"HIVE_PORT": g.Hive, "HTTP_PORT": g.HTTP} {
		_, port, _ := net.SplitHostPort(address)
		cmd.Env = append(cmd.Env, name+"="+port)
	}
	g.pass(t, cmd, nil)
}
