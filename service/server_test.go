package service_test

import (
	"bufio"
	"context"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"google.golang.org/grpc"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"
	"google.golang.org/grpc/test/bufconn"

	apiv1 "github.com/boonbane/boonbane/gen/boonbane/api/v1"
	"github.com/boonbane/boonbane/service"
)

func TestStoppingEndsStreamsAndFinishesCommands(t *testing.T) {
	var holding atomic.Bool
	held, release := make(chan struct{}), make(chan struct{})
	s := startWithFaults(t, func(method string) error {
		if method == "Commit" && holding.Load() {
			close(held)
			<-release
		}
		return nil
	})
	lines := bufio.NewReader(s.open("GET", atFord+":watch", nil).Body)
	nextLine(t, lines)
	messages, err := apiv1.NewSessionServiceClient(s.dial()).WatchSession(t.Context(), &apiv1.WatchSessionRequest{SessionId: "ford"})
	must(t, err)
	_, err = messages.Recv()
	must(t, err)

	holding.Store(true)
	answered := make(chan *answer, 1)
	go func() {
		defer close(answered)
		answered <- s.call("POST", atFord+":awardGrit", inspire)
	}()
	<-held
	go func() { _ = s.stop() }() // the harness checks its result

	nextLine(t, lines).has("error.details.0.reason", "SHUTTING_DOWN")
	wantEnd(t, lines)
	_, err = messages.Recv()
	wantReason(t, err, "SHUTTING_DOWN")
	probe := httptest.NewRecorder()
	s.Handler().ServeHTTP(probe, httptest.NewRequest("GET", s.url+"/readyz", nil))
	if probe.Code != http.StatusServiceUnavailable {
		t.Errorf("/readyz gives %d while stopping", probe.Code)
	}
	close(release)
	(<-answered).ok().has("change.revision", "2")
}

func TestAPanicFailsOnlyOneCall(t *testing.T) {
	var broken atomic.Bool
	s := startWithFaults(t, func(string) error {
		if broken.Load() {
			panic("a private detail")
		}
		return nil
	})
	conn := s.dial()
	broken.Store(true)

	for _, got := range []*answer{s.call("POST", atFord+":awardGrit?requestId=r1", inspire), s.call("GET", atFord+":export", "")} {
		if got.refused(500, "INTERNAL"); strings.Contains(got.text, "private") {
			t.Errorf("the cause was sent: %s", got.text)
		}
	}
	_, err := apiv1.NewRulesServiceClient(conn).AdvanceRound(t.Context(), &apiv1.AdvanceRoundRequest{SessionId: "ford"})
	wantReason(t, err, "INTERNAL")
	export, err := apiv1.NewSessionServiceClient(conn).ExportSession(t.Context(), &apiv1.ExportSessionRequest{SessionId: "ford"})
	must(t, err)
	_, err = export.Recv()
	wantReason(t, err, "INTERNAL")

	broken.Store(false)
	s.call("POST", atFord+":awardGrit?requestId=r1", inspire).ok().has("change.revision", "2")
	contains(t, s.log.String(), `"level":"ERROR","msg":"a call panicked","method":"AwardGrit","session_id":"ford","request_id":"r1","panic":"a private detail"`)
}

func TestAnAddressInUseIsNamedAndTheStoreIsReleased(t *testing.T) {
	config := service.Config{GRPCAddr: "127.0.0.1:0", HTTPAddr: start(t, service.Config{}).HTTPAddr(), DataFile: t.TempDir() + "/games.db"}
	for range 2 {
		_, err := service.Listen(t.Context(), config)
		contains(t, fmt.Sprint(err), "--http-addr", config.HTTPAddr)
	}
}

// A bubbled server runs in a synctest bubble, with in-memory connections and a fake clock.
type bubbled struct {
	*server
	grpcPort, httpPort port
}

type port interface {
	net.Listener
	DialContext(context.Context) (net.Conn, error)
}

// A pipePort is for net/http, which sets a deadline in the past and clears it at
// once. bufconn applies such a deadline from a timer, at times after it is cleared.
type pipePort struct {
	net.Listener // a bufconn's, for its address
	conns        chan net.Conn
	open         context.Context
	close        context.CancelFunc
}

func newPipePort() pipePort {
	open, cancel := context.WithCancel(context.Background())
	return pipePort{bufconn.Listen(1), make(chan net.Conn), open, cancel}
}

func (p pipePort) Accept() (net.Conn, error) {
	select {
	case conn := <-p.conns:
		return conn, nil
	case <-p.open.Done():
		return nil, net.ErrClosed
	}
}

func (p pipePort) Close() error {
	p.close()
	return nil
}

func (p pipePort) DialContext(ctx context.Context) (net.Conn, error) {
	client, server := net.Pipe()
	select {
	case p.conns <- server:
		return client, nil
	case <-ctx.Done():
		return nil, ctx.Err()
	}
}

func inBubble(t *testing.T, test func(*testing.T, bubbled)) {
	synctest.Test(t, func(t *testing.T) {
		s := serveInBubble(listen(t, service.Config{}))
		s.call("POST", "/v1/sessions", ford).ok()
		test(t, s)
	})
}

