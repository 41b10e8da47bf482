// Package evening plays the sample adventure over REST, to make a log of a realistic size and
// shape.
package evening

import (
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"strings"

	"github.com/boonbane/boonbane/examples"
)

// Commands is the number of commands in a typical game: one every ten seconds, for four hours.
const Commands = 1440

// A Post sends a body to a path, and returns the answer if the call succeeded.
type Post func(path string, body []byte) ([]byte, error)

type object = map[string]any

// Create makes a session of the adventure, in which nobody can be taken out.
func Create(post Post, id string) error {
	var session object
	if err := json.Unmarshal([]byte(examples.TallowWeir), &session); err != nil {
		return err
	}
	session["id"] = id
	for _, character := range session["characters"].([]any) {
		if sheet := character.(object); sheet["kind"] != "CHARACTER_KIND_COMMON" {
			sheet["maxStress"] = 10_000
		}
	}
	body, err := json.Marshal(session)
	if err == nil {
		_, err = post("/v1/sessions", body)
	}
	return err
}

// Play sends an even number of commands. It alternates between advancing the turn and a roll by the
// active character, with a random intention. Each command has a UUID as its request id.
func Play(post Post, id string, commands int) error {
	send := func(verb string, body []byte) ([]byte, error) {
		uuid := fmt.Sprintf("%08x-%04x-%04x-%04x-%012x", rand.Uint32(), rand.N(1<<16), rand.N(1<<16), rand.N(1<<16), rand.N[int64](1<<48))
		return post("/v1/sessions/"+id+":"+verb+"?requestId="+uuid, body)
	}
	for range commands / 2 {
		answer, err := send("advanceRound", []byte(`{"to": "turn"}`))
		if err != nil {
			return err
		}
		var advanced struct {
			Change struct {
				Scene struct{ ActiveCharacterID string }
			}
		}
		if err := json.Unmarshal(answer, &advanced); err != nil {
			return err
		}
		if _, err := send("resolveAction", fmt.Appendf(nil, `{"characterId": %q, "abilityDie": "d8", "difficulty": "d6", "intention": %q}`,
			advanced.Change.Scene.ActiveCharacterID, intention())); err != nil {
			return err
		}
	}
	return nil
}

var words = strings.FieldsFunc(examples.TallowWeir, func(r rune) bool { return r < 'a' || r > 'z' })

func intention() string {
	chosen := make([]string, 6)
	for i := range chosen {
		chosen[i] = words[rand.N(len(words))]
	}
	return strings.Join(chosen, " ")
}
