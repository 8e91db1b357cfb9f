package endpoint

import (
	"errors"
	"io"

	"github.com/apache/arrow-go/v18/arrow"

	"github.com/inari/inari/internal/function"
	"github.com/inari/inari/internal/session"
	"github.com/inari/inari/internal/sql/render"
	"github.com/inari/inari/internal/sql/sqlerr"
)

// writeResult gives one cell as bare text, and anything else as a JSON array with an
// object for each row. It stops reading as soon as that is too long to send.
func writeResult(result *session.Result) (string, error) {
	w := resultWriter{Schema: result.Schema, rows: []byte{'['}}
	for {
		batch, err := result.Rows.Next()
		if errors.Is(err, io.EOF) {
			break
		} else if err != nil {
			return "", err
		}
		err = w.add(batch)
		batch.Release()
		if err != nil {
			return "", err
		}
	}
	if w.oneCell() {
		return string(w.cell), nil
	}
	return string(append(w.rows, ']')), nil
}

type resultWriter struct {
	session.Schema
	count int
	cell  []byte // the first, as bare text
	rows  []byte // without the closing bracket
}

func (w *resultWriter) oneCell() bool { return w.count == 1 && len(w.Columns) == 1 }

func (w *resultWriter) add(batch arrow.RecordBatch) error {
	spell := render.JSON{Zone: w.Zone, MaxBytes: function.MaxSize}
	object, err := spell.Object(batch.Columns(), w.Columns)
	if err != nil {
		return err
	}
	for row := range int(batch.NumRows()) {
		if w.count++; w.count > 1 {
			w.rows = append(w.rows, ',')
		}
		w.rows = object(w.rows, row)
		size := len(w.rows) + len("]")
		if w.oneCell() {
			bare, err := spell.Bare(batch.Column(0), w.Columns[0].Type)
			if err != nil {
				return err
			}
			w.cell = bare(nil, row)
			size = len(w.cell)
		}
		if size > function.MaxSize {
			return sqlerr.LimitExceeded.New("The result is longer than %d bytes, the most that a call returns. Select fewer rows or columns.", function.MaxSize)
		}
	}
	return nil
}
