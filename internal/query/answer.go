package query

import (
	"io"
	"time"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/arrow/memory"

	"github.com/inari/inari/internal/session"
	"github.com/inari/inari/internal/sql/toarrow"
	"github.com/inari/inari/internal/sql/types"
)

// answer is a result that the gateway makes itself.
type answer struct {
	columns []types.Field
	rows    [][]any
}

func newAnswer(columns ...types.Field) *answer { return &answer{columns: columns} }

func column(name string, kind types.Kind) types.Field {
	return types.Field{Name: name, Type: types.Of(kind)}
}

func text(name string) types.Field { return column(name, types.String) }

// add adds a row of strings, bools, ints, int64s for BIGINT, and nils. Cells left off its end are NULL.
func (a *answer) add(cells ...any) { a.rows = append(a.rows, cells) }

func (a *answer) result() (*session.Result, error) {
	result := &session.Result{Schema: session.Schema{Columns: a.columns, Zone: time.UTC}}
	if len(a.rows) == 0 {
		return result, nil
	}
	batch := array.NewRecordBuilder(memory.DefaultAllocator, arrow.NewSchema(toarrow.Fields(a.columns, time.UTC), nil))
	defer batch.Release()
	for i, builder := range batch.Fields() {
		for _, row := range a.rows {
			if i >= len(row) || row[i] == nil {
				builder.AppendNull()
			} else {
				appendCell(builder, row[i])
			}
		}
	}
	result.Rows = &oneBatch{batch.NewRecordBatch()}
	return result, nil
}

func appendCell(builder array.Builder, cell any) {
	switch b := builder.(type) {
	case *array.StringBuilder:
		b.Append(cell.(string))
	case *array.BooleanBuilder:
		b.Append(cell.(bool))
	case *array.Int8Builder:
		b.Append(int8(cell.(int)))
	case *array.Int16Builder:
		b.Append(int16(cell.(int)))
	case *array.Int32Builder:
		b.Append(int32(cell.(int)))
	case *array.Int64Builder:
		b.Append(cell.(int64))
	}
}

// list returns a result of one column.
func list(name string, values []string) (*session.Result, error) {
	a := newAnswer(text(name))
	for _, v := range values {
		a.add(v)
	}
	return a.result()
}

// done returns the result of a command, unless it has failed.
func done(err error) (*session.Result, error) {
	if err != nil {
		return nil, err
	}
	return &session.Result{Schema: session.Schema{Columns: []types.Field{text("Result")}, Zone: time.UTC, Command: true}}, nil
}

type oneBatch struct{ batch arrow.RecordBatch }

func (r *oneBatch) Next() (arrow.RecordBatch, error) {
	batch := r.batch
	if batch == nil {
		return nil, io.EOF
	}
	r.batch = nil
	return batch, nil
}

func (r *oneBatch) Close() {
	if batch, err := r.Next(); err == nil {
		batch.Release()
	}
}
