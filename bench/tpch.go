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

func measureTPCH(ctx context.Context, r *run) error { return tpchAt(ctx, r, 1, 15, true) }

func measureLargeTPCH(ctx context.Context, r *run) error { return tpchAt(ctx, r, 10, 5, false) }

func tpchAt(ctx context.Context, r *run, scale float64, repeats int, withSpark bool) error {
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
			if err := s.warmClient(); err != nil {
				return err
			}
			return r.queryByQuery(s.allQueries(), bareDuckDB, rounds{warmUps: 1, repeats: repeats}, len(s.queries), s.numbered,
				func(i int) error { return countOn(ctx, bare, s.queries[i], s.answers[s.queries[i]].rows) })
		})
	})
	if err != nil || !withSpark {
		return err
	}
	return s.onSpark(ctx, func(server *peers.ThriftServer) error {
		return s.connected(server.Addr, func() error {
			return s.measure(ctx, s.allQueries(), thriftServer, rounds{warmUps: 1, repeats: 2}, s.runQueries)
		})
	})
}

// warmClient has the client's JVM compile its code, which a few hundred statements would leave interpreted.
func (s *sqlSuite) warmClient() error {
	statements := s.size(5000, 1)
	s.note("The client first runs %d small queries, since its JVM's compiler shares the cores.", statements)
	for range statements {
		if _, err := s.query("SELECT *, n_nationkey * 1.5 FROM nation"); err != nil {
			return err
		}
	}
	return nil
}

// queryByQuery records the time of all the queries, on Inari and on a peer. The machine's speed drifts within one round of them.
func (r *run) queryByQuery(f figure, peer string, n rounds, queries int, ours, theirs func(query int) error) error {
	for counts := range r.each(n) {
		var allOurs, allTheirs float64
		for i := range queries {
			a, err := timed(func() error { return ours(i) })()
			if err != nil {
				return err
			}
			b, err := timed(func() error { return theirs(i) })()
			if err != nil {
				return err
			}
			if allOurs, allTheirs = allOurs+a, allTheirs+b; *verbose {
				log.Printf("query %d: %.3f s, and %.3f s on %s", i+1, a, b, peer)
			}
		}
		if counts {
			r.record(f, inari, allOurs)
			r.record(f, peer, allTheirs)
		}
	}
	return nil
}

func countOn(ctx context.Context, bare duck.Bare, sql string, want int64) error {
	rows, err := bare.Count(ctx, sql, true)
	if err == nil && rows != want {
		err = fmt.Errorf("%d rows, and %d through Inari: %s", rows, want, sql)
	}
	return err
}

func (s *sqlSuite) allQueries() figure {
	return figure{fmt.Sprintf("TPC-H, %d queries in all", len(s.queries)), seconds}
}

func (s *sqlSuite) numbered(query int) error {
	_, err := s.query(s.queries[query])
	return err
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
