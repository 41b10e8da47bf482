package jsoncodec

import (
	"bytes"
	"errors"
	"io"
	"sync"

	"github.com/go-json-experiment/json/jsontext"
	"google.golang.org/protobuf/reflect/protoreflect"

	"github.com/boonbane/boonbane/internal/fact"
	"github.com/boonbane/boonbane/internal/marks"
)

// maxErrors is how many field errors one refusal reports.
const maxErrors = 10

// A reader fills a message from JSON in one pass, guided by the message's descriptor.
type reader struct {
	text    bytes.Buffer
	decoder jsontext.Decoder
	// malformed is set by a syntax error, after which the reader's own errors mean nothing.
	malformed bool
	steps     [2 * maxDepth]step // backs every fieldPath, which then need no allocation
}

var readers = sync.Pool{New: func() any { return new(reader) }}

// read fills a message from UTF-8 text, and reports whether it reached the end. It stops
// at a syntax error, or after maxErrors.
func read(text []byte, into protoreflect.Message) (complete bool, errs refusals) {
	r := readers.Get().(*reader)
	r.text, r.malformed = *bytes.NewBuffer(text), false
	// The reader reports duplicate keys and lone surrogates itself, with the field's path.
	r.decoder.Reset(&r.text, jsontext.AllowDuplicateNames(true), jsontext.AllowInvalidUTF8(true))
	errs = errs.with(r.message(r.steps[:0], into))
	_, err := r.decoder.ReadToken()
	complete = !r.malformed && errors.Is(err, io.EOF)

	r.text = bytes.Buffer{}
	r.decoder.Reset(&r.text) // so that the pool does not keep text alive
	readers.Put(r)
	return complete, errs
}

// skipToken consumes a bracket or a null.
func (r *reader) skipToken() {
	if _, err := r.decoder.ReadToken(); err != nil {
		r.malformed = true
	}
}

// value consumes a key or a whole value, and returns it as it was written.
func (r *reader) value() []byte {
	raw, err := r.decoder.ReadValue()
	if err != nil {
		r.malformed = true
		return []byte(`""`)
	}
	return raw
}

// skipNull consumes a null, which is treated everywhere as an absent value.
func (r *reader) skipNull() bool {
	null := r.decoder.PeekKind() == 'n'
	if null {
		r.skipToken()
	}
	return null
}

// members calls visit with each key of an object, to read that key's value.
func (r *reader) members(path fieldPath, visit func(key string) error) error {
	if r.decoder.PeekKind() != '{' {
		return invalid(path, "must be a JSON object, not %s", describe(r.value()))
	}
	return r.eachItem('}', func() error {
		key, ok := unquote(r.value())
		if !ok {
			return r.reject(path, "has a key with "+loneSurrogate)
		}
		return visit(key)
	})
}

// eachItem reads an object or a list up to its closing bracket, and collects the errors of
// its items. It stops at maxErrors, which also stops the enclosing objects and lists.
func (r *reader) eachItem(closing jsontext.Kind, item func() error) error {
	var all refusals
	for r.skipToken(); !r.malformed && r.decoder.PeekKind() != closing; {
		if err := item(); err != nil {
			if all = all.with(err); len(all) >= maxErrors {
				return all
			}
		}
	}
	r.skipToken()
	if all == nil {
		return nil
	}
	return all
}

// reject skips the next value, and returns an error for it.
func (r *reader) reject(path fieldPath, description fact.Sentence, facts ...fact.Fact) error {
	r.value()
	return invalid(path, description, facts...)
}

func (r *reader) message(path fieldPath, into protoreflect.Message) error {
	fields := into.Descriptor().Fields()
	seen := make([]bool, fields.Len())
	return r.members(path, func(key string) error {
		field := fieldNamed(fields, key)
		if field == nil {
			return r.rejectUnknown(path.field(key), fields)
		}
		path := path.field(field.JSONName())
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
		depth := r.decoder.StackDepth()
		err := r.field(path, into, field)
		if err != nil && marks.IsOutputOnly(field) {
			// A client may echo output from a newer release, so the field is dropped and not refused.
			into.Clear(field)
			for !r.malformed && r.decoder.StackDepth() > depth {
				r.skipToken()
			}
			return nil
		}
		return err
	})
}

func (r *reader) field(path fieldPath, into protoreflect.Message, field protoreflect.FieldDescriptor) error {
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

func (r *reader) entries(path fieldPath, into protoreflect.Map, field protoreflect.FieldDescriptor) error {
	seen := map[string]bool{}
	return r.members(path, func(key string) error {
		if seen[key] {
			return r.reject(path.field(key), "is given twice")
		}
		seen[key] = true
		if r.skipNull() {
			return nil
		}
		value, err := r.singular(path.field(key), field, into.NewValue())
		if err == nil {
			into.Set(protoreflect.ValueOfString(key).MapKey(), value)
		}
		return err
	})
}

func (r *reader) list(path fieldPath, into protoreflect.List, field protoreflect.FieldDescriptor) error {
	if r.decoder.PeekKind() != '[' {
		return invalid(path, "must be a list, not %s", describe(r.value()))
	}
	index := -1
	return r.eachItem(']', func() error {
		if index++; r.skipNull() {
			return nil
		}
		value, err := r.singular(path.item(index), field, into.NewElement())
		if err == nil {
			into.Append(value)
		}
		return err
	})
}

// singular reads one value of a field's type. A message is read into empty.
func (r *reader) singular(path fieldPath, field protoreflect.FieldDescriptor, empty protoreflect.Value) (protoreflect.Value, error) {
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

func (r *reader) rejectUnknown(path fieldPath, fields protoreflect.FieldDescriptors) error {
	var names []string
	for i := range fields.Len() {
		if field := fields.Get(i); !marks.IsOutputOnly(field) {
			names = append(names, field.JSONName())
		}
	}
	if len(names) == 0 {
		return r.reject(path, "unknown field; none is expected here")
	}
	return r.reject(path, "unknown field; the fields here are %s", fact.Choices(names))
}
