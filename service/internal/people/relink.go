package people

import (
	"cmp"
	"context"
	"errors"
	"slices"

	"golang.org/x/time/rate"

	storagev1 "github.com/boonbane/boonbane/internal/gen/boonbane/storage/v1"
	"github.com/boonbane/boonbane/service/internal/ledger"
	"github.com/boonbane/boonbane/service/internal/store"
	"github.com/boonbane/boonbane/service/internal/store/codec"
)

const (
	// relinksPerSecond keeps Relink, which reads each session that has people, from slowing play.
	relinksPerSecond = 200
	relinkPage       = 500
)

// Relink adds the links that sessions have and people's indexes lack. A failover leaves such
// gaps when it loses a link, or brings back a seat that was removed. Nothing shows which sessions
// those are, so this visits them all. It goes on past a failure, and returns the first.
func (d *Directory) Relink(ctx context.Context) error {
	tenants, failure := d.store.TenantsWithSessions(ctx)
	pace := rate.NewLimiter(relinksPerSecond, 1)
	for _, tenant := range tenants {
		for after, more := "", true; more; more = after != "" {
			page, next, err := d.store.List(ctx, tenant, after, relinkPage, ledger.SummaryField)
			after, failure = next, cmp.Or(failure, err)
			for _, listing := range slices.DeleteFunc(page, hasNoLinks) {
				if err := pace.Wait(ctx); err != nil {
					return err
				}
				failure = cmp.Or(failure, d.relink(ctx, store.Key{Tenant: tenant, Session: listing.Session}))
			}
		}
	}
	return failure
}

func hasNoLinks(listing store.Listing) bool {
	summary := &storagev1.Summary{}
	return codec.Decode(listing.Field, summary) != nil || !summary.GetHasPeople() && summary.GetCreator() == nil
}

func (d *Directory) relink(ctx context.Context, key store.Key) error {
	session, err := d.ledger.ReadSeats(ctx, key)
	if errors.Is(err, store.ErrNotFound) {
		return nil
	} else if err != nil {
		return err
	}
	links := linksTo(session)
	if err := d.add(ctx, links); err != nil {
		return err
	}
	// A person who was forgotten meanwhile must not get a link back.
	return d.removeStale(ctx, key, links)
}
