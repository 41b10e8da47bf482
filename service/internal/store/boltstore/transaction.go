package boltstore

import (
	"context"
	"errors"
	"fmt"
	"runtime/debug"
	"time"

	bolt "go.etcd.io/bbolt"
	bolterrors "go.etcd.io/bbolt/errors"

	"github.com/boonbane/boonbane/service/internal/store"
)

const (
	// writeTimeout bounds a caller's wait on a stalled disk.
	writeTimeout = 4 * time.Second
	maxBatch     = 256
)

// errAllRefused rolls back a batch that wrote nothing, which avoids an fsync.
var errAllRefused = errors.New("every write of the batch was refused")

// A job is one caller's part of a transaction.
type job struct {
	ctx context.Context
	// apply may run more than once. A refusal (see isRefusal) does not roll the batch back,
	// so apply must return one only before its first write.
	apply func(*bolt.Tx) error
	// notifies is the session whose subscribers are notified after the commit, or the zero Key.
	notifies store.Key
	done     chan error
}

// view runs read in a read-only transaction.
func (s *Store) view(ctx context.Context, read func(*bolt.Tx) error) error {
	if err := ctx.Err(); err != nil {
		return classify(err)
	}
	return classify(recovering(s.db.View, read))
}

// viewSession runs read on a session, in a read-only transaction.
func (s *Store) viewSession(ctx context.Context, key store.Key, read func(session) error) error {
	return s.view(ctx, func(tx *bolt.Tx) error {
		found, err := find(tx, nameOf(key))
		if err != nil {
			return err
		}
		return read(found)
	})
}

// commit runs apply in a write transaction, and then updates the trailer.
func (s *Store) commit(apply func(*bolt.Tx) error) error {
	if err := recovering(s.db.Update, apply); err != nil {
		return err
	}
	// The commit is durable, so a failure here must not be reported as its failure.
	_ = recovering(s.db.View, func(tx *bolt.Tx) error { return writeTrailer(s.file, tx) })
	return nil
}

// update runs apply in the next batch, and returns when that is on disk.
func (s *Store) update(ctx context.Context, notifies store.Key, apply func(*bolt.Tx) error) error {
	ctx, cancel := context.WithTimeout(ctx, writeTimeout)
	defer cancel()

	j := &job{ctx: ctx, apply: apply, notifies: notifies, done: make(chan error, 1)}
	select {
	case s.jobs <- j:
	case <-s.closing.Done():
		return classify(bolterrors.ErrDatabaseNotOpen)
	case <-ctx.Done():
		return classify(ctx.Err())
	}
	select {
	case err := <-j.done:
		return classify(err)
	case <-ctx.Done():
		return classify(ctx.Err())
	}
}

// writeBatches does group commit: the jobs that arrived during one commit share the next,
// and its fsync. A job that arrives alone is committed at once.
func (s *Store) writeBatches() {
	defer close(s.stopped)
	for {
		select {
		case first := <-s.jobs:
			s.write(s.gather(first))
		case <-s.closing.Done():
			return
		}
	}
}

func (s *Store) gather(first *job) []*job {
	batch := []*job{first}
	for len(batch) < maxBatch {
		select {
		case next := <-s.jobs:
			batch = append(batch, next)
		default:
			return batch
		}
	}
	return batch
}

// write commits a batch and sends each job its result. If the transaction fails, each job is
// retried in a transaction of its own, so that one bad job does not fail the others.
func (s *Store) write(batch []*job) {
	outcomes := make([]error, len(batch))
	err := s.commit(func(tx *bolt.Tx) error {
		result := errAllRefused
		for i, j := range batch {
			if outcomes[i] = j.ctx.Err(); outcomes[i] != nil {
				continue
			}
			if outcomes[i] = j.apply(tx); outcomes[i] == nil {
				result = nil
			} else if !isRefusal(outcomes[i]) {
				return outcomes[i]
			}
		}
		return result
	})

	switch {
	case err == nil || errors.Is(err, errAllRefused):
		for i, j := range batch {
			if outcomes[i] == nil {
				s.subscribers.Notify(j.notifies, false)
			}
			j.done <- outcomes[i]
		}
	case len(batch) == 1:
		batch[0].done <- err
	default:
		for i := range batch {
			s.write(batch[i : i+1])
		}
	}
}

// recovering runs a transaction, and turns a panic into ErrDamaged. bbolt panics on a corrupt
// page or a read beyond the end of the file, and that must not end the process.
func recovering(transact func(func(*bolt.Tx) error) error, body func(*bolt.Tx) error) (err error) {
	defer debug.SetPanicOnFault(debug.SetPanicOnFault(true))
	defer func() {
		if cause := recover(); cause != nil {
			err = fmt.Errorf("%w: %v", store.ErrDamaged, cause)
		}
	}()
	return transact(body)
}

// isRefusal reports whether err is about one session, and not a failure of the file.
func isRefusal(err error) bool {
	return errors.Is(err, store.ErrNotFound) || errors.Is(err, store.ErrConflict) ||
		errors.Is(err, store.ErrRepeat) || errors.Is(err, store.ErrDamaged)
}

func classify(err error) error {
	if err == nil || isRefusal(err) {
		return err
	}
	return fmt.Errorf("%w: %w", store.ErrUnavailable, err)
}
