package backup_test

import (
	"bytes"
	"context"
	"crypto/rand"
	"fmt"
	"iter"
	"log/slog"
	"maps"
	mathrand "math/rand/v2"
	"path/filepath"
	"slices"
	"testing"

	"github.com/google/go-cmp/cmp"
	"go.opentelemetry.io/otel/metric/noop"
	"google.golang.org/protobuf/types/known/timestamppb"

	"github.com/boonbane/boonbane/internal/backupfile"
	storagev1 "github.com/boonbane/boonbane/internal/gen/boonbane/storage/v1"
	"github.com/boonbane/boonbane/internal/testkit/redistest"
	"github.com/boonbane/boonbane/service/internal/backup"
	"github.com/boonbane/boonbane/service/internal/cold"
	"github.com/boonbane/boonbane/service/internal/store"
	"github.com/boonbane/boonbane/service/internal/store/boltstore"
	"github.com/boonbane/boonbane/service/internal/store/codec"
	"github.com/boonbane/boonbane/service/internal/store/redisstore"
)

type fullStore interface {
	store.Store
	store.Tenants
	store.Dumper
}

// A location is a data file or a Redis, which can be restored into and then opened.
type location struct {
	t    *testing.T
	path string

	redisURL string
	redis    *redistest.Server // nil on a Cluster
	// coldDir is the folder of the cold store, or "" for none. open sets parker if there is one.
	coldDir string
	parker  store.Parker
}

func newFile(t *testing.T) *location {
	return &location{t: t, path: filepath.Join(t.TempDir(), "games.db")}
}

func newRedis(t *testing.T) *location {
	server := redistest.Start(t)
	return &location{t: t, redis: server, redisURL: server.URL, coldDir: t.TempDir()}
}

func newCluster(t *testing.T) *location {
	return &location{t: t, redisURL: redistest.StartCluster(t).URL, coldDir: t.TempDir()}
}

