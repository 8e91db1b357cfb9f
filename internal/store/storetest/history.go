package storetest

import (
	"time"

	"github.com/inari/inari/internal/history"
)

func testHistory(t place) {
	s := t.open()
	at := func(second int64) time.Time { return time.Unix(second, 1000) }
	whole := history.Entry{
		ID: "a", Session: "s", Node: "n", User: "ann", RealUser: "hue", Protocol: "hive", Database: "d", Statement: "SELECT 100%_!", EngineType: "DUCKDB",
		Engine: "e", State: "failed", ErrorClass: "C", Error: "why", Rows: 1 << 40, Started: at(1), Answered: at(2), Ended: at(3),
	}
	t.want(s.AddHistory(t.Context(), []history.Entry{
		whole, {ID: "b", User: "bob", Started: at(2), Statement: "select 100 rows"}, {ID: "c", User: "hue", Started: at(2)}, {ID: "d", Started: at(4)},
	}), nil)
	wantIDs := func(f history.Filter, want string) []history.Entry {
		t.Helper()
		entries, err := s.History(t.Context(), f)
		got := ""
		for _, e := range entries {
			got += e.ID
		}
		if got != want || err != nil {
			t.Fatalf("%+v: got %s, %v; want %s", f, got, err, want)
		}
		return entries
	}
	if got := wantIDs(history.Filter{State: "failed"}, "a")[0]; got != whole {
		t.Errorf("got %+v", got)
	}
	wantIDs(history.Filter{Limit: 2}, "dc")
	wantIDs(history.Filter{Before: at(2), BeforeID: "c"}, "ba")
	wantIDs(history.Filter{Viewer: "hue"}, "ca")
	wantIDs(history.Filter{Viewer: "hue", User: "bob"}, "")
	wantIDs(history.Filter{Text: "Select 100"}, "ba")
	wantIDs(history.Filter{Text: "0%_!"}, "a")

	t.want(s.TrimHistory(t.Context(), at(0), 3), nil)
	wantIDs(history.Filter{}, "dcb")
	t.want(s.TrimHistory(t.Context(), at(3), 3), nil)
	wantIDs(history.Filter{}, "d")
}
