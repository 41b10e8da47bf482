package ledger

import (
	"bytes"
	"context"
	"errors"
	"fmt"

	"github.com/maypok86/otter/v2"

	"github.com/boonbane/boonbane/engine"
	storagev1 "github.com/boonbane/boonbane/internal/gen/boonbane/storage/v1"
	"github.com/boonbane/boonbane/service/internal/store"
	"github.com/boonbane/boonbane/service/internal/store/codec"
)

// advanceAbove is the size above which a stale snapshot is updated from the log, and not reloaded.
const advanceAbove = 64 << 10

// load is Read for a session whose cached snapshot is missing or stale. Concurrent calls share one load.
func (l *Ledger) load(ctx context.Context, key store.Key) (*Snapshot, error) {
	refresh := func() (*Snapshot, error) { return l.refresh(ctx, key) }
	snapshot, shared, err := l.loads.do(ctx, key, refresh)
	if !shared || errors.Is(err, store.ErrUnavailable) {
		return snapshot, err
	}
	// The shared load began before this call, so it may have missed a write. A second one cannot.
	if err == nil {
		if current, err := l.Log.isCurrent(ctx, snapshot); err != nil {
			return nil, err
		} else if current {
			return snapshot, nil
		}
	}
	snapshot, _, err = l.loads.do(ctx, key, refresh)
	return snapshot, err
}

// refresh brings the cache up to date with the store.
func (l *Ledger) refresh(ctx context.Context, key store.Key) (*Snapshot, error) {
	stale, _ := l.cache.GetIfPresent(key)
	ctx, release := l.reader.Shared(ctx)
	defer release()
	snapshot, err := l.advance(ctx, stale)
	if snapshot == nil && (!IsOutcomeUnknown(err) || errors.Is(err, ErrHistoryLost)) {
		snapshot, err = l.loadWhole(ctx, key)
	}
	if err != nil {
		l.cache.Invalidate(key)
		return nil, err
	}
	l.cache.Compute(key, func(cached *Snapshot, found bool) (*Snapshot, otter.ComputeOp) {
		if found && cached != stale {
			return nil, otter.CancelOp // A write finished meanwhile, and may be newer.
		}
		return snapshot, otter.WriteOp
	})
	return snapshot, nil
}

// advance brings a large snapshot up to date from the log, which is less to read than the
// session. It returns nil if there has been a write that is not in the log, such as a seat's.
func (l *Ledger) advance(ctx context.Context, stale *Snapshot) (*Snapshot, error) {
	if stale == nil || stale.size <= advanceAbove || stale.head.GetUnlogged() == 0 || stale.unknownParts > 0 {
		return nil, nil
	}
	status, head, err := l.Log.ReadHead(ctx, stale.key)
	if err != nil || status.Parked || head.GetUnlogged() != stale.head.GetUnlogged() || codec.HasUnknown(head) {
		return nil, err
	}
	next := *stale
	next.head, next.encodedHead = head, status.Head
	entries, ok, err := l.Log.SinceCached(ctx, &next, stale.Cursor())
	if err != nil || !ok || len(entries) != int(head.GetRevision()-stale.head.GetRevision()) {
		return nil, err
	}
	for _, entry := range entries {
		next.State = engine.Patch(next.State, entry.GetBefore(), entry.GetAfter())
		next.size += entry.GetAfter().SizeVT() - entry.GetBefore().SizeVT()
	}
	next.summary = next.Summarize()
	return &next, nil
}

func (l *Ledger) loadWhole(ctx context.Context, key store.Key) (snapshot *Snapshot, err error) {
	l.cacheMisses.Add(ctx, 1)
	err = l.reader.Load(ctx, key, func(record store.Record) (err error) {
		snapshot, err = decodeRecord(key, record)
		return err
	})
	if err != nil {
		return nil, fmt.Errorf("load the session: %w", err)
	}
	return snapshot, nil
}

// DecodeHead decodes a head as the store returns it.
func DecodeHead(encoded []byte) (*storagev1.Head, error) {
	head := &storagev1.Head{}
	if err := codec.Decode(encoded, head); err != nil {
		return nil, unreadable("head", err)
	}
	return head, nil
}

// ReadWithHead is Read for a caller that has just read the session's head from the store. It
// saves a round trip if the cached snapshot has that head.
func (l *Ledger) ReadWithHead(ctx context.Context, key store.Key, encodedHead []byte) (*Snapshot, error) {
	if cached, ok := l.cache.GetIfPresent(key); ok && bytes.Equal(cached.encodedHead, encodedHead) {
		return cached, nil
	}
	return l.Read(ctx, key)
}
