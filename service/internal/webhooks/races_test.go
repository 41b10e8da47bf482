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

// A meddler lets a test act in the middle of a turn.
type meddler struct {
	store.Store
	store.Registry
	afterNotices  func()
	beforeRelease func(store.Progress) error
}

func (w *world) meddle() *meddler {
	m := &meddler{w.store, w.store, func() {}, func(store.Progress) error { return nil }}
	w.store = m
	return m
}

func (m *meddler) Notices(ctx context.Context, lane store.Lane) ([]store.Notice, error) {
	defer m.afterNotices()
	return m.Store.Notices(ctx, lane)
}

func (m *meddler) ReleaseLane(ctx context.Context, lane store.Lane, holder string, progress store.Progress) error {
	if err := m.beforeRelease(progress); err != nil {
		return err
	}
	return m.Store.ReleaseLane(ctx, lane, holder, progress)
}

func TestASessionMadeAgainAsATurnBeginsFollowsItsDeletion(t *testing.T) {
	inWorld(t, func(w *world) {
		var r *replica
		m := w.meddle()
		m.afterNotices = sync.OnceFunc(func() {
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

// A failover could keep the lease and lose a later write, and a cursor must not outrun its log.
func TestATurnStopsAtTheRevisionThatItClaimed(t *testing.T) {
	inWorld(t, func(w *world) {
		var r *replica
		m := w.meddle()
		var revisions []string
		m.afterNotices = sync.OnceFunc(func() { r.play("game") })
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
		w.want("where each turn ended", revisions, []string{"1", "2"})
	})
}

func TestAShortOutageOfTheStoreRepeatsNothing(t *testing.T) {
	inWorld(t, func(w *world) {
		mended := time.Now().Add(10 * time.Second)
		w.meddle().beforeRelease = func(store.Progress) error {
			if time.Now().Before(mended) {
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
