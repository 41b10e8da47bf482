package store

import (
	"context"
	"errors"
)

// Errors about restoring a backup.
var (
	// ErrNotEmpty means that the store has a session or a tenant, so a restore cannot begin.
	ErrNotEmpty = errors.New("it already has games or tenants, and a backup is restored only into an empty store")
	// ErrUnfinishedRestore means that the store holds part of a backup, and must not be served.
	ErrUnfinishedRestore = errors.New("a restore into it has not finished: wait for it or, if it was stopped, run `boonbane restore` again")
)

// A Dumper reads whole sessions for a backup.
type Dumper interface {
	// Dump passes a session's log and receipts to emit, in chunks of a few MiB at most, and
	// returns its state. Together they are the session at one instant. Dump blocks no
	// writer, even while emit blocks, and reads a parked session without waking it.
	//
	// It fails with ErrConflict or ErrNotFound if the session was parked, replaced or
	// deleted meanwhile. After any error, the chunks must be discarded.
	Dump(ctx context.Context, key Key, emit func(LogChunk) error) (SessionState, error)
}

// A LogChunk is part of a session's log. Across a session's chunks, the blocks and then the
// entries are in order of revision. Receipts are in any order, and entries have no RequestID.
type LogChunk struct {
	Blocks   []Block
	Entries  []Entry
	Receipts []Receipt
}

// A Block is consecutive log entries that a [Sealer] has compressed. Every store uses the
// same encoding.
type Block struct {
	// Last is the revision of its last entry.
	Last int32
	Data []byte
	// Damaged is set by a [Dumper] if Data does not decode to the expected entries.
	Damaged bool
}

// A Receipt is the revision that a request id was logged at.
type Receipt struct {
	RequestID string
	Revision  int32
}

// A SessionState is all that a store keeps of a session besides its log and receipts.
type SessionState struct {
	Head    []byte
	Fields  map[string][]byte
	Cursors Cursors
	// ColdFields names those of Fields that were read from the cold store. It is empty
	// unless the session was parked.
	ColdFields []string
}

// A Restorer fills a store that was empty. It has the store to itself: no server will use
// the store until Finish succeeds, even if this process dies. It is not safe for concurrent
// use, and must be ended by a successful Finish or by Abort.
type Restorer interface {
	// PutTenant stores a tenant's record.
	PutTenant(ctx context.Context, tenant string, record []byte) error

	// AppendLog adds a chunk to the log of a session that has no state yet.
	AppendLog(ctx context.Context, key Key, chunk LogChunk) error

	// DiscardLog removes what AppendLog has added for a session that has no state yet.
	DiscardLog(ctx context.Context, key Key) error

	// PutSession completes a session. If the store has a cold store, a session that has
	// ColdFields is parked there.
	PutSession(ctx context.Context, key Key, state SessionState) error

	// Head returns the head that PutSession was given, or fails with ErrNotFound.
	Head(ctx context.Context, key Key) ([]byte, error)

	// AddLink puts a link in a person's index.
	AddLink(ctx context.Context, index Index, link Link) error

	// PutTombstone stores a tombstone that a webhook has yet to be sent.
	PutTombstone(ctx context.Context, delivery DeliveryKey, tombstone Tombstone) error

	// Finish makes all that was written durable, and opens the store to servers.
	Finish(ctx context.Context) error

	// Abort removes all that was written.
	Abort(ctx context.Context) error
}
