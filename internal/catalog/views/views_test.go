package views

import (
	"fmt"
	"path/filepath"
	"reflect"
	"strings"
	"sync"
	"testing"

	"github.com/inari/inari/internal/catalog"
	"github.com/inari/inari/internal/sql/source"
	"github.com/inari/inari/internal/sql/sqlerr"
	"github.com/inari/inari/internal/sql/types"
	"github.com/inari/inari/internal/store"
)

// firstFormat is how version 1 stores sample. Every later release must read it.
const firstFormat = `{"version":1,"query":"SELECT s, '\u0000' FROM t","current_database":"shop","time_zone":"Asia/Tokyo",` +
	`"columns":[{"name":"a b","query_name":"s","type":"STRUCT\u003c` + "`x:y`" + `: DECIMAL(5,2)\u003e","comment":"é"},` +
	`{"name":"n","query_name":"\u0000","type":"VOID"}],"properties":{"owner":"ann"}}`

func sample(name string) *catalog.View {
	return &catalog.View{
		Database: "default", Name: name, Query: "SELECT s, '\x00' FROM t", QueryColumns: []string{"s", "\x00"},
		Columns: []source.Column{
			{Name: "a b", Type: types.StructOf(types.Field{Name: "x:y", Type: types.DecimalOf(5, 2)}), Comment: "é"}, {Name: "n"},
		},
		Properties: map[string]string{"owner": "ann"}, CurrentDatabase: "shop", TimeZone: "Asia/Tokyo",
	}
}

func open(t *testing.T, entries ...store.Entry) catalog.Views {
	s, err := store.Open(t.Context(), filepath.Join(t.TempDir(), "store.db"))
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { s.Close() })
	for _, e := range entries {
		e.Database = "default"
		if err := s.Create(t.Context(), e); err != nil {
			t.Fatal(err)
		}
	}
	return New(s)
}

func TestTheFormatIsFixed(t *testing.T) {
	if got, err := encode(sample("v")); got != firstFormat {
		t.Errorf("stored as %s, %v", got, err)
	}
	vs := open(t, store.Entry{Name: "v", Kind: store.View, Value: firstFormat})
	if got, err := vs.Get(t.Context(), "default", "v"); !reflect.DeepEqual(got, sample("v")) {
		t.Errorf("read as %+v, %v", got, err)
	}
}

func TestANewerFormatIsRefusedButCanBeDropped(t *testing.T) {
	vs := open(t, store.Entry{Name: "v", Kind: store.View, Value: `{"version":2,"columns":"elsewhere"}`})
	_, getErr := vs.Get(t.Context(), "default", "v")
	for _, err := range []error{getErr, vs.Alter(t.Context(), "default", "v", func(*catalog.View) {})} {
		if !errUnreadable.Has(err) || !strings.Contains(err.Error(), "newer release") {
			t.Errorf("err = %v", err)
		}
	}
	if err := vs.Drop(t.Context(), "default", "v"); err != nil {
		t.Error(err)
	}
}

func TestATableIsNeverTakenForAView(t *testing.T) {
	ctx, vs := t.Context(), open(t, store.Entry{Name: "t", Kind: store.Table, Value: "file:///t"})
	if err := vs.Create(ctx, sample("t"), true); !catalog.TableExists.Has(err) {
		t.Errorf("Create: %v", err)
	}
	for _, err := range []error{vs.Drop(ctx, "default", "t"), vs.Rename(ctx, "default", "t", "default", "u"), vs.Alter(ctx, "default", "t", nil)} {
		if !sqlerr.TableNotFound.Has(err) {
			t.Errorf("err = %v", err)
		}
	}
	v, _ := vs.Get(ctx, "default", "t")
	if names, err := vs.List(ctx, "default"); v != nil || len(names) > 0 || err != nil {
		t.Errorf("got %v, and listed %v, %v", v, names, err)
	}
}

func TestRacingChangesAllLand(t *testing.T) {
	const racers = 8
	vs := open(t)
	race := func(change func(i int) error) {
		var wg sync.WaitGroup
		for i := range racers {
			wg.Go(func() {
				if err := change(i); err != nil {
					t.Error(err)
				}
			})
		}
		wg.Wait()
	}
	race(func(i int) error {
		v := sample("v")
		v.Query = fmt.Sprint("SELECT ", i)
		return vs.Create(t.Context(), v, true)
	})
	race(func(i int) error {
		return vs.Alter(t.Context(), "default", "v", func(v *catalog.View) { v.Properties[fmt.Sprint(i)] = "set" })
	})
	if v, err := vs.Get(t.Context(), "default", "v"); err != nil || len(v.Properties) != 1+racers {
		t.Errorf("the view is %+v, %v", v, err)
	}
}

func FuzzDecode(f *testing.F) {
	f.Add(firstFormat)
	f.Add(`{"version":1,"columns":[{"type":"INT"}]}`)
	f.Fuzz(func(t *testing.T, value string) {
		v, err := decode(store.Entry{Value: value})
		if err != nil && !errUnreadable.Has(err) || err == nil && (len(v.Columns) == 0 || v.Properties == nil) {
			t.Errorf("%+v, %v", v, err)
		}
	})
}
