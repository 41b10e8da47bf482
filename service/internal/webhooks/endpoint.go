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
	// maxTurns is how many sessions a replica serves one webhook from at once.
	maxTurns = 64
	// After troubleAfter turns in a row have failed, one begins only every troubledPace, so
	// that a dead receiver costs the same however many sessions owe it.
	troubleAfter = 16
	troubledPace = 100 * time.Millisecond

	// lookEvery is how often an endpoint compares notes with its tenant's record.
	lookEvery = 500 * time.Millisecond
	// An idle endpoint lingers until it has seen what other replicas had to report.
	linger = 10 * time.Second
)

type endpointID struct{ tenant, webhook string }

// An endpoint is this replica's work for one webhook. It shares nothing with other
// endpoints, so its receiver can hold up no other.
type endpoint struct {
	endpointID
	*Dispatcher
	queue  *queue
	health health

	// failedTurns counts those in a row, and eased tells of one that did not fail.
	failedTurns atomic.Int64
	eased       chan struct{}
	// unedited ends, and is replaced, when the webhook is edited.
	unedited atomic.Pointer[context.Context]
	edited   context.CancelFunc
	// resumeWanted holds a wish for a look at every session. Edits in a row share one.
	resumeWanted chan struct{}
}

func newEndpoint(d *Dispatcher, id endpointID) *endpoint {
	return &endpoint{endpointID: id, Dispatcher: d, queue: newQueue(), eased: make(chan struct{}, 1), resumeWanted: make(chan struct{}, 1)}
}

func (e *endpoint) lane(session string) store.Lane {
	return store.Lane{Key: store.Key{Tenant: e.tenant, Session: session}, Webhook: e.webhook}
}

// run serves the queue until that has long been empty, or the dispatcher stops.
func (e *endpoint) run() {
	ctx, stop := context.WithCancel(e.open)
	defer stop()
	e.noticeEdit()
	e.work.Go(func() { e.beginTurns(ctx) })

	for busy := time.Now(); ctx.Err() == nil; {
		select {
		case <-time.After(lookEvery):
		case <-e.resumeWanted:
			e.noticeEdit()
			e.warn(e.lane(""), e.resume(ctx))
		case <-ctx.Done():
		}
		e.noticeEdit()
		err := e.report(ctx)
		e.warn(e.lane(""), err)
		if err != nil || !e.queue.isEmpty() || e.health.heardSince(busy) {
			busy = time.Now()
		} else if time.Since(busy) > linger && e.retire(e) {
			break
		}
	}
	e.edited()
}

// lastKnown returns the webhook as this replica has it, or nil if it is deleted.
func (e *endpoint) lastKnown() *storagev1.Webhook {
	return e.config.Tenants.Peek(e.tenant).Record.GetWebhooks()[e.webhook]
}

// current returns the webhook if it may be sent to, and otherwise nil.
func (e *endpoint) current(ctx context.Context) (*storagev1.Webhook, error) {
	hooks, err := e.webhooksOf(ctx, e.tenant)
	if hook := hooks[e.webhook]; !hook.GetDisabled() && !e.health.isGone(hook) {
		return hook, err
	}
	return nil, err
}

// noticeEdit gives a webhook that has been edited a fresh start.
func (e *endpoint) noticeEdit() {
	if !e.queue.setVersion(e.lastKnown().GetVersion()) && e.edited != nil {
		return
	}
	unedited, edited := context.WithCancel(context.Background())
	e.unedited.Store(&unedited)
	if edited, e.edited = e.edited, edited; edited != nil {
		edited()
	}
	e.ease()
}

func (e *endpoint) ease() {
	e.failedTurns.Store(0)
	e.skipPace()
}

func (e *endpoint) skipPace() { signal(e.eased) }

func (e *endpoint) resumeSoon() { signal(e.resumeWanted) }

func (e *endpoint) beginTurns(ctx context.Context) {
	var turns sync.WaitGroup
	defer turns.Wait()
	slots := make(chan struct{}, maxTurns)
	for {
		slots <- struct{}{}
		troubled := e.failedTurns.Load() >= troubleAfter
		if troubled {
			select {
			case <-time.After(troubledPace):
			case <-e.eased:
			}
		}
		lane := e.queue.take(ctx, troubled)
		if lane == nil {
			return
		}
		turns.Go(func() {
			e.queue.finish(lane, e.takeTurn(lane.session))
			<-slots
		})
	}
}
