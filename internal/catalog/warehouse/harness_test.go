package warehouse

import (
	"context"
	"errors"
	"io"
	"io/fs"
	"log"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/apache/iceberg-go/table"
	"go.uber.org/goleak"

	"github.com/inari/inari/internal/catalog"
	"github.com/inari/inari/internal/engine"
	"github.com/inari/inari/internal/engine/duck"
	"github.com/inari/inari/internal/sql/duckgen"
	"github.com/inari/inari/internal/sql/render"
	"github.com/inari/inari/internal/sql/source"
	"github.com/inari/inari/internal/sql/sqlerr"
	"github.com/inari/inari/internal/sql/types"
	"github.com/inari/inari/internal/store"
)

// duckDB is a real engine that can read and write every fixture.
var duckDB engine.Engine

func TestMain(m *testing.M) {
	duck.Main()
	goleak.VerifyTestMain(withEngine{m})
}

type withEngine struct{ *testing.M }

func (m withEngine) Run() int {
	temp, err := os.MkdirTemp("", "inari-warehouse-")
	if err != nil {
		log.Panic(err)
	}
	defer os.RemoveAll(temp)
	if duckDB, err = launch(duck.Config{WriteDirs: []string{os.TempDir()}, TempDir: temp}, 1<<30); err != nil {
		log.Panic(err)
	}
	defer duckDB.Close()
	return m.M.Run()
}

func launch(c duck.Config, memory int64) (engine.Engine, error) {
	launcher, err := duck.NewLauncher(c)
	if err != nil {
		return nil, err
	}
	e, err := launcher.Launch(context.Background())
	if err != nil {
		return nil, err
	}
	return e, e.SetMemoryLimit(context.Background(), memory)
}

var (
	intType, bigintType, doubleType = types.Of(types.Int), types.Of(types.BigInt), types.Of(types.Double)
	stringType                      = types.Of(types.String)
)

// fixture is a warehouse whose tests use the table default.t.
type fixture struct {
	*Warehouse
	t      testing.TB
	ctx    context.Context
	engine engine.Engine
}

var tableT = tableName{"default", "t"}

func newFixture(t testing.TB) *fixture {
	// Locations are not escaped, and DuckDB takes = for a partition.
	return openFixture(t, filepath.Join(t.TempDir(), "it's 100%25 a=b"))
}

func openFixture(t testing.TB, folder string) *fixture {
	t.Helper()
	f := &fixture{t: t, ctx: t.Context(), engine: duckDB}
	db, err := store.Open(f.ctx, filepath.Join(filepath.Dir(folder), "store.db"))
	f.must(err)
	f.Warehouse, err = Open(folder, db, nil)
	f.must(err)
	f.Close() // tests sweep when they mean to
	f.fsync = func(*os.File) error { return nil }
	t.Cleanup(func() { f.must(db.Close()) })
	return f
}

// confine gives f an engine of its own, in the sandbox that a gateway gives one.
func (f *fixture) confine(memory int64) {
	var err error
	f.engine, err = launch(duck.Config{ReadDirs: []string{f.Folder()}, WriteDirs: []string{f.StagingFolder()}, TempDir: f.t.TempDir()}, memory)
	f.must(err)
	f.t.Cleanup(f.engine.Close)
}

// otherNode shares the folder and the store, and nothing in memory.
func (f *fixture) otherNode() *fixture { return openFixture(f.t, f.root) }

func (f *fixture) must(err error) {
	f.t.Helper()
	if err != nil {
		f.t.Fatal(err)
	}
}

func (f *fixture) wantError(err error, class sqlerr.Class, words string) {
	f.t.Helper()
	if !class.Has(err) || !strings.Contains(err.Error(), words) {
		f.t.Errorf("got %v, want %s with %q", err, class.Name, words)
	}
}

func column(name string, t types.Type) source.Column { return source.Column{Name: name, Type: t} }

func by(transform source.Transform, width int, path ...string) source.PartitionField {
	return source.PartitionField{Column: path, Transform: transform, Width: width}
}

func where(column int, op source.Op, values ...any) source.Filter {
	return source.Filter{Op: op, Column: column, Values: values}
}

// idKind is the table (id INT, kind STRING).
func idKind(partitioning ...source.PartitionField) source.Definition {
	return source.Definition{Schema: []source.Column{column("id", intType), column("kind", stringType)}, Partitioning: partitioning}
}

