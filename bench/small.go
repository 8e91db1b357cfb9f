package main

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"time"

	"github.com/inari/inari/internal/engine/duck"
)

const (
	crowdSize = 32
	// settle lets the JVM that had the last turn finish compiling.
	settle = 500 * time.Millisecond
	// withoutEngine is a statement that the gateway answers itself.
	withoutEngine = "SET spark.sql.ansi.enabled"
)

var serverRSS = figure{"Server memory after all that", bytesHeld}

func (s *sqlSuite) smallStatements(ctx context.Context, servers []sqlServer) error {
	bare, err := duck.OpenBare(ctx, map[string]string{"nation": filepath.Join(s.lake, "nation.parquet")}, s.dir)
	if err != nil {
		return err
	}
	defer bare.Close()
	for _, q := range []struct{ name, sql string }{{"SELECT 1", "SELECT 1"}, {"One row of a small table", smallSQL}} {
		var crowds, loners []contender
		for _, server := range servers {
			crowds = append(crowds, contender{server.system, func() (float64, error) {
				return server.client.crowd(crowdSize, time.Duration(s.size(3000, 200))*time.Millisecond, q.sql)
			}})
			loners = append(loners, contender{server.system, s.typical(func() (float64, error) { return server.query(q.sql) })})
		}
		loners = append(loners, contender{bareParts, s.typical(func() (float64, error) {
			inDuckDB, duckErr := timed(func() error { return countOn(ctx, bare, q.sql, 1) })()
			inJDBC, err := s.query(withoutEngine)
			return inDuckDB + inJDBC, errors.Join(duckErr, err)
		})})
		if err := errors.Join(
			s.inTurns(ctx, figure{fmt.Sprintf("%s, by %d clients", q.name, crowdSize), perSecond}, rounds{warmUps: 2, repeats: 3}, crowds...),
			s.inTurns(ctx, figure{q.name + ", by one", seconds}, rounds{warmUps: 2, repeats: 15}, loners...)); err != nil {
			return err
		}
	}
	s.note("A sample of one client's time is the median of 51 statements. Their bare parts are the query on DuckDB in this process, with its default settings, and a `SET` through the same client and gateway, which needs no engine.")
	for _, server := range servers {
		used, err := usageOf(server.pid)
		if err != nil {
			return err
		}
		s.record(serverRSS, server.system, used.resident)
	}
	return nil
}

// typical makes one sample of many.
func (r *run) typical(sample sampler) sampler {
	return func() (_ float64, err error) {
		time.Sleep(settle)
		took := make([]float64, r.size(51, 1))
		for i := 0; i < len(took) && err == nil; i++ {
			took[i], err = sample()
		}
		return median(took), err
	}
}
