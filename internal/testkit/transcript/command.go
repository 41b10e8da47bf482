package transcript

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"
	"google.golang.org/protobuf/reflect/protoreflect"

	gamev1 "github.com/boonbane/boonbane/gen/boonbane/game/v1"
)

var verbs = (*gamev1.Command)(nil).ProtoReflect().Descriptor().Fields()

// updated names the field that holds each update's new values.
var updated = map[string]string{"updateCharacter": "character", "updateScene": "scene", "updateSession": "session", "updatePrepared": "prepared"}

func parseCommand(line string) (*gamev1.Command, error) {
	verb, rest := cutWord(line)
	if verb == "seat" {
		return parseSession(rest)
	}
	characterID := ""
	if verbs.ByJSONName(verb) == nil {
		characterID = verb
		verb, rest = cutWord(rest)
	}
	body, err := parseFields(rest)
	if err != nil {
		return nil, err
	}
	if holder, ok := updated[verb]; ok {
		values := verbs.ByJSONName(verb).Message().Fields().ByJSONName(holder).Message()
		body = fields{holder: body, "updateMask": fields{"paths": maskOf(values, body)}}
	}
	if strings.HasSuffix(verb, "Prepared") && characterID != "" {
		body["preparedId"] = characterID
	} else if characterID != "" {
		body["characterId"] = characterID
	}
	command := &gamev1.Command{}
	return command, fill(command.ProtoReflect(), fields{verb: body})
}

func parseSession(line string) (*gamev1.Command, error) {
	ids, rest, _ := strings.Cut(line, "|")
	session, err := parseFields(rest)
	if err != nil {
		return nil, err
	}
	text, err := files.ReadFile("cast.yaml")
	if err != nil {
		return nil, err
	}
	var cast map[string]fields
	if err := yaml.Unmarshal(text, &cast); err != nil {
		return nil, err
	}
	characters, _ := session["characters"].([]any)
	for id := range strings.FieldsSeq(ids) {
		if cast[id] == nil {
			return nil, fmt.Errorf("the cast has no %q", id)
		}
		cast[id]["id"] = id
		characters = append(characters, cast[id])
	}
	session["characters"] = characters
	command := &gamev1.Command{}
	return command, fill(command.ProtoReflect(), fields{"createSession": session})
}

// maskOf returns the paths of the leaf fields in values, as the server derives an update mask from
// a PATCH's body.
func maskOf(message protoreflect.MessageDescriptor, values fields) []any {
	paths := []any{}
	for _, name := range slices.Sorted(maps.Keys(values)) {
		field := message.Fields().ByJSONName(name)
		if field == nil {
			continue // fill reports it
		}
		inner, nested := values[name].(fields)
		if !nested || field.Name() != "house_rules" {
			paths = append(paths, string(field.Name()))
			continue
		}
		for _, path := range maskOf(field.Message(), inner) {
			paths = append(paths, fmt.Sprint(field.Name(), ".", path))
		}
	}
	return paths
}
