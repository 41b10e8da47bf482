package people

import (
	"context"
	"errors"
	"fmt"
	"iter"

	storagev1 "github.com/boonbane/boonbane/internal/gen/boonbane/storage/v1"
	"github.com/boonbane/boonbane/service/internal/fault"
	"github.com/boonbane/boonbane/service/internal/ledger"
	"github.com/boonbane/boonbane/service/internal/store"
	"github.com/boonbane/boonbane/service/internal/store/codec"
	"github.com/boonbane/boonbane/service/internal/waiting"
)

// A Game is a session in a person's list.
type Game struct {
	ledger.Summary
	// Seat is the person's. It has only the characters that they can see.
	Seat  *storagev1.Seat
	Waits []waiting.Wait
}

// Games yields the sessions in which a person has a seat, in order of id after the given
// one. It wakes no session. An error ends it.
func (d *Directory) Games(ctx context.Context, tenant, userID, after string) iter.Seq2[Game, error] {
	return func(yield func(Game, error) bool) {
		for found, err := range d.entries(ctx, indexOf(tenant, userID, seatsIndex), after) {
			if err != nil {
				yield(Game{}, err)
			} else if !found.damaged {
				if game, err := d.game(ctx, tenant, found); !yield(game, err) || err != nil {
					return
				}
			}
		}
	}
}

// HasCreated reports whether at least this many of the sessions that a person created still exist.
func (d *Directory) HasCreated(ctx context.Context, tenant, userID string, least int) (bool, error) {
	if least <= 0 {
		return true, nil
	}
	index := indexOf(tenant, userID, createdIndex)
	if links, err := d.store.CountLinks(ctx, index); err != nil {
		return false, fmt.Errorf("count a person's sessions: %w", err)
	} else if links < least {
		return false, nil
	}
	for _, err := range d.entries(ctx, index, "") {
		if least--; err != nil || least == 0 {
			return err == nil, err
		}
	}
	return false, nil
}

// An entry is a link that is not stale, with what was read from its session.
type entry struct {
	store.LinkListing
	// damaged means that the session cannot be decoded, so the link could not be checked.
	damaged bool
	// seat is the seat that the link refers to, or nil for a link to the creator.
	seat *storagev1.Seat
}

// entries yields an index, starting after a session's links. It skips stale links, and removes
// those that are past the grace period. An error ends it.
func (d *Directory) entries(ctx context.Context, index store.Index, afterSession string) iter.Seq2[entry, error] {
	return func(yield func(entry, error) bool) {
		for after := store.AfterSession(afterSession); ; {
			page, err := d.store.ListLinks(ctx, index, after, linksAtOnce, ledger.SummaryField)
			if err != nil {
				yield(entry{}, fmt.Errorf("read a person's index: %w", err))
				return
			}
			for _, listed := range page {
				after = listed.Link
				found, stale := checkLink(listed)
				if stale && isPastGracePeriod(after.Stamp) {
					d.remove(ctx, []Link{{index, after}})
				}
				if !stale && !yield(found, nil) {
					return
				}
			}
			if len(page) < linksAtOnce {
				return
			}
		}
	}
}

// checkLink compares a link's stamp with the one in its session.
func checkLink(listed store.LinkListing) (found entry, stale bool) {
	found = entry{LinkListing: listed, damaged: true}
	if listed.Target == nil {
		return found, listed.Gone || listed.Head != nil
	}
	var stamp string
	var err error
	if listed.Link.Field == ledger.SummaryField {
		summary := &storagev1.Summary{}
		err = codec.Decode(listed.Target, summary)
		stamp = summary.GetCreator().GetLinkStamp()
	} else {
		found.seat = &storagev1.Seat{}
		err = codec.Decode(listed.Target, found.seat)
		stamp = found.seat.GetLinkStamp()
	}
	found.damaged = err != nil
	return found, err == nil && stamp != listed.Link.Stamp
}

func (d *Directory) game(ctx context.Context, tenant string, e entry) (Game, error) {
	game := Game{Summary: ledger.Summary{ID: e.Link.Session}, Seat: e.seat}
	head, summary := &storagev1.Head{}, &storagev1.Summary{}
	if codec.Decode(e.Head, head) != nil || codec.Decode(e.Field, summary) != nil {
		game.Seat.CharacterIds = nil // Only the summary says which of them are hidden.
		return game, nil             //nolint:nilerr // A damaged game is listed by its id alone.
	}
	if !summary.GetCoversAllSeats() { // An earlier release stored it, and chose the waits by another rule.
		switch now, err := d.ledger.Peek(ctx, store.Key{Tenant: tenant, Session: game.ID}); {
		case err == nil:
			summary = now.Summarize()
		case ledger.IsOutcomeUnknown(err), errors.Is(err, fault.ErrOverloaded):
			return Game{}, err
		}
	}
	game.Name, game.Revision = summary.GetName(), head.GetRevision()
	game.CreateTime, game.UpdateTime = head.GetCreateTime(), head.GetEntryTime()
	game.Seat.CharacterIds = ledger.VisibleCharacters(summary, e.seat)
	game.Waits = waiting.On(game.Seat, waiting.Decode(summary.GetWaits()))
	return game, nil
}
