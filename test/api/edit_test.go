package api

import (
	"testing"

	"google.golang.org/protobuf/proto"

	apiv1 "github.com/boonbane/boonbane/gen/boonbane/api/v1"
	gamev1 "github.com/boonbane/boonbane/gen/boonbane/game/v1"
)

func undone(reply proto.Message) int32 {
	return reply.(*apiv1.UndoResponse).GetResult().GetUndoneRevision()
}

func TestAnEditChangesOnlyTheFieldsThatItHas(t *testing.T) {
	eachTransport(t, func(t *testing.T, over transport) {
		owner := over.onFile(t).open(mill())
		owner.do(`updateSession {"session": {"houseRules": {"tiesFail": true, "maxGrit": 4}, "metadata": {"a": "1", "b": "2"}}}`)
		want := game(owner.get())
		edit := func(line string) {
			t.Helper()
			owner.do(line)
			same(t, line, game(owner.get()), want)
		}
		edit(`updateSession`)
		edit(`updateSession {"session": {"houseRules": {}}}`)
		want.HouseRules.MaxHelpers = 3
		edit(`updateSession {"session": {"houseRules": {"maxHelpers": 3}}}`)
		want.HouseRules.TiesFail, want.Name = false, ""
		edit(`updateSession {"session": {"houseRules": {}}, "updateMask": "houseRules.tiesFail,name"}`)
		want.Metadata = map[string]string{"c": "3"}
		edit(`updateSession {"session": {"metadata": {"c": "3"}}}`)
		want.Characters[1].Grit, want.Characters[1].BackstoryHooks = 0, nil
		edit(`updateCharacter {"characterId": "ines", "character": {}, "updateMask": "grit,backstoryHooks"}`)
		want.Scene.Conflict = true
		edit(`updateScene {"scene": {"conflict": true, "round": 9, "phase": "PHASE_EVENTS"}}`)

		owner.refused(invalid, `updateSession {"session": {"id": "other"}}`)
		owner.refused(invalid, `updateSession {"session": {"characters": [{"id": "ines"}]}}`)
		owner.refused(invalid, `updateSession {"session": {"scene": {"name": "Other"}}}`)
		owner.refused(invalid, `updateCharacter {"characterId": "ines", "character": {"id": "other"}}`)
		owner.refused(invalid, `updateCharacter {"characterId": "ines", "character": {"hidden": true}}`)
		owner.refused(notFound, `updateCharacter {"characterId": "Ines", "character": {"grit": 1}}`)
		owner.refused(taken, `createCharacter {"character": {"id": "gate"}}`)
	})
}

func TestWhatWasReadCanBeSentBackAndIsNoEdit(t *testing.T) {
	eachTransport(t, func(t *testing.T, over transport) {
		owner := over.onFile(t).open(mill())
		owner.do(`fireEvent {"eventId": "pounce"}`)
		owner.do(inesAims)
		owner.do(sling(d8 + `, "stakes": {"onFailure": {"condition": "Cut"}}, "dice": {"ability": [1], "difficulty": 6}`))
		read := owner.get()
		for _, request := range []proto.Message{
			&apiv1.UpdateSessionRequest{Session: read},
			&apiv1.UpdateSceneRequest{Scene: read.GetScene()},
			&apiv1.UpdateCharacterRequest{CharacterId: "ines", Character: owner.character("ines")},
		} {
			must[proto.Message](owner, request)
		}
		same(t, "the session", game(owner.get()), game(read))
		owner.do(`soakHarm ` + ines)
		owner.do(`undo`)
		owner.do(`rerollAction ` + ines)
	})
}

func TestDeletingACharacterTakesItOutOfTheScene(t *testing.T) {
	eachTransport(t, func(t *testing.T, over transport) {
		owner := over.onFile(t).open(mill())
		owner.do(`startScene {"turnOrder": ["bram", "ines"], "worldEvents": [{"id": "raid", "characterIds": ["bram", "lurker"]}]}`)
		owner.do(nextTurn)
		before := owner.get()
		player := owner.player("bram")

		change := changeIn(owner.do(`deleteCharacter {"characterId": "bram"}`))
		equal(t, "removed", change.GetRemovedCharacterIds(), []string{"bram"})
		same(t, "the scene", change.GetScene(), parse[gamev1.Scene](
			`{"turnOrder": ["ines"], "worldEvents": [{"id": "raid", "characterIds": ["lurker"]}], "round": 1, "phase": "PHASE_ACTIONS"}`))
		player.refused(notFound, `concede {"characterId": "bram"}`)
		owner.editSeat(player, `"seat": {"name": "Waiting"}`)

		owner.do(`undo`)
		same(t, "the session after an undo", game(owner.get()), game(before))
		player.do(`concede {"characterId": "bram"}`)
	})
}

func TestUndoPassesOverSeatsRevealsAndEmptyEdits(t *testing.T) {
	onOneAndTwoReplicas(t, func(t *testing.T, first, second *server) {
		owner := first.open(mill())
		created := owner.get()
		passedOver := func() {
			owner.do(`revealDice`)
			owner.do(`updateSession {"session": {"name": "` + created.GetName() + `"}}`)
			owner.do(`updateCharacter {"characterId": "bram", "character": {"grit": 1}}`)
			owner.do(`updateScene`)
		}
		passedOver()
		owner.refused("NOTHING_TO_UNDO", `undo`)
		hurt := changeIn(owner.do(inesHurt)).GetRevision()
		player := owner.player("ines")
		passedOver()
		// A command counts even if it leaves the state as it was.
		quick := changeIn(player.do(quickSling + `}`)).GetRevision()
		passedOver()
		before := owner.log()

		equal(t, "first undone", undone(owner.on(second).do(`undo`)), quick)
		passedOver()
		equal(t, "second undone", undone(owner.do(`undo`)), hurt)
		owner.on(second).refused("NOTHING_TO_UNDO", `undo`)
		same(t, "the session", game(owner.get()), game(created))
		equal(t, "the earlier log", owner.log()[:len(before)], before)
		player.do(inesRoll)
	})
}

func TestUndoGivesBackTheChanceToRerollOrSoak(t *testing.T) {
	eachTransport(t, func(t *testing.T, over transport) {
		s := over.onFile(t)
		owner := s.open(mill())
		owner.do(sling(d6 + `, "stakes": {"onFailure": {"condition": "Cut"}}, "dice": {"ability": [1], "difficulty": 2}`))
		for _, ending := range []string{`advanceRound`, `endScene`, `soakHarm ` + ines, `updateCharacter {"characterId": "ines", "character": {"stress": 5}}`} {
			owner.do(ending)
			owner.refused("NOTHING_TO_REROLL", `rerollAction `+ines)
			owner.refused("NOTHING_TO_SOAK", `soakHarm `+ines)
			s = s.restart()
			owner = owner.on(s)
			owner.do(`undo`)
			for _, chance := range []string{`rerollAction `, `soakHarm `} {
				owner.do(chance + ines)
				owner.do(`undo`)
			}
		}
	})
}
