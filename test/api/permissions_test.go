package api

import (
	"cmp"
	"crypto/rand"
	"slices"
	"strings"
	"testing"
	"time"

	"google.golang.org/protobuf/proto"

	apiv1 "github.com/boonbane/boonbane/gen/boonbane/api/v1"
	"github.com/boonbane/boonbane/internal/testkit/issuertest"
	"github.com/boonbane/boonbane/service"
)

// An audience is the least privileged group of callers that may make a call.
type audience int

const (
	anyToken audience = iota // it names no session
	watchers
	players
	directors
	keysOnly
	ownKeysAndAdmins
	admins
	anyone
	keysAndPeople
	copiers // keys, and people who direct and may create, which the guild's may not
	claimants
	ownKeys // as keysOnly, but another tenant's key finds nothing
)

const (
	ines     = `{"characterId": "ines"}`
	inesRoll = `resolveAction {"characterId": "ines", "ability": "Sling", "difficulty": "DIE_D6"}`
	inesAims = `invokeBoost {"characterId": "ines", "boost": "Steady", "benefits": [{"benefit": "Aim", "cost": "COST_STRESS"}]}`
	inesHurt = `applyHarm {"characterId": "ines", "stress": 2}`

	reeveAttacks   = `attack {"characterId": "reeve", "targetIds": ["ines"]}`
	inesDefends    = `defend {"characterId": "ines", "ability": "Sling"}`
	inesTakesTurns = `beginTurns {"turnOrder": ["ines"]}`
	inesGrows      = `awardMilestone {"kind": "MILESTONE_MAJOR", "characterIds": ["ines"]}`
	reeveGives     = `giveResource {"characterId": "reeve", "toCharacterId": "ines", "resource": "Laudanum"}`

	disabledWebhook = `{"url": "http://127.0.0.1/never-called", "disabled": true}`

	// A complete success, which earns 1 grit.
	inesRolls7 = `resolveAction {"characterId": "ines", "ability": "Sling", "difficulty": "DIE_D6", "dice": {"ability": [7], "difficulty": 2}}`
)

