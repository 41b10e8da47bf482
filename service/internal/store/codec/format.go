package codec

import (
	"slices"

	gamev1 "github.com/boonbane/boonbane/gen/boonbane/game/v1"
	storagev1 "github.com/boonbane/boonbane/internal/gen/boonbane/storage/v1"
)

// A value's version names the oldest release that can safely use it. Readers of format 2 keep the
// fields that they do not know, so a new field needs a new version only if such a reader would leak
// a secret or break a rule by ignoring it.
const (
	// BaseVersion is the format of a value that needs no later one.
	BaseVersion = 2
	// Version is the newest format that this release reads and writes.
	Version = 3
)

// FormatOf returns the format in which a message is stored.
//
// A session's parts are always in the base format, since a reader decodes the head before them. A
// log entry has its own, since a watch reads entries without the head.
func FormatOf(message Message) int32 {
	var needs3 bool
	switch m := message.(type) {
	case *storagev1.Head:
		return max(m.GetFormat(), BaseVersion)
	case *storagev1.Entry:
		needs3 = stateNeeds3(m.GetBefore()) || stateNeeds3(m.GetAfter()) || slices.ContainsFunc(m.GetEvents(), eventNeeds3) ||
			m.GetSeatId() != "" && slices.ContainsFunc(m.GetEvents(), isAside)
	case *storagev1.Memory:
		needs3 = stateNeeds3(m.GetState())
	}
	if needs3 {
		return 3
	}
	return BaseVersion
}

// HeadFormat returns the value of Head.Format once an entry has been added to a session's log. It
// never falls, since the log keeps the entry.
func HeadFormat(head *storagev1.Head, entry *storagev1.Entry) int32 {
	if format := FormatOf(entry); format > FormatOf(head) {
		return format
	}
	return head.GetFormat()
}

func stateNeeds3(parts *gamev1.State) bool {
	return parts.GetPrepared() != nil ||
		slices.ContainsFunc(parts.GetCharacters(), characterNeeds3) ||
		slices.ContainsFunc(parts.GetScene().GetCounters(), (*gamev1.Counter).GetLasting)
}

func characterNeeds3(state *gamev1.CharacterState) bool {
	return state.GetCharacter().GetAlly() || state.GetCharacter().GetMembers() > 0
}

// eventNeeds3 reports whether a reader of format 2 would tell players of a secret event. It hides
// notes, as it does every field that it does not know, but not the fact that they were edited.
func eventNeeds3(event *gamev1.Event) bool {
	return event.GetNarrated().GetWhisper() != nil || event.GetQuickActionResolved().GetSecret() ||
		slices.Contains(event.GetCharacterEdited().GetFields(), "notes") ||
		slices.Contains(event.GetSessionEdited().GetFields(), "notes")
}

// isAside reports whether an event is an aside. A reader of format 2 shows one as the director's
// narration, which is wrong if a player sent it.
func isAside(event *gamev1.Event) bool { return event.GetNarrated().GetAside() }
