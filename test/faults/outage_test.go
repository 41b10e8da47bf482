package faults

import (
	"bytes"
	"context"
	"io"
	"net/http"
	"path/filepath"
	"runtime"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"

	apiv1 "github.com/boonbane/boonbane/gen/boonbane/api/v1"
	"github.com/boonbane/boonbane/internal/testkit/badnet"
	"github.com/boonbane/boonbane/internal/testkit/process"
	"github.com/boonbane/boonbane/internal/testkit/redistest"
	"github.com/boonbane/boonbane/internal/testkit/servertest"
)

// promised is the documented limit on how long a call takes to fail in an outage, and a server
// takes to stop.
const promised = 5 * time.Second

// probe returns the HTTP status of a path, or 0.
func (r replica) probe(path string) int {
	response, err := http.Get(r.URL + path)
	if err != nil {
		return 0
	}
	defer response.Body.Close()
	return response.StatusCode
}

func (r replica) awaitLog(text string) {
	r.t.Helper()
	process.Await(r.t, "the log to say "+text, func() bool { return strings.Contains(r.Log(), text) })
}

// wantOutage checks how a server answers while its store does not.
func (r replica) wantOutage(id string) {
	var calls sync.WaitGroup
	// The first call in the session's queue times out early. That must not restart the others'
	// timeouts.
	calls.Go(func() {
		ctx, cancel := context.WithTimeout(r.t.Context(), promised*4/5)
		defer cancel()
		_, err := r.ResolveAction(ctx, newRoll(id, cast[0]))
		wantReason(r.t, err, "STORE_UNAVAILABLE")
	})
	time.Sleep(100 * time.Millisecond)

	wantUnavailable := func(call func(context.Context) error) {
		calls.Go(func() {
			ctx, cancel := context.WithTimeout(r.t.Context(), process.Patience)
			defer cancel()
			sent := time.Now()
			wantReason(r.t, call(ctx), "STORE_UNAVAILABLE")
			if took := time.Since(sent); took > promised {
				r.t.Errorf("a call took %v to fail", took)
			}
		})
	}
	for range 40 { // more than there are connections, and all in one session's queue
		wantUnavailable(func(ctx context.Context) error {
			_, err := r.ResolveAction(ctx, newRoll(id, cast[0]))
			return err
		})
		wantUnavailable(func(ctx context.Context) error {
			_, err := r.GetSession(ctx, &apiv1.GetSessionRequest{SessionId: id})
			return err
		})
	}
	if ready, alive := r.probe("/readyz"), r.probe("/healthz"); ready != http.StatusServiceUnavailable || alive != http.StatusOK {
		r.t.Errorf("/readyz is %d and /healthz %d, want 503 and 200", ready, alive)
	}
	calls.Wait()
}

// This test is not parallel, since it checks a deadline.
func TestRedisGoesDownAndComesBack(t *testing.T) {
	redis := redistest.Start(t, "--appendonly", "yes", "--appendfsync", "always")
	redis.Kill()
	server := startReplica(t, "--redis", redis.URL)
	server.wantOutage("game")
	redis.Restart()
	created := server.create("game")
	w := watch(t, "game", server)

	for _, outage := range []struct{ begin, end func() }{
		{redis.Kill, redis.Restart},
		{func() { redis.Signal(syscall.SIGSTOP) }, func() { redis.Signal(syscall.SIGCONT) }},
	} {
		outage.begin()
		server.wantOutage("game")
		outage.end()
		process.Await(t, "readiness", func() bool { return server.probe("/readyz") == http.StatusOK })
		server.roll("game")
		w.wantCopy(replay(t, created, server.changes("game")))
	}
}

func TestALostReplyDoublesNothing(t *testing.T) {
	t.Parallel()
	redis := redistest.Start(t)
	network := badnet.Start(t, redis.Addr)
	tap := startTap(t, network.Addr)
	server, other := startReplica(t, "--redis", tap.url), startReplica(t, "--redis", redis.URL)

	for _, requestID := range []string{"", "once"} {
		id := "game" + requestID
		server.create(id)
		roll := newRoll(id, cast[0])
		roll.RequestId = requestID

		// Replies are dropped only once the roll is on its way. Any sooner, it could need a new
		// connection, and never get past that connection's handshake.
		held, dropping := make(chan struct{}), make(chan struct{})
		hold := sync.OnceFunc(func() {
			close(held)
			<-dropping
		})
		tap.onSend.Store(new(func(sent []byte, pass func()) {
			if bytes.Contains(sent, []byte(stateKey(id))) && bytes.Contains(sent, []byte(cast[0])) {
				hold()
			}
			pass()
		}))
		answered := inFlight(t, server, roll)
		select {
		case <-held:
		case <-time.After(process.Patience):
			t.Fatal("the roll was not sent to Redis")
		}
		heal := network.DropReplies()
		close(dropping)
		process.Await(t, "the roll to land", func() bool { return other.get(id).GetRevision() == 2 })
		other.roll(id)
		heal()

		answer, changes := answered(), other.changes(id)
		if len(changes) != 2 {
			t.Fatalf("two rolls made %d changes", len(changes))
		}
		wantSame(t, "the answer", answer.GetChange(), changes[0])
	}
}

