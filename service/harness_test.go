package service_test

import (
	"context"
	"encoding/json"
	"fmt"
	"io"
	"log/slog"
	"net/http"
	"path/filepath"
	"strconv"
	"strings"
	"sync"
	"testing"

	"google.golang.org/grpc"
	"google.golang.org/grpc/credentials/insecure"
	"google.golang.org/grpc/status"

	"github.com/boonbane/boonbane/internal/testkit/process"
	"github.com/boonbane/boonbane/service"
	"github.com/boonbane/boonbane/service/internal/fault"
	"github.com/boonbane/boonbane/service/internal/store"
)

const (
	apiKey = "correct-horse-battery"
	// ford is the session that most tests play in, at the path below.
	ford = `{"id": "ford", "name": "The Ford", "metadata": {"room": "7"}, "houseRules": {"maxGrit": 5, "tiesFail": true},
		"characters": [{"id": "ida", "name": "Ida", "grit": 2, "skillSets": [{"name": "Drover", "die": "DIE_D6"}]}]}`
	atFord  = "/v1/sessions/ford"
	inspire = `{"characterId": "ida", "reason": "GRIT_REASON_INSPIRATION"}`
)

// A server is the whole service, on free loopback ports and a file of its own.
type server struct {
	*service.Server
	t      testing.TB
	url    string
	client *http.Client
	log    *process.Output
	// stop shuts the server down, and returns what Serve did.
	stop func() error
}

func listen(t testing.TB, config service.Config) *server {
	t.Helper()
	s := &server{t: t, client: &http.Client{Transport: &http.Transport{}}, log: &process.Output{}}
	config.GRPCAddr, config.HTTPAddr = "127.0.0.1:0", "127.0.0.1:0"
	if config.RedisURL == "" {
		config.DataFile = filepath.Join(t.TempDir(), "games.db")
	}
	if config.Logger == nil {
		config.Logger = slog.New(slog.NewJSONHandler(s.log, &slog.HandlerOptions{Level: slog.LevelDebug}))
	}
	var err error
	if s.Server, err = service.Listen(t.Context(), config); err != nil {
		t.Fatal(err)
	}
	s.url = "http://" + s.HTTPAddr()
	return s
}

func (s *server) serve() *server {
	ctx, cancel := context.WithCancel(context.Background())
	served := make(chan error)
	go func() { served <- s.Serve(ctx) }()
	s.stop = sync.OnceValue(func() error {
		cancel()
		return <-served
	})
	s.t.Cleanup(func() {
		s.client.CloseIdleConnections()
		if err := s.stop(); err != nil {
			s.t.Errorf("Serve: %v", err)
		}
	})
	return s
}

func start(t testing.TB, config service.Config) *server {
	t.Helper()
	return listen(t, config).serve()
}

// startAtFord starts a server with no key, and makes the ford session there.
func startAtFord(t testing.TB) *server {
	t.Helper()
	s := start(t, service.Config{})
	s.call("POST", "/v1/sessions", ford).ok()
	return s
}

// A faultyStore calls before ahead of Commit and ReadLog, and fails them if it returns an error.
type faultyStore struct {
	store.Store
	before func(method string) error
}

func (m faultyStore) Commit(ctx context.Context, key store.Key, write store.Write) error {
	if err := m.before("Commit"); err != nil {
		return err
	}
	return m.Store.Commit(ctx, key, write)
}

func (m faultyStore) ReadLog(ctx context.Context, key store.Key, from int32, maxEntries, maxBytes int) ([][]byte, error) {
	if err := m.before("ReadLog"); err != nil {
		return nil, err
	}
	return m.Store.ReadLog(ctx, key, from, min(maxEntries, 10), maxBytes)
}

func startWithFaults(t testing.TB, before func(method string) error) *server {
	t.Helper()
	s := listen(t, service.Config{})
	must(t, s.WrapStore(func(actual store.Store) store.Store { return faultyStore{actual, before} }))
	s.serve().call("POST", "/v1/sessions", ford).ok()
	return s
}

