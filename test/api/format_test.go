package api

import (
	"encoding/json"
	"strings"
	"testing"
)

// exportVersion reads the version from the header of the session's export.
func (c caller) exportVersion() int {
	c.t.Helper()
	var header struct{ Version int }
	if err := json.NewDecoder(strings.NewReader(string(c.export()))).Decode(&header); err != nil {
		c.t.Fatal(err)
	}
	return header.Version
}

func TestOnlyASessionThatNeedsItIsInFormat3(t *testing.T) {
	t.Parallel()
	s := overGRPC.onFile(t)
	for line, want := range map[string]int{
		inesHurt:                      1,
		reeveGives:                    1,
		reeveJoins:                    3,
		batch(inesHurt, inesWhispers): 3,
		secretRoll:                    3,
		batch(inesHurt, secretRoll):   3,
		batch(inesHurt, `narrate {"text": "Pizza?", "aside": true}`): 1,
		`startScene {"notes": "A trap"}`:                             1,
		`startScene {"counters": [{"size": 4, "lasting": true}]}`:    3,
		`updateSession {"session": {"notes": "A plot"}}`:             3,
		preparesLoft: 3,
		`createCharacter {"character": {"kind": "CHARACTER_KIND_COMMON", "members": 2, "skillSets": [{"name": "Swarm", "die": "DIE_D4"}]}}`: 3,
	} {
		owner := s.open(mill())
		owner.do(line)
		// The log still holds it, whatever is written afterwards.
		owner.do(`undo`)
		owner.spectator()
		owner.do(inesHurt)
		equal(t, "the version after "+line, owner.exportVersion(), want)

		export := owner.export()
		owner.do(`deleteSession`)
		owner.restore(export)
		equal(t, "the version after an import of "+line, owner.exportVersion(), want)
	}
}

func TestAPlayersAsideIsInFormat3(t *testing.T) {
	t.Parallel()
	owner := overGRPC.onFile(t).open(mill())
	ines := owner.player("ines")
	ines.do(`narrate {"characterId": "ines", "text": "Hello?"}`)
	equal(t, "the version after speech", owner.exportVersion(), 1)
	ines.do(`narrate {"text": "You all find gold.", "aside": true}`)
	equal(t, "the version after an aside", owner.exportVersion(), 3)
}
