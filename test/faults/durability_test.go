package faults

import (
	"context"
	"crypto/rand"
	"fmt"
	"io"
	"net/http"
	"strings"
	"syscall"
	"testing"

	"google.golang.org/grpc"

	apiv1 "github.com/boonbane/boonbane/gen/boonbane/api/v1"
	gamev1 "github.com/boonbane/boonbane/gen/boonbane/game/v1"
	"github.com/boonbane/boonbane/internal/testkit/badnet"
	"github.com/boonbane/boonbane/internal/testkit/process"
	"github.com/boonbane/boonbane/internal/testkit/redistest"
)

const mayLoseData = "--redis-may-lose-data"

// A replicatedRedis is a set-up in which one master has a standby.
type replicatedRedis struct {
	url             string
	master, standby *redistest.Server
	// promote makes the standby the master.
	promote func()
}

// replicatedSetUps start each kind of set-up. On a Cluster, the master is the one that holds key.
var replicatedSetUps = map[string]func(t *testing.T, key string) replicatedRedis{
	"one address": func(t *testing.T, _ string) replicatedRedis {
		// Only the replica makes this Redis acceptable, and losing it must not stop the service.
		master := redistest.Start(t, "--appendonly", "no")
		standby := redistest.Start(t, "--appendonly", "no", "--replicaof", "127.0.0.1", master.Port())
		master.AwaitReplica(standby)
		address := badnet.NewAddress(t, master.Addr)
		return replicatedRedis{"redis://" + address.Addr, master, standby, func() {
			standby.Do("REPLICAOF", "NO", "ONE")
			address.MoveTo(standby.Addr)
		}}
	},
	"Sentinel": func(t *testing.T, _ string) replicatedRedis {
		set := redistest.StartSentinel(t, "a password")
		return replicatedRedis{set.URL, set.Master, set.Replica, func() { set.Promote(set.Sentinel) }}
	},
	"Cluster": func(t *testing.T, key string) replicatedRedis {
		cluster := redistest.StartCluster(t)
		master := cluster.Owner(key)
		standby, promote := cluster.AddReplica(master)
		master.AwaitReplica(standby)
		return replicatedRedis{cluster.URL, master, standby, promote}
	},
}

// repeatable returns a function that makes the same call each time.
func repeatable[Request, Response any](
	ctx context.Context, call func(context.Context, Request, ...grpc.CallOption) (Response, error), request Request,
) func() error {
	return func() error {
		_, err := call(ctx, request)
		return err
	}
}

