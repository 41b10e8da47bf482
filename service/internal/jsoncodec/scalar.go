package jsoncodec

import (
	"bytes"
	"encoding/json"
	"math"
	"regexp"
	"strconv"
	"strings"
	"unicode/utf8"

	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/reflect/protoreflect"
	"google.golang.org/protobuf/types/known/fieldmaskpb"
	"google.golang.org/protobuf/types/known/timestamppb"
	"google.golang.org/protobuf/types/known/wrapperspb"

	"github.com/boonbane/boonbane/engine"
	"github.com/boonbane/boonbane/internal/fact"
	"github.com/boonbane/boonbane/service/internal/fault"
)

const loneSurrogate = `half of a \u surrogate pair, which is not valid UTF-8`

// scalarKinds maps each kind to its wrapper message. Scalars are parsed through
// those, so that they follow protojson's rules exactly.
var scalarKinds = map[protoreflect.Kind]struct {
	wrapper proto.Message
	wanted  string
}{
	protoreflect.BoolKind:   {(*wrapperspb.BoolValue)(nil), "true or false"},
	protoreflect.Int32Kind:  {(*wrapperspb.Int32Value)(nil), "a whole number"},
	protoreflect.Uint32Kind: {(*wrapperspb.UInt32Value)(nil), "a whole number from 0 to 4294967295"},
	protoreflect.Int64Kind:  {(*wrapperspb.Int64Value)(nil), "a whole number that fits in 64 bits"},
	protoreflect.DoubleKind: {(*wrapperspb.DoubleValue)(nil), "a number"},
	protoreflect.StringKind: {(*wrapperspb.StringValue)(nil), "a string"},
	protoreflect.BytesKind:  {(*wrapperspb.BytesValue)(nil), "a string of base64"},
}

// ParseText reads a scalar or Timestamp field's value from text that has no JSON quoting,
// such as a query parameter's. Its error is an *engine.Refusal.
func ParseText(name string, field protoreflect.FieldDescriptor, text string) (protoreflect.Value, error) {
	path := fieldPath{}.field(name)
	switch {
	case !utf8.ValidString(text):
		return protoreflect.Value{}, invalid(path, "is not UTF-8")
	case field.Kind() == protoreflect.StringKind:
		return protoreflect.ValueOfString(text), nil
	case field.Message() != nil:
		return parseTime(path, text)
	case field.Kind() == protoreflect.BoolKind:
		if flag, err := strconv.ParseBool(strings.ToLower(text)); err == nil {
			return protoreflect.ValueOfBool(flag), nil
		}
	}
	quoted, _ := json.Marshal(text) // cannot fail on a string
	return scalar(path, field, quoted)
}

// unescapedPlus matches the end of a time whose "+" was not escaped in a URL, and so arrived as a space.
var unescapedPlus = regexp.MustCompile(`(T[\d:.]+) (\d\d:\d\d)$`)

func parseTime(path fieldPath, text string) (protoreflect.Value, error) {
	quoted, _ := json.Marshal(unescapedPlus.ReplaceAllString(strings.TrimSpace(text), "$1+$2")) // cannot fail on a string
	at := &timestamppb.Timestamp{}
	return protoreflect.ValueOfMessage(at.ProtoReflect()), wellKnown(path, quoted, at)
}

func scalar(path fieldPath, field protoreflect.FieldDescriptor, raw []byte) (protoreflect.Value, error) {
	if field.Enum() != nil {
		return enum(path, field.Enum(), raw)
	}
	value, ok := parseAs(field.Kind(), raw)
	switch {
	case ok:
		return value, nil
	case field.Kind() == protoreflect.StringKind && raw[0] == '"':
		return value, invalid(path, "has "+loneSurrogate)
	case field.Kind() == protoreflect.Int32Kind && overflowsInt32(raw):
		return value, fault.RefuseField(engine.LimitExceeded, path.String(), "is past the limit for a number")
	default:
		return value, invalid(path, "must be %s, not %s", fact.Worded("wanted", field.Kind().String(), scalarKinds[field.Kind()].wanted), describe(raw))
	}
}

func overflowsInt32(raw []byte) bool {
	number, ok := parseAs(protoreflect.DoubleKind, raw)
	return ok && math.Abs(number.Float()) > math.MaxInt32
}

