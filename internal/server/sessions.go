package server

import (
	"context"
	"fmt"
	"time"

	"github.com/inari/inari/internal/config"
	"github.com/inari/inari/internal/frontend/flight"
	"github.com/inari/inari/internal/frontend/hive"
	"github.com/inari/inari/internal/identity"
	"github.com/inari/inari/internal/session"
)

// sessionLimits are the settings that sessionConfig reads.
var sessionLimits = []string{
	"session.idle_timeout", "session.operation_idle_timeout", "session.fetch_timeout", "session.query_timeout",
	"session.max_sessions", "session.max_per_user", "session.max_per_address", "session.max_per_user_address",
	"session.max_operations", "session.spool", "session.total_spool",
}

// buildSessions starts the sessions, and serves them by HiveServer2 and Flight SQL.
func (s *Server) buildSessions(backend session.Backend) (*session.Manager, *hive.Server) {
	sessions := session.NewManager(backend, s.sessionConfig(s.config.Session))
	s.closers = append(s.closers, sessions.Close)
	s.onReload(func(c config.Config) { sessions.Reconfigure(s.sessionConfig(c.Session)) }, sessionLimits...)

	c := hive.Config{
		MaxRequestBytes:          int(s.config.Hive.MaxRequest),
		MaxConnections:           int(s.config.Hive.MaxConnections),
		KeepSessionsOnDisconnect: !s.config.Session.CloseOnDisconnect,
		Node:                     s.node,
		Peers:                    s.peers,
		Logger:                   s.log,
	}
	if s.auth.Enabled() {
		c.SignIn = func(ctx context.Context, user, password, host string) (identity.Identity, error) {
			return s.auth.Password(ctx, user, password, host, string(Hive))
		}
	}
	if !s.config.Auth.LetsIn(string(Hive)) {
		c.WithoutSASL = s.refuseNoSASL
	}
	front := hive.NewServer(sessions, c)
	front.RegisterRelay(s.grpc)
	s.onDrain(front.Drain)
	s.onReload(func(c config.Config) { front.SetLimits(int(c.Hive.MaxRequest), int(c.Hive.MaxConnections)) }, "hive.max_request", "hive.max_connections")
	s.frontEnds = append(s.frontEnds, frontEnd{Hive, front.Serve, front.Shutdown})
	s.flight = flight.Register(s.grpc, sessions, flight.Config{
		Version: s.version, SignIn: s.signInToGRPC(flight.Protocol), KeepSessionsOnDisconnect: !s.config.Session.CloseOnDisconnect,
		Node: s.node, Peers: s.peers, Logger: s.log,
	})
	return sessions, front
}

var errNoSASL = fmt.Errorf("%w: NOSASL proves nothing about who you are; sign in with SASL PLAIN "+
	"(no auth=noSasl in a JDBC URL; auth='LDAP' for PyHive, auth_mechanism='PLAIN' for impyla)", identity.ErrUnauthenticated)

func (s *Server) refuseNoSASL(host string) error {
	s.recordUnproved(Hive, host)
	return errNoSASL
}

func (s *Server) sessionConfig(c config.Session) session.Config {
	return session.Config{
		Node:                 s.node.Self().ID,
		Audit:                s.audit,
		IdleTimeout:          time.Duration(c.IdleTimeout),
		OperationIdleTimeout: time.Duration(c.OperationIdleTimeout),
		FetchTimeout:         time.Duration(c.FetchTimeout),
		QueryTimeout:         time.Duration(c.QueryTimeout),
		MaxSessions:          int(c.MaxSessions),
		MaxPerUser:           int(c.MaxPerUser),
		MaxPerAddress:        int(c.MaxPerAddress),
		MaxPerUserAddress:    int(c.MaxPerUserAddress),
		MaxOperations:        int(c.MaxOperations),
		SpoolBytes:           int64(c.Spool),
		TotalSpoolBytes:      int64(c.TotalSpool),
		Ended:                s.statementEnded,
		Logger:               s.log,
	}
}
