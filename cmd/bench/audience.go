package main

import (
	"bufio"
	"bytes"
	"context"
	"net/http"
	"time"
)

// audienceCost measures the CPU and memory that one session's REST watchers take.
func (b *bench) audienceCost(ctx context.Context, lab *lab) error {
	lab.env = []string{"GOGC=100"} // The ballast would hide what the watchers take.
	service, _, err := lab.startOnRedis(ctx)
	if err != nil {
		return err
	}
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	a := &audience{server: service}
	if err := a.gather(ctx); err != nil {
		return err
	}
	for range b.rounds {
		if err := a.hearRound(ctx); err != nil {
			return err
		}
	}
	b.figures.add("watchedChangeCpuMs", "ms", a.cpuMs...)
	b.figures.add("watcherKiB", "KiB", a.kiB...)
	return nil
}

const audienceSize = 1000

// An audience watches one table over REST.
type audience struct {
	server  *server
	table   *table
	idleMiB float64
	// heard has a value for each change that reaches a watcher, or the error that ends it.
	heard chan error
	// A sample for each round: of one change, and of one watcher.
	cpuMs, kiB []float64
}

func (a *audience) gather(ctx context.Context) error {
	tables, err := newClub(ctx, a.server, "watched", 1, partySize)
	if err != nil {
		return err
	}
	if err := tables.playEach(ctx, a.server.overREST, 1000); err != nil { // to settle the heap
		return err
	}
	if a.idleMiB, err = a.server.memoryMiB("VmRSS"); err != nil {
		return err
	}
	a.table, a.heard = tables[0], make(chan error, 2*audienceSize)
	for range audienceSize {
		body, err := a.server.fetch(ctx, http.MethodGet, "/v1/sessions/"+a.table.id+":watch", nil) // closed when ctx ends
		if err != nil {
			return err
		}
		go a.listen(bufio.NewReader(body))
	}
	return nil
}

func (a *audience) listen(lines *bufio.Reader) {
	for {
		line, err := lines.ReadBytes('\n')
		if err != nil {
			a.heard <- err
			return
		}
		if bytes.HasPrefix(line, []byte(`{"result":{"change"`)) {
			a.heard <- nil
		}
	}
}

// hearRound plays changes one at a time, each until everyone has it.
func (a *audience) hearRound(ctx context.Context) error {
	const changes = 24
	before, err := cpuTime(a.server.pid)
	if err != nil {
		return err
	}
	for range changes {
		err := a.table.play(ctx, a.server.overREST)
		for i := 0; i < audienceSize && err == nil; i++ {
			err = <-a.heard
		}
		if err != nil {
			return err
		}
	}
	after, err := cpuTime(a.server.pid)
	if err != nil {
		return err
	}
	resident, err := a.server.memoryMiB("VmRSS")
	a.cpuMs = append(a.cpuMs, milliseconds((after-before)/time.Duration(changes)))
	a.kiB = append(a.kiB, (resident-a.idleMiB)*1024/audienceSize)
	return err
}
