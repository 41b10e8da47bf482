package ledger

import (
	"cmp"
	"context"
	"errors"

	"github.com/boonbane/boonbane/service/internal/access"
	"github.com/boonbane/boonbane/service/internal/store"
)

// ReadAs is Read, and also returns the caller with its current seat. See [access.Caller.ResolveSeat].
func (l *Ledger) ReadAs(ctx context.Context, key store.Key, caller access.Caller) (access.Caller, *Snapshot, error) {
	now, err := l.Read(ctx, key)
	return resolveSeat(caller, now, err)
}

// PeekAs is ReadAs for Peek.
func (l *Ledger) PeekAs(ctx context.Context, key store.Key, caller access.Caller) (access.Caller, *Snapshot, error) {
	now, err := l.Peek(ctx, key)
	return resolveSeat(caller, now, err)
}

func resolveSeat(caller access.Caller, now *Snapshot, err error) (access.Caller, *Snapshot, error) {
	if err != nil {
		return access.Caller{}, nil, hideAbsence(caller, err)
	}
	if caller, err = caller.ResolveSeat(now.Seats); err != nil {
		return access.Caller{}, nil, err
	}
	return caller, now, nil
}

// Cached returns the session as this replica last had it, which may be stale.
func (l *Ledger) Cached(key store.Key) (*Snapshot, bool) { return l.cache.GetIfPresent(key) }

// hideAbsence replaces ErrNotFound with the error for a session in which the caller has no
// seat, so that the caller cannot tell the two apart.
func hideAbsence(caller access.Caller, err error) error {
	if !errors.Is(err, store.ErrNotFound) {
		return err
	}
	_, noSeat := caller.ResolveSeat(nil)
	return cmp.Or(noSeat, err)
}
