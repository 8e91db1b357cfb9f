// Package watch keeps what was read from files up to date as they change.
package watch

import (
	"bytes"
	"fmt"
	"io"
	"log/slog"
	"os"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"time"
)

const (
	// Files are compared by content, which works on network file systems, through the links that
	// Kubernetes swaps, and whatever an editor does to the times.
	interval     = 500 * time.Millisecond
	maxFileBytes = 16 << 20
)

// A Value is what some files last held that made sense.
type Value[T any] struct {
	current atomic.Pointer[T]
	refresh func() error
	stop    func()
}

// Files parses the files, and then again within a second of each change, until Close. If they
// change to something that parse refuses, the value stays as it was and the log says why.
func Files[T any](log *slog.Logger, parse func(contents [][]byte) (T, error), paths ...string) (*Value[T], error) {
	v := &Value[T]{}
	var loading sync.Mutex
	load := func(s snapshot) error {
		if s.err != nil {
			return s.err
		}
		value, err := parse(s.contents)
		if err == nil {
			v.current.Store(&value)
		}
		return err
	}
	first := read(paths)
	if err := load(first); err != nil {
		return nil, err
	}

	log = log.With("file", strings.Join(paths, ", "))
	loaded := first // guarded by loading
	reload := func(s snapshot) error {
		loaded = s
		err := load(s)
		if err != nil {
			log.Error("a changed file was refused, and what it held before still applies", "cause", err)
		} else {
			log.Info("reloaded")
		}
		return err
	}
	v.refresh = func() error {
		loading.Lock()
		defer loading.Unlock()
		return reload(read(paths))
	}
	done := make(chan struct{})
	var watching sync.WaitGroup
	watching.Go(func() {
		for seen := first; ; {
			select {
			case <-done:
				return
			case <-time.After(interval):
			}
			// Only what two looks agree on is loaded, so that a file half written is not.
			before := seen
			loading.Lock()
			if seen = read(paths); !seen.equal(loaded) && seen.equal(before) {
				_ = reload(seen) // which has logged it
			}
			loading.Unlock()
		}
	})
	v.stop = sync.OnceFunc(func() { close(done); watching.Wait() })
	return v, nil
}

// File is Files for one file. Its errors name that file.
func File[T any](log *slog.Logger, parse func(content []byte) (T, error), path string) (*Value[T], error) {
	return Files(log, func(contents [][]byte) (T, error) {
		value, err := parse(contents[0])
		if err != nil {
			err = fmt.Errorf("%s: %w", path, err)
		}
		return value, err
	}, path)
}

// Get costs one atomic load.
func (v *Value[T]) Get() T { return *v.current.Load() }

// Refresh parses the files now, whether or not they have changed, and logs the outcome.
func (v *Value[T]) Refresh() error { return v.refresh() }

// Close stops watching. It may be called twice, and on nil.
func (v *Value[T]) Close() {
	if v != nil {
		v.stop()
	}
}

type snapshot struct {
	contents [][]byte
	err      error
}

func (s snapshot) equal(other snapshot) bool {
	return slices.EqualFunc(s.contents, other.contents, bytes.Equal)
}

func read(paths []string) (s snapshot) {
	for _, path := range paths {
		content, err := readFile(path)
		if err != nil {
			return snapshot{err: err}
		}
		s.contents = append(s.contents, content)
	}
	return s
}

func readFile(path string) ([]byte, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	content, err := io.ReadAll(io.LimitReader(file, maxFileBytes+1))
	if len(content) > maxFileBytes {
		return nil, fmt.Errorf("%s is over the limit of %d MiB", path, maxFileBytes>>20)
	}
	return content, err
}
