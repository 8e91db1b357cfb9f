package cluster

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"
)

const (
	loadInterval = 2 * time.Second
	// refusedDelay keeps a node that is refused from filling its log.
	refusedDelay = 5 * time.Second
	leaveTimeout = 5 * time.Second
)

// A request is work for the node's goroutine.
type request struct {
	run  func(*link) error
	undo func() // if not nil, is called when the caller has left before the reply

	caller context.Context
	reply  chan error
}

func (n *Node) do(ctx context.Context, run func(*link) error) error {
	return n.submit(ctx, request{run: run})
}

func (n *Node) submit(ctx context.Context, r request) error {
	l := n.link.Load()
	if l == nil {
		return ErrOutOfTouch
	}
	r.caller, r.reply = ctx, make(chan error)
	select {
	case n.requests <- r:
	case <-l.Done():
		return ErrOutOfTouch
	case <-ctx.Done():
		return context.Cause(ctx)
	}
	select {
	case err := <-r.reply:
		return err
	case <-ctx.Done():
		return context.Cause(ctx)
	}
}

// answer replies once the view is as new as all that the request saw. So a node that wins
// an expired session's key already sees that session's node as down.
func (n *Node) answer(l *link, r request) (err error) {
	outcome := r.run(l)
	select {
	case <-l.Changed():
		err = n.refresh(l)
	default:
	}
	select {
	case r.reply <- outcome:
	case <-r.caller.Done():
		if r.undo != nil {
			r.undo()
		}
	}
	return err
}

// stayJoined is the node's goroutine.
func (n *Node) stayJoined(l *link) {
	defer close(n.stopped)
	for l != nil {
		err := n.follow(l)
		n.publish(nil, nil)
		if n.ctx.Err() != nil {
			n.leave(l)
			return
		}
		n.log.Warn("out of touch with ZooKeeper: serving what this node holds, and launching nothing", "cause", err)
		l.Close()
		if l = n.rejoin(err); l != nil {
			n.log.Info("in touch with ZooKeeper again")
		}
	}
}

var errLinkLost = errors.New("the connection was lost")

// rejoin returns nil if the node is closed or removed first. It starts at once only if the
// link was merely lost: any other cause may come back with the next session.
func (n *Node) rejoin(cause error) (l *link) {
	for cause != nil {
		delay := retryDelay
		switch {
		case errors.Is(cause, errRemoved):
			n.withdraw(cause)
			return nil
		case errors.Is(cause, errLinkLost):
			delay = 0
		case n.ctx.Err() == nil && !errors.Is(cause, ErrOutOfTouch):
			n.log.Error("cannot join the cluster again", "cause", cause)
			delay = refusedDelay
		}
		if sleep(n.ctx, delay) != nil {
			return nil
		}
		l, cause = n.connect(n.ctx)
	}
	return l
}

// follow keeps the node and the coordinator in step, until the link is of no more use.
func (n *Node) follow(l *link) (err error) {
	var tick <-chan time.Time
	if n.config.Load != nil {
		tick = time.Tick(loadInterval)
	}
	for err == nil {
		if err := n.reconcile(l); err != nil {
			return err
		}
		select {
		case <-n.ctx.Done():
			return nil
		case <-l.Done():
			return errLinkLost
		case <-l.Changed():
			err = n.refresh(l)
		case <-l.unlisted:
			err = n.heedUnlisting(l)
		case <-tick:
			err = n.publishLoad(l)
		case r := <-n.requests:
			err = n.answer(l, r)
		}
	}
	return err
}

// refresh reads the view anew, and puts the node in touch.
func (n *Node) refresh(l *link) error {
	if err := l.Watch(n.ctx); err != nil {
		return err
	}
	r, present, err := readRing(n.ctx, l)
	if err != nil {
		return err
	}
	self := r.member(n.id)
	if self == nil || !slices.Contains(present[n.id], l.self) {
		return fmt.Errorf("%w, which no longer lists it", ErrOutOfTouch)
	}
	view, err := newView(n.config.Partitioner, r, func(id uint32) bool { return present[id] != nil })
	if err != nil {
		return err
	}
	if next := (saved{format, n.id, r.Partitioner, self.Tokens, n.config.Alone}); !slices.Equal(next.Tokens, n.saved.Tokens) {
		if err := next.write(n.config.File); err != nil {
			n.log.Error("cannot save this node's tokens", "cause", err)
		}
		n.saved = next
	}
	if self.State == Leaving && l.state != Leaving {
		n.log.Info("decommissioned: this node will drain, give up its tokens and stop")
		n.withdraw(nil)
	}
	l.state = self.State
	n.publish(view, l)
	return nil
}

// reconcile tells the coordinator what it has yet to hear.
func (n *Node) reconcile(l *link) (err error) {
	state := n.wantedState()
	if service := n.config.Service; service != nil && l.announced != state {
		switch l.unlisted = nil; state {
		case Normal:
			l.unlisted, err = l.Advertise(*service)
		case Draining:
			err = l.Withdraw(*service)
		}
		if err != nil {
			return err
		}
		l.announced = state
	}
	if l.state != state && l.state != Leaving {
		err := n.edit(n.ctx, l, func(r *roster, _ map[uint32][]presence) error {
			if self := r.member(n.id); self != nil && self.State != Leaving {
				self.State = state
			}
			return nil
		})
		if err != nil {
			return err
		}
		l.state = state
	}
	return n.removeReleased(l)
}

// heedUnlisting stops the node if an operator has deleted its discovery entry, as Kyuubi
// does. An expiry deletes the entry too, but then nothing can be committed.
func (n *Node) heedUnlisting(l *link) error {
	l.unlisted = nil
	if err := l.commit(); err != nil {
		return err
	}
	n.log.Info("this node's discovery entry was deleted: it will drain and stop")
	n.withdraw(nil)
	return nil
}

func (n *Node) publishLoad(l *link) error {
	load := n.load()
	if load == l.load {
		return nil
	}
	err := l.Commit(Op{Kind: Set, Path: l.self.path(), Data: encode(storedLoad{format, load}), Version: l.loadWrites})
	l.load, l.loadWrites = load, l.loadWrites+1
	return err
}

type storedLoad struct {
	Format int `json:"format"`
	Load
}

func (n *Node) load() Load {
	if n.config.Load == nil || n.wantedState() == Joining {
		return Load{}
	}
	return n.config.Load()
}

func (n *Node) leave(l *link) {
	defer l.Close()
	if l.state != Leaving {
		return
	}
	ctx, cancel := context.WithTimeout(context.Background(), leaveTimeout)
	defer cancel()
	err := n.edit(ctx, l, func(r *roster, _ map[uint32][]presence) error {
		r.remove(n.id)
		return nil
	})
	if err != nil {
		n.log.Error("cannot give up this node's tokens: finish with inari ring remove", "cause", err)
	}
}
