package authn

import (
	"cmp"
	"context"
	"time"

	"github.com/boonbane/boonbane/service/internal/access"
	"github.com/boonbane/boonbane/service/internal/signin"
	"github.com/boonbane/boonbane/service/internal/tenants"
)

// SignedIn recognises a JWT from the issuer that the call's tenant trusts.
type SignedIn struct {
	Tenants  *tenants.Registry
	Verifier *signin.Verifier
}

// Authenticate implements Authenticator.
func (s SignedIn) Authenticate(ctx context.Context, token string) (access.Caller, error) {
	if !signin.IsToken(token) {
		return access.Caller{}, nil
	}
	tenant, err := s.Tenants.Find(ctx, NamedTenant(ctx), func(t *tenants.Tenant) bool { return t.Settings().GetIssuer() != "" })
	if tenant == nil {
		return access.Caller{}, cmp.Or(err, signin.Untrusted())
	}
	issuer, audience := tenant.Settings().GetIssuer(), tenant.Settings().GetAudience()
	claims, err := s.Verifier.Verify(ctx, issuer, audience, token)
	if err != nil {
		return access.Caller{}, err
	}
	if err := checkUserID(claims.Subject); err != nil {
		return access.Caller{}, err
	}
	grant := &tenants.Grant{Tenant: tenant.ID, Admits: func(t *tenants.Tenant) bool {
		return t.Settings().GetIssuer() == issuer && t.Settings().GetAudience() == audience && time.Now().Before(claims.Expiry)
	}}
	return access.Caller{Kind: access.Person, Tenant: tenant.ID, UserID: claims.Subject, Grant: grant}, nil
}
