package engine

import (
	"cmp"
	"fmt"
	"strings"

	gamev1 "github.com/boonbane/boonbane/gen/boonbane/game/v1"
)

// Summarize writes one line about an event, fit for a chat log. It reads nothing
// but the event, and leaves out whatever has been cleared from it.
func Summarize(event *gamev1.Event) string {
	if event.GetNarrated() != nil {
		return tellSpeech(event.Subject, event.GetNarrated())
	}
	told := cmp.Or(tellOfSubject(NameOf(event.GetSubject()), event), tellOfTable(event), "Something happens")
	things, altered := event.GetAlterations().GetThings(), tellAlterations(event)
	if len(altered) == 0 {
		return sentence(told)
	}
	switch event.GetDetail().(type) {
	case *gamev1.Event_CharacterEdited, *gamev1.Event_SceneEdited, *gamev1.Event_SessionEdited:
		return sentences(altered...)
	case *gamev1.Event_BoostInvoked:
		return sentence(told) // The sentence already lists the costs.
	case *gamev1.Event_ActionResolved:
		return sentences(NameOf(event.Subject)+"'s roll is taken back", sentences(altered...), told)
	case *gamev1.Event_SceneEnded:
		if things[0].GetOf() == nil { // Players are not told the names of what is hidden.
			return sentences(told, either(len(things) == 1, "The adversary passes", "The adversaries pass")+" out of sight")
		}
	}
	return sentences(told, sentences(altered...))
}