// eachStore runs a test on a data file and on a Redis.
func eachStore(t *testing.T, test func(t *testing.T, at *location)) {
	t.Run("file", func(t *testing.T) { test(t, newFile(t)) })
	t.Run("redis", func(t *testing.T) { test(t, newRedis(t)) })
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func (l *location) openRedis(options redisstore.Options) *redisstore.Store {
	options.MayLoseData = true
	s, err := redisstore.Open(l.redisURL, options)
	must(l.t, err)
	l.t.Cleanup(func() { _ = s.Close() })
	if l.coldDir != "" {
		objects, err := cold.Open("file://" + l.coldDir)
		must(l.t, err)
		l.parker, err = s.ParkIn(redisstore.ParkingOptions{Cold: objects, Logger: slog.New(slog.DiscardHandler), Meter: noop.Meter{}})
		must(l.t, err)
	}
	return s
}

func (l *location) open() fullStore {
	l.t.Helper()
	if l.path == "" {
		return l.openRedis(redisstore.Options{})
	}
	s, err := boltstore.Open(l.path)
	must(l.t, err)
	l.t.Cleanup(func() { _ = s.Close() })
	return s
}

func (l *location) begin(ctx context.Context) (store.Restorer, error) {
	if l.path == "" {
		return l.openRedis(redisstore.Options{Restoring: true}).BeginRestore(ctx)
	}
	return boltstore.BeginRestore(l.path)
}

var hostIndex = store.Index{Tenant: "club", Person: "host", Name: "seats"}

// linkToHost gives every session one link, in place of those that its seats would give.
func linkToHost(key store.Key, _ store.Record) iter.Seq2[store.Index, store.Link] {
	return maps.All(map[store.Index]store.Link{hostIndex: {Session: key.Session, Field: "seat", Stamp: "1"}})
}

func (l *location) restore(file []byte) (backupfile.Summary, error) {
	return backup.Restore(l.t.Context(), bytes.NewReader(file), backup.Target{Begin: l.begin, LinksOf: linkToHost})
}

// restored restores a backup that must be accepted, and opens the result.
func (l *location) restored(file []byte) (fullStore, backupfile.Summary) {
	l.t.Helper()
	summary, err := l.restore(file)
	must(l.t, err)
	return l.open(), summary
}

func take(t *testing.T, source backup.Source) []byte {
	t.Helper()
	var file bytes.Buffer
	must(t, backup.Write(t.Context(), source, &file))
	return file.Bytes()
}

// A game is a session, and a model of what the store should have for it. A copy of the
// struct is a snapshot of the model.
type game struct {
	key     store.Key
	created *timestamppb.Timestamp
	record  store.Record
	log     []store.Entry
}

func newGame(t *testing.T, s store.Store, id string, entries int) *game {
	g := &game{key: store.Key{Tenant: "club", Session: id}, created: timestamppb.Now()}
	g.play(t, s, entries)
	return g
}

// play commits entries of 16 KiB, so that 16 fill a block or a chunk.
func (g *game) play(t *testing.T, s store.Store, entries int) {
	t.Helper()
	for range entries {
		revision, filler := int32(len(g.log)+1), make([]byte, 16<<10)
		_, _ = rand.Read(filler)
		write := store.Write{
			Expect: g.record.Head,
			Head:   codec.Encode(&storagev1.Head{Nonce: mathrand.Uint64(), Revision: revision, Fields: 2, CreateTime: g.created}),
			Put: map[string][]byte{
				"scene": codec.Encode(&storagev1.Summary{Name: fmt.Sprint("scene ", revision)}),
				"seat":  codec.Encode(&storagev1.Seat{Name: fmt.Sprint("seat ", revision)}),
			},
			Entry: &store.Entry{Revision: revision, Token: mathrand.Uint64(), RequestID: rand.Text(), Data: codec.Encode(&storagev1.Item{Value: filler})},
		}
		must(t, s.Commit(t.Context(), g.key, write))
		g.record, g.log = store.Record{Head: write.Head, Fields: write.Put}, append(g.log, *write.Entry)
	}
}

// seal seals all of the log but its newest entry.
func (g *game) seal(t *testing.T, s store.Store) {
	t.Helper()
	for size := 1; size > 0; {
		var err error
		size, err = s.Seal(t.Context(), g.key, int32(len(g.log)-1))
		must(t, err)
	}
}

func (g *game) park(t *testing.T, at *location) {
	t.Helper()
	must(t, at.parker.Park(t.Context(), g.key, g.record.Head, func(field string) bool { return field == "scene" }))
}

func (g *game) isParked(t *testing.T, s store.Store) bool {
	t.Helper()
	status, err := s.Check(t.Context(), g.key, "")
	must(t, err)
	return status.Parked
}

// wantIn checks that a store has exactly this game's state, log and receipts, and can continue it.
func (g game) wantIn(t *testing.T, s store.Store) {
	t.Helper()
	record, err := s.Load(t.Context(), g.key)
	must(t, err)
	if diff := cmp.Diff(g.record, record); diff != "" {
		t.Fatalf("the state of %s differs:\n%s", g.key.Session, diff)
	}
	log, err := s.ReadLog(t.Context(), g.key, 1, len(g.log)+1, 1<<30)
	if must(t, err); len(log) != len(g.log) {
		t.Fatalf("%s has %d entries, want %d", g.key.Session, len(log), len(g.log))
	}
	for i, entry := range g.log {
		status, err := s.Check(t.Context(), g.key, entry.RequestID)
		if must(t, err); status.Receipt != entry.Revision || !bytes.Equal(log[i], entry.Data) {
			t.Fatalf("revision %d of %s has other data, or the receipt %d", entry.Revision, g.key.Session, status.Receipt)
		}
	}
	// The store recognises a repeated write by its token, so this shows that tokens were kept.
	must(t, s.Commit(t.Context(), g.key, store.Write{Expect: []byte("old"), Head: []byte("new"), Entry: &g.log[0]}))
	g.log = slices.Clip(g.log)
	g.play(t, s, 1)
	g.seal(t, s)
}

// An interrupted source calls meanwhile once, when the given number of chunks have been emitted.
type interrupted struct {
	backup.Source
	after     int
	meanwhile func()
}

func (s *interrupted) Dump(ctx context.Context, key store.Key, emit func(store.LogChunk) error) (store.SessionState, error) {
	return s.Source.Dump(ctx, key, func(chunk store.LogChunk) error {
		if s.after--; s.after == 0 {
			s.meanwhile()
		}
		return emit(chunk)
	})
}
