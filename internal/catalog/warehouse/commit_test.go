package warehouse

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/apache/iceberg-go/table"

	"github.com/inari/inari/internal/catalog"
	"github.com/inari/inari/internal/sql/duckgen"
	"github.com/inari/inari/internal/sql/source"
	"github.com/inari/inari/internal/sql/sqlerr"
	"github.com/inari/inari/internal/store"
)

// hookedStore lets a test act around each change of a pointer.
type hookedStore struct {
	Store
	around func(location string, change func() error) error
}

func (s hookedStore) Create(ctx context.Context, e store.Entry) error {
	return s.around(e.Value, func() error { return s.Store.Create(ctx, e) })
}

func (s hookedStore) Swap(ctx context.Context, old store.Entry, value string) error {
	return s.around(value, func() error { return s.Store.Swap(ctx, old, value) })
}

// The disk here keeps a file only if it was flushed, and a name only if its folder was
// flushed while it had that name.
func TestEverythingIsOnDiskBeforeThePointerMoves(t *testing.T) {
	f := newFixture(t)
	var mu sync.Mutex
	flushed, named := map[string]bool{}, map[string]bool{}
	f.fsync = func(file *os.File) error {
		names, _ := file.Readdirnames(0)
		mu.Lock()
		defer mu.Unlock()
		flushed[file.Name()] = true
		for _, name := range names {
			named[filepath.Join(file.Name(), name)] = true
		}
		return nil
	}
	checked := map[fileKind]bool{}
	f.store = hookedStore{f.store, func(location string, change func() error) error {
		meta, err := f.readMetadata(location)
		f.must(err)
		files, err := f.reachable(f.ctx, &state{location: location, meta: meta})
		f.must(err)
		for path, kind := range files {
			if checked[kind] = true; !flushed[path] {
				t.Errorf("%s was not flushed", path)
			}
			for ; path != f.root; path = filepath.Dir(path) {
				if !named[path] {
					t.Errorf("the name of %s was not flushed", path)
				}
			}
		}
		return change()
	}}
	f.create(idKind(by(source.Identity, 0, "kind")), "")
	f.insert("VALUES (1, 'a'), (2, 'b')")
	f.must(f.write(f.table(), catalog.Change{Mode: catalog.OverwritePartitions}, "VALUES (3, 'a')"))
	f.must(f.alter(catalog.RenameColumn{Path: []string{"id"}, Name: "n"}))
	f.must(f.tryCreate(idKind(), true, "VALUES (4, 'd')"))
	f.must(f.Drop(f.ctx, "default", "t"))
	f.create(idKind(), "VALUES (5, 'e')")
	if len(checked) != 4 {
		t.Errorf("checked only the kinds %v", checked)
	}
}

func TestFailedWritesLeaveNoTrace(t *testing.T) {
	broken := errors.New("the disk is full")
	failFlush := func(suffix string) func(*fixture, catalog.Write) {
		return func(f *fixture, _ catalog.Write) {
			f.fsync = func(file *os.File) error {
				if strings.HasSuffix(file.Name(), suffix) {
					return broken
				}
				return nil
			}
		}
	}
	stagedFile := func(w catalog.Write) string { return filepath.Join(localPath(w.Target().Folder), "data_0.parquet") }
	faults := map[string]func(*fixture, catalog.Write){
		"aborted":          func(_ *fixture, w catalog.Write) { w.Abort() },
		"data unflushed":   failFlush(".parquet"),
		"list unflushed":   failFlush(".avro"),
		"folder unflushed": failFlush("/metadata"),
		"file lost":        func(f *fixture, w catalog.Write) { f.must(os.Remove(stagedFile(w))) },
		"file cut short":   func(f *fixture, w catalog.Write) { f.must(os.Truncate(stagedFile(w), 100)) },
		"cancelled": func(f *fixture, _ catalog.Write) {
			var cancel func()
			f.ctx, cancel = context.WithCancel(f.ctx)
			cancel()
		},
		"store down": func(f *fixture, _ catalog.Write) {
			f.store = hookedStore{f.store, func(string, func() error) error { return broken }}
		},
	}
	f := newFixture(t)
	f.create(idKind(), "VALUES (1, 'a')")
	before := f.onDisk()
	for name, fault := range faults {
		for _, table := range []string{"append", "t", "new"} {
			node := f.otherNode()
			w, err := node.Begin(f.ctx, node.table())
			if table != "append" {
				w, err = node.Create(f.ctx, "default", table, idKind(), true)
			}
			f.must(err)
			rows, err := node.stage(w, "VALUES (2, 'b')")
			f.must(err)
			fault(node, w)
			if _, err := w.Commit(node.ctx, catalog.Change{Rows: rows}); err == nil {
				t.Errorf("%s, %s: committed", name, table)
			}
			if after := f.onDisk(); !slices.Equal(before, after) {
				t.Fatalf("%s, %s: left %v", name, table, after)
			}
		}
	}
	if f.write(f.table(), catalog.Change{}, "SELECT i, CASE WHEN i = 300000 THEN error('late') END FROM range(400000) AS r(i)") == nil {
		t.Error("a failed query was committed")
	}
	if after := f.onDisk(); !slices.Equal(before, after) {
		t.Errorf("a failed query left %v", after)
	}
	f.wantRows("1|a")
}

