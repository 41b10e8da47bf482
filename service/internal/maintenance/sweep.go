package maintenance

import (
	"cmp"
	"context"
	"slices"
	"time"

	"github.com/boonbane/boonbane/internal/sleep"
	"github.com/boonbane/boonbane/service/internal/store"
)

const (
	pageSize = 500
	// The interval after a sweep grows with what it cost, so that idle sessions take a
	// small and steady share of the store however many they are.
	minInterval        = 5 * time.Second
	intervalPerSession = 10 * time.Millisecond
	intervalPerTime    = 20
)

// A round is one job's progress in one sweep.
type round struct {
	*queue
	due time.Time
	// sessions counts the sessions that were passed to the job's Find.
	sessions int
	// unfinished means that the sweep missed some sessions, through a failure or a full queue.
	unfinished bool
}

func (j *Janitor) keepSweeping(ctx context.Context) {
	rounds := make([]*round, len(j.jobs))
	for i, q := range j.jobs {
		rounds[i] = &round{queue: q}
	}
	for len(rounds) > 0 {
		next := slices.MinFunc(rounds, func(a, b *round) int { return a.due.Compare(b.due) })
		if sleep.For(ctx, time.Until(next.due)) != nil {
			return
		}
		began := time.Now()
		due := slices.DeleteFunc(slices.Clone(rounds), func(r *round) bool { return r.due.After(began) })
		j.sweep(ctx, due)
		ended := time.Now()
		for _, r := range due {
			*r = round{queue: r.queue, due: ended.Add(r.intervalAfter(ended.Sub(began)))}
		}
	}
}

func (r *round) intervalAfter(took time.Duration) time.Duration {
	length := cmp.Or(r.AtLeast, minInterval)
	if !r.unfinished {
		length = max(length, time.Duration(r.sessions)*intervalPerSession, took*intervalPerTime)
	}
	return min(length, r.Within)
}

func (j *Janitor) sweep(ctx context.Context, rounds []*round) {
	failed := func(key store.Key, rounds []*round, err error) {
		j.report(ctx, "sweep", key, err)
		for _, r := range rounds {
			r.unfinished = r.unfinished || err != nil
		}
	}
	tenants, err := j.config.Store.TenantsWithSessions(ctx)
	failed(store.Key{}, rounds, err)
	for _, tenant := range tenants {
		wanting := slices.DeleteFunc(slices.Clone(rounds), func(r *round) bool { return r.Wants != nil && !r.Wants(ctx, tenant) })
		if len(wanting) > 0 {
			failed(store.Key{Tenant: tenant}, wanting, j.sweepTenant(ctx, tenant, wanting))
		}
	}
}

func (j *Janitor) sweepTenant(ctx context.Context, tenant string, rounds []*round) error {
	for after := ""; ; {
		page, next, err := j.config.Store.List(ctx, tenant, after, pageSize, "")
		if err != nil {
			return err
		}
		j.swept.Add(ctx, int64(len(page)))
		for _, r := range rounds {
			ids, err := r.Find(ctx, tenant, page)
			j.report(ctx, r.Name, store.Key{Tenant: tenant}, err)
			r.sessions, r.unfinished = r.sessions+len(page), r.unfinished || err != nil
			for _, id := range ids {
				// Half of the queue is kept for sessions that calls enqueue.
				if !r.offer(store.Key{Tenant: tenant, Session: id}, queueSize/2) {
					r.unfinished = true
				}
			}
		}
		if after = next; next == "" {
			return nil
		}
	}
}
