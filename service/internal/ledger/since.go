package ledger

import (
	"context"
	"slices"

	"github.com/maypok86/otter/v2"

	storagev1 "github.com/boonbane/boonbane/internal/gen/boonbane/storage/v1"
	"github.com/boonbane/boonbane/service/internal/store"
)

const (
	// maxLag is the most entries that Since returns. Past that the session itself is cheaper to read.
	maxLag = 200
	// rangeCacheBytes bounds the encoded size of the cached log ranges.
	rangeCacheBytes = 4 << 20
)

// Since returns the entries that follow a cursor, up to the snapshot now or the end of one read. There
// is at least one, unless the cursor is the snapshot's own. ok is false if the cursor is not in the
// snapshot's history, or is more than maxLag entries behind.
func (l *Log) Since(ctx context.Context, now *Snapshot, cursor Cursor) (entries []*storagev1.Entry, ok bool, err error) {
	tip := now.Cursor()
	if cursor == tip {
		return nil, true, nil
	}
	if cursor.Revision < 1 || cursor.Revision >= tip.Revision || tip.Revision-cursor.Revision > maxLag {
		return nil, false, nil
	}
	// The cursor's own entry is read too, to compare its token.
	entries, err = l.Entries(ctx, now, cursor.Revision-1, maxLag+1)
	switch {
	case err != nil || CursorOf(entries[0]) != cursor:
		return nil, false, err
	case len(entries) > 1:
		return slices.Clone(entries[1:]), true, nil // frees the first entry, which may hold a whole session
	}
	entries, err = l.Entries(ctx, now, cursor.Revision, maxLag)
	return entries, true, err
}

// SinceCached is Since behind a cache. Watchers that lost their connections together
// reconnect together with the same cursor, and so share one read.
func (l *Log) SinceCached(ctx context.Context, now *Snapshot, cursor Cursor) ([]*storagev1.Entry, bool, error) {
	key := rangeKey{now.key, cursor, now.Cursor()}
	if cursor == key.to || cursor == (Cursor{}) {
		return l.Since(ctx, now, cursor) // which reads nothing
	}
	found, _, err := l.rangeReads.do(ctx, key, func() (found logRange, err error) {
		if cached, ok := l.ranges.GetIfPresent(key); ok {
			return cached, nil
		}
		if found.entries, found.ok, err = l.Since(ctx, now, cursor); err == nil {
			l.ranges.Set(key, found)
		}
		return found, err
	})
	return found.entries, found.ok, err
}

// A rangeKey names the log between two cursors, which never changes.
type rangeKey struct {
	key      store.Key
	from, to Cursor
}

// A logRange is a result of Since.
type logRange struct {
	entries []*storagev1.Entry
	ok      bool
}

func newRangeCache() *otter.Cache[rangeKey, logRange] {
	return otter.Must(&otter.Options[rangeKey, logRange]{
		MaximumWeight: rangeCacheBytes,
		Weigher: func(_ rangeKey, r logRange) uint32 {
			size := 256
			for _, entry := range r.entries {
				size += entry.SizeVT()
			}
			return uint32(size)
		},
	})
}
