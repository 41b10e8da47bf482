package ledger

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"golang.org/x/time/rate"

	storagev1 "github.com/boonbane/boonbane/internal/gen/boonbane/storage/v1"
	"github.com/boonbane/boonbane/service/internal/store"
	"github.com/boonbane/boonbane/service/internal/store/codec"
)

const (
	// relinksPerSecond keeps a round, which reads each session that has people, from slowing play.
	relinksPerSecond = 200
	relinkPage       = 500
)

// Relink adds the links that sessions have and people's indexes lack. A failover leaves such
// gaps when it loses a link, or brings back a seat that was removed. Nothing shows which sessions
// those are, so this visits them all. It goes on past a failure, and returns the first.
func (l *Ledger) Relink(ctx context.Context) error {
	tenants, failure := l.store.Tenants(ctx)
	pace := rate.NewLimiter(relinksPerSecond, 1)
	for _, tenant := range tenants {
		for after, more := "", true; more; more = after != "" {
			page, next, err := l.store.List(ctx, tenant, after, relinkPage, summaryField)
			after, failure = next, cmp.Or(failure, err)
			for _, listing := range slices.DeleteFunc(page, hasNoLinks) {
				if err := pace.Wait(ctx); err != nil {
					return err
				}
				failure = cmp.Or(failure, l.relink(ctx, store.Key{Tenant: tenant, Session: listing.Session}))
			}
		}
	}
	return failure
}

func hasNoLinks(listing store.Listing) bool {
	summary := &storagev1.Summary{}
	return codec.Decode(listing.Field, summary) != nil || !summary.GetHasPeople() && summary.GetCreator() == nil
}

// relink neither wakes a session nor brings it into the cache.
func (l *Ledger) relink(ctx context.Context, key store.Key) error {
	record, err := l.store.Peek(ctx, key)
	if errors.Is(err, store.ErrNotFound) {
		return nil
	} else if err != nil {
		return fmt.Errorf("load the seats: %w", err)
	}
	before, err := decodeSeats(key, record)
	if err != nil {
		return err
	}
	links := before.links()
	if err := l.link(ctx, links...); err != nil {
		return err
	}

	// A person who was forgotten meanwhile must not get a link back.
	if now, err := l.PeekSince(ctx, key, before); err == nil {
		kept := now.links()
		links = slices.DeleteFunc(links, func(each link) bool { return slices.Contains(kept, each) })
	} else if !errors.Is(err, store.ErrNotFound) {
		return err
	}
	l.unlink(ctx, links...)
	return nil
}
