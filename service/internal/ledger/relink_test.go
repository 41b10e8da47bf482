package ledger

import (
	"context"
	"path/filepath"
	"testing"

	"go.opentelemetry.io/otel/metric/noop"

	gamev1 "github.com/boonbane/boonbane/gen/boonbane/game/v1"
	storagev1 "github.com/boonbane/boonbane/internal/gen/boonbane/storage/v1"
	"github.com/boonbane/boonbane/service/internal/access"
	"github.com/boonbane/boonbane/service/internal/admission/budget"
	"github.com/boonbane/boonbane/service/internal/store"
	"github.com/boonbane/boonbane/service/internal/store/boltstore"
	"github.com/boonbane/boonbane/service/internal/store/storetest"
)

// An overtakenStore lets something happen just before a link is next added.
type overtakenStore struct {
	store.Store
	meanwhile func()
}

func (s *overtakenStore) AddLink(ctx context.Context, index store.Index, link store.Link) error {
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
	sessions := &overtakenStore{Store: file}
	l, err := New(Config{Store: sessions, Reader: budget.Reader{Store: sessions}, MaxLogBytes: func(string) int64 { return 1 << 20 }, Meter: noop.Meter{}})
	storetest.WantError(t, err, nil)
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

	created, err := l.Create(ctx, Opening{Key: store.Key{Tenant: "club"}, Caller: access.Caller{Kind: access.Person, UserID: "dara"}}, &gamev1.Session{})
	storetest.WantError(t, err, nil)
	_, seated, err := l.PutSeat(ctx, created.key, func(*Snapshot) (*storagev1.Seat, error) { return &storagev1.Seat{Id: "hers", UserId: "noor"}, nil })
	storetest.WantError(t, err, nil)
	l.unlink(ctx, seated.links()...)
	wantLinks("dara", [2]int{0, 0})
	storetest.WantError(t, l.Relink(ctx), nil)
	wantLinks("dara", [2]int{1, 1})
	wantLinks("noor", [2]int{1, 0})

	sessions.meanwhile = func() { storetest.WantError(t, l.Forget(ctx, "club", "dara"), nil) }
	storetest.WantError(t, l.Relink(ctx), nil)
	wantLinks("dara", [2]int{0, 0})
	wantLinks("noor", [2]int{1, 0})

	sessions.meanwhile = func() { storetest.WantError(t, l.Delete(ctx, created.key), nil) }
	storetest.WantError(t, l.Relink(ctx), nil)
	wantLinks("noor", [2]int{0, 0})
}