func tellOfSubject(who string, event *gamev1.Event) string {
	switch detail := event.GetDetail().(type) {
	case *gamev1.Event_RollCalled:
		return "The director calls for a roll by " + who + when(detail.RollCalled.GetWaitsForTurn(), " on their turn") + tellTerms(detail.RollCalled.GetTerms())
	case *gamev1.Event_CallEnded:
		return "The call for a roll by " + who + either(detail.CallEnded.GetWithdrawn(), " is withdrawn", " lapses unanswered")
	case *gamev1.Event_ActionResolved:
		return tellAction(who, detail.ActionResolved)
	case *gamev1.Event_Attacked:
		return tellAttack(who, detail.Attacked)
	case *gamev1.Event_DefenceOwed:
		return tellDefenceOwed(who, detail.DefenceOwed)
	case *gamev1.Event_DefenceEnded:
		return either(detail.DefenceEnded.GetWithdrawn(), "The director withdraws the attack on "+who, who+" no longer has to defend")
	case *gamev1.Event_QuickActionResolved:
		quick := detail.QuickActionResolved
		return who + either(quick.GetSecret(), " makes a secret roll", " makes a quick roll") + clause(" with ", quick.GetAbility(), "") + tellRoll(quick.GetRoll())
	case *gamev1.Event_ActionAssisted:
		assist := detail.ActionAssisted
		return who + " tries to help" + when(assist.GetActor() != nil, " "+NameOf(assist.GetActor())) + when(assist.GetDefence(), " defend") +
			clause(" with ", assist.GetAbility(), "") + tellRoll(assist.GetRoll())
	case *gamev1.Event_ActionHeld:
		held := detail.ActionHeld
		return who + " holds an action" + clause(" (", held.GetIntention(), ")") + clause(" for this trigger: ", held.GetTrigger(), "")
	case *gamev1.Event_HeldActionExpired:
		return who + "'s held action goes unused"
	case *gamev1.Event_BoostInvoked:
		return tellBoost(who, detail.BoostInvoked)
	case *gamev1.Event_BoostReady:
		return who + "'s " + boostName(detail.BoostReady.GetBoost()) + " is ready"
	case *gamev1.Event_BoostEnded:
		return tellBoostEnd(who, detail.BoostEnded)
	case *gamev1.Event_Harmed:
		return tellHarm(who, detail.Harmed)
	case *gamev1.Event_TraumaGained:
		return who + " is left with a trauma" + clause(": ", detail.TraumaGained.GetTrauma(), "")
	case *gamev1.Event_HarmSoaked:
		soaked := detail.HarmSoaked
		return who + " soaks " + cmp.Or(listOf([]string{amount(soaked.GetStress(), "stress"), clause("1 severity of ", soaked.GetCondition(), "")}), "some harm") +
			clause(" for ", amount(soaked.GetGritPaid(), "grit"), "") + when(soaked.GetTraumaLifted(), ", and is spared the trauma")
	case *gamev1.Event_TakenOut:
		return who + cmp.Or(when(detail.TakenOut.GetConceded(), " concedes"), " is taken out")
	case *gamev1.Event_Returned:
		return who + cmp.Or(when(detail.Returned.GetBroughtBack(), " is brought back"), " is back in the action") +
			when(detail.Returned.GetStillOut(), ", but is still taken out by stress")
	case *gamev1.Event_HelpRewarded:
		return tellReward(who, detail.HelpRewarded)
	case *gamev1.Event_GritAwarded:
		return tellAward(who, detail.GritAwarded)
	case *gamev1.Event_Rested:
		return tellRest(who, event.GetSubject(), detail.Rested)
	case *gamev1.Event_IntentionDeclared:
		return who + cmp.Or(clause(" intends: ", detail.IntentionDeclared.GetIntention(), ""), " has no stated intention")
	case *gamev1.Event_ActivityTaken:
		taken := detail.ActivityTaken
		return who + cmp.Or(activityWords[taken.GetActivity()], " takes an activity") + clause(": ", taken.GetDescription(), "")
	case *gamev1.Event_TurnBegan:
		return "It is " + who + "'s turn"
	case *gamev1.Event_TurnSkipped:
		return who + cmp.Or(when(detail.TurnSkipped.GetForfeited(), " gave up this turn to help"), " is taken out and misses a turn")
	case *gamev1.Event_CounterMoved:
		return tellCounter(who, detail.CounterMoved)
	case *gamev1.Event_ObstacleOvercome:
		return who + " is overcome"
	case *gamev1.Event_MilestoneAwarded:
		return who + " reaches a " + clause("", milestoneWords[detail.MilestoneAwarded.GetKind()], " ") + "milestone"
	case *gamev1.Event_MilestoneSpent:
		return who + " spends a " + clause("", milestoneWords[detail.MilestoneSpent.GetKind()], " ") + "milestone"
	case *gamev1.Event_ResourceUsed:
		used := detail.ResourceUsed
		return fmt.Sprintf("%s uses %d %s, leaving %d", who, used.GetUnits(), resourceName(used.GetResource()), used.GetLeft())
	case *gamev1.Event_ResourceGiven:
		return tellGift(event.GetSubject(), detail.ResourceGiven)
	case *gamev1.Event_CharacterCreated:
		return who + " joins the game"
	case *gamev1.Event_CharacterEdited:
		return tellEdit(who+"'s sheet is", event, detail.CharacterEdited.GetFields())
	case *gamev1.Event_CharacterDeleted:
		return who + " leaves the game"
	default:
		return ""
	}
}

