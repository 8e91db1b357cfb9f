package client

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"time"

	"github.com/inari/inari/internal/function"
)

// An Executor calls functions, over the network or in this process.
type Executor interface {
	// Execute runs function on args at most once and returns its result. The error is
	// an [*Error], except that cancelling ctx gives [context.Canceled].
	Execute(ctx context.Context, function, args string) (string, error)
}

type call struct{ function, key, args string }

// Execute implements [Executor]. It sends the call to the node that owns the function, or
// one of its partitions. A call that no worker has seen, because the node was unreachable,
// stopping or no longer the owner, is routed anew. A call that may have been delivered is
// never sent again. Only ctx and the server limit how long the function runs.
func (c *Client) Execute(ctx context.Context, name, args string) (string, error) {
	return c.ExecuteKeyed(ctx, name, "", args)
}

// ExecuteKeyed is [Client.Execute] with a key. Calls with the same key go to the same
// partition, and to the same Go worker while that lives. An empty key is no key.
func (c *Client) ExecuteKeyed(ctx context.Context, name, key, args string) (string, error) {
	if err := cmp.Or(function.CheckName(name), function.CheckKey(key), function.CheckArgs(args)); err != nil {
		return "", &Error{Function: name, Kind: ErrInvalid, Message: err.Message}
	}
	call := call{name, key, args}
	a := c.attempt(ctx, call, time.Time{})
	if a.misrouted {
		a = c.reroute(ctx, call, a)
	}
	switch {
	case a.kind == nil:
		return a.text, nil
	case errors.Is(a.kind, context.Canceled):
		return "", context.Canceled
	}
	return "", &Error{Function: name, Kind: a.kind, Message: a.text}
}

// attempt sends a call once. If its route is not cached, the search for one ends at
// giveUp or, if that is zero, after the lookup timeout.
func (c *Client) attempt(ctx context.Context, call call, giveUp time.Time) answer {
	if ctx.Err() != nil {
		return interrupted(ctx)
	}
	p, r := c.routes.pick(call)
	if r == nil {
		searching, cancel := context.WithDeadline(ctx, cmp.Or(giveUp, time.Now().Add(c.lookupTimeout)))
		defer cancel()
		var err error
		if r, err = c.findRoute(searching, call, p); err != nil {
			return unrouted(ctx, err)
		}
	}
	a := r.execute(ctx, call)
	if a.misrouted {
		c.routes.drop(r)
	} else if r.anyHost && a.noRoom() {
		return c.tryOtherHosts(ctx, call, r, a)
	}
	return a
}

// reroute repeats a call that a node has handed back, at once and then with backoff. A call
// may wait long in each node's queue, so the lookup timeout starts here, and stands still while a node has it.
func (c *Client) reroute(ctx context.Context, call call, a answer) answer {
	giveUp, pauses := time.Now().Add(c.lookupTimeout), newPauses(firstPause, longestPause)
	var failures tally
	for {
		failures.add(errors.New(a.text))
		signedOut := a.signedOut
		if a = c.attempt(ctx, call, giveUp); !a.misrouted || a.signedOut && signedOut {
			return a
		}
		giveUp = giveUp.Add(a.held)
		c.sleep(ctx, min(pauses.NextBackOff(), time.Until(giveUp)))
		if !time.Now().Before(giveUp) || ctx.Err() != nil {
			failures.add(errors.New(a.text))
			return unrouted(ctx, failures.err())
		}
	}
}

// tryOtherHosts offers a call that found no room to each of the other hosts, once.
func (c *Client) tryOtherHosts(ctx context.Context, call call, r *route, refusal answer) answer {
	for untried := c.hosts.candidates(r.caller.address)[1:]; len(untried) > 0; {
		other, err := c.callers.reach(ctx, untried)
		if err != nil {
			break
		}
		untried = slices.DeleteFunc(untried, func(address string) bool { return address == other.address })
		if a := (&route{caller: other}).execute(ctx, call); !a.misrouted && !a.noRoom() {
			return a
		}
	}
	if ctx.Err() != nil {
		return interrupted(ctx)
	}
	return refusal
}
