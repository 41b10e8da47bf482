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
	"github.com/boonbane/boonbane/service/internal/store"
)

// countForTenant finds the caller's tenant, and counts the call toward its rate once. It follows
// the check of the token and of the caller's own rate, so that neither can use the tenant's up.
func (a *API) countForTenant(c *call) (err error) {
	if c.Tenant == "" || c.tenant != nil {
		return nil
	}
	if c.tenant, err = a.tenants.Get(c.ctx, c.Tenant); err != nil {
		return err
	}
	return c.tenant.CountCall()
}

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
	if deleted, _ := a.tenants.WasDeleted(ctx, c.tenant); deleted {
		return nil, cmp.Or(a.ledger.Delete(ctx, created.Key()), access.BadToken())
	}
	caller, err := c.ResolveSeat(created.Seats)
	if err != nil {
		return nil, err
	}
	return created.Session(caller.View()), nil
}

// checkRoom lets a request for a session that exists go on, so that a repeat gets its
// first answer though it took the last place.
func (a *API) checkRoom(c *call, opening ledger.Opening) error {
	refusal, err := a.quotaReached(c)
	if refusal == nil {
		return err
	}
	if ids.Valid(opening.Key.Session) {
		if _, err := a.ledger.Peek(c.ctx, opening.Key); !errors.Is(err, store.ErrNotFound) {
			return err
		}
	}
	return refusal
}

// quotaReached returns the refusal of one more session, if the caller's tenant or person has all that they may.
func (a *API) quotaReached(c *call) (*engine.Refusal, error) {
	if full, err := a.tenants.IsFull(c.ctx, c.tenant); full {
		return fault.Refuse(fault.QuotaExceeded, "The limit on games here, %s, has been reached. Delete one first.",
			fact.Number("limit", int64(c.tenant.Settings().GetMaxSessions())).With("quota", "maxSessions")), nil
	} else if err != nil || c.Kind != access.Person {
		return nil, err
	}
	most := c.tenant.MaxSessionsPerUser()
	if full, err := a.ledger.HasCreated(c.ctx, c.Tenant, c.UserID, most); !full {
		return nil, err
	}
	return fault.Refuse(fault.QuotaExceeded, "The limit on games that one person may start, %s, has been reached. Delete one of yours first.",
		fact.Number("limit", most).With("quota", "maxSessionsPerUser")), nil
}
