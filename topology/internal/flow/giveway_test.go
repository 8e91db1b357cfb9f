package flow

import (
	"os"
	"runtime"
	"sync/atomic"
	"testing"
	"time"
)

func TestGivingWayLetsInWhatTheNetworkHasBrought(t *testing.T) {
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(1))
	r, w, err := os.Pipe()
	if err != nil {
		t.Fatal(err)
	}
	defer r.Close()
	defer w.Close()
	var read atomic.Int64
	go func() {
		for _, err := r.Read([]byte{0}); err == nil; _, err = r.Read([]byte{0}) {
			read.Add(1)
		}
	}()
	for sent := range int64(20) {
		if _, err := w.Write([]byte{0}); err != nil {
			t.Fatal(err)
		}
		over := turn{ends: time.Now().Add(-time.Second)}
		over.giveWayIfOver()
		for range 100 { // the reader may be next in line, but yielding would not have woken it
			runtime.Gosched()
		}
		if got := read.Load(); got != sent+1 {
			t.Fatalf("%d of %d bytes have been read", got, sent+1)
		}
	}
}
