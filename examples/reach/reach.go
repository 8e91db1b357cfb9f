// Package reach computes the reach of a URL: how many different people follow
// someone who tweeted it. It is the classic example of Storm's DRPC.
//
// The function comes twice: as a topology, here, and as a SQL endpoint over the
// files in lake, in endpoint.sql. As an example, it is no part of the Go API and may change.
package reach

import (
	"context"
	"strconv"

	"github.com/inari/inari/topology"
)

// A Network stands in for the databases that a real service would ask.
type Network struct {
	Tweeters  map[string][]string // by URL
	Followers map[string][]string // by tweeter
}

// Topology returns the function "reach" over the network.
func (n Network) Topology() (*topology.Topology, error) {
	return topology.New("reach", func(urls topology.Stream[string]) topology.Stream[string] {
		tweeters := topology.Each("tweeters", 4, urls.Shuffle(), lookUp(n.Tweeters))
		followers := topology.Each("followers", 12, tweeters.Shuffle(), lookUp(n.Followers))
		// Each person goes to one task, so the tasks' counts can simply be added.
		byName := topology.Fields(followers, func(name string) string { return name })
		counts := topology.Batch("distinct", 6, byName, remember, emitCount)
		return topology.Batch("sum", 3, counts.ByCall(), add, emitSum)
	})
}

func lookUp(table map[string][]string) func(context.Context, string, *topology.Emitter[string]) error {
	return func(_ context.Context, key string, out *topology.Emitter[string]) error {
		return out.Emit(table[key]...)
	}
}

type people map[string]struct{}

func remember(_ context.Context, seen *people, name string, _ *topology.Emitter[int]) error {
	if *seen == nil {
		*seen = people{}
	}
	(*seen)[name] = struct{}{}
	return nil
}

func emitCount(_ context.Context, seen *people, out *topology.Emitter[int]) error {
	return out.Emit(len(*seen))
}

func add(_ context.Context, sum *int, n int, _ *topology.Emitter[string]) error {
	*sum += n
	return nil
}

func emitSum(_ context.Context, sum *int, out *topology.Emitter[string]) error {
	return out.Emit(strconv.Itoa(*sum))
}

// Loop gives the same answer as the topology, with a plain loop.
func (n Network) Loop(url string) int {
	seen := people{}
	for _, tweeter := range n.Tweeters[url] {
		for _, name := range n.Followers[tweeter] {
			seen[name] = struct{}{}
		}
	}
	return len(seen)
}
