package handlers

import (
	"cmp"
	"context"

	gamev1 "github.com/boonbane/boonbane/gen/boonbane/game/v1"
	"github.com/boonbane/boonbane/service/internal/access"
	"github.com/boonbane/boonbane/service/internal/ledger"
	"github.com/boonbane/boonbane/service/internal/quota"
	"github.com/boonbane/boonbane/service/internal/render"
)

func (c call) quotaRequest(opening ledger.Opening) quota.Request {
	return quota.Request{Tenant: c.TenantInfo, UserID: c.UserID, SessionID: opening.Key.Session}
}

// addSession runs create if the quotas allow, and returns the session as the caller may see it.
// Creating, copying and importing all go through it.
func (a *API) addSession(c call, opening ledger.Opening, create func() (*ledger.Snapshot, error)) (*gamev1.Session, error) {
	var created *ledger.Snapshot
	err := a.quota.Add(c.Context(), c.quotaRequest(opening), func() (err error) {
		created, err = create()
		return err
	})
	if err != nil {
		return nil, err
	}
	// If the store cannot say whether the tenant was deleted meanwhile, the session is kept.
	ctx := context.WithoutCancel(c.Context())
	if deleted, _ := a.tenants.WasDeleted(ctx, c.TenantInfo); deleted {
		return nil, cmp.Or(a.ledger.Delete(ctx, created.Key()), access.BadToken())
	}
	caller, err := c.ResolveSeat(created.Seats)
	if err != nil {
		return nil, err
	}
	return render.Session(caller.View(), created), nil
}
