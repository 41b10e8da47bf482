package people

import (
	"context"
	"errors"
	"fmt"
	"iter"
	"slices"
	"strconv"
	"strings"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/boonbane/boonbane/internal/ids"
	"github.com/boonbane/boonbane/service/internal/ledger"
	"github.com/boonbane/boonbane/service/internal/store"
)

const (
	seatsIndex   = "seats"
	createdIndex = "created"

	// gracePeriod is how long a stale link is kept, since its commit may still be in progress.
	gracePeriod = 10 * time.Minute
	// cleanupTimeout bounds the removal of links, which is best effort.
	cleanupTimeout = 2 * time.Second
	// linksAtOnce is how many links are read or removed at a time.
	linksAtOnce = 50
)

// A Link is one entry of one index. Its stamp is unique and is stored in the session too, so
// removing a stale link never removes a newer one to the same seat.
type Link struct {
	Index store.Index
	store.Link
}

// personHash names a person in the store's keys, where a user id could be mistaken for syntax.
func personHash(tenant, userID string) string { return ids.Derive(tenant + ":" + userID) }

func indexOf(tenant, userID, name string) store.Index {
	return store.Index{Tenant: tenant, Person: personHash(tenant, userID), Name: name}
}

// newStamp returns the time in base 36, and a random id.
func newStamp() string { return strconv.FormatInt(time.Now().Unix(), 36) + "-" + ids.New() }

func isPastGracePeriod(stamp string) bool {
	made, _, _ := strings.Cut(stamp, "-")
	seconds, _ := strconv.ParseInt(made, 36, 64) // A malformed stamp counts as old.
	return time.Since(time.Unix(seconds, 0)) > gracePeriod
}

// LinksOf yields the links that the indexes should have to a stored session. A session whose
// seats cannot be read has none.
func LinksOf(key store.Key, record store.Record) iter.Seq2[store.Index, store.Link] {
	return func(yield func(store.Index, store.Link) bool) {
		session, _ := ledger.DecodeSeats(key, record)
		for _, link := range linksTo(session) {
			if !yield(link.Index, link.Link) {
				return
			}
		}
	}
}

// linksTo returns the links to a snapshot, which is nil for a session that does not exist.
func linksTo(session *ledger.Snapshot) (links []Link) {
	if session == nil {
		return nil
	}
	key := session.Key()
	if creator := session.Creator(); creator != nil {
		links = append(links, Link{
			store.Index{Tenant: key.Tenant, Person: creator.GetPerson(), Name: createdIndex},
			store.Link{Session: key.Session, Field: ledger.SummaryField, Stamp: creator.GetLinkStamp()},
		})
	}
	for id, seat := range session.Seats {
		if seat.GetUserId() != "" {
			links = append(links, Link{
				indexOf(key.Tenant, seat.GetUserId(), seatsIndex),
				store.Link{Session: key.Session, Field: ledger.SeatField(id), Stamp: seat.GetLinkStamp()},
			})
		}
	}
	return links
}

func without(links, others []Link) []Link {
	return slices.DeleteFunc(slices.Clone(links), func(link Link) bool { return slices.Contains(others, link) })
}

// updateLinks is the [ledger.IndexHook].
func (d *Directory) updateLinks(ctx context.Context, key store.Key, before, after *ledger.Snapshot, commit func() error) error {
	had, has := linksTo(before), linksTo(after)
	added, removed := without(has, had), without(had, has)
	if err := d.add(ctx, added); err != nil {
		return err
	}
	err := commit()
	switch {
	case err == nil:
		d.remove(ctx, removed)
	case !ledger.IsOutcomeUnknown(err):
		// A commit that is sent twice can be applied and still return an error, so read the session to see
		// which links are stale.
		_ = d.removeStale(ctx, key, slices.Concat(added, removed)) // A reader of the index removes the rest.
	}
	return err
}

func (d *Directory) add(ctx context.Context, links []Link) error {
	for _, link := range links {
		if err := d.store.AddLink(ctx, link.Index, link.Link); err != nil {
			return fmt.Errorf("add to a person's index: %w", err)
		}
	}
	return nil
}

// remove ignores failures, since a reader of the index removes what is left.
func (d *Directory) remove(ctx context.Context, links []Link) {
	if len(links) == 0 {
		return
	}
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), cleanupTimeout)
	defer cancel()
	var group errgroup.Group
	group.SetLimit(linksAtOnce)
	for _, link := range links {
		group.Go(func() error { return d.store.RemoveLink(ctx, link.Index, link.Link) })
	}
	_ = group.Wait()
}

// removeStale removes those of some links to a session that it does not have now.
func (d *Directory) removeStale(ctx context.Context, key store.Key, links []Link) error {
	if len(links) == 0 {
		return nil
	}
	now, err := d.ledger.ReadSeats(ctx, key)
	if err != nil && !errors.Is(err, store.ErrNotFound) {
		return err
	}
	d.remove(ctx, without(links, linksTo(now)))
	return nil
}
