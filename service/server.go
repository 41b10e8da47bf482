// Package service runs Boonbane: the rules over gRPC, REST and a WebSocket, on Redis or on a
// file. It is what the boonbane serve command calls.
package service

import (
	"cmp"
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"net"
	"net/http"
	"sync"
	"time"

	"google.golang.org/grpc/metadata"

	"golang.org/x/sync/singleflight"
	"google.golang.org/grpc"

	"github.com/boonbane/boonbane/locale"
	"github.com/boonbane/boonbane/service/internal/admission"
	"github.com/boonbane/boonbane/service/internal/admission/budget"
	"github.com/boonbane/boonbane/service/internal/admission/limit"
	"github.com/boonbane/boonbane/service/internal/cold"
	"github.com/boonbane/boonbane/service/internal/fault"
	"github.com/boonbane/boonbane/service/internal/handlers"
	"github.com/boonbane/boonbane/service/internal/ledger"
	"github.com/boonbane/boonbane/service/internal/maintenance"
	"github.com/boonbane/boonbane/service/internal/outbound"
	"github.com/boonbane/boonbane/service/internal/people"
	"github.com/boonbane/boonbane/service/internal/quota"
	"github.com/boonbane/boonbane/service/internal/rpc"
	"github.com/boonbane/boonbane/service/internal/store"
	"github.com/boonbane/boonbane/service/internal/telemetry"
	"github.com/boonbane/boonbane/service/internal/tenants"
	"github.com/boonbane/boonbane/service/internal/transport/conn"
	grpctransport "github.com/boonbane/boonbane/service/internal/transport/grpc"
	"github.com/boonbane/boonbane/service/internal/transport/page"
	"github.com/boonbane/boonbane/service/internal/transport/rest"
	"github.com/boonbane/boonbane/service/internal/transport/socket"
	"github.com/boonbane/boonbane/service/internal/watch"
	"github.com/boonbane/boonbane/service/internal/webhooks"
)

// Together these keep a shutdown within 5 seconds.
const (
	drainTime = 3500 * time.Millisecond
	flushTime = 750 * time.Millisecond
	// deliveryTime, for webhooks in flight, runs beside drainTime.
	deliveryTime = 3 * time.Second
)

// A Server has its store open and its addresses bound.
type Server struct {
	config    Config
	telemetry *telemetry.Telemetry
	store     store.Store
	cold      cold.Store   // nil unless sessions are parked
	parker    store.Parker // nil if there is no cold store
	tenants   *tenants.Registry
	extension page.Extension
	keys      staticKeys
	outbound  *outbound.Guard
	languages *locale.Catalog
	bounds
	ledger   *ledger.Ledger
	people   *people.Directory
	storage  *quota.Storage
	api      *handlers.API
	janitor  *maintenance.Janitor
	webhooks *webhooks.Dispatcher
	stopping chan struct{}
	probes   singleflight.Group

	grpc          *grpc.Server
	sockets       *socket.Server
	http, metrics *http.Server // metrics is nil if they are off

	grpcListener, httpListener, metricsListener net.Listener
}

// Listen checks the configuration, opens the store, and only then binds the
// addresses. Call Serve on the result once, which also releases all of that; to
// give up instead, pass it a context that has ended.
func Listen(ctx context.Context, config Config) (*Server, error) {
	keys, err := parseKeys(config)
	if err != nil {
		return nil, err
	}
	guard, err := outbound.New(config.AllowOutbound)
	if err != nil {
		return nil, err
	}
	if config, err = config.checked(); err != nil {
		return nil, err
	}
	s := &Server{config: config, keys: keys, outbound: guard, bounds: newBounds(config), stopping: make(chan struct{})}
	if err := s.open(ctx); err != nil {
		return nil, errors.Join(err, s.release())
	}
	return s, nil
}

func (s *Server) open(ctx context.Context) error {
	tlsConfig, err := s.config.loadTLS()
	if err != nil {
		return err
	}
	if s.languages, err = s.config.loadLanguages(); err != nil {
		return err
	}
	if s.extension, err = page.LoadExtension(s.config.OwlbearDir); err != nil {
		return err
	}
	if s.telemetry, err = telemetry.New(ctx, s.config.Logger, s.config.MetricsAddr != ""); err != nil {
		return err
	}
	if err := s.openStore(); err != nil {
		return err
	}
	if err := s.verifyStore(ctx); err != nil {
		return err
	}
	s.tenants = tenants.Open(s.store, s.namedTenants(), s.config.Logger)
	if err := s.assemble(tlsConfig); err != nil {
		return err
	}
	return s.bind()
}

