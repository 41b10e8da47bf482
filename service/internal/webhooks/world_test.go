package webhooks

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"maps"
	"net/http"
	"net/http/httptest"
	"path/filepath"
	"slices"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/google/go-cmp/cmp"
	sdkmetric "go.opentelemetry.io/otel/sdk/metric"
	"go.opentelemetry.io/otel/sdk/metric/metricdata"

	"github.com/boonbane/boonbane/engine"
	apiv1 "github.com/boonbane/boonbane/gen/boonbane/api/v1"
	gamev1 "github.com/boonbane/boonbane/gen/boonbane/game/v1"
	storagev1 "github.com/boonbane/boonbane/internal/gen/boonbane/storage/v1"
	"github.com/boonbane/boonbane/internal/ids"
	"github.com/boonbane/boonbane/internal/sleep"
	"github.com/boonbane/boonbane/internal/testkit/hooktest"
	"github.com/boonbane/boonbane/locale"
	"github.com/boonbane/boonbane/service/internal/access"
	"github.com/boonbane/boonbane/service/internal/admission/budget"
	"github.com/boonbane/boonbane/service/internal/ledger"
	"github.com/boonbane/boonbane/service/internal/maintenance"
	"github.com/boonbane/boonbane/service/internal/store"
	"github.com/boonbane/boonbane/service/internal/store/boltstore"
	"github.com/boonbane/boonbane/service/internal/store/codec"
	"github.com/boonbane/boonbane/service/internal/tenants"
)

const guild = "guild"

// A world has replicas that share an embedded store, and receivers that they call in memory,
// so that a test can run for days on synctest's fake clock.
type world struct {
	*testing.T
	store     store.Store
	receivers sync.Map
	// retryAfter, once it holds a string, is the Retry-After header of every response.
	retryAfter atomic.Value
}

func inWorld(t *testing.T, test func(*world)) {
	t.Parallel()
	synctest.Test(t, func(t *testing.T) {
		file, err := boltstore.Open(filepath.Join(t.TempDir(), "games.db"))
		w := &world{T: t, store: file}
		w.must(err)
		t.Cleanup(func() { w.must(file.Close()) })
		w.must(file.SwapTenant(t.Context(), guild, nil, codec.Encode(&storagev1.Tenant{Secret: []byte("any")})))
		test(w)
	})
}

func (w *world) must(err error) {
	w.Helper()
	if err != nil {
		w.Fatal(err)
	}
}

func (w *world) want(what string, got, want any) {
	w.Helper()
	if diff := cmp.Diff(want, got); diff != "" {
		w.Fatalf("%s (-want +got):\n%s", what, diff)
	}
}

// pass advances the clock, and waits until every goroutine is blocked.
func pass(length time.Duration) {
	time.Sleep(length)
	synctest.Wait()
}

func (w *world) RoundTrip(request *http.Request) (response *http.Response, err error) {
	defer func() {
		if recover() != nil { // The receiver has broken the connection.
			err = errors.Join(http.ErrAbortHandler, request.Context().Err())
		}
	}()
	receiver, _ := w.receivers.Load(request.URL.String())
	recorder := httptest.NewRecorder()
	if value, ok := w.retryAfter.Load().(string); ok {
		recorder.Header().Set("Retry-After", value)
	}
	receiver.(http.Handler).ServeHTTP(recorder, request)
	return recorder.Result(), nil
}

type replica struct {
	*Dispatcher
	w       *world
	metrics *sdkmetric.ManualReader
	stop    func()
}

func (w *world) start() *replica {
	r := &replica{w: w, metrics: sdkmetric.NewManualReader()}
	logger, meter := slog.New(slog.NewTextHandler(w.Output(), nil)), sdkmetric.NewMeterProvider(sdkmetric.WithReader(r.metrics)).Meter("test")
	registry := tenants.Open(w.store, nil, logger)
	log, err := ledger.New(ledger.Config{Store: w.store, Reader: budget.Reader{Store: w.store}, MaxLogBytes: func(string) int64 { return 1 << 30 }, Meter: meter})
	w.must(err)
	sweeper, err := maintenance.New(maintenance.Config{Store: w.store, Logger: logger, Meter: meter})
	w.must(err)
	r.Dispatcher, err = New(Config{
		Languages: locale.BuiltIn(),
		Store:     w.store, Ledger: log, Tenants: registry, Janitor: sweeper, Client: &http.Client{Transport: w}, Logger: logger, Meter: meter,
		Budget: budget.New(32 << 20),
	})
	w.must(err)

	ctx, cancel := context.WithCancel(context.Background())
	var sweeping sync.WaitGroup
	sweeping.Go(func() { sweeper.Run(ctx) })
	r.stop = sync.OnceFunc(func() {
		cancel()
		r.Stop(3 * time.Second)
		sweeping.Wait()
		registry.Close()
	})
	w.Cleanup(r.stop)
	return r
}

