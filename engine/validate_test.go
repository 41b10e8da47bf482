package engine_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/boonbane/boonbane/engine"
	gamev1 "github.com/boonbane/boonbane/gen/boonbane/game/v1"
)

func TestARefusalNamesItsFieldsInPlainWords(t *testing.T) {
	state := played(duel+`scene {counters {id: "gas" size: 3}}`,
		`update_character {character_id: "nell" character {minor_milestones: 1 skill_sets {name: "Cook" die: DIE_D4}}}`)
	for _, test := range []struct {
		command string
		reason  engine.Reason
		message string
	}{
		{``, engine.InvalidRequest, "verb: is required"},
		{`resolve_action {character_id: "no way" difficulty: 7 hindering_conditions: ["Cut", ""]}`, engine.InvalidRequest,
			"characterId: must be an id: 1 to 64 of the letters A to Z and a to z, digits, _ and -; " +
				`difficulty: must be one of "DIE_D4", "DIE_D6", "DIE_D8", "DIE_D10" and "DIE_D12"; hinderingConditions[1]: is required`},
		{`invoke_boost {}`, engine.InvalidRequest, "characterId: is required; boost: is required; benefits: needs at least 1"},
		{`apply_harm {character_id: "nell" stress: -1}`, engine.InvalidRequest, "stress: must be at least 0 and at most 10000"},
		{`apply_harm {character_id: "nell" stress: 10001}`, engine.LimitExceeded, "stress: is past the limit of 10000 for a number"},
		{`tick_counter {counter_id: "gas" amount: -10001}`, engine.LimitExceeded, "amount: is past the limit of 10000 for a number"},
		{`create_character {skill_sets {name: "Thief" die: DIE_D8}}`, engine.InvalidRequest, `skillSets[0].die: must be one of "DIE_D4" and "DIE_D6"`},
		{`create_character {stress: 11 grit: -1 resources {}}`, engine.InvalidRequest,
			"resources[0].name: is required; grit: must be at least 0 and at most 10000; stress: must be at most maxStress, 10"},
		{`create_character {name: "` + strings.Repeat("é", 201) + `"}`, engine.LimitExceeded, "name: is past the limit of 200 characters"},
		{`create_character {metadata {key: "room" value: "` + strings.Repeat("x", 4001) + `"}}`, engine.LimitExceeded,
			`metadata["room"]: is past the limit of 4000 characters`},
		{`update_character {character_id: "nell" update_mask {paths: ["stres", "stress.x", "play.had_turn"]}}`, engine.InvalidRequest,
			`updateMask: "stres" is not a field that can be edited; updateMask: "stress.x" is not a field that can be edited`},
		{`update_session {session {house_rules {max_helpers: 11}}}`, engine.InvalidRequest, "houseRules.maxHelpers: must be at least 0 and at most 10"},
		{`spend_milestone {character_id: "nell" add_boost {name: "tailwind" benefits {name: "Up" kind: 1}}}`, engine.InvalidRequest,
			`addBoost.name: "tailwind" would be on the sheet twice`},
		{`spend_milestone {character_id: "nell" add_boost {name: "Gust" benefits [{name: "Up" kind: 1}, {name: "up" kind: 1}]}}`, engine.InvalidRequest,
			`addBoost.benefits[1].name: "up" is named twice`},
		{`spend_milestone {character_id: "nell" add_signature_skill {skill_set: "Cook" name: "Flan"}}`, engine.InvalidRequest,
			"addSignatureSkill.skillSet: a skill set has 3 to 5, or none yet"},
		{`invoke_boost {character_id: "nell" boost: "Tailwnid" benefits {benefit: "Lift"}}`, engine.NotFound,
			`boost: Unnamed character has no boost "Tailwnid"; choose from "Tailwind" and "Storm sense"`},
	} {
		_, err := engine.Apply(state, command("%s", test.command), newDice(1))
		if got := refusalOf(t, err); got.Reason != test.reason || got.Message != test.message || len(got.Violations) == 0 {
			t.Errorf("%.80s:\n got %s %s\nwant %s %s", test.command, got.Reason, got.Message, test.reason, test.message)
		}
		wantFacts(t, refusalOf(t, err))
	}
}

