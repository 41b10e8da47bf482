package story

import (
	"cmp"
	"slices"

	"github.com/boonbane/boonbane/engine"
	gamev1 "github.com/boonbane/boonbane/gen/boonbane/game/v1"
	storagev1 "github.com/boonbane/boonbane/internal/gen/boonbane/storage/v1"
	"github.com/boonbane/boonbane/locale"
)

// A writer lays changes out: narration as prose, speech and asides as quotations, and mechanics as a list.
type writer struct {
	doc      *document
	language *locale.Language
	seats    map[string]*storagev1.Seat
	// opening is the scene in which the story begins, until its heading is written or not needed.
	opening *gamev1.Scene
	// round is the latest one in this scene. roundDue is true until its label is written, which waits
	// for something to tell, so that a round in which nothing happened has none.
	round    int32
	roundDue bool
}

func (w *writer) change(change *gamev1.Change) {
	for rest := change.GetEvents(); len(rest) > 0; {
		n := 1
		for n < len(rest) && rest[n].GetCommand() == rest[0].GetCommand() {
			n++
		}
		command := rest[:n]
		rest = rest[n:]
		// A scene's heading comes before the cast that the same command adds.
		if at := slices.IndexFunc(command, startsScene); at >= 0 {
			w.opening, w.round, w.roundDue = nil, 0, false
			w.doc.heading(sceneLevel, cmp.Or(oneLine(command[at].GetSceneStarted().GetName()), w.language.Format("story.untitledScene")))
			if !slices.ContainsFunc(rest, replacesScene) { // The change has only the last scene of a batch.
				w.doc.prose(change.GetScene().GetDescription())
			}
		}
		// A change of scene ends every defeat, which is not a return to the action.
		resets := slices.ContainsFunc(command, replacesScene)
		for _, event := range command {
			if isTold(event) && (!resets || event.GetReturned() == nil) {
				w.event(event, change.GetSeatId())
			}
		}
	}
}

// open writes the heading of the scene in which the story begins, once, if it has a name.
func (w *writer) open() {
	if name := w.opening.GetName(); oneLine(name) != "" {
		w.doc.heading(sceneLevel, name)
	}
	w.opening = nil
}

func (w *writer) event(event *gamev1.Event, seatID string) {
	opening := w.opening
	w.open()
	if w.roundDue && event.GetPhaseBegan() == nil && event.GetSceneEnded() == nil {
		w.roundDue = false
		w.doc.label(w.language.Format("event.phaseBegan", locale.Number("round", w.round), locale.Text("phase", "")))
	}
	switch detail := event.GetDetail().(type) {
	case *gamev1.Event_SessionCreated:
		w.doc.prose(opening.GetDescription())
	case *gamev1.Event_Narrated:
		w.speech(event.GetSubject(), detail.Narrated, seatID)
	case *gamev1.Event_WorldEventFired:
		w.doc.prose(event.GetSummary())
	case *gamev1.Event_PhaseBegan:
		if round := detail.PhaseBegan.GetRound(); round != w.round {
			// The first phase that free play logs is Events, when the round's play has already been told.
			w.round, w.roundDue = round, detail.PhaseBegan.GetPhase() != gamev1.Phase_PHASE_EVENTS
		}
	case *gamev1.Event_SceneEnded:
		w.round, w.roundDue = 0, false
		detail.SceneEnded.Name = "" // The heading has its name.
		w.doc.item(engine.SummarizeIn(w.language, event))
	default:
		w.doc.item(event.GetSummary())
	}
}

func (w *writer) speech(speaker *gamev1.Ref, said *gamev1.Narrated, seatID string) {
	switch {
	case said.GetAside():
		w.doc.quote(italic, engine.SpeechLabel(w.language, nil, w.sender(seatID), said), said.GetText())
	case speaker == nil && said.GetWhisper() == nil:
		w.doc.prose(said.GetText())
	default:
		w.doc.quote(bold, engine.SpeechLabel(w.language, speaker, "", said), said.GetText())
	}
}

// sender returns the name that the roster has for a change's seat. A change with no seat came from a key.
func (w *writer) sender(seatID string) string {
	if seatID == "" {
		return w.language.Format("name.director")
	}
	if seat := w.seats[seatID]; !seat.GetClaimable() && oneLine(seat.GetName()) != "" {
		return oneLine(seat.GetName())
	}
	return w.language.Format("name.someone")
}

func startsScene(event *gamev1.Event) bool { return event.GetSceneStarted() != nil }

func replacesScene(event *gamev1.Event) bool {
	return startsScene(event) || event.GetSceneEnded() != nil
}

// isTold reports whether an event gets a line. Preparation and bookkeeping do not: whose turn it is
// shows in who acts, and a chance that came up shows in its world event.
func isTold(event *gamev1.Event) bool {
	switch event.GetDetail().(type) {
	case *gamev1.Event_SceneStarted, *gamev1.Event_TurnBegan, *gamev1.Event_TurnSkipped, *gamev1.Event_ChanceRolled,
		*gamev1.Event_RollTakenBack, *gamev1.Event_DiceRevealed, *gamev1.Event_SessionImported,
		*gamev1.Event_PreparedCreated, *gamev1.Event_PreparedEdited, *gamev1.Event_PreparedDeleted, *gamev1.Event_PreparedUsed:
		return false
	default:
		return !event.GetQuiet()
	}
}
