package main

import (
	"context"
	"fmt"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/redis/go-redis/v9"
)

// apiKey guards servers that last for minutes, on loopback.
const apiKey = "the-benchmark-has-a-key"

func buildServer(ctx context.Context, dir string) (string, error) {
	binary := filepath.Join(dir, "boonbane")
	out, err := exec.CommandContext(ctx, "go", "build", "-o", binary, "github.com/boonbane/boonbane/cmd/boonbane").CombinedOutput()
	if err != nil {
		return "", fmt.Errorf("building the server: %w\n%s", err, out)
	}
	return binary, nil
}

// A lab starts processes and connections, and ends them together.
type lab struct {
	binary, dir string
	// env is added to the environment of what it starts.
	env     []string
	closers []func()
}

func (l *lab) close() {
	for _, closer := range slices.Backward(l.closers) {
		closer()
	}
}

// start runs a program, and waits until it listens on addr.
func (l *lab) start(ctx context.Context, addr, program string, args ...string) (*os.Process, error) {
	cmd := exec.CommandContext(ctx, program, args...)
	cmd.Stderr = os.Stderr
	// The service is measured with its default settings.
	cmd.Env = slices.DeleteFunc(os.Environ(), func(v string) bool { return strings.HasPrefix(v, "BOONBANE_") })
	cmd.Env = append(cmd.Env, l.env...)
	if err := cmd.Start(); err != nil {
		return nil, err
	}
	l.closers = append(l.closers, func() {
		_ = cmd.Process.Kill()
		_ = cmd.Wait()
	})
	for deadline := time.Now().Add(20 * time.Second); ; time.Sleep(10 * time.Millisecond) {
		conn, err := net.Dial("tcp", addr)
		if err == nil {
			return cmd.Process, conn.Close()
		}
		if time.Now().After(deadline) {
			return nil, fmt.Errorf("%s did not start: %w", program, err)
		}
	}
}

func (l *lab) startRedis(ctx context.Context, args ...string) (*redis.Client, error) {
	addrs, err := freeAddrs(1)
	if err != nil {
		return nil, err
	}
	host, port, _ := strings.Cut(addrs[0], ":")
	args = append([]string{"--bind", host, "--port", port, "--dir", l.dir, "--save", ""}, args...)
	if _, err := l.start(ctx, addrs[0], "redis-server", args...); err != nil {
		return nil, err
	}
	client := redis.NewClient(&redis.Options{Addr: addrs[0]})
	l.closers = append(l.closers, func() { _ = client.Close() })
	return client, nil
}

// startService runs the real binary on Redis, or on a file if that is nil.
func (l *lab) startService(ctx context.Context, store *redis.Client, flags ...string) (*server, error) {
	where := "--data=" + filepath.Join(l.dir, "games.db")
	if store != nil {
		where = "--redis=redis://" + store.Options().Addr
	}
	args := []string{"serve", where, "--api-key", apiKey, "--log-level", "error", "--metrics-addr", "127.0.0.1:0", "--allow-outbound", "127.0.0.1"}
	return l.startServer(ctx, l.binary, append(args, flags...)...)
}

func (l *lab) startServer(ctx context.Context, program string, args ...string) (*server, error) {
	addrs, err := freeAddrs(2)
	if err != nil {
		return nil, err
	}
	process, err := l.start(ctx, addrs[1], program, append(args, "--grpc-addr", addrs[0], "--http-addr", addrs[1])...)
	if err != nil {
		return nil, err
	}
	s, err := connect(addrs[0], addrs[1], process.Pid)
	if err == nil {
		l.closers = append(l.closers, s.close)
	}
	return s, err
}

// startOnRedis is the usual set-up: one replica on a Redis that saves nothing.
func (l *lab) startOnRedis(ctx context.Context, redisArgs ...string) (*server, *redis.Client, error) {
	store, err := l.startRedis(ctx, redisArgs...)
	if err != nil {
		return nil, nil, err
	}
	service, err := l.startService(ctx, store)
	return service, store, err
}

func freeAddrs(n int) ([]string, error) {
	var addrs []string
	for range n {
		listener, err := net.Listen("tcp", "127.0.0.1:0")
		if err != nil {
			return nil, err
		}
		defer listener.Close()
		addrs = append(addrs, listener.Addr().String())
	}
	return addrs, nil
}
