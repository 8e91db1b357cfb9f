package warehouse

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/apache/iceberg-go/table"

	"github.com/inari/inari/internal/catalog"
	"github.com/inari/inari/internal/sql/source"
	"github.com/inari/inari/internal/sql/sqlerr"
	"github.com/inari/inari/internal/store"
)

// ageFiles makes every file a week old.
func (f *fixture) ageFiles() {
	for _, path := range f.onDisk() {
		if !within(f.droppedFolder(), path) {
			f.must(os.Chtimes(path, time.Time{}, time.Now().Add(-7*24*time.Hour)))
		}
	}
}

func (f *fixture) wantNoOrphans() {
	f.t.Helper()
	f.ageFiles()
	if orphans, err := f.RemoveOrphans(f.ctx, "default", "t", time.Time{}, true); err != nil || len(orphans) > 0 {
		f.t.Errorf("orphans: %v, %v", orphans, err)
	}
}

func (f *fixture) expire(e catalog.Expiry) catalog.Expired {
	f.t.Helper()
	expired, err := f.ExpireSnapshots(f.ctx, "default", "t", e)
	f.must(err)
	return expired
}

func TestCompaction(t *testing.T) {
	f := newFixture(t)
	f.create(idKind(by(source.Identity, 0, "kind")), "VALUES (0, 'a'), (0, 'b'), (0, 'c')")
	f.insert("VALUES (1, 'a'), (1, 'b')", "VALUES (2, 'a')", "VALUES (3, 'a')", "VALUES (4, 'a')")
	read := f.table()
	for want, c := range map[int]catalog.Compaction{
		5: {}, 7: {MinInputFiles: 2}, 8: {All: true}, 2: {MinInputFiles: 2, Filter: where(1, source.Equal, "b")}, 0: {FileSize: read.Files[0].Size},
	} {
		if got := len(f.PlanCompaction(read, c)); got != want {
			t.Errorf("%+v takes %d files, want %d", c, got, want)
		}
	}
	f.wantError(f.write(read, catalog.Change{Mode: catalog.Compact, Files: urlsOf(read)}, "VALUES (0, 'a')"), writeFailed, "1 rows of 8")
	f.compact(catalog.Compaction{})
	f.wantRows(f.rows(read))
	f.wantSummary("total-data-files", "4")
}

func TestExpiryDeletesOnlyWhatNoSnapshotUses(t *testing.T) {
	f := newFixture(t)
	f.create(idKind(), "VALUES (0, 'x')")
	for i := 1; i <= 4; i++ {
		f.must(f.write(f.table(), catalog.Change{Mode: catalog.Overwrite}, fmt.Sprintf("VALUES (%d, 'x')", i)))
	}
	f.insert("VALUES (5, 'x')")
	snapshots := f.table().Managed.Snapshots
	f.setRef("kept", table.TagRef, snapshots[1].ID)
	wantHistory := func(want string) {
		t.Helper()
		f.slots.Purge()
		var history []string
		for _, s := range f.table().Managed.Snapshots {
			past, err := f.TableAt(f.ctx, f.table(), catalog.Moment{Snapshot: s.ID})
			f.must(err)
			history = append(history, strings.ReplaceAll(f.rows(past), "|x", ""))
		}
		if got := strings.Join(history, ", "); got != want {
			t.Errorf("history: got %s, want %s", got, want)
		}
		f.wantNoOrphans()
	}
	f.expire(catalog.Expiry{})
	wantHistory("0, 1, 2, 3, 4, 4; 5")
	_, err := f.ExpireSnapshots(f.ctx, "default", "t", catalog.Expiry{Snapshots: []int64{snapshots[1].ID}})
	f.wantError(err, badArgument, "`kept`")
	if got := f.expire(catalog.Expiry{Snapshots: []int64{snapshots[0].ID}}); got != (catalog.Expired{DataFiles: 1, Manifests: 1, ManifestLists: 1}) {
		t.Errorf("deleted %+v", got)
	}
	soon := time.Now().Add(time.Hour)
	f.expire(catalog.Expiry{OlderThan: soon, RetainLast: 3})
	wantHistory("1, 3, 4, 4; 5")
	f.expire(catalog.Expiry{OlderThan: soon})
	wantHistory("1, 4; 5")
	f.must(f.tryCreate(idKind(), true, "VALUES (6, 'x')"))
	f.expire(catalog.Expiry{OlderThan: soon})
	wantHistory("1, 6")
}

