package faults

import (
	"bytes"
	"context"
	"crypto/rand"
	"io"
	"net"
	"regexp"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"google.golang.org/grpc/metadata"

	apiv1 "github.com/boonbane/boonbane/gen/boonbane/api/v1"
	gamev1 "github.com/boonbane/boonbane/gen/boonbane/game/v1"
	"github.com/boonbane/boonbane/internal/testkit/process"
)

// A tap is a TCP proxy between a replica and Redis that lets a test intercept what the replica
// sends.
type tap struct {
	url string
	// onSend, if set, is called with each chunk that the replica sends. Calling pass forwards the
	// chunk.
	onSend atomic.Pointer[func(sent []byte, pass func())]
}

func startTap(t *testing.T, redisURL string) *tap {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	must(t, err)
	t.Cleanup(func() { _ = listener.Close() })
	tap := &tap{url: "redis://" + listener.Addr().String()}
	go func() {
		for {
			replica, err := listener.Accept()
			if err != nil {
				return
			}
			go tap.serve(replica, strings.TrimPrefix(redisURL, "redis://"))
		}
	}()
	return tap
}

func (p *tap) serve(replica net.Conn, redisAddr string) {
	defer replica.Close()
	redis, err := net.Dial("tcp", redisAddr)
	if err != nil {
		return
	}
	defer redis.Close()
	go func() {
		_, _ = io.Copy(replica, redis)
		_ = replica.Close() // so that the replica learns when Redis's side has closed
	}()
	for buffer := make([]byte, 1<<20); ; {
		n, err := replica.Read(buffer)
		if err != nil {
			return
		}
		pass := func() { _, _ = redis.Write(buffer[:n]) }
		if onSend := p.onSend.Load(); onSend != nil {
			(*onSend)(buffer[:n], pass)
		} else {
			pass()
		}
	}
}

// A relayFleet is a fleet whose tenant has a relay key, plus a third replica behind a tap.
type relayFleet struct {
	fleet
	key, relay string
	tap        *tap
	tapped     replica
}

func startRelayFleet(t *testing.T) relayFleet {
	w := relayFleet{fleet: startFleet(t)}
	_, err := w.tenants.UpdateTenant(w.as(adminKey), &apiv1.UpdateTenantRequest{
		TenantId: "club", Tenant: &apiv1.Tenant{UsersCreateSessions: true, Quotas: &apiv1.Quotas{MaxSessions: 1000}},
	})
	must(t, err)
	relay, err := w.tenants.CreateKey(w.as(adminKey), &apiv1.CreateKeyRequest{TenantId: "club", Key: &apiv1.Key{Relay: true}})
	must(t, err)
	w.key, w.relay, w.tap = w.newKey().GetSecret(), relay.GetSecret(), startTap(t, w.redis.URL)
	w.tapped = startReplica(t, "--redis", w.tap.url, "--admin-key", adminKey)
	return w
}

func (w relayFleet) person(userID string) context.Context {
	return metadata.AppendToOutgoingContext(w.as(w.relay), "boonbane-user", userID)
}

func (w relayFleet) seat(session string, seat *apiv1.Seat) *apiv1.CreateSeatResponse {
	created, err := w.near.CreateSeat(w.as(w.key), &apiv1.CreateSeatRequest{SessionId: session, Seat: seat})
	must(w.t, err)
	return created
}

// wantConsistentList checks that a person's list has just the sessions that they can read, and returns it.
func (w relayFleet) wantConsistentList(userID string) (listed []string) {
	w.t.Helper()
	var seated []string
	all, err := w.near.ListSessions(w.as(w.key), &apiv1.ListSessionsRequest{})
	must(w.t, err)
	for _, session := range all.GetSessions() {
		if _, err := w.near.GetSession(w.person(userID), &apiv1.GetSessionRequest{SessionId: session.GetId()}); err == nil {
			seated = append(seated, session.GetId())
		}
	}
	games, err := w.near.ListSessions(w.person(userID), &apiv1.ListSessionsRequest{PageSize: 1})
	must(w.t, err)
	for _, game := range games.GetSessions() {
		listed = append(listed, game.GetId())
	}
	if !slices.Equal(listed, seated) || games.GetNextPageToken() != "" {
		w.t.Errorf("the list has %q and the page token %q, but the person has seats in %q", listed, games.GetNextPageToken(), seated)
	}
	return listed
}

