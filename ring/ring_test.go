package ring

import (
	"errors"
	"fmt"
	"maps"
	"math"
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"
	"testing"
)

// ringOf reads nodes written as "a=10,40 b=20".
func ringOf(name, text string) *Ring {
	p, nodes := named(name), map[string][]Token{}
	for field := range strings.FieldsSeq(text) {
		node, tokens, _ := strings.Cut(field, "=")
		for token := range strings.SplitSeq(tokens, ",") {
			nodes[node] = append(nodes[node], must(p.ParseToken(token)))
		}
	}
	return must(New(p, nodes))
}

func TestATokenOwnsUpToItself(t *testing.T) {
	r := ringOf(Murmur3, "a=10,20 b=30 c=40")
	for token, want := range map[int64]string{
		math.MinInt64: "abc", 10: "abc", 20: "abc", 21: "bca", 30: "bca", 31: "cab", 40: "cab", 41: "abc", math.MaxInt64: "abc",
	} {
		owner, walk := r.Owner(int64Token(token)), strings.Join(slices.Collect(r.Walk(int64Token(token))), "")
		if owner != want[:1] || walk != want {
			t.Errorf("token %d: owner %s and walk %s, want %s", token, owner, walk, want)
		}
	}
}

func TestBadRings(t *testing.T) {
	p, one := named(Murmur3), int64Token(1)
	for want, nodes := range map[string]map[string][]Token{
		"needs a node":       {},
		"a has no token":     {"a": nil},
		"not of the murmur3": {"a": {named(Random).randomToken()}},
		`token is already taken: a and b both have "1"`: {"a": {one}, "b": {one}},
	} {
		_, err := New(p, nodes)
		wantError(t, err, want)
	}
}

func TestRange(t *testing.T) {
	r := ringOf(OrderPreserving, "a=f b=m c=t")
	for _, c := range [][3]string{
		{"a", "f", "a"}, {"f", "fa", "ab"}, {"g", "g", "b"}, {"g", "t", "bc"}, {"n", "u", "ca"},
		{"u", "z", "a"}, {"u", "", "a"}, {"g", "", "bca"}, {"", "", "abc"}, {"a", "z", "abc"},
	} {
		if got := strings.Join(must(r.Range(c[0], c[1])), ""); got != c[2] {
			t.Errorf("%q to %q is on %s, want %s", c[0], c[1], got, c[2])
		}
	}
	_, err := r.Range("b", "a")
	wantError(t, err, "starts after it ends")

	for _, name := range hashing {
		_, err := ringOf(name, "a=1").Range("a", "b")
		if wantError(t, err, name+" hashes"); !errors.Is(err, ErrUnordered) {
			t.Errorf("%v is not ErrUnordered", err)
		}
	}
}

func TestShares(t *testing.T) {
	for _, c := range []struct {
		name, nodes string
		want        map[string]float64
	}{
		{Murmur3, "a=5", map[string]float64{"a": 1}},
		{Murmur3, "a=0 b=4611686018427387904", map[string]float64{"a": 0.75, "b": 0.25}},
		{Random, "a=0 b=42535295865117307932921825928971026432", map[string]float64{"a": 0.75, "b": 0.25}},
		{Random, "a=0 b=170141183460469231731687303715884105728", map[string]float64{"a": 0, "b": 1}},
		{Random, "a=1 b=2", map[string]float64{"a": 1, "b": 0}},
		{ByteOrdered, "a=40,c0 b=80", map[string]float64{"a": 0.75, "b": 0.25}},
	} {
		if got := ringOf(c.name, c.nodes).Shares(); !maps.Equal(got, c.want) {
			t.Errorf("%s %s: got %v, want %v", c.name, c.nodes, got, c.want)
		}
	}
}

func randomKey(rng *rand.Rand) string {
	letters := []rune("abcmyzAZ09-/é江😀\ue000")
	key := make([]rune, 1+rng.IntN(12))
	for i := range key {
		key[i] = letters[rng.IntN(len(letters))]
	}
	return string(key)
}

// randomNodes also returns the keys whose tokens the nodes hold.
func randomNodes(p *Partitioner, rng *rand.Rand) (nodes map[string][]Token, keys []string) {
	nodes, taken := map[string][]Token{}, map[Token]bool{}
	for node := range 2 + rng.IntN(8) {
		name := strconv.Itoa(node)
		for want := 1 + rng.IntN(6); len(nodes[name]) < want; {
			key := randomKey(rng)
			if token := must(p.Token(key)); !taken[token] {
				taken[token], nodes[name], keys = true, append(nodes[name], token), append(keys, key)
			}
		}
	}
	return nodes, keys
}

