// Package upgrade_test opens what earlier releases stored, and plays on.
//
// After a change of format, add fixtures with: go test ./test/upgrade -run StoredGames -record format-N
package upgrade_test

import (
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/boonbane/boonbane/internal/testkit/process"
	"github.com/boonbane/boonbane/internal/testkit/redistest"
	"github.com/boonbane/boonbane/internal/testkit/servertest"
)

const (
	sessionID   = "tallow-weir"
	sessionPath = "/v1/sessions/" + sessionID

	dataFile     = "games.db"
	redisFile    = "dump.rdb"
	exportFile   = "export.jsonl" // of the game in dataFile
	evaluateFile = "evaluate.json"
	parkedFile   = "parked.rdb" // the game in redisFile, once it is in coldFolder
	coldFolder   = "cold"

	// enoughToSeal is enough commands to seal a block, and few enough for one page of changes.
	enoughToSeal = 72
)

type object = map[string]any

var grit = object{"characterId": "wren", "reason": "inspiration"}

var failedLeap = object{
	"characterId": "wren", "ability": "Leap aboard", "difficulty": "d8", "stakes": object{"onFailure": object{"condition": "Soaked"}},
	"dice": object{"ability": []int{1}, "difficulty": 3},
}

// A recordedGame has a fixture's seat token, and the responses of the release that stored it.
type recordedGame struct {
	SeatToken                                     string
	Answer, Session, Log, PlayersView, PlayersLog object
}

func TestStoredGamesPlayOn(t *testing.T) {
	if *recordAs != "" {
		dir, err := filepath.Abs(filepath.Join("testdata", *recordAs))
		if err != nil {
			t.Fatal(err)
		}
		recordFixtures(t, dir)
	}
	formats, _ := filepath.Glob("testdata/*")
	if len(formats) == 0 {
		t.Fatal("there are no fixtures")
	}
	for _, format := range formats {
		open := func(t *testing.T, file string) (dir string, m recordedGame) {
			dir = t.TempDir()
			if err := os.CopyFS(dir, os.DirFS(format)); err != nil {
				t.Fatal(err)
			}
			readJSON(t, filepath.Join(dir, file+".json"), &m)
			return dir, m
		}
		name := filepath.Base(format)
		t.Run(name+"/embedded file", func(t *testing.T) {
			dir, m := open(t, dataFile)
			server := servertest.Start(t, "--data", filepath.Join(dir, dataFile))
			checkWhole(t, server, m)
			playOn(t, server, m)
		})
		t.Run(name+"/redis", func(t *testing.T) {
			dir, m := open(t, redisFile)
			server := servertest.Start(t, "--redis", redistest.Start(t, "--dir", dir, "--dbfilename", redisFile).URL)
			checkWhole(t, server, m)
			playOn(t, server, m)
		})
		t.Run(name+"/parked from a full redis", func(t *testing.T) {
			dir, m := open(t, redisFile)
			redis := redistest.Start(t, "--dir", dir, "--dbfilename", redisFile)
			redis.Do("CONFIG", "SET", "maxmemory", 1)
			cold := "--cold-store=file://" + t.TempDir()
			parker := servertest.Start(t, "--redis", redis.URL, cold, "--park-after", "10ms")
			awaitField(t, redis, "parked")
			parker.Terminate()
			redis.Do("CONFIG", "SET", "maxmemory", 0)
			server := servertest.Start(t, "--redis", redis.URL, cold)
			checkKept(t, at(m.Session, "session", "name"), at(client{t: t, server: server}.ok("GET", "/v1/sessions", nil), "sessions", 0, "name"))
			checkWhole(t, server, m)
			playOn(t, server, m)
		})
		if _, err := os.Stat(filepath.Join(format, parkedFile)); err == nil {
			t.Run(name+"/parked", func(t *testing.T) {
				dir, m := open(t, redisFile)
				redis := redistest.Start(t, "--dir", dir, "--dbfilename", parkedFile)
				server := servertest.Start(t, "--redis", redis.URL, "--cold-store", "file://"+filepath.Join(dir, coldFolder))
				checkWhole(t, server, m)
				playOn(t, server, m)
			})
		}
		t.Run(name+"/export", func(t *testing.T) {
			dir, m := open(t, dataFile)
			server := servertest.Start(t)
			if out, err := servertest.Command(t, "import", "--server", server.URL, filepath.Join(dir, exportFile)).CombinedOutput(); err != nil {
				t.Fatalf("%v: %s", err, out)
			}
			director := client{t: t, server: server}
			now := director.ok("GET", sessionPath, nil)
			for _, part := range []string{"name", "houseRules", "scene", "characters", "notes", "prepared"} {
				if recorded := at(m.Session, "session", part); recorded != nil { // Older formats lack the last two.
					checkKept(t, recorded, at(now, "session", part))
				}
			}
			logged := at(director.ok("GET", sessionPath+"/changes", nil), "changes").([]any)
			checkKept(t, m.Log["changes"], logged[:len(logged)-1]) // The last is the import.
			playOn(t, server, m)
		})
		t.Run(name+"/evaluate memory", func(t *testing.T) {
			var request object
			readJSON(t, filepath.Join(format, evaluateFile), &request)
			request["commands"] = []object{{"rerollAction": goodReroll}}
			answer := client{t: t, server: servertest.Start(t)}.ok("POST", "/v1/evaluate", request)
			checkKept(t, "OUTCOME_SUCCESS", at(answer, "steps", 0, "result", "rerollAction", "outcome"))
		})
	}
}

