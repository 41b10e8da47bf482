package faults

import (
	"context"
	"crypto/rand"
	"errors"
	"io"
	"os"
	"regexp"
	"strconv"
	"strings"
	"sync"
	"testing"

	"google.golang.org/protobuf/types/known/timestamppb"

	apiv1 "github.com/boonbane/boonbane/gen/boonbane/api/v1"
	gamev1 "github.com/boonbane/boonbane/gen/boonbane/game/v1"
	"github.com/boonbane/boonbane/internal/testkit/process"
)

const pastQuota = "QUOTA_EXCEEDED"

// openClub creates the tenant "club", in which guests may start games.
func (f coldFleet) openClub() {
	club := &apiv1.Tenant{Id: "club", Guests: true, UsersCreateSessions: true, Quotas: &apiv1.Quotas{MaxSessions: 1000}}
	_, err := f.tenants.CreateTenant(f.as(adminKey), &apiv1.CreateTenantRequest{Tenant: club})
	must(f.t, err)
}

func (f coldFleet) newGuest() *apiv1.CreateGuestResponse {
	guest, err := f.tenants.CreateGuest(f.t.Context(), &apiv1.CreateGuestRequest{Tenant: "club"})
	must(f.t, err)
	return guest
}

func (f coldFleet) addSeat(director context.Context, id string, seat *apiv1.Seat) *apiv1.CreateSeatResponse {
	created, err := f.far.CreateSeat(director, &apiv1.CreateSeatRequest{SessionId: id, Seat: seat})
	must(f.t, err)
	return created
}

var usedMemory = regexp.MustCompile(`used_memory:(\d+)`)

func (f coldFleet) usedMemory() int {
	used, err := strconv.Atoi(usedMemory.FindStringSubmatch(f.redis.Client.Info(f.t.Context(), "memory").Val())[1])
	must(f.t, err)
	return used
}

func TestCallsAboutSeatsLeaveAGameParked(t *testing.T) {
	f := startColdFleet(t)
	session := &gamev1.Session{Characters: []*gamev1.Character{{Id: "seen"}, {Id: "gone"}, {
		Id: "hidden", Hidden: true, Kind: gamev1.CharacterKind_CHARACTER_KIND_COMMON, SkillSets: []*gamev1.SkillSet{{Name: "Lurker", Die: gamev1.Die_DIE_D6}},
	}}}
	created, err := f.far.CreateSession(f.key, &apiv1.CreateSessionRequest{Session: session})
	must(t, err)
	id, all := created.GetSession().GetId(), []string{"seen", "hidden", "gone"}
	player := f.addSeat(f.key, id, &apiv1.Seat{Role: apiv1.Role_ROLE_PLAYER, CharacterIds: all})
	director := f.addSeat(f.key, id, &apiv1.Seat{Role: apiv1.Role_ROLE_DIRECTOR, CharacterIds: all})
	_, err = f.far.DeleteCharacter(f.key, &apiv1.DeleteCharacterRequest{SessionId: id, CharacterId: "gone"})
	must(t, err)

	f.staysParked("default", id, func() {
		for seat, want := range map[*apiv1.CreateSeatResponse][]string{player: all[:1], director: all[:2]} {
			me, err := f.far.GetMe(f.as(seat.GetToken()), &apiv1.GetMeRequest{})
			must(t, err)
			wantSame(t, "the seat", me.GetSeat(), &apiv1.Seat{Id: seat.GetSeat().GetId(), Role: seat.GetSeat().GetRole(), CharacterIds: want})
		}
		f.addSeat(f.key, id, &apiv1.Seat{Role: apiv1.Role_ROLE_SPECTATOR})
		seats, err := f.far.ListSeats(f.as(director.GetToken()), &apiv1.ListSeatsRequest{SessionId: id})
		if must(t, err); len(seats.GetSeats()) != 3 {
			t.Errorf("the seats are %v", seats)
		}
		changes, err := f.far.ListChanges(f.key, &apiv1.ListChangesRequest{SessionId: id, AfterRevision: 2})
		must(t, err)
		wantSame(t, "a poll for changes", changes, &apiv1.ListChangesResponse{})
	})

	// Only the whole game can say whether a character exists.
	_, err = f.far.CreateSeat(f.key, &apiv1.CreateSeatRequest{SessionId: id, Seat: &apiv1.Seat{Role: apiv1.Role_ROLE_PLAYER, CharacterIds: []string{"nobody"}}})
	wantReason(t, err, "NOT_FOUND")
	_, err = f.far.ResolveAction(f.key, newRoll(id, "seen"))
	must(t, err)
}

