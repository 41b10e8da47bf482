package engine

import (
	gamev1 "github.com/boonbane/boonbane/gen/boonbane/game/v1"
	"github.com/boonbane/boonbane/locale"
)

func (w writer) speech(speaker *gamev1.Ref, said *gamev1.Narrated) string {
	label := SpeechLabel(w.Language, speaker, "", said)
	return w.Format("speech.line", locale.Text("label", label), locale.Text("text", w.sentence(oneLine(said.Text))))
}

// SpeechLabel returns the words that introduce narration, a whisper or an aside, such as "Wren:".
// sender is the name of the person who sent an aside, and may be empty. A whisper whose hidden
// speaker has been filtered out reads as the director's, so that it does not reveal that there is one.
func SpeechLabel(language *locale.Language, speaker *gamev1.Ref, sender string, said *gamev1.Narrated) string {
	w := writer{language}
	listeners, whispered := w.names("listeners", said.GetListeners()), locale.Flag("whispered", said.GetWhisper() != nil)
	switch {
	case said.GetAside():
		return w.Format("speech.aside", userText("who", sender), listeners, whispered)
	case speaker == nil:
		return w.Format("speech.director", listeners, whispered)
	default:
		return w.Format("speech.character", locale.Text("who", w.name(speaker)), listeners, whispered)
	}
}
