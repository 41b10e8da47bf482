// Package redistest starts real Redis servers on loopback, and ends them with the test.
//
// The user that a server's URL names has only the rights that the manual lists, so
// every test also proves that they are enough.
//
// Without redis-server a test is skipped, or fails if CI is "true".
package redistest

import (
	"context"
	"crypto/tls"
	"fmt"
	"net"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"

	"github.com/redis/go-redis/v9"

	"github.com/boonbane/boonbane/internal/testkit/process"
)

// A Server is one redis-server process.
type Server struct {
	// URL is what to give --redis. It has the password, if there is one.
	URL string
	// Addr is the host and port.
	Addr string
	// Client is for the test's own commands, and may do anything.
	Client *redis.Client

	t          testing.TB
	args       []string
	isSentinel bool
	process    *process.Process
}

// Start starts a server with an append-only file that it never syncs, which is quick and survives
// a kill. Extra arguments such as "--appendonly", "no" override that. "--requirepass" is reflected in its URL.
func Start(t testing.TB, extraArgs ...string) *Server {
	t.Helper()
	return start(t, "", nil, extraArgs)
}

// StartTLS starts a server that speaks only TLS, with the given certificate.
func StartTLS(t testing.TB, certificate Certificate, extraArgs ...string) *Server {
	t.Helper()
	return start(t, "", &certificate, extraArgs)
}

func start(t testing.TB, config string, certificate *Certificate, extraArgs []string) *Server {
	t.Helper()
	Require(t)
	dir := t.TempDir()
	configFile := filepath.Join(dir, "redis.conf")
	config += fmt.Sprintf("user %[1]s on >%[1]s ~* &* +@all\nmasteruser %[1]s\nmasterauth %[1]s\n", admin)
	if err := os.WriteFile(configFile, []byte(config), 0o600); err != nil {
		t.Fatal(err)
	}

	s := &Server{t: t, Addr: process.FreeAddr(t)}
	address := url.URL{Scheme: "redis", Host: s.Addr}
	options := &redis.Options{
		Addr: s.Addr, Username: admin, Password: admin, Protocol: 2, DialerRetries: 1, MaxRetries: -1, PoolSize: 100,
	}
	s.isSentinel = slices.Contains(extraArgs, "--sentinel")
	s.args = []string{configFile, "--bind", "127.0.0.1", "--dir", dir, "--save", "", "--repl-diskless-sync-delay", "0"}
	if !s.isSentinel {
		s.args = append(s.args, "--appendonly", "yes", "--appendfsync", "no")
	}
	if certificate == nil {
		s.args = append(s.args, "--port", s.Port())
	} else {
		s.args = append(s.args, "--port", "0", "--tls-port", s.Port(), "--tls-auth-clients", "no",
			"--tls-cert-file", certificate.certFile, "--tls-key-file", certificate.keyFile, "--tls-ca-cert-file", certificate.File,
			"--tls-replication", "yes", "--tls-cluster", "yes")
		address.Scheme, options.TLSConfig = "rediss", &tls.Config{RootCAs: certificate.roots, ServerName: certificate.host}
	}
	if at := slices.Index(extraArgs, "--requirepass"); at >= 0 {
		address.User = url.UserPassword("", extraArgs[at+1])
	}
	s.args = append(s.args, extraArgs...)
	s.URL, s.Client = address.String(), redis.NewClient(options)
	t.Cleanup(func() { _ = s.Client.Close() })
	if at := slices.Index(extraArgs, "--dir"); at >= 0 {
		s.startFromSnapshot(extraArgs[at+1])
	} else {
		s.Restart()
	}
	return s
}

// startFromSnapshot starts a server in a folder of the test's. Redis ignores a snapshot there
// while the append-only file is on, so that is turned on afterwards.
func (s *Server) startFromSnapshot(dir string) {
	s.t.Cleanup(func() { _ = os.RemoveAll(filepath.Join(dir, "appendonlydir")) })
	args := s.args
	s.args = append(slices.Clip(args), "--appendonly", "no")
	s.Restart()
	s.args = args
	s.Do("CONFIG", "SET", "appendonly", "yes")
	process.Await(s.t, "the append-only file to be written", func() bool {
		return strings.Contains(s.Do("INFO", "persistence").(string), "aof_rewrite_in_progress:0")
	})
}

// Require skips the test if redis-server is not installed, or fails it in CI.
func Require(t testing.TB) {
	t.Helper()
	if _, err := exec.LookPath("redis-server"); err != nil {
		if os.Getenv("CI") == "true" {
			t.Fatal("this test needs redis-server, and CI=true forbids skipping it")
		}
		t.Skip("this test needs redis-server")
	}
}

// Port returns the port that the server listens on.
func (s *Server) Port() string {
	_, port, _ := net.SplitHostPort(s.Addr)
	return port
}

// Kill ends the server as kill -9 does.
func (s *Server) Kill() { s.process.Kill() }

// Signal sends the server a signal, such as SIGSTOP.
func (s *Server) Signal(signal syscall.Signal) { s.process.Signal(signal) }

// Restart starts a killed server on its old port and files, and waits until it answers.
func (s *Server) Restart() {
	s.t.Helper()
	s.process = process.Start(s.t, exec.Command("redis-server", s.args...))
	s.process.Await("redis-server to answer", func() bool {
		return process.Listens(s.Addr) && s.Client.Ping(context.Background()).Err() == nil
	})
	if !s.isSentinel {
		s.Do(append([]any{"ACL", "SETUSER", "default", "resetkeys", "resetchannels", "-@all"}, manualRules(s.t)...)...)
	}
}

// AwaitReplica waits until a replica has all that the server has now.
func (s *Server) AwaitReplica(replica *Server) {
	s.t.Helper()
	process.Await(s.t, "the replica to join", func() bool {
		return strings.Contains(s.Do("INFO", "replication").(string), "state=online")
	})
	offset := s.Do("ROLE").([]any)[1].(int64)
	process.Await(s.t, "the replica to catch up", func() bool {
		role := replica.Do("ROLE").([]any)
		return role[3] == "connected" && role[4].(int64) >= offset
	})
}

// CutReplication disconnects the server's replicas, until heal lets them connect again.
func (s *Server) CutReplication() (heal func()) {
	s.Do("ACL", "SETUSER", admin, "-psync", "-sync")
	s.Do("CLIENT", "KILL", "TYPE", "replica")
	// SYNC stays forbidden. A replica falls back to it when PSYNC is refused, and then never acknowledges a write.
	return func() { s.Do("ACL", "SETUSER", admin, "+psync") }
}

// Do runs a command that must succeed, and returns its reply.
func (s *Server) Do(args ...any) any {
	s.t.Helper()
	reply, err := s.Client.Do(context.Background(), args...).Result()
	if err != nil {
		s.t.Fatalf("redis %s: %v: %v", s.Addr, args, err)
	}
	return reply
}
