//go:build interop

// Package console drives the web console in Chromium. With SCREENSHOTS set to a folder, it leaves a picture of each page there.
package console

import (
	"fmt"
	"os"
	"path/filepath"
	"testing"

	"github.com/inari/inari/internal/auth/authtest"
	"github.com/inari/inari/internal/testbed"
	"github.com/inari/inari/interop/peers"
	"github.com/inari/inari/interop/stockclient"
)

func TestConsole(t *testing.T) {
	// What every page must show as it is. Only a lake's tables can have such a name.
	const markup = `<img src=x onerror=alert(1)>`
	lake := t.TempDir()
	if err := os.WriteFile(filepath.Join(lake, markup+".csv"), []byte("<b>bold</b>,n\n<script>alert(2)</script>,1\n=1+1,-2\n"), 0o600); err != nil {
		t.Fatal(err)
	}
	guarded := testbed.Start(t, testbed.Options{
		Config: fmt.Sprintf("auth: {htpasswd: %q, admins: [root]}", authtest.Htpasswd(t, "root", "ann")),
		Lake:   map[string]string{"odd": lake},
	})
	demo := testbed.Start(t, testbed.Options{Command: "demo", Config: "cluster: {num_tokens: 16}"})
	cmd, err := peers.Python(t.Context(), "testdata/test_console.py")
	if err == nil {
		cmd.Env = append(cmd.Env, "GUARDED="+guarded.HTTP, "OPEN="+demo.HTTP, "MARKUP="+markup, "SCREENSHOTS="+os.Getenv("SCREENSHOTS"),
			"ROOT_PASSWORD="+authtest.Password("root"), "ANN_PASSWORD="+authtest.Password("ann"))
	}
	stockclient.Pass(t, cmd, err)
}
