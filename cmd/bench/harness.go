package main

import (
	"fmt"
	"log"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"github.com/redis/go-redis/v9"

	"github.com/boonbane/boonbane/internal/testkit/process"
	"github.com/boonbane/boonbane/internal/testkit/servertest"
)

// apiKey guards servers that last for minutes, on loopback.
const apiKey = "the-benchmark-has-a-key"

// A harness starts the processes and connections of one part, and ends them together.
// It implements [process.T], so that it can start them as the tests do.
type harness struct {
	dir string
	// env is added to the environment of the servers that it starts.
	env      []string
	cleanups []func()
}

func newHarness() (*harness, error) {
	dir, err := os.MkdirTemp("", "boonbane-bench")
	return &harness{dir: dir, cleanups: []func(){func() { _ = os.RemoveAll(dir) }}}, err
}

func (h *harness) Helper()                {}
func (h *harness) Cleanup(cleanup func()) { h.cleanups = append(h.cleanups, cleanup) }

func (h *harness) Fatalf(format string, args ...any) {
	h.close()
	log.Fatalf(format, args...)
}

func (h *harness) close() {
	for _, cleanup := range slices.Backward(h.cleanups) {
		cleanup()
	}
}

// start runs a command, and waits until it listens on addr. What it prints is shown when the part ends.
func (h *harness) start(cmd *exec.Cmd, addr string) *process.Process {
	p := process.Start(h, cmd)
	h.Cleanup(func() { fmt.Fprint(os.Stderr, p.Output()) })
	p.Await(cmd.Path+" to listen", func() bool { return process.Listens(addr) })
	return p
}

// startRedis does not use redistest, whose ACL rules would add to the cost of every command.
func (h *harness) startRedis(args ...string) *redis.Client {
	addr := process.FreeAddr(h)
	host, port, _ := strings.Cut(addr, ":")
	args = append([]string{"--bind", host, "--port", port, "--dir", h.dir, "--save", "", "--logfile", os.DevNull}, args...)
	h.start(exec.Command("redis-server", args...), addr)
	client := redis.NewClient(&redis.Options{Addr: addr})
	h.Cleanup(func() { _ = client.Close() })
	return client
}

// startService runs the real binary on Redis, or on a file if store is nil.
func (h *harness) startService(store *redis.Client, flags ...string) *server {
	where := "--data=" + filepath.Join(h.dir, "games.db")
	if store != nil {
		where = "--redis=redis://" + store.Options().Addr
	}
	args := []string{"serve", where, "--redis-may-lose-data", "--api-key", apiKey, "--log-level", "error", "--metrics-addr", "127.0.0.1:0", "--allow-outbound", "127.0.0.1"}
	return h.startServer(servertest.Command(h, append(args, flags...)...))
}

// startOnRedis is the usual set-up: one replica on a Redis that saves nothing.
func (h *harness) startOnRedis(redisArgs ...string) (*server, *redis.Client) {
	store := h.startRedis(redisArgs...)
	return h.startService(store), store
}

// startServer runs the service or the floor on free ports, and connects to it.
func (h *harness) startServer(cmd *exec.Cmd) *server {
	grpcAddr, httpAddr := process.FreeAddr(h), process.FreeAddr(h)
	cmd.Args = append(cmd.Args, "--grpc-addr", grpcAddr, "--http-addr", httpAddr)
	cmd.Env = append(cmd.Environ(), h.env...)
	s, err := connect(grpcAddr, httpAddr, h.start(cmd, httpAddr).PID())
	if err != nil {
		h.Fatalf("%v", err)
	}
	h.Cleanup(s.close)
	return s
}
