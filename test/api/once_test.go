package api

import (
	"fmt"
	"slices"
	"strings"
	"sync"
	"testing"

	"google.golang.org/protobuf/proto"

	apiv1 "github.com/boonbane/boonbane/gen/boonbane/api/v1"
)

// onOneAndTwoReplicas runs a test twice: with one server on the embedded store as both first and
// second, and with two replicas on Redis.
func onOneAndTwoReplicas(t *testing.T, test func(t *testing.T, first, second *server)) {
	eachTransport(t, func(t *testing.T, over transport) {
		t.Run("one replica", func(t *testing.T) {
			s := over.onFile(t)
			test(t, s, s)
		})
		t.Run("two replicas", func(t *testing.T) {
			first, second := over.twoReplicas(t)
			test(t, first, second)
		})
	})
}

func TestEveryCommandAndEditIsReplayed(t *testing.T) {
	onOneAndTwoReplicas(t, func(t *testing.T, first, second *server) {
		for _, call := range calls {
			if fields := requestOf(call.line).ProtoReflect().Descriptor().Fields(); fields.ByName("expected_revision") == nil || fields.ByName("request_id") == nil {
				continue
			}
			owner := first.open(mill())
			for _, line := range call.before {
				owner.do(line)
			}
			answer := owner.do(call.line, requestID("once"))
			same(t, call.line+", at once", owner.on(second).do(call.line, requestID("once")), answer)
			owner.do(`endScene`)
			before := owner.get()
			same(t, call.line+", later", owner.on(second).do(call.line, requestID("once")), answer)
			same(t, "the session after replays", owner.get(), before)
		}
	})
}

func TestAReplayIsAsItsCallerMaySeeIt(t *testing.T) {
	onOneAndTwoReplicas(t, func(t *testing.T, first, second *server) {
		owner := first.open(mill())
		player := owner.player("ines").on(second)
		owner.do(callInes(`"targetIds": ["lurker"], "stakes": {"onSuccess": {}, "onFailure": {}}`))
		line := sling(asCalled)
		whole := owner.do(line, requestID("shot"))

		seen := player.do(line, requestID("shot"))
		lacks(t, "the player's replay", heard(seen, nil), "lurker")
		same(t, "its change", changeIn(seen), player.log()[1])
		equal(t, "its dice", rollIn(seen).GetAbilityRolls(), rollIn(whole).GetAbilityRolls())
		same(t, "a director's replay", owner.director().on(second).do(line, requestID("shot")), whole)
		owner.player("bram").refused(denied, line, requestID("shot"))
		owner.spectator().refused(denied, line, requestID("shot"))

		// Neither what has been revealed since, nor the state of play, matters.
		owner.do(`fireEvent {"eventId": "pounce"}`)
		owner.do(`deleteCharacter ` + ines)
		same(t, "a later replay", player.do(line, requestID("shot")), seen)
	})
}

func TestAReplayIgnoresRatingsThatRoseSince(t *testing.T) {
	eachTransport(t, func(t *testing.T, over transport) {
		owner := over.onFile(t).open(mill())
		player, line := owner.player("ines"), sling(d8+`, "targetIds": ["reeve"]`)
		answer := player.do(line, requestID("shot"))
		owner.do(`updateCharacter {"characterId": "reeve", "character": {"difficulty": "DIE_D12", "hidden": true}}`)
		same(t, "the replay", player.do(line, requestID("shot")), answer)
	})
}

// A player whose response was lost must learn from a retry that the roll was applied, whatever the
// director has changed meanwhile.
func TestAReplayOutlastsAChangeOfHouseRules(t *testing.T) {
	eachTransport(t, func(t *testing.T, over transport) {
		owner := over.onFile(t).open(mill())
		player := owner.player("ines")
		owner.do(enterDice)
		answer := player.do(inesRolls7, requestID("shot"))
		owner.do(`updateSession {"session": {"houseRules": {"directorSetsTerms": true}},
			"updateMask": "houseRules.directorSetsTerms,houseRules.playersEnterDice"}`)

		same(t, "the replay", player.do(inesRolls7, requestID("shot")), answer)
		player.refused(denied, inesRolls7, requestID("another"))
		owner.player("ines").refused(denied, inesRolls7, requestID("shot"))
	})
}

func TestAPlayerCannotReplayWhatItCouldNotSend(t *testing.T) {
	eachTransport(t, func(t *testing.T, over transport) {
		owner := over.onFile(t).open(mill())
		player := owner.player("ines")
		tooEasy, atHidden := sling(`"difficulty": "DIE_D4", "targetIds": ["reeve"]`), sling(d8+`, "targetIds": ["lurker"]`)
		owner.do(tooEasy, requestID("easy"))
		owner.do(atHidden, requestID("hidden"))

		player.refused(denied, tooEasy, requestID("easy"))
		// A right guess at the hidden id is answered as a wrong one is.
		player.refused("NOT_FOUND", atHidden, requestID("hidden"))
		player.refused("NOT_FOUND", sling(d8+`, "targetIds": ["nobody"]`), requestID("hidden"))
	})
}

