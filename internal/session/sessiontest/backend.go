// Package sessiontest gives front ends and clients a session.Backend that needs no engine.
package sessiontest

import (
	"context"
	"fmt"
	"io"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/arrow/memory"

	"github.com/inari/inari/internal/session"
	"github.com/inari/inari/internal/sql/sqlerr"
	"github.com/inari/inari/internal/sql/types"
)

const batchRows = 100

// Backend understands these statements:
//
//	count N            the BIGINT column id, from 0 up to N
//	count N then fail  those rows, then a FAILED_READ_FILE error
//	count N then wait  those rows, then a wait for Release
//	… missing          a TABLE_OR_VIEW_NOT_FOUND error
//
// A wait logs "waiting" and reports a progress of one half. Other statements give
// their entry in Tables, or no rows. The setting "bad" fails an open.
type Backend struct {
	Tables map[string]Table // fixed before the first session

	released chan struct{}
	waiting  atomic.Int64

	mu   sync.Mutex
	last session.Work
}

// Table is a result that never changes.
type Table struct {
	Columns []types.Field
	Batch   arrow.RecordBatch // nil if there are no rows
}

// New returns a Backend with no tables.
func New() *Backend {
	return &Backend{Tables: map[string]Table{}, released: make(chan struct{})}
}

// Release ends every wait, now and from now on. Call it once.
func (b *Backend) Release() { close(b.released) }

// Waiting returns how many statements wait for Release.
func (b *Backend) Waiting() int { return int(b.waiting.Load()) }

// Last returns the work that was started last.
func (b *Backend) Last() session.Work {
	b.mu.Lock()
	defer b.mu.Unlock()
	return b.last
}

// Open implements [session.Backend].
func (b *Backend) Open(_ context.Context, c session.Client) (session.Runner, error) {
	r := runner{backend: b, user: c.Identity.User, settings: map[string]string{}}
	for key, value := range c.Settings {
		r.settings[strings.TrimPrefix(key, "set:hiveconf:")] = value
	}
	if _, bad := r.settings["bad"]; bad {
		return nil, sqlerr.Unsupported.New("The setting is bad.")
	}
	r.database = r.settings["use:database"]
	return r, nil
}

type runner struct {
	backend        *Backend
	user, database string
	settings       map[string]string
}

func (r runner) Setting(key string) (string, bool) {
	value, ok := r.settings[key]
	return value, ok
}

func (r runner) Describe() session.Description {
	return session.Description{User: r.user, Database: r.database, Engine: "USER/" + r.user + "/default"}
}

func (runner) Close() {}

func (r runner) Run(ctx context.Context, w session.Work, report session.Reporter) (*session.Result, error) {
	b := r.backend
	b.mu.Lock()
	b.last = w
	b.mu.Unlock()

	statement, _ := w.(session.Statement)
	result := &session.Result{Schema: session.Schema{Zone: time.UTC}}
	counter := &counter{backend: b, ctx: ctx, report: report}
	if n, _ := fmt.Sscanf(statement.SQL, "count %d then %s", &counter.end, &counter.then); n > 0 {
		result.Columns, result.Rows = []types.Field{{Name: "id", Type: types.Of(types.BigInt)}}, counter
	} else if table, ok := b.Tables[statement.SQL]; ok {
		result.Columns, result.Rows = table.Columns, &single{table.Batch}
	} else if strings.HasSuffix(statement.SQL, "missing") {
		return nil, sqlerr.TableNotFound.New("Nothing answers %s.", statement.SQL)
	} else {
		result.Columns = []types.Field{{Name: "Result", Type: types.Of(types.String)}}
	}
	return result, nil
}

type single struct{ batch arrow.RecordBatch }

func (s *single) Next() (arrow.RecordBatch, error) {
	batch := s.batch
	if batch == nil {
		return nil, io.EOF
	}
	s.batch = nil
	batch.Retain()
	return batch, nil
}

func (*single) Close() {}

var counterSchema = arrow.NewSchema([]arrow.Field{{Name: "id", Type: arrow.PrimitiveTypes.Int64}}, nil)

type counter struct {
	backend   *Backend
	ctx       context.Context
	report    session.Reporter
	next, end int64
	then      string
}

func (c *counter) Next() (arrow.RecordBatch, error) {
	if c.next >= c.end {
		return nil, c.finish()
	}
	ids := array.NewInt64Builder(memory.DefaultAllocator)
	for stop := min(c.end, c.next+batchRows); c.next < stop; c.next++ {
		ids.Append(c.next)
	}
	column := ids.NewArray()
	return array.NewRecordBatch(counterSchema, []arrow.Array{column}, int64(column.Len())), nil
}

func (c *counter) finish() error {
	switch c.then {
	case "fail":
		return sqlerr.ReadFailed.New("Row %d cannot be read.", c.end)
	case "wait":
		c.report.Log("waiting")
		c.report.Progress(0.5)
		c.backend.waiting.Add(1)
		defer c.backend.waiting.Add(-1)
		select {
		case <-c.backend.released:
		case <-c.ctx.Done():
			return context.Cause(c.ctx)
		}
	}
	return io.EOF
}

func (*counter) Close() {}
