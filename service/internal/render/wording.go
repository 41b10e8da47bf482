package render

import (
	"slices"

	"github.com/boonbane/boonbane/engine"
	gamev1 "github.com/boonbane/boonbane/gen/boonbane/game/v1"
	storagev1 "github.com/boonbane/boonbane/internal/gen/boonbane/storage/v1"
	"github.com/boonbane/boonbane/locale"
	"github.com/boonbane/boonbane/service/internal/view"
)

// A Wording puts the summaries of changes in a language. It words each event after the view has
// filtered it, so it can reveal nothing that the English does not. In the built-in English,
// entries keep the summaries with which they were stored.
type Wording struct {
	Language *locale.Language
	// undoneSummaries has, by the revision of each undone entry, its UndoneSummary in Language.
	undoneSummaries map[int32]string
}

// LoadUndone prepares the wording for some entries. An undo stores only the English of the event
// that it took back, which the director reads, so LoadUndone calls read for each undone entry that
// is not among them.
func (w *Wording) LoadUndone(sees view.View, entries []*storagev1.Entry, read func(revision int32) (*storagev1.Entry, error)) error {
	if w.Language == locale.English() || sees != view.Director {
		return nil
	}
	for _, entry := range entries {
		for _, event := range entry.GetEvents() {
			if undone := event.GetUndone(); undone.GetUndoneSummary() != "" && 0 < undone.Revision && undone.Revision < entry.GetRevision() {
				target, err := entryAt(undone.Revision, entries, read)
				if err != nil {
					return err
				}
				w.noteUndone(undone, target)
				break // An entry is at most one undo.
			}
		}
	}
	return nil
}

func entryAt(revision int32, known []*storagev1.Entry, read func(revision int32) (*storagev1.Entry, error)) (*storagev1.Entry, error) {
	if i := slices.IndexFunc(known, func(entry *storagev1.Entry) bool { return entry.GetRevision() == revision }); i >= 0 {
		return known[i], nil
	}
	return read(revision)
}

// noteUndone finds the quoted event by its summary, since releases differ in which event they quote.
func (w *Wording) noteUndone(undone *gamev1.Undone, target *storagev1.Entry) {
	for _, event := range target.GetEvents() {
		if event.GetSummary() == undone.UndoneSummary {
			if w.undoneSummaries == nil {
				w.undoneSummaries = map[int32]string{}
			}
			w.undoneSummaries[undone.Revision] = w.Summary(event)
			return
		}
	}
}

// Summary returns an event's summary. A kind of event that only a newer release knows keeps its English.
func (w Wording) Summary(event *gamev1.Event) string {
	if w.Language == locale.English() || event.GetDetail() == nil {
		return event.GetSummary()
	}
	return engine.SummarizeIn(w.Language, event)
}

// Apply returns a change with its events reworded. It replaces change.Events with copies, since
// the director's are the entry's own.
func (w Wording) Apply(change *gamev1.Change) *gamev1.Change {
	if w.Language == locale.English() {
		return change
	}
	events := make([]*gamev1.Event, len(change.Events))
	for i, event := range change.Events {
		event = event.CloneVT()
		if undone := event.GetUndone(); undone.GetUndoneSummary() != "" && w.undoneSummaries[undone.Revision] != "" {
			undone.UndoneSummary = w.undoneSummaries[undone.Revision]
		}
		event.Summary = w.Summary(event)
		events[i] = event
	}
	change.Events = events
	return change
}
