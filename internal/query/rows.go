package query

import (
	"errors"
	"io"

	"github.com/apache/arrow-go/v18/arrow"

	"github.com/inari/inari/internal/engine"
	"github.com/inari/inari/internal/session"
	"github.com/inari/inari/internal/sql/render"
)

// eachBatch reads rows to their end, and closes them. The batches do not outlive use.
func eachBatch(rows engine.Rows, use func(arrow.RecordBatch)) error {
	defer rows.Close()
	for {
		batch, err := rows.Next()
		if errors.Is(err, io.EOF) {
			return nil
		} else if err != nil {
			return err
		}
		use(batch)
		batch.Release()
	}
}

// drain reads a result to its end, and keeps nothing.
func drain(rows engine.Rows, err error) error {
	if err != nil {
		return err
	}
	return eachBatch(rows, func(arrow.RecordBatch) {})
}

// textRows reads the whole of a small result.
func textRows(result *session.Result) (rows [][]string, err error) {
	if result.Rows == nil {
		return nil, nil
	}
	err = eachBatch(result.Rows, func(batch arrow.RecordBatch) {
		for i := range int(batch.NumRows()) {
			row := make([]string, len(result.Columns))
			for j, c := range result.Columns {
				row[j] = render.Text(batch.Column(j), i, c.Type, result.Zone)
			}
			rows = append(rows, row)
		}
	})
	if err != nil {
		return nil, err
	}
	return rows, nil
}

func cellsAt(rows [][]string, column int) []string {
	cells := make([]string, len(rows))
	for i, row := range rows {
		cells[i] = row[column]
	}
	return cells
}

func withoutRows(result *session.Result, err error) (*session.Result, error) {
	if err == nil && result.Rows != nil {
		result.Rows.Close()
		result.Rows = nil
	}
	return result, err
}
