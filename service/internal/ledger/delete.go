package ledger

import (
	"context"
	"errors"

	"github.com/boonbane/boonbane/internal/fact"
	"github.com/boonbane/boonbane/service/internal/fault"
	"github.com/boonbane/boonbane/service/internal/store"
)

// Delete erases a session, even one that cannot be read.
func (l *Ledger) Delete(ctx context.Context, key store.Key) error {
	now, err := l.Peek(ctx, key)
	if errors.Is(err, store.ErrNotFound) || errors.Is(err, store.ErrUnavailable) {
		return err
	}
	return l.erase(ctx, key, now, store.Deletion{})
}

// DeleteIf erases a session if check allows it, with no write in between. check gets a snapshot from Peek.
func (l *Ledger) DeleteIf(ctx context.Context, key store.Key, check func(*Snapshot) error) error {
	return store.Retry(ctx, store.ErrConflict, func() error {
		now, err := l.Peek(ctx, key)
		if err != nil {
			return err
		}
		if err := check(now); err != nil {
			return err
		}
		return l.erase(ctx, key, now, store.Deletion{Expect: now.encodedHead})
	})
}

// erase deletes a session whose latest snapshot is last, which is nil if it cannot be read.
func (l *Ledger) erase(ctx context.Context, key store.Key, last *Snapshot, deletion store.Deletion) (err error) {
	if deletion.Webhooks, err = l.deleteHook.Deleting(ctx, key); err != nil {
		return err
	}
	defer l.cache.Invalidate(key)
	if err := l.indexHook(ctx, key, last, nil, func() error { return l.store.Delete(ctx, key, deletion) }); err != nil {
		return err
	}
	l.deleteHook.Deleted(key)
	return nil
}

// CheckRevision refuses a request that expects the session at another revision.
func (s *Snapshot) CheckRevision(expected int32) error {
	if revision := s.head.GetRevision(); revision != expected {
		return fault.Refuse(fault.RevisionMismatch, "stale.revision", fact.Number("revision", revision), fact.Number("expectedRevision", expected))
	}
	return nil
}
