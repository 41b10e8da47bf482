// Package webhooks delivers session events to tenants' URLs, at least once and in order.
//
// It uses the transactional outbox pattern, with each session's log as the outbox. A webhook has
// a stored cursor in each session, and the entries after that cursor are pending. To deliver
// them, a replica takes a lease on the session and webhook, sends a batch of events one at a time,
// and advances the cursor past those that were accepted. The in-memory queues only make delivery
// prompt: a periodic sweep finds whatever they lose.
//
// A [Dispatcher] has an endpoint for each active webhook. An endpoint has a queue of sessions, a
// pacer that slows down for a failing receiver, and a health record that the API shows.
package webhooks

import (
	"context"
	"errors"
	"log/slog"
	"net/http"
	"sync"
	"time"

	"go.opentelemetry.io/otel/metric"
	"golang.org/x/time/rate"

	storagev1 "github.com/boonbane/boonbane/internal/gen/boonbane/storage/v1"
	"github.com/boonbane/boonbane/locale"
	"github.com/boonbane/boonbane/service/internal/admission/budget"
	"github.com/boonbane/boonbane/service/internal/ledger"
	"github.com/boonbane/boonbane/service/internal/maintenance"
	"github.com/boonbane/boonbane/service/internal/store"
	"github.com/boonbane/boonbane/service/internal/tenants"
)

// A Store has the webhooks' cursors and leases, and lists the sessions that a scan looks at.
type Store interface {
	store.Outbox
	store.Lister
}

// Config has a dispatcher's dependencies.
type Config struct {
	Store   Store
	Ledger  *ledger.Ledger
	Tenants *tenants.Registry
	Janitor *maintenance.Janitor
	// Languages are those that a seat's language chooses among.
	Languages *locale.Catalog
	// Budget bounds the memory of the deliveries in flight.
	Budget *budget.Budget
	// Client makes the deliveries. It must follow no redirect.
	Client *http.Client
	Logger *slog.Logger
	Meter  metric.Meter
}

// A Dispatcher delivers events from one replica. It is safe for concurrent use,
// and does nothing while no tenant has a webhook.
type Dispatcher struct {
	config Config

	// Once accepting ends, no delivery starts. Once running ends, those in flight are cancelled.
	accepting, running   context.Context
	stopAccepting, abort context.CancelFunc
	work                 sync.WaitGroup

	mu        sync.Mutex
	endpoints map[endpointID]*endpoint

	attempts, failures metric.Int64Counter
	warnings           rate.Sometimes
}

// New returns a dispatcher that is subscribed to the ledger's writes and the janitor's sweeps.
func New(config Config) (*Dispatcher, error) {
	d := &Dispatcher{config: config, endpoints: map[endpointID]*endpoint{}, warnings: rate.Sometimes{Interval: 10 * time.Second}}
	d.running, d.abort = context.WithCancel(context.Background())
	d.accepting, d.stopAccepting = context.WithCancel(d.running)

	config.Ledger.OnWrite(func(w ledger.Written) {
		if w.To() != w.From() {
			d.notify(w.Key())
		}
	})
	config.Ledger.SetDeleteHook(d)
	d.addJobs(config.Janitor)

	var errs [3]error
	d.attempts, errs[0] = config.Meter.Int64Counter("boonbane.webhook.attempts",
		metric.WithDescription("Deliveries that this replica has tried."))
	d.failures, errs[1] = config.Meter.Int64Counter("boonbane.webhook.failures",
		metric.WithDescription("Deliveries that got no 2xx in time."))
	_, errs[2] = config.Meter.Float64ObservableGauge("boonbane.webhook.oldest_undelivered",
		metric.WithDescription("The age of the oldest event that this replica has yet to deliver."), metric.WithUnit("s"),
		metric.WithFloat64Callback(func(_ context.Context, observer metric.Float64Observer) error {
			observer.Observe(d.oldestPending().Seconds())
			return nil
		}))
	return d, errors.Join(errs[:]...)
}

// Stop lets the deliveries in flight finish within a grace period, and releases their leases.
func (d *Dispatcher) Stop(grace time.Duration) {
	d.mu.Lock()
	d.stopAccepting()
	d.mu.Unlock()
	defer d.abort()
	defer time.AfterFunc(grace, d.abort).Stop()
	d.work.Wait()
}

