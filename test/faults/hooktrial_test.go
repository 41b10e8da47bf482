package faults

import (
	"context"
	"crypto/rand"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"google.golang.org/protobuf/types/known/fieldmaskpb"

	apiv1 "github.com/boonbane/boonbane/gen/boonbane/api/v1"
	gamev1 "github.com/boonbane/boonbane/gen/boonbane/game/v1"
	"github.com/boonbane/boonbane/internal/testkit/hooktest"
	"github.com/boonbane/boonbane/internal/testkit/process"
)

const (
	hookSessions = 24
	hookPlayers  = 4
)

// A hookTrial is a trial with a webhook. Besides the sessions that get rolls, it has two more:
// recreatedID is deleted and created again and again, and every change in turnsID causes a
// seat.waiting event.
type hookTrial struct {
	*trial
	*hooktest.Receiver
	id, secret string
	// recreations counts the sessions that have had the id recreatedID.
	recreations int
	// told has the events that the webhook must get for turnsID, in order.
	told []string
}

const recreatedID, turnsID = "phoenix", "saga"

func hookSession(i int64) string { return fmt.Sprint("table", i%hookSessions) }

func startHookTrial(t *testing.T, count int, args ...string) *hookTrial {
	tr := &hookTrial{trial: &trial{t: t}, Receiver: hooktest.Start(t)}
	for range count {
		tr.replicas = append(tr.replicas, startReplica(t, append(args, "--allow-outbound", hooktest.Range)...))
	}
	created := patiently(t, apiv1.NewWebhookServiceClient(tr.replicas[0].Conn).CreateWebhook,
		&apiv1.CreateWebhookRequest{Webhook: &apiv1.Webhook{Url: tr.URL}})
	tr.id, tr.secret = created.GetWebhook().GetId(), created.GetSecret()
	for _, r := range tr.replicas {
		tr.retryOn(r) // so that each knows of it
	}
	for i := range int64(hookSessions) {
		tr.replicas[0].create(hookSession(i))
	}
	tr.createTurnsSession()

	var playing context.Context
	playing, tr.stop = context.WithCancel(t.Context())
	t.Cleanup(tr.clients.Wait)
	var rolls atomic.Int64
	for range hookPlayers {
		tr.clients.Go(func() {
			for playing.Err() == nil {
				n := rolls.Add(1)
				if _, err := tr.replicas[n/5%int64(count)].ResolveAction(t.Context(), newRoll(hookSession(n/2), cast[0])); err == nil {
					tr.accepted.Add(1)
				} else {
					client{trial: tr.trial}.failed(err)
				}
				time.Sleep(2 * thinkTime)
			}
		})
	}
	return tr
}

func (tr *hookTrial) retryOn(r replica) {
	patiently(tr.t, apiv1.NewWebhookServiceClient(r.Conn).UpdateWebhook, &apiv1.UpdateWebhookRequest{WebhookId: tr.id})
}

func (tr *hookTrial) setDisabled(disabled bool) {
	for _, r := range tr.replicas {
		patiently(tr.t, apiv1.NewWebhookServiceClient(r.Conn).UpdateWebhook, &apiv1.UpdateWebhookRequest{
			WebhookId: tr.id, Webhook: &apiv1.Webhook{Disabled: disabled}, UpdateMask: &fieldmaskpb.FieldMask{Paths: []string{"disabled"}},
		})
	}
}

func (tr *hookTrial) createTurnsSession() {
	t, r := tr.t, tr.replicas[0]
	patiently(t, r.CreateSession, &apiv1.CreateSessionRequest{RequestId: rand.Text(), Session: &gamev1.Session{
		Id: turnsID, Characters: []*gamev1.Character{{Id: cast[0], Name: cast[0]}}, Scene: &gamev1.Scene{TurnOrder: cast[:1]},
	}})
	patiently(t, r.CreateSeat, &apiv1.CreateSeatRequest{
		SessionId: turnsID, RequestId: rand.Text(), Seat: &apiv1.Seat{Role: apiv1.Role_ROLE_PLAYER, CharacterIds: cast[:1]},
	})
	tr.told = []string{"session.created 1"}
}

// takeTurns advances the turn in turnsID count times, rotating through the replicas.
func (tr *hookTrial) takeTurns(count int) {
	for i := range count {
		revision := patiently(tr.t, tr.replicas[i%len(tr.replicas)].AdvanceRound, &apiv1.AdvanceRoundRequest{
			SessionId: turnsID, RequestId: rand.Text(), Command: &gamev1.AdvanceRound{To: gamev1.AdvanceTo_ADVANCE_TO_TURN},
		}).GetChange().GetRevision()
		tr.told = append(tr.told, fmt.Sprint("session.changed ", revision), fmt.Sprint("seat.waiting ", revision, " ", cast[0], " WAITING_TURN"))
	}
}

// recreate creates recreatedID, rolls in it and deletes it, each on a different replica.
func (tr *hookTrial) recreate() {
	t := tr.t
	on := func(step int) replica { return tr.replicas[(tr.recreations+step)%len(tr.replicas)] }
	on(0).create(recreatedID)
	on(1).roll(recreatedID)
	process.Await(t, "the deletion", func() bool {
		_, err := on(2).DeleteSession(t.Context(), &apiv1.DeleteSessionRequest{SessionId: recreatedID})
		return !outcomeUnknown(err)
	})
	tr.recreations++
}

