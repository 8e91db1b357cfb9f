package flight

import (
	"context"
	"encoding/json"
	"unicode/utf8"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/flight"
	"github.com/apache/arrow-go/v18/arrow/flight/flightsql"
	"github.com/apache/arrow-go/v18/arrow/memory"

	"github.com/inari/inari/internal/session"
	"github.com/inari/inari/internal/sql/syntax"
	"github.com/inari/inari/internal/sql/types"
)

// prepared is a prepared statement's handle. The client keeps it, so one that is never closed costs
// nothing. It need not be trusted: it says nothing that the client could not write as SQL.
type prepared struct {
	SQL       string
	Arguments [][]syntax.ParameterValue
}

func preparedFrom(handle []byte) (p prepared, err error) {
	if json.Unmarshal(handle, &p) != nil || !utf8.Valid(handle) {
		return p, session.NoOperation.New("This is not the handle of a prepared statement.")
	}
	return p, nil
}

func (c *call) preview(ctx context.Context, sql string) (session.Schema, error) {
	op, err := c.session.Run(ctx, session.Preview{SQL: sql})
	if err != nil {
		return session.Schema{}, err
	}
	defer op.Close()
	return op.Schema(ctx)
}

func (c *call) schemaOf(ctx context.Context, sql string) (*flight.SchemaResult, error) {
	schema, err := c.preview(ctx, sql)
	if err != nil {
		return nil, err
	}
	return &flight.SchemaResult{Schema: flight.SerializeSchema(arrowSchema(schema), memory.DefaultAllocator)}, nil
}

func (c *call) CreatePreparedStatement(ctx context.Context, request flightsql.ActionCreatePreparedStatementRequest) (result flightsql.ActionCreatePreparedStatementResult, err error) {
	schema, err := c.preview(ctx, request.GetQuery())
	if err != nil {
		return result, err
	}
	if schema.Command {
		schema.Columns = nil // by which JDBC tells an update from a query
	}
	parameters := make([]types.Field, len(schema.Parameters))
	for i, t := range schema.Parameters {
		parameters[i].Type = t
	}
	result.DatasetSchema, result.ParameterSchema = arrowSchema(schema), describe(parameters, schema.Zone)
	result.Handle, err = json.Marshal(prepared{SQL: request.GetQuery()})
	return result, err
}

func (*call) ClosePreparedStatement(context.Context, flightsql.ActionClosePreparedStatementRequest) error {
	return nil
}

func (c *call) GetSchemaPreparedStatement(ctx context.Context, q flightsql.PreparedStatementQuery, _ *flight.FlightDescriptor) (*flight.SchemaResult, error) {
	p, err := preparedFrom(q.GetPreparedStatementHandle())
	if err != nil {
		return nil, err
	}
	return c.schemaOf(ctx, p.SQL)
}

func (*call) DoPutPreparedStatementQuery(_ context.Context, q flightsql.PreparedStatementQuery, values flight.MessageReader, _ flight.MetadataWriter) ([]byte, error) {
	p, err := preparedFrom(q.GetPreparedStatementHandle())
	if err != nil {
		return nil, err
	}
	if p.Arguments, err = readArguments(values); err != nil {
		return nil, err
	}
	return json.Marshal(p)
}

func (c *call) GetFlightInfoPreparedStatement(ctx context.Context, q flightsql.PreparedStatementQuery, d *flight.FlightDescriptor) (*flight.FlightInfo, error) {
	p, err := preparedFrom(q.GetPreparedStatementHandle())
	if err != nil {
		return nil, err
	}
	return c.begin(ctx, session.Statement{SQL: p.SQL, Arguments: p.Arguments}, d)
}

func (c *call) DoPutPreparedStatementUpdate(ctx context.Context, u flightsql.PreparedStatementUpdate, values flight.MessageReader) (int64, error) {
	p, err := preparedFrom(u.GetPreparedStatementHandle())
	if err != nil {
		return 0, err
	}
	rows, err := readArguments(values)
	if err != nil || len(rows) == 0 && syntax.Markers(p.SQL) > 0 && hasColumns(values.Schema()) { // nothing to do it for
		return 0, err
	}
	return c.update(ctx, p.SQL, rows)
}

func hasColumns(s *arrow.Schema) bool { return s != nil && s.NumFields() > 0 }
