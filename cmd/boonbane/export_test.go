package main_test

import (
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/google/go-cmp/cmp"
	"google.golang.org/protobuf/testing/protocmp"

	apiv1 "github.com/boonbane/boonbane/gen/boonbane/api/v1"
	gamev1 "github.com/boonbane/boonbane/gen/boonbane/game/v1"
	"github.com/boonbane/boonbane/internal/testkit/process"
	"github.com/boonbane/boonbane/internal/testkit/redistest"
	"github.com/boonbane/boonbane/internal/testkit/servertest"
)

// sameGame ignores the fields that an import changes.
var sameGame = cmp.Options{protocmp.Transform(), protocmp.IgnoreFields(&gamev1.Session{}, "id", "revision", "undo_revision", "cursor", "dice_commitment")}

func TestAGameMovesToRedisAndBackInMidTurn(t *testing.T) {
	redis := startGameServer(t, "--redis", redistest.Start(t).URL)
	embedded := startWeir(t)
	embedded.play("advanceRound", `{"to": "turn"}`)
	embedded.play("resolveAction?requestId=leap", `{"characterId": "wren", "ability": "Leap aboard", "targetIds": ["gap"],
		"stakes": {"onFailure": {"condition": "Soaked"}}, "dice": {"ability": [1], "difficulty": 4}}`)

	file := filepath.Join(t.TempDir(), "weir.jsonl")
	embedded.tool("export", weir, file).succeeds(t, `Exported "tallow-weir" at revision 3`)
	redis.tool("import", file).succeeds(t, `Imported "tallow-weir" at revision 4`)
	redis.tool("import", file).fails(t, "already")

	// The pending reroll and the undo history were imported too.
	for _, step := range [][2]string{
		{"rerollAction", `{"characterId": "wren", "dice": {"ability": [6], "difficulty": 1}}`},
		{"undo", ""},
		{"soakHarm", `{"characterId": "wren"}`},
		{"undo", ""},
		{"undo", ""},
		{"advanceRound", ""},
	} {
		embedded.play(step[0], step[1])
		redis.play(step[0], step[1])
		if diff := cmp.Diff(embedded.session(weir), redis.session(weir), sameGame); diff != "" {
			t.Fatalf("after %s (-embedded +redis):\n%s", step[0], diff)
		}
	}

	fromRedis := redis.tool("export", weir)
	if fromRedis.stderr != "" {
		t.Errorf("away from a terminal, export printed %q", fromRedis.stderr)
	}
	text := fromRedis.succeeds(t)
	embedded.pipe(text, "import", "-", "--as", "back").succeeds(t, `Imported "back" at revision 11`)
	if diff := cmp.Diff(embedded.session(weir), embedded.session("back"), sameGame); diff != "" {
		t.Errorf("(-stayed +came back):\n%s", diff)
	}
	firstEntries := func(export string) []string { return strings.Split(export, "\n")[1:4] }
	if diff := cmp.Diff(firstEntries(readText(t, file)), firstEntries(embedded.tool("export", "back").succeeds(t))); diff != "" {
		t.Errorf("the log changed on the way (-before +after):\n%s", diff)
	}
}

func TestABadImportSaysWhereAndLeavesNothing(t *testing.T) {
	source := startWeir(t)
	for range 3 {
		source.play("resolveAction", wrenRolls)
	}
	text := source.tool("export", weir).succeeds(t)
	lines := slices.Collect(strings.Lines(text))

	for store, args := range map[string]func(*testing.T) []string{
		"embedded": func(*testing.T) []string { return nil },
		"redis":    func(t *testing.T) []string { return []string{"--redis", redistest.Start(t).URL} },
	} {
		t.Run(store, func(t *testing.T) {
			server := startGameServer(t, args(t)...)
			for _, tc := range []struct{ text, want string }{
				{"", "cut short at line 1"},
				{strings.Join(lines[:3], "") + lines[3][:100], "cut short at line 4"},
				{strings.Join(lines[:6], ""), "cut short at line 7"},
				{strings.Join(lines[:2], "") + strings.Join(lines[3:], ""), "out of order at line 3"},
				{strings.Replace(text, `"revision":3,`, `"revision":3,"seatId":"x",`, 1), "damaged at line 4"},
				{strings.Replace(text, `"version":3`, `"version":4`, 1), "from a newer release at line 1"},
				// The server refuses this one before most of it has been uploaded.
				{strings.Join(lines[:2], "") + strings.Repeat(lines[1], 2000), "out of order at line 3"},
			} {
				server.pipe(tc.text, "import", "-").fails(t, tc.want)
			}
			var listed apiv1.ListSessionsResponse
			if server.get("/v1/sessions", &listed); len(listed.GetSessions()) > 0 {
				t.Errorf("failed imports left %v", listed.GetSessions())
			}
			server.pipe("\ufeff"+strings.ReplaceAll(text, "\n", "\r\n")+"\r\n", "import", "-").succeeds(t)
		})
	}
}

