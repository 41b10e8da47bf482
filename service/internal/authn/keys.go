package authn

import (
	"context"
	"crypto/sha256"
	"crypto/subtle"
	"fmt"
	"strings"
	"unicode/utf8"

	"github.com/boonbane/boonbane/internal/ids"
	"github.com/boonbane/boonbane/service/internal/access"
)

// DefaultTenant owns the keys that name no tenant and, when there are no keys,
// the calls that have no token.
const DefaultTenant = "default"

const minSecretLength = 16

// Keys are the API keys that a server accepts. Only their hashes are kept.
type Keys []key

type key struct {
	tenant string
	hash   [sha256.Size]byte
}

// ParseKeys reads keys of the form "[tenant:]secret". Its errors give a key's
// place in the list, never its text.
func ParseKeys(specs []string) (Keys, error) {
	var keys Keys
	for i, spec := range specs {
		tenant, secret, named := strings.Cut(strings.TrimSpace(spec), ":")
		if !named {
			tenant, secret = DefaultTenant, tenant
		}
		if !ids.Valid(tenant) {
			return nil, fmt.Errorf("API key %d: the tenant, before the first colon, must be 1 to 64 letters, digits, '_' or '-'", i+1)
		}
		if secret = strings.TrimSpace(secret); utf8.RuneCountInString(secret) < minSecretLength {
			return nil, fmt.Errorf("API key %d: the secret must have at least %d characters", i+1, minSecretLength)
		}
		if other, ok := keys.Tenant(secret); ok && other != tenant {
			return nil, fmt.Errorf("API key %d: another tenant has the same secret", i+1)
		}
		keys = append(keys, key{tenant: tenant, hash: sha256.Sum256([]byte(secret))})
	}
	return keys, nil
}

// Tenant returns the tenant whose key the token is.
func (keys Keys) Tenant(token string) (tenant string, ok bool) {
	hash := sha256.Sum256([]byte(token))
	for _, key := range keys {
		if subtle.ConstantTimeCompare(hash[:], key.hash[:]) == 1 {
			tenant, ok = key.tenant, true
		}
	}
	return tenant, ok
}

// Tenants returns the tenant of each key.
func (keys Keys) Tenants() (tenants []string) {
	for _, key := range keys {
		tenants = append(tenants, key.tenant)
	}
	return tenants
}

// Authenticate implements Authenticator.
func (keys Keys) Authenticate(_ context.Context, token string) (access.Caller, error) {
	if tenant, ok := keys.Tenant(token); ok {
		return access.Caller{Kind: access.Key, Tenant: tenant}, nil
	}
	return access.Caller{}, nil
}
