package webhooks

import (
	"context"
	"sync"
	"sync/atomic"
	"time"

	storagev1 "github.com/boonbane/boonbane/internal/gen/boonbane/storage/v1"
	"github.com/boonbane/boonbane/service/internal/store"
)

const (
	// maxBatches is how many batches, each for a different session, a replica runs at once for one webhook.
	maxBatches = 64
	// syncInterval is how often an endpoint checks its webhook for edits and stores its health.
	syncInterval = 500 * time.Millisecond
	// idleTimeout keeps an idle endpoint long enough to see a failure that another replica
	// stored late, and to clear it if this replica has succeeded since.
	idleTimeout = 10 * time.Second
)

type endpointID struct{ tenant, webhook string }

// An endpoint is this replica's sender for one webhook. Each has its own queue and
// goroutines, so a slow receiver delays no other.
type endpoint struct {
	endpointID
	*Dispatcher
	queue  *queue
	pacer  pacer
	health health

	// untilEdit is a context that is cancelled, and replaced, when the webhook is edited.
	untilEdit    atomic.Pointer[context.Context]
	cancelOnEdit context.CancelFunc
	// scanRequested asks run to scan the tenant's sessions for pending events.
	scanRequested chan struct{}
}

func newEndpoint(d *Dispatcher, id endpointID) *endpoint {
	return &endpoint{
		endpointID: id, Dispatcher: d, queue: newQueue(),
		pacer: pacer{changed: make(chan struct{}, 1)}, scanRequested: make(chan struct{}, 1),
	}
}

func (e *endpoint) key(session string) store.DeliveryKey {
	return store.DeliveryKey{Key: store.Key{Tenant: e.tenant, Session: session}, Webhook: e.webhook}
}

// run serves the queue until it has been idle for idleTimeout, or the dispatcher stops.
func (e *endpoint) run() {
	ctx, stop := context.WithCancel(e.accepting)
	defer stop()
	e.applyEdit()
	e.work.Go(func() { e.startBatches(ctx) })

	for lastBusy := time.Now(); ctx.Err() == nil; {
		select {
		case <-time.After(syncInterval):
		case <-e.scanRequested:
			e.applyEdit()
			e.warn(e.key(""), e.scan(ctx))
		case <-ctx.Done():
		}
		e.applyEdit()
		err := e.storeHealth(ctx)
		e.warn(e.key(""), err)
		if err != nil || !e.queue.isEmpty() || e.health.succeededSince(lastBusy) {
			lastBusy = time.Now()
		} else if time.Since(lastBusy) > idleTimeout && e.removeIfIdle(e) {
			break
		}
	}
	e.cancelOnEdit()
}

// cached returns the webhook from this replica's copy of the tenant, or nil if it is deleted.
func (e *endpoint) cached() *storagev1.Webhook {
	return e.config.Tenants.Peek(e.tenant).Record.GetWebhooks()[e.webhook]
}

// current returns the webhook, or nil if it is deleted, disabled or has answered 410.
func (e *endpoint) current(ctx context.Context) (*storagev1.Webhook, error) {
	hooks, err := e.webhooksOf(ctx, e.tenant)
	if hook := hooks[e.webhook]; !hook.GetDisabled() && !e.health.isGone(hook) {
		return hook, err
	}
	return nil, err
}

// applyEdit resets all backoff and pacing if the webhook has a new version.
func (e *endpoint) applyEdit() {
	version := e.cached().GetVersion()
	if !e.queue.setVersion(version) && e.cancelOnEdit != nil {
		return
	}
	e.pacer.setVersion(version)
	untilEdit, cancel := context.WithCancel(context.Background())
	e.untilEdit.Store(&untilEdit)
	if e.cancelOnEdit != nil {
		e.cancelOnEdit()
	}
	e.cancelOnEdit = cancel
}

func (e *endpoint) requestScan() { signal(e.scanRequested) }

// startBatches runs a batch for each queued session, as fast as maxBatches and the pacer allow.
func (e *endpoint) startBatches(ctx context.Context) {
	var batches sync.WaitGroup
	defer batches.Wait()
	semaphore := make(chan struct{}, maxBatches)
	for {
		semaphore <- struct{}{}
		pace := e.pacer.wait(ctx)
		item := e.queue.take(ctx, pace.failedBatches >= failingAfter)
		if item == nil {
			return
		}
		e.pacer.started()
		batches.Go(func() {
			e.queue.finish(item, e.runBatch(item.session, pace.interval() > 0))
			<-semaphore
		})
	}
}
