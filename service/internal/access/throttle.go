package access

import (
	"context"
	"sync"
	"time"

	apiv1 "github.com/boonbane/boonbane/gen/boonbane/api/v1"
	"github.com/boonbane/boonbane/internal/fact"
	"github.com/boonbane/boonbane/service/internal/admission/budget"
	"github.com/boonbane/boonbane/service/internal/fault"
)

// What one seat may use of one replica. Keys are not limited.
const (
	callsPerSecond = 50
	callBurst      = 100
	maxStreams     = 20
)

// Searches of the store that find no seat, by all callers together.
const (
	missesPerSecond = 500
	missBurst       = 1000
	missesQueued    = 500
)

// A Throttle holds each seat to its share of a replica. A person has the share of their
// seat in each session, and one more for the calls that need no seat.
type Throttle struct {
	calls, misses *allowances
	logBytes      *allowances // nil for no limit

	mu      sync.Mutex
	streams map[holder]int
}

// NewThrottle returns a throttle that no seat has used yet. A player's may add
// playerLogBytes an hour to the log, or any amount if that is 0.
func NewThrottle(playerLogBytes int64) *Throttle {
	t := &Throttle{
		calls:   newAllowances(callBurst, callBurst/callsPerSecond*time.Second),
		misses:  newAllowances(missBurst, missBurst/missesPerSecond*time.Second),
		streams: map[holder]int{},
	}
	if playerLogBytes > 0 {
		t.logBytes = newAllowances(playerLogBytes, time.Hour)
	}
	return t
}

// holder must be asked only of a seat that ResolveSeat has found, or a forged token would
// spend the real one's allowance.
func (c Caller) holder() (who holder, limited bool) {
	if c.Seat != nil {
		return holder{tenant: c.Tenant, session: c.Session, seat: c.Seat.GetId()}, true
	}
	return holder{tenant: c.Tenant, user: c.UserID}, c.Kind == Person
}

// Owner returns whom the caller's calls are counted against in a replica's budgets.
func (c Caller) Owner() budget.Owner {
	switch {
	case c.Kind == Admin:
		return budget.Owner{Tenant: ".admin"}
	case c.Kind == Anonymous:
		return budget.Owner{Table: "anonymous"}
	case c.Kind == Person:
		return budget.Owner{Tenant: c.Tenant, Table: "." + c.UserID}
	case c.Seat != nil:
		return budget.Owner{Tenant: c.Tenant, Table: c.Session, Caller: c.Seat.GetId()}
	default:
		return budget.Owner{Tenant: c.Tenant}
	}
}

// Call counts one call.
func (t *Throttle) Call(c Caller) error { return t.spend(c, 1, 1) }

// Work counts work as more calls, unless the caller is in debt already.
func (t *Throttle) Work(c Caller, work int) error { return t.spend(c, 0, callsFor(work)) }

// Charge counts work that it is too late to refuse.
func (t *Throttle) Charge(c Caller, work int) {
	if who, limited := c.holder(); limited {
		t.calls.charge(who, callsFor(work))
	}
}

// Pace waits until the caller can pay for some work, and still have half of its burst to play with.
func (t *Throttle) Pace(ctx context.Context, c Caller, work int) error {
	for who, limited := c.holder(); limited; {
		wait := t.calls.spend(who, callBurst/2, callsFor(work))
		if err := sleep(ctx, wait); err != nil || wait == 0 {
			return err
		}
	}
	return nil
}

func callsFor(work int) int64 { return int64(work / budget.Ordinary) }

func (t *Throttle) spend(c Caller, need, calls int64) error {
	who, limited := c.holder()
	if !limited {
		return nil
	}
	if wait := t.calls.spend(who, need, calls); wait > 0 {
		return fault.Later(wait, fault.Refuse(fault.RateLimited,
			"A seat may make %s calls a second, in bursts of %s, and a large one counts as several. Wait a moment and try again.",
			fact.Number("callsPerSecond", callsPerSecond), fact.Number("burst", callBurst)))
	}
	return nil
}

// Search runs a search of the store for a seat that this replica does not know. Anyone can
// make one up, so searches that fail slow down those that follow.
func (t *Throttle) Search(ctx context.Context, search func() error) error {
	if t.misses.spend(holder{}, -missesQueued, 1) > 0 {
		return budget.ErrFull
	}
	if err := sleep(ctx, t.misses.charge(holder{}, 0)); err != nil {
		return err
	}
	err := search()
	if err == nil {
		t.misses.charge(holder{}, -1)
	}
	return err
}

func sleep(ctx context.Context, duration time.Duration) error {
	if duration <= 0 {
		return nil
	}
	select {
	case <-time.After(duration):
		return nil
	case <-ctx.Done():
		return ctx.Err()
	}
}

// Stream counts one stream until release is called.
func (t *Throttle) Stream(c Caller) (release func(), err error) {
	who, limited := c.holder()
	if !limited {
		return func() {}, nil
	}
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.streams[who] == maxStreams {
		return nil, fault.Later(time.Second, fault.Refuse(fault.RateLimited,
			"A seat may hold %s streams. Close one and try again.", fact.Number("limit", maxStreams)))
	}
	t.streams[who]++
	return func() {
		t.mu.Lock()
		defer t.mu.Unlock()
		if t.streams[who]--; t.streams[who] == 0 {
			delete(t.streams, who)
		}
	}, nil
}

func (t *Throttle) limitsLogOf(c Caller) bool {
	return t != nil && t.logBytes != nil && apiv1.Role(c.Seat.GetRole()) == apiv1.Role_ROLE_PLAYER
}

// MayLog refuses a player who has no room at all left in the log. A nil Throttle refuses nobody.
func (t *Throttle) MayLog(c Caller) error {
	if !t.limitsLogOf(c) {
		return nil
	}
	who, _ := c.holder()
	if wait := t.logBytes.spend(who, 1, 0); wait > 0 {
		return fault.Later(wait, fault.Refuse(fault.RateLimited,
			"A player may add %s bytes an hour to the game's log, and you have used them up. Wait a while, and write less.",
			fact.Number("limit", t.logBytes.burst)))
	}
	return nil
}

// Logged counts bytes that the caller adds to the log. The first call of refund gives them back.
func (t *Throttle) Logged(c Caller, bytes int64) (refund func()) {
	if !t.limitsLogOf(c) {
		return func() {}
	}
	who, _ := c.holder()
	t.logBytes.charge(who, bytes)
	return sync.OnceFunc(func() { t.logBytes.charge(who, -bytes) })
}
