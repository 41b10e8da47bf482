package redisstore

import (
	"bytes"
	"context"
	"crypto/rand"
	_ "embed"
	"errors"
	"fmt"
	"math/big"
	"strings"
	"time"

	storagev1 "github.com/boonbane/boonbane/internal/gen/boonbane/storage/v1"
	"github.com/boonbane/boonbane/internal/tuning"
	"github.com/boonbane/boonbane/service/internal/store"
	"github.com/boonbane/boonbane/service/internal/store/internal/block"
	"github.com/boonbane/boonbane/service/internal/store/internal/packed"
)

const (
	// parcelBytes is the size at which a parcel (one object of an upload) is sent. It bounds
	// the memory that parking and waking take.
	parcelBytes = 2 << 20
	// parkTime bounds parking. It must be far less than the time for which Collect keeps an unused upload.
	parkTime = time.Hour
)

var (
	//go:embed lua/park.lua
	parkSource string
	parkScript = evenIfFull(parkSource)
)

// An upload copies one session to the cold store.
type upload struct {
	*Parking
	key  store.Key
	stub stub

	parcel *storagev1.Parcel
	size   int
	bulk   tuning.Bulk

	// What has been copied.
	fields                    []any
	entries, receipts, blocks int
}

// Park implements [store.Parker].
func (p *Parking) Park(ctx context.Context, key store.Key, head []byte, moves func(field string) bool) error {
	ctx, cancel := context.WithTimeout(ctx, parkTime)
	defer cancel()

	if err := p.Verify(ctx); err != nil {
		return err
	}
	id, err := p.storeID(ctx)
	if err != nil {
		return err
	}
	state, err := p.store.readState(ctx, key)
	switch {
	case err != nil:
		return err
	case state[headField] != string(head) || state[stubField] != "":
		return store.ErrConflict
	case state[generationField] == "":
		return fmt.Errorf("%w: it has no generation", store.ErrDamaged)
	}
	into := folder{storeID: id, key: key, generation: state[generationField]}
	u := &upload{Parking: p, key: key, stub: stub{upload: into.String() + "/" + rand.Text()}, parcel: &storagev1.Parcel{}}
	if err = u.copy(ctx, state, moves); err == nil {
		err = u.swap(ctx, state)
	} else {
		u.discard(ctx)
	}
	if err == nil {
		p.parks.Add(ctx, 1)
		return nil
	}
	// A complete upload is kept: a swap that is sent twice can be applied and then report a conflict.
	// But if the session was deleted meanwhile, its erasure may have run before the upload ended.
	if p.wasDeleted(ctx, into) {
		err = errors.Join(err, p.store.eraseAt(ctx, erasure{into, time.Now()}, time.Now()))
	}
	return err
}

// wasDeleted reports whether a session is known to be gone, and not because Redis was emptied.
func (p *Parking) wasDeleted(ctx context.Context, f folder) bool {
	if exists, _, err := p.store.folderStatus(ctx, f); exists || err != nil {
		return false
	}
	id, _ := p.storeID(ctx)
	return id == f.storeID
}

func (u *upload) copy(ctx context.Context, state map[string]string, moves func(string) bool) error {
	for name, value := range state {
		if field, ok := strings.CutPrefix(name, fieldPrefix); ok && moves(field) || name == "marks" {
			u.fields = append(u.fields, name)
			u.add(&u.parcel.Fields, []byte(name), []byte(value))
		}
	}
	if err := u.copyLog(ctx); errors.Is(err, errNeedsWake) {
		return store.ErrConflict
	} else if err != nil {
		return err
	}
	if err := u.copyReceipts(ctx); err != nil {
		return err
	}
	if err := u.send(ctx); err != nil {
		return err
	}
	return u.Verify(ctx) // A volume may have been unmounted during the upload.
}

