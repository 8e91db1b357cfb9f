//go:build interop

// Package flight runs Arrow's own Flight SQL drivers against a gateway.
package flight

import (
	"fmt"
	"testing"

	"github.com/inari/inari/internal/auth/authtest"
	"github.com/inari/inari/internal/testbed"
	"github.com/inari/inari/interop/peers"
	"github.com/inari/inari/interop/stockclient"
)

// start gives a gateway on which root is an admin, and ann may do nothing.
func start(t *testing.T) *testbed.Gateway {
	t.Parallel()
	return testbed.Start(t, testbed.Options{Config: fmt.Sprintf("auth: {htpasswd: %q, admins: [root]}", authtest.Htpasswd(t, "root", "ann"))})
}

func TestADBC(t *testing.T) {
	g := start(t)
	cmd, err := peers.Python(t.Context(), "testdata/test_adbc.py")
	if err == nil {
		cmd.Env = append(cmd.Env, "GRPC="+g.GRPC, "HTTP="+g.HTTP, "ROOT_PASSWORD="+authtest.Password("root"), "ANN_PASSWORD="+authtest.Password("ann"))
	}
	stockclient.Pass(t, cmd, err)
}

func TestJDBC(t *testing.T) {
	g := start(t)
	driver, err := peers.Classpath(t.Context(), "org.apache.arrow:flight-sql-jdbc-driver:18.3.0@jar")
	if err != nil {
		t.Fatal(err)
	}
	cmd, err := peers.QuickJava(t.Context(), driver, "testdata/FlightChecks.java", g.GRPC, authtest.Password("root"))
	if err == nil {
		cmd.Env = append(cmd.Environ(), "JDK_JAVA_OPTIONS=--add-opens=java.base/java.nio=ALL-UNNAMED")
	}
	stockclient.Pass(t, cmd, err)
}