func TestAServerKilledBetweenASeatAndItsIndex(t *testing.T) {
	t.Parallel()
	w := startRelayFleet(t)
	playing := func(userID string) *apiv1.Seat { return &apiv1.Seat{Role: apiv1.Role_ROLE_PLAYER, UserId: userID} }
	// Each prepares a call to the tapped replica. One that seats a person adds to their index, and the others remove.
	for name, trial := range map[string]struct {
		seats   bool
		prepare func(user string) func() error
	}{
		"a key seats them": {true, func(user string) func() error {
			request := &apiv1.CreateSeatRequest{SessionId: w.begin(w.key), Seat: playing(user), RequestId: user}
			return func() error { return errorOf(w.tapped.CreateSeat(w.as(w.key), request)) }
		}},
		"they claim a seat": {true, func(user string) func() error {
			token := w.seat(w.begin(w.key), &apiv1.Seat{Role: apiv1.Role_ROLE_PLAYER, Claimable: true}).GetToken()
			return func() error {
				return errorOf(w.tapped.ClaimSeat(w.person(user), &apiv1.ClaimSeatRequest{Token: token}))
			}
		}},
		"they create a session": {true, func(user string) func() error {
			return func() error {
				return errorOf(w.tapped.CreateSession(w.person(user), &apiv1.CreateSessionRequest{RequestId: "once"}))
			}
		}},
		"they leave": {false, func(user string) func() error {
			session := w.begin(w.key)
			request := &apiv1.DeleteSeatRequest{SessionId: session, SeatId: w.seat(session, playing(user)).GetSeat().GetId()}
			return func() error { return errorOf(w.tapped.DeleteSeat(w.person(user), request)) }
		}},
		"their session is deleted": {false, func(user string) func() error {
			request := &apiv1.DeleteSessionRequest{SessionId: w.begin(w.key)}
			w.seat(request.GetSessionId(), playing(user))
			return func() error { return errorOf(w.tapped.DeleteSession(w.as(w.key), request)) }
		}},
		"they are forgotten": {false, func(user string) func() error {
			must(t, errorOf(w.near.CreateSession(w.person(user), &apiv1.CreateSessionRequest{})))
			return func() error { return errorOf(w.tapped.DeleteUser(w.as(w.key), &apiv1.DeleteUserRequest{UserId: user})) }
		}},
	} {
		// The server is killed at the write to the index, which is either dropped or delivered. Whichever
		// of the seat and the index is written first, one of these cases leaves only that one written.
		for _, arrives := range []bool{false, true} {
			user, killed := rand.Text(), make(chan struct{})
			call := trial.prepare(user)
			w.tap.onSend.Store(new(func(sent []byte, pass func()) {
				if !seatIndexWrite.Match(sent) {
					pass()
					return
				}
				w.tap.onSend.Store(nil)
				if w.tapped.Kill(); arrives {
					pass()
				}
				close(killed)
			}))
			process.Await(t, name+" to be cut short", func() bool { return call() != nil && w.tap.onSend.Load() == nil })
			<-killed
			w.wantConsistentList(user)

			w.tapped.Restart()
			process.Await(t, name+" to be answered", func() bool { return !outcomeUnknown(call()) })
			if listed := w.wantConsistentList(user); len(listed) == 1 != trial.seats {
				t.Errorf("%s, and it is sent again: the list has %q", name, listed)
			}
		}
	}
}

// Deleting the index simulates a failover that loses its newest writes.
func TestALostIndexIsPutBack(t *testing.T) {
	t.Parallel()
	w := startRelayFleet(t)
	session := w.begin(w.key)
	w.seat(session, &apiv1.Seat{Role: apiv1.Role_ROLE_PLAYER, UserId: "noor"})
	for _, r := range []replica{w.near, w.far, w.tapped} {
		r.Kill()
	}
	indexes := w.redis.Do("KEYS", "*:links:seats").([]any)
	leases := w.redis.Do("KEYS", "*{.janitor}*").([]any) // or the next round would wait for them to run out
	if w.redis.Do(slices.Concat([]any{"DEL"}, indexes, leases)...); len(indexes) != 1 {
		t.Fatalf("the indexes were %q, want one", indexes)
	}

	w.near.Restart()
	process.Await(t, "her game to be listed", func() bool {
		games, _ := w.near.ListSessions(w.person("noor"), &apiv1.ListSessionsRequest{})
		return len(games.GetSessions()) == 1
	})
	w.wantConsistentList("noor")
}

var seatIndexWrite = regexp.MustCompile(`(?i)z(add|rem)\r\n[^\n]*\n[^\n]*links:seats`)

