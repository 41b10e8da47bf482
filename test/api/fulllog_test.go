package api

import (
	"fmt"
	"strings"
	"testing"

	"google.golang.org/genproto/googleapis/rpc/errdetails"

	apiv1 "github.com/boonbane/boonbane/gen/boonbane/api/v1"
	"github.com/boonbane/boonbane/service"
)

var inesLongRoll = fmt.Sprintf(`resolveAction {"characterId": "ines", "ability": "Sling", "difficulty": "DIE_D6", "intention": %q}`, strings.Repeat("🎲", 4000))

func TestAPlayerCannotFillTheLog(t *testing.T) {
	eachTransport(t, func(t *testing.T, over transport) {
		// The allowance refills by one byte every 36 seconds, so one long roll uses up several days'
		// worth.
		owner := over.start(t, service.Config{PlayerLogBytes: 100}).open(mill())
		player, director := owner.player("ines"), owner.director()
		player.refused("NOT_FOUND", `resolveAction {"characterId": "nobody", "ability": "Sling", "difficulty": "DIE_D6"}`)
		answer := player.do(inesLongRoll, requestID("first"))

		refusal := player.refused("RATE_LIMITED", inesRoll, requestID("second"))
		if wait := detailOf[*errdetails.RetryInfo](refusal.Err()).GetRetryDelay().AsDuration(); wait.Hours() < 100 {
			t.Errorf("it is to wait for %v", wait)
		}
		same(t, "a replay", player.do(inesLongRoll, requestID("first")), answer)
		equal(t, "the revision", player.get().GetRevision(), changeIn(answer).GetRevision())
		owner.player("ines").do(inesRoll)
		for range 2 {
			director.do(inesLongRoll)
			owner.do(inesLongRoll)
		}
	})
}

func TestReplaysTakeNoneOfAPlayersLogBytes(t *testing.T) {
	eachTransport(t, func(t *testing.T, over transport) {
		for limit, replays := range map[int64]int{200_000: 20, -1: 1} {
			player := over.start(t, service.Config{PlayerLogBytes: limit}).open(mill()).player("ines")
			for range replays {
				player.do(inesLongRoll, requestID("once"))
			}
			player.do(inesLongRoll)
		}
	})
}

func TestTheLogAdmitsWhileAnyRoomIsLeftAndThenOneReveal(t *testing.T) {
	eachTransport(t, func(t *testing.T, over transport) {
		s := over.start(t, service.Config{MaxLogBytes: 10_000})
		owner := s.open(mill())
		owner.do(`revealDice`)
		unwanted := must[*apiv1.CreateSeatResponse](owner, &apiv1.CreateSeatRequest{Seat: &apiv1.Seat{Role: apiv1.Role_ROLE_SPECTATOR}})
		owner.do(inesLongRoll) // several times the limit by itself
		must[*apiv1.DeleteSeatResponse](owner, &apiv1.DeleteSeatRequest{SeatId: unwanted.GetSeat().GetId()})
		s.as(unwanted.GetToken()).in(owner.session).refused("UNAUTHENTICATED", `getSession`)
		for i := range 3 {
			owner.refusedPast(inesRoll, "log", "10000", ":copy")
			revealed := owner.do(`revealDice`, requestID(fmt.Sprint("reveal", i)))
			owner.refusedPast(`revealDice`, "log")
			same(t, "a replay", owner.do(`revealDice`, requestID(fmt.Sprint("reveal", i))), revealed)

			moved := owner.in(fmt.Sprint("move", i))
			same(t, "the imported session", game(moved.restore(owner.export())), game(owner.get()))
			owner = moved
		}
	})
}