// calls has, for each RPC, a request that succeeds for its audience, once the tenant's key has made
// the calls in before.
var calls = []struct {
	audience audience
	line     string
	before   []string
}{
	{anyToken, `getOdds {"abilityDie": "DIE_D8", "difficulty": "DIE_D6"}`, nil},
	{anyToken, `evaluate {"session": {"name": "Kept elsewhere"}}`, nil},
	{anyToken, `getMe`, nil},

	{watchers, `getSession`, nil},
	{watchers, `getCharacter ` + ines, nil},
	{watchers, `listChanges`, nil},
	{watchers, `watchSession`, nil},
	{watchers, `exportStory`, nil},

	{players, inesRoll, nil},
	{players, `resolveQuickAction {"characterId": "ines", "ability": "Sling", "difficulty": "DIE_D6"}`, nil},
	{players, `rerollAction ` + ines, []string{inesRolls7}},
	{players, `assistAction {"characterId": "ines", "actorId": "bram", "ability": "Sling", "difficulty": "DIE_D6"}`, nil},
	{players, `holdAction {"characterId": "ines", "trigger": "The door opens"}`,
		[]string{`startScene {"turnOrder": ["ines"]}`, `advanceRound {"to": "ADVANCE_TO_TURN"}`}},
	{players, inesAims, nil},
	{players, `cancelBoost ` + ines, []string{inesAims}},
	{players, `soakHarm ` + ines, []string{inesHurt}},
	{players, `concede ` + ines, nil},
	{players, `declareIntention {"characterId": "ines", "intention": "Slip inside"}`, nil},
	{players, `takeActivity {"characterId": "ines", "activity": "ACTIVITY_MOVEMENT"}`, nil},
	{players, `applyRest {"kind": "REST_KIND_MOMENTARY", "characters": [` + ines + `]}`, nil},
	{players, inesDefends, []string{reeveAttacks}},
	{players, `narrate {"characterId": "ines", "text": "Who goes there?"}`, nil},
	{players, `spendMilestone {"characterId": "ines", "split": true}`, []string{inesGrows}},
	{players, `useResource {"characterId": "ines", "resource": "Laudanum"}`, []string{reeveGives}},
	{players, `giveResource {"characterId": "ines", "toCharacterId": "bram", "resource": "Laudanum"}`, []string{reeveGives}},
	{players, `previewAction {"action": {"characterId": "ines", "ability": "Sling", "difficulty": "DIE_D6"}}`, nil},
	{players, batch(inesAims, inesRoll), nil},
	{players, `listOptions ` + ines, nil},

	{directors, `advanceRound`, nil},
	{directors, `callForRoll {"characterId": "ines", "difficulty": "DIE_D6"}`, nil},
	{directors, `bringBack ` + ines, []string{`concede ` + ines}},
	{directors, inesHurt, nil},
	{directors, `awardGrit {"characterId": "ines", "reason": "GRIT_REASON_INSPIRATION"}`, nil},
	{directors, `startScene {"name": "The loft"}`, nil},
	{directors, `endScene`, nil},
	{directors, `tickCounter {"counterId": "dawn"}`, nil},
	{directors, `fireEvent {"eventId": "pounce"}`, nil},
	{directors, reeveAttacks, nil},
	{directors, `cancelCall {"characterId": "ines", "defence": true}`, []string{reeveAttacks}},
	{directors, inesTakesTurns, nil},
	{directors, `endTurns`, []string{inesTakesTurns}},
	{directors, `endTurn ` + ines, []string{inesTakesTurns, nextTurn}},
	{directors, `reveal {"characterId": "lurker"}`, nil},
	{directors, `hide {"obstacleId": "gate"}`, nil},
	{directors, `overcome {"obstacleId": "gate"}`, nil},
	{directors, inesGrows, nil},
	{directors, `undo`, []string{inesHurt}},
	{directors, `updateSession {"session": {"name": "Renamed"}}`, nil},
	{directors, `deleteSession`, nil},
	{directors, `createCharacter {"character": {"name": "Miller"}}`, nil},
	{directors, `updateCharacter {"characterId": "ines", "character": {"grit": 9}}`, nil},
	{directors, `deleteCharacter ` + ines, nil},
	{directors, `updateScene {"scene": {"name": "Renamed"}}`, nil},
	{directors, preparesLoft, nil},
	{directors, `getPrepared {"preparedId": "loft"}`, []string{preparesLoft}},
	{directors, `updatePrepared {"preparedId": "loft", "prepared": {"name": "Renamed"}}`, []string{preparesLoft}},
	{directors, `deletePrepared {"preparedId": "loft"}`, []string{preparesLoft}},
	{directors, usesLoft, []string{preparesLoft}},
	{directors, `revealDice`, nil},
	{directors, `exportSession`, nil},
	{directors, `createSeat {"seat": {"role": "ROLE_DIRECTOR"}}`, nil},
	{directors, `listSeats`, nil},
	{watchers, `getRoster`, nil},
	{directors, `updateSeat {"seatId": "SEAT", "seat": {"role": "ROLE_DIRECTOR"}}`, nil},
	{directors, `replaceSeatToken {"seatId": "SEAT"}`, nil},
	{directors, `deleteSeat {"seatId": "SEAT"}`, nil},

	{keysOnly, `createSession`, nil},
	{keysOnly, `deleteUser {"userId": "somebody-else"}`, nil},
	{keysOnly, `importSession`, nil},
	{keysOnly, `listWebhooks`, nil},
	{keysOnly, `createWebhook {"webhook": ` + disabledWebhook + `}`, nil},
	{ownKeys, `getWebhook {"webhookId": "WEBHOOK"}`, nil},
	{ownKeys, `updateWebhook {"webhookId": "WEBHOOK"}`, nil},
	{ownKeys, `rotateSecret {"webhookId": "WEBHOOK"}`, nil},
	{ownKeys, `deleteWebhook {"webhookId": "WEBHOOK"}`, nil},
	{keysAndPeople, `listSessions`, nil},
	{copiers, `copySession`, nil},
	{claimants, `claimSeat {"token": "one that leads nowhere"}`, nil},

	{ownKeysAndAdmins, `getTenant {"tenantId": "guild"}`, nil},
	{admins, `createTenant`, nil},
	{admins, `listTenants`, nil},
	{admins, `updateTenant {"tenantId": "guild", "tenant": {"name": "Renamed"}}`, nil},
	{admins, `deleteTenant {"tenantId": "spare"}`, nil},
	{admins, `createKey {"tenantId": "guild"}`, nil},
	{admins, `listKeys {"tenantId": "guild"}`, nil},
	{admins, `deleteKey {"tenantId": "guild", "keyId": "KEY"}`, nil},
	{admins, `downloadBackup`, nil},
	{anyone, `createGuest {"tenant": "guild"}`, nil},
	{anyone, `listLanguages`, nil},
}

