package api

import (
	"slices"
	"strings"
	"testing"

	apiv1 "github.com/boonbane/boonbane/gen/boonbane/api/v1"
	gamev1 "github.com/boonbane/boonbane/gen/boonbane/game/v1"
)

func dodge(more string) string {
	return `defend {"characterId": "ines", "ability": "Sling", ` + more + `}`
}

func previewOf(defence string) string {
	return `previewAction {"defence": ` + strings.TrimPrefix(defence, "defend ") + `}`
}

func summaries(change *gamev1.Change) (lines []string) {
	for _, event := range change.GetEvents() {
		lines = append(lines, event.GetSummary())
	}
	return lines
}

// toldOf makes a move as the caller, and returns its change as seat sees it in the log.
func (c caller) toldOf(seat caller, line string) *gamev1.Change {
	c.t.Helper()
	revision := changeIn(c.do(line)).GetRevision()
	return seat.log()[revision-2]
}

func TestWhatAPlayerMayDoAboutADefenceATurnAndAStory(t *testing.T) {
	const (
		atBram     = `attack {"characterId": "reeve", "targetIds": ["bram"]}`
		atLurker   = `attack {"targetIds": ["lurker"], ` + d4 + `}`
		forDefence = `"defence": true, `
		endsTurns  = `updateSession {"session": {"houseRules": {"playersEndTurns": true}}}`
		bothGo     = `beginTurns {"turnOrder": ["bram", "ines"]}`
	)
	cases := []struct {
		name   string
		before []string // by the director
		line   string   // by the player of Ines
		want   string
	}{
		{"an attack", nil, `attack {"characterId": "ines", "targetIds": ["reeve"], "ability": "Sling"}`, denied},
		{"a defence where the director sets the terms", []string{directorSets, reeveAttacks}, inesDefends, accepted},
		{"a boosted defence", []string{reeveAttacks}, dodge(`"boost": {"boost": "Steady", "benefits": [{"benefit": "Aim", "cost": "COST_GRIT"}]}`), accepted},
		{"another's defence", []string{atBram}, `defend {"characterId": "bram", "ability": "Whip"}`, denied},
		{"a hidden character's defence", []string{atLurker}, `defend {"characterId": "lurker", "ability": "Strangler"}`, notFound},
		{"a defence with a bare die", []string{reeveAttacks}, `defend {"characterId": "ines", "abilityDie": "DIE_D12"}`, denied},
		{"a defence with entered dice", []string{reeveAttacks}, dodge(someDice), denied},
		{"the same under the house rule", []string{enterDice, reeveAttacks}, dodge(someDice), accepted},
		{"withdrawing a defence", []string{reeveAttacks}, `cancelCall {"characterId": "ines", "defence": true}`, denied},
		{"a preview of a defence", []string{directorSets, reeveAttacks}, previewOf(inesDefends), accepted},
		{"a preview of an adversary's", []string{`attack {"targetIds": ["reeve"], ` + d4 + `}`}, previewOf(`{"characterId": "reeve", "ability": "Bailiff"}`), denied},
		{"a preview of a defence after a runup", []string{reeveAttacks}, `previewAction {"afterRunup": true, "defence": {"characterId": "ines", "ability": "Sling"}}`, invalid},
		{"a preview of nothing", nil, `previewAction`, invalid},
		{"a preview of two things", []string{reeveAttacks}, `previewAction {"action": {"characterId": "ines"}, "defence": {"characterId": "ines", "ability": "Sling"}}`, invalid},

		{"help at the defence's difficulty", []string{directorSets, atBram}, helpBram(forDefence + d8), accepted},
		{"easier help", []string{atBram}, helpBram(forDefence + d6), denied},
		{"help with no defence", []string{directorSets}, helpBram(forDefence + d4), "NOTHING_TO_DEFEND"},
		{"help with a defender's uncalled action", []string{directorSets, atBram}, helpBram(d8), denied},
		{"help for a hidden defender", []string{atLurker}, strings.Replace(helpBram(forDefence+d8), "bram", "lurker", 1), notFound},

		{"ending a turn", []string{inesTakesTurns, nextTurn}, `endTurn ` + ines, denied},
		{"the same under the house rule", []string{endsTurns, inesTakesTurns, nextTurn}, `endTurn ` + ines, accepted},
		{"ending another's turn", []string{endsTurns, bothGo, nextTurn}, `endTurn {"characterId": "bram"}`, denied},
		{"ending it in one's own name", []string{endsTurns, bothGo, nextTurn}, `endTurn ` + ines, "NOT_YOUR_TURN"},
		{"ending a turn while a hidden defence is owed", []string{endsTurns, inesTakesTurns, nextTurn, atLurker}, `endTurn ` + ines, "DEFENCE_PENDING"},

		{"the director's words", nil, `narrate {"text": "Ines finds the gold"}`, denied},
		{"another's words", nil, `narrate {"characterId": "bram", "text": "I give up"}`, denied},
		{"another's milestone", []string{`awardMilestone {"kind": "MILESTONE_MAJOR", "characterIds": ["bram"]}`}, `spendMilestone {"characterId": "bram", "split": true}`, denied},
		{"a milestone for a boost", []string{`awardMilestone {"kind": "MILESTONE_MINOR", "characterIds": ["ines"]}`},
			`spendMilestone {"characterId": "ines", "addBoost": {"name": "Luck", "condition": "At dusk", "resource": "Shot", "cooldownRounds": 1,
				"benefits": [{"name": "Break", "description": "It just goes right", "kind": "BENEFIT_KIND_SHIFT_ODDS"}]}}`, accepted},
		{"a called roll at a hidden obstacle that is overcome", []string{callInes(`"targetIds": ["snare"]`), `overcome {"obstacleId": "snare"}`}, sling(asCalled), "ALREADY_OVERCOME"},
	}
	eachTransport(t, func(t *testing.T, over transport) {
		s := over.onFile(t)
		for _, c := range cases {
			owner := s.open(mill())
			player := owner.player("ines")
			for _, line := range c.before {
				owner.do(line)
			}
			options := heard(player.try(`listOptions ` + ines))
			reply, err := player.try(c.line)
			equal(t, c.name, reasonOf(err), c.want)
			unasked := slices.DeleteFunc(slices.Concat(lurkerSecrets, millSecrets), func(secret string) bool { return strings.Contains(c.line, secret) })
			lacks(t, c.name, options+heard(reply, err), unasked...)
		}
	})
}

