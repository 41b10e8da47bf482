// These tests run the binary and Redis as each manifest would, with no container
// engine. Only addresses and folders differ: each moves to a free one on loopback.
package deploy_test

import (
	"context"
	"io"
	"net"
	"net/http"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/redis/go-redis/v9"

	"github.com/boonbane/boonbane/internal/testkit/process"
	"github.com/boonbane/boonbane/internal/testkit/redistest"
	"github.com/boonbane/boonbane/internal/testkit/servertest"
)

const (
	apiKey        = "the-deploy-tests-api-key"
	redisPassword = "the-deploy-tests-password"
)

func TestAStackKeepsAMoveThroughACrash(t *testing.T) {
	redistest.Require(t)
	for name, parse := range map[string]func(*testing.T) stack{"compose": fromCompose, "kubernetes": fromKubernetes} {
		t.Run(name, func(t *testing.T) {
			s := parse(t)
			redisAddr, volume := process.FreeAddr(t), t.TempDir()
			redisURL, found := strings.CutSuffix(s.server.env["BOONBANE_REDIS"], "@"+s.redisHost+":6379")
			if !found {
				t.Fatalf("the server looks for Redis at %q, not at %s", redisURL, s.redisHost)
			}
			s.server.env["BOONBANE_REDIS"] = redisURL + "@" + redisAddr
			server := relocate(t, s.server)

			store, running := startRedis(t, s.redis, redisAddr, volume), server.start()
			server.play()
			if s.server.env["BOONBANE_COLD_STORE"] != "" {
				awaitParking(t, redisAddr)
			}
			running.Kill()
			store.Kill()
			if log := running.Output(); strings.Contains(log, "WARN") {
				t.Errorf("the server warns about its set-up:\n%s", log)
			}

			startRedis(t, s.redis, redisAddr, volume)
			server.start()
			server.wantTheMoveKept()
		})
	}
}

func TestTheImageAloneKeepsAMoveOnItsVolume(t *testing.T) {
	image := fromDockerfile(t)
	image.env["BOONBANE_API_KEY"] = apiKey
	image.probes = []string{"8080/owlbear/default/manifest.json"}
	server := relocate(t, image)
	running := server.start()
	server.play()
	running.Kill()
	server.start()
	server.wantTheMoveKept()
}

func TestTheImageRefusesToServeWithNoKey(t *testing.T) {
	image := fromDockerfile(t)
	for _, name := range []string{"BOONBANE_HTTP_ADDR", "BOONBANE_GRPC_ADDR"} {
		host, _, _ := net.SplitHostPort(image.env[name])
		image.env[name] = net.JoinHostPort(host, "0")
	}
	image.env["XDG_DATA_HOME"] = t.TempDir()
	refused := process.Start(t, withEnv(servertest.Command(t, image.args...), image.env))
	if refused.Wait() == 0 || !strings.Contains(refused.Output(), "--api-key") {
		t.Errorf("it said:\n%s", refused.Output())
	}
}

// A pod reads its Secret only at start-up, and one without the cold store cannot wake a session.
func TestTheManualRestartsEveryPodBeforeAnyParks(t *testing.T) {
	const setEnv, awaitRollout = `kubectl set env deployment/boonbane BOONBANE_PARK_AFTER`, `\nkubectl rollout status deployment/boonbane\n`
	steps := regexp.MustCompile(`kubectl create secret generic boonbane-cold-store [^\x60]*` + setEnv + `=(\d{4,}d)` + awaitRollout + setEnv + `-` + awaitRollout).
		FindStringSubmatch(read(t, "../docs/operating.md"))
	if steps == nil {
		t.Fatal("the manual does not roll the pods out twice, first with parking put off")
	}
	servertest.StartWithEnv(t, []string{"BOONBANE_PARK_AFTER=" + steps[1]})
}

func withEnv(cmd *exec.Cmd, env map[string]string) *exec.Cmd {
	cmd.Env = cmd.Environ()
	for name, value := range env {
		cmd.Env = append(cmd.Env, name+"="+value)
	}
	return cmd
}

// startRedis starts Redis, waits for its own health check, and checks its settings.
func startRedis(t *testing.T, c container, addr, volume string) *process.Process {
	t.Helper()
	config, err := filepath.Abs("redis.conf")
	if err != nil || c.args[0] != c.configAt {
		t.Fatalf("Redis reads %s, and redis.conf is mounted at %s (%v)", c.args[0], c.configAt, err)
	}
	host, port, _ := net.SplitHostPort(addr)
	cmd := exec.Command("redis-server", slices.Concat([]string{config}, c.args[1:], []string{"--bind", host, "--port", port})...)
	cmd.Dir = volume
	running := process.Start(t, withEnv(cmd, c.env))
	running.Await("Redis to pass its health check", func() bool {
		return withEnv(exec.Command(c.check[0], slices.Concat([]string{"-p", port}, c.check[1:])...), c.env).Run() == nil
	})

	// kill -9 does not lose the kernel's page cache, so safety in a power cut is checked by the setting.
	client := redis.NewClient(&redis.Options{Addr: addr, Password: redisPassword})
	defer client.Close()
	for name, want := range map[string]string{"appendfsync": "always", "maxmemory-policy": "noeviction", "requirepass": redisPassword} {
		if got := client.ConfigGet(context.Background(), name).Val()[name]; got != want {
			t.Errorf("Redis has %s %q, want %q", name, got, want)
		}
	}
	return running
}

