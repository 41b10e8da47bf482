package ledger

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"golang.org/x/sync/errgroup"
	"google.golang.org/protobuf/types/known/timestamppb"

	"github.com/boonbane/boonbane/engine"
	apiv1 "github.com/boonbane/boonbane/gen/boonbane/api/v1"
	gamev1 "github.com/boonbane/boonbane/gen/boonbane/game/v1"
	storagev1 "github.com/boonbane/boonbane/internal/gen/boonbane/storage/v1"
	"github.com/boonbane/boonbane/service/internal/store"
	"github.com/boonbane/boonbane/service/internal/store/codec"
	"github.com/boonbane/boonbane/service/internal/view"
	"github.com/boonbane/boonbane/service/internal/waiting"
)

// logReadsAtOnce bounds the memory of reading times from the logs of sessions in format 1.
const logReadsAtOnce = 4

// A Summary is a session in a list. One that cannot be read has only its id.
type Summary struct {
	ID, Name               string
	Revision               int32
	CreateTime, UpdateTime *timestamppb.Timestamp
}

// Creator returns the person who created the session, or nil if a key did or they have been forgotten.
func (s *Snapshot) Creator() *storagev1.Creator { return s.summary.GetCreator() }

// CreatedByPerson reports whether a person created the session, even one who has been forgotten.
func (s *Snapshot) CreatedByPerson() bool {
	return s.summary.GetCreatedByPerson() || s.Creator() != nil
}

// Summarize returns what is stored for lists, and for calls that leave a session parked. It covers
// only the characters in seats, so it stays small however large the game is. For a parked session
// it is derived from the stored summary, which an earlier release may have written.
func (s *Snapshot) Summarize() *storagev1.Summary {
	hasPeople := false
	seated := map[string]bool{}
	for _, seat := range s.Seats {
		hasPeople = hasPeople || seat.GetUserId() != ""
		for _, id := range seat.GetCharacterIds() {
			seated[id] = true
		}
	}
	if !s.IsWhole() {
		// No seat has gained a character (see needsState), so the stored lists still cover them all.
		summary := cmp.Or(s.summary.CloneVT(), &storagev1.Summary{})
		summary.HasPeople = hasPeople
		summary.Waits = waiting.Encode(waiting.WithDirector(waiting.Decode(summary.Waits), summary.Underway, s.Seats))
		return summary
	}

	summary := &storagev1.Summary{
		Name: s.State.GetSettings().GetName(), Creator: s.Creator(), CreatedByPerson: s.CreatedByPerson(),
		HasPeople: hasPeople, CoversAllSeats: true,
	}
	codec.CopyUnknown(summary, s.summary)
	for id := range seated {
		character, exists := engine.CharacterOf(s.State, id)
		if !exists {
			summary.DeletedCharacterIds = append(summary.DeletedCharacterIds, id)
		}
		if !exists || character.GetHidden() {
			summary.UnseenCharacterIds = append(summary.UnseenCharacterIds, id)
		}
	}
	slices.Sort(summary.DeletedCharacterIds)
	slices.Sort(summary.UnseenCharacterIds)
	waits, underway := waiting.In(s.State)
	waits = slices.DeleteFunc(waits, func(wait waiting.Wait) bool { return !seated[wait.CharacterID] })
	summary.Waits, summary.Underway = waiting.Encode(waiting.WithDirector(waits, underway, s.Seats)), underway
	return summary
}

// VisibleCharacters returns the ids of those of a seat's characters that exist, and that its role can see.
func VisibleCharacters(summary *storagev1.Summary, seat *storagev1.Seat) []string {
	sees := view.Players
	if apiv1.Role(seat.GetRole()) == apiv1.Role_ROLE_DIRECTOR {
		sees = view.Director
	}
	return CharactersSeen(sees, summary, seat)
}

// CharactersSeen returns the ids of those of a seat's characters that exist, and that a view shows.
func CharactersSeen(sees view.View, summary *storagev1.Summary, seat *storagev1.Seat) []string {
	excluded := summary.GetUnseenCharacterIds()
	if sees == view.Director {
		excluded = summary.GetDeletedCharacterIds()
	} else if !summary.GetCoversAllSeats() && seat.GetUserId() == "" {
		return nil // The summary does not say which are hidden.
	}
	return slices.DeleteFunc(slices.Clone(seat.GetCharacterIds()), func(id string) bool {
		_, found := slices.BinarySearch(excluded, id)
		return found
	})
}

// VisibleCharacters applies the function [VisibleCharacters] to one of a snapshot's seats. It wakes a
// parked session only if the summary is from an earlier release, and does not cover every seat.
func (l *Ledger) VisibleCharacters(ctx context.Context, now *Snapshot, seat *storagev1.Seat) (_ []string, err error) {
	if len(seat.GetCharacterIds()) == 0 || now.summary.GetCoversAllSeats() {
		return VisibleCharacters(now.summary, seat), nil
	}
	if !now.IsWhole() {
		if now, err = l.Read(ctx, now.key); err != nil {
			return nil, err
		}
	}
	// The seat may have been edited while the session woke, so summarize it as it was given.
	alone := &Snapshot{State: now.State, Seats: map[string]*storagev1.Seat{seat.GetId(): seat}}
	return VisibleCharacters(alone.Summarize(), seat), nil
}

// RefreshSummary rewrites a summary that an earlier release stored. It must come before parking,
// or VisibleCharacters would wake the session every time.
func (l *Ledger) RefreshSummary(ctx context.Context, key store.Key) error {
	stored, err := l.ReadSeats(ctx, key)
	if err != nil || stored.summary.GetCoversAllSeats() {
		return err
	}
	return l.Upgrade(ctx, key)
}

// List returns up to limit of a tenant's sessions whose ids follow after, and
// where to go on from, which is empty at the end.
func (l *Ledger) List(ctx context.Context, tenant, after string, limit int) ([]Summary, string, error) {
	// A session in format 1 has no summary until it is next written. Its name is then in its
	// settings, which a second read misses if the session was upgraded and parked in between.
	listings, next, err := l.store.List(ctx, tenant, after, limit, SummaryField)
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
	reads, ctx := errgroup.WithContext(ctx)
	reads.SetLimit(logReadsAtOnce)
	for i, listing := range listings {
		head, name, ok := decodeListing(listing, settings[listing.Session])
		if summaries[i].ID = listing.Session; !ok {
			continue
		}
		summary := &summaries[i]
		summary.Name, summary.Revision = name, head.GetRevision()
		summary.CreateTime, summary.UpdateTime = head.GetCreateTime(), head.GetEntryTime()
		if summary.CreateTime == nil && !listing.Parked {
			reads.Go(func() error {
				logged, err := l.Log.timesOf(ctx, store.Key{Tenant: tenant, Session: listing.Session}, head)
				summary.CreateTime, summary.UpdateTime = logged.create, logged.entry
				return err
			})
		}
	}
	return summaries, next, reads.Wait()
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
