package faults

import (
	"context"
	"crypto/rand"
	"io"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	apiv1 "github.com/boonbane/boonbane/gen/boonbane/api/v1"
	gamev1 "github.com/boonbane/boonbane/gen/boonbane/game/v1"
	"github.com/boonbane/boonbane/internal/testkit/process"
	"github.com/boonbane/boonbane/internal/testkit/redistest"
)

// enoughToSeal is the number of commands after which a log has its first sealed block.
const enoughToSeal = 71

// A coldFleet is a fleet whose near replica parks sessions. The far one only wakes them.
type coldFleet struct {
	fleet
	folder, metrics string
	key             context.Context
}

func startColdFleet(t *testing.T) coldFleet {
	t.Parallel()
	f := coldFleet{fleet: fleet{t: t, redis: redistest.Start(t)}, folder: t.TempDir(), metrics: process.FreeAddr(t)}
	f.near = startReplica(t, "--redis", f.redis.URL, "--admin-key", adminKey, "--cold-store=file://"+f.folder, "--park-after=200ms", "--metrics-addr", f.metrics)
	f.far = startReplica(t, "--redis", f.redis.URL, "--api-key", flagKey, "--cold-store=file://"+f.folder)
	f.tenants, f.key = apiv1.NewTenantServiceClient(f.near.Conn), f.as(flagKey)
	return f
}

// field returns a field of a session's state in Redis, or "".
func (f coldFleet) field(tenant, id, name string) string {
	return f.redis.Client.HGet(f.t.Context(), "boonbane:{"+tenant+":"+id+"}:state", name).Val()
}

func (f coldFleet) awaitParked(tenant, id string) {
	f.t.Helper()
	process.Await(f.t, id+" to be parked", func() bool { return f.field(tenant, id, "parked") != "" })
}

// staysParked runs some calls on a session that is parked, and checks that none woke it.
func (f coldFleet) staysParked(tenant, id string, calls func()) {
	f.t.Helper()
	f.awaitParked(tenant, id)
	stub := f.field(tenant, id, "parked")
	if calls(); f.field(tenant, id, "parked") != stub {
		f.t.Error("it was woken")
	}
}

func (f coldFleet) objectsOf(id string) []string {
	objects, err := filepath.Glob(filepath.Join(f.folder, "*", "*."+id+".*", "*"))
	must(f.t, err)
	return objects
}

func (f coldFleet) awaitMetric(name string) {
	f.t.Helper()
	process.Await(f.t, name, func() bool {
		response, err := http.Get("http://" + f.metrics + "/metrics")
		must(f.t, err)
		defer response.Body.Close()
		text, err := io.ReadAll(response.Body)
		return err == nil && strings.Contains(string(text), "\n"+name)
	})
}

func TestACommandHasItsLogSealedWithNoSweep(t *testing.T) {
	t.Parallel()
	redis := redistest.Start(t)
	f := coldFleet{fleet: fleet{t: t, redis: redis}, metrics: process.FreeAddr(t)}
	server := startReplica(t, "--redis", redis.URL, "--metrics-addr", f.metrics)
	var leases []any
	process.Await(t, "the janitor's lease", func() bool {
		leases = redis.Do("KEYS", "boonbane:{.janitor}:*").([]any)
		return len(leases) > 0
	})
	server.Kill()
	redis.Do("SET", leases[0], "another replica's, for good")
	server.Restart()

	server.create("game")
	for range enoughToSeal {
		server.roll("game")
	}
	process.Await(t, "a block", func() bool { return f.field("default", "game", "sealed") == "64" })
	f.awaitMetric("boonbane_blocks_sealed_total")
}