// A callerFixture has what is needed to construct each kind of caller.
type callerFixture struct {
	// owner is the tenant's key, in the session under test. elsewhere is the director of another
	// session.
	owner, elsewhere                caller
	guild                           tenant
	issuer                          *issuertest.Issuer
	key, relay, revoked, rivalRelay caller
}

func (p callerFixture) holding(token string) caller { return p.guild.holder(token) }

// outcomes has, for each audience, the reason that a caller gets from its calls.
type outcomes [claimants + 1]string

var (
	rejected = outcomes{
		unauthenticated, unauthenticated, unauthenticated, unauthenticated, unauthenticated, unauthenticated, unauthenticated, accepted,
		unauthenticated, unauthenticated, unauthenticated,
	}
	readOnly  = outcomes{accepted, accepted, denied, denied, denied, denied, denied, accepted, denied, denied, denied}
	playing   = outcomes{accepted, accepted, accepted, denied, denied, denied, denied, accepted, denied, denied, denied}
	directing = outcomes{accepted, accepted, accepted, accepted, denied, denied, denied, accepted, denied, denied, denied}
	keyed     = outcomes{accepted, accepted, accepted, accepted, accepted, accepted, denied, accepted, accepted, accepted, denied}
	seatless  = outcomes{accepted, noSession, noSession, noSession, denied, denied, denied, accepted, accepted, noSession, notFound}
)

func (o outcomes) in(a audience, token string) string {
	switch {
	case a != ownKeys:
		return o[a]
	case token == rivalKey:
		return notFound
	}
	return o[keysOnly]
}

// ofAPerson converts the outcomes of a seat's token to those of a person in the same seat.
func (o outcomes) ofAPerson() outcomes {
	o[keysAndPeople], o[claimants] = accepted, notFound
	return o
}

var callers = []struct {
	name string
	is   func(callerFixture) caller
	gets outcomes
}{
	{"no token", func(p callerFixture) caller { return p.holding("") }, rejected},
	{"a bad token", func(p callerFixture) caller { return p.holding("not-a-key-of-anybody") }, rejected},
	{"a seat's token with another secret", func(p callerFixture) caller { return p.owner.director().guessed() }, rejected},
	{"a seat's token moved to this session", func(p callerFixture) caller {
		return p.holding(strings.Replace(p.elsewhere.token, p.elsewhere.session, p.owner.session, 1))
	}, rejected},
	{"a deleted seat", func(p callerFixture) caller {
		seat := p.owner.director()
		p.owner.do(`deleteSeat {"seatId": "` + seat.seatID + `"}`)
		return seat
	}, rejected},
	{"a stored key with another secret", func(p callerFixture) caller { return p.key.guessed() }, rejected},
	{"a revoked key", func(p callerFixture) caller { return p.revoked }, rejected},
	{"a relay key that names nobody", func(p callerFixture) caller { return p.relay }, rejected},
	{"a guest's token with another signature", func(p callerFixture) caller { return p.guild.guest().guessed() }, rejected},
	{"an expired JWT", func(p callerFixture) caller { return p.guild.signedIn(p.issuer.TokenUntil("noor", time.Unix(1, 0))) }, rejected},

	{"another tenant's key", func(p callerFixture) caller { return p.holding(rivalKey) },
		outcomes{accepted, noSession, noSession, noSession, accepted, denied, denied, accepted, accepted, noSession, denied}},
	{"another tenant's person", func(p callerFixture) caller { return p.rivalRelay.speakingFor("noor") }, seatless},
	{"a relayed person with no seat", func(p callerFixture) caller { return p.relay.speakingFor("noor") }, seatless},
	{"a signed-in person with no seat", func(p callerFixture) caller { return p.guild.signedIn(p.issuer.Token("noor")) }, seatless},
	{"a guest with no seat", func(p callerFixture) caller { return p.guild.guest() }, seatless},
	{"another session's director", func(p callerFixture) caller { return p.elsewhere },
		outcomes{accepted, noSession, noSession, noSession, denied, denied, denied, accepted, denied, denied, denied}},
	{"a spectator", func(p callerFixture) caller { return p.owner.seat(apiv1.Role_ROLE_SPECTATOR, "ines") }, readOnly},
	{"another character's player", func(p callerFixture) caller { return p.owner.player("bram") }, readOnly},
	{"the character's player", func(p callerFixture) caller { return p.owner.player("ines") }, playing},
	{"a director", func(p callerFixture) caller { return p.owner.director() }, directing},
	{"a person who directs elsewhere", func(p callerFixture) caller {
		return p.owner.in(p.elsewhere.session).seating(p.guild.guest(), asDirector)
	}, seatless},
	{"a person whose seat was deleted", func(p callerFixture) caller {
		person := p.owner.seating(p.guild.guest(), asDirector)
		p.owner.do(remove(person))
		return person
	}, seatless},
	{"a director's namesake in another tenant", func(p callerFixture) caller {
		name := rand.Text()
		p.owner.seating(p.relay.speakingFor(name), asDirector)
		return p.rivalRelay.speakingFor(name)
	}, seatless},
	{"a guest who watches", func(p callerFixture) caller { return p.owner.seating(p.guild.guest(), asSpectator, "ines") }, readOnly.ofAPerson()},
	{"a guest who plays another character", func(p callerFixture) caller { return p.owner.seating(p.guild.guest(), asPlayer, "bram") }, readOnly.ofAPerson()},
	{"a signed-in person who plays the character", func(p callerFixture) caller {
		return p.owner.seating(p.guild.signedIn(p.issuer.Token(rand.Text())), asPlayer, "ines")
	}, playing.ofAPerson()},
	{"a relayed person who directs", func(p callerFixture) caller { return p.owner.seating(p.relay.speakingFor(rand.Text()), asDirector) }, directing.ofAPerson()},
	{"the key", func(p callerFixture) caller { return p.owner }, keyed},
	{"the tenant's second key", func(p callerFixture) caller { return p.holding(rotatedKey) }, keyed},
	{"a stored key", func(p callerFixture) caller { return p.key }, keyed},
	{"a key that names a person", func(p callerFixture) caller { return p.key.speakingFor("noor") },
		outcomes{denied, denied, denied, denied, denied, denied, denied, accepted, denied, denied, denied}},
	{"the admin", func(p callerFixture) caller { return p.guild.admin },
		outcomes{denied, denied, denied, denied, denied, accepted, accepted, accepted, denied, denied, denied}},
}

