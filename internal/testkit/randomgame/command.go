package randomgame

import (
	"cmp"
	"slices"

	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/reflect/protoreflect"

	gamev1 "github.com/boonbane/boonbane/gen/boonbane/game/v1"
	"github.com/boonbane/boonbane/internal/verbs"
)

// A turn generates one command for the session in its current state.
type turn struct {
	*Generator
	session *gamev1.Session
}

// A maker generates the bodies of one verb. Its weight is its relative frequency.
type maker struct {
	name   string
	weight int
	body   func(turn) proto.Message
}

// makers has every verb that the engine plays. One with no entry here gets its samples.
var makers = withSamples([]maker{
	{"resolveAction", 22, turn.resolveAction},
	{"advanceRound", 14, turn.advanceRound},
	{"invokeBoost", 9, turn.invokeBoost},
	{"rerollAction", 7, turn.rerollAction},
	{"assistAction", 6, turn.assistAction},
	{"soakHarm", 5, turn.soakHarm},
	{"applyRest", 5, turn.applyRest},
	{"callForRoll", 4, turn.callForRoll},
	{"applyHarm", 3, turn.applyHarm},
	{"awardGrit", 4, turn.awardGrit},
	{"holdAction", 3, turn.holdAction},
	{"resolveQuickAction", 1, turn.resolveQuickAction},
	{"takeActivity", 2, turn.takeActivity},
	{"declareIntention", 1, turn.declareIntention},
	{"cancelBoost", 1, func(t turn) proto.Message { return &gamev1.CancelBoost{CharacterId: t.likely(boosted).Id} }},
	{"bringBack", 3, func(t turn) proto.Message { return &gamev1.BringBack{CharacterId: t.likely(takenOut).Id} }},
	{"tickCounter", 1, turn.tickCounter},
	{"fireEvent", 1, turn.fireEvent},
	{"attack", 7, turn.attack},
	{"defend", 2, turn.defend},
	{"cancelCall", 1, turn.cancelCall},
	{"narrate", 1, turn.narrate},
	{"beginTurns", 1, func(t turn) proto.Message {
		return &gamev1.BeginTurns{TurnOrder: some(t.Generator, 80, idsOf(t.session.Characters)), Conflict: pick(t.Generator, nil, new(true), new(false))}
	}},
	{"endTurn", 2, turn.endTurn},
	{"reveal", 1, turn.reveal},
	{"hide", 1, turn.hide},
	{"overcome", 1, turn.overcome},
	{"awardMilestone", 1, turn.awardMilestone},
	{"spendMilestone", 3, turn.spendMilestone},
	{"useResource", 1, turn.useResource},
	{"giveResource", 3, turn.giveResource},
	{"endScene", 1, func(t turn) proto.Message { return &gamev1.EndScene{DismissAdversaries: t.percent(30)} }},
	{"startScene", 2, func(t turn) proto.Message { return t.scene(t.session.Characters) }},
	{"updateSession", 1, turn.updateSession},
	{"updateCharacter", 4, turn.updateCharacter},
	{"updateScene", 3, turn.updateScene},
	{"createCharacter", 1, func(t turn) proto.Message { return t.character(pick(t.Generator, player, villain, minion)) }},
	{"deleteCharacter", 1, turn.deleteCharacter},
	{"createPrepared", 1, turn.createPrepared},
	{"updatePrepared", 1, turn.updatePrepared},
	{"deletePrepared", 1, turn.deletePrepared},
	{"usePrepared", 1, turn.usePrepared},
})

func withSamples(makers []maker) []maker {
	for _, verb := range verbs.All {
		if !verb.Traits.GetNeedsLog() && verb.Name != "batch" && !slices.ContainsFunc(makers, func(m maker) bool { return m.name == verb.Name }) {
			makers = append(makers, maker{verb.Name, 1, func(t turn) proto.Message { return pick(t.Generator, verb.Samples(t.anyone().Id)...) }})
		}
	}
	return makers
}

// Command makes up a command or an edit for a session as it now is. It shares
// nothing with the session.
func (g *Generator) Command(session *gamev1.Session) *gamev1.Command {
	if g.options.Undo && g.percent(4) {
		return &gamev1.Command{Verb: &gamev1.Command_Undo{Undo: &gamev1.Undo{}}}
	}
	if g.percent(5) {
		return g.batch(session)
	}
	return g.single(session)
}

// batch chooses each command for the session as it is before any of them.
func (g *Generator) batch(session *gamev1.Session) *gamev1.Command {
	batch := &gamev1.Batch{}
	for rolls := false; !rolls && len(batch.Commands) < 3; {
		command := g.single(session)
		verb, _ := verbs.Of(command)
		batch.Commands, rolls = append(batch.Commands, command), verb.Traits.GetRolls()
	}
	return &gamev1.Command{Verb: &gamev1.Command_Batch{Batch: batch}}
}

