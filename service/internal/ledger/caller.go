package ledger

import (
	"cmp"
	"context"
	"errors"

	gamev1 "github.com/boonbane/boonbane/gen/boonbane/game/v1"
	storagev1 "github.com/boonbane/boonbane/internal/gen/boonbane/storage/v1"
	"github.com/boonbane/boonbane/service/internal/access"
	"github.com/boonbane/boonbane/service/internal/store"
	"github.com/boonbane/boonbane/service/internal/view"
)

// ReadAs is Read, and also returns the caller as the session's seats now have it.
func (l *Ledger) ReadAs(ctx context.Context, key store.Key, caller access.Caller) (access.Caller, *Snapshot, error) {
	now, err := l.Read(ctx, key)
	return seatedIn(caller, now, err)
}

// PeekAs is the same for Peek, so that a token with no seat wakes nothing.
func (l *Ledger) PeekAs(ctx context.Context, key store.Key, caller access.Caller) (access.Caller, *Snapshot, error) {
	now, err := l.Peek(ctx, key)
	return seatedIn(caller, now, err)
}

func seatedIn(caller access.Caller, now *Snapshot, err error) (access.Caller, *Snapshot, error) {
	if err != nil {
		return access.Caller{}, nil, unseated(caller, err)
	}
	if caller, err = caller.ResolveSeat(now.Seats); err != nil {
		return access.Caller{}, nil, err
	}
	return caller, now, nil
}

// Cached returns the session as this replica last had it, which may be stale.
func (l *Ledger) Cached(key store.Key) (*Snapshot, bool) { return l.cache.GetIfPresent(key) }

// unseated makes a session that is gone look to a caller as one without its seat does.
func unseated(caller access.Caller, err error) error {
	if !errors.Is(err, store.ErrNotFound) {
		return err
	}
	_, noSeat := caller.ResolveSeat(nil)
	return cmp.Or(noSeat, err)
}

// ChangeOf returns a log entry as one view has it.
func ChangeOf(sees view.View, entry *storagev1.Entry) *gamev1.Change {
	change := sees.Change(entry)
	change.Revision = entry.GetRevision()
	change.Cursor = CursorOf(entry).In(sees)
	change.Time = entry.GetTime()
	change.SeatId = entry.GetSeatId()
	change.RequestId = entry.GetRequestId()
	if sees == view.Director {
		change.UndoRevision = undoTargetAfter(entry)
	}
	return change
}