func TestAnEngineThatCannotWriteSaysSo(t *testing.T) {
	f := newFixture(t)
	f.must(os.Remove(f.StagingFolder()))
	f.wantError(f.tryCreate(idKind(), false, "VALUES (1, 'a')"), writeFailed, "_staging")
}

func TestFilesAreKeptWhenTheOutcomeIsUnknown(t *testing.T) {
	f := newFixture(t)
	f.store = hookedStore{f.store, func(_ string, change func() error) error { return errors.Join(change(), store.ErrUnknownOutcome) }}
	f.wantError(f.tryCreate(idKind(), false, "VALUES (1, 'a')"), unknownOutcome, "may or may not")
	f.wantError(f.write(f.table(), catalog.Change{}, "VALUES (2, 'b')"), unknownOutcome, "may or may not")
	f.wantRows("1|a; 2|b")
}

func TestALostRaceIsRetriedAndLeavesNothingOver(t *testing.T) {
	f := newFixture(t)
	f.create(idKind(), "")
	other, losses := f.otherNode(), 0
	f.store = hookedStore{f.store, func(_ string, change func() error) error {
		if losses++; losses <= 3 {
			other.insert(fmt.Sprintf("VALUES (%d, 'other')", losses))
		}
		return change()
	}}
	f.insert("VALUES (4, 'ours')")
	f.wantRows("1|other; 2|other; 3|other; 4|ours")
	f.wantNoOrphans()
}

// The other node commits inside each attempt of this one, unless it is made to wait.
func TestAWriterThatKeepsLosingIsLetThrough(t *testing.T) {
	f := newFixture(t)
	f.create(idKind(), "")
	other, attempts := f.otherNode(), 0
	change := func(ctx context.Context) error {
		_, err := other.update(ctx, tableName{"default", "t"}, func(base *state, _ *draft) (table.Metadata, error) { return base.meta, nil })
		return err
	}
	f.store = hookedStore{f.store, func(_ string, swap func() error) error {
		if attempts++; attempts <= lossesBorne {
			f.must(change(f.ctx))
			return swap()
		}
		ctx, cancel := context.WithTimeout(f.ctx, 200*time.Millisecond)
		defer cancel()
		if change(ctx) == nil {
			return errors.New("the other node did not wait")
		}
		return swap()
	}}
	f.insert("VALUES (1, 'slow')")
	f.wantRows("1|slow")

	now, err := f.load(f.ctx, tableName{"default", "t"})
	f.must(err)
	mark := localPath(metadataLocation(now.meta, precedenceFile))
	if _, err := os.Stat(mark); err == nil {
		t.Error("the others are still asked to wait")
	}
	f.must(os.WriteFile(mark, nil, 0o600)) // as a node that died would leave it
	other.insert("VALUES (2, 'later')")
	if _, err := os.Stat(mark); err == nil {
		t.Error("every later commit would wait too")
	}
}

