package flight

import (
	"context"
	"maps"
	"net"
	"slices"
	"sync"
	"time"

	grpcpeer "google.golang.org/grpc/peer"

	"github.com/inari/inari/internal/session"
)

// dormant is the silence after which the end of a connection is not the end of its client: gRPC
// hangs up after half an hour without a call, and dials again for the next.
const dormant = 20 * time.Minute

type ends struct{ local, remote string }

// connection holds the sessions that were opened on it.
type connection struct {
	net.Conn
	server *Server

	mu       sync.Mutex // held while a session opens, so that calls which come together share one
	closed   bool
	opened   []*session.Session
	calls    int       // under way
	lastCall time.Time // when one last ended
	// implied holds the sessions of calls that name none. A client that hands its token back needs no such entry.
	implied map[wish]*session.Session
}

// A wish is what a call that names no session asks for.
type wish struct{ user, settings string }

// Listener returns l, with connections whose end also ends their sessions. A gRPC stats handler
// could tell the same, at a cost to every message of every service on the port.
func (s *Server) Listener(l net.Listener) net.Listener { return listener{l, s} }

type listener struct {
	net.Listener
	server *Server
}

func (l listener) Accept() (net.Conn, error) {
	conn, err := l.Listener.Accept()
	if err != nil {
		return nil, err
	}
	c := &connection{Conn: conn, server: l.server}
	l.server.connections.Store(c.ends(), c)
	return c, nil
}

func (c *connection) ends() ends { return ends{c.LocalAddr().String(), c.RemoteAddr().String()} }

func (s *Server) connectionOf(ctx context.Context) (*connection, bool) {
	p, _ := grpcpeer.FromContext(ctx)
	found, _ := s.connections.Load(ends{p.LocalAddr.String(), p.Addr.String()})
	c, ok := found.(*connection)
	return c, ok
}

func (c *connection) Close() error {
	c.server.connections.CompareAndDelete(c.ends(), c)
	err := c.Conn.Close()
	c.mu.Lock()
	defer c.mu.Unlock()
	silent := c.calls == 0 && time.Since(c.lastCall) >= dormant
	for _, s := range c.opened {
		unreachable := slices.Contains(slices.Collect(maps.Values(c.implied)), s)
		if unreachable || !s.Outlives(c.server.config.KeepSessionsOnDisconnect) && !silent {
			s.Close()
		}
	}
	c.closed, c.opened, c.implied = true, nil, nil
	return err
}

// begin counts a call in, until end is called.
func (c *connection) begin() (end func()) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.calls++
	return func() {
		c.mu.Lock()
		defer c.mu.Unlock()
		c.calls, c.lastCall = c.calls-1, time.Now()
	}
}

// session returns the implied session, unless there is none or a fresh one is wanted.
func (c *connection) session(w wish, fresh bool, open func() (*session.Session, error)) (*session.Session, error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.closed {
		return nil, context.Canceled
	}
	if s := c.implied[w]; s != nil && !fresh {
		s, err := c.server.sessions.Resume(s.Handle())
		if err != nil { // the client is told once that its settings are gone
			delete(c.implied, w)
		}
		return s, err
	}
	s, err := open()
	if err != nil {
		return nil, err
	}
	if c.implied == nil {
		c.implied = map[wish]*session.Session{}
	}
	c.opened, c.implied[w] = append(slices.DeleteFunc(c.opened, (*session.Session).Closed), s), s
	return s, nil
}

// named notes that a client has named s. Behind a proxy, the next call that names none is another client's.
func (c *connection) named(s *session.Session) {
	c.mu.Lock()
	defer c.mu.Unlock()
	maps.DeleteFunc(c.implied, func(_ wish, implied *session.Session) bool { return implied == s })
}
