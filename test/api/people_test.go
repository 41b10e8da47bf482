package api

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/types/known/timestamppb"

	apiv1 "github.com/boonbane/boonbane/gen/boonbane/api/v1"
	"github.com/boonbane/boonbane/internal/testkit/issuertest"
)

const (
	asDirector  = apiv1.Role_ROLE_DIRECTOR
	asPlayer    = apiv1.Role_ROLE_PLAYER
	asSpectator = apiv1.Role_ROLE_SPECTATOR

	lastDirector = "LAST_DIRECTOR"
)

// A club is a tenant whose people may create sessions.
type club struct {
	tenant
	owner, relay caller
}

func (s *server) newClub() club {
	s.t.Helper()
	n := s.newTenant(`{"usersCreateSessions": true, "guests": true, "quotas": {"maxSessions": 1000}}`)
	return club{n, n.key(), n.relayKey()}
}

func (b club) person(userID string) caller { return b.relay.speakingFor(userID) }

// seating gives a person a seat in the caller's session, and returns their caller for it.
func (c caller) seating(person caller, role apiv1.Role, characterIDs ...string) caller {
	c.t.Helper()
	created := c.add(&apiv1.Seat{UserId: person.me().GetUserId(), Role: role, CharacterIds: characterIDs})
	equal(c.t, "the token of a person's seat", created.GetToken(), "")
	person.session, person.seatID = c.session, created.GetSeat().GetId()
	return person
}

func (c caller) add(seat *apiv1.Seat) *apiv1.CreateSeatResponse {
	c.t.Helper()
	return must[*apiv1.CreateSeatResponse](c, &apiv1.CreateSeatRequest{Seat: seat})
}

func (c caller) seats() []*apiv1.Seat {
	c.t.Helper()
	return must[*apiv1.ListSeatsResponse](c, &apiv1.ListSeatsRequest{}).GetSeats()
}

// invitation creates a claimable seat, and returns a caller with its token.
func (c caller) invitation(characterIDs ...string) caller {
	c.t.Helper()
	created := c.add(&apiv1.Seat{Role: asPlayer, CharacterIds: characterIDs, Claimable: true})
	return caller{t: c.t, conn: c.conn, token: created.GetToken(), session: c.session, seatID: created.GetSeat().GetId()}
}

func claim(invitation caller) string { return fmt.Sprintf(`claimSeat {"token": %q}`, invitation.token) }
func forget(userID string) string    { return fmt.Sprintf(`deleteUser {"userId": %q}`, userID) }
func remove(seat caller) string      { return fmt.Sprintf(`deleteSeat {"seatId": %q}`, seat.seatID) }

func TestAPersonPlaysAsTheirSeatDoes(t *testing.T) {
	onEveryStore(t, func(t *testing.T, first, second *server) {
		b := first.newClub()
		owner := b.owner.begin()
		noor, token := owner.seating(b.person("noor"), asPlayer, "ines", "lurker").on(second), owner.player("ines")
		same(t, "her view", noor.get(), token.get())
		same(t, "who she is there", noor.me(), &apiv1.GetMeResponse{
			Tenant: b.id, UserId: "noor", SessionId: owner.session,
			Seat: &apiv1.Seat{Id: noor.seatID, Role: asPlayer, CharacterIds: []string{"ines"}, UserId: "noor"},
		})
		same(t, "who she is", noor.in("").do(`getMe`), &apiv1.GetMeResponse{Tenant: b.id, UserId: "noor"})

		watch := noor.watching()
		answer := noor.do(inesRoll, requestID("shot"))
		equal(t, "the change's seat", changeIn(answer).GetSeatId(), noor.seatID)
		same(t, "what she watches", watch.news().GetChange(), token.log()[0])
		same(t, "her repeat", noor.on(first).do(inesRoll, requestID("shot")), answer)

		owner.editSeat(noor, `"seat": {"role": "ROLE_DIRECTOR"}`)
		same(t, "her stream's new view", game(watch.news().GetSession()), game(owner.get()))
		watch.reach(changeIn(noor.do(inesHurt)).GetRevision())

		owner.do(remove(noor))
		watch.ends(noSession)
		noor.refused(noSession, inesRoll, requestID("shot"))

		// The other replica still has her old seat in memory.
		again := owner.seating(b.person("noor"), asPlayer, "ines").on(second)
		again.get()
		owner.do(remove(again))
		again = owner.seating(b.person("noor"), asPlayer, "ines").on(second)
		equal(t, "the seat of her next change", changeIn(again.do(inesRoll)).GetSeatId(), again.seatID)
	})
}

