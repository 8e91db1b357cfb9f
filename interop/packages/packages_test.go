//go:build interop

// Package packages gets Inari as its users do, and runs it outside the checkout.
package packages

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/inari/inari/internal/testbed"
	"github.com/inari/inari/interop/stockclient"
)

const module = "github.com/inari/inari"

// sh runs a script in a folder, with $ROOT the checkout.
func sh(t *testing.T, dir, script string, env ...string) string {
	t.Helper()
	root, err := filepath.Abs("../..")
	cmd := exec.CommandContext(t.Context(), "sh", "-ec", script)
	cmd.Dir, cmd.Env = dir, append(append(os.Environ(), "ROOT="+root), env...)
	return stockclient.Succeed(t, cmd, err)
}

func runDemo(t *testing.T, program, version string) *testbed.Gateway {
	g := testbed.Start(t, testbed.Options{Program: program, Command: "demo"})
	testbed.Await(t, "the demo to finish", func() bool { return strings.Contains(g.Log(), "Ctrl-C stops") })
	if _, reply := g.Get(t, "/api/v1/version"); !strings.Contains(reply, version) || !strings.Contains(g.Log(), "MIDDLE EAST") {
		t.Errorf("the version is %s, and the demo printed:\n%s", reply, g.Log())
	}
	return g
}

func TestTheArchive(t *testing.T) {
	dir := t.TempDir()
	// With -trimpath, all that the other tests have compiled would be compiled again.
	sh(t, dir, `make -C "$ROOT" dist VERSION=v9.8.7 DIST="$PWD" DISTFLAGS=
		shasum -c inari-v9.8.7-*.sha256
		tar -xzf inari-v9.8.7-*.tar.gz --strip-components=1
		ls LICENSE docs/console.png deploy/inari.service`)
	if status, _ := runDemo(t, filepath.Join(dir, "inari"), "v9.8.7").Get(t, "/console/ace/ace.js"); status != 200 {
		t.Error("the archive's console has no editor library:", status)
	}
}

func TestFromAGitURL(t *testing.T) {
	const version = "v0.0.1-test"
	dir := t.TempDir()
	env := []string{
		"GOBIN=" + dir, "GOFLAGS=" + os.Getenv("GOFLAGS") + " -modcacherw", "GOPRIVATE=" + module, "GONOSUMDB=*", "GIT_CONFIG_COUNT=1",
		"GIT_CONFIG_KEY_0=url.file://" + dir + "/origin.insteadOf", "GIT_CONFIG_VALUE_0=https://" + module,
		"GODEBUG=goindex=0", // Go's index would remember which files this version had in an earlier run
	}
	// A module cache of its own would mean compiling every dependency again, so the usual one is used and then cleaned.
	forget := `cache=$(go env GOMODCACHE)
		rm -rf "$cache/` + module + `@` + version + `" "$cache/cache/download/` + module + `"
		for info in $(grep -ls ` + module + ` "$cache"/cache/vcs/*.info); do rm -rf "${info%.info}" "${info%.info}".*; done`
	sh(t, dir, forget)
	defer sh(t, dir, forget)
	sh(t, dir, `mkdir origin
		(cd "$ROOT" && git ls-files -zco --exclude-standard | tar -c --null -T - --ignore-failed-read) | tar -xC origin
		cd origin && git init -q && git add . && git -c user.name=test -c user.email=test@example.com commit -qm all && git tag `+version+`
		cd .. && go install `+module+`/cmd/inari@`+version, env...)
	runDemo(t, filepath.Join(dir, "inari"), version)

	sh(t, dir, `mkdir outside && cd outside && go mod init example.com/outside
		cat >main.go <<END
package main

import (
	_ "`+module+`/client"
	_ "`+module+`/ring"
	_ "`+module+`/topology"
	_ "`+module+`/topology/storm"
)

func main() {}
END
		go get `+module+`@`+version+` && CGO_ENABLED=0 go run -mod=mod .`, env...)
}
