package main

import (
	"fmt"

	gamev1 "github.com/boonbane/boonbane/gen/boonbane/game/v1"
)

func characterID(i int) string { return fmt.Sprintf("hero-%02d", i) }

// newSession returns a conflict in which everyone has a full sheet and takes turns.
func newSession(id string, characters int) *gamev1.Session {
	session := &gamev1.Session{Id: id, Name: "The night ferry", Scene: &gamev1.Scene{
		Name: "Boarding the barge", Conflict: true,
		Obstacles: []*gamev1.Obstacle{{Id: "winch", Name: "The clockwork winch", Difficulty: gamev1.Die_DIE_D8}},
		Counters:  []*gamev1.Counter{{Id: "flood", Name: "The flood rises", Size: 6, Automatic: true}},
	}}
	for i := range characters {
		session.Characters = append(session.Characters, newCharacter(i))
		session.Scene.TurnOrder = append(session.Scene.TurnOrder, characterID(i))
	}
	return session
}

func newCharacter(i int) *gamev1.Character {
	return &gamev1.Character{
		Id: characterID(i), Name: fmt.Sprintf("Ferry hand %d", i),
		// However the dice fall, nobody is taken out, so every command is accepted.
		MaxStress: 10000,
		SkillSets: []*gamev1.SkillSet{
			{
				Name: "Ferry Pilot", Die: gamev1.Die_DIE_D6, SignatureSkills: []string{"Read the current", "Leap aboard", "Knots"},
				Specializations: []*gamev1.Specialization{{Name: "Boathook", Die: gamev1.Die_DIE_D10}},
			},
			{Name: "Smuggler", Die: gamev1.Die_DIE_D4, SignatureSkills: []string{"Sneak", "Haggle", "Spot a tail"}},
		},
		Boosts: []*gamev1.Boost{
			{Name: "River-Born", Condition: "On or in moving water", Benefits: []*gamev1.Benefit{
				{Name: "Sure Footing", Kind: gamev1.BenefitKind_BENEFIT_KIND_SHIFT_ODDS, Description: "The deck rolls for everyone else."},
			}},
			{Name: "Clear the Deck", CooldownRounds: 2, Benefits: []*gamev1.Benefit{
				{Name: "Wide Sweep", Kind: gamev1.BenefitKind_BENEFIT_KIND_NARRATIVE, Description: "One swing catches everyone in reach."},
				{Name: "Overboard", Kind: gamev1.BenefitKind_BENEFIT_KIND_RAISE_EFFECT, Description: "There is a splash."},
			}},
		},
		BackstoryHooks: []string{"A brother has run off with the crew", "Has never refused a passenger"},
		Resources:      []*gamev1.Resource{{Name: "Coil of rope", Units: 1}},
	}
}

// newScript returns commands that can be repeated forever in a session from newSession.
// Of every 12, five advance, four are actions, two are boosts and one is a rest.
func newScript(characters int) []*gamev1.Command {
	const kindsOfTurn = 5
	var script []*gamev1.Command
	for turn := range characters * kindsOfTurn {
		id := characterID(turn % characters)
		script = append(script, &gamev1.Command{Verb: &gamev1.Command_AdvanceRound{
			AdvanceRound: &gamev1.AdvanceRound{To: gamev1.AdvanceTo_ADVANCE_TO_TURN},
		}})
		switch turn % kindsOfTurn {
		case 0:
			script = append(script, boost(id, "Clear the Deck", "Overboard", gamev1.Cost_COST_DIFFICULTY), action(id, nil))
		case 1:
			script = append(script, action(id, &gamev1.Stakes{OnFailure: &gamev1.Stake{Condition: "Bruised"}}))
		case 2:
			script = append(script, boost(id, "River-Born", "Sure Footing", gamev1.Cost_COST_UNSPECIFIED), action(id, nil))
		case 3:
			script = append(script, action(id, nil))
		case 4:
			script = append(script, &gamev1.Command{Verb: &gamev1.Command_ApplyRest{ApplyRest: &gamev1.ApplyRest{
				Kind: gamev1.RestKind_REST_KIND_MOMENTARY, Characters: []*gamev1.RestingCharacter{{CharacterId: id}},
			}}})
		}
	}
	return script
}

// batched returns a script in which each boost is one batch with the action that follows it.
func batched(script []*gamev1.Command) (joined []*gamev1.Command) {
	for i := 0; i < len(script); i++ {
		command := script[i]
		if command.GetInvokeBoost() != nil {
			command = &gamev1.Command{Verb: &gamev1.Command_Batch{Batch: &gamev1.Batch{Commands: script[i : i+2]}}}
			i++
		}
		joined = append(joined, command)
	}
	return joined
}

func action(id string, stakes *gamev1.Stakes) *gamev1.Command {
	return &gamev1.Command{Verb: &gamev1.Command_ResolveAction{ResolveAction: &gamev1.ResolveAction{
		CharacterId: id, Ability: "Boathook", Intention: "Jam the winch", TargetIds: []string{"winch"}, Stakes: stakes,
	}}}
}

func boost(id, name, benefit string, cost gamev1.Cost) *gamev1.Command {
	return &gamev1.Command{Verb: &gamev1.Command_InvokeBoost{InvokeBoost: &gamev1.InvokeBoost{
		CharacterId: id, Boost: name, ConditionMet: cost == gamev1.Cost_COST_UNSPECIFIED,
		Benefits: []*gamev1.BenefitChoice{{Benefit: benefit, Cost: cost}},
	}}}
}
