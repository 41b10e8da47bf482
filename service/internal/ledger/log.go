package ledger

import (
	"context"
	"fmt"
	"time"

	storagev1 "github.com/boonbane/boonbane/internal/gen/boonbane/storage/v1"
	"github.com/boonbane/boonbane/service/internal/admission/budget"
	"github.com/boonbane/boonbane/service/internal/store"
)

// pageBytes bounds what one read of the log holds in memory. As JSON, the changes
// in that much can be nearly three times the size.
const pageBytes = 1 << 20

// pageGrowth is about how much larger a page is in memory, for as long as its call lasts.
const pageGrowth = 3

// pageWait is how long a page waits for that much room.
const pageWait = 3 * time.Second

// ErrHistoryLost means that the log changed under a call: the session was deleted,
// or a failover lost its newest writes. Asking again gets the true answer.
var ErrHistoryLost = fmt.Errorf("the log no longer holds what was read from it: %w", store.ErrUnavailable)

// Entries returns up to limit entries of a snapshot's history that follow the
// revision after. It returns none only at the snapshot's own revision or past it.
func (l *Ledger) Entries(ctx context.Context, now *Snapshot, after int32, limit int) ([]*storagev1.Entry, error) {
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
	// If the log still holds the tip, then what was just read came before it.
	held, err := l.holds(ctx, now.key, tip)
	switch {
	case err != nil:
		return nil, err
	case !held || len(entries) == 0:
		return nil, l.explainLoss(ctx, now)
	}
	return entries, nil
}

// LastEntries is Entries from the other end: what it returns ends at revision last,
// which must be in the snapshot's history.
func (l *Ledger) LastEntries(ctx context.Context, now *Snapshot, last int32, limit int) ([]*storagev1.Entry, error) {
	// The log is read forwards, so a read that fills up too soon starts again later.
	release := budget.From(ctx).Mark()
	for count := min(limit, int(last)); ; release() {
		entries, err := l.Entries(ctx, now, last-int32(count), count)
		if err != nil || len(entries) == count {
			return entries, err
		}
		count = max(len(entries)*3/4, 1)
	}
}

// explainLoss tells a session that has moved on from one whose log is damaged.
func (l *Ledger) explainLoss(ctx context.Context, now *Snapshot) error {
	current, err := l.isCurrent(ctx, now)
	switch {
	case err != nil:
		return err
	case current:
		return unreadable("log", errMissing)
	}
	return ErrHistoryLost
}

// holds reports whether a cursor is in a session's history.
func (l *Ledger) holds(ctx context.Context, key store.Key, cursor Cursor) (bool, error) {
	entries, err := l.readLog(ctx, key, cursor.Revision, 1)
	return len(entries) == 1 && CursorOf(entries[0]) == cursor, err
}

func (l *Ledger) entryAt(ctx context.Context, key store.Key, revision int32) (*storagev1.Entry, error) {
	entries, err := l.readLog(ctx, key, revision, 1)
	if err != nil {
		return nil, err
	}
	if len(entries) == 0 {
		return nil, ErrHistoryLost
	}
	return entries[0], nil
}

func (l *Ledger) readLog(ctx context.Context, key store.Key, from int32, limit int) ([]*storagev1.Entry, error) {
	entries, err := l.readEntries(ctx, key, from, limit)
	if err != nil {
		return nil, err
	}
	return entries, l.completeUndos(ctx, key, entries)
}

func (l *Ledger) readEntries(ctx context.Context, key store.Key, from int32, limit int) ([]*storagev1.Entry, error) {
	if from < 1 {
		return nil, nil
	}
	reservation := budget.From(ctx)
	page, size, err := l.readPage(ctx, key, from, limit)
	if err == nil && size > budget.Ordinary && reservation.Take(pageGrowth*size) != nil {
		// It waits without the page, which nothing would count meanwhile.
		if err := reservation.Await(ctx, pageGrowth*size, pageWait); err != nil {
			return nil, err
		}
		page, size, err = l.readPage(ctx, key, from, limit)
	}
	if err != nil {
		return nil, err
	}
	entries := make([]*storagev1.Entry, len(page))
	err = reservation.Work(ctx, size, func() (err error) {
		for i := 0; i < len(page) && err == nil; i++ {
			entries[i], err = decodeEntry(from+int32(i), page[i])
		}
		return err
	})
	if err != nil {
		return nil, err
	}
	return entries, nil
}

func (l *Ledger) readPage(ctx context.Context, key store.Key, from int32, limit int) (page [][]byte, size int, err error) {
	if page, err = l.store.ReadLog(ctx, key, from, limit, pageBytes); err != nil {
		return nil, 0, fmt.Errorf("read the log: %w", err)
	}
	for _, encoded := range page {
		size += len(encoded)
	}
	return page, size, nil
}
