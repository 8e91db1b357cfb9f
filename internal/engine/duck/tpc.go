package duck

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"

	"github.com/inari/inari/internal/sql/duckgen"
)

// TPC is a benchmark whose data and queries DuckDB has built in.
type TPC struct {
	Name      string
	Tables    []string
	generator string
	queries   string
}

// The benchmarks.
var (
	TPCH  = TPC{"TPC-H", strings.Fields("customer lineitem nation orders part partsupp region supplier"), "dbgen", "tpch_queries"}
	TPCDS = TPC{"TPC-DS", strings.Fields(`call_center catalog_page catalog_returns catalog_sales customer customer_address
		customer_demographics date_dim household_demographics income_band inventory item promotion reason ship_mode store
		store_returns store_sales time_dim warehouse web_page web_returns web_sales web_site`), "dsdgen", "tpcds_queries"}
)

// Write writes the tables to dir as TABLE.parquet, unless all are there already. No file is ever seen half written.
func (b TPC) Write(ctx context.Context, dir string, scale float64) error {
	if !slices.ContainsFunc(b.Tables, func(table string) bool {
		_, err := os.Stat(filepath.Join(dir, table+".parquet"))
		return err != nil
	}) {
		return nil
	}
	if err := os.MkdirAll(dir, 0o755); err != nil {
		return err
	}
	staging, err := os.MkdirTemp(dir, ".tpc-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(staging)
	db, err := openDatabase(map[string]string{"temp_directory": filepath.Join(staging, "spill")})
	if err != nil {
		return err
	}
	defer db.close()

	statements := []string{fmt.Sprintf("CALL %s(sf = %g)", b.generator, scale)}
	for _, table := range b.Tables {
		statements = append(statements, fmt.Sprintf("COPY %s TO %s (FORMAT parquet)", table, duckgen.Text(filepath.Join(staging, table))))
	}
	if err := db.exec(ctx, statements...); err != nil {
		return fmt.Errorf("generate %s data: %w", b.Name, err)
	}
	for _, table := range b.Tables {
		if err := os.Rename(filepath.Join(staging, table), filepath.Join(dir, table+".parquet")); err != nil {
			return err
		}
	}
	return nil
}

// Queries returns DuckDB's text of the queries, in order and without their closing semicolons.
func (b TPC) Queries() ([]string, error) {
	db, err := openDatabase(map[string]string{})
	if err != nil {
		return nil, err
	}
	defer db.close()
	var queries []string
	err = db.use(context.Background(), func(c connection) error {
		return c.query("SELECT query FROM "+b.queries+"() ORDER BY query_nr", false, func(batch arrow.RecordBatch) error {
			defer batch.Release()
			texts := batch.Column(0).(*array.String)
			for i := range texts.Len() {
				queries = append(queries, strings.Clone(strings.TrimRight(texts.Value(i), "; \n")))
			}
			return nil
		})
	})
	return queries, err
}
