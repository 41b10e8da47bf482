package main

import (
	"bufio"
	"bytes"
	"context"
	"net/http"
	"time"
)

// watcherCost measures the CPU and memory that one session's REST watchers take.
func (b *bench) watcherCost(ctx context.Context, h *harness) error {
	h.env = []string{"GOGC=100"} // The ballast would hide what the watchers take.
	service, _ := h.startOnRedis()
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	g := &watcherGroup{server: service}
	if err := g.open(ctx); err != nil {
		return err
	}
	for range b.rounds {
		if err := g.measureRound(ctx); err != nil {
			return err
		}
	}
	b.figures.add("watchedChangeCpuMs", "ms", g.cpuMs...)
	b.figures.add("watcherKiB", "KiB", g.kiB...)
	return nil
}

const watcherCount = 1000

// A watcherGroup watches one table over REST.
type watcherGroup struct {
	server  *server
	table   *table
	idleMiB float64
	// received has a value for each change that reaches a watcher, or the error that ends it.
	received chan error
	// A sample for each round: of one change, and of one watcher.
	cpuMs, kiB []float64
}

func (g *watcherGroup) open(ctx context.Context) error {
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
		body, err := g.server.fetch(ctx, http.MethodGet, "/v1/sessions/"+g.table.id+":watch", nil) // closed when ctx ends
		if err != nil {
			return err
		}
		go g.listen(bufio.NewReader(body))
	}
	return nil
}

func (g *watcherGroup) listen(lines *bufio.Reader) {
	for {
		line, err := lines.ReadBytes('\n')
		if err != nil {
			g.received <- err
			return
		}
		if bytes.HasPrefix(line, []byte(`{"result":{"change"`)) {
			g.received <- nil
		}
	}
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