func serveInBubble(unserved *server) bubbled {
	s := bubbled{unserved, bufconn.Listen(16 << 10), newPipePort()}
	s.t.Cleanup(func() { time.Sleep(time.Minute) }) // lets the last timeouts run out, as a bubble requires
	s.UseListeners(s.grpcPort, s.httpPort)
	s.client.Transport = &http.Transport{DialContext: func(ctx context.Context, _, _ string) (net.Conn, error) { return s.httpPort.DialContext(ctx) }}
	s.serve()
	return s
}

func (s bubbled) dial(options ...grpc.DialOption) *grpc.ClientConn {
	return s.server.dial(append(options, grpc.WithAuthority("localhost"), grpc.WithStaticStreamWindowSize(64<<10),
		grpc.WithContextDialer(func(ctx context.Context, _ string) (net.Conn, error) { return s.grpcPort.DialContext(ctx) }))...)
}

func (s bubbled) writeRaw(port port, text string) net.Conn {
	conn, err := port.DialContext(s.t.Context())
	must(s.t, err)
	s.t.Cleanup(func() { _ = conn.Close() })
	_, err = io.WriteString(conn, text)
	must(s.t, err)
	return conn
}

func TestASilentClientIsCutOff(t *testing.T) {
	const head = " HTTP/1.1\r\nHost: localhost\r\n"
	inBubble(t, func(t *testing.T, s bubbled) {
		for _, c := range []struct {
			port port
			text string
			want time.Duration
		}{
			{s.grpcPort, "", 10 * time.Second},
			{s.httpPort, "GET /healthz" + head, 10 * time.Second},
			{s.httpPort, "POST /v1/sessions" + head + "Content-Length: 9\r\n\r\n{", 30 * time.Second},
			{s.httpPort, "POST /v1/sessions" + head + "Content-Length: 2000000\r\n\r\n{", 30 * time.Second},
			{s.httpPort, "POST /v1/sessions:import" + head + "Content-Length: 9\r\n\r\n{", 30 * time.Second},
			{s.httpPort, "GET /healthz" + head + "\r\n", 2 * time.Minute},
		} {
			began := time.Now()
			_, _ = io.Copy(io.Discard, s.writeRaw(c.port, c.text))
			if took := time.Since(began).Truncate(time.Second); took != c.want {
				t.Errorf("%q held its connection for %v, want %v", c.text, took, c.want)
			}
		}
		for _, method := range []string{apiv1.SessionService_GetMe_FullMethodName, apiv1.SessionService_ImportSession_FullMethodName} {
			began := time.Now()
			stream, err := s.dial().NewStream(t.Context(), &grpc.StreamDesc{ClientStreams: true}, method)
			must(t, err)
			if err := stream.RecvMsg(&apiv1.GetMeResponse{}); status.Code(err) != codes.Canceled || time.Since(began) != 30*time.Second {
				t.Errorf("%s with no request got %v after %v", method, err, time.Since(began))
			}
		}
	})
}

func TestAWatcherThatStopsReadingIsCutOff(t *testing.T) {
	inBubble(t, func(t *testing.T, s bubbled) {
		s.open("GET", atFord+":watch", nil).ok()
		_, err := apiv1.NewSessionServiceClient(s.dial()).WatchSession(t.Context(), &apiv1.WatchSessionRequest{SessionId: "ford"})
		must(t, err)
		synctest.Wait()
		growLog(s.server, 30)
		time.Sleep(31 * time.Second)
		if ended := strings.Count(s.log.String(), `"method":"WatchSession"`); ended != 2 {
			t.Errorf("%d of 2 watches have ended", ended)
		}
	})
}

type slowReader struct{ io.Reader }

func (t slowReader) Read(p []byte) (int, error) {
	time.Sleep(5 * time.Second)
	return t.Reader.Read(p[:min(len(p), 8<<10)])
}

func TestAStreamLastsWhileItMakesProgress(t *testing.T) {
	inBubble(t, func(t *testing.T, s bubbled) {
		growLog(s.server, 20)
		lines := bufio.NewReader(s.open("GET", atFord+":watch", nil).Body)
		messages, err := apiv1.NewSessionServiceClient(s.dial()).WatchSession(t.Context(), &apiv1.WatchSessionRequest{SessionId: "ford"})
		must(t, err)
		for end := time.Now().Add(10 * time.Minute); time.Now().Before(end); {
			nextLine(t, lines).has("error", "<nil>")
			_, err := messages.Recv()
			must(t, err)
		}

		export := s.open("GET", atFord+":export", nil, "Accept-Encoding", "identity").ok().Body
		s.open("POST", "/v1/sessions:import?sessionId=slow", slowReader{export}).read().ok().has("session.revision", "22")
	})
}

func TestStalledClientsCannotDelayAStop(t *testing.T) {
	inBubble(t, func(t *testing.T, s bubbled) {
		s.writeRaw(s.grpcPort, "")
		s.writeRaw(s.httpPort, "POST /v1/sessions:import HTTP/1.1\r\nHost: localhost\r\nContent-Length: 9\r\n\r\n")
		synctest.Wait()
		began := time.Now()
		must(t, s.stop())
		if took := time.Since(began); took > 4*time.Second {
			t.Errorf("stopping took %v", took)
		}
	})
}
