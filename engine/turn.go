package engine

import (
	"slices"

	gamev1 "github.com/boonbane/boonbane/gen/boonbane/game/v1"
)

// checkFree refuses a character that is taken out (C3) or concentrating (E5).
func (c *character) checkFree() error {
	if err := c.checkInAction(); err != nil {
		return err
	}
	if c.concentrating() {
		return refuse(Concentrating, "refusal.concentrating", c.fact())
	}
	return nil
}

// checkOwnTurn refuses a character outside its turn (G2, G8). It never names the active character,
// who may be hidden.
func (g *game) checkOwnTurn(c *character) error {
	if !g.scene.FreePlay && g.scene.ActiveCharacterId != c.Id {
		return refuse(NotYourTurn, "refusal.notYourTurn", c.fact())
	}
	return nil
}

// checkActionUnused requires that it is the character's turn, and that its action is unused (G2).
func (g *game) checkActionUnused(c *character) error {
	if err := g.checkOwnTurn(c); err != nil {
		return err
	}
	if c.Play.ActionUsed {
		return refuse(ActionAlreadyUsed, "refusal.actionUsed", c.fact())
	}
	return nil
}

func (g *game) checkInOrder(c *character) error {
	if !slices.Contains(g.scene.TurnOrder, c.Id) {
		return refuse(NotInTurnOrder, "refusal.notInTurnOrder", c.fact())
	}
	return nil
}

func (c *character) checkNotForfeited() error {
	if c.Play.TurnForfeited {
		return refuse(TurnAlreadyForfeited, "refusal.turnForfeited", c.fact())
	}
	return nil
}

// takeActivity uses the turn's one movement, object or social activity (G2).
func (g *game) takeActivity(request *gamev1.TakeActivity) error {
	c, err := g.character("characterId", request.CharacterId)
	if err != nil {
		return err
	}
	if err := g.spendActivity(c, request.Activity); err != nil {
		return err
	}
	g.log(c.ref(), &gamev1.Event{Detail: &gamev1.Event_ActivityTaken{
		ActivityTaken: &gamev1.ActivityTaken{Activity: request.Activity, Description: request.Description},
	}})
	return nil
}

// spendActivity uses one of the turn's activities. Free play does not limit them (G8).
func (g *game) spendActivity(c *character, activity gamev1.Activity) error {
	if err := c.checkInAction(); err != nil {
		return err
	}
	if err := g.checkOwnTurn(c); err != nil {
		return err
	}
	if slices.Contains(c.Play.ActivitiesUsed, activity) {
		return refuse(ActivityAlreadyUsed, "refusal.activityUsed", c.fact(), termFact("activity", activity.String()))
	}
	if !g.scene.FreePlay {
		c.Play.ActivitiesUsed = appended(c.Play.ActivitiesUsed, activity)
	}
	return nil
}

// declareIntention sets a character's intention, at any time. A blank one clears it (G3).
func (g *game) declareIntention(request *gamev1.DeclareIntention) error {
	c, err := g.character("characterId", request.CharacterId)
	if err != nil {
		return err
	}
	c.Play.Intention = request.Intention
	if blank(request.Intention) {
		c.Play.Intention = ""
	}
	g.log(c.ref(), &gamev1.Event{Detail: &gamev1.Event_IntentionDeclared{
		IntentionDeclared: &gamev1.IntentionDeclared{Intention: c.Play.Intention},
	}})
	return nil
}

// holdAction spends the turn's action to wait for a trigger (G5).
func (g *game) holdAction(request *gamev1.HoldAction) error {
	if blank(request.Trigger) {
		return refuseField(InvalidRequest, "trigger", notBlank)
	}
	c, err := g.character("characterId", request.CharacterId)
	if err != nil {
		return err
	}
	if err := c.checkFree(); err != nil {
		return err
	}
	if g.scene.FreePlay { // G8
		return refuse(NotInTurnOrder, "refusal.nothingHeldInFreePlay")
	}
	if err := g.checkActionUnused(c); err != nil {
		return err
	}

	c.Play.ActionUsed = true
	c.Play.HeldAction = &gamev1.HeldAction{Trigger: request.Trigger, Intention: request.Intention}
	g.log(c.ref(), &gamev1.Event{Detail: &gamev1.Event_ActionHeld{
		ActionHeld: &gamev1.ActionHeld{Trigger: request.Trigger, Intention: request.Intention},
	}})
	return nil
}

func (g *game) beginTurn(c *character) {
	g.scene.ActiveCharacterId, c.Play.HadTurn = c.Id, true
	g.log(c.ref(), &gamev1.Event{Detail: &gamev1.Event_TurnBegan{TurnBegan: &gamev1.TurnBegan{}}})
	g.expireHeldAction(c)
	g.advanceRunup(c)
}

// skipTurn marks the turn as taken and clears a forfeit (G4). It does not count toward a runup
// (E5).
func (g *game) skipTurn(c *character) {
	g.log(c.ref(), &gamev1.Event{Detail: &gamev1.Event_TurnSkipped{TurnSkipped: &gamev1.TurnSkipped{Forfeited: c.Play.TurnForfeited}}})
	c.Play.HadTurn, c.Play.TurnForfeited = true, false
	g.expireHeldAction(c)
	g.lapseWaitingCall(c)
}

// closeTurn lets an unused boost and assists lapse, unless they go with a held action.
// A runup goes on (E4, F2).
func (g *game) closeTurn(c *character) {
	g.lapseWaitingCall(c)
	c.Play.ActivitiesUsed, c.Play.ActionUsed, c.Play.BoostUsed, c.Play.Rested = nil, false, false, false
	if c.Play.HeldAction != nil {
		return
	}
	c.Play.Assists = nil
	if !c.concentrating() {
		g.endBoost(c, gamev1.BoostEnd_BOOST_END_LAPSED)
	}
}

func (g *game) endActiveTurn() {
	if c := g.find(g.scene.ActiveCharacterId); c != nil {
		g.closeTurn(c)
	}
	g.scene.ActiveCharacterId = ""
}

// expireHeldAction ends a held action, with the boost and assists that waited for it (G5).
func (g *game) expireHeldAction(c *character) {
	if c.Play.HeldAction != nil {
		g.dropPreparations(c)
	}
}

// dropPreparations ends a character's held action, waiting boost and assists.
func (g *game) dropPreparations(c *character) {
	if c.Play.HeldAction != nil {
		g.log(c.ref(), &gamev1.Event{Detail: &gamev1.Event_HeldActionExpired{HeldActionExpired: &gamev1.HeldActionExpired{}}})
	}
	c.Play.HeldAction, c.Play.Assists = nil, nil
	g.endBoost(c, gamev1.BoostEnd_BOOST_END_LAPSED)
}

// leaveOrder ends the character's turn, all that it had prepared, and any turn that
// it owed. It has still had its turn, should it return in this round (G4).
func (g *game) leaveOrder(c *character) {
	g.dropPreparations(c)
	g.lapseWaitingCall(c)
	if g.scene.ActiveCharacterId == c.Id {
		g.endActiveTurn()
	}
	c.Play.TurnForfeited, c.leftOrder = false, true
}
