package budget

import "context"

// Ordinary is the largest cost of a job that Work runs at once, unmetered. A job's cost is its CPU
// time, given as the number of bytes that could be encoded or decoded in that time.
const Ordinary = 64 << 10

// A Meter is told the cost of a job that is about to run, and may refuse it.
type Meter func(cost int) error

// Work runs a CPU-bound job, which must not block. Jobs that cost more than Ordinary share a
// semaphore of half the CPUs, so that the other half is always free for ordinary calls.
func (r *Reservation) Work(ctx context.Context, cost int, job func() error) error {
	if r == nil || cost <= Ordinary {
		return job()
	}
	return r.budget.cpus.do(ctx, r.accounts[0], func() error {
		// The meter is asked after the wait, so that it has counted the jobs that were ahead.
		if r.meter != nil {
			if err := r.meter(cost); err != nil {
				return err
			}
		}
		return job()
	})
}

// A fairSemaphore runs n jobs at a time. At most n of one tenant's jobs wait for it, and the
// others wait for that tenant's own semaphore first, so tenants take turns.
type fairSemaphore struct {
	shared    chan struct{}
	perTenant [256]chan struct{} // by hash, so two tenants occasionally share one
}

func newFairSemaphore(n int) *fairSemaphore {
	s := &fairSemaphore{shared: make(chan struct{}, n)}
	for i := range s.perTenant {
		s.perTenant[i] = make(chan struct{}, n)
	}
	return s
}

func (s *fairSemaphore) do(ctx context.Context, tenant uint64, job func() error) error {
	own := s.perTenant[tenant%uint64(len(s.perTenant))]
	return holding(ctx, own, func() error { return holding(ctx, s.shared, job) })
}

func holding(ctx context.Context, semaphore chan struct{}, job func() error) error {
	select {
	case semaphore <- struct{}{}:
		defer func() { <-semaphore }()
		return job()
	case <-ctx.Done():
		return ctx.Err()
	}
}
