package engine_test

import (
	"testing"

	"google.golang.org/protobuf/proto"

	"github.com/boonbane/boonbane/engine"
	gamev1 "github.com/boonbane/boonbane/gen/boonbane/game/v1"
	"github.com/boonbane/boonbane/internal/testkit/randomgame"
)

// positions are states from a few random games, each with the command that followed.
func positions() (states []*gamev1.State, commands []*gamev1.Command) {
	for seed := range uint64(4) {
		generator, dice := randomgame.New(seed, randomgame.Options{}), newDice(seed)
		state := must(engine.New(generator.Session(), dice)).State
		for range 60 {
			command := generator.Command(engine.SessionOf(state))
			if step, err := engine.Apply(state, command, dice); err == nil {
				states, commands = append(states, state), append(commands, command)
				state = step.State
			}
		}
	}
	return states, commands
}

// applySafely checks Apply's invariants on a state that passes Check.
func applySafely(t *testing.T, state *gamev1.State, command *gamev1.Command) error {
	pristine := state.CloneVT()
	step, err := engine.Apply(state, command, newDice(1))
	wantEqual(t, "the input", state, pristine)
	if reasonOf(t, err) != "" {
		return err
	}
	if err := engine.Check(step.State); err != nil || len(step.Events) == 0 {
		t.Fatalf("%v gave %d events, and a state that fails with %v", command, len(step.Events), err)
	}
	wantEqual(t, "patched back", engine.Patch(step.State, step.After, step.Before), state)
	return nil
}

// FuzzApply plays any command in the middle of a game.
func FuzzApply(f *testing.F) {
	states, commands := positions()
	for i, command := range commands {
		f.Add(uint(i), must(proto.Marshal(command)))
	}
	f.Fuzz(func(t *testing.T, position uint, encoded []byte) {
		if command := (&gamev1.Command{}); proto.Unmarshal(encoded, command) == nil {
			_ = applySafely(t, states[position%uint(len(states))], command)
		}
	})
}

// FuzzCheck plays every verb on any state that passes.
func FuzzCheck(f *testing.F) {
	states, _ := positions()
	for i := 0; i < len(states); i += 4 {
		f.Add(must(proto.Marshal(states[i])))
	}
	f.Fuzz(func(t *testing.T, encoded []byte) {
		state := &gamev1.State{}
		decoder := proto.UnmarshalOptions{DiscardUnknown: true}
		if decoder.Unmarshal(encoded, state) != nil || reasonOf(t, engine.Check(state)) != "" {
			return
		}
		_ = applySafely(t, state, command("advance_round {to: ADVANCE_TO_TURN}"))
		_ = applySafely(t, state, command("advance_round {to: ADVANCE_TO_ROUND}"))
		for _, c := range state.Characters {
			must(engine.Options(state, c.Character.Id, func(command *gamev1.Command) error { return applySafely(t, state, command) }))
		}
	})
}
