package ledger

import (
	"context"
	"errors"
	"fmt"
	"iter"
	"strconv"
	"strings"
	"time"

	"golang.org/x/sync/errgroup"

	storagev1 "github.com/boonbane/boonbane/internal/gen/boonbane/storage/v1"
	"github.com/boonbane/boonbane/internal/ids"
	"github.com/boonbane/boonbane/service/internal/store"
	"github.com/boonbane/boonbane/service/internal/store/codec"
)

// A person has two indexes, of their seats and of the sessions that they created. Neither
// can change at the same instant as a session. So a link is added before the write that
// makes it true and removed after the one that makes it false, and a reader believes only
// what the session bears out. Each link has a stamp of its own, which the session keeps,
// so removing one never takes away another's.
const (
	seatsIndex   = "seats"
	createdIndex = "created"

	// settleTime is how long a link is left alone, in case its write is still on its way.
	settleTime = 10 * time.Minute
	// tidyTime bounds the removal of links, which nothing depends on.
	tidyTime    = 2 * time.Second
	linksAtOnce = 50
)

type link struct {
	index store.Index
	store.Link
}

// personOf names a person in the store, where their own id could pass for syntax.
func personOf(tenant, userID string) string { return ids.Derive(tenant + ":" + userID) }

func indexOf(tenant, userID, name string) store.Index {
	return store.Index{Tenant: tenant, Person: personOf(tenant, userID), Name: name}
}

func newStamp() string { return strconv.FormatInt(time.Now().Unix(), 36) + "-" + ids.New() }

func isSettled(stamp string) bool {
	made, _, _ := strings.Cut(stamp, "-")
	seconds, _ := strconv.ParseInt(made, 36, 64) // Anything else is as good as old.
	return time.Since(time.Unix(seconds, 0)) > settleTime
}

func seatLink(key store.Key, seat *storagev1.Seat) link {
	return link{
		indexOf(key.Tenant, seat.GetUserId(), seatsIndex),
		store.Link{Session: key.Session, Field: seatPrefix + seat.GetId(), Stamp: seat.GetLinkStamp()},
	}
}

func creatorLink(key store.Key, creator *storagev1.Creator) link {
	return link{
		store.Index{Tenant: key.Tenant, Person: creator.GetPerson(), Name: createdIndex},
		store.Link{Session: key.Session, Field: summaryField, Stamp: creator.GetLinkStamp()},
	}
}

// links returns all that a session bears out.
func (s *Snapshot) links() []link {
	var links []link
	if creator := s.summary.GetCreator(); creator != nil {
		links = append(links, creatorLink(s.key, creator))
	}
	for _, seat := range s.Seats {
		if seat.GetUserId() != "" {
			links = append(links, seatLink(s.key, seat))
		}
	}
	return links
}

// LinksOf yields the links that people's indexes should have for a stored session. A session
// whose seats cannot be read has none.
func LinksOf(key store.Key, record store.Record) iter.Seq2[store.Index, store.Link] {
	return func(yield func(store.Index, store.Link) bool) {
		session, err := decodeSeats(key, record)
		if err != nil {
			return
		}
		for _, link := range session.links() {
			if !yield(link.index, link.Link) {
				return
			}
		}
	}
}

func (l *Ledger) link(ctx context.Context, links ...link) error {
	for _, link := range links {
		if err := l.store.AddLink(ctx, link.index, link.Link); err != nil {
			return fmt.Errorf("add to a person's index: %w", err)
		}
	}
	return nil
}

// unlink does what it can. A reader of the index removes the rest.
func (l *Ledger) unlink(ctx context.Context, links ...link) {
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), tidyTime)
	defer cancel()
	var group errgroup.Group
	group.SetLimit(linksAtOnce)
	for _, link := range links {
		group.Go(func() error { return l.store.RemoveLink(ctx, link.index, link.Link) })
	}
	_ = group.Wait()
}

// linking makes a write that would bear out new links.
func (l *Ledger) linking(ctx context.Context, links []link, write func() error) error {
	if err := l.link(ctx, links...); err != nil {
		return err
	}
	err := write()
	if err != nil && !isUnanswered(err) {
		l.unlink(ctx, links...)
	}
	return err
}

// isUnanswered reports whether a call ended with no word from the store, so that a write may yet land.
func isUnanswered(err error) bool {
	return errors.Is(err, store.ErrUnavailable) || errors.Is(err, context.Canceled) || errors.Is(err, context.DeadlineExceeded)
}

// A lead is a link that its session has not disproved.
type lead struct {
	store.LinkListing
	// proven is false if the session is too damaged to say.
	proven bool
	// seat is set for a proven link to one.
	seat *storagev1.Seat
}

// leads yields an index from past a session onwards, and prunes it on the way. An error ends it.
func (l *Ledger) leads(ctx context.Context, index store.Index, pastSession string) iter.Seq2[lead, error] {
	return func(yield func(lead, error) bool) {
		for after := store.Past(pastSession); ; {
			page, err := l.store.ListLinks(ctx, index, after, linksAtOnce, summaryField)
			if err != nil {
				yield(lead{}, fmt.Errorf("read a person's index: %w", err))
				return
			}
			for _, listed := range page {
				after = listed.Link
				found, stale := examine(listed)
				if stale && isSettled(after.Stamp) {
					l.unlink(ctx, link{index, after})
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

func examine(listed store.LinkListing) (found lead, stale bool) {
	found.LinkListing = listed
	if listed.Target == nil {
		return found, listed.Gone || listed.Head != nil
	}
	var stamp string
	var err error
	if listed.Link.Field == summaryField {
		summary := &storagev1.Summary{}
		err = codec.Decode(listed.Target, summary)
		stamp = summary.GetCreator().GetLinkStamp()
	} else {
		found.seat = &storagev1.Seat{}
		err = codec.Decode(listed.Target, found.seat)
		stamp = found.seat.GetLinkStamp()
	}
	found.proven = err == nil && stamp == listed.Link.Stamp
	return found, err == nil && !found.proven
}