type hook struct {
	*hooktest.Receiver
	id, secret string
}

func (r *replica) newHook(answer hooktest.Answer) hook {
	h := hook{Receiver: hooktest.New(r.w), id: ids.New()}
	h.AnswerWith(answer)
	url := "http://127.0.0.1/" + h.id
	r.w.receivers.Store(url, h.Receiver)
	var err error
	h.secret, err = r.Create(r.w.Context(), guild, h.id, &storagev1.Webhook{Url: url})
	r.w.must(err)
	pass(2 * time.Second)
	return h
}

func (r *replica) stored(h hook) *storagev1.Webhook {
	return r.config.Tenants.Peek(guild).Record.GetWebhooks()[h.id]
}

func (r *replica) edit(h hook, edit func(*storagev1.Webhook)) {
	_, err := r.Update(r.w.Context(), guild, h.id, func(hook *storagev1.Webhook) error {
		edit(hook)
		return nil
	})
	r.w.must(err)
}

func (r *replica) create(id string) {
	session := &gamev1.Session{Id: id, Characters: []*gamev1.Character{{Id: "ines", Name: "Ines"}}, Scene: &gamev1.Scene{TurnOrder: []string{"ines"}}}
	_, err := r.config.Ledger.Create(r.w.Context(), ledger.Opening{Key: store.Key{Tenant: guild, Session: id}}, session)
	r.w.must(err)
}

// seat adds a player whose character is the only one in the turn order.
func (r *replica) seat(session, id string) {
	_, _, err := r.config.Ledger.PutSeat(r.w.Context(), store.Key{Tenant: guild, Session: session}, func(*ledger.Snapshot) (*storagev1.Seat, error) {
		return &storagev1.Seat{Id: id, Role: int32(apiv1.Role_ROLE_PLAYER), CharacterIds: []string{"ines"}}, nil
	})
	r.w.must(err)
}

// play begins the next turn.
func (r *replica) play(id string) {
	_, _, err := r.config.Ledger.Submit(r.w.Context(), store.Key{Tenant: guild, Session: id}, ledger.Request{
		Limits: noLimits{},
		Caller: access.Caller{Kind: access.Key, Tenant: guild},
		Move:   engine.NewMove(&gamev1.Command{Verb: &gamev1.Command_AdvanceRound{AdvanceRound: &gamev1.AdvanceRound{To: gamev1.AdvanceTo_ADVANCE_TO_TURN}}}),
	})
	r.w.must(err)
}

func (r *replica) delete(id string) {
	r.w.must(r.config.Ledger.Delete(r.w.Context(), store.Key{Tenant: guild, Session: id}))
}

// withCursors returns the webhooks that have a cursor in a session.
func (r *replica) withCursors(id string) []string {
	_, cursors, err := r.w.store.ReadCursors(r.w.Context(), store.Key{Tenant: guild, Session: id})
	r.w.must(err)
	return slices.Sorted(maps.Keys(maps.Collect(cursors.All())))
}

func (r *replica) gameHasPending() bool {
	hasPending, err := r.HasPending(r.w.Context(), store.Key{Tenant: guild, Session: "game"})
	r.w.must(err)
	return hasPending
}

// metricValues returns the attempts, the failures and the age in seconds of the oldest pending event.
func (r *replica) metricValues() (metricValues [3]int) {
	var collected metricdata.ResourceMetrics
	r.w.must(r.metrics.Collect(r.w.Context(), &collected))
	for _, m := range collected.ScopeMetrics[0].Metrics {
		switch m.Name {
		case "boonbane.webhook.attempts":
			metricValues[0] = int(m.Data.(metricdata.Sum[int64]).DataPoints[0].Value)
		case "boonbane.webhook.failures":
			metricValues[1] = int(m.Data.(metricdata.Sum[int64]).DataPoints[0].Value)
		case "boonbane.webhook.oldest_undelivered":
			metricValues[2] = int(m.Data.(metricdata.Gauge[float64]).DataPoints[0].Value)
		}
	}
	return metricValues
}

var (
	accept = hooktest.Status(http.StatusOK)
	refuse = hooktest.Status(http.StatusServiceUnavailable)
)

func after(length time.Duration, answer hooktest.Answer) hooktest.Answer {
	return func(ctx context.Context, d hooktest.Delivery) int {
		_ = sleep.For(ctx, length)
		return answer(ctx, d)
	}
}

func session(i int) string { return fmt.Sprint("game", i) }
