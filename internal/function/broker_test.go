package function

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/google/go-cmp/cmp"
	"go.uber.org/goleak"
)

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

// withBroker runs test on a fake clock, then checks that the broker has kept nothing.
func withBroker(t *testing.T, c Config, test func(*testing.T, *Broker)) {
	t.Helper()
	synctest.Test(t, func(t *testing.T) {
		b := NewBroker(c)
		defer closeEmpty(t, b)
		test(t, b)
	})
}

func closeEmpty(t *testing.T, b *Broker) {
	b.Close()
	if b.bytes != 0 || len(b.bytesOf) != 0 || len(b.fetched) != 0 || len(b.functions) != b.served {
		t.Errorf("left over: %d bytes, callers %v, %d ids, %d functions of which %d served",
			b.bytes, b.bytesOf, len(b.fetched), len(b.functions), b.served)
	}
	for _, f := range b.functions {
		if len(f.calls) != 0 || f.queued != 0 || len(f.queuedBy) != 0 || f.serving != 0 {
			t.Errorf("left over: %+v", f)
		}
	}
}

type outcome struct {
	*Call
	mu      sync.Mutex
	answers int
	result  string
	err     *Error
	took    time.Duration
}

func (o *outcome) unanswered() bool {
	o.mu.Lock()
	defer o.mu.Unlock()
	return o.answers == 0
}

func try(b *Broker, r Request) (*outcome, *Error) {
	o, began := new(outcome), time.Now()
	var err *Error
	o.Call, err = b.Start(r, func(result string, err *Error) {
		o.mu.Lock()
		defer o.mu.Unlock()
		o.answers++
		o.result, o.err, o.took = result, err, time.Since(began)
	})
	return o, err
}

func start(t *testing.T, b *Broker, r Request) *outcome {
	t.Helper()
	o, err := try(b, r)
	if err != nil {
		t.Fatal(err)
	}
	return o
}

func (o *outcome) wantResult(t *testing.T, want string) {
	t.Helper()
	synctest.Wait()
	if o.answers != 1 || o.err != nil || o.result != want {
		t.Errorf("got %d answers, the last %q, %v; want %q", o.answers, o.result, o.err, want)
	}
}

func (o *outcome) wantError(t *testing.T, kind Kind, delivered bool, after time.Duration) {
	t.Helper()
	synctest.Wait()
	if o.answers != 1 || o.err == nil || o.err.Kind != kind || o.err.Delivered != delivered || o.took != after {
		t.Errorf("got %d answers, the last %#v after %v; want kind %d, delivered %t, after %v",
			o.answers, o.err, o.took, kind, delivered, after)
	}
}

func wantKind(t *testing.T, err error, kind Kind) {
	t.Helper()
	if e, _ := errors.AsType[*Error](err); e == nil || e.Kind != kind {
		t.Errorf("got %#v, want kind %d", err, kind)
	}
}

// recorder is a pushed worker that answers only when told to. Ticket n is args[n-1].
type recorder struct {
	*Worker
	args      []string
	deadlines []time.Time
	cancelled []uint64
	answered  int // kept by the tests that answer in order
}

func (r *recorder) Deliver(_ uint64, args string, deadline time.Time) {
	r.args, r.deadlines = append(r.args, args), append(r.deadlines, deadline)
}

// seen is args, for a test in which timers deliver: synctest.Wait orders only what they did before it.
func (r *recorder) seen() []string {
	r.broker.mu.Lock()
	defer r.broker.mu.Unlock()
	return r.args
}

func (r *recorder) Cancel(ticket uint64) { r.cancelled = append(r.cancelled, ticket) }

func attach(t *testing.T, b *Broker, name string, credit int) *recorder {
	t.Helper()
	r := new(recorder)
	var err *Error
	if r.Worker, err = b.Attach(Attachment{Function: name, Credit: credit}, r); err != nil {
		t.Fatal(err)
	}
	return r
}

func fetch(t *testing.T, b *Broker, name string) Fetched {
	t.Helper()
	f, err := b.Fetch(Party{}, name, "spout", 0)
	if err != nil {
		t.Fatal(err)
	}
	return f
}

