package main

import (
	"context"
	"fmt"
	"io"
	"net/http"
	"path/filepath"
	"strconv"
	"time"

	"github.com/redis/go-redis/v9"

	apiv1 "github.com/boonbane/boonbane/gen/boonbane/api/v1"
	"github.com/boonbane/boonbane/internal/testkit/evening"
)

// The server seals a log's first block, of firstBlock entries, at revision firstSeal.
const firstBlock, firstSeal = 64, 72

func stateKey(session string) string { return "boonbane:{default:" + session + "}:state" }

// sealingRate compares tables that each seal a block with as many that stop just short of that.
func (b *bench) sealingRate(ctx context.Context, h *harness) error {
	service, store := h.startOnRedis()
	var rates [2][]float64
	for round := range b.rounds {
		for i, headStart := range []int{0, firstSeal / 2} {
			tables, err := newTables(ctx, service, fmt.Sprintf("sealing-%d-%d", round, i), 4*callers, partySize)
			if err != nil {
				return err
			}
			if err := tables.playEach(ctx, service.overGRPC, headStart); err != nil {
				return err
			}
			start := time.Now()
			if err := tables.playEach(ctx, service.overGRPC, firstBlock); err != nil {
				return err
			}
			for _, t := range tables {
				if headStart > 0 {
					if err := awaitField(ctx, store, t.id, "sealed", strconv.Itoa(firstBlock)); err != nil {
						return err
					}
				}
			}
			rates[i] = append(rates[i], float64(firstBlock*len(tables))/time.Since(start).Seconds())
		}
	}
	b.figures.add("rateWhileSealing", "times that without", ratios(rates[1], rates[0])...)
	return nil
}

// campaigns measures what evenings of the sample adventure take in Redis, sealed and
// parked, and what it costs to read their older entries.
func (b *bench) campaigns(ctx context.Context, h *harness) error {
	const tables = 16
	service, store := h.startOnRedis()
	play := func(ctx context.Context, id string, evenings int) error {
		if err := evening.Create(service.poster(ctx), id); err != nil {
			return err
		}
		if err := evening.Play(service.poster(ctx), id, evenings*evening.Commands); err != nil {
			return err
		}
		revision := evenings*evening.Commands + 1
		return awaitField(ctx, store, id, "sealed", strconv.Itoa((revision-firstSeal+firstBlock)/firstBlock*firstBlock))
	}
	before, err := redisBytes(ctx, store)
	if err != nil {
		return err
	}
	if err := inParallel(ctx, tables, func(ctx context.Context, i int) error { return play(ctx, "evening"+strconv.Itoa(i), 1) }); err != nil {
		return err
	}
	after, err := redisBytes(ctx, store)
	if err != nil {
		return err
	}
	b.figures.add("eveningBytesPerCommand", "bytes", (after-before)/(tables*evening.Commands))

	if err := b.sealedAccess(ctx, service); err != nil {
		return err
	}
	if err := play(ctx, "ten-evenings", 10); err != nil {
		return err
	}
	return b.parking(ctx, h, store, "evening"+strconv.Itoa(tables-1), "ten-evenings")
}

// sealedAccess compares pages and undos in an evening's last entries, which are not sealed,
// with those on both sides of the edge between its last two blocks.
func (b *bench) sealedAccess(ctx context.Context, service *server) error {
	const calls, unsealed, edge = 24, 1408, 1344
	var pages, undos []float64
	for round := range min(b.rounds, 15) {
		id := "evening" + strconv.Itoa(round)
		page := func(after int32) func() error {
			return func() error {
				_, err := service.sessions.ListChanges(ctx, &apiv1.ListChangesRequest{SessionId: id, AfterRevision: after, PageSize: 32})
				return err
			}
		}
		undo := func() error {
			_, err := service.rules.Undo(ctx, &apiv1.UndoRequest{SessionId: id})
			return err
		}
		var took []float64
		// The three middle runs of undos only move back to the edge, and are not reported.
		for _, call := range []func() error{page(unsealed), page(edge - 16), undo, undo, undo, undo, undo} {
			median, err := medianTime(calls, call)
			if err != nil {
				return err
			}
			took = append(took, median)
		}
		pages, undos = append(pages, took[1]/took[0]), append(undos, took[6]/took[2])
	}
	b.figures.add("sealedPageCost", "times a recent one's", pages...)
	b.figures.add("sealedUndoCost", "times a recent one's", undos...)
	return nil
}

// parking measures the size of a parked session and the time to wake it, with a folder as the cold store.
func (b *bench) parking(ctx context.Context, h *harness, store *redis.Client, oneEvening, tenEvenings string) error {
	folder := filepath.Join(h.dir, "cold")
	service := h.startService(store, "--cold-store=file://"+folder, "--park-after=1s")
	seat := &apiv1.Seat{Name: "Noor", Role: apiv1.Role_ROLE_PLAYER, CharacterIds: []string{"wren"}}
	if _, err := service.sessions.CreateSeat(ctx, &apiv1.CreateSeatRequest{SessionId: oneEvening, Seat: seat}); err != nil {
		return err
	}
	if err := awaitField(ctx, store, oneEvening, "parked", ""); err != nil {
		return err
	}
	stub, err := store.MemoryUsage(ctx, stateKey(oneEvening), 0).Result()
	if err != nil {
		return err
	}
	b.figures.add("parkedBytes", "bytes", float64(stub))

	for _, wake := range [][2]string{{"wakeAnEveningMs", oneEvening}, {"wakeTenEveningsMs", tenEvenings}} {
		var times []float64
		for range b.rounds {
			if err := awaitField(ctx, store, wake[1], "parked", ""); err != nil {
				return err
			}
			start := time.Now()
			if _, err := service.sessions.GetSession(ctx, &apiv1.GetSessionRequest{SessionId: wake[1]}); err != nil {
				return err
			}
			times = append(times, milliseconds(time.Since(start)))
		}
		b.figures.add(wake[0], "ms", times...)
	}
	return nil
}

// awaitField waits until a session's state has a field, with the given value unless that is empty.
func awaitField(ctx context.Context, store *redis.Client, session, field, want string) error {
	for deadline := time.Now().Add(time.Minute); time.Now().Before(deadline) && ctx.Err() == nil; time.Sleep(2 * time.Millisecond) {
		if value := store.HGet(ctx, stateKey(session), field).Val(); value != "" && (want == "" || value == want) {
			return nil
		}
	}
	return fmt.Errorf("%s is still not %s", session, field)
}

func medianTime(calls int, call func() error) (float64, error) {
	times := make([]time.Duration, calls)
	for i := range times {
		start := time.Now()
		if err := call(); err != nil {
			return 0, err
		}
		times[i] = time.Since(start)
	}
	return milliseconds(quantile(times, 0.5)), nil
}

func (s *server) poster(ctx context.Context) evening.Post {
	return func(path string, body []byte) ([]byte, error) {
		answer, err := s.fetch(ctx, http.MethodPost, path, body)
		if err != nil {
			return nil, err
		}
		defer answer.Close()
		return io.ReadAll(answer)
	}
}
