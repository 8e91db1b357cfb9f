package cluster

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
)

// edit changes the roster. change may be called again, if another node comes first.
func (n *Node) edit(ctx context.Context, l *link, change func(*roster, map[uint32][]presence) error) error {
	return untilNoConflict(ctx, func() error {
		r, present, err := readRing(ctx, l)
		if err != nil {
			return err
		}
		if err := change(r, present); err != nil {
			return err
		}
		write, err := r.write()
		if err != nil {
			return err
		}
		return l.commit(write)
	})
}

// operate returns once this node's view shows the change.
func (n *Node) operate(ctx context.Context, change func(*roster, map[uint32][]presence) error) error {
	return n.do(ctx, func(l *link) error {
		if err := n.edit(n.ctx, l, change); err != nil {
			return err
		}
		return n.refresh(l)
	})
}

// operateOn finds a member by its ID, host or address. An empty name means this node.
func (n *Node) operateOn(ctx context.Context, name string, change func(r *roster, e enrolled, up func(enrolled) bool) error) error {
	if name == "" {
		name = FormatID(n.id)
	}
	return n.operate(ctx, func(r *roster, present map[uint32][]presence) error {
		e, err := r.named(name)
		if err != nil {
			return err
		}
		return change(r, e, func(e enrolled) bool { return present[e.ID] != nil })
	})
}

// Move gives a member other tokens, as many as it has.
func (n *Node) Move(ctx context.Context, member string, tokens []string) error {
	tokens, err := canonical(n.config.Partitioner, tokens)
	if err != nil {
		return err
	}
	return n.operateOn(ctx, member, func(r *roster, e enrolled, _ func(enrolled) bool) error {
		if len(tokens) != len(e.Tokens) {
			return refuse("a move must give as many tokens as %s has, which is %d and not %d", e, len(e.Tokens), len(tokens))
		}
		e.Tokens = tokens
		r.put(e)
		return nil
	})
}

// Decommission tells a member that is up to drain, give up its tokens and stop. It does not wait for that.
func (n *Node) Decommission(ctx context.Context, member string) error {
	return n.operateOn(ctx, member, func(r *roster, e enrolled, up func(enrolled) bool) error {
		if !up(e) {
			return refuse("%s is down: take it out with inari ring remove", e)
		}
		if !slices.ContainsFunc(r.Members, func(o enrolled) bool { return o.ID != e.ID && up(o) && o.State == Normal }) {
			return refuse("no other node is up to take over from %s", e)
		}
		e.State = Leaving
		r.put(e)
		return nil
	})
}

// Remove takes the tokens of a member that is down, and keeps it from coming back.
func (n *Node) Remove(ctx context.Context, member string) error {
	return n.operateOn(ctx, member, func(r *roster, e enrolled, up func(enrolled) bool) error {
		if up(e) {
			return refuse("%s is up: take it out with inari ring decommission", e)
		}
		r.remove(e.ID)
		return nil
	})
}

// Placed is a member in a backup of the ring.
type Placed struct {
	ID uint32
	Addresses
	Tokens []string
}

// Restore gives members the tokens that they have in a backup. Those that the ring lacks are
// added, as down. Those that the backup lacks stay as they are.
func (n *Node) Restore(ctx context.Context, partitioner string, backup []Placed) error {
	p := n.config.Partitioner
	if partitioner != p.String() {
		return refuse("the backup's partitioner is %s, and the cluster's is %s", partitioner, p)
	}
	restored := map[uint32][]string{}
	for _, m := range backup {
		tokens, err := canonical(p, m.Tokens)
		switch name := describe(m.ID, m.Addresses); {
		case err != nil:
			return fmt.Errorf("%s: %w", name, err)
		case m.ID == 0 || restored[m.ID] != nil:
			return refuse("%s has no ID of its own", name)
		case len(tokens) == 0 || len(tokens) > maxTokens:
			return refuse("%s must have from 1 to %d tokens", name, maxTokens)
		}
		restored[m.ID] = tokens
	}
	return n.operate(ctx, func(r *roster, _ map[uint32][]presence) error {
		for _, m := range backup {
			e := enrolled{ID: m.ID, Addresses: m.Addresses, State: Normal}
			if current := r.member(m.ID); current != nil {
				e = *current
			}
			e.Tokens = restored[m.ID]
			r.put(e)
		}
		return nil
	})
}

// Loads returns, by ID, the load of each member that is up. That of another node is a few
// seconds old, and is missing while this one is out of touch.
func (n *Node) Loads(ctx context.Context) map[uint32]Load {
	loads := map[uint32]Load{}
	if l := n.link.Load(); l != nil {
		present, _ := listPresences(ctx, l) // what cannot be read is left out
		for id, sessions := range present {
			entry, err := l.Get(ctx, sessions[0].path())
			var stored storedLoad
			if err == nil && (len(entry.Data) == 0 || json.Unmarshal(entry.Data, &stored) == nil) {
				loads[id] = stored.Load
			}
		}
	}
	loads[n.id] = n.load()
	return loads
}

// Inspect says how many nodes the ring has and how many are up, or why a node like c would
// be refused for its partitioner, store or agreed settings. It changes nothing.
func Inspect(ctx context.Context, coordinator Coordinator, c Config) (members, up int, err error) {
	if err := c.complete(); err != nil {
		return 0, 0, err
	}
	s, err := coordinator.Connect(ctx)
	if err != nil {
		return 0, 0, err
	}
	defer s.Close()
	r, present, err := readRing(ctx, s)
	if errors.Is(err, ErrNoEntry) {
		return 0, 0, nil
	} else if err != nil {
		return 0, 0, err
	}
	return len(r.Members), len(present), c.agreeWith(r, len(present) > 0)
}
