package ledger

import (
	"context"
	"errors"
	"time"

	"google.golang.org/protobuf/types/known/timestamppb"

	storagev1 "github.com/boonbane/boonbane/internal/gen/boonbane/storage/v1"
	"github.com/boonbane/boonbane/service/internal/store"
)

// AbandonGrace is how long a person's session is kept after a key has removed or expired its
// last seat, since the key may be replacing that seat.
const AbandonGrace = time.Hour

// abandonTime returns when the last seat of a session that a person created expires. It returns nil if
// some seat has no expiry, or if a key created the session.
func (s *Snapshot) abandonTime() *timestamppb.Timestamp {
	if !s.CreatedByPerson() {
		return nil
	}
	last := &timestamppb.Timestamp{}
	for _, seat := range s.Seats {
		if expiry := seat.GetExpireTime(); expiry == nil {
			return nil
		} else if expiry.AsTime().After(last.AsTime()) {
			last = expiry
		}
	}
	return last
}

// IsAbandoned reports whether a head says that its session is due to be deleted: a person created
// it, and no seat can reach it any more.
func IsAbandoned(head *storagev1.Head) bool { return hasPassed(head.GetAbandonTime()) }

func hasPassed(t *timestamppb.Timestamp) bool { return t != nil && !time.Now().Before(t.AsTime()) }

// DeleteIfAbandoned deletes a session if its head says that it is abandoned and all of its seats have
// expired. Both are checked, since an earlier release changes seats without updating the head.
func (l *Ledger) DeleteIfAbandoned(ctx context.Context, key store.Key) error {
	err := l.DeleteIf(ctx, key, func(now *Snapshot) error {
		if !IsAbandoned(now.head) || !hasPassed(now.abandonTime()) {
			return errUnchanged
		}
		return nil
	})
	if errors.Is(err, errUnchanged) || errors.Is(err, store.ErrNotFound) {
		return nil
	}
	return err
}
