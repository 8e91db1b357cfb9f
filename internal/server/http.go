package server

import (
	"context"
	"errors"
	"log"
	"log/slog"
	"net"
	"net/http"
	"strings"
	"time"

	"github.com/inari/inari/internal/frontend/drpc"
)

func (s *Server) buildHTTP() {
	s.api().RegisterRelay(s.grpc)
	calls := drpc.NewHandler(s.functions.broker)
	// Bodies and replies are timed by their handlers, since a call may rightly take minutes.
	server := &http.Server{
		Handler:           s.keepOutOtherSites(s.router(s.routes(calls))),
		MaxHeaderBytes:    maxHTTPHeader,
		ReadHeaderTimeout: time.Minute,
		IdleTimeout:       time.Hour, // Hive's clients do not retry on a connection that was closed under them
		ErrorLog:          log.New(httpLog{s.log}, "", 0),
	}
	s.frontEnds = append(s.frontEnds, frontEnd{
		protocol: HTTP,
		serve:    func(l net.Listener) error { return except(server.Serve(l), http.ErrServerClosed) },
		shutdown: func(ctx context.Context) error {
			defer calls.Shutdown(ctx)
			defer server.Close()
			return server.Shutdown(ctx)
		},
	})
}

// httpLog takes net/http's complaints. A failed handshake is the client's fault, and one that
// never began is a balancer's probe.
type httpLog struct{ log *slog.Logger }

func (l httpLog) Write(line []byte) (int, error) {
	switch text := strings.TrimSpace(string(line)); {
	case !strings.Contains(text, "TLS handshake error"):
		l.log.Warn(text)
	case !strings.HasSuffix(text, ": EOF"):
		l.log.Info(text)
	}
	return len(line), nil
}

func except(err, expected error) error {
	if errors.Is(err, expected) {
		return nil
	}
	return err
}
