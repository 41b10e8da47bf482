package ledger

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"iter"

	"github.com/boonbane/boonbane/service/internal/fault"
	"github.com/boonbane/boonbane/service/internal/store"
)

// Games yields the sessions in which a person has a seat, in order of id after the given
// one. It reads no session's state. An error ends it.
func (l *Ledger) Games(ctx context.Context, tenant, userID, after string) iter.Seq2[Summary, error] {
	return func(yield func(Summary, error) bool) {
		for found, err := range l.leads(ctx, indexOf(tenant, userID, seatsIndex), after) {
			if err != nil {
				yield(Summary{}, err)
			} else if found.proven && !yield(summaryFor(found), nil) {
				return
			}
		}
	}
}

// HasCreated reports whether at least this many of the sessions that a person created still exist.
func (l *Ledger) HasCreated(ctx context.Context, tenant, userID string, least int) (bool, error) {
	index := indexOf(tenant, userID, createdIndex)
	if links, err := l.store.CountLinks(ctx, index); err != nil {
		return false, fmt.Errorf("count a person's sessions: %w", err)
	} else if links < least {
		return false, nil
	}
	for _, err := range l.leads(ctx, index, "") {
		if least--; err != nil || least <= 0 {
			return err == nil, err
		}
	}
	return false, nil
}

// Forget removes a person's seats. It then deletes each session that they created and
// that has no seat left, and makes the others nobody's. A session that cannot be read
// fails the call, but does not keep it from the rest. Asking again finishes the work.
func (l *Ledger) Forget(ctx context.Context, tenant, userID string) error {
	var failure error
	for _, name := range []string{seatsIndex, createdIndex} {
		for found, err := range l.leads(ctx, indexOf(tenant, userID, name), "") {
			key := store.Key{Tenant: tenant, Session: found.Link.Session}
			switch {
			case err != nil:
				return err
			case !found.proven:
				err = store.ErrDamaged
			case name == seatsIndex:
				// It is theirs for as long as it exists.
				err = l.RemoveSeat(ctx, key, found.seat.GetId(), func(*Snapshot) error { return nil })
			default:
				err = l.disown(ctx, key, personOf(tenant, userID))
			}
			switch {
			case errors.Is(err, fault.ErrOverloaded): // which would tell the caller that nothing was done
				return fmt.Errorf("%w: there is no room to finish", store.ErrUnavailable)
			case isUnanswered(err):
				return err
			case !errors.Is(err, store.ErrNotFound):
				failure = cmp.Or(failure, err)
			}
		}
	}
	return failure
}

var errStillPlayed = errors.New("others have seats in it")

// disown ends a session's tie to the person who created it, and the session too if it has no seats.
func (l *Ledger) disown(ctx context.Context, key store.Key, person string) error {
	isTheirs := func(now *Snapshot) bool { return now.summary.GetCreator().GetPerson() == person }
	err := l.DeleteIf(ctx, key, func(now *Snapshot) error {
		if !isTheirs(now) || len(now.Seats) > 0 {
			return errStillPlayed
		}
		return nil
	})
	if !errors.Is(err, errStillPlayed) {
		return err
	}

	var links []link
	err = l.commit(ctx, key, func(now *Snapshot) (*Snapshot, store.Write, error) {
		if !isTheirs(now) {
			return nil, store.Write{}, errUnchanged
		}
		links = []link{creatorLink(key, now.summary.GetCreator())}
		next := now.edited()
		next.summary = now.summary.CloneVT()
		next.summary.Creator = nil
		return next, store.Write{Urgent: true}, nil
	})
	if err != nil && !errors.Is(err, errUnchanged) {
		return err
	}
	l.unlink(ctx, links...)
	return nil
}
