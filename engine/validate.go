package engine

import (
	"errors"
	"fmt"
	"strings"

	"buf.build/gen/go/bufbuild/protovalidate/protocolbuffers/go/buf/validate"
	"buf.build/go/protovalidate"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/reflect/protoreflect"

	gamev1 "github.com/boonbane/boonbane/gen/boonbane/game/v1"
	"github.com/boonbane/boonbane/internal/fact"
	"github.com/boonbane/boonbane/internal/verbs"
)

// maxBytesToExplain is the largest message whose violations are all listed. Finding them all in a
// larger one could take seconds.
const maxBytesToExplain = 32 << 10

// Validate checks a message against the constraints in its proto. The refusal names each invalid
// field by its JSON path, which for a Command is relative to the verb's body. For a message over 32
// KiB it names only the first.
func Validate(message proto.Message) error {
	if command, ok := message.(*gamev1.Command); ok {
		if message = bodyToValidate(command); message == nil {
			return nil
		}
	}
	var f faults
	f.constraints(message)
	return f.err()
}

// constraints records a message's violations of its proto's constraints. It reports whether the
// message is within its limits, and so cheap enough to check further.
func (f *faults) constraints(message proto.Message) bool {
	err := protovalidate.Validate(message, protovalidate.WithFailFast())
	if err == nil {
		return true
	}
	small := proto.Size(message) <= maxBytesToExplain
	if small {
		err = protovalidate.Validate(message)
	}
	invalid, ok := errors.AsType[*protovalidate.ValidationError](err)
	if !ok {
		f.add(InvalidRequest, "body", "could not be checked: %s", fact.Text("cause", err.Error()))
		return false
	}
	for _, violation := range invalid.Violations {
		f.addViolation(violation)
	}
	f.fromProto = len(f.violations)
	return small && f.reason != LimitExceeded
}

// bodyToValidate returns a command's body, which is far quicker to validate than the whole oneof.
// It returns nil for a sheet, scene, session or prepared entry: those are validated later, once their
// output-only fields are cleared.
func bodyToValidate(command *gamev1.Command) proto.Message {
	switch _, body := verbs.Of(command); body.(type) {
	case nil:
		return command
	case *gamev1.Character, *gamev1.Scene, *gamev1.Session, *gamev1.Prepared:
		return nil
	default:
		return body
	}
}

// addViolation records a protovalidate violation, reworded for users.
func (f *faults) addViolation(v *protovalidate.Violation) {
	field, bound := jsonPath(v.Proto.GetField().GetElements()), fact.Text("limit", v.RuleValue.String())
	switch rule := v.Proto.GetRuleId(); {
	case rule == "string.max_len" && v.Proto.GetForKey():
		f.add(LimitExceeded, field, "has a key past the limit of %s characters", bound)
	case rule == "string.max_len":
		f.add(LimitExceeded, field, "is past the limit of %s characters", bound)
	case rule == "repeated.max_items", rule == "map.max_pairs":
		f.add(LimitExceeded, field, "is past the limit of %s entries", bound)
	case rule == "required", rule == "string.min_len", rule == "string.pattern" && v.FieldValue.String() == "":
		f.add(InvalidRequest, field, "is required")
	case rule == "repeated.min_items":
		f.add(InvalidRequest, field, "needs at least %s", fact.Text("least", v.RuleValue.String()))
	case rule == "string.pattern":
		f.add(InvalidRequest, field, "must be an id: %s to %s of the letters A to Z and a to z, digits, _ and -", fact.Number("least", 1), fact.Number("most", 64))
	case rule == "enum.defined_only", rule == "enum.in":
		f.add(InvalidRequest, field, "must be one of %s", fact.List("choices", enumChoices(v)))
	case strings.HasPrefix(rule, "int32.") && (v.FieldValue.Int() > maxNumber || v.FieldValue.Int() < -maxNumber):
		f.add(LimitExceeded, field, "is past the limit of %s for a number", limit(maxNumber))
	case rule == "int32.gte_lte":
		rules, _ := protovalidate.ResolveFieldRules(v.FieldDescriptor) // It cannot fail: these rules have just been applied.
		f.add(InvalidRequest, field, "must be at least %s and at most %s",
			fact.Number("least", rules.GetInt32().GetGte()), fact.Number("most", rules.GetInt32().GetLte()))
	case rule == "int32.gte":
		f.add(InvalidRequest, field, "must be at least %s", fact.Text("least", v.RuleValue.String()))
	default:
		f.add(InvalidRequest, field, "%s", fact.Text("rule", v.Proto.GetMessage()))
	}
}

func enumChoices(v *protovalidate.Violation) []string {
	values := v.FieldDescriptor.Enum().Values()
	var names []string
	if allowed, ok := v.RuleValue.Interface().(protoreflect.List); ok {
		for i := range allowed.Len() {
			names = append(names, string(values.ByNumber(protoreflect.EnumNumber(allowed.Get(i).Int())).Name()))
		}
		return names
	}
	for i := 1; i < values.Len(); i++ {
		names = append(names, string(values.Get(i).Name()))
	}
	return names
}

func jsonPath(elements []*validate.FieldPathElement) string {
	steps := make([]string, len(elements))
	for i, element := range elements {
		steps[i] = camelCase(element.GetFieldName())
		switch {
		case element.HasIndex():
			steps[i] += fmt.Sprintf("[%d]", element.GetIndex())
		case element.HasStringKey():
			steps[i] += "[" + fact.Quote(element.GetStringKey()) + "]"
		}
	}
	return strings.Join(steps, ".")
}

func camelCase(protoName string) string {
	words := strings.Split(protoName, "_")
	for i := 1; i < len(words); i++ {
		words[i] = capitalize(words[i])
	}
	return strings.Join(words, "")
}

// capitalize upper-cases the first letter of an ASCII word.
func capitalize(word string) string {
	if word == "" {
		return ""
	}
	return strings.ToUpper(word[:1]) + word[1:]
}
