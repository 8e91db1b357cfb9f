package flight

import (
	"context"
	"strconv"
	"time"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/flight"
	"github.com/apache/arrow-go/v18/arrow/flight/flightsql"

	"github.com/inari/inari/internal/session"
	"github.com/inari/inari/internal/sql/toarrow"
	"github.com/inari/inari/internal/sql/types"
)

// messageBytes is the size that large batches are cut to. gRPC clients take 4 MiB unless told otherwise.
const messageBytes = 2 << 20

func arrowSchema(s session.Schema) *arrow.Schema { return describe(s.Columns, s.Zone) }

// describe adds what JDBC shows of a column.
func describe(columns []types.Field, zone *time.Location) *arrow.Schema {
	fields := toarrow.Fields(columns, zone)
	for i, c := range columns {
		about := map[string]string{flightsql.TypeNameKey: c.Type.SQL()}
		if c.Type.Kind == types.Decimal {
			about[flightsql.PrecisionKey], about[flightsql.ScaleKey] = strconv.Itoa(c.Type.Precision), strconv.Itoa(c.Type.Scale)
		}
		fields[i].Metadata = arrow.MetadataFrom(about)
	}
	return arrow.NewSchema(fields, nil)
}

// DoGetStatement gives a result once. A client that leaves stops the statement.
func (c *call) DoGetStatement(ctx context.Context, ticket flightsql.StatementQueryTicket) (*arrow.Schema, <-chan flight.StreamChunk, error) {
	op, err := c.operation(ticket.GetStatementHandle())
	if err != nil {
		return nil, nil, err
	}
	described, err := op.EarlySchema(ctx)
	if err != nil {
		return nil, nil, err
	}
	schema, chunks := arrowSchema(described), make(chan flight.StreamChunk)
	go func() { // the caller reads until the channel closes
		defer close(chunks)
		defer op.Close()
		err := op.Stream(ctx, func(batch arrow.RecordBatch) (bool, error) {
			typed, err := toarrow.Batch(batch, schema)
			if err != nil {
				return false, err
			}
			rows := typed.NumRows()
			step := max(1, rows/(1+sizeOf(typed)/messageBytes))
			for from := int64(0); from < rows; from += step {
				chunks <- flight.StreamChunk{Data: typed.NewSlice(from, min(from+step, rows))}
			}
			return true, ctx.Err()
		})
		if err != nil {
			chunks <- flight.StreamChunk{Err: err}
		}
	}()
	return schema, chunks, nil
}

func sizeOf(batch arrow.RecordBatch) (bytes int64) {
	for _, column := range batch.Columns() {
		bytes += int64(column.Data().SizeInBytes())
	}
	return bytes
}
