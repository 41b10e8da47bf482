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

// checkLogLimits refuses a command if the log is full, or its player's hourly allowance is used up. It
// ignores the new entry's size, which depends on the dice: a refusal after the roll would allow a free
// reroll.
func (l *Ledger) checkLogLimits(ctx context.Context, now *Snapshot, request Request) error {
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
	// A full log takes one revealDice, so that its rolls can still be verified.
	last, err := l.Log.EntryAt(ctx, now.key, revision)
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

// An imported entry of up to maxOvershoot bytes may itself be larger than the log's limit, since
// Submit accepts an entry of any size while the log has room.
const maxOvershoot = 16 << 20

// checkRoom applies the limit on the log's size to an imported entry, as Submit would have.
func (i *Import) checkRoom(entry *storagev1.Entry) error {
	l, key := i.ledger, i.opening.Key
	size, used := int64(entry.SizeVT()), i.head.GetLogBytes()
	if entry.GetRevision() == 1 || size > maxOvershoot {
		if err := l.checkRoom(key, size); err != nil {
			return err
		}
	}
	full := l.checkRoom(key, used)
	if command := entry.GetCommand(); full == nil || command != nil && command.GetRevealDice() == nil {
		return full
	}
	// A full log still accepts the entries of imports and of revealDice, up to the same limit again, so
	// that it can be exported and imported repeatedly.
	err := l.checkRoom(key, i.bytesPastLimit)
	i.bytesPastLimit += size
	return err
}
