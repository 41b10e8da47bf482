package engine

import (
	"strings"

	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/reflect/protoreflect"
	"google.golang.org/protobuf/types/known/fieldmaskpb"

	"github.com/boonbane/boonbane/internal/fact"
	"github.com/boonbane/boonbane/internal/outputonly"
)

// overwrite sets the fields of dst that the mask names to those of src, which it
// then shares. An empty mask names those that src has. Output-only fields stay.
func overwrite(dst, src proto.Message, mask *fieldmaskpb.FieldMask) error {
	paths := mask.GetPaths()
	if len(paths) == 0 {
		paths = populatedPaths(src.ProtoReflect())
	}
	var f faults
	for _, path := range paths {
		if !overwritePath(dst.ProtoReflect(), src.ProtoReflect(), path) {
			f.add(InvalidRequest, "updateMask", "%s is not a field that can be edited", fact.Quoted("path", path))
		}
	}
	return f.err()
}

// overwritePath reports whether the path leads to a field.
func overwritePath(dst, src protoreflect.Message, path string) bool {
	name, rest, deeper := strings.Cut(path, ".")
	field := dst.Descriptor().Fields().ByName(protoreflect.Name(name))
	switch {
	case field == nil:
		return false
	case outputonly.Is(field):
	case deeper:
		return hasSubfields(field) && overwritePath(dst.Mutable(field).Message(), src.Get(field).Message(), rest)
	case src.Has(field):
		dst.Set(field, src.Get(field))
	default:
		dst.Clear(field)
	}
	return true
}

func populatedPaths(message protoreflect.Message) []string {
	var paths []string
	for field, value := range message.Range {
		if !hasSubfields(field) {
			paths = append(paths, string(field.Name()))
			continue
		}
		for _, rest := range populatedPaths(value.Message()) {
			paths = append(paths, string(field.Name())+"."+rest)
		}
	}
	return paths
}

func hasSubfields(field protoreflect.FieldDescriptor) bool {
	return field.Message() != nil && field.Cardinality() != protoreflect.Repeated
}

// editedFields lists, by JSON name, the editable fields in which two messages differ.
func editedFields(old, edited proto.Message) []string {
	a, b := old.ProtoReflect(), edited.ProtoReflect()
	fields := a.Descriptor().Fields()
	var names []string
	for i := range fields.Len() {
		if field := fields.Get(i); !a.Get(field).Equal(b.Get(field)) && !outputonly.Is(field) {
			names = append(names, field.JSONName())
		}
	}
	return names
}
