// Package process runs the child processes of a test, and ends them with it.
package process

import (
	"bytes"
	"fmt"
	"math/rand/v2"
	"net"
	"os"
	"os/exec"
	"sync"
	"time"
)

// Patience is the timeout for something that must happen. It is generous, because tests share a
// machine, and only a failing test waits that long.
const Patience = 45 * time.Second

// T is the part of testing.TB that this package uses. The benchmark implements it too.
type T interface {
	Helper()
	Fatalf(format string, args ...any)
	Cleanup(func())
}

// A Process is a running or finished child.
type Process struct {
	t      T
	cmd    *exec.Cmd
	output Output
	exited chan struct{}
}

// Start starts cmd and collects its output.
func Start(t T, cmd *exec.Cmd) *Process {
	t.Helper()
	p := &Process{t: t, cmd: cmd, exited: make(chan struct{})}
	cmd.Stdout, cmd.Stderr = &p.output, &p.output
	if err := cmd.Start(); err != nil {
		t.Fatalf("starting %s: %v", cmd.Path, err)
	}
	go func() {
		_ = cmd.Wait() // Process.Wait reports the exit code
		close(p.exited)
	}()
	t.Cleanup(p.Kill)
	return p
}

// PID returns the process id.
func (p *Process) PID() int { return p.cmd.Process.Pid }

// Output returns all that the process has printed so far.
func (p *Process) Output() string { return p.output.String() }

// Signal signals the process, unless it has ended.
func (p *Process) Signal(signal os.Signal) { _ = p.cmd.Process.Signal(signal) }

// Kill ends the process as kill -9 does, and waits until it is gone.
func (p *Process) Kill() {
	p.Signal(os.Kill)
	<-p.exited
}

// Wait waits for the process to end, and returns its exit code.
func (p *Process) Wait() int {
	p.t.Helper()
	select {
	case <-p.exited:
	case <-time.After(Patience):
		p.t.Fatalf("%s did not exit:\n%s", p.cmd.Path, p.Output())
	}
	return p.cmd.ProcessState.ExitCode()
}

// Await waits until ready is true, and fails the test if the process ends first.
func (p *Process) Await(what string, ready func() bool) {
	p.t.Helper()
	Await(p.t, what, func() bool {
		select {
		case <-p.exited:
			p.t.Fatalf("waiting for %s, but it exited:\n%s", what, p.Output())
		default:
		}
		return ready()
	})
}

// Await waits until ready is true, or fails the test.
func Await(t T, what string, ready func() bool) {
	t.Helper()
	for deadline := time.Now().Add(Patience); !ready(); time.Sleep(10 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatalf("gave up waiting for %s", what)
		}
	}
}

// Listens reports whether a test's own server has bound its address yet.
func Listens(addr string) bool {
	conn, err := net.Dial("tcp", addr)
	return err == nil && conn.Close() == nil
}

// portLocks keeps the UDP sockets of FreeAddr open until the program ends.
var portLocks sync.Map

// FreeAddr returns an unused loopback address for TCP, which stays free while a server restarts. Its
// port is below those that the system gives to outgoing connections, and a UDP socket on the same
// port keeps FreeAddr from picking it again, here or in the tests of another package.
func FreeAddr(t T) string {
	t.Helper()
	for range 100 {
		addr := fmt.Sprintf("127.0.0.1:%d", 12000+rand.IntN(20000))
		lock, err := net.ListenPacket("udp", addr)
		if err != nil {
			continue
		}
		portLocks.Store(addr, lock)
		if listener, err := net.Listen("tcp", addr); err == nil && listener.Close() == nil {
			return addr
		}
	}
	t.Fatalf("found no free port")
	return ""
}

// An Output collects text that one goroutine writes while another reads it.
type Output struct {
	mu     sync.Mutex
	buffer bytes.Buffer
}

func (b *Output) Write(data []byte) (int, error) {
	b.mu.Lock()
	defer b.mu.Unlock()
	return b.buffer.Write(data)
}

func (b *Output) String() string {
	b.mu.Lock()
	defer b.mu.Unlock()
	return b.buffer.String()
}
