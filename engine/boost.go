package engine

import (
	"cmp"
	"slices"

	gamev1 "github.com/boonbane/boonbane/gen/boonbane/game/v1"
	"github.com/boonbane/boonbane/internal/fact"
)

const defaultDrawback = "Drawback"

// invokeBoost pays for a boost, which then waits for the character's next action (E).
func (g *game) invokeBoost(request *gamev1.InvokeBoost) error {
	c, err := g.character("characterId", request.CharacterId)
	if err != nil {
		return err
	}
	purchase, err := c.prepareBoost("", request)
	if err != nil {
		return err
	}
	if err := g.checkMayBoost(c); err != nil {
		return err
	}
	c.Play.WaitingBoost, c.Play.BoostUsed = purchase.invoked.WaitingBoost, !g.scene.FreePlay
	return g.buyBoost(c, purchase)
}

// A boostRequest asks for a boost, on an action or on a defence.
type boostRequest interface {
	GetBoost() string
	GetConditionMet() bool
	GetBenefits() []*gamev1.BenefitChoice
}

// A boostPurchase is a boostRequest that has been validated against the sheet, and not yet paid
// for.
type boostPurchase struct {
	boost   *gamev1.Boost
	invoked *gamev1.BoostInvoked
	price   price
}

// prepareBoost looks up and prices the requested boost. path is the request's JSON path in the
// command, for refusals.
func (c *character) prepareBoost(path string, request boostRequest) (boostPurchase, error) {
	if invisible(request.GetBoost()) {
		return boostPurchase{}, refuseField(InvalidRequest, path+"boost", notBlank)
	}
	i := indexNamed(c.Boosts, request.GetBoost())
	if i < 0 {
		return boostPurchase{}, notOnSheet(path+"boost", c.fact(), "item.boosts", request.GetBoost(), namesOf(c.Boosts))
	}
	boost := c.Boosts[i]
	if err := checkChoices(path, boost, request); err != nil {
		return boostPurchase{}, err
	}
	invoked, err := chooseBenefits(path, boost, request)
	if err != nil {
		return boostPurchase{}, err
	}
	price, waiting := priceOf(invoked.Choices), invoked.WaitingBoost
	waiting.Shifts -= price.difficulty
	waiting.RunupTurns, waiting.PaidInGrit = price.runups, price.grit > 0
	return boostPurchase{boost, invoked, price}, nil
}

// buyBoost pays for a boost that is available (E2, E3).
func (g *game) buyBoost(c *character, purchase boostPurchase) error {
	boost := purchase.boost
	if err := c.checkNotCoolingDown(boost); err != nil {
		return err
	}
	if isConditional(boost) && !purchase.invoked.ConditionMet {
		return refuse(ConditionNotMet, "refusal.conditionNotMet", boostFact(boost), fact.Quoted("condition", boost.Condition))
	}
	if err := c.checkCanPay(boost, purchase.price); err != nil {
		return err
	}
	event, unpaid := &gamev1.Event{Detail: &gamev1.Event_BoostInvoked{BoostInvoked: purchase.invoked}}, shallowCharacter(c.Character)
	g.log(c.ref(), event)
	if err := g.pay(c, boost, purchase.price); err != nil {
		return err
	}
	// Players are not told of an adversary's boost, but they see the stress that it costs.
	if !OnPlayersSide(c.Character) && purchase.price.stress > 0 {
		var paid alterations
		paid.character(unpaid, c.Character)
		event.Alterations = paid.all()
	}
	return nil
}

func boostFact(boost *gamev1.Boost) fact.Fact { return fact.Quoted("boost", boost.Name) }

func isConditional(boost *gamev1.Boost) bool { return !blank(boost.Condition) }

// checkChoices validates the chosen benefits: one free benefit for a conditional boost (E2), and
// otherwise a cost for each (E3).
func checkChoices(path string, boost *gamev1.Boost, request boostRequest) error {
	var f faults
	free := isConditional(boost)
	f.invalidIf(free && len(request.GetBenefits()) > 1, path+"benefits", "a boost with a condition gives exactly one")
	f.invalidIf(!free && request.GetConditionMet(), path+"conditionMet", "this boost has no condition")
	names := make([]string, len(request.GetBenefits()))
	for i, choice := range request.GetBenefits() {
		names[i] = choice.Benefit
		switch {
		case invisible(choice.Benefit) && !blank(choice.Benefit):
			f.add(InvalidRequest, item(path+"benefits", i)+".benefit", notBlank)
		case free && choice.Cost != 0:
			f.add(InvalidRequest, item(path+"benefits", i)+".cost", "a boost with a condition is free")
		case !free && choice.Cost == 0:
			f.add(InvalidRequest, item(path+"benefits", i)+".cost", "is required for a boost with no condition")
		case choice.Drawback != "" && choice.Cost != gamev1.Cost_COST_DRAWBACK:
			f.add(InvalidRequest, item(path+"benefits", i)+".drawback", "goes only with COST_DRAWBACK")
		case choice.Drawback != "" && invisible(choice.Drawback):
			f.add(InvalidRequest, item(path+"benefits", i)+".drawback", notBlank)
		}
	}
	f.uniqueNames(path+"benefits", ".benefit", names)
	return f.err()
}

