package main

import (
	"context"
	"fmt"
	"log"
	"path/filepath"

	"github.com/inari/inari/internal/engine/duck"
	"github.com/inari/inari/internal/testbed"
	"github.com/inari/inari/interop/peers"
)

func measureTPCH(ctx context.Context, r *run) error { return tpchAt(ctx, r, 1, true) }

func measureLargeTPCH(ctx context.Context, r *run) error { return tpchAt(ctx, r, 10, false) }

func tpchAt(ctx context.Context, r *run, scale float64, withSpark bool) error {
	s, err := newSQLSuite(ctx, r, scale)
	if err != nil {
		return err
	}
	defer s.client.stop()
	r.note("Bare DuckDB runs its own text of each query on the same files, in this process and with its default settings. It and Inari take turns at each query.")
	files := map[string]string{}
	for _, table := range duck.TPCH.Tables {
		files[table] = filepath.Join(s.lake, table+".parquet")
	}
	bare, err := duck.OpenBare(ctx, files, r.dir)
	if err != nil {
		return err
	}
	defer bare.Close()
	err = s.onGateway(ctx, "", func(g *testbed.Gateway) error {
		return s.connected(g.Hive, func() error {
			return r.queryByQuery(s.allQueries(), rounds{warmUps: 1, repeats: 5}, len(s.queries), func(i int) error {
				_, err := s.query(s.queries[i])
				return err
			}, func(i int) error { return countOn(ctx, bare, s.queries[i], s.answers[s.queries[i]].rows) })
		})
	})
	if err != nil || !withSpark {
		return err
	}
	return s.onSpark(ctx, func(server *peers.ThriftServer) error {
		return s.connected(server.Addr, func() error { return s.warmQueries(ctx, thriftServer) })
	})
}

// queryByQuery records the time of all the queries, on Inari and on bare DuckDB. The machine's speed drifts within one round of them.
func (r *run) queryByQuery(f figure, n rounds, queries int, ours, bare func(query int) error) error {
	for round := -r.size(n.warmUps, 0); round < r.size(n.repeats, 1); round++ {
		var allOurs, allBare float64
		for i := range queries {
			a, err := timed(func() error { return ours(i) })()
			if err != nil {
				return err
			}
			b, err := timed(func() error { return bare(i) })()
			if err != nil {
				return err
			}
			if allOurs, allBare = allOurs+a, allBare+b; *verbose {
				log.Printf("query %d: %.3f s, and %.3f s on bare DuckDB", i+1, a, b)
			}
		}
		if round >= 0 {
			r.record(f, inari, allOurs)
			r.record(f, bareDuckDB, allBare)
		}
	}
	return nil
}

func countOn(ctx context.Context, bare duck.Bare, sql string, want int64) error {
	rows, err := bare.Count(ctx, sql)
	if err == nil && rows != want {
		err = fmt.Errorf("%d rows, and %d through Inari: %s", rows, want, sql)
	}
	return err
}

func (s *sqlSuite) allQueries() figure {
	return figure{fmt.Sprintf("TPC-H, %d queries in all", len(s.queries)), seconds}
}

func (s *sqlSuite) warmQueries(ctx context.Context, system string) error {
	return s.measure(ctx, s.allQueries(), system, rounds{warmUps: 1, repeats: 2}, s.runQueries)
}

func (s *sqlSuite) runQueries() (total float64, _ error) {
	for _, sql := range s.queries {
		seconds, err := s.query(sql)
		if err != nil {
			return 0, err
		}
		total += seconds
	}
	return total, nil
}
