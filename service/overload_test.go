package service_test

import (
	"bufio"
	"context"
	"crypto/rand"
	"fmt"
	"io"
	"net/http"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"google.golang.org/genproto/googleapis/rpc/errdetails"
	"google.golang.org/grpc"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/health/grpc_health_v1"
	"google.golang.org/grpc/metadata"
	"google.golang.org/grpc/status"

	apiv1 "github.com/boonbane/boonbane/gen/boonbane/api/v1"
	gamev1 "github.com/boonbane/boonbane/gen/boonbane/game/v1"
	storagev1 "github.com/boonbane/boonbane/internal/gen/boonbane/storage/v1"
	"github.com/boonbane/boonbane/service"
	"github.com/boonbane/boonbane/service/internal/store"
	"github.com/boonbane/boonbane/service/internal/store/codec"
)

const (
	inFlightBytes = 64 << 20
	// One tenant floods the server, and the other plays the ford session.
	flooderKey, fordKey = "a-key-that-wants-it-all", apiKey
)

// A countingStore counts the calls to a store, and the bytes read from it.
type countingStore struct {
	store.Store
	pings, checks, bytesRead atomic.Int64
}

func (t *countingStore) Ping(ctx context.Context) error {
	t.pings.Add(1)
	return t.Store.Ping(ctx)
}

func (t *countingStore) Check(ctx context.Context, key store.Key, requestID string) (store.Status, error) {
	t.checks.Add(1)
	return t.Store.Check(ctx, key, requestID)
}

// Load and ReadLog take a while, as they do over a network.
func (t *countingStore) Load(ctx context.Context, key store.Key) (store.Record, error) {
	record, err := t.Store.Load(ctx, key)
	for _, field := range record.Fields {
		t.bytesRead.Add(int64(len(field)))
	}
	time.Sleep(time.Millisecond)
	return record, err
}

func (t *countingStore) ReadLog(ctx context.Context, key store.Key, from int32, maxEntries, maxBytes int) ([][]byte, error) {
	entries, err := t.Store.ReadLog(ctx, key, from, maxEntries, maxBytes)
	for _, entry := range entries {
		t.bytesRead.Add(int64(len(entry)))
	}
	time.Sleep(time.Millisecond)
	return entries, err
}

// A smallServer has the smallest allowed in-flight budget, and runs in a synctest bubble.
type smallServer struct {
	bubbled
	store *countingStore
}

// newSmallServer starts a server on a shared store, or on its own if that is nil.
func newSmallServer(t *testing.T, shared store.Store) smallServer {
	s := smallServer{store: &countingStore{Store: shared}}
	server := listen(t, service.Config{APIKeys: []string{"hog:" + flooderKey, fordKey}, InFlightBytes: inFlightBytes, MaxStreams: 1000})
	must(t, server.WrapStore(func(own store.Store) store.Store {
		if shared == nil {
			s.store.Store = own
		} else {
			t.Cleanup(func() { _ = own.Close() })
		}
		return s.store
	}))
	s.bubbled = serveInBubble(server)
	return s
}

func withSmallServer(t *testing.T, test func(*testing.T, smallServer)) {
	synctest.Test(t, func(t *testing.T) {
		s := newSmallServer(t, nil)
		s.as(fordKey, "POST", "/v1/sessions", ford).ok()
		test(t, s)
	})
}

func (s smallServer) as(token, method, path, body string) *answer {
	s.t.Helper()
	return s.call(method, path, body, "Authorization", "Bearer "+token, "Accept-Encoding", "identity")
}

func (s smallServer) spectatorOf(key, path string) string {
	return s.as(key, "POST", path+"/seats", `{"role": "spectator"}`).ok().at("token")
}

func withToken(ctx context.Context, token string) context.Context {
	return metadata.AppendToOutgoingContext(ctx, "authorization", "Bearer "+token)
}

// createLarge gives the flooding tenant a session of 0.9 MB, which does not compress much, and returns its cursor.
func (s smallServer) createLarge() string {
	characters := make([]string, 100)
	for i := range characters {
		var noise [3]string
		for j := range 3 * 115 {
			noise[j%3] += rand.Text()
		}
		characters[i] = fmt.Sprintf(`{"id": "c%d", "name": "C", "metadata": {"a": %q, "b": %q, "c": %q}}`, i, noise[0], noise[1], noise[2])
	}
	return s.as(flooderKey, "POST", "/v1/sessions", `{"id": "large", "characters": [`+strings.Join(characters, ",")+`]}`).ok().at("session.cursor")
}

