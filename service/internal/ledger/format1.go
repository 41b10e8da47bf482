package ledger

import (
	"cmp"
	"context"
	"errors"
	"time"

	"google.golang.org/protobuf/types/known/timestamppb"

	storagev1 "github.com/boonbane/boonbane/internal/gen/boonbane/storage/v1"
	"github.com/boonbane/boonbane/service/internal/fault"
	"github.com/boonbane/boonbane/service/internal/store"
)

// This file reads sessions in stored format 1. Their heads lack the times and MovedOn, and
// their undo entries lack NextUndoTarget, so those are found in the log.

// maxCachedTimes bounds the cache of timesOf.
const maxCachedTimes = 100_000

// A headID names one write of one session.
type headID struct {
	key   store.Key
	nonce uint64
}

// times are when a session was created, and when it got its latest entry.
type times struct{ create, entry *timestamppb.Timestamp }

// timesOf returns the times of a log's first and last entries. That of a damaged entry is nil.
func (l *Log) timesOf(ctx context.Context, key store.Key, head *storagev1.Head) (times, error) {
	id := headID{key, head.GetNonce()}
	if known, ok := l.cachedTimes.GetIfPresent(id); ok {
		return known, nil
	}
	var found [2]*timestamppb.Timestamp
	for i, revision := range []int32{1, head.GetRevision()} {
		entries, err := l.readLog(ctx, key, revision, 1)
		if err != nil && !errors.Is(err, store.ErrNotFound) && fault.ReasonOf(fault.Status(err)) != fault.SessionUnreadable {
			return times{}, err
		}
		for _, entry := range entries {
			found[i] = entry.GetTime()
		}
	}
	l.cachedTimes.Set(id, times{found[0], found[1]})
	return times{found[0], found[1]}, nil
}

// fillTimes sets the times of next's head from the log, when now's head is in format 1.
func (l *Log) fillTimes(ctx context.Context, now, next *Snapshot) error {
	if next.head.GetCreateTime() != nil || !next.IsWhole() {
		return nil
	}
	logged, err := l.timesOf(ctx, now.key, now.head)
	next.head.CreateTime, next.head.EntryTime = logged.create, cmp.Or(next.head.GetEntryTime(), logged.entry)
	return err
}

// LastWrite returns when a caller last wrote to the session with this head.
func (l *Log) LastWrite(ctx context.Context, key store.Key, head *storagev1.Head) (time.Time, error) {
	if head.GetWriteTime() != 0 {
		return time.UnixMilli(head.GetWriteTime()), nil
	}
	latest, err := l.EntryAt(ctx, key, head.GetRevision())
	return latest.GetTime().AsTime(), err
}

// Upgrade rewrites a session's head in the current format. It must come before sealing or parking,
// since a release that reads only format 1 would report the moved entries as lost.
func (l *Ledger) Upgrade(ctx context.Context, key store.Key) error {
	return l.commit(ctx, key, func(now *Snapshot) (*Snapshot, store.Write, error) {
		return now.edited(), store.Write{Urgent: true}, nil // Urgent, since sealing and parking are how a full Redis gets room.
	})
}

// findMove returns the first revision past after that began or ended a turn, phase or scene, or undid
// one that did. It returns 0 if there is none.
func (l *Log) findMove(ctx context.Context, now *Snapshot, after int32) (int32, error) {
	for release := l.reader.Mark(ctx); ; release() {
		entries, err := l.Entries(ctx, now, after, batchEntries)
		if err != nil || len(entries) == 0 {
			return 0, err
		}
		for _, entry := range entries {
			move := entry
			if entry.GetCommand().GetUndo() != nil {
				if move, err = l.EntryAt(ctx, now.key, entry.GetPreviousUndoTarget()); err != nil {
					return 0, err
				}
			}
			if after = entry.GetRevision(); movesOn(move.GetBefore(), move.GetAfter(), move.GetEvents()) {
				return after, nil
			}
		}
	}
}

// completeUndos sets NextUndoTarget in each undo entry that lacks it. That equals the
// PreviousUndoTarget of the next entry, and also that of the entry which was undone.
func (l *Log) completeUndos(ctx context.Context, key store.Key, entries []*storagev1.Entry) (err error) {
	for i, entry := range entries {
		if entry.GetCommand().GetUndo() == nil || entry.NextUndoTarget != nil {
			continue
		}
		sources := entries[i+1:]
		if len(sources) == 0 {
			if sources, err = l.readEntries(ctx, key, entry.GetPreviousUndoTarget(), 1); err != nil || len(sources) == 0 {
				return cmp.Or(err, ErrHistoryLost)
			}
		}
		entry.NextUndoTarget = new(sources[0].GetPreviousUndoTarget())
	}
	return nil
}
