package handlers

import (
	"cmp"
	"context"
	"slices"

	"golang.org/x/sync/errgroup"

	apiv1 "github.com/boonbane/boonbane/gen/boonbane/api/v1"
	storagev1 "github.com/boonbane/boonbane/internal/gen/boonbane/storage/v1"
	"github.com/boonbane/boonbane/internal/ids"
	"github.com/boonbane/boonbane/service/internal/access"
	"github.com/boonbane/boonbane/service/internal/authn"
	"github.com/boonbane/boonbane/service/internal/fault"
	"github.com/boonbane/boonbane/service/internal/tenants"
)

// CreateTenant implements TenantService.
func (a *API) CreateTenant(ctx context.Context, r *apiv1.CreateTenantRequest) (*apiv1.CreateTenantResponse, error) {
	settings, err := a.storedSettings(orEmpty(r.GetTenant()), nil)
	if err != nil {
		return nil, err
	}
	created, err := a.tenants.Create(ctx, cmp.Or(r.GetTenant().GetId(), ids.New()), settings)
	if err != nil {
		return nil, err
	}
	tenant := publicTenant(created.ID, settings)
	return &apiv1.CreateTenantResponse{Tenant: tenant}, a.countSessions(ctx, tenant)
}

// GetTenant implements TenantService.
func (a *API) GetTenant(ctx context.Context, r *apiv1.GetTenantRequest) (*apiv1.GetTenantResponse, error) {
	if c := callOf(ctx); c.Kind != access.Admin && (c.Tenant != r.GetTenantId() || a.keyless) {
		return nil, fault.Refuse(fault.PermissionDenied, "denied.readTenant")
	}
	found, err := a.tenants.Read(ctx, r.GetTenantId())
	if err != nil {
		return nil, err
	}
	tenant := publicTenant(found.ID, found.Settings())
	return &apiv1.GetTenantResponse{Tenant: tenant}, a.countSessions(ctx, tenant)
}

// ListTenants implements TenantService.
func (a *API) ListTenants(ctx context.Context, r *apiv1.ListTenantsRequest) (*apiv1.ListTenantsResponse, error) {
	page, err := pageOf(r, "tenants")
	if err != nil {
		return nil, err
	}
	rest, err := a.tenants.All(ctx)
	if err != nil {
		return nil, err
	}
	rest = slices.DeleteFunc(rest, func(t *tenants.Tenant) bool { return t.ID <= page.after })
	var listed []*apiv1.Tenant
	for _, t := range rest[:min(len(rest), page.size)] {
		listed = append(listed, publicTenant(t.ID, t.Settings()))
	}
	response := &apiv1.ListTenantsResponse{Tenants: fitPage(page, listed)}
	if n := len(response.Tenants); n < len(rest) {
		response.NextPageToken = page.tokenAfter(rest[n-1].ID)
	}
	return response, a.countSessions(ctx, response.Tenants...)
}

// UpdateTenant implements TenantService.
func (a *API) UpdateTenant(ctx context.Context, r *apiv1.UpdateTenantRequest) (*apiv1.UpdateTenantResponse, error) {
	var tenant *apiv1.Tenant
	_, err := a.tenants.Update(ctx, r.GetTenantId(), func(record *storagev1.Tenant) (err error) {
		edited := publicTenant(r.GetTenantId(), record.GetSettings())
		if err := editTenant(edited, orEmpty(r.GetTenant()), r.GetUpdateMask().GetPaths()); err != nil {
			return err
		}
		record.Settings, err = a.storedSettings(edited, record.GetSettings())
		tenant = publicTenant(r.GetTenantId(), record.GetSettings())
		return err
	})
	if err != nil {
		return nil, err
	}
	return &apiv1.UpdateTenantResponse{Tenant: tenant}, a.countSessions(ctx, tenant)
}

// DeleteTenant implements TenantService.
func (a *API) DeleteTenant(ctx context.Context, r *apiv1.DeleteTenantRequest) (*apiv1.DeleteTenantResponse, error) {
	return &apiv1.DeleteTenantResponse{}, a.tenants.Delete(ctx, r.GetTenantId())
}

// CreateGuest implements TenantService.
func (a *API) CreateGuest(ctx context.Context, r *apiv1.CreateGuestRequest) (*apiv1.CreateGuestResponse, error) {
	tenant, err := a.tenants.Find(ctx, cmp.Or(r.GetTenant(), authn.NamedTenant(ctx)), authn.TakesGuests)
	if err != nil {
		return nil, err
	}
	if tenant == nil {
		return nil, fault.Refuse(fault.PermissionDenied, "denied.guests")
	}
	if err := tenant.CountCall(); err != nil {
		return nil, err
	}
	userID, token := authn.NewGuest(tenant)
	return &apiv1.CreateGuestResponse{UserId: userID, Token: token}, nil
}

func (a *API) countSessions(ctx context.Context, listed ...*apiv1.Tenant) error {
	counts, ctx := errgroup.WithContext(ctx)
	counts.SetLimit(8)
	for _, tenant := range listed {
		counts.Go(func() error {
			count, err := a.tenants.CountSessions(ctx, tenant.GetId())
			tenant.SessionCount = int32(count)
			return err
		})
	}
	return counts.Wait()
}