// inFlight sends a roll, and returns a function that waits for it to be accepted.
func inFlight(t *testing.T, to replica, roll *apiv1.ResolveActionRequest) func() *apiv1.ResolveActionResponse {
	var answer *apiv1.ResolveActionResponse
	done := make(chan error, 1)
	go func() {
		var err error
		answer, err = to.ResolveAction(t.Context(), roll)
		done <- err
	}()
	return func() *apiv1.ResolveActionResponse {
		t.Helper()
		must(t, <-done)
		return answer
	}
}

// This test is not parallel, since it checks a deadline.
func TestSIGTERMEndsStreamsAndFinishesCommands(t *testing.T) {
	redis := redistest.Start(t)
	server := startReplica(t, "--redis", redis.URL+"?read_timeout=1m")
	server.create("game")
	server.create("watched")

	stream, err := server.WatchSession(t.Context(), &apiv1.WatchSessionRequest{SessionId: "watched"})
	must(t, err)
	_, err = stream.Recv()
	must(t, err)
	lines, err := http.Get(server.URL + "/v1/sessions/watched:watch")
	must(t, err)
	defer lines.Body.Close()

	// The roll cannot be stored until the streams have ended.
	redis.Do("CLIENT", "PAUSE", process.Patience.Milliseconds(), "WRITE")
	answered := inFlight(t, server, newRoll("game", cast[0]))
	process.Await(t, "the roll to reach Redis", func() bool {
		return strings.Contains(redis.Do("INFO", "clients").(string), "blocked_clients:1")
	})
	signalled := time.Now()
	server.Process().Signal(syscall.SIGTERM)

	_, err = stream.Recv()
	wantReason(t, err, "SHUTTING_DOWN")
	if body, err := io.ReadAll(lines.Body); err != nil || !strings.Contains(string(body), "SHUTTING_DOWN") {
		t.Errorf("the HTTP stream ended with %v after %s", err, body)
	}
	redis.Do("CLIENT", "UNPAUSE")
	answer := answered()
	if code, took := server.Process().Wait(), time.Since(signalled); code != 0 || took > promised {
		t.Errorf("the server exited with %d after %v", code, took)
	}

	server.Restart()
	wantSame(t, "the change", server.changes("game")[0], answer.GetChange())
}

func TestASecondServerOnOneFileSaysWhyItExits(t *testing.T) {
	t.Parallel()
	file := filepath.Join(t.TempDir(), "games.db")
	first := startReplica(t, "--data", file)
	first.create("game")

	second := process.Start(t, servertest.Command(t, "serve", "--data", file, "--http-addr", "127.0.0.1:0", "--grpc-addr", "127.0.0.1:0"))
	if code := second.Wait(); code == 0 || !strings.Contains(second.Output(), file+" is in use by another server") {
		t.Errorf("the second server exited with %d and said %q", code, second.Output())
	}
	first.roll("game")
}

func TestRedisWithTLSAndAPassword(t *testing.T) {
	t.Parallel()
	if runtime.GOOS == "darwin" {
		t.Skip("Go does not read SSL_CERT_FILE on macOS")
	}
	const password = "not-for-the-log"
	certificate := redistest.NewCertificate(t)
	redis := redistest.StartTLS(t, certificate, "--requirepass", password)

	trusting := replicaOf(t, servertest.StartWithEnv(t, []string{"SSL_CERT_FILE=" + certificate.File}, "--redis", redis.URL))
	trusting.create("game")
	redis.Do("CONFIG", "SET", "maxmemory-policy", "allkeys-lru")
	trusting.awaitLog("--tls config set maxmemory-policy noeviction")

	wary := startReplica(t, "--redis", redis.URL)
	wary.awaitLog("certificate signed by unknown authority")
	if log := trusting.Log() + wary.Log(); strings.Contains(log, password) {
		t.Errorf("the password is in the log:\n%s", log)
	}
}
