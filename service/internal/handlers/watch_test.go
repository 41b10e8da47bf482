package handlers

import (
	"context"
	"fmt"
	"log/slog"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"go.opentelemetry.io/otel/metric/noop"
	"google.golang.org/grpc"

	apiv1 "github.com/boonbane/boonbane/gen/boonbane/api/v1"
	gamev1 "github.com/boonbane/boonbane/gen/boonbane/game/v1"
	"github.com/boonbane/boonbane/service/internal/admission"
	"github.com/boonbane/boonbane/service/internal/admission/budget"
	"github.com/boonbane/boonbane/service/internal/authn"
	"github.com/boonbane/boonbane/service/internal/fault"
	"github.com/boonbane/boonbane/service/internal/ledger"
	"github.com/boonbane/boonbane/service/internal/people"
	"github.com/boonbane/boonbane/service/internal/quota"
	"github.com/boonbane/boonbane/service/internal/rpc"
	"github.com/boonbane/boonbane/service/internal/store"
	"github.com/boonbane/boonbane/service/internal/store/boltstore"
	"github.com/boonbane/boonbane/service/internal/tenants"
	"github.com/boonbane/boonbane/service/internal/watch"
)

// A deafStore loses every notification, and can be taken down.
type deafStore struct {
	store.Store
	down atomic.Bool
}

func (*deafStore) Subscribe(store.Key, func(bool)) func() { return func() {} }

func (s *deafStore) Check(ctx context.Context, key store.Key, requestID string) (store.Status, error) {
	if s.down.Load() {
		return store.Status{}, store.ErrUnavailable
	}
	return s.Store.Check(ctx, key, requestID)
}

// A table is one session, and one stream of it that waits to be read.
type table struct {
	grpc.ServerStreamingServer[apiv1.WatchSessionResponse]
	t *testing.T
	// ctx is the context of every command, and streamCtx that of the stream.
	ctx, streamCtx context.Context
	api            *API
	store          *deafStore
	sent           chan *apiv1.WatchSessionResponse
	ended          chan error
}

var createSeat = apiv1.File_boonbane_api_v1_session_service_proto.Services().Get(0).Methods().ByName("CreateSeat")

// atTable runs a test in fake time, once the stream has opened with the session. The
// commands are made on another replica than the stream's.
func atTable(t *testing.T, test func(*table)) { atTableOn(t, false, test) }

func atTableOn(t *testing.T, sameReplica bool, test func(*table)) {
	sessions := &deafStore{}
	// The caches keep goroutines, so they are made outside the bubble.
	records, err := boltstore.Open(filepath.Join(t.TempDir(), "tenants.db"))
	if err != nil {
		t.Fatal(err)
	}
	defer records.Close()
	registry := tenants.Open(records, []string{authn.DefaultTenant}, slog.New(slog.DiscardHandler))
	defer registry.Close()
	newLedger := func() *ledger.Ledger {
		log, err := ledger.New(ledger.Config{Store: sessions, Reader: budget.Reader{Store: sessions}, MaxLogBytes: func(string) int64 { return 1 << 20 }, Meter: noop.Meter{}})
		if err != nil {
			t.Fatal(err)
		}
		return log
	}
	log := newLedger()
	watched := log
	if !sameReplica {
		watched = newLedger()
	}
	hub, err := watch.NewHub(watched, sessions, noop.Meter{})
	if err != nil {
		t.Fatal(err)
	}
	if _, err := registry.Get(t.Context(), authn.DefaultTenant); err != nil {
		t.Fatal(err)
	}
	api := New(Config{Ledger: log, People: people.New(sessions, log), Watchers: hub, Tenants: registry, Quota: quota.NewSessions(quota.Config{Tenants: registry})})
	admit := admission.New(admission.Config{Authenticators: []authn.Authenticator{authn.NoKeyNeeded{}}, Ledger: log, Tenants: registry})
	synctest.Test(t, func(t *testing.T) {
		file, err := boltstore.Open(filepath.Join(t.TempDir(), "games.db"))
		if err != nil {
			t.Fatal(err)
		}
		t.Cleanup(func() { _ = file.Close() })
		sessions.Store = file
		api.serving, api.endStreams = context.WithCancel(context.Background())
		tb := &table{
			t: t, api: api, store: sessions, sent: make(chan *apiv1.WatchSessionResponse), ended: make(chan error, 1),
			streamCtx: t.Context(),
		}
		admitted := func() (ctx context.Context) {
			tb.must(nil, admit.Middleware(&rpc.Method{Descriptor: createSeat}, func(call grpc.ServerStream) error {
				ctx = call.Context()
				return nil
			})(tb))
			return ctx
		}
		tb.ctx, tb.streamCtx = admitted(), admitted()
		tb.create()
		go func() { tb.ended <- api.WatchSession(&apiv1.WatchSessionRequest{SessionId: "s"}, tb) }()
		tb.expect("session 1", 0)
		synctest.Wait()
		test(tb)
	})
}

