package function

import (
	"cmp"
	"container/list"
	"context"
	"errors"
	"time"

	"github.com/inari/inari/internal/identity"
)

// callOverhead is charged for each call beside its argument, so that MaxBytes also
// bounds the number of calls.
const callOverhead = 1 << 10

// A Request asks for one call.
type Request struct {
	Function string
	Args     string
	// Key, unless empty, picks the partition, whose keyed calls stay with one pushed worker.
	Key  string
	From Party
	// Caller tells apart those who have not signed in. Callers take turns in a queue and share its room.
	Caller string
	// Timeout, if positive, shortens the broker's own.
	Timeout time.Duration
	// Direct asks for a NotOwner error in place of forwarding. Without a Key it is for Partition.
	Direct    bool
	Partition int
}

// Terms are what a call carries from node to node.
type Terms struct {
	Function  string
	Args      string
	Who       identity.Identity
	Caller    string
	Timeout   time.Duration
	Partition int
	Keyed     bool
	// Endpoint means that the call was allowed as an endpoint's, so no worker may have it.
	Endpoint bool
}

// A source is how a call came to this node.
type source uint8

const (
	entered   source = iota // from a client, to be sent wherever it belongs
	direct                  // from a client who takes this node for the owner
	forwarded               // from a node that does
	borrowed                // from the owner, for a worker of this node
)

// A Call is a request that the broker has accepted.
type Call struct {
	broker   *Broker
	function *function
	source   source
	protocol string
	lentTo   string // if borrowed: the worker's id, or empty for those that poll
	taken    func() // if borrowed for those that poll: tells the owner that one has fetched it
	cost     int64
	arrived  time.Time
	deadline time.Time

	// Guarded by broker.mu.
	terms     Terms                // Args is dropped on delivery
	answer    func(string, *Error) // nil once the call has ended
	timer     *time.Timer
	line      *fairQueue // where the call waits, if it does
	place     *list.Element
	refusedBy uint32    // a node that has turned it away, though our ring named it
	stranded  time.Time // since when its owner has been out of reach
	resent    time.Time // when it last left, if it had been stranded
	serving   bool      // counted in function.serving
	delivered bool      // a worker may have seen it
	peer      *Peer     // the node that holds the call, if another does
	worker    *Worker   // the pushed worker or the offer whose credit it uses
	ticket    uint64    // the call's number with that node, or else that worker
	fetcher   string    // the user of the polling worker that holds it
	id        string    // its name with that worker
}

// Execute makes a call and waits for its answer. The error is an [*Error], unless ctx
// is cancelled, which withdraws the call.
func (b *Broker) Execute(ctx context.Context, r Request) (string, error) {
	if err := ctx.Err(); errors.Is(err, context.Canceled) {
		return "", err
	}
	if deadline, ok := ctx.Deadline(); ok {
		left := time.Until(deadline)
		if left <= 0 {
			return "", errTimeout()
		}
		if r.Timeout <= 0 || left < r.Timeout {
			r.Timeout = left
		}
	}
	var (
		result  string
		failure *Error
		done    = make(chan struct{})
	)
	call, refusal := b.Start(r, func(s string, err *Error) {
		result, failure = s, err
		close(done)
	})
	if refusal != nil {
		return "", refusal
	}
	select {
	case <-done:
	case <-ctx.Done():
		if errors.Is(ctx.Err(), context.Canceled) {
			call.Cancel()
			return "", ctx.Err()
		}
		<-done // the call's own timer is due as well
	}
	if failure != nil {
		return "", failure
	}
	return result, nil
}

// Start makes a call without waiting. Unless Start refuses the call or it is cancelled,
// answer runs exactly once, perhaps before Start returns. It runs under the broker's
// lock, so it must neither block nor use the broker.
func (b *Broker) Start(r Request, answer func(result string, err *Error)) (*Call, *Error) {
	c, err := b.newCall(r)
	if err == nil {
		c.answer = answer
		b.mu.Lock()
		err = b.acceptLocked(c)
		b.mu.Unlock()
	}
	if err == nil || err.Kind != NotOwner { // that call has yet to be made
		b.record(r.From, Execute, r.Function, err)
	}
	if err != nil {
		return nil, err
	}
	return c, nil
}

func (b *Broker) newCall(r Request) (*Call, *Error) {
	if err := cmp.Or(CheckName(r.Function), CheckArgs(r.Args), CheckKey(r.Key)); err != nil {
		return nil, err
	}
	c := &Call{protocol: r.From.Protocol, terms: Terms{
		Function: r.Function, Args: r.Args, Who: r.From.Identity, Caller: r.Caller, Timeout: r.Timeout, Keyed: r.Key != "",
	}}
	var err *Error
	if c.terms.Endpoint, err = b.checkCall(r.From, r.Function); err != nil {
		return nil, err
	}
	if r.From.Method != identity.Unchecked {
		c.terms.Caller = r.From.User // or more connections would buy more turns
	}
	if r.Direct {
		c.source = direct
	}
	if c.terms.Keyed {
		c.terms.Partition = PartitionOf(r.Key, b.partitions[r.Function])
	} else if r.Direct {
		c.terms.Partition = r.Partition
	}
	return c, nil
}

func (b *Broker) acceptLocked(c *Call) *Error {
	t := &c.terms
	c.broker, c.cost = b, int64(len(t.Args))+callOverhead
	if err := b.admitLocked(c); err != nil {
		if f := b.functions[t.Function]; f != nil {
			b.countLocked(f, c, err, time.Now())
		}
		return err
	}
	timeout := b.config.Timeout
	if t.Timeout > 0 {
		timeout = min(timeout, t.Timeout)
	}
	c.arrived = time.Now()
	c.deadline = c.arrived.Add(timeout)
	b.bytes += c.cost
	b.bytesOf[t.Caller] += c.cost
	f := b.functionLocked(t.Function)
	c.function, f.calls[c] = f, struct{}{}
	c.timer = time.AfterFunc(min(timeout, b.config.NoWorkerWait), c.check)
	b.placeLocked(c)
	return nil
}

// admitLocked refuses a caller who already holds as much as is left free. So one caller
// fills at most half the room, two a third each, and a newcomer still finds some.
func (b *Broker) admitLocked(c *Call) *Error {
	t := &c.terms
	if b.stoppingLocked() {
		return errShutdown()
	}
	if c.source == borrowed { // its owner has admitted it, and the worker's credit bounds it
		return nil
	}
	if err := b.checkPartition(t.Function, t.Partition); err != nil {
		return err
	}
	f := b.functions[t.Function]
	if c.source != entered && (f == nil || f.handler == nil) {
		if owner, ok := b.ownerLocked(c); ok && owner != b.self {
			return errNotOwner()
		}
	}
	if free := b.config.MaxBytes - b.bytes; c.cost > free || b.bytesOf[t.Caller] >= free {
		return errorf(Busy, "the server is busy: unanswered calls fill their memory")
	}
	if f != nil && f.queuedBy[t.Caller] >= b.config.MaxQueued-f.queued {
		return errorf(Busy, "function %q is busy: %d calls are waiting", f.name, f.queued)
	}
	return nil
}
