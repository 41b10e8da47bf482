package api

import (
	"slices"
	"strings"
	"testing"

	"google.golang.org/protobuf/proto"

	"github.com/boonbane/boonbane/service"
)

func TestACopyPlaysOnFromAFullLog(t *testing.T) {
	eachTransport(t, func(t *testing.T, over transport) {
		owner := over.start(t, service.Config{MaxLogBytes: 40_000}).open(mill())
		owner.spectator()
		for _, line := range []string{
			`startScene {"turnOrder": ["ines", "bram"]}`, `advanceRound {"to": "ADVANCE_TO_ROUND"}`, `advanceRound {"to": "ADVANCE_TO_ROUND"}`,
			`advanceRound {"to": "ADVANCE_TO_ROUND"}`, `advanceRound {"to": "ADVANCE_TO_TURN"}`,
			`invokeBoost {"characterId": "ines", "boost": "Steady", "benefits": [{"benefit": "Aim", "cost": "COST_COOLDOWN"}]}`, inesRolls7,
		} {
			owner.do(line)
		}
		var full error
		for i := 0; full == nil; i++ {
			_, full = owner.try(`updateSession {"session": {"name": "` + runes(100+i%2) + `"}}`)
		}
		if reasonOf(full) != pastLimit || !strings.Contains(full.Error(), ":copy") {
			t.Fatalf("a full log gave %v, want the advice to copy it", full)
		}

		source := owner.get()
		made := sessionIn(owner.do(`copySession`))
		copied := owner.in(made.GetId())
		same(t, "the copy", game(made), game(source))
		same(t, "the copy as it is stored", copied.get(), made)
		equal(t, "whether it is past round 2, with a boost cooling down",
			made.GetScene().GetRound() > 2 && len(copied.character("ines").GetPlay().GetCooldowns()) == 1, true)
		equal(t, "its revision, changes and seats", []int{int(made.GetRevision()), len(copied.log()), len(copied.seats())}, []int{1, 0, 0})
		equal(t, "whether it has the source's dice", made.GetDiceCommitment() == source.GetDiceCommitment(), false)
		copied.refused("NOTHING_TO_UNDO", `undo`)

		copied.do(`rerollAction ` + ines)
		same(t, "the source", owner.get(), source)
		moved := owner.in("moved")
		same(t, "an export of the copy", game(moved.restore(copied.export())), game(copied.get()))
		moved.do(`undo`)
		same(t, "that, undone", game(moved.get()), game(source))
	})
}

func TestACopyIsNamedAndRepeatedAsACreationIs(t *testing.T) {
	onOneAndTwoReplicas(t, func(t *testing.T, first, second *server) {
		owner, other := first.open(mill()), first.open(mill())
		const named = `copySession {"copy": {"id": "again", "name": "Once more"}}`
		for _, line := range []string{named, `copySession`} {
			answer := owner.do(line, requestID("copy"))
			owner.do(`updateSession {"session": {"name": "Renamed"}}`)
			owner.in(sessionIn(answer).GetId()).do(inesHurt)
			same(t, "a repeat", owner.on(second).do(line, requestID("copy")), answer)
		}
		equal(t, "its name", owner.in("again").get().GetName(), "Once more")
		owner.refused(taken, named)
		other.refused(reused, named, requestID("copy"))
		owner.refused(reused, `createSession {"session": {"id": "again", "name": "Once more"}}`, requestID("copy"))
		owner.refused(reused, `copySession {"copy": {"name": "Another"}}`, requestID("copy"))
		equal(t, "the same request id on another source", sessionIn(other.do(`copySession`, requestID("copy"))).GetName(), mill().GetName())
		owner.refused(invalid, `copySession {"copy": {"id": "no good"}}`)
		owner.in("nobodys").refused(noSession, `copySession`)
	})
}

func TestADeleteCanExpectARevision(t *testing.T) {
	onEveryStore(t, func(t *testing.T, first, second *server) {
		owner := first.open(mill())
		director := owner.director().on(second)
		director.get()
		owner.do(inesHurt)
		director.refused(mismatch, `deleteSession`, expecting(1))
		director.refused(mismatch, `deleteSession`, expecting(0))
		director.do(`deleteSession`, expecting(2))
		owner.refused(noSession, `deleteSession`, expecting(2))

		// A delete that expects a revision never removes a move that succeeded after that revision.
		for range 10 {
			_, reasons := together(2, first.open(mill()), first, second, func(i int, c caller) (proto.Message, error) {
				return c.try([]string{inesHurt, `deleteSession`}[i], expecting(1))
			})
			if !slices.Equal(reasons, []string{accepted, mismatch}) && !slices.Equal(reasons, []string{accepted, noSession}) {
				t.Errorf("a move and a delete at once gave %v, want just one to succeed", reasons)
			}
		}
	})
}
