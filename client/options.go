package client

import (
	"cmp"
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"log/slog"
	"net"
	"time"
)

// settings are fixed once New returns.
type settings struct {
	connectTimeout, operationTimeout, lookupTimeout time.Duration
	firstQuarantine, longestQuarantine              time.Duration
	rejectLimit, concurrentLookups, maxLookups      int
	forwarding, failFast                            bool

	signIn  signIn      // nil if anonymous
	tls     *tls.Config // nil for plain text
	log     *slog.Logger
	dialer  func(ctx context.Context, network, address string) (net.Conn, error)
	invalid error // found by an option
}

func defaults() settings {
	return settings{
		connectTimeout: 5 * time.Second, operationTimeout: 30 * time.Second,
		firstQuarantine: time.Minute, longestQuarantine: 24 * time.Hour,
		concurrentLookups: 1000, maxLookups: 50_000,
		log: slog.Default(), dialer: new(net.Dialer).DialContext,
	}
}

func (s *settings) complete() error {
	s.lookupTimeout = cmp.Or(s.lookupTimeout, s.operationTimeout)
	switch {
	case s.connectTimeout <= 0:
		return fmt.Errorf("the connect timeout is %v; it must be above zero", s.connectTimeout)
	case s.operationTimeout <= 0:
		return fmt.Errorf("the operation timeout is %v; it must be above zero", s.operationTimeout)
	case s.lookupTimeout < 0:
		return fmt.Errorf("the lookup timeout is %v; it must not be below zero", s.lookupTimeout)
	case s.firstQuarantine < 0 || s.longestQuarantine < s.firstQuarantine:
		return fmt.Errorf("the quarantine is %v to %v; it must grow from zero or more", s.firstQuarantine, s.longestQuarantine)
	case s.rejectLimit < 0:
		return fmt.Errorf("the lookup reject limit is %d; it must not be below zero", s.rejectLimit)
	case s.concurrentLookups < 1 || s.maxLookups < s.concurrentLookups:
		return fmt.Errorf("the lookup limits are %d in flight and %d in all; they must grow from 1 or more", s.concurrentLookups, s.maxLookups)
	case s.log == nil:
		return errors.New("the logger is nil")
	}
	return s.invalid
}

// An Option changes a setting of the Client that [New] makes.
type Option func(*settings)

// WithConnectTimeout sets how long a server has to accept a connection. The default is 5
// seconds. The next host is tried meanwhile, so a silent one delays a call only briefly.
func WithConnectTimeout(d time.Duration) Option {
	return func(s *settings) { s.connectTimeout = d }
}

// WithOperationTimeout sets how long a server has to answer one lookup, or one request of
// [Client.Functions]. The default is 30 seconds. It does not limit how long a function runs.
func WithOperationTimeout(d time.Duration) Option {
	return func(s *settings) { s.operationTimeout = d }
}

// WithLookupTimeout sets how long a call may spend finding its server, in attempts and in
// pauses between them. The default, zero, means the operation timeout, which leaves no
// time to repeat a lookup that timed out. It does not limit how long a function runs.
func WithLookupTimeout(d time.Duration) Option {
	return func(s *settings) { s.lookupTimeout = d }
}

// WithLookupRejectLimit sets how many lookups may be rejected or time out on one
// connection, within a minute, without closing it. The default is 0: every failure closes
// the connection, so that a balancer gives the retry to another node. Calls have
// connections of their own, and are not affected.
func WithLookupRejectLimit(n int) Option {
	return func(s *settings) { s.rejectLimit = n }
}

// WithLookupLimits sets how many lookups may be in flight on one connection, and how many
// may be in flight or queued for it. Further ones back off as if the server had rejected
// them. The defaults are 1,000 and 50,000.
func WithLookupLimits(inFlight, total int) Option {
	return func(s *settings) { s.concurrentLookups, s.maxLookups = inFlight, total }
}

// WithQuarantine sets how long a host that failed is used only as a last resort. The time
// doubles with each failure in a row, from first to longest. The defaults are a minute and
// a day. A first of zero turns quarantine off.
func WithQuarantine(first, longest time.Duration) Option {
	return func(s *settings) { s.firstQuarantine, s.longestQuarantine = first, longest }
}

// WithForwarding makes the client dial only the hosts that it was given, such as a
// balancer. It looks nothing up: the node that gets a call forwards it to the owner.
func WithForwarding() Option {
	return func(s *settings) { s.forwarding = true }
}

// WithFailFast makes a call fail as soon as no host can be reached. By default it keeps
// trying until the lookup timeout, in case one is restarting.
func WithFailFast() Option {
	return func(s *settings) { s.failFast = true }
}

// WithLogger sets where workers report panics and lost connections. The default is [slog.Default].
func WithLogger(log *slog.Logger) Option {
	return func(s *settings) { s.log = log }
}
