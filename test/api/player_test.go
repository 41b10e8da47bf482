package api

import (
	"testing"

	apiv1 "github.com/boonbane/boonbane/gen/boonbane/api/v1"
	gamev1 "github.com/boonbane/boonbane/gen/boonbane/game/v1"
)

func sling(more string) string {
	return `resolveAction {"characterId": "ines", "ability": "Sling", ` + more + `}`
}

func callInes(terms string) string { return `callForRoll {"characterId": "ines", ` + terms + `}` }
func callBram(terms string) string { return `callForRoll {"characterId": "bram", ` + terms + `}` }

func helpBram(more string) string {
	return `assistAction {"characterId": "ines", "actorId": "bram", "ability": "Sling", ` + more + `}`
}

const (
	asCalled     = `"called": true`
	d4           = `"difficulty": "DIE_D4"`
	d6           = `"difficulty": "DIE_D6"`
	d8           = `"difficulty": "DIE_D8"`
	someDice     = `"dice": {"ability": [3], "difficulty": 2}`
	harmful      = `"stakes": {"onSuccess": {}}`
	enterDice    = `updateSession {"session": {"houseRules": {"playersEnterDice": true}}}`
	directorSets = `updateSession {"session": {"houseRules": {"directorSetsTerms": true}}}`
	quickSling   = `resolveQuickAction {"characterId": "ines", "ability": "Sling", ` + d6
)

