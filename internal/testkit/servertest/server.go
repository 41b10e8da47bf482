// Package servertest runs the real boonbane binary on loopback, and ends it with
// the test. Under -race the binary has the race detector too.
package servertest

import (
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	"google.golang.org/grpc"
	"google.golang.org/grpc/backoff"
	"google.golang.org/grpc/credentials/insecure"

	"github.com/boonbane/boonbane/internal/testkit/process"
)

// A Server is one "boonbane serve" process.
type Server struct {
	// URL is the root of its REST API, such as http://127.0.0.1:12345.
	URL                string
	HTTPAddr, GRPCAddr string
	// Conn is a plaintext gRPC connection, which reconnects after a restart.
	Conn *grpc.ClientConn

	t         testing.TB
	env, args []string
	// runs has a process for each time that it was started.
	runs []*process.Process
}

// Start runs "boonbane serve" with these arguments on free ports, and waits until
// it listens. With neither --redis nor --data it gets a file of its own.
func Start(t testing.TB, args ...string) *Server {
	t.Helper()
	return StartWithEnv(t, nil, args...)
}

// StartWithEnv is [Start] with more environment variables, each "NAME=value".
func StartWithEnv(t testing.TB, env []string, args ...string) *Server {
	t.Helper()
	s := &Server{t: t, env: env, HTTPAddr: process.FreeAddr(t), GRPCAddr: process.FreeAddr(t)}
	s.URL = "http://" + s.HTTPAddr
	s.args = append([]string{"serve", "--http-addr", s.HTTPAddr, "--grpc-addr", s.GRPCAddr}, args...)
	if !slices.ContainsFunc(slices.Concat(env, args), namesAStore) {
		s.args = append(s.args, "--data", filepath.Join(t.TempDir(), "boonbane.db"))
	}

	const reconnect = 50 * time.Millisecond
	var err error
	s.Conn, err = grpc.NewClient(s.GRPCAddr,
		grpc.WithTransportCredentials(insecure.NewCredentials()),
		grpc.WithConnectParams(grpc.ConnectParams{
			Backoff: backoff.Config{BaseDelay: reconnect, Multiplier: 1, MaxDelay: reconnect}, MinConnectTimeout: process.Patience,
		}))
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() {
		_ = s.Conn.Close()
		log := s.Log()
		if _, race, found := strings.Cut(log, "DATA RACE"); found {
			t.Errorf("the server has a data race:%.8000s", race)
		} else if t.Failed() {
			t.Logf("the log of the server at %s ends:\n%s", s.URL, log[max(0, len(log)-3000):])
		}
	})
	s.Restart()
	return s
}

func namesAStore(setting string) bool {
	name, _, _ := strings.Cut(setting, "=")
	return slices.Contains([]string{"--redis", "--data", "BOONBANE_REDIS", "BOONBANE_DATA"}, name)
}

// Restart starts a server that has ended, with the same ports and store.
func (s *Server) Restart() {
	s.t.Helper()
	cmd := Command(s.t, s.args...)
	cmd.Env = append(cmd.Env, s.env...)
	run := process.Start(s.t, cmd)
	s.runs = append(s.runs, run)
	run.Await("boonbane to listen", func() bool { return process.Listens(s.HTTPAddr) })
}

// Process returns the latest process.
func (s *Server) Process() *process.Process { return s.runs[len(s.runs)-1] }

// Kill ends the server as kill -9 does.
func (s *Server) Kill() { s.Process().Kill() }

// Terminate sends SIGTERM, waits for the server to end, and returns its exit code.
func (s *Server) Terminate() int {
	s.t.Helper()
	s.Process().Signal(syscall.SIGTERM)
	return s.Process().Wait()
}

// Log returns all that the server has printed, in every run.
func (s *Server) Log() string {
	var log strings.Builder
	for _, run := range s.runs {
		log.WriteString(run.Output())
	}
	return log.String()
}
