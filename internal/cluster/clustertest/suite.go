package clustertest

import (
	"bytes"
	"errors"
	"fmt"
	"log/slog"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/inari/inari/internal/cluster"
	"github.com/inari/inari/ring"
)

// Run tests membership on a coordinator. fresh returns what makes wires to an empty one.
func Run(t *testing.T, fresh func(testing.TB) func() Wire) {
	for name, test := range map[string]func(suite){
		"a node owns keys from Ready until Drain":     suite.life,
		"a node that is down keeps its tokens":        suite.down,
		"nodes that join at once get fair shares":     suite.crowd,
		"a misfit is refused with the reason":         suite.refusals,
		"saved tokens win":                            suite.savedTokens,
		"a new node replaces a dead one":              suite.replace,
		"a restart does not wait for the old session": suite.restart,
		"a key has one holder":                        suite.oneHolder,
		"claims outlast a lost link":                  suite.blink,
		"claims are made again after expiry, or lost": suite.expiry,
		"decommission after a lapse":                  suite.decommission,
		"deleting the discovery entry":                suite.unlisting,
		"a removed node stays out":                    suite.remove,
		"move and restore":                            suite.moveAndRestore,
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			dir := t.TempDir()
			test(suite{t, newCluster(t, fresh(t)), dir})
		})
	}
}

type suite struct {
	*testing.T
	*Cluster
	dir string
}

// options describes a node that can be restarted.
func (s suite) options(name string, tokens ...string) Options {
	return Options{Config: cluster.Config{
		Addresses: cluster.Addresses{Host: name, Peer: name + ":1"},
		Service:   &cluster.Service{Address: name + ":2", Version: "test"},
		File:      filepath.Join(s.dir, name), InitialTokens: tokens,
	}}
}

func (s suite) start(name string, tokens ...string) *cluster.Node {
	s.Helper()
	return s.Join(s.options(name, tokens...))
}

func (s suite) must(err error) {
	s.Helper()
	if err != nil {
		s.Fatal(err)
	}
}

func (s suite) wantRefusal(err error, words string) {
	s.Helper()
	if _, refused := errors.AsType[*cluster.Refusal](err); !refused || !strings.Contains(err.Error(), words) {
		s.Errorf("got %v, want a refusal with %q", err, words)
	}
}

func (s suite) wantJoinRefused(o Options, words string) {
	s.Helper()
	_, err := s.tryJoin(o)
	s.wantRefusal(err, words)
}

// wantRing takes members as "host up|down state [tokens]".
func (s suite) wantRing(seenBy *cluster.Node, want ...string) {
	s.Helper()
	s.Settle()
	if got := spellRing(seenBy); !slices.Equal(got, want) {
		s.Errorf("%s sees %q, want %q", seenBy.Self().Host, got, want)
	}
}

func spellRing(n *cluster.Node) (members []string) {
	for _, m := range n.View().Members() {
		members = append(members, fmt.Sprint(m.Host, " ", map[bool]string{true: "up", false: "down"}[m.Up], " ", m.State, " ", m.Tokens))
	}
	return members
}

func (s suite) wantOwner(seenBy *cluster.Node, key, want string) {
	s.Helper()
	s.Settle()
	if owner, found := seenBy.View().Owner(key); owner.Host != want || found != (want != "") {
		s.Errorf("%s says that %q owns %q, want %q", seenBy.Self().Host, owner.Host, key, want)
	}
}

// pinned returns the token at which a node owns key.
func pinned(key string) string {
	p, _ := ring.NewPartitioner(ring.Murmur3, "")
	t, _ := p.Token(key)
	return t.String()
}

func (s suite) life() {
	o := s.options("a", pinned("key"))
	o.Joining, o.Config.Load = true, func() cluster.Load { return cluster.Load{Sessions: 7} }
	a := s.Join(o)
	s.wantOwner(a, "key", "")
	b := s.start("b", "0")
	s.wantOwner(b, "key", "b")

	changed := b.Changed()
	a.Ready(s.Context())
	<-changed
	s.await("b to hear by itself", func() bool { owner, _ := b.View().Owner("key"); return owner.Host == "a" })
	s.await("a's load to reach b", func() bool {
		time.Sleep(50 * time.Millisecond)
		return b.Loads(s.Context())[a.Self().ID].Sessions == 7
	})

	s.Cut(a)
	a.Drain(s.Context())
	s.wantOwner(a, "key", "b")
	s.wantOwner(b, "key", "a")
	s.Heal(a)
	s.wantOwner(b, "key", "b")
}

func (s suite) down() {
	a, b := s.start("a", pinned("key")), s.start("b", "0")
	a.Drain(s.Context())
	a.Close()
	s.wantRing(b, "a down normal ["+pinned("key")+"]", "b up normal [0]")
	s.wantOwner(b, "key", "b")
	s.wantJoinRefused(s.options("c", pinned("key")), "already taken by "+a.Self().String())
	if again := s.start("a"); again.Self().ID != a.Self().ID {
		s.Error("a restart changed the ID")
	}
	s.wantOwner(b, "key", "a")
}

