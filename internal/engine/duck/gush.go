package duck

import (
	"sync"
	"time"
)

// DuckDB computes a streamed result one batch for each fetch, and the fetching thread spins until a worker has it.
// While batches come as fast as they are taken, workers only burn the cores that the gateway and the client need.
const (
	// A statement gushes once gushBatches have come within gushWithin, and until one takes dryAfter.
	gushBatches = 16
	gushWithin  = 32 * time.Millisecond
	dryAfter    = 50 * time.Millisecond
	// fewThreads is the most at which that waste matters.
	fewThreads = 4
)

// gush follows one statement's batches.
type gush struct {
	change func(n int64) // hears +1 as it starts to gush, and -1 as it stops

	mu      sync.Mutex
	dry     *time.Timer // is set while it gushes
	since   time.Time
	batches int
}

func (g *gush) batch(now time.Time) {
	g.mu.Lock()
	defer g.mu.Unlock()
	if g.dry != nil {
		g.dry.Reset(dryAfter)
		return
	}
	if now.Sub(g.since) > gushWithin {
		g.since, g.batches = now, 0
	}
	if g.batches++; g.batches == gushBatches {
		g.change(+1)
		g.dry = time.AfterFunc(dryAfter, g.stop)
	}
}

func (g *gush) stop() {
	g.mu.Lock()
	defer g.mu.Unlock()
	if g.dry != nil {
		g.dry.Stop()
		g.dry = nil
		g.change(-1)
	}
}
