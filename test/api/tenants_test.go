package api

import (
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"

	apiv1 "github.com/boonbane/boonbane/gen/boonbane/api/v1"
	"github.com/boonbane/boonbane/internal/testkit/process"
	"github.com/boonbane/boonbane/service"
)

func TestATenantsLife(t *testing.T) {
	onEveryStore(t, func(t *testing.T, first, second *server) {
		club := first.newTenant(`{"id": "club", "name": "The club", "quotas": {"maxSessions": 3}, "sessionCount": 9}`)
		admin := club.admin.on(second)
		admin.refused(taken, `createTenant {"tenant": {"id": "club"}}`)

		holder := club.key().on(second)
		same(t, "a new key, at once on another replica", holder.me(), &apiv1.GetMeResponse{Tenant: "club"})
		owner := holder.begin()
		owner.player("ines").on(first).do(inesRoll)
		same(t, "the tenant, to its own key", holder.do(club.line(`getTenant`)), parse[apiv1.GetTenantResponse](
			`{"tenant": {"id": "club", "name": "The club", "quotas": {"maxSessions": 3}, "sessionCount": 1}}`))

		admin.refused("TENANT_NOT_EMPTY", club.line(`deleteTenant`))
		owner.do(`deleteSession`)
		club.admin.do(club.line(`deleteTenant`))
		// The other replica may not have heard yet, and must still leave no session behind.
		holder.refused(unauthenticated, `createSession`)
		process.Await(t, "the key to go", func() bool { _, err := holder.try(`getMe`); return reasonOf(err) == unauthenticated })

		admin.refused(taken, `createTenant {"tenant": {"id": "club"}}`)
		for _, name := range []string{`getTenant`, `updateTenant`, `deleteTenant`, `createKey`, `listKeys`} {
			admin.refused(notFound, club.line(name))
		}
		equal(t, "the list", idsOf(admin.do(`listTenants`).(*apiv1.ListTenantsResponse).GetTenants()), []string{"guild", "rivals"})
	})
}

func TestATenantThatAFlagNames(t *testing.T) {
	eachTransport(t, func(t *testing.T, over transport) {
		s := over.onFile(t)
		guild, owner := s.named("guild"), s.open(mill())
		same(t, "before any edit", guild.get(), &apiv1.Tenant{Id: "guild", Quotas: &apiv1.Quotas{}, SessionCount: 1})
		guild.admin.refused(taken, `createTenant {"tenant": {"id": "guild"}}`)
		guild.admin.refused(denied, s.named("rivals").line(`deleteTenant`))
		holder := guild.update(`{"name": "The guild"}`, "").key().in(owner.session)

		s = s.restart()
		holder.on(s).do(inesHurt)
		equal(t, "its name after a restart", s.named("guild").get().GetName(), "The guild")
		s.stop()
		file, err := os.ReadFile(s.config.DataFile)
		if secret := holder.token[strings.LastIndex(holder.token, ".")+1:]; err != nil || strings.Contains(string(file), secret) {
			t.Errorf("the file has the key's secret, or cannot be read: %v", err)
		}
	})
}

func TestAnAdminKeyAloneNeedsATokenAndNoKeyManagesNothing(t *testing.T) {
	eachTransport(t, func(t *testing.T, over transport) {
		s := over.start(t, service.Config{APIKeys: []string{}, AdminKeys: []string{adminKey}})
		s.as("").refused(unauthenticated, `listSessions`)
		same(t, "the list", s.as(adminKey).do(`listTenants`), &apiv1.ListTenantsResponse{})

		anyone := over.start(t, service.Config{APIKeys: []string{}}).as("")
		for _, line := range []string{`listTenants`, `createTenant`, `getTenant {"tenantId": "default"}`, `createKey {"tenantId": "default"}`, `createGuest`} {
			anyone.refused(denied, line)
		}
	})
}

