package engine

import gamev1 "github.com/boonbane/boonbane/gen/boonbane/game/v1"

// defend is an action roll, out of turn, that settles the defence owed (J3).
func (g *game) defend(request *gamev1.Defend) error {
	var f faults
	f.names("hinderingConditions", request.HinderingConditions)
	if err := f.err(); err != nil {
		return err
	}
	defender, err := g.character("characterId", request.CharacterId)
	if err != nil {
		return err
	}
	if err := defender.checkOwesDefence(); err != nil {
		return err
	}
	chosen, err := defender.choose(request)
	if err != nil {
		return err
	}
	boost, err := g.boostDefence(defender, request.Boost)
	if err != nil {
		return err
	}
	defence := defender.Play.Defence
	t := terms{Terms: termsOf(defence)}
	if t.HinderingConditions, err = defender.conditionsNamed("hinderingConditions", request.HinderingConditions); err != nil {
		return err
	}

	defender.Play.Defence = nil
	help := g.helpFrom(defence.Assists)
	return g.rollFirst(defender, actionRoll{
		action: &gamev1.ActionResolved{
			Ability: chosen.name, Intention: request.Intention, Terms: t.Terms, Boost: boost.GetBoost(),
			Helpers: help.helpers, FailedHelpers: help.failed, Defence: g.blowOf(defence),
		},
		pool:  Shift(chosen.die, defence.Difficulty, t.position(), defence.Shifts+boost.GetShifts()+help.shifts+defender.numbersShifts(1), g.rules()),
		boost: boost,
		dice:  request.Dice,
	})
}

// boostDefence pays for a defence's boost, if it has one. It does not count as the boost of any
// turn (J4).
func (g *game) boostDefence(defender *character, request *gamev1.DefenceBoost) (*gamev1.WaitingBoost, error) {
	if request == nil {
		return nil, nil
	}
	purchase, err := defender.prepareBoost("boost.", request)
	if err != nil {
		return nil, err
	}
	if err := defender.checkFree(); err != nil {
		return nil, err
	}
	if purchase.price.runups > 0 {
		return nil, refuse(CostNotAllowed, "refusal.noRunupInDefence")
	}
	purchase.invoked.Defence = true
	return purchase.invoked.WaitingBoost, g.buyBoost(defender, purchase)
}

func (c *character) checkOwesDefence() error {
	if c.Play.Defence == nil {
		return refuse(NothingToDefend, "refusal.nothingToDefend", c.fact())
	}
	return nil
}

func (c *character) checkOwesNoDefence() error {
	if c.Play.Defence != nil {
		return defencePending(c.ref())
	}
	return nil
}

func defencePending(defender *gamev1.Ref) error {
	return refuse(DefencePending, "refusal.defencePending", refFact("character", defender))
}

// checkNoDefenceOwed refuses to advance play while a defence is owed (J6). A player may get this
// refusal, so it never names a hidden defender.
func (g *game) checkNoDefenceOwed() error {
	var unseen error
	for _, c := range g.characters {
		switch {
		case c.Character.Play.Defence == nil:
		case c.Character.Hidden:
			unseen = refuse(DefencePending, "refusal.unseenDefencePending")
		default:
			return defencePending(characterRef(c.Character))
		}
	}
	return unseen
}

// lapseDefence ends the defence that a character owes, if any, with no roll (J6).
func (g *game) lapseDefence(c *character) {
	if c.Play.Defence != nil {
		c.Play.Defence = nil
		g.log(c.ref(), &gamev1.Event{Detail: &gamev1.Event_DefenceEnded{DefenceEnded: &gamev1.DefenceEnded{}}})
	}
}

// forgetAttackers clears deleted characters' ids from pending defences and from rerolls of
// defences. The defences are still owed (J6).
func (g *game) forgetAttackers(ids set) {
	owed := func(c *gamev1.CharacterState) bool { return ids[c.Character.Play.Defence.GetAttackerId()] }
	for c := range g.everyone(owed) {
		c.Play.Defence = c.Play.Defence.CloneVT()
		c.Play.Defence.AttackerId = ""
	}
	rolled := func(c *gamev1.CharacterState) bool {
		return ids[c.Reroll.GetAction().GetDefence().GetAttacker().GetId()]
	}
	for c := range g.everyone(rolled) {
		c.state.Reroll = c.state.Reroll.CloneVT()
		c.state.Reroll.Action.Defence.Attacker = nil
	}
}
