// Package history keeps a record of the statements that have ended. It writes them in batches,
// after the fact, so that no statement waits for the store.
package history

import (
	"cmp"
	"context"
	"log/slog"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/inari/inari/internal/session"
)

const (
	maxWaiting   = 20_000 // entries; later ones are dropped until the store takes these
	writeAfter   = time.Second
	writeTimeout = 10 * time.Second
	trimEvery    = 10 * time.Minute
)

// Entry is one statement. Its texts are valid UTF-8, and hold no NUL.
type Entry struct {
	ID, Session, Node        string
	User, RealUser, Protocol string
	Database, Statement      string
	EngineType, Engine       string // empty if it needed none
	State                    string
	ErrorClass, Error        string
	Rows                     int64
	Started, Answered, Ended time.Time // to the microsecond; Answered and Ended are zero until then
}

// EntryOf describes an operation of the node at a host.
func EntryOf(op session.OperationInfo, node string) Entry {
	e := Entry{
		ID: op.ID, Session: op.Session, Node: node, User: storable(op.User), RealUser: storable(op.RealUser), Protocol: op.Protocol,
		Database: storable(op.Database), Statement: storable(op.Statement), State: op.State.String(),
		ErrorClass: storable(op.ErrorClass), Error: storable(op.Error), Rows: op.Rows,
		Started: op.Started, Answered: op.Answered, Ended: op.Ended,
	}
	if op.Engine.Level != "" {
		e.EngineType, e.Engine = op.Engine.Type.String(), storable(op.Engine.String())
	}
	return e
}

func storable(text string) string {
	return strings.ToValidUTF8(strings.ReplaceAll(text, "\x00", "\uFFFD"), "\uFFFD")
}

// Filter picks entries. A zero field passes all.
type Filter struct {
	Viewer string // passes what they ran, as themselves or as another
	User   string
	State  string
	Text   string // that the statement holds, in any letter case
	// Before and BeforeID pass what comes after that entry in a listing.
	Before   time.Time
	BeforeID string
	Limit    int
}

// Store keeps the entries of all nodes.
type Store interface {
	AddHistory(ctx context.Context, entries []Entry) error
	// History lists entries, the last to start first.
	History(ctx context.Context, f Filter) ([]Entry, error)
	// TrimHistory removes the entries that started before a time, and all but the latest keep.
	TrimHistory(ctx context.Context, before time.Time, keep int) error
}

// Retention says how much is kept. A zero field takes the default in parentheses.
type Retention struct {
	Off        bool          // adds nothing
	MaxAge     time.Duration // (7 days)
	MaxEntries int           // (100,000)
}

// Recorder is one node's way into the history.
type Recorder struct {
	store     Store
	node      string
	log       *slog.Logger
	retention atomic.Pointer[Retention]
	dropped   atomic.Uint64

	wake    chan struct{}
	stop    context.CancelFunc
	writing sync.WaitGroup

	turn      sync.Mutex // held while writing; guards untrimmed
	untrimmed int        // entries written since the last trim

	mu      sync.Mutex
	waiting []Entry
}

// New returns a Recorder for the node at a host. The caller must Close it before the store.
func New(store Store, node string, keep Retention, log *slog.Logger) *Recorder {
	ctx, stop := context.WithCancel(context.Background())
	r := &Recorder{store: store, node: node, log: log, wake: make(chan struct{}, 1), stop: stop}
	r.SetRetention(keep)
	r.writing.Go(func() { r.run(ctx) })
	return r
}

// SetRetention holds from the next trim.
func (r *Recorder) SetRetention(keep Retention) {
	keep.MaxAge, keep.MaxEntries = cmp.Or(keep.MaxAge, 7*24*time.Hour), cmp.Or(keep.MaxEntries, 100_000)
	r.retention.Store(&keep)
}

// Add never waits for the store.
func (r *Recorder) Add(op session.OperationInfo) {
	if r.retention.Load().Off {
		return
	}
	e := EntryOf(op, r.node)
	r.mu.Lock()
	defer r.mu.Unlock()
	if len(r.waiting) == maxWaiting {
		r.dropped.Add(1)
		return
	}
	r.waiting = append(r.waiting, e)
	select {
	case r.wake <- struct{}{}:
	default:
	}
}

// Dropped counts the entries that the store was too slow for, or refused.
func (r *Recorder) Dropped() uint64 { return r.dropped.Load() }

// List has all that this node has been given, and what others have written.
func (r *Recorder) List(ctx context.Context, f Filter) ([]Entry, error) {
	r.write(false)
	f.Viewer, f.User, f.State, f.Text, f.BeforeID = storable(f.Viewer), storable(f.User), storable(f.State), storable(f.Text), storable(f.BeforeID)
	return r.store.History(ctx, f)
}

// Close writes what is waiting. It may be called twice.
func (r *Recorder) Close() {
	r.stop()
	r.writing.Wait()
}

func (r *Recorder) run(ctx context.Context) {
	defer r.write(false)
	trims := time.NewTicker(trimEvery)
	defer trims.Stop()
	for {
		select {
		case <-ctx.Done():
			return
		case <-trims.C:
			r.write(true)
		case <-r.wake:
			select {
			case <-ctx.Done():
			case <-time.After(writeAfter):
				r.write(false)
			}
		}
	}
}

// write does not try a batch twice, since a failed commit may have been made.
func (r *Recorder) write(trim bool) {
	r.turn.Lock()
	defer r.turn.Unlock()
	ctx, cancel := context.WithTimeout(context.Background(), writeTimeout)
	defer cancel()
	r.mu.Lock()
	batch := r.waiting
	r.waiting = nil
	r.mu.Unlock()
	if len(batch) > 0 {
		if err := r.store.AddHistory(ctx, batch); err != nil {
			r.dropped.Add(uint64(len(batch)))
			r.log.Warn("cannot write the history", "entries", len(batch), "cause", err)
		}
	}
	keep := r.retention.Load()
	if r.untrimmed += len(batch); trim || r.untrimmed > keep.MaxEntries/20 {
		r.untrimmed = 0
		if err := r.store.TrimHistory(ctx, time.Now().Add(-keep.MaxAge), keep.MaxEntries); err != nil {
			r.log.Warn("cannot trim the history", "cause", err)
		}
	}
}
