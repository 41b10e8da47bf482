package ledger

import (
	"fmt"

	"github.com/boonbane/boonbane/engine"
	gamev1 "github.com/boonbane/boonbane/gen/boonbane/game/v1"
	storagev1 "github.com/boonbane/boonbane/internal/gen/boonbane/storage/v1"
)

// These bound the time and memory of checking an imported log. No session that the server made exceeds them.
const (
	maxCharacters = 500
	maxPrepared   = 200
	maxStateBytes = 4 << 20
)

// A HistoryError says why an imported entry cannot come next in its log.
type HistoryError struct {
	revision int32
	why      string
}

func (e *HistoryError) Error() string { return fmt.Sprintf("revision %d %s", e.revision, e.why) }

// A history checks that each entry of an imported log follows from the last.
type history struct {
	state       *gamev1.State
	stateBytes  int
	undoTargets []int32 // a stack, with 0 at the bottom
	// moves are the revisions for which movesOn is true, and that have not been undone. movedOn is the
	// value for Head.MovedOn.
	moves   []int32
	movedOn int32
}

func (h *history) undoTarget() int32 { return h.undoTargets[len(h.undoTargets)-1] }

func (h *history) add(entry *storagev1.Entry) error {
	before, after := entry.GetBefore(), entry.GetAfter()
	h.stateBytes += after.SizeVT() - before.SizeVT()
	affected := entry.GetSight().GetAffected()
	if max(h.stateBytes, affected.SizeVT()) > maxStateBytes || !isSorted(before) || !isSorted(after) || !isSorted(affected) {
		return &HistoryError{entry.GetRevision(), "is past a limit, or does not list its characters or prepared entries in order"}
	}
	next := engine.Patch(h.state, before, after)
	follows := engine.Patch(next, after, before).EqualVT(h.state) || entry.GetRevision() == 1 && before.SizeVT() == 0
	undo := entry.GetCommand().GetUndo() != nil
	if !follows || !isSorted(next) || entry.GetPreviousUndoTarget() != h.undoTarget() || undo && h.undoTarget() == 0 {
		return &HistoryError{entry.GetRevision(), "does not follow from the one before it"}
	}
	h.state = next
	switch {
	case undo:
		if last := len(h.moves) - 1; last >= 0 && h.moves[last] == h.undoTarget() {
			h.moves, h.movedOn = h.moves[:last], entry.GetRevision()
		}
		h.undoTargets = h.undoTargets[:len(h.undoTargets)-1]
		entry.NextUndoTarget = new(h.undoTarget())
		return nil
	case isUndoable(entry.GetCommand(), before, after, entry.GetEvents()):
		h.undoTargets = append(h.undoTargets, entry.GetRevision())
	}
	if entry.GetRevision() == 1 || movesOn(before, after, entry.GetEvents()) {
		h.moves, h.movedOn = append(h.moves, entry.GetRevision()), entry.GetRevision()
	}
	return nil
}

// isSorted reports whether the lists of parts are within their limits, and in order of id with none twice.
func isSorted(parts *gamev1.State) bool {
	characterID := func(state *gamev1.CharacterState) string { return state.GetCharacter().GetId() }
	return hasAscendingIDs(parts.GetCharacters(), characterID, maxCharacters) &&
		hasAscendingIDs(parts.GetPrepared().GetEntries(), (*gamev1.Prepared).GetId, maxPrepared)
}

func hasAscendingIDs[T any](list []T, idOf func(T) string, limit int) bool {
	last := ""
	for _, item := range list {
		if idOf(item) <= last {
			return false
		}
		last = idOf(item)
	}
	return len(list) <= limit
}
