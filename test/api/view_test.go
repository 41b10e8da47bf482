package api

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	apiv1 "github.com/boonbane/boonbane/gen/boonbane/api/v1"
	gamev1 "github.com/boonbane/boonbane/gen/boonbane/game/v1"
)

// Words that the mill's players must not receive: lurkerSecrets until the lurker is revealed, and
// millSecrets ever.
var (
	lurkerSecrets = []string{"lurker", "pounce", "drops from the loft"}
	millSecrets   = []string{
		"snare", "doom", "Strangler", "Garrotte", "Bailiff", "Writ", "Seize", "Cooks the books", "Drowned once", "Laudanum", "reeve.png",
	}
)

const (
	nextTurn  = `advanceRound {"to": "ADVANCE_TO_TURN"}`
	hideReeve = `updateCharacter {"characterId": "reeve", "character": {"hidden": true}}`
	showReeve = `updateCharacter {"characterId": "reeve", "character": {}, "updateMask": "hidden"}`
)

func TestADirectorAndTwoPlayersPlayAnAmbush(t *testing.T) {
	eachTransport(t, func(t *testing.T, over transport) {
		// The platform makes the session and hands the director a seat. Its key is not used again.
		director := over.onFile(t).open(mill()).director()
		noor, pavel := director.player("ines"), director.player("bram")
		noorSees, pavelSees := noor.watching(), pavel.watching()
		secrets := slices.Concat(lurkerSecrets, millSecrets)
		// play makes a move, and checks what both players are told of it.
		play := func(who caller, line string) *gamev1.Change {
			t.Helper()
			answer := who.do(line)
			if who.token != director.token {
				lacks(t, "the answer to "+line, heard(answer, nil), secrets...)
			}
			change := noorSees.news().GetChange()
			same(t, "the other player's news", pavelSees.news().GetChange(), change)
			same(t, "a player's copy", noorSees.held, noor.get())
			lacks(t, "the news of "+line, heard(change, nil)+heard(noorSees.held, nil), secrets...)
			return change
		}

		play(director, directorSets)
		scene := play(director, `startScene {"name": "The loft", "conflict": true, "turnOrder": ["lurker", "ines", "bram"],
			"worldEvents": [{"id": "pounce", "text": "Something drops from the loft", "round": 1, "characterIds": ["lurker"]}]}`).GetScene()
		equal(t, "the order that players see", scene.GetTurnOrder(), []string{"ines", "bram"})
		noor.refused(notFound, `getCharacter {"characterId": "lurker"}`)

		// The lurker's turn passes with nobody active, and its blow comes from nowhere.
		equal(t, "who is active", play(director, nextTurn).GetScene().GetActiveCharacterId(), "")
		equal(t, "what is heard of its move",
			play(director, `takeActivity {"characterId": "lurker", "activity": "ACTIVITY_MOVEMENT", "description": "Along the beam"}`).GetEvents(), nil)
		blow := play(director, `resolveAction {"characterId": "lurker", "ability": "Strangler", "targetIds": ["bram"], `+d4+`,
			"stakes": {"onSuccess": {"condition": "Choked"}}, "dice": {"ability": [6], "difficulty": 1}}`).GetEvents()
		equal(t, "events of the blow", len(blow), 1)
		same(t, "the harm", blow[0].GetHarmed(), &gamev1.Harmed{Stress: 2, Condition: "Choked", Severity: 2})
		noor.refused(denied, `soakHarm {"characterId": "bram"}`)
		play(pavel, `soakHarm {"characterId": "bram"}`)
		lacks(t, "a refusal", noor.refused("NOT_YOUR_TURN", inesAims).Message(), secrets...)

		// Ines shoots at a sound, on the director's terms, and Bram helps.
		play(director, nextTurn)
		noor.refused(denied, inesRoll)
		play(director, callInes(`"targetIds": ["lurker"], "narration": "A board creaks overhead"`))
		pavel.refused(denied, sling(asCalled))
		noor.refused(denied, `assistAction {"characterId": "bram", "actorId": "ines", "ability": "Whip", "difficulty": "DIE_D10"}`)
		lacks(t, "the preview", heard(noor.do(`previewAction {"action": {"characterId": "ines", "ability": "Sling", "called": true}}`), nil), secrets...)
		play(pavel, `assistAction {"characterId": "bram", "actorId": "ines", "ability": "Whip", "difficulty": "DIE_D10"}`)
		shot := play(noor, sling(asCalled)).GetEvents()[0].GetActionResolved()
		equal(t, "the dice that players see", len(shot.GetRoll().GetAbilityRolls()), 1)
		play(noor, `rerollAction `+ines)
		noor.refused(denied, `advanceRound`)

		// The round ends, and the lurker is revealed. Its sheet never is.
		secrets = millSecrets
		sprung := play(director, `advanceRound {"to": "ADVANCE_TO_ROUND"}`)
		equal(t, "the order now", sprung.GetScene().GetTurnOrder(), []string{"lurker", "ines", "bram"})
		equal(t, "the lurker's rating", pavel.character("lurker").GetDifficulty(), gamev1.Die_DIE_D10)
		for _, change := range pavel.log()[:sprung.GetRevision()-2] {
			lacks(t, "the log before the reveal", heard(change, nil), lurkerSecrets...)
		}
		play(director, `concede {"characterId": "lurker"}`)
		play(director, `endScene`)
	})
}