func TestAJoinMovesOnlyTheKeysThatTheNewcomerTakes(t *testing.T) {
	forEach(t, every, func(t *testing.T, p *Partitioner) {
		moved := 0
		for seed := range uint64(30) {
			rng := rand.New(rand.NewPCG(seed, 0))
			nodes, keys := randomNodes(p, rng)
			after := must(New(p, nodes))
			delete(nodes, "0")
			before := must(New(p, nodes))
			for range 100 {
				keys = append(keys, randomKey(rng))
			}
			for _, key := range keys {
				token := must(p.Token(key))
				heirs := slices.Collect(after.Walk(token))
				if heirs[0] != after.Owner(token) {
					t.Fatalf("seed %d: the walk from %q starts at %s, not at its owner", seed, key, heirs[0])
				}
				if heirs[0] == "0" {
					moved++
					heirs = heirs[1:]
				}
				if was := before.Owner(token); was != heirs[0] {
					t.Fatalf("seed %d: %q moved from %s to %s", seed, key, was, heirs[0])
				}
			}
		}
		if moved == 0 {
			t.Error("no newcomer took a key")
		}
	})
}

func TestARangeIsOnJustTheOwnersOfItsKeys(t *testing.T) {
	forEach(t, ordered, func(t *testing.T, p *Partitioner) {
		byToken := func(a, b string) int { return must(p.Token(a)).Compare(must(p.Token(b))) }
		for seed := range uint64(50) {
			rng := rand.New(rand.NewPCG(seed, 1))
			nodes, keys := randomNodes(p, rng)
			r := must(New(p, nodes))
			keys = append(keys, randomKey(rng), randomKey(rng), randomKey(rng))
			slices.SortFunc(keys, byToken)
			keys = keys[rng.IntN(len(keys)):]
			keys = keys[:1+rng.IntN(len(keys))]

			var want []string
			for _, key := range keys {
				if owner := r.Owner(must(p.Token(key))); !slices.Contains(want, owner) {
					want = append(want, owner)
				}
			}
			if got := must(r.Range(keys[0], keys[len(keys)-1])); !slices.Equal(got, want) {
				t.Fatalf("seed %d: %q are on %v, want %v", seed, keys, got, want)
			}
		}
	})
}

func TestPlans(t *testing.T) {
	for _, c := range []struct {
		name  string
		nodes int
		want  string
	}{
		{Murmur3, 1, "[[-9223372036854775808]]"},
		{Murmur3, 3, "[[-9223372036854775808] [-3074457345618258603] [3074457345618258602]]"},
		{Random, 3, "[[0] [56713727820156410577229101238628035242] [113427455640312821154458202477256070484]]"},
		{OrderPreserving, 4, "[[aa] [gn] [na] [tn]]"},
		{ByteOrdered, 2, "[[6161] [6e61]]"},
	} {
		if got := fmt.Sprint(must(named(c.name).Plan(c.nodes, 1))); got != c.want {
			t.Errorf("%s: got %s, want %s", c.name, got, c.want)
		}
	}
	for _, c := range [][2]int{{0, 1}, {1, 0}, {-1, -1}, {maxPlan, 2}, {math.MaxInt, math.MaxInt}} {
		_, err := named(Murmur3).Plan(c[0], c[1])
		wantError(t, err, "a plan needs")
	}
}

func TestAPlanIsEvenAndSpreadsALostNodesKeys(t *testing.T) {
	forEach(t, every, func(t *testing.T, p *Partitioner) {
		nodes := map[string][]Token{}
		for i, tokens := range must(p.Plan(7, 16)) {
			nodes[strconv.Itoa(i)] = tokens
		}
		r := must(New(p, nodes))
		for node, share := range r.Shares() {
			if !p.Ordered() && math.Abs(share-1.0/7) > 1e-12 {
				t.Errorf("node %s has %v", node, share)
			}
		}
		heirs := map[string]bool{}
		for _, token := range nodes["0"] {
			heirs[slices.Collect(r.Walk(token))[1]] = true
		}
		if len(heirs) < 4 {
			t.Errorf("a lost node's keys go to %v alone", heirs)
		}
	})
}

func TestAllocatedTokensKeepARingEvenAsItGrows(t *testing.T) {
	forEach(t, hashing, func(t *testing.T, p *Partitioner) {
		for each, worst := range map[int]float64{1: 2, 16: 1.1} {
			nodes := map[string][]Token{"1": must(p.Plan(1, each))[0]}
			for r := must(New(p, nodes)); len(nodes) < 60; {
				nodes[strconv.Itoa(len(nodes)+1)] = r.Allocate(each)
				r = must(New(p, nodes))
				if most := slices.Max(slices.Collect(maps.Values(r.Shares()))) * float64(len(nodes)); most > worst {
					t.Fatalf("of %d nodes with %d tokens each, one has %.2f times its share", len(nodes), each, most)
				}
			}
		}
	})
}

func TestAllocateWeighsANodeByItsTokens(t *testing.T) {
	forEach(t, every, func(t *testing.T, p *Partitioner) {
		nodes := map[string][]Token{"small": must(p.Plan(1, 16))[0]}
		nodes["large"] = must(New(p, nodes)).Allocate(48)
		share := must(New(p, nodes)).Shares()["large"]
		if len(nodes["large"]) != 48 || !p.Ordered() && math.Abs(share-0.75) > 0.01 {
			t.Errorf("%d tokens beside 16 own %v", len(nodes["large"]), share)
		}
	})
}
