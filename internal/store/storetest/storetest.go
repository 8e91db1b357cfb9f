// Package storetest is the suite that every kind of store must pass.
package storetest

import (
	"database/sql"
	"errors"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/inari/inari/internal/query"
	"github.com/inari/inari/internal/store"
)

// Run tests the stores of one database/sql driver. fresh returns the location of an
// empty database, which both store.Open and the driver take.
func Run(t *testing.T, driver string, fresh func(*testing.T) string) {
	for name, test := range map[string]func(place){
		"everything survives reopening":       testReopening,
		"only the owner changes an endpoint":  testEndpointOwners,
		"nodes may start together":            testStartingTogether,
		"an older store is upgraded":          testUpgrade,
		"a newer store is refused untouched":  testNewer,
		"the history is filtered and trimmed": testHistory,
		"databases":                           testDatabases,
		"tables and views share their names":  testEntries,
		"racing swaps lose nothing":           testRacingSwaps,
		"racing edits lose no property":       testRacingProperties,
		"one of two claims to a name wins":    testRacingNames,
		"no entry outlives its database":      testRacingDrop,
		"a cancelled write tells its outcome": testCancellation,
		"policy follows its objects":          testPolicyFollowsObjects,
		"a check holds for one object only":   testStaleChecks,
		"a table comes with its own rules":    testRenamesBetweenLooks,
		"racing grants lose nothing":          testRacingGrants,
		"what is older than policy gets some": testUpgradeToPolicy,
	} {
		t.Run(name, func(t *testing.T) { test(place{t, driver, fresh(t)}) })
	}
}

// place is a test with a database of its own.
type place struct {
	*testing.T
	driver, location string
}

func (t place) open() *store.Store {
	t.Helper()
	s, err := store.Open(t.Context(), t.location)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { s.Close() })
	return s
}

// raw reaches past the store.
func (t place) raw(statements ...string) *sql.DB {
	t.Helper()
	db, err := sql.Open(t.driver, t.location)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { db.Close() })
	for _, statement := range statements {
		if _, err := db.ExecContext(t.Context(), statement); err != nil {
			t.Fatal(err)
		}
	}
	return db
}

func (t place) want(got, want error) {
	t.Helper()
	if !errors.Is(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}

// race runs n goroutines over two stores, as two nodes would.
func (t place) race(n int, work func(i int, s *store.Store)) *store.Store {
	stores := []*store.Store{t.open(), t.open()}
	var all sync.WaitGroup
	for i := range n {
		all.Go(func() { work(i, stores[i%2]) })
	}
	all.Wait()
	return stores[0]
}

func (t place) put(s *store.Store, e query.Endpoint, replace, want bool) {
	t.Helper()
	if stored, err := s.PutEndpoint(t.Context(), e, replace); stored != want || err != nil {
		t.Errorf("PutEndpoint(%v, %v) = %v, %v; want %v", e, replace, stored, err, want)
	}
}

func (t place) wantEndpoints(s *store.Store, want ...query.Endpoint) {
	t.Helper()
	if got, err := s.Endpoints(t.Context()); err != nil || !slices.Equal(got, want) {
		t.Errorf("Endpoints = %q, %v; want %q", got, err, want)
	}
}

func testReopening(t place) {
	endpoint := query.Endpoint{Name: "Größe", Owner: "o'brien", Params: "`a b` INT", Query: "SELECT '雪\\🦊;--'", Database: "shop", TimeZone: "+09:00"}
	view := store.Entry{Database: "雪'%", Name: "$1;--", Kind: store.View, Value: `{"sql":"\u0000🦊"}`}
	s := t.open()
	t.put(s, endpoint, false, true)
	t.want(s.CreateDatabase(t.Context(), view.Database, map[string]string{"\x00": "🦊"}), nil)
	t.want(s.Create(t.Context(), view), nil)
	s.Close()

	s = t.open()
	t.wantEndpoints(s, endpoint)
	t.wantProperties(s, view.Database, map[string]string{"\x00": "🦊"})
	t.wantEntries(s, view.Database, view)
}

func testEndpointOwners(t place) {
	s := t.open()
	first := query.Endpoint{Name: "top", Owner: "ann", Query: "SELECT 1"}
	second := query.Endpoint{Name: "TOP", Owner: "ann", Params: "n INT", Query: "SELECT :n", Database: "shop", TimeZone: "UTC"}
	t.put(s, first, true, true)
	t.put(s, second, false, false)
	t.put(s, query.Endpoint{Name: "top", Owner: "bob"}, true, false)
	t.wantEndpoints(s, first)
	t.put(s, second, true, true)
	t.want(s.DeleteEndpoint(t.Context(), "bob", "Top"), nil)
	t.wantEndpoints(s, second)
	t.want(s.DeleteEndpoint(t.Context(), "ann", "Top"), nil)
	t.wantEndpoints(s)
}

func testStartingTogether(t place) {
	var nodes sync.WaitGroup
	for range 4 {
		nodes.Go(func() {
			s, err := store.Open(t.Context(), t.location)
			if t.want(err, nil); err == nil {
				t.wantDatabases(s, "default")
				s.Close()
			}
		})
	}
	nodes.Wait()
}

func testUpgrade(t place) {
	endpoint := query.Endpoint{Name: "top", Query: "SELECT 1"}
	t.put(t.open(), endpoint, false, true)
	t.raw(`DROP TABLE history`, `DROP TABLE policy`, `DROP TABLE policy_version`, `DROP TABLE endpoint_revision`, `DROP TABLE store_identity`,
		`DROP TABLE entries`, `DROP TABLE databases`, `DELETE FROM inari_versions WHERE version_id > 1`)
	s := t.open()
	t.wantEndpoints(s, endpoint)
	t.wantDatabases(s, "default")
}

func testNewer(t place) {
	t.open()
	// A release that ran its own migrations here would make the tables again.
	db := t.raw(`DROP TABLE entries`, `DROP TABLE databases`, `UPDATE inari_versions SET version_id = 9999 WHERE version_id = 2`)
	if _, err := store.Open(t.Context(), t.location); err == nil || !strings.Contains(err.Error(), "a newer release of Inari wrote it (its version is 9999") {
		t.Errorf("Open: %v; want a refusal", err)
	}
	if _, err := db.ExecContext(t.Context(), `SELECT name FROM databases`); err == nil {
		t.Error("a migration was run")
	}
}
