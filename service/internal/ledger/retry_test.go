package ledger

import (
	"context"
	"errors"
	"path/filepath"
	"testing"
	"testing/synctest"
	"time"

	"go.opentelemetry.io/otel/metric/noop"

	gamev1 "github.com/boonbane/boonbane/gen/boonbane/game/v1"
	"github.com/boonbane/boonbane/service/internal/admission/budget"
	"github.com/boonbane/boonbane/service/internal/store"
	"github.com/boonbane/boonbane/service/internal/store/boltstore"
)

// A behindStore reads from a copy that never catches up with its writes.
type behindStore struct {
	store.Store
	commits int
}

func (s *behindStore) Commit(context.Context, store.Key, store.Write) error {
	s.commits++
	return store.ErrConflict
}

func TestACommitThatAlwaysConflictsEnds(t *testing.T) {
	sessions, err := boltstore.Open(filepath.Join(t.TempDir(), "games.db"))
	if err != nil {
		t.Fatal(err)
	}
	defer sessions.Close()
	l, err := New(Config{Store: sessions, Reader: budget.Reader{Store: sessions}, MaxLogBytes: func(string) int64 { return 1 << 20 }, Meter: noop.Meter{}})
	if err != nil {
		t.Fatal(err)
	}
	created, err := l.Create(t.Context(), Opening{Key: store.Key{Tenant: "default"}}, &gamev1.Session{})
	if err != nil {
		t.Fatal(err)
	}
	behind := &behindStore{Store: sessions}
	l.store = behind

	synctest.Test(t, func(t *testing.T) {
		began := time.Now()
		err := l.commit(t.Context(), created.key, func(now *Snapshot) (*Snapshot, store.Write, error) {
			next := *now
			next.head = now.head.CloneVT()
			return &next, store.Write{}, nil
		})
		if took := time.Since(began); !errors.Is(err, store.ErrUnavailable) || took != store.RetryLimit || behind.commits > 1000 {
			t.Errorf("got %v after %v and %d commits", err, took, behind.commits)
		}
	})
}
