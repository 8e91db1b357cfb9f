package ring

import (
	"fmt"
	"math"
	"math/big"
	"math/rand/v2"
	"slices"
)

const maxPlan = 1 << 20

// Plan returns evenly spaced tokens for a new ring: a list of length each for every node, and at most 2^20 in all.
// It always gives the same answer. An ordered partitioner's are spread over the names from a to z.
func (p *Partitioner) Plan(nodes, each int) ([][]Token, error) {
	if nodes < 1 || each < 1 || nodes > maxPlan/each {
		return nil, fmt.Errorf("a plan needs at least one node and one token for each, and at most %d tokens in all", maxPlan)
	}
	tokens := make([]Token, nodes*each)
	for i := range tokens {
		tokens[i] = p.evenToken(i, len(tokens))
	}
	slices.SortFunc(tokens, Token.Compare) // a locale may not sort a to z as English does

	// Each round is dealt in another order, so that a lost node's keys go to many and not to one.
	plan := make([][]Token, nodes)
	dealer := rand.New(rand.NewPCG(1, 1))
	for round := range slices.Chunk(tokens, nodes) {
		if len(plan[0]) > 0 {
			dealer.Shuffle(nodes, func(i, j int) { round[i], round[j] = round[j], round[i] })
		}
		for i, t := range round {
			plan[i] = append(plan[i], t)
		}
	}
	return plan, nil
}

func (p *Partitioner) evenToken(i, n int) Token {
	if p.Ordered() {
		t, _ := p.Token(evenName(i, n)) // it is ASCII
		return t
	}
	size := maxRandom
	if p.kind == murmur3 {
		size = new(big.Int).Lsh(big.NewInt(1), 64)
	}
	t := new(big.Int).Div(size, big.NewInt(int64(n)))
	t.Mul(t, big.NewInt(int64(i)))
	if p.kind == murmur3 {
		return tokenAt(murmur3, t.Uint64())
	}
	return bigToken(t)
}

// evenName writes i/n in base 26, with one letter more than it takes to tell n names apart.
func evenName(i, n int) string {
	var name []byte
	for distinct := 1; distinct < 26*n; distinct *= 26 {
		name = append(name, byte('a'+26*i/n))
		i = 26 * i % n
	}
	return string(name)
}

// randomToken returns a token for a node that was given none.
func (p *Partitioner) randomToken() Token {
	const alphabet = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789"
	b := make([]byte, 16)
	for i := range b {
		if b[i] = byte(rand.Uint32()); p.kind == orderPreserving {
			b[i] = alphabet[rand.N(len(alphabet))]
		}
	}
	if p.kind == collating {
		return bytesToken(collating, string(b))
	}
	t, _ := p.Token(string(b)) // it is ASCII where it must be text
	return t
}

// Allocate returns n free tokens, in ascending order, for a node that joins r. If the partitioner hashes,
// they take the newcomer's fair share from the nodes that own the most for their number of tokens.
// Two nodes that ask of the same ring then get the same tokens, so the loser must ask again of the
// new ring. An ordered partitioner's are random.
func (r *Ring) Allocate(n int) []Token {
	var tokens []Token
	if !r.partitioner.Ordered() {
		tokens = r.carve(n)
	}
	for len(tokens) < n {
		tokens = append(tokens, r.partitioner.randomToken()) // of so many that a clash is out of the question
	}
	slices.SortFunc(tokens, Token.Compare)
	return tokens
}

// An arc is what one token owns.
type arc struct {
	start uint64 // the position of the token before
	width float64
}

// A donor is a node that gives up the start of some of its arcs.
type donor struct {
	arcs  []arc
	share float64
}

func (d *donor) load() float64 { return d.share / float64(len(d.arcs)) }

func (r *Ring) carve(n int) []Token {
	donors := make([]*donor, len(r.names))
	for i := range donors {
		donors[i] = &donor{}
	}
	previous := r.tokens[len(r.tokens)-1]
	for i, t := range r.tokens {
		d := donors[r.holders[i]]
		d.arcs = append(d.arcs, arc{previous.position(), r.width(i)})
		d.share += r.width(i)
		previous = t
	}

	var tokens []Token
	fair, taken := float64(n)/float64(len(r.tokens)+n), 0.0
	for left := n; left > 0; left-- {
		d := donors[highest(donors, (*donor).load)]
		a := &d.arcs[highest(d.arcs, func(a arc) float64 { return a.width })]
		// Past level, the donor would be left with less for its tokens than the newcomer.
		level := (d.share*float64(n) - taken*float64(len(d.arcs))) / float64(n+len(d.arcs))
		cut := max(min((fair-taken)/float64(left), level, a.width*7/8), a.width/1024)
		a.start += uint64(cut * ringSize)
		a.width -= cut
		d.share -= cut
		taken += cut
		tokens = append(tokens, tokenAt(r.partitioner.kind, a.start))
	}
	return tokens
}

// highest returns the index of the first item with the highest score.
func highest[T any](items []T, score func(T) float64) int {
	best, top := 0, math.Inf(-1)
	for i, item := range items {
		if s := score(item); s > top {
			best, top = i, s
		}
	}
	return best
}