func awaitParking(t *testing.T, redisAddr string) {
	t.Helper()
	client := redis.NewClient(&redis.Options{Addr: redisAddr, Password: redisPassword})
	defer client.Close()
	process.Await(t, "the session to be parked", func() bool {
		return client.HExists(t.Context(), "boonbane:{default:tallow-weir}:state", "parked").Val()
	})
}

// A localServer runs a server's container spec as a local process.
type localServer struct {
	container
	t *testing.T
	// addrs maps each port that the manifest binds to its address on loopback.
	addrs map[string]string
}

func relocate(t *testing.T, c container) localServer {
	t.Helper()
	s := localServer{container: c, t: t, addrs: map[string]string{}}
	c.env["XDG_DATA_HOME"] = t.TempDir()
	if url := c.env["BOONBANE_COLD_STORE"]; url != "" {
		folder, onVolume := strings.CutPrefix(url, "file://"+c.volumeAt+"/")
		if !onVolume || c.volumeAt == "" {
			t.Fatalf("the cold store %s is not on a volume", url)
		}
		c.env["BOONBANE_COLD_STORE"], c.env["BOONBANE_PARK_AFTER"] = "file://"+filepath.Join(t.TempDir(), folder), "100ms"
	}
	for name, value := range c.env {
		if port, everywhere := strings.CutPrefix(value, ":"); everywhere && strings.HasSuffix(name, "_ADDR") {
			s.addrs[port] = process.FreeAddr(t)
			c.env[name] = s.addrs[port]
		}
	}
	for _, port := range c.ports {
		if s.addrs[port] == "" {
			t.Fatalf("traffic goes to port %s, where the server does not listen on every interface", port)
		}
	}
	return s
}

// start starts the server, and waits for every check that its manifest makes.
func (s localServer) start() *process.Process {
	s.t.Helper()
	running := process.Start(s.t, withEnv(servertest.Command(s.t, s.args...), s.env))
	for _, port := range s.ports {
		running.Await("port "+port, func() bool { return process.Listens(s.addrs[port]) })
	}
	if s.check != nil {
		running.Await("the health check", func() bool { return withEnv(servertest.Command(s.t, s.check[1:]...), s.env).Run() == nil })
	}
	for _, probe := range s.probes {
		port, path, _ := strings.Cut(probe, "/")
		running.Await(probe, func() bool {
			status, _ := s.request(http.MethodGet, s.addrs[port]+"/"+path, "", "")
			return status == http.StatusOK
		})
	}
	return running
}

func (s localServer) play() {
	s.t.Helper()
	sessions := s.env["BOONBANE_HTTP_ADDR"] + "/v1/sessions"
	if status, _ := s.request(http.MethodGet, sessions, "", ""); status != http.StatusUnauthorized {
		s.t.Errorf("with no token the server answered %d", status)
	}
	for _, move := range [][2]string{
		{sessions, read(s.t, "../examples/tallow-weir.json")},
		{sessions + "/tallow-weir:applyHarm", `{"characterId": "wren", "condition": {"name": "Half drowned", "severity": 2}}`},
	} {
		if status, answer := s.request(http.MethodPost, move[0], apiKey, move[1]); status != http.StatusOK {
			s.t.Fatalf("%s: %s", move[0], answer)
		}
	}
}

func (s localServer) wantTheMoveKept() {
	s.t.Helper()
	_, wren := s.request(http.MethodGet, s.env["BOONBANE_HTTP_ADDR"]+"/v1/sessions/tallow-weir/characters/wren", apiKey, "")
	if !strings.Contains(wren, "Half drowned") {
		s.t.Errorf("the harm was lost: %s", wren)
	}
}

func (s localServer) request(method, address, token, body string) (status int, answer string) {
	s.t.Helper()
	request, err := http.NewRequestWithContext(s.t.Context(), method, "http://"+address, strings.NewReader(body))
	if err != nil {
		s.t.Fatal(err)
	}
	request.Close = true // the server is killed between requests
	if token != "" {
		request.Header.Set("Authorization", "Bearer "+token)
	}
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		s.t.Fatal(err)
	}
	defer response.Body.Close()
	text, err := io.ReadAll(response.Body)
	if err != nil {
		s.t.Fatal(err)
	}
	return response.StatusCode, string(text)
}
