package main

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"net/http/httptest"
	"strconv"
	"sync"
	"time"

	"github.com/redis/go-redis/v9"

	apiv1 "github.com/boonbane/boonbane/gen/boonbane/api/v1"
	gamev1 "github.com/boonbane/boonbane/gen/boonbane/game/v1"
)

// A receiver is a webhook endpoint that records each event's delivery delay.
type receiver struct {
	hooks apiv1.WebhookServiceClient
	id    string

	mu     sync.Mutex
	dead   bool
	delays []time.Duration
}

func (h *harness) startReceiver(ctx context.Context, s *server, dead bool) (*receiver, error) {
	r := &receiver{hooks: apiv1.NewWebhookServiceClient(s.conn), dead: dead}
	listener := httptest.NewServer(r)
	h.Cleanup(listener.Close)
	created, err := r.hooks.CreateWebhook(ctx, &apiv1.CreateWebhookRequest{Webhook: &apiv1.Webhook{Url: listener.URL}})
	r.id = created.GetWebhook().GetId()
	return r, err
}

func (r *receiver) ServeHTTP(_ http.ResponseWriter, request *http.Request) {
	var event struct{ Timestamp time.Time }
	err := json.NewDecoder(request.Body).Decode(&event)
	r.mu.Lock()
	defer r.mu.Unlock()
	if err != nil || r.dead {
		panic(http.ErrAbortHandler)
	}
	r.delays = append(r.delays, time.Since(event.Timestamp))
}

// revive makes the receiver accept events, and updates the webhook so that the server retries at once.
func (r *receiver) revive(ctx context.Context) error {
	r.mu.Lock()
	r.dead = false
	r.mu.Unlock()
	_, err := r.hooks.UpdateWebhook(ctx, &apiv1.UpdateWebhookRequest{WebhookId: r.id})
	return err
}

// await waits for exactly count events since the last call, and returns their delays.
func (r *receiver) await(count int) (delays []time.Duration, err error) {
	for lastEvent := time.Now(); len(delays) < count && time.Since(lastEvent) < time.Minute; time.Sleep(5 * time.Millisecond) {
		r.mu.Lock()
		if len(r.delays) > 0 {
			delays, r.delays, lastEvent = append(delays, r.delays...), nil, time.Now()
		}
		r.mu.Unlock()
	}
	if len(delays) != count {
		return nil, fmt.Errorf("the receiver got %d events of %d", len(delays), count)
	}
	return delays, nil
}

// deadReceiver compares a server whose every event is undelivered against one with no webhook.
func (b *bench) deadReceiver(ctx context.Context, h *harness) error {
	var variants []*variant
	var servers []*server
	for _, name := range []string{"noWebhook", "deadReceiver"} {
		service, _ := h.startOnRedis()
		if len(servers) > 0 {
			if _, err := h.startReceiver(ctx, service, true); err != nil {
				return err
			}
		}
		c, err := newVariant(ctx, name, service)
		if err != nil {
			return err
		}
		c.cpuMeters = []*cpuMeter{{name: "Server", pid: service.pid}}
		variants, servers = append(variants, c), append(servers, service)
	}
	if err := b.compare(ctx, variants...); err != nil {
		return err
	}
	b.figures.add("deadReceiverOverNoWebhook", "", ratios(variants[1].rates, variants[0].rates)...)
	for i, c := range variants {
		peak, err := servers[i].peakMiB()
		if err != nil {
			return err
		}
		b.figures.add(c.name+"PeakMiB", "MiB", peak)
	}
	return nil
}

