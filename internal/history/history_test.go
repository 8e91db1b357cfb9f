package history

import (
	"context"
	"errors"
	"log/slog"
	"testing"
	"testing/synctest"
	"time"

	"github.com/inari/inari/internal/session"
)

// slowStore takes a batch each time that it is let.
type slowStore struct {
	Store
	let     chan error
	entries []Entry
	trims   []int
}

func (s *slowStore) AddHistory(_ context.Context, entries []Entry) error {
	err := <-s.let
	if err == nil {
		s.entries = append(s.entries, entries...)
	}
	return err
}

func (s *slowStore) TrimHistory(_ context.Context, before time.Time, keep int) error {
	s.trims = append(s.trims, keep, int(time.Since(before).Hours()))
	return nil
}

func TestAStoreThatHangsHoldsUpNoStatement(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		store := &slowStore{let: make(chan error)}
		r := New(store, "here", Retention{MaxEntries: 50}, slog.New(slog.DiscardHandler))
		r.Add(session.OperationInfo{})
		time.Sleep(2 * writeAfter)
		for range maxWaiting + 2 {
			r.Add(session.OperationInfo{Statement: "a\x00\xff"})
		}
		store.let <- errors.New("the disk is full")
		close(store.let)
		r.Close()
		if r.Dropped() != 3 || len(store.entries) != maxWaiting || store.entries[0].Statement != "a\uFFFD\uFFFD" || store.trims[0] != 50 {
			t.Errorf("dropped %d, kept %d, trimmed to %v", r.Dropped(), len(store.entries), store.trims)
		}
	})
}

func TestAnIdleHistoryIsTrimmedEvenIfItIsOff(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		store := &slowStore{}
		r := New(store, "here", Retention{Off: true}, slog.New(slog.DiscardHandler))
		r.Add(session.OperationInfo{})
		time.Sleep(trimEvery + time.Second)
		if r.Close(); len(store.trims) != 2 || store.trims[0] != 100_000 || store.trims[1] != 7*24 {
			t.Error(store.trims)
		}
	})
}
