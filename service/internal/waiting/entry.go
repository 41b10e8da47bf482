package waiting

import (
	"slices"

	"github.com/boonbane/boonbane/engine"
	gamev1 "github.com/boonbane/boonbane/gen/boonbane/game/v1"
	storagev1 "github.com/boonbane/boonbane/internal/gen/boonbane/storage/v1"
)

// Record returns the value of NewWaits for an entry that leads from one whole state to another. It is
// stored because whether a wait can be answered depends on parts that the entry does not have.
func Record(entry *storagev1.Entry, before, after *gamev1.State, seats map[string]*storagev1.Seat) *storagev1.NewWaits {
	waitsIn := func(state *gamev1.State) []Wait {
		waits, underway := In(state)
		return WithDirector(waits, underway, seats)
	}
	old := waitsIn(before)
	began := Encode(slices.DeleteFunc(waitsIn(after), func(wait Wait) bool { return slices.Contains(old, wait) && !Sets(entry, wait) }))
	for _, wait := range began {
		character, _ := engine.CharacterOf(after, wait.CharacterId)
		wait.CharacterName = character.GetName()
	}
	return &storagev1.NewWaits{Waits: began}
}

// Began returns the waits that an entry began. An earlier release did not record them, so for its
// entries they are those that an event announces.
func Began(entry *storagev1.Entry) []*storagev1.Wait {
	if recorded := entry.GetNewWaits(); recorded != nil {
		return recorded.GetWaits()
	}
	var waits []Wait
	for _, event := range entry.GetEvents() {
		wait, ok := announcedBy(event)
		if ok && event.GetSubject().GetKind() == gamev1.RefKind_REF_KIND_PLAYER && !slices.Contains(waits, wait) {
			waits = append(waits, wait)
		}
	}
	return Encode(waits)
}

// Sets reports whether an entry began a character's turn, or set, replaced or brought back its call
// or defence, according to the wait's reason.
func Sets(entry *storagev1.Entry, wait Wait) bool {
	if Announcement(entry.GetEvents(), wait) != nil {
		return true
	}
	if entry.GetCommand().GetUndo() == nil {
		return false
	}
	before, _ := engine.CharacterOf(entry.GetBefore(), wait.CharacterID)
	after, _ := engine.CharacterOf(entry.GetAfter(), wait.CharacterID)
	switch was, is := before.GetPlay(), after.GetPlay(); wait.Reason {
	case Call:
		return is.GetCalledRoll() != nil && !is.GetCalledRoll().EqualVT(was.GetCalledRoll())
	case Defence:
		return is.GetDefence() != nil && !isSameAttack(was.GetDefence(), is.GetDefence())
	default:
		return false
	}
}

// isSameAttack compares two defences, apart from what changes while one is owed: it gains help, and
// loses an attacker who is deleted.
func isSameAttack(was, restored *gamev1.Defence) bool {
	if was == nil {
		return false
	}
	restored = restored.CloneVT()
	restored.Assists = was.Assists
	if was.AttackerId == "" {
		restored.AttackerId = ""
	}
	return restored.EqualVT(was)
}

// Announcement returns the last of the events that announces a wait, or nil.
func Announcement(events []*gamev1.Event, wait Wait) *gamev1.Event {
	for _, event := range slices.Backward(events) {
		if announced, ok := announcedBy(event); ok && announced == wait {
			return event
		}
	}
	return nil
}

func announcedBy(event *gamev1.Event) (Wait, bool) {
	switch id := event.GetSubject().GetId(); event.GetDetail().(type) {
	case *gamev1.Event_TurnBegan:
		return Wait{id, Turn}, true
	case *gamev1.Event_RollCalled:
		return Wait{id, Call}, true
	case *gamev1.Event_DefenceOwed:
		return Wait{id, Defence}, true
	default:
		return Wait{}, false
	}
}