// guessed replaces the last part of the caller's token.
func (c caller) guessed() caller {
	c.token = c.token[:strings.LastIndex(c.token, ".")] + ".GUESS"
	return c
}

func newCallerFixture(s *server) callerFixture {
	p := callerFixture{issuer: issuertest.Start(s.t), rivalRelay: s.named("rivals").relayKey()}
	p.guild = s.named("guild").welcome(p.issuer)
	revoked, revoke := p.guild.newKey(false)
	p.guild.admin.do(revoke)
	p.key, p.relay, p.revoked = p.guild.key(), p.guild.relayKey(), revoked
	return p
}

func TestEveryRPCIsInTheTableOfCalls(t *testing.T) {
	var listed []string
	for _, call := range calls {
		listed = append(listed, strings.ToLower(strings.Fields(call.line)[0]))
	}
	for name, rpc := range rpcs {
		if !slices.Contains(listed, name) {
			t.Errorf("%s is not in the table of calls: say there who may make it", rpc.FullName())
		}
	}
}

func TestEveryCallerAgainstEveryRPC(t *testing.T) {
	eachTransport(t, func(t *testing.T, over transport) {
		s := over.onFile(t)
		p, export := newCallerFixture(s), s.open(mill()).export()
		s.newTenant(`{"id": "spare"}`)
		spareKey := must[*apiv1.CreateKeyResponse](p.guild.admin, &apiv1.CreateKeyRequest{TenantId: "guild"}).GetKey().GetId()
		for _, call := range calls {
			t.Run(strings.Fields(call.line)[0], func(t *testing.T) {
				p.elsewhere = s.open(mill()).under(t).director()
				var owner caller
				var request proto.Message
				for _, who := range callers {
					if request == nil {
						owner = s.open(mill()).under(t)
						for _, line := range call.before {
							owner.do(line)
						}
						request = requestOf(strings.NewReplacer("SEAT", owner.spectator().seatID, "KEY", spareKey).Replace(call.line))
						if call.audience == ownKeys {
							request = requestOf(strings.Replace(call.line, "WEBHOOK", owner.anyWebhook(), 1))
						}
						if upload, ok := request.(*apiv1.ImportSessionRequest); ok {
							upload.SessionId, upload.Chunk = owner.session+"-copy", export
						}
					}
					p.owner = owner
					c := who.is(p).under(t)
					if c.session = owner.session; call.audience == anyToken {
						c.session = ""
					}
					before := heard(owner.try(`getSession`)) + heard(owner.try(`listSeats`))

					_, err := c.call(request)
					if got, want := reasonOf(err), who.gets.in(call.audience, c.token); got != want {
						t.Errorf("%s got %s (%v), want %s", who.name, got, err, want)
					}
					if err == nil && call.audience >= players {
						request = nil // The next caller needs a session that this has not changed.
					} else if before != heard(owner.try(`getSession`))+heard(owner.try(`listSeats`)) {
						t.Errorf("%s changed the session or its seats", who.name)
					}
				}
			})
		}
	})
}

