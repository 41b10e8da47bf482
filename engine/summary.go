package engine

import (
	"cmp"

	gamev1 "github.com/boonbane/boonbane/gen/boonbane/game/v1"
	"github.com/boonbane/boonbane/locale"
)

// Summarize writes one line about an event in English, fit for a chat log. It reads nothing
// but the event, and leaves out whatever has been cleared from it.
func Summarize(event *gamev1.Event) string { return SummarizeIn(locale.English(), event) }

// SummarizeIn is [Summarize] in another language. An undo's summary quotes its UndoneSummary as it is.
func SummarizeIn(language *locale.Language, event *gamev1.Event) string {
	w := writer{language}
	if said := event.GetNarrated(); said != nil {
		return w.speech(event.Subject, said)
	}
	who := locale.Text("who", w.name(event.GetSubject()))
	told := w.ofSubject(who, event)
	if told == "" {
		told = w.ofTable(event)
	}
	altered := w.alterations(event)
	if len(altered) == 0 {
		return w.sentence(told)
	}
	switch things := event.GetAlterations().GetThings(); event.GetDetail().(type) {
	case *gamev1.Event_CharacterEdited, *gamev1.Event_SceneEdited, *gamev1.Event_SessionEdited:
		return w.sentences(altered...)
	case *gamev1.Event_BoostInvoked:
		return w.sentence(told) // The sentence already lists the costs.
	case *gamev1.Event_ActionResolved:
		return w.sentences(w.Format("event.ownRollTakenBack", who), w.sentences(altered...), told)
	case *gamev1.Event_SceneEnded:
		if things[0].GetOf() == nil { // Players are not told the names of what is hidden.
			return w.sentences(told, w.Format(either[locale.ID](len(things) == 1, "event.adversaryHidden", "event.adversariesHidden")))
		}
	}
	return w.sentences(told, w.sentences(altered...))
}