func (u *upload) copyLog(ctx context.Context) error {
	log := u.store.logOf(u.key)
	for from := int32(1); ; {
		found, err := log.rangeAt(ctx, from, block.MaxEntries, block.MaxBytes)
		if err != nil || found.block == nil && len(found.entries) == 0 {
			return err
		}
		if err := u.flushIfFull(ctx); err != nil {
			return err
		}
		if found.block != nil {
			u.add(&u.parcel.Blocks, fmt.Append(nil, found.last), found.block)
			from, u.blocks = found.last+1, u.blocks+1
		}
		for _, entry := range found.entries {
			u.add(&u.parcel.Entries, tokenOf(entry), entry.Data)
			from, u.entries = from+1, u.entries+1
		}
	}
}

func (u *upload) copyReceipts(ctx context.Context) error {
	return u.store.scanReceipts(ctx, u.key, func(receipts []store.Receipt) error {
		if err := u.flushIfFull(ctx); err != nil {
			return err
		}
		for _, receipt := range receipts {
			u.add(&u.parcel.Receipts, []byte(receipt.RequestID), fmt.Append(nil, receipt.Revision))
		}
		u.receipts += len(receipts)
		return nil
	})
}

// scanReceipts passes a session's receipts to visit, a page at a time, each at most once.
func (s *Store) scanReceipts(ctx context.Context, key store.Key, visit func([]store.Receipt) error) error {
	// HSCAN can repeat a receipt, which would hide a missed one from the caller's count. No two
	// receipts share a revision, so a bit set of revisions finds the repeats.
	var seen big.Int
	for cursor := uint64(0); ; {
		call, cancel := context.WithTimeout(ctx, callTimeout)
		pairs, next, err := s.client.HScan(call, receiptsKey(key), cursor, "", scanKeys).Result()
		cancel()
		if err != nil {
			return classify(err)
		}
		var page []store.Receipt
		for i := 0; i < len(pairs); i += 2 {
			revision := int32(numberOf(pairs[i+1]))
			if revision < 1 {
				return fmt.Errorf("%w: a receipt is not a revision", store.ErrDamaged)
			} else if seen.Bit(int(revision)) == 0 {
				seen.SetBit(&seen, int(revision), 1)
				page = append(page, store.Receipt{RequestID: pairs[i], Revision: revision})
			}
		}
		if err := visit(page); err != nil || next == 0 {
			return err
		}
		cursor = next
	}
}

func (u *upload) add(items *[]*storagev1.Item, name, value []byte) {
	const overhead = 100 // of an item in memory
	*items = append(*items, &storagev1.Item{Name: name, Value: value})
	u.size += len(name) + len(value) + overhead
}

func (u *upload) flushIfFull(ctx context.Context) error {
	if u.size < parcelBytes {
		return nil
	}
	return u.send(ctx)
}

// send stores the parcel and reads it back, since it is about to be the only copy.
func (u *upload) send(ctx context.Context) error {
	name := u.stub.parcel(u.stub.parcels)
	u.parcel.Name = name
	data, err := packed.Pack(u.parcel)
	if err != nil {
		return err
	}
	if err := u.Cold.Put(ctx, name, data); err != nil {
		return fmt.Errorf("%w: %w", store.ErrUnavailable, err)
	}
	if kept, err := u.Cold.Get(ctx, name, len(data)+1); err != nil {
		return fmt.Errorf("%w: %w", store.ErrUnavailable, err)
	} else if !bytes.Equal(kept, data) {
		return fmt.Errorf("%w: the cold store did not keep %s as it was sent", store.ErrUnavailable, name)
	}
	u.stub.parcels++
	u.bulk.Moved(u.size)
	u.parcel, u.size = &storagev1.Parcel{}, 0
	return nil
}

// discard removes what it can of a failed upload. Otherwise each attempt would leave one for a day.
func (u *upload) discard(ctx context.Context) {
	for i := range u.stub.parcels + 1 {
		if u.Cold.Delete(ctx, u.stub.parcel(i)) != nil {
			return
		}
	}
}

func (u *upload) swap(ctx context.Context, state map[string]string) error {
	ctx, cancel := context.WithTimeout(ctx, callTimeout)
	defer cancel()
	args := []any{u.stub.String(), state[headField], state[sealedField], state[wokenField], u.entries, u.receipts, u.blocks}
	return u.store.run(ctx, parkScript, allKeys(u.key), append(args, u.fields...))
}
