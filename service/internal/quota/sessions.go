// Package quota limits what a tenant stores: its number of sessions, each person's, and its
// share of the store's memory if it has guests.
package quota

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"hash/maphash"
	"sync"
	"time"

	"github.com/boonbane/boonbane/engine"
	"github.com/boonbane/boonbane/internal/fact"
	"github.com/boonbane/boonbane/internal/ids"
	"github.com/boonbane/boonbane/service/internal/fault"
	"github.com/boonbane/boonbane/service/internal/ledger"
	"github.com/boonbane/boonbane/service/internal/people"
	"github.com/boonbane/boonbane/service/internal/store"
	"github.com/boonbane/boonbane/service/internal/tenants"
)

const (
	// A tenant with more than lockMargin free places creates sessions without its lock.
	lockMargin = 1000
	// lockTerm is how long a lock outlasts a replica that dies with it.
	lockTerm = 5 * time.Second
)

// Config is what Sessions needs.
type Config struct {
	Tenants *tenants.Registry
	People  *people.Directory
	Ledger  *ledger.Ledger
	Leaser  interface {
		Lease(ctx context.Context, name, holder string, term time.Duration) (bool, error)
	}
}

// Sessions enforces maxSessions and maxSessionsPerUser. It is safe for concurrent use.
type Sessions struct {
	config Config
	// stripes are mutexes, chosen by the hash of a lock's name. They keep a replica's own
	// calls from competing for a lease, and are the whole lock on the embedded store.
	stripes [256]chan struct{}
	seed    maphash.Seed

	mu      sync.Mutex
	imports map[owner]int // in progress on this replica
}

// An owner is a person or, with no userID, a whole tenant.
type owner struct{ tenant, userID string }

// A Request asks for a place for one session.
type Request struct {
	Tenant *tenants.Tenant
	// UserID is the person who creates it, or empty for a key.
	UserID string
	// SessionID is empty if it has yet to be chosen.
	SessionID string
}

// NewSessions returns a Sessions with no import in progress.
func NewSessions(config Config) *Sessions {
	s := &Sessions{config: config, seed: maphash.MakeSeed(), imports: map[owner]int{}}
	for i := range s.stripes {
		s.stripes[i] = make(chan struct{}, 1)
	}
	return s
}

// Check refuses a request for which there is no place now. It reserves nothing.
func (s *Sessions) Check(ctx context.Context, r Request) error { return s.check(ctx, r, 0, 0) }

// Add calls create if there is a place. It holds a lock across replicas meanwhile, so that
// two requests cannot take the same place.
func (s *Sessions) Add(ctx context.Context, r Request, create func() error) error {
	// A flood of requests that will be refused must not queue for the lock.
	if err := s.Check(ctx, r); err != nil {
		return err
	}
	name, err := s.lockName(ctx, r)
	if err != nil {
		return err
	} else if name == "" {
		return create()
	}
	unlock, err := s.lock(ctx, name)
	if err != nil {
		return err
	}
	defer unlock()
	if err := s.Check(ctx, r); err != nil {
		return err
	}
	return create()
}

// BeginImport counts an import as a session until done is called, but only against other imports
// on this replica. That bounds the staged data. Publishing the import still needs Add.
func (s *Sessions) BeginImport(ctx context.Context, r Request) (done func(), err error) {
	ofTenant, ofPerson := s.countImport(r, 1)
	done = func() { s.countImport(r, -1) }
	if err := s.check(ctx, r, ofTenant-1, ofPerson-1); err != nil {
		done()
		return nil, err
	}
	return done, nil
}

func (s *Sessions) countImport(r Request, delta int) (ofTenant, ofPerson int) {
	s.mu.Lock()
	defer s.mu.Unlock()
	add := func(o owner) int {
		if s.imports[o] += delta; s.imports[o] == 0 {
			delete(s.imports, o)
		}
		return s.imports[o]
	}
	if r.UserID != "" {
		ofPerson = add(owner{r.Tenant.ID, r.UserID})
	}
	return add(owner{tenant: r.Tenant.ID}), ofPerson
}

// check is Check, with tenantPending and personPending more sessions counted against the quotas. It
// accepts a request for a session that exists, so that a repeat of the request which filled the quota
// returns its first result.
func (s *Sessions) check(ctx context.Context, r Request, tenantPending, personPending int) error {
	refusal, err := s.refusal(ctx, r, tenantPending, personPending)
	if refusal == nil {
		return err
	}
	if ids.Valid(r.SessionID) {
		if _, _, err := s.config.Ledger.Log.ReadHead(ctx, store.Key{Tenant: r.Tenant.ID, Session: r.SessionID}); !errors.Is(err, store.ErrNotFound) {
			return err
		}
	}
	return refusal
}

func (s *Sessions) refusal(ctx context.Context, r Request, tenantPending, personPending int) (*engine.Refusal, error) {
	full, err := s.config.Tenants.IsFull(ctx, r.Tenant)
	if !full && err == nil && tenantPending > 0 {
		full, err = s.hasAtMost(ctx, r.Tenant, tenantPending)
	}
	if full {
		return fault.Refuse(fault.QuotaExceeded, "limit.games",
			fact.Number("limit", int64(r.Tenant.Settings().GetMaxSessions())).With("quota", "maxSessions")), nil
	} else if err != nil || r.UserID == "" {
		return nil, err
	}
	most := r.Tenant.MaxSessionsPerUser()
	if full, err := s.config.People.HasCreated(ctx, r.Tenant.ID, r.UserID, most-personPending); !full {
		return nil, err
	}
	return fault.Refuse(fault.QuotaExceeded, "limit.ownGames", fact.Number("limit", most).With("quota", "maxSessionsPerUser")), nil
}

// hasAtMost reports whether a tenant has a quota, and at most so many free places.
func (s *Sessions) hasAtMost(ctx context.Context, t *tenants.Tenant, places int) (bool, error) {
	quota := int(t.Settings().GetMaxSessions())
	if quota <= places {
		return quota > 0, nil
	}
	count, err := s.config.Tenants.CountSessions(ctx, t.ID)
	return err == nil && quota-count <= places, err
}

// lockName returns the name of the lock for the quotas that a request might exceed, or "" if it needs none.
func (s *Sessions) lockName(ctx context.Context, r Request) (string, error) {
	switch nearlyFull, err := s.hasAtMost(ctx, r.Tenant, lockMargin); {
	case nearlyFull:
		return "quota:" + r.Tenant.ID, nil
	case err != nil || r.UserID == "":
		return "", err
	}
	return "quota:" + r.Tenant.ID + ":" + ids.Derive(r.UserID), nil
}

var errLocked = errors.New("another replica has the lock")

func (s *Sessions) lock(ctx context.Context, name string) (unlock func(), err error) {
	stripe := s.stripes[maphash.String(s.seed, name)%uint64(len(s.stripes))]
	select {
	case stripe <- struct{}{}:
	case <-time.After(store.RetryLimit):
		return nil, fault.ErrOverloaded
	case <-ctx.Done():
		return nil, ctx.Err()
	}
	holder := rand.Text()
	err = store.Retry(ctx, errLocked, func() error {
		held, err := s.config.Leaser.Lease(ctx, name, holder, lockTerm)
		if err == nil && !held {
			return errLocked
		}
		return err
	})
	if err != nil {
		<-stripe
		return nil, fmt.Errorf("lock the quota: %w", err)
	}
	return func() {
		// If this fails the lease runs out, so it is not worth a long wait.
		ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), lockTerm/10)
		defer cancel()
		_, _ = s.config.Leaser.Lease(ctx, name, holder, 0)
		<-stripe
	}, nil
}
