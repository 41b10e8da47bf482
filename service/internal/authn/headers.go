package authn

import (
	"context"
	"net/url"
	"slices"

	"google.golang.org/grpc/metadata"

	"github.com/boonbane/boonbane/internal/fact"
	"github.com/boonbane/boonbane/service/internal/access"
	"github.com/boonbane/boonbane/service/internal/fault"
)

const tenantHeader, userHeader = "boonbane-tenant", "boonbane-user"

// NamedTenant returns the tenant that a call's header names, or else the default one.
func NamedTenant(ctx context.Context) string {
	if named := namedTenants(ctx); len(named) > 0 {
		return named[0]
	}
	return DefaultTenant
}

func namedTenants(ctx context.Context) []string {
	return slices.DeleteFunc(metadata.ValueFromIncomingContext(ctx, tenantHeader), func(id string) bool { return id == "" })
}

// relayedUser returns the person whom a relay key speaks for.
func relayedUser(ctx context.Context) (string, error) {
	values := metadata.ValueFromIncomingContext(ctx, userHeader)
	if len(values) != 1 {
		return "", fault.Refuse(fault.Unauthenticated, "A relay key speaks for a person. Name one, in one Boonbane-User header.")
	}
	user, err := url.PathUnescape(values[0])
	if err != nil {
		return "", fault.Refuse(fault.Unauthenticated, "The Boonbane-User header must be percent-encoded.")
	}
	return user, checkUserID(user)
}

// checkHeaders refuses a call whose tenant or user header disagrees with its token. Ignoring
// the header would give the call other rights than its sender intended.
func checkHeaders(ctx context.Context, c access.Caller) error {
	switch {
	case !c.Relayed && metadata.ValueFromIncomingContext(ctx, userHeader) != nil:
		return access.Denied("denied.notRelay")
	case slices.ContainsFunc(namedTenants(ctx), func(id string) bool { return id != c.Tenant }):
		return access.Denied("denied.otherTenant")
	}
	return nil
}

// checkUserID checks a person's id that comes from an issuer or a relay key.
func checkUserID(id string) error {
	switch {
	case !access.IsUserID(id):
		return fault.Refuse(fault.Unauthenticated, "A person's id must be 1 to %s printable characters.", fact.Number("limit", access.MaxUserIDLength))
	case access.IsGuestID(id):
		return fault.Refuse(fault.Unauthenticated, "Only a guest's id may begin with %s.", fact.Quoted("prefix", access.GuestIDPrefix))
	}
	return nil
}
