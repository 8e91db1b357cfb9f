package e2e

import (
	"encoding/json"
	"fmt"
	"net"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/inari/inari/internal/frontend/rest"
	"github.com/inari/inari/internal/hiveclient"
	"github.com/inari/inari/internal/testbed"
)

// folderWith returns a new folder that holds one file.
func folderWith(t *testing.T, name, text string) string {
	t.Helper()
	dir := t.TempDir()
	if err := os.WriteFile(filepath.Join(dir, name), []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
	return dir
}

// wantOutput checks the status, and each stream against a regular expression.
func wantOutput(t *testing.T, got testbed.Output, status int, stdout, stderr string) {
	t.Helper()
	if got.Status != status || !regexp.MustCompile(stdout).MatchString(got.Stdout) || !regexp.MustCompile(stderr).MatchString(got.Stderr) {
		t.Errorf("got status %d, want %d\nstdout, to match %q:\n%s\nstderr, to match %q:\n%s", got.Status, status, stdout, got.Stdout, stderr, got.Stderr)
	}
}

func exactly(text string) string { return "^" + regexp.QuoteMeta(text) + "$" }

func TestHelpVersionAndCompletion(t *testing.T) {
	help := testbed.Run(t, "")
	wantOutput(t, help, 0, `(?s)\n  demo .*\n  engines .*\n  serve .*\n  sessions .*\n  sql `, "^$")
	wantOutput(t, testbed.Run(t, "", "version"), 0, `^inari \S+ \(go1\.`, "^$")
	wantOutput(t, testbed.Run(t, "", "completion", "bash"), 0, "__start_inari", "^$")
	wantOutput(t, testbed.Run(t, "", "__complete", "sql", "--format", ""), 0, "^table\ncsv\njson\n", "")

	manual, err := os.ReadFile("../docs/cli.md")
	if err != nil {
		t.Fatal(err)
	}
	for _, command := range regexp.MustCompile(`(?m)^  ([a-z-]+)  +[A-Z]`).FindAllStringSubmatch(help.Stdout, -1) {
		if name := command[1]; name != "help" && !regexp.MustCompile("`inari "+name+"[` ]").Match(manual) {
			t.Errorf("docs/cli.md lacks the command %s", name)
		}
	}
}

func TestWrongCommandLines(t *testing.T) {
	for line, want := range map[string]string{
		"serv":                       `(?s)Did you mean this\?\s+serve`,
		"serve --port 1":             `unknown flag: --port\nRun 'inari serve --help'`,
		"sql SELECT 1":               `give SQL as -e`,
		"sql --format xml":           `table, csv and json`,
		"sql --conf novalue":         `KEY=VALUE`,
		"engines --host http://host": `write HOST or HOST:PORT`,
	} {
		wantOutput(t, testbed.Run(t, "", strings.Fields(line)...), 2, "^$", want)
	}
	wantOutput(t, testbed.Run(t, "", "engine"), 1, "^$", "only a gateway starts engines")
}

func TestServeSaysWhyItCannotStart(t *testing.T) {
	taken, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	defer taken.Close()
	const free = "ports: {hive: 0, http: off, grpc: off, drpc: off, drpc_invocations: off}\n"
	for _, c := range []struct{ config, flags, want string }{
		{free + "engine:\n  spare: 1", "", `inari.yaml: line 3: unknown key "engine.spare"`},
		{free, "--lake missing", "lake default: .*missing: no such file"},
		{free, "--lake . --lake ..", "both . and .. would be database default"},
		{free, "--bind 127.0.0.1:1", "must be a host alone"},
		{free + "session: {defaults: {spark.sql.session.timeZone: Mars}}", "", "default settings: .*Mars"},
		{strings.Replace(free, "0", "off", 1), "", "every port is off"},
		{strings.Replace(free, "0", fmt.Sprint(taken.Addr().(*net.TCPAddr).Port), 1), "", taken.Addr().String() + " is in use.*ports.hive"},
		// With every port off, nothing listens beyond loopback even if the refusal is broken.
		{strings.Replace(free, "0", "off", 1), "--bind 0.0.0.0", "no authentication.*--allow-unauthenticated"},
		{strings.Replace(free, "0", "off", 1), "--bind 0.0.0.0 --allow-unauthenticated", "every port is off"},
	} {
		file := filepath.Join(folderWith(t, "inari.yaml", c.config), "inari.yaml")
		wantOutput(t, testbed.Run(t, "", append([]string{"serve", "--config", file}, strings.Fields(c.flags)...)...), 1, "^$", c.want)
	}
}

func TestSQLCommand(t *testing.T) {
	g := testbed.Start(t, testbed.Options{
		Config: "lake: {SHOP: overridden-by-the-flag}",
		Lake:   map[string]string{"shop": folderWith(t, "pets.csv", "name,age\nZoë,3\n\"a,b\",\n")},
	})
	sql := func(stdin string, args ...string) testbed.Output {
		return testbed.Run(t, stdin, append([]string{"sql", "--host", g.Hive, "--user", "ann"}, args...)...)
	}
	const pets = "SELECT * FROM shop.pets ORDER BY name"
	wantOutput(t, sql("", "-e", pets), 0, exactly(`+------+------+
| name |  age |
+------+------+
| Zoë  |    3 |
| a,b  | NULL |
+------+------+
`), `^2 rows \(\d+\.\d+ s\)\n$`)
	wantOutput(t, sql("", "--format", "csv", "-e", pets), 0, exactly("name,age\nZoë,3\n\"a,b\",\n"), "^$")
	wantOutput(t, sql("", "--format", "JSON", "-e", "SELECT 1.50 a, 1e10 b, true c, X'00ff' d, DATE '2020-01-02' e, NULL f"), 0,
		exactly("[\n"+`{"a":1.50,"b":1.0E10,"c":true,"d":"00FF","e":"2020-01-02","f":null}`+"\n]\n"), "^$")
	wantOutput(t, sql("", "--format", "csv", "--database", "shop", "--conf", "least=3", "-e", "SET a=b", "-e", "SELECT name, '${a}' a FROM pets WHERE age >= ${least}"), 0,
		"\nname,a\nZoë,b\n$", "^$")
	wantOutput(t, sql("\ufeff-- it's a script;\r\nUSE shop;\r\nCREATE TEMP VIEW v AS SELECT ';' s;\r\nTABLE v", "--format", "csv"), 0, exactly("s\n;\n"), "^$")
	wantOutput(t, sql("SELECT 1 Result WHERE false", "--format", "csv"), 0, exactly("Result\n"), "^$")
	wantOutput(t, sql("SELECT 1 a; SELECT\n(; SELECT 3 c", "--format", "csv"), 1, exactly("a\n1\n"), `^Error: statement 2 of 3: \[PARSE_SYNTAX_ERROR\].*line 2, column 2\)\n\(\n \^\n`)
	wantOutput(t, sql("", "--format", "json", "-e", "SELECT 1 / id FROM range(1)"), 1, "^$", "DIVIDE_BY_ZERO")
	wantOutput(t, sql("", "--database", "shopp", "-e", "SELECT 1"), 1, "^$", "`shop`")

	if got := sql("", "--format", "csv", "-e", "SELECT id FROM range(25000)"); strings.Count(got.Stdout, "\n") != 25001 {
		t.Errorf("a result of several batches has %d lines; %s", strings.Count(got.Stdout, "\n"), got.Stderr)
	}
	testbed.Await(t, "every session to close", func() bool { return len(g.Sessions(t)) == 0 })
}

func TestListCommands(t *testing.T) {
	g := testbed.Start(t, testbed.Options{Config: "engine: {spares: 0}"})
	list := func(command, format string) testbed.Output {
		return testbed.Run(t, "", command, "--host", g.HTTP, "--format", format)
	}
	wantOutput(t, list("engines", "json"), 0, exactly("[]\n"), "^$")
	g.Connect(t, hiveclient.Config{User: "b\x1b[2Job"})
	if _, _, err := g.Connect(t, hiveclient.Config{User: "ann"}).Query(t.Context(), "SELECT * FROM range(1)"); err != nil {
		t.Fatal(err)
	}
	children, err := g.Children()
	if err != nil || len(children) != 1 {
		t.Fatal(children, err)
	}
	wantOutput(t, list("engines", "table"), 0, fmt.Sprintf(`\| USER/ann/default \| %d +\| idle `, children[0]), "^$")
	wantOutput(t, list("sessions", "table"), 0, `(?s)\| b\\u001b\[2Job \|.*\| ann +\| 127.0.0.1 \| default +\| USER/ann/default `, "^$")
	wantOutput(t, list("sessions", "csv"), 0, "^SESSION,USER,.*\n.*\n.*,ann,", "^$")
	var sessions []rest.Session
	if err := json.Unmarshal([]byte(list("sessions", "json").Stdout), &sessions); err != nil || len(sessions) != 2 || sessions[1].EngineID != fmt.Sprint(children[0]) {
		t.Errorf("%+v, %v", sessions, err)
	}

	wantOutput(t, testbed.Run(t, "", "engines", "--host", g.Hive), 1, "^$", "is that the HTTP port")
	wantOutput(t, testbed.Run(t, "", "sql", "--host", g.GRPC), 1, "^$", "is that the HiveServer2 port")
}

func TestCommandsSayWhenNothingListens(t *testing.T) {
	// One end of a connection holds a port that no other test can take, and nothing listens on.
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	defer listener.Close()
	conn, err := net.Dial("tcp", listener.Addr().String())
	if err != nil {
		t.Fatal(err)
	}
	defer conn.Close()
	for _, command := range []string{"sql", "sessions"} {
		wantOutput(t, testbed.Run(t, "", command, "--host", conn.LocalAddr().String()), 1, "^$", "nothing listens on .*inari serve")
	}
}

func TestDemo(t *testing.T) {
	g := testbed.Start(t, testbed.Options{Command: "demo"})
	testbed.Await(t, "the demo to finish speaking", func() bool { return strings.Contains(g.Log(), "Ctrl-C stops") || strings.Contains(g.Log(), "Error:") })
	for _, want := range []string{"| MIDDLE EAST |", "5 rows", " sql --host " + g.Hive + "\n", "jdbc:hive2://" + g.Hive + "/default", "jdbc:hive2://" + g.HTTP + "/default;transportMode=http"} {
		if !strings.Contains(g.Log(), want) {
			t.Errorf("the demo did not print %q", want)
		}
	}
	wantOutput(t, testbed.Run(t, "", "sql", "--host", g.Hive, "--format", "csv", "-e", "SELECT count(*) n FROM orders"), 0, exactly("n\n15000\n"), "^$")
}

// Allocations stand for time, which a busy machine would blur.
func TestStartingParsesNoDefinitions(t *testing.T) {
	cmd := testbed.Command(t, "version")
	cmd.Env = append(cmd.Env, "GODEBUG=inittrace=1")
	trace, err := cmd.CombinedOutput()
	inits := regexp.MustCompile(`init (\S+) .* (\d+) allocs`).FindAllStringSubmatch(string(trace), -1)
	if err != nil || len(inits) == 0 {
		t.Fatalf("%v: %s", err, trace)
	}
	for _, m := range inits {
		if len(m[2]) > len("99999") {
			t.Errorf("%s allocates %s times as every process starts", m[1], m[2])
		}
	}
}
