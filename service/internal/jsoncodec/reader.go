package jsoncodec

import (
	"bytes"
	"encoding/json"
	"strconv"

	"google.golang.org/protobuf/reflect/protoreflect"

	"github.com/boonbane/boonbane/internal/fact"
	"github.com/boonbane/boonbane/internal/outputonly"
)

// maxErrors is how many field errors one refusal reports.
const maxErrors = 10

// A reader fills a message from well-formed JSON, guided by the message's
// descriptor. The text has passed checkText, so the decoder cannot fail on it.
type reader struct {
	text    []byte
	decoder *json.Decoder
}

func newReader(text []byte) reader {
	return reader{text: text, decoder: json.NewDecoder(bytes.NewReader(text))}
}

// rest returns the text from the next token on.
func (r reader) rest() []byte {
	return bytes.TrimLeft(r.text[r.decoder.InputOffset():], whitespace+",:")
}

// token consumes a bracket or a key, and returns it as it was written.
func (r reader) token() []byte {
	start := len(r.text) - len(r.rest())
	_, _ = r.decoder.Token()
	return r.text[start:r.decoder.InputOffset()]
}

// value consumes a whole value, and returns it as it was written.
func (r reader) value() []byte {
	var raw json.RawMessage
	_ = r.decoder.Decode(&raw)
	return raw
}

// skipNull consumes a null, which is treated everywhere as an absent value.
func (r reader) skipNull() bool {
	null := r.rest()[0] == 'n'
	if null {
		r.token()
	}
	return null
}

// members calls visit with each key of an object, to read that key's value.
func (r reader) members(path string, visit func(key string) error) error {
	if r.rest()[0] != '{' {
		return invalid(path, "must be a JSON object, not %s", describe(r.value()))
	}
	r.token()
	return r.eachItem(func() error {
		key, ok := unquote(r.token())
		if !ok {
			return r.reject(path, "has a key with "+loneSurrogate)
		}
		return visit(key)
	})
}

// eachItem reads the items of an object or list, and collects their errors. It stops
// at maxErrors, which also stops the enclosing objects and lists.
func (r reader) eachItem(item func() error) error {
	var all refusals
	for r.decoder.More() {
		if all = all.with(item()); len(all) >= maxErrors {
			return all
		}
	}
	r.token()
	if all == nil {
		return nil
	}
	return all
}

// reject skips the next value, and returns an error for it.
func (r reader) reject(path string, description fact.Sentence, facts ...fact.Fact) error {
	r.value()
	return invalid(path, description, facts...)
}

func (r reader) message(path string, into protoreflect.Message) error {
	fields := into.Descriptor().Fields()
	seen := make([]bool, fields.Len())
	return r.members(path, func(key string) error {
		field := fieldNamed(fields, key)
		if field == nil {
			return r.rejectUnknown(join(path, key), fields)
		}
		path := join(path, field.JSONName())
		if seen[field.Index()] {
			return r.reject(path, "is given twice")
		}
		seen[field.Index()] = true
		if r.skipNull() {
			return nil
		}
		if oneof := field.ContainingOneof(); oneof != nil && into.WhichOneof(oneof) != nil {
			return r.reject(path, "cannot be given with %s", fact.Text("other", into.WhichOneof(oneof).JSONName()))
		}
		if outputonly.Is(field) {
			// Errors are ignored here, since a client may echo output from a newer release.
			if newReader(r.value()).field(path, into, field) != nil {
				into.Clear(field)
			}
			return nil
		}
		return r.field(path, into, field)
	})
}

func (r reader) field(path string, into protoreflect.Message, field protoreflect.FieldDescriptor) error {
	switch {
	case field.IsMap():
		return r.entries(path, into.Mutable(field).Map(), field.MapValue())
	case field.IsList():
		return r.list(path, into.Mutable(field).List(), field)
	}
	value, err := r.singular(path, field, into.NewField(field))
	if err == nil {
		into.Set(field, value)
	}
	return err
}

func (r reader) entries(path string, into protoreflect.Map, field protoreflect.FieldDescriptor) error {
	seen := map[string]bool{}
	return r.members(path, func(key string) error {
		if seen[key] {
			return r.reject(join(path, key), "is given twice")
		}
		seen[key] = true
		if r.skipNull() {
			return nil
		}
		value, err := r.singular(join(path, key), field, into.NewValue())
		if err == nil {
			into.Set(protoreflect.ValueOfString(key).MapKey(), value)
		}
		return err
	})
}

func (r reader) list(path string, into protoreflect.List, field protoreflect.FieldDescriptor) error {
	if r.rest()[0] != '[' {
		return invalid(path, "must be a list, not %s", describe(r.value()))
	}
	r.token()
	index := -1
	return r.eachItem(func() error {
		if index++; r.skipNull() {
			return nil
		}
		value, err := r.singular(path+"["+strconv.Itoa(index)+"]", field, into.NewElement())
		if err == nil {
			into.Append(value)
		}
		return err
	})
}

// singular reads one value of a field's type. A message is read into empty.
func (r reader) singular(path string, field protoreflect.FieldDescriptor, empty protoreflect.Value) (protoreflect.Value, error) {
	switch {
	case field.Message() == nil:
		return scalar(path, field, r.value())
	case isWellKnown(field.Message()):
		return empty, wellKnown(path, r.value(), empty.Message().Interface())
	default:
		return empty, r.message(path, empty.Message())
	}
}

// fieldNamed finds a field by its camelCase or snake_case name.
func fieldNamed(fields protoreflect.FieldDescriptors, name string) protoreflect.FieldDescriptor {
	if field := fields.ByJSONName(name); field != nil {
		return field
	}
	return fields.ByTextName(name)
}

func (r reader) rejectUnknown(path string, fields protoreflect.FieldDescriptors) error {
	var names []string
	for i := range fields.Len() {
		if field := fields.Get(i); !outputonly.Is(field) {
			names = append(names, field.JSONName())
		}
	}
	if len(names) == 0 {
		return r.reject(path, "unknown field; none is expected here")
	}
	return r.reject(path, "unknown field; the fields here are %s", fact.Choices(names))
}

func join(path, name string) string {
	if path == "" {
		return fact.Clip(name)
	}
	return path + "." + fact.Clip(name)
}
