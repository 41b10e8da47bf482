package engine

import (
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/types/known/fieldmaskpb"

	"github.com/boonbane/boonbane/internal/fact"
	"github.com/boonbane/boonbane/internal/fieldmask"
	"github.com/boonbane/boonbane/internal/marks"
)

// overwrite is [fieldmask.Apply], with a refusal that lists every unknown path.
func overwrite(dst, src proto.Message, mask *fieldmaskpb.FieldMask) error {
	var f faults
	for _, path := range fieldmask.Apply(dst, src, mask.GetPaths()) {
		f.add(InvalidRequest, "updateMask", "%s is not a field that can be edited", fact.Quoted("path", path))
	}
	return f.err()
}

// editedFields lists, by JSON name, the editable fields in which two messages differ.
func editedFields(old, edited proto.Message) []string {
	a, b := old.ProtoReflect(), edited.ProtoReflect()
	fields := a.Descriptor().Fields()
	var names []string
	for i := range fields.Len() {
		if field := fields.Get(i); !a.Get(field).Equal(b.Get(field)) && !marks.IsOutputOnly(field) {
			names = append(names, field.JSONName())
		}
	}
	return names
}
