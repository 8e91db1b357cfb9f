package flow

import (
	"errors"
	"math/bits"
	"math/rand/v2"
	"reflect"
	"sync"
)

// An Input is a set of streams, each with the grouping that spreads it over
// the tasks of the stage that reads it.
type Input[T any] struct{ links []link[T] }

type link[T any] struct {
	from  Stream[T]
	reach reach
	open  func(*outbox[T]) route[T]
	fault error
}

// A route adds a tuple to the lanes that its grouping chooses.
type route[T any] func(tuple T) error

func group[T any](s Stream[T], r reach, fault error, open func(*outbox[T]) route[T]) Input[T] {
	return Input[T]{[]link[T]{{from: s, reach: r, open: open, fault: errors.Join(s.fault, fault)}}}
}

// Merge returns the union of inputs.
func Merge[T any](inputs []Input[T]) Input[T] {
	var merged Input[T]
	for _, in := range inputs {
		if len(in.links) == 0 {
			in.links = make([]link[T], 1) // kept, so that wire refuses it
		}
		merged.links = append(merged.links, in.links...)
	}
	return merged
}

// graph returns the graph under construction that the input comes from.
func (in Input[T]) graph() *Graph {
	for _, l := range in.links {
		if s := l.from.stage; s != nil && !s.Graph.sealed {
			return s.Graph
		}
	}
	return nil
}

func (in Input[T]) wire(to *Stage) {
	for _, l := range in.links {
		if l.from.stage == nil || l.from.stage.Graph != to.Graph {
			to.fault("one of its inputs does not come from this topology's argument")
			continue
		}
		if l.fault != nil {
			to.fault("%w", l.fault)
		}
		edge := to.Graph.connect(l.from.stage, to, reflect.TypeFor[T](), l.reach)
		batches := &sync.Pool{New: func() any { return new([]T) }}
		l.from.subscribe(func(t *task) sink[T] {
			o := &outbox[T]{task: t, edge: edge, batches: batches, lanes: make([]lane[T], to.Tasks)}
			o.route = l.open(o)
			return o
		})
	}
}

// Shuffle deals tuples round the tasks, from a random start.
func Shuffle[T any](s Stream[T]) Input[T] {
	return group(s, anyTask, nil, func(o *outbox[T]) route[T] {
		next := rand.IntN(len(o.lanes))
		return func(tuple T) error {
			if next++; next == len(o.lanes) {
				next = 0
			}
			return o.add(next, tuple)
		}
	})
}

// Global sends every tuple to task 0.
func Global[T any](s Stream[T]) Input[T] {
	return group(s, firstTask, nil, func(o *outbox[T]) route[T] {
		return func(tuple T) error { return o.add(0, tuple) }
	})
}

// ByCall sends every tuple to the task that owns the call.
func ByCall[T any](s Stream[T]) Input[T] {
	return group(s, ownerTask, nil, func(o *outbox[T]) route[T] {
		to := owner(o.task.call, len(o.lanes))
		return func(tuple T) error { return o.add(to, tuple) }
	})
}

// All sends every tuple to every task.
func All[T any](s Stream[T]) Input[T] {
	return group(s, anyTask, nil, func(o *outbox[T]) route[T] {
		return func(tuple T) error {
			for to := range o.lanes {
				if err := o.add(to, tuple); err != nil {
					return err
				}
			}
			return nil
		}
	})
}

// Direct leaves the choice to the emitter, so it has no route.
func Direct[T any](s Stream[T]) Input[T] {
	return group(s, namedTask, nil, func(*outbox[T]) route[T] { return nil })
}

// Custom sends each tuple to the tasks that choose passes to send.
func Custom[T any](s Stream[T], choose func(tuple T, tasks int, send func(task int))) Input[T] {
	var fault error
	if choose == nil {
		fault = errors.New("the function given to Custom is nil")
	}
	return group(s, anyTask, fault, func(o *outbox[T]) route[T] {
		var chosen []int
		send := func(task int) { chosen = append(chosen, task) }
		return func(tuple T) error {
			chosen = chosen[:0]
			choose(tuple, len(o.lanes), send)
			for _, to := range chosen {
				if err := o.addChecked(to, tuple); err != nil {
					return err
				}
			}
			return nil
		}
	})
}

// Fields sends tuples with equal keys to the same task.
func Fields[T any, K comparable](s Stream[T], key func(T) K) Input[T] {
	return byKey(s, key, func(lanes []lane[T], hash uint64) int { return scale(hash, len(lanes)) })
}

// PartialKey derives two tasks from a tuple's key, and picks the one to which
// this sender has sent less.
func PartialKey[T any, K comparable](s Stream[T], key func(T) K) Input[T] {
	return byKey(s, key, func(lanes []lane[T], hash uint64) int {
		n := len(lanes)
		to := scale(hash, n)
		if other := (to + 1 + scale(mix(hash), n-1)) % n; lanes[other].sent < lanes[to].sent {
			return other
		}
		return to
	})
}

func byKey[T any, K comparable](s Stream[T], key func(T) K, choose func(lanes []lane[T], hash uint64) int) Input[T] {
	h, fault := keyHasher(key)
	ahead := newPrefetcher[K]()
	return group(s, anyTask, fault, func(o *outbox[T]) route[T] {
		var tuples []T
		var keys []K
		o.drain = func() error {
			ahead.fetch(keys)
			for i, tuple := range tuples {
				if err := o.add(choose(o.lanes, h.sum(keys[i])), tuple); err != nil {
					return err
				}
			}
			tuples, keys = tuples[:0], keys[:0]
			return nil
		}
		return func(tuple T) error {
			if tuples, keys = append(tuples, tuple), append(keys, key(tuple)); len(tuples) < prefetchAtOnce {
				return nil
			}
			return o.drain()
		}
	})
}

// scale maps a hash onto [0, n) without dividing.
func scale(hash uint64, n int) int {
	high, _ := bits.Mul64(hash, uint64(n))
	return int(high)
}
