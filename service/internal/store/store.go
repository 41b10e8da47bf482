// Package store defines what the service needs of a database, as small interfaces that each
// consumer picks from. A store keeps bytes and knows nothing of the game. storetest checks
// that every implementation keeps these contracts.
//
// All methods are safe for concurrent use. Every call reflects every write that returned
// before it began. Unless its comment says otherwise, a call fails with ErrUnavailable when
// its context ends or within 5 seconds.
package store

import (
	"context"
	"errors"
	"time"
)

// Errors that callers branch on. A store wraps them with the cause.
var (
	// ErrNotFound means that there is no such session.
	ErrNotFound = errors.New("no such session")
	// ErrConflict means that the session's head was not the expected one, and
	// that nothing was written.
	ErrConflict = errors.New("the session has changed")
	// ErrRepeat means that the request id already has a receipt, and that nothing
	// was written.
	ErrRepeat = errors.New("the request was already applied")
	// ErrDamaged means that what is stored under a key is not a session that
	// this release can read. Nothing was written.
	ErrDamaged = errors.New("the stored session is damaged")
	// ErrUnavailable means that the store is unreachable or full. A write may
	// have been applied, or may be later, but never in part.
	ErrUnavailable = errors.New("the store is unavailable")
)

// A Key names a session. Both parts match [A-Za-z0-9_-]{1,64}.
type Key struct {
	Tenant, Session string
}

// A Record is a session's current state.
type Record struct {
	// Head is the session's version: opaque, and unique to the write that made it.
	Head []byte
	// Fields are the named parts of the state.
	Fields map[string][]byte
	// Parked means that it has only the fields that parking leaves behind.
	Parked bool
}

// An Entry is one item of a session's log. Revisions run from 1 with no gaps.
type Entry struct {
	Revision int32
	// Token is a random number that identifies the write that made the entry. It is not a credential.
	Token uint64
	// RequestID, unless empty, gets a receipt that lasts as long as the log.
	RequestID string
	Data      []byte
}

// A Write is one atomic change of a session.
type Write struct {
	// Expect is the head that the session must have, or nil to create it.
	Expect []byte
	// Head replaces it.
	Head []byte
	// Put sets fields, and Remove deletes them.
	Put    map[string][]byte
	Remove []string
	// Entry, unless nil, is appended to the log.
	Entry *Entry
	// Urgent asks a full store to accept the write if it can. It is for a write that removes something,
	// or that adds a small entry. A full store does not accept two urgent entries in a row.
	Urgent bool
	// KeepParked applies the write to a parked session without waking it. The write must
	// have no Entry, and touch only fields that parking leaves behind.
	KeepParked bool
}

// A Status is a session's head and one receipt, read at the same instant.
type Status struct {
	Head []byte
	// Receipt is the revision logged for the request id asked about, or 0.
	Receipt int32
	Parked  bool
}

// A Listing is a session in a tenant's list. Head and Field are nil if the
// session is too damaged to have them.
type Listing struct {
	Session     string
	Head, Field []byte
	// Sealed is the last revision that is sealed, or 0.
	Sealed int32
	Parked bool
	// Woken is when it was last woken, if ever.
	Woken   time.Time
	Cursors Cursors
}

// A Deletion holds the options of [Sessions.Delete].
type Deletion struct {
	// Expect, unless nil, is the head that the session must have.
	Expect []byte
	// Webhooks names those that get a [Tombstone].
	Webhooks []string
}

// A SessionReader reads sessions. A call that needs what a [Parker] has moved wakes the session first.
type SessionReader interface {
	// Load returns a session's head and fields as they were at one instant.
	Load(ctx context.Context, key Key) (Record, error)

	// Peek is Load, but does not wake a parked session.
	Peek(ctx context.Context, key Key) (Record, error)

	// Check returns a session's head, and the receipt for requestID if that is
	// not empty. With none, it does not wake a parked session.
	Check(ctx context.Context, key Key, requestID string) (Status, error)

	// ReadLog returns the data of consecutive entries, starting at revision from.
	// It stops after maxEntries, or after the entry that brings their size to
	// maxBytes. Past the end of the log, or with no session, it returns none.
	ReadLog(ctx context.Context, key Key, from int32, maxEntries, maxBytes int) ([][]byte, error)
}

// Sessions reads and writes sessions.
type Sessions interface {
	SessionReader

	// Commit applies all of a write or none of it, and then notifies the session's
	// subscribers on every replica. A write that has already been applied succeeds
	// again and changes nothing. Otherwise it fails with ErrRepeat if the entry's
	// request id has a receipt, or with ErrConflict if the head is not the expected
	// one (an absent session has none). After either, the write is never applied.
	// A caller that reloads and tries again after a conflict is not starved.
	Commit(ctx context.Context, key Key, write Write) error

	// Delete erases a session's state, log and receipts, damaged or not, and notifies its
	// subscribers. It fails with ErrNotFound, or with ErrConflict if the head is not the
	// expected one. The tombstones become visible at the instant that the session is gone.
	Delete(ctx context.Context, key Key, deletion Deletion) error

	// Stage begins a session that is too large for one write.
	Stage(key Key) Staging
}

// A Notifier tells of changes to sessions.
type Notifier interface {
	// Subscribe calls notify soon after each commit to the session, and after its
	// deletion, until cancel is called. Calls may be lost, merged or spurious.
	// own is true only for a commit that was made through this store, and may be false
	// even then. Subscribe never waits for the network, and notify must not block.
	Subscribe(key Key, notify func(own bool)) (cancel func())
}

// A Lister enumerates sessions.
type Lister interface {
	// TenantsWithSessions returns every tenant that has a session, and perhaps some that
	// have none. It has no 5-second limit. With an error it returns those that it found.
	TenantsWithSessions(ctx context.Context) ([]string, error)

	// List looks at up to limit of a tenant's sessions, in order of id after the
	// given one, and returns each with the named field. It may return fewer;
	// next continues the list, and is empty only at its end.
	List(ctx context.Context, tenant, after string, limit int, field string) (page []Listing, next string, err error)
}

// A Store is everything that a database implements. Only the code that wires a server
// together, and tests, should need it.
type Store interface {
	Sessions
	Notifier
	Lister
	Sealer
	Leaser
	Outbox
	UserIndex
	Tenants
	Dumper
	Gauge

	// Ping reports whether the store can be used.
	Ping(ctx context.Context) error

	// String says where the store is, with no password.
	String() string

	// Close releases the store's connections or file.
	Close() error
}

// A Gauge reports how full a store is.
type Gauge interface {
	// Usage returns the bytes in use and the most that would fit, as measured within about the
	// last second. The limit is 0 if it is not known. It is cheap enough to call for each write.
	Usage() (used, limit int64)
}

// A Staging is a session that is not visible yet. If it is abandoned, even by a crash,
// its data is removed later.
type Staging interface {
	// Append adds entries, with their receipts, to the end of the log.
	Append(ctx context.Context, entries []Entry) error

	// Publish makes the session exist at one instant, with this state and all
	// that was appended. It fails with ErrConflict if the key is taken.
	Publish(ctx context.Context, record Record) error

	// Discard drops what was appended. After Publish it does nothing.
	Discard(ctx context.Context) error
}