// wantInFlight waits until every goroutine is blocked, and checks how many MiB are reserved.
func (s smallServer) wantInFlight(least, most int) {
	s.t.Helper()
	synctest.Wait()
	if held := s.InFlight(); held < least<<20 || held > most<<20 {
		s.t.Errorf("%d bytes are in flight, want %d to %d MiB", held, least, most)
	}
}

func (s smallServer) wantOthersServed() {
	s.t.Helper()
	s.as(fordKey, "POST", atFord+":awardGrit", inspire).ok()
	s.as(fordKey, "PATCH", atFord, `{"name": "A large call"}`+strings.Repeat(" ", 1_000_000)).ok()
}

func wantOverloaded(t testing.TB, err error) {
	t.Helper()
	wantReason(t, err, "OVERLOADED")
	saysWhen := slices.ContainsFunc(status.Convert(err).Details(), func(detail any) bool {
		retry, _ := detail.(*errdetails.RetryInfo)
		return retry.GetRetryDelay().AsDuration() > 0
	})
	if status.Code(err) != codes.Unavailable || !saysWhen {
		t.Errorf("got %v, want Unavailable with RetryInfo", err)
	}
}

func postHead(token string) string {
	return "POST /v1/sessions HTTP/1.1\r\nHost: localhost\r\nAuthorization: Bearer " + token + "\r\nContent-Length: 1048576\r\n\r\n"
}

// fillBudget has the flooding tenant start more large requests than its share allows, and finish none.
func (s smallServer) fillBudget() {
	for range 500 {
		conn := s.writeRaw(s.httpPort, postHead(flooderKey))
		go func() { _, _ = io.Copy(io.Discard, conn) }()
	}
	s.wantInFlight(16, 32)
}

func TestUnfinishedBodiesTakeNoMoreThanAShare(t *testing.T) {
	withSmallServer(t, func(t *testing.T, s smallServer) {
		s.fillBudget()
		s.as(flooderKey, "POST", "/v1/sessions", `{"id": "late"}`+strings.Repeat(" ", 1_000_000)).
			refused(503, "OVERLOADED").hasHeader("Retry-After", "1")
		s.as(flooderKey, "GET", "/v1/sessions/late", "").refused(404, "SESSION_NOT_FOUND")
		s.wantOthersServed()
		if strings.Contains(s.log.String(), `"level":"ERROR"`) {
			t.Error("a refusal was logged as a failure")
		}
		time.Sleep(2 * time.Minute)
		s.wantInFlight(0, 0)
	})
}

func TestABadTokenIsRefusedBeforeItsRequestIsRead(t *testing.T) {
	withSmallServer(t, func(t *testing.T, s smallServer) {
		response, err := http.ReadResponse(bufio.NewReader(s.writeRaw(s.httpPort, postHead("made-up"))), nil)
		must(t, err)
		defer response.Body.Close()
		(&answer{t: t, Response: response}).read().refused(401, "UNAUTHENTICATED")

		stream, err := s.dial().NewStream(t.Context(), &grpc.StreamDesc{ClientStreams: true}, apiv1.SessionService_CreateSession_FullMethodName)
		must(t, err)
		wantReason(t, stream.RecvMsg(&apiv1.CreateSessionResponse{}), "UNAUTHENTICATED")
	})
}

func TestARequestIsChargedByItsDecodedSize(t *testing.T) {
	withSmallServer(t, func(t *testing.T, s smallServer) {
		sessions := apiv1.NewSessionServiceClient(s.dial())
		create := func(session *gamev1.Session) error {
			_, err := sessions.CreateSession(withToken(t.Context(), flooderKey), &apiv1.CreateSessionRequest{Session: session}, grpc.UseCompressor("gzip"))
			return err
		}
		empties := &gamev1.Session{Characters: slices.Repeat([]*gamev1.Character{{}}, 30_000)}
		wantReason(t, create(empties), "LIMIT_EXCEEDED", "500")
		wantReason(t, create(&gamev1.Session{Name: strings.Repeat("a", 16<<20)}), "LIMIT_EXCEEDED", "1 MiB")

		s.fillBudget()
		wantOverloaded(t, create(empties))
		wantOverloaded(t, create(&gamev1.Session{Name: strings.Repeat("a", 1_000_000)}))
		s.as(flooderKey, "POST", "/v1/sessions", `{"characters": [`+strings.Repeat("{},", 30_000)+`{}]}`).refused(503, "OVERLOADED")
		must(t, create(&gamev1.Session{Name: strings.Repeat("a", 200)}))
	})
}

