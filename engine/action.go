package engine

import (
	gamev1 "github.com/boonbane/boonbane/gen/boonbane/game/v1"
	"github.com/boonbane/boonbane/internal/fact"
)

// resolveAction makes a character's action (B).
func (g *game) resolveAction(request *gamev1.ResolveAction) error {
	if err := checkActionFields(request); err != nil {
		return err
	}
	actor, err := g.character("characterId", request.CharacterId)
	if err != nil {
		return err
	}
	t, err := g.termsFor(actor, request)
	if err != nil {
		return err
	}
	chosen, difficulty, err := diceFor(actor, request, t)
	if err != nil {
		return err
	}
	boost, assists, err := g.takeAction(actor, request.Held, t.OutOfTurn, len(t.Targets))
	if err != nil {
		return err
	}

	if request.Called {
		actor.Play.CalledRoll = nil
	}

	help := g.helpFrom(assists)
	action := &gamev1.ActionResolved{
		Ability: chosen.name, Intention: request.Intention, Automatic: request.Automatic, Held: request.Held,
		Called: request.Called, Terms: t.Terms, Boost: boost.GetBoost(),
		Helpers: help.helpers, FailedHelpers: help.failed,
	}
	if request.Automatic { // B1
		g.logAction(actor, actionRoll{action: action}, &gamev1.Roll{
			Outcome: success, Consequence: gamev1.Consequence_CONSEQUENCE_BOON, NarrativeBenefits: boost.GetNarrativeBenefits(),
		})
		return nil
	}

	pool := Shift(chosen.die, difficulty, t.position(), boost.GetShifts()+help.shifts+actor.numbersShifts(len(t.Targets)), g.rules())
	return g.rollFirst(actor, actionRoll{action: action, pool: pool, boost: boost, dice: request.Dice})
}

// checkActionFields refuses fields that make no sense together.
func checkActionFields(request *gamev1.ResolveAction) error {
	var f faults
	if request.Called {
		const why = "cannot go with called, which takes the terms from the director's call"
		f.invalidIf(request.Automatic, "automatic", why)
		f.invalidIf(request.Difficulty != 0, "difficulty", why)
		f.invalidIf(len(request.TargetIds) > 0, "targetIds", why)
		f.invalidIf(request.Position != 0, "position", why)
		f.invalidIf(len(request.HinderingConditions) > 0, "hinderingConditions", why)
		f.invalidIf(request.Stakes != nil, "stakes", why)
		f.invalidIf(request.OutOfTurn, "outOfTurn", why)
	}
	if request.Automatic {
		const why = "cannot go with automatic, which rolls nothing"
		f.invalidIf(request.Dice != nil, "dice", why)
		f.invalidIf(request.Stakes != nil, "stakes", why)
		f.invalidIf(request.Position != 0, "position", why)
		f.invalidIf(len(request.HinderingConditions) > 0, "hinderingConditions", why)
	}
	return f.err()
}

const notHeldOutOfTurn = "cannot go with outOfTurn, which leaves a held action alone"

// termsFor validates the request's terms. For a called roll it validates the stored call's terms
// against the current state instead (B11).
func (g *game) termsFor(actor *character, request *gamev1.ResolveAction) (terms, error) {
	var stated statedTerms = request
	if request.Called {
		if actor.Play.CalledRoll == nil {
			return terms{}, refuse(NoRollCalled, "refusal.noRollCalled", actor.fact())
		}
		stated = actor.Play.CalledRoll
	}
	if request.Held && stated.GetOutOfTurn() {
		return terms{}, refuseField(InvalidRequest, "held", notHeldOutOfTurn)
	}
	return g.checkTerms(actor, stated)
}

// diceFor finds the ability and difficulty. An automatic action needs neither (B1).
func diceFor(actor *character, request *gamev1.ResolveAction, t terms) (ability, gamev1.Die, error) {
	if request.Automatic && request.Ability == "" && request.AbilityDie == 0 {
		return ability{}, 0, nil
	}
	chosen, err := actor.choose(request)
	if err != nil || request.Automatic {
		return chosen, 0, err
	}
	difficulty, err := t.difficulty()
	return chosen, difficulty, err
}

