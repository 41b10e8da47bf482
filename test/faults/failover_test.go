package faults

import (
	"net/http"
	"runtime"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"

	"google.golang.org/grpc/metadata"

	apiv1 "github.com/boonbane/boonbane/gen/boonbane/api/v1"
	"github.com/boonbane/boonbane/internal/testkit/badnet"
	"github.com/boonbane/boonbane/internal/testkit/process"
	"github.com/boonbane/boonbane/internal/testkit/redistest"
	"github.com/boonbane/boonbane/internal/testkit/servertest"
)

// recovery is the longest that a server may take to serve again after a Redis replica is promoted.
const recovery = 10 * time.Second

// fillPool leaves the server with many idle connections to Redis, as heavy load would.
func (r replica) fillPool(redis *redistest.Server) {
	redis.Do("CLIENT", "PAUSE", 300)
	var reads sync.WaitGroup
	for range 30 {
		reads.Go(func() { _, _ = r.GetSession(r.t.Context(), &apiv1.GetSessionRequest{SessionId: "game"}) })
	}
	reads.Wait()
}

// wantRecovery checks, just after a promotion, that the server recovers in time. It writes first,
// since a read or a probe might be what makes the server look for the new master.
func (r replica) wantRecovery() {
	r.t.Helper()
	promoted := time.Now()
	change := r.roll("game")
	if got := r.get("game").GetRevision(); got != change.GetRevision() {
		r.t.Errorf("a read shows revision %d after the write of %d", got, change.GetRevision())
	}
	ready := 0 // successes in a row, since each probe may get the cluster's topology from a different node
	process.Await(r.t, "readiness", func() bool {
		if ready++; r.probe("/readyz") != http.StatusOK {
			ready = 0
		}
		return ready == 10
	})
	took := time.Since(promoted)
	r.t.Logf("in service after %v", took)
	if took > recovery {
		r.t.Errorf("that is more than %v", recovery)
	}
}

// behindOneAddress starts a Redis master and its replica, and a server that reaches the master
// through a badnet.Address. It creates the session "game".
func behindOneAddress(t *testing.T) (server replica, address *badnet.Address, master, standby *redistest.Server) {
	master = redistest.Start(t)
	standby = redistest.Start(t, "--replicaof", "127.0.0.1", master.Port())
	address = badnet.NewAddress(t, master.Addr)
	server = startReplica(t, "--redis", "redis://"+address.Addr)
	server.create("game")
	server.fillPool(master)
	return server, address, master, standby
}

func TestADemotedMasterIsNotBelieved(t *testing.T) {
	t.Parallel()
	server, address, master, standby := behindOneAddress(t)
	seat, err := server.CreateSeat(t.Context(), &apiv1.CreateSeatRequest{SessionId: "game", Seat: &apiv1.Seat{Role: apiv1.Role_ROLE_SPECTATOR}})
	must(t, err)
	other := startReplica(t, "--redis", standby.URL)
	master.AwaitReplica(standby)

	// The old master never syncs with the new one, like a replica that waits for a full resync.
	standby.Do("REPLICAOF", "NO", "ONE")
	master.Do("REPLICAOF", "127.0.0.1", redistest.Start(t, "--rename-command", "PSYNC", "", "--rename-command", "SYNC", "").Port())
	address.MoveTo(standby.Addr)
	patiently(t, other.DeleteSeat, &apiv1.DeleteSeatRequest{SessionId: "game", SeatId: seat.GetSeat().GetId()})

	seated := metadata.AppendToOutgoingContext(t.Context(), "authorization", "Bearer "+seat.GetToken())
	_, err = server.GetSession(seated, &apiv1.GetSessionRequest{SessionId: "game"})
	wantReason(t, err, "UNAUTHENTICATED")
	server.wantRecovery()
}

func TestAFrozenMasterBehindOneAddressIsLeft(t *testing.T) {
	t.Parallel()
	server, address, master, standby := behindOneAddress(t)
	master.AwaitReplica(standby)
	master.Signal(syscall.SIGSTOP)
	standby.Do("REPLICAOF", "NO", "ONE")
	address.MoveTo(standby.Addr)
	server.wantRecovery()
}

func TestAClusterReplacesAMaster(t *testing.T) {
	t.Parallel()
	for name, signal := range map[string]syscall.Signal{"killed": syscall.SIGKILL, "frozen": syscall.SIGSTOP} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			cluster := redistest.StartCluster(t)
			master := cluster.Owner("{default:game}")
			standby, promote := cluster.AddReplica(master)
			for _, node := range append(cluster.Nodes, standby) {
				node.Do("ACL", "SETUSER", "default", "+cluster|shards") // which lists the old master too
			}
			server := startReplica(t, "--redis", cluster.URL)
			server.create("game")
			server.fillPool(master)
			master.AwaitReplica(standby)

			master.Signal(signal)
			promote()
			server.wantRecovery()
		})
	}
}

func TestTheMasterAndTheOnlyListedSentinelFreeze(t *testing.T) {
	t.Parallel()
	set := redistest.StartSentinel(t, "")
	others := []*redistest.Server{set.AddSentinel(), set.AddSentinel()}
	process.Await(t, "the sentinels to meet", func() bool {
		return strings.Contains(set.Sentinel.Do("INFO", "sentinel").(string), "sentinels=3")
	})
	server := startReplica(t, "--redis", set.URL)
	server.create("game")
	server.fillPool(set.Master)
	set.AwaitReplication()

	set.Master.Signal(syscall.SIGSTOP)
	set.Sentinel.Signal(syscall.SIGSTOP)
	set.Promote(others[0])
	server.wantRecovery()
}

func TestEachHostMayHaveItsOwnCertificate(t *testing.T) {
	t.Parallel()
	if runtime.GOOS == "darwin" {
		t.Skip("Go does not read SSL_CERT_FILE on macOS")
	}
	// The URL says localhost, while sentinels and nodes announce 127.0.0.1.
	byAddress := redistest.NewCertificate(t)
	byName, stranger := byAddress.For(t, "localhost"), byAddress.For(t, "elsewhere.test")
	start := func(t *testing.T, url string) replica {
		url = strings.Replace(url, "127.0.0.1", "localhost", 1)
		return replicaOf(t, servertest.StartWithEnv(t, []string{"SSL_CERT_FILE=" + byAddress.File}, "--redis", url))
	}
	for name, others := range map[string]redistest.Certificate{"their own": byAddress, "the first host's": byName} {
		t.Run("Sentinel, with "+name, func(t *testing.T) {
			t.Parallel()
			start(t, redistest.StartTLSSentinel(t, byName, others).URL).create("game")
		})
		t.Run("Cluster, with "+name, func(t *testing.T) {
			t.Parallel()
			server := start(t, redistest.StartTLSCluster(t, byName, others).URL)
			process.Await(t, "every node to answer", func() bool { return server.probe("/readyz") == http.StatusOK })
		})
	}
	t.Run("but not another's", func(t *testing.T) {
		t.Parallel()
		start(t, redistest.StartTLSSentinel(t, byName, stranger).URL).awaitLog("failed to verify certificate")
	})
}
