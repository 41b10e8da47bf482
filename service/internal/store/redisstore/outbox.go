package redisstore

import (
	"context"
	"crypto/rand"
	_ "embed"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/redis/go-redis/v9"

	"github.com/boonbane/boonbane/service/internal/store"
	"github.com/boonbane/boonbane/service/internal/store/internal/tombstone"
)

const (
	// deletionsKey is a sorted set of tombstones. It is in another slot than the sessions, so a
	// tombstone is added before the deletion. Its id is the session's generation, and it is
	// hidden while that generation exists.
	deletionsKey = keyPrefix + ".webhooks}:deletions"
	// noGeneration prefixes the id of a tombstone for a damaged session that has no generation.
	noGeneration = "unmarked-"
)

var (
	//go:embed lua/claimdelivery.lua
	claimDeliverySource string
	//go:embed lua/renewdelivery.lua
	renewDeliverySource string
	//go:embed lua/releasedelivery.lua
	releaseDeliverySource string
	//go:embed lua/addtombstones.lua
	addTombstonesSource string

	claimDeliveryScript   = outboxScript(claimDeliverySource)
	renewDeliveryScript   = outboxScript(renewDeliverySource)
	releaseDeliveryScript = outboxScript(releaseDeliverySource)
	addTombstonesScript   = outboxScript(addTombstonesSource)
)

func outboxScript(source string) *redis.Script {
	return evenIfFull(fmt.Sprintf("local CURSORS = %q; ", cursorsField) + source)
}

var _ store.Outbox = (*Store)(nil)

// leaseKey holds the holder, a space and the note. It always expires. It shares the session's
// slot, so a failover cannot keep it and lose an earlier write to the session.
func leaseKey(delivery store.DeliveryKey) string {
	return keyOf(delivery.Key, "}:lease:"+delivery.Webhook)
}

// ClaimDelivery implements [store.Outbox].
func (s *Store) ClaimDelivery(ctx context.Context, delivery store.DeliveryKey, holder string, term time.Duration) (store.Claim, error) {
	ctx, cancel := context.WithTimeout(ctx, callTimeout)
	defer cancel()

	reply, err := claimDeliveryScript.Run(ctx, s.client, []string{stateKey(delivery.Key), leaseKey(delivery)}, holder, term.Milliseconds()).StringSlice()
	if errors.Is(err, redis.Nil) {
		return store.Claim{}, store.ErrConflict
	} else if err != nil {
		return store.Claim{}, classify(err)
	}
	claim := store.Claim{Cursors: store.Cursors(reply[1]), Note: reply[2]}
	if reply[0] != "" {
		claim.Head = []byte(reply[0])
	}
	return claim, nil
}

// RenewDelivery implements [store.Outbox].
func (s *Store) RenewDelivery(ctx context.Context, delivery store.DeliveryKey, holder string, term time.Duration) error {
	ctx, cancel := context.WithTimeout(ctx, callTimeout)
	defer cancel()
	return s.run(ctx, renewDeliveryScript, []string{leaseKey(delivery)}, []any{holder, term.Milliseconds()})
}

// ReleaseDelivery implements [store.Outbox].
func (s *Store) ReleaseDelivery(ctx context.Context, delivery store.DeliveryKey, holder string, progress store.Progress) error {
	ctx, cancel := context.WithTimeout(ctx, callTimeout)
	defer cancel()

	args := []any{holder, progress.Note, store.NoteLifetime.Milliseconds(), progress.Cursor, delivery.Webhook}
	for _, webhook := range progress.Forget {
		args = append(args, webhook)
	}
	return s.run(ctx, releaseDeliveryScript, []string{stateKey(delivery.Key), leaseKey(delivery)}, args)
}

// ReadCursors implements [store.Outbox].
func (s *Store) ReadCursors(ctx context.Context, key store.Key) ([]byte, store.Cursors, error) {
	ctx, cancel := context.WithTimeout(ctx, callTimeout)
	defer cancel()

	values, err := s.client.HMGet(ctx, stateKey(key), headField, cursorsField).Result()
	switch {
	case err != nil:
		return nil, "", classify(err)
	case values[0] == nil:
		return nil, "", s.whyNoHead(ctx, key)
	}
	return bytesOf(values[0]), store.Cursors(bytesOf(values[1])), nil
}

// addTombstones must be called before the session with this generation is deleted.
func (s *Store) addTombstones(ctx context.Context, key store.Key, generation string, webhooks []string) error {
	if len(webhooks) == 0 {
		return nil
	}
	if generation == "" {
		generation = noGeneration + rand.Text()
	}
	var names []any
	for _, name := range tombstone.Names(key, generation, webhooks) {
		names = append(names, name)
	}
	return s.run(ctx, addTombstonesScript, []string{deletionsKey}, names)
}

// Tombstones implements [store.Outbox].
func (s *Store) Tombstones(ctx context.Context, delivery store.DeliveryKey) ([]store.Tombstone, error) {
	ctx, cancel := context.WithTimeout(ctx, callTimeout)
	defer cancel()

	names, err := s.tombstoneNames(ctx, tombstone.Of(delivery), "("+tombstone.Beyond(tombstone.Of(delivery)), 0)
	if len(names) == 0 {
		return nil, err
	}
	deletions := tombstone.Parse(names)
	// A failover can undo a deletion that no replica has yet.
	generation, err := generationScript.RunRO(store.WithDurableReads(ctx), s.client, sessionKeys(delivery.Key)).Text()
	if errors.Is(err, redis.Nil) {
		return deletions, nil
	} else if err != nil {
		return nil, classify(err)
	}
	return slices.DeleteFunc(deletions, func(d store.Tombstone) bool {
		return d.ID == generation || generation == "" && strings.HasPrefix(d.ID, noGeneration)
	}), nil
}

// KeysWithTombstones implements [store.Outbox].
func (s *Store) KeysWithTombstones(ctx context.Context, after store.DeliveryKey, limit int) ([]store.DeliveryKey, error) {
	ctx, cancel := context.WithTimeout(ctx, callTimeout)
	defer cancel()
	names, err := s.tombstoneNames(ctx, tombstone.Beyond(tombstone.Of(after)), "+", limit)
	return tombstone.Keys(names), err
}

func (s *Store) tombstoneNames(ctx context.Context, from, stop string, limit int) ([]string, error) {
	names, err := s.client.ZRangeArgs(ctx, redis.ZRangeArgs{
		Key: deletionsKey, ByLex: true, Start: "[" + from, Stop: stop, Count: int64(limit),
	}).Result()
	return names, classify(err)
}

// DeleteTombstone implements [store.Outbox].
func (s *Store) DeleteTombstone(ctx context.Context, delivery store.DeliveryKey, id string) error {
	return s.deleteTombstones(ctx, tombstone.Of(delivery)+tombstone.Prefix(id))
}

// DeleteTombstones implements [store.Outbox].
func (s *Store) DeleteTombstones(ctx context.Context, tenant, webhook string) error {
	return s.deleteTombstones(ctx, tombstone.Prefix(tenant, webhook))
}

func (s *Store) deleteTombstones(ctx context.Context, prefix string) error {
	ctx, cancel := context.WithTimeout(ctx, callTimeout)
	defer cancel()
	return classify(s.client.ZRemRangeByLex(ctx, deletionsKey, "["+prefix, "("+tombstone.Beyond(prefix)).Err())
}
