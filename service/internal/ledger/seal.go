package ledger

import (
	"context"
	"errors"
	"fmt"
	"time"

	storagev1 "github.com/boonbane/boonbane/internal/gen/boonbane/storage/v1"
	"github.com/boonbane/boonbane/internal/tuning"
	"github.com/boonbane/boonbane/service/internal/maintenance"
	"github.com/boonbane/boonbane/service/internal/store"
	"github.com/boonbane/boonbane/service/internal/store/codec"
)

const (
	// sealEvery entries are sealed together, since fewer compress badly.
	sealEvery = 64
	// keepUnsealed spares watchers, undos and retries the unpacking of a block.
	keepUnsealed = 8
)

// sealable returns the last revision that should be sealed in a log of this length.
func sealable(revision int32) int32 { return max(revision-keepUnsealed, 0) / sealEvery * sealEvery }

// SealWith has a janitor seal logs as they grow.
func (l *Ledger) SealWith(j *maintenance.Janitor) {
	nudge := j.Add(maintenance.Job{
		Name:    "seal",
		Within:  time.Hour, // Nudges do nearly all of it.
		Workers: 2,
		Find: finding(func(listing store.Listing, head *storagev1.Head) bool {
			return !listing.Parked && listing.Sealed < sealable(head.GetRevision())
		}),
		Run: l.seal,
	})
	l.OnWrite(func(written Written) {
		if sealable(written.From) < sealable(written.To) {
			nudge(written.Key)
		}
	})
}

// finding returns a [maintenance.Job.Find] that goes by each session's head. It passes over
// a session that this release cannot read.
func finding(needs func(store.Listing, *storagev1.Head) bool) func(context.Context, string, []store.Listing) ([]string, error) {
	return func(_ context.Context, _ string, page []store.Listing) (ids []string, _ error) {
		for _, listing := range page {
			if head := (&storagev1.Head{}); codec.Decode(listing.Head, head) == nil && needs(listing, head) {
				ids = append(ids, listing.Session)
			}
		}
		return ids, nil
	}
}

func (l *Ledger) seal(ctx context.Context, key store.Key) error {
	status, head, err := l.readHead(ctx, key)
	if err == nil && !codec.IsCurrent(status.Head) {
		err = l.upgrade(ctx, key)
	}
	if errors.Is(err, store.ErrNotFound) {
		return nil
	} else if err != nil {
		return err
	}
	var bulk tuning.Bulk
	for {
		size, err := l.store.Seal(ctx, key, sealable(head.GetRevision()))
		if size == 0 || err != nil {
			return err
		}
		l.blocksSealed.Add(ctx, 1)
		bulk.Moved(size)
	}
}

// upgrade gives a session a head in the current format, so that a release which knows
// nothing of blocks or parking keeps away from it.
func (l *Ledger) upgrade(ctx context.Context, key store.Key) error {
	return l.commit(ctx, key, func(now *Snapshot) (*Snapshot, store.Write, error) {
		return now.edited(), store.Write{Urgent: true}, nil // A full Redis needs what follows.
	})
}

func (l *Ledger) readHead(ctx context.Context, key store.Key) (store.Status, *storagev1.Head, error) {
	status, err := l.store.Check(ctx, key, "")
	if err != nil {
		return status, nil, fmt.Errorf("check the head: %w", err)
	}
	head, err := DecodeHead(status.Head)
	return status, head, err
}