func (s *Server) maxLogBytes(tenant string) int64 {
	return cmp.Or(int64(s.tenants.Peek(tenant).Settings().GetMaxLogBytes()), s.config.MaxLogBytes)
}

func (s *Server) hasGuests(tenant string) bool { return s.tenants.Peek(tenant).Settings().GetGuests() }

// assemble builds everything above the store. The transports share one table of methods.
func (s *Server) assemble(tlsConfig *tls.Config) (err error) {
	s.ledger, err = ledger.New(ledger.Config{
		Store: s.storage.Guard(s.store), Reader: budget.Reader{Store: s.store, ExtraHeap: limit.ExtraLogHeap},
		MaxLogBytes: s.maxLogBytes, Meter: s.telemetry.Meter,
	})
	if err != nil {
		return err
	}
	s.people = people.New(s.store, s.ledger)
	watchers, err := watch.NewHub(s.ledger, s.store, s.telemetry.Meter)
	if err != nil {
		return err
	}
	if err := s.setUpMaintenance(); err != nil {
		return err
	}
	logger := s.config.Logger
	s.api = handlers.New(handlers.Config{
		Quota:  quota.NewSessions(quota.Config{Tenants: s.tenants, People: s.people, Ledger: s.ledger, Leaser: s.store}),
		Ledger: s.ledger, People: s.people, Watchers: watchers, Webhooks: s.webhooks, Tenants: s.tenants, Outbound: s.outbound,
		Languages: s.languages, Backups: s.store, Keyless: s.config.keyless(),
	})
	admit := admission.New(admission.Config{
		Authenticators: s.authenticators(), Ledger: s.ledger, Tenants: s.tenants,
		SeatCallsPerSecond: int64(s.config.SeatCallsPerSecond), PlayerLogBytes: s.config.PlayerLogBytes, Streams: s.streams, Logger: logger,
	})
	table := rpc.NewTable(rpc.Localize(s.languages), s.telemetry.Observe, durableReads, admit.Middleware)
	s.api.Register(table)

	s.grpc = grpctransport.New(grpctransport.Config{
		Methods:   table.Methods,
		Budget:    s.inFlight,
		Streams:   s.streams,
		Ready:     s.ready,
		Stopping:  s.stopping,
		Languages: s.languages,
		Keyless:   s.config.keyless(),
		TLS:       tlsConfig,
	})

	s.sockets = socket.New(socket.Config{Methods: table.Methods, Budget: s.inFlight, Identify: s.identify(admit), Refused: s.telemetry.Refused})
	api, err := rest.New(table.Methods, s.inFlight, s.telemetry.Refused)
	if err != nil {
		return err
	}
	s.http = newHTTPServer(rest.Localize(s.languages, s.routes(api)), logger)
	conn.Track(s.http)
	s.http.TLSConfig = tlsConfig.Clone()

	if s.telemetry.Metrics != nil {
		mux := http.NewServeMux()
		mux.Handle("GET /metrics", s.telemetry.Metrics)
		s.metrics = newHTTPServer(mux, logger)
	}
	return nil
}

// identify checks a socket's hello, and refuses it in the hello's language.
func (s *Server) identify(admit *admission.Controller) func(context.Context) (budget.Owner, error) {
	return func(ctx context.Context) (budget.Owner, error) {
		owner, err := admit.Identify(ctx)
		return owner, fault.In(s.languages.Match(metadata.ValueFromIncomingContext(ctx, rpc.LanguageKey)...), err)
	}
}

func (s *Server) bind() (err error) {
	if s.grpcListener, err = net.Listen("tcp", s.config.GRPCAddr); err != nil {
		return fmt.Errorf("binding the gRPC address (--grpc-addr): %w", err)
	}
	if s.httpListener, err = net.Listen("tcp", s.config.HTTPAddr); err != nil {
		return fmt.Errorf("binding the HTTP address (--http-addr): %w", err)
	}
	if s.metrics != nil {
		if s.metricsListener, err = net.Listen("tcp", s.config.MetricsAddr); err != nil {
			return fmt.Errorf("binding the metrics address (--metrics-addr): %w", err)
		}
	}
	return nil
}

