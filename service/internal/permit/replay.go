package permit

import (
	"errors"
	"slices"

	"github.com/boonbane/boonbane/engine"
	gamev1 "github.com/boonbane/boonbane/gen/boonbane/game/v1"
	storagev1 "github.com/boonbane/boonbane/internal/gen/boonbane/storage/v1"
	"github.com/boonbane/boonbane/service/internal/access"
	"github.com/boonbane/boonbane/service/internal/view"
)

// MayReplay checks that the caller may get the answer to a repeated request id: entry or,
// if that is nil, REQUEST_ID_REUSED. Every seat sees request ids, so without this check a
// player could repeat the director's to confirm a guess at a hidden id.
func MayReplay(c access.Caller, state *gamev1.State, move engine.Move, entry *storagev1.Entry) error {
	if c.IsDirector() {
		return nil
	}
	for _, each := range move.Batch() {
		if err := MayReplay(c, state, each, entry); err != nil {
			return err
		}
	}
	u, err := mayRequest(c, state, move)
	// The seat that sent the first request gets its result, even if the sheets or house rules have changed since.
	if err != nil || entry.GetSeatId() == c.Seat.GetId() {
		return err
	}
	err = mayCommand(c, state, move.Command(), u)
	if refusal, ok := errors.AsType[*engine.Refusal](err); ok && refusal.Reason == engine.NotFound && wasInSight(u, entry) {
		return nil // It has only been hidden or deleted since.
	}
	return err
}

// wasInSight reports whether players saw all that a command names in its entry.
func wasInSight(u usage, entry *storagev1.Entry) bool {
	seen := map[string]bool{}
	for _, event := range entry.GetEvents() {
		for ref := range view.Refs(event) {
			seen[ref.GetId()] = !ref.GetHidden()
		}
	}
	return !slices.ContainsFunc(u.actors, func(id string) bool { return !seen[id] }) &&
		!slices.ContainsFunc(u.named, func(named namedID) bool { return !seen[named.id] })
}
