package redistest

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/boonbane/boonbane/internal/testkit/process"
)

const masterName = "games"

// A SentinelSet is a master, its replica and one sentinel.
type SentinelSet struct {
	// URL is what to give --redis.
	URL                       string
	Master, Replica, Sentinel *Server

	certificate *Certificate // the sentinels'
}

// StartSentinel starts a set whose master and replica have this password, unless
// it is empty. The sentinel has none.
func StartSentinel(t testing.TB, password string) *SentinelSet {
	t.Helper()
	return startSentinel(t, password, nil, nil)
}

// StartTLSSentinel starts a set that speaks only TLS.
func StartTLSSentinel(t testing.TB, sentinel, data Certificate) *SentinelSet {
	t.Helper()
	return startSentinel(t, "", &sentinel, &data)
}

func startSentinel(t testing.TB, password string, sentinel, data *Certificate) *SentinelSet {
	t.Helper()
	var args []string
	if password != "" {
		args = []string{"--requirepass", password}
	}
	s := &SentinelSet{Master: start(t, "", data, args), certificate: sentinel}
	s.Replica = start(t, "", data, slices.Concat(args, []string{"--replicaof", "127.0.0.1", s.Master.Port()}))
	s.AwaitReplication()
	s.Sentinel = s.AddSentinel()
	s.URL = strings.Replace(s.Master.URL, s.Master.Addr, s.Sentinel.Addr, 1) + "?master_name=" + masterName
	return s
}

// AddSentinel starts a sentinel that the URL does not name. Its down-after-milliseconds is long, so
// that a busy machine cannot trigger a failover.
func (s *SentinelSet) AddSentinel() *Server {
	config := fmt.Sprintf(`sentinel monitor %[1]s 127.0.0.1 %[2]s 1
sentinel down-after-milliseconds %[1]s 600000
sentinel auth-user %[1]s %[3]s
sentinel auth-pass %[1]s %[3]s
`, masterName, s.Master.Port(), admin)
	return start(s.Master.t, config, s.certificate, []string{"--sentinel"})
}

// AwaitReplication waits until the replica has all that the master has now.
func (s *SentinelSet) AwaitReplication() { s.Master.AwaitReplica(s.Replica) }

// CutReplication keeps the master's later writes from reaching the replica.
func (s *SentinelSet) CutReplication() { s.Master.CutReplication() }

// FailOver kills the master, and waits until the sentinel has promoted the replica.
func (s *SentinelSet) FailOver() {
	s.Sentinel.t.Helper()
	s.Master.Kill()
	s.Promote(s.Sentinel)
}

// Promote has a sentinel promote the replica, whatever state the master is in.
func (s *SentinelSet) Promote(sentinel *Server) {
	t := sentinel.t
	t.Helper()
	process.Await(t, "the sentinel to start a failover", func() bool {
		return sentinel.Client.Do(t.Context(), "SENTINEL", "FAILOVER", masterName).Err() == nil
	})
	process.Await(t, "the replica's promotion", func() bool {
		return sentinel.Do("SENTINEL", "GET-MASTER-ADDR-BY-NAME", masterName).([]any)[1] == s.Replica.Port()
	})
}