func (g *Generator) single(session *gamev1.Session) *gamev1.Command {
	// Play cannot move on while a defence is owed, so one is soon made.
	if slices.ContainsFunc(session.Characters, defending) && g.percent(35) {
		return (&gamev1.Command{Verb: &gamev1.Command_Defend{Defend: turn{g, session}.defend().(*gamev1.Defend)}}).CloneVT()
	}
	total := 0
	for _, m := range makers {
		total += m.weight
	}
	i := 0
	for n := g.random.IntN(total); n >= makers[i].weight; i++ {
		n -= makers[i].weight
	}
	command := &gamev1.Command{}
	field := command.ProtoReflect().Descriptor().Fields().ByJSONName(makers[i].name)
	command.ProtoReflect().Set(field, protoreflect.ValueOfMessage(makers[i].body(turn{g, session}).ProtoReflect()))
	return command.CloneVT()
}

func boosted(c *gamev1.Character) bool  { return c.GetPlay().GetWaitingBoost() != nil }
func takenOut(c *gamev1.Character) bool { return c.TakenOut }

func (t turn) anyone() *gamev1.Character {
	return cmp.Or(pick(t.Generator, t.session.Characters...), &gamev1.Character{Id: "nobody"})
}

// likely returns a character for which fits is true nine times in ten, if there is one, and
// otherwise any character.
func (t turn) likely(fits func(*gamev1.Character) bool) *gamev1.Character {
	if fitting := where(t.session.Characters, fits); len(fitting) > 0 && t.percent(90) {
		return pick(t.Generator, fitting...)
	}
	return t.anyone()
}

func (t turn) mayAct(c *gamev1.Character) bool {
	return !c.TakenOut && (t.session.Scene.FreePlay || t.session.Scene.ActiveCharacterId == c.Id && !c.GetPlay().GetActionUsed())
}

func (t turn) hasAction(c *gamev1.Character) bool {
	return t.mayAct(c) || c.GetPlay().GetHeldAction() != nil
}

// words returns text for a character to say. It contains the secret if the character is secret.
func (t turn) words(c *gamev1.Character) string { return t.unique("Words", t.isSecret(c.Id)) }

func (t turn) narration() string { return pick(t.Generator, "", "", t.unique("Narration", false)) }

// ability returns either the name of one of the character's abilities or a die.
func (t turn) ability(c *gamev1.Character) (string, gamev1.Die) {
	skillSet := pick(t.Generator, c.SkillSets...)
	if skillSet == nil || t.percent(15) {
		return "", t.die()
	}
	return pick(t.Generator, slices.Concat([]string{skillSet.Name}, skillSet.SignatureSkills[:min(1, len(skillSet.SignatureSkills))], namesOf(skillSet.Specializations))...), 0
}

// dice returns nil to have the server roll, or else entered faces that are nearly always valid.
func (t turn) dice(count int) *gamev1.EnteredDice {
	if !t.options.EnteredDice && t.percent(70) {
		return nil
	}
	face := func() int32 { return t.between(1, pick[int32](t.Generator, 4, 4, 4, 4, 8)) }
	dice := &gamev1.EnteredDice{Difficulty: face()}
	for range count {
		dice.Ability = append(dice.Ability, face())
	}
	return dice
}

// terms returns the terms of a roll, for either a CallForRoll or a ResolveAction.
func (t turn) terms(c *gamev1.Character) *gamev1.CallForRoll {
	terms := &gamev1.CallForRoll{
		CharacterId:         c.Id,
		Difficulty:          t.die(),
		Position:            gamev1.Position(pick[int32](t.Generator, 0, 0, 1, 2, 3)),
		HinderingConditions: some(t.Generator, 20, namesOf(c.Conditions)),
		OutOfTurn:           !t.hasAction(c) && t.percent(80) || t.percent(10),
		Stakes:              &gamev1.Stakes{},
	}
	others := some(t.Generator, 100, where(t.session.Characters, func(other *gamev1.Character) bool { return other != c }))
	most := pick(t.Generator, 0, 1, 1, 1)
	if len(c.GetPlay().GetWaitingBoost().GetNarrativeBenefits()) > 0 || c.Members > 0 || t.percent(3) {
		most = 3
	}
	terms.TargetIds = idsOf(others[:min(most, len(others))])
	stake := func() *gamev1.Stake {
		return pick(t.Generator, nil, &gamev1.Stake{}, &gamev1.Stake{Condition: pick(t.Generator, conditionNames...)})
	}
	terms.Stakes.OnFailure = stake()
	if len(terms.TargetIds) > 0 {
		terms.Stakes.OnSuccess = stake()
	} else if obstacle := pick(t.Generator, t.session.Scene.Obstacles...); obstacle != nil {
		terms.TargetIds = []string{obstacle.Id}
	}
	if len(terms.TargetIds) > 0 && t.percent(30) {
		terms.Difficulty = 0
	}
	return terms
}

