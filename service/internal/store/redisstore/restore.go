package redisstore

import (
	"context"
	"crypto/rand"
	_ "embed"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync/atomic"
	"time"

	"github.com/redis/go-redis/v9"

	"github.com/boonbane/boonbane/service/internal/store"
	"github.com/boonbane/boonbane/service/internal/store/internal/tombstone"
	"github.com/boonbane/boonbane/service/internal/store/internal/writeid"
	"github.com/boonbane/boonbane/service/internal/store/redisclient"
)

const (
	// restoringKey holds the id of the process that is restoring.
	restoringKey = redisclient.RestoringKey

	// A running restore holds a lease, which tells it from one that was killed.
	restoreLease     = "restore"
	restoreLeaseTerm = 5 * time.Second
)

var (
	errServerRunning = errors.New("a server is using it: stop every server first (one that was killed counts for 10 seconds more)")
	errOtherRestore  = errors.New("another restore is filling it")
)

var (
	//go:embed lua/restore.lua
	restoreSource string
	restoreScript = redis.NewScript(constants + restoreSource)

	// A restore deletes storeIDKey before it sets restoringKey. So while restoringKey exists, the store
	// id is a restore's own, and clear may erase its cold data.
	dropStoreIDScript  = evenIfFull("redis.call('UNLINK', KEYS[1]); return COMMITTED")
	beginRestoreScript = evenIfFull("redis.call('SET', KEYS[1], ARGV[1]); return COMMITTED")
	endRestoreScript   = evenIfFull("if (redis.call('GET', KEYS[1]) or ARGV[1]) ~= ARGV[1] then return CONFLICT end; " +
		"redis.call('UNLINK', KEYS[1]); return COMMITTED")
)

type restorer struct {
	*Store
	holder       string
	releaseLease func()
	// sealed is the last revision in the blocks of the session that is being written.
	sealed int32
}

// BeginRestore prepares to restore a backup. Redis must have no sessions or tenants, or hold
// an unfinished restore, which is dropped. The restored store gets a new id in the cold store.
func (s *Store) BeginRestore(ctx context.Context) (store.Restorer, error) {
	r := &restorer{Store: s, holder: rand.Text()}
	// This first check refuses an installation that is in use before anything is written to it.
	if _, err := r.checkTarget(ctx); err != nil {
		return nil, err
	}
	if err := r.holdLease(ctx); err != nil {
		return nil, err
	}
	if err := r.takeOver(ctx); err != nil {
		r.releaseLease()
		return nil, err
	}
	return r, nil
}

// checkTarget fails unless Redis may be restored into, and reports whether it has an unfinished restore.
func (r *restorer) checkTarget(ctx context.Context) (unfinished bool, err error) {
	if owner, err := r.get(ctx, restoringKey); err != nil || owner != "" {
		return owner != "", err
	}
	var serving atomic.Bool
	err = r.scanOwnKeys(ctx, func(_ context.Context, _ *redis.Client, keys []string) error {
		for _, key := range keys {
			if _, part, _ := strings.Cut(key, "}:"); key == tenantRecordsKey || part == "state" || part == "log" {
				return store.ErrNotEmpty
			}
			if strings.HasPrefix(key, leasePrefix) && key != leasePrefix+restoreLease {
				serving.Store(true)
			}
		}
		return nil
	})
	if err == nil && serving.Load() {
		err = errServerRunning
	}
	return false, err
}

// holdLease waits for the lease of a restore that was killed to expire, and then renews its own.
func (r *restorer) holdLease(ctx context.Context) error {
	const interval = restoreLeaseTerm / 10
	for deadline := time.Now().Add(restoreLeaseTerm + 2*interval); ; time.Sleep(interval) {
		if held, err := r.Lease(ctx, restoreLease, r.holder, restoreLeaseTerm); err != nil {
			return err
		} else if held {
			break
		} else if time.Now().After(deadline) {
			return errOtherRestore
		}
	}
	background := context.WithoutCancel(ctx)
	stop, stopped := make(chan struct{}), make(chan struct{})
	go func() {
		defer close(stopped)
		for {
			select {
			case <-time.After(interval):
				_, _ = r.Lease(background, restoreLease, r.holder, restoreLeaseTerm) // checkOwner detects a takeover.
			case <-stop:
				_, _ = r.Lease(background, restoreLease, r.holder, 0) // Otherwise it expires.
				return
			}
		}
	}()
	r.releaseLease = func() {
		close(stop)
		<-stopped
	}
	return nil
}

func (r *restorer) takeOver(ctx context.Context) error {
	unfinished, err := r.checkTarget(ctx)
	if err == nil && !unfinished {
		err = r.write(ctx, dropStoreIDScript, []string{storeIDKey})
	}
	if err == nil {
		err = r.write(ctx, beginRestoreScript, []string{restoringKey}, r.holder)
	}
	if err != nil {
		return err
	}
	return r.clear(ctx)
}

