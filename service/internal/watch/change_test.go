package watch

import (
	"testing"

	gamev1 "github.com/boonbane/boonbane/gen/boonbane/game/v1"
	storagev1 "github.com/boonbane/boonbane/internal/gen/boonbane/storage/v1"
	"github.com/boonbane/boonbane/service/internal/view"
)

func TestAChangeIsRenderedOnceForEachAudience(t *testing.T) {
	state := &gamev1.State{Characters: []*gamev1.CharacterState{{Character: &gamev1.Character{Id: "ines", Kind: gamev1.CharacterKind_CHARACTER_KIND_PLAYER}}}}
	whisper := &gamev1.Narrated{Text: "Psst", Whisper: &gamev1.Whisper{CharacterIds: []string{"ines"}}, Listeners: []*gamev1.Ref{{Id: "ines"}}}
	change := changesOf([]*storagev1.Entry{{SeatId: "sender", Events: []*gamev1.Event{{Detail: &gamev1.Event_Narrated{Narrated: whisper}}}}})[0]
	audiences := [][]view.Reader{
		{{View: view.Director}, {View: view.Director, SeatID: "director"}},
		{{SeatID: "sender"}, {SeatID: "listener", CharacterIDs: []string{"ines"}, State: state}},
		{{SeatID: "spectator"}, {SeatID: "other", CharacterIDs: []string{"bram"}, State: state}},
	}
	for _, readers := range audiences {
		if change.Message(readers[0]) != change.Message(readers[1]) {
			t.Errorf("%v do not share a message", readers)
		}
	}
	if len(change.messages) != len(audiences) {
		t.Errorf("it was rendered %d times, want %d", len(change.messages), len(audiences))
	}
}
