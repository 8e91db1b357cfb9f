package duck

import (
	"context"
	"errors"
	"fmt"
	"os"
	"strings"
	"testing"
	"time"

	"golang.org/x/sync/errgroup"
	"golang.org/x/sys/unix"

	"github.com/inari/inari/internal/engine"
	"github.com/inari/inari/internal/engine/enginetest"
	"github.com/inari/inari/internal/sql/sqlerr"
)

// largeSort sorts about 400 MB.
const largeSort = "SELECT repeat('x', 1000) || range FROM range(400000) ORDER BY hash(range)"

func statusBytes(t *testing.T, e engine.Engine, field string) int64 {
	t.Helper()
	status, err := os.ReadFile(fmt.Sprintf("/proc/%d/status", e.PID()))
	check(t, err)
	return statusField(string(status), field) << 10
}

func TestWorkBeyondTheLimitSpills(t *testing.T) {
	t.Parallel()
	if n, err := run(t, launch(t, Config{}), largeSort); n != 400_000 || err != nil {
		t.Errorf("got %d rows, %v", n, err)
	}
	_, err := run(t, launch(t, Config{MaxTemp: 1 << 20}), largeSort)
	if !sqlerr.OutOfMemory.Has(err) {
		t.Errorf("with no room to spill: got %v", err)
	}
}

func TestWorkThatCannotSpillFailsAlone(t *testing.T) {
	t.Parallel()
	e := launch(t, Config{})
	for _, sql := range []string{
		"SELECT len(list(range)) FROM range(400000000)",
		// DuckDB does not count these: only the hard cap stops them.
		"SELECT len(range(range + 400000000)) FROM range(1)",
		"SELECT length(repeat('x', range + 1500000000)) FROM range(1)",
		// This one fails on the way to Arrow.
		"SELECT s FROM range(2048), (SELECT repeat('x', 1000000) AS s)",
	} {
		if _, err := run(t, e, sql); !sqlerr.OutOfMemory.Has(err) || strings.Contains(err.Error(), "SET ") {
			t.Errorf("%s: got %v", sql, err)
		}
	}
	if n, err := run(t, e, enginetest.Range(1e6)); n != 1e6 || err != nil {
		t.Errorf("afterwards: got %d rows, %v", n, err)
	}
}

func TestAnEngineThatKeepsTooMuchAddressSpaceIsStale(t *testing.T) {
	t.Parallel()
	e := launch(t, Config{})
	check(t, e.SetMemoryLimit(t.Context(), 2<<30))
	values(t, e, "SELECT 1")
	c := e.(*client)
	c.mostUnused = unusedBytes(e.PID()) + 24<<20
	// Parsing this takes hundreds of megabytes, in small pieces that DuckDB does not count.
	values(t, e, "SELECT count(*) FROM (VALUES (1, 1)"+strings.Repeat(", (1::INT + 1::INT, 1::INT + 1::INT)", 10_000)+")")
	enginetest.Eventually(t, "the engine is worn", c.worn)
	if _, err := run(t, e, "SELECT 1"); !errors.Is(err, engine.ErrStale) {
		t.Errorf("got %v", err)
	}
}

func TestTheCapFollowsTheLimit(t *testing.T) {
	t.Parallel()
	e := launch(t, Config{})
	for _, limit := range []int64{8 << 30, engine.MinMemory} {
		check(t, e.SetMemoryLimit(t.Context(), limit))
		var data unix.Rlimit
		check(t, unix.Prlimit(e.PID(), unix.RLIMIT_DATA, nil, &data))
		if beyond := int64(data.Cur) - limit - raceShadow; beyond < capHeadroom || beyond > 2<<30 {
			t.Errorf("the limit is %d and the cap %d", limit, data.Cur)
		}
	}
}

func TestAnIdleEngineGivesItsMemoryBack(t *testing.T) {
	t.Parallel()
	e := launch(t, Config{})
	check(t, e.SetMemoryLimit(t.Context(), 2<<30))
	fresh := statusBytes(t, e, "VmRSS")
	values(t, e, "SELECT count(DISTINCT repeat('x', 1000) || range) FROM range(300000)")
	if grew := statusBytes(t, e, "VmHWM") - fresh; grew < 250<<20 {
		t.Fatalf("the statement took only %d bytes", grew)
	}
	enginetest.Eventually(t, "the memory is back", func() bool { return statusBytes(t, e, "VmRSS") < fresh+64<<20 })
}

// Each statement that runs has a thread, whose stack counts against the cap.
func TestManyOpenStatementsFitUnderTheCap(t *testing.T) {
	t.Parallel()
	e := launch(t, Config{})
	var group errgroup.Group
	for range 100 {
		group.Go(func() error {
			_, err := run(t, e, "SELECT sleep_ms(1000)")
			return err
		})
	}
	check(t, group.Wait())
}

func TestManyUnreadResultsFitUnderTheCap(t *testing.T) {
	t.Parallel()
	e := launch(t, Config{})
	for i := range 40 {
		batch, err := start(t, e, engine.Statement{SQL: "SELECT repeat('x', 500 + range % 2) FROM range(1000000000)"}).Next()
		if err != nil {
			t.Fatalf("result %d: %v", i, err)
		}
		batch.Release()
	}
	enginetest.AwaitRest(t, e.PID())
	values(t, e, "SELECT 1")
}

func TestThreadsChangeUnderARunningStatement(t *testing.T) {
	t.Parallel()
	e := launch(t, Config{})
	// With two branches, a worker thread is as busy as the statement's own.
	sql := "(" + enginetest.Endless + ") UNION ALL (" + strings.Replace(enginetest.Endless, "max", "min", 1) + ")"
	_ = interfere(t, e, sql, func(cancel func()) {
		defer cancel()
		ctx, stop := context.WithTimeout(t.Context(), 30*time.Second)
		defer stop()
		for _, limit := range []int64{engine.MinMemory / 2, 4 * engine.MinMemory} {
			check(t, e.SetMemoryLimit(ctx, limit))
			_, err := enginetest.Drain(e.Execute(ctx, engine.Statement{SQL: "SELECT 1"}))
			check(t, err)
		}
	})
}
