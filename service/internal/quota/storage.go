package quota

import (
	"context"
	"sync"
	"time"

	"github.com/boonbane/boonbane/internal/fact"
	"github.com/boonbane/boonbane/service/internal/fault"
	"github.com/boonbane/boonbane/service/internal/ledger"
	"github.com/boonbane/boonbane/service/internal/store"
)

const (
	// A tenant with guests stops growing at guestPercent of the store's space. Between two
	// readings of the gauge, each replica may take it slackPercent further.
	guestPercent, slackPercent = 80, 1
	// overhead is about how many bytes the store uses for each byte written.
	overhead = 2
	// readingLifetime is the most that a gauge's reading can be out of date. So a value that has not
	// changed for that long is treated as a new reading.
	readingLifetime = time.Second
	recheckInterval = 20 * time.Millisecond
)

// Storage keeps the last fifth of a store's space from tenants with guests, so that anonymous
// callers cannot fill the store for everyone. It is safe for concurrent use.
type Storage struct {
	gauge     store.Gauge
	hasGuests func(tenant string) bool

	mu sync.Mutex
	// used is the latest reading, first seen at seenAt. It does not include pending, which
	// estimates the space that has been admitted since.
	used, pending int64
	seenAt        time.Time
}

// NewStorage returns a Storage that limits the tenants for which hasGuests is true.
func NewStorage(gauge store.Gauge, hasGuests func(tenant string) bool) *Storage {
	return &Storage{gauge: gauge, hasGuests: hasGuests}
}

// Admit returns nil if a tenant may add some bytes to the store. If the writes since the gauge's
// last reading may have reached the limit, it waits for the next reading.
func (q *Storage) Admit(ctx context.Context, tenant string, bytes int) error {
	if !q.hasGuests(tenant) {
		return nil
	}
	for {
		used, limit := q.gauge.Usage()
		room, slack := limit/100*guestPercent-used, limit/100*slackPercent
		switch {
		case limit == 0:
			return nil
		case room <= 0 || int64(bytes) > room+slack:
			return fault.Refuse(fault.QuotaExceeded, "The server is too full for games here to grow. Try again later, or tell whoever runs it.%s",
				fact.Worded("quota", "storage", ""))
		case q.take(used, room+slack, overhead*int64(bytes)):
			return nil
		}
		select {
		case <-time.After(recheckInterval):
		case <-ctx.Done():
			return ctx.Err()
		}
	}
}

// take adds size to pending, unless that has already reached room.
func (q *Storage) take(used, room, size int64) bool {
	q.mu.Lock()
	defer q.mu.Unlock()
	if used != q.used || time.Since(q.seenAt) > readingLifetime {
		q.used, q.pending, q.seenAt = used, 0, time.Now()
	}
	if q.pending >= room {
		return false
	}
	q.pending += size
	return true
}

// Guard returns a store whose commits and imports must pass Admit. An urgent write that adds
// no log entry is exempt, since it removes something or takes a right away.
func (q *Storage) Guard(sessions ledger.Store) ledger.Store {
	return guardedStore{sessions, q}
}

type guardedStore struct {
	ledger.Store
	storage *Storage
}

func (s guardedStore) Commit(ctx context.Context, key store.Key, write store.Write) error {
	if write.Urgent && write.Entry == nil {
		return s.Store.Commit(ctx, key, write)
	}
	size := len(write.Head) + sizeOfFields(write.Put)
	if write.Entry != nil {
		size += len(write.Entry.Data)
	}
	refusal := s.storage.Admit(ctx, key.Tenant, size)
	if refusal == nil {
		return s.Store.Commit(ctx, key, write)
	}
	// A request that was already applied still gets its first answer.
	if write.Entry != nil && write.Entry.RequestID != "" {
		if status, err := s.Check(ctx, key, write.Entry.RequestID); err == nil && status.Receipt != 0 {
			return store.ErrRepeat
		}
	}
	return refusal
}

func (s guardedStore) Stage(key store.Key) store.Staging {
	return guardedStaging{s.Store.Stage(key), s.storage, key.Tenant}
}

type guardedStaging struct {
	store.Staging
	storage *Storage
	tenant  string
}

func (s guardedStaging) Append(ctx context.Context, entries []store.Entry) error {
	size := 0
	for _, entry := range entries {
		size += len(entry.Data)
	}
	if err := s.storage.Admit(ctx, s.tenant, size); err != nil {
		return err
	}
	return s.Staging.Append(ctx, entries)
}

func (s guardedStaging) Publish(ctx context.Context, record store.Record) error {
	if err := s.storage.Admit(ctx, s.tenant, sizeOfFields(record.Fields)); err != nil {
		return err
	}
	return s.Staging.Publish(ctx, record)
}

func sizeOfFields(fields map[string][]byte) (size int) {
	for _, value := range fields {
		size += len(value)
	}
	return size
}
