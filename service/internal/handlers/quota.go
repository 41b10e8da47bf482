package handlers

import (
	"cmp"
	"context"
	"errors"

	"github.com/boonbane/boonbane/engine"
	gamev1 "github.com/boonbane/boonbane/gen/boonbane/game/v1"
	"github.com/boonbane/boonbane/internal/fact"
	"github.com/boonbane/boonbane/internal/ids"
	"github.com/boonbane/boonbane/service/internal/access"
	"github.com/boonbane/boonbane/service/internal/fault"
	"github.com/boonbane/boonbane/service/internal/ledger"
	"github.com/boonbane/boonbane/service/internal/render"
	"github.com/boonbane/boonbane/service/internal/store"
)

// addSession is the one way that a tenant gains a session: it runs create if there is
// room, and returns the session as the caller may see it.
func (a *API) addSession(ctx context.Context, opening ledger.Opening, create func() (*ledger.Snapshot, error)) (*gamev1.Session, error) {
	c := callOf(ctx)
	if err := a.checkRoom(c, opening); err != nil {
		return nil, err
	}
	created, err := create()
	if err != nil {
		return nil, err
	}
	// If the store cannot say, the session stands: it was made, and that is the answer.
	ctx = context.WithoutCancel(ctx)
	if deleted, _ := a.tenants.WasDeleted(ctx, c.TenantInfo); deleted {
		return nil, cmp.Or(a.ledger.Delete(ctx, created.Key()), access.BadToken())
	}
	caller, err := c.ResolveSeat(created.Seats)
	if err != nil {
		return nil, err
	}
	return render.Session(caller.View(), created), nil
}

// checkRoom lets a request for a session that exists go on, so that a repeat gets its
// first answer though it took the last place.
func (a *API) checkRoom(c call, opening ledger.Opening) error {
	refusal, err := a.quotaReached(c)
	if refusal == nil {
		return err
	}
	if ids.Valid(opening.Key.Session) {
		if _, err := a.ledger.Peek(c.Context(), opening.Key); !errors.Is(err, store.ErrNotFound) {
			return err
		}
	}
	return refusal
}

// quotaReached returns the refusal of one more session, if the caller's tenant or person has all that they may.
func (a *API) quotaReached(c call) (*engine.Refusal, error) {
	if full, err := a.tenants.IsFull(c.Context(), c.TenantInfo); full {
		return fault.Refuse(fault.QuotaExceeded, "The limit on games here, %s, has been reached. Delete one first.",
			fact.Number("limit", int64(c.TenantInfo.Settings().GetMaxSessions())).With("quota", "maxSessions")), nil
	} else if err != nil || c.Kind != access.Person {
		return nil, err
	}
	most := c.TenantInfo.MaxSessionsPerUser()
	if full, err := a.ledger.HasCreated(c.Context(), c.Tenant, c.UserID, most); !full {
		return nil, err
	}
	return fault.Refuse(fault.QuotaExceeded, "The limit on games that one person may start, %s, has been reached. Delete one of yours first.",
		fact.Number("limit", most).With("quota", "maxSessionsPerUser")), nil
}
