package flight

import (
	"strconv"
	"time"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/flight"
	"github.com/apache/arrow-go/v18/arrow/flight/flightsql"
	"github.com/apache/arrow-go/v18/arrow/ipc"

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

// service is Arrow's Flight SQL server, but for the fetch of a statement's result: that would copy each row twice more.
type service struct {
	flight.FlightServer
	call *call
}

// DoGet gives a result once. A client that leaves stops the statement.
func (s service) DoGet(ticket *flight.Ticket, stream flight.FlightService_DoGetServer) error {
	handle, ofStatement := handleIn(ticket)
	if !ofStatement {
		return s.FlightServer.DoGet(ticket, stream)
	}
	op, err := s.call.operation(handle)
	if err != nil {
		return err
	}
	defer op.Close()
	described, err := op.EarlySchema(stream.Context())
	if err != nil {
		return err
	}
	schema := arrowSchema(described)
	out := ipc.NewWriterWithPayloadWriter(messages{stream}, ipc.WithSchema(schema))
	err = op.Stream(stream.Context(), func(batch arrow.RecordBatch) (bool, error) {
		typed, err := toarrow.Batch(batch, schema)
		if err != nil {
			return false, err
		}
		rows, parts := typed.NumRows(), 1+sizeOf(typed)/messageBytes
		if parts == 1 {
			return true, out.Write(typed)
		}
		for from, step := int64(0), max(1, rows/parts); from < rows && err == nil; from += step {
			err = out.Write(typed.NewSlice(from, min(from+step, rows)))
		}
		return true, err
	})
	if err != nil {
		return err
	}
	return out.Close()
}

func sizeOf(batch arrow.RecordBatch) (bytes int64) {
	for _, column := range batch.Columns() {
		bytes += int64(column.Data().SizeInBytes())
	}
	return bytes
}
