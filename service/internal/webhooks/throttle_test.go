package webhooks

import (
	"context"
	"net/http"
	"testing"
	"time"

	"golang.org/x/time/rate"

	storagev1 "github.com/boonbane/boonbane/internal/gen/boonbane/storage/v1"
	"github.com/boonbane/boonbane/internal/testkit/hooktest"
	"github.com/boonbane/boonbane/service/internal/store"
)

func TestRetryAfterPausesTheWholeWebhookOnEveryReplica(t *testing.T) {
	for name, c := range map[string]struct {
		status int
		header func() string
		want   time.Duration
	}{
		"seconds":      {http.StatusTooManyRequests, func() string { return "120" }, 2 * time.Minute},
		"a date":       {http.StatusServiceUnavailable, func() string { return time.Now().Add(time.Minute).UTC().Format(http.TimeFormat) }, time.Minute},
		"past the cap": {http.StatusTooManyRequests, func() string { return "99999999999999999999" }, 5 * time.Minute},
	} {
		t.Run(name, func(t *testing.T) {
			inWorld(t, func(w *world) {
				first := w.start()
				h, other := first.newHook(hooktest.Status(c.status)), first.newHook(accept)
				w.retryAfter.Store(c.header())
				first.create("game")
				pass(time.Second / 10)
				h.AnswerWith(accept)
				first.create("near")
				pass(3 * time.Second)
				w.start().create("far")
				pass(c.want - 4*time.Second)
				w.want("the attempts during the pause, and another webhook's", []int{len(h.Heard("")), len(other.Heard(""))}, []int{1, 3})
				pass(2 * time.Second)
				w.want("the events after it", len(h.Accepted("")), 3)
			})
		})
	}
}

func TestRetryAfterWithAnotherStatusDelaysOneSession(t *testing.T) {
	inWorld(t, func(w *world) {
		r := w.start()
		h := r.newHook(refusing("large", http.StatusRequestEntityTooLarge))
		w.retryAfter.Store("120")
		r.create("large")
		pass(time.Second)
		r.create("game")
		pass(time.Minute)
		w.want("the attempts of each", []int{len(h.Heard("large")), len(h.Accepted("game"))}, []int{1, 1})
	})
}

func TestAnEditEndsAPause(t *testing.T) {
	inWorld(t, func(w *world) {
		first, second := w.start(), w.start()
		h := first.newHook(hooktest.Status(http.StatusTooManyRequests))
		w.retryAfter.Store("120")
		first.create("game")
		pass(5 * time.Second)
		h.AnswerWith(accept)
		second.edit(h, func(*storagev1.Webhook) {})
		pass(3 * time.Second)
		first.create("later")
		pass(time.Second)
		w.want("the events", len(h.Accepted("")), 2)
	})
}

func TestAnOverloadedReceiverIsSentWhatItCanTake(t *testing.T) {
	for _, status := range []int{http.StatusTooManyRequests, http.StatusBadGateway, http.StatusGatewayTimeout} {
		t.Run(http.StatusText(status), func(t *testing.T) {
			inWorld(t, func(w *world) {
				const sessions, perSecond = 200, 5
				r, limit := w.start(), rate.NewLimiter(perSecond, perSecond)
				h := r.newHook(after(20*time.Millisecond, func(context.Context, hooktest.Delivery) int {
					if limit.Allow() {
						return http.StatusOK
					}
					return status
				}))
				for i := range sessions {
					r.create(session(i))
				}
				pass(sessions / perSecond * time.Second * 3 / 2)
				w.want("the events", len(h.Accepted("")), sessions)
				// The first maxBatches requests are all sent before any is answered.
				if refused := len(h.Heard("")) - sessions; refused > maxBatches+sessions/5 {
					w.Errorf("%d requests were refused", refused)
				}

				h.AnswerWith(accept)
				for i := range sessions {
					r.play(session(i))
				}
				pass(5 * time.Second)
				w.want("the events once it has capacity", len(h.Accepted("")), 2*sessions)
			})
		})
	}
}

func refusing(session string, status int) hooktest.Answer {
	return func(_ context.Context, d hooktest.Delivery) int {
		if d.GetData().GetSessionId() == session {
			return status
		}
		return http.StatusOK
	}
}

func TestOneSessionThatAlwaysGets502SlowsNoOther(t *testing.T) {
	inWorld(t, func(w *world) {
		r := w.start()
		h := r.newHook(refusing("poison", http.StatusBadGateway))
		r.create("poison")
		for range 20 {
			pass(time.Minute)
		}
		r.create("game")
		for range 10 {
			r.play("game")
		}
		pass(time.Second / 10)
		w.want("the events", len(h.Accepted("game")), 11)
	})
}

// stuck returns the error of each session that a webhook lists as stuck.
func (r *replica) stuck(h hook) map[string]string {
	stuck := map[string]string{}
	for _, s := range r.stored(h).GetStuckSessions() {
		stuck[s.GetSessionId()] = s.GetLastError()
	}
	return stuck
}

func TestAStuckSessionIsListedUntilItMoves(t *testing.T) {
	for name, cure := range map[string]func(*replica, hook){
		"the receiver accepts it": func(_ *replica, h hook) { h.AnswerWith(accept) },
		"its type is not wanted": func(r *replica, h hook) {
			r.edit(h, func(hook *storagev1.Webhook) { hook.Types = []string{seatWaiting} })
		},
		"it is deleted while no replica runs": func(r *replica, _ hook) {
			r.stop()
			r.delete("large")
			r.w.start()
		},
	} {
		t.Run(name, func(t *testing.T) {
			inWorld(t, func(w *world) {
				r := w.start()
				h := r.newHook(refusing("large", http.StatusRequestEntityTooLarge))
				r.edit(h, func(hook *storagev1.Webhook) { hook.Types = []string{sessionCreated, sessionChanged} })
				r.create("large")
				r.create("game")
				for range 10 {
					pass(time.Second)
					r.play("game")
				}
				pass(time.Second)
				w.want("the last error", r.stored(h).GetLastError(), "")
				w.want("the stuck sessions", r.stuck(h), map[string]string{"large": "the receiver answered with status 413"})

				cure(r, h)
				pass(time.Minute)
				observer := w.start()
				pass(2 * time.Second)
				w.want("the stuck sessions afterwards", observer.stuck(h), map[string]string{})
			})
		})
	}
}

func TestAnOutageListsFewSessionsAndLeavesNone(t *testing.T) {
	inWorld(t, func(w *world) {
		r := w.start()
		h := r.newHook(refuse)
		for i := range 3 * maxStuck {
			r.create(session(i))
		}
		pass(time.Minute)
		w.want("the stuck sessions", len(r.stuck(h)), maxStuck)
		h.AnswerWith(accept)
		pass(2 * time.Minute)
		w.want("the stuck sessions afterwards", len(r.stuck(h)), 0)
	})
}

func TestASessionWhoseLogIsDamagedIsListed(t *testing.T) {
	inWorld(t, func(w *world) {
		w.store = damagedLog{w.store}
		r := w.start()
		h := r.newHook(accept)
		r.create("game")
		pass(time.Second)
		w.want("the stuck sessions", r.stuck(h), map[string]string{"game": unreadableSession})
	})
}

type damagedLog struct{ store.Store }

func (damagedLog) ReadLog(context.Context, store.Key, int32, int, int) ([][]byte, error) {
	return nil, store.ErrDamaged
}