// clear removes what a restore has written, to the cold store too.
func (r *restorer) clear(ctx context.Context) error {
	if id, err := r.get(ctx, storeIDKey); err != nil {
		return err
	} else if id != "" && r.parking != nil {
		if err := r.parking.Cold.Erase(ctx, id); err != nil {
			return fmt.Errorf("erase what was parked: %w", err)
		}
	}
	return r.scanOwnKeys(ctx, func(ctx context.Context, master *redis.Client, keys []string) error {
		// erasuresKey stays: it lists cold data that must still be erased, of sessions deleted before the restore.
		keys = slices.DeleteFunc(keys, func(key string) bool {
			return key == restoringKey || key == erasuresKey || strings.HasPrefix(key, leasePrefix)
		})
		_, err := master.Pipelined(ctx, func(pipeline redis.Pipeliner) error {
			for _, key := range keys {
				pipeline.Unlink(ctx, key) // one at a time, since on a Cluster they are in different slots
			}
			return nil
		})
		return classify(err)
	})
}

// scanOwnKeys passes every key of ours to visit, a page at a time. A Cluster's masters are scanned concurrently.
func (s *Store) scanOwnKeys(ctx context.Context, visit func(ctx context.Context, master *redis.Client, keys []string) error) error {
	return s.client.ForEachMaster(ctx, func(ctx context.Context, master *redis.Client) error {
		for cursor := uint64(0); ; {
			call, cancel := context.WithTimeout(ctx, callTimeout)
			keys, next, err := master.Scan(call, cursor, keyPrefix+"*", scanKeys).Result()
			if err = classify(err); err == nil {
				err = visit(call, master, keys)
			}
			cancel()
			if cursor = next; err != nil || next == 0 {
				return err
			}
		}
	})
}

// get returns a string key's value, or "" if there is none.
func (r *restorer) get(ctx context.Context, key string) (string, error) {
	ctx, cancel := context.WithTimeout(ctx, callTimeout)
	defer cancel()
	value, err := r.client.Get(ctx, key).Result()
	if errors.Is(err, redis.Nil) {
		return "", nil
	}
	return value, classify(err)
}

func (r *restorer) write(ctx context.Context, script *redis.Script, keys []string, args ...any) error {
	ctx, cancel := context.WithTimeout(ctx, callTimeout)
	defer cancel()
	return r.run(ctx, script, keys, args)
}

func (r *restorer) PutTenant(ctx context.Context, tenant string, record []byte) error {
	return r.SwapTenant(ctx, tenant, nil, record)
}

func (r *restorer) AppendLog(ctx context.Context, key store.Key, chunk store.LogChunk) error {
	args := []any{len(chunk.Blocks), len(chunk.Entries), len(chunk.Receipts)}
	for _, b := range chunk.Blocks {
		args, r.sealed = append(args, b.Last, b.Data), b.Last
	}
	for _, entry := range chunk.Entries {
		args = append(args, entry.Revision, tokenOf(entry), entry.Data)
	}
	for _, receipt := range chunk.Receipts {
		args = append(args, receipt.RequestID, receipt.Revision)
	}
	return r.write(ctx, restoreScript, allKeys(key), args...)
}

func (r *restorer) DiscardLog(ctx context.Context, key store.Key) error {
	r.sealed = 0
	return r.write(ctx, deleteScript, allKeys(key), "", "")
}

func (r *restorer) PutSession(ctx context.Context, key store.Key, state store.SessionState) error {
	generation := writeid.Of(state.Head)
	args := appendState([]any{0, 0, 0, generationField, generation}, state.Head, state.Fields)
	if state.Cursors != "" {
		args = append(args, cursorsField, string(state.Cursors))
	}
	if r.sealed > 0 {
		args, r.sealed = append(args, sealedField, r.sealed), 0
	}
	err := r.createIndexed(ctx, key, generation, func() error { return r.write(ctx, restoreScript, allKeys(key), args...) })
	if err != nil || r.parking == nil || len(state.ColdFields) == 0 {
		return err
	}
	return r.parking.Park(ctx, key, state.Head, func(field string) bool { return slices.Contains(state.ColdFields, field) })
}

func (r *restorer) Head(ctx context.Context, key store.Key) ([]byte, error) {
	status, err := r.Check(ctx, key, "")
	return status.Head, err
}

func (r *restorer) PutTombstone(ctx context.Context, delivery store.DeliveryKey, deletion store.Tombstone) error {
	return r.write(ctx, addTombstonesScript, []string{deletionsKey}, tombstone.Name(delivery, deletion))
}

func (r *restorer) Finish(ctx context.Context) error {
	err := r.checkOwner(ctx)
	if err == nil {
		err = r.write(ctx, endRestoreScript, []string{restoringKey}, r.holder)
	}
	if err == nil {
		r.releaseLease()
	}
	return err
}

func (r *restorer) Abort(ctx context.Context) error {
	defer r.releaseLease()
	if err := r.checkOwner(ctx); err != nil {
		return err
	}
	if err := r.clear(ctx); err != nil {
		return err
	}
	return r.write(ctx, endRestoreScript, []string{restoringKey}, r.holder)
}

// checkOwner fails if Redis has lost restoringKey, or another restore has taken over while this one was paused.
func (r *restorer) checkOwner(ctx context.Context) error {
	owner, err := r.get(ctx, restoringKey)
	if err == nil && owner != r.holder {
		err = errors.New("this Redis was emptied, or taken over by another restore, while it was being filled")
	}
	return err
}