func TestAHiddenIDGetsTheAnswersOfAnUnknownOne(t *testing.T) {
	const (
		action = `{"characterId": "ines", "ability": "Sling", `
		aims   = `"boost": "Steady", "benefits": [{"benefit": "Aim", "cost": "COST_STRESS"}]}`
	)
	lines := []string{
		sling(`"targetIds": ["ID"]`), sling(d4 + `, "targetIds": ["ID"], ` + harmful), sling(`"targetIds": ["gate", "ID", "ID"]`),
		sling(asCalled + `, "targetIds": ["ID"]`), sling(`"targetIds": ["ID"], "hinderingConditions": ["None such"]`),
		`previewAction {"action": ` + action + `"targetIds": ["ID"]}}`,
		`previewAction {"action": ` + action + d6 + `}, "boost": {"characterId": "ID", ` + aims + `}`,
		`assistAction ` + action + d6 + `, "actorId": "ID"}`,
		`applyRest {"kind": "REST_KIND_MOMENTARY", "characters": [{"characterId": "ines",
			"treatments": [{"condition": "Cut", "resource": "Garrotte", "providerId": "ID"}]}]}`,
		`applyRest {"kind": "REST_KIND_MOMENTARY", "characters": [{"characterId": "ines", "treatments": [{"condition": "Cut", "providerId": "ID"}]}]}`,
		`tickCounter {"counterId": "ID"}`, `fireEvent {"eventId": "ID"}`,
	}
	for _, call := range calls {
		if strings.Contains(call.line, `"ines"`) {
			lines = append(lines, strings.ReplaceAll(call.line, `"ines"`, `"ID"`))
		}
	}
	eachTransport(t, func(t *testing.T, over transport) {
		s := over.onFile(t)
		// Everything hidden in one session is absent from the other.
		hidden, bare := s.open(mill()), s.open(mill())
		bare.do(`updateScene {"scene": {"obstacles": [{"id": "gate", "name": "Sluice gate", "difficulty": "DIE_D8"}],
			"counters": [{"id": "dawn", "name": "Dawn", "size": 6}]}, "updateMask": "obstacles,counters,worldEvents"}`)
		ids := []string{"lurker", "snare", "doom", "pounce"}
		var seats [][2]caller // three for each id, to stay within their rate
		for range ids {
			for _, owns := range [][]string{{"ines"}, {"ines", "lurker"}} {
				seats = append(seats, [2]caller{hidden.player(owns...), bare.player(owns...)})
			}
			seats = append(seats, [2]caller{hidden.spectator(), bare.spectator()})
		}
		bare.do(`deleteCharacter {"characterId": "lurker"}`)
		same(t, "what players see", game(seats[0][0].get()), game(seats[0][1].get()))

		for i, pair := range seats {
			for _, line := range lines {
				line = strings.ReplaceAll(line, "ID", ids[i/3])
				reply, err := pair[0].try(line)
				if err == nil || reasonOf(err) == rateLimited {
					t.Errorf("%s: got %v, want a refusal", line, err)
				}
				equal(t, line, heard(reply, err), heard(pair[1].try(line)))
			}
		}
		same(t, "the options", seats[0][0].do(`listOptions `+ines), seats[0][1].do(`listOptions `+ines))
	})
}

