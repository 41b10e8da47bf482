package api

import (
	"encoding/base64"
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"google.golang.org/protobuf/proto"

	apiv1 "github.com/boonbane/boonbane/gen/boonbane/api/v1"
	gamev1 "github.com/boonbane/boonbane/gen/boonbane/game/v1"
	"github.com/boonbane/boonbane/internal/testkit/issuertest"
)

func (c caller) games() []*apiv1.SessionSummary {
	c.t.Helper()
	return must[*apiv1.ListSessionsResponse](c, &apiv1.ListSessionsRequest{}).GetSessions()
}

// undated returns a list without its times.
func undated(sessions []*apiv1.SessionSummary) []*apiv1.SessionSummary {
	for _, session := range sessions {
		session.CreateTime, session.UpdateTime = nil, nil
	}
	return sessions
}

func sessionIn(reply proto.Message) *gamev1.Session {
	return reply.(interface{ GetSession() *gamev1.Session }).GetSession()
}

func gamesOf(userID string) string { return fmt.Sprintf(`listSessions {"userId": %q}`, userID) }

func TestMyGamesSayWhatTheyWaitFor(t *testing.T) {
	onEveryStore(t, func(t *testing.T, first, second *server) {
		b := first.newClub()
		owner := b.owner.begin()
		noor := owner.seating(b.person("noor"), asPlayer, "ines", "bram", "reeve", "lurker").on(second)
		others := []caller{owner.seating(b.person("dara"), asDirector, "ines"), owner.seating(b.person("omar"), asSpectator, "ines")}
		for _, step := range []struct{ line, want string }{
			{`startScene {"turnOrder": ["ines", "reeve", "bram"]}`, ""},
			{`advanceRound {"to": "ADVANCE_TO_TURN"}`, "ines TURN"},
			{callInes(d8), "ines TURN, ines CALL"},
			{`attack {"targetIds": ["bram"], "difficulty": "DIE_D6"}`, "bram DEFENCE, ines TURN, ines CALL"},
			{`undo`, "ines TURN, ines CALL"},
			{`updateCharacter {"characterId": "ines", "character": {"kind": "CHARACTER_KIND_COMPLEX", "difficulty": "DIE_D6", "hidden": true}}`, ""},
			{`undo`, "ines TURN, ines CALL"},
			{`advanceRound {"to": "ADVANCE_TO_TURN"}`, ""}, // An adversary's turn waits on no player.
			{`advanceRound {"to": "ADVANCE_TO_TURN"}`, "bram TURN"},
			{fmt.Sprintf(`updateSeat {"seatId": %q, "seat": {"characterIds": ["ines", "lurker"]}}`, noor.seatID), ""},
			{fmt.Sprintf(`updateSeat {"seatId": %q, "seat": {"characterIds": ["bram", "lurker"]}}`, noor.seatID), "bram TURN"},
			{`deleteCharacter {"characterId": "bram"}`, ""},
		} {
			owner.do(step.line)
			listed := noor.games()[0]
			var waits []string
			for _, wait := range listed.GetWaiting() {
				waits = append(waits, wait.GetCharacterId()+" "+strings.TrimPrefix(wait.GetReason().String(), "WAITING_"))
			}
			equal(t, "the waits after "+step.line, strings.Join(waits, ", "), step.want)
			same(t, "her seat", listed.GetSeat(), noor.me().GetSeat())
			lacks(t, "her list", heard(listed, nil), "lurker")
			same(t, "the key's list for her", owner.do(gamesOf("noor")), noor.do(gamesOf("noor")))
			for _, other := range others {
				lacks(t, "what waits on one who is no player", fmt.Sprint(other.games()[0].GetWaiting()), "ines")
			}
		}
	})
}

