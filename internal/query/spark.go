package query

import (
	"context"
	"strings"

	"github.com/inari/inari/internal/engine"
	"github.com/inari/inari/internal/identity"
	"github.com/inari/inari/internal/query/setting"
	"github.com/inari/inari/internal/session"
	"github.com/inari/inari/internal/sql/sqlerr"
	"github.com/inari/inari/internal/sql/syntax"
)

// Spark is what statements need to know of the node's Spark.
type Spark struct {
	// Missing, if set, says why there is no Spark and how to get it.
	Missing error
	// Allowed holds the spark.* keys that clients may set beyond the default list.
	Allowed []string
	Site    setting.Site
	// MaxScan is the most bytes that a statement of an auto session scans on DuckDB.
	MaxScan int64
	// OwnCatalog leaves the names of tables to Spark's configured catalog.
	OwnCatalog bool
	// Warehouse holds the options of Iceberg's catalog for Spark. If there are none,
	// NoWarehouse says why and what to do.
	Warehouse   map[string]string
	NoWarehouse error
	// Delegate, if set, returns the token with which a user's Spark signs in to that catalog.
	Delegate func(identity.Identity) string
}

const defaultMaxScan = 10 << 30

var (
	errNoSpark     = sqlerr.Class{Name: "UNSUPPORTED_FEATURE.NO_SPARK", State: "0A000"}
	errNoWarehouse = sqlerr.Class{Name: "UNSUPPORTED_FEATURE.WAREHOUSE_ON_SPARK", State: "0A000"}
)

// onSpark has Spark answer a statement.
func (x *execution) onSpark(ctx context.Context, r request, why string) (*session.Result, error) {
	if missing := x.sparkConfig.Missing; missing != nil {
		return nil, errNoSpark.New("The statement needs Spark, because %s This server has none: %s", sentence(why), sentence(missing.Error()))
	}
	x.why = why
	if x.confined() {
		return x.onSparkConfined(ctx, r)
	}
	outline, err := syntax.OutlineOf(r.SQL)
	if err != nil {
		return nil, err
	}
	moves := outline.Is("USE") || outline.Is("SET", "CATALOG")
	sets := outline.Is("RESET") || outline.Is("SET") && !outline.Is("SET", "VAR") && !outline.Is("SET", "VARIABLE")
	switch {
	case moves && x.ownCatalog():
		return done(x.useOwn(ctx, r.SQL))
	case moves || sets: // the gateway keeps these, and has not understood this one
		return nil, r.fault
	}
	if outline.Is("CREATE", "TEMPORARY", "VIEW") && !x.ownCatalog() {
		if view, ok := syntax.ParseViewHeader(r.SQL); ok {
			return done(x.createViewOnSpark(ctx, view, len(r.SQL)))
		}
	}

	s := x.newScript()
	if err := s.statement(ctx, r.SQL, outline); err != nil {
		return nil, err
	}
	if s.missing != nil && x.pin == "" && r.parsed != nil {
		return nil, s.missing // with suggestions, and without starting Spark
	}
	result, err := x.runScript(ctx, s)
	if err != nil {
		return nil, err
	}
	switch show, _ := r.parsed.(*syntax.Show); {
	case outline.Is("EXPLAIN"):
		return x.explainSpark(result)
	case show != nil && r.NamesOnly && (show.What == syntax.ShowTables || show.What == syntax.ShowViews):
		rows, err := textRows(result)
		if err != nil {
			return nil, err
		}
		return list("tab_name", cellsAt(rows, 1))
	}
	if err := x.noteHeld(s, outline); err != nil {
		if result.Rows != nil {
			result.Rows.Close()
		}
		return nil, err
	}
	return result, nil
}

// sparkSession returns what goes with each of the session's statements for Spark.
func (x *execution) sparkSession() *engine.Session {
	return &engine.Session{ID: x.id, User: x.user, Launch: x.initial.ForLaunch()}
}

// launch starts the session's Spark application, and names it as Kyuubi's driver expects.
func (x *execution) launch(ctx context.Context) (*session.Result, error) {
	if missing := x.sparkConfig.Missing; missing != nil {
		return nil, errNoSpark.New("This server has no Spark: %s", sentence(missing.Error()))
	}
	app, err := x.engines.Start(ctx, x.place(engine.Spark), engine.Statement{Session: x.sparkSession(), Log: x.report.Log})
	if err != nil {
		return nil, engineFault(err)
	}
	a := newAnswer(text("key"), text("value"))
	a.add("id", app.ID)
	a.add("name", app.Name)
	a.add("url", app.URL)
	a.add("refId", x.id)
	return a.result()
}

func (x *execution) explainSpark(result *session.Result) (*session.Result, error) {
	rows, err := textRows(result)
	if err != nil {
		return nil, err
	}
	return x.sparkPlan(strings.Join(cellsAt(rows, 0), "\n"))
}

func (x *execution) sparkPlan(plan string) (*session.Result, error) {
	a := newAnswer(text("plan"))
	a.add("Engine: spark " + strings.TrimSuffix(x.place(engine.Spark).String(), " on Spark") + "\nReason: " + x.why + "\n\n" + plan)
	return a.result()
}
