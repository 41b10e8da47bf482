package main

import (
	"context"
	"encoding/json"
	"fmt"
	"net/http"
	"strconv"
	"time"

	apiv1 "github.com/boonbane/boonbane/gen/boonbane/api/v1"
)

// manySessions measures the server's memory as sessions pass through it, and what
// a session and a command take in Redis.
func (b *bench) manySessions(ctx context.Context, h *harness) error {
	service, store := h.startOnRedis()
	var used [3]float64
	var err error
	if used[0], err = redisBytes(ctx, store); err != nil {
		return err
	}
	tables, err := newTables(ctx, service, "sized", sessions, partySize)
	if err != nil {
		return err
	}
	if used[1], err = redisBytes(ctx, store); err != nil {
		return err
	}
	if err := tables.playEach(ctx, service.overGRPC, 144); err != nil {
		return err
	}
	if used[2], err = redisBytes(ctx, store); err != nil {
		return err
	}
	b.figures.add("redisBytesPerSession", "bytes", (used[1]-used[0])/sessions)
	b.figures.add("redisBytesPerCommand", "bytes", (used[2]-used[1])/float64(tables.played()))

	const batch = 25_000
	for total := batch; total <= 100_000; total += batch {
		tables, err := newTables(ctx, service, "once"+strconv.Itoa(total), batch, partySize)
		if err != nil {
			return err
		}
		if err := tables.playEach(ctx, service.overGRPC, 1); err != nil {
			return err
		}
		peak, err := service.peakMiB()
		if err != nil {
			return err
		}
		b.figures.add(fmt.Sprintf("peakMiBAfter%dSessions", total), "MiB", peak)
	}
	return nil
}

// watchers measures 5,000 streams, half on each transport, while the tables play.
func (b *bench) watchers(ctx context.Context, h *harness) error {
	const perTable, rate = 5, 500
	service, _ := h.startOnRedis()
	tables, err := newTables(ctx, service, "watched", sessions, partySize)
	if err != nil {
		return err
	}
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()

	// Room for every arrival, so that no watcher waits for this goroutine.
	arrivals := make(chan arrival, perTable*(rate*int(3*b.length/time.Second+1)+sessions))
	for i := range sessions * perTable {
		watch := service.watchOverGRPC
		if i%2 == 1 {
			watch = service.watchOverREST
		}
		next, err := watch(ctx, tables[i/perTable].id)
		if err != nil {
			return err
		}
		if _, err := next(); err != nil { // the session, which shows that the stream is open
			return err
		}
		go relay(next, arrivals)
	}

	if _, err := tables.pace(ctx, service.overGRPC, rate, 3*b.length); err != nil {
		return err
	}
	delays := make([]time.Duration, perTable*tables.played())
	for i := range delays {
		select {
		case a := <-arrivals:
			if a.err != nil {
				return a.err
			}
			delays[i] = a.delay
		case <-time.After(30 * time.Second):
			return fmt.Errorf("watchers got %d of %d changes", i, len(delays))
		}
	}
	peak, err := service.peakMiB()
	b.figures.add("watchersPeakMiB", "MiB", peak)
	b.figures.addDelays("watcherDelay", delays)
	return err
}

// A stream reads a watch's next message, and returns the time of its change, or zero if it has none.
type stream func() (time.Time, error)

type arrival struct {
	delay time.Duration
	err   error
}

func relay(next stream, arrivals chan<- arrival) {
	for {
		switch accepted, err := next(); {
		case err != nil:
			arrivals <- arrival{err: err}
			return
		case !accepted.IsZero():
			arrivals <- arrival{delay: time.Since(accepted)}
		}
	}
}

func (s *server) watchOverGRPC(ctx context.Context, session string) (stream, error) {
	messages, err := s.sessions.WatchSession(ctx, &apiv1.WatchSessionRequest{SessionId: session})
	return func() (time.Time, error) {
		message, err := messages.Recv()
		if message.GetChange() == nil {
			return time.Time{}, err
		}
		return message.GetChange().GetTime().AsTime(), nil
	}, err
}

func (s *server) watchOverREST(ctx context.Context, session string) (stream, error) {
	body, err := s.fetch(ctx, http.MethodGet, "/v1/sessions/"+session+":watch", nil) // closed when ctx ends
	lines := json.NewDecoder(body)
	return func() (time.Time, error) {
		var line struct {
			Result struct{ Change struct{ Time time.Time } }
		}
		err := lines.Decode(&line)
		return line.Result.Change.Time, err
	}, err
}
