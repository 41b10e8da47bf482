package service_test

import (
	"bufio"
	"fmt"
	"io"
	"strings"
	"sync/atomic"
	"testing"
	"testing/iotest"

	"github.com/boonbane/boonbane/service/internal/store"
)

// next reads a stream up to the end of a message.
func next(t testing.TB, stream *bufio.Reader, end string) string {
	t.Helper()
	var text string
	for !strings.HasSuffix(text, end) {
		line, err := stream.ReadString('\n')
		must(t, err)
		text += line
	}
	return strings.TrimSuffix(text, end)
}

func nextLine(t testing.TB, stream *bufio.Reader) *answer {
	t.Helper()
	return &answer{t: t, text: next(t, stream, "\n")}
}

func wantEnd(t testing.TB, stream io.Reader) {
	t.Helper()
	if rest, err := io.ReadAll(stream); len(rest) > 0 || err != nil {
		t.Errorf("got %q, %v, want a clean end", rest, err)
	}
}

func TestWatchingInJSONLines(t *testing.T) {
	s := startAtFord(t)
	stream := bufio.NewReader(s.open("GET", atFord+":watch", nil).ok().hasHeader("Content-Type", "application/x-ndjson").Body)
	nextLine(t, stream).has("result.session.revision", "1")
	s.call("POST", atFord+":awardGrit", inspire).ok()
	nextLine(t, stream).has("result.change.revision", "2", "result.change.characters.0.grit", "3")
	s.call("DELETE", atFord, "").ok()
	nextLine(t, stream).has("error.details.0.reason", "SESSION_NOT_FOUND")
	wantEnd(t, stream)
}

func TestWatchingInServerSentEvents(t *testing.T) {
	s := startAtFord(t)
	cursors := []string{1: s.call("GET", atFord, "").at("session.cursor")}
	for range 2 {
		cursors = append(cursors, s.call("POST", atFord+":awardGrit", inspire).at("change.cursor"))
	}
	stream := bufio.NewReader(s.open("GET", atFord+":watch?cursor="+cursors[1], nil,
		"Accept", "application/json;q=0.1, Text/Event-Stream;q=1", "Last-Event-ID", cursors[2]).
		ok().hasHeader("Content-Type", "text/event-stream").Body)

	id, data, _ := strings.Cut(next(t, stream, "\n\n"), "\ndata: ")
	if id != "id: "+cursors[3] || valueAt(data, "change.revision") != "3" {
		t.Errorf("got %s and %s, want the change after Last-Event-ID", id, data)
	}
	s.call("DELETE", atFord, "").ok()
	event, data, _ := strings.Cut(next(t, stream, "\n\n"), "\ndata: ")
	if event != "event: error" || valueAt(data, "details.0.reason") != "SESSION_NOT_FOUND" {
		t.Errorf("got %s and %s, want an error event", event, data)
	}
	wantEnd(t, stream)
}

func TestAWatchThatIsUpToDateStillOpensAtOnce(t *testing.T) {
	s := startAtFord(t)
	cursor := s.call("GET", atFord, "").at("session.cursor")
	nextLine(t, bufio.NewReader(s.open("GET", atFord+":watch?cursor="+cursor, nil).Body)).has("result.heartbeat.cursor", cursor)
}

func TestAStreamRefusedAtItsStartIsAPlainError(t *testing.T) {
	s := startAtFord(t)
	s.call("GET", "/v1/sessions/absent:watch", "").refused(404, "SESSION_NOT_FOUND")
	s.call("GET", "/v1/sessions/absent:watch", "", "Accept", "text/event-stream").refused(404, "SESSION_NOT_FOUND")
	s.call("GET", "/v1/sessions/absent:export", "").refused(404, "SESSION_NOT_FOUND")
	s.call("GET", atFord+":watch", "", "Authorization", "Bearer wrong").refused(401, "UNAUTHENTICATED")
	s.call("POST", "/v1/sessions:import", "{}", "Authorization", "Bearer wrong").refused(401, "UNAUTHENTICATED")
}

// growLog adds about 12 KB to the ford session's export, n times.
func growLog(s *server, n int) {
	for i := range n {
		s.call("PATCH", atFord, fmt.Sprintf(`{"metadata": {"a": "%04000d", "b": "%04000[1]d", "c": "%04000[1]d"}}`, i)).ok()
	}
}

func TestAnExportPastTheRequestLimitImports(t *testing.T) {
	s := startAtFord(t)
	growLog(s, 100)
	export := s.call("GET", atFord+":export", "").ok().hasHeader("Content-Type", "application/x-ndjson").text
	if len(export) <= 1<<20 {
		t.Fatalf("the export has only %d bytes", len(export))
	}
	s.call("POST", "/v1/sessions:import?session_id=copy", export, "Content-Type", "application/x-www-form-urlencoded").ok().
		has("session.id", "copy", "session.revision", "102")
	s.open("POST", "/v1/sessions:import?sessionId=chunked", iotest.HalfReader(strings.NewReader(export))).read().ok().
		has("session.id", "chunked")
	s.call("POST", "/v1/sessions:import", export).refused(409, "ALREADY_EXISTS")

	cutBetweenLines := export[:strings.LastIndex(strings.TrimSpace(export), "\n")+1]
	s.call("POST", "/v1/sessions:import?sessionId=cut", cutBetweenLines).refused(400, "INVALID_REQUEST")
	s.call("POST", "/v1/sessions:import?sessionId=cut", "").refused(400, "INVALID_REQUEST")
	s.call("GET", "/v1/sessions/cut", "").refused(404, "SESSION_NOT_FOUND")
}

func TestAnExportThatFailsMidwayBreaksTheConnection(t *testing.T) {
	var reads atomic.Int32
	s := startWithFaults(t, func(method string) error {
		if method == "ReadLog" && reads.Add(1) > 3 {
			return store.ErrUnavailable
		}
		return nil
	})
	growLog(s, 60)
	reads.Store(0)
	if text, err := io.ReadAll(s.open("GET", atFord+":export", nil).ok().Body); err == nil {
		t.Errorf("%d bytes of an export ended cleanly", len(text))
	}
}
