package main

import (
	"context"
	"os"
	"path/filepath"
	"time"
)

// A variant is one way of serving the same moves.
type variant struct {
	name   string
	tables tableSet
	send   sender
	rates  []float64
	// cpuMeters are the processes whose CPU time is reported for each command.
	cpuMeters []*cpuMeter
}

type cpuMeter struct {
	name         string
	pid          int
	microseconds []float64
}

// run adds one sample of each figure.
func (c *variant) run(ctx context.Context, length time.Duration) (err error) {
	played, before := c.tables.played(), make([]time.Duration, len(c.cpuMeters))
	for i, s := range c.cpuMeters {
		if before[i], err = cpuTime(s.pid); err != nil {
			return err
		}
	}
	rate, err := c.tables.saturate(ctx, c.send, length)
	if err != nil {
		return err
	}
	c.rates = append(c.rates, rate)
	for i, s := range c.cpuMeters {
		after, err := cpuTime(s.pid)
		if err != nil {
			return err
		}
		s.microseconds = append(s.microseconds, float64((after-before[i]).Microseconds())/float64(c.tables.played()-played))
	}
	return nil
}

// compare interleaves the variants' runs, so that a slow period of the machine affects them all.
func (b *bench) compare(ctx context.Context, variants ...*variant) error {
	for _, c := range variants {
		if _, err := c.tables.saturate(ctx, c.send, b.length/4); err != nil { // to warm up
			return err
		}
	}
	for range b.rounds {
		for _, c := range variants {
			if err := c.run(ctx, b.length); err != nil {
				return err
			}
		}
	}
	for _, c := range variants {
		b.figures.add(c.name+"PerSecond", "commands/s", c.rates...)
		for _, s := range c.cpuMeters {
			b.figures.add(c.name+s.name+"CpuUs", "µs a command", s.microseconds...)
		}
	}
	return nil
}

// newVariant creates tables on a server, to be played over gRPC.
func newVariant(ctx context.Context, name string, s *server) (*variant, error) {
	tables, err := newTables(ctx, s, name, sessions, partySize)
	if err != nil {
		return nil, err
	}
	return &variant{name: name, tables: tables, send: s.overGRPC}, tables.stagger(ctx, s.overGRPC)
}

func (b *bench) throughput(ctx context.Context, h *harness) error {
	service, store := h.startOnRedis()
	samples := filepath.Join(h.dir, "samples.json")
	if err := writeSamples(ctx, service, store, samples); err != nil {
		return err
	}
	floorServer := h.startFloor(store, samples)

	grpc, err := newVariant(ctx, "grpc", service)
	if err != nil {
		return err
	}
	floor, err := newVariant(ctx, "grpcFloor", floorServer)
	if err != nil {
		return err
	}
	rest := &variant{name: "rest", tables: grpc.tables, send: service.overREST}
	restFloor := &variant{name: "restFloor", tables: floor.tables, send: floorServer.overREST}
	if !b.quick {
		redisPID, err := redisFigure(ctx, store, "Server", "process_id")
		if err != nil {
			return err
		}
		for c, s := range map[*variant]*server{grpc: service, rest: service, floor: floorServer, restFloor: floorServer} {
			c.cpuMeters = []*cpuMeter{{name: "Server", pid: s.pid}, {name: "Redis", pid: int(redisPID)}, {name: "Client", pid: os.Getpid()}}
		}
	}
	if err := b.compare(ctx, floor, grpc, rest, restFloor); err != nil {
		return err
	}
	b.figures.add("grpcOverFloor", "", ratios(grpc.rates, floor.rates)...)
	b.figures.add("restOverFloor", "", ratios(rest.rates, restFloor.rates)...)

	if !b.quick {
		for _, c := range []*variant{grpc, rest} {
			delays, err := c.tables.pace(ctx, c.send, quantile(c.rates, 0.5)/2, 3*b.length)
			if err != nil {
				return err
			}
			b.figures.addDelays(c.name, delays)
		}
	}
	return grpc.tables.audit(ctx, service)
}

// durableStores measures the two set-ups that flush to disk before they answer.
func (b *bench) durableStores(ctx context.Context, h *harness) error {
	onFile := h.startService(nil)
	onRedis, _ := h.startOnRedis("--appendonly", "yes", "--appendfsync", "always")
	embedded, err := newVariant(ctx, "embedded", onFile)
	if err != nil {
		return err
	}
	always, err := newVariant(ctx, "appendfsyncAlways", onRedis)
	if err != nil {
		return err
	}
	if err := b.compare(ctx, embedded, always); err != nil {
		return err
	}
	if err := embedded.tables.audit(ctx, onFile); err != nil {
		return err
	}
	return always.tables.audit(ctx, onRedis)
}
