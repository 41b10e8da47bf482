package api

import (
	"strings"
	"testing"

	"google.golang.org/protobuf/types/known/fieldmaskpb"

	apiv1 "github.com/boonbane/boonbane/gen/boonbane/api/v1"
	gamev1 "github.com/boonbane/boonbane/gen/boonbane/game/v1"
)

func editInes(fields string) string {
	return `updateCharacter {"characterId": "ines", "character": {` + fields + `}}`
}

// Two sessions get the same edits, apart from notes. Their players cannot tell which is which.
func TestPlayersCannotTellThatNotesWereEdited(t *testing.T) {
	const gate, snare = `{"id": "gate", "name": "Sluice gate", "difficulty": "DIE_D8" NOTES}`, `{"id": "snare", "name": "Snare", "difficulty": "DIE_D6"}`
	eachTransport(t, func(t *testing.T, over transport) {
		s := over.onFile(t)
		noted, plain := s.open(mill()), s.open(mill())
		notedSees, plainSees := noted.spectator(), plain.spectator()
		for _, line := range []string{
			editInes(`"grit": 1 NOTES`),
			editInes(`"metadata": {"token": "ines.png"} NOTES`),
			`updateCharacter {"characterId": "reeve", "character": {"stress": 1 NOTES}}`,
			`updateSession {"session": {"name": "Renamed" NOTES}}`,
			`updateScene {"scene": {"metadata": {"map": "yard"} NOTES}}`,
			`updateScene {"scene": {"obstacles": [` + gate + `, ` + snare + `]}}`,
			`updateScene {"scene": {"obstacles": [` + snare + `, ` + gate + `]}}`,
			`undo`,
		} {
			got := noted.toldOf(notedSees, strings.ReplaceAll(line, "NOTES", `, "notes": "Plot `+noted.get().GetCursor()+`"`))
			want := plain.toldOf(plainSees, strings.ReplaceAll(line, "NOTES", ""))
			for _, change := range []*gamev1.Change{got, want} {
				change.Cursor, change.Time = "", nil
				if settings := change.GetSettings(); settings != nil {
					settings.DiceCommitment = ""
				}
			}
			same(t, line, got, want)
		}

		for _, line := range []string{
			editInes(`"notes": "Another plot"`),
			`updateSession {"session": {"notes": "Another plot"}}`,
			`updateScene {"scene": {"notes": "Another plot"}}`,
			batch(editInes(`"notes": "A third plot"`), `updateScene {"scene": {"notes": "A third plot"}}`),
		} {
			seen := noted.toldOf(notedSees, line)
			same(t, line, seen, &gamev1.Change{Revision: seen.GetRevision(), Cursor: seen.GetCursor(), Time: seen.GetTime()})
		}
		same(t, "the session", game(notedSees.get()), game(plainSees.get()))
	})
}

func TestAPlayerCanNeitherEraseNorGuessNotes(t *testing.T) {
	eachTransport(t, func(t *testing.T, over transport) {
		owner := over.onFile(t).open(mill())
		owner.do(`updateSession {"session": {"houseRules": {"playersEditSheets": true}}}`)
		owner.do(editInes(`"notes": "A spy"`))
		player := owner.player("ines")

		sheet := player.character("ines")
		sheet.Name = "Inês"
		resend := &apiv1.UpdateCharacterRequest{
			CharacterId: "ines", Character: sheet, RequestId: "resend", UpdateMask: &fieldmaskpb.FieldMask{Paths: []string{"name", "notes"}},
		}
		same(t, "a retry", must[*apiv1.UpdateCharacterResponse](player, resend), must[*apiv1.UpdateCharacterResponse](player, resend))
		player.do(batch(`updateCharacter {"characterId": "ines", "character": {"name": "Not in the mask"}, "updateMask": "notes"}`))
		kept := owner.character("ines")
		equal(t, "the sheet", []string{kept.GetName(), kept.GetNotes()}, []string{"Inês", "A spy"})

		right, wrong := player.refused(denied, editInes(`"notes": "A spy"`)), player.refused(denied, editInes(`"notes": "A saint"`))
		same(t, "the refusals of two guesses", right.Proto(), wrong.Proto())
		player.refused(denied, batch(`updateCharacter {"characterId": "ines", "character": {"notes": "A spy"}, "updateMask": "notes"}`))
		player.refused(denied, `createCharacter {"character": {"notes": "Mine"}}`)

		owner.do(`updateCharacter {"characterId": "ines", "character": {}, "updateMask": "notes"}`)
		equal(t, "the notes after the director erases them", owner.character("ines").GetNotes(), "")
	})
}
