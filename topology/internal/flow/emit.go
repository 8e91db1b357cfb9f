package flow

import (
	"errors"
	"fmt"
	"sync"
)

// batchSize is the most tuples that one message carries. A task that works through many at once finds its state in the cache.
const batchSize = 1024

// unnamed stands for the task of a tuple that was not emitted directly.
const unnamed = -1

var errFinished = errors.New("emit after the task finished the call")

// A sink takes what one task emits for one reader.
type sink[T any] interface {
	put(tuple T, named int) error
	// flush sends buffered tuples, and the reports too if last is set.
	flush(last bool) error
}

// An Emitter hands one task's tuples to the stages that read them. Its first
// error is kept, and fails the call even if the stage drops it.
//
// It exports no field, because the public Emitter is defined as this one.
type Emitter[T any] struct {
	task  *task
	sinks []sink[T]
	err   error
}

// Task returns the index of the emitting task.
func (e *Emitter[T]) Task() int { return e.task.index }

// Emit routes tuples by each reader's grouping.
func (e *Emitter[T]) Emit(tuples []T) error { return e.emit(unnamed, tuples) }

// EmitDirect sends tuples to one task of each reader.
func (e *Emitter[T]) EmitDirect(task int, tuples []T) error {
	if task < 0 && e.err == nil {
		e.err = fmt.Errorf("EmitDirect to task %d", task)
	}
	return e.emit(task, tuples)
}

func (e *Emitter[T]) one(tuple T) error { return e.emit(unnamed, []T{tuple}) }

func (e *Emitter[T]) emit(named int, tuples []T) error {
	if err := e.check(); err != nil {
		return err
	}
	for _, s := range e.sinks {
		for _, tuple := range tuples {
			if err := s.put(tuple, named); err != nil {
				e.err = err
				return err
			}
		}
	}
	return nil
}

// check returns why the task must stop, if it must.
func (e *Emitter[T]) check() error {
	if e.err == nil {
		e.err = e.task.ctx.Err()
	}
	return e.err
}

func (e *Emitter[T]) flush(last bool) error {
	for _, s := range e.sinks {
		if e.err == nil {
			e.err = s.flush(last)
		}
	}
	return e.err
}

// close reports to the readers, unless the call has ended: a stage that left
// early for that reason may have emitted only part of its output.
func (e *Emitter[T]) close() error {
	if err := e.check(); err != nil {
		return err
	}
	if err := e.flush(true); err != nil {
		return err
	}
	e.err = errFinished
	t := e.task
	for _, edge := range t.stage.Out {
		if edge.reach == noTask {
			return t.host.Send(t.ctx, edge, 0, Message{Last: true})
		}
	}
	return nil
}

// An outbox is the sink at the end of every route. It gathers one task's
// tuples for one edge into a batch per receiving task, and counts them.
type outbox[T any] struct {
	task    *task
	edge    *Edge
	batches *sync.Pool // of *[]T
	route   route[T]
	drain   func() error // adds the tuples that the route is holding, if it holds any
	lanes   []lane[T]    // by receiving task
}

type lane[T any] struct {
	batch *[]T // nil while empty
	sent  int  // the batch included
}

func (o *outbox[T]) put(tuple T, named int) error {
	switch direct := o.edge.reach == namedTask; {
	case direct && named == unnamed:
		return fmt.Errorf("%q reads it with Direct, so it must use EmitDirect", o.edge.To.Name)
	case direct:
		return o.addChecked(named, tuple)
	case named != unnamed:
		return fmt.Errorf("it used EmitDirect, but %q does not read it with Direct", o.edge.To.Name)
	}
	return o.route(tuple)
}

// addChecked is add for a task that the user's code chose.
func (o *outbox[T]) addChecked(to int, tuple T) error {
	if to < 0 || to >= len(o.lanes) {
		return fmt.Errorf("it sent a tuple to task %d of %q, which has tasks 0 to %d", to, o.edge.To.Name, len(o.lanes)-1)
	}
	return o.add(to, tuple)
}

func (o *outbox[T]) add(to int, tuple T) error {
	l := &o.lanes[to]
	if l.batch == nil {
		l.batch = o.batches.Get().(*[]T)
		*l.batch = (*l.batch)[:0]
	}
	*l.batch = append(*l.batch, tuple)
	l.sent++
	if len(*l.batch) < batchSize {
		return nil
	}
	o.task.turn.giveWayIfOver()
	return o.send(to, false)
}

func (o *outbox[T]) flush(last bool) error {
	if o.drain != nil {
		if err := o.drain(); err != nil {
			return err
		}
	}
	first, end := o.edge.To.Span(o.task.call)
	for to := first; to < end; to++ {
		if last || o.lanes[to].batch != nil {
			if err := o.send(to, last); err != nil {
				return err
			}
		}
	}
	return nil
}

func (o *outbox[T]) send(to int, last bool) error {
	l := &o.lanes[to]
	m := Message{Last: last, Sent: l.sent}
	if l.batch != nil {
		m.Batch, m.Recycle = l.batch, o.batches
		l.batch = nil
	}
	return o.task.host.Send(o.task.ctx, o.edge, to, m)
}