func TestRacingWritersLoseNothing(t *testing.T) {
	const writers, each = 4, 4
	f := newFixture(t)
	f.create(idKind(), "VALUES (0, 'counter')")
	nodes := []*fixture{f, f.otherNode()}
	counter := where(1, source.Equal, "counter")
	want := []string{fmt.Sprintf("%d|counter", writers*each)}
	var group sync.WaitGroup
	for writer := range writers {
		node := nodes[writer%len(nodes)]
		attempt := func(statement func(*source.Table) error) error {
			table, err := node.Table(f.ctx, "default", "t")
			if err != nil {
				return err
			}
			return statement(table)
		}
		increment := func(table *source.Table) error {
			table = table.Prune(counter)
			return node.write(table, catalog.Change{Mode: catalog.Rewrite, Filter: counter, Files: urlsOf(table)},
				"SELECT id + 1, kind FROM ("+duckgen.Scan(table)+") AS t(id, kind)")
		}
		for i := range each {
			want = append(want, fmt.Sprintf("%d|w%d", i, writer))
		}
		group.Go(func() {
			for i := range each {
				if err := attempt(func(table *source.Table) error {
					return node.write(table, catalog.Change{}, fmt.Sprintf("VALUES (%d, 'w%d')", i, writer))
				}); err != nil {
					t.Errorf("append: %v", err)
				}
				err := attempt(increment)
				for catalog.Conflict.Has(err) {
					err = attempt(increment)
				}
				if err != nil {
					t.Errorf("update: %v", err)
				}
			}
		})
	}
	group.Wait()
	slices.Sort(want)
	f.wantRows(strings.Join(want, "; "))
}

func TestConflicts(t *testing.T) {
	kindA := where(1, source.Equal, "a")
	fileOfA := func(t *source.Table) []string { return urlsOf(t.Prune(kindA)) }
	statements := map[string]func(f *fixture, t *source.Table) error{
		"append a": func(f *fixture, t *source.Table) error { return f.write(t, catalog.Change{}, "VALUES (8, 'a')") },
		"append b": func(f *fixture, t *source.Table) error { return f.write(t, catalog.Change{}, "VALUES (9, 'b')") },
		"delete": func(f *fixture, t *source.Table) error {
			return f.write(t, catalog.Change{Mode: catalog.Rewrite, Filter: kindA, Files: fileOfA(t)}, "")
		},
		"merge": func(f *fixture, t *source.Table) error { // that only inserts
			return f.write(t, catalog.Change{Mode: catalog.Rewrite, Filter: kindA}, "VALUES (7, 'a')")
		},
		"overwrite": func(f *fixture, t *source.Table) error {
			return f.write(t, catalog.Change{Mode: catalog.Overwrite, Filter: kindA}, "VALUES (6, 'a')")
		},
		"dynamic": func(f *fixture, t *source.Table) error {
			return f.write(t, catalog.Change{Mode: catalog.OverwritePartitions}, "VALUES (5, 'a')")
		},
		"reading overwrite": func(f *fixture, t *source.Table) error {
			return f.write(t, catalog.Change{Mode: catalog.Overwrite, Filter: kindA, ReadsTable: true}, "VALUES (6, 'a')")
		},
		"reading dynamic": func(f *fixture, t *source.Table) error {
			return f.write(t, catalog.Change{Mode: catalog.OverwritePartitions, ReadsTable: true}, "VALUES (5, 'a')")
		},
		"compact": func(f *fixture, t *source.Table) error {
			return f.write(t, catalog.Change{Mode: catalog.Compact, Files: fileOfA(t)}, duckgen.Scan(t.Prune(kindA)))
		},
		"position delete": func(f *fixture, t *source.Table) error {
			f.deletePositions(t.Prune(kindA).Files[0].URL, 0)
			return nil
		},
		"drop column": func(f *fixture, _ *source.Table) error { return f.alter(catalog.DropColumn{Path: []string{"id"}}) },
		"repartition": func(f *fixture, _ *source.Table) error { return f.repartition() },
		"set property": func(f *fixture, _ *source.Table) error {
			return f.alter(catalog.SetProperties{Set: map[string]string{"k": "v"}})
		},
		"drop": func(f *fixture, _ *source.Table) error { return f.Drop(f.ctx, "default", "t") },
		"drop and create": func(f *fixture, t *source.Table) error {
			return errors.Join(f.Drop(f.ctx, "default", "t"), f.tryCreate(t.Managed.Definition, false, ""))
		},
	}
	for _, c := range []struct{ ours, theirs, want string }{ // no rows means a conflict
		{"append a", "delete", "3|b; 8|a"},
		{"append a", "set property", "1|a; 2|a; 3|b; 8|a"},
		{"append a", "drop column", ""},
		{"append a", "repartition", ""},
		{"append a", "drop", ""},
		{"append a", "drop and create", ""},
		{"delete", "append b", "3|b; 9|b"},
		{"delete", "append a", ""},
		{"delete", "delete", ""},
		{"delete", "compact", ""},
		{"delete", "position delete", ""},
		{"merge", "merge", ""},
		{"merge", "delete", ""},
		{"overwrite", "append b", "3|b; 6|a; 9|b"},
		{"overwrite", "append a", ""},
		{"dynamic", "append b", "3|b; 5|a; 9|b"},
		{"dynamic", "append a", ""},
		{"reading overwrite", "append b", ""},
		{"reading overwrite", "set property", "3|b; 6|a"},
		{"reading dynamic", "append b", ""},
		{"compact", "append a", "1|a; 2|a; 3|b; 8|a"},
		{"compact", "delete", ""},
		{"compact", "position delete", ""},
	} {
		t.Run(c.ours+" after "+c.theirs, func(t *testing.T) {
			f := newFixture(t)
			f.create(idKind(by(source.Identity, 0, "kind")), "VALUES (1, 'a'), (2, 'a'), (3, 'b')")
			read := f.table()
			f.must(statements[c.theirs](f.otherNode(), read))
			before := f.onDisk()
			err := statements[c.ours](f, read)
			if c.want != "" {
				f.must(err)
				f.wantRows(c.want)
				return
			}
			f.wantError(err, catalog.Conflict, "run it again")
			if after := f.onDisk(); !slices.Equal(before, after) {
				t.Errorf("left %v", after)
			}
		})
	}
}

