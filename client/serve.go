package client

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"log/slog"
	"slices"
	"sync"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/inari/inari/internal/function"
	pb "github.com/inari/inari/internal/wire/functionpb"
)

const (
	defaultConcurrency = 256
	defaultGrace       = 30 * time.Second
	// The longest pause stays well inside the time for which calls wait for a worker.
	firstWorkerPause, longestWorkerPause = 20 * time.Millisecond, 2 * time.Second
)

// A Handler computes one call of a function. Calls run concurrently. Its context
// carries the call's deadline, and ends when nobody waits for the result any more.
type Handler func(ctx context.Context, args string) (string, error)

// A ServeOption changes a setting of [Client.Serve].
type ServeOption func(*service)

// WithConcurrency sets how many calls the worker takes at once from each server. Further
// calls wait in the server's queue, or go to other workers. The default is 256.
func WithConcurrency(n int) ServeOption {
	return func(s *service) { s.concurrency = n }
}

// WithGrace sets how long a stopping worker has to finish its calls before they are
// cancelled. The default is 30 seconds.
func WithGrace(d time.Duration) ServeOption {
	return func(s *service) { s.grace = d }
}

// Serve answers calls of the named function with h. It is a worker of every host of the
// client and, unless [WithForwarding] is set, of every node that joins their cluster. It
// keeps trying servers that are down. An error or a panic in h fails one call.
//
// When ctx ends, Serve takes no more calls, finishes those it has, and returns nil. It
// returns an [*Error] if a host refuses the user, or the name, as it does an endpoint's,
// or if the client is closed. Either way it first waits for every run of h to return.
func (c *Client) Serve(ctx context.Context, name string, h Handler, options ...ServeOption) error {
	s := &service{client: c, handler: h, concurrency: defaultConcurrency, grace: defaultGrace, followed: map[string]bool{}}
	for _, option := range options {
		option(s)
	}
	if err := function.CheckName(name); err != nil {
		return &Error{Function: name, Kind: ErrInvalid, Message: err.Message}
	}
	if s.concurrency < 1 || s.concurrency > function.MaxCredit {
		message := fmt.Sprintf("concurrency is %d; it must be 1 to %d", s.concurrency, function.MaxCredit)
		return &Error{Function: name, Kind: ErrInvalid, Message: message}
	}
	s.attach = &pb.Attach{Function: name, Credit: uint32(s.concurrency), Worker: rand.Text()}
	defer s.handlers.Wait()
	s.streams, s.serving = errgroup.WithContext(ctx)
	for _, address := range c.hosts.addresses {
		s.streams.Go(func() error { return s.workFor(address, true) })
	}
	return s.streams.Wait()
}

// A service is one run of Serve.
type service struct {
	client      *Client
	attach      *pb.Attach
	handler     Handler
	concurrency int
	grace       time.Duration
	serving     context.Context
	streams     *errgroup.Group
	handlers    sync.WaitGroup

	nodesMu  sync.Mutex
	followed map[string]bool // nodes worked for beside the hosts, and whether each is still listed
}

// follow works for each of the nodes. One that has left ends its stream itself.
func (s *service) follow(nodes []*pb.Node) {
	if s.client.forwarding {
		return
	}
	s.nodesMu.Lock()
	defer s.nodesMu.Unlock()
	for address := range s.followed {
		s.followed[address] = false
	}
	for _, node := range nodes {
		address := node.GetAddress()
		if slices.Contains(s.client.hosts.addresses, address) {
			continue
		}
		if _, known := s.followed[address]; !known {
			s.streams.Go(func() error { return s.workFor(address, false) })
		}
		s.followed[address] = true
	}
}

// unfollow forgets a node that refuses the worker or is no longer listed, and reports whether it did.
func (s *service) unfollow(address string, refused bool) bool {
	s.nodesMu.Lock()
	defer s.nodesMu.Unlock()
	if s.followed[address] && !refused {
		return false
	}
	delete(s.followed, address)
	return true
}

// workFor keeps a worker attached to one server. Only a host that the client was given
// can fail the service or fill the log: another node may be out of reach by design.
func (s *service) workFor(address string, given bool) error {
	log := s.client.log.With("function", s.attach.Function, "server", address)
	pauses, warned := newPauses(firstWorkerPause, longestWorkerPause), false
	for {
		l, err := s.client.dial(s.serving, address, s.attach)
		refusal, refused := errors.AsType[*finalError](err)
		if err == nil {
			if warned {
				log.Info("worker connected")
			}
			pauses.Reset()
			warned, err = false, s.work(l, log)
		}
		switch {
		case s.serving.Err() != nil, !given && s.unfollow(address, refused):
			return nil //nolint:nilerr // a server that is no longer wanted cannot fail the service
		case refused:
			return &Error{Function: s.attach.Function, Kind: refusal.kind, Message: refusal.message}
		case given && !warned && !errors.Is(err, errClosed):
			log.Warn("worker is not connected; retrying", "error", err)
			warned = true
		}
		s.client.sleep(s.serving, pauses.NextBackOff())
	}
}

// work returns once the link brings no more calls. Those that it has brought run on.
func (s *service) work(l *link, log *slog.Logger) error {
	spent := make(chan error, 2)
	w := &worker{service: s, link: l, log: log, spent: spent, cancels: map[uint64]context.CancelFunc{}}
	s.streams.Go(func() error {
		w.run(s.serving)
		return nil
	})
	return <-spent
}