func TestAPersonHasEachSeatsOwnLimitOnStreams(t *testing.T) {
	eachTransport(t, func(t *testing.T, over transport) {
		b := over.onFile(t).newClub()
		owner := b.owner.begin()
		here, there := owner.seating(b.person("noor"), asSpectator), b.owner.begin().seating(b.person("noor"), asSpectator)
		for range 20 {
			here.watching()
		}
		here.refused(rateLimited, `watchSession`)
		there.watching()
		owner.seating(b.person("omar"), asSpectator).watching()
	})
}

func TestAPersonsStreamEndsWithTheirToken(t *testing.T) {
	t.Parallel()
	first, second := overGRPC.twoReplicas(t)
	issuer := issuertest.Start(t)
	guild := first.named("guild").welcome(issuer)
	owner := first.open(mill())
	relay, revoke := guild.newKey(true)
	streams := []*stream{
		owner.seating(guild.guest(), asPlayer).on(second).watching(),
		owner.seating(relay.speakingFor("omar"), asPlayer).on(second).watching(),
	}
	noor := owner.seating(guild.signedIn(issuer.Token("noor")), asPlayer).on(second)
	noor.get() // so that the issuer's keys are cached
	noor.token = issuer.TokenUntil("noor", time.Now().Add(4*time.Second))
	streams = append(streams, noor.watching())

	guild.update(`{}`, "guests").admin.do(revoke)
	for _, s := range streams {
		s.ends(unauthenticated)
	}
}

func TestWhoMayGiveAndSeeAUserID(t *testing.T) {
	eachTransport(t, func(t *testing.T, over transport) {
		b := over.onFile(t).newClub()
		owner := b.owner.begin()
		dara, noor := owner.seating(b.person("dara"), asDirector), owner.seating(b.person("noor"), asPlayer)
		guest := dara.seating(b.guest(), asPlayer, "ines")
		guest.do(inesRoll)
		guestID := guest.me().GetUserId()
		users := func(c caller) (ids []string) {
			for _, seat := range c.seats() {
				ids = append(ids, seat.GetUserId())
			}
			return slices.Sorted(slices.Values(ids))
		}
		equal(t, "what the key sees", users(owner), []string{"dara", guestID, "noor"})
		equal(t, "what a director sees", users(dara), []string{"", "", "dara"})

		give := func(userID, more string) string {
			return fmt.Sprintf(`createSeat {"seat": {"role": "ROLE_PLAYER", "userId": %q%s}}`, userID, more)
		}
		owner.refused(taken, give("noor", ""))
		dara.refused(taken, give(guestID, ""))
		equal(t, "a seated person beside a stranger", heard(dara.try(give("noor", ""))), heard(dara.try(give("nobody", ""))))
		dara.refused(denied, give("noor", ""))
		owner.director().do(give("guest-of-a-token", ""))
		owner.do(give(runes(255), ""))
		for _, line := range []string{
			give(runes(256), ""), strings.Replace(give("TAB", ""), "TAB", `a\tb`, 1),
			give("omar", `, "claimable": true`), give("omar", `, "expireTime": "2100-01-01T00:00:00Z"`),
		} {
			owner.refused(invalid, line)
		}

		edit := func(seat caller, userID string) string {
			return fmt.Sprintf(`updateSeat {"seatId": %q, "seat": {"name": "Renamed", "userId": %q}, "updateMask": "name,userId"}`, seat.seatID, userID)
		}
		owner.do(edit(noor, "noor"))
		dara.do(edit(guest, guestID))
		lacks(t, "a director's edit of the seat as it read it", heard(dara.do(edit(noor, "")), nil), "noor")
		for _, line := range []string{edit(noor, "omar"), edit(noor, ""), edit(owner.spectator(), "omar")} {
			owner.refused(invalid, line)
		}
		equal(t, "a right guess beside a wrong one", heard(dara.try(edit(noor, "noor"))), heard(dara.try(edit(noor, "omar"))))
		equal(t, "her seat", noor.me().GetSeat().GetName(), "Renamed")
	})
}

