package main

import (
	"context"
	"fmt"
	"slices"

	gamev1 "github.com/boonbane/boonbane/gen/boonbane/game/v1"
)

// preparedCost measures what 200 prepared entries add to the cost of an ordinary command, when each
// has a scene and one character, and when each has ten.
func (b *bench) preparedCost(ctx context.Context, h *harness) error {
	const tableCount = 16
	service, store := h.startOnRedis()
	redisPID, err := redisFigure(ctx, store, "Server", "process_id")
	if err != nil {
		return err
	}
	var variants []*variant
	for _, size := range []struct {
		name          string
		entries, cast int
	}{{"nothingPrepared", 0, 0}, {"smallPrepared", 200, 1}, {"largePrepared", 200, 10}} {
		tables, err := newTables(ctx, service, size.name, tableCount, partySize)
		if err != nil {
			return err
		}
		err = tables.each(ctx, func(ctx context.Context, _ int, t *table) error {
			for i, m := range movesOf(preparations(size.entries, size.cast)) {
				if err := service.overGRPC(ctx, t.id, fmt.Sprint("prepare-", i), m); err != nil {
					return err
				}
			}
			return nil
		})
		if err != nil {
			return err
		}
		variants = append(variants, &variant{
			name: size.name, tables: tables, send: service.overGRPC,
			cpuMeters: []*cpuMeter{{name: "Server", pid: service.pid}, {name: "Redis", pid: int(redisPID)}},
		})
	}
	if err := b.compare(ctx, variants...); err != nil {
		return err
	}
	b.figures.add("costWith200Prepared", "times that with none", ratios(variants[0].rates, variants[1].rates)...)
	b.figures.add("costWith200LargePrepared", "times that with none", ratios(variants[0].rates, variants[2].rates)...)
	return nil
}

// preparations returns batches that add so many prepared entries, each with a cast of the given size.
func preparations(entries, cast int) (batches []*gamev1.Command) {
	const perBatch = 20
	encounter := newSession("", cast)
	create := &gamev1.Command{Verb: &gamev1.Command_CreatePrepared{CreatePrepared: &gamev1.Prepared{
		Name: encounter.GetName(), Scene: encounter.GetScene(), Characters: encounter.GetCharacters(),
	}}}
	batch := &gamev1.Batch{Commands: slices.Repeat([]*gamev1.Command{create}, perBatch)}
	return slices.Repeat([]*gamev1.Command{{Verb: &gamev1.Command_Batch{Batch: batch}}}, entries/perBatch)
}
