package engine_test

import (
	"testing"

	"github.com/boonbane/boonbane/engine"
	gamev1 "github.com/boonbane/boonbane/gen/boonbane/game/v1"
	"github.com/boonbane/boonbane/internal/testkit/transcript"
)

func TestTranscripts(t *testing.T) {
	transcript.Run(t, func(t *testing.T) transcript.Table { return &table{t: t, dice: newDice(1)} })
}

// A caller that keeps the game itself stores the state, checks it when it comes
// back, and syncs it with a session that has not changed. None of that is an edit.
func TestTranscriptsThroughStorage(t *testing.T) {
	transcript.Run(t, func(t *testing.T) transcript.Table { return storingTable{&table{t: t, dice: newDice(1)}} })
}

// A table plays on the engine, and undoes with Patch.
type table struct {
	t        *testing.T
	dice     engine.Chance
	state    *gamev1.State
	revision int32
	undoable []numberedStep
}

type numberedStep struct {
	*engine.Step
	revision int32
}

func (*table) CanUndo() bool               { return true }
func (tb *table) Session() *gamev1.Session { return engine.SessionOf(tb.state) }

func (tb *table) Create(session *gamev1.Session) engine.Reason {
	step, err := engine.New(session, tb.dice)
	if err == nil {
		tb.state, tb.revision, tb.undoable = step.State, 1, nil
	}
	return reasonOf(tb.t, err)
}

func (tb *table) Apply(command *gamev1.Command) (*gamev1.Result, *gamev1.Change, engine.Reason) {
	step, err := tb.step(command)
	if err != nil {
		return nil, nil, reasonOf(tb.t, err)
	}
	tb.state = step.State
	tb.revision++
	passedOver := (isUpdate(command) || command.GetNarrate() != nil) && step.After.SizeVT() == 0
	if command.GetUndo() == nil && !passedOver {
		tb.undoable = append(tb.undoable, numberedStep{step, tb.revision})
	}
	return engine.ResultOf(command, step.Events), engine.ChangeOf(step.Before, step.After, step.Events), ""
}

func (tb *table) step(command *gamev1.Command) (*engine.Step, error) {
	if command.GetUndo() == nil {
		return engine.Apply(tb.state, command, tb.dice)
	}
	if len(tb.undoable) == 0 {
		return nil, engine.Refuse(engine.NothingToUndo, "There is nothing to undo.")
	}
	last := tb.undoable[len(tb.undoable)-1]
	tb.undoable = tb.undoable[:len(tb.undoable)-1]
	state := engine.Patch(tb.state, last.After, last.Before)
	event := &gamev1.Event{
		Detail:      &gamev1.Event_Undone{Undone: &gamev1.Undone{Revision: last.revision, UndoneSummary: last.Events[0].Summary}},
		Alterations: engine.Alterations(tb.state, state),
	}
	event.Summary = engine.Summarize(event)
	return &engine.Step{State: state, Before: last.After, After: last.Before, Events: []*gamev1.Event{event}}, nil
}

func isUpdate(command *gamev1.Command) bool {
	return command.GetUpdateCharacter() != nil || command.GetUpdateScene() != nil || command.GetUpdateSession() != nil ||
		command.GetReveal() != nil || command.GetHide() != nil || command.GetUpdatePrepared() != nil
}

type storingTable struct{ *table }

func (storingTable) CanUndo() bool { return false }

func (tb storingTable) Apply(command *gamev1.Command) (*gamev1.Result, *gamev1.Change, engine.Reason) {
	stored := &gamev1.State{}
	if err := stored.UnmarshalVT(must(tb.state.MarshalVT())); err != nil {
		tb.t.Fatal(err)
	}
	if err := engine.Check(stored); err != nil {
		tb.t.Fatal(err)
	}
	tb.state = must(engine.Sync(stored, tb.Session(), tb.dice))
	return tb.table.Apply(command)
}
