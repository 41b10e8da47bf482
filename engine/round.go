package engine

import (
	"slices"

	gamev1 "github.com/boonbane/boonbane/gen/boonbane/game/v1"
)

const (
	situationPhase  = gamev1.Phase_PHASE_SITUATION
	intentionsPhase = gamev1.Phase_PHASE_INTENTIONS
	actionsPhase    = gamev1.Phase_PHASE_ACTIONS
	eventsPhase     = gamev1.Phase_PHASE_EVENTS
)

// advanceRound moves one step, or jumps by taking as many as it needs (G7).
func (g *game) advanceRound(request *gamev1.AdvanceRound) error {
	to, nextID := request.GetTo(), request.GetNextCharacterId()
	if to == gamev1.AdvanceTo_ADVANCE_TO_ROUND && nextID != "" {
		return refuseField(InvalidRequest, "nextCharacterId", "cannot go with a jump to the round, which starts nobody's turn")
	}
	if err := g.checkNoDefenceOwed(); err != nil {
		return err
	}
	g.announce(request.GetNarration())
	g.endReactions()

	switch {
	case nextID != "":
		return g.jumpToCharacter(nextID)
	case g.scene.FreePlay:
		return g.advanceFreePlay()
	case to == gamev1.AdvanceTo_ADVANCE_TO_TURN:
		if !slices.ContainsFunc(g.scene.TurnOrder, func(id string) bool { return !g.peek(id).TakenOut }) {
			return refuse(NoOneCanAct, "refusal.noOneCanAct")
		}
		return g.stepUntil(func() bool { return g.scene.ActiveCharacterId != "" })
	case to == gamev1.AdvanceTo_ADVANCE_TO_ROUND:
		return g.stepUntil(func() bool { return g.scene.Phase == situationPhase })
	default:
		return g.stepUntil(func() bool { return true })
	}
}

// endReactions ends the chances to reroll (D4) and soak (D5), and each call that is not waiting for
// a turn (B11).
func (g *game) endReactions() {
	for c := range g.everyone(func(c *gamev1.CharacterState) bool {
		return c.Reroll != nil || c.Soak != nil || c.Character.Play.CalledRoll != nil
	}) {
		c.state.Reroll, c.state.Soak = nil, nil
		if !c.Play.CalledRoll.GetWaitsForTurn() {
			g.lapseCall(c)
		}
	}
}

// stepUntil advances by one phase or turn at a time, at least once, until arrived returns true
// (G1).
func (g *game) stepUntil(arrived func() bool) error {
	waiting := g.scene.TurnOrder // the rest of the order, so that a jump scans it only once
	for {
		var err error
		switch g.scene.Phase {
		case situationPhase:
			g.beginPhase(intentionsPhase)
		case intentionsPhase:
			g.beginPhase(actionsPhase)
			waiting, err = g.nextTurn(g.scene.TurnOrder)
		case actionsPhase:
			g.endActiveTurn()
			waiting, err = g.nextTurn(waiting)
		default:
			err = g.beginRound(situationPhase)
		}
		if err != nil || arrived() {
			return err
		}
	}
}

// nextTurn begins the turn of the first character in order that has not had one and can take it, or
// else the Events phase (G4). It returns the rest of the order.
func (g *game) nextTurn(order []string) ([]string, error) {
	for i, id := range order {
		if g.peek(id).Play.HadTurn {
			continue
		}
		c := g.find(id)
		if canTakeTurn(c.Character) {
			g.beginTurn(c)
			return order[i+1:], nil
		}
		g.skipTurn(c)
	}
	return nil, g.runEvents()
}

func canTakeTurn(c *gamev1.Character) bool { return !c.TakenOut && !c.Play.TurnForfeited }

// jumpToCharacter goes to the turn of the director's choice, passing nobody over (G4).
func (g *game) jumpToCharacter(id string) error {
	c, err := g.character("nextCharacterId", id)
	if err != nil {
		return err
	}
	if err := g.checkInOrder(c); err != nil {
		return err
	}
	if c.Play.HadTurn && g.scene.Phase != eventsPhase {
		return refuse(TurnAlreadyTaken, "refusal.turnAlreadyTaken", c.fact())
	}
	if err := c.checkInAction(); err != nil {
		return err
	}
	if err := c.checkNotForfeited(); err != nil {
		return err
	}

	if g.scene.Phase == eventsPhase {
		if err := g.beginRound(situationPhase); err != nil {
			return err
		}
	}
	for g.scene.Phase < actionsPhase {
		g.beginPhase(g.scene.Phase + 1)
	}
	g.endActiveTurn()
	g.beginTurn(c)
	return nil
}

// advanceFreePlay ends a turn for everyone, runs Events, and starts a turn for
// everyone in the next round (G8).
func (g *game) advanceFreePlay() error {
	midTurn := func(c *gamev1.CharacterState) bool {
		play := c.Character.Play
		return play.WaitingBoost != nil || len(play.Assists) > 0 || play.Rested
	}
	for c := range g.everyone(midTurn) {
		g.closeTurn(c)
	}
	if err := g.runEvents(); err != nil {
		return err
	}
	if err := g.beginRound(actionsPhase); err != nil {
		return err
	}
	for c := range g.everyone(midTurn) {
		g.advanceRunup(c)
	}
	return nil
}

// beginRound gives everyone a turn to take, and clears the intentions (G3).
func (g *game) beginRound(phase gamev1.Phase) error {
	if g.scene.Round >= maxRound {
		return tooManyRounds()
	}
	g.scene.Round++
	for c := range g.everyone(func(c *gamev1.CharacterState) bool {
		return c.Character.Play.HadTurn || c.Character.Play.Intention != ""
	}) {
		c.Play.HadTurn, c.Play.Intention = false, ""
	}
	g.endCooldowns()
	g.beginPhase(phase)
	return nil
}

func tooManyRounds() error {
	return refuse(LimitExceeded, "limit.rounds", limit(maxRound))
}

func (g *game) beginPhase(phase gamev1.Phase) {
	g.scene.Phase = phase
	g.log(nil, &gamev1.Event{Detail: &gamev1.Event_PhaseBegan{PhaseBegan: &gamev1.PhaseBegan{Round: g.scene.Round, Phase: phase}}})
}
