package server

import (
	"context"
	"fmt"

	"github.com/inari/inari/internal/audit"
	"github.com/inari/inari/internal/auth"
	"github.com/inari/inari/internal/config"
)

// security is the part of a Server that knows who is asking.
type security struct {
	auth  *auth.Service
	audit audit.Recorder
}

func (s *Server) buildAuth() (err error) {
	c := s.config
	s.audit = audit.Discard{}
	if c.Audit.File != "" {
		trail, err := audit.Open(string(c.Audit.File), s.log)
		if err != nil {
			return fmt.Errorf("audit.file: %w", err)
		}
		s.audit, s.closers = trail, append(s.closers, trail.Close)
	}
	if s.auth, err = auth.New(auth.Options{Auth: c.Auth, TLS: c.TLS, Secret: c.Cluster.Secret, Audit: s.audit, Log: s.log}); err != nil {
		return err
	}
	s.closers = append(s.closers, s.auth.Close)
	s.onReload(func(config.Config) {}, auth.Reloadable...) // which Reload applies first
	return nil
}

// recordUnproved audits a sign-in by a transport that carries no credentials.
func (s *Server) recordUnproved(p Protocol, host string) {
	_, _ = s.auth.Header(context.Background(), "", host, string(p)) // which always refuses
}
