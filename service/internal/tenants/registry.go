// Package tenants keeps each tenant's settings and keys. A replica holds all of them in memory and
// polls the store for changes, so authenticating a call needs no read of the store. An unknown token
// can cause an early poll, at a limited rate.
package tenants

import (
	"context"
	"fmt"
	"log/slog"
	"maps"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"golang.org/x/time/rate"

	"github.com/boonbane/boonbane/service/internal/fault"
	"github.com/boonbane/boonbane/service/internal/store"
)

const (
	pollInterval = time.Second
	// maxAge is how long a snapshot is used after its poll began. It and recheckInterval add up
	// to under 5 seconds, the documented time for a change to reach every replica.
	maxAge = 4 * time.Second
	// An unknown token may have just been created, so it triggers an early poll. Anyone can
	// send one, so early polls are rate-limited.
	earlyPollsPerSecond, earlyPollBurst = 4, 8
	// pollWait is how long a call waits for a poll, and firstPollWait for the first poll.
	pollWait, firstPollWait = 3 * time.Second, 500 * time.Millisecond
)

// A Store keeps the tenants' records, and lists their sessions.
type Store interface {
	store.Tenants
	store.Lister
}

// A Registry is one replica's cache of the tenants. It is safe for concurrent use.
type Registry struct {
	store  Store
	named  map[string]bool
	logger *slog.Logger

	current       atomic.Pointer[snapshot]
	firstPoll     *poll
	pollRequested chan struct{} // holds a value while an early poll is requested
	earlyPolls    *rate.Limiter
	cachedCounts  sync.Map // tenant id to *cachedCount, for tenants that have reached their quota

	mu       sync.Mutex
	nextPoll *poll // the poll that has not started yet
	streams  map[*stream]struct{}

	stop context.CancelFunc
}

// A snapshot has every write that finished before asOf.
type snapshot struct {
	tenants map[string]*Tenant
	version string
	asOf    time.Time
}

func (s *snapshot) fresh() bool { return time.Since(s.asOf) < maxAge }

func (s *snapshot) tenant(id string) *Tenant {
	if t, ok := s.tenants[id]; ok {
		return t
	}
	return &Tenant{ID: id}
}

// A poll is one attempt to refresh the snapshot.
type poll struct {
	done chan struct{}
	err  error
}

func newPoll() *poll { return &poll{done: make(chan struct{})} }

func (p *poll) wait(ctx context.Context, timeout time.Duration) error {
	select {
	case <-p.done:
		return p.err
	case <-time.After(timeout):
		return context.DeadlineExceeded
	case <-ctx.Done():
		return ctx.Err()
	}
}

// Open returns a registry that polls a store until it is closed. The named tenants, which
// come from the server's flags, exist even with no stored record.
func Open(records Store, named []string, logger *slog.Logger) *Registry {
	r := &Registry{
		store: records, named: map[string]bool{}, logger: logger,
		firstPoll: newPoll(), pollRequested: make(chan struct{}, 1), earlyPolls: rate.NewLimiter(earlyPollsPerSecond, earlyPollBurst),
		streams: map[*stream]struct{}{},
	}
	for _, id := range named {
		r.named[id] = true
	}
	r.nextPoll = r.firstPoll
	r.current.Store(&snapshot{tenants: r.namedOnly()})

	var ctx context.Context
	ctx, r.stop = context.WithCancel(context.Background())
	go r.pollLoop(ctx)
	go r.recheckStreams(ctx)
	return r
}

// Close ends the background work. It leaves the store open.
func (r *Registry) Close() { r.stop() }

func (r *Registry) namedOnly() map[string]*Tenant {
	tenants := map[string]*Tenant{}
	for id := range r.named {
		tenants[id] = r.decode(id, nil)
	}
	return tenants
}

func (r *Registry) pollLoop(ctx context.Context) {
	for ctx.Err() == nil {
		due := time.After(pollInterval)
		r.mu.Lock()
		this := r.nextPoll
		r.nextPoll = newPoll()
		select {
		case <-r.pollRequested: // This poll satisfies the request.
		default:
		}
		r.mu.Unlock()

		this.err = r.refresh(ctx)
		close(this.done)
		select {
		case <-due:
		case <-r.pollRequested:
		case <-ctx.Done():
		}
	}
}

