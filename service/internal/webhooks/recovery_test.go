package webhooks

import (
	"context"
	"fmt"
	"slices"
	"testing"
	"time"

	storagev1 "github.com/boonbane/boonbane/internal/gen/boonbane/storage/v1"
	"github.com/boonbane/boonbane/internal/testkit/hooktest"
	"github.com/boonbane/boonbane/service/internal/ledger"
	"github.com/boonbane/boonbane/service/internal/store"
	"github.com/boonbane/boonbane/service/internal/tenants"
)

func laneOf(h hook, session string) store.Lane {
	return store.Lane{Key: store.Key{Tenant: guild, Session: session}, Webhook: h.id}
}

func TestWhatACrashLeftIsDeliveredWithinAMinute(t *testing.T) {
	inWorld(t, func(w *world) {
		crashed := w.start()
		h := crashed.newHook(accept)
		crashed.create("doomed")
		pass(time.Second)
		crashed.close() // From here on it only writes.
		crashed.create("game")
		crashed.play("game")
		crashed.delete("doomed")
		_, err := w.store.ClaimLane(w.Context(), laneOf(h, "game"), "crashed", leaseTerm)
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

// slowLog stands for a session that takes longer to read than a lease lasts.
type slowLog struct {
	store.Store
	store.Registry
}

func (s slowLog) ReadLog(ctx context.Context, key store.Key, from int32, maxEntries, maxBytes int) ([][]byte, error) {
	pause(ctx, leaseTerm+time.Second)
	return s.Store.ReadLog(ctx, key, from, maxEntries, maxBytes)
}

func TestALongTurnKeepsItsLease(t *testing.T) {
	inWorld(t, func(w *world) {
		w.store = slowLog{w.store, w.store}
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
		for i, spoil := range []func(*cursor){
			func(c *cursor) { c.token++ }, func(c *cursor) { c.revision++ }, func(c *cursor) { c.birth++ }, func(c *cursor) { *c = cursor{} },
		} {
			r.create(session(i))
			r.play(session(i))
			pass(time.Second)
			held, err := claim(w.Context(), w.store, laneOf(h, session(i)))
			w.must(err)
			head, err := ledger.DecodeHead(held.Head)
			w.must(err)
			spoilt := tipOf(head)
			spoil(&spoilt)
			w.must(held.release(w.Context(), store.Progress{Cursor: spoilt.String()}))

			pass(time.Minute)
			w.want(fmt.Sprint("the events after ", spoilt), hooktest.Lines(h.Heard(session(i))),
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
		second.delete("doomed") // which has yet to hear of that
		pass(5 * time.Second)
		attempts := len(gone.Heard(""))

		added := first.newHook(accept)
		second.play("game")
		pass(time.Minute)
		w.want("the attempts", len(gone.Heard("")), attempts)
		w.want("the cursors", first.withCursors("game"), slices.Sorted(slices.Values([]string{kept.id, added.id})))
		lanes, err := w.store.LanesWithNotices(w.Context(), store.Lane{}, 10)
		w.must(err)
		w.want("the notices and endpoints", len(lanes)+len(first.endpoints)+len(second.endpoints), 0)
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
		lanes, err := w.store.LanesWithNotices(w.Context(), store.Lane{}, 10)
		w.must(err)
		w.want("the notices, and the attempts since", []int{len(lanes), len(h.Heard("")) - attempts}, []int{0, 0})
	})
}

func TestAnIdleSessionOwesANewWebhookNothing(t *testing.T) {
	inWorld(t, func(w *world) {
		r := w.start()
		r.create("game")
		pass(time.Second)
		h := r.newHook(accept)
		r.edit(h, func(*storagev1.Webhook) {})
		pass(time.Minute)
		w.want("owed, heard and stored", []any{r.owesOfGame(), len(h.Heard("")), len(r.withCursors("game"))}, []any{false, 0, 0})
	})
}

func TestAQueueIsBoundedAndKeepsRoomForNews(t *testing.T) {
	inWorld(t, func(w *world) {
		q := newQueue()
		for i := range 2 * maxLanes {
			q.offer(session(i), time.Now(), maxSwept)
		}
		w.want("the lanes, and room for news", []any{len(q.lanes), q.offer("news", time.Now(), maxLanes)}, []any{maxSwept, true})
		for lane := q.pop(false); lane != nil; lane = q.pop(false) {
			q.finish(lane, outcome{rest: time.Minute})
		}
		w.want("the lanes that rest", len(q.lanes), maxResting)
	})
}