// GRPCAddr returns the host and port that gRPC is bound to.
func (s *Server) GRPCAddr() string { return s.grpcListener.Addr().String() }

// HTTPAddr returns the host and port that REST, the socket and the table are bound to.
func (s *Server) HTTPAddr() string { return s.httpListener.Addr().String() }

// MetricsAddr returns the host and port that metrics are bound to, if any.
func (s *Server) MetricsAddr() string {
	if s.metricsListener == nil {
		return ""
	}
	return s.metricsListener.Addr().String()
}

// Serve answers calls until ctx ends. It then ends the streams, lets the calls in
// flight finish, closes the store, and returns nil within 5 seconds.
func (s *Server) Serve(ctx context.Context) error {
	s.announce()
	ctx, stop := context.WithCancel(ctx)
	defer stop()
	awaitJanitor := s.runJanitor(ctx)

	failed := make(chan error, 3)
	go func() { failed <- s.grpc.Serve(s.pooled(s.grpcListener, grpcConnBytes)) }()
	go func() { failed <- serveHTTP(s.http, s.pooled(s.httpListener, httpConnBytes)) }()
	if s.metrics != nil {
		go func() { failed <- serveHTTP(s.metrics, s.metricsListener) }()
	}

	var err error
	select {
	case <-ctx.Done():
	case err = <-failed:
	}
	s.config.Logger.Info("stopping")
	stop()
	var deliveries sync.WaitGroup
	deliveries.Go(func() { s.webhooks.Stop(deliveryTime) })
	s.drain()
	deliveries.Wait()
	awaitJanitor()
	return errors.Join(err, s.release())
}

func serveHTTP(server *http.Server, listener net.Listener) error {
	if server.TLSConfig != nil {
		return server.ServeTLS(listener, "", "")
	}
	return server.Serve(listener)
}

func (s *Server) announce() {
	attrs := []any{"http", s.HTTPAddr(), "grpc", s.GRPCAddr()}
	if s.metrics != nil {
		attrs = append(attrs, "metrics", s.MetricsAddr())
	}
	attrs = append(attrs, "store", s.store.String(), "tls", s.config.TLSCertFile != "", "api_keys", len(s.config.APIKeys), "admin_keys", len(s.config.AdminKeys))
	s.config.Logger.Info("serving", attrs...)
}

// ready returns nil while the server should be sent calls.
func (s *Server) ready(ctx context.Context) error {
	select {
	case <-s.stopping:
		return fault.Refuse(fault.ShuttingDown, "This server is shutting down.")
	default:
	}
	// Anyone may ask, so those who ask together share one question to the store.
	select {
	case probe := <-s.probes.DoChan("", func() (any, error) { return nil, s.store.Ping(context.WithoutCancel(ctx)) }):
		return probe.Err
	case <-ctx.Done():
		return ctx.Err()
	}
}

func (s *Server) drain() {
	close(s.stopping)
	s.api.EndStreams()

	ctx, cancel := context.WithTimeout(context.Background(), drainTime)
	defer cancel()
	var transports sync.WaitGroup
	transports.Go(s.grpc.GracefulStop)
	transports.Go(func() { _ = s.http.Shutdown(ctx) })
	transports.Go(func() { s.sockets.Shutdown(ctx) })
	go func() {
		transports.Wait()
		cancel()
	}()
	<-ctx.Done()

	// Whoever is left has stalled. Stop itself waits for a client that never
	// finishes its handshake, so nothing waits for Stop.
	go s.grpc.Stop()
	_ = s.http.Close()
	if s.metrics != nil {
		_ = s.metrics.Close()
	}
}

// release frees whatever Listen got as far as opening.
func (s *Server) release() error {
	for _, listener := range []net.Listener{s.grpcListener, s.httpListener, s.metricsListener} {
		if listener != nil {
			_ = listener.Close() // already closed, if it was served
		}
	}
	if s.telemetry != nil {
		ctx, cancel := context.WithTimeout(context.Background(), flushTime)
		defer cancel()
		if err := s.telemetry.Close(ctx); err != nil {
			s.config.Logger.Warn("the last spans were not sent", "error", err)
		}
	}
	s.outbound.Close()
	if s.tenants != nil {
		s.tenants.Close()
	}
	if s.store == nil {
		return nil
	}
	return s.store.Close()
}
