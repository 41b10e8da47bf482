package handlers

import (
	"encoding/binary"
	"errors"
	"hash/crc32"
	"slices"
	"testing"

	"google.golang.org/protobuf/encoding/protojson"

	"github.com/boonbane/boonbane/engine"
	apiv1 "github.com/boonbane/boonbane/gen/boonbane/api/v1"
	gamev1 "github.com/boonbane/boonbane/gen/boonbane/game/v1"
)

// midFight leaves something of every kind in the memory.
const midFight = `{"seed": 1, "session": {
	"characters": [
		{"id": "a", "grit": 5, "boosts": [{"name": "B", "benefits": [{"name": "N", "kind": "BENEFIT_KIND_NARRATIVE"}]}]},
		{"id": "b", "grit": 5}, {"id": "c", "grit": 5, "kind": "CHARACTER_KIND_COMPLEX"}],
	"scene": {"turnOrder": ["a", "b", "c"], "counters": [{"id": "k", "size": 2, "automatic": true}], "worldEvents": [{"counterId": "k"}]}},
	"commands": [
		{"advanceRound": {"to": "ADVANCE_TO_TURN"}},
		{"declareIntention": {"characterId": "b", "intention": "Wait"}},
		{"callForRoll": {"characterId": "b", "difficulty": "DIE_D6", "outOfTurn": true, "targetIds": ["c"]}},
		{"invokeBoost": {"characterId": "a", "boost": "B", "benefits": [{"benefit": "N", "cost": "COST_COOLDOWN"}]}},
		{"assistAction": {"characterId": "b", "actorId": "a", "abilityDie": "DIE_D6", "difficulty": "DIE_D6"}},
		{"resolveAction": {"characterId": "a", "abilityDie": "DIE_D12", "difficulty": "DIE_D6", "targetIds": ["c"],
			"stakes": {"onSuccess": {"condition": "Cut"}}, "dice": {"ability": [9], "difficulty": 1}}}]}`

const nextMoves = `{"commands": [
	{"rerollAction": {"characterId": "a"}},
	{"soakHarm": {"characterId": "c"}},
	{"resolveAction": {"characterId": "b", "abilityDie": "DIE_D6", "called": true}},
	{"advanceRound": {"to": "ADVANCE_TO_ROUND"}}]}`

func evaluateRequest(t testing.TB, text string) *apiv1.EvaluateRequest {
	request := &apiv1.EvaluateRequest{}
	if err := protojson.Unmarshal([]byte(text), request); err != nil {
		t.Fatal(err)
	}
	return request
}

// FuzzEvaluateMemory gives altered memory a true checksum, as a caller who edits
// it on purpose would. Its seeds alter each byte of a real one.
func FuzzEvaluateMemory(f *testing.F) {
	last, err := evaluate(f.Context(), evaluateRequest(f, midFight))
	if err != nil {
		f.Fatal(err)
	}
	content := last.GetMemory()[:len(last.GetMemory())-crc32.Size]
	f.Add(content)
	for i := range content {
		for _, flip := range []byte{0x01, 0x80} {
			altered := slices.Clone(content)
			altered[i] ^= flip
			f.Add(altered)
		}
	}
	commands := evaluateRequest(f, nextMoves).GetCommands()

	f.Fuzz(func(t *testing.T, content []byte) {
		memory := binary.BigEndian.AppendUint32(slices.Clip(content), crc32.Checksum(content, crc32.MakeTable(crc32.Castagnoli)))
		for _, command := range commands {
			answer, err := evaluate(t.Context(), &apiv1.EvaluateRequest{Session: last.GetSession(), Memory: memory, Commands: []*gamev1.Command{command}})
			if _, refused := errors.AsType[*engine.Refusal](err); refused {
				continue
			} else if err != nil {
				t.Fatalf("%v is not a refusal", err)
			}
			if _, err := protojson.Marshal(answer); err != nil {
				t.Fatalf("the answer cannot be sent: %v", err)
			}
			if _, err := evaluate(t.Context(), &apiv1.EvaluateRequest{Session: answer.GetSession(), Memory: answer.GetMemory()}); err != nil {
				t.Fatalf("the answer cannot be sent back: %v", err)
			}
		}
	})
}