func TestOutputOnlyFieldsAreNoPartOfARepeat(t *testing.T) {
	eachTransport(t, func(t *testing.T, over transport) {
		owner := over.onFile(t).open(mill())
		for first, again := range map[string]string{
			`startScene {"name": "Loft"}`: `startScene {"name": "Loft", "round": 3}`,
			`updateCharacter {"characterId": "ines", "character": {"grit": 5}, "updateMask": "grit"}`: `updateCharacter {"characterId": "ines",
				"character": {"grit": 5, "takenOut": true, "play": {"hadTurn": true}}, "updateMask": "takenOut,play,grit"}`,
		} {
			answer := owner.do(first, requestID(first))
			same(t, again, owner.do(again, requestID(first)), answer)
		}
	})
}

func TestARequestIDIsForOneCommand(t *testing.T) {
	onOneAndTwoReplicas(t, func(t *testing.T, first, second *server) {
		owner := first.open(mill())
		other := owner.on(second)
		owner.do(`concede `+ines, requestID("a"))
		other.refused(reused, `concede {"characterId": "bram"}`, requestID("a"))
		other.refused(reused, `bringBack `+ines, requestID("a"))
		other.refused(reused, `cancelBoost `+ines, requestID("a")) // which the rules would refuse too

		owner.do(`updateCharacter {"characterId": "ines", "character": {"grit": 5, "name": "Inês"}, "updateMask": "grit,name"}`, requestID("b"))
		other.do(`updateCharacter {"characterId": "ines", "character": {"grit": 5, "name": "Inês"}, "updateMask": "name,grit"}`, requestID("b"))
		other.refused(reused, `updateCharacter {"characterId": "bram", "character": {"grit": 5, "name": "Inês"}, "updateMask": "grit,name"}`, requestID("b"))
		other.refused(reused, `updateCharacter {"characterId": "ines", "character": {"grit": 5, "name": "Inês"}, "updateMask": "grit,name,stress"}`, requestID("b"))
		equal(t, "the revision", owner.get().GetRevision(), 3)

		// A refusal is not remembered, and neither is another session's request.
		owner.refused("NOTHING_TO_SOAK", `soakHarm `+ines, requestID("c"))
		other.do(inesHurt, requestID("c"))
		first.open(mill()).do(inesHurt, requestID("a"))

		// Nor does an undo free an id.
		owner.do(`undo`)
		equal(t, "the replay of an undone command", changeIn(other.do(inesHurt, requestID("c"))).GetRevision(), 4)
		equal(t, "the stress", owner.character("ines").GetStress(), 0)
	})
}

func TestIdempotencyKeyIsARequestID(t *testing.T) {
	overGRPCAndREST(t, func(t *testing.T, over transport) {
		owner := over.onFile(t).open(mill())
		keyed := owner.withHeader("idempotency-key", "k-1")
		answer := keyed.do(inesRoll)
		equal(t, "the change's request id", changeIn(answer).GetRequestId(), "k-1")
		same(t, "by header", keyed.do(inesRoll), answer)
		same(t, "by field", owner.do(inesRoll, requestID("k-1")), answer)
		same(t, "by both", keyed.do(inesRoll, requestID("k-1")), answer)
		keyed.refused(invalid, inesRoll, requestID("k-2"))
		keyed.withHeader("idempotency-key", "k-2").refused(invalid, inesRoll)
		owner.withHeader("idempotency-key", strings.Repeat("k", 200)).do(inesRoll)
		owner.withHeader("idempotency-key", strings.Repeat("k", 201)).refused(pastLimit, inesRoll)
		same(t, "CreateSession", keyed.do(`createSession`), keyed.do(`createSession`))

		const odd = "a b&c=d/é\x00\n*"
		answer = owner.do(inesRoll, requestID(odd))
		equal(t, "an id of odd characters", changeIn(answer).GetRequestId(), odd)
		same(t, "its replay", owner.do(inesRoll, requestID(odd)), answer)
	})
}

func TestExpectedRevision(t *testing.T) {
	onOneAndTwoReplicas(t, func(t *testing.T, first, second *server) {
		owner := first.open(mill())
		other := owner.on(second)
		other.refused(mismatch, inesHurt, expecting(0))
		other.refused(mismatch, inesHurt, expecting(2))
		answer := owner.do(inesHurt, expecting(1), requestID("a"))
		other.refused(mismatch, inesHurt, expecting(1), requestID("b"))
		owner.do(inesHurt)
		other.do(inesHurt, expecting(3), requestID("b")) // from a cache that is behind
		same(t, "a replay with the old revision", other.do(inesHurt, expecting(1), requestID("a")), answer)
		same(t, "a replay with any other", owner.do(inesHurt, expecting(99), requestID("a")), answer)
	})
}

