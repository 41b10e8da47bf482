package ledger

import (
	"bytes"
	"context"
	"fmt"

	"github.com/maypok86/otter/v2"

	storagev1 "github.com/boonbane/boonbane/internal/gen/boonbane/storage/v1"
	"github.com/boonbane/boonbane/service/internal/store"
)

// pageBytes bounds what one read of the log holds in memory. As JSON, the changes
// in that much can be nearly three times the size.
const pageBytes = 1 << 20

// batchEntries is how many entries a long read or an import handles at a time.
const batchEntries = 500

// ErrHistoryLost means that the log changed under a call: the session was deleted,
// or a failover lost its newest writes. The call can be retried.
var ErrHistoryLost = fmt.Errorf("the log no longer holds what was read from it: %w", store.ErrUnavailable)

// A Log reads sessions' heads and log entries from the store. It never writes, and knows nothing
// of the cached snapshots. It is safe for concurrent use.
type Log struct {
	store       Store
	reader      Reader
	ranges      *otter.Cache[rangeKey, logRange]
	rangeReads  singleflight[rangeKey, logRange]
	cachedTimes *otter.Cache[headID, times]
}

func newLog(sessions Store, reader Reader) *Log {
	return &Log{store: sessions, reader: reader, ranges: newRangeCache(), cachedTimes: otter.Must(&otter.Options[headID, times]{MaximumSize: maxCachedTimes})}
}

func (l *Log) isCurrent(ctx context.Context, snapshot *Snapshot) (bool, error) {
	status, err := l.store.Check(ctx, snapshot.key, "")
	if err != nil {
		return false, fmt.Errorf("check the head: %w", err)
	}
	return bytes.Equal(status.Head, snapshot.encodedHead) && !status.Parked, nil
}

// ReadHead returns a session's status and decoded head. It does not wake a parked session.
func (l *Log) ReadHead(ctx context.Context, key store.Key) (store.Status, *storagev1.Head, error) {
	status, err := l.store.Check(ctx, key, "")
	if err != nil {
		return status, nil, fmt.Errorf("check the head: %w", err)
	}
	head, err := DecodeHead(status.Head)
	return status, head, err
}

// Entries returns up to limit entries of a snapshot's history that follow the
// revision after. It returns none only at the snapshot's own revision or past it.
func (l *Log) Entries(ctx context.Context, now *Snapshot, after int32, limit int) ([]*storagev1.Entry, error) {
	tip := now.Cursor()
	if after >= tip.Revision {
		return nil, nil
	}
	entries, err := l.readLog(ctx, now.key, after+1, min(limit, int(tip.Revision-after)))
	if err != nil {
		return nil, err
	}
	if len(entries) > 0 && CursorOf(entries[len(entries)-1]) == tip {
		return entries, nil
	}
	// If the log still has the snapshot's last entry, the entries just read belong to the same history.
	found, err := l.inHistory(ctx, now.key, tip)
	switch {
	case err != nil:
		return nil, err
	case !found || len(entries) == 0:
		return nil, l.explainLoss(ctx, now)
	}
	return entries, nil
}

// LastEntries is Entries from the other end: what it returns ends at revision last,
// which must be in the snapshot's history.
func (l *Log) LastEntries(ctx context.Context, now *Snapshot, last int32, limit int) ([]*storagev1.Entry, error) {
	// The log is read forwards. If a read reaches pageBytes before last, retry from a later revision.
	release := l.reader.Mark(ctx)
	for count := min(limit, int(last)); ; release() {
		entries, err := l.Entries(ctx, now, last-int32(count), count)
		if err != nil || len(entries) == count {
			return entries, err
		}
		count = max(len(entries)*3/4, 1)
	}
}

// explainLoss returns the error for a missing entry: damage if the head is unchanged, and otherwise ErrHistoryLost.
func (l *Log) explainLoss(ctx context.Context, now *Snapshot) error {
	current, err := l.isCurrent(ctx, now)
	switch {
	case err != nil:
		return err
	case current:
		return unreadable("log", errMissing)
	}
	return ErrHistoryLost
}

// inHistory reports whether a cursor is in a session's history.
func (l *Log) inHistory(ctx context.Context, key store.Key, cursor Cursor) (bool, error) {
	entries, err := l.readLog(ctx, key, cursor.Revision, 1)
	return len(entries) == 1 && CursorOf(entries[0]) == cursor, err
}

// EntryAt returns the entry that the log now has at a revision.
func (l *Log) EntryAt(ctx context.Context, key store.Key, revision int32) (*storagev1.Entry, error) {
	entries, err := l.readLog(ctx, key, revision, 1)
	if err != nil {
		return nil, err
	}
	if len(entries) == 0 {
		return nil, ErrHistoryLost
	}
	return entries[0], nil
}

func (l *Log) readLog(ctx context.Context, key store.Key, from int32, limit int) ([]*storagev1.Entry, error) {
	entries, err := l.readEntries(ctx, key, from, limit)
	if err != nil {
		return nil, err
	}
	return entries, l.completeUndos(ctx, key, entries)
}

func (l *Log) readEntries(ctx context.Context, key store.Key, from int32, limit int) ([]*storagev1.Entry, error) {
	if from < 1 {
		return nil, nil
	}
	var entries []*storagev1.Entry
	err := l.reader.ReadLog(ctx, key, from, limit, pageBytes, func(page [][]byte) (err error) {
		entries = make([]*storagev1.Entry, len(page))
		for i := 0; i < len(page) && err == nil; i++ {
			entries[i], err = decodeEntry(from+int32(i), page[i])
		}
		return err
	})
	if err != nil {
		return nil, fmt.Errorf("read the log: %w", err)
	}
	return entries, nil
}