func TestOnlyACallThatNeedsAParkedSessionWakesIt(t *testing.T) {
	f := startColdFleet(t)
	id := f.begin(flagKey)
	seat, err := f.far.CreateSeat(f.key, &apiv1.CreateSeatRequest{SessionId: id, Seat: &apiv1.Seat{Name: "Noor", Role: apiv1.Role_ROLE_PLAYER, CharacterIds: cast[:1]}})
	must(t, err)
	player, roll := f.as(seat.GetToken()), newRoll(id, cast[0])
	first, err := f.far.ResolveAction(f.key, roll)
	must(t, err)

	var streams []apiv1.SessionService_WatchSessionClient
	f.staysParked("default", id, func() {
		for _, r := range []replica{f.far, startReplica(t, "--redis", f.redis.URL, "--api-key", flagKey)} { // the second has no cold store
			listed, err := r.ListSessions(f.key, &apiv1.ListSessionsRequest{})
			if must(t, err); listed.GetSessions()[0].GetRevision() != 2 || listed.GetSessions()[0].GetUpdateTime() == nil {
				t.Errorf("it is listed as %v", listed)
			}
			_, err = r.GetSession(f.as(seat.GetToken()+"x"), &apiv1.GetSessionRequest{SessionId: id})
			wantReason(t, err, "UNAUTHENTICATED")
			_, err = r.ResolveAction(f.as(seat.GetToken()+"x"), newRoll(id, cast[0]))
			wantReason(t, err, "UNAUTHENTICATED")
		}
		stream, err := f.far.WatchSession(f.key, &apiv1.WatchSessionRequest{SessionId: id, Cursor: first.GetChange().GetCursor()})
		must(t, err)
		if message, err := stream.Recv(); message.GetHeartbeat() == nil {
			t.Fatalf("a stream at the newest cursor began with %v, %v", message, err)
		}
		streams = append(streams, stream)
		if size := f.redis.Client.MemoryUsage(t.Context(), stateKey(id), 0).Val(); size == 0 || size >= 2000 {
			t.Errorf("its stub takes %d bytes", size)
		}
	})

	f.awaitParked("default", id)
	me, err := f.far.GetMe(player, &apiv1.GetMeRequest{})
	must(t, err)
	wantSame(t, "the seat", me.GetSeat(), seat.GetSeat())
	f.awaitParked("default", id)
	again, err := f.far.ResolveAction(f.key, roll)
	must(t, err)
	wantSame(t, "a replay", again, first)
	f.awaitParked("default", id)
	stream, err := f.far.WatchSession(player, &apiv1.WatchSessionRequest{SessionId: id})
	must(t, err)
	if message, err := stream.Recv(); len(message.GetSession().GetCharacters()) != 1 {
		t.Fatalf("a stream with no cursor began with %v, %v", message, err)
	}

	// Idle streams do not prevent parking, and still get the next change.
	f.awaitParked("default", id)
	_, err = f.far.Undo(f.key, &apiv1.UndoRequest{SessionId: id})
	must(t, err)
	for _, stream := range append(streams, stream) {
		var message *apiv1.WatchSessionResponse
		for message == nil || message.GetHeartbeat() != nil {
			message, err = stream.Recv()
			must(t, err)
		}
		if message.GetChange().GetRevision() != 3 {
			t.Errorf("an idle stream got %v", message)
		}
	}
	f.awaitMetric("boonbane_sessions_parked_total")
}

func TestAPersonListsCopiesAndLeavesParkedGames(t *testing.T) {
	f := startColdFleet(t)
	club := &apiv1.Tenant{Id: "club", Guests: true, UsersCreateSessions: true, Quotas: &apiv1.Quotas{MaxSessions: 9}}
	_, err := f.tenants.CreateTenant(f.as(adminKey), &apiv1.CreateTenantRequest{Tenant: club})
	must(t, err)
	guest, err := f.tenants.CreateGuest(t.Context(), &apiv1.CreateGuestRequest{Tenant: "club"})
	must(t, err)
	stranger, err := f.tenants.CreateGuest(t.Context(), &apiv1.CreateGuestRequest{Tenant: "club"})
	must(t, err)
	person := f.as(guest.GetToken())
	created, err := f.near.CreateSession(person, &apiv1.CreateSessionRequest{Session: &gamev1.Session{Name: "Theirs", Characters: []*gamev1.Character{{Id: cast[0]}}}})
	must(t, err)
	id := created.GetSession().GetId()

	f.staysParked("club", id, func() {
		games, err := f.near.ListSessions(person, &apiv1.ListSessionsRequest{})
		if must(t, err); len(games.GetSessions()) != 1 || games.GetSessions()[0].GetName() != "Theirs" || games.GetSessions()[0].GetSeat().GetRole() != apiv1.Role_ROLE_DIRECTOR {
			t.Errorf("their games are %v", games)
		}
		_, err = f.near.GetSession(f.as(stranger.GetToken()), &apiv1.GetSessionRequest{SessionId: id})
		wantReason(t, err, "SESSION_NOT_FOUND")
		_, err = f.near.CopySession(f.as(stranger.GetToken()), &apiv1.CopySessionRequest{SessionId: id})
		wantReason(t, err, "SESSION_NOT_FOUND")
	})
	copied, err := f.near.CopySession(person, &apiv1.CopySessionRequest{SessionId: id})
	must(t, err)
	wantSame(t, "the copy's character", copied.GetSession().GetCharacters()[0], created.GetSession().GetCharacters()[0])

	ids := []string{id, copied.GetSession().GetId()}
	for _, id := range ids {
		if f.awaitParked("club", id); len(f.objectsOf(id)) == 0 {
			t.Fatalf("%s has no cold data", id)
		}
	}
	_, err = f.near.DeleteUser(person, &apiv1.DeleteUserRequest{UserId: guest.GetUserId()})
	must(t, err)
	process.Await(t, "their cold data to be erased", func() bool { return len(f.objectsOf(ids[0]))+len(f.objectsOf(ids[1])) == 0 })
}

