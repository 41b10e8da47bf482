package webhooks

import (
	"context"
	"fmt"
	"slices"
	"testing"
	"time"

	storagev1 "github.com/boonbane/boonbane/internal/gen/boonbane/storage/v1"
	"github.com/boonbane/boonbane/internal/sleep"
	"github.com/boonbane/boonbane/internal/testkit/hooktest"
	"github.com/boonbane/boonbane/service/internal/ledger"
	"github.com/boonbane/boonbane/service/internal/store"
	"github.com/boonbane/boonbane/service/internal/tenants"
)

func keyOf(h hook, session string) store.DeliveryKey {
	return store.DeliveryKey{Key: store.Key{Tenant: guild, Session: session}, Webhook: h.id}
}

func TestWhatACrashLeftIsDeliveredWithinAMinute(t *testing.T) {
	inWorld(t, func(w *world) {
		crashed := w.start()
		h := crashed.newHook(accept)
		crashed.create("doomed")
		pass(time.Second)
		crashed.stopAccepting() // It still commits, but delivers nothing.
		crashed.create("game")
		crashed.play("game")
		crashed.delete("doomed")
		_, err := w.store.ClaimDelivery(w.Context(), keyOf(h, "game"), "crashed", leaseTerm)
		w.must(err)
		crashed.stop()

		w.start()
		pass(leaseTerm - time.Second)
		w.want("the events under a live lease", len(h.Heard("game")), 0)
		pass(2 * time.Second)
		w.want("the events", hooktest.Lines(h.Heard("game")), []string{"session.created 1", "session.changed 2"})
		w.want("the deletion", hooktest.Lines(h.Heard("doomed")), []string{"session.created 1", "session.deleted"})
	})
}

func TestACleanStopRepeatsNothing(t *testing.T) {
	inWorld(t, func(w *world) {
		first := w.start()
		h := first.newHook(after(2*time.Second, accept))
		first.create("game")
		first.play("game")
		pass(time.Second)
		first.stop()
		w.start()
		pass(3 * time.Second)
		w.want("the events", hooktest.Lines(h.Heard("game")), []string{"session.created 1", "session.changed 2"})
	})
}

// slowLog makes a read of the log take longer than a lease lasts.
type slowLog struct{ store.Store }

func (s slowLog) ReadLog(ctx context.Context, key store.Key, from int32, maxEntries, maxBytes int) ([][]byte, error) {
	_ = sleep.For(ctx, leaseTerm+time.Second)
	return s.Store.ReadLog(ctx, key, from, maxEntries, maxBytes)
}

func TestALongBatchKeepsItsLease(t *testing.T) {
	inWorld(t, func(w *world) {
		w.store = slowLog{w.store}
		first, _ := w.start(), w.start()
		h := first.newHook(accept)
		first.create("game")
		pass(5 * time.Minute)
		w.want("the events", hooktest.Lines(h.Heard("game")), []string{"session.created 1"})
	})
}

func TestARetryRepeatsNoEventThatWasAccepted(t *testing.T) {
	inWorld(t, func(w *world) {
		r := w.start()
		calls := 0
		h := r.newHook(func(ctx context.Context, d hooktest.Delivery) int {
			if calls++; calls%2 == 0 {
				return refuse(ctx, d)
			}
			return accept(ctx, d)
		})
		r.create("game")
		r.seat("game", "one")
		r.seat("game", "other")
		r.play("game")
		pass(time.Minute)
		w.want("the events", hooktest.Lines(h.Accepted("game")),
			[]string{"session.created 1", "session.changed 2", "seat.waiting 2 ines WAITING_TURN", "seat.waiting 2 ines WAITING_TURN"})
	})
}

func TestACursorThatIsNotInTheLogStartsAgain(t *testing.T) {
	inWorld(t, func(w *world) {
		r := w.start()
		h := r.newHook(accept)
		for i, corrupt := range []func(*cursor){
			func(c *cursor) { c.token++ }, func(c *cursor) { c.revision++ }, func(c *cursor) { c.generation++ }, func(c *cursor) { *c = cursor{} },
		} {
			r.create(session(i))
			r.play(session(i))
			pass(time.Second)
			held, err := claim(w.Context(), w.store, keyOf(h, session(i)))
			w.must(err)
			head, err := ledger.DecodeHead(held.Head)
			w.must(err)
			corrupted := cursorAtHead(head)
			corrupt(&corrupted)
			w.must(held.release(w.Context(), store.Progress{Cursor: corrupted.String()}))

			pass(time.Minute)
			w.want(fmt.Sprint("the events after ", corrupted), hooktest.Lines(h.Heard(session(i))),
				[]string{"session.created 1", "session.changed 2", "session.created 1", "session.changed 2"})
		}
	})
}

func TestADeletedWebhookLeavesNothingBehind(t *testing.T) {
	inWorld(t, func(w *world) {
		first, second := w.start(), w.start()
		gone, kept := first.newHook(accept), first.newHook(accept)
		first.create("game")
		first.create("doomed")
		pass(time.Second)
		gone.AnswerWith(refuse)
		w.must(first.Delete(w.Context(), guild, gone.id))
		second.delete("doomed") // This replica still has the webhook in its cache.
		pass(5 * time.Second)
		attempts := len(gone.Heard(""))

		added := first.newHook(accept)
		second.play("game")
		pass(time.Minute)
		w.want("the attempts", len(gone.Heard("")), attempts)
		w.want("the cursors", first.withCursors("game"), slices.Sorted(slices.Values([]string{kept.id, added.id})))
		keys, err := w.store.KeysWithTombstones(w.Context(), store.DeliveryKey{}, 10)
		w.must(err)
		w.want("the tombstones and endpoints", len(keys)+len(first.endpoints)+len(second.endpoints), 0)
	})
}

func TestADeletedTenantLeavesNothingBehind(t *testing.T) {
	inWorld(t, func(w *world) {
		r := w.start()
		h := r.newHook(refuse)
		r.create("game")
		r.delete("game")
		pass(time.Minute)
		r.stop()
		attempts := len(h.Heard(""))

		registry := tenants.Open(w.store, nil, r.config.Logger)
		defer registry.Close()
		w.must(registry.Delete(w.Context(), guild))
		w.start()
		pass(time.Minute)
		keys, err := w.store.KeysWithTombstones(w.Context(), store.DeliveryKey{}, 10)
		w.must(err)
		w.want("the tombstones, and the attempts since", []int{len(keys), len(h.Heard("")) - attempts}, []int{0, 0})
	})
}

func TestAnIdleSessionHasNoEventsForANewWebhook(t *testing.T) {
	inWorld(t, func(w *world) {
		r := w.start()
		r.create("game")
		pass(time.Second)
		h := r.newHook(accept)
		r.edit(h, func(*storagev1.Webhook) {})
		pass(time.Minute)
		w.want("pending, received and stored", []any{r.gameHasPending(), len(h.Heard("")), len(r.withCursors("game"))}, []any{false, 0, 0})
	})
}

func TestAQueueIsBoundedAndKeepsRoomForNewEvents(t *testing.T) {
	inWorld(t, func(w *world) {
		q := newQueue()
		for i := range 2 * maxQueued {
			q.offer(session(i), time.Now(), maxSwept)
		}
		w.want("the queued sessions, and room for a new event", []any{len(q.items), q.offer("news", time.Now(), maxQueued)}, []any{maxSwept, true})
		for it := q.pop(false); it != nil; it = q.pop(false) {
			q.finish(it, outcome{backoff: time.Minute})
		}
		w.want("the delayed sessions", len(q.items), maxDelayed)
	})
}
