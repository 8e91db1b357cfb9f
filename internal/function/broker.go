// Package function matches calls with the workers that answer them.
//
// A function is a name with a bounded queue. Workers poll for calls ([Broker.Fetch]),
// are pushed calls ([Broker.Attach]) or run in this process ([Broker.Publish]). A call
// is delivered at most once and answered exactly once. The package knows no wire format.
//
// In a cluster a call makes at most two hops. The node that it enters forwards it to the
// owner of its partition, where it queues. The owner lends it to the node of the worker
// whose turn it is, since every node offers its workers to all the others. The sender keeps
// the call until it is answered, and places it anew only if it is told that no worker saw it.
package function

import (
	"context"
	"sync"
	"time"

	"github.com/inari/inari/internal/audit"
)

// A Broker holds the functions of one node.
type Broker struct {
	// Fixed before the first call.
	partitions map[string]int
	guard      Guard // nil lets everyone do everything
	audit      audit.Recorder
	cluster    Cluster // nil on a lone node
	self       uint32

	handlers sync.WaitGroup // one for each call that a handler is running

	// mu guards what follows and all the functions, calls, workers and peers of this broker.
	// Nothing blocks while holding it.
	mu        sync.Mutex
	config    Config
	drained   chan struct{} // made by Drain, and closed once no call is unanswered
	closed    bool
	functions map[string]*function
	served    int              // functions that count towards MaxFunctions
	fetched   map[string]*Call // by id: the unanswered calls that polling workers hold
	bytes     int64            // cost of all unanswered calls
	bytesOf   map[string]int64 // the same by caller
	totals    Totals
	lookups   int // being answered

	ring        *placement    // nil while the node is starting
	ringChanged chan struct{} // closed when ring is replaced
	peers       map[uint32]*Peer
	guests      map[*Guest]struct{}
}

type function struct {
	name  string
	calls map[*Call]struct{} // unanswered, wherever they are

	// A waiting call is in one of these, or in a worker's inbox.
	queue    fairQueue // for any worker
	borrowed fairQueue // lent to this node for its polling workers
	parked   fairQueue // with nowhere to go just now
	retry    *time.Timer
	queued   int
	queuedBy map[string]int // the same by caller
	serving  int            // calls that are delivered or lent

	workers  []*Worker            // those that take calls, least recently used first
	joined   uint64               // how many ever have
	handler  *Worker              // set while the function is published
	pins     map[int]*pin         // by partition
	pollers  map[string]time.Time // when each polling worker last asked
	lastPoll time.Time            // the latest of those; zero once the others are told that they have stopped
	lastSeen time.Time            // last sign of any worker
	lastCall time.Time
	meter    *meter // nil until something has offered to serve the function
}

// An Option sets what is fixed for a broker's life.
type Option func(*Broker)

// WithPartitions says how many partitions the named functions have. All nodes must agree.
func WithPartitions(partitions map[string]int) Option {
	return func(b *Broker) { b.partitions = partitions }
}

// NewBroker returns the broker of a lone node, with no functions.
func NewBroker(c Config, options ...Option) *Broker {
	b := &Broker{
		audit:       audit.Discard{},
		functions:   map[string]*function{},
		fetched:     map[string]*Call{},
		bytesOf:     map[string]int64{},
		ringChanged: make(chan struct{}),
		peers:       map[uint32]*Peer{},
		guests:      map[*Guest]struct{}{},
	}
	for _, option := range options {
		option(b)
	}
	b.SetLimits(c)
	b.SetRing(Ring{Owner: func(string) (uint32, bool) { return b.self, true }})
	return b
}

// Drain hands queued calls to the nodes that now own them. Those that no other node owns,
// and all later ones, get a Shutdown error, which lets their callers go elsewhere. Drain
// waits until every call that the broker has accepted is answered.
func (b *Broker) Drain(ctx context.Context) error {
	b.mu.Lock()
	if b.drained == nil {
		b.drained = make(chan struct{})
		b.noteDrainedLocked()
		for _, f := range b.functions {
			b.announceLocked(f, "")
			b.rearrangeLocked(f)
		}
	}
	drained := b.drained
	b.mu.Unlock()
	select {
	case <-drained:
		return nil
	case <-ctx.Done():
		return context.Cause(ctx)
	}
}

func (b *Broker) stoppingLocked() bool { return b.closed || b.drained != nil }

func (b *Broker) noteDrainedLocked() {
	if b.drained != nil && b.bytes == 0 {
		close(b.drained)
	}
}

// Close answers every unanswered call with a Shutdown error, refuses all later ones,
// and waits for running handlers, whose contexts it cancels. It may be called twice.
func (b *Broker) Close() {
	b.mu.Lock()
	b.closed = true
	for _, f := range b.functions {
		b.announceLocked(f, "")
		for c := range f.calls {
			b.abandonLocked(c, errShutdown())
		}
	}
	b.mu.Unlock()
	b.handlers.Wait()
}

func (b *Broker) functionLocked(name string) *function {
	f := b.functions[name]
	if f == nil {
		f = &function{name: name, calls: map[*Call]struct{}{}, queuedBy: map[string]int{}}
		b.functions[name] = f
	}
	return f
}

// serveLocked returns the function that a worker or a handler offers to serve. Only
// such names count towards MaxFunctions. One that is merely called lives as long as
// its calls, so callers who make names up cannot crowd out workers.
func (b *Broker) serveLocked(name string, now time.Time) (*function, *Error) {
	if f := b.functions[name]; f != nil && f.meter != nil {
		return f, nil
	}
	if err := CheckName(name); err != nil {
		return nil, err
	}
	if b.served >= b.config.MaxFunctions {
		b.forgetIdleLocked(now.Add(-b.config.NoWorkerWait))
	}
	if b.served >= b.config.MaxFunctions {
		return nil, errorf(Busy, "the server is at its limit of %d functions", b.config.MaxFunctions)
	}
	f := b.functionLocked(name)
	f.meter = new(meter)
	b.served++
	return f, nil
}

// forgetIdleLocked drops the functions that have no calls and no worker since the given time.
func (b *Broker) forgetIdleLocked(since time.Time) {
	for _, f := range b.functions {
		if f.meter != nil && f.idle() && !f.lastSeen.After(since) {
			b.forgetLocked(f)
		}
	}
}

func (b *Broker) forgetLocked(f *function) {
	delete(b.functions, f.name)
	b.served--
}

func (f *function) idle() bool { return len(f.calls) == 0 && len(f.workers) == 0 && !f.polled() }

// attended reports whether a worker is attached or at work. A Storm spout stops polling
// while its topology is full, so a call in its hands counts as a sign of life.
func (f *function) attended() bool { return len(f.workers) > 0 || f.serving > 0 }
