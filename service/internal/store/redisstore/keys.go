package redisstore

import (
	"strings"

	"github.com/boonbane/boonbane/service/internal/store"
)

// A session's keys share a hash tag, so that one script may use them all:
//
//	boonbane:{tenant:id}:state       a hash: the record's fields, and those below
//	boonbane:{tenant:id}:log         a stream whose ids are revisions: t (token), d (data)
//	boonbane:{tenant:id}:blocks      a stream of sealed entries, by their last revision: b (block)
//	boonbane:{tenant:id}:receipts    a hash from request id to revision
//	boonbane:{tenant:id}:staged:...  an import or a wake under way, which expires
//	boonbane:{tenant:id}:lease:...   a webhook's lease, which expires (see outbox.go)
//	boonbane:{tenant}:sessions       the tenant's index (see index.go)
//
// The name of the state hash is also the session's sharded pub/sub channel.
const (
	keyPrefix   = "boonbane:{"
	stateSuffix = "}:state"
)

// The fields of the state hash. commit.lua keeps three more: "queue" (of contending writers),
// "marks" (the ids of recent writes with no entry) and "overdrawn" (the last urgent entry).
const (
	// headField's name has the version of this layout. A release that changes the layout
	// renames it, and this release then treats the session as unreadable.
	headField = "head:v1"
	// generationField is the id of the write that created the session. It tells apart the
	// sessions that have had the same session id.
	generationField = "birth"
	// sealedField is the last revision in the blocks. Without it the session has no blocks.
	sealedField = "sealed"
	// stubField names the upload in the cold store, while the session is parked.
	stubField = "parked"
	// wokenField is when it was last woken, in Unix nanoseconds.
	wokenField = "woken"
	// cursorsField holds the webhooks' cursors.
	cursorsField = "cursors"
	// fieldPrefix keeps the names of [store.Record.Fields] apart from those above.
	fieldPrefix = "f:"
)

func keyOf(key store.Key, suffix string) string {
	return keyPrefix + key.Tenant + ":" + key.Session + suffix
}

func stateKey(key store.Key) string { return keyOf(key, stateSuffix) }

func logKey(key store.Key) string { return keyOf(key, "}:log") }

func blocksKey(key store.Key) string { return keyOf(key, "}:blocks") }

func receiptsKey(key store.Key) string { return keyOf(key, "}:receipts") }

// allKeys returns the session keys, and then the blocks.
func allKeys(key store.Key) []string { return append(sessionKeys(key), blocksKey(key)) }

// sessionKeys returns the state, log and receipts, in the order that the scripts expect.
func sessionKeys(key store.Key) []string {
	return []string{stateKey(key), logKey(key), receiptsKey(key)}
}

func indexKey(tenant string) string { return keyPrefix + tenant + "}:sessions" }

// sessionOf is the inverse of stateKey.
func sessionOf(channel string) store.Key {
	tag := strings.TrimSuffix(strings.TrimPrefix(channel, keyPrefix), stateSuffix)
	tenant, session, _ := strings.Cut(tag, ":")
	return store.Key{Tenant: tenant, Session: session}
}