func TestRacingCreations(t *testing.T) {
	f := newFixture(t)
	begin := func(replace bool) catalog.Write {
		w, err := f.Create(f.ctx, "default", "t", idKind(), replace)
		f.must(err)
		return w
	}
	plain, replacing := begin(false), begin(true)
	if tables, _ := f.Tables(f.ctx, "default"); len(tables) > 0 {
		t.Errorf("%v can be seen before the commit", tables)
	}
	f.create(idKind(), "VALUES (1, 'a')")
	f.wantError(f.finish(plain, catalog.Change{}, "VALUES (2, 'b')"), catalog.TableExists, "`t`")
	f.wantError(f.finish(replacing, catalog.Change{}, "VALUES (2, 'b')"), catalog.Conflict, "created it")
	replacing = begin(true)
	f.insert("VALUES (3, 'c')")
	f.wantError(f.finish(replacing, catalog.Change{}, "VALUES (2, 'b')"), catalog.Conflict, "changed it")
	f.wantRows("1|a; 3|c")
}

func TestDatabasesAndNames(t *testing.T) {
	f := newFixture(t)
	f.create(idKind(), "VALUES (1, 'a')")
	_, err := f.Create(f.ctx, "../x", "t", idKind(), false)
	f.wantError(err, sqlerr.SchemaNotFound, "`../x`")
	f.wantError(f.Rename(f.ctx, "default", "t", "../x", "t"), sqlerr.SchemaNotFound, "`../x`")
	f.must(f.CreateDatabase(f.ctx, "../x", map[string]string{"a": "1", "b": "2"}))
	f.wantError(f.CreateDatabase(f.ctx, "../x", nil), catalog.SchemaExists, "`../x`")
	f.must(f.AlterDatabase(f.ctx, "../x", map[string]string{"c": "3"}, []string{"a"}))
	if got, err := f.DatabaseProperties(f.ctx, "../x"); fmt.Sprint(got) != "map[b:2 c:3]" {
		t.Errorf("properties: %v, %v", got, err)
	}
	w, err := f.Create(f.ctx, "../x", "../../"+strings.Repeat("é", 300), idKind(), false)
	f.must(err)
	f.must(f.finish(w, catalog.Change{}, "VALUES (2, 'b')"))

	f.must(f.store.Create(f.ctx, store.Entry{Database: "default", Name: "v", Kind: store.View, Value: "{}"}))
	_, err = f.Create(f.ctx, "default", "v", idKind(), true)
	f.wantError(err, catalog.TableExists, "`v`")
	f.wantError(f.Rename(f.ctx, "default", "t", "default", "v"), catalog.TableExists, "`v`")
	f.wantError(f.Drop(f.ctx, "default", "v"), sqlerr.TableNotFound, "`v`")
	if tables, err := f.Tables(f.ctx, "default"); !slices.Equal(tables, []string{"t"}) {
		t.Errorf("tables: %v, %v", tables, err)
	}
	f.wantError(f.DropDatabase(f.ctx, "../x", false), catalog.SchemaNotEmpty, "CASCADE")
	f.must(f.DropDatabase(f.ctx, "../x", true))
}
