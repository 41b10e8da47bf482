package ledger

import (
	"context"
	"fmt"
	"maps"
	"slices"

	"golang.org/x/sync/errgroup"
	"google.golang.org/protobuf/types/known/timestamppb"

	apiv1 "github.com/boonbane/boonbane/gen/boonbane/api/v1"
	gamev1 "github.com/boonbane/boonbane/gen/boonbane/game/v1"
	storagev1 "github.com/boonbane/boonbane/internal/gen/boonbane/storage/v1"
	"github.com/boonbane/boonbane/service/internal/store"
	"github.com/boonbane/boonbane/service/internal/store/codec"
	"github.com/boonbane/boonbane/service/internal/waiting"
)

// logReadsAtOnce bounds the memory that dating a page of format 1 takes.
const logReadsAtOnce = 4

// A Summary is a session in a list. One that cannot be read has only its id.
type Summary struct {
	ID, Name               string
	Revision               int32
	CreateTime, UpdateTime *timestamppb.Timestamp
	// Seat and Waits are set in a person's list. The seat has only the characters that they may know of.
	Seat  *storagev1.Seat
	Waits []waiting.Wait
}

// summarize returns what is stored for lists. It tells only of the characters in people's
// seats, so it stays small however large the game is.
func (s *Snapshot) summarize() *storagev1.Summary {
	summary := &storagev1.Summary{Name: s.State.GetSettings().GetName(), Creator: s.summary.GetCreator()}
	codec.CopyUnknown(summary, s.summary)
	held := map[string]bool{}
	for _, seat := range s.Seats {
		if seat.GetUserId() != "" {
			summary.HasPeople = true
			for _, id := range seat.GetCharacterIds() {
				held[id] = true
			}
		}
	}
	if len(held) == 0 {
		return summary
	}
	for _, wait := range waiting.In(s.State) {
		if held[wait.CharacterID] {
			summary.Waits = append(summary.Waits, &storagev1.Wait{CharacterId: wait.CharacterID, Reason: int32(wait.Reason)})
		}
	}
	for _, stored := range s.State.GetCharacters() {
		if character := stored.GetCharacter(); !character.GetHidden() {
			delete(held, character.GetId())
		}
	}
	summary.UnseenCharacterIds = slices.Sorted(maps.Keys(held))
	return summary
}

// summaryFor returns a session as the list of the person with a seat in it has it.
func summaryFor(found lead) Summary {
	head, stored, seat := &storagev1.Head{}, &storagev1.Summary{}, found.seat
	if codec.Decode(found.Head, head) != nil || codec.Decode(found.Field, stored) != nil {
		seat.CharacterIds = nil // Nothing says which of them are hidden.
		return Summary{ID: found.Link.Session, Seat: seat}
	}
	if apiv1.Role(seat.GetRole()) != apiv1.Role_ROLE_DIRECTOR {
		seat.CharacterIds = slices.DeleteFunc(seat.CharacterIds, func(id string) bool {
			_, unseen := slices.BinarySearch(stored.GetUnseenCharacterIds(), id)
			return unseen
		})
	}
	var waits []waiting.Wait
	for _, wait := range stored.GetWaits() {
		waits = append(waits, waiting.Wait{CharacterID: wait.GetCharacterId(), Reason: apiv1.Waiting(wait.GetReason())})
	}
	return Summary{
		ID: found.Link.Session, Name: stored.GetName(), Revision: head.GetRevision(),
		CreateTime: head.GetCreateTime(), UpdateTime: head.GetEntryTime(), Seat: seat, Waits: waiting.On(seat, waits),
	}
}

// List returns up to limit of a tenant's sessions whose ids follow after, and
// where to go on from, which is empty at the end.
func (l *Ledger) List(ctx context.Context, tenant, after string, limit int) ([]Summary, string, error) {
	// A session in format 1 has no summary until it is next written. Its settings are
	// read second, when it may have gained one and been parked, and then it has no name.
	listings, next, err := l.store.List(ctx, tenant, after, limit, summaryField)
	var withSettings []store.Listing
	if err == nil && slices.ContainsFunc(listings, lacksSummary) {
		withSettings, _, err = l.store.List(ctx, tenant, after, limit, settingsField)
	}
	if err != nil {
		return nil, "", fmt.Errorf("list sessions: %w", err)
	}
	settings := make(map[string][]byte, len(withSettings))
	for _, listing := range withSettings {
		settings[listing.Session] = listing.Field
	}

	summaries := make([]Summary, len(listings))
	dating, ctx := errgroup.WithContext(ctx)
	dating.SetLimit(logReadsAtOnce)
	for i, listing := range listings {
		head, name, ok := decodeListing(listing, settings[listing.Session])
		if summaries[i].ID = listing.Session; !ok {
			continue
		}
		summary := &summaries[i]
		summary.Name, summary.Revision = name, head.GetRevision()
		summary.CreateTime, summary.UpdateTime = head.GetCreateTime(), head.GetEntryTime()
		if summary.CreateTime == nil && !listing.Parked {
			dating.Go(func() error {
				logged, err := l.timesOf(ctx, store.Key{Tenant: tenant, Session: listing.Session}, head)
				summary.CreateTime, summary.UpdateTime = logged.create, logged.entry
				return err
			})
		}
	}
	return summaries, next, dating.Wait()
}

func lacksSummary(listing store.Listing) bool { return listing.Head != nil && listing.Field == nil }

func decodeListing(listing store.Listing, encodedSettings []byte) (head *storagev1.Head, name string, ok bool) {
	var named interface {
		codec.Message
		GetName() string
	} = &storagev1.Summary{}
	if lacksSummary(listing) {
		named, listing.Field = &gamev1.Settings{}, encodedSettings
	}
	head = &storagev1.Head{}
	ok = codec.Decode(listing.Head, head) == nil && codec.Decode(listing.Field, named) == nil
	return head, named.GetName(), ok
}