func (t turn) callForRoll() proto.Message {
	call := t.terms(t.likely(t.hasAction))
	call.Narration, call.WaitsForTurn = t.narration(), !call.OutOfTurn && t.percent(50)
	return call
}

func (t turn) resolveAction() proto.Message {
	c := t.likely(func(c *gamev1.Character) bool { return t.hasAction(c) || c.GetPlay().GetCalledRoll() != nil })
	action := &gamev1.ResolveAction{CharacterId: c.Id, Intention: t.words(c)}
	action.Ability, action.AbilityDie = t.ability(c)
	terms := t.terms(c)
	switch call := c.GetPlay().GetCalledRoll(); {
	case call != nil && t.percent(85) || t.percent(2):
		action.Called = true
		terms = &gamev1.CallForRoll{Position: call.GetPosition(), HinderingConditions: call.GetHinderingConditions(), OutOfTurn: call.GetOutOfTurn()}
	case t.percent(8):
		action.Automatic, action.TargetIds, action.OutOfTurn = true, terms.TargetIds, terms.OutOfTurn
	default:
		action.Difficulty, action.TargetIds, action.Position = terms.Difficulty, terms.TargetIds, terms.Position
		action.HinderingConditions, action.Stakes, action.OutOfTurn = terms.HinderingConditions, terms.Stakes, terms.OutOfTurn
	}
	action.Held = c.GetPlay().GetHeldAction() != nil && !terms.OutOfTurn || t.percent(2)
	if !action.Automatic {
		action.Dice = t.actionDice(c, terms.Position, terms.HinderingConditions)
	}
	return action
}

// actionDice is like dice, and remembers the roll for a later reroll.
func (t turn) actionDice(c *gamev1.Character, position gamev1.Position, hindering []string) *gamev1.EnteredDice {
	t.lastActor, t.lastDice = c.Id, 1
	against := position == gamev1.Position_POSITION_DISADVANTAGE || len(hindering) > 0
	if against != (position == gamev1.Position_POSITION_ADVANTAGE) {
		t.lastDice = 2
	}
	return t.dice(t.lastDice)
}

func (t turn) lastToRoll(c *gamev1.Character) bool { return c.Id == t.lastActor }

func (t turn) rerollAction() proto.Message {
	return &gamev1.RerollAction{CharacterId: t.likely(t.lastToRoll).Id, Dice: t.dice(t.lastDice)}
}

func (t turn) resolveQuickAction() proto.Message {
	c := t.anyone()
	quick := &gamev1.ResolveQuickAction{CharacterId: c.Id, Difficulty: t.die(), Dice: t.dice(1), Secret: t.percent(30)}
	quick.Ability, quick.AbilityDie = t.ability(c)
	return quick
}

func (t turn) assistAction() proto.Message {
	actor := t.likely(func(c *gamev1.Character) bool { return t.hasAction(c) || defending(c) })
	helper := t.likely(func(c *gamev1.Character) bool { return c != actor && !c.TakenOut })
	assist := &gamev1.AssistAction{CharacterId: helper.Id, ActorId: actor.Id, Difficulty: t.die(), Dice: t.dice(1), Defence: defending(actor) || t.percent(3)}
	assist.Ability, assist.AbilityDie = t.ability(helper)
	return assist
}

func (t turn) holdAction() proto.Message {
	c := t.likely(t.mayAct)
	return &gamev1.HoldAction{CharacterId: c.Id, Trigger: t.words(c), Intention: t.words(c)}
}

func (t turn) invokeBoost() proto.Message {
	c := t.likely(func(c *gamev1.Character) bool { return t.mayAct(c) && len(c.Boosts) > 0 })
	return t.invocation(c)
}

func (t turn) invocation(c *gamev1.Character) *gamev1.InvokeBoost {
	boost := cmp.Or(pick(t.Generator, c.Boosts...), &gamev1.Boost{Name: "Luck", Benefits: []*gamev1.Benefit{{Name: "Break"}}})
	invoke := &gamev1.InvokeBoost{CharacterId: c.Id, Boost: boost.Name}
	benefits := some(t.Generator, 100, namesOf(boost.Benefits))
	if boost.Condition != "" {
		invoke.ConditionMet, invoke.Benefits = t.percent(85), []*gamev1.BenefitChoice{{Benefit: benefits[0]}}
		return invoke
	}
	for _, benefit := range benefits[:1+t.random.IntN(len(benefits))] {
		choice := &gamev1.BenefitChoice{Benefit: benefit, Cost: gamev1.Cost(t.between(1, 7))}
		if choice.Cost == gamev1.Cost_COST_DRAWBACK {
			choice.Drawback = pick(t.Generator, "", pick(t.Generator, conditionNames...))
		}
		invoke.Benefits = append(invoke.Benefits, choice)
	}
	return invoke
}

