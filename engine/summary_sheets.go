package engine

import (
	gamev1 "github.com/boonbane/boonbane/gen/boonbane/game/v1"
	"github.com/boonbane/boonbane/locale"
)

func (w writer) boost(who locale.Arg, invoked *gamev1.BoostInvoked) string {
	benefits := mapped(invoked.GetChoices(), func(choice *gamev1.BenefitChoice) string {
		return w.Format("boost.benefit", userText("benefit", choice.GetBenefit()), locale.Text("cost", w.cost(choice, invoked)))
	})
	return w.Format("event.boostInvoked", who, userText("boost", invoked.GetWaitingBoost().GetBoost()), locale.Flag("defence", invoked.GetDefence()),
		locale.Flag("conditionMet", invoked.GetConditionMet()), locale.Text("benefits", w.join("list.semicolon", benefits...)))
}

func (w writer) cost(choice *gamev1.BenefitChoice, invoked *gamev1.BoostInvoked) string {
	switch choice.GetCost() {
	case gamev1.Cost_COST_STRESS:
		return w.amount("amount.stress", 2)
	case gamev1.Cost_COST_DRAWBACK:
		return w.Format("cost.drawback", userText("drawback", choice.Drawback))
	case gamev1.Cost_COST_GRIT:
		return w.amount("amount.grit", 1)
	case gamev1.Cost_COST_RESOURCE:
		return w.Format("cost.resource", userText("resource", invoked.Resource))
	case gamev1.Cost_COST_DIFFICULTY:
		return w.Format("cost.difficulty")
	case gamev1.Cost_COST_COOLDOWN:
		if invoked.CooldownRounds != nil && invoked.GetCooldownRounds() == 0 {
			return w.Format("cost.cooldownForScene")
		}
		return w.Format("cost.cooldown", locale.Number("count", invoked.GetCooldownRounds()))
	case gamev1.Cost_COST_RUNUP:
		return w.Format("cost.runup")
	default:
		return ""
	}
}

func (w writer) harm(who locale.Arg, harmed *gamev1.Harmed) string {
	source := w.optional("source", harmed.GetSource())
	if harmed.GetFelled() > 0 {
		return w.Format("event.felled", source, locale.Number("count", harmed.Felled), who, locale.Number("standing", harmed.Standing))
	}
	harm := w.list(w.amount("amount.stress", harmed.GetStress()), w.severity(harmed.GetSeverity(), harmed.GetCondition()))
	return w.Format("event.harmed", who, locale.Text("harm", harm), source)
}

func (w writer) soak(who locale.Arg, soaked *gamev1.HarmSoaked) string {
	harm := w.amount("amount.stress", soaked.GetStress())
	if !blank(soaked.GetCondition()) {
		harm = w.list(harm, w.severity(1, soaked.Condition))
	}
	return w.Format("event.soaked", who, locale.Text("harm", harm), w.grit(soaked.GetGritPaid()), locale.Flag("spared", soaked.GetTraumaLifted()))
}

// gift leaves out a giver or a receiver that the reader cannot see.
func (w writer) gift(giver *gamev1.Ref, gift *gamev1.ResourceGiven) string {
	id := locale.ID("event.resourceGiven")
	if giver == nil {
		id = "event.resourceReceived"
	} else if gift.GetReceiver() == nil {
		id = "event.resourceGivenAway"
	}
	return w.Format(id, locale.Text("who", w.name(giver)), locale.Number("count", gift.GetUnits()),
		userText("resource", gift.GetResource()), locale.Text("receiver", w.name(gift.GetReceiver())))
}

func (w writer) rest(who locale.Arg, subject *gamev1.Ref, rested *gamev1.Rested) string {
	id, treatments := locale.ID("event.momentaryRest"), rested.GetTreatments()
	switch rested.GetKind() {
	case extendedRest:
		id = "event.extendedRest"
	case downtime:
		id = "event.downtime"
	default:
		treatments = nil // Its one treatment is the condition that it clears.
	}
	var treated []string
	for _, given := range treatments {
		provider := given.GetProvider()
		if provider.GetId() == subject.GetId() {
			provider = nil
		}
		treated = append(treated, w.Format("rest.treatment", locale.Number("count", given.GetSeverity()), userText("condition", given.GetCondition()),
			locale.Number("units", given.GetUnits()), userText("resource", given.GetResource()), w.optional("provider", provider)))
	}
	recovery := w.list(
		w.phrase("rest.shed", locale.Text("stress", w.amount("amount.stress", rested.GetStress()))),
		w.phrase("rest.treated", locale.Text("treatments", w.list(treated...))),
		w.phrase("rest.cleared", locale.Text("conditions", w.list(rested.GetClearedConditions()...))),
		w.phrase("rest.overcame", locale.Text("traumas", w.list(rested.GetTreatedTraumas()...))))
	return w.Format(id, who, locale.Text("hours", w.amount("amount.hours", rested.GetHours())), locale.Text("recovery", recovery),
		userText("projects", w.join("list.semicolon", rested.GetProjects()...)))
}
