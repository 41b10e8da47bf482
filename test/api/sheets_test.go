package api

import (
	"testing"

	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/types/known/fieldmaskpb"

	apiv1 "github.com/boonbane/boonbane/gen/boonbane/api/v1"
	gamev1 "github.com/boonbane/boonbane/gen/boonbane/game/v1"
)

const (
	ownSheets = `updateSession {"session": {"houseRules": {"playersEditSheets": true}}}`
	newHero   = `createCharacter {"character": {"name": "Odo", "skillSets": [{"name": "Tinker", "die": "DIE_D6"}]}}`
)

func (c caller) ownCharacters() []string {
	return c.do(`getMe`).(*apiv1.GetMeResponse).GetSeat().GetCharacterIds()
}

func TestAPlayerMakesUpToFiveCharactersWhichJoinTheSeat(t *testing.T) {
	eachTransport(t, func(t *testing.T, over transport) {
		first, second := over.twoReplicas(t)
		owner := first.open(mill())
		player := owner.player()
		player.refused(denied, newHero)
		owner.do(ownSheets)
		owner.spectator().refused(denied, newHero)

		made := player.do(newHero, requestID("odo"))
		id := changeIn(made).GetCharacters()[0].GetId()
		same(t, "the repeat", player.on(second).do(newHero, requestID("odo")), made)
		equal(t, "the seat's characters", player.on(second).ownCharacters(), []string{id})
		player.on(second).do(`declareIntention {"characterId": "` + id + `", "intention": "Mend the wheel"}`)

		const plain = `createCharacter {"name": "Another"}`
		refusal := player.refused(pastLimit, batch(plain, plain, plain, plain, plain))
		equal(t, "the sixth's place", factsOf(refusal)["command"], "4")
		player.do(batch(plain, plain, plain, plain))
		equal(t, "how many the seat has", len(player.ownCharacters()), 5)
		player.refused(pastLimit, newHero)
		owner.do(`deleteCharacter {"characterId": "` + id + `"}`)
		player.do(newHero)

		director := owner.director()
		director.do(newHero)
		equal(t, "a director's seat", len(director.ownCharacters()), 0)
	})
}

func TestAPlayerCannotWriteWhatIsTheDirectors(t *testing.T) {
	eachTransport(t, func(t *testing.T, over transport) {
		owner := over.onFile(t).open(mill())
		owner.do(ownSheets)
		player := owner.player("ines", "reeve", "lurker")
		for _, field := range []string{
			`"kind": "CHARACTER_KIND_COMPLEX"`, `"hidden": true`, `"difficulty": "DIE_D12"`, `"stress": 1`, `"maxStress": 99`, `"grit": 9`,
			`"conditions": [{"name": "Blessed", "severity": 1}]`, `"traumas": ["Old wound"]`, `"minorMilestones": 1`, `"majorMilestones": 1`,
		} {
			player.refused(denied, `createCharacter {"character": {`+field+`}}`)
			player.refused(denied, `updateCharacter {"characterId": "ines", "character": {`+field+`}}`)
			player.refused(denied, batch(`updateCharacter {"characterId": "ines", "character": {`+field+`}}`))
		}
		player.refused(denied, batch(`updateCharacter {"characterId": "ines", "updateMask": "grit"}`))
		player.refused(invalid, `createCharacter {"character": {"id": "odo"}}`)
		equal(t, "a hidden id beside a free one", heard(player.try(`createCharacter {"character": {"id": "lurker"}}`)), heard(player.try(`createCharacter {"character": {"id": "odo"}}`)))
		player.refused(denied, `updateCharacter {"characterId": "bram", "character": {"name": "Fool"}}`)
		player.refused(denied, `updateCharacter {"characterId": "reeve", "character": {"name": "Fool"}}`)
		player.refused(notFound, `updateCharacter {"characterId": "lurker", "character": {"name": "Fool"}}`)
		player.refused(denied, `deleteCharacter `+ines)
		player.do(`createCharacter {"character": {"kind": "CHARACTER_KIND_PLAYER", "maxStress": 10}}`)
	})
}

func TestAPlayerSendsBackItsOwnSheetOutsideAConflict(t *testing.T) {
	eachTransport(t, func(t *testing.T, over transport) {
		owner := over.onFile(t).open(mill())
		owner.do(batch(ownSheets, `applyHarm {"characterId": "ines", "stress": 2, "condition": {"name": "Soaked", "severity": 1}}`))
		player := owner.player("ines")
		sheet := player.character("ines")
		sheet.Name, sheet.Resources = "Inés", []*gamev1.Resource{{Name: "Snares", Units: 3}}
		mask, _ := fieldmaskpb.New(sheet, "name", "resources", "kind", "hidden", "stress", "max_stress", "grit", "conditions", "traumas")
		edit := &apiv1.UpdateCharacterRequest{CharacterId: "ines", Character: sheet, UpdateMask: mask}
		told := summaries(changeIn(must[proto.Message](player, edit)))
		same(t, "the sheet", owner.character("ines"), sheet)
		has(t, "what the table is told", told[0], "Inés", "Snares")

		owner.do(`updateScene {"scene": {"conflict": true}}`)
		player.refused("IN_CONFLICT", `updateCharacter {"characterId": "ines", "character": {"name": "Ines"}}`)
		player.do(newHero)
	})
}