func TestAHiddenAttackerLooksLikeAHazard(t *testing.T) {
	const terms = `"targetIds": ["ines"], "condition": "Choked", "narration": "A cord drops", ` + d6
	eachTransport(t, func(t *testing.T, over transport) {
		s := over.onFile(t)
		var logs [2][]*gamev1.Change
		for i, attacker := range []string{`"characterId": "lurker", "ability": "Strangler", `, ``} {
			owner := s.open(mill())
			player := owner.player("ines")
			owner.do(enterDice)
			owner.do(`attack {` + attacker + terms + `}`)
			lacks(t, "what the defender can ask", heard(player.get(), nil)+heard(player.do(previewOf(inesDefends)), nil), lurkerSecrets...)
			for _, line := range []string{dodge(`"dice": {"ability": [1], "difficulty": 6}`), `rerollAction {"characterId": "ines", "dice": {"ability": [1], "difficulty": 2}}`} {
				lacks(t, "the answer to "+line, heard(player.do(line), nil), lurkerSecrets...)
			}
			owner.do(`undo`)
			for _, change := range player.log()[1:] {
				logs[i] = append(logs[i], &gamev1.Change{Events: change.GetEvents(), Characters: change.GetCharacters(), Scene: change.GetScene()})
			}
		}
		equal(t, "the players' log", logs[0], logs[1])
	})
}

func TestADefenceFollowsItsAttackerAndHelperInAndOutOfSight(t *testing.T) {
	eachTransport(t, func(t *testing.T, over transport) {
		owner := over.onFile(t).open(mill())
		player := owner.player("ines")
		watch := player.watching()
		defence := func(line string) *gamev1.Defence {
			t.Helper()
			owner.do(line)
			lacks(t, "the news of "+line, heard(watch.news(), nil), millSecrets...)
			same(t, "the copy after "+line, watch.held, player.get())
			return player.character("ines").GetPlay().GetDefence()
		}
		defence(`invokeBoost {"characterId": "reeve", "boost": "Writ", "benefits": [{"benefit": "Seize", "cost": "COST_GRIT"}]}`)
		terms := &gamev1.Defence{AttackerId: "reeve", Difficulty: gamev1.Die_DIE_D6, Position: gamev1.Position_POSITION_NEUTRAL, EffectBonus: 1}
		same(t, "the terms", defence(`attack {"characterId": "reeve", "ability": "Bailiff", "targetIds": ["ines"]}`), terms)
		same(t, "with a hidden helper", defence(`assistAction {"characterId": "lurker", "actorId": "ines", "defence": true, "ability": "Strangler", `+d6+`, `+someDice+`}`), terms)

		// Of a d10 against a d4, 6 throws fail, and the reeve's boost makes each of them complete.
		bands := player.do(previewOf(inesDefends)).(*apiv1.PreviewActionResponse).GetOdds().GetBands()
		equal(t, "the failures, worst first", []int32{bands[0].GetCount(), bands[1].GetCount(), bands[2].GetCount()}, []int32{0, 6, 0})

		equal(t, "helpers once it is revealed", len(defence(`reveal {"characterId": "lurker"}`).GetAssists()), 1)
		equal(t, "the attacker once it is hidden", defence(`hide {"characterId": "reeve"}`).GetAttackerId(), "")
		equal(t, "the attacker after an undo", defence(`undo`).GetAttackerId(), "reeve")
		defence(dodge(`"dice": {"ability": [1], "difficulty": 2}`))
		defence(`hide {"characterId": "reeve"}`)
		lacks(t, "a reroll", heard(owner.toldOf(player, `rerollAction {"characterId": "ines", "dice": {"ability": [1], "difficulty": 3}}`), nil), "reeve")
	})
}
