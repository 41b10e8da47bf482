package signin

import (
	"bytes"
	"crypto/ed25519"
	"crypto/rand"
	"crypto/x509"
	"encoding/base64"
	"encoding/json"
	"errors"
	"maps"
	"math/big"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/go-jose/go-jose/v4"
	"github.com/go-jose/go-jose/v4/jwt"

	"github.com/boonbane/boonbane/engine"
	"github.com/boonbane/boonbane/service/internal/fault"
)

const issuerURL, audience = "https://issuer.test", "app"

// A provider is an issuer in memory, so that these tests can use synctest's fake clock.
type provider struct {
	t        testing.TB
	verifier *Verifier

	mu        sync.Mutex
	published []any
	broken    http.HandlerFunc
	fetches   int
}

func withProvider(t *testing.T, test func(t *testing.T, p *provider)) {
	synctest.Test(t, func(t *testing.T) {
		p := &provider{t: t}
		p.verifier = New(&http.Client{Transport: p})
		test(t, p)
		time.Sleep(2 * fetchTimeout) // for a fetch in the background
	})
}

func (p *provider) RoundTrip(r *http.Request) (*http.Response, error) {
	p.mu.Lock()
	broken, answer := p.broken, any(map[string]any{"keys": p.published})
	if r.URL.Path != "/keys" {
		p.fetches++
		answer = map[string]string{"issuer": issuerURL, "jwks_uri": issuerURL + "/keys"}
	}
	p.mu.Unlock()
	w := httptest.NewRecorder()
	if broken != nil {
		broken(w, r)
	} else if err := json.NewEncoder(w).Encode(answer); err != nil {
		return nil, err
	}
	return w.Result(), r.Context().Err()
}

func (p *provider) publish(keys ...jose.JSONWebKey) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.published = []any{map[string]string{"kty": "of the future"}}
	for _, key := range keys {
		p.published = append(p.published, key.Public())
	}
}

func (p *provider) breakWith(handler http.HandlerFunc) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.broken = handler
}

func hang(_ http.ResponseWriter, r *http.Request) { <-r.Context().Done() }

func newKey(id string) jose.JSONWebKey {
	_, private, _ := ed25519.GenerateKey(nil)
	return jose.JSONWebKey{KeyID: id, Key: private, Algorithm: string(jose.EdDSA)}
}

func (p *provider) sign(key jose.JSONWebKey, changed map[string]any) string {
	signer, err := jose.NewSigner(jose.SigningKey{Algorithm: jose.SignatureAlgorithm(key.Algorithm), Key: key}, nil)
	if err != nil {
		p.t.Fatal(err)
	}
	claims := map[string]any{"iss": issuerURL, "aud": audience, "sub": "noor", "exp": time.Now().Add(time.Hour).Unix()}
	maps.Copy(claims, changed)
	maps.DeleteFunc(claims, func(_ string, value any) bool { return value == nil })
	token, err := jwt.Signed(signer).Claims(claims).Serialize()
	if err != nil {
		p.t.Fatal(err)
	}
	return token
}

// want checks that a token is refused for a reason, or accepted if that is "". It returns the message.
func (p *provider) want(what, token string, want engine.Reason) string {
	p.t.Helper()
	claims, err := p.verifier.Verify(p.t.Context(), issuerURL, audience, token)
	refusal, refused := errors.AsType[*engine.Refusal](err)
	if refused && refusal.Reason == want {
		return refusal.Message
	}
	if want != "" || claims.Subject != "noor" {
		p.t.Errorf("%s gets %+v, %v; want %q", what, claims, err, want)
	}
	return ""
}

func TestWhatATokenMustHave(t *testing.T) {
	withProvider(t, func(_ *testing.T, p *provider) {
		key := newKey("a")
		p.publish(key)
		p.want("a good token", p.sign(key, nil), "")
		p.want("one of several audiences", p.sign(key, map[string]any{"aud": []string{"other", audience}}), "")

		unsigned := base64.RawURLEncoding.EncodeToString([]byte(`{"alg":"none"}`)) + "." + strings.Split(p.sign(key, nil), ".")[1] + "."
		shared := jose.JSONWebKey{KeyID: "a", Key: []byte(key.Public().Key.(ed25519.PublicKey)), Algorithm: string(jose.HS256)}
		for what, token := range map[string]string{
			"another issuer":                  p.sign(key, map[string]any{"iss": issuerURL + "/"}),
			"another audience":                p.sign(key, map[string]any{"aud": "other"}),
			"no audience":                     p.sign(key, map[string]any{"aud": nil}),
			"an expired token":                p.sign(key, map[string]any{"exp": time.Now().Unix() - 1}),
			"no expiry":                       p.sign(key, map[string]any{"exp": nil}),
			"a token for later":               p.sign(key, map[string]any{"nbf": time.Now().Add(time.Hour).Unix()}),
			"another key under the same id":   p.sign(newKey("a"), nil),
			"no signature":                    unsigned,
			"the public key as shared secret": p.sign(shared, nil),
		} {
			p.want(what, token, fault.Unauthenticated)
		}
	})
}

