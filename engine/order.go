package engine

import (
	"slices"

	gamev1 "github.com/boonbane/boonbane/gen/boonbane/game/v1"
)

// beginTurns turns free play into turns, with no change of scene (L2).
func (g *game) beginTurns(request *gamev1.BeginTurns) error {
	var f faults
	f.characterIDs("turnOrder", request.TurnOrder, existsIn(g.characters))
	if err := f.err(); err != nil {
		return err
	}
	if !g.scene.FreePlay {
		return refuse(WrongKindOfScene, "refusal.alreadyInTurns")
	}
	if err := g.checkNoDefenceOwed(); err != nil {
		return err
	}

	g.scene.FreePlay, g.scene.Phase, g.scene.TurnOrder = false, situationPhase, slices.Clone(request.TurnOrder)
	g.log(nil, &gamev1.Event{
		Detail:      &gamev1.Event_TurnsBegan{TurnsBegan: &gamev1.TurnsBegan{Order: mapped(request.TurnOrder, g.refTo)}},
		Alterations: g.setConflict(request.Conflict),
	})
	g.resetTurns()
	return nil
}

// endTurns is the way back to free play (L2).
func (g *game) endTurns(request *gamev1.EndTurns) error {
	if g.scene.FreePlay {
		return refuse(WrongKindOfScene, "refusal.alreadyInFreePlay")
	}
	if err := g.checkNoDefenceOwed(); err != nil {
		return err
	}

	g.scene.FreePlay, g.scene.Phase, g.scene.TurnOrder, g.scene.ActiveCharacterId = true, actionsPhase, nil, ""
	g.log(nil, &gamev1.Event{Detail: &gamev1.Event_TurnsEnded{TurnsEnded: &gamev1.TurnsEnded{}}, Alterations: g.setConflict(request.Conflict)})
	g.resetTurns()
	return nil
}

// setConflict applies a request's optional conflict. It returns the difference, or nil if there is none.
func (g *game) setConflict(conflict *bool) *gamev1.Alterations {
	if conflict == nil || *conflict == g.scene.Conflict {
		return nil
	}
	var altered alterations
	altered.add(sceneRef(), differences(&gamev1.Scene{Conflict: g.scene.Conflict}, &gamev1.Scene{Conflict: *conflict}))
	g.scene.Conflict = *conflict
	return altered.all()
}

// resetTurns ends all that belongs to a turn, and leaves what belongs to the round or the scene.
func (g *game) resetTurns() {
	g.endReactions()
	for c := range g.everyone(hasPlayState) {
		g.dropPreparations(c)
		g.closeTurn(c)
		c.Play.HadTurn, c.Play.TurnForfeited = false, false
	}
}

// hasPlayState reports whether any field of a character's play state is set.
func hasPlayState(c *gamev1.CharacterState) bool { return c.Character.Play.SizeVT() > 0 }

// endTurn advances the round by one step, at the request of the active character (L3).
func (g *game) endTurn(request *gamev1.EndTurn) error {
	c, err := g.character("characterId", request.CharacterId)
	if err != nil {
		return err
	}
	if g.scene.FreePlay {
		return refuse(NotYourTurn, "refusal.noTurnToEnd", c.fact())
	}
	if err := g.checkOwnTurn(c); err != nil {
		return err
	}
	return g.advanceRound(&gamev1.AdvanceRound{})
}