// deliveries lets a backlog grow and drain, and then times events as they happen.
func (b *bench) deliveries(ctx context.Context, h *harness) error {
	const backlog, steps, rate = 100_000, 4, 500
	service, _ := h.startOnRedis()
	tables, err := newTables(ctx, service, "hooked", sessions, partySize)
	if err != nil {
		return err
	}
	hook, err := h.startReceiver(ctx, service, true)
	if err != nil {
		return err
	}
	for range steps {
		if err := tables.playEach(ctx, service.overGRPC, backlog/steps/sessions); err != nil {
			return err
		}
		peak, err := service.peakMiB()
		if err != nil {
			return err
		}
		b.figures.add(fmt.Sprintf("peakMiBWithBacklogOf%d", tables.played()), "MiB", peak)
	}

	start := time.Now()
	cpuBefore, err := cpuTime(service.pid)
	if err != nil {
		return err
	}
	if err := hook.revive(ctx); err != nil {
		return err
	}
	if _, err := hook.await(backlog); err != nil {
		return err
	}
	b.figures.add("backlogDrainSeconds", "s", time.Since(start).Seconds())
	b.figures.add("deliveriesPerSecond", "deliveries/s", backlog/time.Since(start).Seconds())
	cpuAfter, err := cpuTime(service.pid)
	if err != nil {
		return err
	}
	b.figures.add("deliveryServerCpuUs", "µs a delivery", float64((cpuAfter-cpuBefore).Microseconds())/backlog)

	if _, err := tables.pace(ctx, service.overGRPC, rate, 3*b.length); err != nil {
		return err
	}
	delays, err := hook.await(tables.played() - backlog)
	if err == nil {
		b.figures.addDelays("deliveryDelay", delays)
	}
	return err
}

// idleSessions measures what sweeps cost Redis, for a tenant with a webhook that has no pending events.
// Each size has a Redis of its own, so that they can be measured at the same time.
func (b *bench) idleSessions(ctx context.Context, h *harness) error {
	const window = 80 * time.Second // twice the longest interval between sweeps
	sizes := []int{10_000, 100_000}
	stores, before := make([]*redis.Client, len(sizes)), make([]redisWork, len(sizes))
	var err error
	for i, size := range sizes {
		if stores[i], err = h.startIdle(ctx, size); err != nil {
			return err
		}
	}
	for i, store := range stores {
		if before[i], err = workOf(ctx, store); err != nil {
			return err
		}
	}
	select {
	case <-time.After(window):
	case <-ctx.Done():
	}
	for i, size := range sizes {
		after, err := workOf(ctx, stores[i])
		if err != nil {
			return err
		}
		commands, cpu := after.commands-before[i].commands, after.cpuSeconds-before[i].cpuSeconds
		if commands < float64(size) {
			return fmt.Errorf("%.0f commands cannot have swept %d sessions", commands, size)
		}
		b.figures.add(fmt.Sprintf("redisCommandsWith%dIdle", size), "a second", commands/window.Seconds())
		b.figures.add(fmt.Sprintf("redisCpuWith%dIdle", size), "% of a core", 100*cpu/window.Seconds())
	}
	return nil
}

// startIdle starts a server with count sessions, and waits until its webhook has received their events.
func (h *harness) startIdle(ctx context.Context, count int) (*redis.Client, error) {
	service, store := h.startOnRedis()
	hook, err := h.startReceiver(ctx, service, false)
	if err != nil {
		return nil, err
	}
	err = inParallel(ctx, callers, func(ctx context.Context, caller int) (err error) {
		for i := caller; i < count && err == nil; i += callers {
			_, err = service.sessions.CreateSession(ctx, &apiv1.CreateSessionRequest{Session: &gamev1.Session{Id: "idle-" + strconv.Itoa(i)}})
		}
		return err
	})
	if err == nil {
		_, err = hook.await(count)
	}
	return store, err
}

// redisWork is what a Redis has done since it started.
type redisWork struct{ commands, cpuSeconds float64 }

func workOf(ctx context.Context, store *redis.Client) (redisWork, error) {
	commands, errCommands := redisFigure(ctx, store, "Stats", "total_commands_processed")
	user, errUser := redisFigure(ctx, store, "CPU", "used_cpu_user")
	kernel, errKernel := redisFigure(ctx, store, "CPU", "used_cpu_sys")
	return redisWork{commands, user + kernel}, errors.Join(errCommands, errUser, errKernel)
}
