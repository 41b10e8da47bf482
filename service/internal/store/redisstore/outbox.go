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
	"github.com/boonbane/boonbane/service/internal/store/internal/notice"
)

const (
	// deletionsKey is a sorted set of notices. It is in another slot than the sessions, so
	// a notice is added before its deletion, and counts once the birth mark that is its id is gone.
	deletionsKey = keyPrefix + ".webhooks}:deletions"
	// unmarked begins the id of a notice for a session that damage has left with no birth mark.
	unmarked = "unmarked-"
)

var (
	//go:embed lua/claimlane.lua
	claimLaneSource string
	//go:embed lua/renewlane.lua
	renewLaneSource string
	//go:embed lua/releaselane.lua
	releaseLaneSource string
	//go:embed lua/addnotices.lua
	addNoticesSource string

	claimLaneScript   = outboxScript(claimLaneSource)
	renewLaneScript   = outboxScript(renewLaneSource)
	releaseLaneScript = outboxScript(releaseLaneSource)
	addNoticesScript  = outboxScript(addNoticesSource)
)

func outboxScript(source string) *redis.Script {
	return evenIfFull(fmt.Sprintf("local CURSORS = %q; ", cursorsField) + source)
}

var _ store.Outbox = (*Store)(nil)

// leaseKey holds a lane's holder, a space and its note. It always expires, and shares the
// session's slot, so that no failover keeps it and loses an earlier write to the session.
func leaseKey(lane store.Lane) string { return keyOf(lane.Key, "}:lease:"+lane.Webhook) }

// ClaimLane implements [store.Outbox].
func (s *Store) ClaimLane(ctx context.Context, lane store.Lane, holder string, term time.Duration) (store.Claim, error) {
	ctx, cancel := context.WithTimeout(ctx, callTimeout)
	defer cancel()

	reply, err := claimLaneScript.Run(ctx, s.client, []string{stateKey(lane.Key), leaseKey(lane)}, holder, term.Milliseconds()).StringSlice()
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

// RenewLane implements [store.Outbox].
func (s *Store) RenewLane(ctx context.Context, lane store.Lane, holder string, term time.Duration) error {
	ctx, cancel := context.WithTimeout(ctx, callTimeout)
	defer cancel()
	return s.run(ctx, renewLaneScript, []string{leaseKey(lane)}, []any{holder, term.Milliseconds()})
}

// ReleaseLane implements [store.Outbox].
func (s *Store) ReleaseLane(ctx context.Context, lane store.Lane, holder string, progress store.Progress) error {
	ctx, cancel := context.WithTimeout(ctx, callTimeout)
	defer cancel()

	args := []any{holder, progress.Note, store.NoteLifetime.Milliseconds(), progress.Cursor, lane.Webhook}
	for _, webhook := range progress.Forget {
		args = append(args, webhook)
	}
	return s.run(ctx, releaseLaneScript, []string{stateKey(lane.Key), leaseKey(lane)}, args)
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

// addNotices comes before the deletion of the session that has this birth mark.
func (s *Store) addNotices(ctx context.Context, key store.Key, birth string, webhooks []string) error {
	if len(webhooks) == 0 {
		return nil
	}
	if birth == "" {
		birth = unmarked + rand.Text()
	}
	var names []any
	for _, name := range notice.Names(key, birth, webhooks) {
		names = append(names, name)
	}
	return s.run(ctx, addNoticesScript, []string{deletionsKey}, names)
}

// Notices implements [store.Outbox].
func (s *Store) Notices(ctx context.Context, lane store.Lane) ([]store.Notice, error) {
	ctx, cancel := context.WithTimeout(ctx, callTimeout)
	defer cancel()

	names, err := s.noticeNames(ctx, notice.Of(lane), "("+notice.Beyond(notice.Of(lane)), 0)
	if len(names) == 0 {
		return nil, err
	}
	deletions := notice.Notices(names)
	birth, err := birthScript.RunRO(ctx, s.client, sessionKeys(lane.Key)).Text()
	if errors.Is(err, redis.Nil) {
		return deletions, nil
	} else if err != nil {
		return nil, classify(err)
	}
	return slices.DeleteFunc(deletions, func(d store.Notice) bool {
		return d.ID == birth || birth == "" && strings.HasPrefix(d.ID, unmarked)
	}), nil
}

// LanesWithNotices implements [store.Outbox].
func (s *Store) LanesWithNotices(ctx context.Context, after store.Lane, limit int) ([]store.Lane, error) {
	ctx, cancel := context.WithTimeout(ctx, callTimeout)
	defer cancel()
	names, err := s.noticeNames(ctx, notice.Beyond(notice.Of(after)), "+", limit)
	return notice.Lanes(names), err
}

func (s *Store) noticeNames(ctx context.Context, from, stop string, limit int) ([]string, error) {
	names, err := s.client.ZRangeArgs(ctx, redis.ZRangeArgs{
		Key: deletionsKey, ByLex: true, Start: "[" + from, Stop: stop, Count: int64(limit),
	}).Result()
	return names, classify(err)
}

// DropNotice implements [store.Outbox].
func (s *Store) DropNotice(ctx context.Context, lane store.Lane, id string) error {
	return s.dropNotices(ctx, notice.Of(lane)+notice.Prefix(id))
}

// DropNotices implements [store.Outbox].
func (s *Store) DropNotices(ctx context.Context, tenant, webhook string) error {
	return s.dropNotices(ctx, notice.Prefix(tenant, webhook))
}

func (s *Store) dropNotices(ctx context.Context, prefix string) error {
	ctx, cancel := context.WithTimeout(ctx, callTimeout)
	defer cancel()
	return classify(s.client.ZRemRangeByLex(ctx, deletionsKey, "["+prefix, "("+notice.Beyond(prefix)).Err())
}
