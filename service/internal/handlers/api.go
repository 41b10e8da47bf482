// Package handlers implements the RPCs, once for every transport.
package handlers

import (
	"context"

	"google.golang.org/grpc"

	apiv1 "github.com/boonbane/boonbane/gen/boonbane/api/v1"
	"github.com/boonbane/boonbane/locale"
	"github.com/boonbane/boonbane/service/internal/backup"
	"github.com/boonbane/boonbane/service/internal/ledger"
	"github.com/boonbane/boonbane/service/internal/outbound"
	"github.com/boonbane/boonbane/service/internal/people"
	"github.com/boonbane/boonbane/service/internal/quota"
	"github.com/boonbane/boonbane/service/internal/tenants"
	"github.com/boonbane/boonbane/service/internal/watch"
	"github.com/boonbane/boonbane/service/internal/webhooks"
)

// Config is what an API needs.
type Config struct {
	Ledger    *ledger.Ledger
	People    *people.Directory
	Quota     *quota.Sessions
	Watchers  *watch.Hub
	Webhooks  *webhooks.Dispatcher
	Tenants   *tenants.Registry
	Outbound  *outbound.Guard
	Languages *locale.Catalog
	// Backups is the store that a backup reads.
	Backups backup.Source
	// Keyless means that the server has no keys, so a call needs no token.
	Keyless bool
}

// An API serves every service. Its handlers must run behind [admission.Controller.Middleware].
type API struct {
	apiv1.UnsafeRulesServiceServer
	apiv1.UnsafeSessionServiceServer
	apiv1.UnsafeEngineServiceServer
	apiv1.UnsafeTenantServiceServer
	apiv1.UnsafeWebhookServiceServer

	ledger    *ledger.Ledger
	people    *people.Directory
	quota     *quota.Sessions
	watchers  *watch.Hub
	webhooks  *webhooks.Dispatcher
	tenants   *tenants.Registry
	outbound  *outbound.Guard
	languages *locale.Catalog
	backups   backup.Source
	keyless   bool

	serving    context.Context // ends with EndStreams
	endStreams context.CancelFunc
}

// New returns an API over a ledger.
func New(config Config) *API {
	a := &API{
		ledger: config.Ledger, people: config.People, quota: config.Quota, watchers: config.Watchers, webhooks: config.Webhooks,
		tenants: config.Tenants, outbound: config.Outbound, languages: config.Languages, backups: config.Backups, keyless: config.Keyless,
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
