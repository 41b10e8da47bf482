package engine

import (
	"fmt"

	gamev1 "github.com/boonbane/boonbane/gen/boonbane/game/v1"
)

// tellSpeech summarises narration, a whisper or an aside. A whisper whose hidden speaker has been
// filtered out reads as the director's, so that it does not reveal that there is one.
func tellSpeech(speaker *gamev1.Ref, said *gamev1.Narrated) string {
	text, listeners := sentence(said.Text), listRefs(said.Listeners)
	switch whispered := said.Whisper != nil; {
	case said.Aside && listeners != "":
		return fmt.Sprintf("Out of character, whispering to %s: %s", listeners, text)
	case said.Aside && whispered:
		return "Out of character, whispering to the director: " + text
	case said.Aside:
		return "Out of character: " + text
	case speaker == nil && listeners != "":
		return fmt.Sprintf("Director, whispering to %s: %s", listeners, text)
	case speaker == nil && whispered:
		return "Director, in private: " + text
	case speaker == nil:
		return "Director: " + text
	case listeners != "":
		return fmt.Sprintf("%s, whispering to %s: %s", NameOf(speaker), listeners, text)
	case whispered:
		return fmt.Sprintf("%s, whispering to the director: %s", NameOf(speaker), text)
	default:
		return NameOf(speaker) + ": " + text
	}
}
