package query_test

import (
	"context"
	"errors"
	"fmt"
	"io"
	"strings"
	"testing"
	"time"

	"go.uber.org/goleak"

	"github.com/inari/inari/internal/catalog"
	"github.com/inari/inari/internal/catalog/catalogtest"
	"github.com/inari/inari/internal/engine"
	"github.com/inari/inari/internal/engine/enginetest"
	"github.com/inari/inari/internal/identity"
	"github.com/inari/inari/internal/query"
	"github.com/inari/inari/internal/session"
	"github.com/inari/inari/internal/sql/render"
	"github.com/inari/inari/internal/sql/source"
	"github.com/inari/inari/internal/sql/syntax"
	"github.com/inari/inari/internal/sql/types"
)

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

// harness is a Service over tables in memory, and engines that answer every query with 0 and 1.
type harness struct {
	*query.Service
	t       testing.TB
	tables  *catalogtest.Source
	engines *enginetest.Fake
	opened  int
}

func newHarness(t testing.TB, c query.Config) *harness {
	h := &harness{t: t, tables: &catalogtest.Source{}}
	h.engines = &enginetest.Fake{Translate: func(string) string { return enginetest.Range(2) }}
	pool := engine.NewPool(h.engines, engine.Config{})
	t.Cleanup(pool.Close)

	orders := table("shop", "orders", "id:bigint, `unit price`:decimal(10,2), tags:array<string>, extra:map<string,struct<`a b`:int>>, year:int, region:string")
	orders.Partitions = 2
	layout := orders.Files[0].Layout
	layout.Columns = layout.Columns[:4]
	orders.Files = []source.File{
		{URL: orders.Location + "/1", Size: 100, Layout: layout, Partition: []*string{new("2021"), nil}},
		{URL: orders.Location + "/2", Size: 20, Layout: layout, Partition: []*string{new("2020"), new("a/b c")}},
		{URL: orders.Location + "/3", Size: 3, Layout: layout, Partition: []*string{new("2020"), new("a/b c")}},
	}
	h.tables.Put(orders)
	h.tables.Put(table("shop", "order_notes", "id:int, note:string"))
	h.tables.Put(table("hr", "staff", "name:string"))
	h.tables.Break("hr", "payroll")

	var err error
	if h.Service, err = query.New(catalog.New(h.tables), pool, c); err != nil {
		t.Fatal(err)
	}
	return h
}

func table(database, name, columns string) *source.Table {
	row, err := syntax.ParseType("struct<" + columns + ">")
	if err != nil {
		panic(err)
	}
	layout := &source.Layout{}
	for _, f := range row.Fields {
		layout.Columns = append(layout.Columns, source.Stored{Name: f.Name, Type: f.Type})
	}
	location := "file:///lake/" + database + "/" + name
	return &source.Table{
		Database: database, Name: name, Format: source.Parquet, Location: location, Modified: time.Unix(0, 0),
		Columns: row.Fields, Files: []source.File{{URL: location + "/1", Size: 7, Layout: layout}},
	}
}

func (h *harness) tryOpen(user string, settings map[string]string) (session.Runner, error) {
	h.opened++
	return h.Backend(nil).Open(h.t.Context(), session.Client{Identity: identity.Identity{User: user}, Settings: settings, SessionID: fmt.Sprint("s", h.opened)})
}

func (h *harness) open(user string, settings map[string]string) session.Runner {
	h.t.Helper()
	r, err := h.tryOpen(user, settings)
	if err != nil {
		h.t.Fatal(err)
	}
	return r
}

type silent struct{}

func (silent) Log(string)        {}
func (silent) Show(string, bool) {}
func (silent) RunsOn(engine.Key) {}
func (silent) Progress(float64)  {}

func (silent) Commit(commit func() error) error { return commit() }

// run returns the column names and the rows, a line each, or else the error.
func run(r session.Runner, w session.Work) string {
	result, err := r.Run(context.Background(), w, silent{})
	if err != nil {
		return err.Error()
	}
	lines := []string{cells(result.Columns, func(_ int, c types.Field) string { return c.Name })}
	for result.Rows != nil {
		batch, err := result.Rows.Next()
		if err != nil {
			result.Rows.Close()
			if !errors.Is(err, io.EOF) {
				return err.Error()
			}
			break
		}
		for row := range int(batch.NumRows()) {
			lines = append(lines, cells(result.Columns, func(i int, c types.Field) string {
				return render.Text(batch.Column(i), row, c.Type, result.Zone)
			}))
		}
		batch.Release()
	}
	return strings.Join(lines, "\n")
}

func cells(columns []types.Field, text func(int, types.Field) string) string {
	all := make([]string, len(columns))
	for i, c := range columns {
		all[i] = text(i, c)
	}
	return strings.Join(all, "|")
}

func sql(text string) session.Statement { return session.Statement{SQL: text} }

func expect(t *testing.T, r session.Runner, w session.Work, want string) {
	t.Helper()
	if got := run(r, w); !matches(got, want) {
		t.Errorf("%+v\ngave:\n%s\nwant:\n%s", w, got, want)
	}
}

// matches lets want end in "…" for any ending.
func matches(got, want string) bool {
	start, open := strings.CutSuffix(strings.TrimSpace(want), "…")
	return strings.TrimSpace(got) == start || open && strings.HasPrefix(got, start)
}
