// Package ledger keeps sessions in a store. It applies each command exactly once,
// logs it, and lets watchers follow the log.
//
// Everything that it hands out is shared with its cache and must not be modified.
package ledger

import (
	"bytes"
	"context"
	"errors"
	"fmt"

	"github.com/maypok86/otter/v2"
	"go.opentelemetry.io/otel/metric"

	"github.com/boonbane/boonbane/service/internal/store"
)

// cacheBytes bounds the encoded size of the cached sessions. Decoded, they take
// about seven times as much.
const cacheBytes = 24 << 20

// A Ledger is safe for concurrent use, and any number may share one store.
type Ledger struct {
	store       store.Store
	maxLogBytes func(tenant string) int64
	// A cached session may be stale: nothing decided from it counts until the
	// store has confirmed its head.
	cache     *otter.Cache[store.Key, *Snapshot]
	loads     flights[store.Key, *Snapshot]
	stretches *stretches
	dated     *otter.Cache[headID, times]
	listeners []func(Written)
	witness   Witness
	queues    queues
	feeds     feeds

	conflicts, cacheHits, cacheMisses, blocksSealed metric.Int64Counter
	watchers                                        metric.Int64UpDownCounter
}

// New returns a ledger that refuses to grow a session's log past its tenant's limit.
func New(sessions store.Store, maxLogBytes func(tenant string) int64, meter metric.Meter) (*Ledger, error) {
	l := &Ledger{store: sessions, maxLogBytes: maxLogBytes, stretches: newStretches(), witness: noWitness{}}
	var errs [7]error
	l.cache, errs[0] = otter.New(&otter.Options[store.Key, *Snapshot]{
		MaximumWeight: cacheBytes,
		Weigher:       func(_ store.Key, s *Snapshot) uint32 { return s.weight() },
	})
	l.conflicts, errs[1] = meter.Int64Counter("boonbane.conflicts",
		metric.WithDescription("Writes that met another replica's, and were made again."))
	l.cacheHits, errs[2] = meter.Int64Counter("boonbane.cache.hits",
		metric.WithDescription("Sessions found current in this replica's cache."))
	l.cacheMisses, errs[3] = meter.Int64Counter("boonbane.cache.misses",
		metric.WithDescription("Sessions loaded from the store."))
	l.watchers, errs[4] = meter.Int64UpDownCounter("boonbane.watchers",
		metric.WithDescription("Open watch streams."))
	l.dated, errs[5] = otter.New(&otter.Options[headID, times]{MaximumSize: datedHeads})
	l.blocksSealed, errs[6] = meter.Int64Counter("boonbane.blocks.sealed",
		metric.WithDescription("Blocks of log entries that this replica has compressed."))
	return l, errors.Join(errs[:]...)
}

// Read returns a session as it was at some instant during the call.
func (l *Ledger) Read(ctx context.Context, key store.Key) (*Snapshot, error) {
	if cached, ok := l.cache.GetIfPresent(key); ok {
		if current, err := l.isCurrent(ctx, cached); err != nil {
			return nil, err
		} else if current {
			l.cacheHits.Add(ctx, 1)
			return cached, nil
		}
	}
	return l.load(ctx, key)
}

func (l *Ledger) isCurrent(ctx context.Context, snapshot *Snapshot) (bool, error) {
	status, err := l.store.Check(ctx, snapshot.key, "")
	if err != nil {
		return false, fmt.Errorf("check the head: %w", err)
	}
	return bytes.Equal(status.Head, snapshot.encodedHead) && !status.Parked, nil
}