// requestWithoutReading asks for the large session n times, and reads no answer.
func (s smallServer) requestWithoutReading(conn *grpc.ClientConn, n int, options ...grpc.CallOption) (streams []grpc.ClientStream) {
	for range n {
		stream, err := conn.NewStream(withToken(s.t.Context(), flooderKey), &grpc.StreamDesc{}, apiv1.SessionService_GetSession_FullMethodName, options...)
		must(s.t, err)
		must(s.t, stream.SendMsg(&apiv1.GetSessionRequest{SessionId: "large"}))
		streams = append(streams, stream)
		synctest.Wait()
	}
	return streams
}

func TestAGRPCAnswerStaysReservedUntilItIsRead(t *testing.T) {
	for _, encoding := range []string{"identity", "gzip"} {
		withSmallServer(t, func(t *testing.T, s smallServer) {
			s.createLarge()
			streams := s.requestWithoutReading(s.dial(), 40, grpc.UseCompressor(encoding))
			s.wantInFlight(16, 32)
			s.wantOthersServed()
			wantOverloaded(t, streams[39].RecvMsg(&apiv1.GetSessionResponse{}))
			for i, stream := range streams[:39] {
				var got apiv1.GetSessionResponse
				if err := stream.RecvMsg(&got); i < 20 && len(got.GetSession().GetCharacters()) != 100 {
					t.Errorf("%s: answer %d has %d characters (%v)", encoding, i, len(got.GetSession().GetCharacters()), err)
				}
			}
			s.wantInFlight(0, 0)
		})
	}
}

func TestUnreadAnswersAreFreedOnCloseOrAfterAMinute(t *testing.T) {
	withSmallServer(t, func(t *testing.T, s smallServer) {
		s.createLarge()
		conn := s.dial()
		s.requestWithoutReading(conn, 3)
		s.wantInFlight(2, 3)
		must(t, conn.Close())
		s.wantInFlight(0, 0)

		s.requestWithoutReading(s.dial(), 3)
		for range 8 {
			s.writeRaw(s.httpPort, "GET /v1/sessions/large HTTP/1.1\r\nHost: localhost\r\nAuthorization: Bearer "+flooderKey+"\r\n\r\n")
		}
		s.wantInFlight(16, 32)
		s.as(flooderKey, "GET", "/v1/sessions/large", "").refused(503, "OVERLOADED")
		s.wantOthersServed()
		time.Sleep(61 * time.Second)
		s.wantInFlight(0, 0)
	})
}

func TestAnAppliedCommandIsAnsweredEvenWhenTheBudgetIsFull(t *testing.T) {
	withSmallServer(t, func(t *testing.T, s smallServer) {
		notes := make([]string, 20)
		for i := range notes {
			notes[i] = fmt.Sprintf(`"%d": %q`, i, strings.Repeat("🎲", 4000))
		}
		s.as(flooderKey, "POST", "/v1/sessions", `{"id": "large", "characters": [{"id": "ida", "name": "Ida", "metadata": {`+strings.Join(notes, ",")+`}}]}`).ok()
		applied := 0
		for ; applied < 100; applied++ {
			// Each answer has the whole character, and none is read.
			head := "PATCH /v1/sessions/large/characters/ida HTTP/1.1\r\nHost: localhost\r\nAuthorization: Bearer " + flooderKey + "\r\nContent-Length: %d\r\n\r\n%s"
			body := fmt.Sprintf(`{"name": "Take %d"}`, applied)
			response, err := http.ReadResponse(bufio.NewReader(s.writeRaw(s.httpPort, fmt.Sprintf(head, len(body), body))), nil) //nolint:bodyclose // It is to stay unread.
			must(t, err)
			if response.StatusCode != http.StatusOK {
				(&answer{t: t, Response: response}).read().refused(503, "OVERLOADED")
				break
			}
		}
		s.wantInFlight(16, 36)
		time.Sleep(61 * time.Second)
		s.as(flooderKey, "GET", "/v1/sessions/large", "").ok().has("session.revision", fmt.Sprint(1+applied))
	})
}

