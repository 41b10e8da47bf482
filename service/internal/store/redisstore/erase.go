package redisstore

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/redis/go-redis/v9"
	"golang.org/x/sync/errgroup"

	"github.com/boonbane/boonbane/service/internal/cold"
	"github.com/boonbane/boonbane/service/internal/store"
)

const (
	// eraseAgainAfter is when a folder is erased a second time, for an upload that was in
	// flight during the first.
	eraseAgainAfter = 2 * cold.Timeout
	// An erasure whose session still exists is checked after each deleteRetry, and dropped after deleteTime.
	deleteRetry = 5 * time.Second
	deleteTime  = 10 * time.Minute

	erasuresAtOnce = 8
	erasuresPage   = 200
)

// An erasure is an intent record for deleting a session's cold data. It is stored before the
// session is deleted, so that it survives a crash, and is carried out only once the session is gone.
type erasure struct {
	folder folder
	asked  time.Time
}

func (e erasure) String() string { return fmt.Sprint(e.folder, " ", e.asked.UnixMilli()) }

// planErasure stores the erasure for a session. It runs even on a replica with no cold store.
func (s *Store) planErasure(ctx context.Context, key store.Key, generation string) error {
	id, err := s.client.Get(ctx, storeIDKey).Result()
	if errors.Is(err, redis.Nil) || generation == "" {
		return nil
	} else if err != nil {
		return classify(err)
	}
	folders := []folder{{storeID: id, key: key, generation: generation}}
	// The session may have been parked under an earlier store id, which Redis has lost.
	stub, err := s.stubOf(ctx, key)
	if f, ok := folderOf(stub); ok && f != folders[0] {
		folders = append(folders, f)
	}
	for _, f := range folders {
		err = errors.Join(err, s.eraseAt(ctx, erasure{f, time.Now()}, time.Now()))
	}
	return err
}

func (s *Store) eraseAt(ctx context.Context, e erasure, due time.Time) error {
	ctx, cancel := context.WithTimeout(ctx, callTimeout)
	defer cancel()
	return s.doEvenIfFull(ctx, "ZADD", erasuresKey, due.UnixMilli(), e.String())
}

// Erase implements [store.Parker].
func (p *Parking) Erase(ctx context.Context) error {
	// planErasure does nothing until the store id exists, so create it early.
	if _, err := p.storeID(ctx); err != nil {
		return err
	}
	for began := time.Now().UnixMilli(); ; {
		call, cancel := context.WithTimeout(ctx, callTimeout)
		due, err := p.store.client.ZRangeArgs(call, redis.ZRangeArgs{
			Key: erasuresKey, ByScore: true, Start: "-inf", Stop: began, Count: erasuresPage,
		}).Result()
		cancel()
		if err != nil || len(due) == 0 {
			return classify(err)
		}
		// Erasing from another cold store would succeed, and leave the data in the real one.
		if err := p.Verify(ctx); err != nil {
			return err
		}
		var group errgroup.Group
		group.SetLimit(erasuresAtOnce)
		for _, member := range due {
			group.Go(func() error { return p.erase(ctx, member) })
		}
		if err := group.Wait(); err != nil {
			return err
		}
	}
}

// erase attempts one erasure, and then removes or reschedules it.
func (p *Parking) erase(ctx context.Context, member string) error {
	name, asked, _ := strings.Cut(member, " ")
	if f, ok := folderOf(name); ok {
		e := erasure{f, time.UnixMilli(numberOf(asked))}
		age := time.Since(e.asked)
		// A failover can undo a deletion that no replica has yet.
		exists, _, err := p.store.folderStatus(store.WithDurableReads(ctx), f)
		if err == nil && !exists {
			err = p.Cold.Erase(ctx, f.String())
		}
		switch {
		case err != nil || exists && age < deleteTime:
			return errors.Join(err, p.store.eraseAt(ctx, e, time.Now().Add(deleteRetry)))
		case age < eraseAgainAfter:
			return p.store.eraseAt(ctx, e, e.asked.Add(eraseAgainAfter+time.Second))
		}
	}
	ctx, cancel := context.WithTimeout(ctx, callTimeout)
	defer cancel()
	return classify(p.store.client.ZRem(ctx, erasuresKey, member).Err())
}
