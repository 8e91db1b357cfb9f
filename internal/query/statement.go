package query

import (
	"context"
	"errors"

	"github.com/inari/inari/internal/catalog"
	"github.com/inari/inari/internal/identity"
	"github.com/inari/inari/internal/policy"
	"github.com/inari/inari/internal/query/setting"
	"github.com/inari/inari/internal/session"
	"github.com/inari/inari/internal/sql/sqlerr"
	"github.com/inari/inari/internal/sql/syntax"
)

// execution is one piece of a session's work.
type execution struct {
	*runner
	state  // as the work began, with the statement's own settings
	report session.Reporter

	access  *policy.Access
	catalog *catalog.Catalog // as the user sees it
	// withheld says that the statement reads something that its user could not read whole. What
	// it then tells of itself, in plans and in errors, must not hold a value or a size.
	withheld bool

	weighs  bool   // the size of its scans may send the statement to Spark
	why     string // it runs where it does, if there was a choice
	started bool   // an engine has seen some of it
	changed *int64 // rows, if it is a write that can tell
}

// mostChecks is how often a statement is run while others replace what it was checked against.
const mostChecks = 5

func (x *execution) statement(ctx context.Context, w session.Statement) (result *session.Result, err error) {
	r := request{Statement: w}
	defer func() { x.recordStatement(r, err) }()
	if err := x.read(&r); err != nil {
		return nil, err
	}
	if result, err = x.run(ctx, r); err == nil && result.Command {
		result.Changed = x.changed
	}
	return result, err
}

// read brings a statement's text to what is parsed.
func (x *execution) read(r *request) (err error) {
	w := r.Statement
	defer func() {
		r.shown, r.hidesSecret = discreet(*r)
		x.report.Show(r.shown, r.hidesSecret)
	}()
	if x.settings, err = x.policy.Change(x.settings, w.Overlay); err != nil {
		return err
	}
	if !w.Verbatim {
		if w.SQL, err = x.settings.Substitute(w.SQL); err != nil {
			return err
		}
	}
	if len(w.Arguments) > 0 && len(w.Arguments[0]) > 0 && x.settings.RawStrings() { // Spark would misread the escapes in their values
		return sqlerr.Unsupported.New("Parameters cannot be used while %s is true.", setting.RawStrings)
	}
	sql, err := fillIn(w.SQL, w.Arguments)
	if err == nil {
		err = checkSecretsStayValues(w.SQL, w.Arguments)
	}
	if err != nil {
		return err
	}
	r.SQL, r.unfilled = sql, w.SQL
	r.parsed, r.fault = setting.ParseDiscreetly(sql)
	return nil
}

// fillIn returns the statement that sql stands for with these arguments.
func fillIn(sql string, arguments [][]syntax.ParameterValue) (string, error) {
	sql, err := syntax.Fill(sql, arguments)
	if err != nil {
		return "", err
	}
	return syntax.Expand(sql)
}

// run answers a statement that has been read.
func (x *execution) run(ctx context.Context, r request) (result *session.Result, err error) {
	// A query pairs each table with its rules as it opens it. The rest can afford to ask the store.
	take := x.keeper.Fresh
	switch r.parsed.(type) {
	case *syntax.Query, *syntax.Set, *syntax.SetTimeZone, *syntax.Reset:
		take = x.keeper.Access
	}
	for n := 1; ; n++ {
		if err := x.takeAccess(ctx, take); err != nil {
			return nil, err
		}
		if result, err = x.route(x.access.Context(ctx), r); !policy.Stale.Has(err) || n == mostChecks {
			return result, err
		}
		x.started = false
	}
}

func (x *execution) takeAccess(ctx context.Context, take func(context.Context, identity.Identity) (*policy.Access, error)) (err error) {
	if x.access, err = take(ctx, x.identity); err != nil {
		return asRefusal(err)
	}
	x.catalog = x.shownTo(x.access)
	return nil
}

// asRefusal is for an error that keeps a user's rights from being known.
func asRefusal(err error) error {
	if _, forUsers := errors.AsType[*sqlerr.Error](err); forUsers || errors.Is(err, context.Canceled) {
		return err
	}
	return policy.Denied.New("Access is refused: %s", sentence(err.Error()))
}

// answer runs a statement in the gateway or on DuckDB.
func (x *execution) answer(ctx context.Context, w request) (*session.Result, error) {
	switch s := w.parsed.(type) {
	case nil:
		return nil, w.fault
	case *syntax.Query:
		return x.query(ctx, s)
	case *syntax.Explain:
		return x.explain(ctx, s)
	case *syntax.Insert:
		return done(x.rerun(ctx, func() error { return x.insert(ctx, s, w.DatesAsStrings) }))
	case *syntax.Modify:
		return done(x.rerun(ctx, func() error { return x.modify(ctx, s) }))
	case *syntax.Use:
		return done(x.use(ctx, s.Name))
	case *syntax.SetCatalog:
		return done(catalog.CheckName(s.Name))
	case *syntax.Set:
		return x.set(s)
	case *syntax.SetTimeZone:
		return x.setTimeZone(s.Zone)
	case *syntax.Reset:
		return done(x.reset(s.Key))
	case *syntax.Show:
		return x.show(ctx, s, w.NamesOnly)
	case *syntax.DescribeTable:
		return x.describeTable(ctx, s, w.DescribeTablesOnly)
	case *syntax.DescribeQuery:
		if w.DescribeTablesOnly && !s.Keyword {
			return nil, sqlerr.Syntax.New("DESCRIBE expects a table's name. To describe a query, write DESCRIBE QUERY.")
		}
		return x.describeQuery(ctx, s.Query)
	case *syntax.DescribeDatabase:
		return x.describeDatabase(ctx, s)
	case *syntax.DescribeFunction:
		return describeFunction(s.Name)
	case *syntax.CreateTempView:
		return done(x.createView(ctx, s, len(w.SQL)))
	case *syntax.CreateDatabase, *syntax.AlterDatabase, *syntax.DropDatabase, *syntax.CreateTable, *syntax.CreateView,
		*syntax.Alter, *syntax.Rename, *syntax.DropTable, *syntax.DropView, *syntax.Truncate:
		return done(x.define(ctx, s))
	case *syntax.CallProcedure:
		return x.call(ctx, s)
	case *syntax.RefreshTable:
		// Every statement sees the files as they are, so there is only the name to check.
		if x.views.find(s.Table) != nil {
			return done(nil)
		}
		_, err := x.relation(ctx, s.Table)
		return done(err)
	case syntax.AccessStatement:
		return x.accessStatement(ctx, s)
	case *syntax.CreateEndpoint:
		return done(x.createEndpoint(ctx, s))
	case *syntax.DropEndpoint:
		return done(x.dropEndpoint(ctx, s))
	}
	return nil, sqlerr.Internal.New("Unknown statement %T.", w.parsed)
}

func (x *execution) use(ctx context.Context, name []string) error {
	if len(name) == 1 && catalog.CheckName(name[0]) == nil {
		return nil
	}
	database, err := x.catalog.Database(ctx, name...)
	if err != nil {
		return err
	}
	return x.change(func(s *state) error {
		s.database = database
		return nil
	})
}