func answer(t *testing.T, b *Broker, id, result string) {
	t.Helper()
	if err := b.Answer(t.Context(), Outcome{ID: id, Result: result}); err != nil {
		t.Fatal(err)
	}
}

func TestFetchedCallIsDeliveredOnceAndAnsweredOnce(t *testing.T) {
	withBroker(t, Config{}, func(t *testing.T, b *Broker) {
		call := start(t, b, Request{Function: "f", Args: "a"})
		got := fetch(t, b, "f")
		if got.Args != "a" || len(got.ID) < 26 {
			t.Fatalf("fetched %+v", got)
		}
		if again := fetch(t, b, "f"); again != (Fetched{}) {
			t.Errorf("fetched again: %+v", again)
		}
		answer(t, b, "1", "guessed")
		answer(t, b, got.ID, "first")
		answer(t, b, got.ID, "second")
		call.wantResult(t, "first")
	})
}

func TestExpiredCallLeavesTheQueueOnTime(t *testing.T) {
	withBroker(t, Config{Timeout: 25 * time.Second}, func(t *testing.T, b *Broker) {
		full := attach(t, b, "f", 1)
		running := start(t, b, Request{Function: "f", Timeout: time.Hour})
		queued := start(t, b, Request{Function: "f"})
		hurried := start(t, b, Request{Function: "f", Timeout: time.Second})
		time.Sleep(time.Minute)
		running.wantError(t, Timeout, true, 25*time.Second)
		queued.wantError(t, Timeout, false, 25*time.Second)
		hurried.wantError(t, Timeout, false, time.Second)
		if !slices.Equal(full.cancelled, []uint64{1}) {
			t.Errorf("worker was told to cancel %v", full.cancelled)
		}
		if late := attach(t, b, "f", 9); len(late.args) > 0 || b.Stats()[0].Queued > 0 {
			t.Errorf("a late worker got %q, and the stats are %+v", late.args, b.Stats())
		}
	})
}

func TestCallsWaitBrieflyForAWorker(t *testing.T) {
	config := Config{NoWorkerWait: 3 * time.Second}
	t.Run("never served", func(t *testing.T) {
		withBroker(t, config, func(t *testing.T, b *Broker) {
			call := start(t, b, Request{Function: "typo"})
			time.Sleep(time.Minute)
			call.wantError(t, NoWorker, false, 3*time.Second)
			if stats := b.Stats(); len(stats) > 0 {
				t.Errorf("the name is remembered: %+v", stats)
			}
		})
	})
	t.Run("counted from when the last worker left", func(t *testing.T) {
		withBroker(t, config, func(t *testing.T, b *Broker) {
			w := attach(t, b, "f", 1)
			running, queued := start(t, b, Request{Function: "f"}), start(t, b, Request{Function: "f"})
			time.Sleep(20 * time.Second)
			w.Close()
			running.wantError(t, WorkerLost, true, 20*time.Second)
			time.Sleep(time.Minute)
			queued.wantError(t, NoWorker, false, 23*time.Second)
		})
	})
	t.Run("a spout that is too full to poll is not gone", func(t *testing.T) {
		withBroker(t, config, func(t *testing.T, b *Broker) {
			start(t, b, Request{Function: "f"})
			second := start(t, b, Request{Function: "f"})
			first := fetch(t, b, "f")
			time.Sleep(time.Minute)
			answer(t, b, first.ID, "")
			time.Sleep(time.Second)
			answer(t, b, fetch(t, b, "f").ID, "served")
			second.wantResult(t, "served")
		})
	})
}

func TestCallerWhoLeavesWithdrawsTheCall(t *testing.T) {
	withBroker(t, Config{}, func(t *testing.T, b *Broker) {
		w := attach(t, b, "f", 1)
		ctx, cancel := context.WithCancel(t.Context())
		for _, args := range []string{"running", "queued"} {
			go func() {
				if _, err := b.Execute(ctx, Request{Function: "f", Args: args}); !errors.Is(err, context.Canceled) {
					t.Errorf("%s: got %v", args, err)
				}
			}()
			synctest.Wait()
		}
		start(t, b, Request{Function: "f", Args: "next"})
		cancel()
		synctest.Wait()
		if len(w.args) != 1 || !slices.Equal(w.cancelled, []uint64{1}) {
			t.Errorf("before it gave its credit back the worker got %q and cancels %v", w.args, w.cancelled)
		}
		w.Answer(1, "too late", nil)
		if want := []string{"running", "next"}; !slices.Equal(w.args, want) {
			t.Errorf("worker got %q, want %q", w.args, want)
		}
	})
}

