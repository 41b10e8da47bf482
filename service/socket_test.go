package service_test

import (
	"context"
	"fmt"
	"net/http"
	"strconv"
	"strings"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/gorilla/websocket"

	"github.com/boonbane/boonbane/service"
	"github.com/boonbane/boonbane/service/internal/store"
)

const (
	noID          = "<nil>"
	operatorKey   = "a-key-for-the-operator"
	skipOwn       = `, "skipOwn": true`
	preferMinimal = `, "minimal": true`
)

func callFrame(id int, method, request string, more ...string) string {
	return fmt.Sprintf(`{"id": %d, "method": %q, "request": %s%s}`, id, method, request, strings.Join(more, ""))
}

func getFrame(id int, session string) string {
	return callFrame(id, "GetSession", `{"sessionId": "`+session+`"}`)
}

func watchFrame(id int, session string, more ...string) string {
	return callFrame(id, "WatchSession", `{"sessionId": "`+session+`"}`, more...)
}

// renameFrame is a command that names a session after the call's id.
func renameFrame(id int, session string, more ...string) string {
	return callFrame(id, "UpdateSession", fmt.Sprintf(`{"sessionId": %q, "session": {"name": "%d"}}`, session, id), more...)
}

func padding(size int) string { return strings.Repeat(" ", size) }

// A gatedStore can pause the commits of the ford session, before or after they are stored.
type gatedStore struct {
	store.Store
	before, after atomic.Pointer[chan struct{}]
}

func (g *gatedStore) Commit(ctx context.Context, key store.Key, write store.Write) error {
	wait := func(gate *chan struct{}) {
		if gate != nil && key.Session == "ford" {
			<-*gate
		}
	}
	wait(g.before.Load())
	defer wait(g.after.Load())
	return g.Store.Commit(ctx, key, write)
}

func shut(gate *atomic.Pointer[chan struct{}]) (open func()) {
	opened := make(chan struct{})
	gate.Store(&opened)
	return func() { close(opened) }
}

// A socketServer has keys and the ford session, and runs in a synctest bubble.
type socketServer struct {
	smallServer
	gates *gatedStore
}

func withSocketServer(t *testing.T, config service.Config, test func(*testing.T, socketServer)) {
	synctest.Test(t, func(t *testing.T) {
		config.APIKeys, config.AdminKeys = []string{apiKey}, []string{operatorKey}
		s, server := socketServer{gates: &gatedStore{}}, listen(t, config)
		must(t, server.WrapStore(func(actual store.Store) store.Store {
			s.gates.Store = actual
			return s.gates
		}))
		s.bubbled = serveInBubble(server)
		s.as(apiKey, "POST", "/v1/sessions", ford).ok()
		test(t, s)
	})
}

func TestSocketCallsForOneSessionRunInTheOrderSent(t *testing.T) {
	withSocketServer(t, service.Config{}, func(_ *testing.T, s socketServer) {
		ws := s.socket(apiKey).send(callFrame(1, "CreateSession", `{"session": {"id": "mill", "name": "The Mill"}}`))
		for id := 2; id <= 100; id++ {
			// The session's id can be spelt in several ways.
			ws.send(strings.Replace(renameFrame(id, []string{"mill", "ESCAPED"}[id%2]), `"sessionId": "ESCAPED"`, `"session_id": "m\u0069ll"`, 1))
		}
		ws.send(getFrame(101, "mill"), watchFrame(102, "mill"), renameFrame(103, "mill"))
		ws.next().has("id", "1", "response.session.revision", "1")
		for id := 2; id <= 100; id++ {
			ws.next().has("id", strconv.Itoa(id), "response.change.revision", strconv.Itoa(id))
		}
		ws.next().has("id", "101", "response.session.name", "100")
		ws.nextByID(3)["102"].has("response.change.revision", "101")
	})
}

func TestASlowCallHoldsUpOnlyItsOwnSession(t *testing.T) {
	withSocketServer(t, service.Config{}, func(_ *testing.T, s socketServer) {
		s.as(apiKey, "POST", "/v1/sessions", `{"id": "mill"}`).ok()
		open := shut(&s.gates.before)
		ws := s.socket(apiKey)
		for id := 1; id <= 2000; id++ {
			ws.send(renameFrame(id, "ford"))
		}
		ws.send(renameFrame(2001, "mill")).next().has("id", "2001", "response.change.revision", "2")
		ws.send(callFrame(2002, "GetMe", "null")).next().has("id", "2002", "error", noID)
		ws.wantNothing()

		// Calls that have not started are dropped with their socket.
		must(s.t, ws.Close())
		synctest.Wait()
		open()
		s.wantInFlight(0, 0)
		s.as(apiKey, "GET", atFord+"/changes", "").ok().has("changes.1", noID)
	})
}