func (w writer) ofSubject(who locale.Arg, event *gamev1.Event) string {
	switch detail := event.GetDetail().(type) {
	case *gamev1.Event_RollCalled:
		return w.call(who, detail.RollCalled)
	case *gamev1.Event_CallEnded:
		return w.Format(either[locale.ID](detail.CallEnded.GetWithdrawn(), "event.callWithdrawn", "event.callLapsed"), who)
	case *gamev1.Event_ActionResolved:
		return w.action(who, detail.ActionResolved)
	case *gamev1.Event_Attacked:
		return w.attack(who, detail.Attacked)
	case *gamev1.Event_DefenceOwed:
		return w.defenceOwed(who, detail.DefenceOwed)
	case *gamev1.Event_DefenceEnded:
		return w.Format(either[locale.ID](detail.DefenceEnded.GetWithdrawn(), "event.attackWithdrawn", "event.defenceLapsed"), who)
	case *gamev1.Event_QuickActionResolved:
		quick := detail.QuickActionResolved
		return w.Format("event.quickRoll", who, locale.Flag("secret", quick.GetSecret()), userText("ability", quick.GetAbility()), w.roll(quick.GetRoll()))
	case *gamev1.Event_ActionAssisted:
		assist := detail.ActionAssisted
		return w.Format("event.assisted", who, w.optional("actor", assist.GetActor()), locale.Flag("defence", assist.GetDefence()),
			userText("ability", assist.GetAbility()), w.roll(assist.GetRoll()))
	case *gamev1.Event_ActionHeld:
		return w.Format("event.actionHeld", who, userText("intention", detail.ActionHeld.GetIntention()), userText("trigger", detail.ActionHeld.GetTrigger()))
	case *gamev1.Event_HeldActionExpired:
		return w.Format("event.heldActionExpired", who)
	case *gamev1.Event_BoostInvoked:
		return w.boost(who, detail.BoostInvoked)
	case *gamev1.Event_BoostReady:
		return w.Format("event.boostReady", who, userText("boost", detail.BoostReady.GetBoost()))
	case *gamev1.Event_BoostEnded:
		return w.Format(cmp.Or(boostEndMessages[detail.BoostEnded.GetCause()], "event.boostLapsed"), who, userText("boost", detail.BoostEnded.GetBoost()))
	case *gamev1.Event_Harmed:
		return w.harm(who, detail.Harmed)
	case *gamev1.Event_TraumaGained:
		return w.Format("event.traumaGained", who, userText("trauma", detail.TraumaGained.GetTrauma()))
	case *gamev1.Event_HarmSoaked:
		return w.soak(who, detail.HarmSoaked)
	case *gamev1.Event_TakenOut:
		return w.Format(either[locale.ID](detail.TakenOut.GetConceded(), "event.conceded", "event.takenOut"), who)
	case *gamev1.Event_Returned:
		return w.Format(either[locale.ID](detail.Returned.GetBroughtBack(), "event.broughtBack", "event.returned"), who, locale.Flag("stillOut", detail.Returned.GetStillOut()))
	case *gamev1.Event_HelpRewarded:
		return w.Format(either[locale.ID](detail.HelpRewarded.GetFailed(), "event.helpFailed", "event.helpPaidOff"), who, w.grit(detail.HelpRewarded.GetGrit()))
	case *gamev1.Event_GritAwarded:
		award := detail.GritAwarded
		return w.Format(either[locale.ID](award.GetReason() == gamev1.GritReason_GRIT_REASON_BACKSTORY, "event.gritForHook", "event.gritForInspiration"),
			who, w.grit(award.GetGrit()), w.optional("owner", award.GetHookOwner()), userText("hook", award.GetHook()))
	case *gamev1.Event_Rested:
		return w.rest(who, event.GetSubject(), detail.Rested)
	case *gamev1.Event_IntentionDeclared:
		return w.Format("event.intentionDeclared", who, userText("intention", detail.IntentionDeclared.GetIntention()))
	case *gamev1.Event_ActivityTaken:
		taken := detail.ActivityTaken
		return w.Format(cmp.Or(activityMessages[taken.GetActivity()], "event.activityTaken"), who, userText("description", taken.GetDescription()))
	case *gamev1.Event_TurnBegan:
		return w.Format("event.turnBegan", who)
	case *gamev1.Event_TurnSkipped:
		return w.Format(either[locale.ID](detail.TurnSkipped.GetForfeited(), "event.turnForfeited", "event.turnMissed"), who)
	case *gamev1.Event_CounterMoved:
		moved := detail.CounterMoved
		return w.Format(counterMessages[cmp.Compare(moved.GetAmount(), 0)], who, locale.Number("filled", moved.GetFilled()), locale.Number("size", moved.GetSize()))
	case *gamev1.Event_ObstacleOvercome:
		return w.Format("event.overcome", who)
	case *gamev1.Event_MilestoneAwarded:
		return w.Format("event.milestoneAwarded", who, w.term("kind", detail.MilestoneAwarded.GetKind().String()))
	case *gamev1.Event_MilestoneSpent:
		return w.Format("event.milestoneSpent", who, w.term("kind", detail.MilestoneSpent.GetKind().String()))
	case *gamev1.Event_ResourceUsed:
		used := detail.ResourceUsed
		return w.Format("event.resourceUsed", who, locale.Number("count", used.GetUnits()), userText("resource", used.GetResource()), locale.Number("left", used.GetLeft()))
	case *gamev1.Event_ResourceGiven:
		return w.gift(event.GetSubject(), detail.ResourceGiven)
	case *gamev1.Event_CharacterCreated:
		return w.Format("event.characterCreated", who)
	case *gamev1.Event_CharacterEdited:
		return w.edit("edit.sheet", "edit.sheetSaved", event, detail.CharacterEdited.GetFields())
	case *gamev1.Event_CharacterDeleted:
		return w.Format("event.characterDeleted", who)
	default:
		return ""
	}
}

