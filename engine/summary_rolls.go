package engine

import (
	"cmp"

	gamev1 "github.com/boonbane/boonbane/gen/boonbane/game/v1"
	"github.com/boonbane/boonbane/locale"
)

func (w writer) call(who locale.Arg, called *gamev1.RollCalled) string {
	terms := called.GetTerms()
	stakes := w.list(
		w.phrase("stake.onSuccess", w.stake("harm", terms.GetStakes().GetOnSuccess())),
		w.phrase("stake.onFailure", w.stake("harm", terms.GetStakes().GetOnFailure())))
	return w.Format("event.rollCalled", who, locale.Flag("waitsForTurn", called.GetWaitsForTurn()), locale.Flag("outOfTurn", terms.GetOutOfTurn()),
		w.names("targets", terms.GetTargets()), w.die("difficulty", terms.GetDifficulty()), w.term("position", terms.GetPosition().String()),
		locale.Text("hindrances", w.list(terms.GetHinderingConditions()...)), locale.Text("stakes", stakes))
}

func (w writer) stake(arg string, stake *gamev1.Stake) locale.Arg {
	if stake == nil {
		return locale.Text(arg, "")
	}
	return locale.Text(arg, w.Format("stake.harm", userText("condition", stake.Condition)))
}

func (w writer) action(who locale.Arg, action *gamev1.ActionResolved) string {
	id := locale.ID("event.rolled")
	if action.GetAutomatic() {
		id = "event.acted"
	} else if action.GetDefence() != nil {
		id = "event.defended"
	}
	return w.Format(id, who, locale.Flag("reroll", action.GetReroll()), userText("ability", action.GetAbility()),
		locale.Flag("outOfTurn", action.GetTerms().GetOutOfTurn()), w.names("targets", action.GetTerms().GetTargets()),
		w.optional("attacker", action.GetDefence().GetAttacker()), locale.Flag("held", action.GetHeld()), userText("intention", action.GetIntention()),
		w.details(action.GetGritPaid(), action.GetBoost(), action.GetHelpers(), action.GetFailedHelpers()), w.roll(action.GetRoll()))
}

func (w writer) attack(who locale.Arg, attack *gamev1.Attacked) string {
	return w.Format("event.attacked", who, w.names("targets", attack.GetTargets()), userText("ability", attack.GetAbility()),
		locale.Flag("outOfTurn", attack.GetOutOfTurn()), locale.Flag("held", attack.GetHeld()),
		w.details(0, attack.GetBoost(), attack.GetHelpers(), attack.GetFailedHelpers()))
}

// details lists what went into an action or an attack. helpers includes those who failed.
func (w writer) details(gritPaid int32, boost string, helpers, failed []*gamev1.Ref) locale.Arg {
	helped := without(helpers, func(helper *gamev1.Ref) bool { return indexID(failed, helper.GetId()) >= 0 })
	return locale.Text("details", w.join("list.comma",
		w.phrase("detail.spent", w.grit(gritPaid)), w.phrase("detail.boosted", userText("boost", boost)),
		w.phrase("detail.helped", w.names("helpers", helped)), w.phrase("detail.notHelped", w.names("helpers", failed))))
}

func (w writer) defenceOwed(who locale.Arg, owed *gamev1.DefenceOwed) string {
	terms, shifts := owed.GetTerms(), owed.GetShifts()
	return w.Format("event.defenceOwed", who, w.optional("attacker", owed.GetBlow().GetAttacker()), w.die("difficulty", terms.GetDifficulty()),
		locale.Text("shifts", w.amount(either[locale.ID](shifts < 0, "amount.harder", "amount.easier"), max(shifts, -shifts))),
		w.term("position", terms.GetPosition().String()), w.stake("stakes", terms.GetStakes().GetOnFailure()),
		locale.Text("levels", w.amount("amount.levels", owed.GetBlow().GetEffectBonus())))
}

// roll words a result such as "complete success (7 on d10 against 2 on d6)".
func (w writer) roll(roll *gamev1.Roll) locale.Arg {
	plain := termID(roll.GetOutcome().String())
	outcome := cmp.Or(w.Format(plain+"."+locale.ID(roll.GetEffect().String())), w.Format(plain))
	if outcome == "" || len(roll.GetAbilityRolls()) == 0 {
		return locale.Text("roll", outcome)
	}
	dice := w.Format("roll.dice", locale.Text("faces", w.List(mapped(roll.AbilityRolls, number))), w.die("abilityDie", roll.AbilityDie),
		locale.Number("difficultyFace", roll.DifficultyRoll), w.die("difficultyDie", roll.DifficultyDie),
		w.term("position", roll.Position.String()), locale.Flag("entered", roll.Entered))
	return locale.Text("roll", w.Format("roll.result", locale.Text("outcome", outcome), locale.Text("dice", dice), w.grit(roll.GritEarned)))
}