// takeAction uses up an action, unless it is out of turn (B9), and returns the boost and
// assists that waited for it.
func (g *game) takeAction(c *character, held, outOfTurn bool, targets int) (boost *gamev1.WaitingBoost, assists []*gamev1.Assist, err error) {
	if err := g.checkMayAct(c, held, outOfTurn); err != nil {
		return nil, nil, err
	}
	mostTargets := 1
	if !outOfTurn {
		mostTargets = max(int(c.standing()), 1) // Q2
		g.spendAction(c, held)
		boost, assists = c.Play.WaitingBoost, c.Play.Assists
		c.Play.WaitingBoost, c.Play.Assists = nil, nil
	}
	switch {
	case targets <= mostTargets || len(boost.GetNarrativeBenefits()) > 0: // B10
		return boost, assists, nil
	case mostTargets > 1:
		return nil, nil, refuse(NeedsNarrativeBenefit, "refusal.tooManyTargetsForMob", c.fact(), fact.Number("standing", mostTargets))
	default:
		return nil, nil, refuse(NeedsNarrativeBenefit, "refusal.severalTargets")
	}
}

// checkMayAct refuses a character that has no action available now (B9, G2, G5).
func (g *game) checkMayAct(c *character, held, outOfTurn bool) error {
	if outOfTurn {
		return c.checkInAction()
	}
	if err := c.checkFree(); err != nil {
		return err
	}
	if !held {
		return g.checkActionUnused(c)
	}
	if c.Play.HeldAction == nil {
		return refuse(NoHeldAction, "refusal.noHeldAction", c.fact())
	}
	return nil
}

func (g *game) spendAction(c *character, held bool) {
	switch {
	case held:
		c.Play.HeldAction = nil
	case g.scene.FreePlay:
		c.endSoak() // D5
	default:
		c.Play.ActionUsed = true
	}
}

// An actionRoll is an action whose dice pool is known, and that is ready to roll.
type actionRoll struct {
	// action never has its Roll set, so that a reroll can reuse it.
	action *gamev1.ActionResolved
	pool   *gamev1.Pool
	boost  *gamev1.WaitingBoost
	dice   *gamev1.EnteredDice
	// takenBack is what a reroll has undone of the first roll.
	takenBack *gamev1.Alterations
}

// bonusOn is how many levels are added to the effect of an outcome (E1, J3).
func (r actionRoll) bonusOn(outcome gamev1.Outcome) int32 {
	if outcome == success {
		return r.boost.GetEffectBonus()
	}
	return r.action.Defence.GetEffectBonus()
}

// rollFirst makes an action's first roll, and stores what a reroll of it needs (D4).
func (g *game) rollFirst(actor *character, r actionRoll) error {
	actor.state.Reroll = nil
	changed, err := g.rollAction(actor, r)
	actor.state.Reroll, actor.rolled = &gamev1.RerollChance{Action: r.action, Pool: r.pool, Boost: r.boost, Before: changed}, true
	return err
}

// rollAction rolls, and applies the resulting grit and harm. It returns the earlier values of each
// character that it changed, for a reroll to restore.
func (g *game) rollAction(actor *character, r actionRoll) ([]*gamev1.Standing, error) {
	if err := g.checkOutcomes(actor, r); err != nil {
		return nil, err
	}
	roll, err := g.roll(r.pool, r.dice)
	if err != nil {
		return nil, err
	}
	roll.NarrativeBenefits = r.boost.GetNarrativeBenefits()
	roll.RolledEffect = effectOf(roll.Margin, g.rules())
	roll.Effect, roll.Consequence = raise(roll.RolledEffect, r.bonusOn(roll.Outcome)), gamev1.Consequence_CONSEQUENCE_BANE // B7
	if roll.Outcome == success {
		roll.Consequence = gamev1.Consequence_CONSEQUENCE_BOON
	}

	var before standings
	if spent := r.action.Reroll || r.boost.GetPaidInGrit(); !spent || !g.rules().GetNoGritAfterSpending() {
		before.noteGrit(actor)
		roll.GritEarned = g.earn(actor, int32(roll.RolledEffect-marginal)) // D1
	}
	g.logAction(actor, r, roll)

	stakes := r.action.Terms.Stakes
	if roll.Outcome == success {
		g.rewardHelpers(r.action, &before)
		for _, target := range r.action.Terms.Targets {
			if stakes.GetOnSuccess() != nil && isCharacter(target) {
				victim := g.find(target.Id)
				before.noteHarm(victim)
				if err := g.harm(victim, actor.ref(), harmOf(stakes.OnSuccess, roll.Effect)); err != nil {
					return nil, err
				}
			}
		}
	} else if stakes.GetOnFailure() != nil {
		before.noteHarm(actor)
		if err := g.harm(actor, r.action.Defence.GetAttacker(), harmOf(stakes.OnFailure, roll.Effect)); err != nil {
			return nil, err
		}
	}
	return before.changed(), nil
}

func (g *game) logAction(actor *character, r actionRoll, roll *gamev1.Roll) {
	action := shallowAction(r.action)
	action.Roll = roll
	g.log(actor.ref(), &gamev1.Event{Detail: &gamev1.Event_ActionResolved{ActionResolved: action}, Alterations: r.takenBack})
}
