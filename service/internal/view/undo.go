package view

import (
	"slices"

	gamev1 "github.com/boonbane/boonbane/gen/boonbane/game/v1"
	storagev1 "github.com/boonbane/boonbane/internal/gen/boonbane/storage/v1"
)

// Undone describes an entry that is being undone, given the state that the undo leads to. The
// director gets its summary. Players get only the kind and subject of an event that they all saw.
func Undone(target *storagev1.Entry, after *gamev1.State) *gamev1.Undone {
	undone := &gamev1.Undone{Revision: target.GetRevision()}
	// Narration sent with a move is logged before it, and is not the move.
	isNarration := func(event *gamev1.Event) bool { return event.GetNarrated() != nil }
	if events := target.GetEvents(); len(events) > 0 {
		move := slices.IndexFunc(events, func(event *gamev1.Event) bool { return !isNarration(event) })
		undone.UndoneSummary = events[max(move, 0)].GetSummary()
	}

	seen := slices.DeleteFunc(Reader{}.Change(target).GetEvents(), isNarration)
	switch {
	case len(seen) == 0:
	case seen[0].GetCommand() != seen[len(seen)-1].GetCommand():
		undone.UndoneKind = "batch"
	default:
		event := mainEvent(seen)
		detail := event.ProtoReflect()
		undone.UndoneKind = detail.WhichOneof(detail.Descriptor().Oneofs().ByName("detail")).JSONName()
		if undone.UndoneSubject = event.GetSubject(); undone.UndoneSubject != nil {
			undone.UndoneSubject.Hidden = isHidden(after, undone.UndoneSubject)
		}
	}
	return undone
}

// mainEvent returns the event that best describes one command: the last one that begins a turn, phase
// or scene or resolves an action, or else the first. Earlier events can be side effects, such as the
// end of the previous turn or the cost of a boost.
func mainEvent(events []*gamev1.Event) *gamev1.Event {
	for _, event := range slices.Backward(events) {
		if event.GetTurnBegan() != nil || event.GetPhaseBegan() != nil || event.GetSceneStarted() != nil || event.GetActionResolved() != nil {
			return event
		}
	}
	return events[0]
}

// isHidden reports whether the thing that a ref points to is in a state, and is hidden there.
func isHidden(state *gamev1.State, ref *gamev1.Ref) bool {
	if thingOf(ref).counter {
		return slices.ContainsFunc(state.GetScene().GetCounters(), func(c *gamev1.Counter) bool { return c.GetId() == ref.GetId() && c.GetHidden() })
	}
	challenge, ok := Find(state, ref.GetId())
	return ok && challenge.GetHidden()
}