func TestCallersTakeTurnsAndShareTheQueue(t *testing.T) {
	withBroker(t, Config{MaxQueued: 8}, func(t *testing.T, b *Broker) {
		for _, caller := range []string{"a", "b", "c"} {
			for i := 1; ; i++ {
				if _, err := try(b, Request{Function: "f", Caller: caller, Args: fmt.Sprint(caller, i)}); err != nil {
					wantKind(t, err, Busy)
					break
				}
			}
		}
		got := strings.Join(attach(t, b, "f", 100).args, " ")
		if want := "a1 b1 c1 a2 b2 a3 a4"; got != want {
			t.Errorf("served %s, want %s", got, want)
		}
	})
}

func TestOneCallerCannotFillMemoryOrTheListOfNames(t *testing.T) {
	withBroker(t, Config{MaxBytes: 100 * callOverhead, MaxFunctions: 1}, func(t *testing.T, b *Broker) {
		admitted := 0
		for i := range 100 {
			if _, err := try(b, Request{Function: fmt.Sprint(i), Caller: "flood", Args: strings.Repeat("x", callOverhead)}); err == nil {
				admitted++
			}
		}
		if admitted != 25 {
			t.Errorf("admitted %d calls, want 25, which fill half", admitted)
		}
		w := attach(t, b, "f", 1)
		call := start(t, b, Request{Function: "f", Caller: "other"})
		w.Answer(1, "ok", nil)
		call.wantResult(t, "ok")

		_, err := b.Fetch(Party{}, "g", "spout", 0)
		wantKind(t, err, Busy)
		w.Close()
		time.Sleep(time.Minute)
		fetch(t, b, "g")
	})
}

func TestSizeAndNameLimits(t *testing.T) {
	withBroker(t, Config{}, func(t *testing.T, b *Broker) {
		for _, name := range []string{"", "a\x1b[2J", "\xff", strings.Repeat("n", MaxName+1)} {
			_, err := try(b, Request{Function: name})
			wantKind(t, err, Invalid)
			_, err = b.Attach(Attachment{Function: name, Credit: 1}, nil)
			wantKind(t, err, Invalid)
		}
		for _, a := range []Attachment{{Function: "f", Credit: MaxCredit + 1}, {Function: "f", Credit: 1, Worker: strings.Repeat("w", maxWorkerID+1)}, {Function: "f", Credit: 1, Worker: "\xff"}} {
			_, err := b.Attach(a, nil)
			wantKind(t, err, Invalid)
		}
		largest := strings.Repeat("x", MaxSize)
		_, err := try(b, Request{Function: "f", Args: largest + "x"})
		wantKind(t, err, Invalid)
		call := start(t, b, Request{Function: "f", Args: largest})
		answer(t, b, fetch(t, b, "f").ID, largest+"x")
		call.wantError(t, Failed, true, 0)
	})
}

func TestCloseAnswersEveryone(t *testing.T) {
	withBroker(t, Config{}, func(t *testing.T, b *Broker) {
		stopped := false
		publish(t, b, "local", 1, func(ctx context.Context, _ string) (string, error) {
			<-ctx.Done()
			stopped = true
			return "", ctx.Err()
		})
		attach(t, b, "pushed", 1)
		for _, name := range []string{"local", "pushed", "polled"} {
			defer start(t, b, Request{Function: name}).wantError(t, Shutdown, true, 0)
			defer start(t, b, Request{Function: name}).wantError(t, Shutdown, false, 0)
		}
		fetch(t, b, "polled")
		b.Close()
		if !stopped {
			t.Error("Close did not wait for the handler")
		}
		_, err := try(b, Request{Function: "local"})
		wantKind(t, err, Shutdown)
	})
}

