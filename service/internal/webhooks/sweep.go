package webhooks

import (
	"context"
	"errors"
	"time"

	storagev1 "github.com/boonbane/boonbane/internal/gen/boonbane/storage/v1"
	"github.com/boonbane/boonbane/service/internal/ledger"
	"github.com/boonbane/boonbane/service/internal/maintenance"
	"github.com/boonbane/boonbane/service/internal/store"
)

const (
	// sweepWithin leaves time, in the minute after a crash, for the sweep itself.
	sweepWithin = 40 * time.Second
	pageSize    = 500

	deletionsRest = 5 * time.Second
)

var errBacklog = errors.New("more sessions owe a webhook than are queued at once")

// sweepWith has a janitor find what no nudge has brought: a crash lost it, or a queue was full.
func (d *Dispatcher) sweepWith(j *maintenance.Janitor) {
	j.Add(maintenance.Job{
		Name:   "webhooks",
		Within: sweepWithin,
		Wants: func(ctx context.Context, tenant string) bool {
			// The first sweep can come before the tenants have been read, so it must not only peek.
			hooks, err := d.webhooksOf(ctx, tenant)
			return err == nil && len(enabled(hooks)) > 0
		},
		// Each webhook has a queue of its own, so the janitor is left nothing to tend.
		Find: func(_ context.Context, tenant string, page []store.Listing) ([]string, error) {
			return nil, d.offerPage(tenant, page, enabled(d.config.Tenants.Peek(tenant).Record.GetWebhooks()))
		},
	})

	j.AddTask(maintenance.Task{Name: "deletions", Interval: deletionsRest, Do: func(ctx context.Context) error {
		return d.offerDeletions(ctx, store.Lane{}, func(store.Lane) bool { return true })
	}})
}

func enabled(hooks map[string]*storagev1.Webhook) map[string]*storagev1.Webhook {
	kept := map[string]*storagev1.Webhook{}
	for id, hook := range hooks {
		if !hook.GetDisabled() {
			kept[id] = hook
		}
	}
	return kept
}

// Owes reports whether a session has events that an enabled webhook has yet to accept.
func (d *Dispatcher) Owes(ctx context.Context, key store.Key) (bool, error) {
	hooks, err := d.webhooksOf(ctx, key.Tenant)
	if err != nil || len(hooks) == 0 {
		return false, err
	}
	sealed, cursors, err := d.config.Store.ReadCursors(ctx, key)
	if err != nil {
		return false, err
	}
	head, err := ledger.DecodeHead(sealed)
	if err != nil {
		return false, err
	}
	for id, hook := range enabled(hooks) {
		if owes(head, hook, cursors.Of(id)) {
			return true, nil
		}
	}
	return false, nil
}

// offerPage goes by the listings alone, so it wakes no parked session that owes nothing.
func (d *Dispatcher) offerPage(tenant string, page []store.Listing, hooks map[string]*storagev1.Webhook) (err error) {
	for _, listing := range page {
		head, unreadable := ledger.DecodeHead(listing.Head)
		for id, hook := range hooks {
			if unreadable != nil || !owes(head, hook, listing.Cursors.Of(id)) {
				continue
			}
			lane := store.Lane{Key: store.Key{Tenant: tenant, Session: listing.Session}, Webhook: id}
			// While a receiver is failing, a sweep that came sooner would find no more room.
			if !d.offer(lane, time.UnixMilli(head.GetWriteTime()), maxSwept) && hook.GetFailingSince() == nil {
				err = errBacklog
			}
		}
	}
	return err
}

// offerDeletions goes through the notices that follow a lane, for as long as they are within scope.
func (d *Dispatcher) offerDeletions(ctx context.Context, after store.Lane, within func(store.Lane) bool) error {
	var failed error
	for {
		lanes, err := d.config.Store.LanesWithNotices(ctx, after, pageSize)
		if err != nil || len(lanes) == 0 {
			return errors.Join(failed, err)
		}
		for _, after = range lanes {
			if !within(after) {
				return failed
			}
			hook := d.config.Tenants.Peek(after.Tenant).Record.GetWebhooks()[after.Webhook]
			if hook == nil {
				failed = errors.Join(failed, d.dropIfDeleted(ctx, after.Tenant, after.Webhook))
			}
			if hook == nil || hook.GetDisabled() || !d.offer(after, time.Now(), maxSwept) {
				after.Session = store.LastSession
				break
			}
		}
	}
}

func (d *Dispatcher) dropIfDeleted(ctx context.Context, tenant, webhook string) error {
	if deleted, err := d.wasDeleted(ctx, tenant, webhook); !deleted {
		return err
	}
	return d.config.Store.DropNotices(ctx, tenant, webhook)
}

// resume looks at once for all that a webhook is owed, as the janitor would in time.
func (e *endpoint) resume(ctx context.Context) error {
	first := e.lane("")
	err := e.offerDeletions(ctx, first, func(lane store.Lane) bool { return lane.Tenant == e.tenant && lane.Webhook == e.webhook })
	for after, more := "", true; more && err == nil; more = after != "" {
		var page []store.Listing
		page, after, err = e.config.Store.List(ctx, e.tenant, after, pageSize, "")
		if hook := e.lastKnown(); hook == nil || hook.GetDisabled() || e.offerPage(e.tenant, page, map[string]*storagev1.Webhook{e.webhook: hook}) != nil {
			break
		}
	}
	return err
}
