// Package issuertest is a minimal OpenID provider on loopback, with discovery and a key set, for
// tests that need only Go. The JavaScript library's tests use a real provider.
package issuertest

import (
	"crypto/ed25519"
	"encoding/json"
	"net/http"
	"net/http/httptest"
	"testing"
	"time"

	"github.com/go-jose/go-jose/v4"
	"github.com/go-jose/go-jose/v4/jwt"
)

const (
	// Audience is the audience of every token.
	Audience = "app"
	// Range is the CIDR range that the server under test must be allowed to connect to.
	Range = "127.0.0.1/32"
)

// An Issuer signs a token for any subject.
type Issuer struct {
	URL string

	server *httptest.Server
	signer jose.Signer
}

// Start runs an issuer until the test ends.
func Start(t testing.TB) *Issuer {
	issuer := New()
	t.Cleanup(issuer.Close)
	return issuer
}

// New runs an issuer until it is closed.
func New() *Issuer {
	// Neither making an Ed25519 key nor signing with it can fail.
	_, private, _ := ed25519.GenerateKey(nil)
	key := jose.JSONWebKey{KeyID: "only", Key: private}
	signer, _ := jose.NewSigner(jose.SigningKey{Algorithm: jose.EdDSA, Key: key}, nil)
	// One document serves for discovery and as the key set.
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		url := "http://" + r.Host
		_ = json.NewEncoder(w).Encode(map[string]any{"issuer": url, "jwks_uri": url, "keys": []any{key.Public()}})
	}))
	return &Issuer{URL: server.URL, server: server, signer: signer}
}

// Close stops the issuer.
func (i *Issuer) Close() { i.server.Close() }

// Token returns a token for subject that is valid for an hour.
func (i *Issuer) Token(subject string) string {
	return i.TokenUntil(subject, time.Now().Add(time.Hour))
}

// TokenUntil returns a token for subject that expires at expiry, rounded down to a whole second.
func (i *Issuer) TokenUntil(subject string, expiry time.Time) string {
	claims := jwt.Claims{Issuer: i.URL, Audience: jwt.Audience{Audience}, Subject: subject, Expiry: jwt.NewNumericDate(expiry)}
	token, _ := jwt.Signed(i.signer).Claims(claims).Serialize()
	return token
}
