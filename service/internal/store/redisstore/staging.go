package redisstore

import (
	"context"
	"crypto/rand"
	"time"

	"github.com/boonbane/boonbane/service/internal/store"
	"github.com/boonbane/boonbane/service/internal/store/internal/writeid"
)

const (
	// stagedLifetime is how long an import lasts after its latest Append.
	stagedLifetime = time.Hour
	// A script blocks Redis, so each call stages at most this much.
	stageEntries = 500
	stageBytes   = 1 << 20
)

type staging struct {
	store *Store
	key   store.Key
	// keys are the staged log and receipts.
	keys        []string
	length      int
	hasReceipts bool
}

// Stage implements [store.Sessions].
func (s *Store) Stage(key store.Key) store.Staging {
	prefix := keyOf(key, "}:staged:"+rand.Text())
	return &staging{store: s, key: key, keys: []string{prefix + ":log", prefix + ":receipts"}}
}

func (g *staging) Append(ctx context.Context, entries []store.Entry) error {
	for len(entries) > 0 {
		count := 0
		for size := 0; count < min(len(entries), stageEntries) && size < stageBytes; count++ {
			size += len(entries[count].Data)
		}
		if err := g.send(ctx, entries[:count]); err != nil {
			return err
		}
		entries = entries[count:]
	}
	return nil
}

func (g *staging) send(ctx context.Context, entries []store.Entry) error {
	ctx, cancel := context.WithTimeout(ctx, callTimeout)
	defer cancel()

	args := []any{int(stagedLifetime.Seconds()), g.length, g.hasReceipts}
	hasReceipts := g.hasReceipts
	for _, entry := range entries {
		args = append(args, tokenOf(entry), entry.RequestID, entry.Data)
		hasReceipts = hasReceipts || entry.RequestID != ""
	}
	if err := g.store.run(ctx, stageScript, g.keys, args); err != nil {
		return err
	}
	g.length, g.hasReceipts = g.length+len(entries), hasReceipts
	return nil
}

func (g *staging) Publish(ctx context.Context, record store.Record) error {
	ctx, cancel := context.WithTimeout(ctx, callTimeout)
	defer cancel()

	generation := writeid.Of(record.Head)
	args := appendState([]any{generation, g.length, g.hasReceipts}, record.Head, record.Fields)
	return g.store.createIndexed(ctx, g.key, generation, func() error {
		return g.store.run(ctx, publishScript, append(sessionKeys(g.key), g.keys...), args)
	})
}

func (g *staging) Discard(ctx context.Context) error {
	ctx, cancel := context.WithTimeout(ctx, callTimeout)
	defer cancel()
	return classify(g.store.client.Unlink(ctx, g.keys...).Err())
}