// notify queues a session for each enabled webhook. It runs on the commit path, so it does no I/O.
func (d *Dispatcher) notify(key store.Key) {
	for id, hook := range d.config.Tenants.Peek(key.Tenant).Record.GetWebhooks() {
		if !hook.GetDisabled() {
			d.offer(store.DeliveryKey{Key: key, Webhook: id}, time.Now(), maxQueued)
		}
	}
}

// offer queues a session for a webhook unless limit others are queued, and reports whether it is queued.
func (d *Dispatcher) offer(key store.DeliveryKey, pendingSince time.Time, limit int) (queued bool) {
	d.withEndpoint(endpointID{key.Tenant, key.Webhook}, func(e *endpoint) {
		queued = e.queue.offer(key.Session, pendingSince, limit)
	})
	return queued
}

// withEndpoint calls use with a webhook's endpoint, which it starts if needed. The lock keeps
// removeIfIdle from removing it meanwhile. It does nothing once the dispatcher is stopping.
func (d *Dispatcher) withEndpoint(id endpointID, use func(*endpoint)) {
	d.mu.Lock()
	defer d.mu.Unlock()
	if d.accepting.Err() != nil {
		return
	}
	if d.endpoints[id] == nil {
		d.endpoints[id] = newEndpoint(d, id)
		d.work.Go(d.endpoints[id].run)
	}
	use(d.endpoints[id])
}

// removeIfIdle removes an endpoint if it has no work, and reports whether it did.
func (d *Dispatcher) removeIfIdle(e *endpoint) bool {
	d.mu.Lock()
	defer d.mu.Unlock()
	idle := e.queue.isEmpty() && len(e.scanRequested) == 0
	if idle {
		delete(d.endpoints, e.endpointID)
	}
	return idle
}

func (d *Dispatcher) oldestPending() (age time.Duration) {
	d.mu.Lock()
	queues := make([]*queue, 0, len(d.endpoints))
	for _, e := range d.endpoints {
		queues = append(queues, e.queue)
	}
	d.mu.Unlock()
	for _, q := range queues {
		age = max(age, q.oldestPending())
	}
	return age
}

// webhooksOf returns a tenant's webhooks by id, as they were at most a few seconds ago.
func (d *Dispatcher) webhooksOf(ctx context.Context, tenant string) (map[string]*storagev1.Webhook, error) {
	found, err := d.config.Tenants.Find(ctx, tenant, func(*tenants.Tenant) bool { return true })
	if err != nil {
		return nil, err
	}
	return found.Record.GetWebhooks(), nil
}

// wasDeleted reads the store to tell whether a webhook that is not in the cache is deleted, or just new.
func (d *Dispatcher) wasDeleted(ctx context.Context, tenant, webhook string) (bool, error) {
	if d.config.Tenants.Peek(tenant).Deleted() {
		return true, nil
	}
	found, err := d.config.Tenants.Read(ctx, tenant)
	return err == nil && found.Record.GetWebhooks()[webhook] == nil, err
}

// Deleting implements [ledger.DeleteHook]. It includes disabled webhooks, which may be enabled later.
func (d *Dispatcher) Deleting(ctx context.Context, key store.Key) (ids []string, err error) {
	hooks, err := d.webhooksOf(ctx, key.Tenant)
	for id, hook := range hooks {
		if wants(hook, sessionDeleted) {
			ids = append(ids, id)
		}
	}
	return ids, err
}

// Deleted implements [ledger.DeleteHook].
func (d *Dispatcher) Deleted(key store.Key) { d.notify(key) }

// warn logs a failure on the server's side. It is rate-limited, so that an outage does not fill the log.
func (d *Dispatcher) warn(key store.DeliveryKey, err error) {
	if err != nil && d.accepting.Err() == nil {
		d.warnings.Do(func() {
			d.config.Logger.Warn("a webhook's events are held up, and will be tried again",
				"tenant", key.Tenant, "webhook_id", key.Webhook, "session_id", key.Session, "error", err)
		})
	}
}