func TestAVerbWithANilBodyIsAnEmptyOne(t *testing.T) {
	for command, want := range map[*gamev1.Command]engine.Reason{
		nil:                                     engine.InvalidRequest,
		{Verb: &gamev1.Command_ResolveAction{}}: engine.InvalidRequest,
		{Verb: &gamev1.Command_UpdateCharacter{}}: engine.InvalidRequest,
		{Verb: &gamev1.Command_Undo{}}:            engine.InvalidRequest,
		{Verb: &gamev1.Command_AdvanceRound{}}:    "",
		{Verb: &gamev1.Command_StartScene{}}:      "",
		{Verb: &gamev1.Command_CreateCharacter{}}: "",
		{Verb: &gamev1.Command_UpdateSession{}}:   "",
		{Verb: &gamev1.Command_UpdateScene{}}:     "",
	} {
		if _, err := engine.Apply(played(duel), command, newDice(1)); reasonOf(t, err) != want {
			t.Errorf("%T: got %v, want %q", command.GetVerb(), err, want)
		}
	}
}

func TestARefusalTellsNothingOfAHiddenCharacter(t *testing.T) {
	session := duel + `characters {id: "jory"} scene {turn_order: ["shade", "nell", "jory"]}
		characters {id: "shade" name: "Shade" kind: CHARACTER_KIND_COMPLEX hidden: true ` + repeat(100, `conditions {name: "c%d" severity: 1}`) + `}`
	call := `call_for_roll {character_id: "nell" target_ids: "shade" difficulty: DIE_D4 out_of_turn: true stakes {on_success {condition: "Cut"}}}`
	roll := `resolve_action {character_id: "nell" ability: "Aeronaut" called: true dice {ability: 4 difficulty: 1}}`
	help := `assist_action {character_id: %q actor_id: "nell" ability_die: DIE_D4 difficulty: DIE_D4}`
	for want, commands := range map[engine.Reason][]string{
		engine.NotYourTurn:    {"advance_round {to: ADVANCE_TO_TURN}", `take_activity {character_id: "nell" activity: ACTIVITY_SOCIAL}`},
		engine.LimitExceeded:  {call, roll},
		engine.NotFound:       {call, `delete_character {character_id: "shade"}`, roll},
		engine.TooManyHelpers: {`advance_round {next_character_id: "nell"}`, fmt.Sprintf(help, "shade"), fmt.Sprintf(help, "jory")},
	} {
		last := len(commands) - 1
		_, err := engine.Apply(played(session, commands[:last]...), command("%s", commands[last]), newDice(1))
		if got := refusalOf(t, err); got.Reason != want || strings.Contains(strings.ToLower(fmt.Sprint(*got)), "shade") {
			t.Errorf("got %+v, want a discreet %s", *got, want)
		}
	}
}

func TestAMaskNamesWhatIsEdited(t *testing.T) {
	const session = `name: "Old" house_rules {ties_fail: true max_grit: 3}`
	for edit, want := range map[string]string{
		`session {house_rules {max_grit: 5}}`:                                      `name: "Old" house_rules {ties_fail: true max_grit: 5}`,
		`session {name: "New" house_rules {}}`:                                     `name: "New" house_rules {ties_fail: true max_grit: 3}`,
		`session {name: "New"} update_mask {paths: "house_rules.ties_fail"}`:       `name: "Old" house_rules {max_grit: 3}`,
		`update_mask {paths: "house_rules"}`:                                       `name: "Old" house_rules {}`,
		`session {dice_commitment: "00"} update_mask {paths: ["dice_commitment"]}`: session,
	} {
		wantEqual(t, edit, played(session, "update_session {"+edit+"}").Settings, parsed(&gamev1.Settings{}, "%s", want))
	}
}

func TestIDsThatAreLeftOutAreGenerated(t *testing.T) {
	state := played(`characters {} scene {obstacles {} counters {size: 1} world_events {obstacles {}}}`, "create_character {}")
	if err := engine.Check(state); err != nil || len(state.Characters) != 2 {
		t.Errorf("got %v, with %v", err, state)
	}
}

