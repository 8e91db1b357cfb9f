package cluster

import (
	"context"
	"errors"
	"log/slog"
	"math/rand/v2"
	"slices"
	"sync"
	"sync/atomic"
	"time"
)

// retryDelay separates attempts to join that the coordinator itself answered.
const retryDelay = 200 * time.Millisecond

// Node is this process's place in a cluster. Its methods may be called at once.
type Node struct {
	coordinator Coordinator
	config      Config
	log         *slog.Logger
	id          uint32
	run         uint64

	// One goroutine makes every change to the coordinator, and owns saved.
	saved    saved
	requests chan request
	ctx      context.Context
	cancel   context.CancelFunc
	stopped  chan struct{}

	link      atomic.Pointer[link] // nil while out of touch; stored under mu
	view      atomic.Pointer[View] // stored under mu
	withdrawn chan error

	mu       sync.Mutex // never held over a call to the coordinator
	state    State
	claims   map[string]*Claim
	released []string // keys whose records are yet to be removed
}

// Join returns once the node has its tokens, or fails with a *Refusal if it may not join.
// The node is Joining, and owns no key, until Ready. The caller must Close it.
func Join(ctx context.Context, coordinator Coordinator, c Config) (_ *Node, err error) {
	if err := c.complete(); err != nil {
		return nil, err
	}
	n := &Node{
		coordinator: coordinator, config: c, log: c.Logger, run: rand.Uint64(), state: Joining, claims: map[string]*Claim{},
		requests: make(chan request), stopped: make(chan struct{}), withdrawn: make(chan error, 1),
	}
	if n.saved, err = loadSaved(c.File); err != nil {
		return nil, err
	}
	if n.saved.Alone && !c.Alone {
		n.saved.Tokens = nil // all lone nodes generate the same ones
	}
	if n.saved.Tokens != nil && c.Replace != "" {
		n.log.Warn("using this node's saved tokens, and ignoring cluster.replace")
	}
	n.id = n.saved.ID
	n.ctx, n.cancel = context.WithCancel(context.Background())
	l, err := n.join(ctx)
	if err != nil {
		n.cancel()
		return nil, err
	}
	n.noteIgnoredSettings()
	go n.stayJoined(l)
	return n, nil
}

func (n *Node) join(ctx context.Context) (*link, error) {
	ctx, cancel := context.WithTimeout(ctx, n.config.Patience)
	defer cancel()
	var obstacle error
	for {
		l, err := n.connect(ctx)
		switch {
		case err == nil:
			return l, nil
		case ctx.Err() != nil && obstacle != nil:
			return nil, obstacle
		case isStillUp(err):
			if obstacle == nil {
				n.log.Info("waiting for a session to expire", "cause", err)
			}
			obstacle = err
		case !errors.Is(err, ErrOutOfTouch):
			return nil, err
		}
		if sleep(ctx, retryDelay) != nil {
			return nil, err
		}
	}
}

// connect opens a session, and moves all that the node has into it.
func (n *Node) connect(ctx context.Context) (*link, error) {
	session, err := n.coordinator.Connect(ctx)
	if err != nil {
		return nil, err
	}
	l := &link{Session: session, self: presence{n.id, session.ID()}}
	earlier, err := n.enrol(ctx, l)
	if err == nil {
		err = n.reclaim(l, earlier)
	}
	if err == nil {
		err = n.refresh(l)
	}
	if err != nil {
		l.Close()
		return nil, err
	}
	return l, nil
}

// View returns what the node last knew. While it is out of touch, that stays as it was.
func (n *Node) View() *View { return n.view.Load() }

// Changed returns a channel that is closed when View or InTouch next changes. Take it before reading them.
func (n *Node) Changed() <-chan struct{} { return n.view.Load().changed }

// Refresh brings View up to date now, which otherwise takes a moment after another node's change.
func (n *Node) Refresh(ctx context.Context) error { return n.do(ctx, n.refresh) }

// Self returns this node.
func (n *Node) Self() Member {
	self, _ := n.View().Member(n.id)
	return self
}

// InTouch is false from the moment the link to the coordinator is lost, until the node has
// joined again and knows which of its claims it still holds.
func (n *Node) InTouch() bool {
	l := n.link.Load()
	return l != nil && !isClosed(l.Done())
}

// publishLocked replaces the view with next or, if that is nil, with a copy. The node's own
// state is the one it wants, which it may not have been able to tell the coordinator.
func (n *Node) publishLocked(next *View, l *link) {
	last := n.view.Load()
	if next == nil {
		next = new(*last)
		next.members = slices.Clone(last.members)
	}
	next.changed = make(chan struct{})
	if self := &next.members[next.byName[FormatID(n.id)]]; self.State != Leaving {
		self.State = n.state
	}
	n.view.Store(next)
	n.link.Store(l)
	if last != nil {
		close(last.changed)
	}
}

func (n *Node) publish(next *View, l *link) {
	n.mu.Lock()
	defer n.mu.Unlock()
	n.publishLocked(next, l)
}

// Ready has the node take work, and tells SQL clients of it.
func (n *Node) Ready(ctx context.Context) { n.become(ctx, Normal) }

// Drain takes the node out of discovery, and has the ring skip it. It keeps its tokens and
// claims, and may make more.
func (n *Node) Drain(ctx context.Context) { n.become(ctx, Draining) }

// become returns when the coordinator knows, or is out of reach and must be told later.
func (n *Node) become(ctx context.Context, state State) {
	n.mu.Lock()
	n.state = state
	n.publishLocked(nil, n.link.Load())
	n.mu.Unlock()
	_ = n.do(ctx, n.reconcile) // the node goes on trying
}

func (n *Node) wantedState() State {
	n.mu.Lock()
	defer n.mu.Unlock()
	return n.state
}

// Withdrawn yields a value when the node must drain and stop: nil if an operator has asked
// it to, and otherwise the reason why it can no longer be a member.
func (n *Node) Withdrawn() <-chan error { return n.withdrawn }

func (n *Node) withdraw(reason error) {
	select {
	case n.withdrawn <- reason:
	default:
	}
}

// Close ends the node's session, and with it its claims. It keeps its tokens unless it is
// Leaving. Close may be called twice.
func (n *Node) Close() {
	n.cancel()
	<-n.stopped
}
