package redisclient

import (
	"errors"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/boonbane/boonbane/internal/testkit/badnet"
	"github.com/boonbane/boonbane/internal/testkit/process"
	"github.com/boonbane/boonbane/internal/testkit/redistest"
	"github.com/boonbane/boonbane/service/internal/store"
)

const key = "boonbane:{test}:key"

func write(t *testing.T, c *Client) error { return c.Set(t.Context(), key, "value", 0).Err() }

func wantError(t *testing.T, err, want error) {
	t.Helper()
	if !errors.Is(err, want) {
		t.Fatalf("got the error %v, want %v", err, want)
	}
}

func awaitWrite(t *testing.T, c *Client, want error) {
	t.Helper()
	process.Await(t, "a write to give the expected result", func() bool { return errors.Is(write(t, c), want) })
}

func startPair(t *testing.T, args ...string) (master, replica *redistest.Server) {
	master = redistest.Start(t, args...)
	replica = redistest.Start(t, append(args, "--replicaof", "127.0.0.1", master.Port())...)
	master.AwaitReplica(replica)
	return master, replica
}

func TestSettingsThatCanLoseDataAreRefused(t *testing.T) {
	t.Parallel()
	for settings, mend := range map[string]string{
		"--appendfsync everysec":                         "",
		"--maxmemory-policy volatile-lru":                "",
		"--appendonly no":                                "config set appendonly yes",
		"--appendonly no --rename-command CONFIG hidden": "config set appendonly yes",
		"--maxmemory-policy allkeys-lru":                 "config set maxmemory-policy noeviction",
		"--maxmemory-policy allkeys-random":              "config set maxmemory-policy noeviction",
		"--maxmemory-policy allkeys-lfu --appendonly no": "config set maxmemory-policy noeviction appendonly yes",
		"--rename-command INFO hidden":                   "+info",
	} {
		t.Run(settings, func(t *testing.T) {
			server := redistest.Start(t, strings.Fields(settings)...)
			c, want := open(t, server.URL), store.ErrUnsafe
			if mend == "" {
				want = nil
			}
			wantError(t, write(t, c), want)
			wantError(t, c.Ready(t.Context()), want)
			err := c.Verify(t.Context())
			if wantError(t, err, want); err != nil && !strings.Contains(err.Error(), mend) {
				t.Errorf("%q does not mention %q", err, mend)
			}
			if written := c.Exists(t.Context(), key); written.Err() != nil || (written.Val() == 1) != (want == nil) {
				t.Errorf("the read gave %v", written)
			}

			careless := openWith(t, server.URL, Options{MayLoseData: true})
			must(t, errors.Join(careless.Verify(t.Context()), careless.Ready(t.Context()), write(t, careless)))
		})
	}
}

func TestEveryMasterOfAClusterIsChecked(t *testing.T) {
	t.Parallel()
	cluster := redistest.StartCluster(t)
	c, owner := open(t, cluster.URL), cluster.Owner(key)
	must(t, c.Verify(t.Context()))
	for _, node := range cluster.Nodes {
		node.Do("CONFIG", "SET", "appendonly", "no")
		err := c.Verify(t.Context())
		if wantError(t, err, store.ErrUnsafe); !strings.Contains(err.Error(), "-p "+node.Port()) {
			t.Errorf("%q does not name %s", err, node.Addr)
		}
		wantError(t, c.Ready(t.Context()), store.ErrUnsafe)
		if node == owner {
			wantError(t, write(t, c), store.ErrUnsafe)
		}
	}
}

func TestAnotherServerAtTheSameAddressIsCheckedBeforeAWriteSucceeds(t *testing.T) {
	t.Parallel()
	safe, lossy := redistest.Start(t), redistest.Start(t, "--appendonly", "no")
	address := badnet.NewAddress(t, safe.Addr)
	c := open(t, "redis://"+address.Addr)
	must(t, write(t, c))
	address.MoveTo(lossy.Addr)
	safe.Kill()
	wantError(t, write(t, c), store.ErrUnsafe)
}

func TestAMasterGoesOnAloneAfterTheGraceAndWaitsAgainWhenItsReplicaReturns(t *testing.T) {
	t.Parallel()
	const grace = 4 * time.Second
	for name, lose := range map[string]func(master, replica *redistest.Server) (heal func()){
		"disconnected": func(master, _ *redistest.Server) func() { return master.CutReplication() },
		"frozen": func(_, replica *redistest.Server) func() {
			replica.Signal(syscall.SIGSTOP)
			return func() { replica.Signal(syscall.SIGCONT) }
		},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			// With no append-only file, only the replica makes this master acceptable.
			master, replica := startPair(t, "--appendonly", "no")
			c := openWith(t, master.URL, Options{ReplicaGrace: grace})
			isAlone := func() bool { return c.monitor.states()[0].isAlone() }
			must(t, c.Verify(t.Context()))
			for range 2 {
				began := time.Now()
				must(t, write(t, c))
				heal := lose(master, replica)
				wantError(t, write(t, c), errUnconfirmed)
				must(t, errors.Join(c.Exists(t.Context(), key).Err(), c.Ready(t.Context())))

				awaitWrite(t, c, nil)
				if took := time.Since(began); took < grace || !isAlone() {
					t.Fatalf("a write succeeded after %v, and alone is %v", took, isAlone())
				}
				must(t, c.Ready(t.Context()))
				heal()
				process.Await(t, "the replica to be noticed", func() bool { return !isAlone() })
			}
		})
	}
}