func TestSyncTakesADeletedCharacterOutOfTheScene(t *testing.T) {
	state := played(`characters {id: "nell"} characters {id: "crow"} scene {turn_order: "crow" world_events {id: "raid" character_ids: "crow"}}`,
		"advance_round {to: ADVANCE_TO_TURN}")
	session := engine.SessionOf(state)
	session.Characters = session.Characters[1:]
	want := must(engine.Apply(state, command(`delete_character {character_id: "crow"}`), nil)).State
	wantEqual(t, "the synced state", must(engine.Sync(state, session, nil)), want)
}

func TestCheckRefusesAStateThatPlayCannotReach(t *testing.T) {
	good := played(duel+`characters {id: "zed" grit: 1} scene {turn_order: ["nell", "zed"]}`,
		`resolve_action {character_id: "zed" ability_die: DIE_D4 difficulty: DIE_D4 out_of_turn: true target_ids: "nell"
			stakes {on_success {condition: "Cut"}} dice {ability: 2 difficulty: 1}}`)
	if err := engine.Check(good); err != nil {
		t.Fatal(err)
	}
	for field, spoil := range map[string]func(s *gamev1.State){
		"settings.houseRules":                            func(s *gamev1.State) { s.Settings = nil },
		"scene":                                          func(s *gamev1.State) { s.Scene = nil },
		"scene.round":                                    func(s *gamev1.State) { s.Scene.Round = 1<<31 - 1 },
		"scene.phase":                                    func(s *gamev1.State) { s.Scene.Phase = 0 },
		"scene.turnOrder[0]":                             func(s *gamev1.State) { s.Scene.TurnOrder[0] = "ghost" },
		"scene.activeCharacterId":                        func(s *gamev1.State) { s.Scene.ActiveCharacterId = "nell" },
		"characters[1].character.id":                     func(s *gamev1.State) { s.Characters[1].Character.Id = "abe" },
		"characters[0].character":                        func(s *gamev1.State) { s.Characters[0] = nil },
		"characters[0].character.play":                   func(s *gamev1.State) { s.Characters[0].Character.Play = nil },
		"characters[0].character.takenOut":               func(s *gamev1.State) { s.Characters[0].Character.TakenOut = true },
		"characters[0].soak.stress":                      func(s *gamev1.State) { s.Characters[0].Soak.Stress = 2 },
		"characters[0].soak.conditions":                  func(s *gamev1.State) { s.Characters[0].Character.Conditions = nil },
		"characters[1].reroll.pool":                      func(s *gamev1.State) { s.Characters[1].Reroll.Pool.AbilityDie = 0 },
		"characters[1].reroll.action":                    func(s *gamev1.State) { s.Characters[1].Reroll.Action.Terms.Targets[0].Id = "ghost" },
		"characters[1].reroll.before[0].characterId":     func(s *gamev1.State) { s.Characters[1].Reroll.Before[0].CharacterId = "ghost" },
		"characters[1].reroll.before[0].unharmed.stress": func(s *gamev1.State) { s.Characters[1].Reroll.Before[0].Unharmed.Stress = 11 },
	} {
		state := good.CloneVT()
		spoil(state)
		if got := refusalOf(t, engine.Check(state)); len(got.Violations) == 0 || got.Violations[0].Field != field {
			t.Errorf("got %q, want a refusal of %s", got.Message, field)
		}
	}
	if engine.Check(nil) == nil {
		t.Error("no state at all passed")
	}
}

func TestAHelperIsNotToldOfTheActorsRunup(t *testing.T) {
	state := played(duel+`characters {id: "jory"}`, `invoke_boost {character_id: "nell" boost: "Tailwind" benefits {benefit: "Lift" cost: COST_RUNUP}}`)
	_, err := engine.Apply(state, command(`assist_action {character_id: "jory" actor_id: "nell" ability_die: DIE_D4 difficulty: DIE_D4}`), newDice(1))
	if got := refusalOf(t, err); got.Reason != engine.Concentrating || got.Message != "Unnamed character cannot be helped now. Try on a later turn." {
		t.Errorf("got %s %s", got.Reason, got.Message)
	}
}
