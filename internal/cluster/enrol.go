package cluster

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
)

// stillUp refuses a node for as long as another's session lasts, which may be that of a dead process.
type stillUp struct{ error }

func (e stillUp) Unwrap() error { return e.error }

// enrol puts the node in the roster and marks it up. It returns the presences of the node's
// earlier sessions, which have yet to expire.
func (n *Node) enrol(ctx context.Context, l *link) (earlier []presence, err error) {
	err = untilNoConflict(ctx, func() error {
		r, present, err := readRing(ctx, l)
		if err != nil {
			return err
		}
		self, err := n.admit(r, present)
		if err != nil {
			return err
		}
		r.put(self)
		write, err := r.write()
		if err != nil {
			return err
		}
		earlier = present[n.id]
		return l.Commit(write, Op{Kind: Create, Path: l.self.path()})
	})
	return earlier, err
}

// admit returns the node's entry, if the cluster's rules let it in. It takes out of r a node that this one replaces.
func (n *Node) admit(r *roster, present map[uint32][]presence) (enrolled, error) {
	othersUp := slices.ContainsFunc(r.Members, func(e enrolled) bool { return e.ID != n.id && present[e.ID] != nil })
	if err := n.config.agreeWith(r, othersUp); err != nil {
		return enrolled{}, err
	}
	if slices.Contains(r.Removed, n.id) {
		return enrolled{}, fmt.Errorf("%w: to have it join as a new node, delete %s", errRemoved, n.config.File)
	}
	self := enrolled{ID: n.id, Addresses: n.config.Addresses, State: n.wantedState(), Run: n.run}
	before := r.member(n.id)
	if before != nil {
		self.Tokens = before.Tokens
		// A new process that listens where the last one did is proof that the last one is dead.
		successor := n.view.Load() == nil && before.Peer == self.Peer
		if present[n.id] != nil && before.Run != n.run && !successor {
			return enrolled{}, stillUp{refuse("%s is up, and has this node's ID: if its data folder was copied here, delete %s", before, n.config.File)}
		}
		if before.State == Leaving && before.Run == n.run {
			self.State = Leaving
		}
	}
	inherited, err := n.displace(r, present, before == nil)
	if err == nil && self.Tokens == nil {
		self.Tokens, err = n.chooseTokens(r, inherited)
	}
	return self, err
}

var errRemoved = refuse("this node was removed from the ring")

// agreeWith also makes c's terms those of r.
func (c *Config) agreeWith(r *roster, othersUp bool) error {
	switch {
	case len(r.Members) == 0:
	case r.Partitioner != c.Partitioner.String():
		return refuse("this node's partitioner is %s, and the cluster's is %s", c.Partitioner, r.Partitioner)
	case r.Store != c.Store:
		return refuse("this node's store is not the cluster's: the setting store must name one database on all nodes")
	case othersUp:
		for _, key := range slices.Sorted(maps.Keys(c.Agreed)) {
			if theirs, known := r.Agreed[key]; known && theirs != c.Agreed[key] {
				return refuse("this node's %s is %q, and that of the nodes that are up is %q: to change it, stop them all first", key, c.Agreed[key], theirs)
			}
		}
	}
	r.Partitioner, r.Store, r.Agreed = c.Partitioner.String(), c.Store, c.Agreed
	return nil
}

// displace takes out of r the dead node that Replace names or else, as after the loss of a
// data folder, one whose address this node has. It returns that node's tokens.
func (n *Node) displace(r *roster, present map[uint32][]presence, isNew bool) (tokens []string, err error) {
	var dead []enrolled
	// A node that has tokens of its own is new to a ring that ZooKeeper has lost. It replaces
	// nobody: the address in its settings may be another node's by now.
	isNew = isNew && n.saved.Tokens == nil
	if n.config.Replace != "" && isNew {
		e, err := r.named(n.config.Replace)
		if err != nil {
			return nil, fmt.Errorf("cluster.replace: %w", err)
		}
		if present[e.ID] != nil {
			return nil, stillUp{refuse("cluster.replace names %s, which is up", e)}
		}
		dead = append(dead, e)
	}
	for _, e := range r.Members {
		if e.ID == n.id || !e.overlaps(n.config.Addresses) {
			continue
		}
		if present[e.ID] != nil {
			return nil, stillUp{refuse("%s is up, at this node's address: give each node its own with bind or cluster.advertise", e)}
		}
		if isNew && len(dead) == 0 {
			dead = append(dead, e)
		}
	}
	if len(dead) == 0 {
		return nil, nil
	}
	n.log.Info("replacing a dead node", "node", dead[0].String())
	r.remove(dead[0].ID)
	return dead[0].Tokens, nil
}

// chooseTokens is for a node that r lacks.
func (n *Node) chooseTokens(r *roster, inherited []string) ([]string, error) {
	c := n.config
	switch {
	case inherited != nil && (c.Replace != "" || c.InitialTokens == nil):
		return inherited, nil
	case n.saved.Tokens != nil && n.saved.Partitioner != c.Partitioner.String():
		return nil, refuse("this node's partitioner is %s, and its saved tokens are of %s: change it back, or delete %s to start as a new node",
			c.Partitioner, n.saved.Partitioner, c.File)
	case n.saved.Tokens != nil:
		return canonical(c.Partitioner, n.saved.Tokens)
	case c.InitialTokens != nil:
		return c.InitialTokens, nil
	case len(r.Members) == 0:
		plan, err := c.Partitioner.Plan(1, c.numTokens())
		if err != nil {
			return nil, err
		}
		return spell(plan[0]), nil
	}
	view, err := newView(c.Partitioner, r, func(uint32) bool { return true })
	if err != nil {
		return nil, err
	}
	return spell(view.ring.Allocate(c.numTokens())), nil
}

// noteIgnoredSettings says so if the node's tokens are not those that its settings ask for.
func (n *Node) noteIgnoredSettings() {
	c, tokens := n.config, n.saved.Tokens
	switch {
	case c.InitialTokens != nil && !slices.Equal(c.InitialTokens, tokens):
		n.log.Warn("using this node's saved tokens, and ignoring cluster.initial_tokens; change them with inari ring move", "tokens", tokens)
	case c.NumTokens != 0 && c.NumTokens != len(tokens):
		n.log.Warn("using this node's saved tokens, and ignoring cluster.num_tokens", "tokens", tokens)
	}
}

func isStillUp(err error) bool {
	_, is := errors.AsType[stillUp](err)
	return is
}
