package main

import (
	"context"
	"fmt"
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
	r.note("Bare DuckDB runs its own text of each query on the same files, in this process and with its default settings. It and Inari take turns.")
	files := map[string]string{}
	for _, table := range duck.TPCH.Tables {
		files[table] = filepath.Join(s.lake, table+".parquet")
	}
	bare, err := duck.OpenBare(ctx, files, r.dir)
	if err != nil {
		return err
	}
	defer bare.Close()
	onBare := timed(func() error {
		for _, sql := range s.queries {
			if rows, err := bare.Count(ctx, sql); err != nil {
				return err
			} else if rows != s.answers[sql].rows {
				return fmt.Errorf("%d rows, and %d through Inari: %s", rows, s.answers[sql].rows, sql)
			}
		}
		return nil
	})
	n := rounds{warmUps: 1, repeats: 5}
	if !withSpark {
		n.repeats = 2
	}
	err = s.onGateway(ctx, "", func(g *testbed.Gateway) error {
		return s.connected(g.Hive, func() error {
			return s.inTurns(ctx, s.allQueries(), n, contender{inari, s.runQueries}, contender{bareDuckDB, onBare})
		})
	})
	if err != nil || !withSpark {
		return err
	}
	return s.onSpark(ctx, func(server *peers.ThriftServer) error {
		return s.connected(server.Addr, func() error { return s.warmQueries(ctx, thriftServer) })
	})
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
