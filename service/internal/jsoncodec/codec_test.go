package jsoncodec

import (
	"bytes"
	"encoding/json"
	"errors"
	"slices"
	"strings"
	"testing"
	"unicode/utf8"

	"google.golang.org/protobuf/encoding/protojson"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/reflect/protopath"
	"google.golang.org/protobuf/reflect/protorange"
	"google.golang.org/protobuf/reflect/protoreflect"
	"google.golang.org/protobuf/reflect/protoregistry"

	"github.com/boonbane/boonbane/engine"
	"github.com/boonbane/boonbane/examples"
	apiv1 "github.com/boonbane/boonbane/gen/boonbane/api/v1"
	gamev1 "github.com/boonbane/boonbane/gen/boonbane/game/v1"
)

// Every case is an EvaluateRequest, which can hold any session and any command.

func command(text string) string { return `{"commands": [` + text + `]}` }

func nested(depth int) string {
	return `{"session": {"revision": ` + strings.Repeat("[", depth-2) + strings.Repeat("]", depth-2) + `}}`
}

// spellings maps what people send to what it means.
var spellings = map[string]string{
	"":                    `{}`,
	"\uFEFF null\r\n":     `{}`,
	"\uFEFF{\"seed\": 7}": `{"seed": "7"}`,
	`{"seed": null}`:      `{}`,
	nested(maxDepth):      `{"session": {}}`,
	`{"session": {"metadata": {"a": null, "b_c": "[[\"\ud83c\udfb2"}}}`: `{"session": {"metadata": {"b_c": "[[\"🎲"}}}`,
	`{"session": {"scene": {"phase": "PHASE_LATER", "round": 2}}}`:      `{"session": {"scene": {"round": 2}}}`,
	`{"session": {"characters": [null, {"kind": " Complex ", "max_stress": "1e1", "difficulty": "8"}]}, "memory": "AQ"}`: `{"session":
		{"characters": [{"kind": "CHARACTER_KIND_COMPLEX", "maxStress": 10, "difficulty": "DIE_D8"}]}, "memory": "AQ=="}`,
	command(`{"resolve_action": {"abilityDie": "die_d12", "stakes": {"onFailure": {}}}, "concede": null}`): command(
		`{"resolveAction": {"abilityDie": "DIE_D12", "stakes": {"onFailure": {}}}}`),
	command(`{"updateCharacter": {"update_mask": "max_stress,skillSets"}}`): command(
		`{"updateCharacter": {"updateMask": "maxStress,skillSets"}}`),
}

func TestDecodeReadsWhatPeopleSend(t *testing.T) {
	for given, meaning := range spellings {
		var got, want apiv1.EvaluateRequest
		if err := errors.Join(Decode([]byte(given), &got), protojson.Unmarshal([]byte(meaning), &want)); err != nil {
			t.Errorf("%s: %v", given, err)
		} else if !proto.Equal(&got, &want) {
			t.Errorf("%s: got %v, want %v", given, &got, &want)
		}
	}
}

// faults maps a bad body to words that its refusal must have.
var faults = map[string]string{
	`{"sead": null}`:                  "sead: unknown field; the fields here are session, memory, commands, seed",
	`{"Seed": 1}`:                     "Seed: unknown field",
	`{"seed": null, "seed": 1}`:       "seed: is given twice",
	`{"seed": 1.5}`:                   "seed: must be a whole number",
	`{"memory": "?"}`:                 "memory: must be a string of base64",
	`{"commands": {}}`:                "commands: must be a list, not an object",
	`[]`:                              "body: must be a JSON object, not a list",
	`{"session": "ford"}`:             `session: must be a JSON object, not "ford"`,
	`{"session": {"name": 7}}`:        "session.name: must be a string, not 7",
	`{"session": {"name": "\ud800"}}`: "session.name: has half of a",
	`{"session": {"metadata": {"\ud800": ""}}}`:                   "session.metadata: has a key with half of a",
	`{"session": {"metadata": {"a": "", "a": ""}}}`:               "session.metadata.a: is given twice",
	`{"session": {"characters": [{}, {"grit": 2147483648}]}}`:     "session.characters[1].grit: is past the limit",
	`{"session": {"characters": [{"hidden": "yes"}]}}`:            "session.characters[0].hidden: must be true or false",
	`{"session": {"characters": [{"skill_sets": [{"die": 7}]}]}}`: "session.characters[0].skillSets[0].die: unknown value 7; use one of DIE_D4,",
	`{"session": {"houseRules": {"shiftRule": ""}}}`:              `session.houseRules.shiftRule: unknown value ""`,
	command(`{"concede": {}, "bringBack": {}}`):                   "commands[0].bringBack: cannot be given with concede",
	command(`{"updateScene": {"updateMask": ["name"]}}`):          "commands[0].updateScene.updateMask: must be a FieldMask",
	`{"` + strings.Repeat("é", 5000) + `": 1}`:                    "é…: unknown field",
	`{} {}`:                                 "(line 1, column 4)",
	"{\n  \"é\": 1,\n}":                     "(line 3, column 1)",
	`{"seed": 1`:                            "unexpected end",
	"{\"session\": {\"name\": \"Zo\xeb\"}}": "not UTF-8 (line 1, column 25)",
	"\xff\xfe{\x00}\x00":                    "not UTF-8",
	"{\x00}\x00":                            "not UTF-8",
	nested(maxDepth + 1):                    "limit of 32",
}