func tellOfTable(event *gamev1.Event) string {
	switch detail := event.GetDetail().(type) {
	case *gamev1.Event_PhaseBegan:
		return "Round " + number(detail.PhaseBegan.GetRound()) + clause(": ", phaseWords[detail.PhaseBegan.GetPhase()], "")
	case *gamev1.Event_TurnsBegan:
		return "Turns begin" + clause(", in the order ", listRefs(detail.TurnsBegan.GetOrder()), "")
	case *gamev1.Event_TurnsEnded:
		return "Turns end, and play is free"
	case *gamev1.Event_ChanceRolled:
		chance := detail.ChanceRolled
		return "A d100 shows " + number(chance.GetRoll()) + " against the " + number(chance.GetChancePercent()) +
			"% chance of a world event" + clause(": ", chance.GetText(), "")
	case *gamev1.Event_WorldEventFired:
		fired := detail.WorldEventFired
		return sentence(cmp.Or(oneLine(fired.GetText()), "The situation changes")) + clause(" Enter ", listRefs(fired.GetArrivals()), "")
	case *gamev1.Event_SceneStarted:
		started := detail.SceneStarted
		return cmp.Or(when(started.GetConflict(), "A conflict"), "A new scene") + " begins" + clause(": ", started.GetName(), "")
	case *gamev1.Event_SceneEnded:
		return "The scene ends" + clause(": ", detail.SceneEnded.GetName(), "")
	case *gamev1.Event_SceneEdited:
		return tellEdit("The scene is", event, detail.SceneEdited.GetFields())
	case *gamev1.Event_PreparedCreated:
		return "The director prepares " + preparedName(detail.PreparedCreated)
	case *gamev1.Event_PreparedEdited:
		return "The director revises " + preparedName(detail.PreparedEdited)
	case *gamev1.Event_PreparedDeleted:
		return "The director discards " + preparedName(detail.PreparedDeleted)
	case *gamev1.Event_PreparedUsed:
		return fmt.Sprintf("The director brings %s into play", preparedName(detail.PreparedUsed))
	case *gamev1.Event_SessionCreated:
		return "The session begins" + clause(": ", detail.SessionCreated.GetName(), "")
	case *gamev1.Event_SessionEdited:
		return tellEdit("The session's settings are", event, detail.SessionEdited.GetFields())
	case *gamev1.Event_SessionImported:
		return "The session is imported, and commits to a new dice secret"
	case *gamev1.Event_Undone:
		if event.Alterations == nil { // The event was stored before alterations existed.
			return "Revision " + number(detail.Undone.GetRevision()) + " is taken back" + clause(": ", detail.Undone.GetUndoneSummary(), "")
		}
		return tellUndone(detail.Undone)
	case *gamev1.Event_RollTakenBack:
		return "A roll is taken back, to be made again"
	case *gamev1.Event_DiceRevealed:
		return "The dice secret is revealed, so anyone can check the rolls that came from it"
	default:
		return ""
	}
}

// tellEdit summarises an edit that has no alterations.
func tellEdit(itIs string, event *gamev1.Event, fields []string) string {
	if event.Alterations == nil { // The event was stored before alterations existed.
		return itIs + " saved" + clause(", with changes to ", fieldWords(fields...), "")
	}
	return itIs + either(event.Quiet, " unchanged", " rearranged")
}

func preparedName(entry *gamev1.PreparedRef) string {
	return cmp.Or(oneLine(entry.GetName()), "an unnamed entry")
}

func boostName(name string) string { return cmp.Or(oneLine(name), "boost") }

func tellBoost(who string, invoked *gamev1.BoostInvoked) string {
	var benefits []string
	for _, choice := range invoked.GetChoices() {
		benefits = append(benefits, oneLine(choice.GetBenefit())+clause(" for ", tellCost(choice, invoked), ""))
	}
	return who + " invokes " + cmp.Or(oneLine(invoked.GetWaitingBoost().GetBoost()), "a boost") +
		when(invoked.GetDefence(), " to defend") +
		when(invoked.GetConditionMet(), ", whose condition is met") +
		clause(": ", strings.Join(benefits, "; "), "")
}

func tellCost(choice *gamev1.BenefitChoice, invoked *gamev1.BoostInvoked) string {
	switch choice.GetCost() {
	case gamev1.Cost_COST_STRESS:
		return "2 stress"
	case gamev1.Cost_COST_DRAWBACK:
		return "1 stress and 1 severity of " + cmp.Or(oneLine(choice.Drawback), "a drawback")
	case gamev1.Cost_COST_GRIT:
		return "1 grit"
	case gamev1.Cost_COST_RESOURCE:
		return "1 " + cmp.Or(oneLine(invoked.Resource), "unit of a resource")
	case gamev1.Cost_COST_DIFFICULTY:
		return "a roll that is 1 shift harder"
	case gamev1.Cost_COST_COOLDOWN:
		return "a cooldown" + when(invoked.CooldownRounds != nil, " of "+cmp.Or(count(invoked.GetCooldownRounds(), "round"), "the rest of the scene"))
	case gamev1.Cost_COST_RUNUP:
		return "1 turn of runup"
	default:
		return ""
	}
}