func errorOf(_ any, err error) error { return err }

func TestAPersonsCommandCostsNoMoreRoundTripsThanASeats(t *testing.T) {
	t.Parallel()
	w := startRelayFleet(t)
	// roundTrips counts the round trips of a command on a session that is not cached, is cached, and
	// is cached but stale.
	roundTrips := func(seat *apiv1.Seat) (counts []int32) {
		session := w.begin(w.key)
		seat.Role, seat.CharacterIds = apiv1.Role_ROLE_PLAYER, cast[:1]
		ctx := w.person("noor")
		if token := w.seat(session, seat).GetToken(); token != "" {
			ctx = w.as(token)
		}
		var count atomic.Int32
		w.tap.onSend.Store(new(func(sent []byte, pass func()) {
			// The janitor's sweep reads with HMGET, and no call here does.
			if bytes.Contains(sent, []byte(session)) && !bytes.Contains(sent, []byte("hmget")) || bytes.Contains(sent, []byte("}:links:")) {
				count.Add(1)
			}
			pass()
		}))
		for _, stale := range []bool{false, false, true} {
			if stale {
				must(t, errorOf(w.near.AdvanceRound(w.as(w.key), &apiv1.AdvanceRoundRequest{SessionId: session})))
			}
			must(t, errorOf(w.tapped.DeclareIntention(ctx, &apiv1.DeclareIntentionRequest{
				SessionId: session, RequestId: rand.Text(), Command: &gamev1.DeclareIntention{CharacterId: cast[0], Intention: "Wait"},
			})))
			counts = append(counts, count.Swap(0))
		}
		return counts
	}
	roundTrips(&apiv1.Seat{}) // so that Redis has the scripts
	seat, person := roundTrips(&apiv1.Seat{}), roundTrips(&apiv1.Seat{UserId: "noor"})
	if t.Logf("a seat's commands took %v round trips, and a person's %v", seat, person); !slices.Equal(person, seat) || person[1] != 1 {
		t.Error("want the same, and one for a session that is at hand")
	}
}

func TestAWatchedCommandIsOneRoundTripOnTheReplicaThatMadeIt(t *testing.T) {
	t.Parallel()
	w := startRelayFleet(t)
	session, ctx := w.begin(w.key), w.as(w.key)
	stream, err := w.tapped.WatchSession(ctx, &apiv1.WatchSessionRequest{SessionId: session})
	must(t, err)
	must(t, errorOf(stream.Recv()))
	var others atomic.Int32
	w.tap.onSend.Store(new(func(sent []byte, pass func()) {
		if bytes.Contains(sent, []byte(session)) && !bytes.Contains(sent, []byte("hmget")) && !bytes.Contains(sent, []byte("Wait for me")) {
			others.Add(1)
		}
		pass()
	}))
	const commands = 50 // too few for the log to be sealed
	began := time.Now()
	for range commands {
		must(t, errorOf(w.tapped.Narrate(ctx, &apiv1.NarrateRequest{SessionId: session, Command: &gamev1.Narrate{Text: "Wait for me"}})))
		must(t, errorOf(stream.Recv()))
	}
	// The feed reads as it starts, and every 2 seconds. A read that meets a new commit is up to four calls.
	if most := 4 * (2 + int32(time.Since(began)/(2*time.Second))); others.Load() > most {
		t.Errorf("%d commands made %d calls besides their commits, want at most %d", commands, others.Load(), most)
	}
}

// This test is not parallel, since it checks a deadline.
func TestDeletingAPersonsSeatEndsTheirStreamsOnOtherReplicas(t *testing.T) {
	f := startFleet(t)
	key := f.newKey().GetSecret()
	guest, err := f.tenants.CreateGuest(t.Context(), &apiv1.CreateGuestRequest{Tenant: "club"})
	must(t, err)
	session := f.begin(key)
	created, err := f.near.CreateSeat(f.as(key), &apiv1.CreateSeatRequest{
		SessionId: session, Seat: &apiv1.Seat{Role: apiv1.Role_ROLE_SPECTATOR, UserId: guest.GetUserId()},
	})
	must(t, err)
	f.wantEnd(guest.GetToken(), session, "SESSION_NOT_FOUND", func() {
		must(t, errorOf(f.near.DeleteSeat(f.as(key), &apiv1.DeleteSeatRequest{SessionId: session, SeatId: created.GetSeat().GetId()})))
	})
}