var goodReroll = object{"characterId": "wren", "dice": object{"ability": []int{4}, "difficulty": 3}}

func checkWhole(t *testing.T, server *servertest.Server, m recordedGame) {
	director, player := client{t: t, server: server}, client{t: t, server: server, token: m.SeatToken}
	checkKept(t, m.Session, director.ok("GET", sessionPath, nil))
	checkKept(t, m.Log, director.ok("GET", sessionPath+"/changes", nil))
	checkKept(t, m.PlayersView, player.ok("GET", sessionPath, nil))
	checkKept(t, m.PlayersLog, player.ok("GET", sessionPath+"/changes", nil))
	checkKept(t, sessionID, at(director.ok("GET", "/v1/sessions", nil), "sessions", 0, "id"))
}

func playOn(t *testing.T, server *servertest.Server, m recordedGame) {
	director := client{t: t, server: server}
	wrensStress := func() any { return at(director.ok("GET", sessionPath+"/characters/wren", nil), "character", "stress") }
	checkKept(t, m.Answer, director.ok("POST", sessionPath+":resolveAction?requestId=the-leap", failedLeap))
	checkKept(t, 1.0, wrensStress())

	director.ok("POST", sessionPath+":soakHarm", object{"characterId": "wren"})
	checkKept(t, 0.0, wrensStress())
	director.ok("POST", sessionPath+":undo", nil)
	checkKept(t, "EFFECT_COMPLETE", at(director.ok("POST", sessionPath+":rerollAction", goodReroll), "result", "effect"))
	director.ok("POST", sessionPath+":undo", nil)
	checkKept(t, at(m.Answer, "change", "revision"), at(director.ok("POST", sessionPath+":undo", nil), "result", "undoneRevision"))
	// Tobit gave up his turn to help.
	checkKept(t, "maud", at(director.ok("POST", sessionPath+":advanceRound", nil), "change", "scene", "activeCharacterId"))

	commitment := at(director.ok("GET", sessionPath, nil), "session", "diceCommitment")
	secret, _ := hex.DecodeString(director.ok("POST", sessionPath+":revealDice", nil)["secret"].(string))
	hash := sha256.Sum256(secret)
	checkKept(t, commitment, hex.EncodeToString(hash[:]))
}

// checkKept compares a recorded value with the current one. It ignores fields that were added
// since, and the view suffix ("-d" or "-p") that cursors have gained.
func checkKept(t *testing.T, then, now any) {
	t.Helper()
	added := cmp.FilterPath(func(path cmp.Path) bool {
		old, _ := path.Last().Values()
		_, inObject := path.Last().(cmp.MapIndex)
		return inObject && !old.IsValid()
	}, cmp.Ignore())
	viewNamed := cmp.FilterPath(func(path cmp.Path) bool {
		field, ok := path.Last().(cmp.MapIndex)
		if !ok || field.Key().String() != "cursor" {
			return false
		}
		old, current := field.Values()
		return slices.Contains([]string{fmt.Sprintf("%v-d", old), fmt.Sprintf("%v-p", old)}, fmt.Sprint(current))
	}, cmp.Ignore())
	if diff := cmp.Diff(then, now, added, viewNamed); diff != "" {
		t.Errorf("-want +got:\n%s", diff)
	}
}

const stateKey = "boonbane:{default:" + sessionID + "}:state"

func awaitField(t *testing.T, redis *redistest.Server, field string) {
	t.Helper()
	process.Await(t, "the session to be "+field, func() bool { return redis.Do("HEXISTS", stateKey, field) == int64(1) })
}

func at(value any, path ...any) any {
	for _, step := range path {
		if index, ok := step.(int); ok {
			value = value.([]any)[index]
		} else {
			value = value.(object)[step.(string)]
		}
	}
	return value
}

func readJSON(t *testing.T, path string, value any) {
	t.Helper()
	data, err := os.ReadFile(path)
	if err == nil {
		err = json.Unmarshal(data, value)
	}
	if err != nil {
		t.Fatal(err)
	}
}
