package duck

import (
	"context"
	"fmt"

	"github.com/apache/arrow-go/v18/arrow"

	"github.com/inari/inari/internal/sql/duckgen"
)

// Bare is DuckDB in this process, with its own settings and no sandbox. Benchmarks compare engines with it.
type Bare struct{ db *database }

// OpenBare makes a view of each Parquet file, by table. The caller must Close the result.
func OpenBare(ctx context.Context, files map[string]string, tempDir string) (Bare, error) {
	db, err := openDatabase(map[string]string{"temp_directory": tempDir})
	if err != nil {
		return Bare{}, err
	}
	var views []string
	for table, file := range files {
		views = append(views, fmt.Sprintf("CREATE VIEW %s AS FROM read_parquet(%s)", table, duckgen.Text(file)))
	}
	if err = db.exec(ctx, views...); err != nil {
		db.close()
	}
	return Bare{db}, err
}

// Count runs a query, and counts its rows. With fewRows it does not stream them.
func (b Bare) Count(ctx context.Context, sql string, fewRows bool) (rows int64, err error) {
	count := func(batch arrow.RecordBatch) error {
		rows += batch.NumRows()
		batch.Release()
		return nil
	}
	err = b.db.use(ctx, func(c connection) error {
		if fewRows {
			return c.atOnce(sql, count)
		}
		return c.query(sql, false, count)
	})
	return rows, err
}

// Exec runs any statement, such as PREPARE. Statements that are run one at a time share a connection.
func (b Bare) Exec(ctx context.Context, sql string) error { return b.db.exec(ctx, sql) }

// Close frees the database.
func (b Bare) Close() { b.db.close() }
