package cluster_test

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"go.uber.org/goleak"

	"github.com/inari/inari/internal/cluster"
	"github.com/inari/inari/internal/cluster/clustertest"
	"github.com/inari/inari/ring"
)

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

func TestMembershipInMemory(t *testing.T) { clustertest.Run(t, clustertest.InMemory) }

func joinAlone(t *testing.T, c cluster.Config) (*cluster.Node, error) {
	c.Alone = true
	n, err := cluster.Join(t.Context(), cluster.NewMemory(), c)
	if err == nil {
		t.Cleanup(n.Close)
		n.Ready(t.Context())
	}
	return n, err
}

func TestALoneNodeOwnsEveryKeyWithEveryPartitioner(t *testing.T) {
	for _, name := range []string{ring.Murmur3, ring.Random, ring.ByteOrdered, ring.OrderPreserving, ring.Collating} {
		p, _ := ring.NewPartitioner(name, "")
		c := cluster.Config{Partitioner: p, File: filepath.Join(t.TempDir(), "node.json")}
		for range 2 { // the second time, with saved tokens
			n, err := joinAlone(t, c)
			if err != nil {
				t.Fatal(name, err)
			}
			for _, key := range []string{"", "alice", "\xff not UTF-8"} {
				if owner, _ := n.View().Owner(key); owner.ID != n.Self().ID || len(owner.Tokens) != 16 {
					t.Errorf("%s: the owner of %q is %+v", name, key, owner)
				}
			}
		}
	}
}

func TestNodesThatWereAloneCanFormACluster(t *testing.T) {
	c := clustertest.New(t)
	for i := range 2 {
		config := cluster.Config{File: filepath.Join(t.TempDir(), "node.json")}
		if _, err := joinAlone(t, config); err != nil {
			t.Fatal(err)
		}
		if n := c.Join(clustertest.Options{Config: config}); len(n.View().Members()) != i+1 {
			t.Error(n.View().Members())
		}
	}
}

func TestBadSettingsAndFilesAreRefusedByName(t *testing.T) {
	file := func(text string) string {
		path := filepath.Join(t.TempDir(), "node.json")
		if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
		return path
	}
	for want, c := range map[string]cluster.Config{
		`cluster.initial_tokens: `:           {InitialTokens: []string{"1.5"}},
		"at most 1024 tokens":                {NumTokens: 1025},
		"cluster.num_tokens is 2":            {NumTokens: 2, InitialTokens: []string{"1"}},
		"leave cluster.initial_tokens out":   {Replace: "a", InitialTokens: []string{"1"}},
		"node.json is damaged":               {File: file("")},
		"node.json is in format 2":           {File: file(`{"format":2,"id":1}`)},
		"its saved tokens are of random: ch": {File: file(`{"format":1,"id":1,"partitioner":"random","tokens":["1"]}`)},
		"over the limit of 900 KiB":          {Addresses: cluster.Addresses{Host: strings.Repeat("h", 1<<20)}},
	} {
		if _, err := joinAlone(t, c); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

func TestAKeyOverTheLimitIsRefused(t *testing.T) {
	n := clustertest.New(t).Join(clustertest.Options{})
	if _, err := n.Claim(t.Context(), strings.Repeat("k", 64<<10+1)); err == nil || !strings.Contains(err.Error(), "over the limit") {
		t.Error(err)
	}
}

// flaky loses a link just before or after a commit, so that the node cannot tell whether it was made.
type flaky struct {
	*cluster.Memory

	mu       sync.Mutex
	random   *rand.Rand
	calm     bool
	sessions []int64
	onCommit func()
}

func (f *flaky) Connect(ctx context.Context) (cluster.Session, error) {
	s, err := f.Memory.Connect(ctx)
	f.mu.Lock()
	defer f.mu.Unlock()
	f.sessions = append(f.sessions, s.ID())
	return flakySession{s, f}, err
}

type flakySession struct {
	cluster.Session
	*flaky
}

func (s flakySession) Commit(ops ...cluster.Op) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.onCommit != nil {
		s.onCommit()
	}
	if s.calm || s.random.IntN(12) > 0 {
		return s.Session.Commit(ops...)
	}
	if s.random.IntN(2) == 0 {
		_ = s.Session.Commit(ops...)
	}
	s.Sever(s.ID())
	return cluster.ErrOutOfTouch
}

func (f *flaky) set(change func()) {
	f.mu.Lock()
	defer f.mu.Unlock()
	change()
}

func TestAClaimWhoseCallerLeftIsNotKept(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		f := &flaky{Memory: cluster.NewMemory(), calm: true}
		n, err := cluster.Join(t.Context(), f, cluster.Config{})
		if err != nil {
			t.Fatal(err)
		}
		defer n.Close()
		ctx, leave := context.WithTimeout(t.Context(), time.Second)
		defer leave()
		f.set(func() { f.onCommit = func() { time.Sleep(time.Minute) } })
		if _, err := n.Claim(ctx, "key"); !errors.Is(err, context.DeadlineExceeded) {
			t.Fatal(err)
		}
		time.Sleep(time.Hour)
		if records, err := n.Records(t.Context()); err != nil || len(records) > 0 {
			t.Error(records, err)
		}
	})
}

