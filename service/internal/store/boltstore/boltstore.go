// Package boltstore keeps sessions in one bbolt file, for a single server.
//
// The file's buckets are:
//
//	meta                      format: the version of this layout (absent during a restore)
//	sessions/<tenant>:<id>    head, webhook cursors, and hashes of recent writes that logged nothing
//	    fields                name -> value
//	    log                   revision -> token and data
//	    blocks                older entries, compressed
//	    receipts              request id -> revision
//	staged/<random>           the log and receipts of an import in progress
//	links                     people's indexes of their seats and sessions
//	deletions                 deletions that webhooks have yet to be sent
//	tenants, tenantWrites     tenant records, and the ids of those written most recently
package boltstore

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"sync/atomic"
	"time"

	bolt "go.etcd.io/bbolt"
	bolterrors "go.etcd.io/bbolt/errors"

	"github.com/boonbane/boonbane/service/internal/store"
	"github.com/boonbane/boonbane/service/internal/store/internal/subscribers"
)

const (
	format = 1
	// lockTimeout limits the wait for a file that another process has locked.
	lockTimeout = 100 * time.Millisecond
)

var (
	metaBucket     = []byte("meta")
	sessionsBucket = []byte("sessions")
	stagedBucket   = []byte("staged")
	formatKey      = []byte("format")
)

// Store is a [store.Store] in a file.
type Store struct {
	db          *bolt.DB
	file        *os.File // db's own handle, for writing the trailer
	path        string
	subscribers subscribers.Set
	leases      leases
	scans       atomic.Uint64 // counts calls of scanSession

	jobs    chan *job
	closing context.Context
	stop    context.CancelFunc
	stopped chan struct{}
}

var _ store.Store = (*Store)(nil)

// Open opens the file at path. If there is none, it creates the file and its folder,
// readable by their owner only.
func Open(path string) (*Store, error) {
	db, file, err := openFile(path)
	if err != nil {
		return nil, err
	}
	s := &Store{db: db, file: file, path: path, jobs: make(chan *job), stopped: make(chan struct{})}
	if err := s.commit(prepare); err != nil {
		return nil, errors.Join(fmt.Errorf("%s: %w", path, err), db.Close())
	}
	s.closing, s.stop = context.WithCancel(context.Background())
	go s.writeBatches()
	return s, nil
}

// openFile checks the file's structure, and then opens and locks it. Closing db closes file.
func openFile(path string) (db *bolt.DB, file *os.File, err error) {
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return nil, nil, fmt.Errorf("create the folder for %s: %w", path, err)
	}
	if err = checkFile(path); err == nil {
		db, err = bolt.Open(path, 0o600, &bolt.Options{
			Timeout: lockTimeout, FreelistType: bolt.FreelistMapType,
			OpenFile: func(name string, flag int, mode os.FileMode) (_ *os.File, err error) {
				file, err = os.OpenFile(name, flag, mode)
				return file, err
			},
		})
	}
	switch {
	case errors.Is(err, bolterrors.ErrTimeout):
		return nil, nil, fmt.Errorf("%s is in use by another server or a restore: stop that one, choose another file with --data, or share sessions through --redis", path)
	case errors.Is(err, errBroken), errors.Is(err, bolterrors.ErrInvalid),
		errors.Is(err, bolterrors.ErrChecksum), errors.Is(err, bolterrors.ErrVersionMismatch):
		return nil, nil, fmt.Errorf("%s is damaged, or is not a Boonbane data file (%w). It has been left as it is: "+
			"choose another file with --data, and fill it from a backup with `boonbane restore`", path, err)
	case err != nil:
		return nil, nil, fmt.Errorf("open the data file %s: %w", path, err)
	}
	return db, file, nil
}

// prepare creates the buckets of a new file, or checks the format of an existing one and
// drops the imports that a crash left unfinished.
func prepare(tx *bolt.Tx) error {
	if isBlank(tx) {
		if err := createBuckets(tx, metaBucket, sessionsBucket, stagedBucket); err != nil {
			return err
		}
		return putFormat(tx)
	}
	if err := checkFormat(tx); err != nil {
		return err
	}
	if err := tx.DeleteBucket(stagedBucket); err != nil {
		return err
	}
	return createBuckets(tx, stagedBucket)
}

// isBlank reports whether the file has no buckets.
func isBlank(tx *bolt.Tx) bool {
	first, _ := tx.Cursor().First()
	return first == nil
}

func putFormat(tx *bolt.Tx) error {
	return tx.Bucket(metaBucket).Put(formatKey, []byte(strconv.Itoa(format)))
}

func checkFormat(tx *bolt.Tx) error {
	var found int
	if meta := tx.Bucket(metaBucket); meta != nil {
		if meta.Get(restoringKey) != nil {
			return store.ErrUnfinishedRestore
		}
		found, _ = strconv.Atoi(string(meta.Get(formatKey))) // Anything else is 0, and is refused below.
	}
	if found > format {
		return fmt.Errorf("a newer release wrote this file (format %d; this release reads %d): upgrade Boonbane", found, format)
	}
	if found != format || tx.Bucket(sessionsBucket) == nil {
		return errors.New("this is not a Boonbane data file")
	}
	return nil
}

// A parent is a transaction or a bucket.
type parent interface {
	CreateBucket(name []byte) (*bolt.Bucket, error)
}

func createBuckets(in parent, names ...[]byte) error {
	for _, name := range names {
		if _, err := in.CreateBucket(name); err != nil {
			return err
		}
	}
	return nil
}

// String returns the file's path.
func (s *Store) String() string { return s.path }

// Subscribe implements [store.Notifier].
func (s *Store) Subscribe(key store.Key, notify func(own bool)) (cancel func()) {
	return s.subscribers.Add(key, notify)
}

// Ping implements [store.Store].
func (s *Store) Ping(ctx context.Context) error {
	return s.view(ctx, func(*bolt.Tx) error { return nil })
}

// Close finishes the batch that is being written, and unlocks the file.
func (s *Store) Close() error {
	s.stop()
	<-s.stopped
	return s.db.Close()
}
