package store

import (
	"context"
	"iter"
	"strings"
	"time"
)

// NoteLifetime is how long an [Outbox] keeps [Progress.Note].
const NoteLifetime = 10 * time.Minute

// A DeliveryKey names the ordered deliveries from one session id to one webhook. A deleted
// session and a new one with the same id share a key, so their events stay in order.
type DeliveryKey struct {
	Key
	Webhook string
}

// An Outbox records how far each webhook has been sent each session's events. The events are
// the session's log, and a [Tombstone] for its deletion. A full store accepts its writes.
type Outbox interface {
	// ClaimDelivery takes the key's lease for a term, and fails with ErrConflict while another
	// holder has it. holder is unique to the claim, and has no space. If a failover loses the
	// head that it returns, it loses the lease too.
	ClaimDelivery(ctx context.Context, delivery DeliveryKey, holder string, term time.Duration) (Claim, error)

	// RenewDelivery extends the lease. It fails with ErrConflict if holder has lost it.
	RenewDelivery(ctx context.Context, delivery DeliveryKey, holder string, term time.Duration) error

	// ReleaseDelivery records progress and ends the lease. It does nothing if holder has lost
	// the lease, and stores no cursor if there is no session.
	ReleaseDelivery(ctx context.Context, delivery DeliveryKey, holder string, progress Progress) error

	// ReadCursors returns a session's head and cursors, without waking it.
	ReadCursors(ctx context.Context, key Key) (head []byte, cursors Cursors, err error)

	// Tombstones returns a key's tombstones, oldest first. Each is for a session that is gone.
	Tombstones(ctx context.Context, delivery DeliveryKey) ([]Tombstone, error)

	// DeleteTombstone removes a tombstone.
	DeleteTombstone(ctx context.Context, delivery DeliveryKey, id string) error

	// DeleteTombstones removes all of a webhook's tombstones.
	DeleteTombstones(ctx context.Context, tenant, webhook string) error

	// KeysWithTombstones returns up to limit keys that may have tombstones, in order of tenant,
	// webhook and session, after the given key. It returns none only at the end.
	KeysWithTombstones(ctx context.Context, after DeliveryKey, limit int) ([]DeliveryKey, error)
}

// LastSession sorts after every session's id. With it, [Outbox.KeysWithTombstones] skips a webhook.
const LastSession = "~"

// A Claim is what was stored for a [DeliveryKey] when its lease was taken.
type Claim struct {
	// Head is nil if there is no session, or it is too damaged to have one.
	Head    []byte
	Cursors Cursors
	// Note is the last holder's [Progress.Note], unless a restart or an expired lease has lost it.
	Note string
}

// Progress is what a holder stores as it releases its lease.
type Progress struct {
	// Cursor, unless empty, replaces the webhook's. It has no space.
	Cursor string
	// Forget names webhooks whose cursors are deleted when Cursor is stored.
	Forget []string
	// Note is opaque state for the next holder, such as when to retry.
	Note string
}

// A Tombstone records that a session was deleted, until a webhook has been told.
type Tombstone struct {
	// ID tells apart the sessions that have had the same session id.
	ID   string
	Time time.Time
}

// Cursors are a session's cursors, each "webhook=cursor", with spaces between. They are
// kept beside its head, so they are deleted, restored and rolled back with its log.
type Cursors string

// All yields each webhook's id and cursor.
func (c Cursors) All() iter.Seq2[string, string] {
	return func(yield func(string, string) bool) {
		for pair := range strings.FieldsSeq(string(c)) {
			if webhook, cursor, _ := strings.Cut(pair, "="); !yield(webhook, cursor) {
				return
			}
		}
	}
}

// Of returns a webhook's cursor, or the empty string.
func (c Cursors) Of(webhook string) string {
	for id, cursor := range c.All() {
		if id == webhook {
			return cursor
		}
	}
	return ""
}
