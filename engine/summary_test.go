package engine_test

import (
	"regexp"
	"strings"
	"testing"

	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/reflect/protoreflect"

	"github.com/boonbane/boonbane/engine"
	gamev1 "github.com/boonbane/boonbane/gen/boonbane/game/v1"
)

func kindOf(event *gamev1.Event) string {
	message := event.ProtoReflect()
	return message.WhichOneof(message.Descriptor().Oneofs().ByName("detail")).JSONName()
}

func oneofNames(message proto.Message, oneof protoreflect.Name) []string {
	fields := message.ProtoReflect().Descriptor().Oneofs().ByName(oneof).Fields()
	names := make([]string, fields.Len())
	for i := range names {
		names[i] = fields.Get(i).JSONName()
	}
	return names
}

// missingWord matches the stray spaces and punctuation that a missing word leaves.
var missingWord = regexp.MustCompile(`^\s|\s\s|\s[,.:;)]|[(:,;][,.:;)]|\( |\n|\b(with|against|by|from|of|for|and)[.:,]|\b0 (grit|stress)|[^.]$`)

func TestEveryKindOfEventHasItsOwnSummary(t *testing.T) {
	seen := map[string]bool{engine.Summarize(nil): true}
	for _, kind := range oneofNames(&gamev1.Event{}, "detail") {
		event := &gamev1.Event{Subject: &gamev1.Ref{Id: "nell"}}
		event.ProtoReflect().Mutable(event.ProtoReflect().Descriptor().Fields().ByJSONName(kind))
		summary := engine.Summarize(event)
		if seen[summary] || kind != "narrated" && missingWord.MatchString(summary) {
			t.Errorf("%s: %q", kind, summary)
		}
		seen[summary] = true
	}
}

// clearEach calls visit with each field in turn cleared, at any depth.
func clearEach(message protoreflect.Message, visit func()) {
	fields := message.Descriptor().Fields()
	for i := range fields.Len() {
		field := fields.Get(i)
		if !message.Has(field) {
			continue
		}
		if field.Message() != nil && !field.IsList() {
			clearEach(message.Mutable(field).Message(), visit)
		}
		whole := proto.Clone(message.Interface()).ProtoReflect()
		message.Clear(field)
		visit()
		message.Set(field, whole.Get(field))
	}
}

func TestASummaryReadsWellWithAnyFieldMissing(t *testing.T) {
	playGames(t, func(m move) bool {
		if m.step == nil || m.seed%4 != 0 {
			return false
		}
		for _, event := range m.step.Events {
			if event.GetNarrated() != nil {
				continue // all of it is its text
			}
			event = event.CloneVT()
			clearEach(event.ProtoReflect(), func() {
				if summary := engine.Summarize(event); missingWord.MatchString(summary) {
					t.Fatalf("%q, from %v", summary, event)
				}
				if engine.ResultOf(m.command, []*gamev1.Event{event}).GetVerb() == nil {
					t.Fatalf("no result, from %v", event)
				}
			})
		}
		return true
	})
}

func TestUsersTextStaysOnOneLine(t *testing.T) {
	event := parsed(&gamev1.Event{}, "%s", `subject {id: "nell" name: " Nell\r\n the\u2028Bold"}
		intention_declared {intention: "Dive!\n\x1b[2JNow?\t"}`)
	if got, want := engine.Summarize(event), "Nell the Bold intends: Dive! [2JNow?"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestAResultIsNamedAsItsCommand(t *testing.T) {
	for _, verb := range oneofNames(&gamev1.Result{}, "verb") {
		command := &gamev1.Command{}
		command.ProtoReflect().Mutable(command.ProtoReflect().Descriptor().Fields().ByJSONName(verb))
		result := engine.ResultOf(command, nil).ProtoReflect()
		if got := result.WhichOneof(result.Descriptor().Oneofs().Get(0)).JSONName(); got != verb {
			t.Errorf("%s has the result of %s", verb, got)
		}
	}
}

func TestARerollTellsOfWhatIsVisibleNow(t *testing.T) {
	state := played(`characters {id: "nell" grit: 1} scene {obstacles {id: "mine" name: "Mine"}}`,
		`resolve_action {character_id: "nell" ability_die: DIE_D6 difficulty: DIE_D6 target_ids: "mine"}`,
		`update_scene {scene {obstacles {id: "mine" name: "Sky mine" hidden: true}}}`)
	event := must(engine.Apply(state, command(`reroll_action {character_id: "nell"}`), newDice(1))).Events[0]
	if !event.GetActionResolved().Terms.Targets[0].Hidden || !strings.Contains(event.Summary, "rerolls against Sky mine") {
		t.Errorf("got %v", event)
	}
}
