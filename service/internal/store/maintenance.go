package store

import (
	"context"
	"errors"
	"fmt"
	"time"
)

// Errors about a parked session, which stays parked.
var (
	// ErrParked means that it could not be woken in time: there is no cold store, or that
	// is unreachable or slow.
	ErrParked = fmt.Errorf("%w: the session is parked", ErrUnavailable)
	// ErrColdDamaged means that the cold store does not have what was put there.
	ErrColdDamaged = fmt.Errorf("%w in the cold store", ErrDamaged)
	// ErrWrongColdStore means that the cold store is not the one that this installation has used.
	ErrWrongColdStore = errors.New("the cold store is not this installation's")
)

// A Leaser elects one replica to do a job.
type Leaser interface {
	// Lease takes or renews a lease for the given term, and reports whether holder has
	// it. A term of 0 releases it. It is advisory: after a pause or a failover, two
	// callers can both believe that they hold it. It works in a full store.
	Lease(ctx context.Context, name, holder string, term time.Duration) (bool, error)
}

// A Sealer compresses the older entries of a log. Reads return the same data afterwards.
type Sealer interface {
	// Seal packs the oldest unsealed entries, up to revision through, into one block, and
	// returns their uncompressed size. That is 0 if there are none, or if a concurrent call
	// sealed them. The latest entry is never sealed. It works in a full Redis.
	Seal(ctx context.Context, key Key, through int32) (size int, err error)
}

// A Parker moves sessions to a cold store. A call that needs a parked session wakes it.
type Parker interface {
	// Verify fails with ErrWrongColdStore unless the cold store is this installation's. An
	// installation adopts the first one that it is given. Nothing is parked in any other.
	Verify(ctx context.Context) error

	// Park moves a session's log, its receipts and the fields for which moves returns true. It
	// has no 5-second limit. It fails with ErrConflict, and moves nothing, unless the session
	// has this head throughout. It works in a full store.
	Park(ctx context.Context, key Key, head []byte, moves func(field string) bool) error

	// Erase removes the cold data of sessions that have been deleted.
	Erase(ctx context.Context) error

	// Collect garbage-collects cold data that an earlier call found unused at least keep ago.
	// It leaves the data of any session that the store does not have.
	Collect(ctx context.Context, keep time.Duration) error
}
