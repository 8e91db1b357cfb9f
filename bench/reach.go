package main

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"sync"

	"golang.org/x/sync/errgroup"

	"github.com/inari/inari/client"
	"github.com/inari/inari/examples/reach"
	"github.com/inari/inari/internal/testbed"
	"github.com/inari/inari/internal/wire/drpcthrift"
	"github.com/inari/inari/interop/stormdrpc"
	"github.com/inari/inari/topology"
)

const (
	reachCallers  = 4
	reachEveryone = "everyone" // the URL that every tweeter tweeted
)

// A reachLoad is a network whose URLs share out the tweeters, so that a call of each reads
// every follower record once.
type reachLoad struct {
	network reach.Network
	urls    []string
	want    map[string]string
	records int
}

// A reachSystem answers calls, from several goroutines at once.
type reachSystem struct {
	name string
	call func(url string) (string, error)
}

func measureReach(ctx context.Context, r *run) error {
	const tweetersPerURL = 100
	load := newReachLoad(r.size(100, 4), tweetersPerURL, r.size(1000, 10))
	r.note("The network has %d follower records. A call reads %d of them, and a pass of %d calls reads each once. Every answer is checked.",
		load.records, load.records/len(load.urls), len(load.urls))
	r.note("Both topologies have 4, 12, 6 and 3 tasks, keep the network in memory, and are called through their server's Thrift port.")
	r.note("Storm %s runs a Java LinearDRPCTopologyBuilder topology in one worker, with default settings. "+
		"Its message timeout of 30 s rules out one call over all the records.", stormdrpc.Version)
	r.note("The loop is a function call that fills a Go map, on one goroutine for each caller. It and Inari take turns.")
	if err := load.measureBesideLoop(ctx, r); err != nil {
		return err
	}
	return load.measureStorm(ctx, r)
}

func newReachLoad(urls, tweetersPerURL, followers int) *reachLoad {
	l := &reachLoad{records: urls * tweetersPerURL * followers, want: map[string]string{}}
	l.network = reach.Random(1, reach.Size{Tweeters: urls * tweetersPerURL, FollowersPerTweeter: followers, People: l.records / 10})
	for i := range urls {
		l.urls = append(l.urls, fmt.Sprint("url", i))
	}
	for i, tweeter := range slices.Sorted(maps.Keys(l.network.Followers)) {
		for _, url := range []string{l.urls[i%urls], reachEveryone} {
			l.network.Tweeters[url] = append(l.network.Tweeters[url], tweeter)
		}
	}
	for url := range l.network.Tweeters {
		l.want[url] = strconv.Itoa(l.network.Loop(url))
	}
	return l
}

func (l *reachLoad) measureBesideLoop(ctx context.Context, r *run) (err error) {
	t, err := l.network.Topology()
	if err != nil {
		return err
	}
	g, err := testbed.Launch(ctx, testbed.Options{NoRace: true})
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, g.Close()) }()
	c, err := client.New([]string{g.GRPC})
	if err != nil {
		return err
	}
	var worker sync.WaitGroup
	worker.Go(func() { _ = topology.Serve(ctx, c, t) }) // a refusal shows in the calls
	defer worker.Wait()
	defer c.Close()
	systems := []reachSystem{
		{inari, reachByThrift(ctx, g.DRPC)},
		{"plain loop", func(url string) (string, error) { return strconv.Itoa(l.network.Loop(url)), nil }},
	}
	const passes = 7
	if err := l.measure(ctx, r, passes, systems...); err != nil {
		return err
	}
	return r.inTurns(ctx, figure{"one call over all the records, latency", seconds}, rounds{repeats: passes}, contenders(systems, func(s reachSystem) sampler {
		return timed(func() error { return l.check(s, reachEveryone) })
	})...)
}

func (l *reachLoad) measureStorm(ctx context.Context, r *run) error {
	err1 := writePairs(filepath.Join(r.dir, "tweets.csv"), "url,tweeter", l.network.Tweeters)
	err2 := writePairs(filepath.Join(r.dir, "followers.csv"), "tweeter,follower", l.network.Followers)
	if err := errors.Join(err1, err2); err != nil {
		return err
	}
	server, err := stormdrpc.StartServer(ctx, r.dir)
	if err != nil {
		return err
	}
	defer server.Stop()
	topologies, err := stormdrpc.StartTopologies(ctx, r.dir, server.InvocationsPort, r.dir)
	if err != nil {
		return err
	}
	defer topologies.Stop()
	// One pass is all that Storm has time for.
	s := reachSystem{"Storm", reachByThrift(ctx, fmt.Sprint("127.0.0.1:", server.ClientPort))}
	if err := l.measure(ctx, r, 1, s); err != nil {
		return fmt.Errorf("%w\n%s", err, topologies.Log())
	}
	return nil
}

func reachByThrift(ctx context.Context, address string) func(string) (string, error) {
	return func(url string) (string, error) {
		c, err := drpcthrift.Dial(ctx, address)
		if err != nil {
			return "", err
		}
		defer c.Close()
		return c.Execute(ctx, "reach", url)
	}
}

func writePairs(path, header string, groups map[string][]string) error {
	f, err := os.Create(path)
	if err != nil {
		return err
	}
	w := bufio.NewWriter(f)
	fmt.Fprintln(w, header)
	for key, values := range groups {
		for _, value := range values {
			_, _ = w.WriteString(key + "," + value + "\n") // Flush repeats an error
		}
	}
	return errors.Join(w.Flush(), f.Close())
}

func (l *reachLoad) check(s reachSystem, url string) error {
	got, err := s.call(url)
	if err == nil && got != l.want[url] {
		err = fmt.Errorf("the reach of %s is %s, not %s", url, l.want[url], got)
	}
	return err
}

func contenders(systems []reachSystem, sample func(reachSystem) sampler) (all []contender) {
	for _, s := range systems {
		all = append(all, contender{s.name, sample(s)})
	}
	return all
}

func (l *reachLoad) measure(ctx context.Context, r *run, passes int, systems ...reachSystem) error {
	if err := l.check(systems[0], l.urls[0]); err != nil { // waits for the system to start
		return err
	}
	err := r.inTurns(ctx, figure{"one call at a time, latency", seconds}, rounds{warmUps: 10, repeats: 15}, contenders(systems, func(s reachSystem) sampler {
		next := 0
		return timed(func() error {
			next++
			return l.check(s, l.urls[next%len(l.urls)])
		})
	})...)
	if err != nil {
		return err
	}
	pass := figure{fmt.Sprintf("a pass by %d callers, time", reachCallers), seconds}
	return r.inTurns(ctx, pass, rounds{repeats: passes}, contenders(systems, func(s reachSystem) sampler {
		return timed(func() error { return l.pass(r, s) })
	})...)
}

// pass calls each URL once, and records the CPU time of that.
func (l *reachLoad) pass(r *run, s reachSystem) error {
	cpu, err := cpuDuring(os.Getpid(), func() error { // every system is this process or its children
		var callers errgroup.Group
		callers.SetLimit(reachCallers)
		for _, url := range l.urls {
			callers.Go(func() error { return l.check(s, url) })
		}
		return callers.Wait()
	})
	if err == nil {
		r.record(figure{"a pass, CPU time", seconds}, s.name, cpu)
	}
	return err
}
