// Package verbs lists the cases of Command, as the protos declare them.
package verbs

import (
	"fmt"
	"strings"

	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/reflect/protoreflect"

	gamev1 "github.com/boonbane/boonbane/gen/boonbane/game/v1"
	"github.com/boonbane/boonbane/internal/marks"
)

// A Verb is one case of Command.
type Verb struct {
	marks.Marks
	// Name is spelt as in the verb's route.
	Name string
	// Field is its case in Command. Result is its case in Result, or nil.
	Field, Result protoreflect.FieldDescriptor
}

var cases = (*gamev1.Command)(nil).ProtoReflect().Descriptor().Oneofs().ByName("verb")

// All has every verb, in the order of Command.
var All = func() []Verb {
	results := (*gamev1.Result)(nil).ProtoReflect().Descriptor().Fields()
	all := make([]Verb, cases.Fields().Len())
	for i := range all {
		field := cases.Fields().Get(i)
		all[i] = Verb{Marks: marks.Of(field), Name: field.JSONName(), Field: field, Result: results.ByName(field.Name())}
	}
	return all
}()

// Command returns the command with this verb and a body.
func (v Verb) Command(body proto.Message) *gamev1.Command {
	command := &gamev1.Command{}
	command.ProtoReflect().Set(v.Field, protoreflect.ValueOfMessage(body.ProtoReflect()))
	return command
}

// Path returns the field path of the body of a request's i-th command, such as
// "commands[0].attack".
func Path(i int, command *gamev1.Command) string {
	verb, _ := Of(command)
	return strings.TrimSuffix(fmt.Sprintf("commands[%d].%s", i, verb.Name), ".")
}

// Each returns the commands of a batch, or else the command alone.
func Each(command *gamev1.Command) []*gamev1.Command {
	if batch := command.GetBatch(); batch != nil {
		return batch.GetCommands()
	}
	return []*gamev1.Command{command}
}

// RollIn returns the roll in an event of any kind, or nil if it has none.
func RollIn(event *gamev1.Event) *gamev1.Roll {
	message := event.ProtoReflect()
	if kind := message.WhichOneof(message.Descriptor().Oneofs().ByName("detail")); kind != nil {
		if rolled, ok := message.Get(kind).Message().Interface().(interface{ GetRoll() *gamev1.Roll }); ok {
			return rolled.GetRoll()
		}
	}
	return nil
}