func TestAListedSessionHasItsTimes(t *testing.T) {
	eachTransport(t, func(t *testing.T, over transport) {
		b := over.onFile(t).newClub()
		dara := b.person("dara").begin()
		created := dara.games()[0]
		same(t, "a new session's times", created.GetUpdateTime(), created.GetCreateTime())
		change := changeIn(dara.do(inesHurt))
		dara.spectator()
		want := &apiv1.SessionSummary{
			Id: dara.session, Name: mill().GetName(), Revision: 2, CreateTime: created.GetCreateTime(), UpdateTime: change.GetTime(),
		}
		same(t, "in the tenant's list", b.owner.games()[0], want)
		want.Seat = dara.me().GetSeat()
		same(t, "in hers", dara.games()[0], want)

		b.owner.in("0-imported").restore(dara.export()) // which sorts before any id that the server picks
		imported := b.owner.games()[0]
		if made := imported.GetCreateTime().AsTime(); !made.After(change.GetTime().AsTime()) || !made.Equal(imported.GetUpdateTime().AsTime()) {
			t.Errorf("an import is listed as %v, want the time of the import twice", imported)
		}
	})
}

func TestMyGamesArePaged(t *testing.T) {
	onOneAndTwoReplicas(t, func(t *testing.T, first, second *server) {
		b := first.newClub()
		ids := make([]string, 55) // past one read of the index
		together(len(ids), b.owner, first, second, func(i int, c caller) (proto.Message, error) {
			ids[i] = fmt.Sprint("game-", i)
			_, _ = c.try(fmt.Sprintf(`createSession {"session": {"id": %q}}`, ids[i]))
			return c.in(ids[i]).try(`createSeat {"seat": {"role": "ROLE_PLAYER", "userId": "noor"}}`)
		})
		slices.Sort(ids)
		b.owner.begin()
		noor := b.person("noor")
		equal(t, "in one page", pages(noor, first, second, `listSessions`), [][]string{ids})
		equal(t, "in pages of 11", pages(noor, first, second, `listSessions {"pageSize": 11}`), slices.Collect(slices.Chunk(ids, 11)))

		// A session that is made again under its id is not hers.
		b.owner.in(ids[0]).do(`deleteSession`)
		b.owner.do(fmt.Sprintf(`createSession {"session": {"id": %q}}`, ids[0]))
		equal(t, "after a delete", idsOf(noor.games()), ids[1:])
	})
}

func TestPeopleCreateImportAndCopy(t *testing.T) {
	onEveryStore(t, func(t *testing.T, first, second *server) {
		b := first.newClub()
		dara := b.person("dara").begin()
		same(t, "her view", dara.get(), b.owner.in(dara.session).get())
		dara.do(inesHurt)
		export := dara.export()
		made := []string{dara.session, dara.on(second).in("").restore(export).GetId(), sessionIn(dara.do(`copySession`)).GetId()}
		for _, id := range made {
			seats := dara.in(id).seats()
			equal(t, "the seats", seats, []*apiv1.Seat{{Id: seats[0].GetId(), Role: asDirector, UserId: "dara"}})
			lacks(t, "the export", string(dara.in(id).export()), "dara")
		}
		equal(t, "her games", idsOf(dara.on(second).games()), slices.Sorted(slices.Values(made)))

		dara.refused(invalid, `createSession {"session": {"id": "mine"}}`)
		dara.refused(invalid, `copySession {"copy": {"id": "mine"}}`)
		_, err := dara.call(&apiv1.ImportSessionRequest{SessionId: "mine", Chunk: export})
		equal(t, "an import under an id", reasonOf(err), invalid)
		b.owner.in(dara.session).seating(b.person("noor"), asPlayer).refused(denied, `copySession`)
		b.person("omar").in(dara.session).refused(noSession, `copySession`)

		b.update(`{}`, "usersCreateSessions")
		for _, line := range []string{`createSession`, `copySession`, `importSession {"sessionId": ""}`} {
			dara.refused(denied, line)
		}
	})
}

