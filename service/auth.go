package service

import (
	"github.com/boonbane/boonbane/service/internal/authn"
	"github.com/boonbane/boonbane/service/internal/signin"
)

// staticKeys are the keys in the configuration, as against those that tenants store.
type staticKeys struct {
	api   authn.Keys
	admin authn.AdminKeys
}

func parseKeys(config Config) (keys staticKeys, err error) {
	if keys.api, err = authn.ParseKeys(config.APIKeys); err != nil {
		return keys, err
	}
	keys.admin, err = authn.ParseAdminKeys(config.AdminKeys, keys.api)
	return keys, err
}

// authenticators returns one for each kind of token. A static key can be any text, so those
// come before the ones that go by a token's form.
func (s *Server) authenticators() []authn.Authenticator {
	all := []authn.Authenticator{
		s.keys.api, s.keys.admin, authn.SeatTokens{},
		authn.StoredKeys{Tenants: s.tenants},
		authn.Guests{Tenants: s.tenants},
		authn.SignedIn{Tenants: s.tenants, Verifier: signin.New(s.outbound.Client())},
	}
	if s.config.keyless() {
		all = append(all, authn.NoKeyNeeded{})
	}
	return all
}

// namedTenants returns the tenants that exist because the configuration names them.
func (s *Server) namedTenants() []string {
	if s.config.keyless() {
		return []string{authn.DefaultTenant}
	}
	return s.keys.api.Tenants()
}
