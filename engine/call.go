package engine

import gamev1 "github.com/boonbane/boonbane/gen/boonbane/game/v1"

// callForRoll records the terms of a character's next roll (B11, K1).
func (g *game) callForRoll(request *gamev1.CallForRoll) error {
	if request.WaitsForTurn && request.OutOfTurn {
		return refuseField(InvalidRequest, "waitsForTurn", "cannot go with outOfTurn, which needs no turn")
	}
	actor, err := g.character("characterId", request.CharacterId)
	if err != nil {
		return err
	}
	t, err := g.checkTerms(actor, request)
	if err != nil {
		return err
	}
	if _, err := t.difficulty(); err != nil {
		return err
	}
	waits := request.WaitsForTurn && !g.scene.FreePlay
	if waits {
		if err := g.checkInOrder(actor); err != nil {
			return err
		}
	}

	actor.Play.CalledRoll = &gamev1.CalledRoll{
		Difficulty:          t.Difficulty,
		TargetIds:           idsOf(t.Targets),
		Position:            t.Position,
		HinderingConditions: t.HinderingConditions,
		Stakes:              t.Stakes,
		OutOfTurn:           t.OutOfTurn,
		Narration:           request.Narration,
		WaitsForTurn:        waits,
	}
	g.announce(request.Narration)
	g.log(actor.ref(), &gamev1.Event{Detail: &gamev1.Event_RollCalled{RollCalled: &gamev1.RollCalled{Terms: t.Terms, WaitsForTurn: waits}}})
	return nil
}

// cancelCall withdraws a call or a defence, and refunds nothing (K2).
func (g *game) cancelCall(request *gamev1.CancelCall) error {
	c, err := g.character("characterId", request.CharacterId)
	if err != nil {
		return err
	}
	if request.Defence {
		if err := c.checkOwesDefence(); err != nil {
			return err
		}
		c.Play.Defence = nil
		g.log(c.ref(), &gamev1.Event{Detail: &gamev1.Event_DefenceEnded{DefenceEnded: &gamev1.DefenceEnded{Withdrawn: true}}})
		return nil
	}
	if c.Play.CalledRoll == nil {
		return refuse(NoRollCalled, "refusal.noCallToWithdraw", c.fact())
	}
	c.Play.CalledRoll = nil
	g.log(c.ref(), &gamev1.Event{Detail: &gamev1.Event_CallEnded{CallEnded: &gamev1.CallEnded{Withdrawn: true}}})
	return nil
}

// lapseCall ends a character's call, if it has one, unanswered (K2).
func (g *game) lapseCall(c *character) {
	if c.Play.CalledRoll != nil {
		c.Play.CalledRoll = nil
		g.log(c.ref(), &gamev1.Event{Detail: &gamev1.Event_CallEnded{CallEnded: &gamev1.CallEnded{}}})
	}
}

// lapseWaitingCall ends a call that waits for the character's turn. Call it when that turn has
// ended or will not happen (K1).
func (g *game) lapseWaitingCall(c *character) {
	if c.Play.CalledRoll.GetWaitsForTurn() {
		g.lapseCall(c)
	}
}
