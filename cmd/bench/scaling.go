package main

import (
	"context"
	"fmt"
	"math/rand/v2"
	"runtime"
	"slices"
	"strconv"
	"time"

	"github.com/boonbane/boonbane/engine"
	apiv1 "github.com/boonbane/boonbane/gen/boonbane/api/v1"
	gamev1 "github.com/boonbane/boonbane/gen/boonbane/game/v1"
)

// scaling measures what a long log and a large cast add to a command's cost, its sealing
// and its delivery to a webhook included.
func (b *bench) scaling(ctx context.Context, h *harness) error {
	service, _ := h.startOnRedis()
	// Few tables, since each old one takes 10,000 commands to make. The moves
	// measured are one whole script of the large cast.
	const tables, moves = 8, 600
	aged := func(name string, characters, changes int) (tableSet, error) {
		c, err := newTables(ctx, service, name, tables, characters)
		if err != nil {
			return nil, err
		}
		for _, t := range c {
			t.moves = movesOf(batched(newScript(characters)))
		}
		err = c.playEach(ctx, service.overGRPC, changes)
		return c, err
	}
	old, err := aged("old", partySize, 10_000)
	if err != nil {
		return err
	}
	hook, err := h.startReceiver(ctx, service, false)
	if err != nil {
		return err
	}

	var rates [3][]float64
	for round := range b.rounds {
		young, err := aged("young"+strconv.Itoa(round), partySize, 100)
		if err != nil {
			return err
		}
		large, err := aged("large"+strconv.Itoa(round), 60, 100)
		if err != nil {
			return err
		}
		if _, err := hook.await(young.played() + large.played() + 2*tables); err != nil {
			return err
		}
		for i, c := range []tableSet{young, old, large} {
			start := time.Now()
			if err := c.playEach(ctx, service.overGRPC, moves); err != nil {
				return err
			}
			if _, err := hook.await(tables * moves); err != nil {
				return err
			}
			rates[i] = append(rates[i], tables*moves/time.Since(start).Seconds())
		}
	}
	b.figures.add("costAfter10000Changes", "times that after 100", ratios(rates[0], rates[1])...)
	b.figures.add("costWith60Characters", "times that with 6", ratios(rates[0], rates[2])...)
	return old.audit(ctx, service)
}

// contention has every caller roll in one session, half of them on each of two replicas.
func (b *bench) contention(ctx context.Context, h *harness) error {
	first, store := h.startOnRedis()
	second := h.startService(store)
	session := newSession("shared", partySize)
	session.Scene.TurnOrder = nil // In free play, anyone may act at any time.
	if _, err := first.sessions.CreateSession(ctx, &apiv1.CreateSessionRequest{Session: session}); err != nil {
		return err
	}

	replicas := []*server{first, second}
	players, worst := make(tableSet, callers), make([]time.Duration, callers)
	start := time.Now()
	err := inParallel(ctx, callers, func(ctx context.Context, i int) error {
		t := &table{id: "caller" + strconv.Itoa(i), moves: movesOf([]*gamev1.Command{action(characterID(i%partySize), nil)})}
		players[i] = t
		send := func(ctx context.Context, _, requestID string, m move) error {
			return replicas[i*len(replicas)/callers].overGRPC(ctx, session.GetId(), requestID, m)
		}
		for time.Since(start) < 3*b.length {
			sent := time.Now()
			if err := t.play(ctx, send); err != nil {
				return err
			}
			worst[i] = max(worst[i], time.Since(sent))
		}
		return nil
	})
	if err != nil {
		return err
	}
	total, onFirst := players.played(), players[:callers/2].played()
	b.figures.add("sharedSessionPerSecond", "commands/s", float64(total)/time.Since(start).Seconds())
	b.figures.add("sharedSessionSmallerShare", "of the commands", float64(min(onFirst, total-onFirst))/float64(total))
	b.figures.add("sharedSessionWorstWaitMs", "ms", milliseconds(slices.Max(worst)))

	logged, err := second.requestIDs(ctx, session.GetId())
	if distinct := len(slices.Compact(slices.Sorted(slices.Values(logged)))); err == nil && (len(logged) != total || distinct != total) {
		return fmt.Errorf("%d commands were accepted, and the log has %d with %d request ids", total, len(logged), distinct)
	}
	return err
}

func (b *bench) engineAlone(context.Context, *harness) error {
	const commands = 50_000
	script := newScript(partySize)
	var nanoseconds, allocations []float64
	for range b.rounds {
		step, err := engine.New(newSession("alone", partySize), randomChance{})
		var before, after runtime.MemStats
		runtime.ReadMemStats(&before)
		start := time.Now()
		for i := 0; i < commands && err == nil; i++ {
			step, err = engine.Apply(step.State, script[i%len(script)], randomChance{})
		}
		if err != nil {
			return err
		}
		nanoseconds = append(nanoseconds, float64(time.Since(start).Nanoseconds())/commands)
		runtime.ReadMemStats(&after)
		allocations = append(allocations, float64(after.Mallocs-before.Mallocs)/commands)
	}
	b.figures.add("engineNsPerCommand", "ns", nanoseconds...)
	b.figures.add("engineAllocsPerCommand", "allocations", allocations...)
	return nil
}

type randomChance struct{}

func (randomChance) Roll(sides int32) int32 { return rand.Int32N(sides) + 1 }
func (randomChance) NewID() string          { return strconv.FormatUint(rand.Uint64(), 36) }
