package ledger

import (
	"context"
	"errors"
	"fmt"

	"github.com/boonbane/boonbane/service/internal/store"
)

// A plan returns what to write to a session, and the session after that write. It may be
// called more than once, and must have no side effects on now. A nil next, with no error,
// deletes the session.
type plan func(now *Snapshot) (next *Snapshot, write store.Write, err error)

// commit runs a plan on the current session and stores the result by compare-and-swap. After a
// conflict it reloads the session and runs the plan again. An error from the plan is returned
// unchanged.
func (l *Ledger) commit(ctx context.Context, key store.Key, decide plan) error {
	return l.commitWith(ctx, key, l.load, decide)
}

// commitWith is commit, and calls load when the cache is stale.
func (l *Ledger) commitWith(ctx context.Context, key store.Key, load func(context.Context, store.Key) (*Snapshot, error), decide plan) error {
	return l.queues.do(ctx, key, func(ctx context.Context) error {
		if cached, ok := l.cache.GetIfPresent(key); ok {
			if err := l.attempt(ctx, cached, decide, true); !errors.Is(err, store.ErrConflict) {
				l.cacheHits.Add(ctx, 1)
				return err
			}
		}
		return store.Retry(ctx, store.ErrConflict, func() error {
			loaded, err := load(ctx, key)
			if err != nil {
				return err
			}
			return l.attempt(ctx, loaded, decide, false)
		})
	})
}

// attempt fails with store.ErrConflict if now turns out not to be current.
func (l *Ledger) attempt(ctx context.Context, now *Snapshot, decide plan, mayBeStale bool) error {
	next, write, refusal := decide(now)
	if refusal != nil {
		// A refusal makes no compare-and-swap, so it must check the head itself.
		if mayBeStale {
			if current, err := l.Log.isCurrent(ctx, now); err != nil {
				return err
			} else if !current {
				return store.ErrConflict
			}
		}
		return refusal
	}
	if next == nil {
		return l.erase(ctx, now.key, now, store.Deletion{Expect: now.encodedHead})
	}

	if err := l.Log.fillTimes(ctx, now, next); err != nil {
		return err
	}
	next.complete(now, &write)
	if err := l.write(ctx, now, next, write); err != nil {
		if errors.Is(err, store.ErrConflict) {
			l.conflicts.Add(ctx, 1)
		}
		return fmt.Errorf("commit: %w", err)
	}
	written := Written{Before: now, After: next, Entry: next.newEntry}
	next.newEntry = nil
	if next.IsWhole() {
		l.cache.Set(now.key, next)
	}
	l.wrote(written)
	return nil
}

func (l *Ledger) write(ctx context.Context, now, next *Snapshot, write store.Write) error {
	if next.head.GetUnlogged() == now.head.GetUnlogged() { // It would differ if the seats or the creator had changed.
		return l.store.Commit(ctx, now.key, write)
	}
	return l.indexHook(ctx, now.key, now, next, func() error { return l.store.Commit(ctx, now.key, write) })
}

// IsOutcomeUnknown reports whether a call ended with no reply from the store, so that its write may yet be applied.
func IsOutcomeUnknown(err error) bool {
	return errors.Is(err, store.ErrUnavailable) || errors.Is(err, context.Canceled) || errors.Is(err, context.DeadlineExceeded)
}
