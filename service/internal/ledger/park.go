package ledger

import (
	"context"
	"errors"
	"strings"
	"time"

	storagev1 "github.com/boonbane/boonbane/internal/gen/boonbane/storage/v1"
	"github.com/boonbane/boonbane/service/internal/maintenance"
	"github.com/boonbane/boonbane/service/internal/store"
)

// keepUnused is how long cold data outlasts its use, for a failover or a backup of Redis
// to find it there.
const keepUnused = 24 * time.Hour

// A ParkPolicy says which sessions are moved to the cold store.
type ParkPolicy struct {
	// After is how long a session stays once it has been written to or woken.
	After time.Duration
	// Holds, unless nil, reports whether something still needs the session's log at hand.
	// Its answer counts only if no entry has been added since before it was asked.
	Holds func(ctx context.Context, key store.Key) (bool, error)
}

// ParkWith has a janitor park idle sessions, and clear away the cold data that is left over.
func (l *Ledger) ParkWith(j *maintenance.Janitor, parker store.Parker, policy ParkPolicy) {
	j.Add(maintenance.Job{
		Name:    "park",
		Within:  max(policy.After/2, 20*time.Second),
		AtLeast: min(max(policy.After/4, 10*time.Millisecond), 5*time.Second),
		Workers: 4,
		Find: finding(func(listing store.Listing, head *storagev1.Head) bool {
			return !listing.Parked && policy.hasPassed(listing.Woken) && policy.hasPassed(time.UnixMilli(head.GetWriteTime()))
		}),
		Run: func(ctx context.Context, key store.Key) error {
			if err := l.park(ctx, key, parker, policy); !errors.Is(err, store.ErrConflict) && !errors.Is(err, store.ErrNotFound) {
				return err
			}
			return nil
		},
	})
	j.AddTask(maintenance.Task{Name: "erase", Interval: 3 * time.Second, Do: parker.Erase})
	j.AddTask(maintenance.Task{Name: "collect", Interval: keepUnused / 4, Do: func(ctx context.Context) error {
		return parker.Collect(ctx, keepUnused)
	}})
}

func (p ParkPolicy) hasPassed(since time.Time) bool { return time.Since(since) >= p.After }

func (l *Ledger) park(ctx context.Context, key store.Key, parker store.Parker, policy ParkPolicy) error {
	status, idle, err := l.readHead(ctx, key)
	if err != nil || status.Parked {
		return err
	}
	if written, err := l.lastWrite(ctx, key, idle); err != nil || !policy.hasPassed(written) {
		return err
	}
	if policy.Holds != nil {
		if held, err := policy.Holds(ctx, key); held || err != nil {
			return err
		}
	}
	// This also brings it to the current format, which gives it another head.
	if err := l.seal(ctx, key); err != nil {
		return err
	}
	status, head, err := l.readHead(ctx, key)
	if err != nil || head.GetToken() != idle.GetToken() || head.GetWriteTime() != idle.GetWriteTime() {
		return err
	}
	return parker.Park(ctx, key, status.Head, leavesWhenParked)
}

func (l *Ledger) lastWrite(ctx context.Context, key store.Key, head *storagev1.Head) (time.Time, error) {
	if head.GetWriteTime() != 0 {
		return time.UnixMilli(head.GetWriteTime()), nil
	}
	latest, err := l.entryAt(ctx, key, head.GetRevision())
	return latest.GetTime().AsTime(), err
}

// leavesWhenParked keeps back the seats, the summary and whatever a later release has added.
func leavesWhenParked(field string) bool {
	return field == settingsField || field == sceneField || field == secretField || strings.HasPrefix(field, characterPrefix)
}
