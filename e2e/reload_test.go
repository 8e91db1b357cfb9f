package e2e

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/inari/inari/internal/auth/authtest"
	"github.com/inari/inari/internal/hiveclient"
	"github.com/inari/inari/internal/testbed"
)

func TestEditedFilesReachOpenSessions(t *testing.T) {
	t.Parallel()
	users := authtest.Htpasswd(t, "ann")
	g := testbed.Start(t, testbed.Options{Config: fmt.Sprintf(`
auth: {htpasswd: %q, admins: [the_admin]}
session: {max_per_user: 777}
engine: {spares: 0, memory_wait: 777s}`, users)})
	edit := func(awaited string, pairs ...string) {
		t.Helper()
		logged := len(g.Log())
		editSettings(t, g, pairs...)
		testbed.Await(t, awaited, func() bool { return strings.Contains(g.Log()[logged:], awaited) })
	}
	login := hiveclient.Config{Address: g.Hive, User: "ann", Password: authtest.Password("ann")}
	ann := g.Connect(t, login)
	play(t, ann, "CREATE ROLE clerks", "[INSUFFICIENT_PRIVILEGES]")

	// A file with a fault changes nothing, not even what is right in it.
	edit(`unknown key \"session.max_per_usr\"`, "the_admin", "ann", "max_per_user: 777", "max_per_usr: 1")
	play(t, ann, "CREATE ROLE clerks", "[INSUFFICIENT_PRIVILEGES]")

	edit(`need a restart","keys":"engine.memory_wait"`, "max_per_usr", "max_per_user", "777s", "1s")
	mustRun(t, ann, "CREATE ROLE clerks")
	if _, err := hiveclient.Open(t.Context(), login); faultClass(err) != "LIMIT_EXCEEDED" {
		t.Errorf("a second session: %v", err)
	}

	authtest.WriteHtpasswd(t, users, "bob")
	testbed.Await(t, "ann's session to be refused", func() bool {
		_, _, err := ann.Query(t.Context(), "SHOW ROLES")
		return err != nil && strings.Contains(err.Error(), "ann is no longer a user")
	})
	g.Connect(t, hiveclient.Config{User: "bob", Password: authtest.Password("bob")})
}

// editSettings replaces the first text of each pair by the second.
func editSettings(t *testing.T, g *testbed.Gateway, pairs ...string) {
	t.Helper()
	path := filepath.Join(g.Dir, "inari.yaml")
	text, err := os.ReadFile(path)
	if err == nil {
		err = os.WriteFile(path, []byte(strings.NewReplacer(pairs...).Replace(string(text))), 0o600)
	}
	if err != nil {
		t.Fatal(err)
	}
}
