// Package engine keeps one engine per share key: it starts them on first need,
// hands them out, and ends them when idle. It knows no particular engine.
package engine

import (
	"context"
	"errors"
	"fmt"

	"github.com/apache/arrow-go/v18/arrow"

	"github.com/inari/inari/internal/sql/sqlerr"
)

// Classes of the faults that are an engine's and not a statement's.
var (
	LaunchFailed = sqlerr.Class{Name: "ENGINE_LAUNCH_FAILED", State: "58000"}
	Died         = sqlerr.Class{Name: "ENGINE_DIED", State: "58000"}
)

// ErrStale means that an engine could not serve a statement as a new one would, and has
// not seen it. The pool tries another, and ends this one after its running statements.
var ErrStale = errors.New("the engine is out of date")

// Statement is work for an engine, in the engine's own dialect. On DuckDB it carries
// all it needs: nothing that one statement does is seen by the next.
type Statement struct {
	SQL string
	// FewRows allows an engine to make the whole result before it sends any, if that is quicker.
	FewRows bool
	// Session is required on Spark, whose Rows are Described. DuckDB ignores it.
	Session *Session
	// LakeFiles, if set, lists the paths of the lake's files that the statement may read.
	// Another node runs it only if it has the same files.
	LakeFiles func() []string
	// Progress, if set, is told now and then what fraction is done, from 0 to 1.
	// It must not block.
	Progress func(fraction float64)
	// Log, if set, is told in a sentence why the statement waits: for an engine to
	// start, or for memory. It is called only during Execute, and must not block.
	Log func(line string)
}

func (s Statement) logf(format string, args ...any) {
	if s.Log != nil {
		s.Log(fmt.Sprintf(format, args...))
	}
}

// Rows streams a result. The engine runs only a little ahead of the reader.
type Rows interface {
	// Next returns the next batch, never an empty one, or io.EOF after the last.
	// The caller releases the batch. A fault of the statement is a *sqlerr.Error,
	// and no failure wraps io.EOF, or a result cut short would pass for a whole one.
	Next() (arrow.RecordBatch, error)
	// Close stops the statement if it still runs. It may be called twice.
	Close()
}

// Executor runs statements, any number at once.
type Executor interface {
	// Execute starts s. Ending ctx stops the work, and Next then returns its cause.
	Execute(ctx context.Context, s Statement) (Rows, error)
}

// Engine is one running engine that the gateway owns, and whose memory it manages.
type Engine interface {
	Process
	// SetMemoryLimit bounds the memory of all statements together, running ones
	// included. If they cannot make do with so little, it fails and changes nothing.
	SetMemoryLimit(ctx context.Context, bytes int64) error
}

// Process is what engines of every Type have in common.
type Process interface {
	Executor
	// PID is the id of the engine's process, or zero if that is not on this host.
	PID() int
	// Done is closed when the engine has ended, before any statement hears of it.
	Done() <-chan struct{}
	// Err is the cause of the end, of class Died. It is nil until Done is closed.
	Err() error
	// Close ends the engine and waits until nothing of it is left. It may be called twice.
	Close()
}

// Launcher starts engines.
type Launcher interface {
	// Launch returns an engine that is ready for statements and outlives ctx.
	// After an error nothing is left running.
	Launch(ctx context.Context) (Engine, error)
}
