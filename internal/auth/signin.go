package auth

import (
	"cmp"
	"context"
	"encoding/base64"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/inari/inari/internal/audit"
	"github.com/inari/inari/internal/identity"
)

const maxCredentialBytes = 32 << 10

var (
	errWrongPassword = denied("wrong user name or password")
	errNoName        = denied("give a user name and password")
	errTooLong       = denied("the password or token is over %d KiB", maxCredentialBytes>>10)
)

func denied(format string, args ...any) error {
	return fmt.Errorf("%w: %s", identity.ErrUnauthenticated, fmt.Sprintf(format, args...))
}

// Password signs in a user who calls from address, a host without a port. If the password is a token,
// the token says who the user is. Errors wrap one of package identity's, or the context's.
func (s *Service) Password(ctx context.Context, user, password, address, protocol string) (identity.Identity, error) {
	if !s.enabled {
		return identity.Identity{User: cmp.Or(user, identity.Anonymous), Address: address}, nil
	}
	if s.issuer != nil && isJWT(password) {
		return s.bearer(ctx, password, address, protocol)
	}
	id, err := claimed(user, address)
	if err == nil {
		id.Method, err = s.checkPassword(ctx, id, password)
	}
	return s.conclude(id, protocol, err)
}

// claimed returns who a caller says they are.
func claimed(user, address string) (identity.Identity, error) {
	name, err := identity.Name(user)
	switch {
	case err != nil:
		err = fmt.Errorf("%w (%w)", errNoName, err)
	case name == identity.Anonymous:
		err = errNoName
	}
	return identity.Identity{User: cmp.Or(name, identity.Anonymous), Address: address}, err
}

// checkPassword asks one source alone, so that nobody in the directory can take a name in the file.
func (s *Service) checkPassword(ctx context.Context, id identity.Identity, password string) (identity.Method, error) {
	switch {
	case password == "": // to LDAP it would be an anonymous bind, which succeeds
		return "", denied("the password is empty")
	case len(password) > maxCredentialBytes:
		return "", errTooLong
	}
	a := attempt{user: id.User, address: id.Address, password: password, limit: s.rules.Load().maxFailures}
	switch {
	case s.inHtpasswd(id.User) || s.htpasswd != nil && s.ldap == nil:
		hash, check := s.htpasswd.Get().checker(id.User, password)
		a.version, a.gate, a.check = hash, s.hashing, check
		return identity.Htpasswd, s.guard.try(ctx, a)
	case s.ldap != nil:
		a.maxAge, a.gate, a.check = rebindAfter, s.ldap.binding, func() error { return s.ldap.bind(id.User, password) }
		if err := s.guard.try(ctx, a); err != nil {
			return identity.LDAP, err
		}
		// The password may be a remembered one, of a user who has since been removed.
		id.Method = identity.LDAP
		_, err := s.Standing(ctx, id)
		return identity.LDAP, err
	}
	return "", denied("this node takes no passwords")
}

func (s *Service) inHtpasswd(user string) bool {
	return s.htpasswd != nil && s.htpasswd.Get().hashes[user] != ""
}

// bearer signs in the holder of a token: the issuer's, or if the protocol is "iceberg" one from Delegate.
func (s *Service) bearer(ctx context.Context, token, address, protocol string) (identity.Identity, error) {
	id := identity.Identity{User: identity.Anonymous, Address: address}
	if !s.enabled {
		return id, nil
	}
	var holder identity.Identity
	var err error
	switch {
	case len(token) > maxCredentialBytes:
		err = errTooLong
	case strings.HasPrefix(token, delegatedPrefix):
		holder, err = s.checkDelegated(ctx, token, protocol)
	case s.issuer != nil:
		holder, err = s.issuer.verify(ctx, token)
	default:
		err = denied("this node takes no bearer tokens")
	}
	// No token can be guessed, so a good one is taken even from an address that has sent many bad ones.
	if err == nil {
		id, id.Address = holder, address
	} else if errors.Is(err, identity.ErrUnauthenticated) {
		err = cmp.Or(s.guard.badToken(address, s.rules.Load().maxFailures), err)
	}
	return s.conclude(id, protocol, err)
}

// Header signs in by the value of an Authorization header, Basic or Bearer. It may be empty.
func (s *Service) Header(ctx context.Context, value, address, protocol string) (identity.Identity, error) {
	scheme, rest, _ := strings.Cut(value, " ")
	rest = strings.TrimSpace(rest)
	problem := "give a user name and password, or a bearer token"
	switch strings.ToLower(scheme) {
	case "bearer":
		return s.bearer(ctx, rest, address, protocol)
	case "basic":
		text, err := base64.StdEncoding.DecodeString(rest)
		if user, password, ok := strings.Cut(string(text), ":"); ok && err == nil {
			return s.Password(ctx, user, password, address, protocol)
		}
		problem = "Basic credentials must be USER:PASSWORD in base64"
	case "negotiate":
		problem = "Kerberos is not supported; " + problem
	}
	id := identity.Identity{User: identity.Anonymous, Address: address}
	if !s.enabled {
		return id, nil
	}
	return s.conclude(id, protocol, denied("%s", problem))
}

// Proof signs in a user by a mechanism that a front end carries out itself, such as DIGEST-MD5, under
// the same limits as a password. It calls proved unless the caller has failed too often.
func (s *Service) Proof(ctx context.Context, method identity.Method, user, address, protocol string, proved func() bool) (identity.Identity, error) {
	id, err := claimed(user, address)
	if id.Method = method; err == nil {
		err = s.guard.try(ctx, attempt{
			user: id.User, address: address, limit: s.rules.Load().maxFailures, gate: s.proving,
			check: func() error {
				if !proved() {
					return errWrongPassword
				}
				return nil
			},
		})
	}
	return s.conclude(id, protocol, err)
}

// recordEvery is how often the trail repeats a sign-in. HTTP clients make one with every request.
const recordEvery = time.Minute

type signInKey struct {
	user, address, protocol string
	method                  identity.Method
	problem                 string
}

// conclude records a sign-in, and returns no identity beside an error.
func (s *Service) conclude(id identity.Identity, protocol string, err error) (identity.Identity, error) {
	key := signInKey{user: id.User, address: id.Address, protocol: protocol, method: id.Method}
	if err != nil {
		// Nothing that a caller can vary at will is in the key, or each try would add a line and fill the disk.
		key.user, key.address, key.problem = "", networkOf(id.Address), err.Error()
		if errors.Is(err, errNoName) {
			key.problem = errNoName.Error()
		}
	}
	// Every wrong password is recorded, since the guard bounds how many there are.
	if last, _ := s.recorded.Get(key); time.Since(last) >= recordEvery || errors.Is(err, errWrongPassword) {
		s.recorded.Add(key, time.Now())
		refused := errors.Is(err, identity.ErrUnauthenticated) || errors.Is(err, identity.ErrThrottled)
		s.audit.Record(audit.Event{Kind: audit.SignIn, Who: id, Protocol: protocol, Err: err, Refused: refused})
	}
	if err != nil {
		return identity.Identity{}, err
	}
	return id, nil
}
