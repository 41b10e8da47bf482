package view

import (
	"slices"

	"github.com/boonbane/boonbane/engine"
	gamev1 "github.com/boonbane/boonbane/gen/boonbane/game/v1"
	storagev1 "github.com/boonbane/boonbane/internal/gen/boonbane/storage/v1"
)

// A Reader is whoever reads a log entry. View decides what they see of everything but whispers
// (P1), which also depend on the other fields. The zero Reader sees only what every seat does.
type Reader struct {
	View View
	// SeatID is the reader's seat. A seat sees the whispers that it sent.
	SeatID string
	// CharacterIDs are the characters of a player's seat. The reader sees whispers from or to any of
	// them that is, in State, a visible player character or ally.
	CharacterIDs []string
	// State is the game at the time of reading, not at the entry's revision.
	State *gamev1.State
}

// An Audience is the readers who see an entry alike. It is comparable, for use as a cache key.
type Audience struct {
	view View
	// missed has a byte for each whisper or secret roll in the entry, which is 1 if they miss it.
	missed string
}

// Audience returns the audience that the reader belongs to for an entry.
func (r Reader) Audience(entry *storagev1.Entry) Audience {
	var missed []byte
	for _, event := range entry.GetEvents() {
		if r.misses(entry, event) {
			missed = append(missed, 1)
		} else if isPrivate(event) {
			missed = append(missed, 0)
		}
	}
	return Audience{r.View, string(missed)}
}

// MissesAny reports whether an entry has a whisper or a secret roll that is not for the reader.
func (r Reader) MissesAny(entry *storagev1.Entry) bool {
	return slices.ContainsFunc(entry.GetEvents(), func(event *gamev1.Event) bool { return r.misses(entry, event) })
}

// isPrivate reports whether an event is a whisper (P1) or a secret roll (P3).
func isPrivate(event *gamev1.Event) bool {
	return isWhisper(event) || event.GetQuickActionResolved().GetSecret()
}

func isWhisper(event *gamev1.Event) bool { return event.GetNarrated().GetWhisper() != nil }

// misses reports whether one of an entry's events is private, and not for the reader.
func (r Reader) misses(entry *storagev1.Entry, event *gamev1.Event) bool {
	switch {
	case r.View == Director || !isPrivate(event):
		return false
	case !isWhisper(event):
		return true
	}
	sent := r.SeatID != "" && r.SeatID == entry.GetSeatId()
	return !sent && !r.plays(event.GetSubject()) && !slices.ContainsFunc(event.GetNarrated().GetListeners(), r.plays)
}

// plays reports whether the reader holds a character that is now a player character or a visible ally.
func (r Reader) plays(ref *gamev1.Ref) bool {
	if !slices.Contains(r.CharacterIDs, ref.GetId()) {
		return false
	}
	character, ok := engine.CharacterOf(r.State, ref.GetId())
	return ok && engine.OnPlayersSide(character) && !character.GetHidden()
}
