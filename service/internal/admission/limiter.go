package admission

import (
	"context"
	"sync"
	"time"

	apiv1 "github.com/boonbane/boonbane/gen/boonbane/api/v1"
	"github.com/boonbane/boonbane/internal/fact"
	"github.com/boonbane/boonbane/internal/sleep"
	"github.com/boonbane/boonbane/service/internal/access"
	"github.com/boonbane/boonbane/service/internal/admission/budget"
	"github.com/boonbane/boonbane/service/internal/fault"
)

// maxStreams is how many streams one seat may hold on one replica. Keys are not limited.
const maxStreams = 20

// A miss is a look-up in the store that finds no seat. All callers share one token bucket for misses.
// When it is empty, up to missesQueued look-ups wait, and further ones are refused.
const (
	missesPerSecond = 500
	missBurst       = 1000
	missesQueued    = 500
)

// A rateLimiter has the token buckets of each seat on this replica. A person uses their seat's buckets
// in each session, and buckets of their own for calls that need no seat.
type rateLimiter struct {
	calls, misses *tokenBuckets
	// connects counts [Controller.Identify] apart from calls, so that connecting leaves a seat its whole burst.
	connects *tokenBuckets
	logBytes *tokenBuckets // nil for no limit

	mu      sync.Mutex
	streams map[bucketKey]int
}

func newRateLimiter(callsPerSecond, playerLogBytes int64) *rateLimiter {
	r := &rateLimiter{
		calls:    newTokenBuckets(2*callsPerSecond, 2*time.Second),
		connects: newTokenBuckets(2*callsPerSecond, 2*time.Second),
		misses:   newTokenBuckets(missBurst, missBurst/missesPerSecond*time.Second),
		streams:  map[bucketKey]int{},
	}
	if playerLogBytes > 0 {
		r.logBytes = newTokenBuckets(playerLogBytes, time.Hour)
	}
	return r
}

// keyOf must be given only a resolved seat, or a forged token would use up the real seat's rate.
func keyOf(c access.Caller) (key bucketKey, limited bool) {
	if c.Seat != nil {
		return bucketKey{tenant: c.Tenant, session: c.Session, seat: c.Seat.GetId()}, true
	}
	return bucketKey{tenant: c.Tenant, user: c.UserID}, c.Kind == access.Person
}

// callsFor converts work, in the unit of [budget.Ordinary], to a number of calls.
func callsFor(work int) int64 { return int64(work / budget.Ordinary) }

// allowCall counts one call, or refuses it.
func (r *rateLimiter) allowCall(c access.Caller) error { return spend(r.calls, c, 1, 1) }

// allowConnect counts one check of a connection's token, or refuses it.
func (r *rateLimiter) allowConnect(c access.Caller) error { return spend(r.connects, c, 1, 1) }

// allowWork charges CPU work to the caller's bucket, as callsFor(work) calls. It refuses only if the
// bucket is already below zero.
func (r *rateLimiter) allowWork(c access.Caller, work int) error {
	return spend(r.calls, c, 0, callsFor(work))
}

// chargeWork counts work that can no longer be refused.
func (r *rateLimiter) chargeWork(c access.Caller, work int) {
	if key, limited := keyOf(c); limited {
		r.calls.charge(key, callsFor(work))
	}
}

// pace waits until the caller's bucket is at least half full, and then charges work to it. So a
// download leaves about half of the burst for commands.
func (r *rateLimiter) pace(ctx context.Context, c access.Caller, work int) error {
	for key, limited := keyOf(c); limited; {
		wait := r.calls.spend(key, r.calls.burst/2, callsFor(work))
		if err := sleep.For(ctx, wait); err != nil || wait == 0 {
			return err
		}
	}
	return nil
}

func spend(buckets *tokenBuckets, c access.Caller, need, calls int64) error {
	key, limited := keyOf(c)
	if !limited {
		return nil
	}
	if wait := buckets.spend(key, need, calls); wait > 0 {
		return fault.Later(wait, fault.Refuse(fault.RateLimited,
			"A seat may make %s calls a second, in bursts of %s, and a large one counts as several. Wait a moment and try again.",
			fact.Number("callsPerSecond", buckets.burst/2), fact.Number("burst", buckets.burst)))
	}
	return nil
}

// lookUpSeat runs read, which looks in the store for a seat that is not cached. Anyone can
// make up a seat's token, so look-ups that fail delay later ones, and finally refuse them.
func (r *rateLimiter) lookUpSeat(ctx context.Context, read func() error) error {
	if r.misses.spend(bucketKey{}, -missesQueued, 1) > 0 {
		return fault.ErrOverloaded
	}
	if err := sleep.For(ctx, r.misses.charge(bucketKey{}, 0)); err != nil {
		return err
	}
	err := read()
	if err == nil {
		r.misses.charge(bucketKey{}, -1)
	}
	return err
}

// openStream counts one stream until closeStream, which is nil if there is nothing to count, is called.
func (r *rateLimiter) openStream(c access.Caller) (closeStream func(), err error) {
	key, limited := keyOf(c)
	if !limited {
		return nil, nil
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.streams[key] == maxStreams {
		return nil, fault.Later(time.Second, fault.Refuse(fault.RateLimited,
			"A seat may hold %s streams. Close one and try again.", fact.Number("limit", maxStreams)))
	}
	r.streams[key]++
	return func() {
		r.mu.Lock()
		defer r.mu.Unlock()
		if r.streams[key]--; r.streams[key] == 0 {
			delete(r.streams, key)
		}
	}, nil
}

func (r *rateLimiter) limitsLogOf(c access.Caller) bool {
	return r.logBytes != nil && apiv1.Role(c.Seat.GetRole()) == apiv1.Role_ROLE_PLAYER
}

// allowLog refuses a player whose allowance of log bytes is used up.
func (r *rateLimiter) allowLog(c access.Caller) error {
	if !r.limitsLogOf(c) {
		return nil
	}
	key, _ := keyOf(c)
	if wait := r.logBytes.spend(key, 1, 0); wait > 0 {
		return fault.Later(wait, fault.Refuse(fault.RateLimited,
			"A player may add %s bytes an hour to the game's log, and you have used them up. Wait a while, and write less.",
			fact.Number("limit", r.logBytes.burst)))
	}
	return nil
}

// chargeLog counts bytes that the caller adds to the log. The first call of refund gives them back.
func (r *rateLimiter) chargeLog(c access.Caller, bytes int64) (refund func()) {
	if !r.limitsLogOf(c) {
		return func() {}
	}
	key, _ := keyOf(c)
	r.logBytes.charge(key, bytes)
	return sync.OnceFunc(func() { r.logBytes.charge(key, -bytes) })
}
