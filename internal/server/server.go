// Package server builds a node from its settings, starts its parts and stops them in order.
package server

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"net"
	"os"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"golang.org/x/sync/errgroup"
	"google.golang.org/grpc"

	"github.com/inari/inari/internal/cluster"
	"github.com/inari/inari/internal/config"
	"github.com/inari/inari/internal/engine/spark"
	"github.com/inari/inari/internal/frontend/flight"
	"github.com/inari/inari/internal/peer"
	"github.com/inari/inari/internal/policy"
	"github.com/inari/inari/internal/query"
)

// farewell is how long clients have to take their last replies once the work has ended.
const farewell = 3 * time.Second

// Server is a running node.
type Server struct {
	config  config.Config
	version string
	log     *slog.Logger

	security
	monitoring
	reloading
	policy    *policy.Keeper // set by buildSQL
	routing   query.Spark    // likewise
	iceberg   *spark.Iceberg // likewise, if Spark has it
	flight    *flight.Server // likewise
	listeners map[Protocol][]net.Listener
	node      *cluster.Node
	peers     *peer.Pool
	grpc      *grpc.Server
	sql       *sqlService
	functions *functionService

	frontEnds []frontEnd
	closers   []func() // of the parts, in the order they were built
	drainers  []func(context.Context) error

	draining atomic.Bool
	serving  sync.WaitGroup
	failed   chan error
	stopping chan struct{}
}

// A frontEnd serves one protocol.
type frontEnd struct {
	protocol Protocol
	serve    func(net.Listener) error // returns nil once shut down
	shutdown func(context.Context) error
}

// Start returns once the node answers on all its ports. After an error nothing is left running.
func Start(ctx context.Context, c config.Config, version string, log *slog.Logger) (*Server, error) {
	s := newServer(c, version, log)
	if err := s.start(ctx); err != nil {
		return nil, err
	}
	return s, nil
}

func newServer(c config.Config, version string, log *slog.Logger) *Server {
	return &Server{config: c, reloading: reloading{given: c}, version: version, log: log, listeners: map[Protocol][]net.Listener{}, failed: make(chan error, 1), stopping: make(chan struct{})}
}

func (s *Server) start(ctx context.Context) error {
	if err := s.build(ctx); err != nil {
		s.closeParts()
		s.closeListeners()
		if s.peers != nil {
			s.peers.Close()
		}
		return err
	}
	attrs := []any{"version", s.version}
	for _, f := range s.frontEnds {
		for _, l := range s.listeners[f.protocol] {
			s.serving.Go(func() { s.serve(f, l) })
		}
		attrs = append(attrs, string(f.protocol), s.addresses(f.protocol))
	}
	s.node.Ready(ctx)
	s.functions.mesh.Sync() // so that the first lookup finds a lone node ready
	s.serving.Go(func() {
		select {
		case reason := <-s.node.Withdrawn():
			s.fail(reason)
		case <-s.stopping:
		}
	})
	s.log.Info("serving", attrs...)
	return nil
}

// build takes the ports first, so that a second node started by mistake touches nothing of the first's.
func (s *Server) build(ctx context.Context) error {
	if err := s.listen(ctx); err != nil {
		return err
	}
	if err := os.MkdirAll(string(s.config.Data), 0o700); err != nil {
		return fmt.Errorf("make the data folder: %w", err)
	}
	if err := s.buildAuth(); err != nil {
		return err
	}
	if err := s.joinCluster(ctx); err != nil {
		return err
	}
	s.buildGRPC()
	if err := s.buildFunctions(); err != nil {
		return err
	}
	if err := s.buildSQL(ctx); err != nil {
		return err
	}
	s.watchParts()
	s.buildHTTP()
	s.secureListeners()
	return nil
}

func (s *Server) serve(f frontEnd, l net.Listener) {
	if err := f.serve(l); err != nil {
		s.fail(fmt.Errorf("serve %s on %s: %w", f.protocol, l.Addr(), err))
	}
}

func (s *Server) fail(err error) {
	select {
	case s.failed <- err:
	default:
	}
}

// Failed yields an error if a port can no longer be served or the node was removed from the
// ring, and nil if an operator has withdrawn it. The caller should then Stop.
func (s *Server) Failed() <-chan error { return s.failed }

// Stop refuses new sessions and statements, lets the work under way finish until ctx or
// the drain timeout ends, and then ends everything that Start began.
func (s *Server) Stop(ctx context.Context) {
	close(s.stopping)
	s.drain(ctx)
	s.closeParts()

	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), farewell)
	defer cancel()
	for _, f := range s.frontEnds {
		s.serving.Go(func() {
			if err := f.shutdown(ctx); err != nil {
				s.log.Debug("cut off slow clients", "protocol", f.protocol, "cause", err)
			}
		})
	}
	s.serving.Wait()
	s.peers.Close() // the front ends forward until their end
	s.log.Info("stopped")
}

// drain leaves the ports open: a client may need a new connection to fetch, cancel or answer.
func (s *Server) drain(ctx context.Context) {
	s.draining.Store(true)
	timeout := time.Duration(s.config.DrainTimeout)
	s.log.Info("draining", "timeout", timeout.String())
	ctx, cancel := context.WithTimeoutCause(ctx, timeout, errors.New("drain_timeout has passed"))
	defer cancel()
	s.deregister(ctx)
	var all errgroup.Group
	for _, drainPart := range append(s.drainers, s.sql.drain) {
		all.Go(func() error { return drainPart(ctx) })
	}
	if err := all.Wait(); err != nil {
		s.log.Warn("ending unfinished work", "cause", err)
	}
}

// onDrain has Stop wait for a part's work, once the ring skips this node.
func (s *Server) onDrain(drain func(context.Context) error) { s.drainers = append(s.drainers, drain) }

func (s *Server) closeParts() {
	for _, closePart := range slices.Backward(s.closers) {
		closePart()
	}
}
