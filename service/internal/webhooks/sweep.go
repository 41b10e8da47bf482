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
	// sweepWithin is under a minute, so that events are delivered within a minute of a crash.
	sweepWithin = 40 * time.Second
	pageSize    = 500

	deletionsInterval = 5 * time.Second
)

var errBacklog = errors.New("more sessions have events for a webhook than its queue holds")

// addJobs has the janitor find the pending events that notify missed, through a crash or a full queue.
func (d *Dispatcher) addJobs(j *maintenance.Janitor) {
	j.Add(maintenance.Job{
		Name:   "webhooks",
		Within: sweepWithin,
		Wants: func(ctx context.Context, tenant string) bool {
			// The first sweep can start before the tenants are loaded, so this waits for them, unlike Peek.
			hooks, err := d.webhooksOf(ctx, tenant)
			return err == nil && len(enabled(hooks)) > 0
		},
		// The sessions go to the webhooks' own queues, so Find returns none to the janitor.
		Find: func(_ context.Context, tenant string, page []store.Listing) ([]string, error) {
			return nil, d.offerPage(tenant, page, enabled(d.config.Tenants.Peek(tenant).Record.GetWebhooks()))
		},
	})

	j.AddTask(maintenance.Task{Name: "deletions", Interval: deletionsInterval, Do: func(ctx context.Context) error {
		return d.offerDeletions(ctx, store.DeliveryKey{}, func(store.DeliveryKey) bool { return true })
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

// HasPending reports whether a session has events that an enabled webhook has yet to accept.
func (d *Dispatcher) HasPending(ctx context.Context, key store.Key) (bool, error) {
	hooks, err := d.webhooksOf(ctx, key.Tenant)
	if err != nil || len(hooks) == 0 {
		return false, err
	}
	encoded, cursors, err := d.config.Store.ReadCursors(ctx, key)
	if err != nil {
		return false, err
	}
	head, err := ledger.DecodeHead(encoded)
	if err != nil {
		return false, err
	}
	for id, hook := range enabled(hooks) {
		if hasPending(head, hook, cursors.Of(id)) {
			return true, nil
		}
	}
	return false, nil
}

// offerPage queues the listed sessions that have pending events. It reads only the listings, so
// it wakes no parked session.
func (d *Dispatcher) offerPage(tenant string, page []store.Listing, hooks map[string]*storagev1.Webhook) (err error) {
	// Queue the stuck sessions too. If one has nothing pending, as after its deletion, its batch removes
	// it from the webhook's list.
	for id, hook := range hooks {
		for _, stuck := range hook.GetStuckSessions() {
			d.offer(store.DeliveryKey{Key: store.Key{Tenant: tenant, Session: stuck.GetSessionId()}, Webhook: id}, stuck.GetStuckSince().AsTime(), maxSwept)
		}
	}
	for _, listing := range page {
		head, unreadable := ledger.DecodeHead(listing.Head)
		for id, hook := range hooks {
			if unreadable != nil || !hasPending(head, hook, listing.Cursors.Of(id)) {
				continue
			}
			key := store.DeliveryKey{Key: store.Key{Tenant: tenant, Session: listing.Session}, Webhook: id}
			// errBacklog brings the next sweep forward, which is no use while the receiver is failing.
			if !d.offer(key, time.UnixMilli(head.GetWriteTime()), maxSwept) && hook.GetFailingSince() == nil {
				err = errBacklog
			}
		}
	}
	return err
}

// offerDeletions queues the deleted sessions whose keys sort after a key, until within returns false.
func (d *Dispatcher) offerDeletions(ctx context.Context, after store.DeliveryKey, within func(store.DeliveryKey) bool) error {
	var failed error
	for {
		keys, err := d.config.Store.KeysWithTombstones(ctx, after, pageSize)
		if err != nil || len(keys) == 0 {
			return errors.Join(failed, err)
		}
		for _, after = range keys {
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
	return d.config.Store.DeleteTombstones(ctx, tenant, webhook)
}

// scan queues all of a webhook's pending events now, without waiting for the next sweep.
func (e *endpoint) scan(ctx context.Context) error {
	first := e.key("")
	err := e.offerDeletions(ctx, first, func(key store.DeliveryKey) bool { return key.Tenant == e.tenant && key.Webhook == e.webhook })
	for after, more := "", true; more && err == nil; more = after != "" {
		var page []store.Listing
		page, after, err = e.config.Store.List(ctx, e.tenant, after, pageSize, "")
		if hook := e.cached(); hook == nil || hook.GetDisabled() || e.offerPage(e.tenant, page, map[string]*storagev1.Webhook{e.webhook: hook}) != nil {
			break
		}
	}
	return err
}
