//go:build interop

package hiveclients

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/inari/inari/internal/testbed"
	"github.com/inari/inari/interop/peers"
	"github.com/inari/inari/interop/stockclient"
)

// beeline prepares a run of a script, in a home of its own.
func beeline(t *testing.T, url, script string, options ...string) *exec.Cmd {
	home := t.TempDir()
	path := filepath.Join(home, "script.sql")
	if err := os.WriteFile(path, []byte(script), 0o600); err != nil {
		t.Fatal(err)
	}
	cmd, err := peers.Spark(t.Context(), "beeline", append([]string{"-u", url, "-n", "ann", "--outputformat=csv2", "-f", path}, options...)...)
	if err != nil {
		t.Fatal(err)
	}
	cmd.Env = append(cmd.Env, "SPARK_BEELINE_OPTS="+peers.QuickJVM+" -Duser.home="+home)
	return cmd
}

func wantAll(t *testing.T, output string, texts ...string) {
	t.Helper()
	for _, text := range texts {
		if !strings.Contains(output, text) {
			t.Errorf("beeline did not print %q", text)
		}
	}
	if t.Failed() {
		t.Log(output)
	}
}

func passScript(t *testing.T, url string) {
	const script = `-- A script as people keep them.
SELECT name, price, added
FROM items WHERE id = ${wanted};
SHOW TABLES;
DESCRIBE items;
!tables
!columns sales
SET spark.sql.session.timeZone=Asia/Tokyo;
SELECT instant, wall FROM kinds WHERE flag;
SET -v;
`
	wantAll(t, stockclient.Succeed(t, beeline(t, url, script, "--hivevar", "wanted=2"), nil),
		"Connected to: Spark SQL (version 4.1.2)",
		"name,price,added\ncafé 中文 😀,20.00,1999-12-31\n",
		"namespace,tableName,isTemporary\nshop,items,false\nshop,kinds,false\nshop,sales,false\n",
		"id,int,NULL\n",
		",shop,kinds,TABLE,",
		",shop,sales,amount,-5,BIGINT,",
		"2024-01-02 12:04:05.12,2024-01-02 03:04:05.12\n",
		"key,value,meaning,Since version\n")
}

func TestBeeline(t *testing.T) {
	g := start(t)
	for name, url := range map[string]string{"binary": g.binaryURL(), "HTTP": g.httpURL()} {
		t.Run(name, func(t *testing.T) { passScript(t, url) })
	}

	t.Run("a failure stops the script", func(t *testing.T) {
		output, err := stockclient.Run(t, beeline(t, g.binaryURL(), "SELECT * FROM itemz;\nSELECT 6 * 7 AS answer;\n"), nil)
		if err == nil || strings.Contains(output, "answer\n42") {
			t.Error("beeline went on")
		}
		wantAll(t, output, "[TABLE_OR_VIEW_NOT_FOUND]", "items", "state=42P01")
	})
}

func TestBeelineShowsTheProgressOfASlowStatement(t *testing.T) {
	g := testbed.Start(t, testbed.Options{Config: "session: {query_timeout: 3s}"})
	output, err := stockclient.Run(t, beeline(t, "jdbc:hive2://"+g.Hive, "SELECT sum(id % 7) FROM range(10000000000000);\n"), nil)
	if err == nil {
		t.Error("the statement did not time out")
	}
	wantAll(t, output, "INFO  : Engine USER/ann/default is ready", "PERCENT", "ELAPSED TIME", "timed out")
}
