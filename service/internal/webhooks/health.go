package webhooks

import (
	"context"
	"maps"
	"net/http"
	"slices"
	"sync"
	"time"

	"google.golang.org/protobuf/types/known/timestamppb"

	storagev1 "github.com/boonbane/boonbane/internal/gen/boonbane/storage/v1"
)

const (
	// disableAfter is how long a webhook may fail, with no success or edit, before it is disabled.
	disableAfter = 3 * 24 * time.Hour
	// A session is listed as stuck once one event has failed stuckAfter times.
	stuckAfter, maxStuck = 3, 10
	// minSharedPause is the shortest Retry-After that is stored for other replicas. A shorter
	// one would be nearly over before they read it.
	minSharedPause = 5 * time.Second
)

// health collects this replica's results for one webhook. [endpoint.storeHealth] copies them
// to the tenant's record in the background, so no delivery waits for that write.
type health struct {
	mu sync.Mutex
	results
}

type results struct {
	lastSuccess time.Time
	// failure is the latest one, unless it has been stored or a success has followed it.
	failure *failure
	// gone is a failure with status 410. Only an edit of the webhook cancels it.
	gone *failure
	// pause is the latest failure whose Retry-After other replicas should obey.
	pause *failure
	// stuck has the changes to Webhook.stuck_sessions that are not stored yet: each session's
	// error, or "" if it is no longer stuck.
	stuck map[string]string
}

// observe records the result of a request. A nil failure is a success.
func (h *health) observe(f *failure) {
	h.mu.Lock()
	defer h.mu.Unlock()
	switch h.failure = f; {
	case f == nil:
		h.lastSuccess = time.Now()
	case f.status == http.StatusGone:
		h.gone = f
	case f.pausesWebhook() && f.retryAfter.Sub(f.time) >= minSharedPause:
		h.pause = f
	}
}

// setStuck records why a session is stuck, or with "" that it is not.
func (h *health) setStuck(session, why string) {
	h.mu.Lock()
	defer h.mu.Unlock()
	if h.stuck == nil {
		h.stuck = map[string]string{}
	}
	h.stuck[session] = why
}

func (h *health) snapshot() results {
	h.mu.Lock()
	defer h.mu.Unlock()
	snapshot := h.results
	snapshot.stuck = maps.Clone(h.stuck)
	return snapshot
}

func (h *health) succeededSince(then time.Time) bool {
	h.mu.Lock()
	defer h.mu.Unlock()
	return h.lastSuccess.After(then)
}

func (h *health) isGone(hook *storagev1.Webhook) bool {
	h.mu.Lock()
	defer h.mu.Unlock()
	return h.gone.appliesTo(hook)
}

// markStored forgets the results that a snapshot had, and keeps any that are newer.
func (h *health) markStored(stored results) {
	h.mu.Lock()
	defer h.mu.Unlock()
	if h.failure == stored.failure {
		h.failure = nil
	}
	for session, why := range stored.stuck {
		if h.stuck[session] == why {
			delete(h.stuck, session)
		}
	}
}

// apply returns a copy of a webhook that is updated with the results.
func (r results) apply(hook *storagev1.Webhook) *storagev1.Webhook {
	hook = hook.CloneVT()
	r.applyStuck(hook)
	if r.pause.appliesTo(hook) && r.pause.retryAfter.After(hook.GetPausedUntil().AsTime()) {
		hook.PausedUntil = timestamppb.New(r.pause.retryAfter)
	}
	if hook.FailingSince != nil && r.lastSuccess.After(hook.FailingSince.AsTime()) && !hook.Disabled {
		hook.FailingSince, hook.LastError = nil, ""
	}
	f := r.failure
	if r.gone.appliesTo(hook) {
		f = r.gone
	}
	if !f.appliesTo(hook) {
		return hook
	}
	if hook.LastError = f.Error(); hook.FailingSince == nil {
		hook.FailingSince = timestamppb.New(f.time)
	}
	if f == r.gone || min(f.time.Sub(hook.FailingSince.AsTime()), f.time.Sub(hook.UpdateTime.AsTime())) >= disableAfter {
		hook.Disabled = true
		hook.Version++
	}
	return hook
}

func (r results) applyStuck(hook *storagev1.Webhook) {
	hook.StuckSessions = slices.DeleteFunc(hook.StuckSessions, func(s *storagev1.StuckSession) bool {
		why, changed := r.stuck[s.GetSessionId()]
		return changed && why == ""
	})
	for session, why := range r.stuck {
		if listed := findStuck(hook, session); listed != nil {
			listed.LastError = why
		} else if why != "" && len(hook.StuckSessions) < maxStuck {
			hook.StuckSessions = append(hook.StuckSessions, &storagev1.StuckSession{SessionId: session, StuckSince: timestamppb.Now(), LastError: why})
		}
	}
}

func findStuck(hook *storagev1.Webhook, session string) *storagev1.StuckSession {
	for _, stuck := range hook.GetStuckSessions() {
		if stuck.GetSessionId() == session {
			return stuck
		}
	}
	return nil
}

// storeHealth writes this replica's results to the tenant's record, if they change it.
func (e *endpoint) storeHealth(ctx context.Context) error {
	latest := e.health.snapshot()
	if cached := e.cached(); cached != nil && !latest.apply(cached).EqualVT(cached) {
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
	e.health.markStored(latest)
	return nil
}
