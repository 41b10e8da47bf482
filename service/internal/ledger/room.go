package ledger

import (
	"context"
	"math"

	"github.com/boonbane/boonbane/engine"
	"github.com/boonbane/boonbane/internal/fact"
	storagev1 "github.com/boonbane/boonbane/internal/gen/boonbane/storage/v1"
	"github.com/boonbane/boonbane/service/internal/fault"
	"github.com/boonbane/boonbane/service/internal/store"
)

// admit refuses a command for which the log, or its player, has no room at all left. It
// never looks at the entry, whose size depends on the dice.
func (l *Ledger) admit(ctx context.Context, now *Snapshot, request Request) error {
	revision := now.head.GetRevision()
	full := l.checkRoom(now.key, now.head.GetLogBytes())
	switch {
	case revision >= math.MaxInt32-1:
		return l.checkRoom(now.key, math.MaxInt64)
	case full == nil:
		return request.Limits.AllowLog(request.Caller)
	case request.Move.Command().GetRevealDice() == nil:
		return full
	}
	// The table can still check its dice, once.
	last, err := l.entryAt(ctx, now.key, revision)
	if err == nil && last.GetCommand().GetRevealDice() != nil {
		return full
	}
	return err
}

func (l *Ledger) checkRoom(key store.Key, logBytes int64) error {
	if limit := l.maxLogBytes(key.Tenant); logBytes >= limit {
		return fault.Refuse(engine.LimitExceeded,
			"A session's log is limited to %s bytes, and this one is full. To play on from this moment, copy the session (:copy).",
			fact.Number("limit", limit))
	}
	return nil
}

// An importedLog is held to the limit as it would have been in play.
type importedLog struct {
	// overdrawn is the part of bytes that was added once it was full.
	bytes, overdrawn int64
}

func (l *Ledger) admitImported(key store.Key, log *importedLog, entry *storagev1.Entry, size int64) error {
	before := *log
	log.bytes += size
	if entry.GetRevision() == 1 {
		return l.checkRoom(key, size) // as for a session that is created
	}
	full := l.checkRoom(key, before.bytes)
	if command := entry.GetCommand(); full == nil || command != nil && command.GetRevealDice() == nil {
		return full
	}
	// Imports and reveals get as much again, so that a full log can move time after time.
	log.overdrawn += size
	return l.checkRoom(key, before.overdrawn)
}
