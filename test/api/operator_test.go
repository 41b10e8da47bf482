package api

import (
	"fmt"
	"net/url"
	"testing"

	"github.com/boonbane/boonbane/internal/testkit/issuertest"
	"github.com/boonbane/boonbane/internal/testkit/redistest"
	"github.com/boonbane/boonbane/service"

	apiv1 "github.com/boonbane/boonbane/gen/boonbane/api/v1"
)

// A tenant is a tenant's id, with an admin caller to manage it.
type tenant struct {
	admin caller
	id    string
}

// newTenant makes a tenant from its JSON.
func (s *server) newTenant(settings string) tenant {
	s.t.Helper()
	admin := s.as(adminKey)
	created := must[*apiv1.CreateTenantResponse](admin, &apiv1.CreateTenantRequest{Tenant: parse[apiv1.Tenant](settings)})
	return tenant{admin, created.GetTenant().GetId()}
}

// named returns a tenant that the server's flags name.
func (s *server) named(id string) tenant { return tenant{s.as(adminKey), id} }

// line returns the line for a call on the tenant, from the method's name and any other JSON fields.
func (n tenant) line(name string, fields ...string) string {
	line := fmt.Sprintf(`%s {"tenantId": %q`, name, n.id)
	for _, field := range fields {
		line += ", " + field
	}
	return line + "}"
}

func (n tenant) get() *apiv1.Tenant {
	n.admin.t.Helper()
	return n.admin.do(n.line(`getTenant`)).(*apiv1.GetTenantResponse).GetTenant()
}

// update sets the fields that a mask names or, with an empty one, those that are not zero.
func (n tenant) update(settings, mask string) tenant {
	n.admin.t.Helper()
	n.admin.do(n.line(`updateTenant`, `"tenant": `+settings, fmt.Sprintf(`"updateMask": %q`, mask)))
	return n
}

// welcome enables guests, and sign-in with an issuer.
func (n tenant) welcome(issuer *issuertest.Issuer) tenant {
	n.admin.t.Helper()
	return n.update(fmt.Sprintf(`{"guests": true, "quotas": {"maxSessions": 100000}, "identity": {"issuer": %q, "audience": %q}}`,
		issuer.URL, issuertest.Audience), "")
}

func (n tenant) holder(token string) caller {
	c := n.admin
	c.token = token
	return c
}

// newKey returns a caller with a new key, and the line that revokes the key.
func (n tenant) newKey(relay bool) (holder caller, revoke string) {
	n.admin.t.Helper()
	created := must[*apiv1.CreateKeyResponse](n.admin, &apiv1.CreateKeyRequest{TenantId: n.id, Key: &apiv1.Key{Relay: relay}})
	return n.holder(created.GetSecret()), n.line(`deleteKey`, fmt.Sprintf(`"keyId": %q`, created.GetKey().GetId()))
}

func (n tenant) key() caller {
	n.admin.t.Helper()
	holder, _ := n.newKey(false)
	return holder
}

func (n tenant) relayKey() caller {
	n.admin.t.Helper()
	holder, _ := n.newKey(true)
	return holder
}

func (n tenant) guest() caller {
	n.admin.t.Helper()
	return n.holder(must[*apiv1.CreateGuestResponse](n.holder(""), &apiv1.CreateGuestRequest{Tenant: n.id}).GetToken())
}

func (n tenant) signedIn(token string) caller {
	return n.holder(token).withHeader("boonbane-tenant", n.id)
}

// speakingFor sets the boonbane-user header, which a relay key must send.
func (c caller) speakingFor(user string) caller {
	return c.withHeader("boonbane-user", url.PathEscape(user))
}

func (c caller) me() *apiv1.GetMeResponse {
	c.t.Helper()
	return must[*apiv1.GetMeResponse](c, &apiv1.GetMeRequest{})
}

// begin creates the mill session, and returns the caller for it.
func (c caller) begin() caller {
	c.t.Helper()
	return c.in(must[*apiv1.CreateSessionResponse](c, &apiv1.CreateSessionRequest{Session: mill()}).GetSession().GetId())
}

// onEveryStore runs a test over each transport on the embedded store and on Redis, and over gRPC on
// a Redis Cluster.
func onEveryStore(t *testing.T, test func(t *testing.T, first, second *server)) {
	t.Parallel()
	t.Run("file and Redis", func(t *testing.T) { onOneAndTwoReplicas(t, test) })
	t.Run("Cluster", func(t *testing.T) {
		t.Parallel()
		config := service.Config{RedisURL: redistest.StartCluster(t).URL}
		test(t, overGRPC.start(t, config), overGRPC.start(t, config))
	})
}
