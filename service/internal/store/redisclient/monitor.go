package redisclient

import (
	"context"
	"errors"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/redis/go-redis/v9"
	"go.opentelemetry.io/otel/metric"

	"github.com/boonbane/boonbane/service/internal/store"
)

// infoInterval is how often each master's INFO is read.
const infoInterval = 500 * time.Millisecond

// A monitor holds the guard of each Redis node, and what they share.
type monitor struct {
	Options
	// guards maps each node's *redis.Client to its *guard.
	guards sync.Map
	// masters are the guards of the masters that the latest poll visited.
	masters atomic.Pointer[[]*guard]
	// accepted is set once a poll has found every master safe.
	accepted atomic.Bool
}

func (m *monitor) addGuard(node *redis.Client, addr func() string, inCluster bool) {
	g := &guard{monitor: m, node: node, addr: addr, inCluster: inCluster}
	m.guards.Store(node, g)
	if !m.MayLoseData {
		node.AddHook(g)
	}
}

func (m *monitor) guardOf(node *redis.Client) *guard {
	g, _ := m.guards.Load(node)
	return g.(*guard)
}

// states returns the latest known state of each master.
func (m *monitor) states() (states []masterState) {
	if masters := m.masters.Load(); masters != nil {
		for _, g := range *masters {
			states = append(states, g.snapshot())
		}
	}
	return states
}

func (m *monitor) registerMetrics() error {
	if m.Meter == nil {
		return nil
	}
	_, err := m.Meter.Int64ObservableGauge("boonbane.redis.masters_without_replica",
		metric.WithDescription("Redis masters that have lost their replicas, and take writes alone."),
		metric.WithInt64Callback(func(_ context.Context, gauge metric.Int64Observer) error {
			gauge.Observe(int64(len(slices.DeleteFunc(m.states(), func(s masterState) bool { return !s.isAlone() }))))
			return nil
		}))
	return err
}

// pollMasters keeps the guards up to date, and logs their changes, until ctx ends.
func (c *Client) pollMasters(ctx context.Context) {
	ticker := time.NewTicker(infoInterval)
	defer ticker.Stop()
	for {
		select {
		case <-ticker.C:
			_ = c.poll(ctx, func(ctx context.Context, g *guard) { // Calls and health checks report an outage.
				g.trackReplica(ctx)
				g.logChanges()
			})
		case <-ctx.Done():
			return
		}
	}
}

// Verify reads the settings of every master. It fails with [store.ErrUnsafe] if one can lose
// data, with [store.ErrUnfinishedRestore] during a restore, and with another error if one
// cannot be checked yet.
func (c *Client) Verify(ctx context.Context) error {
	if err := c.poll(ctx, func(context.Context, *guard) {}); err != nil {
		return err
	}
	ctx, cancel := context.WithTimeout(ctx, CallTimeout)
	defer cancel()
	return c.restore.check(ctx)
}

// poll is Verify, and also calls then for each master that answered.
func (c *Client) poll(ctx context.Context, then func(context.Context, *guard)) error {
	ctx, cancel := context.WithTimeout(ctx, CallTimeout)
	defer cancel()
	var (
		mu      sync.Mutex
		masters []*guard
		errs    []error
	)
	err := c.ForEachMaster(ctx, func(ctx context.Context, master *redis.Client) error {
		g := c.monitor.guardOf(master)
		err := g.inspect(ctx)
		if err == nil {
			then(ctx, g)
			err = g.snapshot().refusal
		}
		mu.Lock()
		defer mu.Unlock()
		masters, errs = append(masters, g), append(errs, err)
		return nil
	})
	if err != nil {
		return err
	}
	c.monitor.masters.Store(&masters)
	if err = errors.Join(errs...); err == nil {
		c.monitor.accepted.Store(true)
	} else if errors.Is(err, store.ErrUnsafe) {
		err = errors.Join(err, errUnsafeAdvice)
	}
	return err
}

// Ready reports whether every master answers, and has settings that are safe to write to.
func (c *Client) Ready(ctx context.Context) error {
	ctx, cancel := context.WithTimeout(ctx, CallTimeout)
	defer cancel()
	if err := c.restore.check(ctx); err != nil {
		return err
	}
	return c.ForEachMaster(ctx, func(ctx context.Context, master *redis.Client) error {
		if err := master.Ping(ctx).Err(); err != nil || c.monitor.MayLoseData {
			return err
		}
		_, err := c.monitor.guardOf(master).check(ctx)
		return err
	})
}

// MemoryInUse returns the used memory and the limit of the master that is nearest its limit, as of
// the latest poll. The limit is maxmemory, or else the machine's memory. Both are 0 if none is known.
func (c *Client) MemoryInUse() (used, limit int64) {
	fullest := 0.0
	for _, s := range c.monitor.states() {
		if fraction := float64(s.usedMemory) / float64(s.memoryLimit); s.memoryLimit > 0 && fraction > fullest {
			fullest, used, limit = fraction, s.usedMemory, s.memoryLimit
		}
	}
	return used, limit
}

// Epoch returns a string that changes soon after any master restarts or is replaced, which
// is when writes can be lost.
func (c *Client) Epoch() string {
	var ids []string
	for _, state := range c.monitor.states() {
		ids = append(ids, state.replicationID)
	}
	slices.Sort(ids)
	return strings.Join(ids, " ")
}