func parseAs(kind protoreflect.Kind, raw []byte) (protoreflect.Value, bool) {
	// Nearly every value has one of these plain forms, for which protojson is slow.
	switch {
	case kind == protoreflect.StringKind && raw[0] == '"' && bytes.IndexByte(raw, '\\') < 0:
		return protoreflect.ValueOfString(string(raw[1 : len(raw)-1])), true
	case kind == protoreflect.BoolKind && (raw[0] == 't' || raw[0] == 'f'):
		return protoreflect.ValueOfBool(raw[0] == 't'), true
	case kind == protoreflect.Int32Kind:
		if number, err := strconv.ParseInt(string(raw), 10, 32); err == nil {
			return protoreflect.ValueOfInt32(int32(number)), true
		}
	}
	wrapper := scalarKinds[kind].wrapper.ProtoReflect().New()
	err := canonical.Unmarshal(raw, wrapper.Interface())
	return wrapper.Get(wrapper.Descriptor().Fields().Get(0)), err == nil
}

func unquote(raw []byte) (string, bool) {
	value, ok := parseAs(protoreflect.StringKind, raw)
	return value.String(), ok
}

// enum accepts a value's number, or its name in any letter case, with or without
// the prefix that all of the names share.
func enum(path fieldPath, enum protoreflect.EnumDescriptor, raw []byte) (protoreflect.Value, error) {
	values := enum.Values()
	if name, ok := unquote(raw); ok {
		value := values.ByName(protoreflect.Name(name))
		if value == nil {
			prefix := strings.TrimSuffix(string(values.Get(0).Name()), "UNSPECIFIED")
			value = values.ByName(protoreflect.Name(prefix + strings.TrimPrefix(strings.ToUpper(strings.TrimSpace(name)), prefix)))
		}
		if value != nil {
			return protoreflect.ValueOfEnum(value.Number()), nil
		}
	}
	if number, ok := parseAs(protoreflect.Int32Kind, raw); ok {
		if value := values.ByNumber(protoreflect.EnumNumber(number.Int())); value != nil {
			return protoreflect.ValueOfEnum(value.Number()), nil
		}
	}
	var names []string
	for i := 1; i < values.Len(); i++ {
		names = append(names, string(values.Get(i).Name()))
	}
	return protoreflect.Value{}, invalid(path, "unknown value %s; use one of %s", describe(raw), fact.Choices(names))
}

func isWellKnown(message protoreflect.MessageDescriptor) bool {
	return message.FullName().Parent() == "google.protobuf" && message.Fields().Len() > 0
}

var (
	snakeCase = regexp.MustCompile(`_[a-z]`)
	// localTime matches what HTML's date and datetime-local inputs give.
	localTime = regexp.MustCompile(`^"\d{4}-\d\d-\d\d([T ][\d:.]+)?"$`)
)

// wellKnown reads a well-known type, such as Timestamp, whose JSON form is a string.
func wellKnown(path fieldPath, raw []byte, into proto.Message) error {
	text := string(raw)
	if _, ok := into.(*fieldmaskpb.FieldMask); ok {
		text = snakeCase.ReplaceAllStringFunc(text, func(match string) string { return strings.ToUpper(match[1:]) })
	}
	if canonical.Unmarshal([]byte(text), into) == nil {
		return nil
	}
	wanted := fact.Text("wanted", string(into.ProtoReflect().Descriptor().Name()))
	switch _, isTime := into.(*timestamppb.Timestamp); {
	case !isTime:
		return invalid(path, "must be a %s written as a string, not %s", wanted, describe(raw))
	case localTime.Match(raw):
		return invalid(path, `%s has no time zone; write a %s with seconds and a zone, as in "2030-01-01T20:00:00Z" or "2030-01-01T20:00:00+01:00"`, describe(raw), wanted)
	default:
		return invalid(path, `must be a %s with seconds and a time zone, as in "2030-01-01T20:00:00Z", not %s`, wanted, describe(raw))
	}
}

func describe(raw []byte) fact.Fact {
	switch raw[0] {
	case '{':
		return fact.Worded("given", "object", "an object")
	case '[':
		return fact.Worded("given", "list", "a list")
	default:
		return fact.Text("given", string(raw))
	}
}
