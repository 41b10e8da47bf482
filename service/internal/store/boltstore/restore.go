package boltstore

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"

	bolt "go.etcd.io/bbolt"

	"github.com/boonbane/boonbane/service/internal/store"
	"github.com/boonbane/boonbane/service/internal/store/internal/tombstone"
)

const (
	// restoreBatchBytes is how much a restore writes in one transaction, which bbolt holds in memory.
	restoreBatchBytes = 4 << 20
	// keyOverhead and sessionOverhead estimate what a key and a session's buckets add to that.
	keyOverhead     = 256
	sessionOverhead = 8 << 10
)

// restoringKey is in the meta bucket, in place of formatKey, until a restore finishes.
var restoringKey = []byte("restoring")

// A Restorer is a [store.Restorer] for a file. The file's lock keeps servers out while it runs.
type Restorer struct {
	db      *bolt.DB
	path    string
	created bool

	tx      *bolt.Tx // nil between batches
	pending int      // bytes written in tx
}

var _ store.Restorer = (*Restorer)(nil)

// BeginRestore prepares to restore into path. The file must be absent, have no sessions or
// tenants, or hold an unfinished restore, which is dropped.
func BeginRestore(path string) (*Restorer, error) {
	_, err := os.Stat(path)
	r := &Restorer{path: path, created: errors.Is(err, fs.ErrNotExist)}
	if r.db, _, err = openFile(path); err != nil {
		return nil, err
	}
	err = recovering(r.db.Update, func(tx *bolt.Tx) error {
		if err := checkEmpty(tx); err != nil {
			return err
		}
		for name, _ := tx.Cursor().First(); name != nil; name, _ = tx.Cursor().First() {
			if err := tx.DeleteBucket(name); err != nil {
				return err
			}
		}
		if err := createBuckets(tx, metaBucket, sessionsBucket, stagedBucket); err != nil {
			return err
		}
		return tx.Bucket(metaBucket).Put(restoringKey, []byte{1})
	})
	if err != nil {
		return nil, errors.Join(fmt.Errorf("%s: %w", path, err), r.db.Close())
	}
	return r, nil
}

func checkEmpty(tx *bolt.Tx) error {
	if isBlank(tx) {
		return nil
	}
	if err := checkFormat(tx); errors.Is(err, store.ErrUnfinishedRestore) {
		return nil
	} else if err != nil {
		return err
	}
	if first, _ := tx.Bucket(sessionsBucket).Cursor().First(); first != nil || tx.Bucket(tenantsBucket) != nil {
		return store.ErrNotEmpty
	}
	return nil
}

// write runs apply in the current batch, and commits the batch once it is large.
func (r *Restorer) write(ctx context.Context, size int, apply func(*bolt.Tx) error) (err error) {
	if err := ctx.Err(); err != nil {
		return err
	}
	if r.tx == nil {
		if r.tx, err = r.db.Begin(true); err != nil {
			return err
		}
		unmapPages(r.tx)
	}
	if err := apply(r.tx); err != nil {
		return err
	}
	if r.pending += size + keyOverhead; r.pending < restoreBatchBytes {
		return nil
	}
	tx := r.tx
	r.tx, r.pending = nil, 0
	return tx.Commit()
}

// PutTenant implements [store.Restorer].
func (r *Restorer) PutTenant(ctx context.Context, tenant string, record []byte) error {
	return r.write(ctx, len(record), func(tx *bolt.Tx) error { return putTenant(tx, tenant, record) })
}

// AppendLog implements [store.Restorer].
func (r *Restorer) AppendLog(ctx context.Context, key store.Key, chunk store.LogChunk) error {
	size := keyOverhead * (len(chunk.Entries) + len(chunk.Receipts))
	for _, b := range chunk.Blocks {
		size += len(b.Data)
	}
	for _, entry := range chunk.Entries {
		size += len(entry.Data)
	}
	return r.write(ctx, size, func(tx *bolt.Tx) error {
		s, err := unfinishedSession(tx, key)
		if err != nil {
			return err
		}
		for _, b := range chunk.Blocks {
			err = errors.Join(err, s.putBlock(b.Last, b.Data))
		}
		for _, entry := range chunk.Entries {
			err = errors.Join(err, s.append(entry))
		}
		for _, receipt := range chunk.Receipts {
			err = errors.Join(err, s.receipts.Put([]byte(receipt.RequestID), revisionKey(receipt.Revision)))
		}
		return err
	})
}

// unfinishedSession returns the buckets of a session that has no head yet, and creates them if needed.
func unfinishedSession(tx *bolt.Tx, key store.Key) (session, error) {
	if root := tx.Bucket(sessionsBucket).Bucket(nameOf(key)); root != nil {
		return sessionIn(root), nil
	}
	return createSession(tx, key)
}

// DiscardLog implements [store.Restorer].
func (r *Restorer) DiscardLog(ctx context.Context, key store.Key) error {
	return r.write(ctx, 0, func(tx *bolt.Tx) error { return ignoreNotFound(deleteSession(tx, key)) })
}

// PutSession implements [store.Restorer]. The file has no cold store, so nothing is parked.
func (r *Restorer) PutSession(ctx context.Context, key store.Key, state store.SessionState) error {
	size := sessionOverhead
	for _, value := range state.Fields {
		size += keyOverhead + len(value)
	}
	return r.write(ctx, size, func(tx *bolt.Tx) error {
		s, err := unfinishedSession(tx, key)
		if err != nil {
			return err
		}
		return errors.Join(s.setState(state.Head, state.Fields, nil), s.root.Put(cursorsKey, []byte(state.Cursors)))
	})
}

// Head implements [store.Restorer].
func (r *Restorer) Head(ctx context.Context, key store.Key) (head []byte, err error) {
	err = r.write(ctx, 0, func(tx *bolt.Tx) error { // A read transaction would not see the current batch.
		found, err := find(tx, nameOf(key))
		if err == nil {
			head = bytes.Clone(found.head())
		}
		return err
	})
	return head, err
}

// AddLink implements [store.Restorer].
func (r *Restorer) AddLink(ctx context.Context, index store.Index, link store.Link) error {
	return r.write(ctx, 0, func(tx *bolt.Tx) error { return putLink(tx, index, link) })
}

// PutTombstone implements [store.Restorer].
func (r *Restorer) PutTombstone(ctx context.Context, delivery store.DeliveryKey, deletion store.Tombstone) error {
	return r.write(ctx, 0, func(tx *bolt.Tx) error { return putTombstone(tx, tombstone.Name(delivery, deletion)) })
}

// Finish implements [store.Restorer].
func (r *Restorer) Finish(ctx context.Context) error {
	err := r.write(ctx, restoreBatchBytes, func(tx *bolt.Tx) error { // This size forces the commit.
		return errors.Join(tx.Bucket(metaBucket).Delete(restoringKey), putFormat(tx))
	})
	if err != nil {
		return err
	}
	return r.db.Close()
}

// Abort implements [store.Restorer]. It removes a file that the restore created, and empties any other.
func (r *Restorer) Abort(context.Context) error {
	if r.tx != nil {
		_ = r.tx.Rollback() // It fails only if the transaction has ended.
	}
	if err := r.db.Close(); err != nil {
		return err
	}
	if r.created {
		return os.Remove(r.path)
	}
	return os.Truncate(r.path, 0)
}
