package engine

import (
	"cmp"
	"slices"

	"google.golang.org/protobuf/proto"

	gamev1 "github.com/boonbane/boonbane/gen/boonbane/game/v1"
	"github.com/boonbane/boonbane/internal/fact"
	"github.com/boonbane/boonbane/internal/verbs"
)

const (
	invokeBoostVerb = "invokeBoost"
	defendVerb      = "defend"

	// unknown is a placeholder id or name, for when the state may have no real one.
	unknown = "unknown"

	// hardest is the largest die, so it is never below a target's rating or a call's difficulty.
	hardest = gamev1.Die_DIE_D12
)

// verbCandidates are the requests that Options tries for one verb. If any request with that verb
// would be accepted, one of these is. The most typical comes first.
type verbCandidates struct {
	bodies []proto.Message
	// messages override, by reason, refusal messages that would mention a candidate's placeholder
	// values.
	messages map[Reason]fact.Sentence
}

// candidates returns the requests to try for each verb for which [verbs.Verb.Samples] is not
// enough. Options tries each boost separately.
func candidates(state *gamev1.State, c *gamev1.Character) map[string]verbCandidates {
	id := c.Id
	var quick, defences []proto.Message
	for _, a := range waysToRoll(c) {
		quick = append(quick, &gamev1.ResolveQuickAction{CharacterId: id, Ability: a.name, AbilityDie: a.die, Difficulty: hardest})
		defences = append(defences, &gamev1.Defend{CharacterId: id, Ability: a.name, AbilityDie: a.die})
	}
	ticks := []proto.Message{&gamev1.TickCounter{CounterId: unknown}}
	if counters := state.Scene.Counters; len(counters) > 0 {
		ticks = append(ticks, &gamev1.TickCounter{CounterId: counters[0].Id})
	}
	fires := []proto.Message{&gamev1.FireEvent{EventId: unknown}}
	for _, event := range state.Scene.WorldEvents {
		fires = append(fires, &gamev1.FireEvent{EventId: event.Id})
	}
	reveals, hides := []proto.Message{&gamev1.Reveal{CharacterId: id}}, []proto.Message{&gamev1.Hide{CharacterId: id}}
	if counters := state.Scene.Counters; len(counters) > 0 {
		hides = append(hides, &gamev1.Hide{CounterId: counters[0].Id})
	}
	overcomes := []proto.Message{&gamev1.Overcome{ObstacleId: unknown}}
	for _, obstacle := range state.Scene.Obstacles {
		overcomes, hides = append(overcomes, &gamev1.Overcome{ObstacleId: obstacle.Id}), append(hides, &gamev1.Hide{ObstacleId: obstacle.Id})
	}
	uses := []proto.Message{&gamev1.UsePrepared{PreparedId: unknown}}
	for _, entry := range state.Prepared.GetEntries() {
		uses = append(uses, &gamev1.UsePrepared{PreparedId: entry.Id})
	}
	words := &gamev1.Narrate{CharacterId: id, Text: unknown}
	resting := []*gamev1.RestingCharacter{{CharacterId: id}}
	resource := resourceCandidate(c)
	const noResources, noUnits fact.Sentence = "option.noResources", "option.noUnits"

	return map[string]verbCandidates{
		// NoRollCalled is the verdict only for a caller who may not state terms.
		"resolveAction": candidatesOf(actionCandidates(c)...).withMessage(NotFound, "option.callNamesMissing").
			withMessage(NoRollCalled, "denied.terms"),
		invokeBoostVerb: candidatesOf().withMessage(NotFound, "option.noBoosts"),
		"applyRest": candidatesOf(
			&gamev1.ApplyRest{Kind: momentaryRest, Characters: resting},
			&gamev1.ApplyRest{Kind: extendedRest, Hours: 1, Characters: resting},
			&gamev1.ApplyRest{Kind: downtime, Characters: resting}),
		"callForRoll":        candidatesOf(&gamev1.CallForRoll{CharacterId: id, Difficulty: hardest}),
		"resolveQuickAction": candidatesOf(quick...),
		"assistAction": candidatesOf(assistCandidates(state, c)...).withMessage(NotFound, "option.nobodyToHelp").
			withMessage(NotYourTurn, "option.nobodyActing"),
		"applyHarm":      candidatesOf(&gamev1.ApplyHarm{CharacterId: id, Stress: 1}),
		"tickCounter":    candidatesOf(ticks...).withMessage(NotFound, "option.noCounters"),
		"fireEvent":      candidatesOf(fires...).withMessage(NotFound, "option.noWorldEvents"),
		"usePrepared":    candidatesOf(uses...).withMessage(NotFound, "option.nothingPrepared"),
		"attack":         candidatesOf(attackCandidates(state, c)...).withMessage(NotFound, "option.nobodyToAttack"),
		defendVerb:       candidatesOf(defences...),
		"cancelCall":     candidatesOf(&gamev1.CancelCall{CharacterId: id}, &gamev1.CancelCall{CharacterId: id, Defence: true}),
		"narrate":        candidatesOf(words),
		"batch":          candidatesOf(&gamev1.Batch{Commands: []*gamev1.Command{{Verb: &gamev1.Command_Narrate{Narrate: words}}}}),
		"beginTurns":     candidatesOf(&gamev1.BeginTurns{TurnOrder: []string{id}}),
		"reveal":         candidatesOf(reveals...),
		"hide":           candidatesOf(hides...).withMessage(InvalidRequest, "option.nothingToHide"),
		"overcome":       candidatesOf(overcomes...).withMessage(NotFound, "option.noObstacles"),
		"awardMilestone": candidatesOf(&gamev1.AwardMilestone{Kind: minorMilestone, CharacterIds: []string{id}}, &gamev1.AwardMilestone{Kind: majorMilestone, CharacterIds: []string{id}}),
		"spendMilestone": candidatesOf(milestoneCandidates(c)...).withMessage(CannotAfford, "option.noMilestone"),
		"useResource": candidatesOf(&gamev1.UseResource{CharacterId: id, Resource: resource}).
			withMessage(NotFound, noResources).withMessage(CannotAfford, noUnits),
		"giveResource": candidatesOf(&gamev1.GiveResource{CharacterId: id, ToCharacterId: receiverCandidate(state, c), Resource: resource}).
			withMessage(NotFound, either(len(c.Resources) == 0, noResources, "option.nobodyToGiveTo")).withMessage(CannotAfford, noUnits),
	}
}

