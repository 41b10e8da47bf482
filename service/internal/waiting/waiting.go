// Package waiting is the one place that says whom a game is waiting on.
package waiting

import (
	"slices"

	"github.com/boonbane/boonbane/engine"
	apiv1 "github.com/boonbane/boonbane/gen/boonbane/api/v1"
	gamev1 "github.com/boonbane/boonbane/gen/boonbane/game/v1"
	storagev1 "github.com/boonbane/boonbane/internal/gen/boonbane/storage/v1"
)

// A Wait is one thing that a game waits for from a player character or an ally.
type Wait struct {
	CharacterID string
	Reason      apiv1.Waiting
}

// In returns the waits on the characters of a state, or of parts of one, in their order.
func In(state *gamev1.State) []Wait {
	var waits []Wait
	for _, stored := range state.GetCharacters() {
		character := stored.GetCharacter()
		if !engine.OnPlayersSide(character) || character.GetHidden() {
			continue
		}
		id := character.GetId()
		if id == state.GetScene().GetActiveCharacterId() {
			waits = append(waits, Wait{id, apiv1.Waiting_WAITING_TURN})
		}
		if character.GetPlay().GetCalledRoll() != nil {
			waits = append(waits, Wait{id, apiv1.Waiting_WAITING_CALL})
		}
		if character.GetPlay().GetDefence() != nil {
			waits = append(waits, Wait{id, apiv1.Waiting_WAITING_DEFENCE})
		}
	}
	return waits
}

// On returns those of the waits that fall on a seat. Only a player's is waited on.
func On(seat *storagev1.Seat, waits []Wait) []Wait {
	if apiv1.Role(seat.GetRole()) != apiv1.Role_ROLE_PLAYER {
		return nil
	}
	return slices.DeleteFunc(slices.Clone(waits), func(wait Wait) bool {
		return !slices.Contains(seat.GetCharacterIds(), wait.CharacterID)
	})
}
