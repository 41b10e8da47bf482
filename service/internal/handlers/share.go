package handlers

import (
	"sync/atomic"

	"github.com/boonbane/boonbane/service/internal/admission/budget"
	"github.com/boonbane/boonbane/service/internal/admission/limit"
	"github.com/boonbane/boonbane/service/internal/ledger"
	"github.com/boonbane/boonbane/service/internal/rpc"
	"github.com/boonbane/boonbane/service/internal/store"
	"github.com/boonbane/boonbane/service/internal/transport/conn"
)

// findSeat finds the caller's seat in its session, and counts the call against that. The
// store is read only within the seat's rate or, if this replica has not seen the seat, at
// the pace of such searches.
func (a *API) findSeat(c *call) error {
	key := store.Key{Tenant: c.Tenant, Session: c.Session}
	read := func() (err error) {
		c.Caller, c.session, err = a.ledger.PeekAs(c.ctx, key, c.Caller)
		return err
	}
	if cached, ok := a.ledger.Cached(key); ok && c.sitsIn(cached) {
		// A command may go by the cached seats, since its commit finds the seat again.
		if err := a.throttle.Call(c.Caller); err != nil || c.permission.OfVerb {
			return err
		}
		return read()
	}
	reservation := budget.From(c.ctx)
	defer reservation.Mark()()
	if err := reservation.Take(limit.CallBytes); err != nil {
		return err
	}
	if err := a.throttle.Search(c.ctx, read); err != nil {
		return err
	}
	return a.throttle.Call(c.Caller)
}

// findPersonsSeat is findSeat for a person, whose own allowance pays for a search that fails.
func (a *API) findPersonsSeat(c *call, sessionID string) error {
	seatless := c.Caller
	c.Session = sessionID
	if cached, ok := a.ledger.Cached(store.Key{Tenant: c.Tenant, Session: sessionID}); !ok || !c.sitsIn(cached) {
		if err := a.throttle.Work(seatless, 0); err != nil {
			return err
		}
		// Unlike a seat's token, a person's is known to be the tenant's whatever is found.
		if err := a.countForTenant(c); err != nil {
			return err
		}
	}
	err := a.findSeat(c)
	if err != nil && c.Seat == nil {
		a.throttle.Charge(seatless, budget.Ordinary)
	}
	return err
}

// sitsIn gives the call its seat, if the session has it.
func (c *call) sitsIn(session *ledger.Snapshot) bool {
	seated, err := c.ResolveSeat(session.Seats)
	if err == nil {
		c.Caller = seated
	}
	return err == nil
}

// withinShare serves a call from its caller's share of the replica, or refuses it unread.
func (a *API) withinShare(c *call, method *rpc.Method, next rpc.Handler) error {
	owner, reservation := c.Owner(), budget.From(c.ctx)
	if owner.Tenant != "" {
		defer conn.From(c.ctx).Use()()
	}
	if method.IsUnary() {
		reservation.Assign(owner, a.meterOf(c, method))
		if err := reservation.Take(limit.CallBytes); err != nil {
			return err
		}
		return next(c)
	}

	// A seat opens its streams together, so it pays for each one's largest message only
	// at its end. The others are what the table played, and no doing of the seat's.
	largest := 0
	reservation.Assign(owner, func(work int) error {
		largest = max(largest, work)
		return nil
	})
	defer func() { a.throttle.Charge(c.Caller, largest) }()
	place := a.streams.Open(owner)
	defer place.Release()
	if err := place.Take(1); err != nil {
		return err
	}
	if err := reservation.Take(0); err != nil { // for its headers, which it holds already
		return err
	}
	return next(c)
}

// meterOf counts a call's work against its caller's rate. Only its first job can be
// refused, and not if that is the answer to a write.
func (a *API) meterOf(c *call, method *rpc.Method) budget.Meter {
	var begun atomic.Bool // A list's reads run side by side.
	return func(work int) error {
		if c.request != nil && !method.OnlyReads() || begun.Swap(true) {
			a.throttle.Charge(c.Caller, work)
			return nil
		}
		return a.throttle.Work(c.Caller, work)
	}
}
