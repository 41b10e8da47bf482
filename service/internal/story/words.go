package story

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/boonbane/boonbane/engine"
	gamev1 "github.com/boonbane/boonbane/gen/boonbane/game/v1"
)

// This file has all of the story's own words, as plain text. The rest are events' summaries.

const director = "Director"

func title(name string) string { return cmp.Or(oneLine(name), "An untitled game") }

func sceneTitle(name string) string { return cmp.Or(oneLine(name), "An untitled scene") }

func roundLabel(round int32) string { return fmt.Sprintf("Round %d", round) }

// speechLabel introduces a character's words, or the director's whisper. A hidden speaker reads as the director.
func speechLabel(speaker *gamev1.Ref, said *gamev1.Narrated) string {
	switch listeners := names(said.GetListeners()); {
	case speaker == nil && listeners == "":
		return "Director, in private:"
	case speaker == nil:
		return fmt.Sprintf("Director, whispering to %s:", listeners)
	case listeners != "":
		return fmt.Sprintf("%s, whispering to %s:", engine.NameOf(speaker), listeners)
	case said.GetWhisper() != nil:
		return fmt.Sprintf("%s, whispering to the director:", engine.NameOf(speaker))
	default:
		return fmt.Sprintf("%s:", engine.NameOf(speaker))
	}
}

// asideLabel introduces talk out of character. sender is empty if its seat has no name, or is gone.
func asideLabel(sender string, said *gamev1.Narrated) string {
	sender = cmp.Or(sender, "Someone")
	switch listeners := names(said.GetListeners()); {
	case listeners != "":
		return fmt.Sprintf("%s, out of character, whispering to %s:", sender, listeners)
	case said.GetWhisper() != nil:
		return fmt.Sprintf("%s, out of character, whispering to the director:", sender)
	default:
		return fmt.Sprintf("%s, out of character:", sender)
	}
}

// names lists characters, as in "Wren, Tobit and Heron".
func names(refs []*gamev1.Ref) string {
	all := make([]string, len(refs))
	for i, ref := range refs {
		all[i] = engine.NameOf(ref)
	}
	if len(all) < 2 {
		return strings.Join(all, "")
	}
	return fmt.Sprintf("%s and %s", strings.Join(all[:len(all)-1], ", "), all[len(all)-1])
}
