package webhooks

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"github.com/boonbane/boonbane/engine"
	apiv1 "github.com/boonbane/boonbane/gen/boonbane/api/v1"
	gamev1 "github.com/boonbane/boonbane/gen/boonbane/game/v1"
	storagev1 "github.com/boonbane/boonbane/internal/gen/boonbane/storage/v1"
	"github.com/boonbane/boonbane/service/internal/view"
	"github.com/boonbane/boonbane/service/internal/waiting"
)

// waitEvents returns a seat.waiting event for each wait that an entry began, for each seat
// that now controls the character.
func waitEvents(ctx context.Context, log history, entry *storagev1.Entry) ([]event, error) {
	untouched, err := untouchedParts(ctx, log, entry)
	if err != nil {
		return nil, err
	}
	before := engine.Patch(untouched, &gamev1.State{}, entry.GetBefore())
	after := engine.Patch(untouched, &gamev1.State{}, entry.GetAfter())
	old := waiting.In(before)
	// A wait is new if it was not there before, or if it is the next turn of the only character
	// in the turn order.
	began := slices.DeleteFunc(waiting.In(after), func(wait waiting.Wait) bool {
		return slices.Contains(old, wait) && (wait.Reason != apiv1.Waiting_WAITING_TURN || announcement(entry.GetEvents(), wait) == nil)
	})
	if len(began) == 0 {
		return nil, nil
	}

	shown := view.Reader{View: view.Players}.Change(entry).GetEvents()
	var events []event
	for id, seat := range log.now.Seats {
		for _, wait := range waiting.On(seat, began) {
			events = append(events, event{
				name: waitPrefix + strings.Join([]string{wait.CharacterID, wait.Reason.String(), id}, ":"),
				WebhookEvent: &apiv1.WebhookEvent{Type: seatWaiting, Timestamp: entry.GetTime(), Data: &apiv1.WebhookEventData{
					Revision: new(entry.GetRevision()), SeatId: new(id), UserId: new(seat.GetUserId()),
					CharacterId: new(wait.CharacterID), Reason: new(wait.Reason), Summary: new(summaryOf(wait, shown, after)),
				}},
			})
		}
	}
	slices.SortFunc(events, func(a, b event) int { return cmp.Compare(a.name, b.name) })
	return events, nil
}

// untouchedParts returns the scene or character, as of an entry, that the entry does not store.
// Finding whose turn began needs both, and an undo or an edit may change only one.
func untouchedParts(ctx context.Context, log history, entry *storagev1.Entry) (*gamev1.State, error) {
	before, after := entry.GetBefore(), entry.GetAfter()
	if after.GetScene() == nil {
		if !slices.ContainsFunc(after.GetCharacters(), func(state *gamev1.CharacterState) bool { return changedSideOrVisibility(before, state.GetCharacter()) }) {
			return &gamev1.State{}, nil
		}
		parts, err := log.partAt(ctx, entry.GetRevision(), func(parts *gamev1.State) bool { return parts.GetScene() != nil })
		return &gamev1.State{Scene: parts.GetScene()}, err
	}

	active := after.GetScene().GetActiveCharacterId()
	hasActive := func(parts *gamev1.State) bool {
		_, ok := engine.CharacterOf(parts, active)
		return ok
	}
	sameTurn := active == before.GetScene().GetActiveCharacterId() && after.GetScene().GetRound() == before.GetScene().GetRound()
	if active == "" || sameTurn || hasActive(after) {
		return &gamev1.State{}, nil
	}
	parts, err := log.partAt(ctx, entry.GetRevision(), hasActive)
	character, _ := engine.CharacterOf(parts, active)
	return &gamev1.State{Characters: []*gamev1.CharacterState{{Character: character}}}, err
}

// changedSideOrVisibility reports whether a character's side or hidden flag differs from before.
func changedSideOrVisibility(before *gamev1.State, character *gamev1.Character) bool {
	old, ok := engine.CharacterOf(before, character.GetId())
	return ok && (engine.OnPlayersSide(old) != engine.OnPlayersSide(character) || old.GetHidden() != character.GetHidden())
}

// announcement returns the last of the events that announces a wait, or nil.
func announcement(events []*gamev1.Event, wait waiting.Wait) *gamev1.Event {
	for _, event := range slices.Backward(events) {
		var reason apiv1.Waiting
		switch event.GetDetail().(type) {
		case *gamev1.Event_TurnBegan:
			reason = apiv1.Waiting_WAITING_TURN
		case *gamev1.Event_RollCalled:
			reason = apiv1.Waiting_WAITING_CALL
		case *gamev1.Event_DefenceOwed:
			reason = apiv1.Waiting_WAITING_DEFENCE
		}
		if wait == (waiting.Wait{CharacterID: event.GetSubject().GetId(), Reason: reason}) {
			return event
		}
	}
	return nil
}

// summaryOf returns the summary of the players' event that announced a wait, or a plain sentence
// for a wait that an undo or an edit began, which has no such event.
func summaryOf(wait waiting.Wait, shown []*gamev1.Event, after *gamev1.State) string {
	if event := announcement(shown, wait); event != nil {
		return event.GetSummary()
	}
	character, _ := engine.CharacterOf(after, wait.CharacterID)
	switch name := cmp.Or(character.GetName(), wait.CharacterID); wait.Reason {
	case apiv1.Waiting_WAITING_TURN:
		return "It is " + name + "'s turn."
	case apiv1.Waiting_WAITING_CALL:
		return name + " is called on to roll."
	default:
		return name + " must defend."
	}
}
