package flight

import (
	"context"
	"fmt"
	"strings"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/flight"
	"github.com/apache/arrow-go/v18/arrow/flight/flightsql"
	flightpb "github.com/apache/arrow-go/v18/arrow/flight/gen/flight"
	"github.com/apache/arrow-go/v18/arrow/memory"
	"google.golang.org/grpc/metadata"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/types/known/anypb"

	"github.com/inari/inari/internal/session"
	"github.com/inari/inari/internal/sql/sqlerr"
	"github.com/inari/inari/internal/sql/syntax"
)

// What Flight SQL and JDBC say for a count of rows that is not known.
const (
	unknownCount      = -1
	jdbcSuccessNoInfo = -2
)

func (c *call) GetFlightInfoStatement(ctx context.Context, q flightsql.StatementQuery, d *flight.FlightDescriptor) (*flight.FlightInfo, error) {
	return c.begin(ctx, session.Statement{SQL: q.GetQuery()}, d)
}

func (c *call) GetSchemaStatement(ctx context.Context, q flightsql.StatementQuery, _ *flight.FlightDescriptor) (*flight.SchemaResult, error) {
	return c.schemaOf(ctx, q.GetQuery())
}

func (c *call) DoPutCommandStatementUpdate(ctx context.Context, u flightsql.StatementUpdate) (int64, error) {
	return c.update(ctx, u.GetQuery(), nil)
}

func (c *call) DoPutCommandStatementIngest(context.Context, flightsql.StatementIngest, flight.MessageReader) (int64, error) {
	return 0, sqlerr.Unsupported.New("Bulk ingestion is not supported. Bind the rows to INSERT INTO … VALUES (?, …), which commits them together.")
}

// begin answers as soon as the columns are known: a JDBC client can cancel only while it reads.
func (c *call) begin(ctx context.Context, statement session.Statement, d *flight.FlightDescriptor) (*flight.FlightInfo, error) {
	op, err := c.session.Start(statement)
	if err != nil {
		return nil, err
	}
	schema, err := op.EarlySchema(ctx)
	if err != nil {
		op.Close()
		return nil, err
	}
	ticket, err := flightsql.CreateStatementQueryTicket(encodeHandle(op.Handle()))
	return flightInfo(arrowSchema(schema), ticket, d), err
}

// flightInfo names no location, so that the client fetches on the connection that it has.
func flightInfo(schema *arrow.Schema, ticket []byte, d *flight.FlightDescriptor) *flight.FlightInfo {
	return &flight.FlightInfo{
		Schema: flight.SerializeSchema(schema, memory.DefaultAllocator), FlightDescriptor: d,
		Endpoint:     []*flight.FlightEndpoint{{Ticket: &flight.Ticket{Ticket: ticket}}},
		TotalRecords: unknownCount, TotalBytes: unknownCount, Ordered: true,
	}
}

func handleIn(ticket *flight.Ticket) (_ session.Handle, ofStatement bool) {
	var wrapped anypb.Any
	var query flightpb.TicketStatementQuery
	ofStatement = proto.Unmarshal(ticket.GetTicket(), &wrapped) == nil && wrapped.UnmarshalTo(&query) == nil
	return decodeHandle(query.StatementHandle), ofStatement
}

func (c *call) operation(h session.Handle) (*session.Operation, error) {
	return c.sessions.Operation(h, c.session.Owner())
}

func (c *call) CancelFlightInfo(_ context.Context, request *flight.CancelFlightInfoRequest) (flight.CancelFlightInfoResult, error) {
	for _, endpoint := range request.GetInfo().GetEndpoint() {
		handle, _ := handleIn(endpoint.GetTicket())
		if op, err := c.operation(handle); err == nil {
			op.Cancel() // so that a reader hears why
			op.Close()
			return flight.CancelFlightInfoResult{Status: flight.CancelStatusCancelled}, nil
		}
	}
	return flight.CancelFlightInfoResult{Status: flight.CancelStatusNotCancellable}, nil
}

// update runs a statement with each row of arguments, or with all at once if it can, and counts the rows changed.
func (c *call) update(ctx context.Context, sql string, rows [][]syntax.ParameterValue) (count int64, err error) {
	runs := [][][]syntax.ParameterValue{rows}
	if len(rows) > 1 && !syntax.TakesRows(sql) {
		runs = nil
		for i := range rows {
			runs = append(runs, rows[i:i+1])
		}
	}
	known := true
	for i, arguments := range runs {
		changed, err := c.change(ctx, session.Statement{SQL: sql, Arguments: arguments})
		if err != nil {
			return 0, partly(err, i)
		}
		if known = known && changed != nil; known {
			count += *changed
		}
	}
	headers, _ := metadata.FromIncomingContext(ctx)
	switch {
	case known:
		return count, nil
	case strings.Contains(agentIn(headers), "grpc-java"):
		return jdbcSuccessNoInfo, nil // it would take -1 to mean that rows follow, and run the statement again for them
	}
	return unknownCount, nil
}

// change runs a statement to its end, and drops any rows.
func (c *call) change(ctx context.Context, statement session.Statement) (changed *int64, err error) {
	op, err := c.session.Start(statement)
	if err != nil {
		return nil, err
	}
	defer op.Close()
	schema, err := op.EarlySchema(ctx)
	if err != nil {
		return nil, err
	}
	return schema.Changed, op.Stream(ctx, func(arrow.RecordBatch) (bool, error) { return true, nil })
}

func partly(err error, done int) error {
	if done == 0 {
		return err
	}
	return fmt.Errorf("row %d of the values failed, and the %d before it have taken effect: %w", done+1, done, err)
}
