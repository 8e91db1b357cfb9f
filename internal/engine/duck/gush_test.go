package duck

import (
	"testing"
	"testing/synctest"
	"time"
)

func TestOnlyARunOfQuickBatchesGushes(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		changes := make(chan int64, 10)
		g := gush{change: func(n int64) { changes <- n }}
		flow := func(batches int, apart time.Duration, want ...int64) {
			t.Helper()
			for range batches {
				g.batch(time.Now())
				time.Sleep(apart)
			}
			synctest.Wait()
			if len(changes) != len(want) || len(want) > 0 && <-changes != want[0] {
				t.Fatalf("%d batches, %v apart: want %v", batches, apart, want)
			}
		}
		flow(100, 5*time.Millisecond)
		flow(100, time.Millisecond, +1)
		flow(1, 2*dryAfter, -1)
		flow(gushBatches, 0, +1)
		g.stop()
		flow(1, time.Hour, -1)
	})
}
