package duck

import (
	"context"
	"fmt"
	"runtime"
	"runtime/debug"
	"sync"
	"sync/atomic"
	"time"

	"github.com/inari/inari/internal/engine"
)

const (
	// initialMemory is an engine's limit until it is given one.
	initialMemory = engine.MinMemory
	// memoryPerThread is about the least with which a thread can sort or join by spilling.
	memoryPerThread = 96 << 20
	// resultBytes is room for the rows that a statement has ready for its reader. DuckDB does not count them.
	resultBytes = 12 << 20
	// trimDelay is how long after its last statement an engine gives its memory back.
	trimDelay = time.Second
)

// governor keeps the process within its memory limit, in two ways: DuckDB spills what
// it counts, and the kernel refuses what it does not count.
type governor struct {
	db      *database
	sandbox sandbox
	rest    *time.Timer  // set going by the last statement to leave
	running atomic.Int64 // statements
	peak    atomic.Int64 // the most that ran at once since the last trim

	mu      sync.Mutex
	limit   int64
	threads int64
	gushing int64 // statements, of those running
}

func newGovernor(db *database) *governor {
	g := &governor{db: db}
	g.rest = time.AfterFunc(trimDelay, func() {
		if g.running.Load() == 0 {
			g.trim()
		}
	})
	g.rest.Stop()
	return g
}

func (g *governor) setLimit(ctx context.Context, limit int64) error {
	g.mu.Lock()
	defer g.mu.Unlock()
	// A request that was given up must not undo the one that came after it.
	if err := ctx.Err(); err != nil {
		return err
	}
	return g.setLimitLocked(limit)
}

// counted is DuckDB's part of a limit. The rest is for what it does not count: vectors in flight, results, the allocator's waste.
func counted(limit int64) int64 { return limit / 4 * 3 }

func (g *governor) threadsLocked(limit int64) int64 {
	threads := max(1, min(counted(limit)/memoryPerThread, int64(runtime.GOMAXPROCS(0))))
	if g.gushing > 0 && g.gushing == g.running.Load() && threads <= fewThreads {
		return 1
	}
	return threads
}

// addGushing counts a statement in or out of those that are better off without workers.
func (g *governor) addGushing(n int64) {
	g.mu.Lock()
	defer g.mu.Unlock()
	g.gushing += n
	g.rethreadLocked()
}

func (g *governor) rethreadLocked() {
	if g.threadsLocked(g.limit) != g.threads {
		_ = g.setLimitLocked(g.limit) // a failure changes nothing
	}
}

func (g *governor) setLimitLocked(limit int64) error {
	statements := []string{fmt.Sprintf("SET memory_limit = '%dB'", counted(limit))}
	threads := g.threadsLocked(limit)
	if threads != g.threads {
		statements = append(statements, fmt.Sprintf("SET threads = %d", threads))
	}
	if err := g.capLocked(max(limit, g.limit), threads); err != nil {
		return err
	}
	// A change half made would leave the gateway unsure of the limit, so it is not interrupted.
	if err := g.db.exec(context.Background(), statements...); err != nil {
		return err
	}
	g.limit, g.threads = limit, threads
	return g.capLocked(limit, 0)
}

// capLocked leaves room for each statement's result and thread, and for workers yet to start.
func (g *governor) capLocked(limit, workers int64) error {
	statements := g.peak.Load()
	return g.sandbox.capMemory(limit+statements*resultBytes, workers+statements)
}

// trim gives free memory back to the system, since the budget counts none for an idle
// engine. DuckDB empties its allocators whenever its limit is set.
func (g *governor) trim() {
	debug.FreeOSMemory()
	g.mu.Lock()
	defer g.mu.Unlock()
	g.peak.Store(g.running.Load())
	_ = g.setLimitLocked(g.limit) // a failure changes nothing
}

// enter counts a statement in, and makes room for it under the cap.
func (g *governor) enter() error {
	n := g.running.Add(1)
	if n == 1 && g.peak.Load() > 0 {
		return nil
	}
	g.mu.Lock()
	defer g.mu.Unlock()
	if g.rethreadLocked(); n <= g.peak.Load() {
		return nil
	}
	g.peak.Store(max(n, g.peak.Load()))
	return g.capLocked(g.limit, 0)
}

func (g *governor) leave() {
	if g.running.Add(-1) == 0 {
		g.rest.Reset(trimDelay)
	}
}
