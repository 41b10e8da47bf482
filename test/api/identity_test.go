package api

import (
	"fmt"
	"strings"
	"testing"
	"time"

	apiv1 "github.com/boonbane/boonbane/gen/boonbane/api/v1"
	"github.com/boonbane/boonbane/internal/testkit/issuertest"
	"github.com/boonbane/boonbane/internal/testkit/process"
)

func TestWhoAPersonIs(t *testing.T) {
	eachTransport(t, func(t *testing.T, over transport) {
		s, issuer := over.onFile(t), issuertest.Start(t)
		club := s.newTenant(`{"id": "club"}`).welcome(issuer)
		relay := club.relayKey()
		for _, id := range []string{"noor", "a b+c%2F/{}:é☃", "Guest-1", strings.Repeat("é", 255)} {
			want := &apiv1.GetMeResponse{Tenant: "club", UserId: id}
			same(t, "by a relay key", relay.speakingFor(id).me(), want)
			same(t, "by a token", club.signedIn(issuer.Token(id)).me(), want)
		}
		for _, id := range []string{"", "guest-1", "line\nbreak", "nul\x00", "\u202eroon", strings.Repeat("a", 256)} {
			relay.speakingFor(id).refused(unauthenticated, `getMe`)
			club.signedIn(issuer.Token(id)).refused(unauthenticated, `getMe`)
		}
		for _, header := range []string{"100%", "%ff", "guest%2D1"} {
			relay.withHeader("boonbane-user", header).refused(unauthenticated, `getMe`)
		}
		relay.speakingFor("noor").speakingFor("pip").refused(unauthenticated, `getMe`)
	})
}

func TestAGuestIsItsTokenAlone(t *testing.T) {
	onOneAndTwoReplicas(t, func(t *testing.T, first, second *server) {
		club := first.newTenant(`{"id": "club", "guests": true, "quotas": {"maxSessions": 1}}`)
		made := must[*apiv1.CreateGuestResponse](first.as(""), &apiv1.CreateGuestRequest{Tenant: "club"})
		guest := second.as(made.GetToken())
		same(t, "the guest", guest.me(), &apiv1.GetMeResponse{Tenant: "club", UserId: made.GetUserId()})
		if id := made.GetUserId(); !strings.HasPrefix(id, "guest-") || id == club.guest().me().GetUserId() {
			t.Errorf("the guest is %q", id)
		}

		first.newTenant(`{"id": "order", "guests": true, "quotas": {"maxSessions": 1}}`)
		for _, token := range []string{guest.token[:len(guest.token)-1], strings.Replace(guest.token, "club", "order", 1), made.GetUserId()} {
			second.as(token).refused(unauthenticated, `getMe`)
		}

		club.update(`{}`, "guests")
		guest.on(first).refused(unauthenticated, `getMe`)
		first.as("").refused(denied, `createGuest {"tenant": "club"}`)
		club.update(`{"guests": true}`, "")
		equal(t, "the guest, let in again", guest.on(first).me().GetUserId(), made.GetUserId())
	})
}

func TestAHeaderThatIsNotTheTokensIsRefused(t *testing.T) {
	eachTransport(t, func(t *testing.T, over transport) {
		s, issuer := over.onFile(t), issuertest.Start(t)
		guild := s.named("guild").welcome(issuer)
		for name, c := range map[string]caller{
			"a flag's key": s.as(key), "a stored key": guild.key(), "a seat": s.open(mill()).director(), "a guest": guild.guest(),
			"a relayed person": guild.relayKey().speakingFor("noor"), "a signed-in person": guild.signedIn(issuer.Token("noor")),
		} {
			t.Run(name, func(t *testing.T) {
				c = c.under(t)
				c.withHeader("boonbane-tenant", "guild").do(`getMe`)
				c.withHeader("boonbane-tenant", "rivals").refused(denied, `getMe`)
				if name != "a relayed person" {
					c.speakingFor("noor").refused(denied, `getMe`)
					c.speakingFor("").refused(denied, `getMe`)
				}
			})
		}
		guild.admin.speakingFor("noor").refused(denied, `listTenants`)
	})
}

