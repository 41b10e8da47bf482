package maintenance

import (
	"context"
	"errors"
	"time"

	"go.opentelemetry.io/otel/metric"

	storagev1 "github.com/boonbane/boonbane/internal/gen/boonbane/storage/v1"
	"github.com/boonbane/boonbane/internal/tuning"
	"github.com/boonbane/boonbane/service/internal/ledger"
	"github.com/boonbane/boonbane/service/internal/store"
	"github.com/boonbane/boonbane/service/internal/store/codec"
)

const (
	// sealEvery entries are sealed together, since fewer compress badly.
	sealEvery = 64
	// The latest keepUnsealed entries stay uncompressed, since watchers, undos and retries read them.
	keepUnsealed = 8
)

// sealable returns the last revision that should be sealed in a log of this length.
func sealable(revision int32) int32 { return max(revision-keepUnsealed, 0) / sealEvery * sealEvery }

// A Sealer compresses the older entries of sessions' logs into blocks.
type Sealer struct {
	ledger *ledger.Ledger
	store  store.Sealer
	blocks metric.Int64Counter
}

// AddSealing has the janitor seal logs as they grow.
func (j *Janitor) AddSealing(l *ledger.Ledger, blocks store.Sealer) (*Sealer, error) {
	counter, err := j.config.Meter.Int64Counter("boonbane.blocks.sealed",
		metric.WithDescription("Blocks of log entries that this replica has compressed."))
	s := &Sealer{ledger: l, store: blocks, blocks: counter}
	enqueue := j.Add(Job{
		Name:    "seal",
		Within:  time.Hour, // Commits enqueue nearly all of the work.
		Workers: 2,
		Find: findByHead(func(listing store.Listing, head *storagev1.Head) bool {
			return !listing.Parked && listing.Sealed < sealable(head.GetRevision())
		}),
		Run: s.seal,
	})
	l.OnWrite(func(written ledger.Written) {
		if sealable(written.From()) < sealable(written.To()) {
			enqueue(written.Key())
		}
	})
	return s, err
}

// findByHead returns a [Job.Find] that selects sessions by their heads. It skips
// a session that this release cannot read.
func findByHead(needs func(store.Listing, *storagev1.Head) bool) func(context.Context, string, []store.Listing) ([]string, error) {
	return func(_ context.Context, _ string, page []store.Listing) (ids []string, _ error) {
		for _, listing := range page {
			if head := (&storagev1.Head{}); codec.Decode(listing.Head, head) == nil && needs(listing, head) {
				ids = append(ids, listing.Session)
			}
		}
		return ids, nil
	}
}

func (s *Sealer) seal(ctx context.Context, key store.Key) error {
	status, head, err := s.ledger.Log.ReadHead(ctx, key)
	if err == nil && !codec.IsCurrent(status.Head) {
		err = s.ledger.Upgrade(ctx, key)
	}
	if errors.Is(err, store.ErrNotFound) {
		return nil
	} else if err != nil {
		return err
	}
	var bulk tuning.Bulk
	for {
		size, err := s.store.Seal(ctx, key, sealable(head.GetRevision()))
		if size == 0 || err != nil {
			return err
		}
		s.blocks.Add(ctx, 1)
		bulk.Moved(size)
	}
}
