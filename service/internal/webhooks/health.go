package webhooks

import (
	"context"
	"net/http"
	"sync"
	"time"

	"google.golang.org/protobuf/types/known/timestamppb"

	storagev1 "github.com/boonbane/boonbane/internal/gen/boonbane/storage/v1"
)

// giveUpAfter is how long a webhook may fail, with no edit, before it is disabled.
const giveUpAfter = 3 * 24 * time.Hour

// health is what this replica has lately heard from a receiver. Only a change in it is
// written to the tenant's record, and not by the turn that heard it.
type health struct {
	mu sync.Mutex
	news
}

type news struct {
	succeeded time.Time
	// failure is the latest, if it has not been recorded and nothing has succeeded since.
	failure *failure
	// gone is a failure with status 410, which nothing but an edit takes back.
	gone *failure
}

func (h *health) hear(f *failure) {
	h.mu.Lock()
	defer h.mu.Unlock()
	if h.failure = f; f == nil {
		h.succeeded = time.Now()
	} else if f.status == http.StatusGone {
		h.gone = f
	}
}

func (h *health) latest() news {
	h.mu.Lock()
	defer h.mu.Unlock()
	return h.news
}

func (h *health) heardSince(then time.Time) bool { return h.latest().succeeded.After(then) }

func (h *health) isGone(hook *storagev1.Webhook) bool { return h.latest().gone.befell(hook) }

func (h *health) recorded(f *failure) {
	h.mu.Lock()
	defer h.mu.Unlock()
	if h.failure == f {
		h.failure = nil
	}
}

// apply returns a copy of a webhook that shows the news.
func (n news) apply(hook *storagev1.Webhook) *storagev1.Webhook {
	hook = hook.CloneVT()
	if hook.FailingSince != nil && n.succeeded.After(hook.FailingSince.AsTime()) && !hook.Disabled {
		hook.FailingSince, hook.LastError = nil, ""
	}
	f := n.failure
	if n.gone.befell(hook) {
		f = n.gone
	}
	if !f.befell(hook) {
		return hook
	}
	if hook.LastError = f.Error(); hook.FailingSince == nil {
		hook.FailingSince = timestamppb.New(f.time)
	}
	if f == n.gone || min(f.time.Sub(hook.FailingSince.AsTime()), f.time.Sub(hook.UpdateTime.AsTime())) >= giveUpAfter {
		hook.Disabled = true
		hook.Version++
	}
	return hook
}

// report brings the tenant's record up to date with this replica's news.
func (e *endpoint) report(ctx context.Context) error {
	latest := e.health.latest()
	if known := e.lastKnown(); known != nil && !latest.apply(known).EqualVT(known) {
		var before, after *storagev1.Webhook
		_, err := e.config.Tenants.Update(ctx, e.tenant, func(record *storagev1.Tenant) error {
			if before = record.GetWebhooks()[e.webhook]; before != nil {
				after = latest.apply(before)
				record.Webhooks[e.webhook] = after
			}
			return nil
		})
		if err != nil {
			return err
		}
		if after.GetDisabled() && !before.GetDisabled() {
			e.config.Logger.Warn("a webhook has been disabled", "tenant", e.tenant, "webhook_id", e.webhook, "error", after.GetLastError())
		}
	}
	e.health.recorded(latest.failure)
	return nil
}
