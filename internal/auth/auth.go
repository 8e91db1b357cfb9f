// Package auth finds out who is asking: by password, from an htpasswd file or LDAP, or by a
// signed token. It slows down whoever guesses, and records sign-ins in the audit trail.
package auth

import (
	"cmp"
	"errors"
	"fmt"
	"log/slog"
	"reflect"
	"sync/atomic"
	"time"

	lru "github.com/hashicorp/golang-lru/v2"

	"github.com/inari/inari/internal/audit"
	"github.com/inari/inari/internal/config"
	"github.com/inari/inari/internal/watch"
)

// Options says how to build a Service. Any field may be left zero.
type Options struct {
	Auth config.Auth
	TLS  config.TLS
	// Secret signs delegated tokens. Nodes that share it accept each other's. Without one, only this Service does.
	Secret string
	Audit  audit.Recorder
	Log    *slog.Logger
}

// Service is the identity.Directory of a node, and checks credentials for all its ports. With no way
// to sign in configured, it believes everyone.
type Service struct {
	enabled bool
	log     *slog.Logger
	audit   audit.Recorder
	rules   atomic.Pointer[rules]

	// The sources of users; each may be nil.
	htpasswd *watch.Value[users]
	ldap     *directory
	issuer   *issuer

	guard         *guard
	hashing       *gate
	proving       *gate // apart, so that cheap proofs do not queue behind hashes
	recorded      *lru.Cache[signInKey, time.Time]
	delegationKey []byte
	ticketKey     []byte

	certificates
}

// New reads the files that the settings name, and watches them until Close. It needs no answer from
// the directory or the issuer, so a node can start while they are down.
func New(o Options) (*Service, error) {
	s := &Service{
		enabled:       o.Auth.Enabled(),
		log:           cmp.Or(o.Log, slog.New(slog.DiscardHandler)),
		audit:         cmp.Or[audit.Recorder](o.Audit, audit.Discard{}),
		guard:         newGuard(),
		hashing:       newGate(hashers()),
		proving:       newGate(hashers()),
		recorded:      newCache[signInKey, time.Time](),
		delegationKey: deriveKey(o.Secret, "inari delegated tokens"),
		ticketKey:     deriveKey(o.Secret, "inari console tickets"),
	}
	if err := errors.Join(s.Reload(o.Auth), s.openSources(o.Auth), s.openCertificates(o.TLS, s.log)); err != nil {
		s.Close()
		return nil, err
	}
	if c := o.Auth; !s.enabled && len(c.Admins)+len(c.AdminGroups)+len(c.ProxyUsers) > 0 {
		s.log.Warn("auth.admins and auth.proxy_users do nothing until auth.htpasswd, auth.ldap or auth.oidc is set: everyone is an admin")
	}
	return s, nil
}

func (s *Service) openSources(c config.Auth) (err error) {
	if c.Htpasswd != "" {
		if s.htpasswd, err = watch.File(s.log, parseHtpasswd, string(c.Htpasswd)); err != nil {
			return fmt.Errorf("auth.htpasswd: %w", err)
		}
	}
	// A section with any key in it is meant to be on, and must not leave the node open by lacking one.
	if !reflect.ValueOf(c.LDAP).IsZero() {
		if s.ldap, err = newDirectory(c.LDAP, s.log); err != nil {
			return err
		}
	}
	if c.OIDC != (config.OIDC{}) {
		s.issuer, err = newIssuer(c.OIDC, s.log)
	}
	return err
}

// Enabled reports whether callers must prove who they are.
func (s *Service) Enabled() bool { return s.enabled }

// Reloadable are the settings that Reload applies.
var Reloadable = []string{"auth.admins", "auth.admin_groups", "auth.groups", "auth.proxy_users", "auth.max_failures"}

// Reload applies new settings to all that is asked from now on. After an error the old ones hold.
func (s *Service) Reload(c config.Auth) error {
	if c.Enabled() != s.enabled {
		return errors.New("only a restart turns authentication on or off")
	}
	r, err := newRules(c)
	if err == nil {
		s.rules.Store(r)
	}
	return err
}

// Close ends all that New began. It may be called twice.
func (s *Service) Close() {
	s.htpasswd.Close()
	s.closeCertificates()
	if s.ldap != nil {
		s.ldap.close()
	}
	if s.issuer != nil {
		s.issuer.close()
	}
}

// cacheSize bounds each table that callers can make grow.
const cacheSize = 1 << 15

func newCache[K comparable, V any]() *lru.Cache[K, V] {
	cache, _ := lru.New[K, V](cacheSize) // which fails only for a size below 1
	return cache
}
