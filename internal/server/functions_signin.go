package server

import (
	"context"
	"errors"
	"fmt"

	"github.com/inari/inari/internal/frontend/drpc"
	"github.com/inari/inari/internal/function/rights"
	"github.com/inari/inari/internal/identity"
)

func (s *Server) openFunctionGuard() (*rights.Guard, error) {
	c := s.config.Auth
	if !c.Enabled() {
		if c.StormACL != "" || c.StormACLStrict {
			return nil, errors.New("auth.storm_acl needs a way to sign in, such as auth.storm_jaas or auth.htpasswd")
		}
		return nil, nil
	}
	guard, err := rights.Open(rights.Config{ACL: string(c.StormACL), Strict: c.StormACLStrict, JAAS: string(c.StormJAAS)}, s.auth, s.log)
	if err == nil {
		s.closers = append(s.closers, guard.Close)
	}
	return guard, err
}

func (s *Server) thriftSignIn(p Protocol) (signIn drpc.SignIn) {
	if !s.auth.Enabled() {
		return signIn
	}
	// unproved answers a client that uses one of Storm's transports which prove nothing.
	unproved := func(host, transport string) error {
		if s.config.Auth.LetsIn(string(p)) {
			return nil
		}
		s.recordUnproved(p, host)
		return fmt.Errorf("%w: %s proves nothing about who you are; use DigestSaslTransportPlugin, or have %s added to auth.unchecked",
			identity.ErrUnauthenticated, transport, p)
	}
	signIn.WithoutSASL = func(host string) error { return unproved(host, "Storm's default transport") }
	signIn.Password = func(ctx context.Context, user, password, host string) (identity.Identity, error) {
		if password == drpc.StormPassword {
			return identity.Identity{User: identity.Anonymous, Address: host}, unproved(host, "the fixed password of PlainSaslTransportPlugin")
		}
		return s.auth.Password(ctx, user, password, host, string(p))
	}
	if s.config.Auth.StormJAAS != "" {
		signIn.Digest = func(ctx context.Context, user, host string, knows func(string) bool) (identity.Identity, error) {
			return s.auth.Proof(ctx, identity.Digest, user, host, string(p), func() bool {
				password, listed := s.functions.guard.Password(user)
				return knows(password) && listed // in this order, so that the time taken does not tell who is a user
			})
		}
	}
	return signIn
}
