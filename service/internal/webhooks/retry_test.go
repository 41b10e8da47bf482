package webhooks

import (
	"context"
	"net/http"
	"testing"
	"time"

	"google.golang.org/protobuf/types/known/timestamppb"

	storagev1 "github.com/boonbane/boonbane/internal/gen/boonbane/storage/v1"
	"github.com/boonbane/boonbane/internal/testkit/hooktest"
)

func TestRetriesBackOffTogetherOnEveryReplica(t *testing.T) {
	inWorld(t, func(w *world) {
		first, second := w.start(), w.start()
		h := first.newHook(refuse)
		first.create("game")
		for range 30 {
			second.play("game")
			pass(time.Minute)
		}
		heard := h.Heard("game")
		if len(heard) < 13 {
			w.Fatalf("half an hour brought %d attempts", len(heard))
		}
		for i, attempt := range heard[1:] {
			least := min(time.Second<<i, 5*time.Minute)
			if gap := attempt.Time.Sub(heard[i].Time); gap < least || gap > min(least*5/4, 5*time.Minute+time.Second) || attempt.ID != heard[0].ID {
				w.Errorf("attempt %d, at %s, came after %s", i+2, attempt, gap)
			}
			if attempt.Header.Get("Webhook-Timestamp") == heard[i].Header.Get("Webhook-Timestamp") || !attempt.IsSignedWith(h.secret) {
				w.Errorf("attempt %d was not signed again", i+2)
			}
		}
		one, other := first.metricValues(), second.metricValues()
		w.want("the attempts, failures and age", [3]int{one[0] + other[0], one[1] + other[1], one[2]}, [3]int{len(heard), len(heard), 1800})
		w.want("when it began to fail", first.stored(h).GetFailingSince().AsTime(), heard[0].Time)

		h.AnswerWith(accept)
		second.edit(h, func(*storagev1.Webhook) {})
		pass(time.Second)
		w.want("what an edit brought at once", len(h.Accepted("game")), 31)
		pass(3 * time.Second)
		w.want("the failure and the age", []any{first.stored(h).GetFailingSince() != nil, first.metricValues()[2]}, []any{false, 0})
	})
}

func TestOnlyAnAnswerWithin15SecondsCounts(t *testing.T) {
	inWorld(t, func(w *world) {
		first, second := w.start(), w.start()
		slow, late, prompt := first.newHook(after(14*time.Second, accept)), first.newHook(after(16*time.Second, accept)), first.newHook(accept)
		first.create("game")
		for range 3 {
			second.play("game")
		}
		pass(time.Second)
		w.want("what a prompt receiver has had", len(prompt.Accepted("game")), 4)
		pass(time.Minute)
		w.want("what a slow one has heard", hooktest.Lines(slow.Heard("game")), hooktest.Lines(prompt.Heard("game")))
		w.want("the errors", []string{first.stored(slow).GetLastError(), first.stored(late).GetLastError()}, []string{"", "no answer came in time"})
		w.want("what a late one has heard", hooktest.Lines(late.Heard("game")),
			[]string{"session.created 1", "session.created 1", "session.created 1", "session.created 1"})

		late.AnswerWith(accept)
		second.edit(late, func(*storagev1.Webhook) {})
		pass(3 * time.Second)
		w.want("what an edit brought, with a retry in flight", len(late.Accepted("game")), 4)
	})
}

func TestThreeDaysOfFailureDisableAWebhook(t *testing.T) {
	inWorld(t, func(w *world) {
		r := w.start()
		h := r.newHook(refuse)
		r.create("game")
		pass(time.Minute)
		_, err := r.change(w.Context(), guild, h.id, func(hook *storagev1.Webhook) error {
			hook.FailingSince = timestamppb.New(time.Now().Add(10*time.Minute - 72*time.Hour))
			hook.UpdateTime = hook.GetFailingSince()
			return nil
		})
		w.must(err)
		pass(10*time.Minute - time.Second)
		w.want("disabled, a moment early", r.stored(h).GetDisabled(), false)
		pass(5*time.Minute + 2*time.Second)
		w.want("disabled, and whether that keeps the session awake", []bool{r.stored(h).GetDisabled(), r.gameHasPending()}, []bool{true, false})

		attempts := len(h.Heard(""))
		r.play("game")
		pass(10 * time.Minute)
		w.want("the attempts", len(h.Heard("")), attempts)

		r.edit(h, func(hook *storagev1.Webhook) { hook.Disabled = false })
		pass(5 * time.Second)
		w.want("disabled by one more failure, and pending", []bool{r.stored(h).GetDisabled(), r.gameHasPending()}, []bool{false, true})
		h.AnswerWith(accept)
		pass(5 * time.Second)
		w.want("the events", hooktest.Lines(h.Accepted("game")), []string{"session.created 1", "session.changed 2"})
		w.want("pending", r.gameHasPending(), false)
	})
}

func TestAnOldSecretSignsForADay(t *testing.T) {
	inWorld(t, func(w *world) {
		r := w.start()
		h := r.newHook(accept)
		secrets := []string{h.secret}
		for range 2 {
			_, secret, err := r.Rotate(w.Context(), guild, h.id)
			w.must(err)
			secrets = append(secrets, secret)
			pass(time.Minute)
		}
		keys := r.stored(h).GetKeys()
		r.stop()

		pass(24*time.Hour - 2*time.Minute - time.Second)
		for _, want := range [][]bool{{true, true, true}, {false, true, true}, {false, false, true}} {
			d := hooktest.Delivery{Header: http.Header{}, Body: []byte("{}")}
			w.must(sign(d.Header, keys, "msg_1", d.Body))
			w.want("which secrets sign", []bool{d.IsSignedWith(secrets[0]), d.IsSignedWith(secrets[1]), d.IsSignedWith(secrets[2])}, want)
			pass(time.Minute)
		}
	})
}

func TestFailingSessionsCostLittleAndHoldUpNoOther(t *testing.T) {
	inWorld(t, func(w *world) {
		r := w.start()
		h := r.newHook(func(ctx context.Context, d hooktest.Delivery) int {
			if d.GetData().GetSessionId() == "sound" {
				return accept(ctx, d)
			}
			return refuse(ctx, d)
		})
		const sessions = 300
		for i := range sessions {
			r.create(session(i))
		}
		pass(40 * time.Second)
		if attempts := len(h.Heard("")); attempts > maxBatches+failingAfter+400 {
			w.Errorf("40 seconds brought %d attempts", attempts)
		}
		r.create("sound")
		pass(time.Second / 2)
		w.want("what the sound session has had", len(h.Accepted("sound")), 1)

		h.AnswerWith(accept)
		pass(time.Minute)
		w.want("what all have had", len(h.Accepted("")), sessions+1)
	})
}
