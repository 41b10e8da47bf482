package marks

import (
	"testing"

	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/reflect/protoreflect"

	gamev1 "github.com/boonbane/boonbane/gen/boonbane/game/v1"
)

// walk visits each field once, and recurses into those for which visit returns true.
func walk(visit func(protoreflect.FieldDescriptor) bool, roots ...proto.Message) {
	seen := map[protoreflect.MessageDescriptor]bool{nil: true}
	var into func(protoreflect.MessageDescriptor)
	into = func(message protoreflect.MessageDescriptor) {
		if seen[message] {
			return
		}
		seen[message] = true
		for i := range message.Fields().Len() {
			if field := message.Fields().Get(i); visit(field) && !field.IsMap() {
				into(field.Message())
			}
		}
	}
	for _, root := range roots {
		into(root.ProtoReflect().Descriptor())
	}
}

func TestEveryFieldOfTheStateAndOfEventsSaysWhoSeesIt(t *testing.T) {
	walk(func(field protoreflect.FieldDescriptor) bool {
		if Of(field).Shown == gamev1.Shown_SHOWN_UNSPECIFIED {
			t.Errorf("%s is hidden from players until it is marked (shown)", field.FullName())
		}
		return true
	}, &gamev1.Settings{}, &gamev1.Scene{}, &gamev1.Character{}, &gamev1.Event{})
}

func TestEveryVerbAndEachFieldOfAPlayersSaysWhoMayUseIt(t *testing.T) {
	houseRules := (&gamev1.HouseRules{}).ProtoReflect().Descriptor().Fields()
	walk(func(field protoreflect.FieldDescriptor) bool {
		marks := Of(field)
		players, unless := marks.PlayerUse != gamev1.PlayerUse_PLAYER_USE_UNSPECIFIED, marks.DirectorOnly.GetUnless()
		if players == (marks.DirectorOnly.GetTo() != "") {
			t.Errorf("%s needs either (player_use) or (director_only).to, and is denied to players without", field.FullName())
		}
		if rule := houseRules.ByTextName(unless); unless != "" && (rule == nil || rule.Kind() != protoreflect.BoolKind) {
			t.Errorf("%s: %q is not a house rule that is on or off", field.FullName(), unless)
		}
		return players && marks.PlayerUse != gamev1.PlayerUse_PLAYER_USE_WHOLE || unless != ""
	}, &gamev1.Command{})
}