func candidatesOf(bodies ...proto.Message) verbCandidates {
	return verbCandidates{bodies, map[Reason]fact.Sentence{NotFound: "option.missing"}}
}

func (v verbCandidates) withMessage(reason Reason, message fact.Sentence) verbCandidates {
	v.messages[reason] = message
	return v
}

func (v verbCandidates) commands(verb verbs.Verb) []*gamev1.Command {
	commands := make([]*gamev1.Command, len(v.bodies))
	for i, body := range v.bodies {
		commands[i] = verb.Command(body)
	}
	return commands
}

// waysToRoll returns the abilities to try: the sheet's first skill set, if any, and a bare die.
func waysToRoll(c *gamev1.Character) []ability {
	bare := ability{die: gamev1.Die_DIE_D4}
	if len(c.SkillSets) == 0 {
		return []ability{bare}
	}
	return []ability{{name: c.SkillSets[0].Name}, bare}
}

func actionCandidates(c *gamev1.Character) []proto.Message {
	var actions []proto.Message
	for _, a := range waysToRoll(c) {
		for _, action := range []*gamev1.ResolveAction{
			{Difficulty: hardest},
			{Called: true},
			{Difficulty: hardest, Held: true},
			{Called: true, Held: true},
			{Difficulty: hardest, OutOfTurn: true},
		} {
			action.CharacterId, action.Ability, action.AbilityDie = c.Id, a.name, a.die
			actions = append(actions, action)
		}
	}
	return append(actions, &gamev1.ResolveAction{CharacterId: c.Id, Automatic: true, OutOfTurn: true})
}

// attackCandidates targets a character that can be attacked, if there is one.
func attackCandidates(state *gamev1.State, attacker *gamev1.Character) []proto.Message {
	target := unknown
	for _, c := range state.Characters {
		if other := c.Character; other.Id != attacker.Id && (target == unknown || !other.TakenOut && other.Play.Defence == nil) {
			target = other.Id
		}
	}
	// An attack out of turn has the fewest preconditions.
	return []proto.Message{&gamev1.Attack{CharacterId: attacker.Id, TargetIds: []string{target}, Difficulty: hardest, OutOfTurn: true}}
}

// resourceCandidate returns the name of the resource that has the most units.
func resourceCandidate(c *gamev1.Character) string {
	if len(c.Resources) == 0 {
		return unknown
	}
	return slices.MaxFunc(c.Resources, func(a, b *gamev1.Resource) int { return cmp.Compare(a.Units, b.Units) }).Name
}

