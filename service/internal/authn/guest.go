package authn

import (
	"context"
	"crypto/hmac"
	"crypto/rand"
	"crypto/sha256"
	"encoding/hex"
	"strings"

	"github.com/boonbane/boonbane/service/internal/access"
	"github.com/boonbane/boonbane/service/internal/fault"
	"github.com/boonbane/boonbane/service/internal/tenants"
)

// A guest's token is guest.TENANT.SECRET.SIGNATURE, and is not stored. The guest's id is its hash, so
// without the signature a truncated or mistyped token would be accepted as another guest.
const guestPrefix = "guest"

// TakesGuests reports whether anyone may be a tenant's guest.
func TakesGuests(t *tenants.Tenant) bool { return t.Settings().GetGuests() }

// NewGuest returns the id and the token of a new guest of a tenant.
func NewGuest(t *tenants.Tenant) (userID, token string) {
	secret := rand.Text()
	token = strings.Join([]string{guestPrefix, t.ID, secret, signGuest(t, secret)}, ".")
	return guestID(token), token
}

func signGuest(t *tenants.Tenant, secret string) string {
	mac := hmac.New(sha256.New, t.Record.GetSecret())
	mac.Write([]byte(secret))
	return hex.EncodeToString(mac.Sum(nil)[:16])
}

func guestID(token string) string {
	return access.GuestIDPrefix + hex.EncodeToString(hashToken(token)[:16])
}

// Guests recognises guests' tokens.
type Guests struct{ Tenants *tenants.Registry }

// Authenticate implements Authenticator.
func (g Guests) Authenticate(ctx context.Context, token string) (access.Caller, error) {
	parts := strings.SplitN(token, ".", 4)
	if len(parts) != 4 || parts[0] != guestPrefix {
		return access.Caller{}, nil
	}
	tenant, err := g.Tenants.Find(ctx, parts[1], TakesGuests)
	if err != nil {
		return access.Caller{}, err
	}
	if tenant == nil || !hmac.Equal([]byte(parts[3]), []byte(signGuest(tenant, parts[2]))) {
		return access.Caller{}, fault.Refuse(fault.Unauthenticated, "The token is not a guest's, or its tenant takes no guests.")
	}
	return access.Caller{Kind: access.Person, Tenant: tenant.ID, UserID: guestID(token), Grant: &tenants.Grant{Tenant: tenant.ID, Admits: TakesGuests}}, nil
}
