package faults

import (
	"net/http"
	"os"
	"strings"
	"testing"

	"github.com/gorilla/websocket"

	apiv1 "github.com/boonbane/boonbane/gen/boonbane/api/v1"
	"github.com/boonbane/boonbane/internal/testkit/redistest"
	"github.com/boonbane/boonbane/internal/testkit/socketconn"
)

// overSocket returns the replica with clients that share one socket, opened at a URL that leads to it.
func (r replica) overSocket(url string) replica {
	conn := socketconn.New(url, r.Conn)
	r.t.Cleanup(conn.Close)
	r.RulesServiceClient, r.SessionServiceClient = apiv1.NewRulesServiceClient(conn), apiv1.NewSessionServiceClient(conn)
	return r
}

func TestTwoReplicasOverSockets(t *testing.T) {
	repeat(t, func(t *testing.T) {
		redis := redistest.Start(t, "--appendonly", "yes", "--appendfsync", "always")
		replicas := startReplicas(t, 2, redis.URL)
		for i, r := range replicas {
			replicas[i] = r.overSocket(r.URL)
		}
		tr := startTrial(t, replicas...)
		for _, r := range replicas {
			tr.strike(func() { tr.crash(r) })
			tr.strike(func() { tr.redeploy(r) })
		}
		tr.strike(func() {
			redis.Kill()
			tr.awaitFailures()
			redis.Restart()
		})
		tr.finish()
	})
}

func TestTheSocketBehindNginx(t *testing.T) {
	repeat(t, func(t *testing.T) {
		server := startReplica(t)
		site, err := os.ReadFile("../../deploy/nginx.conf")
		must(t, err)
		proxy := startNginx(t, func(addr string) string {
			return strings.NewReplacer("listen 80;", "listen "+addr+";", "127.0.0.1:8080", server.HTTPAddr).Replace(string(site))
		})
		for origin, want := range map[string]int{proxy: http.StatusSwitchingProtocols, "https://evil.example": http.StatusForbidden} {
			ws, response, err := new(websocket.Dialer).Dial("ws"+strings.TrimPrefix(proxy, "http")+"/v1/socket", http.Header{"Origin": {origin}}) //nolint:bodyclose // A handshake's response needs no closing.
			if response == nil || response.StatusCode != want {
				t.Fatalf("a page from %s got %v, %v, want %d", origin, response, err, want)
			} else if ws != nil {
				must(t, ws.Close())
			}
		}

		tr := startTrial(t, server.overSocket(proxy))
		tr.strike(func() { tr.crash(server) })
		tr.strike(func() { tr.redeploy(server) })
		tr.finish()
	})
}