// receiverCandidate returns the id of the character most likely to be allowed a gift. It picks a
// hidden one last, so that the answer to a player does not depend on who is hidden.
func receiverCandidate(state *gamev1.State, giver *gamev1.Character) string {
	others := without(SessionOf(state).Characters, func(c *gamev1.Character) bool { return c.Id == giver.Id })
	for _, fits := range []func(*gamev1.Character) bool{
		func(c *gamev1.Character) bool {
			return !c.Hidden && OnPlayersSide(c) && len(c.Resources) < maxResources
		},
		func(c *gamev1.Character) bool { return !c.Hidden },
		func(*gamev1.Character) bool { return true },
	} {
		if i := slices.IndexFunc(others, fits); i >= 0 {
			return others[i].Id
		}
	}
	return unknown
}

// milestoneCandidates has more than one way to spend each kind, for a sheet with no room for the first.
func milestoneCandidates(c *gamev1.Character) []proto.Message {
	fresh := unknown
	for indexNamed(c.Boosts, fresh) >= 0 {
		fresh += "?"
	}
	spends := []*gamev1.SpendMilestone{
		{Choice: &gamev1.SpendMilestone_Split{Split: true}},
		{Choice: &gamev1.SpendMilestone_AddBoost{AddBoost: &gamev1.Boost{
			Name: fresh, Benefits: []*gamev1.Benefit{{Name: fresh, Kind: gamev1.BenefitKind_BENEFIT_KIND_NARRATIVE}},
		}}},
		{Choice: &gamev1.SpendMilestone_AddSkillSet{AddSkillSet: &gamev1.NewSkillSet{Name: fresh}}},
	}
	for _, skillSet := range c.SkillSets {
		spends = append(spends,
			&gamev1.SpendMilestone{Choice: &gamev1.SpendMilestone_RaiseSkillSet{RaiseSkillSet: skillSet.Name}},
			&gamev1.SpendMilestone{Choice: &gamev1.SpendMilestone_AddSignatureSkill{AddSignatureSkill: &gamev1.NewSkill{SkillSet: skillSet.Name, Name: fresh}}})
	}
	return mapped(spends, func(spend *gamev1.SpendMilestone) proto.Message {
		spend.CharacterId = c.Id
		return spend
	})
}

// assistCandidates first tries the characters that have a defence or an action to make. It always
// includes an unknown actor: a player gets the same refusal for a hidden one, so hidden characters
// cannot change the result.
func assistCandidates(state *gamev1.State, helper *gamev1.Character) []proto.Message {
	var defenders, likely, others []string
	for _, c := range state.Characters {
		actor := c.Character
		if actor.Id != helper.Id && actor.Play.Defence != nil {
			defenders = append(defenders, actor.Id)
		}
		switch {
		case actor.Id == helper.Id:
		case actor.Id == state.Scene.ActiveCharacterId || actor.Play.HeldAction != nil:
			likely = append(likely, actor.Id)
		default:
			others = append(others, actor.Id)
		}
	}
	var assists []proto.Message
	for i, actorID := range slices.Concat(defenders, []string{unknown}, likely, others) {
		for _, a := range waysToRoll(helper) {
			assists = append(assists, &gamev1.AssistAction{
				CharacterId: helper.Id, ActorId: actorID, Ability: a.name, AbilityDie: a.die, Difficulty: hardest, Defence: i < len(defenders),
			})
		}
	}
	return assists
}

// A boostCommand builds a command that requests one benefit of a boost. It sets ConditionMet if and
// only if the choice has no cost.
type boostCommand func(c *gamev1.Character, boost string, choice *gamev1.BenefitChoice) *gamev1.Command

func invokeBoostCommand(c *gamev1.Character, boost string, choice *gamev1.BenefitChoice) *gamev1.Command {
	return &gamev1.Command{Verb: &gamev1.Command_InvokeBoost{InvokeBoost: &gamev1.InvokeBoost{
		CharacterId: c.Id, Boost: boost, ConditionMet: choice.Cost == 0, Benefits: []*gamev1.BenefitChoice{choice},
	}}}
}

func defendWithBoostCommand(c *gamev1.Character, boost string, choice *gamev1.BenefitChoice) *gamev1.Command {
	a := waysToRoll(c)[0]
	return &gamev1.Command{Verb: &gamev1.Command_Defend{Defend: &gamev1.Defend{
		CharacterId: c.Id, Ability: a.name, AbilityDie: a.die,
		Boost: &gamev1.DefenceBoost{Boost: boost, ConditionMet: choice.Cost == 0, Benefits: []*gamev1.BenefitChoice{choice}},
	}}}
}
