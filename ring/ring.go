// Package ring places keys on nodes as Apache Cassandra does.
//
// A [Partitioner] turns a key into a [Token]. Each node holds one or more tokens, and a token owns
// the keys after the token before it, up to and including itself, wrapping round. Every partitioner
// but the collating one gives the same tokens as its namesake in Cassandra.
package ring

import (
	"errors"
	"fmt"
	"iter"
	"maps"
	"slices"
)

// ErrUnordered means that a range of keys was asked of a partitioner that hashes.
var ErrUnordered = errors.New("a range of keys needs an ordered partitioner")

// A Ring says which node owns each token. It never changes: when the nodes do, make another.
type Ring struct {
	partitioner *Partitioner
	names       []string // of the nodes, sorted
	tokens      []Token  // ascending
	holders     []int    // for each token, an index into names
}

// New returns the ring of the given nodes, each a name with its tokens. It needs at least one
// node, and each node at least one token. No token may be given twice.
func New(p *Partitioner, nodes map[string][]Token) (*Ring, error) {
	if len(nodes) == 0 {
		return nil, errors.New("a ring needs a node")
	}
	r := &Ring{partitioner: p, names: slices.Sorted(maps.Keys(nodes))}
	holders := map[Token]int{}
	for i, name := range r.names {
		if len(nodes[name]) == 0 {
			return nil, fmt.Errorf("node %s has no token", name)
		}
		for _, t := range nodes[name] {
			if t.kind != p.kind {
				return nil, fmt.Errorf("node %s has a token that is not of the %s partitioner", name, p.Name())
			}
			if other, taken := holders[t]; taken {
				return nil, fmt.Errorf("token is already taken: %s and %s both have %q", r.names[other], name, t)
			}
			holders[t] = i
		}
	}
	r.tokens = slices.SortedFunc(maps.Keys(holders), Token.Compare)
	for _, t := range r.tokens {
		r.holders = append(r.holders, holders[t])
	}
	return r, nil
}

// All yields each token, in ascending order, with the node that holds it.
func (r *Ring) All() iter.Seq2[Token, string] {
	return func(yield func(Token, string) bool) {
		for i, t := range r.tokens {
			if !yield(t, r.names[r.holders[i]]) {
				return
			}
		}
	}
}

// search returns the index of the first token at or after t, or the number of tokens.
func (r *Ring) search(t Token) int {
	i, _ := slices.BinarySearchFunc(r.tokens, t, Token.Compare)
	return i
}

// Owner returns the node with the first token at or after t, wrapping round.
func (r *Ring) Owner(t Token) string {
	return r.names[r.holders[r.search(t)%len(r.tokens)]]
}

// Walk yields every node once, clockwise from the owner of t: the order in which nodes would
// take t over if those before them left.
func (r *Ring) Walk(t Token) iter.Seq[string] {
	return func(yield func(string) bool) { r.walk(r.search(t), len(r.tokens), yield) }
}

// walk yields the distinct holders of count tokens.
func (r *Ring) walk(start, count int, yield func(string) bool) {
	seen := map[int]bool{}
	for i := start; i < start+count && len(seen) < len(r.names); i++ {
		holder := r.holders[i%len(r.tokens)]
		if !seen[holder] && !yield(r.names[holder]) {
			return
		}
		seen[holder] = true
	}
}

// Range returns the nodes that own the keys from first to last, both included, in the order of those
// keys. An empty last means no upper end. If the partitioner hashes, the error is [ErrUnordered].
func (r *Ring) Range(first, last string) ([]string, error) {
	if !r.partitioner.Ordered() {
		return nil, fmt.Errorf("%w, and %s hashes its keys", ErrUnordered, r.partitioner.Name())
	}
	from, err := r.partitioner.Token(first)
	if err != nil {
		return nil, err
	}
	start, end := r.search(from), len(r.tokens)
	if last != "" {
		to, err := r.partitioner.Token(last)
		if err != nil {
			return nil, err
		}
		if from.Compare(to) > 0 {
			return nil, fmt.Errorf("the range starts after it ends: %.64q sorts after %.64q", first, last)
		}
		end = r.search(to)
	}
	return slices.Collect(func(yield func(string) bool) { r.walk(start, end-start+1, yield) }), nil
}

// Shares returns the part of all possible tokens that each node owns, from 0 to 1. With a partitioner
// that hashes, that is also its part of the keys. With an ordered one, real keys crowd together.
func (r *Ring) Shares() map[string]float64 {
	shares := make(map[string]float64, len(r.names))
	for i, holder := range r.holders {
		shares[r.names[holder]] += r.width(i)
	}
	return shares
}

const ringSize = 1 << 64 // in the units of Token.position

// width returns the part of the ring that token i owns.
func (r *Ring) width(i int) float64 {
	if i == 0 {
		return 1 - float64(r.tokens[len(r.tokens)-1].position()-r.tokens[0].position())/ringSize
	}
	return float64(r.tokens[i].position()-r.tokens[i-1].position()) / ringSize
}
