package api

import (
	"fmt"
	"testing"

	gamev1 "github.com/boonbane/boonbane/gen/boonbane/game/v1"
)

const (
	reeveJoins  = `updateCharacter {"characterId": "reeve", "character": {"ally": true}}`
	reeveLeaves = `updateCharacter {"characterId": "reeve", "character": {}, "updateMask": "ally"}`
	reeveRolls  = `resolveAction {"characterId": "reeve", "ability": "Bailiff", "difficulty": "DIE_D6"}`
)

func TestASeatPlaysAnAllyOnlyWhileItIsOneAndIsSeen(t *testing.T) {
	eachTransport(t, func(t *testing.T, over transport) {
		owner := over.onFile(t).open(mill())
		owner.do(`updateSession {"session": {"houseRules": {"playersEditSheets": true}}}`)
		player, other := owner.player("ines", "reeve"), owner.player("bram")
		has(t, "the refusal", player.refused(denied, reeveRolls).Message(), "The reeve is not an ally")
		player.refused(denied, reeveJoins)

		owner.do(reeveJoins)
		player.do(reeveRolls)
		player.do(`listOptions {"characterId": "reeve"}`)
		other.refused(denied, reeveRolls)
		player.refused(denied, `updateCharacter {"characterId": "reeve", "character": {"name": "Friend"}}`)
		player.refused(denied, `updateCharacter {"characterId": "ines", "character": {"members": 3}}`)
		player.refused(denied, `createCharacter {"character": {"ally": true}}`)

		player.refused(denied, sling(`"targetIds": ["reeve"], `+harmful))
		owner.do(callInes(`"targetIds": ["reeve"], ` + harmful))
		player.do(sling(asCalled))

		owner.do(hideReeve)
		player.refused(notFound, reeveRolls)
	})
}

func TestAChangeIsFilteredByWhoWasAnAllyThen(t *testing.T) {
	eachTransport(t, func(t *testing.T, over transport) {
		owner := over.onFile(t).open(mill())
		spectator := owner.spectator()
		lacks(t, "an adversary's roll", heard(owner.toldOf(spectator, reeveRolls), nil), "Bailiff")
		same(t, "a new ally's sheet", owner.toldOf(spectator, reeveJoins).GetCharacters()[0], owner.character("reeve"))
		has(t, "an ally's roll", summaries(owner.toldOf(spectator, reeveRolls))[0], "Bailiff")
		left := owner.toldOf(spectator, reeveLeaves)
		equal(t, "the sheets sent again", idsOf(left.GetCharacters()), []string{"reeve"})
		lacks(t, "its sheet", heard(left, nil), millSecrets...)

		log := spectator.log()
		lacks(t, "the first roll, read later", heard(log[0], nil), "Bailiff")
		has(t, "the second roll, read later", heard(log[2], nil), "Bailiff")

		// An ally for part of a batch is an adversary throughout.
		lacks(t, "the batch", heard(owner.toldOf(spectator, batch(reeveJoins, `useResource {"characterId": "reeve", "resource": "Laudanum"}`, reeveLeaves)), nil),
			millSecrets...)
	})
}

func TestPlayersSeeAMobsNumbers(t *testing.T) {
	eachTransport(t, func(t *testing.T, over transport) {
		owner := over.onFile(t).open(mill())
		spectator := owner.spectator()
		owner.do(`createCharacter {"character": {"id": "rats", "name": "Rats", "kind": "CHARACTER_KIND_COMMON", "members": 6,
			"skillSets": [{"name": "Swarm", "die": "DIE_D4"}]}}`)
		harmed := owner.toldOf(spectator, `applyHarm {"characterId": "rats", "stress": 2}`)
		equal(t, "the harm", summaries(harmed), []string{"Harm fells 2 of Rats, leaving 4 standing."})
		same(t, "the mob", harmed.GetCharacters()[0], parse[gamev1.Character](
			`{"id": "rats", "name": "Rats", "kind": "CHARACTER_KIND_COMMON", "members": 6, "maxStress": 10, "play": {"fallen": 2}}`))
		has(t, "the undo", summaries(owner.toldOf(spectator, `undo`))[0], "All of Rats are on their feet.")
	})
}

func gift(from, to, resource string) string {
	return fmt.Sprintf(`giveResource {"characterId": %q, "toCharacterId": %q, "resource": %q}`, from, to, resource)
}

func TestPlayersSeeAGiftOnlyOnTheirOwnSide(t *testing.T) {
	eachTransport(t, func(t *testing.T, over transport) {
		owner := over.onFile(t).open(mill())
		player := owner.player("ines")
		for _, move := range []struct {
			line string
			told []string
		}{
			{gift("reeve", "lurker", "Laudanum"), nil},
			{gift("lurker", "reeve", "Laudanum"), nil},
			{`useResource {"characterId": "reeve", "resource": "Laudanum"}`, nil},
			{gift("lurker", "ines", "Garrotte"), []string{"Ines receives 1 Garrotte."}},
			{gift("ines", "lurker", "Garrotte"), []string{"Ines gives away 1 Garrotte."}},
			{reeveGives, []string{"The reeve gives 1 Laudanum to Ines."}},
		} {
			change := owner.toldOf(player, move.line)
			equal(t, move.line, summaries(change), move.told)
			lacks(t, move.line, heard(change, nil), "lurker", "Lurker")
			if move.told == nil {
				lacks(t, move.line, heard(change, nil), "Laudanum")
			}
		}

		player.refused(denied, gift("ines", "reeve", "Laudanum"))
		player.refused(notFound, gift("ines", "lurker", "Laudanum"))
		owner.do(reeveJoins)
		player.do(gift("ines", "reeve", "Laudanum"))
	})
}
