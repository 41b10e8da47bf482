package engine

import gamev1 "github.com/boonbane/boonbane/gen/boonbane/game/v1"

// CanAnswerCall reports whether a character has a called roll that it could make now, with its
// turn's action or a held one (B11, R).
func CanAnswerCall(state *gamev1.State, id string) bool {
	character, _ := CharacterOf(state, id)
	play := character.GetPlay()
	return play.GetCalledRoll() != nil && (tryCall(state, id, false) == nil || play.HeldAction != nil && tryCall(state, id, true) == nil)
}

// tryCall makes the checks of a called resolveAction that do not depend on the ability or the dice.
func tryCall(state *gamev1.State, id string, held bool) error {
	g := newGame(state, dryRun{})
	actor := g.find(id)
	t, err := g.termsFor(actor, &gamev1.ResolveAction{Called: true, Held: held})
	if err != nil {
		return err
	}
	if _, err := t.difficulty(); err != nil {
		return err
	}
	_, _, err = g.takeAction(actor, held, t.OutOfTurn, len(t.Targets))
	return err
}

// CanPlayTurn reports whether it is a character's turn, and it can now either take its action or,
// at a table where players end their own turns, end it (R).
func CanPlayTurn(state *gamev1.State, id string) bool {
	sheet, ok := CharacterOf(state, id)
	if !ok || id != state.GetScene().GetActiveCharacterId() || sheet.TakenOut {
		return false
	}
	if c := (&character{Character: sheet}); !c.Play.ActionUsed && !c.concentrating() {
		return true
	}
	return state.GetSettings().GetHouseRules().GetPlayersEndTurns() && newGame(state, dryRun{}).checkNoDefenceOwed() == nil
}