func TestAPersonsRequestIDIsTheirsAlone(t *testing.T) {
	onOneAndTwoReplicas(t, func(t *testing.T, first, second *server) {
		b := first.newClub()
		create := func(c caller) proto.Message {
			return must[proto.Message](c, &apiv1.CreateSessionRequest{Session: mill(), RequestId: "first"})
		}
		answer := create(b.person("dara"))
		dara := b.person("dara").in(sessionIn(answer).GetId())
		same(t, "her repeat", create(dara.on(second)), answer)
		dara.refused(reused, `createSession`, requestID("first"))
		equal(t, "her games and seats", []int{len(dara.games()), len(dara.seats())}, []int{1, 1})
		for _, other := range []caller{b.person("noor"), b.owner, first.newClub().person("dara")} {
			equal(t, "whether another's session has her id", sessionIn(create(other)).GetId() == dara.session, false)
		}

		dara.seatID = dara.me().GetSeat().GetId()
		dara.director() // so that the game outlasts her seat
		b.owner.in(dara.session).editSeat(dara, `"seat": {"role": "ROLE_SPECTATOR"}`)
		lacks(t, "her repeat as a spectator", heard(create(dara), nil), "lurker")
		dara.do(remove(dara))
		dara.refused(noSession, `createSession`, requestID("first"))
		equal(t, "her games", dara.games(), nil)
	})
}

func TestAPersonMayCreateOnlySoManySessions(t *testing.T) {
	onOneAndTwoReplicas(t, func(t *testing.T, first, second *server) {
		b := first.newClub()
		b.update(`{"quotas": {"maxSessionsPerUser": 2}}`, "")
		b.owner.begin().seating(b.person("dara"), asDirector) // She did not create this one, so it does not count.
		left := b.person("dara").begin()
		answer := left.do(`copySession`, requestID("last"))
		dara := left.in(sessionIn(answer).GetId())
		same(t, "a repeat of what took her last place", left.do(`copySession`, requestID("last")), answer)

		left.director()
		left.do(`deleteSeat {"seatId": "` + left.me().GetSeat().GetId() + `"}`)
		dara.refused(pastQuota, `createSession`)
		dara.refused(pastQuota, `copySession`)
		dara.in("").refused(pastQuota, `importSession`)
		b.person("noor").begin()

		b.owner.on(second).in(left.session).do(`deleteSession`)
		dara.begin()
		dara.refused(pastQuota, `createSession`)
	})
}

func TestForgettingAPerson(t *testing.T) {
	onEveryStore(t, func(t *testing.T, first, second *server) {
		b := first.newClub()
		b.update(`{"quotas": {"maxSessionsPerUser": 3}}`, "")
		dara := b.person("dara")
		alone, shared, abandoned, joined := dara.begin(), dara.begin(), dara.begin(), b.owner.begin()
		noor := b.owner.in(shared.session).seating(b.person("noor"), asPlayer, "ines")
		b.owner.in(abandoned.session).do(`deleteSeat {"seatId": "` + abandoned.me().GetSeat().GetId() + `"}`)
		joined.seating(dara, asPlayer, "ines").do(`declareIntention {"characterId": "ines", "intention": "Wade across"}`)
		namesake := first.newClub().person("dara").begin()
		watch := shared.on(second).watching()

		noor.refused(denied, forget("dara"))
		b.owner.refused(invalid, forget(runes(256)))
		dara.do(forget("dara"))
		b.owner.on(second).do(forget("dara"))
		watch.ends(noSession)
		equal(t, "her games", dara.games(), nil)
		equal(t, "the tenant's", idsOf(b.owner.games()), slices.Sorted(slices.Values([]string{shared.session, joined.session})))
		alone.refused(noSession, `getSession`)
		equal(t, "the seats left", idsOf(b.owner.in(shared.session).seats()), []string{noor.seatID})
		equal(t, "what she typed", joined.character("ines").GetPlay().GetIntention(), "Wade across")
		namesake.get()

		// The session that others still play no longer counts against her quota, and is not deleted with
		// her.
		dara.do(forget("dara"))
		b.owner.in(shared.session).get()
		for range 3 {
			dara.begin()
		}
		noor.do(remove(noor))
		b.owner.in(shared.session).refused(noSession, `getSession`)
	})
}

