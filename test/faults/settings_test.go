package faults

import (
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	apiv1 "github.com/boonbane/boonbane/gen/boonbane/api/v1"
	gamev1 "github.com/boonbane/boonbane/gen/boonbane/game/v1"
	"github.com/boonbane/boonbane/internal/testkit/process"
	"github.com/boonbane/boonbane/internal/testkit/redistest"
	"github.com/boonbane/boonbane/internal/testkit/servertest"
)

// refusedStart runs a server that must exit by itself with a failure, and returns what it printed.
func refusedStart(t *testing.T, args ...string) string {
	t.Helper()
	server := process.Start(t, servertest.Command(t, append([]string{"serve", "--http-addr", "127.0.0.1:0", "--grpc-addr", "127.0.0.1:0"}, args...)...))
	if code := server.Wait(); code == 0 {
		t.Fatalf("the server exited with 0 after %s", server.Output())
	}
	return server.Output()
}

func TestTheCommandThatARefusalPrintsMendsRedis(t *testing.T) {
	t.Parallel()
	redis := redistest.Start(t, "--appendonly", "no", "--maxmemory-policy", "allkeys-lru")
	said := refusedStart(t, "--redis", redis.URL)
	command := strings.Fields(regexp.MustCompile(`redis-cli .*`).FindString(said))
	if len(command) == 0 || !strings.Contains(said, mayLoseData) {
		t.Fatalf("the server said %q", said)
	}
	startReplica(t, "--redis", redis.URL, mayLoseData).create("throw-away")

	redis.Do("ACL", "SETUSER", "default", "+config|set")
	if output, err := exec.Command(command[0], command[1:]...).CombinedOutput(); err != nil || string(output) != "OK\n" {
		t.Fatalf("%s gave %q, %v", command, output, err)
	}
	startReplica(t, "--redis", redis.URL).create("game")
}

func TestARedisThatIsReachedLateOrChangesIsJudgedAlike(t *testing.T) {
	t.Parallel()
	redis := redistest.Start(t, "--appendonly", "no")
	redis.Kill()
	server := startReplica(t, "--redis", redis.URL)
	awaitReadiness := func(want int) {
		process.Await(t, "/readyz to change", func() bool { return server.probe("/readyz") == want })
	}
	redis.Restart()
	server.awaitLog("config set appendonly yes")
	awaitReadiness(http.StatusServiceUnavailable)
	_, err := server.CreateSession(t.Context(), &apiv1.CreateSessionRequest{Session: &gamev1.Session{}})
	wantReason(t, err, "STORE_UNAVAILABLE")
	if keys := redis.Do("DBSIZE"); keys != int64(0) {
		t.Errorf("Redis has %d keys", keys)
	}

	redis.Do("CONFIG", "SET", "appendonly", "yes")
	awaitReadiness(http.StatusOK)
	created := server.create("game")

	redis.Do("CONFIG", "SET", "maxmemory-policy", "allkeys-lru")
	awaitReadiness(http.StatusServiceUnavailable)
	_, err = server.ResolveAction(t.Context(), newRoll("game", cast[0]))
	wantReason(t, err, "STORE_UNAVAILABLE")
	wantSame(t, "the session", server.get("game"), created)
}

func TestAColdStoreThatIsNotThisInstallationsIsRefused(t *testing.T) {
	t.Parallel()
	redis, ours, another := redistest.Start(t), t.TempDir(), t.TempDir()
	args := func(redis *redistest.Server, dir string) []string {
		return []string{"--redis", redis.URL, "--cold-store", "file://" + dir, "--park-after", "10ms"}
	}
	server := startReplica(t, args(redis, ours)...)
	created := server.create("game")
	awaitParked(t, redis, "game")
	server.Terminate()
	startReplica(t, args(redistest.Start(t), another)...)

	wantRefusals := func() {
		for _, dir := range []string{another, t.TempDir(), filepath.Join(ours, "mistyped")} {
			if said := refusedStart(t, args(redis, dir)...); !strings.Contains(said, "not this installation's") {
				t.Errorf("with %s the server said %q", dir, said)
			}
		}
	}
	wantRefusals()

	// Earlier releases wrote no marker, so the parked game itself identifies the cold store.
	must(t, os.Remove(filepath.Join(ours, redis.Do("GETDEL", "boonbane:{.cold}:marker").(string))))
	wantRefusals()
	server.Restart()
	wantSame(t, "the parked session", server.get("game"), created)
	awaitParked(t, redis, "game")

	// An unmounted volume leaves an empty folder.
	must(t, os.Rename(ours, ours+".unmounted"))
	must(t, os.Mkdir(ours, 0o700))
	server.create("later")
	server.awaitLog("not this installation's")
	_, err := server.GetSession(t.Context(), &apiv1.GetSessionRequest{SessionId: "game"})
	wantReason(t, err, "STORE_UNAVAILABLE")
	if redis.Do("HEXISTS", stateKey("later"), "parked") != int64(0) {
		t.Error("a session was parked in the empty folder")
	}
	must(t, os.RemoveAll(ours))
	must(t, os.Rename(ours+".unmounted", ours))
	awaitParked(t, redis, "later")
	wantSame(t, "the parked session", server.get("game"), created)
}

func TestSweepsDoNotScanTheKeyspace(t *testing.T) {
	t.Parallel()
	f := fleet{t: t, redis: redistest.Start(t)}
	// Parking after 10 ms makes the sweeps frequent.
	server := startReplica(t, "--redis", f.redis.URL, "--cold-store", "file://"+t.TempDir(), "--park-after", "10ms")
	parkOne := func(id string) {
		server.create(id)
		awaitParked(t, f.redis, id)
	}
	parkOne("first")
	if counts := f.cost(func() { parkOne("second") }); counts["scan"] > 0 {
		t.Errorf("a sweep cost %v", counts)
	}
}
