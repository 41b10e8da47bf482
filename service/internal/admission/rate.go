package admission

import (
	"github.com/boonbane/boonbane/internal/ids"
	"github.com/boonbane/boonbane/service/internal/access"
	"github.com/boonbane/boonbane/service/internal/admission/budget"
	"github.com/boonbane/boonbane/service/internal/admission/limit"
	"github.com/boonbane/boonbane/service/internal/rpc"
	"github.com/boonbane/boonbane/service/internal/store"
)

// limitRate finds the caller's seat, if the call is made from one, and applies the rate limits: the
// seat's ([rateLimiter]), then the tenant's (tenants.Tenant.CountCall), then the seat's number of open
// streams.
func (a *Controller) limitRate(method *rpc.Method, next handler) handler {
	count := func(c *Call, sessionID string) (closeStream func(), err error) {
		if err := a.countForCaller(c, sessionID); err != nil {
			return nil, err
		}
		if err := a.countForTenant(c); err != nil || method.IsUnary() {
			return nil, err
		}
		c.snapshot = nil // A stream would keep it in memory for as long as it is open.
		return a.rates.openStream(c.Caller)
	}
	return func(c *Call) (err error) {
		var closeStream func()
		defer func() {
			if closeStream != nil {
				closeStream()
			}
		}()
		if c.Kind == access.Person && c.permission.NeedsSeat() {
			// A person's token names no session, so their seat is known only from the request.
			c.onRequest = func(sessionID string) (err error) {
				closeStream, err = count(c, sessionID)
				return err
			}
		} else if closeStream, err = count(c, c.Session); err != nil {
			return err
		}
		return next(c)
	}
}

func (a *Controller) countForCaller(c *Call, sessionID string) error {
	switch {
	case c.Kind == access.Seat:
		return a.countForSeat(c, a.rates.allowCall)
	case ids.Valid(sessionID):
		return a.countForPerson(c, sessionID)
	default:
		return a.rates.allowCall(c.Caller)
	}
}

// countForSeat resolves the caller's seat and counts the call against it. A cached seat is
// counted before the store is read. An unknown one may be forged, so its read is limited by
// [rateLimiter.lookUpSeat].
func (a *Controller) countForSeat(c *Call, count func(access.Caller) error) error {
	read := func() (err error) {
		c.Caller, c.snapshot, err = a.config.Ledger.PeekAs(c.ctx, store.Key{Tenant: c.Tenant, Session: c.Session}, c.Caller)
		return err
	}
	if a.resolveFromCache(c) {
		// A command needs no read here, because its commit resolves the seat again.
		if err := count(c.Caller); err != nil || c.permission.OfVerb {
			return err
		}
		return read()
	}
	reservation := budget.From(c.ctx)
	defer reservation.Mark()()
	if err := reservation.Take(limit.CallBytes); err != nil {
		return err
	}
	if err := a.rates.lookUpSeat(c.ctx, read); err != nil {
		return err
	}
	return count(c.Caller)
}

// countForPerson is countForSeat for a person. If they have no seat in the session, the
// look-up counts against their own rate.
func (a *Controller) countForPerson(c *Call, sessionID string) error {
	unseated := c.Caller
	c.Session = sessionID
	if !a.resolveFromCache(c) {
		if err := a.rates.allowWork(unseated, 0); err != nil {
			return err
		}
		// A person's token is already verified, unlike a seat's, so it can count for the tenant now.
		if err := a.countForTenant(c); err != nil {
			return err
		}
	}
	err := a.countForSeat(c, a.rates.allowCall)
	if err != nil && c.Seat == nil {
		a.rates.chargeWork(unseated, budget.Ordinary)
	}
	return err
}

// resolveFromCache gives the call its seat, and reports true, if this replica's cache has it.
func (a *Controller) resolveFromCache(c *Call) bool {
	cached, ok := a.config.Ledger.Cached(store.Key{Tenant: c.Tenant, Session: c.Session})
	if !ok {
		return false
	}
	caller, err := c.ResolveSeat(cached.Seats)
	if err == nil {
		c.Caller = caller
	}
	return err == nil
}

// countForTenant sets TenantInfo and counts the call against the tenant's rate, once for each call.
func (a *Controller) countForTenant(c *Call) (err error) {
	if c.Tenant == "" || c.TenantInfo != nil {
		return nil
	}
	if c.TenantInfo, err = a.config.Tenants.Get(c.ctx, c.Tenant); err != nil {
		return err
	}
	return c.TenantInfo.CountCall()
}

// Pace waits until the caller's rate allows a stream to send this many bytes.
func (c *Call) Pace(bytes int) error { return c.controller.rates.pace(c.ctx, c.Caller, bytes) }

// AllowLog implements [ledger.Limits].
func (c *Call) AllowLog(caller access.Caller) error { return c.controller.rates.allowLog(caller) }

// ChargeLog implements [ledger.Limits].
func (c *Call) ChargeLog(caller access.Caller, bytes int64) (refund func()) {
	return c.controller.rates.chargeLog(caller, bytes)
}
