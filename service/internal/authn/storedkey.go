package authn

import (
	"context"
	"crypto/rand"
	"crypto/subtle"
	"strings"

	"github.com/boonbane/boonbane/service/internal/access"
	"github.com/boonbane/boonbane/service/internal/tenants"
)

// A stored key's secret says where its hash is kept: key.TENANT.KEY.SECRET.
const keyPrefix = "key"

// NewKeySecret returns a secret for a tenant's key, and the hash to store.
func NewKeySecret(tenant, id string) (secret string, hash []byte) {
	secret = strings.Join([]string{keyPrefix, tenant, id, rand.Text()}, ".")
	return secret, hashToken(secret)
}

// StoredKeys recognises the keys made by CreateKey. For a relay key, the caller is the
// person that the Boonbane-User header names.
type StoredKeys struct{ Tenants *tenants.Registry }

// Authenticate implements Authenticator.
func (k StoredKeys) Authenticate(ctx context.Context, token string) (access.Caller, error) {
	parts := strings.SplitN(token, ".", 4)
	if len(parts) != 4 || parts[0] != keyPrefix {
		return access.Caller{}, nil
	}
	id, hash := parts[2], hashToken(token)
	grant := &tenants.Grant{Tenant: parts[1], Admits: func(t *tenants.Tenant) bool {
		return subtle.ConstantTimeCompare(t.Record.GetKeys()[id].GetSecretHash(), hash) == 1
	}}
	tenant, err := k.Tenants.Find(ctx, grant.Tenant, grant.Admits)
	if tenant == nil {
		return access.Caller{}, err
	}
	if !tenant.Record.GetKeys()[id].GetRelay() {
		return access.Caller{Kind: access.Key, Tenant: tenant.ID, Grant: grant}, nil
	}
	user, err := relayedUser(ctx)
	if err != nil {
		return access.Caller{}, err
	}
	return access.Caller{Kind: access.Person, Tenant: tenant.ID, UserID: user, Grant: grant, Relayed: true}, nil
}
