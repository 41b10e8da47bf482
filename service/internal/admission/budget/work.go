package budget

import "context"

// Ordinary is the most work that counts as none. Work is measured in bytes: a job is
// worth as many as could be encoded or decoded in its time.
const Ordinary = 64 << 10

// A Meter is told of work that is about to be done, and may refuse it.
type Meter func(work int) error

// Work does a job that keeps a processor busy, and waits on nothing. One that is more
// than Ordinary waits for a lane, and only half of the processors are lanes, so the
// others are always free for ordinary calls.
func (h *Reservation) Work(ctx context.Context, work int, job func() error) error {
	if h == nil || work <= Ordinary {
		return job()
	}
	return h.budget.workers.do(ctx, h.accounts[0], func() error {
		// Asked only now, it knows of all the jobs that were ahead in the queue.
		if h.meter != nil {
			if err := h.meter(work); err != nil {
				return err
			}
		}
		return job()
	})
}

// lanes runs a few jobs at a time. A tenant has only as many in the queue for them as
// there are lanes, and the rest wait at its gate, so tenants take turns.
type workers struct {
	running chan struct{}
	gates   [256]chan struct{} // shared by the rare tenants whose names hash alike
}

func newWorkers(n int) *workers {
	l := &workers{running: make(chan struct{}, n)}
	for i := range l.gates {
		l.gates[i] = make(chan struct{}, n)
	}
	return l
}

func (l *workers) do(ctx context.Context, tenant uint64, job func() error) error {
	gate := l.gates[tenant%uint64(len(l.gates))]
	return inside(ctx, gate, func() error { return inside(ctx, l.running, job) })
}

func inside(ctx context.Context, semaphore chan struct{}, job func() error) error {
	select {
	case semaphore <- struct{}{}:
		defer func() { <-semaphore }()
		return job()
	case <-ctx.Done():
		return ctx.Err()
	}
}