func TestAWatchWithMuchToSendHoldsUpNoOtherSession(t *testing.T) {
	withSocketServer(t, service.Config{}, func(t *testing.T, s socketServer) {
		cursor := s.as(apiKey, "POST", "/v1/sessions", `{"id": "mill"}`).ok().at("session.cursor")
		for i := range 50 {
			s.as(apiKey, "PATCH", "/v1/sessions/mill", fmt.Sprintf(`{"metadata": {"a": "%04000d"}}`, i)).ok()
		}
		ws := s.deafSocket(apiKey).send(callFrame(1, "WatchSession", `{"sessionId": "mill", "cursor": "`+cursor+`"}`))
		synctest.Wait()
		ws.send(renameFrame(2, "ford"))
		synctest.Wait()
		if ws.listen().nextByID(3)["2"] == nil {
			t.Error("the command's response waited for the watch")
		}
	})
}

func TestASocketsWatchSendsUntilItIsCancelledOrEnded(t *testing.T) {
	withSocketServer(t, service.Config{}, func(_ *testing.T, s socketServer) {
		ws := s.socket(apiKey)
		ws.send(watchFrame(1, "ford")).next().has("id", "1", "response.session.revision", "1")
		s.as(apiKey, "POST", atFord+":awardGrit", inspire).ok()
		ws.next().has("id", "1", "response.change.characters.0.grit", "3")
		ws.next().has("id", "1", "response.change", noID) // a heartbeat

		ws.send(`{"id": 1, "cancel": true}`, `{"id": 9, "cancel": true}`, getFrame(1, "ford")).next().has("id", "1", "response.session.revision", "2")
		s.as(apiKey, "POST", atFord+":awardGrit", inspire).ok()
		ws.wantNothing()
		s.wantInFlight(0, 0)

		ws.send(watchFrame(1, "ford")).next().has("response.session.revision", "3")
		s.as(apiKey, "DELETE", atFord, "").ok()
		ws.wantError("1", "SESSION_NOT_FOUND").send(watchFrame(1, "ford")).wantError("1", "SESSION_NOT_FOUND")
	})
}

func TestSkipOwnShortensOnlyAChangeThatTheSocketGotInFull(t *testing.T) {
	withSocketServer(t, service.Config{}, func(t *testing.T, s socketServer) {
		ws := s.socket(apiKey)
		ws.send(watchFrame(1, "ford", skipOwn)).next()
		wantShortened := func(id int) {
			t.Helper()
			response := ws.next().has("id", strconv.Itoa(id), "response.change.settings.name", strconv.Itoa(id))
			want := fmt.Sprintf(`{"id":1,"response":{"change":{"revision":%s,"cursor":%q}}}`, response.at("response.change.revision"), response.at("response.change.cursor"))
			if got := ws.next().text; got != want {
				t.Errorf("the watch sent %s, want %s", got, want)
			}
		}
		ws.send(renameFrame(2, "ford"))
		wantShortened(2)

		// The watch learns of this change well before the command can respond.
		open := shut(&s.gates.after)
		ws.send(renameFrame(3, "ford"))
		time.Sleep(3 * time.Second)
		ws.wantNothing()
		open()
		wantShortened(3)

		frames := ws.send(renameFrame(4, "ford", preferMinimal)).nextByID(2)
		frames["4"].has("response.change.revision", "4", "response.change.settings", noID)
		frames["1"].has("response.change.settings.name", "4")

		s.socket(apiKey).send(renameFrame(5, "ford")).next()
		ws.next().has("id", "1", "response.change.settings.name", "5")

		ws.send(watchFrame(6, "ford")).next()
		frames = ws.send(renameFrame(7, "ford")).nextByID(3)
		frames["1"].has("response.change.revision", "6", "response.change.settings", noID)
		frames["6"].has("response.change.settings.name", "7")
	})
}

func TestSkipOwnKeepsTheOrderOfPipelinedCommands(t *testing.T) {
	withSocketServer(t, service.Config{}, func(t *testing.T, s socketServer) {
		ws := s.socket(apiKey)
		ws.send(watchFrame(1, "ford", skipOwn)).next()
		ws.flood(200, func(i int) string { return renameFrame(i+1, "ford") })
		for answered, watched := 1, 1; watched <= 200; {
			frame := ws.next()
			if frame.at("id") != "1" {
				answered++
				continue
			}
			watched++
			if frame.has("response.change.revision", strconv.Itoa(watched), "response.change.settings", noID); watched > answered {
				t.Fatalf("revision %d came on the watch before its response", watched)
			}
		}
	})
}

