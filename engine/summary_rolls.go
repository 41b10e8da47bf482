package engine

import (
	"cmp"
	"fmt"
	"strings"

	gamev1 "github.com/boonbane/boonbane/gen/boonbane/game/v1"
)

func tellTerms(terms *gamev1.Terms) string {
	stakes := terms.GetStakes()
	return when(terms.GetOutOfTurn(), " out of turn") +
		clause(" against ", listRefs(terms.GetTargets()), "") +
		clause(", at difficulty ", dieName(terms.GetDifficulty()), "") +
		tellPosition(terms.GetPosition()) +
		clause(", hindered by ", listOf(terms.GetHinderingConditions()), "") +
		clause("; at stake: ", listOf([]string{tellStake(stakes.GetOnSuccess(), " on a success"), tellStake(stakes.GetOnFailure(), " on a failure")}), "")
}

func tellStake(stake *gamev1.Stake, side string) string {
	return when(stake != nil, cmp.Or(oneLine(stake.GetCondition()), "stress")+side)
}

func tellPosition(position gamev1.Position) string {
	if abilityDice(position) == 1 {
		return ""
	}
	return ", with " + positionWords[position]
}

func tellAction(who string, action *gamev1.ActionResolved) string {
	verb, with := " rolls", " "
	switch {
	case action.GetAutomatic():
		verb, with = " acts", " with "
	case action.GetDefence() != nil:
		verb, with = either(action.Reroll, " rerolls the defence", " defends"), " with "
	case action.GetReroll():
		verb = " rerolls"
	}
	told := who + verb + clause(with, action.GetAbility(), "") +
		when(action.GetTerms().GetOutOfTurn() && action.GetDefence() == nil, " out of turn") + tellAttacker(action.GetDefence()) +
		clause(" against ", listRefs(action.GetTerms().GetTargets()), "") +
		when(action.GetHeld(), " as a held action") +
		clause(" (", action.GetIntention(), ")") +
		clause(", spending ", amount(action.GetGritPaid(), "grit"), "") +
		clause(", boosted by ", action.GetBoost(), "") +
		tellHelp(action.GetHelpers(), action.GetFailedHelpers())
	if action.GetAutomatic() {
		return told + ": success, with no need to roll"
	}
	return told + tellRoll(action.GetRoll())
}

func tellAttack(who string, attack *gamev1.Attacked) string {
	return who + " attacks" + clause(" ", listRefs(attack.GetTargets()), "") + clause(" with ", attack.GetAbility(), "") +
		when(attack.GetOutOfTurn(), " out of turn") +
		when(attack.GetHeld(), " as a held action") +
		clause(", boosted by ", attack.GetBoost(), "") +
		tellHelp(attack.GetHelpers(), attack.GetFailedHelpers())
}

func tellHelp(helpers, failed []*gamev1.Ref) string {
	helped := without(helpers, func(helper *gamev1.Ref) bool { return indexID(failed, helper.GetId()) >= 0 })
	return clause(", helped by ", listRefs(helped), "") + clause(", after ", listRefs(failed), " failed to help")
}

func tellReward(who string, reward *gamev1.HelpRewarded) string {
	switch {
	case !reward.GetFailed():
		return who + "'s help pays off" + clause(", earning ", amount(reward.GetGrit(), "grit"), "")
	case reward.Grit == 0:
		return who + " failed to help, but the roll succeeds"
	default:
		return fmt.Sprintf("%s failed to help, but earns %d grit for trying", who, reward.Grit)
	}
}

func tellAttacker(blow *gamev1.Blow) string {
	return when(blow.GetAttacker() != nil, " against "+NameOf(blow.GetAttacker()))
}

func tellDefenceOwed(who string, owed *gamev1.DefenceOwed) string {
	terms, shifts := owed.GetTerms(), owed.GetShifts()
	return who + " must defend" + tellAttacker(owed.GetBlow()) +
		clause(", at difficulty ", dieName(terms.GetDifficulty()), "") +
		clause(" and ", count(max(shifts, -shifts), "shift"), either(shifts < 0, " harder", " easier")) +
		tellPosition(terms.GetPosition()) +
		clause("; at stake: ", tellStake(terms.GetStakes().GetOnFailure(), ""), clause(", raised by ", count(owed.GetBlow().GetEffectBonus(), "level"), ""))
}

// tellRoll is the end of a line such as ": complete success (7 on d10 against 2 on d6)".
func tellRoll(roll *gamev1.Roll) string {
	told := clause(": "+clause("", effectWords[roll.GetEffect()], " "), outcomeWords[roll.GetOutcome()], "")
	if len(roll.GetAbilityRolls()) == 0 {
		return told
	}
	faces := make([]string, len(roll.AbilityRolls))
	for i, face := range roll.AbilityRolls {
		faces[i] = number(face)
	}
	return told + " (" + strings.Join(faces, " and ") + clause(" on ", dieName(roll.AbilityDie), "") +
		" against " + number(roll.DifficultyRoll) + clause(" on ", dieName(roll.DifficultyDie), "") +
		tellPosition(roll.Position) + when(roll.Entered, ", entered by hand") + ")" +
		clause(", earning ", amount(roll.GritEarned, "grit"), "")
}
