package redisstore

import (
	"context"
	"encoding/binary"
	"errors"
	"time"

	"github.com/redis/go-redis/v9"

	"github.com/boonbane/boonbane/service/internal/store"
	"github.com/boonbane/boonbane/service/internal/store/internal/writeid"
)

// turnPollInterval is how often a queued writer asks whether its turn has come.
const turnPollInterval = time.Millisecond

// Commit implements [store.Sessions].
func (s *Store) Commit(ctx context.Context, key store.Key, write store.Write) error {
	args := s.commitArgs(write)
	if write.Expect != nil {
		return s.withWake(ctx, key, func(ctx context.Context) error { return s.commit(ctx, key, write, args) })
	}
	generation := writeid.Of(write.Head)
	args = append(args, generationField, generation)
	return s.withWake(ctx, key, func(ctx context.Context) error {
		return s.createIndexed(ctx, key, generation, func() error { return s.commit(ctx, key, write, args) })
	})
}

func (s *Store) commit(ctx context.Context, key store.Key, write store.Write, args []any) error {
	keys, size := sessionKeys(key), sizeOf(write)
	for {
		var outcome int
		var err error
		// An urgent write would let the rest of its batch into a full Redis.
		if s.batcher != nil && size <= maxBatchedBytes && !write.Urgent {
			outcome, err = s.batcher.commit(ctx, keys, args)
		} else {
			outcome, err = commitScript.Run(ctx, s.client, keys, args...).Int()
		}
		if err == nil && outcome >= unlessSealed {
			if applied, err := s.sealedEntryIs(ctx, key, *write.Entry); applied || err != nil {
				return err
			}
			outcome -= unlessSealed
		}
		if outcome != wait {
			return errorOf(outcome, err)
		}
		// Each poll sends the whole write again, so a large one polls less often.
		time.Sleep(turnPollInterval * time.Duration(min(1+size/maxBatchedBytes, 10)))
	}
}

func sizeOf(write store.Write) (size int) {
	for _, value := range write.Put {
		size += len(value)
	}
	if write.Entry != nil {
		size += len(write.Entry.Data)
	}
	return size
}

// commitArgs lays out a write as commit.lua reads it.
func (s *Store) commitArgs(write store.Write) []any {
	args := make([]any, 0, 11+len(write.Remove)+2*len(write.Put))
	args = append(args, write.Expect, s.writer)
	if entry := write.Entry; entry != nil {
		args = append(args, tokenOf(*entry), entry.Revision, entry.RequestID, entry.Data)
	} else {
		args = append(args, writeid.Of(write.Head), "", "", "")
	}
	args = append(args, write.Urgent, write.KeepParked, len(write.Remove))
	for _, name := range write.Remove {
		args = append(args, fieldPrefix+name)
	}
	return appendState(args, write.Head, write.Put)
}

func appendState(args []any, head []byte, fields map[string][]byte) []any {
	args = append(args, headField, head)
	for name, value := range fields {
		args = append(args, fieldPrefix+name, value)
	}
	return args
}

func tokenOf(entry store.Entry) []byte {
	return binary.BigEndian.AppendUint64(nil, entry.Token)
}

// run runs a script that writes, and that never has to wait for a turn.
func (s *Store) run(ctx context.Context, script *redis.Script, keys []string, args []any) error {
	return errorOf(script.Run(ctx, s.client, keys, args...).Int())
}

var commandScript = evenIfFull("redis.call(ARGV[1], KEYS[1], unpack(ARGV, 2)); return COMMITTED")

// doEvenIfFull runs one small write inside a script, so that a full Redis accepts it.
func (s *Store) doEvenIfFull(ctx context.Context, command, key string, args ...any) error {
	return s.run(ctx, commandScript, []string{key}, append([]any{command}, args...))
}

func errorOf(outcome int, err error) error {
	switch {
	case err != nil:
		return classify(err)
	case outcome == committed:
		return nil
	case outcome == repeat:
		return store.ErrRepeat
	case outcome == parked:
		return errNeedsWake
	default:
		return store.ErrConflict
	}
}

// Delete implements [store.Sessions].
func (s *Store) Delete(ctx context.Context, key store.Key, deletion store.Deletion) error {
	ctx, cancel := context.WithTimeout(ctx, callTimeout)
	defer cancel()

	generation, err := generationScript.RunRO(ctx, s.client, sessionKeys(key)).Text()
	if errors.Is(err, redis.Nil) {
		return store.ErrNotFound
	} else if err != nil {
		return classify(err)
	}
	if err := s.planErasure(ctx, key, generation); err != nil {
		return err
	}
	if err := s.addTombstones(ctx, key, generation, deletion.Webhooks); err != nil {
		return err
	}
	return s.deleteIndexed(ctx, key, generation, func() error {
		return s.run(ctx, deleteScript, allKeys(key), []any{generation, deletion.Expect})
	})
}
