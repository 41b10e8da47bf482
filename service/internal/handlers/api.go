// Package handlers implements the gRPC services. Both faces call them through
// the same middleware.
package handlers

import (
	"context"
	"log/slog"

	"google.golang.org/grpc"

	apiv1 "github.com/boonbane/boonbane/gen/boonbane/api/v1"
	"github.com/boonbane/boonbane/service/internal/access"
	"github.com/boonbane/boonbane/service/internal/admission/budget"
	"github.com/boonbane/boonbane/service/internal/ledger"
	"github.com/boonbane/boonbane/service/internal/outbound"
	"github.com/boonbane/boonbane/service/internal/signin"
	"github.com/boonbane/boonbane/service/internal/tenants"
	"github.com/boonbane/boonbane/service/internal/webhooks"
)

// Config is what an API needs.
type Config struct {
	Ledger   *ledger.Ledger
	Webhooks *webhooks.Dispatcher
	Tenants  *tenants.Registry
	Outbound *outbound.Guard
	// With no key of either kind, a call needs no token.
	Keys      access.Keys
	AdminKeys access.AdminKeys
	// PlayerLogBytes is what a player may add to a log in an hour, or 0 for no limit.
	PlayerLogBytes int64
	// Streams has a place for each stream that may be open.
	Streams *budget.Budget
	Logger  *slog.Logger
}

// An API serves every service. Its handlers must run behind Admit.
type API struct {
	apiv1.UnsafeRulesServiceServer
	apiv1.UnsafeSessionServiceServer
	apiv1.UnsafeEngineServiceServer
	apiv1.UnsafeTenantServiceServer
	apiv1.UnsafeWebhookServiceServer

	ledger         *ledger.Ledger
	webhooks       *webhooks.Dispatcher
	tenants        *tenants.Registry
	outbound       *outbound.Guard
	keyless        bool
	authenticators []access.Authenticator
	throttle       *access.Throttle
	streams        *budget.Budget
	logger         *slog.Logger

	serving    context.Context // ends with EndStreams
	endStreams context.CancelFunc
}

// New returns an API over a ledger.
func New(config Config) *API {
	a := &API{
		ledger: config.Ledger, webhooks: config.Webhooks, tenants: config.Tenants, outbound: config.Outbound, logger: config.Logger,
		throttle: access.NewThrottle(config.PlayerLogBytes), streams: config.Streams,
		keyless: len(config.Keys)+len(config.AdminKeys) == 0,
		// A flag's secret can be any text, so those are tried before a token's form counts.
		authenticators: []access.Authenticator{
			config.Keys, config.AdminKeys, access.SeatTokens{},
			access.StoredKeys{Tenants: config.Tenants},
			access.Guests{Tenants: config.Tenants},
			access.SignedIn{Tenants: config.Tenants, Verifier: signin.New(config.Outbound.Client())},
		},
	}
	if a.keyless {
		a.authenticators = append(a.authenticators, access.NoKeyNeeded{})
	}
	a.serving, a.endStreams = context.WithCancel(context.Background())
	return a
}

// Register adds the services to a server.
func (a *API) Register(server grpc.ServiceRegistrar) {
	apiv1.RegisterRulesServiceServer(server, a)
	apiv1.RegisterSessionServiceServer(server, a)
	apiv1.RegisterEngineServiceServer(server, a)
	apiv1.RegisterTenantServiceServer(server, a)
	apiv1.RegisterWebhookServiceServer(server, a)
}

// EndStreams ends every watch, now and from now on, with SHUTTING_DOWN.
func (a *API) EndStreams() { a.endStreams() }
