package query

import (
	"context"
	"errors"

	"github.com/inari/inari/internal/catalog"
	"github.com/inari/inari/internal/policy"
	"github.com/inari/inari/internal/query/setting"
	"github.com/inari/inari/internal/session"
	"github.com/inari/inari/internal/sql/bind"
	"github.com/inari/inari/internal/sql/source"
	"github.com/inari/inari/internal/sql/sparkgen"
	"github.com/inari/inari/internal/sql/sqlerr"
	"github.com/inari/inari/internal/sql/syntax"
	"github.com/inari/inari/internal/sql/types"
)

// confined reports whether the user's text must be kept from Spark, which can read any file of
// the gateway's. Spark then gets the statement as it is printed from its checked tree.
func (x *execution) confined() bool { return !x.access.Admin() && !x.ownCatalog() }

func (x *execution) onSparkConfined(ctx context.Context, r request) (*session.Result, error) {
	if fault, ok := errors.AsType[*sqlerr.Error](r.fault); ok && fault.Class == sqlerr.Unsupported {
		return nil, policy.Denied.New("On Spark, only an admin may run a statement that the gateway cannot check: %s", fault.Message)
	} else if r.fault != nil {
		return nil, r.fault
	}
	if x.pin != "" { // such as a variable with a hidden value, or a function in place of Spark's own
		return nil, policy.Denied.New("Spark holds what the session's %s made while its user was an admin. Open a new session.", x.pin)
	}
	s := x.newScript()
	switch statement := r.parsed.(type) {
	case *syntax.Query:
		return s.runQuery(ctx, "", statement)
	case *syntax.DescribeQuery:
		return s.runQuery(ctx, "DESCRIBE QUERY ", statement.Query)
	case *syntax.Explain:
		return s.explain(ctx, statement.Query)
	case *syntax.CreateTempView:
		return done(s.createView(ctx, statement, len(r.SQL)))
	case *syntax.Insert:
		return s.insert(ctx, statement)
	case *syntax.Modify:
		return s.modify(ctx, statement)
	case *syntax.CreateTable:
		return s.createTable(ctx, statement)
	case *syntax.DescribeFunction:
		return s.run(ctx, "DESCRIBE FUNCTION "+sqlerr.Quote(statement.Name))
	case *syntax.Show:
		if statement.What == syntax.ShowFunctions && statement.HasPattern {
			return s.run(ctx, "SHOW SYSTEM FUNCTIONS LIKE "+syntax.SpellString(statement.Pattern))
		} else if statement.What == syntax.ShowFunctions {
			return s.run(ctx, "SHOW SYSTEM FUNCTIONS")
		}
	}
	return x.answer(ctx, r)
}

// checkConfined comes after binding, which tells whether the statement reads through a rule or a view.
func (x *execution) checkConfined(v *setting.Values) error {
	switch key, harmlessAlone := x.policy.Unconfined(v, x.user); {
	case key == "", harmlessAlone && !x.withheld:
		return nil
	case harmlessAlone:
		return policy.Denied.New("On Spark, the setting %s could change what a row filter, column mask or view hides. RESET it for this statement.", key)
	default:
		return policy.Denied.New("On Spark, only an admin may run statements under the setting %s, which changes how they are read. RESET it.", key)
	}
}

// run has Spark run printed text.
func (s *script) run(ctx context.Context, sql string) (*session.Result, error) {
	if err := s.x.checkConfined(s.x.settings); err != nil {
		return nil, err
	}
	s.steps, s.last = append(s.steps, nowhere), step{sql: sql, settings: printedSettings(s.x.settings.ForSession())}
	return s.x.runScript(ctx, s)
}

func (s *script) printQuery(ctx context.Context, q *syntax.Query) (string, *bind.Bound, error) {
	bound, err := s.resolver.bind(ctx, q, s.x.scope())
	if err != nil {
		return "", nil, err
	}
	names, err := s.printing(ctx, bound)
	if err != nil {
		return "", nil, err
	}
	s.onlyReads = true
	sql, err := sparkgen.Query(q, names)
	return sql, bound, err
}

func (s *script) runQuery(ctx context.Context, verb string, q *syntax.Query) (*session.Result, error) {
	sql, _, err := s.printQuery(ctx, q)
	if err != nil {
		return nil, err
	}
	return s.run(ctx, verb+sql)
}

