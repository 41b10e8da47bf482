package upgrade_test

import (
	"bytes"
	"encoding/json"
	"flag"
	"os"
	"path/filepath"
	"strconv"
	"testing"

	"github.com/boonbane/boonbane/internal/testkit/process"
	"github.com/boonbane/boonbane/internal/testkit/redistest"
	"github.com/boonbane/boonbane/internal/testkit/servertest"
)

var recordAs = flag.String("record", "", "store new fixtures under this name in testdata; those that are there never change")

func recordFixtures(t *testing.T, dir string) {
	if err := os.Mkdir(dir, 0o755); err != nil {
		t.Fatal(err)
	}

	metrics := process.FreeAddr(t)
	onFile := servertest.Start(t, "--data", filepath.Join(dir, dataFile), "--metrics-addr", metrics)
	writeJSON(t, filepath.Join(dir, dataFile+".json"), playOpening(t, onFile))
	process.Await(t, "a block to be sealed", func() bool {
		exposed := client{t: t, server: &servertest.Server{URL: "http://" + metrics}}.text("GET", "/metrics", nil)
		return bytes.Contains(exposed, []byte("boonbane_blocks_sealed_total"))
	})
	if out, err := servertest.Command(t, "export", "--server", onFile.URL, sessionID, filepath.Join(dir, exportFile)).CombinedOutput(); err != nil {
		t.Fatalf("%v: %s", err, out)
	}
	onFile.Terminate()

	redis := redistest.Start(t, "--dir", dir, "--dbfilename", "saving")
	onRedis := servertest.Start(t, "--redis", redis.URL)
	writeJSON(t, filepath.Join(dir, redisFile+".json"), playOpening(t, onRedis))
	awaitField(t, redis, "sealed")
	save := func(file string) {
		redis.Do("SAVE")
		must(t, os.Rename(filepath.Join(dir, "saving"), filepath.Join(dir, file)))
	}
	save(redisFile)
	servertest.Start(t, "--redis", redis.URL, "--cold-store", "file://"+filepath.Join(dir, coldFolder), "--park-after", "10ms")
	awaitField(t, redis, "parked")
	save(parkedFile)

	evaluated := client{t: t, server: onRedis}.ok("POST", "/v1/evaluate", object{
		"session":  adventure(t),
		"commands": []object{{"advanceRound": object{"to": "turn"}}, {"resolveAction": failedLeap}},
	})
	writeJSON(t, filepath.Join(dir, evaluateFile), object{"session": evaluated["session"], "memory": evaluated["memory"]})
	recordPlatforms(t, dir)
	recordBackups(t, dir)
}

// playOpening stops in the middle of Wren's turn, just after a roll that she can
// still reroll or soak.
func playOpening(t *testing.T, server *servertest.Server) recordedGame {
	director := client{t: t, server: server}
	director.ok("POST", "/v1/sessions", adventure(t))
	seat := director.ok("POST", sessionPath+"/seats", object{"name": "Wren's player", "role": "player", "characterIds": []string{"wren"}})
	player := client{t: t, server: server, token: seat["token"].(string)}

	director.ok("POST", sessionPath+":resolveQuickAction", object{"characterId": "marl", "ability": "Swim", "difficulty": "d4"})
	for i := range enoughToSeal {
		director.ok("PATCH", sessionPath, object{"metadata": object{"night": strconv.Itoa(i)}})
	}
	director.ok("POST", sessionPath+":batch", object{"commands": []object{
		{"usePrepared": object{"preparedId": "bestiary"}},
		{"applyHarm": object{"characterId": "weir-eels", "stress": 1}},
		{"updateCharacter": object{"characterId": "wren", "character": object{"notes": "The eels know her."}}},
		{"narrate": object{"text": "Something nudges the ferry.", "whisper": object{"characterIds": []string{"wren"}}}},
		{"narrate": object{"text": "That is your winch.", "whisper": object{"characterIds": []string{"tobit"}}}},
		{"resolveQuickAction": object{"characterId": "wren", "ability": "Spot a tail", "difficulty": "d6", "secret": true}},
	}})
	director.ok("POST", sessionPath+":revealDice", nil)
	director.ok("POST", sessionPath+":advanceRound", object{"to": "turn"})
	player.ok("POST", sessionPath+":invokeBoost", object{
		"characterId": "wren", "boost": "Clear the Deck", "benefits": []object{{"benefit": "Overboard", "cost": "cooldown"}},
	})
	director.ok("POST", sessionPath+":assistAction", object{"characterId": "tobit", "actorId": "wren", "ability": "Tinker", "difficulty": "d6"})
	return recordedGame{
		SeatToken:   player.token,
		Answer:      director.ok("POST", sessionPath+":resolveAction?requestId=the-leap", failedLeap),
		Session:     director.ok("GET", sessionPath, nil),
		Log:         director.ok("GET", sessionPath+"/changes", nil),
		PlayersView: player.ok("GET", sessionPath, nil),
		PlayersLog:  player.ok("GET", sessionPath+"/changes", nil),
	}
}

func adventure(t *testing.T) (session object) {
	readJSON(t, "../../examples/tallow-weir.json", &session)
	return session
}

func writeJSON(t *testing.T, path string, value any) {
	t.Helper()
	data, err := json.Marshal(value)
	if err == nil {
		err = os.WriteFile(path, append(data, '\n'), 0o644)
	}
	if err != nil {
		t.Fatal(err)
	}
}
