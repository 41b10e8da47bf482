// Package maintenance runs the work that no caller waits for.
//
// A session reaches a job's queue in two ways. A call on this replica enqueues it at once,
// and the replica that holds a lease sweeps all sessions for any that were missed. So a job
// must be idempotent, and safe to run on two replicas at once.
package maintenance

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"log/slog"
	"slices"
	"strings"
	"sync"
	"time"

	"go.opentelemetry.io/otel/attribute"
	"go.opentelemetry.io/otel/metric"
	"golang.org/x/time/rate"

	"github.com/boonbane/boonbane/internal/sleep"
	"github.com/boonbane/boonbane/service/internal/store"
)

const (
	// leaseTerm is the longest that no replica sweeps after the lease's holder dies.
	leaseTerm  = 10 * time.Second
	renewEvery = 2 * time.Second
	// releaseTime bounds the attempt to hand over the lease on stopping.
	releaseTime = 200 * time.Millisecond
	// warnEvery keeps an outage from filling the log.
	warnEvery = 10 * time.Second
)

// A Job does one kind of work on the sessions that need it.
type Job struct {
	// Name labels its failures.
	Name string
	// Within is the longest interval between its sweeps. They come sooner while there are
	// few sessions, but not sooner than AtLeast, which is 5 seconds if it is 0.
	Within, AtLeast time.Duration
	// Wants, unless nil, says whether a tenant's sessions need to be swept.
	Wants func(ctx context.Context, tenant string) bool
	// Find returns the ids of the sessions in a page that need work. The listings have no Field. The
	// sweep waits for Find, so it should make at most one round trip.
	Find func(ctx context.Context, tenant string, page []store.Listing) ([]string, error)
	// Run does the work. On one replica, calls for the same session never overlap.
	// After a failure, the next sweep brings the session back.
	Run func(ctx context.Context, key store.Key) error
	// Workers is how many sessions it works on at once, at least 1.
	Workers int
}

// A Task is periodic work that is not about one session. The replica with the lease runs
// it on getting the lease, and then at each Interval.
type Task struct {
	Name     string
	Interval time.Duration
	Do       func(ctx context.Context) error
}

// Config is what a janitor needs.
type Config struct {
	Store interface {
		store.Lister
		store.Leaser
	}
	Logger *slog.Logger
	Meter  metric.Meter
}

// A Janitor runs jobs and tasks, which must be added before Run.
type Janitor struct {
	config Config
	jobs   []*queue
	tasks  []Task

	failures, swept metric.Int64Counter
	// warnings limits the log lines of each job and task, by its name.
	warnings sync.Map
}

// New returns a janitor with nothing to do.
func New(config Config) (*Janitor, error) {
	j := &Janitor{config: config}
	var errs [2]error
	j.failures, errs[0] = config.Meter.Int64Counter("boonbane.janitor.failures",
		metric.WithDescription("Background work that failed, and will be tried again."))
	j.swept, errs[1] = config.Meter.Int64Counter("boonbane.janitor.swept",
		metric.WithDescription("Sessions looked at by this replica's sweeps."))
	return j, errors.Join(errs[:]...)
}

// Add registers a job. The function enqueue never blocks: if the queue is full, it leaves
// the session to the next sweep.
func (j *Janitor) Add(job Job) (enqueue func(store.Key)) {
	q := newQueue(job)
	j.jobs = append(j.jobs, q)
	return func(key store.Key) { q.offer(key, queueSize) }
}

// AddTask registers a task.
func (j *Janitor) AddTask(task Task) { j.tasks = append(j.tasks, task) }

// Run works until ctx ends, and returns when all of its work has stopped.
func (j *Janitor) Run(ctx context.Context) {
	var workers sync.WaitGroup
	defer workers.Wait()
	for _, q := range j.jobs {
		for range max(q.Workers, 1) {
			workers.Go(func() { q.work(ctx, func(key store.Key, err error) { j.report(ctx, q.Name, key, err) }) })
		}
	}

	name, holder := j.leaseName(), rand.Text()
	renew := func() bool {
		held, err := j.config.Store.Lease(ctx, name, holder, leaseTerm)
		if !errors.Is(err, store.ErrUnavailable) { // An outage is already reported by calls and health checks.
			j.report(ctx, "lease", store.Key{}, err)
		}
		return held
	}
	for ctx.Err() == nil {
		if renew() {
			j.lead(ctx, renew)
		} else {
			_ = sleep.For(ctx, renewEvery)
		}
	}
	leaving, cancel := context.WithTimeout(context.WithoutCancel(ctx), releaseTime)
	defer cancel()
	_, _ = j.config.Store.Lease(leaving, name, holder, 0) // Otherwise it runs out.
}

// leaseName differs between replicas that have different work, so that a replica
// with no cold store, for example, cannot keep the others from parking.
func (j *Janitor) leaseName() string {
	var names []string
	for _, q := range j.jobs {
		names = append(names, fmt.Sprint(q.Name, "/", q.AtLeast, "/", q.Within))
	}
	for _, task := range j.tasks {
		names = append(names, task.Name)
	}
	slices.Sort(names)
	return strings.Join(names, ",")
}

// lead sweeps and runs the tasks for as long as this replica holds the lease.
func (j *Janitor) lead(ctx context.Context, renew func() bool) {
	ctx, stop := context.WithCancel(ctx)
	var running sync.WaitGroup
	defer running.Wait()
	defer stop()

	running.Go(func() { j.keepSweeping(ctx) })
	for _, task := range j.tasks {
		running.Go(func() {
			for more := true; more; more = sleep.For(ctx, task.Interval) == nil {
				j.report(ctx, task.Name, store.Key{}, task.Do(ctx))
			}
		})
	}
	for sleep.For(ctx, renewEvery) == nil {
		if !renew() {
			return
		}
	}
}

func (j *Janitor) report(ctx context.Context, name string, key store.Key, err error) {
	if err == nil || ctx.Err() != nil {
		return
	}
	j.failures.Add(ctx, 1, metric.WithAttributes(attribute.String("task", name)))
	limit, _ := j.warnings.LoadOrStore(name, &rate.Sometimes{Interval: warnEvery})
	limit.(*rate.Sometimes).Do(func() {
		j.config.Logger.Warn("background work failed, and will be tried again",
			"job", name, "tenant", key.Tenant, "session_id", key.Session, "error", err)
	})
}
