package function

import (
	"cmp"
	"crypto/rand"
	"slices"
	"time"
	"unicode/utf8"
)

const (
	// MaxCredit is the most calls that one worker may hold at once.
	MaxCredit = 1 << 16
	// maxWorkerID is the most bytes in a worker's id.
	maxWorkerID = 64
)

// A Sink carries calls to a pushed worker. Its methods run under the broker's lock, so
// they must neither block nor use the broker.
type Sink interface {
	// Deliver hands over a call, numbered by a ticket that is unique to this worker.
	// The worker must answer each ticket, even a cancelled one, to get its credit back.
	Deliver(ticket uint64, args string, deadline time.Time)
	// Cancel says that nobody waits for that call any more.
	Cancel(ticket uint64)
}

// An Attachment asks to be pushed a function's calls.
type Attachment struct {
	Function string
	Credit   int
	// Worker is the same on all of one worker's attachments, to any node. Empty makes a new worker.
	Worker string
	From   Party
}

// A Worker is pushed the calls of one function, as many at once as it has credit for.
type Worker struct {
	broker   *Broker
	function *function
	id       string // empty unless it is, or stands for, a worker that attached
	serial   uint64 // later attachments have higher ones

	// One of these is set.
	sink  Sink
	fetch *heldFetch // a held fetch, which takes one call and leaves
	peer  *Peer      // another node's offer: of the worker with this id, or else of all that poll it

	// Guarded by broker.mu.
	credit     int
	load       int       // calls that use credit
	inbox      fairQueue // calls that wait for this very worker
	standby    bool      // it is given no calls: it has left, or another takes its place
	held       map[uint64]*Call
	lastTicket uint64
}

// Attach adds a worker to a function. Calls may reach sink before Attach returns.
func (b *Broker) Attach(a Attachment, sink Sink) (*Worker, *Error) {
	if a.Credit < 1 || a.Credit > MaxCredit {
		return nil, errorf(Invalid, "a worker takes 1 to %d calls at once, not %d", MaxCredit, a.Credit)
	}
	if len(a.Worker) > maxWorkerID {
		return nil, errorf(Invalid, "the worker's id has %d bytes; the limit is %d", len(a.Worker), maxWorkerID)
	}
	if !utf8.ValidString(a.Worker) { // it is passed on to other nodes
		return nil, errorf(Invalid, "worker id %q is not UTF-8", a.Worker)
	}
	if err := b.MayServe(a.From, a.Function); err != nil {
		return nil, err
	}
	b.mu.Lock()
	defer b.mu.Unlock()
	f, err := b.workOnLocked(a.Function, time.Now())
	if err != nil {
		return nil, err
	}
	w := b.addWorkerLocked(f, &Worker{id: cmp.Or(a.Worker, rand.Text()), credit: a.Credit, sink: sink})
	b.announceLocked(f, "")
	b.rearrangeLocked(f)
	return w, nil
}

func (b *Broker) addWorkerLocked(f *function, w *Worker) *Worker {
	f.joined++
	w.broker, w.function, w.serial = b, f, f.joined
	if w.sink != nil {
		w.held = map[uint64]*Call{}
	}
	f.workers = append(f.workers, w)
	return w
}

// workOnLocked is serveLocked for workers, which may not share a name with a handler.
func (b *Broker) workOnLocked(name string, now time.Time) (*function, *Error) {
	if b.stoppingLocked() {
		return nil, errShutdown()
	}
	f, err := b.serveLocked(name, now)
	if err != nil {
		return nil, err
	}
	if f.handler != nil {
		return nil, errorf(Taken, "function %q is an endpoint; drop it or serve another name", name)
	}
	f.lastSeen = now
	return f, nil
}

// Answer ends the call with that ticket, with err if it is not nil, and returns its
// credit to the worker. A ticket that the worker does not hold is ignored.
func (w *Worker) Answer(ticket uint64, result string, err *Error) {
	b := w.broker
	b.mu.Lock()
	defer b.mu.Unlock()
	c := w.held[ticket]
	if c == nil {
		return
	}
	delete(w.held, ticket)
	w.load--
	if err != nil && time.Until(c.deadline) <= 0 {
		err = errTimeout() // the worker merely noticed the deadline before the timer did
	}
	b.finishLocked(c, result, err)
	w.refillLocked()
}

// Drain stops new calls from reaching the worker, which may still answer those it holds.
// If it is stopping for good, its keys go to other workers at once.
func (w *Worker) Drain(stopping bool) {
	w.broker.mu.Lock()
	defer w.broker.mu.Unlock()
	w.detachLocked(stopping)
}

// Close removes the worker and fails the calls that it holds.
func (w *Worker) Close() {
	b := w.broker
	b.mu.Lock()
	defer b.mu.Unlock()
	w.detachLocked(false)
	for _, c := range w.held {
		b.finishLocked(c, "", errorf(WorkerLost, "the worker of function %q went away before it answered", w.function.name))
	}
	clear(w.held)
}

func (w *Worker) detachLocked(stopping bool) {
	b, f := w.broker, w.function
	if !w.leaveLocked() {
		return
	}
	var stopped string
	if stopping {
		stopped = w.id
		f.release(stopped)
	}
	b.announceLocked(f, stopped) // ahead of the calls that go back to their owners
	b.rearrangeLocked(f, &w.inbox)
}

// leaveLocked reports whether the worker was still there. The caller sees to its inbox.
func (w *Worker) leaveLocked() bool {
	f := w.function
	i := slices.Index(f.workers, w)
	if i >= 0 {
		f.workers = slices.Delete(f.workers, i, i+1)
		f.lastSeen, w.standby = time.Now(), true
	}
	return i >= 0
}

func (w *Worker) free() bool { return !w.standby && w.load < w.credit }

// node is 0 for this node, which no member's id is.
func (w *Worker) node() uint32 {
	if w.peer == nil {
		return 0
	}
	return w.peer.node
}

// takeLocked gives the worker a call that no other may have.
func (w *Worker) takeLocked(c *Call) {
	if w.free() {
		w.deliverLocked(c)
	} else {
		w.inbox.push(c)
	}
}

// refillLocked uses the credit that has come back to w, which may be nil.
func (w *Worker) refillLocked() {
	if w == nil || w.broker.closed {
		return
	}
	for w.inbox.len > 0 && w.free() {
		if c := w.broker.nextOfLocked(w.function, &w.inbox); c != nil {
			w.deliverLocked(c)
		}
	}
	w.broker.dispatchLocked(w.function)
}

func (w *Worker) deliverLocked(c *Call) {
	if w.fetch != nil {
		w.leaveLocked()
		w.fetch.got <- w.broker.fetchedLocked(c, w.fetch.user)
		return
	}
	if workers := w.function.workers; len(workers) > 1 {
		i := slices.Index(workers, w)
		w.function.workers = append(slices.Delete(workers, i, i+1), w)
	}
	w.load++
	if w.peer != nil {
		w.peer.sendLocked(c, w)
		return
	}
	w.lastTicket++
	c.worker, c.ticket = w, w.lastTicket
	w.held[c.ticket] = c
	w.sink.Deliver(c.ticket, c.handOverLocked(), c.deadline)
}
