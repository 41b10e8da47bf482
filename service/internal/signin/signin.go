// Package signin verifies the JWTs of OpenID providers. go-jose and go-oidc check the signature
// and the claims. This package fetches and caches each issuer's keys, and words the refusals.
package signin

import (
	"context"
	"crypto/sha256"
	"net/http"
	"strings"
	"sync"
	"time"

	"github.com/coreos/go-oidc/v3/oidc"
	"github.com/go-jose/go-jose/v4"
	"github.com/maypok86/otter/v2"

	"github.com/boonbane/boonbane/internal/fact"
	"github.com/boonbane/boonbane/service/internal/fault"
)

// algorithms are the public-key ones, which excludes "none" and HMAC.
var algorithms = []string{
	oidc.RS256, oidc.RS384, oidc.RS512, oidc.PS256, oidc.PS384, oidc.PS512, oidc.ES256, oidc.ES384, oidc.ES512, oidc.EdDSA, ed25519Algorithm,
}

var joseAlgorithms = func() (list []jose.SignatureAlgorithm) {
	for _, name := range algorithms {
		list = append(list, jose.SignatureAlgorithm(name))
	}
	return list
}()

// IsToken reports whether a token is a JWT with a supported algorithm.
func IsToken(token string) bool {
	if strings.Count(token, ".") != 2 {
		return false
	}
	_, err := jose.ParseSignedCompact(token, joseAlgorithms)
	return err == nil
}

// A Verifier caches the keys of each issuer that it is asked about.
type Verifier struct {
	client *http.Client
	// verified caches valid tokens, since checking a signature takes about as long as a command.
	verified *otter.Cache[cacheKey, cacheEntry]

	mu      sync.Mutex
	issuers map[string]*issuer // never pruned: only an admin key can set an issuer
}

// These bound the memory of Verifier.verified.
const maxCachedTokens, maxCachedSubject = 20_000, 255

// A cacheKey is a token's hash, with the settings that it was checked against.
type cacheKey struct {
	issuer, audience string
	hash             [sha256.Size]byte
}

// A cacheEntry is valid only until the issuer's keys are fetched again.
type cacheEntry struct {
	Claims
	keysFetched time.Time
}

// New returns a verifier that fetches keys with client.
func New(client *http.Client) *Verifier {
	bounded := *client
	bounded.Transport = limitedTransport{client.Transport}
	return &Verifier{client: &bounded, verified: otter.Must(&otter.Options[cacheKey, cacheEntry]{MaximumSize: maxCachedTokens}), issuers: map[string]*issuer{}}
}

// Claims are what a valid token says.
type Claims struct {
	Subject string
	Expiry  time.Time
}

// Verify checks a token's signature, purpose, issuer, audience and expiry. It refuses with
// UNAUTHENTICATED, or with IDENTITY_UNAVAILABLE if the keys cannot be fetched.
func (v *Verifier) Verify(ctx context.Context, issuerURL, audience, token string) (Claims, error) {
	key, fetched := cacheKey{issuerURL, audience, sha256.Sum256([]byte(token))}, v.issuer(issuerURL).keySet().fetched
	if p, ok := v.verified.GetIfPresent(key); ok && p.keysFetched.Equal(fetched) && time.Since(fetched) <= refreshAge && time.Now().Before(p.Expiry) {
		return p.Claims, nil
	}
	claims, err := v.verify(ctx, issuerURL, audience, token)
	if err == nil && len(claims.Subject) <= maxCachedSubject {
		v.verified.Set(key, cacheEntry{claims, fetched})
	}
	return claims, err
}

func (v *Verifier) verify(ctx context.Context, issuerURL, audience, token string) (Claims, error) {
	check := &signatureCheck{issuer: v.issuer(issuerURL)}
	verified, err := oidc.NewVerifier(issuerURL, check, &oidc.Config{ClientID: audience, SupportedSigningAlgs: algorithms}).Verify(ctx, token)
	switch {
	case err == nil:
		return Claims{Subject: verified.Subject, Expiry: verified.Expiry}, nil
	case check.err != nil:
		return Claims{}, check.err
	case check.payload == nil:
		return Claims{}, Untrusted()
	default:
		return Claims{}, explain(err, check.payload, issuerURL, audience)
	}
}

// Untrusted is the refusal for a forged token, an unknown tenant, and a tenant that trusts
// another issuer. They share it so that a caller cannot learn which tenants exist.
func Untrusted() error {
	return fault.Refuse(fault.Unauthenticated, "The token is not signed by an issuer that the tenant trusts. Check it, and the Boonbane-Tenant header.")
}

func unavailable(why string) error {
	return fault.Refuse(fault.IdentityUnavailable, "The keys of the tenant's issuer could not be fetched: %s. Try again shortly.", fact.Worded("cause", why, why))
}

func (v *Verifier) issuer(url string) *issuer {
	v.mu.Lock()
	defer v.mu.Unlock()
	if v.issuers[url] == nil {
		v.issuers[url] = &issuer{url: url, client: v.client}
	}
	return v.issuers[url]
}

// A signatureCheck is an [oidc.KeySet] for one token. It records its result, since go-oidc
// returns only the text of an error.
type signatureCheck struct {
	issuer  *issuer
	payload []byte
	err     error
}

func (c *signatureCheck) VerifySignature(ctx context.Context, token string) ([]byte, error) {
	signed, err := jose.ParseSignedCompact(token, joseAlgorithms)
	if err != nil {
		return nil, err
	}
	if c.payload, c.err = c.issuer.verify(ctx, signed); c.err == nil {
		c.err = checkPurpose(signed.Signatures[0].Header, c.payload)
	}
	return c.payload, c.err
}
