package maintenance

import (
	"context"
	"errors"
	"time"

	storagev1 "github.com/boonbane/boonbane/internal/gen/boonbane/storage/v1"
	"github.com/boonbane/boonbane/service/internal/ledger"
	"github.com/boonbane/boonbane/service/internal/store"
)

// keepUnused is how long cold data is kept after its session has woken. A failover, or a restored copy
// of Redis, can make the session parked again, with its data there.
const keepUnused = 24 * time.Hour

// Parking moves idle sessions to the cold store.
type Parking struct {
	Ledger *ledger.Ledger
	Parker store.Parker
	Sealer *Sealer
	// After is how long a session must go without a write or a wake.
	After time.Duration
	// InUse reports whether a webhook still has to read the session's log.
	InUse func(ctx context.Context, key store.Key) (bool, error)
}

// AddParking has the janitor park idle sessions, and delete the cold data that is left over.
func (j *Janitor) AddParking(p Parking) {
	j.Add(Job{
		Name:    "park",
		Within:  max(p.After/2, 20*time.Second),
		AtLeast: min(max(p.After/4, 10*time.Millisecond), 5*time.Second),
		Workers: 4,
		Find: findByHead(func(listing store.Listing, head *storagev1.Head) bool {
			return !listing.Parked && p.isIdleSince(listing.Woken) && p.isIdleSince(time.UnixMilli(head.GetWriteTime()))
		}),
		Run: func(ctx context.Context, key store.Key) error {
			if err := p.park(ctx, key); !errors.Is(err, store.ErrConflict) && !errors.Is(err, store.ErrNotFound) {
				return err
			}
			return nil
		},
	})
	j.AddTask(Task{Name: "erase", Interval: 3 * time.Second, Do: p.Parker.Erase})
	j.AddTask(Task{Name: "collect", Interval: keepUnused / 4, Do: func(ctx context.Context) error {
		return p.Parker.Collect(ctx, keepUnused)
	}})
}

func (p Parking) isIdleSince(t time.Time) bool { return time.Since(t) >= p.After }

func (p Parking) park(ctx context.Context, key store.Key) error {
	status, idle, err := p.Ledger.Log.ReadHead(ctx, key)
	if err != nil || status.Parked {
		return err
	}
	if written, err := p.Ledger.Log.LastWrite(ctx, key, idle); err != nil || !p.isIdleSince(written) {
		return err
	}
	if inUse, err := p.InUse(ctx, key); inUse || err != nil {
		return err
	}
	if err := p.Sealer.seal(ctx, key); err != nil {
		return err
	}
	if err := p.Ledger.RefreshSummary(ctx, key); err != nil {
		return err
	}
	// Either of those may have replaced the head, so read it again. A write since InUse cancels the parking.
	status, head, err := p.Ledger.Log.ReadHead(ctx, key)
	if err != nil || head.GetToken() != idle.GetToken() || head.GetWriteTime() != idle.GetWriteTime() {
		return err
	}
	return p.Parker.Park(ctx, key, status.Head, ledger.MovesWhenParked)
}
