// Package waiting decides which seats a game is waiting on (R), for people's lists of games and
// for webhooks.
package waiting

import (
	"slices"

	"github.com/boonbane/boonbane/engine"
	apiv1 "github.com/boonbane/boonbane/gen/boonbane/api/v1"
	gamev1 "github.com/boonbane/boonbane/gen/boonbane/game/v1"
	storagev1 "github.com/boonbane/boonbane/internal/gen/boonbane/storage/v1"
)

// The reasons for a wait.
const (
	Turn     = apiv1.Waiting_WAITING_TURN
	Call     = apiv1.Waiting_WAITING_CALL
	Defence  = apiv1.Waiting_WAITING_DEFENCE
	Director = apiv1.Waiting_WAITING_DIRECTOR
)

// A Wait is one thing that a game waits for. The director's has no CharacterID.
type Wait struct {
	CharacterID string
	Reason      apiv1.Waiting
}

// In returns the waits that a state's player characters and visible allies can answer now, in order
// of character. underway reports whether the game waits on somebody: it has turns, or any call or
// defence is open.
func In(state *gamev1.State) (waits []Wait, underway bool) {
	underway = !state.GetScene().GetFreePlay()
	active := state.GetScene().GetActiveCharacterId()
	for _, stored := range state.GetCharacters() {
		character := stored.GetCharacter()
		id, called, attacked := character.GetId(), character.GetPlay().GetCalledRoll() != nil, character.GetPlay().GetDefence() != nil
		underway = underway || called || attacked
		if !engine.OnPlayersSide(character) || character.GetHidden() {
			continue
		}
		if id == active && engine.CanPlayTurn(state, id) {
			waits = append(waits, Wait{id, Turn})
		}
		if called && engine.CanAnswerCall(state, id) {
			waits = append(waits, Wait{id, Call})
		}
		if attacked {
			waits = append(waits, Wait{id, Defence})
		}
	}
	return waits, underway
}

// WithDirector returns the characters' waits, followed by the director's if the game is underway and
// waits on no player's seat.
func WithDirector(waits []Wait, underway bool, seats map[string]*storagev1.Seat) []Wait {
	waits = slices.DeleteFunc(slices.Clone(waits), func(wait Wait) bool { return wait.Reason == Director })
	for _, seat := range seats {
		if slices.ContainsFunc(waits, func(wait Wait) bool { return wait.IsOn(seat) }) {
			return waits
		}
	}
	if underway {
		waits = append(waits, Wait{Reason: Director})
	}
	return waits
}

// On returns those of the waits that are on a seat.
func On(seat *storagev1.Seat, waits []Wait) []Wait {
	return slices.DeleteFunc(slices.Clone(waits), func(wait Wait) bool { return !wait.IsOn(seat) })
}

// IsOn reports whether a seat is one that can answer the wait.
func (w Wait) IsOn(seat *storagev1.Seat) bool {
	role := apiv1.Role(seat.GetRole())
	if w.Reason == Director {
		return role == apiv1.Role_ROLE_DIRECTOR
	}
	return role == apiv1.Role_ROLE_PLAYER && slices.Contains(seat.GetCharacterIds(), w.CharacterID)
}

// Encode returns waits in their stored form.
func Encode(waits []Wait) (stored []*storagev1.Wait) {
	for _, wait := range waits {
		stored = append(stored, &storagev1.Wait{CharacterId: wait.CharacterID, Reason: int32(wait.Reason)})
	}
	return stored
}

// Decode is the inverse of Encode.
func Decode(stored []*storagev1.Wait) (waits []Wait) {
	for _, wait := range stored {
		waits = append(waits, Wait{wait.GetCharacterId(), apiv1.Waiting(wait.GetReason())})
	}
	return waits
}