// signWithHeader signs by hand, since go-jose writes only the algorithms that it knows.
func (p *provider) signWithHeader(key jose.JSONWebKey, header string, changed map[string]any) string {
	signed := base64.RawURLEncoding.EncodeToString([]byte(header)) + "." + strings.Split(p.sign(key, changed), ".")[1]
	return signed + "." + base64.RawURLEncoding.EncodeToString(ed25519.Sign(key.Key.(ed25519.PrivateKey), []byte(signed)))
}

func TestOnlyATokenForSigningInIsAccepted(t *testing.T) {
	withProvider(t, func(_ *testing.T, p *provider) {
		key := newKey("a")
		p.publish(key)
		for typ, want := range map[string]engine.Reason{
			"JWT": "", "at+jwt": "", "application/at+JWT": "",
			"logout+jwt": fault.Unauthenticated, "application/Logout+JWT": fault.Unauthenticated, "secevent+jwt": fault.Unauthenticated,
		} {
			p.want(typ, p.signWithHeader(key, `{"alg": "EdDSA", "typ": "`+typ+`"}`, nil), want)
		}
		logout := map[string]any{"http://schemas.openid.net/event/backchannel-logout": struct{}{}}
		p.want("a logout token with no typ", p.sign(key, map[string]any{"events": logout}), fault.Unauthenticated)
		p.want("a provider's own claim named events", p.sign(key, map[string]any{"events": []string{"convention"}}), "")
	})
}

func TestARefusalNamesTheClaim(t *testing.T) {
	withProvider(t, func(t *testing.T, p *provider) {
		key := newKey("a")
		p.publish(key)
		for want, claims := range map[string]map[string]any{
			"no audience (aud)":     {"aud": nil, "client_id": audience, "token_use": "access"},
			"audience (aud) is not": {"aud": "other"},
			"issuer (iss)":          {"iss": issuerURL + "/"},
			"not valid yet":         {"nbf": time.Now().Add(time.Hour).Unix()},
		} {
			if got := p.want(want, p.sign(key, claims), fault.Unauthenticated); !strings.Contains(got, want) {
				t.Errorf("the message is %q, want one with %q", got, want)
			}
			if got := p.want(want, p.sign(newKey("a"), claims), fault.Unauthenticated); !strings.Contains(got, "not signed by") {
				t.Errorf("a forgery learns %q", got)
			}
		}
		if _, err := p.verifier.Verify(t.Context(), issuerURL+"/{tenantid}/v2.0", audience, p.sign(key, nil)); err == nil || !strings.Contains(err.Error(), "Entra") {
			t.Errorf("an issuer with Entra's placeholder gives %v", err)
		}
	})
}

func TestEd25519WorksUnderBothNames(t *testing.T) {
	for _, published := range []string{"EdDSA", "Ed25519"} {
		withProvider(t, func(t *testing.T, p *provider) {
			key := newKey("a")
			p.publish(jose.JSONWebKey{KeyID: "a", Key: key.Key, Algorithm: published})
			for algorithm, want := range map[string]engine.Reason{"EdDSA": "", "Ed25519": "", "RS256": fault.Unauthenticated} {
				header := `{"alg": "` + algorithm + `"}`
				if token := p.signWithHeader(key, header, nil); !IsToken(token) {
					t.Errorf("%s is not recognised", algorithm)
				} else {
					p.want(algorithm, token, want)
				}
				p.want("a forgery", p.signWithHeader(newKey("a"), header, nil), fault.Unauthenticated)
			}
		})
	}
}

func TestAnIrregularKeyWorks(t *testing.T) {
	key := newKey("a")
	public := key.Public().Key.(ed25519.PublicKey)
	certificate, err := x509.CreateCertificate(rand.Reader, &x509.Certificate{SerialNumber: big.NewInt(0x7abcdef1)}, &x509.Certificate{}, public, key.Key)
	if err != nil {
		t.Fatal(err)
	}
	negativeSerial := bytes.Replace(certificate, []byte{0x7a, 0xbc, 0xde, 0xf1}, []byte{0xfa, 0xbc, 0xde, 0xf1}, 1)
	for member, value := range map[string]any{
		"x5c": [][]byte{negativeSerial},
		"x5t": make([]byte, 20), // JSON writes bytes as padded base64.
		"x":   []byte(public),
	} {
		withProvider(t, func(_ *testing.T, p *provider) {
			p.published = []any{map[string]any{"kty": "OKP", "crv": "Ed25519", "kid": "a", "x": base64.RawURLEncoding.EncodeToString(public), member: value}}
			p.want("an irregular "+member, p.sign(key, nil), "")
		})
	}
}