func TestShuttingSomeoneOutNeedsNeitherRoomNorTheColdStore(t *testing.T) {
	f := startColdFleet(t)
	f.openClub()
	host, friend, loner := f.newGuest(), f.newGuest(), f.newGuest()
	id, lonely, asHost := f.begin(host.GetToken()), f.begin(loner.GetToken()), f.as(host.GetToken())
	director := func() *apiv1.CreateSeatResponse {
		return f.addSeat(asHost, id, &apiv1.Seat{Role: apiv1.Role_ROLE_DIRECTOR})
	}
	removed, demoted, expired := director(), director(), director()
	f.addSeat(asHost, id, &apiv1.Seat{Role: apiv1.Role_ROLE_DIRECTOR, UserId: friend.GetUserId(), CharacterIds: cast[:1]})
	f.awaitParked("club", lonely)

	f.staysParked("club", id, func() {
		must(t, os.Rename(f.folder, f.folder+".away"))
		defer func() { must(t, os.Rename(f.folder+".away", f.folder)) }()
		f.redis.Do("CONFIG", "SET", "maxmemory", 1)
		defer f.redis.Do("CONFIG", "SET", "maxmemory", 0)

		_, err := f.far.DeleteSeat(asHost, &apiv1.DeleteSeatRequest{SessionId: id, SeatId: removed.GetSeat().GetId()})
		must(t, err)
		_, err = f.far.UpdateSeat(asHost, &apiv1.UpdateSeatRequest{SessionId: id, SeatId: demoted.GetSeat().GetId(), Seat: &apiv1.Seat{Role: apiv1.Role_ROLE_PLAYER}})
		must(t, err)
		_, err = f.far.UpdateSeat(asHost, &apiv1.UpdateSeatRequest{SessionId: id, SeatId: expired.GetSeat().GetId(), Seat: &apiv1.Seat{ExpireTime: timestamppb.Now()}})
		must(t, err)
		for _, guest := range []*apiv1.CreateGuestResponse{friend, loner} {
			_, err = f.far.DeleteUser(f.as(guest.GetToken()), &apiv1.DeleteUserRequest{UserId: guest.GetUserId()})
			must(t, err)
		}
		for token, reason := range map[string]string{
			removed.GetToken(): "UNAUTHENTICATED", demoted.GetToken(): "PERMISSION_DENIED", expired.GetToken(): "UNAUTHENTICATED", friend.GetToken(): "SESSION_NOT_FOUND",
		} {
			_, err = f.near.DeleteSession(f.as(token), &apiv1.DeleteSessionRequest{SessionId: id})
			wantReason(t, err, reason)
		}
	})
	if f.field("club", lonely, "parked") != "" {
		t.Error("the forgotten guest's own game is still there")
	}

	process.Await(t, "the game to wake", func() bool {
		_, err := f.far.ResolveAction(asHost, newRoll(id, cast[0]))
		return err == nil
	})
	seats, err := f.far.ListSeats(asHost, &apiv1.ListSeatsRequest{SessionId: id})
	if must(t, err); len(seats.GetSeats()) != 3 {
		t.Errorf("the seats are %v", seats)
	}
}

