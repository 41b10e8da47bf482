// Package filler fills messages with random edge-case values, for tests of generated code.
package filler

import (
	"math"
	"math/rand/v2"

	"google.golang.org/protobuf/reflect/protoreflect"
	"google.golang.org/protobuf/types/known/timestamppb"
)

// A Filler sets fields at random. Offered records the fields that it has visited, and Set those
// that it has set.
type Filler struct {
	*rand.Rand
	Offered, Set map[protoreflect.FullName]bool
}

// New returns a Filler with a fixed seed.
func New() Filler {
	return Filler{rand.New(rand.NewPCG(1, 2)), map[protoreflect.FullName]bool{}, map[protoreflect.FullName]bool{}}
}

// Fill sets most of a message's fields.
func (f Filler) Fill(message protoreflect.Message) { f.fill(message, 0) }

func (f Filler) fill(message protoreflect.Message, depth int) {
	if stamp, ok := message.Interface().(*timestamppb.Timestamp); ok {
		stamp.Seconds, stamp.Nanos = f.Int64N(4e9), []int32{0, 5e8, 1e3, 7}[f.IntN(4)]
		return
	}
	fields := message.Descriptor().Fields()
	for _, i := range f.Perm(fields.Len()) {
		field := fields.Get(i)
		f.Offered[field.FullName()] = true
		// A oneof case that was set before is usually skipped, so that every case gets covered.
		oneof := field.ContainingOneof()
		if depth > 9 || f.IntN(4) == 0 || oneof != nil && (message.WhichOneof(oneof) != nil || f.Set[field.FullName()] && f.IntN(oneof.Fields().Len()) > 0) {
			continue
		}
		f.Set[field.FullName()] = true
		for range 1 + f.IntN(2) {
			switch {
			case field.IsMap():
				message.Mutable(field).Map().Set(f.value(field.MapKey(), protoreflect.Value{}, 0).MapKey(), f.value(field.MapValue(), protoreflect.Value{}, 0))
			case field.IsList():
				list := message.Mutable(field).List()
				list.Append(f.value(field, list.NewElement(), depth))
			case !message.Has(field):
				message.Set(field, f.value(field, message.NewField(field), depth))
			}
		}
	}
}

func (f Filler) value(field protoreflect.FieldDescriptor, blank protoreflect.Value, depth int) protoreflect.Value {
	pick := func(values ...any) protoreflect.Value { return protoreflect.ValueOf(values[f.IntN(len(values))]) }
	switch field.Kind() {
	case protoreflect.MessageKind:
		f.fill(blank.Message(), depth+1)
		return blank
	case protoreflect.StringKind:
		return pick("", "Wren", "a, b", ",", `"q" \ /`, "\x00\b\f\n\r\t\x1f\x7f", "<é>&\u2028😀\ufffd")
	case protoreflect.EnumKind:
		return pick(field.Enum().Values().Get(f.IntN(field.Enum().Values().Len())).Number(), protoreflect.EnumNumber(99))
	case protoreflect.BoolKind:
		return pick(true, false)
	case protoreflect.BytesKind:
		return pick([]byte{}, []byte{0xfb, 0xff})
	case protoreflect.DoubleKind:
		return pick(0.0, 1.0/3, 1e-9, 1e21, math.NaN())
	case protoreflect.Int64Kind:
		return pick(int64(0), int64(math.MinInt64))
	case protoreflect.Uint32Kind:
		return pick(uint32(0), uint32(math.MaxUint32))
	default:
		return pick(int32(0), int32(-7), int32(math.MaxInt32))
	}
}
