package client

import (
	"cmp"
	"context"
	"crypto/tls"
	"encoding/base64"
	"errors"
	"strings"

	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"
)

// WithTLS encrypts every connection. A nil config trusts the system's authorities. Each
// node's certificate must cover the name by which it is dialled, unless config sets ServerName.
func WithTLS(config *tls.Config) Option {
	return func(s *settings) { s.tls = cmp.Or(config, new(tls.Config)) }
}

// WithPassword signs in as a user. Without [WithTLS] the password travels in the clear.
func WithPassword(user, password string) Option {
	header := "Basic " + base64.StdEncoding.EncodeToString([]byte(user+":"+password))
	return func(s *settings) {
		if user == "" || strings.Contains(user, ":") {
			s.invalid = errors.New("a user's name must not be empty or hold a colon")
		}
		s.signIn = func(context.Context) (string, error) { return header, nil }
	}
}

// WithToken signs in with a bearer token, such as a JWT. Source is asked for each lookup
// and each new connection, perhaps concurrently, so it should keep a token until that
// expires. Its errors are retried. Without [WithTLS] the token travels in the clear.
func WithToken(source func(context.Context) (string, error)) Option {
	return func(s *settings) {
		if source == nil {
			s.invalid = errors.New("the token source is nil")
		}
		s.signIn = func(ctx context.Context) (string, error) {
			token, err := source(ctx)
			if err != nil {
				return "", status.Errorf(codes.Unavailable, "get a token: %v", err)
			}
			if token = strings.TrimSpace(token); token == "" || strings.ContainsFunc(token, func(r rune) bool { return r <= ' ' || r > '~' }) {
				return "", status.Error(codes.Unauthenticated, "a token must be one word of printable ASCII")
			}
			return "Bearer " + token, nil
		}
	}
}

// signIn gives the value of the authorization header, as gRPC's credentials for a request.
type signIn func(context.Context) (string, error)

func (s signIn) GetRequestMetadata(ctx context.Context, _ ...string) (map[string]string, error) {
	header, err := s(ctx)
	return map[string]string{"authorization": header}, err
}

func (signIn) RequireTransportSecurity() bool { return false }