// during makes the receiver respond with answer, waits for a few deliveries, and then runs fault.
func (tr *hookTrial) during(answer hooktest.Answer, fault func()) {
	tr.strike(func() {
		var given atomic.Int64
		tr.AnswerWith(func(ctx context.Context, d hooktest.Delivery) int {
			given.Add(1)
			return answer(ctx, d)
		})
		process.Await(tr.t, "deliveries", func() bool { return given.Load() >= 3 })
		tr.recreate()
		tr.takeTurns(3)
		fault()
		tr.AnswerWith(hooktest.Status(http.StatusOK))
	})
}

// slowly delays each response, so that a fault is likely to come after a delivery is accepted and
// before the server stores its cursor.
func slowly(context.Context, hooktest.Delivery) int {
	time.Sleep(50 * time.Millisecond)
	return http.StatusOK
}

// tooLate accepts one delivery after its sender has given up.
func tooLate() hooktest.Answer {
	var once sync.Once
	return func(ctx context.Context, _ hooktest.Delivery) int {
		late := false
		if once.Do(func() { late = true }); late {
			<-ctx.Done()
		}
		return http.StatusOK
	}
}

// finish stops the clients and waits for the remaining deliveries. It compares the deliveries with
// each log, and returns how many were repeats, and how many were of writes that the store lost.
func (tr *hookTrial) finish() (repeats, lost int) {
	t := tr.t
	tr.stop()
	tr.clients.Wait()
	events := 0
	for i := range int64(hookSessions) {
		id := hookSession(i)
		last := tr.replicas[0].roll(id)
		process.Await(t, "the last change of "+id, func() bool {
			return slices.ContainsFunc(tr.Accepted(id), func(d hooktest.Delivery) bool { return d.GetData().GetChange().GetCursor() == last.GetCursor() })
		})
		changes, firstAttempts := tr.replicas[0].changes(id), tr.firstAttempts(id)
		events, repeats = events+len(firstAttempts), repeats+len(tr.Heard(id))-len(firstAttempts)
		logged := slices.DeleteFunc(slices.Clone(firstAttempts[1:]), func(d hooktest.Delivery) bool {
			return !slices.ContainsFunc(changes, func(c *gamev1.Change) bool { return c.GetCursor() == d.GetData().GetChange().GetCursor() })
		})
		lost += len(firstAttempts) - 1 - len(logged)
		if firstAttempts[0].String() != "session.created 1" || len(logged) != len(changes) {
			t.Fatalf("%s has %d changes, and told of %v", id, len(changes), hooktest.Lines(firstAttempts))
		}
		for i, change := range changes {
			wantSame(t, "a change that was delivered", logged[i].GetData().GetChange(), change)
		}
	}
	tr.Await(turnsID, tr.told[len(tr.told)-1])
	if heard := hooktest.Lines(tr.firstAttempts(turnsID)); !slices.Equal(heard, tr.told) {
		t.Errorf("the session of turns told of\n%v\nwant\n%v", heard, tr.told)
	}
	events, repeats = events+len(tr.told), repeats+len(tr.Heard(turnsID))-len(tr.told)
	tr.wantEachDeletion()
	t.Logf("%d events through %d faults: %d repeats, %d of lost writes", events, tr.faults, repeats, lost)
	return repeats, lost
}

// firstAttempts returns the first attempt at each of a session's events. Every event but the last
// must have been accepted before the next was first tried, and a repeat must be the same.
func (tr *hookTrial) firstAttempts(session string) (firstAttempts []hooktest.Delivery) {
	t := tr.t
	bodies, accepted := map[string]string{}, map[string]bool{}
	for _, d := range tr.Heard(session) {
		body, repeat := bodies[d.ID]
		switch {
		case !d.IsSignedWith(tr.secret), repeat && body != string(d.Body):
			t.Errorf("%s of %s is not signed, or has another's id", d, session)
		case repeat:
		case len(firstAttempts) > 0 && !accepted[firstAttempts[len(firstAttempts)-1].ID] && session != recreatedID:
			t.Errorf("%s of %s came before %s was accepted", d, session, firstAttempts[len(firstAttempts)-1])
		default:
			bodies[d.ID], firstAttempts = string(d.Body), append(firstAttempts, d)
		}
		accepted[d.ID] = accepted[d.ID] || d.Status/100 == 2
	}
	return firstAttempts
}

// wantEachDeletion checks that the events of each session with the id recreatedID end in
// session.deleted. Earlier events may be missing, since a deletion drops those not yet sent.
func (tr *hookTrial) wantEachDeletion() {
	var lives []string
	process.Await(tr.t, "each deletion", func() bool {
		lives = strings.SplitAfter(strings.Join(hooktest.Lines(tr.firstAttempts(recreatedID)), ""), "session.deleted")
		return len(lives) > tr.recreations
	})
	whole := "session.created 1session.changed 2"
	for i, life := range lives {
		if told, ended := strings.CutSuffix(life, "session.deleted"); !strings.HasPrefix(whole, told) || ended != (i < tr.recreations) || !ended && told != "" {
			tr.t.Errorf("%d sessions of one id told %q", tr.recreations, lives)
		}
	}
}
