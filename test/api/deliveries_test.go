package api

import (
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"net/http"
	"slices"
	"sync"
	"testing"
	"time"

	apiv1 "github.com/boonbane/boonbane/gen/boonbane/api/v1"
	gamev1 "github.com/boonbane/boonbane/gen/boonbane/game/v1"
	"github.com/boonbane/boonbane/internal/testkit/hooktest"
	"github.com/boonbane/boonbane/internal/testkit/process"
	"github.com/boonbane/boonbane/internal/testkit/redistest"
	"github.com/boonbane/boonbane/service"
)

// inTurns returns the mill session with a turn order.
func inTurns(order ...string) *gamev1.Session {
	session := mill()
	session.Scene.TurnOrder = order
	return session
}

func TestEachTypeOfEventHasItsPayload(t *testing.T) {
	onEveryStore(t, func(t *testing.T, first, second *server) {
		hook := first.as(key).newWebhook().knownTo(second)
		rivals := first.as(rivalKey).newWebhook()
		owner := first.open(inTurns("ines", "bram"))
		began := owner.get()
		seat := must[*apiv1.CreateSeatResponse](owner, parse[apiv1.CreateSeatRequest](
			`{"seat": {"role": "ROLE_PLAYER", "characterIds": ["ines"], "userId": "noor"}}`)).GetSeat()
		change := changeIn(owner.on(second).do(nextTurn))
		hook.Await(owner.session, "seat.waiting 2 ines WAITING_TURN")
		owner.do(`deleteSession`)

		got := hook.accepts(owner.session, "session.created 1", "session.changed 2", "seat.waiting 2 ines WAITING_TURN", "session.deleted")
		ids := map[string]bool{}
		for i, want := range []struct {
			fields []string
			data   *apiv1.WebhookEventData
		}{
			{[]string{"session", "sessionId"}, &apiv1.WebhookEventData{Session: began}},
			{[]string{"change", "sessionId"}, &apiv1.WebhookEventData{Change: change}},
			{[]string{"characterId", "reason", "revision", "seatId", "sessionId", "summary", "userId"}, &apiv1.WebhookEventData{
				Revision: new(int32(2)), SeatId: new(seat.GetId()), UserId: new("noor"),
				CharacterId: new("ines"), Reason: new(apiv1.Waiting_WAITING_TURN), Summary: new("It is Ines's turn."),
			}},
			{[]string{"sessionId"}, &apiv1.WebhookEventData{}},
		} {
			want.data.SessionId = owner.session
			same(t, got[i].GetType(), got[i].GetData(), want.data)
			var body struct{ Data map[string]any }
			_ = json.Unmarshal(got[i].Body, &body)
			equal(t, "the fields of "+got[i].GetType(), slices.Sorted(maps.Keys(body.Data)), want.fields)
			if !got[i].IsSignedWith(hook.secret) || got[i].IsSignedWith(rivals.secret) || got[i].Header.Get("Content-Type") != "application/json" {
				t.Errorf("%s has the headers %v", got[i], got[i].Header)
			}
			if err := fits(document().named("boonbane.api.v1.WebhookEvent"), got[i].Body); err != nil {
				t.Errorf("%s is not as documented: %v", got[i], err)
			}
			ids[got[i].ID] = true
		}
		same(t, "the time of the change", got[1].GetTimestamp(), change.GetTime())
		equal(t, "the number of ids", len(ids), len(got))
		equal(t, "what another tenant heard", len(rivals.Heard("")), 0)
	})
}

func TestBusyReplicasDeliverEverythingOnceAndInOrder(t *testing.T) {
	onEveryStore(t, func(_ *testing.T, first, second *server) {
		hooks := []webhook{first.as(key).newWebhook(), first.as(key).newWebhook().knownTo(second)}
		owners := []caller{first.open(mill()), second.open(mill()), first.open(mill())}
		const each = 20
		var players sync.WaitGroup
		for _, owner := range owners {
			players.Go(func() { owner.on(first).chatter(each) })
			players.Go(func() { owner.on(second).chatter(each) })
		}
		players.Wait()

		want := []string{"session.created 1"}
		for i := range 2 * each {
			want = append(want, fmt.Sprint("session.changed ", i+2))
		}
		for _, owner := range owners {
			for _, hook := range hooks {
				hook.accepts(owner.session, want...)
			}
		}
	})
}