func (tb *table) Context() context.Context { return tb.streamCtx }

func (tb *table) SendMsg(message any) error {
	select {
	case tb.sent <- message.(*rpc.Shared).Message.(*apiv1.WatchSessionResponse):
		return nil
	case <-tb.streamCtx.Done():
		return tb.streamCtx.Err()
	}
}

func (tb *table) must(_ any, err error) {
	tb.t.Helper()
	if err != nil {
		tb.t.Fatal(err)
	}
}

func (tb *table) create() {
	tb.must(tb.api.CreateSession(tb.ctx, &apiv1.CreateSessionRequest{Session: &gamev1.Session{Id: "s"}}))
}

func (tb *table) erase() {
	tb.must(tb.api.DeleteSession(tb.ctx, &apiv1.DeleteSessionRequest{SessionId: "s"}))
}

func (tb *table) play(commands int) {
	for range commands {
		tb.must(tb.api.EndScene(tb.ctx, &apiv1.EndSceneRequest{SessionId: "s"}))
	}
}

// next describes what the stream does next.
func (tb *table) next() string {
	select {
	case err := <-tb.ended:
		return string(fault.ReasonOf(fault.Status(err)))
	case message := <-tb.sent:
		switch {
		case message.GetSession() != nil:
			return fmt.Sprint("session ", message.GetSession().GetRevision())
		case message.GetChange() != nil:
			return fmt.Sprint("change ", message.GetChange().GetRevision())
		}
		return "heartbeat"
	}
}

func (tb *table) expect(want string, within time.Duration) {
	tb.t.Helper()
	start := time.Now()
	if got := tb.next(); got != want || time.Since(start) > within {
		tb.t.Fatalf("got %s after %v, want %s within %v", got, time.Since(start), want, within)
	}
}

const soon = 3 * time.Second

func TestAQuietStreamHasAHeartbeatEvery15Seconds(t *testing.T) {
	atTable(t, func(tb *table) {
		for range 3 {
			tb.expect("heartbeat", 15*time.Second)
		}
		// News that the watcher is not sent must not put the heartbeat off.
		go func() {
			for range 4 {
				time.Sleep(2 * time.Second)
				tb.must(tb.api.CreateSeat(tb.ctx, &apiv1.CreateSeatRequest{SessionId: "s", Seat: &apiv1.Seat{Role: apiv1.Role_ROLE_PLAYER}}))
			}
		}()
		tb.expect("heartbeat", 15*time.Second)
	})
}

func TestChangesArriveWithinSecondsWithNoNotification(t *testing.T) {
	atTable(t, func(tb *table) {
		tb.play(2)
		tb.expect("change 2", soon)
		tb.expect("change 3", 0)
		tb.erase()
		tb.expect(string(fault.SessionNotFound), soon)
	})
}

func TestAWatcherThatStopsReadingHoldsUpNobodyAndIsSentTheSession(t *testing.T) {
	atTable(t, func(tb *table) {
		tb.play(1)
		time.Sleep(soon)
		tb.play(201)
		time.Sleep(soon)
		tb.expect("change 2", 0)
		tb.expect("session 203", 0)
		tb.play(1)
		tb.expect("change 204", soon)
	})
}

func TestAStreamEndsEvenIfItsSessionIsMadeAgainAtOnce(t *testing.T) {
	atTable(t, func(tb *table) {
		tb.erase()
		tb.create()
		tb.play(2)
		tb.expect(string(fault.SessionNotFound), soon)
	})
}

func TestAStreamOutlastsAShortOutageButNotALongOne(t *testing.T) {
	atTable(t, func(tb *table) {
		tb.store.down.Store(true)
		tb.expect("heartbeat", 15*time.Second)
		tb.store.down.Store(false)
		tb.play(1)
		tb.expect("change 2", soon)

		tb.store.down.Store(true)
		tb.expect("heartbeat", 15*time.Second)
		tb.expect(string(fault.StoreUnavailable), 15*time.Second)
	})
}

func TestAReplicasOwnCommitsReachItsWatchersWithoutAReadOfTheStore(t *testing.T) {
	atTableOn(t, true, func(tb *table) {
		tb.store.down.Store(true) // which fails reads, and not commits
		tb.play(1)
		tb.expect("change 2", 0)
		// The stream is not read meanwhile, so it falls behind the feed.
		tb.play(30)
		for revision := 3; revision <= 32; revision++ {
			tb.expect(fmt.Sprint("change ", revision), 0)
		}
	})
}

func TestAWatcherFarBehindItsOwnReplicaReadsTheLog(t *testing.T) {
	atTableOn(t, true, func(tb *table) {
		words := &gamev1.Narrate{Text: strings.Repeat("a", 2000)}
		for range 100 {
			tb.must(tb.api.Narrate(tb.ctx, &apiv1.NarrateRequest{SessionId: "s", Command: words}))
		}
		for revision := 2; revision <= 101; revision++ {
			tb.expect(fmt.Sprint("change ", revision), 0)
		}
	})
}
