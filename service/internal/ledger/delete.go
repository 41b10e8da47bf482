package ledger

import (
	"context"
	"errors"

	"github.com/boonbane/boonbane/internal/fact"
	"github.com/boonbane/boonbane/service/internal/fault"
	"github.com/boonbane/boonbane/service/internal/store"
)

// A Witness is told of each deletion, which no log is left to record.
type Witness interface {
	// Deleting returns the webhooks that must get a notice. An error stops the deletion.
	Deleting(ctx context.Context, key store.Key) (webhooks []string, err error)
	// Deleted follows a deletion that is known to have landed. It must not block.
	Deleted(key store.Key)
}

type noWitness struct{}

func (noWitness) Deleting(context.Context, store.Key) ([]string, error) { return nil, nil }
func (noWitness) Deleted(store.Key)                                     {}

// SetWitness must be called before the ledger is used, if at all.
func (l *Ledger) SetWitness(w Witness) { l.witness = w }

// Delete erases a session, even one that cannot be read.
func (l *Ledger) Delete(ctx context.Context, key store.Key) error {
	now, err := l.Peek(ctx, key)
	if errors.Is(err, store.ErrNotFound) || errors.Is(err, store.ErrUnavailable) {
		return err
	}
	var links []link
	if err == nil {
		links = now.links()
	}
	return l.erase(ctx, key, store.Deletion{}, links)
}

// DeleteIf erases a session at an instant when check, which is given what Peek gives, allows that.
func (l *Ledger) DeleteIf(ctx context.Context, key store.Key, check func(*Snapshot) error) error {
	return store.Retry(ctx, store.ErrConflict, func() error {
		now, err := l.Peek(ctx, key)
		if err != nil {
			return err
		}
		if err := check(now); err != nil {
			return err
		}
		return l.erase(ctx, key, store.Deletion{Expect: now.encodedHead}, now.links())
	})
}

func (l *Ledger) erase(ctx context.Context, key store.Key, terms store.Deletion, links []link) (err error) {
	if terms.Tell, err = l.witness.Deleting(ctx, key); err != nil {
		return err
	}
	defer l.cache.Invalidate(key)
	if err := l.store.DeleteWith(ctx, key, terms); err != nil {
		return err
	}
	l.witness.Deleted(key)
	l.unlink(ctx, links...)
	return nil
}

// CheckRevision refuses a request that expects the session at another revision.
func (s *Snapshot) CheckRevision(expected int32) error {
	if revision := s.head.GetRevision(); revision != expected {
		return fault.Refuse(fault.RevisionMismatch,
			"The session is at revision %s, not %s. Read it again, and decide whether to send this again.",
			fact.Number("revision", revision), fact.Number("expectedRevision", expected))
	}
	return nil
}
