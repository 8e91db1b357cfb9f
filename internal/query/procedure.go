package query

import (
	"context"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"

	"github.com/inari/inari/internal/catalog"
	"github.com/inari/inari/internal/session"
	"github.com/inari/inari/internal/sql/sqlerr"
	"github.com/inari/inari/internal/sql/syntax"
	"github.com/inari/inari/internal/sql/types"
)

var (
	errNoProcedure        = sqlerr.Class{Name: "FAILED_TO_LOAD_ROUTINE", State: "38000"}
	errArgumentCount      = sqlerr.Class{Name: "WRONG_NUM_ARGS.WITHOUT_SUGGESTION", State: "42605"}
	errNoParameter        = sqlerr.Class{Name: "UNRECOGNIZED_PARAMETER_NAME", State: "4274K"}
	errPositionalAndNamed = sqlerr.Class{Name: "DUPLICATE_ROUTINE_PARAMETER_ASSIGNMENT.BOTH_POSITIONAL_AND_NAMED", State: "4274K"}
	errNamedTwice         = sqlerr.Class{Name: "DUPLICATE_ROUTINE_PARAMETER_ASSIGNMENT.DOUBLE_NAMED_ARGUMENT_REFERENCE", State: "4274K"}
	errArgumentMissing    = sqlerr.Class{Name: "REQUIRED_PARAMETER_NOT_FOUND", State: "4274K"}
	errArgumentType       = sqlerr.Class{Name: "DATATYPE_MISMATCH.UNEXPECTED_INPUT_TYPE", State: "42K09"}
	errArgumentValue      = sqlerr.Class{Name: "INVALID_PARAMETER_VALUE", State: "22023"}
)

// procedure is one of Iceberg's. Each has a table for its first parameter.
type procedure struct {
	// parameters are in Iceberg's order. One of the zero type is known, and refused.
	parameters []types.Field
	run        func(x *execution, ctx context.Context, table object, args procedureArguments) (*answer, error)
}

// procedureArguments holds those that were given, by parameter: a string, bool, int,
// time.Time, []int64 or map[string]string.
type procedureArguments map[string]any

// argument returns the zero value for one that was not given.
func argument[T any](args procedureArguments, name string) T {
	value, _ := args[name].(T)
	return value
}

func (x *execution) call(ctx context.Context, s *syntax.CallProcedure) (*session.Result, error) {
	database, name, err := catalog.Split(x.database, s.Name)
	if err != nil {
		return nil, err
	}
	p, known := procedures[name]
	if !known || database != "system" {
		return nil, errNoProcedure.New("There is no procedure %s. Inari has system.%s.",
			sqlerr.Quote(s.Name...), strings.Join(slices.Sorted(maps.Keys(procedures)), ", system."))
	}
	parameters, values, err := p.match(name, s.Args)
	if err != nil {
		return nil, err
	}
	args, err := x.evaluate(ctx, parameters, values)
	if err != nil {
		return nil, err
	}
	tableName, err := syntax.ParseName(argument[string](args, "table"))
	if err != nil {
		return nil, err
	}
	table, err := x.changeableTable(ctx, name, tableName)
	if err != nil {
		return nil, err
	}
	a, err := p.run(x, ctx, table, args)
	if err != nil {
		return nil, err
	}
	return a.result()
}