func TestTenantsShareNothing(t *testing.T) {
	eachTransport(t, func(t *testing.T, over transport) {
		s := over.onFile(t)
		guild, rivals := s.as(key).in("ours"), s.as(rivalKey).in("ours")
		guild.do(`createSession {"session": {"id": "ours", "name": "The guild's"}}`, requestID("open"))
		seat := guild.director()
		equal(t, "another tenant's session beside none", heard(rivals.try(`getSession`)), heard(rivals.in("nobodys").try(`getSession`)))
		equal(t, "another session beside none, to a seat",
			heard(seat.in(s.open(mill()).session).try(`getSession`)), heard(seat.in("nobodys").try(`getSession`)))

		rivals.do(`createSession {"session": {"id": "ours", "name": "The rivals'"}}`, requestID("open"))
		equal(t, "the rivals' list", undated(rivals.games()),
			[]*apiv1.SessionSummary{{Id: "ours", Name: "The rivals'", Revision: 1}})
		moved := seat
		moved.token = strings.Replace(seat.token, "guild", "rivals", 1)
		moved.refused(unauthenticated, `getSession`)

		rivals.do(`deleteSession`)
		equal(t, "the guild's session", seat.get().GetName(), "The guild's")
	})
}

func TestAKeyIsRotatedWithoutLosingSessionsOrSeats(t *testing.T) {
	eachTransport(t, func(t *testing.T, over transport) {
		s := over.onFile(t)
		owner := s.open(mill())
		player := owner.player("ines")

		s.config.APIKeys = []string{"guild:" + rotatedKey}
		s = s.restart()
		owner.on(s).refused(unauthenticated, `getSession`)
		s.as(rotatedKey).in(owner.session).do(inesHurt)
		player.on(s).do(`soakHarm ` + ines)
	})
}

func TestGetMeSaysWhoseTokenItIs(t *testing.T) {
	eachTransport(t, func(t *testing.T, over transport) {
		s := over.onFile(t)
		owner := s.open(mill())
		same(t, "a key", owner.do(`getMe`), &apiv1.GetMeResponse{Tenant: "guild"})
		player := owner.player("ines", "lurker")
		same(t, "a seat, without the hidden character", player.do(`getMe`), &apiv1.GetMeResponse{
			SessionId: owner.session,
			Seat:      &apiv1.Seat{Id: player.seatID, Role: apiv1.Role_ROLE_PLAYER, CharacterIds: []string{"ines"}},
		})
	})
}

func TestWithNoKeysOnlySeatsAreChecked(t *testing.T) {
	eachTransport(t, func(t *testing.T, over transport) {
		s := over.start(t, service.Config{APIKeys: []string{}})
		anyone := s.as("").in("home")
		session := mill()
		session.Id = "home"
		must[proto.Message](anyone, &apiv1.CreateSessionRequest{Session: session})
		same(t, "no token", anyone.do(`getMe`), &apiv1.GetMeResponse{Tenant: "default"})

		player := anyone.player("ines")
		player.refused(denied, inesHurt)
		// A token that fails must not fall back to the rights of none.
		anyone.do(`deleteSeat {"seatId": "` + player.seatID + `"}`)
		for _, token := range []string{player.token, key} {
			s.as(token).in("home").refused(unauthenticated, `getSession`)
		}
	})
}

func TestTheAuthorizationHeader(t *testing.T) {
	overGRPCAndREST(t, func(t *testing.T, over transport) {
		nobody := over.onFile(t).as("")
		for header, want := range map[string]string{
			"bearer " + key: "", "Bearer   " + key: "",
			key: unauthenticated, "Basic " + key: unauthenticated, "Bearer": unauthenticated, "Bearer guild:" + key: unauthenticated,
		} {
			refusal := nobody.withHeader("authorization", header).refused(cmp.Or(want, accepted), `getMe`)
			lacks(t, "the refusal", refusal.Message(), key)
		}
		nobody.withHeader("authorization", "Bearer "+key).withHeader("authorization", "Bearer "+rivalKey).refused(unauthenticated, `getMe`)
	})
}