func TestKeysRotate(t *testing.T) {
	for _, newID := range []string{"new", "old"} {
		withProvider(t, func(_ *testing.T, p *provider) {
			old, next := newKey("old"), newKey(newID)
			p.publish(old)
			p.want("the first key", p.sign(old, nil), "")
			p.publish(next, old)
			time.Sleep(fetchInterval)
			p.want("the new key", p.sign(next, nil), "")
			p.want("the old key, while it is published", p.sign(old, nil), "")
			p.publish(next)
			time.Sleep(refreshAge + time.Second)
			p.want("a withdrawn key", p.sign(old, nil), fault.Unauthenticated)
		})
	}
}

func TestACachedTokenEndsWithItsExpiryOrItsKey(t *testing.T) {
	withProvider(t, func(t *testing.T, p *provider) {
		key, next := newKey("a"), newKey("b")
		p.publish(key, next)
		brief, first, second := p.sign(key, map[string]any{"exp": time.Now().Unix() + 5}), p.sign(key, nil), p.sign(next, nil)
		for range 3 {
			p.want("a brief token", brief, "")
			p.want("a long one", first, "")
		}
		if _, err := p.verifier.Verify(t.Context(), issuerURL, "another", first); err == nil {
			t.Error("it passes for another audience")
		}
		time.Sleep(fetchInterval)
		p.want("once it has expired", brief, fault.Unauthenticated)

		p.publish(next)
		p.want("a token that makes it fetch", p.sign(newKey("c"), nil), fault.Unauthenticated)
		p.want("once its key is known to be withdrawn", first, fault.Unauthenticated)

		p.want("another token", second, "")
		p.publish(newKey("d"))
		time.Sleep(refreshAge + time.Second)
		p.want("once its key is withdrawn, and nothing else makes it fetch", second, fault.Unauthenticated)
	})
}

func TestForgedTokensDoNotFloodTheIssuer(t *testing.T) {
	withProvider(t, func(t *testing.T, p *provider) {
		p.publish(newKey("a"))
		forged := p.sign(newKey("b"), nil)
		for range 60 {
			var flood sync.WaitGroup
			for range 10 {
				flood.Go(func() { p.want("a forged token", forged, fault.Unauthenticated) })
			}
			flood.Wait()
			time.Sleep(time.Second)
		}
		if p.fetches != 6 {
			t.Errorf("a minute of them made %d fetches, want 6", p.fetches)
		}
	})
}

func TestCachedKeysServeThroughAnOutage(t *testing.T) {
	withProvider(t, func(t *testing.T, p *provider) {
		key := newKey("a")
		p.publish(key)
		p.want("before it", p.sign(key, nil), "")
		p.breakWith(hang)
		time.Sleep(time.Hour)
		p.want("a cached key", p.sign(key, nil), "")

		time.Sleep(time.Hour)
		began := time.Now()
		p.want("a cached key again", p.sign(key, nil), "")
		if waited := time.Since(began); waited > 0 {
			t.Errorf("it waited %v for an issuer that was known to be down", waited)
		}
		p.want("an unknown key", p.sign(newKey("b"), nil), fault.IdentityUnavailable)
		p.want("a forgery under a cached key's id", p.sign(newKey("a"), nil), fault.Unauthenticated)

		time.Sleep(maxAge)
		p.want("a key from a day ago", p.sign(key, nil), fault.IdentityUnavailable)
		p.breakWith(nil)
		time.Sleep(retryInterval)
		p.want("after it", p.sign(key, nil), "")
	})
}

func TestAFaultyIssuerIsNamedButNotQuoted(t *testing.T) {
	answer := func(status int, body string) http.HandlerFunc {
		return func(w http.ResponseWriter, _ *http.Request) { http.Error(w, body, status) }
	}
	for want, handler := range map[string]http.HandlerFunc{
		"status 500":         answer(500, "hush"),
		"status 302":         http.RedirectHandler("/hush", http.StatusFound).ServeHTTP,
		"discovery document": answer(200, `{"issuer": "`+issuerURL+`", "hush": "`+strings.Repeat("a", maxResponseBytes)+`"}`),
		"another URL":        answer(200, `{"issuer": "https://hush.test"}`),
		"key set":            answer(200, `{"issuer": "`+issuerURL+`", "jwks_uri": "https://hush.test", "keys": [{"kty": "oct", "k": "hush"}]}`),
		"final slash":        answer(200, `{"issuer": "`+issuerURL+`/"}`),
		"Entra directories":  answer(200, `{"issuer": "https://hush.test/{tenantid}/v2.0"}`),
		"in time":            hang,
	} {
		withProvider(t, func(t *testing.T, p *provider) {
			p.breakWith(handler)
			if got := p.want(want, p.sign(newKey("a"), nil), fault.IdentityUnavailable); !strings.Contains(got, want) || strings.Contains(got, "hush") {
				t.Errorf("the message is %q, want one with %q", got, want)
			}
		})
	}
}
