package duck

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"os"
	"runtime"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/inari/inari/internal/engine"
	"github.com/inari/inari/internal/engine/enginetest"
)

// interfere runs a statement that does not end by itself, and calls f once it is at work.
func interfere(t *testing.T, e engine.Engine, sql string, f func(cancel func())) error {
	ctx, cancel := context.WithTimeout(t.Context(), 2*time.Minute)
	defer cancel()
	var once sync.Once
	_, err := enginetest.Drain(e.Execute(ctx, engine.Statement{SQL: sql, Progress: func(float64) { once.Do(func() { f(cancel) }) }}))
	return err
}

func wantDeath(t *testing.T, err error, cause string) {
	t.Helper()
	if !engine.Died.Has(err) || !strings.Contains(err.Error(), cause) {
		t.Errorf("got %v, want ENGINE_DIED with %q", err, cause)
	}
}

func TestCancellingStopsTheWork(t *testing.T) {
	t.Parallel()
	e := launch(t, Config{})
	if err := interfere(t, e, enginetest.Endless, func(cancel func()) { cancel() }); !errors.Is(err, context.Canceled) {
		t.Fatal(err)
	}
	// These fall before, between and after the steps of a statement's start.
	for i := range 100 {
		rows := start(t, e, engine.Statement{SQL: enginetest.Endless})
		time.Sleep(time.Duration(i) * 10 * time.Microsecond)
		rows.Close()
	}
	enginetest.AwaitRest(t, e.PID())
	values(t, e, "SELECT 1")
}

func TestAnUnreadResultHoldsTheEngineBack(t *testing.T) {
	t.Parallel()
	e := launch(t, Config{})
	rows := start(t, e, engine.Statement{SQL: enginetest.Range(1e15)})
	enginetest.AwaitRest(t, e.PID())
	for n := int64(0); n < 5_000_000; {
		batch, err := rows.Next()
		check(t, err)
		n += batch.NumRows()
		batch.Release()
	}
}

func TestAStatementDeafToCancellingEndsItsEngine(t *testing.T) {
	t.Parallel()
	launcher := newLauncher(t, Config{})
	launcher.cancelGrace = 100 * time.Millisecond
	e := launchWith(t, launcher)
	const oneLongCall = "SELECT jaro_similarity(repeat('a', 2000000 + range), repeat('b', 2000000)) FROM range(1)"
	before := enginetest.CPU(t, e.PID())
	rows := start(t, e, engine.Statement{SQL: oneLongCall})
	enginetest.Eventually(t, "the call is under way", func() bool { return enginetest.CPU(t, e.PID())-before > 500*time.Millisecond })
	rows.Close()
	enginetest.Eventually(t, "the engine has ended", func() bool { return e.Err() != nil })
	wantDeath(t, e.Err(), "a cancelled statement was still at work")
}

func TestAFrozenEngineIsEnded(t *testing.T) {
	t.Parallel()
	launcher := newLauncher(t, Config{})
	launcher.silenceLimit = time.Second
	e := launchWith(t, launcher)
	err := interfere(t, e, enginetest.Endless, func(func()) { check(t, syscall.Kill(e.PID(), syscall.SIGSTOP)) })
	wantDeath(t, err, "it stopped answering")
	if enginetest.Alive(e.PID()) {
		t.Error("its process is still there")
	}
}

func TestACrashGivesItsSignal(t *testing.T) {
	e := launch(t, Config{})
	err := interfere(t, e, enginetest.Endless, func(func()) { check(t, syscall.Kill(e.PID(), syscall.SIGABRT)) })
	wantDeath(t, err, "SIGABRT")
	if len(err.Error()) > 500 {
		t.Errorf("the cause is buried: %v", err)
	}
}

func TestSignalsToDrainAreLeftToTheGateway(t *testing.T) {
	e := launch(t, Config{})
	rows := start(t, e, engine.Statement{SQL: enginetest.Range(5_000_000)})
	check(t, syscall.Kill(e.PID(), syscall.SIGTERM))
	check(t, syscall.Kill(e.PID(), syscall.SIGINT))
	if n, err := enginetest.Drain(rows, nil); n != 5_000_000 || err != nil {
		t.Errorf("got %d rows, %v", n, err)
	}
}

func openFiles() int {
	entries, _ := os.ReadDir("/proc/self/fd")
	return len(entries)
}

func TestNoCallHearsOfAnEarlierOneOnItsSocket(t *testing.T) {
	launcher := newLauncher(t, Config{})
	launchWith(t, launcher).Close()
	before := openFiles()
	e := launchWith(t, launcher)
	var callers errgroup.Group
	for seed := range uint64(4) {
		callers.Go(func() error {
			r := rand.New(rand.NewPCG(seed, 0))
			for range 150 {
				want := r.Int64N(5000)
				sql := []string{enginetest.Range(want), enginetest.Range(want), enginetest.Range(want), "SELECT error('no')"}[r.IntN(4)]
				// Many are cancelled just before or after their end.
				ctx, cancel := context.WithTimeout(t.Context(), time.Duration(r.ExpFloat64()*float64(20*time.Millisecond)))
				got, err := enginetest.Drain(e.Execute(ctx, engine.Statement{SQL: sql}))
				if ctx.Err() == nil && (err != nil) != strings.Contains(sql, "error") || err == nil && got != want {
					cancel()
					return fmt.Errorf("%s: got %d rows, %w", sql, got, err)
				}
				cancel()
			}
			return nil
		})
	}
	check(t, callers.Wait())

	values(t, e, "SELECT 1")
	spare := e.(*client).spare.Load()
	if values(t, e, "SELECT 2"); spare == nil || spare != e.(*client).spare.Load() {
		t.Error("the socket was not used again")
	}
	e.Close()
	enginetest.Eventually(t, "its sockets are closed", func() bool { return openFiles() <= before })
	runtime.KeepAlive(e) // or a finalizer would close them
}

func TestAnAbandonedLaunchLeavesNothing(t *testing.T) {
	root := t.TempDir()
	launcher := newLauncher(t, Config{TempDir: root})
	launchWith(t, launcher).Close()
	before, gone := openFiles(), errors.New("the client left")
	for _, patience := range []time.Duration{0, time.Millisecond, 10 * time.Millisecond, 40 * time.Millisecond} {
		ctx, cancel := context.WithTimeoutCause(t.Context(), patience, gone)
		if e, err := launcher.Launch(ctx); err == nil {
			e.Close()
		} else if !errors.Is(err, gone) {
			t.Errorf("after %v: got %v", patience, err)
		}
		cancel()
	}
	if dirs := tempDirs(root); dirs != nil {
		t.Errorf("left behind: %q", dirs)
	}
	enginetest.Eventually(t, "its files are closed", func() bool { return openFiles() <= before })
}
