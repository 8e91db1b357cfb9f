package fleet

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/inari/inari/internal/engine"
	"github.com/inari/inari/internal/engine/enginetest"
	"github.com/inari/inari/internal/sql/sqlerr"
)

// distant is an engine as another node reaches it.
type distant struct {
	*enginetest.FakeEngine
	through *node
	key     engine.Key
}

func (d distant) Execute(ctx context.Context, s engine.Statement) (engine.Rows, error) {
	if err := d.Err(); err != nil { // the fleet would start another
		return nil, err
	}
	return d.through.Execute(ctx, d.key, s)
}

func TestAnotherNodesEngineKeepsTheContract(t *testing.T) {
	s := newSite(t, 2, nil)
	a, b := s.nodes[0], s.nodes[1]
	key := s.keyOf(b)
	enginetest.RunProcess(t, func(ctx context.Context) (engine.Process, error) {
		if _, err := a.Start(ctx, key, engine.Statement{}); err != nil {
			return nil, err
		}
		return distant{b.fake.Live()[0], a, key}, nil
	}, func(e engine.Process) { e.(distant).Kill() })
	s.want()
}

func TestACrowdAtAColdTenantStartsOneEngine(t *testing.T) {
	crowd := func(s *site, key engine.Key, waiting *atomic.Int64, check func(error) error) <-chan error {
		var group errgroup.Group
		for i := range 30 {
			group.Go(func() error {
				_, err := enginetest.Drain(s.nodes[i%3].Execute(t.Context(), key, engine.Statement{SQL: enginetest.Range(3), Log: func(line string) {
					if strings.HasPrefix(line, "Starting engine") {
						waiting.Add(1)
					}
				}}))
				return check(err)
			})
		}
		return background(group.Wait)
	}
	t.Run("all wait for the one launch", func(t *testing.T) {
		s, waiting := newSite(t, 3, nil), &atomic.Int64{}
		release := s.nodes[1].fake.HoldLaunches()
		done := crowd(s, s.keyOf(s.nodes[1]), waiting, func(err error) error { return err })
		enginetest.Eventually(t, "all have heard of the launch", func() bool { return waiting.Load() == 30 })
		release()
		if err := <-done; err != nil {
			t.Fatal(err)
		}
		s.want(s.nodes[1])
	})
	t.Run("all hear why it hangs", func(t *testing.T) {
		s := newSite(t, 3, func(c *Config) { c.Pool.LaunchTimeout = 100 * time.Millisecond })
		defer s.nodes[1].fake.HoldLaunches()()
		if err := <-crowd(s, s.keyOf(s.nodes[1]), &atomic.Int64{}, func(err error) error {
			if !engine.LaunchFailed.Has(err) || !strings.Contains(err.Error(), "not ready within 100ms") {
				return fmt.Errorf("got %w", err)
			}
			return nil
		}); err != nil {
			t.Fatal(err)
		}
		s.want()
	})
}

func TestARingChangeMovesAnEngineOnlyOnceItHasEnded(t *testing.T) {
	s := newSite(t, 1, nil)
	a, b := s.nodes[0], s.add()
	key := s.keyOf(b)
	b.node.Drain(t.Context())
	s.Settle()
	s.query(key, a, b)
	s.want(a)

	b.node.Ready(t.Context())
	s.Settle()
	b.holders.Purge()
	s.query(key, b, a, b)
	s.want(a)

	a.fake.Live()[0].Kill()
	enginetest.Eventually(t, "the record is gone", func() bool {
		_, found, err := b.node.Locate(t.Context(), key.String())
		return err == nil && !found
	})
	s.query(key, b, a)
	s.want(b)
}

func TestAConnectionsEngineStaysWithItsSession(t *testing.T) {
	s := newSite(t, 3, nil)
	for i, n := range s.nodes {
		for j := range 4 {
			s.query(engine.Key{Level: engine.Connection, Owner: fmt.Sprint(i, j)}, n)
		}
	}
	s.want(slices.Repeat(s.nodes, 4)...)
	if records, err := s.nodes[0].node.Records(t.Context()); err != nil || len(records) > 0 {
		t.Errorf("records: %v, %v", records, err)
	}
}

func TestPoolsAndListingsSpanNodes(t *testing.T) {
	s := newSite(t, 3, nil)
	tenant := engine.Key{Level: engine.Server, Subdomain: "default"}
	var busy []engine.Rows
	for i := range engine.MaxMembers {
		n := s.nodes[i%3]
		key := n.Place(tenant, engine.MaxMembers)
		if key.Member != i {
			t.Fatalf("with %d members at work, a session went to %v", i, key)
		}
		busy = append(busy, s.open(n, key, enginetest.Endless))
	}
	busy[4].Close()
	enginetest.Eventually(t, "the idle member is chosen", func() bool { return s.nodes[0].Place(tenant, engine.MaxMembers).Member == 4 })

	list := s.nodes[2].List()
	for i, e := range list {
		owner, _ := s.nodes[0].node.View().Owner(ringKey(e.Key))
		if e.Key.Member != i || e.Node != owner.Host || e.PID == 0 || e.Started.IsZero() {
			t.Errorf("entry %d is %+v; its owner is %s", i, e, owner.Host)
		}
	}
	if len(list) != engine.MaxMembers {
		t.Errorf("%d are listed", len(list))
	}
	s.crash(s.nodes[0])
	if list = s.nodes[2].List(); list[len(list)-1] != (engine.Info{State: Silent, Node: "node1", NodeID: s.nodes[0].node.Self().ID}) {
		t.Errorf("with a node that does not answer: %+v", list)
	}
}