func (t turn) applyHarm() proto.Message {
	harm := &gamev1.ApplyHarm{CharacterId: t.anyone().Id, Stress: t.between(0, 3)}
	if harm.Stress == 0 || t.percent(50) {
		harm.Condition = &gamev1.Condition{Name: pick(t.Generator, conditionNames...), Severity: t.between(1, 4)}
	}
	return harm
}

func (t turn) soakHarm() proto.Message {
	c := t.likely(func(c *gamev1.Character) bool { return c.Stress > 0 && c.Grit > 0 })
	return &gamev1.SoakHarm{CharacterId: c.Id, Condition: pick(t.Generator, "", "", pick(t.Generator, namesOf(c.Conditions)...))}
}

func (t turn) awardGrit() proto.Message {
	earner, owner := pick(t.Generator, t.anyone(), t.likely(t.lastToRoll)), t.anyone()
	award := &gamev1.AwardGrit{CharacterId: earner.Id, Reason: gamev1.GritReason_GRIT_REASON_INSPIRATION}
	if hook := pick(t.Generator, slices.Concat(owner.BackstoryHooks, owner.Traumas)...); hook != "" && t.percent(50) {
		award.Reason, award.HookCharacterId, award.Hook = gamev1.GritReason_GRIT_REASON_BACKSTORY, owner.Id, hook
	}
	return award
}

func (t turn) applyRest() proto.Message {
	rest := &gamev1.ApplyRest{Kind: gamev1.RestKind(t.between(1, 3))}
	resting := some(t.Generator, 60, where(t.session.Characters, func(c *gamev1.Character) bool { return c.Kind != minion }))
	switch rest.Kind {
	case gamev1.RestKind_REST_KIND_MOMENTARY:
		resting = []*gamev1.Character{t.likely(t.mayAct)}
	case gamev1.RestKind_REST_KIND_EXTENDED:
		rest.Hours = t.between(1, 4)
	}
	for _, c := range resting {
		plan, conditions := &gamev1.RestingCharacter{CharacterId: c.Id}, some(t.Generator, 50, namesOf(c.Conditions))
		rest.Characters = append(rest.Characters, plan)
		if rest.Kind == gamev1.RestKind_REST_KIND_DOWNTIME {
			plan.KeptConditions, plan.TreatedTraumas, plan.Projects = conditions, some(t.Generator, 50, c.Traumas), []string{t.words(c)}
			continue
		}
		for _, condition := range conditions {
			treatment := &gamev1.Treatment{Condition: condition}
			if provider := t.anyone(); rest.Hours > 0 && t.percent(40) {
				treatment.ProviderId, treatment.Resource = provider.Id, pick(t.Generator, namesOf(provider.Resources)...)
			}
			plan.Treatments = append(plan.Treatments, treatment)
		}
	}
	return rest
}

func (t turn) advanceRound() proto.Message {
	advance := &gamev1.AdvanceRound{To: gamev1.AdvanceTo(pick[int32](t.Generator, 0, 1, 2, 2, 2, 2, 3)), Narration: t.narration()}
	if t.percent(15) {
		advance.NextCharacterId = pick(t.Generator, t.session.Scene.TurnOrder...)
	}
	return advance
}

func (t turn) takeActivity() proto.Message {
	c := t.likely(t.mayAct)
	return &gamev1.TakeActivity{CharacterId: c.Id, Activity: gamev1.Activity(t.between(1, 3)), Description: t.words(c)}
}

func (t turn) declareIntention() proto.Message {
	c := t.anyone()
	return &gamev1.DeclareIntention{CharacterId: c.Id, Intention: pick(t.Generator, "", t.words(c), t.words(c))}
}

func (t turn) tickCounter() proto.Message {
	id := pick(t.Generator, idsOf(t.session.Scene.Counters)...)
	return &gamev1.TickCounter{CounterId: cmp.Or(id, "nothing"), Amount: pick(t.Generator, nil, new(t.between(-3, 3)))}
}

func (t turn) fireEvent() proto.Message {
	id := pick(t.Generator, slices.DeleteFunc(idsOf(t.session.Scene.WorldEvents), t.isSecret)...)
	return &gamev1.FireEvent{EventId: cmp.Or(id, "nothing")}
}
