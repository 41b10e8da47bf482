package main

import (
	"context"
	"time"

	"google.golang.org/grpc/metadata"

	"github.com/boonbane/boonbane/engine"
	gamev1 "github.com/boonbane/boonbane/gen/boonbane/game/v1"
)

// languages compares German with English. Every command is worded in English, so that has no
// baseline: englishOverUnworded is the share of the server's CPU that is not spent on it.
func (b *bench) languages(ctx context.Context, h *harness) error {
	service, _ := h.startOnRedis()
	english, err := newVariant(ctx, "english", service)
	if err != nil {
		return err
	}
	server := &cpuMeter{name: "Server", pid: service.pid}
	english.cpuMeters = []*cpuMeter{server}
	german := &variant{name: "german", tables: english.tables, cpuMeters: []*cpuMeter{{name: "Server", pid: service.pid}}}
	german.send = func(ctx context.Context, session, requestID string, m move) error {
		return service.overGRPC(metadata.AppendToOutgoingContext(ctx, "boonbane-language", "de"), session, requestID, m)
	}
	if err := b.compare(ctx, english, german); err != nil {
		return err
	}
	b.figures.add("germanOverEnglish", "", ratios(german.rates, english.rates)...)

	wording, err := wordingMicroseconds()
	if err != nil {
		return err
	}
	b.figures.add("englishWordingUs", "µs a command", wording)
	b.figures.add("englishOverUnworded", "", 1-wording/quantile(server.microseconds, 0.5))
	return english.tables.audit(ctx, service)
}

// wordingMicroseconds returns how long the summaries of an average command of the script take.
func wordingMicroseconds() (float64, error) {
	const repeats = 2000
	script := newScript(partySize)
	step, err := engine.New(newSession("wording", partySize), randomChance{})
	var events []*gamev1.Event
	for i := 0; i < len(script) && err == nil; i++ {
		if step, err = engine.Apply(step.State, script[i], randomChance{}); err == nil {
			events = append(events, step.Events...)
		}
	}
	began := time.Now()
	for range repeats {
		for _, event := range events {
			engine.Summarize(event)
		}
	}
	return time.Since(began).Seconds() * 1e6 / float64(repeats*len(script)), err
}