func (s suite) crowd() {
	const nodes, keys = 6, 14_000
	joined, faults := make([]*cluster.Node, nodes), make([]error, nodes)
	var all sync.WaitGroup
	for i := range nodes {
		all.Go(func() { joined[i], faults[i] = s.tryJoin(s.options(fmt.Sprint("n", i))) })
	}
	all.Wait()
	s.must(errors.Join(faults...))
	large := s.options("large")
	large.Config.NumTokens = 32
	view := s.Join(large).View()
	owned := map[string]int{}
	for i := range keys {
		owner, _ := view.Owner(fmt.Sprint("key", i))
		owned[owner.Host]++
	}
	for _, m := range view.Members() {
		if fair := keys * len(m.Tokens) / (nodes*16 + 32); owned[m.Host] < fair*3/4 || owned[m.Host] > fair*5/4 {
			s.Errorf("%s owns %d keys with %d tokens, want about %d", m.Host, owned[m.Host], len(m.Tokens), fair)
		}
	}
	s.wantRing(joined[0], spellRing(joined[nodes-1])...)
}

func (s suite) refusals() {
	collating := func(locale string) *ring.Partitioner {
		p, err := ring.NewPartitioner(ring.Collating, locale)
		s.must(err)
		return p
	}
	fitting := func(name string) Options {
		o := s.options(name, fmt.Sprintf("%x", name))
		o.Config.Partitioner, o.Config.Store, o.Config.Agreed = collating(""), "one", map[string]string{"colour": "red"}
		return o
	}
	a := s.Join(fitting("a"))
	for words, spoil := range map[string]func(*cluster.Config){
		"partitioner is murmur3, and the cluster's is collating": func(c *cluster.Config) { c.Partitioner = nil },
		"partitioner is " + collating("sv_SE").String():          func(c *cluster.Config) { c.Partitioner = collating("sv_SE") },
		"store is not the cluster's":                             func(c *cluster.Config) { c.Store = "another" },
		`colour is "blue"`:                                       func(c *cluster.Config) { c.Agreed["colour"] = "blue" },
		"token 61 is already taken by " + a.Self().String():      func(c *cluster.Config) { c.InitialTokens = []string{"7a", "61"} },
		"token 0a is given twice":                                func(c *cluster.Config) { c.InitialTokens = []string{"0A", "a"} },
	} {
		o := fitting("b")
		spoil(&o.Config)
		s.wantJoinRefused(o, words)
	}
	s.wantRing(a, "a up normal [61]")
	b := s.Join(fitting("b"))
	s.wantRing(a, "a up normal [61]", "b up normal [62]")

	a.Close()
	b.Close()
	o := fitting("a")
	o.Config.Agreed["colour"] = "blue"
	s.Join(o)
	s.wantJoinRefused(fitting("b"), `colour is "red"`)
}

func (s suite) savedTokens() {
	s.start("a", "5", "-5").Close()
	for _, where := range []*Cluster{s.Cluster, New(s.T)} { // the second has lost the ring
		var log bytes.Buffer
		o := s.options("a", "99")
		o.Config.Logger = slog.New(slog.NewTextHandler(&log, nil))
		a := where.Join(o)
		s.wantRing(a, "a up normal [-5 5]")
		a.Close()
		if !strings.Contains(log.String(), "saved tokens, and ignoring cluster.initial_tokens") {
			s.Errorf("the log does not say so: %s", &log)
		}
	}
}

// wantWaitThenRefusal is for an obstacle that might have been a dead process's session.
func (s suite) wantWaitThenRefusal(o Options, words string) {
	s.Helper()
	for o.Config.Patience = 100 * time.Millisecond; ; o.Config.Patience *= 2 { // longer, if the machine is busy
		_, err := s.tryJoin(o)
		if _, refused := errors.AsType[*cluster.Refusal](err); refused || err == nil || o.Config.Patience > patience {
			s.wantRefusal(err, words)
			return
		}
	}
}

func (s suite) replace() {
	a, b := s.start("a", "1", "3"), s.start("b", "2")
	heir := s.options("heir")
	heir.Config.Replace = "nobody"
	s.wantJoinRefused(heir, `no node of the ring has the ID or address "nobody"`)
	heir.Config.Replace = "a"
	s.wantWaitThenRefusal(heir, "which is up")
	s.Kill(a)
	s.Join(heir).Close()
	first := s.Join(heir) // the setting is still there
	s.wantRing(b, "b up normal [2]", "heir up normal [1 3]")
	s.wantJoinRefused(s.options("a"), "was removed from the ring")

	emptied := New(s.T) // has lost the ring, and the name that heir replaced is now another's
	emptied.Join(Options{Config: cluster.Config{Addresses: cluster.Addresses{Host: "a"}, InitialTokens: []string{"7"}}}).Close()
	back := emptied.Join(heir)
	s.wantRing(back, "a down normal [7]", "heir up normal [1 3]")
	back.Close()

	s.must(os.Remove(heir.Config.File))
	s.wantWaitThenRefusal(s.options("heir"), "is up, at this node's address")
	s.Kill(first)
	s.start("heir")
	s.wantRing(b, "b up normal [2]", "heir up normal [1 3]")
}

func (s suite) restart() {
	a, b := s.start("a", "1"), s.start("b", "2")
	s.claim(a, "key")
	twin := s.options("twin")
	twin.Config.File = s.options("a").Config.File
	s.wantWaitThenRefusal(twin, "is up, and has this node's ID")

	s.Cut(a)
	a.Close()
	s.wantHolder(b, "key", a)
	again := s.start("a")
	s.wantHolder(b, "key", nil)
	s.wantRing(b, "a up normal [1]", "b up normal [2]")
	if again.Self().Run == a.Self().Run {
		s.Error("the second run cannot be told from the first")
	}
	again.Close()
	s.wantRing(b, "a down normal [1]", "b up normal [2]")
}