func TestWhatAPlayerMayState(t *testing.T) {
	cases := []struct {
		name   string
		before []string // by the director
		line   string   // by the player of Ines
		want   string
	}{
		{"a difficulty with no target", nil, sling(d4), accepted},
		{"a position, on trust", nil, sling(d6 + `, "position": "POSITION_ADVANTAGE"`), accepted},
		{"that a boost's condition is met, on trust", nil,
			`invokeBoost {"characterId": "ines", "boost": "Night Eyes", "conditionMet": true, "benefits": [{"benefit": "Spot"}]}`, accepted},
		{"a target, at its rating", nil, sling(d8 + `, "targetIds": ["reeve"]`), accepted},
		{"a target, above its rating", nil, sling(`"difficulty": "DIE_D12", "targetIds": ["gate"]`), accepted},
		{"a target, with no difficulty", nil, sling(`"targetIds": ["gate"]`), accepted},
		{"a character, below its rating", nil, sling(d6 + `, "targetIds": ["reeve"]`), denied},
		{"an obstacle, below its rating", nil, sling(d6 + `, "targetIds": ["gate"]`), denied},
		{"below the second target's rating", nil, sling(d6 + `, "targetIds": ["bram", "gate"]`), denied},
		{"harm to an adversary", nil, sling(harmful + `, "targetIds": ["reeve"]`), accepted},
		{"harm to the actor", nil, sling(d6 + `, "targetIds": ["bram"], "stakes": {"onFailure": {"condition": "Winded"}}`), accepted},
		{"harm to another player character", nil, sling(d6 + `, "targetIds": ["bram"], ` + harmful), denied},
		{"out of turn", nil, sling(d6 + `, "outOfTurn": true`), denied},
		{"automatic", nil, `resolveAction {"characterId": "ines", "automatic": true}`, denied},
		{"a bare die", nil, `resolveAction {"characterId": "ines", "abilityDie": "DIE_D12", ` + d6 + `}`, denied},
		{"a bare die in a quick action", nil, `resolveQuickAction {"characterId": "ines", "abilityDie": "DIE_D12", ` + d6 + `}`, denied},
		{"a bare die in helping", nil, `assistAction {"characterId": "ines", "actorId": "bram", "abilityDie": "DIE_D12", ` + d6 + `}`, denied},
		{"an extended rest", nil, `applyRest {"kind": "REST_KIND_EXTENDED", "hours": 8, "characters": [` + ines + `]}`, denied},
		{"downtime", nil, `applyRest {"kind": "REST_KIND_DOWNTIME", "characters": [` + ines + `]}`, denied},
		{"a rest for another as well", nil, `applyRest {"kind": "REST_KIND_MOMENTARY", "characters": [` + ines + `, {"characterId": "bram"}]}`, denied},
		{"another's help for its own", nil, `assistAction {"characterId": "bram", "actorId": "ines", "ability": "Whip", ` + d6 + `}`, denied},
		{"a roll for a character that became an adversary",
			[]string{`updateCharacter {"characterId": "ines", "character": {"kind": "CHARACTER_KIND_COMPLEX"}}`}, inesRoll, denied},

		{"dice", nil, sling(d6 + `, ` + someDice), denied},
		{"dice in a quick action", nil, quickSling + `, ` + someDice + `}`, denied},
		{"dice in helping", nil, helpBram(d6 + `, ` + someDice), denied},
		{"dice in a reroll", []string{inesRolls7}, `rerollAction {"characterId": "ines", ` + someDice + `}`, denied},
		{"playersEnterDice: dice", []string{enterDice}, sling(d6 + `, ` + someDice), accepted},
		{"playersEnterDice: in a quick action", []string{enterDice}, quickSling + `, ` + someDice + `}`, accepted},
		{"playersEnterDice: in helping", []string{enterDice}, helpBram(d6 + `, ` + someDice), accepted},
		{"playersEnterDice: in a reroll", []string{enterDice, inesRolls7}, `rerollAction {"characterId": "ines", ` + someDice + `}`, accepted},
		{"playersEnterDice: still no bare die", []string{enterDice},
			`resolveAction {"characterId": "ines", "abilityDie": "DIE_D12", ` + d6 + `, ` + someDice + `}`, denied},

		{"called: none waiting", nil, sling(asCalled), "NO_ROLL_CALLED"},
		{"called: out of turn", []string{callInes(d6 + `, "outOfTurn": true`)}, sling(asCalled), accepted},
		{"called: harm to a player character", []string{callInes(d6 + `, "targetIds": ["bram"], ` + harmful)}, sling(asCalled), accepted},
		{"called: below a rating", []string{callInes(d4 + `, "targetIds": ["reeve"]`)}, sling(asCalled), accepted},
		{"called: a hidden target", []string{callInes(`"targetIds": ["lurker"], ` + harmful)}, sling(asCalled), accepted},
		{"called: with a term of its own", []string{callInes(d8)}, sling(asCalled + `, ` + d4), invalid},
		{"called: with a position of its own", []string{callInes(d8)}, sling(asCalled + `, "position": "POSITION_ADVANTAGE"`), invalid},
		{"called: with dice", []string{callInes(d8)}, sling(asCalled + `, ` + someDice), denied},
		{"called: with a bare die", []string{callInes(d8)}, `resolveAction {"characterId": "ines", "abilityDie": "DIE_D12", "called": true}`, denied},

		{"directorSetsTerms: its own terms", []string{directorSets}, inesRoll, denied},
		{"directorSetsTerms: its own terms, while a call waits", []string{directorSets, callInes(d8)}, inesRoll, denied},
		{"directorSetsTerms: its own terms for a held action", []string{
			directorSets, `startScene {"turnOrder": ["ines"]}`, `advanceRound {"to": "ADVANCE_TO_TURN"}`,
			`holdAction {"characterId": "ines", "trigger": "A noise"}`,
		}, sling(d6 + `, "held": true`), denied},
		{"directorSetsTerms: a called roll", []string{directorSets, callInes(d8)}, sling(asCalled), accepted},
		{"directorSetsTerms: a reroll", []string{directorSets, callInes(d8), sling(asCalled)}, `rerollAction ` + ines, accepted},
		{"directorSetsTerms: a quick action", []string{directorSets}, quickSling + `}`, accepted},
		{"directorSetsTerms: help with no call", []string{directorSets}, helpBram(d8), denied},
		{"directorSetsTerms: help at the call's difficulty", []string{directorSets, callBram(d8)}, helpBram(d8), accepted},
		{"directorSetsTerms: easier help", []string{directorSets, callBram(d8)}, helpBram(d6), denied},
		{"directorSetsTerms: help at the target's rating", []string{directorSets, callBram(`"targetIds": ["gate"]`)}, helpBram(d8), accepted},
		{"directorSetsTerms: help below the target's rating", []string{directorSets, callBram(`"targetIds": ["gate"]`)}, helpBram(d6), denied},
		{"directorSetsTerms: help with a roll out of turn", []string{directorSets, callBram(d8 + `, "outOfTurn": true`)}, helpBram(d8), denied},
	}
	eachTransport(t, func(t *testing.T, over transport) {
		s := over.onFile(t)
		for _, c := range cases {
			t.Run(c.name, func(t *testing.T) {
				owner := s.open(mill()).under(t)
				player := owner.player("ines")
				for _, line := range c.before {
					owner.do(line)
				}
				if action, ok := requestOf(c.line).(*apiv1.ResolveActionRequest); ok {
					_, err := player.call(&apiv1.PreviewActionRequest{Action: action.GetCommand()})
					equal(t, "the preview", reasonOf(err), c.want)
				}
				before := owner.get()
				if player.refused(c.want, c.line).Err() != nil {
					same(t, "the session after a refusal", owner.get(), before)
				}
			})
		}
	})
}

func TestAPlayerCannotSupposeAnothersBoost(t *testing.T) {
	eachTransport(t, func(t *testing.T, over transport) {
		bram := over.onFile(t).open(mill()).player("bram")
		// Otherwise a wrong name and a right one would get different answers.
		for _, boost := range []string{"Writ", "Guess"} {
			bram.refused(denied, `previewAction {"action": {"characterId": "bram", "ability": "Whip", `+d6+`},
				"boost": {"characterId": "reeve", "boost": "`+boost+`", "benefits": [{"benefit": "Seize", "cost": "COST_GRIT"}]}}`)
		}
	})
}

func TestWhatAPlayerStatesIsShownToTheTable(t *testing.T) {
	eachTransport(t, func(t *testing.T, over transport) {
		owner := over.onFile(t).open(mill())
		player := owner.player("ines")
		player.do(sling(d4 + `, "position": "POSITION_ADVANTAGE", "intention": "Ring the bell"`))

		change := owner.spectator().log()[0]
		equal(t, "the seat", change.GetSeatId(), player.seatID)
		same(t, "the terms", change.GetEvents()[0].GetActionResolved().GetTerms(),
			&gamev1.Terms{Difficulty: gamev1.Die_DIE_D4, Position: gamev1.Position_POSITION_ADVANTAGE})
	})
}