func (s *server) dial(options ...grpc.DialOption) *grpc.ClientConn {
	s.t.Helper()
	options = append([]grpc.DialOption{grpc.WithTransportCredentials(insecure.NewCredentials())}, options...)
	conn, err := grpc.NewClient("passthrough:///"+s.GRPCAddr(), options...)
	must(s.t, err)
	s.t.Cleanup(func() { _ = conn.Close() })
	return conn
}

// open sends a request with the given pairs of header names and values.
func (s *server) open(method, path string, body io.Reader, headers ...string) *answer {
	s.t.Helper()
	request, err := http.NewRequestWithContext(s.t.Context(), method, s.url+path, body)
	must(s.t, err)
	for i := 0; i < len(headers); i += 2 {
		request.Header.Add(headers[i], headers[i+1])
	}
	request.Host = request.Header.Get("Host")
	response, err := s.client.Do(request)
	must(s.t, err)
	s.t.Cleanup(func() { _ = response.Body.Close() })
	return &answer{t: s.t, Response: response}
}

// call is open, with the whole answer read.
func (s *server) call(method, path, body string, headers ...string) *answer {
	s.t.Helper()
	return s.open(method, path, strings.NewReader(body), headers...).read()
}

type answer struct {
	*http.Response
	t    testing.TB
	text string
}

func (a *answer) read() *answer {
	a.t.Helper()
	text, err := io.ReadAll(a.Body)
	must(a.t, err)
	a.text = string(text)
	return a
}

func (a *answer) ok() *answer {
	a.t.Helper()
	if a.StatusCode != http.StatusOK {
		a.t.Fatalf("got %d %.500s, want 200", a.StatusCode, a.text)
	}
	return a
}

func (a *answer) at(path string) string { return valueAt(a.text, path) }

// has checks pairs of paths and values.
func (a *answer) has(pairs ...string) *answer {
	a.t.Helper()
	for i := 0; i < len(pairs); i += 2 {
		if got := a.at(pairs[i]); got != pairs[i+1] {
			a.t.Errorf("%s is %s, want %s, in %.500s", pairs[i], got, pairs[i+1], a.text)
		}
	}
	return a
}

func (a *answer) hasHeader(name, want string) *answer {
	a.t.Helper()
	if got := a.Header.Get(name); got != want {
		a.t.Errorf("%s is %q, want %q", name, got, want)
	}
	return a
}

// refused checks for a JSON status with a reason, and words in its message.
func (a *answer) refused(httpStatus int, reason string, words ...string) *answer {
	a.t.Helper()
	if a.StatusCode != httpStatus || a.at("details.0.reason") != reason {
		a.t.Errorf("got %d %.500s, want %d %s", a.StatusCode, a.text, httpStatus, reason)
	}
	contains(a.t, a.at("message"), words...)
	return a.hasHeader("Content-Type", "application/json")
}

// blames checks for an invalid request whose BadRequest names the field.
func (a *answer) blames(field string, words ...string) {
	a.t.Helper()
	a.refused(http.StatusBadRequest, "INVALID_REQUEST", append(words, field)...).has("details.1.fieldViolations.0.field", field)
}

// valueAt prints the value at a dotted path in JSON text, or "<nil>".
func valueAt(text, path string) string {
	var value any
	if err := json.Unmarshal([]byte(text), &value); err != nil {
		return err.Error()
	}
	for step := range strings.SplitSeq(path, ".") {
		list, _ := value.([]any)
		object, _ := value.(map[string]any)
		value = object[step]
		if i, err := strconv.Atoi(step); err == nil && i < len(list) {
			value = list[i]
		}
	}
	return fmt.Sprint(value)
}

func wantReason(t testing.TB, err error, want string, words ...string) {
	t.Helper()
	if got := fault.ReasonOf(status.Convert(err)); string(got) != want {
		t.Errorf("got %v with reason %q, want %s", err, got, want)
	}
	contains(t, status.Convert(err).Message(), words...)
}

func contains(t testing.TB, text string, words ...string) {
	t.Helper()
	for _, word := range words {
		if !strings.Contains(text, word) {
			t.Errorf("no %q in %.2000s", word, text)
		}
	}
}

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
