package fleet

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/inari/inari/internal/engine"
	"github.com/inari/inari/internal/engine/enginetest"
	"github.com/inari/inari/internal/engine/fleet/enginepb"
)

// waiting starts a statement, and returns once it has said that it waits for its engine's node.
func (s *site) waiting(n *node, key engine.Key) <-chan error {
	told := make(chan string, 10)
	done := background(func() error {
		_, err := enginetest.Drain(n.Execute(s.t.Context(), key, engine.Statement{SQL: enginetest.Range(3), Log: func(line string) { told <- line }}))
		return err
	})
	select {
	case line := <-told:
		if !strings.HasPrefix(line, "Waiting for engine") {
			s.t.Fatalf("the statement's log has %q", line)
		}
	case err := <-done:
		s.t.Fatalf("the statement did not wait: %v", err)
	}
	return done
}

func TestOnlyWhatADeadNodeNeverGotIsSentAgain(t *testing.T) {
	s := newSite(t, 3, nil)
	a, b, c := s.nodes[0], s.nodes[1], s.nodes[2]
	key := s.keyOf(b, c)
	running := s.open(a, key, enginetest.Endless)
	s.crash(b)
	if _, err := running.Next(); !engine.Died.Has(err) || !strings.Contains(err.Error(), "node2") {
		t.Errorf("the running statement got %v", err)
	}
	next := s.waiting(a, key)
	s.want()
	s.Expire(b.node)
	if err := <-next; err != nil {
		t.Fatal(err)
	}
	s.want(c)
	if b.seen.Load() != 1 || c.seen.Load() != 1 {
		t.Errorf("the nodes saw %d and %d statements, want one each", b.seen.Load(), c.seen.Load())
	}
}

func TestAColdTenantDoesNotWaitForADeadOwner(t *testing.T) {
	s := newSite(t, 3, impatient)
	a, b, c := s.nodes[0], s.nodes[1], s.nodes[2]
	key := s.keyOf(b, c)
	s.crash(b)
	s.query(key, a, c)
	s.want(c)
}

func TestAFrozenNodeComesBackToFindItsEngineReplaced(t *testing.T) {
	t.Parallel()
	s := newSite(t, 2, nil)
	a, b := s.nodes[0], s.nodes[1]
	key := s.keyOf(b)
	running, own := s.open(a, key, enginetest.Endless), s.open(b, key, enginetest.Endless)
	thaw := s.freeze(b)
	next := background(func() error { return a.query(t.Context(), key) })
	time.Sleep(20 * time.Millisecond) // lets it reach the frozen node
	s.Expire(b.node)
	if err := <-next; err != nil {
		t.Fatal(err)
	}
	if _, err := running.Next(); !engine.Died.Has(err) {
		t.Errorf("the statement that the node had got %v", err)
	}

	thaw()
	s.Heal(b.node)
	if _, err := own.Next(); !engine.Died.Has(err) {
		t.Errorf("the node's own statement got %v", err)
	}
	s.query(key, b)
	s.want(a)
	if got := b.seen.Load(); got != 2 {
		t.Errorf("the old engine saw %d statements, want only the 2 from before", got)
	}
}

func TestANodeOutOfTouchServesWhatItHoldsAndLaunchesNothing(t *testing.T) {
	s := newSite(t, 3, impatient)
	a, b, c := s.nodes[0], s.nodes[1], s.nodes[2]
	held := s.keyOf(b, a)
	s.query(held, b)
	s.Cut(b.node)
	s.query(held, a, b)
	s.query(s.keyOf(b, c), b)
	s.want(b, c)

	// With no coordinator at all, a statement can need no round trip to it.
	s.Cut(a.node)
	s.Cut(c.node)
	s.query(held, a, b, c)
	s.query(s.keyOf(b, c), a, b, c)
	b.fake.Live()[0].Kill()
	for _, key := range []engine.Key{held, s.keyOf(a)} {
		if err := a.query(t.Context(), key); !errUnreachable.Has(err) || !strings.Contains(err.Error(), "cannot launch it") {
			t.Errorf("%v: got %v", key, err)
		}
	}
	s.want(c)
	s.Heal(b.node)
	s.query(held, a)
	s.want(b, c)
}