func tellBoostEnd(who string, ended *gamev1.BoostEnded) string {
	boost := who + "'s " + boostName(ended.GetBoost())
	switch ended.GetCause() {
	case gamev1.BoostEnd_BOOST_END_CANCELLED:
		return boost + " is cancelled"
	case gamev1.BoostEnd_BOOST_END_INTERRUPTED:
		return "Harm breaks the runup to " + boost
	default:
		return boost + " lapses unused"
	}
}

func tellHarm(who string, harmed *gamev1.Harmed) string {
	if harmed.GetFelled() > 0 {
		return tellFelled(who, harmed)
	}
	source := when(harmed.GetSource() != nil, NameOf(harmed.GetSource()))
	severity := clause("", amount(harmed.GetSeverity(), "severity"), clause(" of ", harmed.GetCondition(), ""))
	if added := listOf([]string{amount(harmed.GetStress(), "stress"), severity}); added != "" {
		return who + " takes " + added + clause(" from ", source, "")
	}
	return who + " is harmed" + clause(" by ", source, "")
}

func tellFelled(mob string, harmed *gamev1.Harmed) string {
	if harmed.Source == nil {
		return fmt.Sprintf("Harm fells %d of %s, leaving %d standing", harmed.Felled, mob, harmed.Standing)
	}
	return fmt.Sprintf("%s fells %d of %s, leaving %d standing", NameOf(harmed.Source), harmed.Felled, mob, harmed.Standing)
}

// tellGift leaves out a giver or a receiver that the reader cannot see.
func tellGift(giver *gamev1.Ref, gift *gamev1.ResourceGiven) string {
	switch units, resource := gift.GetUnits(), resourceName(gift.GetResource()); {
	case giver == nil:
		return fmt.Sprintf("%s receives %d %s", NameOf(gift.GetReceiver()), units, resource)
	case gift.GetReceiver() == nil:
		return fmt.Sprintf("%s gives away %d %s", NameOf(giver), units, resource)
	default:
		return fmt.Sprintf("%s gives %d %s to %s", NameOf(giver), units, resource, NameOf(gift.Receiver))
	}
}

func resourceName(name string) string { return cmp.Or(oneLine(name), "of a resource") }

func tellAward(who string, award *gamev1.GritAwarded) string {
	told := who + cmp.Or(clause(" earns ", amount(award.GetGrit(), "grit"), ""), " gets the director's nod")
	if award.GetReason() != gamev1.GritReason_GRIT_REASON_BACKSTORY {
		return told + " for inspiration"
	}
	return told + " for a hook" + when(award.HookOwner != nil, " in "+NameOf(award.HookOwner)+"'s story") + clause(": ", award.Hook, "")
}

func tellRest(who string, subject *gamev1.Ref, rested *gamev1.Rested) string {
	told := who + " takes a momentary rest"
	switch rested.GetKind() {
	case extendedRest:
		told = who + " rests" + clause(" for ", count(rested.Hours, "hour"), "")
	case downtime:
		told = who + " takes downtime"
	}
	var treated []string
	for _, given := range rested.GetTreatments() {
		provider := given.GetProvider()
		from := when(provider != nil && provider.Id != subject.GetId(), "from "+NameOf(provider))
		treated = append(treated, clause("", amount(given.GetSeverity(), "severity of"), " ")+oneLine(given.GetCondition())+
			clause(" (", amount(given.GetUnits(), "")+given.GetResource()+" "+from, ")"))
	}
	if rested.GetKind() == momentaryRest {
		treated = nil // its one treatment is the condition that it clears
	}
	return told + clause(", ", listOf([]string{
		clause("shedding ", amount(rested.GetStress(), "stress"), ""),
		clause("treating ", listOf(treated), ""),
		clause("clearing ", listOf(rested.GetClearedConditions()), ""),
		clause("overcoming the trauma of ", listOf(rested.GetTreatedTraumas()), ""),
	}), "") + clause("; projects: ", strings.Join(rested.GetProjects(), "; "), "")
}

func tellCounter(name string, moved *gamev1.CounterMoved) string {
	verb := "stays at "
	switch {
	case moved.GetAmount() > 0:
		verb = "rises to "
	case moved.GetAmount() < 0:
		verb = "falls to "
	}
	return name + ": the counter " + verb + number(moved.GetFilled()) + " of " + number(moved.GetSize())
}
