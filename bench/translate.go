package main

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"

	"github.com/inari/inari/internal/engine"
	"github.com/inari/inari/internal/engine/duck"
	"github.com/inari/inari/internal/engine/enginetest"
	"github.com/inari/inari/internal/sql/duckgen"
	"github.com/inari/inari/internal/sqltest"
	"github.com/inari/inari/interop/oracle"
)

const (
	analyser = "Spark's analyser"

	engineMemory = 8 << 30
)

func measureTranslation(ctx context.Context, r *run) error {
	scale := float64(r.size(100, 1)) / 100
	r.note("Both read the same Parquet files, at scale %g, and take turns query by query. Inari translates and runs on an engine with %d GiB; bare DuckDB runs its own text of each query in this process.", scale, engineMemory>>30)
	for _, benchmark := range []duck.TPC{duck.TPCH, duck.TPCDS} {
		dir := filepath.Join(r.dir, benchmark.Name)
		tpc, err := sqltest.NewTPC(ctx, benchmark, dir, scale)
		if err != nil {
			return err
		}
		tpc.Queries = tpc.Queries[:r.size(len(tpc.Queries), 2)]
		if err := r.besideOwnText(ctx, benchmark.Name, dir, tpc); err != nil {
			return err
		}
		if benchmark.Name == duck.TPCH.Name {
			if err := r.besideAnalyser(ctx, tpc); err != nil {
				return err
			}
		}
	}
	return nil
}

func translate(ctx context.Context, tpc sqltest.TPC, sql string) (engine.Statement, error) {
	q, _, err := tpc.Plan(ctx, sqltest.Statement{SQL: sql})
	if err != nil {
		return engine.Statement{}, err
	}
	return engine.Statement{SQL: duckgen.Query(q), FewRows: q.HasFewRows()}, nil
}

func (r *run) besideOwnText(ctx context.Context, name, dir string, tpc sqltest.TPC) error {
	launcher, err := duck.NewLauncher(duck.Config{TempDir: filepath.Join(r.dir, "spill"), ReadDirs: []string{dir}})
	if err != nil {
		return err
	}
	e, err := launcher.Launch(ctx)
	if err != nil {
		return err
	}
	defer e.Close()
	if err := e.SetMemoryLimit(ctx, engineMemory); err != nil {
		return err
	}
	bare, err := duck.OpenBare(ctx, tpc.Files, filepath.Join(r.dir, "bare"))
	if err != nil {
		return err
	}
	defer bare.Close()
	all := figure{fmt.Sprintf("%s, %d queries in all", name, len(tpc.Queries)), seconds}
	var got int64
	return r.queryByQuery(all, bareDuckDB, rounds{warmUps: 1, repeats: 3}, len(tpc.Queries), func(i int) error {
		translated, err := translate(ctx, tpc, tpc.Queries[i])
		if err == nil {
			got, err = enginetest.Drain(e.Execute(ctx, translated))
		}
		return err
	}, func(i int) error { return countOn(ctx, bare, tpc.Own[i], got) })
}

func (r *run) besideAnalyser(ctx context.Context, tpc sqltest.TPC) (err error) {
	spark, err := oracle.Start(ctx)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, spark.Close()) }()
	if err := spark.Declare(tpc); err != nil {
		return err
	}
	r.note("Translating is parsing, typing and writing DuckDB's SQL. Spark parses and analyses, by its own clock. Both know the tables already.")
	mean := func(system string, each func(sql string) (float64, error)) error {
		return r.measure(ctx, figure{"A TPC-H query made ready, on average", seconds}, system, rounds{warmUps: 30, repeats: 11}, func() (total float64, _ error) {
			for _, sql := range tpc.Queries {
				seconds, err := each(sql)
				if err != nil {
					return 0, err
				}
				total += seconds
			}
			return total / float64(len(tpc.Queries)), nil
		})
	}
	return errors.Join(mean(inari, func(sql string) (float64, error) {
		return timed(func() error {
			_, err := translate(ctx, tpc, sql)
			return err
		})()
	}), mean(analyser, spark.AnalysisSeconds))
}