func TestAnyPrintableUserIDServes(t *testing.T) {
	onEveryStore(t, func(t *testing.T, first, _ *server) {
		b := first.newClub()
		owner := b.owner.begin()
		users := []string{"a", "a:b", "a/b", "a/", "/a", "a//b", "auth0|1", "}{", "a%2Fb", "100%", "a b+c", "?#&=", "a:watch", "*", "Ærø 🎲"}
		for _, user := range users {
			owner.seating(b.person(user), asSpectator)
		}
		for i, user := range users {
			equal(t, user+"'s seat", owner.do(gamesOf(user)).(*apiv1.ListSessionsResponse).GetSessions()[0].GetSeat().GetUserId(), user)
			owner.do(forget(user))
			equal(t, user+"'s games", b.person(user).games(), nil)
			equal(t, "the seats left", len(owner.seats()), len(users)-1-i)
		}
	})
}

// hears is like heard(c.try(line)), and retries while the caller is rate limited.
func (c caller) hears(line string, fields ...field) string {
	for {
		if reply, err := c.try(line, fields...); reasonOf(err) != rateLimited {
			return heard(reply, err)
		}
		time.Sleep(20 * time.Millisecond)
	}
}

// An outsider gets the same response about somebody else's session as about one that does not
// exist.
func TestNobodyLearnsOfAnothersGames(t *testing.T) {
	eachTransport(t, func(t *testing.T, over transport) {
		s, issuer := over.onFile(t), issuertest.Start(t)
		b, rivals := s.newClub(), s.newClub()
		b.welcome(issuer)
		host := b.person("private-host").begin()
		guest := host.seating(b.guest(), asPlayer, "ines")
		friend, invitation := b.signedIn(issuer.Token("private-friend")).in(host.session), host.invitation("bram")
		friend.do(claim(invitation))
		guestID := guest.me().GetUserId()
		host.do(`copySession`)
		hostsToken := nextPageToken(host.do(`listSessions {"pageSize": 1}`))

		outsiders := map[string]caller{
			"a relayed person": b.person("noor"), "a signed-in person": b.signedIn(issuer.Token("omar")), "a guest": b.guest(),
			"another tenant's key": rivals.owner, "the host's namesake there": rivals.person("private-host"), "its guest": rivals.guest(),
		}
		for name, outsider := range outsiders {
			own := []string{outsider.begin().session, outsider.begin().session}
			page := outsider.do(`listSessions {"pageSize": 1}`).(*apiv1.ListSessionsResponse)
			token, _ := base64.RawURLEncoding.DecodeString(page.GetNextPageToken())
			equal(t, name+"'s page token", string(token), "sessions:"+page.GetSessions()[0].GetId())
			for _, id := range own {
				outsider.in(id).do(`deleteSession`)
			}

			for _, call := range calls {
				line := strings.Replace(call.line, "SEAT", guest.seatID, 1)
				if call.audience >= watchers && call.audience <= directors || strings.HasPrefix(line, "copySession") {
					equal(t, name+", "+line, outsider.in(host.session).hears(line), outsider.in("nobodys").hears(line))
				}
			}
			equal(t, name+", a spent invitation", outsider.hears(claim(invitation)), outsider.hears(`claimSeat {"token": "x"}`))
			equal(t, name+", the guest's games", outsider.hears(gamesOf(guestID)), outsider.hears(gamesOf("guest-nobody")))
			equal(t, name+", the host's next page", outsider.hears(`listSessions`, field{"page_token", hostsToken}), "")
			equal(t, name+", forgetting", outsider.hears(forget(guestID)), outsider.hears(forget("guest-nobody")))
		}

		// Those at one table do not learn who the others are.
		for _, c := range []caller{host, guest, friend} {
			watch := c.watching()
			guest.do(inesRoll)
			last := changeIn(friend.do(`declareIntention {"characterId": "bram", "intention": "Wait"}`))
			text := watch.reach(last.GetRevision()) + string(host.export())
			for _, line := range []string{`getSession`, `listChanges`, `listSeats`, `listSessions`, `getMe`} {
				text += heard(c.try(line))
			}
			me := c.me().GetUserId()
			lacks(t, "what "+me+" hears", text, slices.DeleteFunc([]string{"private-host", "private-friend", guestID}, func(id string) bool { return id == me })...)
		}
		lacks(t, "the log and the export", string(host.export())+heard(b.owner.in(host.session).try(`listChanges`)), "private-", guestID)
	})
}
