package redisstore

import (
	"strings"
	"testing"

	"github.com/boonbane/boonbane/internal/testkit/badnet"
	"github.com/boonbane/boonbane/internal/testkit/process"
	"github.com/boonbane/boonbane/internal/testkit/redistest"
	"github.com/boonbane/boonbane/service/internal/store"
	"github.com/boonbane/boonbane/service/internal/store/storetest"
)

// A watched is a session with a subscriber.
type watched struct {
	*storetest.Subscription
	key  store.Key
	last store.Write
}

func watch(t *testing.T, s *Store, count int) []*watched {
	sessions := make([]*watched, count)
	for i := range sessions {
		key := storetest.NewKey()
		sessions[i] = &watched{key: key, last: storetest.Create(t, s, key), Subscription: storetest.Subscribe(t, s, key)}
		sessions[i].Wait()
	}
	return sessions
}

func (w *watched) wantNotifiedOfCommit(t *testing.T, s *Store) {
	t.Helper()
	w.WaitAfter(func() { w.last = storetest.Advance(t, s, w.key, w.last) })
}

func awaitChannels(t *testing.T, want int, servers ...*redistest.Server) {
	t.Helper()
	process.Await(t, "the subscriptions to settle", func() bool {
		channels := 0
		for _, server := range servers {
			channels += len(server.Do("PUBSUB", "SHARDCHANNELS").([]any))
		}
		return channels == want
	})
}

func TestSubscribersShareAConnectionAndLeaveNothingBehind(t *testing.T) {
	server := redistest.Start(t)
	s := open(t, server.URL)
	var cancels []func()
	for range 500 {
		key := storetest.NewKey()
		cancels = append(cancels, s.Subscribe(key, func(bool) {}), s.Subscribe(key, func(bool) {}))
	}
	awaitChannels(t, 500, server)
	if clients := server.Do("CLIENT", "LIST", "TYPE", "pubsub").(string); strings.Count(clients, "\n") != 1 {
		t.Errorf("the subscribers' connections are:\n%s", clients)
	}
	for _, cancel := range cancels {
		cancel()
	}
	awaitChannels(t, 0, server)
}

func TestSubscribersOutliveTheirConnection(t *testing.T) {
	t.Parallel()
	for name, cut := range map[string]func(*redistest.Server, *badnet.Proxy){
		"killed": func(server *redistest.Server, _ *badnet.Proxy) { server.Do("CLIENT", "KILL", "TYPE", "pubsub") },
		"restarted": func(server *redistest.Server, _ *badnet.Proxy) {
			server.Kill()
			server.Restart()
		},
		"silent": func(server *redistest.Server, proxy *badnet.Proxy) {
			defer proxy.DropReplies()()
			awaitChannels(t, 0, server) // Only an unanswered ping can make it disconnect.
		},
	} {
		t.Run(name, func(t *testing.T) {
			server := redistest.Start(t, "--appendonly", "yes", "--appendfsync", "always")
			proxy := badnet.Start(t, server.Addr)
			sessions := watch(t, open(t, "redis://"+proxy.Addr), 3)
			cut(server, proxy)
			for _, session := range sessions {
				session.Wait()
				session.wantNotifiedOfCommit(t, open(t, server.URL))
			}
		})
	}
}

func TestSubscribersFollowAFailover(t *testing.T) {
	t.Parallel()
	set := redistest.StartSentinel(t, "")
	s := open(t, set.URL)
	session := watch(t, s, 1)[0]
	set.AwaitReplication()
	set.FailOver()
	session.Wait()
	session.wantNotifiedOfCommit(t, open(t, set.URL))
}

func TestSubscribersFollowAMovedSlot(t *testing.T) {
	t.Parallel()
	cluster := redistest.StartCluster(t)
	s := open(t, cluster.URL)
	sessions := watch(t, s, 10)

	cluster.MoveSlot(stateKey(sessions[0].key), func() {})
	sessions[0].Wait()
	for _, node := range cluster.Nodes {
		node.Do("CLIENT", "KILL", "TYPE", "pubsub") // each has channels of several slots to ask for again
	}
	awaitChannels(t, len(sessions), cluster.Nodes...)
	for _, session := range sessions {
		session.wantNotifiedOfCommit(t, s)
	}
}
