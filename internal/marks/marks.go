// Package marks reads the custom field options of boonbane/game/v1/marks.proto, which say who may
// see and who may set each field, and the standard OUTPUT_ONLY option.
package marks

import (
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/reflect/protoreflect"
	"google.golang.org/protobuf/reflect/protoregistry"

	gamev1 "github.com/boonbane/boonbane/gen/boonbane/game/v1"
)

// Marks holds one field's options. With the zero value, players can neither see nor set the field.
type Marks struct {
	Shown        gamev1.Shown
	PlayerUse    gamev1.PlayerUse
	DirectorOnly *gamev1.DirectorOnly
	Traits       *gamev1.VerbTraits
}

// Of returns the marks of a field of the game's messages.
func Of(field protoreflect.FieldDescriptor) Marks { return cache[field] }

// cache holds the marks of every field of the game's messages, since reading options is slow.
var cache = func() map[protoreflect.FieldDescriptor]Marks {
	index := map[protoreflect.FieldDescriptor]Marks{}
	game := gamev1.File_boonbane_game_v1_marks_proto.Package()
	protoregistry.GlobalFiles.RangeFilesByPackage(game, func(file protoreflect.FileDescriptor) bool {
		for i := range file.Messages().Len() {
			fields := file.Messages().Get(i).Fields()
			for j := range fields.Len() {
				index[fields.Get(j)] = Read(fields.Get(j))
			}
		}
		return true
	})
	return index
}()

// Read is like Of, without the cache. A protoc plugin needs it, since its descriptors are not those
// linked into the program.
func Read(field protoreflect.FieldDescriptor) Marks {
	options := field.Options()
	return Marks{
		Shown:        proto.GetExtension(options, gamev1.E_Shown).(gamev1.Shown),
		PlayerUse:    proto.GetExtension(options, gamev1.E_PlayerUse).(gamev1.PlayerUse),
		DirectorOnly: proto.GetExtension(options, gamev1.E_DirectorOnly).(*gamev1.DirectorOnly),
		Traits:       proto.GetExtension(options, gamev1.E_Traits).(*gamev1.VerbTraits),
	}
}