// rigged changes each session of a coordinator.
type rigged struct {
	cluster.Coordinator
	rig func(cluster.Session) cluster.Session
}

func (r rigged) Connect(ctx context.Context) (cluster.Session, error) {
	s, err := r.Coordinator.Connect(ctx)
	return r.rig(s), err
}

func joinRigged(t *testing.T, m *cluster.Memory, c cluster.Config, rig func(cluster.Session) cluster.Session) *cluster.Node {
	n, err := cluster.Join(t.Context(), rigged{m, rig}, c)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(n.Close)
	return n
}

type unlistable struct{ cluster.Session }

func (unlistable) Advertise(cluster.Service) (<-chan struct{}, error) {
	time.Sleep(time.Millisecond)
	return nil, &cluster.Refusal{Reason: "not here"}
}

func TestAFaultThatComesBackWithEverySessionIsRetriedSlowly(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var sessions atomic.Int64
		joinRigged(t, cluster.NewMemory(), cluster.Config{Service: &cluster.Service{}}, func(s cluster.Session) cluster.Session {
			sessions.Add(1)
			return unlistable{s}
		}).Ready(t.Context())
		time.Sleep(12 * time.Second)
		if got := sessions.Load(); got != 3 {
			t.Errorf("the node opened %d sessions in 12 s, want one every 5", got)
		}
	})
}

// distant takes a second over each read.
type distant struct{ cluster.Session }

func (d distant) Get(ctx context.Context, path string) (cluster.Entry, error) {
	time.Sleep(time.Second)
	return d.Session.Get(ctx, path)
}

// The winner tells the nodes that are down of its claim, so it must know that the loser is one.
func TestWhoeverWinsAnExpiredNodesKeySeesItDown(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		m := cluster.NewMemory()
		loser := joinRigged(t, m, cluster.Config{}, func(s cluster.Session) cluster.Session { return s })
		if _, err := loser.Claim(t.Context(), "key"); err != nil {
			t.Fatal(err)
		}
		winner := joinRigged(t, m, cluster.Config{}, func(s cluster.Session) cluster.Session { return distant{s} })
		time.Sleep(time.Minute)
		time.AfterFunc(time.Millisecond, loser.Close)
		if _, err := winner.Claim(t.Context(), "key"); err != nil {
			t.Fatal(err)
		}
		if seen, _ := winner.View().Member(loser.Self().ID); seen.Up {
			t.Error("the winner sees the loser as up")
		}
	})
}

func TestRecordsMatchClaimsAfterAnyFaults(t *testing.T) {
	for seed := range uint64(40) {
		synctest.Test(t, func(t *testing.T) { runFaults(t, seed) })
	}
}

func runFaults(t *testing.T, seed uint64) {
	random := rand.New(rand.NewPCG(seed, 0))
	f := &flaky{Memory: cluster.NewMemory(), random: rand.New(rand.NewPCG(seed, 1))}
	var nodes []*cluster.Node
	for range 3 {
		n, err := cluster.Join(t.Context(), f, cluster.Config{})
		if err != nil {
			t.Fatal(err)
		}
		defer n.Close()
		n.Ready(t.Context())
		nodes = append(nodes, n)
	}
	type holding struct {
		node *cluster.Node
		key  string
	}
	claims := map[holding]*cluster.Claim{}
	for range 60 {
		h := holding{nodes[random.IntN(len(nodes))], fmt.Sprint("key", random.IntN(4))}
		switch random.IntN(4) {
		case 0, 1:
			if c, err := h.node.Claim(t.Context(), h.key); err == nil {
				claims[h] = c
			}
		case 2:
			if c := claims[h]; c != nil {
				c.Release()
				delete(claims, h)
			}
		case 3:
			f.set(func() { f.Expire(f.sessions[max(0, len(f.sessions)-1-random.IntN(5))]) })
		}
		time.Sleep(time.Duration(random.IntN(150)) * time.Millisecond)
	}
	f.set(func() { f.calm = true })
	time.Sleep(time.Minute)

	var want []cluster.Record
	for h, c := range claims {
		select {
		case <-c.Lost():
		default:
			want = append(want, cluster.Record{Key: h.key, Holder: h.node.Self().ID, Epoch: c.Epoch()})
		}
	}
	slices.SortFunc(want, func(a, b cluster.Record) int { return strings.Compare(a.Key, b.Key) })
	for _, n := range nodes {
		if got, err := n.Records(t.Context()); err != nil || !slices.Equal(got, want) {
			t.Errorf("seed %d: the records are %v (%v), and the claims %v", seed, got, err, want)
		}
		if serving := slices.Collect(n.View().Owners("")); len(serving) != len(nodes) {
			t.Errorf("seed %d: a node sees only %v", seed, serving)
		}
	}
}