func TestASeatHasMetadata(t *testing.T) {
	eachTransport(t, func(t *testing.T, over transport) {
		owner := over.onFile(t).open(mill())
		seat := owner.player("ines")
		owner.editSeat(seat, `"seat": {"metadata": {"colour": "teal", "piece": "7"}}`)
		owner.editSeat(seat, `"seat": {"metadata": {"colour": "rust"}}`)
		owner.editSeat(seat, `"seat": {"name": "Noor"}`)
		equal(t, "its metadata", seat.me().GetSeat().GetMetadata(), map[string]string{"colour": "rust"})

		full := &apiv1.Seat{Role: asSpectator, Metadata: map[string]string{}}
		for i := range 20 {
			full.Metadata[fmt.Sprint(i)] = runes(4000)
		}
		for range 6 {
			owner.add(full)
		}
		_, err := owner.call(&apiv1.CreateSeatRequest{Seat: full})
		equal(t, "past 2 MiB in all", reasonOf(err), pastLimit)
	})
}

func TestAnInvitationIsClaimedOnce(t *testing.T) {
	onEveryStore(t, func(t *testing.T, first, second *server) {
		b := first.newClub()
		owner := b.owner.begin()
		invitation, noor := owner.invitation("ines", "lurker"), b.person("noor").in(owner.session)
		watch := invitation.on(second).watching()

		seated := owner.seating(b.person("omar"), asSpectator)
		seated.refused(taken, claim(invitation))
		answer := noor.do(claim(invitation))
		same(t, "the answer", answer, &apiv1.ClaimSeatResponse{
			SessionId: owner.session, Seat: &apiv1.Seat{Id: invitation.seatID, Role: asPlayer, CharacterIds: []string{"ines"}, UserId: "noor"},
		})
		same(t, "her repeat", noor.on(second).do(claim(invitation)), answer)
		same(t, "as it is pasted", noor.do(claim(caller{token: " " + invitation.token + "\r\n"})), answer)
		watch.ends(unauthenticated)
		invitation.refused(unauthenticated, `getSession`)
		noor.on(second).do(inesRoll)

		unspent, withdrawn, gone := owner.invitation(), owner.invitation(), b.owner.begin()
		owner.do(remove(withdrawn))
		orphan := gone.invitation()
		gone.do(`deleteSession`)
		expired := owner.invitation()
		owner.editSeat(expired, `"seat": {"expireTime": "2020-01-01T00:00:00Z"}`)
		stranger := b.person("pia")
		refusal := heard(nil, stranger.refused(notFound, `claimSeat`).Err())
		for name, token := range map[string]caller{
			"spent": invitation, "withdrawn": withdrawn, "expired": expired, "of a deleted session": orphan, "guessed": unspent.guessed(),
			"not claimable": owner.player(), "a key": owner, "another tenant's": first.open(mill()).invitation(),
		} {
			equal(t, name, heard(stranger.try(claim(token))), refusal)
			if name != "spent" {
				equal(t, name+", to someone seated", heard(noor.try(claim(token))), refusal)
			}
		}
		equal(t, "her own, with another secret", heard(noor.try(claim(invitation.guessed()))), refusal)
		equal(t, "the stranger's games", stranger.games(), nil)

		noor.do(remove(invitation))
		noor.refused(notFound, claim(invitation))
	})
}

func TestTwentyPeopleClaimOneSeatAtOnce(t *testing.T) {
	onEveryStore(t, func(t *testing.T, first, second *server) {
		b := first.newClub()
		owner := b.owner.begin()
		invitation := owner.invitation("ines")
		replies, reasons := together(20, b.relay, first, second, func(i int, c caller) (proto.Message, error) {
			return c.speakingFor(fmt.Sprint(i)).try(claim(invitation))
		})
		equal(t, "the outcomes", reasons, append(slices.Repeat([]string{notFound}, 19), accepted))
		for i, reply := range replies {
			won := reply.(*apiv1.ClaimSeatResponse).GetSeat() != nil
			equal(t, "whether it is in their list", len(b.person(fmt.Sprint(i)).games()) == 1, won)
			equal(t, "whether the seat is theirs", owner.seats()[0].GetUserId() == fmt.Sprint(i), won)
		}

		// One person's double clicks, and their claims of two seats, give one seat too.
		both := []caller{owner.invitation(), owner.invitation()}
		_, reasons = together(12, b.person("noor"), first, second, func(i int, c caller) (proto.Message, error) { return c.try(claim(both[i/2%2])) })
		equal(t, "her outcomes", reasons, slices.Concat(slices.Repeat([]string{taken}, 6), slices.Repeat([]string{accepted}, 6)))
		equal(t, "her games", idsOf(b.person("noor").games()), []string{owner.session})
	})
}

