package faults

import (
	"context"
	"crypto/rand"
	"strings"
	"sync"
	"testing"
	"time"

	"google.golang.org/grpc"
	"google.golang.org/grpc/credentials/insecure"

	apiv1 "github.com/boonbane/boonbane/gen/boonbane/api/v1"
	"github.com/boonbane/boonbane/internal/testkit/badnet"
	"github.com/boonbane/boonbane/internal/testkit/redistest"
)

func TestAHotSessionStarvesNeitherReplica(t *testing.T) {
	t.Parallel()
	const callersEach, commands = 32, 600
	network := badnet.Start(t, redistest.Start(t).Addr)
	network.DelayReplies(time.Millisecond) // so that the test spans many turns on any machine
	replicas := startReplicas(t, 2, "redis://"+network.Addr)
	created := replicas[0].create("hot")
	replicas[1].get("hot")

	var (
		mu       sync.Mutex
		accepted [2]int
		worst    time.Duration
		callers  sync.WaitGroup
	)
	for caller := range 2 * callersEach {
		callers.Go(func() {
			for side, more := caller%2, true; more; {
				sent := time.Now()
				if _, err := replicas[side].ResolveAction(t.Context(), newRoll("hot", cast[0])); err != nil {
					t.Errorf("contention reached a caller: %v", err)
					return
				}
				mu.Lock()
				accepted[side]++
				worst, more = max(worst, time.Since(sent)), accepted[0]+accepted[1] < commands
				mu.Unlock()
			}
		})
	}
	callers.Wait()

	t.Logf("commands by replica=%v, worst wait=%v", accepted, worst.Round(time.Millisecond))
	if min(accepted[0], accepted[1]) < commands/4 {
		t.Errorf("a replica was starved: %v", accepted)
	}
	final := replay(t, created, replicas[0].changes("hot"))
	if got, want := int(final.GetRevision()), 1+accepted[0]+accepted[1]; got != want {
		t.Errorf("the session is at revision %d, want %d", got, want)
	}
}

func TestAWatcherThatStopsReadingHoldsUpNobody(t *testing.T) {
	t.Parallel()
	const changes, window = 300, 1 << 16
	server := startReplica(t, "--redis", redistest.Start(t).URL)
	created := server.create("game")
	attentive := watch(t, "game", server)

	// A static flow-control window stops the gRPC client from buffering the whole stream.
	conn, err := grpc.NewClient(server.GRPCAddr,
		grpc.WithTransportCredentials(insecure.NewCredentials()), grpc.WithStaticStreamWindowSize(window))
	must(t, err)
	defer conn.Close()
	stream, err := apiv1.NewSessionServiceClient(conn).WatchSession(t.Context(),
		&apiv1.WatchSessionRequest{SessionId: "game", Cursor: created.GetCursor()})
	must(t, err)
	_, err = stream.Recv()
	must(t, err)

	for range changes {
		_, err := server.UpdateCharacter(t.Context(), labelling("game", 4, strings.Repeat(rand.Text(), 150)))
		must(t, err)
	}
	final := server.get("game")
	attentive.wantCopy(final)

	// The server must not queue changes for this watcher. After the few that were in flight, it sends
	// the whole session or ends the stream.
	for range changes / 3 {
		message, err := stream.Recv()
		if err != nil {
			return
		} else if message.GetSession() != nil {
			wantSame(t, "the session that replaces the backlog", message.GetSession(), final)
			return
		}
	}
	t.Error("the server queued the changes for a watcher that was not reading")
}

func TestWatchersNeedNoNotifications(t *testing.T) {
	t.Parallel()
	redis := redistest.Start(t)
	redis.Do("ACL", "SETUSER", "default", "resetchannels")
	replicas := startReplicas(t, 2, redis.URL)
	replicas[0].create("game")
	w := watch(t, "game", replicas[1])
	for range 2 {
		replicas[0].roll("game")
		w.wantCopy(replicas[0].get("game"))
	}
	if cursors, sessions := w.received(); len(cursors) != 2 || sessions != 1 {
		t.Errorf("the watcher got %d changes and %d sessions, want 2 and 1", len(cursors), sessions)
	}
}

func TestAnImpatientCallerFailsNobodyElse(t *testing.T) {
	t.Parallel()
	const latency, callers, rolls = 5 * time.Millisecond, 3, 60
	network := badnet.Start(t, redistest.Start(t).Addr)
	server := startReplica(t, "--redis", "redis://"+network.Addr)
	server.create("game")
	network.DelayReplies(latency)

	var patient, impatient sync.WaitGroup
	playing, stop := context.WithCancel(t.Context())
	for range callers {
		impatient.Go(func() {
			for i := time.Duration(0); playing.Err() == nil; i++ { // some of these deadlines fall in mid-write
				ctx, cancel := context.WithTimeout(playing, latency*(1+i%30)/3)
				_, _ = server.ResolveAction(ctx, newRoll("game", cast[1]))
				cancel()
			}
		})
		patient.Go(func() {
			for range rolls {
				if _, err := server.ResolveAction(t.Context(), newRoll("game", cast[0])); err != nil {
					t.Errorf("the store is well, but a caller got %v", err)
					return
				}
			}
		})
	}
	patient.Wait()
	stop()
	impatient.Wait()
}