// chooseBenefits adds up what the chosen benefits give (E1).
func chooseBenefits(path string, boost *gamev1.Boost, request boostRequest) (*gamev1.BoostInvoked, error) {
	waiting := &gamev1.WaitingBoost{Boost: boost.Name}
	invoked := &gamev1.BoostInvoked{WaitingBoost: waiting, ConditionMet: request.GetConditionMet()}
	for i, choice := range request.GetBenefits() {
		at := indexNamed(boost.Benefits, choice.Benefit)
		if at < 0 {
			return nil, notOnSheet(item(path+"benefits", i)+".benefit", boostFact(boost), "benefit", choice.Benefit, namesOf(boost.Benefits))
		}
		benefit := boost.Benefits[at]
		if slices.Contains(waiting.Benefits, benefit.Name) {
			return nil, refuseField(InvalidRequest, item(path+"benefits", i)+".benefit", namedTwice, fact.Quoted("name", choice.Benefit))
		}
		waiting.Benefits = append(waiting.Benefits, benefit.Name)
		switch benefit.Kind {
		case gamev1.BenefitKind_BENEFIT_KIND_SHIFT_ODDS:
			waiting.Shifts++
		case gamev1.BenefitKind_BENEFIT_KIND_RAISE_EFFECT:
			waiting.EffectBonus++
		default:
			waiting.NarrativeBenefits = append(waiting.NarrativeBenefits, benefit.Name)
		}
		chosen := &gamev1.BenefitChoice{Benefit: benefit.Name, Cost: choice.Cost}
		switch choice.Cost {
		case gamev1.Cost_COST_DRAWBACK:
			chosen.Drawback = cmp.Or(choice.Drawback, defaultDrawback)
		case gamev1.Cost_COST_RESOURCE:
			invoked.Resource = boost.Resource
		case gamev1.Cost_COST_COOLDOWN:
			invoked.CooldownRounds = new(boost.CooldownRounds)
		}
		invoked.Choices = append(invoked.Choices, chosen)
	}
	return invoked, nil
}

// checkMayBoost allows one boost a turn, before the action (E4), or in free play
// one waiting at a time (G8).
func (g *game) checkMayBoost(c *character) error {
	if err := c.checkFree(); err != nil {
		return err
	}
	if err := g.checkActionUnused(c); err != nil {
		return err
	}
	if c.Play.BoostUsed {
		return refuse(BoostAlreadyUsed, "refusal.boostUsed", c.fact())
	}
	if c.Play.WaitingBoost != nil {
		return refuse(BoostAlreadyUsed, "refusal.boostWaiting", c.fact())
	}
	return nil
}

// cancelBoost gives up a waiting boost, and refunds nothing (E4).
func (g *game) cancelBoost(request *gamev1.CancelBoost) error {
	c, err := g.character("characterId", request.CharacterId)
	if err != nil {
		return err
	}
	if c.Play.WaitingBoost == nil {
		return refuse(NoBoostWaiting, "refusal.noBoostWaiting", c.fact())
	}
	g.endBoost(c, gamev1.BoostEnd_BOOST_END_CANCELLED)
	return nil
}

// endBoost ends the waiting boost, if there is one, unused.
func (g *game) endBoost(c *character, cause gamev1.BoostEnd) {
	if waiting := c.Play.WaitingBoost; waiting != nil {
		c.Play.WaitingBoost = nil
		g.log(c.ref(), &gamev1.Event{Detail: &gamev1.Event_BoostEnded{BoostEnded: &gamev1.BoostEnded{Boost: waiting.Boost, Cause: cause}}})
	}
}

// concentrating reports whether the character is in a runup (E5).
func (c *character) concentrating() bool { return c.Play.WaitingBoost.GetRunupTurns() > 0 }

// advanceRunup counts one turn of a runup. A boost that becomes ready counts as this turn's boost
// (E5).
func (g *game) advanceRunup(c *character) {
	if !c.concentrating() {
		return
	}
	waiting := c.Play.WaitingBoost.CloneVT()
	waiting.RunupTurns--
	c.Play.WaitingBoost = waiting
	if waiting.RunupTurns == 0 {
		c.Play.BoostUsed = !g.scene.FreePlay
		g.log(c.ref(), &gamev1.Event{Detail: &gamev1.Event_BoostReady{BoostReady: &gamev1.BoostReady{Boost: waiting.Boost}}})
	}
}
