package auth

import (
	"context"
	"encoding/base64"
	"encoding/pem"
	"errors"
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/go-jose/go-jose/v4"
	"github.com/go-jose/go-jose/v4/jwt"

	"github.com/inari/inari/internal/auth/authtest"
	"github.com/inari/inari/internal/identity"
)

type claims = map[string]any

func TestTokens(t *testing.T) {
	issuer := authtest.NewIssuer(t)
	s := start(t, "auth: {oidc: %s, admin_groups: [ops]}", issuer.YAML())
	token := issuer.Token("Ann", "Sales", "ops")
	want := identity.Identity{User: "ann", Method: identity.Token, Groups: []string{"ops", "sales"}, Address: here}
	for _, header := range []string{"Bearer " + token, basic("ann", token), basic("root", token), basic("", token)} {
		id, err := s.Header(t.Context(), header, here, "http")
		wantEqual(t, id, err, want)
	}
	standing, err := s.Standing(t.Context(), want)
	wantEqual(t, standing, err, identity.Standing{Groups: want.Groups, Admin: true})
	_, err = s.Password(t.Context(), "ann", "a password", here, "hive")
	wantError(t, err, identity.ErrUnauthenticated, "takes no passwords")

	stranger := &authtest.Issuer{URL: issuer.URL}
	stranger.Rotate()
	parts, rootParts := strings.Split(token, "."), strings.Split(issuer.Token("root"), ".")
	hmac, _ := jose.NewSigner(jose.SigningKey{Algorithm: jose.HS256, Key: []byte(issuer.JWKS())}, nil)
	byPublicKey, _ := jwt.Signed(hmac).Claims(claims{"sub": "root", "iss": issuer.URL, "aud": "inari", "exp": 1 << 33}).Serialize()
	unsigned := base64.RawURLEncoding.EncodeToString([]byte(`{"alg":"none"}`)) + "." + parts[1] + "."
	now := time.Now().Unix()
	for token, want := range map[string]string{
		unsigned:              "not a JWT signed with",
		byPublicKey:           "not a JWT signed with",
		stranger.Token("ann"): "not signed by any of the issuer's keys",
		parts[0] + "." + rootParts[1] + "." + parts[2]:                           "not signed by any of the issuer's keys",
		issuer.Sign(claims{"sub": "a", "iss": "other"}):                          `issuer is "other"`,
		issuer.Sign(claims{"sub": "a", "aud": "other"}):                          `audience does not include "inari"`,
		issuer.Sign(claims{"sub": "a", "aud": []any{}}):                          "audience does not include",
		issuer.Sign(claims{"sub": "a", "exp": now - 60}):                         "has expired",
		issuer.Sign(claims{"sub": "a", "exp": nil}):                              "has no expiry",
		issuer.Sign(claims{"sub": "a", "nbf": now + 600}):                        "not valid yet",
		issuer.Sign(claims{}):                                                    `claim "sub": the user name is empty`,
		issuer.Token("\u212aim"):                                                 "U+212A",
		issuer.Token("Anonymous"):                                                "names no user",
		issuer.Sign(claims{"sub": "a", "groups": []int{1}}):                      "not a list of names",
		issuer.Sign(claims{"sub": "a", "_claim_names": claims{"groups": "src"}}): "when there are too many",
	} {
		_, err := s.bearer(t.Context(), token, here, "http")
		wantError(t, err, identity.ErrUnauthenticated, want)
	}
}

func TestOtherClaims(t *testing.T) {
	issuer := authtest.NewIssuer(t)
	for name, c := range map[string]claims{
		"realm_access.roles":     {"realm_access": claims{"roles": []string{"a"}}, "aud": []string{"x", "inari"}},
		"https://example.com/gs": {"https://example.com/gs": "a"},
	} {
		s := start(t, "auth: {oidc: {issuer: %q, audience: inari, user_claim: email, groups_claim: %q}}", issuer.URL, name)
		c["email"] = "ann@example.com"
		id, err := s.bearer(t.Context(), issuer.Sign(c), here, "http")
		wantEqual(t, id, err, identity.Identity{User: "ann@example.com", Method: identity.Token, Groups: []string{"a"}, Address: here})
		c["email_verified"] = false
		_, err = s.bearer(t.Context(), issuer.Sign(c), here, "http")
		wantError(t, err, identity.ErrUnauthenticated, "has not verified")
	}
}

