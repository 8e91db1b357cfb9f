package flow

import (
	"context"
	"math/rand/v2"
)

// inboxSize is how many messages may wait for one task in one call.
const inboxSize = 6

// A localCall runs one call in this process, with a goroutine and a bounded
// inbox for every task that takes part.
//
// Calls share no queue, so none waits behind another's tuples, and
// back-pressure slows only the call that causes it. Within a call a task waits
// only for tasks further down an acyclic graph, so it cannot deadlock.
type localCall struct {
	inboxes [][]chan Message // by stage and task; fixed before any task starts
	result  chan string
}

// Call runs one call in this process. It returns as soon as the call has an
// outcome: after a failure the other tasks stop when their stage's function
// next returns, which a caller need not wait for.
func (g *Graph) Call(ctx context.Context, args string) (string, error) {
	if ctx.Err() != nil {
		return "", context.Cause(ctx)
	}
	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)

	id := rand.Uint64()
	c := &localCall{inboxes: make([][]chan Message, len(g.stages)), result: make(chan string, 1)}
	for _, s := range g.stages {
		c.inboxes[s.ID] = make([]chan Message, s.Tasks)
		for i, end := s.Span(id); i < end; i++ {
			c.inboxes[s.ID][i] = make(chan Message, inboxSize)
		}
	}
	c.inboxes[0][0] <- Argument(args)

	done := func(err error) {
		if err != nil {
			cancel(err)
		}
	}
	for _, s := range g.stages {
		for i, end := s.Span(id); i < end; i++ {
			go s.Run(ctx, id, i, c.inboxes[s.ID][i], c, done)
		}
	}
	select {
	case result := <-c.result:
		return result, nil
	case <-ctx.Done():
		return "", context.Cause(ctx)
	}
}

func (c *localCall) Send(ctx context.Context, e *Edge, task int, m Message) error {
	inbox := c.inboxes[e.To.ID][task]
	select {
	case inbox <- m:
		return nil
	default:
	}
	select {
	case inbox <- m:
		return nil
	case <-ctx.Done():
		return ctx.Err()
	}
}

func (c *localCall) Answer(result string) { c.result <- result }
