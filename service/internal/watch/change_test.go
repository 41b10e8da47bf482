package watch

import (
	"testing"

	gamev1 "github.com/boonbane/boonbane/gen/boonbane/game/v1"
	storagev1 "github.com/boonbane/boonbane/internal/gen/boonbane/storage/v1"
	"github.com/boonbane/boonbane/locale"
	"github.com/boonbane/boonbane/service/internal/render"
	"github.com/boonbane/boonbane/service/internal/view"
)

func TestAChangeIsRenderedOnceForEachAudienceAndLanguage(t *testing.T) {
	state := &gamev1.State{Characters: []*gamev1.CharacterState{{Character: &gamev1.Character{Id: "ines", Kind: gamev1.CharacterKind_CHARACTER_KIND_PLAYER}}}}
	whisper := &gamev1.Narrated{Text: "Psst", Whisper: &gamev1.Whisper{CharacterIds: []string{"ines"}}, Listeners: []*gamev1.Ref{{Id: "ines"}}}
	change := changesOf([]*storagev1.Entry{{SeatId: "sender", Events: []*gamev1.Event{{Detail: &gamev1.Event_Narrated{Narrated: whisper}}}}})[0]
	audiences := [][]view.Reader{
		{{View: view.Director}, {View: view.Director, SeatID: "director"}},
		{{SeatID: "sender"}, {SeatID: "listener", CharacterIDs: []string{"ines"}, State: state}},
		{{SeatID: "spectator"}, {SeatID: "other", CharacterIDs: []string{"bram"}, State: state}},
	}
	languages := []string{"de", "en"}
	for _, readers := range audiences {
		for _, tag := range languages {
			first, second := render.Wording{Language: locale.BuiltIn().Match(tag)}, render.Wording{Language: locale.BuiltIn().Match(tag + "-CH")}
			if change.Message(readers[0], first) != change.Message(readers[1], second) {
				t.Errorf("%v do not share a message in %s", readers, tag)
			}
		}
	}
	if want := len(audiences) * len(languages); len(change.messages) != want {
		t.Errorf("it was rendered %d times, want %d", len(change.messages), want)
	}
	if stored := change.Entry.Events[0].Summary; stored != "" {
		t.Errorf("the entry's own summary became %q", stored)
	}
}
