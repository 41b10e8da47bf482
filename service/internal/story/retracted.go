package story

import (
	"slices"

	"github.com/boonbane/boonbane/engine"
	gamev1 "github.com/boonbane/boonbane/gen/boonbane/game/v1"
	storagev1 "github.com/boonbane/boonbane/internal/gen/boonbane/storage/v1"
	"github.com/boonbane/boonbane/service/internal/ledger"
)

// maxOpenRerolls bounds the memory that a forged log can take. In play, each character has at most one.
const maxOpenRerolls = 500

// retractions records what undos and rerolls took back, in two bits for each revision.
type retractions struct {
	undone, rerolled bitset
	// firstScene is the scene before the oldest entry that has been noted, ignoring undone ones.
	firstScene *gamev1.Scene
	// rerollers are the characters whose reroll has been noted, but not yet their first roll.
	rerollers map[string]bool
	// takenOut has, by actor, the TakenOut events that were removed with a first roll, until its reroll.
	takenOut map[string][]*gamev1.Event
}

func newRetractions(now *ledger.Snapshot) *retractions {
	last := now.Cursor().Revision
	return &retractions{
		undone: newBitset(last), rerolled: newBitset(last), firstScene: now.State.GetScene(),
		rerollers: map[string]bool{}, takenOut: map[string][]*gamev1.Event{},
	}
}

// note records what an entry took back. It must be given entries newest first, from the log's end.
func (r *retractions) note(entry *storagev1.Entry) {
	revision := entry.GetRevision()
	if entry.GetCommand().GetUndo() != nil {
		r.undone.add(revision)
		r.undone.add(entry.GetPreviousUndoTarget())
	}
	if r.undone.has(revision) {
		return
	}
	if scene := entry.GetBefore().GetScene(); scene != nil {
		r.firstScene = scene
	}
	at := slices.IndexFunc(entry.GetEvents(), isActionRoll)
	if at < 0 {
		return
	}
	// A reroll replaces its character's latest roll that stands (D4).
	switch roll := entry.Events[at]; {
	case !roll.GetActionResolved().GetReroll():
		if r.rerollers[roll.GetSubject().GetId()] {
			r.rerolled.add(revision)
			delete(r.rerollers, roll.GetSubject().GetId())
		}
	case len(r.rerollers) < maxOpenRerolls:
		r.rerollers[roll.GetSubject().GetId()] = true
	}
}

// remove returns nil for an undo or an undone entry, and otherwise the entry without what a reroll
// took back. It must be given entries oldest first, and it changes their events.
func (r *retractions) remove(entry *storagev1.Entry) *storagev1.Entry {
	if r.undone.has(entry.GetRevision()) {
		return nil
	}
	// A roll is its entry's last command, so the events after it are its consequences.
	at := slices.IndexFunc(entry.GetEvents(), isActionRoll)
	if at < 0 {
		return entry
	}
	roll, consequences := entry.Events[at], entry.Events[at+1:]
	switch actor := roll.GetSubject().GetId(); {
	case r.rerolled.has(entry.GetRevision()):
		entry.Events = entry.Events[:at]
		r.takenOut[actor] = slices.DeleteFunc(consequences, func(event *gamev1.Event) bool { return event.GetTakenOut() == nil })
	case roll.GetActionResolved().GetReroll():
		roll.Alterations = nil // They describe the first roll's harm being lifted.
		roll.Summary = engine.Summarize(roll)
		entry.Events = slices.Concat(entry.Events[:at+1], withTakenOut(consequences, r.takenOut[actor]))
		delete(r.takenOut, actor)
	}
	return entry
}

// withTakenOut returns a reroll's consequences as if there had been no first roll. The log has no
// event for a character whom both rolls take out, and has Returned for one whom only the first did.
func withTakenOut(consequences, byFirstRoll []*gamev1.Event) []*gamev1.Event {
	for _, takenOut := range byFirstRoll {
		var latest *gamev1.Event
		for _, event := range consequences {
			if event.GetSubject().GetId() == takenOut.GetSubject().GetId() {
				latest = event
			}
		}
		if latest != nil && latest.GetReturned() == nil {
			takenOut.Subject = latest.Subject // The character may have been hidden or renamed since.
			takenOut.Summary = engine.Summarize(takenOut)
			consequences = append(consequences, takenOut)
		}
	}
	return slices.DeleteFunc(consequences, func(event *gamev1.Event) bool { return event.GetReturned() != nil })
}

func isActionRoll(event *gamev1.Event) bool {
	return event.GetActionResolved() != nil && !event.GetActionResolved().GetAutomatic()
}

// A bitset is a set of revisions.
type bitset []uint64

func newBitset(last int32) bitset { return make(bitset, last/64+1) }

func (b bitset) add(revision int32)      { b[revision/64] |= 1 << (revision % 64) }
func (b bitset) has(revision int32) bool { return b[revision/64]&(1<<(revision%64)) != 0 }