func TestPlayersSeeAnAdversaryWithoutItsSheet(t *testing.T) {
	eachTransport(t, func(t *testing.T, over transport) {
		owner := over.onFile(t).open(mill())
		player := owner.player("ines")
		for _, line := range []string{
			`invokeBoost {"characterId": "reeve", "boost": "Writ", "benefits": [{"benefit": "Seize", "cost": "COST_COOLDOWN"}]}`,
			`awardGrit {"characterId": "reeve", "reason": "GRIT_REASON_BACKSTORY", "hook": "Cooks the books"}`,
			`updateCharacter {"characterId": "reeve", "character": {"grit": 7, "metadata": {"token": "reeve.png", "mood": "foul"}}}`,
			`tickCounter {"counterId": "doom"}`,
			`updateScene {"scene": {}, "updateMask": "worldEvents"}`,
			`createCharacter {"character": {"id": "second", "kind": "CHARACTER_KIND_COMPLEX", "hidden": true}}`,
			`deleteCharacter {"characterId": "second"}`,
		} {
			revision := changeIn(owner.do(line)).GetRevision()
			seen := player.log()[revision-2]
			same(t, "what players see of "+line, seen, &gamev1.Change{Revision: revision, Cursor: seen.GetCursor(), Time: seen.GetTime()})
		}
		same(t, "the reeve", player.character("reeve"), parse[gamev1.Character](
			`{"id": "reeve", "name": "The reeve", "kind": "CHARACTER_KIND_COMPLEX", "difficulty": "DIE_D8", "maxStress": 10, "play": {}}`))
		same(t, "another player's character", player.character("bram"), owner.character("bram"))

		for _, line := range []string{
			`resolveAction {"characterId": "reeve", "ability": "Bailiff", "targetIds": ["ines"], ` + d4 + `,
				"stakes": {"onSuccess": {"condition": "Cut"}}, "dice": {"ability": [6], "difficulty": 1}}`,
			`undo`,
			`applyHarm {"characterId": "ines", "condition": {"name": "Cut", "severity": 2}}`,
			`awardGrit {"characterId": "ines", "reason": "GRIT_REASON_BACKSTORY", "hookCharacterId": "reeve", "hook": "Drowned once"}`,
			`awardGrit {"characterId": "ines", "reason": "GRIT_REASON_BACKSTORY", "hookCharacterId": "reeve", "hook": "Cooks the books"}`,
			`applyRest {"kind": "REST_KIND_EXTENDED", "hours": 1, "characters": [{"characterId": "ines",
				"treatments": [{"condition": "Cut", "resource": "Laudanum", "providerId": "reeve"}]}]}`,
			`applyRest {"kind": "REST_KIND_EXTENDED", "hours": 1, "characters": [{"characterId": "ines",
				"treatments": [{"condition": "Cut", "resource": "Garrotte", "providerId": "lurker"}]}]}`,
			`applyRest {"kind": "REST_KIND_DOWNTIME", "characters": [{"characterId": "reeve", "treatedTraumas": ["Drowned once"]}]}`,
			`callForRoll {"characterId": "lurker", ` + d6 + `, "narration": "Something stirs"}`,
		} {
			seen := player.log()
			owner.do(line)
			change := player.log()[len(seen)]
			lacks(t, "what players see of "+line, heard(change, nil), slices.Concat(lurkerSecrets, millSecrets)...)
			if len(change.GetEvents()) == 0 {
				t.Errorf("players are told nothing of %s", line)
			}
		}
	})
}

func TestHidingAndRevealingReachEverythingThatNamesACharacter(t *testing.T) {
	eachTransport(t, func(t *testing.T, over transport) {
		owner := over.onFile(t).open(mill())
		owner.do(`startScene {"turnOrder": ["ines", "reeve", "bram"], "worldEvents": [{"id": "raid", "characterIds": ["reeve"]}]}`)
		owner.do(`fireEvent {"eventId": "raid"}`)
		owner.do(nextTurn)
		owner.do(`assistAction {"characterId": "reeve", "actorId": "ines", "ability": "Bailiff", ` + d6 + `}`)
		owner.do(callBram(`"targetIds": ["reeve"]`))
		spectator := owner.spectator()
		watch := spectator.watching()
		shown := game(watch.held)

		for _, reveal := range []string{showReeve, `undo`} {
			owner.do(hideReeve)
			equal(t, "removed", watch.news().GetChange().GetRemovedCharacterIds(), []string{"reeve"})
			lacks(t, "the copy", heard(watch.held, nil), "reeve")
			same(t, "the copy", watch.held, spectator.get())

			owner.do(reveal)
			equal(t, "sent again", idsOf(watch.news().GetChange().GetCharacters()), []string{"bram", "ines", "reeve"})
			same(t, "the copy", game(watch.held), shown)
		}
	})
}

func TestACalledRollsRefusalsDoNotNameItsHiddenTarget(t *testing.T) {
	var conditions []string
	for i := range 100 {
		conditions = append(conditions, fmt.Sprintf(`{"name": "Scar %d", "severity": 1}`, i))
	}
	eachTransport(t, func(t *testing.T, over transport) {
		s := over.onFile(t)
		for since, want := range map[string]string{
			`deleteCharacter {"characterId": "lurker"}`:                                                                       notFound,
			`updateCharacter {"characterId": "lurker", "character": {}, "updateMask": "difficulty"}`:                          invalid,
			`updateCharacter {"characterId": "lurker", "character": {"conditions": [` + strings.Join(conditions, ",") + `]}}`: pastLimit,
		} {
			owner := s.open(mill())
			player := owner.player("ines")
			owner.do(enterDice)
			owner.do(callInes(`"targetIds": ["lurker"], "stakes": {"onSuccess": {"condition": "Cut"}}`))
			owner.do(since)
			line := sling(asCalled + `, ` + someDice)
			told := heard(player.refused(want, line).Proto(), nil) + heard(player.try(`listOptions `+ines)) + heard(player.get(), nil) +
				heard(player.call(&apiv1.PreviewActionRequest{Action: requestOf(line).(*apiv1.ResolveActionRequest).GetCommand()}))
			lacks(t, "what the player was told", told, "lurker", "Scar")
		}
	})
}
