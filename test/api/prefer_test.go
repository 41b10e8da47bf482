package api

import (
	"testing"

	"google.golang.org/protobuf/proto"

	apiv1 "github.com/boonbane/boonbane/gen/boonbane/api/v1"
	gamev1 "github.com/boonbane/boonbane/gen/boonbane/game/v1"
)

func TestAMinimalAnswerKeepsTheResultTheRevisionAndTheCursor(t *testing.T) {
	eachTransport(t, func(t *testing.T, over transport) {
		owner := over.onFile(t).open(mill())
		for _, line := range []string{
			`resolveAction {"characterId": "ines", "abilityDie": "DIE_D6", "difficulty": "DIE_D6"}`,
			`updateCharacter {"characterId": "ines", "character": {"grit": 1}}`,
			`revealDice`,
		} {
			minimal := owner.withHeader("prefer", "return=minimal").do(line, requestID(line[:8]))
			// The preference is no part of the request, so a repeat can have the whole answer.
			want := owner.do(line, requestID(line[:8]))
			change := want.(interface{ GetChange() *gamev1.Change }).GetChange()
			if len(change.GetEvents()) == 0 {
				t.Fatalf("%s: the repeat has no events", line)
			}
			kept := &gamev1.Change{Revision: change.GetRevision(), Cursor: change.GetCursor()}
			proto.Reset(change)
			proto.Merge(change, kept)
			if !proto.Equal(minimal, want) {
				t.Errorf("%s: got %v, want %v", line, minimal, want)
			}
		}
	})
}

func TestThePreferHeaderIsReadAsItsRFCSays(t *testing.T) {
	overGRPCAndREST(t, func(t *testing.T, over transport) {
		owner := over.onFile(t).open(mill())
		for header, minimal := range map[string]bool{
			`wait=10, Return = "minimal"; x=y`: true,
			`return=minimal,respond-async`:     true,
			`return=representation`:            false,
			`return=minimalist`:                false,
			`no-return=minimal`:                false,
		} {
			answer := owner.withHeader("prefer", header).do(`narrate {"text": "Rain."}`).(*apiv1.NarrateResponse)
			if got := len(answer.GetChange().GetEvents()) == 0; got != minimal {
				t.Errorf("%s: minimal is %t", header, got)
			}
		}
	})
}
