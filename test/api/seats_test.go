package api

import (
	"bytes"
	"log/slog"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"google.golang.org/genproto/googleapis/rpc/errdetails"

	apiv1 "github.com/boonbane/boonbane/gen/boonbane/api/v1"
	"github.com/boonbane/boonbane/service"
)

func (c caller) deleteSeat(seat caller) {
	c.t.Helper()
	c.do(`deleteSeat {"seatId": "` + seat.seatID + `"}`)
}

func (c caller) editSeat(seat caller, edit string) *apiv1.Seat {
	c.t.Helper()
	return c.do(`updateSeat {"seatId": "` + seat.seatID + `", ` + edit + `}`).(*apiv1.UpdateSeatResponse).GetSeat()
}

func TestSeatsAreEditedOutsideTheGame(t *testing.T) {
	eachTransport(t, func(t *testing.T, over transport) {
		owner := over.onFile(t).open(mill())
		before := owner.get()
		player := owner.player("ines")

		same(t, "a renamed seat", owner.editSeat(player, `"seat": {"name": "Noor"}`),
			&apiv1.Seat{Id: player.seatID, Name: "Noor", Role: apiv1.Role_ROLE_PLAYER, CharacterIds: []string{"ines"}})
		owner.editSeat(player, `"seat": {}, "updateMask": "characterIds"`)
		player.refused(denied, `listOptions `+ines)
		owner.editSeat(player, `"seat": {"characterIds": ["ines", "bram"]}`)
		player.do(`listOptions {"characterId": "bram"}`)

		owner.refused(invalid, `createSeat {"seat": {"name": "No role"}}`)
		owner.refused(invalid, `updateSeat {"seatId": "`+player.seatID+`", "seat": {}, "updateMask": "role"}`)
		owner.refused(notFound, `createSeat {"seat": {"role": "ROLE_PLAYER", "characterIds": ["nobody"]}}`)
		owner.refused(notFound, `updateSeat {"seatId": "none", "seat": {"name": "Noor"}}`)
		owner.deleteSeat(player)
		owner.refused(notFound, `deleteSeat {"seatId": "`+player.seatID+`"}`)
		same(t, "the session", owner.get(), before)
	})
}

func TestADeletedSeatStopsOnEveryReplica(t *testing.T) {
	eachTransport(t, func(t *testing.T, over transport) {
		first, second := over.twoReplicas(t)
		owner := first.open(mill())
		player, spectator := owner.player("ines").on(second), owner.spectator().on(second)
		player.do(inesRoll, requestID("before"))
		near, far, other := player.on(first).watching(), player.watching(), spectator.watching()

		owner.deleteSeat(player)
		player.refused(unauthenticated, `getSession`)
		player.refused(unauthenticated, inesRoll)
		player.refused(unauthenticated, inesRoll, requestID("before"))
		owner.do(inesHurt)
		near.ends(unauthenticated)
		far.ends(unauthenticated)
		other.reach(3)

		// Its streams end even if nothing is played.
		owner.deleteSeat(spectator)
		other.ends(unauthenticated)
	})
}

// replaceToken replaces a seat's token, and returns the seat and a caller with the new token.
func (c caller) replaceToken(seat caller, unseat bool) (*apiv1.Seat, caller) {
	c.t.Helper()
	replaced := must[*apiv1.ReplaceSeatTokenResponse](c, &apiv1.ReplaceSeatTokenRequest{SeatId: seat.seatID, Unseat: unseat})
	return replaced.GetSeat(), caller{t: c.t, conn: c.conn, token: replaced.GetToken(), session: c.session, seatID: seat.seatID}
}

func TestAReplacedTokenStopsOnEveryReplicaAndTheSeatStays(t *testing.T) {
	eachTransport(t, func(t *testing.T, over transport) {
		first, second := over.twoReplicas(t)
		owner := first.open(mill())
		director, lost := owner.director(), owner.player("ines").on(second)
		before := owner.editSeat(lost, `"seat": {"name": "Noor", "language": "de", "expireTime": "2100-01-01T00:00:00Z"}`)
		watch := lost.watching()

		after, fresh := director.replaceToken(lost, false)
		same(t, "the seat", after, before)
		lost.refused(unauthenticated, `getSession`)
		watch.ends(unauthenticated)
		fresh.on(second).do(inesRoll)

		director.refused(invalid, `replaceSeatToken {"seatId": "`+director.seatID+`"}`)
		director.refused(notFound, `replaceSeatToken {"seatId": "none"}`)
	})
}

func TestAPersonIsUnseatedOnlyOnRequest(t *testing.T) {
	onEveryStore(t, func(t *testing.T, first, _ *server) {
		b := first.newClub()
		owner := b.owner.begin()
		noor, omar := b.person("noor").in(owner.session), b.person("omar").in(owner.session)
		lost := owner.invitation("ines")
		_, invitation := owner.replaceToken(lost, false)
		noor.refused(notFound, claim(lost))
		noor.do(claim(invitation))
		watch := noor.watching()

		owner.refused(invalid, `replaceSeatToken {"seatId": "`+lost.seatID+`"}`)
		seat, next := owner.replaceToken(lost, true)
		same(t, "the seat", seat, &apiv1.Seat{Id: lost.seatID, Role: asPlayer, CharacterIds: []string{"ines"}, Claimable: true})
		watch.ends("SESSION_NOT_FOUND")
		noor.refused(notFound, claim(invitation))
		equal(t, "her games", noor.games(), nil)

		omar.do(claim(next))
		omar.do(inesRoll)
		equal(t, "his games", idsOf(omar.games()), []string{owner.session})
	})
}