func TestATokenIsVoidAfterItsExpireTime(t *testing.T) {
	onOneAndTwoReplicas(t, func(t *testing.T, first, second *server) {
		b := first.newClub()
		owner := b.owner.begin()
		seat := owner.invitation("ines").on(second)
		watch := seat.watching()
		expiry := timestamppb.New(time.Now().Add(500 * time.Millisecond))
		must[proto.Message](owner, &apiv1.UpdateSeatRequest{SeatId: seat.seatID, Seat: &apiv1.Seat{ExpireTime: expiry}})
		_, err := watch.receive() // with no heartbeat first
		equal(t, "the stream's end", reasonOf(err), unauthenticated)
		equal(t, "whether it ended early", time.Now().Before(expiry.AsTime()), false)
		seat.refused(unauthenticated, inesRoll)

		owner.editSeat(seat, `"seat": {"expireTime": "9999-01-01T00:00:00Z"}`)
		seat.do(inesRoll)
		claimed := b.person("noor").do(claim(seat)).(*apiv1.ClaimSeatResponse).GetSeat()
		equal(t, "a claimed seat's expiry", claimed.GetExpireTime(), nil)
	})
}

func TestAPersonMayLeaveUnlessTheyAreTheLastDirector(t *testing.T) {
	onOneAndTwoReplicas(t, func(t *testing.T, first, second *server) {
		b := first.newClub()
		owner := b.owner.begin()
		dara, noor := owner.seating(b.person("dara"), asDirector), owner.seating(b.person("noor"), asSpectator)
		token := owner.player()
		token.refused(denied, remove(token))
		noor.refused(denied, remove(token))
		noor.refused(denied, `deleteSeat {"seatId": "nobodys"}`)
		noor.on(second).do(remove(noor))
		noor.refused(noSession, `getSession`)
		equal(t, "her games", noor.games(), nil)

		dara.refused(lastDirector, remove(dara))
		owner.editSeat(token, `"seat": {"role": "ROLE_DIRECTOR", "expireTime": "2020-01-01T00:00:00Z"}`)
		dara.refused(lastDirector, remove(dara))

		both := []caller{dara, owner.seating(b.person("omar"), asDirector)}
		_, reasons := together(2, dara, first, second, func(i int, c caller) (proto.Message, error) {
			both[i].conn = c.conn
			return both[i].try(remove(both[i]))
		})
		equal(t, "two directors who leave at once", reasons, []string{lastDirector, accepted})
	})
}

func TestCreateSeatIsSafeToSendAgain(t *testing.T) {
	onEveryStore(t, func(t *testing.T, first, second *server) {
		b := first.newClub()
		owner := b.owner.begin()
		const line = `createSeat {"seat": {"role": "ROLE_PLAYER", "claimable": true, "metadata": {"a": "1", "b": "2", "c": "3"}}}`
		send := func(c caller, fields ...field) (*apiv1.Seat, caller) {
			created := c.do(line, fields...).(*apiv1.CreateSeatResponse)
			return created.GetSeat(), b.holder(created.GetToken()).in(c.session)
		}
		seat, lost := send(owner, requestID("noor's"))
		again, token := send(owner.on(second).withHeader("idempotency-key", "noor's"))
		same(t, "the repeat's seat", again, seat)
		lost.refused(unauthenticated, `getSession`)
		token.get()
		owner.refused(reused, `createSeat {"seat": {"role": "ROLE_DIRECTOR"}}`, requestID("noor's"))

		b.person("noor").do(claim(token))
		claimed, nobody := send(owner, requestID("noor's"))
		equal(t, "a repeat once it is claimed", []string{claimed.GetId(), claimed.GetUserId(), nobody.token}, []string{seat.GetId(), "noor", ""})

		for _, asked := range []string{line, `createSeat {"seat": {"role": "ROLE_PLAYER", "userId": "omar"}}`} {
			_, reasons := together(8, owner, first, second, func(_ int, c caller) (proto.Message, error) { return c.try(asked, requestID(asked)) })
			equal(t, "repeats at once", reasons, slices.Repeat([]string{accepted}, 8))
		}
		equal(t, "the number of seats", len(owner.seats()), 3)
		equal(t, "Omar's games", idsOf(b.person("omar").games()), []string{owner.session})

		other, _ := send(owner.director(), requestID("noor's"))
		equal(t, "whether another caller's request id is the key's", other.GetId() == seat.GetId(), false)
	})
}
