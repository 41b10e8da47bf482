package budget

import (
	"context"
	"time"

	"github.com/boonbane/boonbane/service/internal/store"
)

const (
	// PageGrowth is about how much larger a page of the log is in memory than in the store.
	PageGrowth = 3
	// PageWait is how long a read of the log waits for that much memory.
	PageWait = 3 * time.Second
)

// A Reader wraps a store. It charges the memory of each read, and the CPU that decodes it, to
// the reservation in the read's context. It implements ledger.Reader.
type Reader struct {
	Store interface {
		Load(ctx context.Context, key store.Key) (store.Record, error)
		ReadLog(ctx context.Context, key store.Key, from int32, maxEntries, maxBytes int) ([][]byte, error)
	}
	// ExtraHeap, unless nil, returns what a decoded page of the log takes beyond PageGrowth.
	ExtraHeap func(page [][]byte) int
}

// Load reads a session's record and passes it to decode.
func (r Reader) Load(ctx context.Context, key store.Key, decode func(store.Record) error) error {
	record, err := r.Store.Load(ctx, key)
	if err != nil {
		return err
	}
	size, reservation := 0, From(ctx)
	for _, field := range record.Fields {
		size += len(field)
	}
	if err := reservation.Take(size); err != nil {
		return err
	}
	return reservation.Work(ctx, size, func() error { return decode(record) })
}

// ReadLog reads a page of a session's log and passes it to decode.
func (r Reader) ReadLog(ctx context.Context, key store.Key, from int32, maxEntries, maxBytes int, decode func([][]byte) error) error {
	read := func() (page [][]byte, size int, err error) {
		page, err = r.Store.ReadLog(ctx, key, from, maxEntries, maxBytes)
		for _, entry := range page {
			size += len(entry)
		}
		return page, size, err
	}
	reservation := From(ctx)
	page, size, err := read()
	heap := PageGrowth * size
	if size > Ordinary && reservation != nil && r.ExtraHeap != nil {
		heap += r.ExtraHeap(page)
	}
	if err == nil && size > Ordinary && reservation.Take(heap) != nil {
		// Wait without the page, which no reservation covers yet, and then read it again.
		if err := reservation.Await(ctx, heap, PageWait); err != nil {
			return err
		}
		page, size, err = read()
	}
	if err != nil {
		return err
	}
	return reservation.Work(ctx, size, func() error { return decode(page) })
}

// Mark returns a function that releases what the context's reads have reserved since.
func (Reader) Mark(ctx context.Context) (release func()) { return From(ctx).Mark() }

// Shared returns a context for reads that serve every caller, such as filling a cache. They use
// the caller's share of memory until release is called, but do not count against its rate.
func (Reader) Shared(ctx context.Context) (_ context.Context, release func()) {
	fork := From(ctx).Fork()
	return NewContext(ctx, fork), fork.Release
}

// Reserve waits up to maxWait for n bytes of the share of the context's caller. They stay
// reserved until release is called, even after that caller's own call has ended.
func Reserve(ctx context.Context, n int, maxWait time.Duration) (release func(), err error) {
	fork := From(ctx).Fork()
	return fork.Release, fork.Await(ctx, n, maxWait)
}