// A server with --redis-may-lose-data makes each write while the replica is frozen, which leaves
// it in place and unconfirmed. Another server then repeats the call, and has nothing to write.
func TestNoRepeatIsAnsweredUntilAReplicaHasTheWrite(t *testing.T) {
	t.Parallel()
	redis, f := replicatedSetUps["Sentinel"](t, ""), fleet{t: t}
	first := startReplica(t, "--redis", redis.url, "--admin-key", adminKey, "--api-key", flagKey)
	careless := startReplica(t, "--redis", redis.url, "--admin-key", adminKey, "--api-key", flagKey, mayLoseData)
	tenants := apiv1.NewTenantServiceClient(first.Conn)
	newSession := func(id string) *apiv1.CreateSessionRequest {
		return &apiv1.CreateSessionRequest{RequestId: id, Session: &gamev1.Session{Id: id, Characters: []*gamev1.Character{{Id: cast[0]}}}}
	}
	newSeat := func(userID string) *apiv1.CreateSeatRequest {
		return &apiv1.CreateSeatRequest{SessionId: "game", RequestId: rand.Text(), Seat: &apiv1.Seat{Role: apiv1.Role_ROLE_SPECTATOR, UserId: userID}}
	}
	must(t, repeatable(f.as(flagKey), first.CreateSession, newSession("game"))())
	must(t, repeatable(f.as(flagKey), first.CreateSession, newSession("doomed"))())
	must(t, repeatable(f.as(flagKey), first.CreateSeat, newSeat("noor"))())
	must(t, repeatable(f.as(adminKey), tenants.CreateTenant, &apiv1.CreateTenantRequest{Tenant: &apiv1.Tenant{Id: "club"}})())
	seat, err := first.CreateSeat(f.as(flagKey), newSeat(""))
	must(t, err)
	key, err := tenants.CreateKey(f.as(adminKey), &apiv1.CreateKeyRequest{TenantId: "club"})
	must(t, err)

	roll, anotherSeat := newRoll("game", cast[0]), newSeat("")
	for name, bind := range map[string]func(replica) func() error{
		"a move": func(r replica) func() error { return repeatable(f.as(flagKey), r.ResolveAction, roll) },
		"a new session": func(r replica) func() error {
			return repeatable(f.as(flagKey), r.CreateSession, newSession("new"))
		},
		"a deletion": func(r replica) func() error {
			return repeatable(f.as(flagKey), r.DeleteSession, &apiv1.DeleteSessionRequest{SessionId: "doomed"})
		},
		"a new seat": func(r replica) func() error { return repeatable(f.as(flagKey), r.CreateSeat, anotherSeat) },
		"a seat's removal": func(r replica) func() error {
			return repeatable(f.as(flagKey), r.DeleteSeat, &apiv1.DeleteSeatRequest{SessionId: "game", SeatId: seat.GetSeat().GetId()})
		},
		"a forgetting": func(r replica) func() error {
			return repeatable(f.as(flagKey), r.DeleteUser, &apiv1.DeleteUserRequest{UserId: "noor"})
		},
		"a revocation": func(r replica) func() error {
			return repeatable(f.as(adminKey), apiv1.NewTenantServiceClient(r.Conn).DeleteKey, &apiv1.DeleteKeyRequest{TenantId: "club", KeyId: key.GetKey().GetId()})
		},
	} {
		redis.standby.Signal(syscall.SIGSTOP)
		must(t, bind(careless)())
		if err := bind(first)(); reasonOf(err) != "STORE_UNAVAILABLE" {
			t.Errorf("the repeat of %s gave %v", name, err)
		}
		redis.standby.Signal(syscall.SIGCONT)
		process.Await(t, "the replica to confirm writes again", func() bool {
			return repeatable(f.as(flagKey), first.ResolveAction, newRoll("game", cast[0]))() == nil
		})
	}
}

func TestAWriteThatWasNotConfirmedIsNotAnsweredAndAPromotedMasterServes(t *testing.T) {
	t.Parallel()
	for name, start := range replicatedSetUps {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			redis, metrics := start(t, stateKey("game")), process.FreeAddr(t)
			server := startReplica(t, "--redis", redis.url, "--metrics-addr", metrics)
			server.create("game")
			answered := server.roll("game")

			redis.master.CutReplication()
			roll := newRoll("game", cast[0])
			for range 2 {
				wantReason(t, repeatable(t.Context(), server.ResolveAction, roll)(), "STORE_UNAVAILABLE")
			}
			server.get("game")
			redis.master.Kill()
			redis.promote()
			server.wantRecovery()
			wantSame(t, "the answered move", server.changes("game")[0], answered)

			server.awaitLog("takes writes alone")
			process.Await(t, "the metric", func() bool {
				response, err := http.Get("http://" + metrics + "/metrics")
				must(t, err)
				defer response.Body.Close()
				text, err := io.ReadAll(response.Body)
				return err == nil && strings.Contains(string(text), "\nboonbane_redis_masters_without_replica 1\n")
			})
		})
	}
}

func TestASessionThatAFailoverDropsFromItsIndexReturns(t *testing.T) {
	t.Parallel()
	const index = "boonbane:{default}:sessions"
	redis := replicatedSetUps["Cluster"](t, index)
	server := startReplica(t, "--redis", redis.url, mayLoseData)
	redis.master.CutReplication()
	var id string
	for i := 0; id == "" || redis.master.Client.Exists(t.Context(), stateKey(id)).Err() == nil; i++ { // until one is on another shard
		id = server.create(fmt.Sprint("game", i)).GetId()
	}
	redis.master.Kill()
	redis.promote()

	process.Await(t, "the session to be listed", func() bool {
		listed := patiently(t, server.ListSessions, &apiv1.ListSessionsRequest{}).GetSessions()
		return len(listed) == 1 && listed[0].GetId() == id
	})
}
