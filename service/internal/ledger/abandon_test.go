package ledger

import (
	"path/filepath"
	"testing"
	"time"

	"go.opentelemetry.io/otel/metric/noop"

	gamev1 "github.com/boonbane/boonbane/gen/boonbane/game/v1"
	storagev1 "github.com/boonbane/boonbane/internal/gen/boonbane/storage/v1"
	"github.com/boonbane/boonbane/service/internal/admission/budget"
	"github.com/boonbane/boonbane/service/internal/store"
	"github.com/boonbane/boonbane/service/internal/store/boltstore"
	"github.com/boonbane/boonbane/service/internal/store/storetest"
)

func TestASessionWithNoSeatIsDeletedAfterTheGraceUnlessItGetsOne(t *testing.T) {
	sessions, err := boltstore.Open(filepath.Join(t.TempDir(), "games.db"))
	storetest.WantError(t, err, nil)
	defer sessions.Close()
	l, err := New(Config{Store: sessions, Reader: budget.Reader{Store: sessions}, MaxLogBytes: func(string) int64 { return 1 << 20 }, Meter: noop.Meter{}})
	storetest.WantError(t, err, nil)

	ctx, newSeat := t.Context(), &storagev1.Seat{Id: "new"}
	emptied := func(grace time.Duration) store.Key {
		host := &Host{Seat: &storagev1.Seat{Id: "host", UserId: "dara"}, Creator: &storagev1.Creator{Person: "dara"}}
		created, err := l.Create(ctx, Opening{Key: store.Key{Tenant: "club"}, Host: host}, &gamev1.Session{})
		storetest.WantError(t, err, nil)
		storetest.WantError(t, l.RemoveSeat(ctx, created.key, "host", grace, func(*Snapshot) error { return nil }), nil)
		return created.key
	}
	sweep := func(key store.Key, want error) {
		t.Helper()
		storetest.WantError(t, l.DeleteIfAbandoned(ctx, key), nil)
		_, err := l.Peek(ctx, key)
		storetest.WantError(t, err, want)
	}

	sweep(emptied(AbandonGrace), nil)
	sweep(emptied(time.Nanosecond), store.ErrNotFound)

	reseated := emptied(time.Nanosecond)
	_, _, err = l.PutSeat(ctx, reseated, func(*Snapshot) (*storagev1.Seat, error) { return newSeat, nil })
	storetest.WantError(t, err, nil)
	sweep(reseated, nil)

	// An earlier release adds a seat, and keeps the head's abandon time as an unknown field.
	stale := emptied(time.Nanosecond)
	storetest.WantError(t, l.commit(ctx, stale, func(now *Snapshot) (next *Snapshot, write store.Write, _ error) {
		next = now.edited()
		next.setSeat(newSeat.GetId(), newSeat, &write)
		return next, write, nil
	}), nil)
	sweep(stale, nil)
}
