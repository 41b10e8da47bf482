package engine

import (
	"strings"

	gamev1 "github.com/boonbane/boonbane/gen/boonbane/game/v1"
	"github.com/boonbane/boonbane/locale"
)

// undo quotes the move's own summary if the reader has it, which only the director does. Players
// are told only the kind of its event. An edit has no such message, since the alterations say what is put back.
func (w writer) undo(event *gamev1.Event, undone *gamev1.Undone) string {
	if event.Alterations == nil { // The event was stored before alterations existed.
		return w.Format("undo.revision", locale.Number("revision", undone.GetRevision()), userText("summary", undone.GetUndoneSummary()))
	}
	fullStop := w.Format("text.sentence", locale.Text("text", ""))
	summary, kind := oneLine(strings.TrimSuffix(undone.GetUndoneSummary(), fullStop)), locale.ID(undone.GetUndoneKind())
	switch {
	case summary == "" && w.Has("undoOf."+kind) && undone.GetUndoneSubject() != nil:
		return w.Format("undoOf."+kind, locale.Text("who", w.name(undone.UndoneSubject)))
	case summary == "" && w.Has("undoAt."+kind):
		return w.Format("undoAt." + kind)
	default:
		return w.Format("undo.latest", locale.Text("summary", summary))
	}
}