func TestAnEditOfATenantMerges(t *testing.T) {
	eachTransport(t, func(t *testing.T, over transport) {
		club := over.onFile(t).newTenant(`{"id": "club", "name": "Club", "guests": true, "usersCreateSessions": true,
			"identity": {"issuer": " https://issuer.example/\n", "audience": "app"}, "quotas": {"maxSessions": 3, "maxLogBytes": 3000000000}}`)
		club.update(`{"identity": {"audience": "next"}, "quotas": {"maxSessionsPerUser": 2}}`, "")
		club.update(`{"name": "Ignored"}`, "usersCreateSessions")
		want := parse[apiv1.Tenant](`{"id": "club", "name": "Club", "guests": true, "identity": {"issuer": "https://issuer.example/", "audience": "next"},
			"quotas": {"maxSessions": 3, "maxLogBytes": 3000000000, "maxSessionsPerUser": 2}}`)
		same(t, "after two edits", club.get(), want)

		// No issuer here is ever looked up or dialled.
		for _, test := range []struct{ field, tenant, mask string }{
			{"id", `{"id": "other"}`, ""},
			{"quotas.maxSessions", `{"quotas": {}}`, "quotas.maxSessions"},
			{"identity.audience", `{"identity": {}}`, "identity.audience"},
			{"identity.issuer", `{"identity": {}}`, "identity.issuer"},
			{"identity.issuer", `{"identity": {"issuer": "issuer.example"}}`, ""},
			{"identity.issuer", `{"identity": {"issuer": "https://10.0.0.1"}}`, ""},
			{"identity.issuer", `{"identity": {"issuer": "https://issuer.example/.well-known/openid-configuration"}}`, ""},
		} {
			refusal := club.admin.refused(invalid, club.line(`updateTenant`, `"tenant": `+test.tenant, fmt.Sprintf(`"updateMask": %q`, test.mask)))
			if !strings.HasPrefix(refusal.Message(), test.field+":") {
				t.Errorf("%s is refused with %q, which does not blame %s", test.tenant, refusal.Message(), test.field)
			}
		}
		club.admin.refused(invalid, `createTenant {"tenant": {"id": "a:b"}}`)
		club.admin.refused(invalid, `createTenant {"tenant": {"guests": true}}`)
		same(t, "after the refusals", club.get(), want)

		want.Identity = nil
		same(t, "with no issuer", club.update(`{"identity": {}}`, "identity.issuer,identity.audience").get(), want)
	})
}

func TestTenantsAndKeysComeInPages(t *testing.T) {
	eachTransport(t, func(t *testing.T, over transport) {
		s := over.onFile(t)
		club := s.newTenant(`{"id": "club"}`)
		s.newTenant(`{"id": "order"}`)
		first := must[*apiv1.ListTenantsResponse](club.admin, &apiv1.ListTenantsRequest{PageSize: 3})
		last := must[*apiv1.ListTenantsResponse](club.admin, &apiv1.ListTenantsRequest{PageSize: 1, PageToken: first.GetNextPageToken()})
		equal(t, "the tenants", append(idsOf(append(first.Tenants, last.Tenants...)), last.GetNextPageToken()), []string{"club", "guild", "order", "rivals", ""})

		var made, listed []*apiv1.Key
		for i := range 5 {
			request := &apiv1.CreateKeyRequest{TenantId: club.id, Key: &apiv1.Key{Name: fmt.Sprint(i), Relay: i == 0}}
			made = append(made, must[*apiv1.CreateKeyResponse](club.admin, request).GetKey())
		}
		for request := (&apiv1.ListKeysRequest{TenantId: club.id, PageSize: 2}); request.PageToken != "" || listed == nil; {
			page := must[*apiv1.ListKeysResponse](club.admin, request)
			listed, request.PageToken = append(listed, page.GetKeys()...), page.GetNextPageToken()
		}
		slices.SortFunc(made, func(a, b *apiv1.Key) int { return strings.Compare(a.GetId(), b.GetId()) })
		equal(t, "the keys", listed, made)
		club.admin.refused(invalid, club.line(`listKeys`, fmt.Sprintf(`"pageToken": %q`, first.GetNextPageToken())))
		club.admin.refused(notFound, s.named("guild").line(`deleteKey`, fmt.Sprintf(`"keyId": %q`, made[0].GetId())))
	})
}