func TestAChangedRoleGetsAFreshSessionOnItsStream(t *testing.T) {
	eachTransport(t, func(t *testing.T, over transport) {
		first, second := over.twoReplicas(t)
		owner := first.open(mill())
		seat, spectator := owner.player("ines").on(second), owner.spectator()
		watch := seat.watching()

		owner.editSeat(seat, `"seat": {"role": "ROLE_DIRECTOR"}`)
		same(t, "once a director", watch.news().GetSession(), owner.get())

		owner.editSeat(seat, `"seat": {"role": "ROLE_SPECTATOR"}`)
		seat.refused(denied, inesRoll)
		owner.do(`applyHarm {"characterId": "lurker", "stress": 1}`)
		lacks(t, "the stream, once a spectator", watch.reach(2), "lurker")
		same(t, "its copy", watch.held, spectator.get())
	})
}

func TestASeatDoesNotOutliveItsSession(t *testing.T) {
	eachTransport(t, func(t *testing.T, over transport) {
		s := over.onFile(t)
		session := mill()
		session.Id = "again"
		director := s.open(session).director()
		director.do(`deleteSession`)
		director.refused(unauthenticated, `getMe`)
		equal(t, "the new session's seats", heard(s.open(session).try(`listSeats`)), "")
		director.refused(unauthenticated, `getSession`)
	})
}

func TestASeatHasABurstOf100Calls(t *testing.T) {
	eachTransport(t, func(t *testing.T, over transport) {
		owner := over.onFile(t).open(mill())
		greedy, modest := owner.spectator(), owner.spectator()

		var served atomic.Int64
		// Each calls until it is refused, so that no call is served after the last refusal.
		refusals := make([]error, 16)
		var callers sync.WaitGroup
		for i := range refusals {
			callers.Go(func() {
				for refusals[i] == nil && served.Load() < 5000 {
					if _, refusals[i] = greedy.try(`getMe`); refusals[i] == nil {
						served.Add(1)
					}
				}
			})
		}
		callers.Wait()
		if slices.Contains(refusals, nil) || served.Load() < 100 {
			t.Fatalf("%d calls were served, want refusals soon after 100", served.Load())
		}
		var longest time.Duration
		for _, err := range refusals {
			equal(t, "the reason", reasonOf(err), rateLimited)
			delay := detailOf[*errdetails.RetryInfo](err).GetRetryDelay().AsDuration()
			if delay <= 0 {
				t.Fatalf("%v does not say when to try again", err)
			}
			longest = max(longest, delay)
		}

		modest.do(`getMe`)
		time.Sleep(longest)
		greedy.do(`getMe`)
		for range 300 {
			owner.do(`getMe`)
		}
	})
}

func TestASeatHolds20Streams(t *testing.T) {
	eachTransport(t, func(t *testing.T, over transport) {
		owner := over.onFile(t).open(mill())
		seat := owner.spectator()
		var last *stream
		for range 20 {
			last = seat.watching()
		}
		seat.refused(rateLimited, `watchSession`)
		owner.spectator().watching()
		for range 21 {
			owner.watching()
		}

		last.close()
		for tries := 0; ; tries++ {
			_, err := seat.try(`watchSession`)
			if err == nil {
				break
			}
			if tries == 500 {
				t.Fatalf("a closed stream still counts: %v", err)
			}
			time.Sleep(20 * time.Millisecond) // The server hears of the close a moment later.
		}
	})
}

func TestTokensAreNeitherStoredNorLoggedNorShownAgain(t *testing.T) {
	eachTransport(t, func(t *testing.T, over transport) {
		var logged bytes.Buffer
		file := filepath.Join(t.TempDir(), "games.db")
		s := over.start(t, service.Config{DataFile: file, Logger: slog.New(slog.NewTextHandler(&logged, &slog.HandlerOptions{Level: slog.LevelDebug}))})
		owner := s.open(mill())
		player := owner.player("ines")
		const wrongKey = "a-key-with-a-typing-slip"

		told := heard(player.try(inesRoll)) + heard(player.try(inesHurt)) + heard(player.try(`getMe`)) +
			heard(s.as(wrongKey).try(`getMe`)) + heard(s.as(player.token+"x").try(`getMe`)) +
			heard(owner.try(`listSeats`)) + heard(owner.editSeat(player, `"seat": {"name": "Noor"}`), nil)
		export := string(owner.export())
		s.stop()
		stored, err := os.ReadFile(file)
		if err != nil {
			t.Fatal(err)
		}
		if !bytes.Contains(stored, []byte(player.seatID)) || logged.Len() == 0 {
			t.Fatal("the seat is not in the file, or nothing was logged, so this would prove nothing")
		}
		secrets := []string{key, rotatedKey, rivalKey, wrongKey, player.token[strings.LastIndex(player.token, ".")+1:]}
		lacks(t, "what callers were told", told+export, secrets...)
		lacks(t, "the server's log", logged.String(), secrets...)
		lacks(t, "the data file", string(stored), secrets...)
		lacks(t, "the export", export, "Noor", "tokenHash")
	})
}
