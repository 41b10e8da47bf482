// Package webhooks tells a tenant's receivers what happens in its sessions.
//
// The log is the outbox: a webhook has a cursor in each session, and what lies beyond that
// is owed to it. A replica takes a turn in a [store.Lane] under a lease, sends what is owed
// one event at a time, and moves the cursor past those that were accepted. So the cursor
// gives order and certainty, and the lease keeps two replicas from sending the same event.
// What is queued in memory only makes that prompt, and can be lost.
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
	"github.com/boonbane/boonbane/service/internal/admission/budget"
	"github.com/boonbane/boonbane/service/internal/ledger"
	"github.com/boonbane/boonbane/service/internal/maintenance"
	"github.com/boonbane/boonbane/service/internal/store"
	"github.com/boonbane/boonbane/service/internal/tenants"
)

// Config is what a dispatcher needs.
type Config struct {
	Store   store.Store
	Ledger  *ledger.Ledger
	Tenants *tenants.Registry
	Janitor *maintenance.Janitor
	// Budget bounds what deliveries hold while they wait on receivers.
	Budget *budget.Budget
	// Client makes the deliveries. It must follow no redirect.
	Client *http.Client
	Logger *slog.Logger
	Meter  metric.Meter
}

// A Dispatcher is one replica's part in delivering events. It is safe for concurrent use,
// and does nothing while no tenant has a webhook.
type Dispatcher struct {
	config Config

	// No delivery begins once open has ended, and those in flight end with alive.
	open, alive  context.Context
	close, abort context.CancelFunc
	work         sync.WaitGroup

	mu        sync.Mutex
	endpoints map[endpointID]*endpoint

	attempts, failures metric.Int64Counter
	warnings           rate.Sometimes
}

// New returns a dispatcher that hears of the ledger's writes and the janitor's sweeps.
func New(config Config) (*Dispatcher, error) {
	d := &Dispatcher{config: config, endpoints: map[endpointID]*endpoint{}, warnings: rate.Sometimes{Interval: 10 * time.Second}}
	d.alive, d.abort = context.WithCancel(context.Background())
	d.open, d.close = context.WithCancel(d.alive)

	config.Ledger.OnWrite(func(w ledger.Written) {
		if w.To != w.From {
			d.nudge(w.Key)
		}
	})
	config.Ledger.SetWitness(d)
	d.sweepWith(config.Janitor)

	var errs [3]error
	d.attempts, errs[0] = config.Meter.Int64Counter("boonbane.webhook.attempts",
		metric.WithDescription("Deliveries that this replica has tried."))
	d.failures, errs[1] = config.Meter.Int64Counter("boonbane.webhook.failures",
		metric.WithDescription("Those that got no 2xx in time."))
	_, errs[2] = config.Meter.Float64ObservableGauge("boonbane.webhook.oldest_undelivered",
		metric.WithDescription("The age of the oldest event that this replica has yet to deliver."), metric.WithUnit("s"),
		metric.WithFloat64Callback(func(_ context.Context, observer metric.Float64Observer) error {
			observer.Observe(d.longestWait().Seconds())
			return nil
		}))
	return d, errors.Join(errs[:]...)
}

// Stop lets the deliveries in flight finish within a grace period, and hands back their leases.
func (d *Dispatcher) Stop(grace time.Duration) {
	d.mu.Lock()
	d.close()
	d.mu.Unlock()
	defer d.abort()
	defer time.AfterFunc(grace, d.abort).Stop()
	d.work.Wait()
}

// nudge has a session's news sent soon. A command waits for it, so it only touches memory.
func (d *Dispatcher) nudge(key store.Key) {
	for id, hook := range d.config.Tenants.Peek(key.Tenant).Record.GetWebhooks() {
		if !hook.GetDisabled() {
			d.offer(store.Lane{Key: key, Webhook: id}, time.Now(), maxLanes)
		}
	}
}

// offer reports whether a lane will get a turn, which it will not if limit others are to.
func (d *Dispatcher) offer(lane store.Lane, owedSince time.Time, limit int) (queued bool) {
	d.withEndpoint(endpointID{lane.Tenant, lane.Webhook}, func(e *endpoint) {
		queued = e.queue.offer(lane.Session, owedSince, limit)
	})
	return queued
}

// withEndpoint gives work to a webhook's endpoint, which cannot retire meanwhile. Once the
// dispatcher is stopping it does nothing.
func (d *Dispatcher) withEndpoint(id endpointID, give func(*endpoint)) {
	d.mu.Lock()
	defer d.mu.Unlock()
	if d.open.Err() != nil {
		return
	}
	if d.endpoints[id] == nil {
		d.endpoints[id] = newEndpoint(d, id)
		d.work.Go(d.endpoints[id].run)
	}
	give(d.endpoints[id])
}

// retire forgets an endpoint if it has no work, and reports whether it did.
func (d *Dispatcher) retire(e *endpoint) bool {
	d.mu.Lock()
	defer d.mu.Unlock()
	idle := e.queue.isEmpty() && len(e.resumeWanted) == 0
	if idle {
		delete(d.endpoints, e.endpointID)
	}
	return idle
}

func (d *Dispatcher) longestWait() (longest time.Duration) {
	d.mu.Lock()
	queues := make([]*queue, 0, len(d.endpoints))
	for _, e := range d.endpoints {
		queues = append(queues, e.queue)
	}
	d.mu.Unlock()
	for _, q := range queues {
		longest = max(longest, q.longestWait())
	}
	return longest
}

// webhooksOf returns a tenant's webhooks by id, as they were at most a few seconds ago.
func (d *Dispatcher) webhooksOf(ctx context.Context, tenant string) (map[string]*storagev1.Webhook, error) {
	found, err := d.config.Tenants.Find(ctx, tenant, func(*tenants.Tenant) bool { return true })
	if err != nil {
		return nil, err
	}
	return found.Record.GetWebhooks(), nil
}

// wasDeleted asks the store about a webhook that this replica does not know, which may be a new one.
func (d *Dispatcher) wasDeleted(ctx context.Context, tenant, webhook string) (bool, error) {
	if d.config.Tenants.Peek(tenant).Deleted() {
		return true, nil
	}
	found, err := d.config.Tenants.Read(ctx, tenant)
	return err == nil && found.Record.GetWebhooks()[webhook] == nil, err
}

// Deleting implements [ledger.Witness]. A disabled webhook gets its notice too.
func (d *Dispatcher) Deleting(ctx context.Context, key store.Key) (ids []string, err error) {
	hooks, err := d.webhooksOf(ctx, key.Tenant)
	for id, hook := range hooks {
		if wants(hook, sessionDeleted) {
			ids = append(ids, id)
		}
	}
	return ids, err
}

// Deleted implements [ledger.Witness].
func (d *Dispatcher) Deleted(key store.Key) { d.nudge(key) }

// warn logs trouble of the server's own, but not so often that an outage fills the log.
func (d *Dispatcher) warn(lane store.Lane, err error) {
	if err != nil && d.open.Err() == nil {
		d.warnings.Do(func() {
			d.config.Logger.Warn("a webhook's events are held up, and will be tried again",
				"tenant", lane.Tenant, "webhook_id", lane.Webhook, "session_id", lane.Session, "error", err)
		})
	}
}

// pause waits, and reports whether ctx has lasted.
func pause(ctx context.Context, length time.Duration) bool {
	select {
	case <-time.After(length):
	case <-ctx.Done():
	}
	return ctx.Err() == nil
}