// match returns the parameters that have arguments, and those arguments.
func (p procedure) match(name string, args []syntax.Argument) (parameters []types.Field, values []syntax.Expr, err error) {
	if len(args) > len(p.parameters) {
		return nil, nil, errArgumentCount.New("%s takes at most %d arguments, not %d.", name, len(p.parameters), len(args))
	}
	all, given := namesOf(p.parameters), map[int]bool{}
	for i, a := range args {
		if a.Name != "" {
			i = slices.Index(all, strings.ToLower(a.Name))
		}
		switch {
		case i < 0:
			return nil, nil, errNoParameter.New("%s has no parameter %s.%s", name, sqlerr.Quote(a.Name), sqlerr.Suggest(a.Name, all))
		case given[i] && i < len(args) && args[i].Name == "":
			return nil, nil, errPositionalAndNamed.New("The parameter %s of %s is given by position and by name.", sqlerr.Quote(all[i]), name)
		case given[i]:
			return nil, nil, errNamedTwice.New("The parameter %s of %s is given twice.", sqlerr.Quote(all[i]), name)
		case p.parameters[i].Type.Kind == types.Null:
			return nil, nil, sqlerr.Unsupported.New("The parameter %s of %s is not supported.", sqlerr.Quote(all[i]), name)
		}
		given[i], parameters, values = true, append(parameters, p.parameters[i]), append(values, a.Value)
	}
	if !given[0] {
		return nil, nil, errArgumentMissing.New("%s needs the parameter %s.", name, sqlerr.Quote(all[0]))
	}
	return parameters, values, nil
}

// evaluate has the engine work out the arguments, so that any expression will do.
func (x *execution) evaluate(ctx context.Context, parameters []types.Field, values []syntax.Expr) (procedureArguments, error) {
	row := func(items []syntax.Expr) (*prepared, error) {
		return x.prepare(ctx, &syntax.Query{Body: &syntax.Select{Items: items}}, x.scope())
	}
	casts := make([]syntax.Expr, len(values))
	for i, parameter := range parameters {
		alone, err := row(values[i : i+1])
		if err != nil {
			return nil, err
		}
		if given := alone.columns[0].Type; !passes(given, parameter.Type) {
			return nil, errArgumentType.New("The parameter %s takes %s, not %s.", sqlerr.Quote(parameter.Name), parameter.Type.SQL(), given.SQL())
		}
		casts[i] = &syntax.Cast{Operand: values[i], Type: parameter.Type}
	}
	p, err := row(casts)
	if err != nil {
		return nil, err
	}
	args, rows := procedureArguments{}, int64(0)
	err = x.askDuckDB(ctx, p.sql, func(batch arrow.RecordBatch) {
		if rows += batch.NumRows(); batch.NumRows() == 1 {
			for i, parameter := range parameters {
				args[parameter.Name] = firstValue(batch.Column(i))
			}
		}
	})
	if err != nil {
		return nil, err
	}
	for _, parameter := range parameters {
		// A NULL that stood for the default would turn dry_run => NULL into a deletion.
		if rows != 1 || args[parameter.Name] == nil {
			return nil, errArgumentValue.New("The parameter %s takes one value, with no NULL.", sqlerr.Quote(parameter.Name))
		}
	}
	return args, nil
}

// passes reports whether a value of the type given may be passed for the type wanted.
func passes(given, wanted types.Type) bool {
	switch {
	case wanted.Kind == types.Timestamp:
		return given.IsDatetime() || given.Kind == types.String
	case wanted.IsIntegral():
		return given.IsIntegral()
	case wanted.Kind == types.Array:
		return given.Kind == types.Array && passes(*given.Elem, *wanted.Elem)
	}
	return given.Kind == wanted.Kind
}

// firstValue copies a value of a parameter's type. It returns nil if any part of it is NULL.
func firstValue(column arrow.Array) any {
	if column.IsNull(0) {
		return nil
	}
	switch c := column.(type) {
	case *array.String:
		return strings.Clone(c.Value(0))
	case *array.Boolean:
		return c.Value(0)
	case *array.Int32:
		return int(c.Value(0))
	case *array.Timestamp:
		return time.UnixMicro(int64(c.Value(0)))
	case *array.List:
		if items := c.ListValues().(*array.Int64); items.NullN() == 0 {
			return slices.Clone(items.Values())
		}
	case *array.Map:
		if c.Items().NullN() == 0 {
			entries := map[string]string{}
			for i := range c.Keys().Len() {
				entries[strings.Clone(c.Keys().ValueStr(i))] = strings.Clone(c.Items().ValueStr(i))
			}
			return entries
		}
	}
	return nil
}