func TestCallsGoToTheLeastBusyWorkerAndNotToADrainingOne(t *testing.T) {
	withBroker(t, Config{}, func(t *testing.T, b *Broker) {
		slow, quick := attach(t, b, "f", 9), attach(t, b, "f", 9)
		first := start(t, b, Request{Function: "f", Args: "1", Timeout: time.Minute})
		start(t, b, Request{Function: "f", Args: "2"})
		quick.Answer(1, "", nil)
		start(t, b, Request{Function: "f", Args: "3"})
		slow.Drain(true)
		slow.Answer(1, "drained", nil)
		start(t, b, Request{Function: "f", Args: "4"})
		first.wantResult(t, "drained")
		if !slices.Equal(slow.args, []string{"1"}) || time.Until(slow.deadlines[0]) != time.Minute {
			t.Errorf("the slow worker got %q by %v, the quick one %q", slow.args, slow.deadlines, quick.args)
		}
	})
}

func TestFetchIsHeldOnlyWhileCallsAreArriving(t *testing.T) {
	withBroker(t, Config{}, func(t *testing.T, b *Broker) {
		const hold = 5 * time.Millisecond
		want := func(args string, after time.Duration) {
			t.Helper()
			began := time.Now()
			if got, err := b.Fetch(Party{}, "f", "spout", hold); err != nil || got.Args != args || time.Since(began) != after {
				t.Errorf("got %q, %v after %v; want %q after %v", got.Args, err, time.Since(began), args, after)
			}
		}
		want("", 0)
		start(t, b, Request{Function: "f", Args: "1"})
		want("1", 0)
		time.AfterFunc(time.Millisecond, func() { start(t, b, Request{Function: "f", Args: "2"}) })
		want("2", time.Millisecond)
		want("", hold)
		start(t, b, Request{Function: "f", Args: "3"})
		want("3", 0)
		time.Sleep(time.Second)
		want("", 0)
	})
}

func publish(t *testing.T, b *Broker, name string, concurrency int, h Handler) {
	t.Helper()
	if err := b.Publish(name, concurrency, h); err != nil {
		t.Fatal(err)
	}
}

func slowly(result string) Handler {
	return func(context.Context, string) (string, error) {
		time.Sleep(time.Second)
		return result, nil
	}
}

func TestHandlerIsReplacedAndRemovedWithoutLosingBegunCalls(t *testing.T) {
	withBroker(t, Config{}, func(t *testing.T, b *Broker) {
		publish(t, b, "f", 1, slowly("old"))
		r := Request{Function: "f"}
		first, second, third := start(t, b, r), start(t, b, r), start(t, b, r)
		publish(t, b, "f", 1, slowly("new"))
		b.Unpublish("f")
		time.Sleep(time.Minute)
		first.wantResult(t, "old")
		second.wantResult(t, "new")
		third.wantError(t, NoWorker, false, 0)
	})
}

func TestHandlersAndWorkersCannotShareAName(t *testing.T) {
	withBroker(t, Config{}, func(t *testing.T, b *Broker) {
		publish(t, b, "f", 1, slowly(""))
		_, err := b.Attach(Attachment{Function: "f", Credit: 1}, nil)
		wantKind(t, err, Taken)
		_, err = b.Fetch(Party{}, "f", "spout", 0)
		wantKind(t, err, Taken)

		b.Unpublish("f")
		w := attach(t, b, "f", 1)
		wantKind(t, b.Publish("f", 1, slowly("")), Taken)
		w.Close()
		fetch(t, b, "f")
		wantKind(t, b.Publish("f", 1, slowly("")), Taken)
		time.Sleep(time.Minute)
		publish(t, b, "f", 1, slowly(""))
	})
}

func TestHandlerFailureEndsOneCall(t *testing.T) {
	withBroker(t, Config{}, func(t *testing.T, b *Broker) {
		publish(t, b, "f", 1, func(ctx context.Context, args string) (string, error) {
			switch args {
			case "panic":
				panic("on purpose")
			case "hang":
				<-ctx.Done()
				return "", ctx.Err()
			}
			return "", errors.New(args)
		})
		for args, kind := range map[string]Kind{"panic": Internal, "hang": Timeout, "no": Failed} {
			ctx, cancel := context.WithTimeout(t.Context(), time.Second)
			_, err := b.Execute(ctx, Request{Function: "f", Args: args})
			cancel()
			wantKind(t, err, kind)
		}
	})
}

