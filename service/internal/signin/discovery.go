package signin

import (
	"context"
	"encoding/json"
	"errors"
	"io"
	"net/http"
	"net/url"
	"strconv"
	"strings"
	"time"

	"github.com/coreos/go-oidc/v3/oidc"
	"github.com/go-jose/go-jose/v4"

	"github.com/boonbane/boonbane/service/internal/outbound"
)

// A tenant chooses its issuer, so the time, memory and CPU that an issuer can cost are limited.
const (
	fetchTimeout     = 4 * time.Second
	maxResponseBytes = 1 << 20
	maxKeys          = 50
	maxRSABits       = 8192
)

// Entra's endpoints for several directories, such as /common, have this in place of an issuer's id.
const (
	entraPlaceholder = "{tenantid}"
	entraAdvice      = "its URL stands for many Entra directories, as {tenantid}; use the issuer URL that has one directory's id"
)

// fetchKeys finds an issuer's signing keys by OpenID discovery. Its refusal goes to
// unauthenticated callers, so it quotes nothing that the issuer sent.
func fetchKeys(ctx context.Context, client *http.Client, issuerURL string) ([]jose.JSONWebKey, error) {
	if strings.Contains(issuerURL, entraPlaceholder) {
		return nil, unavailable(entraAdvice)
	}
	ctx, cancel := context.WithTimeout(ctx, fetchTimeout)
	defer cancel()

	var document struct {
		KeysURL string `json:"jwks_uri"`
	}
	provider, err := oidc.NewProvider(oidc.ClientContext(ctx, client), issuerURL)
	if err == nil {
		err = provider.Claims(&document)
	}
	if err != nil {
		return nil, unavailable(describe(err, "its discovery document could not be read"))
	}
	keys, err := readKeys(ctx, client, document.KeysURL)
	if err != nil {
		return nil, unavailable(describe(err, "its key set could not be read"))
	}
	return keys, nil
}

func readKeys(ctx context.Context, client *http.Client, keysURL string) ([]jose.JSONWebKey, error) {
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, keysURL, nil)
	if err != nil {
		return nil, err
	}
	response, err := client.Do(request)
	if err != nil {
		return nil, err
	}
	defer response.Body.Close()
	// Each key is parsed separately, so that one of an unknown type does not fail the set.
	var set struct{ Keys []json.RawMessage }
	if err := json.NewDecoder(response.Body).Decode(&set); err != nil {
		return nil, err
	}
	var keys []jose.JSONWebKey
	for _, text := range set.Keys {
		var members map[string]any
		if len(keys) == maxKeys || json.Unmarshal(text, &members) != nil {
			continue
		}
		if key, ok := parseKey(members); ok {
			keys = append(keys, key)
		}
	}
	if len(keys) == 0 {
		return nil, errors.New("no signing key")
	}
	return keys, nil
}

func describe(err error, otherwise string) string {
	if status, ok := errors.AsType[badStatus](err); ok {
		return status.Error()
	}
	if mismatch, ok := errors.AsType[*oidc.IssuerMismatchError](err); ok {
		switch {
		case strings.Contains(mismatch.Discovered, entraPlaceholder):
			return entraAdvice
		case strings.TrimSuffix(mismatch.Discovered, "/") == strings.TrimSuffix(mismatch.Provided, "/"):
			return "its URL differs from the tenant's setting by a final slash"
		}
		return "its discovery document gives another URL as the issuer"
	}
	if _, ok := errors.AsType[*url.Error](err); ok {
		return outbound.Describe(err)
	}
	return otherwise
}

type badStatus int

func (s badStatus) Error() string { return "it answered with status " + strconv.Itoa(int(s)) }

// limitedTransport fails a response whose status is not 200, and truncates the body of any other.
type limitedTransport struct{ next http.RoundTripper }

func (b limitedTransport) RoundTrip(request *http.Request) (*http.Response, error) {
	response, err := b.next.RoundTrip(request)
	if err != nil {
		return nil, err
	}
	if response.StatusCode != http.StatusOK {
		return nil, errors.Join(badStatus(response.StatusCode), response.Body.Close())
	}
	response.Body = struct {
		io.Reader
		io.Closer
	}{io.LimitReader(response.Body, maxResponseBytes), response.Body}
	return response, nil
}
