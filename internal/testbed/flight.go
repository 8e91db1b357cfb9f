package testbed

import (
	"context"
	"fmt"
	"testing"

	"github.com/apache/arrow-go/v18/arrow/flight/flightsql"
	"google.golang.org/grpc"
	"google.golang.org/grpc/credentials/insecure"
)

// DialFlight returns a Flight SQL client with a connection of its own, until the test ends.
func (g *Gateway) DialFlight(t testing.TB) *flightsql.Client {
	c, err := flightsql.NewClient(g.GRPC, nil, nil, grpc.WithTransportCredentials(insecure.NewCredentials()))
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = c.Close() }) // the test may have closed it
	return c
}

// AskFlight returns the text of a result's cells, by column.
func AskFlight(ctx context.Context, c *flightsql.Client, sql string) ([][]string, error) {
	info, err := c.Execute(ctx, sql)
	if err != nil {
		return nil, err
	}
	batches, err := c.DoGet(ctx, info.Endpoint[0].Ticket)
	if err != nil {
		return nil, err
	}
	defer batches.Release()
	columns := make([][]string, batches.Schema().NumFields())
	for batches.Next() {
		for i, column := range batches.RecordBatch().Columns() {
			for row := range column.Len() {
				columns[i] = append(columns[i], fmt.Sprintf("%.100s", column.ValueStr(row)))
			}
		}
	}
	return columns, batches.Err()
}
