package engine_test

import (
	"bytes"
	"fmt"
	"regexp"
	"slices"
	"testing"

	"google.golang.org/protobuf/encoding/protowire"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/reflect/protoreflect"

	"github.com/boonbane/boonbane/engine"
	gamev1 "github.com/boonbane/boonbane/gen/boonbane/game/v1"
	"github.com/boonbane/boonbane/internal/verbs"
)

// label identifies a message within its list.
func label(message protoreflect.Message) string {
	switch item := message.Interface().(type) {
	case *gamev1.CharacterState:
		return item.GetCharacter().GetId()
	case interface{ GetId() string }:
		return item.GetId()
	case *gamev1.Condition, *gamev1.Resource, *gamev1.Boost, *gamev1.Benefit, *gamev1.SkillSet, *gamev1.Specialization:
		return item.(interface{ GetName() string }).GetName()
	case *gamev1.Cooldown:
		return item.Boost
	case *gamev1.Assist:
		return item.HelperId
	case *gamev1.Standing:
		return item.CharacterId
	default:
		return ""
	}
}

// messagesOf returns a message and all that are inside it, by their paths.
func messagesOf(root proto.Message) map[string]protoreflect.Message {
	found := map[string]protoreflect.Message{}
	var walk func(path string, message protoreflect.Message)
	walk = func(path string, message protoreflect.Message) {
		for found[path] != nil {
			path += "'"
		}
		found[path] = message
		for field, value := range message.Range {
			switch path := path + "." + field.JSONName(); {
			case field.Message() == nil || field.IsMap():
			case field.IsList():
				for i := range value.List().Len() {
					item := value.List().Get(i).Message()
					walk(fmt.Sprintf("%s[%s]", path, label(item)), item)
				}
			default:
				walk(path, value.Message())
			}
		}
	}
	walk("", root.ProtoReflect())
	return found
}

// withUnknownFields returns a copy in which every message has an unknown field, which holds origin
// and its label.
func withUnknownFields[M proto.Message](message M, origin string) M {
	message = proto.CloneOf(message)
	for _, inner := range messagesOf(message) {
		if _, isWrapper := inner.Interface().(*gamev1.PreparedList); isWrapper {
			continue // No release will give it another field.
		}
		inner.SetUnknown(protowire.AppendString(protowire.AppendTag(nil, 9999, protowire.BytesType), origin+label(inner)))
	}
	return message
}

// madeAfresh matches the paths at which a verb puts a new message in place of an old one.
var madeAfresh = map[string]*regexp.Regexp{
	"callForRoll":   regexp.MustCompile(`\.calledRoll`),
	"resolveAction": regexp.MustCompile(`\.reroll|\.soak`),
	"defend":        regexp.MustCompile(`\.reroll`),
	"rerollAction":  regexp.MustCompile(`\.conditions|\.soak`), // those that only the first roll had made
	"startScene":    regexp.MustCompile(`^\.scene`),
	"endScene":      regexp.MustCompile(`^\.scene`),
	"usePrepared":   regexp.MustCompile(`^\.scene`),
}

func TestUnknownFieldsSurviveEveryCommandAndComeInWithNone(t *testing.T) {
	playGames(t, func(m move) bool {
		if m.step == nil || m.seed%3 != 0 {
			return false
		}
		state, command := withUnknownFields(m.state, "stored"), withUnknownFields(m.command, "smuggled")
		pristine := state.CloneVT()
		step := must(engine.Apply(state, command, newDice(1)))
		wantEqual(t, "the old state", state, pristine)

		old := messagesOf(state)
		afresh := func(path string) bool {
			return slices.ContainsFunc(verbs.Each(command), func(each *gamev1.Command) bool {
				return madeAfresh[verbOf(each)] != nil && madeAfresh[verbOf(each)].MatchString(path)
			})
		}
		for path, message := range messagesOf(step.State) {
			if was := old[path]; was != nil && !bytes.Equal(message.GetUnknown(), was.GetUnknown()) && !afresh(path) {
				t.Fatalf("%s has %q, and had %q", path, message.GetUnknown(), was.GetUnknown())
			}
		}
		if all := must(proto.Marshal(&gamev1.Change{Events: step.Events})); bytes.Contains(append(all, must(step.State.MarshalVT())...), []byte("smuggled")) {
			t.Fatal("a field of the command got in")
		}
		wantEqual(t, "patched back", engine.Patch(step.State, step.After, step.Before), state)

		known := &gamev1.State{}
		if err := (proto.UnmarshalOptions{DiscardUnknown: true}).Unmarshal(must(step.State.MarshalVT()), known); err != nil {
			t.Fatal(err)
		}
		wantEqual(t, "the fields that are known", known, must(engine.Apply(m.state, m.command, newDice(1))).State)
		return true
	})
}

func TestAClientThatCannotSeeUnknownFieldsDoesNotEraseThem(t *testing.T) {
	playGames(t, func(m move) bool {
		if m.number%50 != 0 {
			return false
		}
		state, read := withUnknownFields(m.state, "stored"), engine.SessionOf(m.state)
		wantEqual(t, "the synced state", must(engine.Sync(state, withUnknownFields(read, "smuggled"), nil)), state)
		for _, edit := range resending(read) {
			wantEqual(t, "what changed", must(engine.Apply(state, edit, nil)).After, &gamev1.State{})
		}
		return true
	})
}

func TestUnknownFieldsFollowAnItemThatIsRenamedOrRerolled(t *testing.T) {
	state := withUnknownFields(played(`characters {id: "nell" grit: 1 conditions {name: "Cut" severity: 1} resources {name: "Rpoe"} resources {name: "Oil"}}`), "stored")
	for _, text := range []string{
		`update_character {character_id: "nell" character {resources {name: "Rope"} resources {name: "Tar"} resources {name: "oil"}}}`,
		`resolve_action {character_id: "nell" ability_die: DIE_D4 difficulty: DIE_D4 stakes {on_failure {condition: "Cut"}} dice {ability: 1 difficulty: 2}}`,
		`reroll_action {character_id: "nell" dice {ability: 1 difficulty: 3}}`,
	} {
		state = must(engine.Apply(state, command("%s", text), nil)).State
	}
	messages := messagesOf(state.Characters[0].Character)
	for path, want := range map[string]string{".resources[Rope]": "storedRpoe", ".resources[Tar]": "", ".resources[oil]": "storedOil", ".conditions[Cut]": "storedCut"} {
		if got := messages[path].GetUnknown(); !bytes.HasSuffix(got, []byte(want)) || want == "" && len(got) > 0 {
			t.Errorf("%s has %q, want %q", path, got, want)
		}
	}
}
