package query

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/inari/inari/internal/query/setting"
	"github.com/inari/inari/internal/session"
	"github.com/inari/inari/internal/sql/plan"
	"github.com/inari/inari/internal/sql/source"
	"github.com/inari/inari/internal/sql/sparkgen"
	"github.com/inari/inari/internal/sql/sqlerr"
	"github.com/inari/inari/internal/sql/syntax"
)

// request is a statement on its way to the gateway's own answer, to DuckDB or to Spark.
type request struct {
	session.Statement        // with its variables and arguments in place
	unfilled          string // its text before the arguments were; empty if it could not be read
	parsed            syntax.Statement
	fault             error  // why parsed is nil
	shown             string // what logs and listings may have of it
	hidesSecret       bool
}

// tooLarge stops a statement of an auto session before DuckDB has seen any of it.
type tooLarge struct{ why string }

func (e tooLarge) Error() string { return e.why }

// sparkRuledOut holds the causes for which Spark is refused a statement before it has seen any of it.
var sparkRuledOut = []sqlerr.Class{sparkgen.Unreadable, errNoWarehouse, errNoSpark, sqlerr.Denied}

// route picks who answers a statement.
func (x *execution) route(ctx context.Context, r request) (*session.Result, error) {
	kind := x.settings.Type()
	switch {
	case r.fault != nil && (kind == setting.DuckDB || !mayBeSparks(r.fault)):
		return nil, r.fault
	case kind == setting.DuckDB || x.staysInGateway(r):
		return x.answer(ctx, r)
	}
	if why := x.boundToSpark(); why != "" {
		return x.onSpark(ctx, r, why)
	}

	x.weighs = true
	result, err := x.answer(ctx, r)
	if err == nil || x.started {
		return result, err
	}
	if refusal, ok := errors.AsType[*sqlerr.Error](err); ok && refusal.Class == sqlerr.Unsupported {
		return x.onSpark(ctx, r, "DuckDB cannot run it: "+firstLine(refusal.Message))
	}
	if _, large := errors.AsType[tooLarge](err); !large {
		return nil, err
	}
	why := err.Error()
	result, err = x.onSpark(ctx, r, why)
	if refusal, ok := errors.AsType[*sqlerr.Error](err); ok && !x.started && slices.Contains(sparkRuledOut, refusal.Class) {
		x.weighs, x.why = false, why+", but Spark is ruled out: "+refusal.Message
		return x.answer(ctx, r)
	}
	return result, err
}

// mayBeSparks reports whether Spark might run a statement that the parser has refused.
func mayBeSparks(fault error) bool {
	e, ok := errors.AsType[*sqlerr.Error](fault)
	// A malformed SET may hold a secret, and is the gateway's own anyway.
	return ok && e.Class.Name != "INVALID_SET_SYNTAX" && e.Class.Name != "PARSE_EMPTY_STATEMENT"
}

// staysInGateway reports whether a statement needs no engine, or none but DuckDB, whatever
// the session's type.
func (x *execution) staysInGateway(r request) bool {
	switch s := r.parsed.(type) {
	case *syntax.Set, *syntax.SetTimeZone, *syntax.Reset, *syntax.CreateEndpoint, *syntax.DropEndpoint, syntax.AccessStatement:
		return true
	case *syntax.Show:
		functions := s.What == syntax.ShowFunctions || s.What == syntax.ShowUserFunctions
		return s.What == syntax.ShowEndpoints || !x.ownCatalog() && !functions
	case *syntax.DescribeQuery:
		return r.DescribeTablesOnly && !s.Keyword
	}
	if x.ownCatalog() {
		return false
	}
	switch s := r.parsed.(type) {
	case *syntax.CreateTable:
		return s.Query == nil
	case *syntax.DropView:
		v := x.views.find(s.Name)
		return v == nil || !v.held
	case *syntax.Use, *syntax.SetCatalog, *syntax.DescribeTable, *syntax.DescribeDatabase, *syntax.RefreshTable, *syntax.CallProcedure,
		*syntax.CreateDatabase, *syntax.AlterDatabase, *syntax.DropDatabase, *syntax.CreateView,
		*syntax.Alter, *syntax.Rename, *syntax.DropTable, *syntax.Truncate:
		return true
	}
	return false
}

// boundToSpark says why no statement of the session can run on DuckDB, or returns "".
func (x *execution) boundToSpark() string {
	switch {
	case x.settings.Type() == setting.Spark:
		return "the session's engine type is " + string(setting.Spark)
	case x.ownCatalog():
		return "the tables are in Spark's own catalog"
	case x.pin != "":
		return "Spark holds what the session's " + x.pin + " made"
	}
	if key := x.settings.SparkOnly(); key != "" {
		return "only Spark honours the setting " + key
	}
	for _, name := range x.views.names() {
		// One with no tree moves only the statements that read it.
		if v := x.views[name]; v.Query != nil && v.otherMeaning != "" {
			return "the temporary view " + sqlerr.Quote(name) + " was made under the setting " + v.otherMeaning
		}
	}
	return ""
}

// checkKeepable refuses to store a query that would later be read without a setting that it was written for.
func (x *execution) checkKeepable(what string) error {
	if key := x.policy.OtherMeaning(x.settings, x.user); key != "" {
		return sqlerr.Unsupported.New("%s cannot keep the setting %s, which may change what its query means. First run %s.", what, key, setting.Undoing(key))
	}
	return nil
}

// weigh is called with the scans of each plan before DuckDB gets it. In an auto session it
// stops the first if that is Spark's to run, and otherwise says why it is not.
func (x *execution) weigh(scans []*plan.Scan) error {
	if x.started || !x.weighs {
		return nil
	}
	var bytes int64
	for _, scan := range scans {
		t := scan.Table
		if i := slices.IndexFunc(t.Files, func(f source.File) bool { return f.Refusal != nil }); i >= 0 {
			return x.withholdIfNeeded(t.Files[i].Refusal)
		}
		bytes += sizeOf(t)
	}
	limit := x.sparkConfig.MaxScan
	switch {
	case x.withheld && bytes > limit:
		return tooLarge{fmt.Sprintf("it would scan more than the %d bytes that DuckDB takes", limit)}
	case bytes > limit:
		return tooLarge{fmt.Sprintf("it would scan %d bytes, and DuckDB takes up to %d", bytes, limit)}
	case x.withheld:
		x.why = fmt.Sprintf("it scans no more than the %d bytes that DuckDB takes", limit)
	default:
		x.why = fmt.Sprintf("it scans at most %d bytes, and DuckDB takes up to %d", bytes, limit)
	}
	return nil
}