func TestAnExportTakenDuringPlayIsOneMoment(t *testing.T) {
	server := startWeir(t)
	var played atomic.Int32
	var over atomic.Bool
	var players sync.WaitGroup
	defer players.Wait()
	defer over.Store(true)
	for range 4 {
		players.Go(func() {
			for !over.Load() {
				if err := server.request(http.MethodPost, "/v1/sessions/"+weir+":awardGrit", `{"characterId": "maud", "reason": "inspiration"}`, nil); err != nil {
					t.Error(err)
					return
				}
				played.Add(1)
			}
		})
	}
	// The log needs several reads, so that commands land between them.
	process.Await(t, "a long log", func() bool { return played.Load() > 600 })
	text := server.tool("export", weir).succeeds(t)
	over.Store(true)

	server.pipe(text, "import", "-", "--as", "copy").succeeds(t)
	copied := server.session("copy")
	maud := slices.IndexFunc(copied.GetCharacters(), func(c *gamev1.Character) bool { return c.GetId() == "maud" })
	// Maud has 1 grit at revision 1, and gains 1 with every later change except the import.
	if got, want := copied.GetCharacters()[maud].GetGrit(), copied.GetRevision()-1; got != want {
		t.Errorf("the copy has %d grit at revision %d, want %d", got, copied.GetRevision(), want)
	}
}

func TestAFailedExportKeepsTheLastGoodFile(t *testing.T) {
	server := startWeir(t)
	folder := t.TempDir()
	file := filepath.Join(folder, "weir.jsonl")
	server.tool("export", weir, file).succeeds(t)
	good := readText(t, file)

	for want, answer := range map[string]http.HandlerFunc{
		"cut short at line 2": func(w http.ResponseWriter, _ *http.Request) { _, _ = io.WriteString(w, good[:500]) },
		"damaged at line 2": func(w http.ResponseWriter, _ *http.Request) {
			_, _ = io.WriteString(w, strings.Replace(good, "Wren", "Wran", 1))
		},
		"unexpected EOF": func(w http.ResponseWriter, _ *http.Request) {
			_, _ = io.WriteString(w, good[:len(good)/2])
			panic(http.ErrAbortHandler)
		},
		"not an export":   func(w http.ResponseWriter, _ *http.Request) { _, _ = io.WriteString(w, "<html>Sign in</html>") },
		"502 Bad Gateway": func(w http.ResponseWriter, _ *http.Request) { w.WriteHeader(http.StatusBadGateway) },
		"redirects to":    func(w http.ResponseWriter, r *http.Request) { http.Redirect(w, r, "/login", http.StatusFound) },
	} {
		proxy := httptest.NewServer(answer)
		server.tool("export", weir, file, "--server", proxy.URL).fails(t, want)
		proxy.Close()
	}
	server.tool("export", "nowhere", file).fails(t, "no such session")
	server.tool("export", weir, file, "--token", "not-the-key").fails(t, "BOONBANE_TOKEN")
	server.tool("export", file, weir).fails(t, "is not a session's id")

	if left, err := os.ReadDir(folder); err != nil || len(left) != 1 || readText(t, file) != good {
		t.Errorf("the folder holds %v (%v), want the good file alone and unchanged", left, err)
	}
}

func TestCtrlCEndsAWaitForInput(t *testing.T) {
	server := startWeir(t)
	lines := slices.Collect(strings.Lines(server.tool("export", weir).succeeds(t)))
	for _, args := range [][]string{{"verify", "-"}, {"import", "-", "--as", "copy"}} {
		cmd := servertest.Command(t, append(args, "--server", server.URL, "--token", tableKey)...)
		stdin, err := cmd.StdinPipe()
		if err != nil {
			t.Fatal(err)
		}
		running := process.Start(t, cmd)
		// This exceeds the pipe's buffer, so the write returns only once the command is reading.
		if _, err := io.WriteString(stdin, lines[0]+strings.Repeat("x", 1<<20)); err != nil {
			t.Fatal(err)
		}
		running.Signal(os.Interrupt)
		if running.Wait() != 1 || !strings.Contains(running.Output(), "interrupt") {
			t.Errorf("%s said %q", args[0], running.Output())
		}
	}
}

func TestExportWritesThroughALink(t *testing.T) {
	server := startWeir(t)
	file, link := filepath.Join(t.TempDir(), "weir.jsonl"), filepath.Join(t.TempDir(), "latest")
	server.tool("export", weir, file).succeeds(t)
	if err := os.Symlink(file, link); err != nil {
		t.Skipf("this test needs symbolic links: %v", err)
	}
	server.play("resolveAction", wrenRolls)
	server.tool("export", weir, link).succeeds(t)
	if readText(t, file) != server.tool("export", weir).succeeds(t) {
		t.Error("the file behind the link is not the latest export")
	}
}

func TestAServerAndTokenAreTakenAsPeopleTypeThem(t *testing.T) {
	server := startWeir(t)
	want := server.tool("export", weir).succeeds(t)
	for _, flags := range [][]string{
		{"--server", server.HTTPAddr},
		{"--server", " " + server.URL + "/ "},
		{"--token", "Bearer " + tableKey + "\r\n"},
	} {
		if server.tool(append([]string{"export", weir}, flags...)...).succeeds(t) != want {
			t.Errorf("%q gave another export", flags)
		}
	}
	server.tool("export", weir, "--server", server.GRPCAddr).fails(t, "not the gRPC one")
	server.tool("export", weir, "--server", fmt.Sprintf("http://me:%s@%s", tableKey, server.HTTPAddr)).fails(t, "--token")
}
