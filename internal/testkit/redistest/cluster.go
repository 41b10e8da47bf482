package redistest

import (
	"net"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/boonbane/boonbane/internal/testkit/process"
)

const (
	slots        = 16384
	clusterNodes = 3
)

// A Cluster is three masters, with no replicas until one is added.
type Cluster struct {
	// URL is what to give --redis. It names only the first node.
	URL   string
	Nodes []*Server

	// moved maps each slot that MoveSlot has moved to its new owner.
	moved    map[int64]*Server
	firstBus string
}

// StartCluster starts a cluster whose nodes each take the extra arguments.
func StartCluster(t testing.TB, extraArgs ...string) *Cluster {
	t.Helper()
	return startCluster(t, [clusterNodes]*Certificate{}, extraArgs)
}

// StartTLSCluster starts a cluster that speaks only TLS, whose first node has a
// certificate of its own.
func StartTLSCluster(t testing.TB, first, others Certificate) *Cluster {
	t.Helper()
	return startCluster(t, [clusterNodes]*Certificate{&first, &others, &others}, nil)
}

func startCluster(t testing.TB, certificates [clusterNodes]*Certificate, extraArgs []string) *Cluster {
	t.Helper()
	c := &Cluster{moved: map[int64]*Server{}}
	for i, certificate := range certificates {
		node, bus := startNode(t, certificate, extraArgs)
		node.Do("CLUSTER", "SET-CONFIG-EPOCH", i+1)
		node.Do("CLUSTER", "ADDSLOTSRANGE", firstSlot(i), firstSlot(i+1)-1)
		if i == 0 {
			c.firstBus = bus
		} else {
			node.Do("CLUSTER", "MEET", "127.0.0.1", c.Nodes[0].Port(), c.firstBus)
		}
		c.Nodes = append(c.Nodes, node)
	}
	for _, node := range c.Nodes {
		node.awaitEverySlot()
	}
	c.URL = strings.Replace(c.Nodes[0].URL, "://", "+cluster://", 1)
	return c
}

func (s *Server) awaitEverySlot() {
	s.t.Helper()
	process.Await(s.t, "a node to know the whole cluster", func() bool {
		return strings.Contains(s.Do("CLUSTER", "INFO").(string), "cluster_state:ok")
	})
}

func startNode(t testing.TB, certificate *Certificate, extraArgs []string) (node *Server, bus string) {
	t.Helper()
	_, bus, _ = net.SplitHostPort(process.FreeAddr(t))
	return start(t, "", certificate, slices.Concat([]string{"--cluster-enabled", "yes", "--cluster-port", bus}, extraArgs)), bus
}

// AddReplica gives a master a replica, and returns a function that promotes the replica.
func (c *Cluster) AddReplica(master *Server) (replica *Server, promote func()) {
	t := master.t
	t.Helper()
	replica, _ = startNode(t, nil, nil)
	replica.Do("CLUSTER", "MEET", "127.0.0.1", c.Nodes[0].Port(), c.firstBus)
	masterID, replicaID := master.Do("CLUSTER", "MYID").(string), replica.Do("CLUSTER", "MYID").(string)
	process.Await(t, "the replica to meet its master", func() bool {
		return replica.Client.ClusterReplicate(t.Context(), masterID).Err() == nil
	})
	others := slices.DeleteFunc(slices.Clone(c.Nodes), func(node *Server) bool { return node == master })
	awaitKnown := func(role string) {
		described := regexp.MustCompile(replicaID + ` \S+ ` + role)
		for _, node := range others {
			process.Await(t, "the cluster to know of a "+role, func() bool {
				return described.MatchString(node.Do("CLUSTER", "NODES").(string))
			})
		}
	}
	awaitKnown("slave")
	// The replica learns of the other nodes from the first, which the test may kill next.
	replica.awaitEverySlot()
	return replica, func() {
		replica.Do("CLUSTER", "FAILOVER", "TAKEOVER")
		awaitKnown("master")
	}
}

func firstSlot(node int) int64 { return int64(node * slots / clusterNodes) }

func (c *Cluster) slotOf(key string) int64 { return c.Nodes[0].Do("CLUSTER", "KEYSLOT", key).(int64) }

// Owner returns the node that holds a key.
func (c *Cluster) Owner(key string) *Server {
	slot := c.slotOf(key)
	if node, ok := c.moved[slot]; ok {
		return node
	}
	node := clusterNodes - 1
	for slot < firstSlot(node) {
		node--
	}
	return c.Nodes[node]
}

// MoveSlot moves the slot of a key to the next node, as a resharding does. It
// moves one key at a time, and calls meanwhile after each.
func (c *Cluster) MoveSlot(key string, meanwhile func()) {
	slot, from := c.slotOf(key), c.Owner(key)
	to := c.Nodes[(slices.Index(c.Nodes, from)+1)%clusterNodes]
	toID := to.Do("CLUSTER", "MYID")

	to.Do("CLUSTER", "SETSLOT", slot, "IMPORTING", from.Do("CLUSTER", "MYID"))
	from.Do("CLUSTER", "SETSLOT", slot, "MIGRATING", toID)
	for {
		left := from.Do("CLUSTER", "GETKEYSINSLOT", slot, 1).([]any)
		if len(left) == 0 {
			break
		}
		from.Do("MIGRATE", "127.0.0.1", to.Port(), left[0], 0, process.Patience.Milliseconds(), "AUTH2", admin, admin)
		meanwhile()
	}
	for _, node := range slices.Concat([]*Server{to, from}, c.Nodes) { // the new owner must know first
		node.Do("CLUSTER", "SETSLOT", slot, "NODE", toID)
	}
	c.moved[slot] = to
}
