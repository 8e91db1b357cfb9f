package topology_test

import (
	"context"
	"fmt"
	"strconv"
	"strings"
	"sync"
	"testing"

	"go.uber.org/goleak"

	"github.com/inari/inari/topology"
	"github.com/inari/inari/topology/internal/randomgraph"
)

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

type (
	text    = topology.Stream[string]
	numbers = topology.Stream[int]
	textOut = topology.Emitter[string]
	intOut  = topology.Emitter[int]
)

func build(t testing.TB, wire func(args text) text) *topology.Topology {
	t.Helper()
	top, err := topology.New("f", wire)
	if err != nil {
		t.Fatal(err)
	}
	return top
}

func wantResult(t testing.TB, top *topology.Topology, args, want string) {
	t.Helper()
	if got, err := top.Call(t.Context(), args); got != want || err != nil {
		t.Errorf("Call(%q) = %q, %v; want %q", args, got, err, want)
	}
}

func pass[T any](_ context.Context, v T, out *topology.Emitter[T]) error { return out.Emit(v) }

// upTo emits the numbers from 0 up to the argument.
func upTo(args text) numbers {
	return topology.Each("up-to", 1, args.Shuffle(), func(_ context.Context, s string, out *intOut) error {
		n, err := strconv.Atoi(s)
		for i := 0; i < n && err == nil; i++ {
			err = out.Emit(i)
		}
		return err
	})
}

// count gives the number of tuples as the result.
func count[T any](in topology.Input[T]) text {
	return topology.Batch("count", 3, in,
		func(_ context.Context, n *int, _ T, _ *textOut) error { *n++; return nil },
		func(_ context.Context, n *int, out *textOut) error { return out.Emit(strconv.Itoa(*n)) })
}

func TestRandomGraphsAgreeWithPlainLoopsUnderConcurrentCalls(t *testing.T) {
	for seed := range uint64(60) {
		top, want, err := randomgraph.New("f", seed)
		if err != nil {
			t.Fatalf("seed %d: %v", seed, err)
		}
		var calls sync.WaitGroup
		for _, arg := range []uint64{0, 1, 2, 17, 1024, 1025, 3000} {
			calls.Go(func() {
				if got, err := top.Call(t.Context(), fmt.Sprint(arg)); err != nil || got != want(arg) {
					t.Errorf("seed %d, argument %d: got %q, %v; want %q", seed, arg, got, err, want(arg))
				}
			})
		}
		calls.Wait()
	}
}

func TestTheArgumentCanBeTheResult(t *testing.T) {
	top := build(t, func(args text) text { return args })
	wantResult(t, top, "", "")
	wantResult(t, top, "né\x00\xff", "né\x00\xff")
}

func TestACallWaitsForAStageThatRunsForItsEffects(t *testing.T) {
	var mu sync.Mutex
	seen := 0
	top := build(t, func(args text) text {
		topology.Each("audit", 3, upTo(args).Shuffle(), func(context.Context, int, *topology.Emitter[struct{}]) error {
			mu.Lock()
			defer mu.Unlock()
			seen++
			return nil
		})
		return args
	})
	wantResult(t, top, "3000", "3000")
	if seen != 3000 {
		t.Errorf("the call returned after %d of 3000 effects", seen)
	}
}

func TestTuplesCostNoAllocation(t *testing.T) {
	type key struct {
		name string
		n    int
	}
	top := build(t, func(args text) text {
		in := topology.Fields(upTo(args), func(n int) key { return key{"a", n} })
		return count(topology.Each("pass", 4, in, pass[int]).ByCall())
	})
	const tuples = 200_000
	allocs := testing.AllocsPerRun(3, func() { wantResult(t, top, strconv.Itoa(tuples), strconv.Itoa(tuples)) })
	if allocs > tuples/10 {
		t.Errorf("%v allocations for %d tuples", allocs, tuples)
	}
}

func TestWiringFaultsAreRefusedByName(t *testing.T) {
	var foreign text
	build(t, func(args text) text { foreign = args; return args })
	stage := func(name string, tasks int, in topology.Input[string]) text {
		return topology.Each(name, tasks, in, pass[string])
	}
	for want, wire := range map[string]func(args text) text{
		`stage "a": it has 0 tasks`:                    func(args text) text { return stage("a", 0, args.Shuffle()) },
		`stage "a": it has 1025 tasks`:                 func(args text) text { return stage("a", 1025, args.Shuffle()) },
		`stage "a b": a name is`:                       func(args text) text { return stage("a b", 1, args.Shuffle()) },
		`stage "__acker": a name is`:                   func(args text) text { return stage("__acker", 1, args.Shuffle()) },
		`stage "a": another stage has the same name`:   func(args text) text { return stage("a", 1, stage("a", 1, args.All()).All()) },
		`stage "lost": nothing reads its output`:       func(args text) text { stage("lost", 1, args.All()); return args },
		`stage "a": its function is nil`:               func(args text) text { return topology.Each[string, string]("a", 1, args.All(), nil) },
		`stage "a": the function given to Custom`:      func(args text) text { return stage("a", 1, args.Custom(nil)) },
		`stage "a": the function given to Select`:      func(args text) text { return stage("a", 1, topology.Select[string, string](args, nil).All()) },
		`stage "a": the key function`:                  func(args text) text { return stage("a", 1, topology.Fields[string, int](args, nil)) },
		`stage "a": it reads the argument with Direct`: func(args text) text { return stage("a", 1, args.Direct()) },
		`stage "count": it gives the result, but would finish on each of its 3 tasks`: func(args text) text {
			return count(args.Shuffle())
		},
		`stage "a": cannot group by a key of type [1]*string: *string is not`: func(args text) text {
			return stage("a", 1, topology.Fields(args, func(s string) [1]*string { return [1]*string{&s} }))
		},
		`stage "a": "b" reads it with Direct and "b" without`: func(args text) text {
			a := stage("a", 1, args.All())
			return stage("b", 1, topology.Merge(a.Direct(), a.All()))
		},
		`stage "a": one of its inputs does not come from this topology`: func(args text) text {
			return stage("a", 1, topology.Merge(args.All(), foreign.All()))
		},
		`stage "b": one of its inputs does not come from this topology`: func(args text) text {
			return stage("b", 1, topology.Merge(args.All(), topology.Input[string]{}))
		},
		`the result does not come from this topology`: func(text) text { return stage("a", 1, foreign.All()) },
		`the function given to New is nil`:            nil,
	} {
		if _, err := topology.New("f", wire); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got error %v\nwant %s", err, want)
		}
	}
	if _, err := topology.New("", func(args text) text { return args }); err == nil {
		t.Error("a function with no name was accepted")
	}
}
