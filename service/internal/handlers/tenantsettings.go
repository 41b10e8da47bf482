package handlers

import (
	"strings"

	"github.com/boonbane/boonbane/engine"
	apiv1 "github.com/boonbane/boonbane/gen/boonbane/api/v1"
	storagev1 "github.com/boonbane/boonbane/internal/gen/boonbane/storage/v1"
	"github.com/boonbane/boonbane/service/internal/fault"
)

func publicTenant(id string, s *storagev1.TenantSettings) *apiv1.Tenant {
	tenant := &apiv1.Tenant{
		Id: id, Name: s.GetName(), UsersCreateSessions: s.GetUsersCreateSessions(), Guests: s.GetGuests(),
		Quotas: &apiv1.Quotas{
			MaxSessions: s.GetMaxSessions(), CallsPerSecond: s.GetCallsPerSecond(),
			MaxLogBytes: s.GetMaxLogBytes(), MaxSessionsPerUser: s.GetMaxSessionsPerUser(),
		},
	}
	if s.GetIssuer() != "" {
		tenant.Identity = &apiv1.Identity{Issuer: s.GetIssuer(), Audience: s.GetAudience()}
	}
	return tenant
}

// storedSettings checks a tenant and returns the stored form that replaces old. It keeps
// old's unknown fields.
func (a *API) storedSettings(tenant *apiv1.Tenant, old *storagev1.TenantSettings) (*storagev1.TenantSettings, error) {
	if err := engine.Validate(tenant); err != nil {
		return nil, err
	}
	s, identity, quotas := orEmpty(old.CloneVT()), tenant.GetIdentity(), tenant.GetQuotas()
	s.Name, s.UsersCreateSessions, s.Guests = tenant.GetName(), tenant.GetUsersCreateSessions(), tenant.GetGuests()
	s.Issuer, s.Audience = strings.TrimSpace(identity.GetIssuer()), strings.TrimSpace(identity.GetAudience())
	s.MaxSessions, s.MaxSessionsPerUser = quotas.GetMaxSessions(), quotas.GetMaxSessionsPerUser()
	s.CallsPerSecond, s.MaxLogBytes = quotas.GetCallsPerSecond(), quotas.GetMaxLogBytes()

	switch {
	case s.Guests && s.MaxSessions == 0:
		return nil, fault.RefuseField(engine.InvalidRequest, "quotas.maxSessions", "is required with guests, since anyone can be one")
	case s.Issuer == "" && s.Audience != "":
		return nil, fault.RefuseField(engine.InvalidRequest, "identity.issuer", "is required with an audience")
	case s.Issuer != "" && s.Audience == "":
		return nil, fault.RefuseField(engine.InvalidRequest, "identity.audience", "is required with an issuer")
	case s.Issuer == "" || s.Issuer == old.GetIssuer():
		return s, nil
	case strings.ContainsAny(s.Issuer, "?#") || strings.Contains(s.Issuer, "/.well-known/openid-configuration"):
		return nil, fault.RefuseField(engine.InvalidRequest, "identity.issuer",
			"must be the iss claim of the provider's tokens, with no query, fragment or /.well-known/openid-configuration")
	}
	return s, a.outbound.CheckURL("identity.issuer", s.Issuer)
}

// editTenant applies an edit. If paths is empty, every field that is set applies.
func editTenant(tenant, edit *apiv1.Tenant, paths []string) error {
	if id := edit.GetId(); id != "" && id != tenant.GetId() {
		return fault.RefuseField(engine.InvalidRequest, "id", "a tenant's id cannot be changed")
	}
	return applyMask(tenant, edit, paths)
}