// query returns rows as "a|b". Values are spelled as a client gets them, or, without columns, as Arrow does.
func (f *fixture) query(sql string, columns ...types.Field) (lines []string, err error) {
	rows, err := f.engine.Execute(f.ctx, engine.Statement{SQL: sql})
	if err != nil {
		return nil, err
	}
	defer rows.Close()
	for {
		batch, err := rows.Next()
		if errors.Is(err, io.EOF) {
			return lines, nil
		} else if err != nil {
			return nil, err
		}
		for row := range int(batch.NumRows()) {
			var cells []string
			for i, values := range batch.Columns() {
				if columns == nil {
					cells = append(cells, values.ValueStr(row))
				} else {
					cells = append(cells, render.Text(values, row, columns[i].Type, time.UTC))
				}
			}
			lines = append(lines, strings.Join(cells, "|"))
		}
		batch.Release()
	}
}

// stage has the engine write the rows of a query, and returns how many there are.
func (f *fixture) stage(w catalog.Write, query string) (int64, error) {
	if query == "" {
		return 0, nil
	}
	count, err := f.query(duckgen.CopyRows(query, w.Target()))
	if err != nil {
		return 0, err
	}
	return strconv.ParseInt(count[0], 10, 64)
}

func (f *fixture) finish(w catalog.Write, c catalog.Change, query string) (err error) {
	defer w.Abort()
	if c.Rows, err = f.stage(w, query); err == nil {
		_, err = w.Commit(f.ctx, c)
	}
	return err
}

func (f *fixture) tryCreate(d source.Definition, replace bool, query string) error {
	w, err := f.Create(f.ctx, "default", "t", d, replace)
	if err != nil {
		return err
	}
	return f.finish(w, catalog.Change{}, query)
}

func (f *fixture) create(d source.Definition, query string) {
	f.t.Helper()
	f.must(f.tryCreate(d, false, query))
}

// write is a statement that read t.
func (f *fixture) write(t *source.Table, c catalog.Change, query string) error {
	w, err := f.Begin(f.ctx, t)
	if err != nil {
		return err
	}
	return f.finish(w, c, query)
}

func (f *fixture) insert(queries ...string) {
	f.t.Helper()
	for _, query := range queries {
		f.must(f.write(f.table(), catalog.Change{}, query))
	}
}

func (f *fixture) alter(alterations ...catalog.Alteration) error {
	return f.Alter(f.ctx, "default", "t", alterations...)
}

// repartition changes how files are partitioned from now on, as another program may.
func (f *fixture) repartition(fields ...source.PartitionField) error {
	_, err := f.update(f.ctx, tableName{"default", "t"}, func(now *state, _ *draft) (table.Metadata, error) {
		spec, err := newSpec(fields, now.meta.CurrentSchema(), now.meta)
		if err != nil {
			return nil, err
		}
		updates := []table.Update{table.NewAddPartitionSpecUpdate(spec, false), table.NewSetDefaultSpecUpdate(-1)}
		return table.UpdateTableMetadata(now.meta, updates, now.location)
	})
	return err
}

func (f *fixture) table() *source.Table {
	f.t.Helper()
	t, err := f.Table(f.ctx, "default", "t")
	if f.must(err); t == nil {
		f.t.Fatal("there is no table")
	}
	return t
}

func (f *fixture) rows(t *source.Table) string {
	f.t.Helper()
	rows, err := f.query(duckgen.Scan(t), t.Columns...)
	f.must(err)
	slices.Sort(rows)
	return strings.Join(rows, "; ")
}

// wantRows checks the table both as this node has it cached and as it is on disk.
func (f *fixture) wantRows(want string) {
	f.t.Helper()
	for range 2 {
		if got := f.rows(f.table()); got != want {
			f.t.Fatalf("rows:\n got %.600s\nwant %.600s", got, want)
		}
		f.slots.Purge()
	}
}

// onDisk lists the warehouse's files, and its folders but for those within tables.
func (f *fixture) onDisk() (paths []string) {
	f.t.Helper()
	f.must(filepath.WalkDir(f.root, func(path string, e fs.DirEntry, err error) error {
		if err == nil && (!e.IsDir() || f.isTableFolder(path) || within(f.StagingFolder(), path)) {
			paths = append(paths, path)
		}
		return err
	}))
	return paths
}

func urlsOf(t *source.Table) (urls []string) {
	for _, file := range t.Files {
		urls = append(urls, file.URL)
	}
	return urls
}

func localPath(location string) string {
	path, _ := source.LocalPath(location)
	return path
}