func TestAWebhookHearsOnlyWhatItWantsAndWhatFollowsIt(t *testing.T) {
	t.Parallel()
	s := overGRPC.onFile(t)
	owner := s.open(mill())
	owner.chatter(9)
	late, picky := owner.newWebhook(), owner.newWebhook("session.deleted", "session.created")
	late.setDisabled(true)
	owner.chatter(30)
	late.setDisabled(false)
	heard := late.Await(owner.session, "session.changed 40")
	equal(t, "the first event and their number", []any{heard[0].String(), len(heard)}, []any{"session.changed 11", 30})

	picky.accepts(s.open(mill()).session, "session.created 1")
	owner.do(`deleteSession`)
	picky.accepts(owner.session, "session.deleted")
}

func TestAnImportOrACopyIsToldAsItBegan(t *testing.T) {
	onEveryStore(t, func(t *testing.T, first, _ *server) {
		hook := first.as(key).newWebhook()
		hook.setDisabled(true)
		source := first.open(mill())
		source.do(inesHurt)
		source.do(`deleteCharacter {"characterId": "reeve"}`)

		imported := source.in("imported")
		began := imported.restore(source.export())
		imported.do(inesHurt)
		imported.do(`deleteCharacter {"characterId": "bram"}`)
		imported.do(`createCharacter {"character": {"id": "cole", "name": "Cole"}}`)
		imported.do(`applyHarm {"characterId": "cole", "stress": 1}`)
		imported.do(`updateScene {"scene": {"name": "The loft"}}`)
		imported.do(`updateSession {"session": {"name": "Later"}}`)
		copied := must[*apiv1.CopySessionResponse](source, parse[apiv1.CopySessionRequest](`{"copy": {"id": "copied"}}`)).GetSession()
		source.in("copied").do(inesHurt)

		hook.setDisabled(false)
		heard := hook.Await("imported", "session.changed 10")
		equal(t, "the first event and their number", []any{heard[0].String(), len(heard)}, []any{"session.created 4", 7})
		same(t, "the imported session", heard[0].GetData().GetSession(), began)
		same(t, "the copy", hook.accepts("copied", "session.created 1", "session.changed 2")[0].GetData().GetSession(), copied)
	})
}

func TestASessionThatIsMadeAgainConfusesNothing(t *testing.T) {
	onEveryStore(t, func(t *testing.T, first, second *server) {
		hook := first.as(key).newWebhook().knownTo(second)
		owner := first.open(mill())
		owner.chatter(1)
		hook.Await(owner.session, "session.changed 2")

		// The same export is imported twice, and the first is deleted with a delivery in flight.
		export, elsewhere, answer := owner.export(), owner.on(second), make(chan struct{})
		hook.AnswerWith(func(context.Context, hooktest.Delivery) int {
			<-answer
			return http.StatusOK
		})
		owner.chatter(1)
		process.Await(t, "a delivery in flight", func() bool { return len(hook.Heard(owner.session)) == 3 })
		for range 2 {
			elsewhere.do(`deleteSession`)
			elsewhere.restore(export)
		}
		elsewhere.chatter(1)
		inFlight := len(hook.Heard(owner.session))
		close(answer)
		equal(t, "the deliveries while one was in flight", inFlight, 3)

		ids := map[string]bool{}
		accepted := hook.accepts(owner.session, "session.created 1", "session.changed 2", "session.changed 3",
			"session.deleted", "session.deleted", "session.created 3", "session.changed 4")
		for _, d := range accepted {
			ids[d.ID] = true
		}
		equal(t, "the number of ids", len(ids), len(accepted))
	})
}