func TestDecodeSaysWhatIsWrongAndWhere(t *testing.T) {
	for given, words := range faults {
		reason := engine.InvalidRequest
		if strings.Contains(words, "limit") {
			reason = engine.LimitExceeded
		}
		err := Decode([]byte(given), &apiv1.EvaluateRequest{})
		if refusal, ok := errors.AsType[*engine.Refusal](err); !ok || refusal.Reason != reason || !strings.Contains(refusal.Message, words) {
			t.Errorf("%.80s: got %v, want %s with %q", given, err, reason, words)
		}
	}
}

func TestAFaultyTimeIsShownTheForm(t *testing.T) {
	for given, words := range map[string]string{
		`"2030-01-01T20:00"`:        "has no time zone",
		`"2030-01-01 20:00:00.000"`: "has no time zone",
		`"2030-01-01"`:              "has no time zone",
		`"2030-01-01T20:00Z"`:       "must be a Timestamp with seconds",
		`1893528000`:                "must be a Timestamp with seconds",
	} {
		err := Decode([]byte(`{"expireTime": `+given+`}`), &apiv1.Seat{})
		if err == nil || !strings.Contains(err.Error(), words) || !strings.Contains(err.Error(), `"2030-01-01T20:00:00Z"`) {
			t.Errorf("%s: got %v, want %q and an example", given, err, words)
		}
	}
}

func TestDecodeNamesEachFaultyField(t *testing.T) {
	err := Decode([]byte(`{"foo": {"a": []}, "session": {"characters": [{"kind": "x"}, {}, {"grit": "y", "bar": 1}]}, "seed": []}`), &apiv1.EvaluateRequest{})
	refusal, _ := errors.AsType[*engine.Refusal](err)
	var got []string
	for _, violation := range refusal.Violations {
		got = append(got, violation.Field)
	}
	want := []string{"foo", "session.characters[0].kind", "session.characters[2].grit", "session.characters[2].bar", "seed"}
	if !slices.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}

func TestPathsAreTheFieldsThatABodyHas(t *testing.T) {
	for body, want := range map[string][]string{
		"":                                 nil,
		`{"houseRules": {}, "name": null}`: nil,
		"\uFEFF" + `{"house_rules": {"maxGrit": 0, "ties_fail": false, "maxStress": null}}`: {"house_rules.max_grit", "house_rules.ties_fail"},
		`{"name": "", "scene": {"name": "x"}, "characters": [], "metadata": {"a": "b"}}`:    {"name", "scene", "characters", "metadata"},
	} {
		if got := Paths([]byte(body), (&gamev1.Session{}).ProtoReflect().Descriptor()); !slices.Equal(got, want) {
			t.Errorf("%s: got %v, want %v", body, got, want)
		}
	}
}

func TestTheReaderKnowsEveryKindOfFieldInTheAPI(t *testing.T) {
	protoregistry.GlobalTypes.RangeMessages(func(message protoreflect.MessageType) bool {
		name := string(message.Descriptor().FullName())
		if !strings.HasPrefix(name, "boonbane.api.") && !strings.HasPrefix(name, "boonbane.game.") {
			return true
		}
		for i, fields := 0, message.Descriptor().Fields(); i < fields.Len(); i++ {
			field := fields.Get(i)
			_, known := scalarKinds[field.Kind()]
			switch {
			case field.IsMap():
				known = field.MapKey().Kind() == protoreflect.StringKind && field.MapValue().Kind() == protoreflect.StringKind
			case field.Enum() != nil:
				known = strings.HasSuffix(string(field.Enum().Values().Get(0).Name()), "_UNSPECIFIED")
			case field.Message() != nil:
				known = true
			}
			if !known {
				t.Errorf("%s is of a kind that cannot be read", field.FullName())
			}
		}
		return true
	})
}

func FuzzDecode(f *testing.F) {
	f.Add([]byte(`{"session": ` + examples.TallowWeir + `}`))
	for _, cases := range []map[string]string{spellings, faults} {
		for given := range cases {
			f.Add([]byte(given))
		}
	}
	f.Fuzz(func(t *testing.T, body []byte) {
		var got, again, strict apiv1.EvaluateRequest
		if err := Decode(body, &got); err != nil {
			if refusal, ok := errors.AsType[*engine.Refusal](err); !ok || !utf8.ValidString(refusal.Message) || len(refusal.Message) > 1000 {
				t.Fatalf("a bad refusal: %#v", err)
			}
			return
		}
		body = bytes.TrimPrefix(body, []byte(byteOrderMark))
		if !isBlank(body) && !json.Valid(body) {
			t.Fatalf("malformed JSON was taken as %v", &got)
		}
		if protojson.Unmarshal(body, &strict) == nil && enumsDefined(&strict) && !proto.Equal(&got, &strict) {
			t.Fatalf("it was read as %v, but protojson reads %v", &got, &strict)
		}
		if !enumsDefined(&got) {
			t.Fatalf("an unknown enum value was taken: %v", &got)
		}
		text, err := Append(nil, &got)
		if err != nil || !json.Valid(text) || Decode(text, &again) != nil || !proto.Equal(&got, &again) {
			t.Fatalf("%v was written as %s (%v), and read back as %v", &got, text, err, &again)
		}
	})
}

// enumsDefined reports whether every enum holds a declared value. protojson accepts any number.
func enumsDefined(message proto.Message) bool {
	return protorange.Range(message.ProtoReflect(), func(at protopath.Values) error {
		number, isEnum := at.Index(-1).Value.Interface().(protoreflect.EnumNumber)
		if !isEnum {
			return nil
		}
		field := at.Index(-1).Step.FieldDescriptor()
		if field == nil { // an item of a list
			field = at.Index(-2).Step.FieldDescriptor()
		}
		if field.Enum().Values().ByNumber(number) == nil {
			return errors.New("undefined")
		}
		return nil
	}) == nil
}
