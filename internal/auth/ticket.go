package auth

import (
	"context"
	"encoding/base64"
	"encoding/json"
	"strings"
	"time"

	"github.com/go-jose/go-jose/v4/jwt"

	"github.com/inari/inari/internal/identity"
)

const ticketLife = 12 * time.Hour

// Ticket signs a user in as Password does, and returns what a browser shows in its place. Any node of the
// cluster takes it, for twelve hours or until the token that stood for the password expires.
func (s *Service) Ticket(ctx context.Context, user, password, address, protocol string) (string, error) {
	id, err := s.Password(ctx, user, password, address, protocol)
	if err != nil {
		return "", err
	}
	expiry := time.Now().Add(ticketLife)
	if id.Method == identity.Token { // whose signature and claims have just been checked
		var claims struct{ Exp jwt.NumericDate }
		payload, _ := base64.RawURLEncoding.DecodeString(strings.Split(password, ".")[1])
		if _ = json.Unmarshal(payload, &claims); claims.Exp.Time().Before(expiry) {
			expiry = claims.Exp.Time()
		}
	}
	return seal(s.ticketKey, id, expiry), nil
}

// TicketHolder returns who a ticket was given to, if they are still a user.
func (s *Service) TicketHolder(ctx context.Context, ticket, address string) (identity.Identity, error) {
	d, genuine := unseal(s.ticketKey, ticket)
	if !genuine || time.Now().After(d.Expiry.Time()) {
		return identity.Identity{}, denied("your sign-in has expired")
	}
	if _, err := s.Standing(ctx, d.Origin); err != nil {
		return identity.Identity{}, err
	}
	d.Origin.Address = address
	return d.Origin, nil
}