func TestSkipOwnSendsAChangeInFullInAnotherView(t *testing.T) {
	withSocketServer(t, service.Config{}, func(_ *testing.T, s socketServer) {
		ws := s.socket(s.spectatorOf(apiKey, atFord))
		ws.send(watchFrame(1, "ford", skipOwn)).next()
		ws.send(hello(apiKey)).next()
		ws.send(renameFrame(2, "ford")).nextByID(2)["1"].has("response.change.settings.name", "2")
	})
}

func TestAHelloMustComeFirstAndBeGood(t *testing.T) {
	withSocketServer(t, service.Config{}, func(t *testing.T, s socketServer) {
		seat := s.spectatorOf(apiKey, atFord)
		for first, reason := range map[string]string{
			hello("made-up"):  "UNAUTHENTICATED",
			hello(seat + "X"): "UNAUTHENTICATED",
			hello(""):         "UNAUTHENTICATED",
			`{"hello": {"token": "` + apiKey + `", "tenant": "rivals"}}`: "PERMISSION_DENIED",
			`{"hello": {"token": "` + apiKey + `", "user": "ines"}}`:     "PERMISSION_DENIED",
			`{"hello": {"token": "` + apiKey + `", "user": ""}}`:         "PERMISSION_DENIED",
			`{"hello": {"tokn": "a"}}`:                                   "INVALID_REQUEST",
			`{"hello": {"token": 5}}`:                                    "INVALID_REQUEST",
			`{"hello": true}`:                                            "INVALID_REQUEST",
			`hello`:                                                      "INVALID_REQUEST",
		} {
			s.connect().listen().send(first).wantError(noID, reason).wantClose(websocket.ClosePolicyViolation)
		}
		s.connect().listen().send(getFrame(1, "ford")).wantError("1", "UNAUTHENTICATED", "hello").wantClose(websocket.ClosePolicyViolation)
		s.connect().listen().send(`{"hello": {"token": "`+apiKey+`", "tenant": "default", "language": "de"}}`).next().has("ready", "map[]")

		began := time.Now()
		s.connect().listen().wantError(noID, "UNAUTHENTICATED", "10 seconds").wantClose(websocket.ClosePolicyViolation)
		if took := time.Since(began); took != 10*time.Second {
			t.Errorf("a silent socket was closed after %v", took)
		}
	})
}

func TestAnEmptyTokenIsRefusedWhereNoneIsNeeded(t *testing.T) {
	inBubble(t, func(_ *testing.T, s bubbled) {
		s.socket("").send(getFrame(1, "ford")).next().has("response.session.id", "ford")
		s.connect().listen().send(`{"hello": {"token": ""}}`).wantError(noID, "UNAUTHENTICATED")
	})
}

func TestASocketWithNoTokenCanBecomeAGuest(t *testing.T) {
	withSocketServer(t, service.Config{}, func(_ *testing.T, s socketServer) {
		s.as(operatorKey, "PATCH", "/v1/tenants/default", `{"guests": true, "quotas": {"maxSessions": 10}}`).ok()
		ws := s.socket("").send(getFrame(1, "ford")).wantError("1", "UNAUTHENTICATED")
		guest := ws.send(callFrame(1, "CreateGuest", "{}")).next()
		ws.send(hello(guest.at("response.token"))).next().has("ready", "map[]")
		contains(s.t, ws.send(callFrame(1, "GetMe", "{}")).next().text, guest.at("response.userId"))
	})
}

func TestASecondHelloAppliesOnlyToLaterCalls(t *testing.T) {
	withSocketServer(t, service.Config{}, func(_ *testing.T, s socketServer) {
		spectator := s.spectatorOf(apiKey, atFord)
		open := shut(&s.gates.before)
		ws := s.socket(apiKey).send(renameFrame(1, "ford"), renameFrame(2, "ford"), hello(spectator), renameFrame(3, "ford"))
		ws.next().has("ready", "map[]")
		open()
		ws.next().has("id", "1", "error", noID)
		ws.next().has("id", "2", "error", noID)
		ws.wantError("3", "PERMISSION_DENIED")

		// After a hello that fails, no call runs under the earlier token.
		ws = s.deafSocket(apiKey)
		ws.flood(2, func(i int) string { return []string{hello("made-up"), renameFrame(4, "ford")}[i-1] })
		ws.listen().wantError(noID, "UNAUTHENTICATED").wantClose(websocket.ClosePolicyViolation)
		s.as(apiKey, "GET", atFord, "").has("session.name", "2")
	})
}

