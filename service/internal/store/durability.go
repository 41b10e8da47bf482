package store

import (
	"context"
	"errors"
	"time"
)

// ErrUnsafe means that the store is set up in a way that can lose data, and so is not written to.
var ErrUnsafe = errors.New("the store can lose data")

// A Verifier is a store whose durability depends on settings outside this program.
type Verifier interface {
	// Verify fails with ErrUnsafe, and says what to change, if the settings can lose data.
	// Any other error means that they cannot be checked yet. Until they have been found
	// safe, and whenever they stop being so, Ping and all writes fail with ErrUnavailable.
	Verify(ctx context.Context) error

	// Warnings describes settings that deserve attention, but do not stop writes.
	Warnings(ctx context.Context) []string
}

// ReindexInterval is how often background work reindexes with no failover. It covers sessions
// that were created during a rolling upgrade, by a release that kept no set of tenants.
const ReindexInterval = 6 * time.Hour

// A Reindexer is a store whose lists can lose a session in a failover.
type Reindexer interface {
	// Reindex puts such sessions back. It does no I/O unless there has been a failover or
	// a restart since its last run, or that run began more than maxAge ago.
	Reindex(ctx context.Context, maxAge time.Duration) error
}

type durableReadsKey struct{}

// WithDurableReads returns a context in which a read succeeds only once what it returns is as
// durable as a successful write. A request that changes something needs it: when repeated, it
// may find its effect in place and write nothing, though the first attempt was never confirmed.
func WithDurableReads(ctx context.Context) context.Context {
	return context.WithValue(ctx, durableReadsKey{}, true)
}

// WantsDurableReads reports whether ctx comes from [WithDurableReads].
func WantsDurableReads(ctx context.Context) bool { return ctx.Value(durableReadsKey{}) != nil }
