package storm

import (
	"context"
	"errors"
	"fmt"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/inari/inari/topology"
	"github.com/inari/inari/topology/internal/randomgraph"
)

// A synctest bubble fails if a goroutine is left blocked at its end, and a fake call
// returns only when all its tuples are acked: these tests also show that state is freed.

type (
	text    = topology.Stream[string]
	textOut = topology.Emitter[string]
	intOut  = topology.Emitter[int]
)

const endless = "9000000000000"

func build(t testing.TB, wire func(args text) text) *topology.Topology {
	t.Helper()
	top, err := topology.New("f", wire)
	if err != nil {
		t.Fatal(err)
	}
	return top
}

func upTo(args text, emitted *atomic.Int64) topology.Stream[int] {
	return topology.Each("up-to", 1, args.Shuffle(), func(_ context.Context, s string, out *intOut) error {
		n, err := strconv.Atoi(s)
		for i := 0; i < n && err == nil; i++ {
			emitted.Add(1)
			err = out.Emit(n)
		}
		return err
	})
}

// count gives the number of tuples as the result, having passed each to see.
func count[T any](in topology.Input[T], see func(context.Context, T) error) text {
	return topology.Batch("count", 2, in,
		func(ctx context.Context, n *int, v T, _ *textOut) error { *n++; return see(ctx, v) },
		func(_ context.Context, n *int, out *textOut) error { return out.Emit(strconv.Itoa(*n)) })
}

func ignore[T any](context.Context, T) error { return nil }

func TestRandomGraphsAgreeWithPlainLoopsUnderConcurrentCalls(t *testing.T) {
	for seed := range uint64(12) {
		top, want, err := randomgraph.New("f", seed)
		if err != nil {
			t.Fatalf("seed %d: %v", seed, err)
		}
		synctest.Test(t, func(t *testing.T) {
			f := startFake(t, top, time.Minute)
			var calls sync.WaitGroup
			for _, arg := range []uint64{0, 1, 513, 2000} {
				calls.Go(func() { f.want(fmt.Sprint(arg), want(arg)) })
			}
			calls.Wait()
		})
	}
}

func TestAFailureEndsItsCallInEveryTaskAtOnce(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		f := startFake(t, build(t, func(args text) text {
			return count(upTo(args, new(atomic.Int64)).ByCall(), func(_ context.Context, n int) error {
				if strconv.Itoa(n) == endless {
					return errors.New("no such user")
				}
				return nil
			})
		}), time.Minute)
		start := time.Now()
		var other sync.WaitGroup
		other.Go(func() { f.want("20000", "20000") })
		f.want(endless, `failed: stage "count": no such user`)
		other.Wait()
		if waited := time.Since(start); waited > 0 {
			t.Errorf("a task kept the call for %v", waited)
		}
	})
}

func TestAStalledCallHoldsBackItsOwnSourceAndThenTimesOut(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var emitted atomic.Int64
		release := make(chan struct{})
		defer close(release)
		f := startFake(t, build(t, func(args text) text {
			return count(upTo(args, &emitted).Global(), func(_ context.Context, n int) error {
				if strconv.Itoa(n) == endless {
					<-release // deaf to its context
				}
				return nil
			})
		}), time.Minute)
		start := time.Now()
		var stalled sync.WaitGroup
		stalled.Go(func() { f.want(endless, "failed: Timed Out") })
		synctest.Wait()
		if n := emitted.Load(); n == 0 || n > 10_000 {
			t.Errorf("the source ran %d tuples ahead of a stalled stage", n)
		}
		f.want("30000", "30000")
		stalled.Wait()
		if waited := time.Since(start); waited != time.Minute {
			t.Errorf("the call ended after %v; want a minute", waited)
		}
	})
}

func TestALostBatchNeverGivesAPartialAnswer(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		f := startFake(t, build(t, func(args text) text { return count(upTo(args, new(atomic.Int64)).Global(), ignore) }), time.Minute)
		batches := 0
		f.drop = func(e envelope) bool {
			if e.kind == batch {
				batches++
			}
			return e.kind == batch && batches == 2
		}
		f.want("4000", "failed: Timed Out")
		f.want("4000", "4000")
	})
}

func TestLargeBatchesAreSplitAndAHugeTupleIsRefused(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		f := startFake(t, build(t, func(args text) text {
			blobs := topology.Each("blobs", 1, args.Shuffle(), func(_ context.Context, s string, out *textOut) error {
				if s == "huge" {
					return out.Emit(strings.Repeat("x", maxBatch))
				}
				blob := strings.Repeat("x", splitBatch/2)
				return out.Emit(blob, blob, blob)
			})
			return count(blobs.Global(), ignore)
		}), time.Minute)
		f.drop = func(e envelope) bool { return len(e.body) > splitBatch }
		f.want("large", "3")
		if got := f.call("huge"); !strings.HasSuffix(got, "the limit on Storm is 16777216") {
			t.Errorf("a huge tuple gave %q", got)
		}
	})
}

func TestAResultThatIsNotTextFailsRatherThanChange(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		f := startFake(t, build(t, func(args text) text {
			return topology.Each("cut", 1, args.Shuffle(), func(_ context.Context, s string, out *textOut) error { return out.Emit(s[:1]) })
		}), time.Minute)
		f.want("e", "e")
		if got := f.call("é"); !strings.HasPrefix(got, "failed") {
			t.Errorf("half a letter gave %q", got)
		}
	})
}