func TestARevokedTokenStopsWorkingOnAnOpenSocket(t *testing.T) {
	withSocketServer(t, service.Config{}, func(t *testing.T, s socketServer) {
		seat := s.as(apiKey, "POST", atFord+"/seats", `{"role": "director"}`).ok()
		key := s.as(operatorKey, "POST", "/v1/tenants/default/keys", `{"name": "Spare"}`).ok()
		for token, revoke := range map[string]func(){
			seat.at("token"): func() { s.as(apiKey, "DELETE", atFord+"/seats/"+seat.at("seat.id"), "").ok() },
			key.at("secret"): func() { s.as(operatorKey, "DELETE", "/v1/tenants/default/keys/"+key.at("key.id"), "").ok() },
		} {
			ws := s.socket(token)
			ws.send(watchFrame(1, "ford")).next().has("error", noID)
			began := time.Now()
			revoke()
			if ws.wantError("1", "UNAUTHENTICATED"); time.Since(began) > 2*time.Second {
				t.Errorf("the watch ended after %v", time.Since(began))
			}
			ws.send(renameFrame(2, "ford")).wantError("2", "UNAUTHENTICATED")
			ws.sendUnfinished(`{"id": 3, "method": "Evaluate"`, 3<<20)
			ws.wantError("3", "UNAUTHENTICATED")
			s.wantInFlight(0, 0)
		}
	})
}

func TestASeatsRateIsSetByTheServerAndSharedByItsTransports(t *testing.T) {
	withSocketServer(t, service.Config{SeatCallsPerSecond: 3}, func(_ *testing.T, s socketServer) {
		seat := s.spectatorOf(apiKey, atFord)
		ws := s.socket(seat)
		for _, allowed := range []int{6, 3} {
			for range allowed {
				ws.send(getFrame(1, "ford")).next().has("error", noID)
			}
			ws.send(getFrame(1, "ford")).wantError("1", "RATE_LIMITED", "3 calls a second", "bursts of 6")
			s.as(seat, "GET", atFord, "").refused(429, "RATE_LIMITED")
			time.Sleep(time.Second + time.Millisecond)
		}
		contains(s.t, s.log.String(), `"method":"GetSession","session_id":"ford"`)

		for range 6 {
			ws.send(hello(seat)).next().has("ready", "map[]")
		}
		ws.send(hello(seat)).wantError(noID, "RATE_LIMITED").wantClose(websocket.CloseTryAgainLater)
	})
}

func TestAFrameThatIsNotACallGetsAnErrorAndTheSocketStaysOpen(t *testing.T) {
	withSocketServer(t, service.Config{}, func(_ *testing.T, s socketServer) {
		ws := s.socket(apiKey)
		for _, bad := range []struct{ frame, id, words string }{
			{``, noID, "not valid JSON"},
			{`nonsense`, noID, "not valid JSON"},
			{`[1]`, noID, "one JSON object"},
			{`{}`, noID, "id: is required"},
			{`{"id": 7, "method": "GetMe"} {}`, "7", "one JSON object"},
			{`{"id": 7, "method": "GetMe", "request": {`, "7", "not valid JSON"},
			{`{"id": 7, "method" "GetMe"}`, "7", "not valid JSON"},
			{`{"id": 7}`, "7", "method: is required"},
			{`{"id": 7, "cancel": false}`, "7", "method: is required"},
			{`{"method": 5, "id": 7}`, "7", "method: must be a string"},
			{`{"id": 7, "method": "Fly"}`, "7", `no method "Fly"`},
			{"{\"id\": 7, \"method\": \"\xff\", \"\xfe\": 1}", "7", "unknown field"},
			{`{"id": 7, "method": "ExportSession"}`, "7", "HTTP or gRPC"},
			{`{"id": 7, "method": "ImportSession"}`, "7", "HTTP or gRPC"},
			{`{"id": 7, "method": "DownloadBackup"}`, "7", "HTTP or gRPC"},
			{`{"id": 7, "method": "GetMe", "params": {}}`, "7", "params: unknown field"},
			{`{"id": 7, "method": "GetMe", "minimal": "yes"}`, "7", "true or false"},
			{`{"id": 7, "method": "GetMe", "cancel": true}`, "7", "only one of"},
			{`{"id": 7, "method": "GetSession", "request": []}`, "7", "must be a JSON object"},
			{`{"id": 7, "method": "GetSession", "request": {"sesionId": "ford"}}`, "7", "sesionId: unknown field"},
			{`{"id": 0, "method": "GetMe"}`, "0", "positive number"},
			{`{"id": -1, "method": "GetMe"}`, "-1", "positive number"},
			{`{"id": "a", "method": "GetMe"}`, "a", "positive number"},
			{`{"id": 1e300, "method": "GetMe"}`, noID, "positive number"},
		} {
			ws.send(bad.frame).wantError(bad.id, "INVALID_REQUEST", bad.words)
		}
		must(s.t, ws.WriteMessage(websocket.BinaryMessage, []byte(getFrame(7, "ford"))))
		ws.wantError("7", "INVALID_REQUEST", "binary")
		ws.send(callFrame(7, "GetMe", strings.Repeat("[", 5000)+strings.Repeat("]", 5000))).wantError("7", "LIMIT_EXCEEDED", "nesting")

		ws.send("\uFEFF\n"+`{"request": {"session_id": "ford"}, "minimal": null, "method": "GetSession", "id": 7.0}`+"\n").next().has("id", "7", "response.session.id", "ford")
		contains(s.t, ws.send(`{"id": 9007199254740993, "method": "GetMe"}`).next().text, `{"id":9007199254740993,"response":`)
		s.wantInFlight(0, 0)
	})
}