func TestARememberedTokenEndsWithItsTimeOrItsKey(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		issuer := &authtest.Issuer{URL: "urn:issuer"}
		issuer.Rotate()
		path := file(t, "\ufeff"+strings.Replace(issuer.JWKS(), "[", `[{"kty": "unknown"}, `, 1))
		s := start(t, "auth: {max_failures: 1, oidc: {issuer: 'urn:issuer', audience: inari, jwks: %s}}", path)
		try := func(token string) error {
			_, err := s.bearer(t.Context(), token, here, "http")
			return err
		}
		brief, long := issuer.Sign(claims{"sub": "ann", "exp": time.Now().Unix() + 10}), issuer.Token("ann")
		wantEqual(t, errors.Join(try(brief), try(long)), nil, nil)
		time.Sleep(time.Minute)
		wantError(t, try(brief), identity.ErrUnauthenticated, "has expired")

		issuer.Rotate()
		rewrite(t, path, issuer.JWKS())
		time.Sleep(time.Minute)
		for range perAddress {
			wantError(t, try(long), identity.ErrUnauthenticated, "not signed by")
		}
		wantError(t, try(long), identity.ErrThrottled, "")
		wantEqual(t, try(issuer.Token("ann")), nil, nil)
	})
}

func TestDiscoveryOverTLSFindsANewKeyAndSparesTheIssuer(t *testing.T) {
	issuer := &authtest.Issuer{}
	issuer.Rotate()
	var requests atomic.Int32
	server := httptest.NewTLSServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		requests.Add(1)
		issuer.ServeHTTP(w, r)
	}))
	defer server.Close()
	issuer.URL = server.URL
	ca := file(t, string(pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: server.Certificate().Raw})))
	s := start(t, "auth: {oidc: {issuer: %q, audience: inari, ca: %s}}", issuer.URL, ca)
	// dated sets how old the keys are, so that the test need not wait, and holds on a slow machine.
	dated := func(age time.Duration) {
		a, _ := s.issuer.keySource.(*discovery).cache.answers.Get("")
		a.fetched = time.Now().Add(-age)
	}

	_, err := s.bearer(t.Context(), issuer.Token("ann"), here, "http")
	wantEqual(t, requests.Load(), err, 2)
	issuer.Rotate()
	dated(-time.Hour)
	_, err = s.bearer(t.Context(), issuer.Token("ann"), here, "http")
	wantError(t, err, identity.ErrUnauthenticated, "not signed by")
	dated(doubtKeysAfter)
	_, err = s.bearer(t.Context(), issuer.Token("ann"), here, "http")
	wantEqual(t, requests.Load(), err, 4)

	_, err = start(t, "auth: {oidc: %s}", issuer.YAML()).bearer(t.Context(), issuer.Token("ann"), here, "http")
	wantError(t, err, identity.ErrUnavailable, "keys cannot be had") // its certificate is not trusted
}

func TestAnIssuerThatAnswersWrongly(t *testing.T) {
	for want, answer := range map[string]string{
		`calls itself "other"`: `{"issuer": "other", "jwks_uri": "SELF"}`,
		"must be an https URL": `{"issuer": "SELF", "jwks_uri": "ftp://127.0.0.1/keys"}`,
		"holds no public key":  `{"issuer": "SELF", "jwks_uri": "SELF", "keys": [{"kty": "oct", "k": "c2VjcmV0"}]}`,
		"invalid character":    "<html>",
		"too large":            strings.Repeat(" ", maxIssuerReply+1),
	} {
		server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			fmt.Fprint(w, strings.ReplaceAll(answer, "SELF", "http://"+r.Host))
		}))
		_, err := (&discovery{issuer: server.URL}).fetch(t.Context())
		wantError(t, err, nil, want)
		server.Close()
	}
}

func TestFreshAnswers(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var fetches atomic.Int32
		var down atomic.Bool
		f := newFresh(2*time.Second, 5*time.Second, func(string) (int32, error) {
			n := fetches.Add(1)
			if time.Sleep(100 * time.Millisecond); down.Load() {
				return 0, identity.ErrUnavailable
			}
			return n, nil
		})
		want := func(want int32) {
			t.Helper()
			got, err := f.get(t.Context(), "k")
			wantEqual(t, got, err, want)
		}
		gone, cancel := context.WithCancel(t.Context())
		cancel()
		_, err := f.get(gone, "k")
		wantError(t, err, context.Canceled, "")
		crowd(50, func(int) { want(1) })

		time.Sleep(2 * time.Second)
		want(1) // at once, while the next is fetched
		time.Sleep(time.Second)
		want(2)

		down.Store(true)
		time.Sleep(2 * time.Second)
		want(2)
		time.Sleep(2 * time.Second)
		for range 10 {
			_, err = f.get(t.Context(), "k")
			wantError(t, err, identity.ErrUnavailable, "")
		}
		down.Store(false)
		time.Sleep(retryAfter)
		want(5)
	})
}
