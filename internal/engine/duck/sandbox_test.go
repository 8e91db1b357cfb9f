package duck

import (
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/inari/inari/internal/engine"
	"github.com/inari/inari/internal/engine/enginetest"
	"github.com/inari/inari/internal/sql/duckgen"
	"github.com/inari/inari/internal/sql/sqlerr"
)

func check(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func writeFile(t testing.TB, path, text string) {
	t.Helper()
	check(t, os.MkdirAll(filepath.Dir(path), 0o755))
	check(t, os.WriteFile(path, []byte(text), 0o644))
}

func readText(path string) string { return "SELECT content FROM read_text(" + duckgen.Text(path) + ")" }

func copyTo(path string) string {
	return "COPY (SELECT 1) TO " + duckgen.Text(path) + " (FORMAT csv, USE_TMP_FILE false)"
}

// tempDirs lists the engines' folders under root.
func tempDirs(root string) []string {
	dirs, _ := filepath.Glob(filepath.Join(root, tempPrefix+"*"))
	return dirs
}

func TestAnEngineReachesOnlyItsFolders(t *testing.T) {
	root := t.TempDir()
	lake, other, temp := filepath.Join(root, "lake"), filepath.Join(root, "lake-other"), filepath.Join(root, "temp")
	writeFile(t, lake+"/a", "open")
	writeFile(t, other+"/a", "private")
	check(t, os.Symlink(other+"/a", lake+"/link"))
	launcher := newLauncher(t, Config{ReadDirs: []string{lake}, TempDir: temp})
	launchWith(t, launcher)
	neighbour := tempDirs(temp)[0]
	writeFile(t, neighbour+"/spill", "private")
	e := launchWith(t, launcher)

	writeFile(t, lake+"/later/b", "new")
	if got := values(t, e, readText(lake+"/a")+" UNION ALL "+readText(lake+"/later/b")); !slices.Equal(got, []string{"open", "new"}) {
		t.Errorf("inside: got %q", got)
	}
	for _, sql := range []string{
		readText(other + "/a"), readText(lake + "/../lake-other/a"), readText(lake + "/link"), readText(root + "/*/a"),
		readText("file://" + other + "/a"), readText(neighbour + "/spill"), copyTo(other + "/a"), copyTo(neighbour + "/spill"),
	} {
		if n, err := run(t, e, sql); !sqlerr.ReadFailed.Has(err) {
			t.Errorf("%s: got %d rows, %v", sql, n, err)
		}
	}
}

func TestAStatementLeavesNothingForTheNext(t *testing.T) {
	e := launch(t, Config{})
	const state = `SELECT lower('A'), getvariable('v'), current_setting('memory_limit'), (SELECT count(*) FROM duckdb_databases()),
		(SELECT count(*) FROM duckdb_tables()), (SELECT count(*) FROM duckdb_secrets())`
	before := values(t, e, state)
	for _, sql := range []string{
		"SET memory_limit = '1TB'", "SET VARIABLE v = 1", "ATTACH ':memory:' AS mine", "CREATE TEMP TABLE t AS SELECT 1",
		"CREATE MACRO lower(s) AS 'x'", "CREATE SECRET s (TYPE http, BEARER_TOKEN 'x')", "BEGIN",
		"SELECT 1; SET VARIABLE v = 1", "SET VARIABLE v = 1; SELECT 1", "EXPLAIN ANALYZE SET VARIABLE v = 1", "SELECT 1\x00 + 1",
		"SELECT '\xff'",
	} {
		for _, fewRows := range []bool{false, true} {
			if _, err := enginetest.Drain(e.Execute(t.Context(), engine.Statement{SQL: sql, FewRows: fewRows})); err == nil {
				t.Errorf("%q was run", sql)
			}
		}
	}
	if after := values(t, e, state); !slices.Equal(before, after) {
		t.Errorf("the state went from %q to %q", before, after)
	}
}

func TestSettingsAreLocked(t *testing.T) {
	db, err := openLocked(spec{TempDir: t.TempDir()})
	check(t, err)
	defer db.close()
	for _, sql := range []string{
		"SET enable_external_access = true", "SET lock_configuration = false", "RESET allowed_directories",
		"SET allowed_configs = []", "SET autoinstall_known_extensions = true", "SET temp_directory = ''",
	} {
		if err := db.exec(t.Context(), sql); err == nil || !strings.Contains(err.Error(), "locked") {
			t.Errorf("%s: got %v", sql, err)
		}
	}
}

func TestAFileRewrittenInPlaceIsReadAfresh(t *testing.T) {
	lake := t.TempDir()
	e := launch(t, Config{ReadDirs: []string{lake}})
	for _, text := range []string{"one", "two"} {
		writeFile(t, lake+"/a", text)
		if got := values(t, e, readText(lake+"/a")); got[0] != text {
			t.Errorf("got %q, want %q", got, text)
		}
	}
}

func TestAReplacedFolderOutdatesTheEngine(t *testing.T) {
	lake := filepath.Join(t.TempDir(), "lake")
	launcher := newLauncher(t, Config{ReadDirs: []string{lake}})
	e := launchWith(t, launcher)
	for _, text := range []string{"made after the launch", "moved into place"} {
		_ = os.Rename(lake, lake+".old")
		writeFile(t, lake+"/a", text)
		if _, err := run(t, e, readText(lake+"/a")); !errors.Is(err, engine.ErrStale) {
			t.Errorf("a folder %s: got %v", text, err)
		}
		e = launchWith(t, launcher)
		if got := values(t, e, readText(lake+"/a")); got[0] != text {
			t.Errorf("a new engine read %q, want %q", got, text)
		}
	}
}

func TestTempDirsArePrivateAndGoWithTheirEngines(t *testing.T) {
	root := t.TempDir()
	e := launch(t, Config{TempDir: root})
	own := tempDirs(root)
	if info, err := os.Stat(own[0]); err != nil || info.Mode().Perm() != 0o700 {
		t.Errorf("got %v, %v", info, err)
	}
	writeFile(t, own[0]+"/spill", "")
	writeFile(t, root+"/"+tempPrefix+"left/spill", "")
	writeFile(t, root+"/notes/a", "")

	newLauncher(t, Config{TempDir: root})
	if got := tempDirs(root); !slices.Equal(got, own) {
		t.Errorf("a second gateway left %q, want %q", got, own)
	}
	e.Close()
	if entries, _ := os.ReadDir(root); len(entries) != 1 || entries[0].Name() != "notes" {
		t.Errorf("in the end there is %v, want notes alone", entries)
	}
}
