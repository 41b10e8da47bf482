package webhooks

import (
	"context"
	"crypto/rand"
	"encoding/base64"
	"slices"
	"time"

	"google.golang.org/protobuf/types/known/timestamppb"

	"github.com/boonbane/boonbane/engine"
	"github.com/boonbane/boonbane/internal/fact"
	storagev1 "github.com/boonbane/boonbane/internal/gen/boonbane/storage/v1"
	"github.com/boonbane/boonbane/service/internal/fault"
	"github.com/boonbane/boonbane/service/internal/store"
)

const (
	maxWebhooks = 10
	secretSize  = 32
	// A replaced secret still signs for rotationOverlap. Up to maxKeys sign at once, since a
	// client whose response was lost rotates again while its receiver has the first secret.
	rotationOverlap = 24 * time.Hour
	maxKeys         = 5
)

// The functions below that are passed to Tenants.Update are idempotent: after a write whose
// result was lost, Update calls them again on a record that already has the change.

// Create adds a webhook to a tenant, and returns its secret.
func (d *Dispatcher) Create(ctx context.Context, tenant, id string, hook *storagev1.Webhook) (secret string, err error) {
	key, secret := newKey()
	now := timestamppb.Now()
	hook.Keys, hook.Version, hook.CreateTime, hook.UpdateTime = []*storagev1.SigningKey{key}, 1, now, now
	_, err = d.config.Tenants.Update(ctx, tenant, func(record *storagev1.Tenant) error {
		switch {
		case record.GetWebhooks()[id] != nil:
		case len(record.GetWebhooks()) >= maxWebhooks:
			return fault.Refuse(engine.LimitExceeded, "A tenant has at most %s webhooks. Delete one first.", fact.Number("limit", maxWebhooks))
		case record.GetWebhooks() == nil:
			record.Webhooks = map[string]*storagev1.Webhook{id: hook}
		default:
			record.Webhooks[id] = hook
		}
		return nil
	})
	return secret, err
}

// Update edits a webhook, and retries its pending events at once.
func (d *Dispatcher) Update(ctx context.Context, tenant, id string, edit func(*storagev1.Webhook) error) (*storagev1.Webhook, error) {
	hook, err := d.change(ctx, tenant, id, func(hook *storagev1.Webhook) error {
		hook.Version, hook.UpdateTime, hook.PausedUntil = hook.GetVersion()+1, timestamppb.Now(), nil
		return edit(hook)
	})
	if err == nil && !hook.GetDisabled() {
		d.withEndpoint(endpointID{tenant, id}, (*endpoint).requestScan)
	}
	return hook, err
}

// Rotate gives a webhook a new secret.
func (d *Dispatcher) Rotate(ctx context.Context, tenant, id string) (hook *storagev1.Webhook, secret string, err error) {
	key, secret := newKey()
	hook, err = d.change(ctx, tenant, id, func(hook *storagev1.Webhook) error {
		if slices.ContainsFunc(hook.GetKeys(), func(old *storagev1.SigningKey) bool { return slices.Equal(old.GetSecret(), key.GetSecret()) }) {
			return nil
		}
		now := time.Now()
		hook.Keys[0].ExpireTime = timestamppb.New(now.Add(rotationOverlap))
		hook.Keys = slices.Insert(unexpired(hook.GetKeys(), now), 0, key)
		hook.Keys = hook.Keys[:min(len(hook.Keys), maxKeys)]
		return nil
	})
	return hook, secret, err
}

// Delete removes a webhook from its tenant.
func (d *Dispatcher) Delete(ctx context.Context, tenant, id string) error {
	found := false
	_, err := d.config.Tenants.Update(ctx, tenant, func(record *storagev1.Tenant) error {
		if found = found || record.GetWebhooks()[id] != nil; !found {
			return NotFound(id)
		}
		delete(record.Webhooks, id)
		return nil
	})
	if err == nil { // If this fails, offerDeletions drops them later.
		d.warn(store.DeliveryKey{Key: store.Key{Tenant: tenant}, Webhook: id}, d.config.Store.DeleteTombstones(ctx, tenant, id))
	}
	return err
}

func (d *Dispatcher) change(ctx context.Context, tenant, id string, edit func(*storagev1.Webhook) error) (hook *storagev1.Webhook, err error) {
	_, err = d.config.Tenants.Update(ctx, tenant, func(record *storagev1.Tenant) error {
		if hook = record.GetWebhooks()[id]; hook == nil {
			return NotFound(id)
		}
		return edit(hook)
	})
	return hook, err
}

// NotFound refuses a call on a webhook that the tenant does not have.
func NotFound(id string) error {
	return fault.Refuse(engine.NotFound, "missing.webhook", fact.Quoted("webhookId", id))
}

// newKey returns a key, and its secret in the form that Standard Webhooks libraries take.
func newKey() (key *storagev1.SigningKey, secret string) {
	key = &storagev1.SigningKey{Secret: make([]byte, secretSize)}
	rand.Read(key.Secret)
	return key, "whsec_" + base64.StdEncoding.EncodeToString(key.GetSecret())
}

// unexpired returns the keys that have not expired.
func unexpired(keys []*storagev1.SigningKey, now time.Time) []*storagev1.SigningKey {
	return slices.DeleteFunc(slices.Clone(keys), func(key *storagev1.SigningKey) bool {
		return key.GetExpireTime() != nil && !now.Before(key.GetExpireTime().AsTime())
	})
}
