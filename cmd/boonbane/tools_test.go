package main_test

import (
	"bytes"
	"errors"
	"io"
	"net/http"
	"os"
	"os/exec"
	"strings"
	"testing"

	"google.golang.org/protobuf/encoding/protojson"
	"google.golang.org/protobuf/proto"

	apiv1 "github.com/boonbane/boonbane/gen/boonbane/api/v1"
	gamev1 "github.com/boonbane/boonbane/gen/boonbane/game/v1"
	"github.com/boonbane/boonbane/internal/testkit/servertest"
)

const (
	tableKey = "a-key-for-the-tools-tests"
	weir     = "tallow-weir"

	wrenRolls = `{"characterId": "wren", "ability": "Boathook", "difficulty": "d6", "position": "advantage", "outOfTurn": true}`
)

// A toolRun is the output and exit code of one run of the binary.
type toolRun struct {
	stdout, stderr string
	exit           int
}

func runTool(t *testing.T, stdin string, env []string, args ...string) toolRun {
	t.Helper()
	cmd := servertest.Command(t, args...)
	var stdout, stderr bytes.Buffer
	cmd.Stdin, cmd.Stdout, cmd.Stderr = strings.NewReader(stdin), &stdout, &stderr
	cmd.Env = append(cmd.Env, env...)
	if err := cmd.Run(); err != nil {
		if _, exited := errors.AsType[*exec.ExitError](err); !exited {
			t.Fatal(err)
		}
	}
	return toolRun{stdout.String(), stderr.String(), cmd.ProcessState.ExitCode()}
}

// succeeds checks that the run exited with 0 and printed each phrase, and returns its standard output.
func (r toolRun) succeeds(t *testing.T, phrases ...string) string {
	t.Helper()
	if r.exit != 0 {
		t.Fatalf("exit code %d:\n%s%s", r.exit, r.stdout, r.stderr)
	}
	r.printed(t, phrases)
	return r.stdout
}

func (r toolRun) fails(t *testing.T, phrases ...string) {
	t.Helper()
	if r.exit == 0 {
		t.Errorf("it succeeded:\n%.2000s%s", r.stdout, r.stderr)
	}
	r.printed(t, phrases)
}

func (r toolRun) printed(t *testing.T, phrases []string) {
	t.Helper()
	for _, phrase := range phrases {
		if !strings.Contains(r.stdout+r.stderr, phrase) {
			t.Errorf("%q is missing from:\n%.2000s%s", phrase, r.stdout, r.stderr)
		}
	}
}

// A gameServer is a server with an API key, and helpers that call it over REST or with the binary.
type gameServer struct {
	*servertest.Server
	t *testing.T
}

func startGameServer(t *testing.T, args ...string) gameServer {
	t.Helper()
	return gameServer{servertest.Start(t, append(args, "--api-key", tableKey)...), t}
}

// startWeir starts a server that has the sample adventure.
func startWeir(t *testing.T) gameServer {
	t.Helper()
	server := startGameServer(t)
	server.post("/v1/sessions", readText(t, "../../examples/tallow-weir.json"), nil)
	return server
}

func (s gameServer) tool(args ...string) toolRun {
	s.t.Helper()
	return s.pipe("", args...)
}

func (s gameServer) pipe(stdin string, args ...string) toolRun {
	s.t.Helper()
	return runTool(s.t, stdin, []string{"BOONBANE_SERVER=" + s.URL, "BOONBANE_TOKEN=" + tableKey}, args...)
}

func (s gameServer) request(method, route, body string, answer proto.Message) error {
	request, err := http.NewRequestWithContext(s.t.Context(), method, s.URL+route, strings.NewReader(body))
	if err != nil {
		return err
	}
	request.Header.Set("Authorization", "Bearer "+tableKey)
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		return err
	}
	defer response.Body.Close()
	text, err := io.ReadAll(response.Body)
	switch {
	case err != nil:
		return err
	case response.StatusCode != http.StatusOK:
		return errors.New(route + ": " + string(text))
	case answer == nil:
		return nil
	}
	return protojson.Unmarshal(text, answer)
}

func (s gameServer) post(route, body string, answer proto.Message) {
	s.t.Helper()
	if err := s.request(http.MethodPost, route, body, answer); err != nil {
		s.t.Fatal(err)
	}
}

func (s gameServer) get(route string, answer proto.Message) {
	s.t.Helper()
	if err := s.request(http.MethodGet, route, "", answer); err != nil {
		s.t.Fatal(err)
	}
}

// play sends a command to the sample adventure.
func (s gameServer) play(verb, body string) {
	s.t.Helper()
	s.post("/v1/sessions/"+weir+":"+verb, body, nil)
}

func (s gameServer) session(id string) *gamev1.Session {
	s.t.Helper()
	var answer apiv1.GetSessionResponse
	s.get("/v1/sessions/"+id, &answer)
	return answer.GetSession()
}

func readText(t *testing.T, name string) string {
	t.Helper()
	text, err := os.ReadFile(name)
	if err != nil {
		t.Fatal(err)
	}
	return string(text)
}
