package query

import (
	"context"
	"slices"
	"strings"

	"github.com/inari/inari/internal/catalog"
	"github.com/inari/inari/internal/query/setting"
	"github.com/inari/inari/internal/session"
	"github.com/inari/inari/internal/sql/sqlerr"
)

// ownPlace returns the step that makes the session's catalog and database current in Spark.
func (s *state) ownPlace() []step {
	if s.ownName == nil {
		return nil
	}
	return []step{{slot: "place", sql: "USE " + sqlerr.Quote(s.ownName...)}}
}

// ownStart is the state of a session that starts in Spark's own catalog, which only Spark can check.
func ownStart(c session.Client) (database string, use []string) {
	database = strings.TrimSpace(c.Settings[useDatabase])
	if name := c.Settings[useCatalog]; name != "" {
		use = []string{name}
	}
	// JDBC sends "default" for none, and a catalog need not have such a database.
	if database == "" || database == catalog.DefaultDatabase {
		return catalog.DefaultDatabase, use
	}
	return database, append(use, database)
}

// useOwn has Spark run USE or SET CATALOG, and keeps the outcome.
func (x *execution) useOwn(ctx context.Context, sql string) error {
	if !x.useChecked { // so that a wrong name in the URL can be left
		x.ownName = nil
	}
	s := x.newScript()
	s.steps, s.last = append(x.ownPlace(), step{slot: "place", sql: sql}), step{sql: "SELECT current_catalog(), current_database()"}
	result, err := x.runScript(ctx, s)
	if err != nil {
		return err
	}
	rows, err := textRows(result)
	if err != nil {
		return err
	}
	return x.change(func(next *state) error {
		next.database, next.useChecked = rows[0][1], true
		next.ownName = slices.DeleteFunc(rows[0], func(name string) bool { return name == "" })
		return nil
	})
}

func (x *execution) ownDatabases(ctx context.Context) ([]string, error) {
	rows, err := x.askSpark(ctx, "SHOW DATABASES")
	return cellsAt(rows, 0), err
}

// ownRelations lists the tables and views of Spark's own catalog. Temporary views come last.
func (x *execution) ownRelations(ctx context.Context, databases []string, wanted pattern) ([]*relation, error) {
	var found []*relation
	for _, database := range databases {
		tables, err := x.askSpark(ctx, "SHOW TABLES IN "+sqlerr.Quote(database))
		if err != nil {
			return nil, err
		}
		views, err := x.askSpark(ctx, "SHOW VIEWS IN "+sqlerr.Quote(database))
		if err != nil && !strings.Contains(err.Error(), "does not support views") {
			return nil, err
		}
		viewNames := cellsAt(views, 1)
		for _, row := range tables {
			if name, temporary := row[1], row[2] == "true"; !temporary && wanted.matches(name) {
				found = append(found, &relation{database: database, name: name, isView: slices.Contains(viewNames, name)})
			}
		}
	}
	return append(found, x.views.relations(wanted)...), nil
}

// openOnSpark finds the columns of a relation that only Spark knows.
func (x *execution) openOnSpark(ctx context.Context, r *relation) {
	name := sqlerr.Quote(r.database, r.name)
	if r.temporary != nil {
		name = sqlerr.Quote(r.name)
	}
	own := *x // several are opened at once
	columns, err := own.columnsOnSpark(ctx, own.newScript(), name)
	r.Schema, r.err = plainColumns(columns), err
}

// addSparkFunctions lists Spark's functions, with the session's own.
func (x *execution) addSparkFunctions(ctx context.Context, a *answer, m session.Metadata) error {
	wanted, err := likePattern(m.Function)
	if err != nil {
		return err
	}
	rows, err := x.askSpark(ctx, "SHOW FUNCTIONS")
	for _, name := range wanted.filter(cellsAt(rows, 0)) {
		a.add("", nil, name, "", 0, name)
	}
	return err
}

// ownCatalog reports whether names are for Spark to find, in its own catalog.
func (x *execution) ownCatalog() bool {
	return x.sparkConfig.OwnCatalog && x.settings.Type() != setting.DuckDB
}
