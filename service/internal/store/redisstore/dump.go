package redisstore

import (
	"context"
	_ "embed"
	"encoding/binary"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/redis/go-redis/v9"

	storagev1 "github.com/boonbane/boonbane/internal/gen/boonbane/storage/v1"
	"github.com/boonbane/boonbane/service/internal/store"
	"github.com/boonbane/boonbane/service/internal/store/internal/block"
)

var (
	//go:embed lua/dump.lua
	dumpSource string
	dumpScript = redis.NewScript(constants + dumpSource)
)

var _ store.Dumper = (*Store)(nil)

// A sessionDump reads one session for a backup.
type sessionDump struct {
	store *Store
	key   store.Key
	emit  func(store.LogChunk) error

	// These are read at one instant.
	state    store.SessionState
	stub     string
	extent   block.Extent
	receipts int
}

// Dump implements [store.Dumper].
func (s *Store) Dump(ctx context.Context, key store.Key, emit func(store.LogChunk) error) (store.SessionState, error) {
	d := &sessionDump{store: s, key: key, emit: emit}
	err := d.readState(ctx)
	switch {
	case err != nil:
	case d.stub != "":
		err = d.copyParked(ctx)
	default:
		err = d.copyLive(ctx)
	}
	return d.state, err
}

func (d *sessionDump) readState(ctx context.Context) error {
	ctx, cancel := context.WithTimeout(ctx, callTimeout)
	defer cancel()
	reply, err := dumpScript.RunRO(ctx, d.store.client, sessionKeys(d.key)).StringSlice()
	if errors.Is(err, redis.Nil) {
		return store.ErrNotFound
	} else if err != nil {
		return classify(err)
	}
	hash, log := reply[:len(reply)-3], reply[len(reply)-3:]
	d.receipts, d.extent.Last = int(numberOf(log[0])), int32(numberOf(log[1]))
	if d.extent.Last > 0 {
		if d.extent.Token, err = parseToken([]byte(log[2])); err != nil {
			return err
		}
	}
	d.state.Fields = map[string][]byte{}
	for pair := range slices.Chunk(hash, 2) {
		switch name, value := pair[0], pair[1]; {
		case name == headField:
			d.state.Head = []byte(value)
		case name == cursorsField:
			d.state.Cursors = store.Cursors(value)
		case name == stubField:
			d.stub = value
		case name == sealedField:
			d.extent.Sealed = int32(numberOf(value))
		case strings.HasPrefix(name, fieldPrefix):
			d.state.Fields[name[len(fieldPrefix):]] = []byte(value)
		}
	}
	return nil
}

func parseToken(stored []byte) (uint64, error) {
	if len(stored) != 8 {
		return 0, fmt.Errorf("%w: a log entry has no token", store.ErrDamaged)
	}
	return binary.BigEndian.Uint64(stored), nil
}

// copyLive emits a session that is in Redis. The log is read last, because its final check
// also proves that the receipts were this session's.
func (d *sessionDump) copyLive(ctx context.Context) error {
	copied := 0
	err := d.store.scanReceipts(ctx, d.key, func(receipts []store.Receipt) error {
		receipts = slices.DeleteFunc(receipts, func(r store.Receipt) bool { return r.Revision > d.extent.Last })
		if copied += len(receipts); len(receipts) == 0 {
			return nil
		}
		return d.emit(store.LogChunk{Receipts: receipts})
	})
	if err != nil {
		return err
	}
	if copied != d.receipts { // Parking, a delete or a failover interrupted the scan.
		return store.ErrConflict
	}

	log := d.store.logOf(d.key)
	findBlock := func(revision int32) (store.Block, error) {
		found, err := log.rangeAt(ctx, revision, 1, 1)
		return store.Block{Last: found.last, Data: found.block}, err
	}
	readEntries := func(from int32, maxEntries, maxBytes int) ([]store.Entry, bool, error) {
		return log.read(ctx, from, maxEntries, maxBytes)
	}
	if err := block.Dump(d.extent, findBlock, readEntries, d.emit); !errors.Is(err, errNeedsWake) {
		return err
	}
	return store.ErrConflict
}

// copyParked emits a session from the cold store. Its objects never change, and stay for
// a day after a wake, so only a delete can interrupt this.
func (d *sessionDump) copyParked(ctx context.Context) error {
	if d.store.parking == nil {
		return errNeedsWake
	}
	from, revision := parseStub(d.stub), int32(0)
	if from.parcels < 1 {
		return fmt.Errorf("%w: it does not say where it is parked", store.ErrDamaged)
	}
	for n := range from.parcels {
		parcel, err := d.store.parking.fetch(ctx, from.parcel(n))
		if err != nil {
			return d.explainFetch(ctx, err)
		}
		for _, field := range parcel.GetFields() {
			if name, ok := strings.CutPrefix(string(field.GetName()), fieldPrefix); ok {
				d.state.Fields[name], d.state.ColdFields = field.GetValue(), append(d.state.ColdFields, name)
			}
		}
		var chunk store.LogChunk
		if chunk, revision, err = chunkOf(parcel, revision); err != nil {
			return err
		}
		if err := d.emit(chunk); err != nil {
			return err
		}
	}
	return nil
}

// explainFetch tells a session that was deleted meanwhile from a fault of the cold store.
func (d *sessionDump) explainFetch(ctx context.Context, cause error) error {
	switch stub, err := d.store.stubOf(ctx, d.key); {
	case err != nil:
		return err
	case stub != d.stub:
		return store.ErrConflict
	case errors.Is(cause, store.ErrDamaged):
		return cause
	default:
		return fmt.Errorf("%w: %w", store.ErrParked, cause)
	}
}

// chunkOf converts a parcel whose log follows the given revision, and returns its last revision.
func chunkOf(parcel *storagev1.Parcel, revision int32) (chunk store.LogChunk, last int32, err error) {
	for _, item := range parcel.GetBlocks() {
		b := store.Block{Last: int32(numberOf(string(item.GetName()))), Data: item.GetValue()}
		chunk.Blocks, revision = append(chunk.Blocks, block.Verified(b, revision+1)), b.Last
	}
	for _, item := range parcel.GetEntries() {
		token, err := parseToken(item.GetName())
		if err != nil {
			return chunk, 0, err
		}
		revision++
		chunk.Entries = append(chunk.Entries, store.Entry{Revision: revision, Token: token, Data: item.GetValue()})
	}
	for _, item := range parcel.GetReceipts() {
		chunk.Receipts = append(chunk.Receipts, store.Receipt{RequestID: string(item.GetName()), Revision: int32(numberOf(string(item.GetValue())))})
	}
	return chunk, revision, nil
}
