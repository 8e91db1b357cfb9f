package duck

import (
	"context"
	"errors"
	"io"
	"slices"
	"strconv"
	"sync"
	"sync/atomic"
	"time"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/ipc"

	"github.com/inari/inari/internal/engine"
)

// client implements engine.Engine.
type client struct {
	*process
	folders      []folder
	silenceLimit time.Duration
	open         atomic.Int64 // statements
	// mostUnused is how much an idle engine may map without using it.
	mostUnused int64
	seenSound  atomic.Pointer[time.Time] // when it last had less
}

func (c *client) Execute(ctx context.Context, s engine.Statement) (engine.Rows, error) {
	if slices.ContainsFunc(c.folders, folder.replaced) || c.worn() {
		return nil, engine.ErrStale
	}
	kind := runFrame
	if s.FewRows {
		kind = fewRowsFrame
	}
	call, err := c.call(ctx, kind, s.SQL)
	if err != nil {
		return nil, err
	}
	call.progress = s.Progress
	c.open.Add(1)
	return &rows{call: call, close: sync.OnceFunc(func() {
		call.hangUp(context.Canceled)
		c.open.Add(-1)
	})}, nil
}

// worn reports whether an idle engine has used up the headroom under its hard cap. The C
// library keeps the addresses of what a large statement freed, and they count for good.
func (c *client) worn() bool {
	const largeTakes = 20 * time.Millisecond // at least, so a run of small ones need not each look
	if seen := c.seenSound.Load(); c.open.Load() > 0 || seen != nil && time.Since(*seen) < largeTakes {
		return false
	}
	if unusedBytes(c.PID()) > c.mostUnused {
		return true
	}
	c.seenSound.Store(new(time.Now()))
	return false
}

func (c *client) SetMemoryLimit(ctx context.Context, bytes int64) error {
	call, err := c.call(ctx, limitFrame, strconv.FormatInt(bytes, 10))
	if err != nil {
		return err
	}
	defer call.hangUp(context.Canceled)
	if _, err := call.Message(); !errors.Is(err, io.EOF) {
		return err
	}
	return nil
}

// rows implements engine.Rows.
type rows struct {
	call   *call
	close  func()
	reader *ipc.Reader // its buffers are the garbage collector's, so it needs no release
	err    error       // what Next returns from now on
}

func (r *rows) Next() (arrow.RecordBatch, error) {
	if r.err != nil {
		return nil, r.err
	}
	batch, err := r.read()
	if err != nil {
		r.err = r.call.outcome(err)
		r.close()
		return nil, r.err
	}
	batch.Retain()
	return batch, nil
}

func (r *rows) read() (_ arrow.RecordBatch, err error) {
	if r.reader == nil {
		if r.reader, err = ipc.NewReaderFromMessageReader(r.call); err != nil {
			return nil, err
		}
	}
	return r.reader.Read()
}

func (r *rows) Close() { r.close() }
