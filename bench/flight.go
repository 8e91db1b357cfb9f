package main

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"

	"github.com/apache/arrow-go/v18/arrow/flight/flightsql"
	"google.golang.org/grpc"
	"google.golang.org/grpc/credentials/insecure"

	"github.com/inari/inari/internal/engine/duck"
	"github.com/inari/inari/internal/testbed"
)

const bareDuckDB = "bare DuckDB"

func measureFlight(ctx context.Context, r *run) (err error) {
	lake, err := r.tpch(ctx, float64(r.size(100, 1))/100)
	if err != nil {
		return err
	}
	r.note("The rows are those of TPC-H's lineitem, in Parquet. The client is Arrow's for Go. Bare DuckDB runs in this process, and makes the same Arrow batches.")
	g, err := testbed.Launch(ctx, testbed.Options{Lake: map[string]string{"default": lake}})
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, g.Close()) }()
	c, err := flightsql.NewClient(g.GRPC, nil, nil, grpc.WithTransportCredentials(insecure.NewCredentials()))
	if err != nil {
		return err
	}
	defer c.Close()
	bare, err := duck.OpenBare(ctx, map[string]string{"lineitem": filepath.Join(lake, "lineitem.parquet")}, r.dir)
	if err != nil {
		return err
	}
	defer bare.Close()

	for _, q := range []struct{ name, sql string }{{"16 columns", "SELECT * FROM lineitem"}, {"8 columns", fetchSQL}} {
		want, err := bare.Count(ctx, q.sql, false)
		if err != nil {
			return err
		}
		counting := func(count func() (int64, error)) sampler {
			return timed(func() error {
				got, err := count()
				if err == nil && got != want {
					err = fmt.Errorf("got %d rows of %d", got, want)
				}
				return err
			})
		}
		err = r.inTurns(ctx, figure{fmt.Sprintf("Fetching %.1f million rows of %s", float64(want)/1e6, q.name), seconds}, rounds{warmUps: 1, repeats: 5},
			contender{inari, counting(func() (int64, error) { return countByFlight(ctx, c, q.sql) })},
			contender{bareDuckDB, counting(func() (int64, error) { return bare.Count(ctx, q.sql, false) })})
		if err != nil {
			return err
		}
	}
	return nil
}

func countByFlight(ctx context.Context, c *flightsql.Client, sql string) (rows int64, err error) {
	info, err := c.Execute(ctx, sql)
	if err != nil {
		return 0, err
	}
	batches, err := c.DoGet(ctx, info.Endpoint[0].Ticket)
	if err != nil {
		return 0, err
	}
	defer batches.Release()
	for batches.Next() {
		rows += batches.RecordBatch().NumRows()
	}
	return rows, batches.Err()
}
