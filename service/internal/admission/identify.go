package admission

import (
	"context"

	"google.golang.org/grpc/metadata"

	"github.com/boonbane/boonbane/service/internal/access"
	"github.com/boonbane/boonbane/service/internal/admission/budget"
	"github.com/boonbane/boonbane/service/internal/authn"
	"github.com/boonbane/boonbane/service/internal/transport/conn"
)

// Identify verifies the token in a context's metadata, for a transport that is given one for a
// whole connection. It returns whose share of the budget the connection uses. It grants
// nothing: each call still passes through [Controller.Middleware].
//
// A connection with no token is accepted if its tenant takes guests, since it can then get one.
func (a *Controller) Identify(ctx context.Context) (budget.Owner, error) {
	caller, err := authn.Identify(ctx, a.config.Authenticators)
	if err != nil && metadata.ValueFromIncomingContext(ctx, "authorization") == nil {
		if tenant, _ := a.config.Tenants.Find(ctx, authn.NamedTenant(ctx), authn.TakesGuests); tenant != nil {
			return ownerOf(access.Caller{Kind: access.Anonymous}), nil
		}
	}
	c := &Call{Caller: caller, controller: a, ctx: ctx}
	if err == nil && c.Kind == access.Seat {
		err = a.countForSeat(c, a.rates.allowConnect)
	}
	if err != nil {
		return budget.Owner{}, err
	}
	conn.From(ctx).Use()() // From now on the pool counts the connection as authenticated.
	return ownerOf(c.Caller), nil
}
