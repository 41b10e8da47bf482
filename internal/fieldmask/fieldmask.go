// Package fieldmask applies the update masks of every edit in the API, as AIP-134 describes:
// an empty mask stands for the fields that are set, and output-only fields are ignored.
package fieldmask

import (
	"slices"
	"strings"

	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/reflect/protoreflect"
	"google.golang.org/protobuf/types/known/fieldmaskpb"

	"github.com/boonbane/boonbane/internal/marks"
)

// Apply copies the fields that paths name from src to dst, which then shares their lists and
// messages. It skips and returns any paths that name no field.
func Apply(dst, src proto.Message, paths []string) (unknown []string) {
	if len(paths) == 0 {
		paths = populatedPaths(src.ProtoReflect())
	}
	for _, path := range paths {
		if !applyPath(dst.ProtoReflect(), src.ProtoReflect(), path) {
			unknown = append(unknown, path)
		}
	}
	return unknown
}

// applyPath reports whether the path names a field.
func applyPath(dst, src protoreflect.Message, path string) bool {
	name, rest, nested := strings.Cut(path, ".")
	field := dst.Descriptor().Fields().ByName(protoreflect.Name(name))
	switch {
	case field == nil:
		return false
	case marks.IsOutputOnly(field):
	case nested:
		return hasSubfields(field) && applyPath(dst.Mutable(field).Message(), src.Get(field).Message(), rest)
	case src.Has(field):
		dst.Set(field, src.Get(field))
	default:
		dst.Clear(field)
	}
	return true
}

func populatedPaths(message protoreflect.Message) (paths []string) {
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

// hasSubfields is false for a list, a map or a well-known type such as Timestamp, which are replaced whole.
func hasSubfields(field protoreflect.FieldDescriptor) bool {
	return field.Message() != nil && field.Cardinality() != protoreflect.Repeated && field.Message().FullName().Parent() != "google.protobuf"
}

// Touches reports whether an edit names a top-level field of src, or anything inside it.
func Touches(src proto.Message, paths []string, name protoreflect.Name) bool {
	if message := src.ProtoReflect(); len(paths) == 0 {
		return message.Has(message.Descriptor().Fields().ByName(name))
	}
	return slices.ContainsFunc(paths, func(path string) bool {
		top, _, _ := strings.Cut(path, ".")
		return top == string(name)
	})
}

// Normalize sorts a mask, which may be nil, and drops its redundant and output-only paths, so
// that masks with the same effect on a message are equal.
func Normalize(mask *fieldmaskpb.FieldMask, message proto.Message) {
	if mask == nil {
		return
	}
	fields := message.ProtoReflect().Descriptor().Fields()
	mask.Paths = slices.DeleteFunc(mask.Paths, func(path string) bool {
		field := fields.ByName(protoreflect.Name(path))
		return field != nil && marks.IsOutputOnly(field)
	})
	mask.Normalize()
}