func TestHealthWatchesAreBoundedAndShareOneProbe(t *testing.T) {
	withSmallServer(t, func(t *testing.T, s smallServer) {
		watch := func(conn *grpc.ClientConn) error {
			stream, err := grpc_health_v1.NewHealthClient(conn).Watch(t.Context(), &grpc_health_v1.HealthCheckRequest{})
			must(t, err)
			_, err = stream.Recv()
			return err
		}
		conn, open := s.dial(), 0
		for open < 1000 && watch(conn) == nil {
			open++
		}
		wantOverloaded(t, watch(conn))
		must(t, watch(s.dial()))
		s.open("GET", atFord+":watch", nil, "Authorization", "Bearer "+fordKey).ok()

		before := s.store.pings.Load()
		time.Sleep(10 * time.Second)
		synctest.Wait()
		if pings := s.store.pings.Load() - before; open != 66 || pings != 10 {
			t.Errorf("%d watches made %d probes in 10 seconds, want 66 and 10", open, pings)
		}
	})
}

func TestAPageOfTheLogWaitsForMemory(t *testing.T) {
	withSmallServer(t, func(t *testing.T, s smallServer) {
		s.createLarge()
		for i := range 50 {
			s.as(flooderKey, "PATCH", fmt.Sprint("/v1/sessions/large/characters/c", i), `{"name": "D"}`).ok()
		}
		list := func() error {
			_, err := apiv1.NewSessionServiceClient(s.dial()).ListChanges(withToken(t.Context(), flooderKey), &apiv1.ListChangesRequest{SessionId: "large"})
			return err
		}
		s.fillBudget()
		began := time.Now()
		if wantOverloaded(t, list()); time.Since(began) < time.Second {
			t.Error("it did not wait")
		}
		time.Sleep(29*time.Second - time.Since(began)) // The unfinished requests time out at 30 seconds.
		must(t, list())
	})
}

func TestUnfinishedImportsTakeNoMoreThanAShare(t *testing.T) {
	withSmallServer(t, func(t *testing.T, s smallServer) {
		export := s.as(fordKey, "GET", atFord+":export", "").ok().text
		header, _, _ := strings.Cut(export, "\n")
		sessions, refusals := apiv1.NewSessionServiceClient(s.dial()), make(chan error, 12)
		for range cap(refusals) {
			stream, err := sessions.ImportSession(withToken(t.Context(), flooderKey))
			must(t, err)
			go func() {
				_ = stream.Send(&apiv1.ImportSessionRequest{Chunk: []byte(header + "\n")}) // RecvMsg reports any error.
				for range 48 {
					_ = stream.Send(&apiv1.ImportSessionRequest{Chunk: make([]byte, 64<<10)})
				}
				refusals <- stream.RecvMsg(&apiv1.ImportSessionResponse{})
			}()
			synctest.Wait()
		}
		s.wantInFlight(16, 36)
		s.wantOthersServed()
		s.as(fordKey, "POST", "/v1/sessions:import?sessionId=again", export).ok()
		wantOverloaded(t, <-refusals)
		time.Sleep(time.Minute)
		s.wantInFlight(0, 0)
	})
}

func TestEvaluateMemoryHasTheObjectLimit(t *testing.T) {
	withSmallServer(t, func(t *testing.T, s smallServer) {
		memory := codec.Encode(&storagev1.Memory{Revision: 1, State: &gamev1.State{Characters: slices.Repeat([]*gamev1.CharacterState{{}}, 1_000_000)}})
		_, err := apiv1.NewEngineServiceClient(s.dial()).Evaluate(withToken(t.Context(), flooderKey), &apiv1.EvaluateRequest{Session: &gamev1.Session{}, Memory: memory})
		wantReason(t, err, "LIMIT_EXCEEDED", "250000 objects")
	})
}

func TestABatchThatIsNestedIsRefusedAtAnyDepth(t *testing.T) {
	withSmallServer(t, func(t *testing.T, s smallServer) {
		rules := apiv1.NewRulesServiceClient(s.dial())
		for depth, want := range map[int][2]string{5: {"INVALID_REQUEST", "cannot be in a batch"}, 4000: {"LIMIT_EXCEEDED", "nesting limit"}} {
			batch := &gamev1.Batch{}
			for range depth {
				batch = &gamev1.Batch{Commands: []*gamev1.Command{{Verb: &gamev1.Command_Batch{Batch: batch}}}}
			}
			_, err := rules.Batch(withToken(t.Context(), fordKey), &apiv1.BatchRequest{SessionId: "ford", Command: batch})
			wantReason(t, err, want[0], want[1])
			text := strings.Repeat(`{"commands": [{"batch": `, depth) + "{}" + strings.Repeat("}]}", depth)
			got := s.as(fordKey, "POST", atFord+":batch", text).has("details.0.reason", want[0])
			contains(t, got.at("message"), want[1])
		}
	})
}
