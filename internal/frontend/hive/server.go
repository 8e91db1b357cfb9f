// Package hive serves the HiveServer2 protocol, over its binary transport and over HTTP,
// by turning each call into calls on package session.
package hive

import (
	"cmp"
	"context"
	"log/slog"
	"net"
	"slices"
	"sync"
	"time"

	"github.com/inari/inari/internal/cluster"
	"github.com/inari/inari/internal/identity"
	"github.com/inari/inari/internal/session"
	"github.com/inari/inari/internal/wire"
)

// impyla connects at once but says nothing until its first cursor.
const silenceTimeout = 10 * time.Minute

// Config sets a Server's limits. A zero field takes the default in parentheses.
type Config struct {
	MaxRequestBytes int // (16 MiB)
	MaxConnections  int // on the binary transport (10,000)
	// KeepSessionsOnDisconnect lets a session outlive the binary connection that
	// opened it. Sessions opened over HTTP always do.
	KeepSessionsOnDisconnect bool

	// SignIn turns authentication on, and checks SASL's passwords (everyone is who they say they are).
	SignIn wire.PasswordCheck
	// WithoutSASL may refuse a NOSASL connection, whose user is anonymous if authentication is on.
	WithoutSASL func(host string) error

	// Node and Peers let a handle be used on any node (only on this one).
	Node  *cluster.Node
	Peers Peers

	Logger *slog.Logger // (none)
}

// Server is the HiveServer2 front end.
type Server struct {
	sessions *session.Manager
	config   Config
	binary   *wire.Server
	relay    *relay    // nil without a Config.Node
	buffers  sync.Pool // of *[]byte, for replies over HTTP and to other nodes
}

// NewServer returns a front end for sessions. It serves nothing until [Server.Serve]
// is called or [Server.Handler] is mounted.
func NewServer(sessions *session.Manager, config Config) *Server {
	config.Logger = cmp.Or(config.Logger, slog.New(slog.DiscardHandler))
	s := &Server{
		sessions: sessions,
		config:   config,
		buffers:  sync.Pool{New: func() any { return new([]byte) }},
	}
	if config.Node != nil {
		s.relay = &relay{node: config.Node, peers: config.Peers, log: config.Logger}
	}
	s.binary = wire.NewServer(wire.Config{
		Modes:          wire.SASL | wire.Unframed,
		Mechanisms:     map[string]func() wire.Mechanism{"PLAIN": wire.Plain(config.SignIn)},
		WithoutSASL:    config.WithoutSASL,
		Limits:         wire.Limits{MessageBytes: config.MaxRequestBytes},
		MaxConnections: config.MaxConnections,
		SilenceTimeout: silenceTimeout,
		Log:            config.Logger,
	}, s.serveConn)
	return s
}

// SetLimits replaces the Config's MaxRequestBytes and MaxConnections, on every transport.
func (s *Server) SetLimits(maxRequestBytes, maxConnections int) {
	s.binary.SetLimits(wire.Limits{MessageBytes: maxRequestBytes}, maxConnections)
}

// Serve serves the binary transport until listener is closed, and then returns nil.
func (s *Server) Serve(listener net.Listener) error { return s.binary.Serve(listener) }

// Shutdown closes the listeners, and each binary connection once its call is answered or
// ctx ends. Drain the sessions first: clients need their connections to collect results.
func (s *Server) Shutdown(ctx context.Context) error { return s.binary.Shutdown(ctx) }

func (s *Server) serveConn(conn *wire.Conn) {
	c := &caller{sessions: s.sessions, relay: s.relay, who: conn.Identity, connected: true}
	if s.config.SignIn != nil {
		c.who.User = cmp.Or(c.who.User, identity.Anonymous)
	}
	defer c.leaveGuests()
	defer func() {
		for _, opened := range c.opened {
			if !s.outlivesConnection(opened) {
				opened.Close()
			}
		}
	}()
	conn.Serve(c.handle)
}

func (s *Server) outlivesConnection(opened *session.Session) bool {
	return opened.Outlives(s.config.KeepSessionsOnDisconnect)
}

// caller is a binary connection, one HTTP request or one forwarded call. It makes one call at a time.
type caller struct {
	sessions  *session.Manager
	relay     *relay                      // nil if nothing may be forwarded
	who       identity.Identity           // without a User only if authentication is off and the transport names nobody
	connected bool                        // is a binary connection
	spare     func(*session.Session) bool // if set, says which sessions a CloseSession leaves open

	opened []*session.Session
	guests []session.Handle // of the sessions that it has opened on other nodes
	lost   error            // why the current call's handle leads nowhere
}

func (c *caller) remember(s *session.Session) {
	c.opened = append(slices.DeleteFunc(c.opened, (*session.Session).Closed), s)
}
