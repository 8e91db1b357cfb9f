package flow

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"runtime/debug"
	"time"
)

// A Message goes from one task to another within one call.
type Message struct {
	Batch any  // a pointer to a slice of tuples, which the receiver then owns; or nil
	Last  bool // the sender is done with this edge, and Sent is its report
	Sent  int  // tuples in this and all earlier messages, sender to receiver, on this edge

	// Recycle, if set, takes Batch back once it has been read.
	Recycle interface{ Put(any) }
}

// Argument returns the message that starts a call at a graph's first stage.
func Argument(args string) Message {
	return Message{Batch: &[]string{args}, Last: true, Sent: 1}
}

// A Host carries one call's messages.
type Host interface {
	// Send delivers m to a task of e.To. It blocks while that task is behind,
	// and gives up when ctx ends.
	Send(ctx context.Context, e *Edge, task int, m Message) error
	// Answer takes the call's result. Every other task has finished by then.
	Answer(result string)
}

// A task is one call's share of one of a stage's tasks.
type task struct {
	ctx   context.Context
	call  uint64
	stage *Stage
	index int
	host  Host
	turn  turn
}

// A processor is the typed half of a task.
type processor interface {
	process(batch any) (tuples int, err error)
	flush() error  // sends what has been emitted so far
	finish() error // runs the finish step and reports downstream
}

// Run works through one call's messages to one of the stage's tasks, until
// its input is complete, it fails or ctx ends.
//
// It hands its outcome to done, exactly once, rather than return it, because
// a stage that calls runtime.Goexit ends the goroutine.
func (s *Stage) Run(ctx context.Context, call uint64, index int, inbox <-chan Message, host Host, done func(error)) {
	err := errors.New("its goroutine exited")
	defer func() {
		if p := recover(); p != nil {
			slog.ErrorContext(ctx, "stage panicked", "function", s.Graph.function, "stage", s.Name, "panic", p, "stack", string(debug.Stack()))
			err = fmt.Errorf("panic: %v", p)
		}
		if err != nil && s.Name != resultStage {
			err = fmt.Errorf("stage %q: %w", s.Name, err)
		}
		done(err)
	}()
	t := &task{ctx: ctx, call: call, stage: s, index: index, host: host}
	err = t.run(inbox)
}

func (t *task) run(inbox <-chan Message) error {
	p := t.stage.open(t)
	for count := newTally(t.stage); !count.complete(); {
		m, err := t.next(inbox, p)
		if err != nil {
			return err
		}
		if m.Batch != nil {
			n, err := p.process(m.Batch)
			if err != nil {
				return err
			}
			count.receive(n)
			if m.Recycle != nil {
				m.Recycle.Put(m.Batch)
			}
			t.turn.giveWayIfOver()
		}
		if m.Last {
			count.report(m.Sent)
		}
	}
	if err := t.ctx.Err(); err != nil {
		return err
	}
	return p.finish()
}

// next returns the next message. Before it waits it sends what is buffered,
// so batches are full under load and nothing sits in an idle task.
func (t *task) next(inbox <-chan Message, p processor) (Message, error) {
	select {
	case m := <-inbox:
		return m, nil
	default:
	}
	if err := p.flush(); err != nil {
		return Message{}, err
	}
	defer t.turn.rested(time.Now())
	select {
	case m := <-inbox:
		return m, nil
	case <-t.ctx.Done():
		return Message{}, t.ctx.Err()
	}
}

// answer is the processor of the last stage: it wants exactly one tuple.
type answer struct {
	task    *task
	results []string
}

func (a *answer) process(batch any) (int, error) {
	tuples := *batch.(*[]string)
	if a.results = append(a.results, tuples...); len(a.results) > 1 {
		return 0, fmt.Errorf("stage %q emitted more than one result", a.source())
	}
	return len(tuples), nil
}

func (a *answer) flush() error { return nil }

func (a *answer) finish() error {
	if len(a.results) == 0 {
		return fmt.Errorf("stage %q emitted no result", a.source())
	}
	a.task.host.Answer(a.results[0])
	return nil
}

func (a *answer) source() string { return a.task.stage.In[0].From.Name }