func TestExpiryCommitsBeforeItReadsManifests(t *testing.T) {
	f := newFixture(t)
	f.create(idKind(), "VALUES (0, 'x')")
	f.insert("VALUES (1, 'x')")
	s, err := f.load(f.ctx, tableName{"default", "t"})
	f.must(err)
	oldest, _ := f.ownPath(s.meta, s.meta.Snapshots()[0].ManifestList)
	f.must(os.Truncate(oldest, 1))
	_, err = f.ExpireSnapshots(f.ctx, "default", "t", catalog.Expiry{OlderThan: time.Now().Add(time.Hour)})
	f.wantError(err, sqlerr.ReadFailed, "The snapshots have expired")
	if now := f.table(); len(now.Managed.Snapshots) != 1 || f.rows(now) != "0|x; 1|x" {
		t.Error(now.Managed.Snapshots, f.rows(now))
	}
}

func TestUpkeepLeavesOthersFilesAlone(t *testing.T) {
	f := newFixture(t)
	f.create(idKind(), "")
	outside := filepath.Join(t.TempDir(), "mine.parquet")
	f.must(os.WriteFile(outside, nil, 0o600))
	f.addForeign(foreignFile{query: "SELECT 1", location: outside})
	f.must(f.write(f.table(), catalog.Change{Mode: catalog.Overwrite}, ""))
	f.expire(catalog.Expiry{OlderThan: time.Now().Add(time.Hour)})
	_, err := os.Stat(outside)
	f.must(err)

	twin := versionOf(f.table()).state.entry()
	twin.Name = "twin"
	f.must(f.store.Create(f.ctx, twin))
	_, err = f.RemoveOrphans(f.ctx, "default", "t", time.Time{}, false)
	f.wantError(err, sqlerr.Unsupported, "another table")
	f.must(f.Drop(f.ctx, "default", "twin"))
	f.must(f.sweep(f.ctx, time.Now().Add(2*droppedGrace)))
	f.wantRows("")

	f.must(f.alter(catalog.SetProperties{Set: map[string]string{"gc.enabled": "false"}}))
	_, err = f.ExpireSnapshots(f.ctx, "default", "t", catalog.Expiry{})
	f.wantError(err, sqlerr.Unsupported, "gc.enabled")
	before := f.onDisk()
	f.must(f.Drop(f.ctx, "default", "t"))
	if f.must(f.sweep(f.ctx, time.Now().Add(2*droppedGrace))); !slices.Equal(f.onDisk(), before) {
		t.Errorf("only %v is left", f.onDisk())
	}
}

func TestOrphanRemoval(t *testing.T) {
	f := newFixture(t)
	f.create(idKind(), "VALUES (1, 'a')")
	f.addForeign(foreignFile{query: "SELECT 2 AS id", fieldIDs: "{id: 1}"})
	f.must(f.write(f.table(), catalog.Change{Mode: catalog.Overwrite}, "VALUES (3, 'c')"))
	old, young := f.table().Location+"/data/old.parquet", f.table().Location+"/data/young.parquet"
	f.must(os.WriteFile(localPath(old), nil, 0o600))
	f.ageFiles()
	f.must(os.WriteFile(localPath(young), nil, 0o600))
	before := f.onDisk()
	_, err := f.RemoveOrphans(f.ctx, "default", "t", time.Now(), false)
	f.wantError(err, badArgument, "24 hours")
	for gone, dryRun := range []bool{true, false} {
		orphans, err := f.RemoveOrphans(f.ctx, "default", "t", time.Time{}, dryRun)
		if f.must(err); !slices.Equal(orphans, []string{old}) || len(f.onDisk()) != len(before)-gone {
			t.Errorf("dry run %v: reported %v, left %v", dryRun, orphans, f.onDisk())
		}
	}
}