func TestTheRightSeatsAreToldOfEachWait(t *testing.T) {
	t.Parallel()
	s := overGRPC.onFile(t)
	type step struct {
		line string
		// told is each notice's seat, character and reason.
		told []string
	}
	turn := func(seat, id string) string { return seat + " " + id + " WAITING_TURN" }
	inesTurn, bramTurn := []string{turn("both", "ines"), turn("ines", "ines")}, []string{turn("both", "bram")}
	const callBram = `{"characterId": "bram", "difficulty": "DIE_D6", "outOfTurn": true}`
	for name, c := range map[string]struct {
		order []string
		steps []step
	}{
		"turns, and their undoing": {[]string{"ines", "reeve", "bram"}, []step{
			{nextTurn, inesTurn}, {inesHurt, nil}, {nextTurn, nil}, {nextTurn, bramTurn}, {`undo`, nil}, {`undo`, inesTurn}, {`undo`, nil},
			{`updateCharacter {"characterId": "ines", "character": {"kind": "CHARACTER_KIND_COMPLEX", "difficulty": "DIE_D6"}}`, nil},
			{`undo`, inesTurn},
			{`deleteCharacter {"characterId": "ines"}`, nil},
		}},
		"one character's turn after turn": {[]string{"bram"}, []step{{nextTurn, bramTurn}, {nextTurn, bramTurn}}},
		"calls": {nil, []step{
			{`callForRoll ` + callBram, []string{"both bram WAITING_CALL"}},
			{`applyHarm {"characterId": "bram", "stress": 1}`, nil},
			{`cancelCall {"characterId": "bram"}`, nil},
			{`undo`, []string{"both bram WAITING_CALL"}},
		}},
		"an ambush": {nil, []step{
			{`attack {"characterId": "lurker", "targetIds": ["ines"]}`, []string{"both ines WAITING_DEFENCE", "ines ines WAITING_DEFENCE"}},
			{`attack {"characterId": "lurker", "targetIds": ["reeve"]}`, nil},
		}},
		"batches": {[]string{"ines", "bram"}, []step{
			{`batch {"commands": [{"callForRoll": ` + callBram + `}, {"cancelCall": {"characterId": "bram"}}]}`, nil},
			{`batch {"commands": [{"applyHarm": {"characterId": "ines", "stress": 1}}, {"advanceRound": {"to": "ADVANCE_TO_TURN"}}]}`, inesTurn},
			{`batch {"commands": [{"applyHarm": {"characterId": "ines", "stress": 1}}, {"callForRoll": ` + callBram + `}]}`, []string{"both bram WAITING_CALL"}},
		}},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			// One webhook gets each event at once. The other is disabled until the end, and then gets the
			// backlog.
			owner := s.newTenant(`{}`).key().under(t)
			prompt, late := owner.newWebhook(), owner.newWebhook()
			late.setDisabled(true)
			owner = owner.in(must[*apiv1.CreateSessionResponse](owner, &apiv1.CreateSessionRequest{Session: inTurns(c.order...)}).GetSession().GetId())
			seats := map[string]string{owner.player("ines", "bram", "reeve").seatID: "both", owner.player("ines").seatID: "ines"}
			owner.seat(apiv1.Role_ROLE_DIRECTOR, "ines")
			owner.seat(apiv1.Role_ROLE_SPECTATOR, "ines")

			var want []string
			for i, step := range c.steps {
				owner.do(step.line)
				prompt.Await(owner.session, fmt.Sprint("session.changed ", i+2))
				for _, told := range step.told {
					want = append(want, fmt.Sprint(i+2, " ", told))
				}
			}
			last := changeIn(owner.do(`updateSession {"session": {"name": "The end"}}`)).GetRevision()
			late.setDisabled(false)
			for _, hook := range []webhook{prompt, late} {
				var got []string
				for _, d := range hook.Await(owner.session, fmt.Sprint("session.changed ", last)) {
					if data := d.GetData(); d.GetType() == "seat.waiting" && data.GetReason() != apiv1.Waiting_WAITING_DIRECTOR {
						got = append(got, fmt.Sprint(data.GetRevision(), " ", seats[data.GetSeatId()], " ", data.GetCharacterId(), " ", data.GetReason()))
						lacks(t, "a notice", string(d.Body), "Lurker", "lurker", "Strangler", `"summary":""`)
					}
				}
				equal(t, "the notices", slices.Sorted(slices.Values(got)), slices.Sorted(slices.Values(want)))
			}
		})
	}
}

// waits returns who is waited on. It shares no code with the server, and asks for a preview to learn
// whether a call can be answered.
func (g *randomGame) waits() (waits []string) {
	canEndTurn := g.now.GetHouseRules().GetPlayersEndTurns() &&
		!slices.ContainsFunc(g.now.GetCharacters(), func(c *gamev1.Character) bool { return c.GetPlay().GetDefence() != nil })
	for _, c := range g.now.GetCharacters() {
		canRoll := func(held bool) bool {
			_, err := g.owner.call(&apiv1.PreviewActionRequest{Action: &gamev1.ResolveAction{CharacterId: c.GetId(), AbilityDie: gamev1.Die_DIE_D4, Called: true, Held: held}})
			return err == nil
		}
		play := c.GetPlay()
		canAct := !play.GetActionUsed() && play.GetWaitingBoost().GetRunupTurns() == 0
		for reason, holds := range map[apiv1.Waiting]bool{
			apiv1.Waiting_WAITING_TURN:    c.GetId() == g.now.GetScene().GetActiveCharacterId() && !c.GetTakenOut() && (canAct || canEndTurn),
			apiv1.Waiting_WAITING_CALL:    play.GetCalledRoll() != nil && (canRoll(false) || canRoll(true)),
			apiv1.Waiting_WAITING_DEFENCE: play.GetDefence() != nil,
		} {
			if holds && (c.GetKind() == gamev1.CharacterKind_CHARACTER_KIND_PLAYER || c.GetAlly() && !c.GetHidden()) {
				waits = append(waits, fmt.Sprint(c.GetId(), " ", reason))
			}
		}
	}
	return waits
}

