package engine

import (
	"cmp"
	"slices"

	gamev1 "github.com/boonbane/boonbane/gen/boonbane/game/v1"
)

// attack fixes the terms of a defence for each target, and rolls nothing (J1, J2).
func (g *game) attack(request *gamev1.Attack) error {
	if err := checkAttackFields(request); err != nil {
		return err
	}
	targets := make([]*character, len(request.TargetIds))
	for i, id := range request.TargetIds {
		var err error
		if targets[i], err = g.character(item("targetIds", i), id); err != nil {
			return err
		}
	}
	defence := &gamev1.Defence{
		AttackerId: request.CharacterId, Difficulty: request.Difficulty, Position: cmp.Or(request.Position, neutral),
		Condition: request.Condition, Narration: request.Narration,
	}
	g.announce(request.Narration)
	if request.CharacterId != "" {
		if err := g.spendAttack(request, targets, defence); err != nil {
			return err
		}
	}

	for _, target := range targets {
		if err := target.checkInAction(); err != nil {
			return err
		}
		if err := target.checkOwesNoDefence(); err != nil {
			return err
		}
		target.Play.Defence = defence
		g.log(target.ref(), &gamev1.Event{Detail: &gamev1.Event_DefenceOwed{
			DefenceOwed: &gamev1.DefenceOwed{Blow: g.blowOf(defence), Terms: termsOf(defence), Shifts: defence.Shifts},
		}})
	}
	return nil
}

func checkAttackFields(request *gamev1.Attack) error {
	var f faults
	f.uniqueIDs("targetIds", "", request.TargetIds)
	f.invalidIf(slices.Contains(request.TargetIds, request.CharacterId), "targetIds", "the attacker cannot be its own target")
	f.optionalName("condition", request.Condition)
	if request.CharacterId == "" {
		const why = "needs an attacker, and with no characterId this is a hazard"
		f.invalidIf(request.Ability != "", "ability", why)
		f.invalidIf(request.Held, "held", why)
		f.invalidIf(request.Difficulty == 0, "difficulty", "is required for a hazard")
	} else {
		f.optionalName("ability", request.Ability)
		f.invalidIf(request.Held && request.OutOfTurn, "held", notHeldOutOfTurn)
	}
	return f.err()
}

// spendAttack uses up the attacker's action, and adds its difficulty, boost and assists to the
// defence.
func (g *game) spendAttack(request *gamev1.Attack, targets []*character, defence *gamev1.Defence) error {
	attacker, err := g.character("characterId", request.CharacterId)
	if err != nil {
		return err
	}
	var used ability
	if request.Ability != "" {
		if used, err = attacker.abilityNamed(request.Ability); err != nil {
			return err
		}
	}
	if defence.Difficulty = cmp.Or(defence.Difficulty, used.die, attacker.Difficulty); defence.Difficulty == 0 {
		return refuseField(InvalidRequest, "difficulty", "is required unless an ability is named or the attacker has a rating")
	}
	boost, assists, err := g.takeAction(attacker, request.Held, request.OutOfTurn, len(targets))
	if err != nil {
		return err
	}

	help := g.helpFrom(assists)
	defence.Shifts, defence.EffectBonus = -(boost.GetShifts() + help.shifts + attacker.numbersShifts(len(targets))), boost.GetEffectBonus()
	g.log(attacker.ref(), &gamev1.Event{Detail: &gamev1.Event_Attacked{Attacked: &gamev1.Attacked{
		Targets: mapped(targets, (*character).ref), Ability: used.name, Boost: boost.GetBoost(),
		Helpers: help.helpers, FailedHelpers: help.failed,
		Held: request.Held, OutOfTurn: request.OutOfTurn,
	}}})
	return nil
}

func (g *game) blowOf(defence *gamev1.Defence) *gamev1.Blow {
	return &gamev1.Blow{Attacker: g.refTo(defence.AttackerId), EffectBonus: defence.EffectBonus}
}

// termsOf returns the terms of the action roll that resolves a defence (J3).
func termsOf(defence *gamev1.Defence) *gamev1.Terms {
	return &gamev1.Terms{
		Difficulty: defence.Difficulty, Position: defence.Position, OutOfTurn: true,
		Stakes: &gamev1.Stakes{OnFailure: &gamev1.Stake{Condition: defence.Condition}},
	}
}
