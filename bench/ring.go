package main

import (
	"context"
	"crypto/rand"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"time"

	"github.com/inari/inari/ring"
)

const tokensPerNode = 16 // the default of cluster.num_tokens

func measureRing(ctx context.Context, r *run) error {
	nodes := r.size(1000, 20)
	keys := make([]string, r.size(1_000_000, 1000))
	for i := range keys {
		keys[i] = "tenant-" + strconv.Itoa(i)
	}
	for _, name := range []string{ring.Murmur3, ring.Random, ring.ByteOrdered, ring.OrderPreserving, ring.Collating} {
		p, err := ring.NewPartitioner(name, "")
		if err != nil {
			return err
		}
		if err := measureLookups(ctx, r, p, nodes, keys); err != nil {
			return err
		}
		if name == ring.Murmur3 {
			if err := measureBalance(r, p, nodes); err != nil {
				return err
			}
		}
	}
	r.note("%d nodes with %d tokens each. A lookup makes a key's token and finds its owner, on one core, averaged over %d keys.", nodes, tokensPerNode, len(keys))
	r.note("The lookups' ring is cut at evenly spaced keys, so that an ordered partitioner's keys spread over it too.")
	r.note("A share is a node's part of the murmur3 ring, as a multiple of an even part.")
	return nil
}

func measureLookups(ctx context.Context, r *run, p *ring.Partitioner, nodes int, keys []string) error {
	tokens := map[string][]ring.Token{}
	for i := range nodes * tokensPerNode {
		token, err := p.Token(keys[i*len(keys)/(nodes*tokensPerNode)])
		if err != nil {
			return err
		}
		tokens[strconv.Itoa(i%nodes)] = append(tokens[strconv.Itoa(i%nodes)], token)
	}
	var built *ring.Ring
	err := r.measure(ctx, figure{"build the ring, " + p.Name(), seconds}, inari, rounds{1, 5}, timed(func() (err error) {
		built, err = ring.New(p, tokens)
		return err
	}))
	if err != nil {
		return err
	}
	return r.measure(ctx, figure{"lookup, " + p.Name(), seconds}, inari, rounds{1, 5}, func() (float64, error) {
		start := time.Now()
		for _, key := range keys {
			if token, err := p.Token(key); err != nil {
				return 0, err
			} else if built.Owner(token) == "" {
				return 0, fmt.Errorf("%s has no owner", key)
			}
		}
		return time.Since(start).Seconds() / float64(len(keys)), nil
	})
}

func measureBalance(r *run, p *ring.Partitioner, nodes int) error {
	plan, err := p.Plan(nodes, tokensPerNode)
	if err != nil {
		return err
	}
	first, err := p.Plan(1, tokensPerNode)
	if err != nil {
		return err
	}
	planned, grown, random := map[string][]ring.Token{}, map[string][]ring.Token{"0": first[0]}, map[string][]ring.Token{}
	for i := range nodes {
		name := strconv.Itoa(i)
		planned[name] = plan[i]
		for range tokensPerNode {
			token, err := p.Token(rand.Text())
			if err != nil {
				return err
			}
			random[name] = append(random[name], token)
		}
		if i > 0 {
			before, err := ring.New(p, grown)
			if err != nil {
				return err
			}
			grown[name] = before.Allocate(tokensPerNode)
		}
	}
	for _, way := range []struct {
		name   string
		tokens map[string][]ring.Token
	}{{"nodes joined one by one", grown}, {"planned tokens", planned}, {"random tokens", random}} {
		built, err := ring.New(p, way.tokens)
		if err != nil {
			return err
		}
		shares := slices.Collect(maps.Values(built.Shares()))
		r.record(figure{"largest share, " + way.name, times}, inari, slices.Max(shares)*float64(nodes))
		r.record(figure{"smallest share, " + way.name, times}, inari, slices.Min(shares)*float64(nodes))
	}
	return nil
}