// setAgain returns the waits that are new after a change even if there was one like it before.
func setAgain(before *gamev1.Session, change *gamev1.Change) (waits []string) {
	for _, event := range change.GetEvents() {
		switch id := event.GetSubject().GetId(); {
		case event.GetTurnBegan() != nil:
			waits = append(waits, id+" WAITING_TURN")
		case event.GetRollCalled() != nil:
			waits = append(waits, id+" WAITING_CALL")
		case event.GetDefenceOwed() != nil:
			waits = append(waits, id+" WAITING_DEFENCE")
		case event.GetUndone() != nil:
			for _, is := range change.GetCharacters() {
				if slices.ContainsFunc(before.GetCharacters(), func(was *gamev1.Character) bool {
					return was.GetId() == is.GetId() && !was.GetPlay().GetCalledRoll().EqualVT(is.GetPlay().GetCalledRoll())
				}) {
					waits = append(waits, is.GetId()+" WAITING_CALL")
				}
			}
		}
	}
	return waits
}

func TestEveryWaitOfARandomGameIsToldWithNoSecret(t *testing.T) {
	t.Parallel()
	s, notices := overGRPC.onFile(t), 0
	hook := s.as(key).newWebhook()
	playGames(t, s, 4, func(t *testing.T, g *randomGame) {
		hook.setDisabled(true)
		seated := idsOf(g.now.GetCharacters())
		g.owner.player(seated...)
		var want []string
		open := map[int32]string{}
		for turn := range 150 {
			command, was, before := g.command(), g.now, g.waits()
			if turn%4 == 0 {
				command = g.visibilityChange()
			} else if turn%8 == 1 {
				command = g.calledRoll()
			}
			reply, err := g.play(command)
			if err != nil {
				continue
			}
			for _, wait := range g.waits() {
				if (!slices.Contains(before, wait) || slices.Contains(setAgain(was, changeIn(reply)), wait)) && slices.Contains(seated, markersIn(wait)[0]) {
					want = append(want, fmt.Sprint("seat.waiting ", g.now.GetRevision(), " ", wait))
				}
			}
			open[g.now.GetRevision()] = visibleText(g.now)
		}
		last := changeIn(g.owner.do(`updateSession {"session": {"name": "The end"}}`)).GetRevision()

		hook.setDisabled(false)
		var got []string
		for _, d := range hook.Await(g.owner.session, fmt.Sprint("session.changed ", last)) {
			if d.GetType() == "seat.waiting" {
				got = append(got, d.String())
				onlyVisible(t, "a notice", d.GetData().GetSummary()+" "+d.GetData().GetCharacterId(), open[d.Revision()])
			}
		}
		equal(t, "the notices", slices.Sorted(slices.Values(got)), slices.Sorted(slices.Values(want)))
		notices += len(got)
	})
	if notices < 20 {
		t.Errorf("%d notices prove too little", notices)
	}
}

func TestASessionIsNotParkedWhileItOwesAnEnabledWebhook(t *testing.T) {
	t.Parallel()
	redis := redistest.Start(t)
	s := overGRPC.start(t, service.Config{RedisURL: redis.URL, ColdStoreURL: "file://" + t.TempDir(), ParkAfter: 50 * time.Millisecond})
	has := func(tenant string, c caller, field string) bool {
		return redis.Do("HEXISTS", "boonbane:{"+tenant+":"+c.session+"}:state", field) == int64(1)
	}
	hook := s.as(key).newWebhook()
	hook.AnswerWith(hooktest.Status(http.StatusBadGateway))
	owner := s.open(mill())
	for range 2 { // So a whole sweep has passed since the owner's session fell idle.
		idle := s.as(rivalKey).begin()
		process.Await(t, "another tenant's session to be parked", func() bool { return has("rivals", idle, "parked") })
	}
	equal(t, "whether it has been parked", has("guild", owner, "parked") || has("guild", owner, "woken"), false)

	hook.setDisabled(true)
	process.Await(t, "it to be parked", func() bool { return has("guild", owner, "parked") })
	hook.AnswerWith(hooktest.Status(http.StatusOK))
	hook.setDisabled(false)
	hook.accepts(owner.session, "session.created 1")
	process.Await(t, "it to be parked again", func() bool { return has("guild", owner, "parked") })
}
