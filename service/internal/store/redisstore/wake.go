package redisstore

import (
	"context"
	"crypto/rand"
	_ "embed"
	"errors"
	"fmt"
	"time"

	"github.com/redis/go-redis/v9"

	storagev1 "github.com/boonbane/boonbane/internal/gen/boonbane/storage/v1"
	"github.com/boonbane/boonbane/internal/tuning"
	"github.com/boonbane/boonbane/service/internal/cold"
	"github.com/boonbane/boonbane/service/internal/store"
	"github.com/boonbane/boonbane/service/internal/store/internal/packed"
)

const (
	wakesAtOnce = 8
	// wakeBytes is the memory that a wake needs: one parcel compressed, decompressed and decoded.
	wakeBytes = 3 * parcelBytes
	// reserveWait is short, since a wake that waits for memory holds a place in the semaphore.
	reserveWait = time.Second
	// wakeWait is how long a wake waits for the semaphore. The call that started it has timed out long before.
	wakeWait = time.Minute
	// wakeTime bounds a wake, and so how long a crash can leave staged keys in Redis.
	wakeTime = 10 * time.Minute
)

// errNeedsWake means that a call found the session parked, and did nothing. Callers see it
// only if there is no cold store to wake it from.
var errNeedsWake = fmt.Errorf("%w, and this replica has no cold store", store.ErrParked)

var (
	//go:embed lua/unpack.lua
	unpackSource string
	//go:embed lua/wake.lua
	wakeSource string

	unpackScript = redis.NewScript(constants + unpackSource)
	wakeScript   = evenIfFull(wakeSource) // The staged keys are already in memory.
)

// withWake runs call. If that fails with errNeedsWake, it copies the session back from the cold store
// and runs call again. Every method that needs a parked session's data goes through it.
func (s *Store) withWake(ctx context.Context, key store.Key, call func(context.Context) error) error {
	ctx, cancel := context.WithTimeout(ctx, callTimeout)
	defer cancel()
	for {
		if err := call(ctx); !errors.Is(err, errNeedsWake) || s.parking == nil {
			return err
		}
		if err := s.parking.await(ctx, key); err != nil {
			return err
		}
	}
}

// await wakes a session and waits for that. The wake continues even if ctx ends.
func (p *Parking) await(ctx context.Context, key store.Key) error {
	woken := p.wakes.DoChan(stateKey(key), func() (any, error) {
		err := p.wake(context.WithoutCancel(ctx), key)
		if err == nil {
			return nil, nil
		}
		if p.serving.Err() == nil {
			p.wakeFailures.Add(p.serving, 1)
			p.Logger.Error("a parked session did not wake", "tenant", key.Tenant, "session_id", key.Session, "error", err)
		}
		if !errors.Is(err, store.ErrDamaged) {
			err = fmt.Errorf("%w: %w", store.ErrParked, err)
		}
		return nil, err
	})
	select {
	case result := <-woken:
		return result.Err
	case <-ctx.Done():
		return fmt.Errorf("%w, and is still waking: %w", store.ErrParked, ctx.Err())
	}
}

func (p *Parking) wake(caller context.Context, key store.Key) error {
	select {
	case p.waking <- struct{}{}:
		defer func() { <-p.waking }()
	case <-time.After(wakeWait):
		return errors.New("too many others are waking")
	}
	ctx, cancel := context.WithTimeout(p.serving, wakeTime)
	defer cancel()

	from, err := p.store.stubOf(ctx, key)
	if err != nil || from == "" {
		return err
	}
	if p.Reserve != nil {
		release, err := p.Reserve(caller, wakeBytes, reserveWait)
		if err != nil {
			// Drop the cause. OVERLOADED tells a client that nothing was applied, but this may be the retry
			// of a write that was.
			return errors.New("the replica has too many bytes in flight")
		}
		defer release()
	}
	d := newDownload(p, key, from)
	if err = d.run(ctx); err == nil {
		p.woken.Add(ctx, 1)
		return nil
	}
	d.discard()
	// Another replica may have woken it, or a delete may have erased what was being read.
	if now, unknown := p.store.stubOf(ctx, key); unknown == nil && now != from {
		return nil
	}
	return err
}

// stubOf returns a session's stub, or "" if it is not parked.
func (s *Store) stubOf(ctx context.Context, key store.Key) (string, error) {
	ctx, cancel := context.WithTimeout(ctx, callTimeout)
	defer cancel()
	text, err := s.client.HGet(ctx, stateKey(key), stubField).Result()
	if errors.Is(err, redis.Nil) {
		return "", nil
	}
	return text, classify(err)
}

// A download copies one session from the cold store to staged keys, and then renames them
// all into place atomically.
type download struct {
	*Parking
	key  store.Key
	stub string

	fields                []any
	log, receipts, blocks stagedKey
	// revision is the last that has been staged.
	revision int64
}