func TestAnIDThatIsInUseIsRefusedAndItsCallGoesOn(t *testing.T) {
	withSocketServer(t, service.Config{}, func(_ *testing.T, s socketServer) {
		ws := s.socket(apiKey)
		ws.send(watchFrame(1, "ford")).next()
		open := shut(&s.gates.before)
		ws.send(renameFrame(2, "ford"), `{"id": 2, "cancel": true}`)
		ws.send(renameFrame(1, "ford"), renameFrame(2, "ford")).wantError("1", "INVALID_REQUEST", "still open").wantError("2", "INVALID_REQUEST", "still open")
		open()
		frames := ws.nextByID(2)
		frames["1"].has("response.change.revision", "2")
		frames["2"].has("response.change.revision", "2")
		ws.wantNothing()
	})
}

func TestAFramePastTheSizeLimitClosesTheSocketWith1009(t *testing.T) {
	withSocketServer(t, service.Config{}, func(_ *testing.T, s socketServer) {
		sized := func(frame string, size int) string { return frame + padding(size-len(frame)) }
		for frame, limit := range map[string]int{
			getFrame(1, "ford"): 1 << 20, callFrame(1, "Evaluate", `{"session": {}}`): 4 << 20, hello(apiKey): 16 << 10,
		} {
			ws := s.socket(apiKey)
			ws.send(sized(frame, limit)).next().has("error", noID)
			ws.flood(1, func(int) string { return sized(frame, limit+1) })
			ws.wantClose(websocket.CloseMessageTooBig)
		}
		ws := s.connect().listen()
		ws.sendUnfinished("", 32<<10)
		ws.wantClose(websocket.CloseMessageTooBig)

		open := shut(&s.gates.before)
		ws = s.socket(apiKey).send(renameFrame(1, "ford"), padding(5<<20), renameFrame(2, "ford"))
		ws.wantNothing()
		open()
		ws.next().has("id", "1", "response.change.revision", "2")
		ws.wantClose(websocket.CloseMessageTooBig)
		s.wantInFlight(0, 0)
	})
}

func TestASocketIsPingedEvery15SecondsAndDroppedIfItNeverAnswers(t *testing.T) {
	withSocketServer(t, service.Config{}, func(t *testing.T, s socketServer) {
		began, pings := time.Now(), make(chan time.Duration, 10)
		answering, silent := s.socket(apiKey), s.deafSocket(apiKey)
		silent.SetPingHandler(func(string) error {
			pings <- time.Since(began)
			return nil
		})
		silent.listen().wantClose(websocket.CloseAbnormalClosure)
		if got := fmt.Sprint(<-pings, <-pings, time.Since(began)); got != "15s 30s 45s" {
			t.Errorf("the pings and the drop came at %s", got)
		}
		time.Sleep(10 * time.Minute)
		answering.send(getFrame(1, "ford")).next().has("error", noID)

		pinging := s.deafSocket(apiKey)
		pongs := make(chan string, 1)
		pinging.SetPongHandler(func(data string) error {
			pongs <- data
			return nil
		})
		must(t, pinging.listen().WriteMessage(websocket.PingMessage, []byte("there?")))
		contains(t, <-pongs, "there?")
		must(t, pinging.WriteMessage(websocket.CloseMessage, websocket.FormatCloseMessage(websocket.CloseNormalClosure, "")))
		pinging.wantClose(websocket.CloseNormalClosure)
	})
}

