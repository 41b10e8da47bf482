package webhooks

import (
	"cmp"
	"slices"
	"strings"

	"github.com/boonbane/boonbane/engine"
	apiv1 "github.com/boonbane/boonbane/gen/boonbane/api/v1"
	gamev1 "github.com/boonbane/boonbane/gen/boonbane/game/v1"
	storagev1 "github.com/boonbane/boonbane/internal/gen/boonbane/storage/v1"
	"github.com/boonbane/boonbane/locale"
	"github.com/boonbane/boonbane/service/internal/render"
	"github.com/boonbane/boonbane/service/internal/view"
	"github.com/boonbane/boonbane/service/internal/waiting"
)

// waitEvents returns a seat.waiting event for each wait that an entry began, for each of the
// seats that it is on.
func waitEvents(entry *storagev1.Entry, seats map[string]*storagev1.Seat, languages *locale.Catalog) []event {
	began := waiting.Began(entry)
	if len(began) == 0 {
		return nil
	}
	shown := view.Reader{View: view.Players}.Change(entry).GetEvents()
	var events []event
	for i, wait := range waiting.Decode(began) {
		for id, seat := range seats {
			if !wait.IsOn(seat) || wait.Reason == waiting.Director && id == entry.GetSeatId() {
				continue
			}
			summary := summaryOf(languages.Match(seat.GetLanguage()), wait, began[i].GetCharacterName(), shown)
			data := &apiv1.WebhookEventData{
				Revision: new(entry.GetRevision()), SeatId: new(id), UserId: new(seat.GetUserId()), Reason: new(wait.Reason), Summary: new(summary),
			}
			if wait.CharacterID != "" {
				data.CharacterId = new(wait.CharacterID)
			}
			events = append(events, event{
				name:         waitPrefix + strings.Join([]string{wait.CharacterID, wait.Reason.String(), id}, ":"),
				WebhookEvent: &apiv1.WebhookEvent{Type: seatWaiting, Timestamp: entry.GetTime(), Data: data},
			})
		}
	}
	slices.SortFunc(events, func(a, b event) int { return cmp.Compare(a.name, b.name) })
	return events
}

// summaryOf returns the summary of the players' event that announced a wait, or a plain sentence
// for a wait that has no such event.
func summaryOf(language *locale.Language, wait waiting.Wait, name string, shown []*gamev1.Event) string {
	if event := waiting.Announcement(shown, wait); event != nil {
		return render.Wording{Language: language}.Summary(event)
	}
	character := &gamev1.Ref{Id: wait.CharacterID, Name: name, Kind: gamev1.RefKind_REF_KIND_PLAYER}
	switch wait.Reason {
	case waiting.Turn:
		return engine.SummarizeIn(language, &gamev1.Event{Subject: character, Detail: &gamev1.Event_TurnBegan{TurnBegan: &gamev1.TurnBegan{}}})
	case waiting.Call:
		if name != "" {
			return language.Format("wait.call", locale.Text("who", engine.NameOf(character).In(language)))
		}
		return engine.SummarizeIn(language, &gamev1.Event{Subject: character, Detail: &gamev1.Event_RollCalled{RollCalled: &gamev1.RollCalled{}}})
	case waiting.Defence:
		return engine.SummarizeIn(language, &gamev1.Event{Subject: character, Detail: &gamev1.Event_DefenceOwed{DefenceOwed: &gamev1.DefenceOwed{}}})
	default:
		return language.Format("wait.director")
	}
}
