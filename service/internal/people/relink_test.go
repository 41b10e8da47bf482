package people

import (
	"context"
	"path/filepath"
	"testing"

	"go.opentelemetry.io/otel/metric/noop"

	gamev1 "github.com/boonbane/boonbane/gen/boonbane/game/v1"
	storagev1 "github.com/boonbane/boonbane/internal/gen/boonbane/storage/v1"
	"github.com/boonbane/boonbane/service/internal/admission/budget"
	"github.com/boonbane/boonbane/service/internal/ledger"
	"github.com/boonbane/boonbane/service/internal/store"
	"github.com/boonbane/boonbane/service/internal/store/boltstore"
	"github.com/boonbane/boonbane/service/internal/store/storetest"
)

// A hookedStore runs a function just before the next link is added.
type hookedStore struct {
	store.Store
	meanwhile func()
}

func (s *hookedStore) AddLink(ctx context.Context, index store.Index, link store.Link) error {
	if meanwhile := s.meanwhile; meanwhile != nil {
		s.meanwhile = nil
		meanwhile()
	}
	return s.Store.AddLink(ctx, index, link)
}

func TestRelinkingRestoresWhatIsLostButNobodyWhoIsForgotten(t *testing.T) {
	ctx := t.Context()
	file, err := boltstore.Open(filepath.Join(t.TempDir(), "games.db"))
	storetest.WantError(t, err, nil)
	defer file.Close()
	sessions := &hookedStore{Store: file}
	l, err := ledger.New(ledger.Config{Store: sessions, Reader: budget.Reader{Store: sessions}, MaxLogBytes: func(string) int64 { return 1 << 20 }, Meter: noop.Meter{}})
	storetest.WantError(t, err, nil)
	d := New(sessions, l)
	wantLinks := func(userID string, want [2]int) {
		t.Helper()
		var got [2]int
		for i, name := range []string{seatsIndex, createdIndex} {
			got[i], err = file.CountLinks(ctx, indexOf("club", userID, name))
			storetest.WantError(t, err, nil)
		}
		if got != want {
			t.Errorf("%s has %v links to seats and to sessions created, want %v", userID, got, want)
		}
	}

	created, err := l.Create(ctx, ledger.Opening{Key: store.Key{Tenant: "club"}, Host: NewHost("club", "dara")}, &gamev1.Session{})
	storetest.WantError(t, err, nil)
	_, seated, err := d.PutSeat(ctx, created.Key(), func(*ledger.Snapshot) (*storagev1.Seat, error) {
		return &storagev1.Seat{Id: "hers", UserId: "noor"}, nil
	})
	storetest.WantError(t, err, nil)
	d.remove(ctx, linksTo(seated))
	wantLinks("dara", [2]int{0, 0})
	storetest.WantError(t, d.Relink(ctx), nil)
	wantLinks("dara", [2]int{1, 1})
	wantLinks("noor", [2]int{1, 0})

	sessions.meanwhile = func() { storetest.WantError(t, d.Forget(ctx, "club", "dara"), nil) }
	storetest.WantError(t, d.Relink(ctx), nil)
	wantLinks("dara", [2]int{0, 0})
	wantLinks("noor", [2]int{1, 0})

	sessions.meanwhile = func() { storetest.WantError(t, l.Delete(ctx, created.Key()), nil) }
	storetest.WantError(t, d.Relink(ctx), nil)
	wantLinks("noor", [2]int{0, 0})
}
