package rest

import (
	"encoding/json"
	"io"
	"strconv"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/ipc"

	"github.com/inari/inari/internal/session"
	"github.com/inari/inari/internal/sql/render"
	"github.com/inari/inari/internal/sql/sqlerr"
	"github.com/inari/inari/internal/sql/toarrow"
	"github.com/inari/inari/internal/sql/types"
)

const (
	writeBytes      = 64 << 10
	maxRowTextBytes = 256 << 20
)

// A speller gives the Func for a column, nulls included.
type speller func(arrow.Array, types.Type, session.Schema) (render.Func, error)

func spellJSON(s session.Schema) render.JSON {
	return render.JSON{Zone: s.Zone, MaxBytes: maxRowTextBytes}
}

func jsonCell(column arrow.Array, t types.Type, s session.Schema) (render.Func, error) {
	return spellJSON(s).Value(column, t)
}

// textCell gives Spark's text for a value as a JSON string, which no reader rounds.
func textCell(column arrow.Array, t types.Type, s session.Schema) (render.Func, error) {
	if t.Kind == types.Binary {
		return jsonCell(column, t, s)
	}
	text, err := render.Column(column, t, s.Zone)
	return render.OrNull(column, render.Quoted(text)), err
}

// textRows writes rows as cells with punctuation around them.
type textRows struct {
	out                                    io.Writer
	schema                                 session.Schema
	cell                                   speller
	opening, between, closing, betweenRows string
	ending                                 func(rows int64) string

	text  []byte // yet to be written
	count int64
}

func (t *textRows) add(batch arrow.RecordBatch) (err error) {
	cells := make([]render.Func, len(t.schema.Columns))
	for i, c := range t.schema.Columns {
		if cells[i], err = t.cell(batch.Column(i), c.Type, t.schema); err != nil {
			return err
		}
	}
	for row := range int(batch.NumRows()) {
		if t.count++; t.count > 1 {
			t.text = append(t.text, t.betweenRows...)
		}
		before := t.opening
		for _, cell := range cells {
			t.text, before = cell(append(t.text, before...), row), t.between
		}
		if t.text = append(t.text, t.closing...); len(t.text) > maxRowTextBytes {
			return sqlerr.LimitExceeded.New("The text of a row is longer than %d MiB.", maxRowTextBytes>>20)
		} else if len(t.text) >= writeBytes {
			if err := t.end(""); err != nil {
				return err
			}
		}
	}
	return nil
}

func (t *textRows) finish() error { return t.end(t.ending(t.count)) }

// end writes what is waiting, and then last.
func (t *textRows) end(last string) error {
	_, err := t.out.Write(append(t.text, last...))
	t.text = t.text[:0]
	return err
}

func beginJSON(cell speller) func(patient, session.Schema) encoder {
	return func(out patient, s session.Schema) encoder {
		columns := []object{}
		for _, c := range s.Columns {
			if !s.Command {
				columns = append(columns, object{"name": c.Name, "type": c.Type.SQL()})
			}
		}
		described, _ := json.Marshal(columns) // any string encodes
		ending := func(rows int64) string {
			text := `],"rowCount":` + strconv.FormatInt(rows, 10)
			if s.Changed != nil {
				text += `,"changedRows":` + strconv.FormatInt(*s.Changed, 10)
			}
			return text + "}\n"
		}
		return &textRows{
			out: out, schema: s, cell: cell, opening: "[", between: ",", closing: "]", betweenRows: ",\n", ending: ending,
			text: []byte(`{"columns":` + string(described) + `,"rows":[`),
		}
	}
}

type arrowRows struct {
	schema *arrow.Schema
	out    *ipc.Writer
}

func beginArrow(out patient, s session.Schema) encoder {
	schema := arrow.NewSchema(toarrow.Fields(s.Columns, s.Zone), nil)
	return arrowRows{schema, ipc.NewWriter(out, ipc.WithSchema(schema))}
}

func (a arrowRows) add(batch arrow.RecordBatch) error {
	typed, err := toarrow.Batch(batch, a.schema)
	if err != nil {
		return err
	}
	return a.out.Write(typed)
}

func (a arrowRows) finish() error { return a.out.Close() }
