package faults

import (
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"strings"
	"sync/atomic"
	"testing"

	apiv1 "github.com/boonbane/boonbane/gen/boonbane/api/v1"
	"github.com/boonbane/boonbane/internal/testkit/process"
	"github.com/boonbane/boonbane/internal/testkit/redistest"
	"github.com/boonbane/boonbane/internal/testkit/s3test"
	"github.com/boonbane/boonbane/internal/testkit/servertest"
)

func TestAProxyThatAnswers404ForS3IsAnOutage(t *testing.T) {
	t.Parallel()
	s3, redis := s3test.StartMinIO(t), redistest.Start(t)
	var up atomic.Bool
	toS3 := httputil.NewSingleHostReverseProxy(&url.URL{Scheme: "http", Host: s3.Addr})
	proxy := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if up.Load() {
			toS3.ServeHTTP(w, r)
		} else {
			http.NotFound(w, r)
		}
	}))
	t.Cleanup(proxy.Close)
	server := replicaOf(t, servertest.StartWithEnv(t, s3test.Env,
		"--redis", redis.URL, "--cold-store", s3test.URL(proxy.Listener.Addr().String(), ""), parkAfter))
	process.Await(t, "the start-up probe's error", func() bool {
		return strings.Contains(server.Log(), "the cold store (--cold-store) does not work")
	})

	up.Store(true)
	created := server.create("game")
	awaitParked(t, redis, "game")
	up.Store(false)
	_, err := server.GetSession(t.Context(), &apiv1.GetSessionRequest{SessionId: "game"})
	wantReason(t, err, "STORE_UNAVAILABLE")

	up.Store(true)
	wantSame(t, "the session after the outage", server.get("game"), created)
}
