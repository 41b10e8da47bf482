package webhooks

import (
	"context"
	"strings"
	"sync"
	"testing"
	"time"

	storagev1 "github.com/boonbane/boonbane/internal/gen/boonbane/storage/v1"
	"github.com/boonbane/boonbane/internal/testkit/hooktest"
	"github.com/boonbane/boonbane/service/internal/store"
)

// A hookedStore calls a test in the middle of a batch.
type hookedStore struct {
	store.Store
	afterTombstones func()
	beforeRelease   func(store.Progress) error
}

func (w *world) hookStore() *hookedStore {
	m := &hookedStore{w.store, func() {}, func(store.Progress) error { return nil }}
	w.store = m
	return m
}

func (m *hookedStore) Tombstones(ctx context.Context, key store.DeliveryKey) ([]store.Tombstone, error) {
	defer m.afterTombstones()
	return m.Store.Tombstones(ctx, key)
}

func (m *hookedStore) ReleaseDelivery(ctx context.Context, key store.DeliveryKey, holder string, progress store.Progress) error {
	if err := m.beforeRelease(progress); err != nil {
		return err
	}
	return m.Store.ReleaseDelivery(ctx, key, holder, progress)
}

func TestASessionMadeAgainAsABatchBeginsFollowsItsDeletion(t *testing.T) {
	inWorld(t, func(w *world) {
		var r *replica
		m := w.hookStore()
		m.afterTombstones = sync.OnceFunc(func() {
			r.delete("game")
			r.create("game")
		})
		r = w.start()
		h := r.newHook(accept)
		r.create("game")
		pass(time.Minute)
		w.want("the events", hooktest.Lines(h.Heard("game")), []string{"session.deleted", "session.created 1"})
	})
}

// A failover could keep the lease and lose a later write, and a cursor must not be ahead of its log.
func TestABatchStopsAtTheRevisionThatItClaimed(t *testing.T) {
	inWorld(t, func(w *world) {
		var r *replica
		m := w.hookStore()
		var revisions []string
		m.afterTombstones = sync.OnceFunc(func() { r.play("game") })
		m.beforeRelease = func(progress store.Progress) error {
			if words := strings.Split(progress.Cursor, "."); len(words) > 1 {
				revisions = append(revisions, words[1])
			}
			return nil
		}
		r = w.start()
		r.newHook(accept)
		r.create("game")
		pass(time.Second)
		w.want("where each batch ended", revisions, []string{"1", "2"})
	})
}

func TestAShortOutageOfTheStoreRepeatsNothing(t *testing.T) {
	inWorld(t, func(w *world) {
		recovered := time.Now().Add(10 * time.Second)
		w.hookStore().beforeRelease = func(store.Progress) error {
			if time.Now().Before(recovered) {
				return store.ErrUnavailable
			}
			return nil
		}
		r := w.start()
		h := r.newHook(accept)
		r.create("game")
		pass(time.Minute)
		w.want("the events", hooktest.Lines(h.Heard("game")), []string{"session.created 1"})
	})
}

func TestEnablingAWebhookWaitsForNoSweep(t *testing.T) {
	inWorld(t, func(w *world) {
		r := w.start()
		h := r.newHook(accept)
		r.edit(h, func(hook *storagev1.Webhook) { hook.Disabled = true })
		r.create("game")
		r.create("doomed")
		r.delete("doomed")
		pass(time.Minute)
		r.edit(h, func(hook *storagev1.Webhook) { hook.Disabled = false })
		pass(time.Millisecond)
		w.want("the events", [][]string{hooktest.Lines(h.Heard("game")), hooktest.Lines(h.Heard("doomed"))}, [][]string{{"session.created 1"}, {"session.deleted"}})
	})
}
