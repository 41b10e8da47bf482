package webhooks

import (
	"context"
	"slices"
	"strings"

	"google.golang.org/protobuf/types/known/timestamppb"

	apiv1 "github.com/boonbane/boonbane/gen/boonbane/api/v1"
	storagev1 "github.com/boonbane/boonbane/internal/gen/boonbane/storage/v1"
	"github.com/boonbane/boonbane/internal/ids"
	"github.com/boonbane/boonbane/locale"
	"github.com/boonbane/boonbane/service/internal/render"
	"github.com/boonbane/boonbane/service/internal/store"
	"github.com/boonbane/boonbane/service/internal/view"
)

const (
	sessionCreated = "session.created"
	sessionChanged = "session.changed"
	seatWaiting    = "seat.waiting"
	sessionDeleted = "session.deleted"
)

// Types are the types of event.
var Types = []string{sessionCreated, sessionChanged, seatWaiting, sessionDeleted}

func wants(hook *storagev1.Webhook, eventType string) bool {
	return len(hook.GetTypes()) == 0 || slices.Contains(hook.GetTypes(), eventType)
}

// An event is one delivery's body.
type event struct {
	*apiv1.WebhookEvent
	// name is unique among the events of one log entry, which are sent in order of name.
	name string
}

// These names sort a session's own event before those of its seats. They are stored in cursors.
const sessionName, waitPrefix = "s", "w:"

// id returns the webhook-id, which is the same on every attempt and replica. origin includes
// the entry's random token, so a revision that is reused after a failover gets a new id.
func (e event) id(key store.DeliveryKey, origin string) string {
	return "msg_" + ids.Derive(strings.Join([]string{key.Webhook, key.Session, origin, e.name}, " "))
}

func sessionEvent(eventType string, at *timestamppb.Timestamp, data *apiv1.WebhookEventData) event {
	return event{&apiv1.WebhookEvent{Type: eventType, Timestamp: at, Data: data}, sessionName}
}

func deletionEvent(deletion store.Tombstone) event {
	return sessionEvent(sessionDeleted, timestamppb.New(deletion.Time), &apiv1.WebhookEventData{})
}

// eventsOf returns the events of a log entry that a webhook subscribes to, in order of name.
func eventsOf(ctx context.Context, log history, entry *storagev1.Entry, hook *storagev1.Webhook, languages *locale.Catalog) ([]event, error) {
	if isCreation(entry) {
		if !wants(hook, sessionCreated) {
			return nil, nil
		}
		created, err := log.atCreation(ctx, entry)
		if err != nil {
			return nil, err
		}
		return []event{sessionEvent(sessionCreated, entry.GetTime(), &apiv1.WebhookEventData{Session: render.Session(view.Director, created)})}, nil
	}

	var events []event
	if wants(hook, sessionChanged) {
		events = append(events, sessionEvent(sessionChanged, entry.GetTime(), &apiv1.WebhookEventData{Change: render.Change(view.Reader{View: view.Director}, entry)}))
	}
	if wants(hook, seatWaiting) && len(log.now.Seats) > 0 {
		events = append(events, waitEvents(entry, log.now.Seats, languages)...)
	}
	return events, nil
}