func TestAnExpiredNodeKeepsItsEngineUntilAnotherIsNeeded(t *testing.T) {
	s := newSite(t, 2, nil)
	a, b := s.nodes[0], s.nodes[1]
	key := s.keyOf(b)
	const n = 1_000_000
	running := s.open(a, key, enginetest.Range(n))
	first := b.fake.Live()[0]
	s.Expire(b.node)
	if got, err := enginetest.Drain(running, nil); got != n || err != nil {
		t.Errorf("the running statement gave %d rows, %v", got, err)
	}
	s.query(key, b)
	s.Heal(b.node)
	s.query(key, a)
	if s.want(b); first.Err() != nil {
		t.Error("the engine was replaced, though nobody had taken its key")
	}

	s.Expire(b.node)
	s.query(key, a)
	s.awaitNoEngines(b) // while it is still out of touch
	s.query(key, b)
	s.want(a)
}

func TestACutLinkDoublesNothing(t *testing.T) {
	s := newSite(t, 3, impatient)
	a, b := s.nodes[0], s.nodes[1]
	key := s.keyOf(b)
	s.query(key, b)
	b.server.Stop()
	if err := a.query(t.Context(), key); !errUnreachable.Has(err) || !strings.Contains(err.Error(), "node node2 cannot be reached") {
		t.Errorf("got %v", err)
	}
	s.query(key, b)
	s.want(b)
}

func TestAFileOutsideTheHoldersLakeIsRefused(t *testing.T) {
	lake := t.TempDir()
	s := newSite(t, 2, func(c *Config) { c.Lake = []string{lake} })
	key := s.keyOf(s.nodes[1])
	for path, refused := range map[string]bool{filepath.Join(lake, "t\xff.csv"): false, lake + "2.csv": true} {
		if err := os.WriteFile(path, []byte("a\n"), 0o600); err != nil {
			t.Fatal(err)
		}
		_, err := enginetest.Drain(s.nodes[0].Execute(t.Context(), key, engine.Statement{SQL: enginetest.Range(1), LakeFiles: func() []string { return []string{path} }}))
		if errLakeDiffers.Has(err) != refused || !refused && err != nil {
			t.Errorf("%s: got %v", path, err)
		}
	}
	if got := s.nodes[1].seen.Load(); got != 1 {
		t.Errorf("the engine saw %d statements, want 1", got)
	}
}

func TestLakesAreComparedBySizeAndTime(t *testing.T) {
	path := filepath.Join(t.TempDir(), "t.csv")
	if err := os.WriteFile(path, []byte("a\n1\n"), 0o600); err != nil {
		t.Fatal(err)
	}
	now := stampOf(path)
	at := func(size, earlier int64) *enginepb.Stamp {
		return &enginepb.Stamp{Size: size, ModifiedUnixNano: now.GetModifiedUnixNano() - earlier}
	}
	for name, c := range map[string]struct {
		before, theirs *enginepb.Stamp
		differs        bool
	}{
		"the same":                      {now, now, false},
		"another size":                  {now, at(5, 0), true},
		"another time":                  {now, at(4, 1), true},
		"missing":                       {now, &enginepb.Stamp{Size: absent}, true},
		"replaced in between":           {at(2, 9), now, false},
		"growing":                       {at(2, 9), at(3, 5), false},
		"growing here, and stale there": {at(2, 9), at(1, 20), true},
	} {
		if err := compareLakes([]string{path}, []*enginepb.Stamp{c.before}, []*enginepb.Stamp{c.theirs}, "b"); errLakeDiffers.Has(err) != c.differs {
			t.Errorf("%s: got %v", name, err)
		}
	}
}