func TestGuestsLeaveAFifthOfRedisToTheOtherTenants(t *testing.T) {
	f := startColdFleet(t)
	f.openClub()
	host := f.newGuest()
	parked, asHost := f.begin(host.GetToken()), f.as(host.GetToken())
	f.awaitParked("club", parked)
	var guests [8]string
	for i := range guests {
		guests[i] = f.newGuest().GetToken()
	}
	f.near.Terminate() // Parking would make room.

	creation := &apiv1.CreateSessionRequest{Session: &gamev1.Session{Characters: []*gamev1.Character{{Id: cast[0]}}}, RequestId: "once"}
	created, err := f.far.CreateSession(asHost, creation)
	must(t, err)
	id, house := created.GetSession().GetId(), f.begin(flagKey)
	roll := newRoll(id, cast[0])
	rolled, err := f.far.ResolveAction(asHost, roll)
	must(t, err)
	seat := f.addSeat(asHost, id, &apiv1.Seat{Role: apiv1.Role_ROLE_SPECTATOR})
	var export []byte
	download, err := f.far.ExportSession(asHost, &apiv1.ExportSessionRequest{SessionId: id})
	for err == nil {
		var part *apiv1.ExportSessionResponse
		part, err = download.Recv()
		export = append(export, part.GetChunk()...)
	}
	if !errors.Is(err, io.EOF) {
		t.Fatal(err)
	}

	// The server has seen the limit once it refuses what fits under no limit.
	most := f.usedMemory() + 12<<20
	f.redis.Do("CONFIG", "SET", "maxmemory", f.usedMemory())
	awaitOutcome := func(want string) {
		process.Await(t, "the server to read Redis's memory", func() bool {
			_, err := f.far.Narrate(asHost, &apiv1.NarrateRequest{SessionId: id, Command: &gamev1.Narrate{Text: "Anyone there?"}})
			return reasonOf(err) == want
		})
	}
	awaitOutcome(pastQuota)
	f.redis.Do("CONFIG", "SET", "maxmemory", most)
	awaitOutcome("")

	var flood sync.WaitGroup
	for _, token := range guests {
		game := f.begin(token)
		flood.Go(func() {
			var err error
			for guest := f.as(token); err == nil || reasonOf(err) == "RATE_LIMITED"; {
				batch := &gamev1.Batch{}
				for range 4 {
					var text strings.Builder // Random, so that sealing saves little.
					for text.Len() < 3900 {
						text.WriteString(rand.Text())
					}
					batch.Commands = append(batch.Commands, &gamev1.Command{Verb: &gamev1.Command_Narrate{Narrate: &gamev1.Narrate{Text: text.String()}}})
				}
				_, err = f.far.Batch(guest, &apiv1.BatchRequest{SessionId: game, Command: batch})
			}
			wantReason(t, err, pastQuota)
		})
	}
	flood.Wait()
	if percent := 100 * f.usedMemory() / most; percent < 60 || percent > 90 {
		t.Errorf("the guests stopped with Redis %d%% full", percent)
	}

	// Redis's own use varies, so hold it clearly between four fifths and full.
	f.redis.Do("CONFIG", "SET", "maxmemory", f.usedMemory()*100/88)
	awaitOutcome(pastQuota)
	asHost = f.as(host.GetToken())
	_, err = f.far.CreateSession(asHost, &apiv1.CreateSessionRequest{})
	wantReason(t, err, pastQuota)
	_, err = f.far.CopySession(asHost, &apiv1.CopySessionRequest{SessionId: id})
	wantReason(t, err, pastQuota)
	_, err = f.far.CreateSeat(asHost, &apiv1.CreateSeatRequest{SessionId: id, Seat: &apiv1.Seat{Role: apiv1.Role_ROLE_SPECTATOR}})
	wantReason(t, err, pastQuota)
	_, err = f.far.GetSession(asHost, &apiv1.GetSessionRequest{SessionId: parked})
	wantReason(t, err, pastQuota)
	upload, err := f.far.ImportSession(asHost)
	must(t, err)
	_ = upload.Send(&apiv1.ImportSessionRequest{Chunk: export}) // CloseAndRecv gives any error.
	_, err = upload.CloseAndRecv()
	wantReason(t, err, pastQuota)

	createdAgain, err := f.far.CreateSession(asHost, creation)
	must(t, err)
	wantSame(t, "a repeated creation", createdAgain, created)
	rolledAgain, err := f.far.ResolveAction(asHost, roll)
	must(t, err)
	wantSame(t, "a repeated roll", rolledAgain, rolled)
	_, err = f.far.DeleteSeat(asHost, &apiv1.DeleteSeatRequest{SessionId: id, SeatId: seat.GetSeat().GetId()})
	must(t, err)
	_, err = f.far.ResolveAction(f.as(flagKey), newRoll(house, cast[0]))
	must(t, err)
}
