package flow

import (
	"context"
	"errors"
	"reflect"
)

// A Stream is a stage's output, or a selection from it.
type Stream[T any] struct {
	stage *Stage
	// subscribe adds a reader. Every task of the stage opens its own sink.
	subscribe func(open func(*task) sink[T])
	fault     error
}

// Steps are what one task does for one call.
type Steps[In any] struct {
	Each   func(In) error
	Finish func() error // nil unless the stage is a batch stage
}

// A Spec describes a stage.
type Spec[In, Out any] struct {
	Name  string
	Tasks int
	Input Input[In]
	Batch bool
	// Open starts one task's share of one call. Nil is a wiring fault.
	Open func(context.Context, *Emitter[Out]) Steps[In]
}

// Add adds a stage to the graph that its input comes from. Faults are kept
// for [Graph.Seal]. An input that belongs to no open graph gives a zero
// stream, which Seal refuses wherever it ends up.
func Add[In, Out any](spec Spec[In, Out]) Stream[Out] {
	g := spec.Input.graph()
	if g == nil {
		return Stream[Out]{}
	}
	s := g.add(spec.Name, spec.Tasks)
	s.batch = spec.Batch
	s.sink = reflect.TypeFor[Out]() == reflect.TypeFor[struct{}]()
	if spec.Open == nil {
		s.fault("its function is nil")
	}
	spec.Input.wire(s)
	ahead := newPrefetcher[In]()
	return define(s, func(t *task, out *Emitter[Out]) processor {
		do := spec.Open(t.ctx, out)
		return &steps[In, Out]{task: t, out: out, ahead: ahead, each: do.Each, last: do.Finish}
	})
}

// define gives s its processor and returns its output.
func define[Out any](s *Stage, open func(*task, *Emitter[Out]) processor) Stream[Out] {
	var readers []func(*task) sink[Out]
	s.open = func(t *task) processor {
		out := &Emitter[Out]{task: t, sinks: make([]sink[Out], len(readers))}
		for i, reader := range readers {
			out.sinks[i] = reader(t)
		}
		return open(t, out)
	}
	return Stream[Out]{stage: s, subscribe: func(open func(*task) sink[Out]) { readers = append(readers, open) }}
}

// steps is the processor of every stage but the last.
type steps[In, Out any] struct {
	task  *task
	out   *Emitter[Out]
	ahead prefetcher[In]
	each  func(In) error
	last  func() error
}

func (p *steps[In, Out]) process(batch any) (int, error) {
	tuples := *batch.(*[]In)
	for i, tuple := range tuples {
		if i%prefetchAtOnce == 0 {
			p.ahead.fetch(tuples[i:min(len(tuples), i+prefetchAtOnce)])
		}
		if err := p.out.check(); err != nil {
			return 0, err
		}
		if err := p.each(tuple); err != nil {
			return 0, err
		}
	}
	clear(tuples) // a recycled batch must not keep this call's data alive
	return len(tuples), p.out.err
}

func (p *steps[In, Out]) flush() error { return p.out.flush(false) }

func (p *steps[In, Out]) finish() error {
	if p.last != nil {
		if err := p.last(); err != nil {
			return err
		}
	}
	return p.out.close()
}

// Select returns the tuples of s that pick accepts, as pick converts them.
func Select[T, U any](s Stream[T], pick func(T) (U, bool)) Stream[U] {
	picked := Stream[U]{stage: s.stage, fault: s.fault}
	if pick == nil {
		picked.fault = errors.New("the function given to Select is nil")
	}
	picked.subscribe = func(open func(*task) sink[U]) {
		s.subscribe(func(t *task) sink[T] { return &selection[T, U]{pick: pick, next: open(t)} })
	}
	return picked
}

type selection[T, U any] struct {
	pick func(T) (U, bool)
	next sink[U]
}

func (s *selection[T, U]) put(tuple T, named int) error {
	if picked, ok := s.pick(tuple); ok {
		return s.next.put(picked, named)
	}
	return nil
}

func (s *selection[T, U]) flush(last bool) error { return s.next.flush(last) }
