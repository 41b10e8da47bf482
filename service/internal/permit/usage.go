package permit

import (
	"google.golang.org/protobuf/reflect/protoreflect"

	gamev1 "github.com/boonbane/boonbane/gen/boonbane/game/v1"
	"github.com/boonbane/boonbane/internal/fact"
	"github.com/boonbane/boonbane/internal/marks"
	"github.com/boonbane/boonbane/internal/verbs"
	"github.com/boonbane/boonbane/locale"
	"github.com/boonbane/boonbane/service/internal/access"
)

// A usage sorts the fields that a command sets by their (player_use) option.
type usage struct {
	actors []string
	// named are the other ids, which a player must be able to see.
	named []namedID
	// reserved are the verb and the fields in use that are not marked as a player's.
	reserved []protoreflect.FieldDescriptor
}

type namedID struct {
	id    string
	field protoreflect.FieldDescriptor
}

func usageOf(command *gamev1.Command) usage {
	var u usage
	if verb, body := verbs.Of(command); body != nil {
		u.add(verb.Field, protoreflect.ValueOfMessage(body.ProtoReflect()))
	}
	return u
}

// add notes one value of a field.
func (u *usage) add(field protoreflect.FieldDescriptor, value protoreflect.Value) {
	switch marked := marks.Of(field); marked.PlayerUse {
	case gamev1.PlayerUse_PLAYER_USE_FREE:
	case gamev1.PlayerUse_PLAYER_USE_WHOLE:
		return
	case gamev1.PlayerUse_PLAYER_USE_ACTOR:
		u.actors = append(u.actors, value.String())
	case gamev1.PlayerUse_PLAYER_USE_SEEN_CHARACTER, gamev1.PlayerUse_PLAYER_USE_SEEN_TARGET:
		u.named = append(u.named, namedID{value.String(), field})
	default:
		if u.reserved = append(u.reserved, field); marked.DirectorOnly.GetUnless() == "" {
			return
		}
	}
	if field.Message() != nil && !field.IsMap() {
		u.addFields(value.Message())
	}
}

func (u *usage) addFields(message protoreflect.Message) {
	if _, isSheet := message.Interface().(*gamev1.Character); isSheet {
		return // Only a sheet's changed fields count, and finding them needs the state. See changedFields.
	}
	for i, fields := 0, message.Descriptor().Fields(); i < fields.Len(); i++ {
		switch field := fields.Get(i); {
		case !message.Has(field):
		case field.IsList():
			for j, list := 0, message.Get(field).List(); j < list.Len(); j++ {
				u.add(field, list.Get(j))
			}
		default:
			u.add(field, message.Get(field))
		}
	}
}

// A grant reports whether a house rule, by the name of its field, is on.
type grant func(houseRule string) bool

func grantedBy(rules *gamev1.HouseRules) grant {
	message := rules.ProtoReflect()
	return func(name string) bool { return message.Get(message.Descriptor().Fields().ByTextName(name)).Bool() }
}

func grantedAnywhere(string) bool { return true }

// mayUse refuses the first of the fields that is the director's alone.
func mayUse(granted grant, fields ...protoreflect.FieldDescriptor) error {
	for _, field := range fields {
		marked := marks.Of(field)
		what, unless := fact.Term("reserved", field.JSONName(), locale.New("reserved."+locale.ID(field.JSONName()))), marked.DirectorOnly.GetUnless()
		switch {
		case marked.PlayerUse != gamev1.PlayerUse_PLAYER_USE_UNSPECIFIED:
		case marked.DirectorOnly == nil:
			return access.Denied("denied.directorOnly")
		case unless == "":
			return access.Denied("denied.reserved", what)
		case !granted(unless):
			return access.Denied("denied.reservedHere", what)
		}
	}
	return nil
}
