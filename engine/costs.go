package engine

import (
	"slices"

	gamev1 "github.com/boonbane/boonbane/gen/boonbane/game/v1"
	"github.com/boonbane/boonbane/internal/fact"
)

// A price is the sum of a boost's costs (E3).
type price struct {
	stress, grit, units, difficulty, cooldowns, runups int32
	drawbacks                                          []string
}

func priceOf(choices []*gamev1.BenefitChoice) price {
	var p price
	for _, choice := range choices {
		switch choice.Cost {
		case gamev1.Cost_COST_STRESS:
			p.stress += 2
		case gamev1.Cost_COST_DRAWBACK:
			p.stress++
			p.drawbacks = append(p.drawbacks, choice.Drawback)
		case gamev1.Cost_COST_GRIT:
			p.grit++
		case gamev1.Cost_COST_RESOURCE:
			p.units++
		case gamev1.Cost_COST_DIFFICULTY:
			p.difficulty++
		case gamev1.Cost_COST_COOLDOWN:
			p.cooldowns++
		case gamev1.Cost_COST_RUNUP:
			p.runups++
		}
	}
	return p
}

func (c *character) checkCanPay(boost *gamev1.Boost, p price) error {
	switch {
	case c.isCommon() && p.stress+p.grit > 0: // A4
		return refuse(CostNotAllowed, "refusal.commonCannotPay", c.fact(), c.sideFact())
	case p.units > 0 && boost.Resource == "":
		return refuse(CostNotAllowed, "refusal.noApprovedResource", boostFact(boost))
	case p.cooldowns > 1 && boost.CooldownRounds == 0:
		return refuse(CostNotAllowed, "refusal.cooldownPaysOnce", boostFact(boost))
	case p.stress > 0 && c.Stress+p.stress >= c.MaxStress:
		return refuse(CannotAfford, "refusal.tooMuchStress",
			fact.Number("cost", p.stress), c.fact(), fact.Number("stress", c.Stress), fact.Number("maxStress", c.MaxStress))
	case p.grit > c.Grit:
		return refuse(CannotAfford, "refusal.tooLittleGrit", fact.Number("cost", p.grit), c.fact(), fact.Number("grit", c.Grit))
	case p.units > 0 && p.units > c.unitsOf(boost.Resource):
		return refuse(CannotAfford, "refusal.tooFewUnitsToPay",
			fact.Number("cost", p.units), fact.Quoted("resource", boost.Resource), c.fact(), fact.Number("units", c.unitsOf(boost.Resource)))
	}
	return nil
}

// pay takes the costs. They are not harm, though a drawback can leave a trauma (C4).
func (g *game) pay(c *character, boost *gamev1.Boost, p price) error {
	c.Stress += p.stress
	c.Grit -= p.grit
	if p.units > 0 {
		c.addUnits(indexNamed(c.Resources, boost.Resource), -p.units)
	}
	if p.cooldowns > 0 {
		cooldown := &gamev1.Cooldown{Boost: boost.Name}
		if boost.CooldownRounds > 0 {
			cooldown.ReadyRound = g.scene.Round + p.cooldowns*boost.CooldownRounds + 1
		}
		c.Play.Cooldowns = appended(c.Play.Cooldowns, cooldown)
	}
	for _, drawback := range p.drawbacks {
		added, err := c.worsen(drawback, mild)
		if err != nil {
			return err
		}
		g.logTrauma(c, added)
	}
	return nil
}

func (c *character) unitsOf(resource string) int32 {
	if i := indexNamed(c.Resources, resource); i >= 0 {
		return c.Resources[i].Units
	}
	return 0
}

func (c *character) checkNotCoolingDown(boost *gamev1.Boost) error {
	for _, cooldown := range c.Play.Cooldowns {
		switch {
		case !c.isBoost(cooldown.GetBoost(), boost):
		case cooldown.ReadyRound == 0:
			return refuse(BoostOnCooldown, "refusal.cooldownUntilScene", boostFact(boost))
		default:
			return refuse(BoostOnCooldown, "refusal.cooldownUntilRound", boostFact(boost), fact.Number("round", cooldown.ReadyRound))
		}
	}
	return nil
}

// isBoost reports whether name resolves to boost on the character's sheet.
func (c *character) isBoost(name string, boost *gamev1.Boost) bool {
	i := indexNamed(c.Boosts, name)
	return i >= 0 && c.Boosts[i] == boost
}

// endCooldowns removes the cooldowns whose ReadyRound has been reached (E3).
func (g *game) endCooldowns() {
	over := func(cooldown *gamev1.Cooldown) bool {
		return cooldown.GetReadyRound() != 0 && cooldown.ReadyRound <= g.scene.Round
	}
	for c := range g.everyone(func(c *gamev1.CharacterState) bool { return slices.ContainsFunc(c.Character.Play.Cooldowns, over) }) {
		c.Play.Cooldowns = without(c.Play.Cooldowns, over)
	}
}
