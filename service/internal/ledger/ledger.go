// Package ledger is the commit log. It applies each command to a stored session exactly
// once, appends it to the session's log, and reads sessions and logs back.
//
// Everything that it returns is shared with its cache and must not be modified.
package ledger

import (
	"context"
	"errors"

	"github.com/maypok86/otter/v2"
	"go.opentelemetry.io/otel/metric"

	"github.com/boonbane/boonbane/service/internal/store"
)

// cacheBytes bounds the encoded size of the cached sessions. Decoded, they take
// about seven times as much.
const cacheBytes = 24 << 20

// A Store is where a ledger keeps its sessions.
type Store interface {
	store.Sessions
	store.Lister
}

// Config is what a Ledger needs.
type Config struct {
	Store Store
	// Reader makes the large reads of Store.
	Reader Reader
	// MaxLogBytes returns the size past which a session's log may not grow.
	MaxLogBytes func(tenant string) int64
	Meter       metric.Meter
}

// A Reader wraps a store's two large reads, to bound the memory and CPU that a call spends on
// them. It runs decode on what it has read. budget.Reader is the implementation.
type Reader interface {
	Load(ctx context.Context, key store.Key, decode func(store.Record) error) error
	ReadLog(ctx context.Context, key store.Key, from int32, maxEntries, maxBytes int, decode func([][]byte) error) error
	// Mark returns a function to call when what ctx has read since is no longer in use.
	Mark(ctx context.Context) (release func())
	// Shared returns a context for reads that serve every caller, and not only ctx's.
	Shared(ctx context.Context) (_ context.Context, release func())
}

// A Ledger is safe for concurrent use, and any number may share one store.
type Ledger struct {
	Log *Log

	store       Store
	reader      Reader
	maxLogBytes func(tenant string) int64
	// A cached session may be stale, so a decision made on it counts only once the
	// store has confirmed its head.
	cache      *otter.Cache[store.Key, *Snapshot]
	loads      singleflight[store.Key, *Snapshot]
	listeners  []func(Written)
	deleteHook DeleteHook
	indexHook  IndexHook
	queues     queues

	conflicts, cacheHits, cacheMisses metric.Int64Counter
}

// New returns a ledger with an empty cache.
func New(config Config) (*Ledger, error) {
	l := &Ledger{Log: newLog(config.Store, config.Reader), store: config.Store, reader: config.Reader, maxLogBytes: config.MaxLogBytes, deleteHook: noDeleteHook{}, indexHook: noIndexHook}
	var errs [4]error
	l.cache, errs[0] = otter.New(&otter.Options[store.Key, *Snapshot]{
		MaximumWeight: cacheBytes,
		Weigher:       func(_ store.Key, s *Snapshot) uint32 { return s.weight() },
	})
	l.conflicts, errs[1] = config.Meter.Int64Counter("boonbane.conflicts",
		metric.WithDescription("Writes that met another replica's, and were made again."))
	l.cacheHits, errs[2] = config.Meter.Int64Counter("boonbane.cache.hits",
		metric.WithDescription("Sessions found current in this replica's cache."))
	l.cacheMisses, errs[3] = config.Meter.Int64Counter("boonbane.cache.misses",
		metric.WithDescription("Sessions loaded from the store."))
	return l, errors.Join(errs[:]...)
}

// Read returns a session as it was at some instant during the call.
func (l *Ledger) Read(ctx context.Context, key store.Key) (*Snapshot, error) {
	if cached, ok := l.cache.GetIfPresent(key); ok {
		if current, err := l.Log.isCurrent(ctx, cached); err != nil {
			return nil, err
		} else if current {
			l.cacheHits.Add(ctx, 1)
			return cached, nil
		}
	}
	return l.load(ctx, key)
}