func TestASlowReaderHoldsTheEngineBackAndCloseStopsIt(t *testing.T) {
	s := newSite(t, 2, nil)
	a, b := s.nodes[0], s.nodes[1]
	key := s.keyOf(b)
	rows := s.open(a, key, enginetest.Range(4_000_000)) // 32 MB, which is several windows
	for range 100 {
		s.query(key, a)
	}
	time.Sleep(200 * time.Millisecond)
	e := b.fake.Live()[0]
	if e.Running() != 1 {
		t.Error("the statement ran to its end with nobody reading")
	}
	rows.Close()
	enginetest.Eventually(t, "the statement has stopped", func() bool { return e.Running() == 0 })
}

func TestAStatementOfManyMegabytesAndAnyBytesCrosses(t *testing.T) {
	s := newSite(t, 2, nil)
	sql := enginetest.Range(1) + "\xff" + strings.Repeat("x", 9<<20) + "\xfe"
	_, err := enginetest.Drain(s.nodes[0].Execute(t.Context(), s.keyOf(s.nodes[1]), engine.Statement{SQL: sql}))
	if err != nil || s.nodes[1].last.Load() != sql {
		t.Errorf("the engine did not get the statement: %.200v", err)
	}
}

func TestADrainHandsOverAndFailsNothing(t *testing.T) {
	s := newSite(t, 2, nil)
	a, b := s.nodes[0], s.nodes[1]
	key := s.keyOf(b)
	const n = 1_000_000
	running := s.open(a, key, enginetest.Range(n))

	stop, stopLoad := context.WithCancel(t.Context())
	var load errgroup.Group
	for range 4 {
		load.Go(func() (err error) {
			for stop.Err() == nil && err == nil {
				err = a.query(t.Context(), key)
			}
			return err
		})
	}
	b.node.Drain(t.Context())
	drained := background(func() error { return b.Drain(t.Context()) })
	enginetest.Eventually(t, "the heir has an engine", func() bool { return len(a.fake.Live()) == 1 })
	if list := b.pool.List(); len(list) != 1 || list[0].State != engine.Finishing || len(drained) > 0 {
		t.Errorf("with a statement still running: %+v, drained: %v", list, len(drained) > 0)
	}
	stopLoad()
	if got, err := enginetest.Drain(running, nil); got != n || err != nil {
		t.Errorf("the running statement gave %d rows, %v", got, err)
	}
	if err := errors.Join(<-drained, load.Wait()); err != nil {
		t.Error(err)
	}
	s.awaitNoEngines(b)
	s.want(a)
}

func TestTheLastNodeToDrainStillServes(t *testing.T) {
	s := newSite(t, 2, nil)
	a, b := s.nodes[0], s.nodes[1]
	warm, cold := s.keyOf(b), s.keyOf(a)
	s.query(warm, b)
	a.node.Drain(t.Context())
	b.node.Drain(t.Context())
	s.Settle()
	s.query(warm, a, b)
	s.query(cold, b)
	s.want(b, b)
}

func TestALowerLimitHoldsForTheNextLaunch(t *testing.T) {
	s := newSite(t, 1, nil)
	n := s.nodes[0]
	key := func(name string) engine.Key { return engine.Key{Level: engine.User, Owner: name, Subdomain: "default"} }
	s.open(n, key("busy"), enginetest.Endless)
	s.query(key("idle"), n)
	s.query(key("idle too"), n)
	n.SetMaxEngines(1)
	if err := n.query(t.Context(), key("new")); !sqlerr.LimitExceeded.Has(err) || n.Count() != 3 {
		t.Errorf("got %v, with %d engines left", err, n.Count())
	}
	n.SetMaxEngines(2)
	if s.query(key("new"), n); n.Count() != 2 {
		t.Errorf("%d engines are left", n.Count())
	}
}

// Engines end and start again all the time, while all nodes ask for them.
func TestChurnNeverDoublesAnEngine(t *testing.T) {
	s := newSite(t, 3, func(c *Config) { c.Pool.IdleTimeout = time.Microsecond })
	key := s.keyOf(s.nodes[0])
	var doubled sync.Once
	var group errgroup.Group
	for i := range 6 {
		group.Go(func() error {
			for j := range 60 {
				n := s.nodes[i%3]
				rows, err := n.Execute(t.Context(), key, engine.Statement{SQL: enginetest.Endless})
				if err != nil {
					return err
				}
				holders := slices.DeleteFunc(slices.Clone(s.nodes), func(n *node) bool { return len(n.fake.Live()) == 0 })
				if len(holders) != 1 {
					doubled.Do(func() { t.Errorf("%d nodes have an engine", len(holders)) })
				}
				rows.Close()
				time.Sleep(time.Duration((i+j)%4) * time.Millisecond)
			}
			return nil
		})
	}
	if err := group.Wait(); err != nil {
		t.Error(err)
	}
}
