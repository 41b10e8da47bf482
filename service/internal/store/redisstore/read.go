package redisstore

import (
	"context"
	"errors"
	"fmt"
	"strconv"
	"strings"

	"github.com/redis/go-redis/v9"

	"github.com/boonbane/boonbane/service/internal/store"
)

// Load implements [store.SessionReader].
func (s *Store) Load(ctx context.Context, key store.Key) (record store.Record, err error) {
	err = s.withWake(ctx, key, func(ctx context.Context) error {
		if record, err = s.Peek(ctx, key); record.Parked {
			return errNeedsWake
		}
		return err
	})
	return record, err
}

// Peek implements [store.SessionReader].
func (s *Store) Peek(ctx context.Context, key store.Key) (store.Record, error) {
	ctx, cancel := context.WithTimeout(ctx, callTimeout)
	defer cancel()

	stored, err := s.readState(ctx, key)
	if err != nil {
		return store.Record{}, err
	}
	head, ok := stored[headField]
	if !ok {
		return store.Record{}, s.whyNoHead(ctx, key)
	}
	record := store.Record{Head: []byte(head), Fields: make(map[string][]byte, len(stored)), Parked: stored[stubField] != ""}
	for field, value := range stored {
		if name, ok := strings.CutPrefix(field, fieldPrefix); ok {
			record.Fields[name] = []byte(value)
		}
	}
	return record, nil
}

func (s *Store) readState(ctx context.Context, key store.Key) (map[string]string, error) {
	ctx, cancel := context.WithTimeout(ctx, callTimeout)
	defer cancel()
	stored, err := s.client.HGetAll(ctx, stateKey(key)).Result()
	return stored, classify(err)
}

// Check implements [store.SessionReader].
func (s *Store) Check(ctx context.Context, key store.Key, requestID string) (status store.Status, err error) {
	err = s.withWake(ctx, key, func(ctx context.Context) error {
		if requestID == "" { // every read comes this way, and needs no script
			stored, err := s.client.HMGet(ctx, stateKey(key), headField, stubField).Result()
			if err != nil {
				return classify(err)
			} else if stored[0] != nil {
				status = store.Status{Head: bytesOf(stored[0]), Parked: stored[1] != nil}
				return nil
			}
		}
		if status, err = s.status(ctx, key, requestID); status.Parked && requestID != "" {
			return errNeedsWake
		}
		return err
	})
	return status, err
}

func (s *Store) status(ctx context.Context, key store.Key, requestID string) (store.Status, error) {
	reply, err := checkScript.RunRO(ctx, s.client, sessionKeys(key), requestID).StringSlice()
	if errors.Is(err, redis.Nil) {
		return store.Status{}, store.ErrNotFound
	} else if err != nil {
		return store.Status{}, classify(err)
	}
	receipt, err := strconv.ParseInt(reply[1], 10, 32)
	if err != nil {
		return store.Status{}, fmt.Errorf("%w: a receipt is not a revision", store.ErrDamaged)
	}
	return store.Status{Head: []byte(reply[0]), Receipt: int32(receipt), Parked: reply[2] != ""}, nil
}

// whyNoHead tells an absent session from a damaged one, after a read found no head.
func (s *Store) whyNoHead(ctx context.Context, key store.Key) error {
	if _, err := s.status(ctx, key, ""); err != nil {
		return err
	}
	return store.ErrNotFound // it has been created since
}
