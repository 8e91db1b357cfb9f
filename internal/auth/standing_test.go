package auth

import (
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/inari/inari/internal/auth/authtest"
	"github.com/inari/inari/internal/identity"
)

const company = `
auth:
  htpasswd: %s
  admins: [Root]
  admin_groups: [OPS]
  groups: {Sales: [ANN, olga], ops: [olga], staff: [ann]}
  proxy_users:
    Hue: {users: ["*"], hosts: [10.0.0.0/24, "2001:db8::1"]}
    etl: {users: [Bob, root], groups: [SALES], hosts: ["*"]}
`

func TestStanding(t *testing.T) {
	s := start(t, company, authtest.Htpasswd(t, "root", "ann", "olga", "bob"))
	for user, want := range map[string]identity.Standing{
		"root": {Admin: true}, "ann": {Groups: []string{"sales", "staff"}}, "olga": {Groups: []string{"ops", "sales"}, Admin: true}, "bob": {},
	} {
		got, err := s.Standing(t.Context(), signIn(t, s, user))
		wantEqual(t, got, err, want)
	}
	got, err := s.Standing(t.Context(), identity.Identity{User: identity.Anonymous})
	wantEqual(t, got, err, identity.Standing{})
	for _, id := range []identity.Identity{{User: "root"}, {}, {User: "ann", Real: "root"}} {
		_, err = s.Standing(t.Context(), id)
		wantError(t, err, identity.ErrUnauthenticated, "has not signed in")
	}
}

func TestProxyRules(t *testing.T) {
	s := start(t, company, authtest.Htpasswd(t, "root", "ann", "hue", "etl"))
	for line, allowed := range map[string]bool{
		"hue ann 10.0.0.9": true, "hue Stranger ::ffff:10.0.0.9": true, "hue ann 2001:db8::1": true,
		"hue ann 10.0.1.9": false, "hue ann 2001:db8::2": false, "hue ann nowhere": false,
		"hue root 10.0.0.9": false, "hue ROOT 10.0.0.9": false, "hue olga 10.0.0.9": false,
		"etl bob 10.9.9.9": true, "etl ann 10.9.9.9": true, "etl root 10.9.9.9": true, "etl olga 10.9.9.9": false, "etl hue 10.9.9.9": false,
		"root olga 10.9.9.9": true, "ann bob 10.0.0.9": false, "hue a\x00 10.0.0.9": false,
	} {
		f := strings.Fields(line)
		got, err := s.ActAs(t.Context(), identity.Identity{User: f[0], Method: identity.Htpasswd, Address: f[2]}, f[1])
		if allowed {
			wantEqual(t, got, err, identity.Identity{User: strings.ToLower(f[1]), Real: f[0], Method: identity.Htpasswd, Address: f[2]})
		} else {
			wantError(t, err, identity.ErrForbidden, "")
		}
	}

	ann := signIn(t, s, "ann")
	got, err := s.ActAs(t.Context(), ann, "ANN")
	wantEqual(t, got, err, ann)
	_, err = s.ActAs(t.Context(), identity.Identity{User: identity.Anonymous, Address: here}, "ann")
	wantError(t, err, identity.ErrForbidden, "anonymous may not act as ann")

	// Acting as one who has a rule does not lend that rule.
	asETL, _ := s.ActAs(t.Context(), signIn(t, s, "hue"), "etl")
	_, err = s.ActAs(t.Context(), asETL, "root")
	wantError(t, err, identity.ErrForbidden, "hue may not act as root from 10.0.0.1")

	// Nor does an admin, or the holder of a token, keep their own standing.
	asBob, _ := s.ActAs(t.Context(), identity.Identity{User: "root", Method: identity.Token, Groups: []string{"ops"}}, "bob")
	standing, err := s.Standing(t.Context(), asBob)
	wantEqual(t, standing, err, identity.Standing{})
}

func TestReloadReachesThoseSignedIn(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		path := authtest.Htpasswd(t, "root", "hue", "etl")
		s := start(t, company, path)
		root := signIn(t, s, "root")
		byHue, _ := s.ActAs(t.Context(), signIn(t, s, "hue"), "ann")
		byETL, _ := s.ActAs(t.Context(), signIn(t, s, "etl"), "ann")

		wantError(t, s.Reload(settings(t, "").Auth), nil, "only a restart")
		wantError(t, s.Reload(settings(t, "auth: {htpasswd: x, proxy_users: {a: {}}}").Auth), nil, "needs users")
		got, err := s.Standing(t.Context(), root)
		wantEqual(t, got, err, identity.Standing{Admin: true})

		authtest.WriteHtpasswd(t, path, "root", "hue")
		time.Sleep(2 * time.Second)
		_, err = s.Standing(t.Context(), byETL)
		wantError(t, err, identity.ErrUnauthenticated, "etl is no longer a user")

		wantEqual(t, s.Reload(settings(t, "auth: {htpasswd: %s, groups: {new: [root]}}", path).Auth), nil, nil)
		got, err = s.Standing(t.Context(), root)
		wantEqual(t, got, err, identity.Standing{Groups: []string{"new"}})
		_, err = s.Standing(t.Context(), byHue)
		wantError(t, err, identity.ErrForbidden, "hue may not act as ann")
	})
}

func TestDelegatedTokens(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		path := authtest.Htpasswd(t, "ann", "hue")
		node, other := start(t, company, path), start(t, company, path)
		token := node.Delegate(signIn(t, node, "ann"))
		asBob, _ := node.ActAs(t.Context(), signIn(t, node, "hue"), "bob")
		refused := func(token, protocol, want string) {
			t.Helper()
			_, err := other.bearer(t.Context(), token, here, protocol)
			wantError(t, err, identity.ErrUnauthenticated, want)
		}

		got, err := other.Header(t.Context(), "Bearer "+token, "10.7.7.7", "iceberg")
		wantEqual(t, got, err, identity.Identity{User: "ann", Method: identity.Delegated, Address: "10.7.7.7"})
		got, err = other.bearer(t.Context(), node.Delegate(asBob), "10.7.7.7", "iceberg")
		wantEqual(t, got, err, identity.Identity{User: "bob", Method: identity.Delegated, Address: "10.7.7.7"})

		refused(token, "http", "only for the Iceberg catalog")
		refused((&Service{delegationKey: deriveKey("another", "p")}).Delegate(asBob), "iceberg", "not from this cluster")
		refused((&Service{delegationKey: deriveKey("", "p")}).Delegate(asBob), "iceberg", "not from this cluster")

		authtest.WriteHtpasswd(t, path, "ann")
		time.Sleep(2 * time.Second)
		refused(node.Delegate(asBob), "iceberg", "hue is no longer a user")

		node.Close() // or they would read the file for a month
		other.Close()
		time.Sleep(delegatedLife)
		refused(token, "iceberg", "has expired")
	})
}
