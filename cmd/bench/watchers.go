package main

import (
	"bufio"
	"bytes"
	"context"
	"net/http"
	"time"
)

// A follower opens a watch that lasts until ctx ends. Each call of next waits for its next change.
type follower func(s *server, ctx context.Context, session string) (next func() error, err error)

// watcherCost measures the CPU and memory that one session's REST watchers take.
func (b *bench) watcherCost(ctx context.Context, h *harness) error {
	return b.measureWatchers(ctx, h, (*server).followOverREST, "watchedChangeCpuMs", "watcherKiB")
}

// socketWatcherCost is watcherCost for watchers that each have a socket.
func (b *bench) socketWatcherCost(ctx context.Context, h *harness) error {
	return b.measureWatchers(ctx, h, (*server).followOverSocket, "socketWatchedChangeCpuMs", "socketWatcherKiB")
}

func (b *bench) measureWatchers(ctx context.Context, h *harness, follow follower, cpuFigure, memoryFigure string) error {
	h.env = []string{"GOGC=100"} // The ballast would hide what the watchers take.
	service, _ := h.startOnRedis()
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	g := &watcherGroup{server: service}
	if err := g.open(ctx, follow); err != nil {
		return err
	}
	for range b.rounds {
		if err := g.measureRound(ctx); err != nil {
			return err
		}
	}
	b.figures.add(cpuFigure, "ms", g.cpuMs...)
	b.figures.add(memoryFigure, "KiB", g.kiB...)
	return nil
}

const watcherCount = 1000

// A watcherGroup watches one table.
type watcherGroup struct {
	server  *server
	table   *table
	idleMiB float64
	// received has a value for each change that reaches a watcher, or the error that ends it.
	received chan error
	// A sample for each round: of one change, and of one watcher.
	cpuMs, kiB []float64
}

func (g *watcherGroup) open(ctx context.Context, follow follower) error {
	tables, err := newTables(ctx, g.server, "watched", 1, partySize)
	if err != nil {
		return err
	}
	if err := tables.playEach(ctx, g.server.overREST, 1000); err != nil { // to settle the heap
		return err
	}
	if g.idleMiB, err = g.server.memoryMiB("VmRSS"); err != nil {
		return err
	}
	g.table, g.received = tables[0], make(chan error, 2*watcherCount)
	for range watcherCount {
		next, err := follow(g.server, ctx, g.table.id)
		if err != nil {
			return err
		}
		go func() {
			for err == nil {
				err = next()
				g.received <- err
			}
		}()
	}
	return nil
}

func (s *server) followOverREST(ctx context.Context, session string) (next func() error, err error) {
	body, err := s.fetch(ctx, http.MethodGet, "/v1/sessions/"+session+":watch", nil)
	lines := bufio.NewReader(body)
	return func() error {
		for {
			if line, err := lines.ReadBytes('\n'); err != nil || bytes.HasPrefix(line, []byte(`{"result":{"change"`)) {
				return err
			}
		}
	}, err
}

func (s *server) followOverSocket(ctx context.Context, session string) (next func() error, err error) {
	opened, err := s.openSocket(ctx, apiKey)
	if err != nil {
		return nil, err
	}
	return func() error { return opened.await(watchedChange) }, opened.watch(session)
}

// measureRound plays changes one at a time, and waits until every watcher has each.
func (g *watcherGroup) measureRound(ctx context.Context) error {
	const changes = 24
	before, err := cpuTime(g.server.pid)
	if err != nil {
		return err
	}
	for range changes {
		err := g.table.play(ctx, g.server.overREST)
		for i := 0; i < watcherCount && err == nil; i++ {
			err = <-g.received
		}
		if err != nil {
			return err
		}
	}
	after, err := cpuTime(g.server.pid)
	if err != nil {
		return err
	}
	resident, err := g.server.memoryMiB("VmRSS")
	g.cpuMs = append(g.cpuMs, milliseconds((after-before)/time.Duration(changes)))
	g.kiB = append(g.kiB, (resident-g.idleMiB)*1024/watcherCount)
	return err
}
