package engine_test

import (
	"testing"

	"github.com/boonbane/boonbane/engine"
	gamev1 "github.com/boonbane/boonbane/gen/boonbane/game/v1"
)

// lookalikes is a sheet as an older release could store it, with names that look alike or are
// invisible.
const lookalikes = `characters {id: "nell" grit: 2 backstory_hooks: "\u200b"
	skill_sets {name: "Ship's cook" die: DIE_D4} skill_sets {name: "Ship’s cook" die: DIE_D6}
	conditions {name: "Cat's bite" severity: 2} conditions {name: "Cat’s bite" severity: 2}}`

func TestASheetWithNamesThatLookAlikeStillPlays(t *testing.T) {
	session := parsed(&gamev1.Session{}, "%s", lookalikes)
	if _, err := engine.New(session, nil); reasonOf(t, err) != engine.InvalidRequest {
		t.Fatalf("a new session gave %v", err)
	}
	state := must(engine.Resume(session, nil)).State
	wantEqual(t, "the synced state", must(engine.Sync(state, session, nil)), state)
	for _, test := range []struct {
		command    string
		reason     engine.Reason
		severities [2]int32
	}{
		{`apply_harm {character_id: "nell" condition {name: "cat’s bite" severity: 1}}`, "", [2]int32{2, 3}},
		{`soak_harm {character_id: "nell" condition: "Cat's bite"}`, engine.NothingToSoak, [2]int32{2, 3}},
		{`apply_harm {character_id: "nell" condition {name: "Cat‘s bite" severity: 1}}`, "", [2]int32{3, 3}},
		{`soak_harm {character_id: "nell" condition: "Cat’s bite"}`, "", [2]int32{3, 2}},
		{`update_character {character_id: "nell" character {grit: 5}}`, "", [2]int32{3, 2}},
		{`apply_rest {kind: REST_KIND_EXTENDED hours: 1 characters {character_id: "nell"
			treatments {condition: "Cat’s bite"} treatments {condition: "Cat's bite"}}}`, "", [2]int32{2, 1}},
		{`update_character {character_id: "nell" character {conditions {name: "Cat’s bite" severity: 4} conditions {name: "Cat's bite" severity: 5}}}`, "", [2]int32{4, 5}},
		{`update_character {character_id: "nell" character {conditions {name: "Cat’s bite" severity: 1} conditions {name: "Cat‘s bite" severity: 1}}}`,
			engine.InvalidRequest, [2]int32{4, 5}},
	} {
		step, err := engine.Apply(state, command("%s", test.command), nil)
		if err == nil {
			state = step.State
		}
		has := state.Characters[0].Character.Conditions
		if got := [2]int32{has[0].Severity, has[1].Severity}; reasonOf(t, err) != test.reason || got != test.severities || engine.Check(state) != nil {
			t.Fatalf("%s: got %v and %v, with %v", test.command, err, got, engine.Check(state))
		}
	}

	for name, want := range map[string]gamev1.Die{"ship's cook": gamev1.Die_DIE_D4, "Ship’s cook": gamev1.Die_DIE_D6, "Ship‘s cook": gamev1.Die_DIE_D6} {
		pool, _, err := engine.Preview(state, &gamev1.ResolveAction{CharacterId: "nell", Ability: name, Difficulty: gamev1.Die_DIE_D4})
		if pool.GetAbilityDie() != want {
			t.Errorf("%s: got %v, %v", name, pool, err)
		}
	}
}

func TestASheetWithTwoSkillSetsOfOneNameCanBeEditedButNotGivenAThird(t *testing.T) {
	const scouts = `skill_sets {name: "Scout" die: DIE_D4} skill_sets {name: "scout" die: DIE_D6}`
	state := must(engine.Resume(parsed(&gamev1.Session{}, `characters {id: "nell" minor_milestones: 1 %s}`, scouts), nil)).State
	for text, want := range map[string]engine.Reason{
		`update_character {character_id: "nell" character {grit: 1 ` + scouts + `}}`:                                "",
		`update_character {character_id: "nell" character {` + scouts + ` skill_sets {name: "Scout" die: DIE_D4}}}`: engine.InvalidRequest,
		`spend_milestone {character_id: "nell" raise_skill_set: "Scout"}`:                                           engine.AlreadyAtBest,
	} {
		if _, err := engine.Apply(state, command("%s", text), nil); reasonOf(t, err) != want {
			t.Errorf("%s: got %v, want %q", text, err, want)
		}
	}
}
