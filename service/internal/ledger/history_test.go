package ledger

import (
	"fmt"
	"testing"

	gamev1 "github.com/boonbane/boonbane/gen/boonbane/game/v1"
	storagev1 "github.com/boonbane/boonbane/internal/gen/boonbane/storage/v1"
)

func cast(ids ...string) *gamev1.State {
	state := &gamev1.State{}
	for _, id := range ids {
		state.Characters = append(state.Characters, &gamev1.CharacterState{Character: &gamev1.Character{Id: id}})
	}
	return state
}

func TestAnImportedEntryKeepsToTheLimits(t *testing.T) {
	var full []string
	for i := range maxCharacters {
		full = append(full, fmt.Sprintf("c%03d", i))
	}
	for name, c := range map[string]struct {
		entry *storagev1.Entry
		ok    bool
	}{
		"an edit":                {&storagev1.Entry{Before: cast("c001", "c002"), After: cast("c001", "c002")}, true},
		"out of order":           {&storagev1.Entry{Before: cast("c002", "c001"), After: cast("c002", "c001")}, false},
		"one character too many": {&storagev1.Entry{After: cast("d")}, false},
		"another past":           {&storagev1.Entry{Before: cast("b")}, false},
	} {
		h := history{state: cast(full...), undoTargets: []int32{0}}
		c.entry.Revision = 2
		if err := h.add(c.entry); (err == nil) != c.ok {
			t.Errorf("%s: got %v", name, err)
		}
	}
}
