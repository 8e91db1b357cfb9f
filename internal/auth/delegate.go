package auth

import (
	"cmp"
	"context"
	"crypto/hmac"
	"crypto/rand"
	"crypto/sha256"
	"strings"
	"time"

	"github.com/go-jose/go-jose/v4"
	"github.com/go-jose/go-jose/v4/jwt"

	"github.com/inari/inari/internal/identity"
)

const (
	delegatedPrefix   = "inari1."
	delegatedProtocol = "iceberg"
	// delegatedLife is long because a Spark session reads its token once.
	delegatedLife = 30 * 24 * time.Hour
)

type delegation struct {
	Origin identity.Identity `json:"origin"`
	Expiry jwt.NumericDate   `json:"exp"`
}

// deriveKey keeps a token that was made for one purpose from serving another, such as passing for a peer.
func deriveKey(secret, purpose string) []byte {
	mac := hmac.New(sha256.New, []byte(cmp.Or(secret, rand.Text())))
	mac.Write([]byte(purpose))
	return mac.Sum(nil)
}

// Delegate returns a bearer token with which a Spark application uses the Iceberg catalog, and nothing
// else, as id.User. It lasts 30 days, or until id loses its standing.
func (s *Service) Delegate(id identity.Identity) string {
	return delegatedPrefix + seal(s.delegationKey, id, time.Now().Add(delegatedLife))
}

func seal(key []byte, id identity.Identity, expiry time.Time) string {
	// Neither step can fail, with a key of 32 bytes and claims that are strings.
	signer, _ := jose.NewSigner(jose.SigningKey{Algorithm: jose.HS256, Key: key}, nil)
	token, _ := jwt.Signed(signer).Claims(delegation{id, *jwt.NewNumericDate(expiry)}).Serialize()
	return token
}

func unseal(key []byte, token string) (d delegation, genuine bool) {
	parsed, err := jwt.ParseSigned(token, []jose.SignatureAlgorithm{jose.HS256})
	genuine = err == nil && parsed.Claims(key, &d) == nil
	return d, genuine
}

func (s *Service) checkDelegated(ctx context.Context, token, protocol string) (identity.Identity, error) {
	d, genuine := unseal(s.delegationKey, strings.TrimPrefix(token, delegatedPrefix))
	switch {
	case !genuine:
		return identity.Identity{}, denied("the delegated token is not from this cluster")
	case protocol != delegatedProtocol:
		return identity.Identity{}, denied("a delegated token is only for the Iceberg catalog")
	case time.Now().After(d.Expiry.Time()):
		return identity.Identity{}, denied("the delegated token has expired; open a new session")
	}
	if _, err := s.Standing(ctx, d.Origin); err != nil {
		return identity.Identity{}, err
	}
	return identity.Identity{User: d.Origin.User, Method: identity.Delegated, Groups: d.Origin.Groups}, nil
}
