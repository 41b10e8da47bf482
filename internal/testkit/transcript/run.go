package transcript

import (
	"errors"
	"fmt"
	"slices"
	"testing"

	"google.golang.org/protobuf/reflect/protoreflect"

	"github.com/boonbane/boonbane/client"
	"github.com/boonbane/boonbane/engine"
	gamev1 "github.com/boonbane/boonbane/gen/boonbane/game/v1"
)

// A Table is the system under test: the engine, or a server. It holds one session at a time. Its
// methods return a refusal's reason, which is empty on success, and fail the test on any other
// error.
type Table interface {
	// Create begins a session, which has no id, in place of any other.
	Create(session *gamev1.Session) engine.Reason
	// Apply sends a command or an edit. An edit need give no result.
	Apply(command *gamev1.Command) (*gamev1.Result, *gamev1.Change, engine.Reason)
	// Session reads the session.
	Session() *gamev1.Session
	// CanUndo reports whether the table supports undo. If not, Run skips the transcripts that use it.
	CanUndo() bool
}

// Run plays each transcript as a subtest, at a new Table. Besides the transcript's expectations, it
// checks that a refusal changes nothing, and that applying each change with Follow gives the new
// session.
func Run(t *testing.T, open func(*testing.T) Table) {
	t.Helper()
	transcripts, err := load()
	if err != nil {
		t.Fatal(err)
	}
	canUndo := open(t).CanUndo()
	for _, transcript := range transcripts {
		if transcript.undoes() && !canUndo {
			continue
		}
		t.Run(transcript.title, func(t *testing.T) {
			if err := transcript.play(open(t)); err != nil {
				t.Fatal(err)
			}
		})
	}
}

func (t *transcript) play(table Table) error {
	var session *gamev1.Session
	for _, move := range t.moves {
		var err error
		if session, err = move.play(table, session); err != nil {
			return fmt.Errorf("%s: %s\n%w", move.where, move.text, err)
		}
	}
	return nil
}

// play makes the move, and returns the session as it then is.
func (m *move) play(table Table, before *gamev1.Session) (*gamev1.Session, error) {
	var result *gamev1.Result
	var change *gamev1.Change
	var refusal engine.Reason
	created := m.command.GetCreateSession()
	if created != nil {
		refusal = table.Create(created)
	} else {
		result, change, refusal = table.Apply(m.command)
	}
	if refusal != m.refusal {
		return nil, fmt.Errorf("got refusal %q, want %q", refusal, m.refusal)
	}
	if created != nil && refusal != "" {
		return before, nil
	}

	after := table.Session()
	errs := []error{m.checkEvents(change.GetEvents())}
	switch {
	case refusal != "" && !after.EqualVT(before):
		errs = append(errs, errors.New("a refusal changed the session"))
	case refusal == "" && created == nil:
		errs = append(errs, checkChange(before, change, after))
	}
	for _, values := range m.values {
		for name, value := range values {
			if err := match(subject(name, result, after), value); err != nil {
				errs = append(errs, fmt.Errorf("%s: %w", name, err))
			}
		}
	}
	return after, errors.Join(errs...)
}

func subject(name string, result *gamev1.Result, session *gamev1.Session) protoreflect.Message {
	switch name {
	case "result":
		if field := chosen(result.ProtoReflect(), "verb"); field != nil {
			return result.ProtoReflect().Get(field).Message()
		}
		return result.ProtoReflect()
	case "scene":
		return session.Scene.ProtoReflect()
	case "session":
		return session.ProtoReflect()
	}
	var character *gamev1.Character
	if i := slices.IndexFunc(session.Characters, func(c *gamev1.Character) bool { return c.Id == name }); i >= 0 {
		character = session.Characters[i]
	}
	return character.ProtoReflect()
}

func chosen(message protoreflect.Message, oneof protoreflect.Name) protoreflect.FieldDescriptor {
	return message.WhichOneof(message.Descriptor().Oneofs().ByName(oneof))
}

func (m *move) checkEvents(events []*gamev1.Event) error {
	var kinds, summaries []string
	for _, event := range events {
		kinds = append(kinds, chosen(event.ProtoReflect(), "detail").JSONName())
		summaries = append(summaries, event.Summary)
	}
	if m.events != nil && !slices.Equal(kinds, m.events) {
		return fmt.Errorf("got events %v, want %v", kinds, m.events)
	}
	for _, line := range m.says {
		if !slices.Contains(summaries, line) {
			return fmt.Errorf("got summaries %q, want %q", summaries, line)
		}
	}
	return nil
}

func checkChange(before *gamev1.Session, change *gamev1.Change, after *gamev1.Session) error {
	if len(change.GetEvents()) == 0 || slices.ContainsFunc(change.Events, func(e *gamev1.Event) bool { return e.Summary == "" }) {
		return errors.New("a change needs events, each with a summary")
	}
	followed := before.CloneVT()
	followed.Revision = change.Revision - 1 // the engine's changes have no revision
	if err := client.Apply(followed, change); err != nil {
		return err
	}
	followed.Revision, followed.Cursor = after.Revision, after.Cursor
	if !followed.EqualVT(after) {
		return fmt.Errorf("the change gives\n%v\nbut the session is\n%v", followed, after)
	}
	return nil
}