// Each kind of caller gets the same responses about another tenant as about one that does not
// exist.
func TestNobodyLearnsOfAnotherTenant(t *testing.T) {
	eachTransport(t, func(t *testing.T, over transport) {
		s, issuer := over.onFile(t), issuertest.Start(t)
		theirs := s.newTenant(fmt.Sprintf(`{"id": "theirs", "name": "Hush", "identity": {"issuer": %q, "audience": "hush"}}`, issuertest.Start(t).URL))
		hidden := theirs.key().in("hush")
		hidden.do(`createSession {"session": {"id": "hush", "name": "Hush"}}`)
		hidden.do(`createSession {"session": {"id": "hush-2"}}`)
		pageToken := hidden.do(`listSessions {"pageSize": 1}`).(*apiv1.ListSessionsResponse).GetNextPageToken()

		ours := s.newTenant(`{"id": "ours"}`).welcome(issuer)
		for name, c := range map[string]caller{
			"nobody": s.as(""), "a key": ours.key(), "a seat": ours.key().begin().director(), "a guest": ours.guest(),
			"a relayed person": ours.relayKey().speakingFor("noor"), "a signed-in person": s.as(issuer.Token("noor")),
		} {
			about := func(id, session string) (told []string) {
				for _, line := range []string{`getTenant`, `updateTenant`, `deleteTenant`, `createKey`, `listKeys`} {
					told = append(told, heard(c.try(tenant{id: id}.line(line))))
				}
				moved := c
				moved.token = strings.Replace(c.token, ".ours.", "."+id+".", 1)
				own := c.withHeader("boonbane-tenant", "ours")
				return append(told,
					heard(c.try(fmt.Sprintf(`createGuest {"tenant": %q}`, id))),
					heard(c.withHeader("boonbane-tenant", id).try(`getMe`)), heard(moved.try(`getMe`)),
					heard(own.in(session).try(`getSession`)), heard(own.in(session).try(`watchSession`)), heard(own.in(session).try(`exportSession`)),
					heard(own.try(`listTenants`)), heard(own.try(fmt.Sprintf(`listSessions {"pageToken": %q}`, pageToken))))
			}
			told := about("theirs", "hush")
			equal(t, "what "+name+" is told", told, about("never", "none"))
			lacks(t, "what "+name+" is told", strings.Join(told, ""), "hush")
		}
	})
}

// The 5-second bound is checked by the registry's own tests, with a fake clock.
func TestRevokingAKeyEndsItsStreamsOnEveryReplica(t *testing.T) {
	onEveryStore(t, func(t *testing.T, first, second *server) {
		club := first.newTenant(`{}`)
		holder, revoke := club.newKey(false)
		owner := holder.on(second).begin()
		other := club.key().on(second).in(owner.session)
		revoked, kept, seated := owner.watching(), other.watching(), owner.spectator().watching()

		began := time.Now()
		club.admin.do(revoke)
		revoked.ends(unauthenticated)
		t.Logf("the stream ended after %v", time.Since(began))
		owner.refused(unauthenticated, `getSession`)

		other.do(inesHurt)
		kept.reach(2)
		seated.reach(2)
	})
}

func TestAnImportDoesNotOutliveItsKey(t *testing.T) {
	t.Parallel()
	s := overGRPC.onFile(t)
	club, export := s.newTenant(`{}`), s.open(mill()).export()
	holder, revoke := club.newKey(false)
	watch := holder.begin().watching()
	ctx, cancel := holder.context()
	defer cancel()
	upload, err := apiv1.NewSessionServiceClient(s.conn).ImportSession(ctx)
	if err != nil {
		t.Fatal(err)
	}
	_ = upload.Send(&apiv1.ImportSessionRequest{Chunk: export[:10]}) // CloseAndRecv returns any error
	holder.do(`getMe`)

	club.admin.do(revoke)
	watch.ends(unauthenticated)
	_ = upload.Send(&apiv1.ImportSessionRequest{Chunk: export[10:]})
	_, err = upload.CloseAndRecv()
	equal(t, "the import", reasonOf(err), unauthenticated)
	equal(t, "the count", club.get().GetSessionCount(), 1)
}

func TestWhatIsRevokedHoldsForPeopleOnEveryReplica(t *testing.T) {
	eachTransport(t, func(t *testing.T, over transport) {
		first, second := over.twoReplicas(t)
		issuer := issuertest.Start(t)
		club := first.newTenant(`{}`).welcome(issuer)
		relay, revoke := club.newKey(true)
		people := []caller{relay.speakingFor("noor"), club.guest(), club.signedIn(issuer.Token("noor"))}
		for _, c := range people {
			c.on(second).me()
		}
		club.admin.do(revoke)
		club.update(`{"identity": {"audience": "another"}}`, "guests,identity.audience")
		for _, c := range people {
			process.Await(t, "a refusal", func() bool { _, err := c.on(second).try(`getMe`); return reasonOf(err) == unauthenticated })
		}
	})
}