func TestTurningOffTheFileOfAMasterThatLostItsReplicaIsRefused(t *testing.T) {
	t.Parallel()
	master, replica := startPair(t)
	c := open(t, master.URL)
	must(t, c.Verify(t.Context()))
	replica.Kill()
	process.Await(t, "the replica's loss", func() bool { return c.Verify(t.Context()) == nil && c.monitor.states()[0].onlineReplicas == 0 })
	master.Do("CONFIG", "SET", "appendonly", "no")
	awaitWrite(t, c, store.ErrUnsafe)
}

func TestANewClientAndARestartedMasterStillWaitForAReplicaThatHasJustGone(t *testing.T) {
	t.Parallel()
	master, replica := startPair(t)
	first := open(t, master.URL)
	process.Await(t, "the heartbeat", func() bool { return len(master.Client.Keys(t.Context(), "*heartbeat").Val()) == 1 })
	replica.Kill()
	wantError(t, write(t, open(t, master.URL)), errUnconfirmed)

	master.Kill()
	master.Restart()
	wantError(t, write(t, open(t, master.URL)), errUnconfirmed)
	wantError(t, write(t, first), errUnconfirmed)
}

func TestAPromotedMasterWithNoFileIsAcceptedOnlyByARunningClient(t *testing.T) {
	t.Parallel()
	master, replica := startPair(t, "--appendonly", "no")
	address := badnet.NewAddress(t, master.Addr)
	c := open(t, "redis://"+address.Addr)
	must(t, c.Verify(t.Context()))
	master.Kill()
	replica.Do("REPLICAOF", "NO", "ONE")
	address.MoveTo(replica.Addr)

	must(t, errors.Join(c.Verify(t.Context()), write(t, c)))
	wantError(t, open(t, replica.URL).Verify(t.Context()), store.ErrUnsafe)
}

// The first client's write is unconfirmed. The second has not noticed that, and writes nothing itself.
func TestARepeatThatWritesNothingWaitsForTheFirstAttempt(t *testing.T) {
	t.Parallel()
	cluster := redistest.StartCluster(t)
	clusterReplica, _ := cluster.AddReplica(cluster.Owner(key))
	cluster.Owner(key).AwaitReplica(clusterReplica)
	master, replica := startPair(t)

	for url, replica := range map[string]*redistest.Server{master.URL: replica, cluster.URL: clusterReplica} {
		durable, first := store.WithDurableReads(t.Context()), open(t, url)
		repeats := map[*Client]func(*Client) error{
			open(t, url): func(c *Client) error { return c.SetNX(t.Context(), key, "value", 0).Err() },
			open(t, url): func(c *Client) error { return c.Get(durable, key).Err() },
			open(t, url): func(c *Client) error {
				pipeline := c.Pipeline()
				reply := pipeline.Get(durable, key)
				_, _ = pipeline.Exec(durable)
				return reply.Err()
			},
		}
		for c := range repeats {
			must(t, write(t, c))
		}
		replica.Signal(syscall.SIGSTOP)
		wantError(t, write(t, first), errUnconfirmed)
		for c, repeat := range repeats {
			wantError(t, repeat(c), errUnconfirmed)
		}
		replica.Signal(syscall.SIGCONT)
		for c, repeat := range repeats {
			must(t, repeat(c))
		}
	}
}

func TestAFullMasterStillConfirmsADeletion(t *testing.T) {
	t.Parallel()
	master, _ := startPair(t)
	c := open(t, master.URL)
	must(t, write(t, c))
	must(t, c.Verify(t.Context()))
	if used, limit := c.MemoryInUse(); used <= 1 || limit <= used {
		t.Errorf("with no maxmemory, the memory is %d of %d", used, limit)
	}
	master.Do("CONFIG", "SET", "maxmemory", 1)
	must(t, errors.Join(c.Del(t.Context(), key).Err(), c.Verify(t.Context())))
	if used, limit := c.MemoryInUse(); used <= 1 || limit != 1 {
		t.Errorf("the memory is %d of %d", used, limit)
	}
}

func TestALazySyncIsAWarningWhereItCanBeSeen(t *testing.T) {
	t.Parallel()
	server := redistest.Start(t)
	server.Do("ACL", "SETUSER", "default", "+config|get")
	c := open(t, server.URL)
	must(t, c.Verify(t.Context()))
	for fsync, want := range map[string]int{"always": 0, "everysec": 1} {
		server.Do("CONFIG", "SET", "appendfsync", fsync)
		if got := c.Warnings(t.Context()); len(got) != want {
			t.Errorf("with %s the warnings are %q", fsync, got)
		}
	}
}