func (r *Registry) refresh(ctx context.Context) error {
	old, began := r.current.Load(), time.Now()
	changes, err := r.store.TenantsSince(ctx, old.version)
	if err != nil {
		return err
	}
	tenants := old.tenants
	if changes.Whole {
		tenants = r.namedOnly()
	} else if len(changes.Records) > 0 {
		tenants = maps.Clone(tenants)
	}
	for id, encoded := range changes.Records {
		t, was := r.decode(id, encoded), old.tenant(id)
		if t.unreadable != nil {
			r.logger.Error("a tenant's record cannot be read", "error", t.unreadable)
		}
		if t.Settings().GetCallsPerSecond() == was.Settings().GetCallsPerSecond() {
			t.calls = was.calls // Keep the rate limiter, or every edit would refill its burst.
		}
		tenants[id] = t
	}
	r.current.Store(&snapshot{tenants: tenants, version: changes.Version, asOf: began})
	return nil
}

// catchUp waits for a poll that begins after this call does.
func (r *Registry) catchUp(ctx context.Context) error {
	return r.requestPoll(func() bool { return true }).wait(ctx, pollWait)
}

// tryCatchUp is catchUp for unauthenticated callers. Past the rate limit it does nothing.
func (r *Registry) tryCatchUp(ctx context.Context) error {
	if next := r.requestPoll(r.earlyPolls.Allow); next != nil {
		return next.wait(ctx, pollWait)
	}
	return nil
}

// requestPoll asks for an early poll and returns it. It returns nil if none is requested
// already and allowed refuses.
func (r *Registry) requestPoll(allowed func() bool) *poll {
	r.mu.Lock()
	defer r.mu.Unlock()
	if len(r.pollRequested) == 0 {
		if !allowed() {
			return nil
		}
		r.pollRequested <- struct{}{}
	}
	return r.nextPoll
}

// Find returns a tenant if admits accepts it, and otherwise nil. It polls once more before it
// gives up, and fails if the snapshot is stale. Use it to check a token against the tenant's record.
func (r *Registry) Find(ctx context.Context, id string, admits func(*Tenant) bool) (*Tenant, error) {
	if t, err := r.find(id, admits); t != nil {
		return t, err
	}
	if err := r.tryCatchUp(ctx); err != nil {
		return nil, refuseStale(err)
	}
	return r.find(id, admits)
}

func (r *Registry) find(id string, admits func(*Tenant) bool) (*Tenant, error) {
	now := r.current.Load()
	switch t := now.tenant(id); {
	case !now.fresh():
		return nil, refuseStale(store.ErrUnavailable)
	case t.unreadable != nil:
		return nil, t.unreadable
	case admits(t):
		return t, nil
	default:
		return nil, nil
	}
}

// Get returns the tenant of a caller who is already authenticated, such as a seat. A named
// tenant with no quotas is returned even from a stale snapshot, since there is nothing in
// its record to enforce.
func (r *Registry) Get(ctx context.Context, id string) (*Tenant, error) {
	if r.current.Load().asOf.IsZero() {
		_ = r.firstPoll.wait(ctx, firstPollWait) // If it failed, the snapshot is treated as stale below.
	}
	if t := r.Peek(id); t.Named && t.unreadable == nil && !t.hasQuotas() {
		return t, nil
	}
	return r.Find(ctx, id, func(*Tenant) bool { return true })
}

// Peek returns a tenant as of the last poll that succeeded. It does not wait.
func (r *Registry) Peek(id string) *Tenant { return r.current.Load().tenant(id) }

// All returns every tenant that exists, in order of id, after a fresh poll.
func (r *Registry) All(ctx context.Context) ([]*Tenant, error) {
	if err := r.catchUp(ctx); err != nil {
		return nil, refuseStale(err)
	}
	tenants := r.current.Load().tenants
	existing := make([]*Tenant, 0, len(tenants))
	for _, id := range slices.Sorted(maps.Keys(tenants)) {
		if tenants[id].Exists() {
			existing = append(existing, tenants[id])
		}
	}
	return existing, nil
}

func refuseStale(cause error) error {
	return fmt.Errorf("%w: %w", fault.Refuse(fault.StoreUnavailable,
		"The store is unreachable, so the server cannot tell what this token may do. Send the request again."), cause)
}