var (
	boostEndMessages = map[gamev1.BoostEnd]locale.ID{
		gamev1.BoostEnd_BOOST_END_CANCELLED:   "event.boostCancelled",
		gamev1.BoostEnd_BOOST_END_INTERRUPTED: "event.boostInterrupted",
	}
	activityMessages = map[gamev1.Activity]locale.ID{
		gamev1.Activity_ACTIVITY_MOVEMENT: "event.moved",
		gamev1.Activity_ACTIVITY_OBJECT:   "event.usedObject",
		gamev1.Activity_ACTIVITY_SOCIAL:   "event.spoke",
	}
	// counterMessages is keyed by the sign of the amount.
	counterMessages = map[int]locale.ID{-1: "event.counterFell", 0: "event.counterStayed", 1: "event.counterRose"}
)

func (w writer) ofTable(event *gamev1.Event) string {
	switch detail := event.GetDetail().(type) {
	case *gamev1.Event_PhaseBegan:
		return w.Format("event.phaseBegan", locale.Number("round", detail.PhaseBegan.GetRound()), w.term("phase", detail.PhaseBegan.GetPhase().String()))
	case *gamev1.Event_TurnsBegan:
		return w.Format("event.turnsBegan", w.names("order", detail.TurnsBegan.GetOrder()))
	case *gamev1.Event_TurnsEnded:
		return w.Format("event.turnsEnded")
	case *gamev1.Event_ChanceRolled:
		chance := detail.ChanceRolled
		return w.Format("event.chanceRolled", locale.Number("roll", chance.GetRoll()), locale.Number("percent", chance.GetChancePercent()), userText("text", chance.GetText()))
	case *gamev1.Event_WorldEventFired:
		text, arrivals := cmp.Or(oneLine(detail.WorldEventFired.GetText()), w.Format("event.worldEventFired")), detail.WorldEventFired.GetArrivals()
		if len(arrivals) == 0 {
			return text
		}
		return w.sentences(text, w.Format("event.arrived", locale.Number("count", len(arrivals)), w.names("arrivals", arrivals)))
	case *gamev1.Event_SceneStarted:
		started := detail.SceneStarted
		return w.Format(either[locale.ID](started.GetConflict(), "event.conflictStarted", "event.sceneStarted"), userText("name", started.GetName()))
	case *gamev1.Event_SceneEnded:
		return w.Format("event.sceneEnded", userText("name", detail.SceneEnded.GetName()))
	case *gamev1.Event_SceneEdited:
		return w.edit("edit.scene", "edit.sceneSaved", event, detail.SceneEdited.GetFields())
	case *gamev1.Event_PreparedCreated:
		return w.Format("event.preparedCreated", userText("name", detail.PreparedCreated.GetName()))
	case *gamev1.Event_PreparedEdited:
		return w.Format("event.preparedEdited", userText("name", detail.PreparedEdited.GetName()))
	case *gamev1.Event_PreparedDeleted:
		return w.Format("event.preparedDeleted", userText("name", detail.PreparedDeleted.GetName()))
	case *gamev1.Event_PreparedUsed:
		return w.Format("event.preparedUsed", userText("name", detail.PreparedUsed.GetName()))
	case *gamev1.Event_SessionCreated:
		return w.Format("event.sessionCreated", userText("name", detail.SessionCreated.GetName()))
	case *gamev1.Event_SessionEdited:
		return w.edit("edit.settings", "edit.settingsSaved", event, detail.SessionEdited.GetFields())
	case *gamev1.Event_SessionImported:
		return w.Format("event.sessionImported")
	case *gamev1.Event_Undone:
		return w.undo(event, detail.Undone)
	case *gamev1.Event_RollTakenBack:
		return w.Format("event.rollTakenBack")
	case *gamev1.Event_DiceRevealed:
		return w.Format("event.diceRevealed")
	default:
		return w.Format("event.unknown")
	}
}
