package function

import (
	"slices"
	"time"
)

// LatencyBounds are the upper bounds of Totals.Latencies.
var LatencyBounds = [...]time.Duration{
	100 * time.Microsecond, 500 * time.Microsecond, time.Millisecond, 5 * time.Millisecond, 25 * time.Millisecond,
	100 * time.Millisecond, 500 * time.Millisecond, 2500 * time.Millisecond, 10 * time.Second, time.Minute,
}

// Totals is a node's share of all functions together. Its counts of calls that have ended never fall.
type Totals struct {
	Functions, Queued, Unanswered int
	Succeeded, Failed, Refused    uint64
	// Latencies counts the successful calls by the first bound that they were within, and last the rest.
	Latencies  [len(LatencyBounds) + 1]uint64
	LatencySum time.Duration
}

// Totals costs far less than Stats.
func (b *Broker) Totals() Totals {
	b.mu.Lock()
	defer b.mu.Unlock()
	t := b.totals
	t.Functions = b.served
	for _, f := range b.functions {
		t.Queued += f.queued
		t.Unanswered += len(f.calls)
	}
	return t
}

func (t *Totals) record(latency time.Duration, failed bool) {
	if failed {
		t.Failed++
		return
	}
	bucket, _ := slices.BinarySearch(LatencyBounds[:], latency)
	t.Succeeded++
	t.Latencies[bucket]++
	t.LatencySum += latency
}
