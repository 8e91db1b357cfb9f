package store

import (
	"bytes"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"go.uber.org/goleak"
)

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

func open(t *testing.T, path string) *Store {
	t.Helper()
	s, err := Open(t.Context(), path)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { s.Close() })
	return s
}

func TestTheFileIsPrivateAndCommitsAreSynced(t *testing.T) {
	path := filepath.Join(t.TempDir(), "a b?c#%é.db")
	s := open(t, path)
	for pragma, want := range map[string]string{"journal_mode": "wal", "synchronous": "2"} {
		var got string
		if err := s.db.QueryRow("PRAGMA " + pragma).Scan(&got); err != nil || got != want {
			t.Errorf("%s is %q, %v; want %q", pragma, got, err, want)
		}
	}
	if info, err := os.Stat(path); err != nil || info.Size() == 0 || info.Mode().Perm() != 0o600 {
		t.Errorf("the file is %v, %v; want it filled and private", info, err)
	}
}

func TestABadURLIsRefusedWithoutItsPassword(t *testing.T) {
	for _, url := range []string{
		"postgres://ann:hush/hush@127.0.0.1/db",
		"postgres://ann:1/hush@127.0.0.1/db",
		"postgres://ann:a@hush@127.0.0.1/db",
		"postgres://ann:1?hush@127.0.0.1/db",
		"postgres://ann:1#hush@127.0.0.1/db",
		"postgres://ann:hush%zz@127.0.0.1/db",
		"postgres://ann:hush/db",
		"postgresql://127.0.0.1/db?password=hush&sslmode=maybe",
	} {
		if _, err := parsePostgres(url); err == nil || strings.Contains(err.Error(), "hush") {
			t.Errorf("%s: %v", url, err)
		}
	}
	if c, err := parsePostgres("postgres://ann:a%40%2F%3F%23%25@127.0.0.1/db"); err != nil || c.Password != "a@/?#%" {
		t.Errorf("an escaped password gave %v", err)
	}
}

func TestAFileThatCannotBeUsedIsRefusedUntouched(t *testing.T) {
	dir := t.TempDir()
	newer, text := filepath.Join(dir, "newer.db"), filepath.Join(dir, "notes.txt")
	s := open(t, newer)
	if _, err := s.db.Exec(`INSERT INTO inari_versions (version_id, is_applied) VALUES (9999, true)`); err != nil {
		t.Fatal(err)
	}
	s.Close()
	if err := os.WriteFile(text, bytes.Repeat([]byte("not a database\n"), 100), 0o600); err != nil {
		t.Fatal(err)
	}
	for path, cause := range map[string]string{
		newer:                                "a newer release of Inari wrote it (its version is 9999",
		text:                                 "not a database",
		filepath.Join(dir, "absent", "x.db"): "no such file or directory",
	} {
		before, _ := os.ReadFile(path)
		_, err := Open(t.Context(), path)
		if err == nil || !strings.Contains(err.Error(), cause) || !strings.Contains(err.Error(), path) {
			t.Errorf("open %s: %v; want its path and %q", path, err, cause)
		}
		if after, _ := os.ReadFile(path); !bytes.Equal(before, after) {
			t.Errorf("%s was changed", path)
		}
	}
}
