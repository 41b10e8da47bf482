package boltstore

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"slices"

	bolt "go.etcd.io/bbolt"

	"github.com/boonbane/boonbane/service/internal/store"
	"github.com/boonbane/boonbane/service/internal/store/internal/writeid"
)

const (
	revisionSize = 4
	tokenSize    = 8
)

var (
	headKey        = []byte("head")
	writeIDsKey    = []byte("marks")
	fieldsBucket   = []byte("fields")
	logBucket      = []byte("log")
	receiptsBucket = []byte("receipts")
)

// A session is one session's buckets. It is valid only within its transaction.
type session struct {
	root, fields *bolt.Bucket
	history
}

// A history is a log with its receipts.
type history struct {
	log, receipts *bolt.Bucket
}

func nameOf(key store.Key) []byte {
	return []byte(key.Tenant + ":" + key.Session)
}

func sessionIn(root *bolt.Bucket) session {
	return session{root: root, fields: root.Bucket(fieldsBucket), history: historyIn(root)}
}

func historyIn(root *bolt.Bucket) history {
	return history{log: root.Bucket(logBucket), receipts: root.Bucket(receiptsBucket)}
}

// find returns a session. It fails with ErrDamaged if its head or one of its buckets is missing.
func find(tx *bolt.Tx, name []byte) (session, error) {
	sessions := tx.Bucket(sessionsBucket)
	root := sessions.Bucket(name)
	if root == nil {
		if sessions.Get(name) != nil {
			return session{}, fmt.Errorf("%w: it is not a bucket", store.ErrDamaged)
		}
		return session{}, store.ErrNotFound
	}
	s := sessionIn(root)
	if s.head() == nil || s.fields == nil || s.log == nil || s.receipts == nil {
		return session{}, fmt.Errorf("%w: a part of it is missing", store.ErrDamaged)
	}
	return s, nil
}

func (s session) head() []byte { return s.root.Get(headKey) }

// record copies the head and fields out of the transaction.
func (s session) record() store.Record {
	record := store.Record{Head: bytes.Clone(s.head()), Fields: map[string][]byte{}}
	cursor := s.fields.Cursor()
	for name, value := cursor.First(); name != nil; name, value = cursor.Next() {
		record.Fields[string(name)] = bytes.Clone(value)
	}
	return record
}

func (s session) setState(head []byte, put map[string][]byte, remove []string) error {
	for name, value := range put {
		if err := s.fields.Put([]byte(name), value); err != nil {
			return err
		}
	}
	for _, name := range remove {
		if err := s.fields.Delete([]byte(name)); err != nil {
			return err
		}
	}
	return s.root.Put(headKey, head)
}

// hasApplied reports whether write has been applied already, which makes a retry idempotent.
func (s session) hasApplied(write store.Write) bool {
	if write.Entry == nil {
		return bytes.Contains(s.root.Get(writeIDsKey), []byte(writeid.Of(write.Head)))
	}
	return s.hasEntry(*write.Entry)
}

// recordWriteID records a hash of a write that logs no entry, for hasApplied to find.
func (s session) recordWriteID(head []byte) error {
	ids := slices.Concat([]byte(writeid.Of(head)), s.root.Get(writeIDsKey))
	return s.root.Put(writeIDsKey, ids[:min(len(ids), writeid.Kept*writeid.Size)])
}

func revisionKey(revision int32) []byte {
	return binary.BigEndian.AppendUint32(nil, uint32(revision))
}

// receipt returns the revision logged for a request id, or 0.
func (h history) receipt(requestID string) (int32, error) {
	if requestID == "" {
		return 0, nil
	}
	if value := h.receipts.Get([]byte(requestID)); len(value) > 0 {
		return parseReceipt(value)
	}
	return 0, nil
}

func parseReceipt(value []byte) (int32, error) {
	if len(value) != revisionSize {
		return 0, fmt.Errorf("%w: a receipt is not a revision", store.ErrDamaged)
	}
	return int32(binary.BigEndian.Uint32(value)), nil
}

// endsAt reports whether the log's last revision is this one.
func (h history) endsAt(revision int32) bool {
	last, _ := h.log.Cursor().Last()
	return last == nil && revision == 0 || bytes.Equal(last, revisionKey(revision))
}

func (h history) append(entry store.Entry) error {
	key := revisionKey(entry.Revision)
	value := binary.BigEndian.AppendUint64(make([]byte, 0, tokenSize+len(entry.Data)), entry.Token)
	h.log.FillPercent = 1 // Entries are only appended, so pages can be filled completely.
	if err := h.log.Put(key, append(value, entry.Data...)); err != nil {
		return err
	}
	if entry.RequestID == "" {
		return nil
	}
	return h.receipts.Put([]byte(entry.RequestID), key)
}