func (s *script) explain(ctx context.Context, q *syntax.Query) (*session.Result, error) {
	sql, _, err := s.printQuery(ctx, q)
	if err != nil {
		return nil, err
	}
	if s.x.withheld {
		return s.x.sparkPlan(planWithheld)
	}
	result, err := s.run(ctx, "EXPLAIN "+sql)
	if err != nil {
		return nil, err
	}
	return s.x.explainSpark(result)
}

func (s *script) createView(ctx context.Context, c *syntax.CreateTempView, size int) error {
	sql, bound, err := s.printQuery(ctx, c.Query)
	if err != nil {
		return err
	}
	result, err := s.run(ctx, "SELECT * FROM ("+sql+") LIMIT 0")
	if err != nil {
		return err
	}
	if _, err := textRows(result); err != nil {
		return err
	}
	return s.x.keepBoundView(c, bound, result.Columns, size)
}

func (s *script) insert(ctx context.Context, c *syntax.Insert) (*session.Result, error) {
	t, bound, err := s.x.bindInsert(ctx, c)
	if err != nil {
		return nil, err
	}
	if g := bound.Written; g != nil && len(g.Filters) > 0 {
		return nil, onlyOnDuckDB(t)
	}
	return s.write(ctx, t.Database, t.Name, bound, func(table sparkgen.Relation, names sparkgen.Names) (string, error) {
		return sparkgen.Insert(c, table, names)
	})
}

func (s *script) modify(ctx context.Context, c *syntax.Modify) (*session.Result, error) {
	t, bound, err := s.x.bindModify(ctx, c)
	if err != nil {
		return nil, err
	}
	if bound.Written != nil {
		return nil, onlyOnDuckDB(t)
	}
	for _, read := range bound.Targets { // Spark takes no nondeterministic condition here, and a fence is one
		if read.View != nil && read.View.Sealed || read.Guard != nil && len(read.Guard.Filters) > 0 {
			return nil, policy.Denied.New("On Spark, UPDATE, DELETE and MERGE cannot read through a row filter, or a view that hides something. Run it on DuckDB.")
		}
	}
	return s.write(ctx, t.Database, t.Name, bound, func(table sparkgen.Relation, names sparkgen.Names) (string, error) {
		table.Columns = namesOf(t.Columns)
		return sparkgen.Modify(c, table, names)
	})
}

func onlyOnDuckDB(t *source.Table) error {
	return policy.Denied.New("Spark cannot keep this change to the rows and columns of %s that you may see. Run it on DuckDB.", sqlerr.Quote(t.Database, t.Name))
}

func (s *script) createTable(ctx context.Context, c *syntax.CreateTable) (*session.Result, error) {
	x := s.x
	o, proceed, err := x.claim(ctx, x.database, c.Name, catalog.WarehouseTable, c.Mode)
	if !proceed {
		return done(err)
	}
	// Spark writes files by a table's properties before the catalog has seen them.
	trial := source.Definition{Schema: []source.Column{{Name: "c", Type: types.Of(types.Int)}}}
	if trial.Properties, err = x.ownedProperties(c.Properties, errTableProperty); err != nil {
		return nil, err
	}
	w, err := x.catalog.Warehouse().Create(ctx, o.database, o.name, trial, c.Mode >= syntax.CreateOrReplace)
	if err != nil {
		return nil, err
	}
	w.Abort()
	bound, err := s.resolver.bind(ctx, c.Query, x.scope())
	if err != nil {
		return nil, err
	}
	return s.write(ctx, o.database, o.name, bound, func(table sparkgen.Relation, names sparkgen.Names) (string, error) {
		return sparkgen.CreateTable(c, table, names)
	})
}

func (s *script) write(ctx context.Context, database, name string, bound *bind.Bound, text func(sparkgen.Relation, sparkgen.Names) (string, error)) (*session.Result, error) {
	if err := s.attach(); err != nil {
		return nil, err
	}
	names, err := s.printing(ctx, bound)
	if err != nil {
		return nil, err
	}
	sql, err := text(sparkgen.Relation{SQL: sqlerr.Quote(sparkCatalog, database, name), Database: database}, names)
	if err != nil {
		return nil, err
	}
	return s.run(ctx, sql)
}
