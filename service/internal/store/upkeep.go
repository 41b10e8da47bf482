package store

import (
	"context"
	"errors"
	"fmt"
	"time"
)

// Errors about a parked session, which stays parked.
var (
	// ErrParked means that it has not come back yet: there is no cold store, or that
	// is unreachable or slow.
	ErrParked = fmt.Errorf("%w: the session is parked", ErrUnavailable)
	// ErrColdDamaged means that the cold store does not have what was put there.
	ErrColdDamaged = fmt.Errorf("%w in the cold store", ErrDamaged)
	// ErrWrongColdStore means that the cold store is not the one that this installation has used.
	ErrWrongColdStore = errors.New("the cold store is not this installation's")
)

// A Sweeper lets one replica at a time visit every session.
type Sweeper interface {
	// Tenants returns every tenant that has a session, whichever release stored it,
	// and perhaps some that have none. It takes as long as that needs. With an error
	// it returns those that it found.
	Tenants(ctx context.Context) ([]string, error)

	// Lease takes or renews a lease for the given term, and reports whether holder has
	// it. A term of 0 gives it up. It only saves work: after a pause or a failover, two
	// can believe that they hold it. A full store grants it.
	Lease(ctx context.Context, name, holder string, term time.Duration) (bool, error)
}

// A Sealer compresses the older entries of a log, which changes the answer to no other call.
type Sealer interface {
	// Seal packs the oldest unsealed entries, up to revision through, into one block,
	// and returns the size that they had. That is 0 if none are left, or if another
	// call got there first. The latest entry is never sealed. A full Redis takes it.
	Seal(ctx context.Context, key Key, through int32) (size int, err error)
}

// A Parker moves sessions to a cold store, from which they come back when a call needs them.
type Parker interface {
	// Verify fails with ErrWrongColdStore unless the cold store is this installation's. An
	// installation adopts the first one that it is given. Nothing is parked in any other.
	Verify(ctx context.Context) error

	// Park moves a session's log and receipts, and the fields that leaves accepts. It
	// takes as long as that needs. It fails with ErrConflict, and moves nothing, unless
	// the session has this head throughout. A full store takes it.
	Park(ctx context.Context, key Key, head []byte, leaves func(field string) bool) error

	// Erase removes the cold data of sessions that have been deleted.
	Erase(ctx context.Context) error

	// Collect removes the cold data that a session has not needed since at least keep
	// ago, as far as earlier calls have seen. It leaves that of any session which the
	// store does not have.
	Collect(ctx context.Context, keep time.Duration) error
}
