package main_test

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"os"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"sync/atomic"
	"testing"

	apiv1 "github.com/boonbane/boonbane/gen/boonbane/api/v1"
)

// playEveryRoll makes five server rolls and one entered roll, reveals the dice, and rolls once more.
func playEveryRoll(server gameServer) {
	server.play("resolveAction?requestId=first", wrenRolls) // revision 2
	server.play("rerollAction", `{"characterId": "wren"}`)
	server.play("undo", "")
	server.play("resolveQuickAction", `{"characterId": "tobit", "ability": "Tinker", "difficulty": "d8"}`)
	server.play("resolveQuickAction", `{"characterId": "tobit", "ability": "Tinker", "difficulty": "d8", "dice": {"ability": [3], "difficulty": 8}}`)
	server.play("advanceRound", `{"to": "turn"}`)
	server.play("assistAction", `{"characterId": "maud", "actorId": "wren", "ability": "Haul", "difficulty": "d4"}`)
	server.play("resolveAction", `{"characterId": "wren", "automatic": true}`)
	server.play("advanceRound", `{"to": "round"}`) // This makes a roll that is hidden from players.
	server.play("revealDice", "")
	server.play("resolveAction", wrenRolls)
}

func TestVerifyPassesAnHonestSession(t *testing.T) {
	server := startWeir(t)
	noted := server.session(weir).GetDiceCommitment()
	playEveryRoll(server)
	counts := []string{" 5 verified", " 0 mismatched", " 1 entered by hand", " 1 not yet revealed"}

	server.tool("verify", weir, "--commitment", strings.ToUpper(noted)).succeeds(t, counts...)
	server.tool("verify", weir, "--commitment", strings.Repeat("0", 64)).fails(t, "never shows the commitment")
	server.tool("verify").fails(t, "name a session")

	var seat apiv1.CreateSeatResponse
	server.post("/v1/sessions/"+weir+"/seats", `{"name": "Watcher", "role": "spectator"}`, &seat)
	server.tool("verify", "--token", seat.GetToken()).succeeds(t, " 4 verified", " 0 mismatched")

	file := filepath.Join(t.TempDir(), "weir.jsonl")
	server.tool("export", weir, file).succeeds(t)
	runTool(t, "", nil, "verify", file, "--commitment", noted).succeeds(t, counts...)
	server.tool("verify", file+".missing").fails(t, "weir.jsonl.missing")

	server.tool("import", file, "--as", "moved").succeeds(t)
	server.post("/v1/sessions/moved:resolveAction", wrenRolls, nil)
	server.post("/v1/sessions/moved:revealDice", "", nil)
	server.tool("verify", "moved").succeeds(t, " 6 verified", " 0 not yet revealed", " 1 not revealed before an import")
}

// alterDie changes the first difficulty die in some JSON.
func alterDie(text string) string {
	face := regexp.MustCompile(`"difficultyRoll": ?(\d+)`).FindStringSubmatch(text)
	if face == nil {
		return text
	}
	n, _ := strconv.Atoi(face[1])
	return strings.Replace(text, face[0], fmt.Sprint(`"difficultyRoll":`, n%4+1), 1)
}

func TestOneAlteredDieInAnExportFailsVerify(t *testing.T) {
	server := startWeir(t)
	playEveryRoll(server)
	text := server.tool("export", weir).succeeds(t)

	file := filepath.Join(t.TempDir(), "altered.jsonl")
	if err := os.WriteFile(file, []byte(alterDie(text)), 0o600); err != nil {
		t.Fatal(err)
	}
	runTool(t, "", nil, "verify", file).fails(t,
		" 4 verified", " 1 mismatched", `MISMATCH revision 2: the action of "Wren Ottery" shows`, "damaged at line 3")
	runTool(t, text[:len(text)-200], nil, "verify", "-").fails(t, " 5 verified", "cut short at line 14")
}

func TestVerifyCatchesAServerThatAltersADie(t *testing.T) {
	server := startWeir(t)
	playEveryRoll(server)
	target, err := url.Parse(server.URL)
	if err != nil {
		t.Fatal(err)
	}

	// The proxy also returns short pages, and one 429.
	var calls atomic.Int32
	cheat := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if calls.Add(1) == 3 {
			w.WriteHeader(http.StatusTooManyRequests)
			return
		}
		r.URL.RawQuery = strings.Replace(r.URL.RawQuery, "pageSize=500", "pageSize=2", 1)
		r.Header.Del("Accept-Encoding")
		honest := httptest.NewRecorder()
		httputil.NewSingleHostReverseProxy(target).ServeHTTP(honest, r)
		text := honest.Body.String()
		if strings.Contains(text, `"first"`) {
			text = alterDie(text)
		}
		fmt.Fprint(w, text)
	}))
	defer cheat.Close()
	server.tool("verify", weir, "--server", cheat.URL).fails(t, " 4 verified", " 1 mismatched", "MISMATCH revision 2:", "do not verify")
}