func TestAStoppingServerFinishesItsCommandsAndClosesWith1001(t *testing.T) {
	withSocketServer(t, service.Config{}, func(t *testing.T, s socketServer) {
		idle, silent, ws := s.socket(apiKey), s.connect().listen(), s.socket(apiKey)
		s.deafSocket(apiKey).send(getFrame(1, "ford"))
		ws.send(watchFrame(1, "ford")).next()
		open := shut(&s.gates.before)
		ws.send(renameFrame(2, "ford"), renameFrame(3, "ford"))
		synctest.Wait()

		began, stopped := time.Now(), make(chan error)
		go func() { stopped <- s.stop() }()
		idle.wantClose(websocket.CloseGoingAway)
		silent.wantClose(websocket.CloseGoingAway)
		ws.wantError("1", "SHUTTING_DOWN").wantNothing()
		ws.send(renameFrame(4, "ford")).wantError("4", "SHUTTING_DOWN")
		open()
		ws.next().has("id", "2", "response.change.revision", "2")
		ws.next().has("id", "3", "response.change.revision", "3")
		ws.wantClose(websocket.CloseGoingAway)
		if must(t, <-stopped); time.Since(began) > 5*time.Second {
			t.Errorf("a client that does not read kept the server for %v", time.Since(began))
		}
	})
}

func TestTheSocketsHandshake(t *testing.T) {
	const listed, foreign = "https://vtt.example", "https://evil.example"
	check := func(s bubbled, opens map[[2]string]bool) {
		for headers, want := range opens {
			if ws, response := s.handshake(socketURL, "Host", headers[0], "Origin", headers[1]); (ws != nil) != want {
				s.t.Errorf("Host and Origin %v got %s", headers, response.Status)
			} else if !want {
				response.refused(http.StatusForbidden, "PERMISSION_DENIED")
			}
		}
		for _, query := range []string{"?token=" + apiKey, "?access_token=" + apiKey, "?" + apiKey} {
			_, response := s.handshake(socketURL + query)
			if response.refused(http.StatusBadRequest, "INVALID_REQUEST", "hello"); strings.Contains(response.text+s.log.String(), apiKey) {
				s.t.Error("the token was repeated")
			}
		}
		s.call("GET", "/v1/socket", "").refused(http.StatusBadRequest, "INVALID_REQUEST", "Upgrade")
		s.call("POST", "/v1/socket", "").refused(http.StatusMethodNotAllowed, "INVALID_REQUEST")
	}
	synctest.Test(t, func(t *testing.T) {
		check(serveInBubble(listen(t, service.Config{CORSOrigins: []string{listed}})), map[[2]string]bool{
			{"localhost:80", ""}: true, {"localhost:80", "http://localhost:80"}: true, {"localhost", listed}: true,
			{"localhost", foreign}: false, {"localhost", "null"}: false, {"localhost", "http://localhost:3000"}: false,
			{"evil.example", ""}: false, {"evil.example", "http://evil.example"}: false,
		})
	})
	withSocketServer(t, service.Config{CORSOrigins: []string{listed}}, func(_ *testing.T, s socketServer) {
		check(s.bubbled, map[[2]string]bool{
			{"games.example", ""}: true, {"games.example", "https://games.example"}: true, {"games.example", listed}: true,
			{"games.example", foreign}: false,
		})
	})
}

func TestALargeFrameWithNoIDOnARevokedTokenClosesWith1008(t *testing.T) {
	withSocketServer(t, service.Config{}, func(_ *testing.T, s socketServer) {
		seat := s.as(apiKey, "POST", atFord+"/seats", `{"role": "director"}`).ok()
		ws := s.socket(seat.at("token"))
		s.as(apiKey, "DELETE", atFord+"/seats/"+seat.at("seat.id"), "").ok()
		ws.sendUnfinished(`{"method": "Evaluate"`, 3<<20)
		ws.wantError(noID, "UNAUTHENTICATED").wantClose(websocket.ClosePolicyViolation)
	})
}