func TestAWarehouseBehindALink(t *testing.T) {
	target, link := t.TempDir(), filepath.Join(t.TempDir(), "link")
	if err := os.Symlink(target, link); err != nil {
		t.Fatal(err)
	}
	f := openFixture(t, link)
	f.confine(1 << 30)
	f.create(idKind(), "VALUES (1, 'a')")
	path := filepath.Join(localPath(f.table().Location), "linked.parquet")
	f.must(os.Link(localPath(f.table().Files[0].URL), path))
	f.addForeign(foreignFile{query: "SELECT 1", location: strings.Replace(path, link, target, 1)})
	f.must(os.Chtimes(path, time.Time{}, time.Unix(1, 0)))
	f.wantNoOrphans()
	f.wantRows("1|a; 1|a")
}

func TestOldMetadataIsDeletedOnRequest(t *testing.T) {
	f := newFixture(t)
	d := idKind()
	d.Properties = map[string]string{"write.metadata.delete-after-commit.enabled": "true", "write.metadata.previous-versions-max": "1"}
	f.create(d, "")
	f.insert("VALUES (1, 'a')", "VALUES (2, 'b')", "VALUES (3, 'c')")
	f.wantNoOrphans()
	f.wantRows("1|a; 2|b; 3|c")
}

func TestDroppingARenamedTableSparesItsSuccessor(t *testing.T) {
	f := newFixture(t)
	f.create(idKind(), "VALUES (1, 'old')")
	old := f.table()
	f.must(f.Rename(f.ctx, "default", "t", "default", "backup"))
	f.create(idKind(), "VALUES (2, 'new')")
	f.must(f.Drop(f.ctx, "default", "backup"))
	f.must(f.sweep(f.ctx, time.Now()))
	if got := f.rows(old); got != "1|old" {
		t.Errorf("a statement that began before the drop reads %s", got)
	}
	f.must(f.sweep(f.ctx, time.Now().Add(2*droppedGrace)))
	for _, path := range f.onDisk() {
		if !strings.HasPrefix(path, localPath(f.table().Location)) {
			t.Errorf("%s is left", path)
		}
	}
	f.wantRows("2|new")
}

func TestWhatACrashLeavesIsSwept(t *testing.T) {
	f := newFixture(t)
	f.create(idKind(), "VALUES (1, 'a')")
	before := f.onDisk()
	abandoned, err := f.Begin(f.ctx, f.table())
	f.must(err)
	_, err = f.stage(abandoned, "VALUES (2, 'b')")
	f.must(err)
	// A creation that ends without an answer cleans up nothing, like one that is killed.
	f.store = hookedStore{f.store, func(string, func() error) error { return store.ErrUnknownOutcome }}
	w, err := f.Create(f.ctx, "default", "u", idKind(), false)
	f.must(err)
	f.wantError(f.finish(w, catalog.Change{}, "VALUES (3, 'c')"), unknownOutcome, "`u`")
	left := f.onDisk()
	if f.must(f.sweep(f.ctx, time.Now().Add(2*droppedGrace))); !slices.Equal(f.onDisk(), left) {
		t.Error("swept a write that may be under way")
	}
	if f.must(f.sweep(f.ctx, time.Now().Add(2*longestWrite))); !slices.Equal(f.onDisk(), before) {
		t.Errorf("left %v", f.onDisk())
	}
}

func TestNodesSweepTogetherAndSpareEachOthersWrites(t *testing.T) {
	f := newFixture(t)
	other := f.otherNode()
	f.create(idKind(), "VALUES (1, 'a')")
	f.must(f.Drop(f.ctx, "default", "t"))
	other.create(idKind(), "VALUES (2, 'b')")
	w, err := other.Begin(f.ctx, other.table())
	f.must(err)
	rows, err := other.stage(w, "VALUES (3, 'c')")
	f.must(err)

	nodes := []*fixture{f, other, f.otherNode()} // the last starts under the write
	f.must(inParallel(len(nodes), func(i int) error { return nodes[i].sweep(f.ctx, time.Now().Add(2*droppedGrace)) }))
	_, err = f.RemoveOrphans(f.ctx, "default", "t", time.Time{}, false)
	f.must(err)
	_, err = w.Commit(f.ctx, catalog.Change{Rows: rows})
	f.must(err)
	for _, node := range nodes {
		node.wantRows("2|b; 3|c")
	}
	if folders, _ := filepath.Glob(filepath.Join(f.root, "db_default", "*")); len(folders) != 1 {
		t.Errorf("the tables' folders are %q", folders)
	}
}