func TestASessionThatCannotWakeSaysWhyAndTheRestPlayOn(t *testing.T) {
	t.Parallel()
	redis := redistest.Start(t)
	f := coldFleet{fleet: fleet{t: t, redis: redis}, folder: t.TempDir(), metrics: process.FreeAddr(t)}
	server := startReplica(t, "--redis", redis.URL, "--cold-store=file://"+f.folder, "--park-after=200ms", "--metrics-addr", f.metrics)
	created := server.create("hurt")
	server.create("sound")
	f.awaitParked("default", "hurt")
	read := &apiv1.GetSessionRequest{SessionId: "hurt"}
	_, err := startReplica(t, "--redis", redis.URL).GetSession(t.Context(), read)
	wantReason(t, err, "STORE_UNAVAILABLE")

	object := filepath.Join(f.folder, strings.Fields(f.field("default", "hurt", "parked"))[0]+".0")
	whole, err := os.ReadFile(object)
	must(t, err)
	must(t, os.WriteFile(object, whole[:len(whole)/2], 0o600))
	_, err = server.GetSession(t.Context(), read)
	wantReason(t, err, "SESSION_UNREADABLE")
	server.roll("sound")
	f.awaitMetric("boonbane_wake_failures_total")
	process.Await(t, "the log to name the object", func() bool { return strings.Contains(server.Log(), filepath.Base(object)) })

	must(t, os.WriteFile(object, whole, 0o600))
	wantSame(t, "the mended session", server.get("hurt"), created)
	f.awaitMetric("boonbane_sessions_woken_total")
}

// The backup follows the manual: Redis first, and then the cold store, while play goes on.
func TestABackupOfRedisAndTheColdStoreIsRestoredElsewhere(t *testing.T) {
	t.Parallel()
	redis, folder, backup := redistest.Start(t), t.TempDir(), t.TempDir()
	parker := startReplica(t, "--redis", redis.URL, "--cold-store=file://"+folder, "--park-after=200ms")
	server := startReplica(t, "--redis", redis.URL, "--cold-store=file://"+folder)
	ids, logs := []string{"parked", "woken-meanwhile", "awake"}, map[string]*apiv1.ListChangesResponse{}
	for _, id := range ids {
		server.create(id)
		for range enoughToSeal {
			server.roll(id)
		}
		logs[id] = &apiv1.ListChangesResponse{Changes: server.changes(id)}
		awaitParked(t, redis, id)
	}
	parker.Terminate()
	server.get("awake")

	login := redis.Client.Options()
	dump := exec.Command("redis-cli", "-p", redis.Port(), "--user", login.Username, "--pass", login.Password, "--rdb", filepath.Join(backup, "dump.rdb"))
	if output, err := dump.CombinedOutput(); err != nil {
		t.Fatalf("%v: %s", err, output)
	}
	server.roll("woken-meanwhile")
	must(t, os.CopyFS(filepath.Join(backup, "cold"), os.DirFS(folder)))
	server.Kill()
	redis.Kill()
	must(t, os.RemoveAll(folder))

	restored := startReplica(t, "--redis", redistest.Start(t, "--dir", backup).URL, "--cold-store=file://"+filepath.Join(backup, "cold"))
	for _, id := range ids {
		wantSame(t, "the log of "+id, &apiv1.ListChangesResponse{Changes: restored.changes(id)}, logs[id])
		patiently(t, restored.Undo, &apiv1.UndoRequest{SessionId: id, RequestId: rand.Text()})
	}
}