func TestCreateSessionIsSafeToRetry(t *testing.T) {
	onOneAndTwoReplicas(t, func(t *testing.T, first, second *server) {
		for _, id := range []string{"", "chosen"} {
			line := `createSession {"session": {"id": "` + id + `", "characters": [{"name": "Given an id"}]}}`
			answer := first.as(key).do(line, requestID("open"+id))
			owner := second.as(rotatedKey).in(answer.(*apiv1.CreateSessionResponse).GetSession().GetId())
			owner.do(`endScene`)
			same(t, "the retry", owner.do(line, requestID("open"+id)), answer)
			equal(t, "the revision", owner.get().GetRevision(), 2)
			owner.refused(reused, `createSession {"session": {"id": "`+id+`", "name": "Other"}}`, requestID("open"+id))
			owner.refused(reused, `endScene`, requestID("open"+id))
		}
		owner := second.as(key)
		owner.refused(taken, `createSession {"session": {"id": "chosen"}}`)
		owner.refused(taken, `createSession {"session": {"id": "chosen"}}`, requestID("new"))
		equal(t, "sessions", len(must[*apiv1.ListSessionsResponse](owner, &apiv1.ListSessionsRequest{}).GetSessions()), 2)
	})
}

func TestReceiptsLastAsLongAsTheSession(t *testing.T) {
	eachTransport(t, func(t *testing.T, over transport) {
		s := over.onFile(t)
		session := mill()
		session.Id = "again"
		owner := s.open(session)
		answer := owner.do(inesRoll, requestID("a"))

		s = s.restart()
		owner = owner.on(s)
		same(t, "after a restart", owner.do(inesRoll, requestID("a")), answer)
		moved := owner.in("moved")
		moved.restore(owner.export())
		same(t, "after an import", moved.do(inesRoll, requestID("a")), answer)

		owner.do(`deleteSession`)
		owner.refused(noSession, inesRoll, requestID("a"))
		s.open(session).do(inesHurt, requestID("a"))
	})
}

// together makes n concurrent calls, half on each replica. It returns the replies in order, and the
// reasons sorted.
func together(n int, c caller, first, second *server, call func(i int, c caller) (proto.Message, error)) ([]proto.Message, []string) {
	replies, reasons := make([]proto.Message, n), make([]string, n)
	var group sync.WaitGroup
	for i := range n {
		group.Go(func() {
			reply, err := call(i, c.on([]*server{first, second}[i%2]))
			replies[i], reasons[i] = reply, reasonOf(err)
		})
	}
	group.Wait()
	slices.Sort(reasons)
	return replies, reasons
}

func TestCallsThatArriveTogether(t *testing.T) {
	const n = 16
	const award = `awardGrit {"characterId": "bram", "reason": "GRIT_REASON_INSPIRATION"}`
	all := slices.Repeat([]string{accepted}, n)
	oneThen := func(reason string) []string {
		return append([]string{accepted}, slices.Repeat([]string{reason}, n-1)...)
	}

	onOneAndTwoReplicas(t, func(t *testing.T, first, second *server) {
		owner := first.open(mill())
		for round := range 5 {
			for _, line := range []string{inesRoll, `undo`, `createSession`} {
				id := requestID(fmt.Sprint(line[:4], round))
				replies, reasons := together(n, owner, first, second, func(_ int, c caller) (proto.Message, error) { return c.try(line, id) })
				equal(t, "duplicates of "+line, reasons, all)
				for _, reply := range replies {
					same(t, "a duplicate's answer", reply, replies[0])
				}
			}
		}
		equal(t, "the revision after duplicates", owner.get().GetRevision(), 11)

		_, reasons := together(n, owner, first, second, func(_ int, c caller) (proto.Message, error) { return c.try(award) })
		equal(t, "different commands", reasons, all)
		equal(t, "the grit", owner.character("bram").GetGrit(), 1+n)

		_, reasons = together(n, owner, first, second, func(_ int, c caller) (proto.Message, error) { return c.try(award, expecting(11+n)) })
		equal(t, "commands that expect one revision", reasons, oneThen(mismatch))

		_, reasons = together(n, owner, first, second, func(i int, c caller) (proto.Message, error) {
			return c.try(fmt.Sprintf(`declareIntention {"characterId": "ines", "intention": "Plan %d"}`, i), requestID("shared"))
		})
		equal(t, "different commands with one id", reasons, oneThen(reused))
	})
}

func TestReadsAndRefusalsReflectTheOtherReplica(t *testing.T) {
	eachTransport(t, func(t *testing.T, over transport) {
		first, second := over.twoReplicas(t)
		owner := first.open(mill())
		other := owner.on(second)
		const preview = `previewAction {"action": {"characterId": "ines", "ability": "Sling", ` + d6 + `}}`
		for range 5 {
			other.do(preview)
			owner.do(`concede ` + ines)
			other.refused("TAKEN_OUT", preview)
			owner.do(`bringBack ` + ines)
			other.do(`concede ` + ines) // which its cache would refuse
			owner.do(`bringBack ` + ines)
			same(t, "the session", other.get(), owner.get())
		}
		owner.do(`deleteSession`)
		other.refused(noSession, inesHurt)
		other.refused(noSession, `getSession`)
	})
}
