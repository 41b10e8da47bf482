package authn

import (
	"context"
	"crypto/subtle"
	"fmt"
	"strings"
	"unicode/utf8"

	"github.com/boonbane/boonbane/service/internal/access"
)

// AdminKeys are the hashes of the operator's tokens.
type AdminKeys [][]byte

// ParseAdminKeys reads secrets, which must differ from every API key. Its errors give a key's
// place in the list, never its text.
func ParseAdminKeys(secrets []string, tenants Keys) (AdminKeys, error) {
	var keys AdminKeys
	for i, secret := range secrets {
		if secret = strings.TrimSpace(secret); utf8.RuneCountInString(secret) < minSecretLength {
			return nil, fmt.Errorf("admin key %d: the secret must have at least %d characters", i+1, minSecretLength)
		}
		if _, ok := tenants.Tenant(secret); ok {
			return nil, fmt.Errorf("admin key %d: an API key has the same secret", i+1)
		}
		keys = append(keys, hashToken(secret))
	}
	return keys, nil
}

// Authenticate implements Authenticator.
func (keys AdminKeys) Authenticate(_ context.Context, token string) (access.Caller, error) {
	for _, hash := range keys {
		if subtle.ConstantTimeCompare(hash, hashToken(token)) == 1 {
			return access.Caller{Kind: access.Admin}, nil
		}
	}
	return access.Caller{}, nil
}