func TestStats(t *testing.T) {
	withBroker(t, Config{MaxQueued: 2}, func(t *testing.T, b *Broker) {
		w := attach(t, b, "f", 1)
		for i := range uint64(100) {
			start(t, b, Request{Function: "f"})
			time.Sleep(time.Duration(i+1) * time.Millisecond)
			w.Answer(i+1, "", nil)
		}
		start(t, b, Request{Function: "f"})
		w.Answer(101, "", &Error{Message: "no"})
		time.Sleep(time.Second)
		fetch(t, b, "f")
		for range 3 {
			_, _ = try(b, Request{Function: "f"})
		}
		publish(t, b, "e", 1, slowly(""))
		want := []Stats{{Name: "e", Endpoint: true}, {
			Name: "f", Workers: 2, Queued: 1, Running: 1, Answered: 101, Failed: 1, Refused: 1,
			Rate: 10.1, P50: 50 * time.Millisecond, P99: 99 * time.Millisecond,
		}}
		if diff := cmp.Diff(want, b.Stats()); diff != "" {
			t.Error(diff)
		}
		time.Sleep(time.Minute)
		if s := b.Stats()[1]; s.Rate != 0 || s.Workers != 1 {
			t.Errorf("a minute later: %+v", s)
		}
	})
}

// Whatever callers, workers and the clock do, a call reaches at most one worker and gets
// exactly one answer, its own, unless it was cancelled.
func TestRandomHistories(t *testing.T) {
	for seed := range uint64(50) {
		config := Config{Timeout: 5 * time.Second, NoWorkerWait: time.Second, MaxQueued: 12}
		withBroker(t, config, func(t *testing.T, b *Broker) {
			rng := rand.New(rand.NewPCG(seed, 0))
			var (
				calls     []*outcome
				workers   []*recorder
				fetched   []Fetched
				cancelled = map[*outcome]bool{}
			)
			for range 500 {
				name := fmt.Sprint("f", rng.IntN(2))
				switch op := rng.IntN(20); {
				case op < 8:
					if o, err := try(b, Request{Function: name, Caller: fmt.Sprint(rng.IntN(3)), Args: fmt.Sprint(len(calls))}); err == nil {
						calls = append(calls, o)
					}
				case op == 8:
					time.Sleep(time.Duration(rng.IntN(1500)) * time.Millisecond)
					synctest.Wait()
				case op == 9:
					workers = append(workers, attach(t, b, name, 1+rng.IntN(3)))
				case op == 10:
					fetched = append(fetched, fetch(t, b, name))
				case op == 11 && len(fetched) > 0:
					f := fetched[rng.IntN(len(fetched))]
					answer(t, b, f.ID, f.Args)
				case op == 12 && len(calls) > 0:
					o := calls[rng.IntN(len(calls))]
					o.Cancel()
					cancelled[o] = o.answers == 0
				case len(workers) > 0:
					w := workers[rng.IntN(len(workers))]
					if op == 13 {
						w.Close()
					} else if op == 14 {
						w.Drain(true)
					} else if n := len(w.args); n > 0 {
						i := rng.IntN(n)
						w.Answer(uint64(i+1), w.args[i], nil)
					}
				}
			}
			b.Close()
			deliveries := map[string]int{}
			for _, w := range workers {
				for _, args := range w.args {
					deliveries[args]++
				}
			}
			for _, f := range fetched {
				deliveries[f.Args]++
			}
			for i, o := range calls {
				args := fmt.Sprint(i)
				n := deliveries[args]
				if n > 1 || o.answers > 1 || (o.answers == 0) != cancelled[o] ||
					o.answers == 1 && o.err == nil && o.result != args || o.err != nil && o.err.Delivered != (n == 1) {
					t.Fatalf("seed %d, call %d: %d deliveries, %d answers, %q, %#v", seed, i, n, o.answers, o.result, o.err)
				}
			}
		})
	}
}
