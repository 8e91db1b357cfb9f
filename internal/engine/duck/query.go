package duck

/*
#include <stdint.h>

// The bindings wrap these two only under a build tag, which plain "go build" lacks.
void *duckdb_to_arrow_schema(void *options, void *types, char **names, uint64_t count, void *out);
void *duckdb_data_chunk_to_arrow(void *options, void *chunk, void *out);

#include <stdlib.h>
*/
import "C"

import (
	"errors"
	"strings"
	"unicode/utf8"
	"unsafe"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/cdata"
	duckdb "github.com/duckdb/duckdb-go-bindings"

	"github.com/inari/inari/internal/sql/duckgen"
)

// query runs one statement and hands its batches to emit, which must release them. Unless
// fewRows, DuckDB runs only a bounded way ahead of emit. Its errors come back in its own words.
func (c connection) query(sql string, fewRows bool, emit func(arrow.RecordBatch) error) error {
	startsAsQuery := strings.HasPrefix(sql, "SELECT") || strings.HasPrefix(sql, "WITH") || strings.HasPrefix(sql, "(")
	switch {
	case strings.ContainsRune(sql, 0):
		return errors.New("a NUL would cut the statement short")
	case startsAsQuery && fewRows && !strings.ContainsRune(sql, ';') && utf8.ValidString(sql): // nothing can follow it
		return c.atOnce(sql, emit)
	case startsAsQuery:
		defer duckdb.ClearBindings(c.anyQuery)
		if duckdb.BindVarchar(c.anyQuery, 1, sql) != duckdb.StateSuccess {
			return errors.New("the statement is not UTF-8")
		}
		return stream(c.anyQuery, emit)
	}
	statement, err := c.prepare(sql)
	defer duckdb.DestroyPrepare(&statement)
	if err != nil {
		return err
	}
	return stream(statement, emit)
}

// atOnce needs no prepared statement, which saves the smallest query two fifths of DuckDB's time.
func (c connection) atOnce(sql string, emit func(arrow.RecordBatch) error) error {
	var result duckdb.Result
	return fetch(duckdb.Query(c.handle, sql, &result), &result, emit)
}

// prepare returns a statement to destroy, even with an error.
func (c connection) prepare(sql string) (statement duckdb.PreparedStatement, _ error) {
	if duckdb.Prepare(c.handle, sql, &statement) != duckdb.StateSuccess {
		return statement, errors.New(duckdb.PrepareError(statement))
	}
	// Any other kind could leave something behind for the next statement.
	if kind := duckdb.PreparedStatementType(statement); kind != duckdb.StatementTypeSelect && kind != duckdb.StatementTypeCopy {
		return statement, errors.New("an engine runs only SELECT and COPY")
	}
	return statement, nil
}

func stream(statement duckdb.PreparedStatement, emit func(arrow.RecordBatch) error) error {
	var result duckdb.Result
	//nolint:staticcheck // deprecated, but the C interface has no other way to stream
	return fetch(duckdb.ExecutePreparedStreaming(statement, &result), &result, emit)
}

// fetch reads a result, and destroys it.
func fetch(state duckdb.State, result *duckdb.Result, emit func(arrow.RecordBatch) error) error {
	defer duckdb.DestroyResult(result)
	if state != duckdb.StateSuccess {
		return errors.New(duckdb.ResultError(result))
	}
	options := duckdb.ResultGetArrowOptions(result)
	defer duckdb.DestroyArrowOptions(&options)
	schema, err := arrowSchema(options, result)
	if err != nil {
		return err
	}
	for {
		chunk := duckdb.FetchChunk(*result)
		if chunk.Ptr == nil {
			// No chunk is the end or a failure.
			if message := duckdb.ResultError(result); message != "" {
				return errors.New(message)
			}
			return nil
		}
		batch, err := arrowBatch(options, chunk, schema)
		duckdb.DestroyDataChunk(&chunk)
		if err != nil {
			return err
		}
		if err := emit(batch); err != nil {
			return err
		}
	}
}

func arrowSchema(options duckdb.ArrowOptions, result *duckdb.Result) (*arrow.Schema, error) {
	n := duckdb.ColumnCount(result)
	types, names := make([]unsafe.Pointer, n), make([]*C.char, n)
	for i := range n {
		t := duckdb.ColumnLogicalType(result, i)
		defer duckdb.DestroyLogicalType(&t)
		types[i], names[i] = t.Ptr, C.CString(duckdb.ColumnName(result, i))
		defer C.free(unsafe.Pointer(names[i]))
	}
	out := (*cdata.CArrowSchema)(C.calloc(1, C.size_t(unsafe.Sizeof(cdata.CArrowSchema{}))))
	defer C.free(unsafe.Pointer(out))
	failure := C.duckdb_to_arrow_schema(options.Ptr, unsafe.Pointer(unsafe.SliceData(types)), unsafe.SliceData(names), C.uint64_t(n), unsafe.Pointer(out))
	if err := takeError(failure); err != nil {
		return nil, err
	}
	return cdata.ImportCArrowSchema(out)
}

func arrowBatch(options duckdb.ArrowOptions, chunk duckdb.DataChunk, schema *arrow.Schema) (arrow.RecordBatch, error) {
	out := (*cdata.CArrowArray)(C.calloc(1, C.size_t(unsafe.Sizeof(cdata.CArrowArray{}))))
	defer C.free(unsafe.Pointer(out))
	if err := takeError(C.duckdb_data_chunk_to_arrow(options.Ptr, chunk.Ptr, unsafe.Pointer(out))); err != nil {
		return nil, err
	}
	defer cdata.ReleaseCArrowArray(out)
	return cdata.ImportCRecordBatchWithSchema(out, schema)
}

// takeError frees a duckdb_error_data and returns the error it held, if any.
func takeError(p unsafe.Pointer) error {
	data := duckdb.ErrorData{Ptr: p}
	defer duckdb.DestroyErrorData(&data)
	if p == nil || !duckdb.ErrorDataHasError(data) {
		return nil
	}
	// Unlike all others, the Arrow calls give an exception as JSON.
	message := duckdb.ErrorDataMessage(data)
	if text, ok := duckgen.ExceptionText(message); ok {
		message = text
	}
	return errors.New(message)
}
