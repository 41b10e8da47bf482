package ledger

import (
	"context"
	"fmt"
	"strings"

	storagev1 "github.com/boonbane/boonbane/internal/gen/boonbane/storage/v1"
	"github.com/boonbane/boonbane/service/internal/store"
	"github.com/boonbane/boonbane/service/internal/store/codec"
)

// Peek is Read, but does not wake a parked session. The snapshot of one has its seats and
// its cursor, and no State.
func (l *Ledger) Peek(ctx context.Context, key store.Key) (*Snapshot, error) {
	return l.PeekSince(ctx, key, nil)
}

// IsWhole reports whether a snapshot has its State, which one from Peek or ReadSeats can lack.
func (s *Snapshot) IsWhole() bool { return s.State != nil }

// PeekSince is Peek, but returns last itself, which may be nil, if nothing has been written since.
func (l *Ledger) PeekSince(ctx context.Context, key store.Key, last *Snapshot) (*Snapshot, error) {
	status, err := l.store.Check(ctx, key, "")
	if err != nil {
		return nil, fmt.Errorf("check the head: %w", err)
	}
	if last.hasHead(status.Head) {
		return last, nil
	}
	if status.Parked {
		l.cache.Invalidate(key)
		return l.ReadSeats(ctx, key)
	}
	if cached, _ := l.cache.GetIfPresent(key); cached.hasHead(status.Head) {
		l.cacheHits.Add(ctx, 1)
		return cached, nil
	}
	return l.load(ctx, key)
}

// SameWrite reports whether two snapshots, either of which may be nil, come from the same write.
func (s *Snapshot) SameWrite(other *Snapshot) bool {
	return other != nil && s.hasHead(other.encodedHead)
}

// MovesWhenParked reports whether a stored field goes to the cold store. The seats, the summary
// and any field of a later release stay behind.
func MovesWhenParked(field string) bool {
	return field == settingsField || field == sceneField || field == secretField ||
		strings.HasPrefix(field, characterPrefix) || strings.HasPrefix(field, preparedPrefix)
}

func (s *Snapshot) hasHead(encoded []byte) bool {
	return s != nil && string(s.encodedHead) == string(encoded)
}

// ReadSeats returns a session's head, seats and summary. It neither wakes the session nor uses the cache.
func (l *Ledger) ReadSeats(ctx context.Context, key store.Key) (*Snapshot, error) {
	record, err := l.store.Peek(ctx, key)
	if err != nil {
		return nil, fmt.Errorf("load the seats: %w", err)
	}
	return DecodeSeats(key, record)
}

// DecodeSeats returns the snapshot, with no State, of a stored record.
func DecodeSeats(key store.Key, record store.Record) (*Snapshot, error) {
	s := &Snapshot{Seats: map[string]*storagev1.Seat{}, key: key, head: &storagev1.Head{}, encodedHead: record.Head}
	if err := codec.Decode(record.Head, s.head); err != nil {
		return nil, unreadable("head", err)
	}
	if encoded, ok := record.Fields[SummaryField]; ok {
		s.summary = &storagev1.Summary{}
		if err := codec.Decode(encoded, s.summary); err != nil {
			return nil, unreadable("state", err)
		}
	}
	for name, encoded := range record.Fields {
		if id, ok := strings.CutPrefix(name, seatPrefix); ok {
			s.Seats[id] = &storagev1.Seat{}
			if err := codec.Decode(encoded, s.Seats[id]); err != nil {
				return nil, unreadable("state", err)
			}
		}
	}
	return s, nil
}