// A stagedKey is a hash or a stream that is being filled. lengthCommand and addCommand are
// the Redis commands for its type.
type stagedKey struct {
	name, lengthCommand, addCommand string
	length                          int
}

func newDownload(p *Parking, key store.Key, stub string) *download {
	prefix := keyOf(key, "}:staged:"+rand.Text())
	return &download{
		Parking: p, key: key, stub: stub,
		log:      stagedKey{name: prefix + ":log", lengthCommand: "XLEN", addCommand: "XADD"},
		receipts: stagedKey{name: prefix + ":receipts", lengthCommand: "HLEN", addCommand: "HSET"},
		blocks:   stagedKey{name: prefix + ":blocks", lengthCommand: "XLEN", addCommand: "XADD"},
	}
}

func (d *download) stagedKeys() []string { return []string{d.log.name, d.receipts.name, d.blocks.name} }

func (d *download) run(ctx context.Context) error {
	from := parseStub(d.stub)
	if from.parcels < 1 {
		return fmt.Errorf("%w: it does not say where it is parked", store.ErrDamaged)
	}
	if err := d.admit(ctx, 0); err != nil { // Fail before downloading if Redis has no room.
		return err
	}
	var bulk tuning.Bulk
	for n := range from.parcels {
		parcel, err := d.fetch(ctx, from.parcel(n))
		if err != nil {
			return err
		}
		if err := d.admit(ctx, parcel.SizeVT()); err != nil {
			return err
		}
		if err := d.stage(ctx, parcel); err != nil {
			return err
		}
		bulk.Moved(parcelBytes)
	}
	ctx, cancel := context.WithTimeout(ctx, callTimeout)
	defer cancel()
	args := []any{d.stub, time.Now().UnixNano(), d.log.length, d.receipts.length, d.blocks.length}
	return d.store.run(ctx, wakeScript, append(allKeys(d.key), d.stagedKeys()...), append(args, d.fields...))
}

func (d *download) admit(ctx context.Context, bytes int) error {
	if d.Admit == nil {
		return nil
	}
	return d.Admit(ctx, d.key.Tenant, bytes)
}

func (p *Parking) fetch(ctx context.Context, name string) (*storagev1.Parcel, error) {
	data, err := p.Cold.Get(ctx, name, packed.MaxSize)
	if errors.Is(err, cold.ErrMissing) {
		// The session is not damaged if this is the wrong cold store.
		if err := p.Verify(ctx); err != nil {
			return nil, err
		}
	} else if err != nil {
		return nil, err
	}
	parcel := &storagev1.Parcel{}
	if err == nil {
		err = packed.Unpack(data, parcel)
	}
	if err == nil && parcel.GetName() != name {
		err = errors.New("it has the contents of another object")
	}
	if err != nil {
		return nil, fmt.Errorf("%w: %s: %w", store.ErrColdDamaged, name, err)
	}
	return parcel, nil
}

func (d *download) stage(ctx context.Context, parcel *storagev1.Parcel) error {
	for _, field := range parcel.GetFields() {
		d.fields = append(d.fields, field.GetName(), field.GetValue())
	}
	if err := d.fill(ctx, &d.blocks, parcel.GetBlocks(), func(block *storagev1.Item) []any {
		d.revision = numberOf(string(block.GetName()))
		return []any{d.revision, "b", block.GetValue()}
	}); err != nil {
		return err
	}
	if err := d.fill(ctx, &d.log, parcel.GetEntries(), func(entry *storagev1.Item) []any {
		d.revision++
		return []any{d.revision, "t", entry.GetName(), "d", entry.GetValue()}
	}); err != nil {
		return err
	}
	return d.fill(ctx, &d.receipts, parcel.GetReceipts(), func(receipt *storagev1.Item) []any {
		return []any{receipt.GetName(), receipt.GetValue()}
	})
}

// fill adds a row to key for each item, in calls of at most stageEntries and stageBytes.
func (d *download) fill(ctx context.Context, key *stagedKey, items []*storagev1.Item, rowOf func(*storagev1.Item) []any) error {
	for len(items) > 0 {
		var rows []any
		count := 0
		for size := 0; count < min(len(items), stageEntries) && size < stageBytes; count++ {
			rows, size = append(rows, rowOf(items[count])...), size+len(items[count].GetValue())
		}
		args := []any{int(wakeTime.Seconds()), key.length, key.lengthCommand, key.addCommand, len(rows) / count}
		call, cancel := context.WithTimeout(ctx, callTimeout)
		err := d.store.run(call, unpackScript, []string{key.name}, append(args, rows...))
		cancel()
		if err != nil {
			return err
		}
		key.length, items = key.length+count, items[count:]
	}
	return nil
}

func (d *download) discard() {
	ctx, cancel := context.WithTimeout(d.serving, callTimeout)
	defer cancel()
	d.store.client.Unlink(ctx, d.stagedKeys()...) // If this fails, they expire.
}
