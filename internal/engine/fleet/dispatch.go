package fleet

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/inari/inari/internal/cluster"
	"github.com/inari/inari/internal/engine"
	"github.com/inari/inari/internal/sql/sqlerr"
)

// errUnreachable is the class of a statement that no node would take. It has not run.
var errUnreachable = sqlerr.Class{Name: "ENGINE_UNREACHABLE", State: "58000"}

// The pauses between rounds of asking. A change in the cluster cuts one short.
const firstPause, longestPause = 5 * time.Millisecond, 250 * time.Millisecond

// A refusal says why a node did not take a job. No engine has seen the job, so it may be offered again.
type refusal struct {
	reason string
	holder uint32 // the node that holds the key, if that is the reason
}

func (r *refusal) Error() string { return r.reason }

func refuse(format string, args ...any) *refusal {
	return &refusal{reason: fmt.Sprintf(format, args...)}
}

func refused(err error) *refusal {
	r, _ := errors.AsType[*refusal](err)
	return r
}

// A job is one call of Execute or Start, and what came of it.
type job struct {
	key       engine.Key
	statement engine.Statement
	onlyStart bool

	rows     engine.Rows
	identity engine.Identity
}

// runOn runs s, which is j's statement as the pool's node must see it.
func (j *job) runOn(ctx context.Context, pool *engine.Pool, s engine.Statement) (err error) {
	if j.onlyStart {
		j.identity, err = pool.Start(ctx, j.key, s)
	} else {
		j.rows, err = pool.Execute(ctx, j.key, s)
	}
	return err
}

func (f *Fleet) runHere(ctx context.Context, j *job) error {
	return j.runOn(ctx, f.pool, f.statementFor(f.node.Self().ID, j))
}

// ringKey starts with the owner's name, so that an ordered partitioner can pin tenants by
// prefix. A tenant's two types of engine have one key, and the members of a pool each their own.
func ringKey(key engine.Key) string {
	if key.Level == engine.User && key.Subdomain == "default" && key.Member == 0 {
		return key.Owner
	}
	return fmt.Sprintf("%s/%s/%s#%d", key.Owner, key.Level, key.Subdomain, key.Member)
}

// dispatch offers j until a node takes it.
func (f *Fleet) dispatch(ctx context.Context, j *job) error {
	// The pool refuses only a key that this node does not hold.
	if err := f.runHere(ctx, j); refused(err) == nil {
		return err
	}
	begun, told := time.Now(), false
	for pause := firstPause; ; pause = min(2*pause, longestPause) {
		changed := f.node.Changed()
		err := f.round(ctx, j)
		if refused(err) == nil {
			return err
		}
		if time.Since(begun) >= f.patience {
			return errUnreachable.New("No node has taken the statement for engine %s in %v: %v. The statement did not run.", j.key, f.patience, err)
		}
		if !told && pause > firstPause && j.statement.Log != nil {
			told = true
			j.statement.Log(fmt.Sprintf("Waiting for engine %s: %v", j.key, err))
		}
		select {
		case <-changed:
		case <-time.After(pause):
		case <-ctx.Done():
			return context.Cause(ctx)
		case <-f.ctx.Done():
			return engine.ErrClosed
		}
	}
}

// round offers j to each node that may hold its key or could claim it, the likeliest first.
func (f *Fleet) round(ctx context.Context, j *job) error {
	if id, known := f.holders.Get(j.key); known {
		if holder, _ := f.node.View().Member(id); holder.Up {
			if err := f.offer(ctx, j, holder, false); refused(err) == nil {
				return err
			}
		}
		f.holders.Remove(j.key)
	}

	var first error
	for _, m := range f.candidates(j.key) {
		// A node that drains launches only for its own statements, when no other will.
		err := f.offer(ctx, j, m, m.Serving() || m.ID == f.node.Self().ID)
		switch r := refused(err); {
		case r == nil:
			return err
		case r.holder != 0:
			holder, _ := f.node.View().Member(r.holder)
			if !holder.Up && r.holder != f.node.Self().ID {
				return refuse("the node that holds it is down")
			}
			return f.offer(ctx, j, holder, false)
		case first == nil:
			first = err
		}
	}
	return first
}

// candidates lists the nodes that serve, clockwise from key, then the others that are up, and always this one.
func (f *Fleet) candidates(key engine.Key) (list []cluster.Member) {
	view, self := f.node.View(), f.node.Self()
	listed := map[uint32]bool{}
	for m := range view.Owners(ringKey(key)) {
		list, listed[m.ID] = append(list, m), true
	}
	for _, m := range view.Members() {
		if m.Up && !listed[m.ID] && m.ID != self.ID {
			list = append(list, m)
		}
	}
	if !listed[self.ID] {
		list = append(list, self)
	}
	return list
}

// offer has m run j if it holds the key or, with claim, can get it.
func (f *Fleet) offer(ctx context.Context, j *job, m cluster.Member, claim bool) error {
	if m.ID != f.node.Self().ID {
		return f.send(ctx, j, m, claim)
	}
	unpin, err := f.pin(ctx, j.key, claim)
	if err != nil {
		return err
	}
	defer unpin()
	return f.runHere(ctx, j)
}
