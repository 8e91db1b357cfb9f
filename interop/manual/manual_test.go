//go:build interop

// Package manual runs the examples in the README and in docs, as they are written.
package manual

import (
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"syscall"
	"testing"

	"go.yaml.in/yaml/v3"

	"github.com/inari/inari/internal/config"
	"github.com/inari/inari/internal/testbed"
	"github.com/inari/inari/interop/peers"
	"github.com/inari/inari/interop/stockclient"
)

type block struct{ page, language, text string }

var fenced = regexp.MustCompile("(?ms)^```(\\w+)\n(.*?)^```$")

func pages() []string {
	all, _ := filepath.Glob("../../docs/*.md") // the pattern is valid
	return append(all, "../../README.md")
}

func read(t *testing.T, path string) string {
	text, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	return string(text)
}

func blocksOf(t *testing.T, paths ...string) (blocks []block) {
	for _, path := range paths {
		for _, m := range fenced.FindAllStringSubmatch(read(t, path), -1) {
			blocks = append(blocks, block{filepath.Base(path), m[1], m[2]})
		}
	}
	return blocks
}

// needsMore holds what marks an example that needs another machine, a peer, or a table's own past. Other tests do as those do.
var needsMore = []string{"gateway:", "spark-sql", "go test", "VERSION AS OF", "beeline"}

// The examples name the usual ports, so this test takes those, and its pages go one at a time.
func TestExamplesRun(t *testing.T) {
	program, err := testbed.Program()
	if err != nil {
		t.Fatal(err)
	}
	root, _ := filepath.Abs("../..") // the test has read files by the same path
	for page, printed := range map[string][]string{
		"clients": {"[('pen',)]", "[(2,)]"}, "flight": {"pen"}, "rest": {`"pen"`, `"state":"finished"`}, "monitoring": {`inari_sessions{protocol="hive"}`},
		"endpoints": {"16\n", "7"}, "functions": {"hello!\n"}, "iceberg-rest": {"pyarrow.Table"},
		"grants": nil, "sessions": nil, "statements": nil, "warehouse": nil, "writing": nil,
	} {
		t.Run(page, func(t *testing.T) {
			g := testbed.Start(t, testbed.Options{
				Config: "ports: {hive: 10009, http: 10099, grpc: 10020}", Lake: map[string]string{"social": root + "/examples/reach/lake"},
			})
			defer g.Kill() // a worker of the examples' would be waited for
			var output string
			run := func(cmd *exec.Cmd, err error) {
				if err == nil {
					cmd.Dir, cmd.Env = root, append(cmd.Environ(), "PATH="+filepath.Dir(program)+":"+os.Getenv("PATH"), "HOME="+g.Dir)
				}
				output += stockclient.Succeed(t, cmd, err)
			}
			sql := func(text string) { run(exec.Command(program, "sql", "-e", text), nil) }
			sql(read(t, "testdata/tables.sql"))
			if page == "warehouse" {
				sql("CREATE DATABASE mart; CREATE TABLE mart.sales AS SELECT 1 AS id")
			}
			var python string
			for _, b := range blocksOf(t, "../../docs/"+page+".md") {
				switch {
				case slices.ContainsFunc(needsMore, func(mark string) bool { return strings.Contains(b.text, mark) }):
				case b.language == "sql":
					sql(b.text)
				case b.language == "python":
					python += b.text
				case b.language == "sh":
					run(exec.Command("sh", "-ec", withoutServers(t, root, b.text)), nil)
				}
			}
			if python != "" {
				run(peers.Python(t.Context(), "-c", "import pandas; frame = pandas.DataFrame({'price': [1.5]})\n"+python))
			}
			for _, want := range printed {
				if !strings.Contains(output, want) {
					t.Errorf("want %q in:\n%s", want, output)
				}
			}
		})
	}
}

// withoutServers leaves out the gateway, which is running, and starts a script's workers until the test ends.
func withoutServers(t *testing.T, root, script string) (rest string) {
	for line := range strings.Lines(script) {
		if example, ok := strings.CutPrefix(strings.TrimSuffix(line, " &\n"), "go run "); ok {
			program := filepath.Join(t.TempDir(), "worker")
			stockclient.Succeed(t, exec.Command("go", "build", "-C", root, "-o", program, example), nil)
			worker := exec.Command(program)
			if err := worker.Start(); err != nil {
				t.Fatal(err)
			}
			t.Cleanup(func() { _, _ = worker.Process.Signal(syscall.SIGKILL), worker.Wait() })
		} else if !strings.HasPrefix(line, "inari serve") {
			rest += line
		}
	}
	return rest
}

var command = regexp.MustCompile(`(?m)^(?:\./)?inari ([^#<>&"\n]*)`)

// TestCommandsAreUnderstood covers the examples that name other machines too.
func TestCommandsAreUnderstood(t *testing.T) {
	checked := 0
	for _, b := range blocksOf(t, pages()...) {
		for _, m := range command.FindAllStringSubmatch(b.text, -1) {
			words := strings.Fields(m[1])
			if out := testbed.Run(t, "", append(words, "", "--help")...); out.Status != 0 || !strings.Contains(out.Stdout, "inari "+words[0]) {
				t.Errorf("%s: %s: %s", b.page, m[0], out.Stderr)
			}
			checked++
		}
	}
	if checked == 0 {
		t.Error("found no commands")
	}
}

func TestSettingsLoad(t *testing.T) {
	var manifest struct{ Data map[string]string }
	if err := yaml.Unmarshal([]byte(read(t, "../../deploy/kubernetes.yaml")), &manifest); err != nil || manifest.Data["inari.yaml"] == "" {
		t.Fatal("the Kubernetes example has no settings:", err)
	}
	for _, b := range append(blocksOf(t, pages()...), block{"kubernetes.yaml", "yaml", manifest.Data["inari.yaml"]}) {
		if c := config.Default(); b.language == "yaml" && b.page != "dbt.md" && b.page != "function-access.md" { // those are dbt's and Storm's
			if err := c.Parse(b.page, []byte(b.text)); err != nil {
				t.Error(err)
			}
		}
	}
}

var (
	link    = regexp.MustCompile(`\]\(([^):#]*)(?:#([^)]*))?\)`)
	heading = regexp.MustCompile(`(?m)^#+ (.*)`)
	noise   = regexp.MustCompile(`[^\w\- ]`)
)

func TestLinksLeadSomewhere(t *testing.T) {
	for _, page := range pages() {
		for _, m := range link.FindAllStringSubmatch(read(t, page), -1) {
			target := page
			if m[1] != "" {
				target = filepath.Join(filepath.Dir(page), m[1])
			}
			text, err := os.ReadFile(target)
			if _, missing := os.Stat(target); missing != nil || m[2] != "" && !slices.ContainsFunc(heading.FindAllSubmatch(text, -1), func(h [][]byte) bool {
				return strings.ReplaceAll(noise.ReplaceAllString(strings.ToLower(string(h[1])), ""), " ", "-") == m[2]
			}) {
				t.Errorf("%s: %s: %v", page, m[0], err)
			}
		}
	}
}
