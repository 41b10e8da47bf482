package engine

import (
	"errors"
	"maps"
	"slices"
	"strconv"

	gamev1 "github.com/boonbane/boonbane/gen/boonbane/game/v1"
	"github.com/boonbane/boonbane/internal/fact"
	"github.com/boonbane/boonbane/internal/verbs"
)

// batchMoves validates each command of a batch (N).
func batchMoves(batch *gamev1.Batch) ([]Move, error) {
	moves := make([]Move, len(batch.Commands))
	for i, command := range batch.Commands {
		var err error
		switch verb, _ := verbs.Of(command); {
		case verb.Traits.GetNeedsLog() || command.GetBatch() != nil:
			err = refuseField(InvalidRequest, item("commands", i), "%s cannot be in a batch; send it on its own", fact.Text("verb", verb.Name))
		case verb.Traits.GetRolls() && i < len(moves)-1:
			// Otherwise a later command could be refused because of the roll, and the caller could resend
			// the batch to roll again.
			err = refuseField(InvalidRequest, item("commands", i), "%s can roll, so it may only come last", fact.Text("verb", verb.Name))
		default:
			moves[i] = NewMove(command)
			err = prefixFields(i, command, moves[i].err)
		}
		if err != nil {
			return nil, withCommandIndex(i, err)
		}
	}
	return moves, nil
}

// applyBatch applies the commands in order, each to the state that the previous one produced.
func (m Move) applyBatch(state *gamev1.State, chance Chance, permit Permit) (*Step, error) {
	batch, eventBytes := &Step{State: state}, 0
	for i, move := range m.batch {
		// The last command's events are not counted, since it may roll and a refusal must not depend on the dice.
		if eventBytes > maxBatchEventBytes {
			return nil, withCommandIndex(i, refuse(LimitExceeded, "limit.batchEvents", limit(maxBatchEventBytes>>20)))
		}
		var step *Step
		err := permit(batch.State, move)
		if err == nil {
			step, err = move.Apply(batch.State, chance)
		}
		if err != nil {
			return nil, withCommandIndex(i, prefixFields(i, move.command, err))
		}
		for _, event := range step.Events {
			event.Command = new(int32(i))
			eventBytes += event.SizeVT()
		}
		batch.State, batch.Events, batch.Steps = step.State, append(batch.Events, step.Events...), append(batch.Steps, step)
	}
	batch.Before, batch.After = netChange(state, batch.State, batch.Steps)
	return batch, nil
}

// netChange returns the parts that differ between start and end. It compares only the characters
// that some step changed.
func netChange(start, end *gamev1.State, steps []*Step) (before, after *gamev1.State) {
	before, after = &gamev1.State{}, &gamev1.State{}
	if !start.Settings.EqualVT(end.Settings) {
		before.Settings, after.Settings = start.Settings, end.Settings
	}
	if !start.Scene.EqualVT(end.Scene) {
		before.Scene, after.Scene = start.Scene, end.Scene
	}
	before.Prepared, after.Prepared = preparedChange(start.Prepared, end.Prepared)
	touched := set{}
	for _, step := range steps {
		for _, c := range slices.Concat(step.Before.Characters, step.After.Characters) {
			touched.add(c.Character.Id)
		}
	}
	for _, id := range slices.Sorted(maps.Keys(touched)) {
		i, was := search(start.Characters, id)
		j, is := search(end.Characters, id)
		if was && is && start.Characters[i].EqualVT(end.Characters[j]) {
			continue
		}
		if was {
			before.Characters = append(before.Characters, start.Characters[i])
		}
		if is {
			after.Characters = append(after.Characters, end.Characters[j])
		}
	}
	return before, after
}

// batchResult gives each command the result of its own events.
func batchResult(batch *gamev1.Batch, events []*gamev1.Event) *gamev1.BatchResult {
	result := &gamev1.BatchResult{Summary: joinSummaries(events)}
	for i, command := range batch.GetCommands() {
		own := 0
		for own < len(events) && events[own].GetCommand() == int32(i) {
			own++
		}
		result.Results, events = append(result.Results, ResultOf(command, events[:own])), events[own:]
	}
	return result
}

// prefixFields prefixes a refusal's field paths with the command's path in the batch. A refusal by
// a game rule names no field, so it keeps its player-facing message.
func prefixFields(index int, command *gamev1.Command, err error) error {
	refusal, ok := errors.AsType[*Refusal](err)
	if !ok || len(refusal.Violations) == 0 {
		return err
	}
	return refusal.Within(verbs.Path(index, command))
}

// withCommandIndex adds the command's index in the batch to the facts of its refusal.
func withCommandIndex(index int, err error) error {
	refusal, ok := errors.AsType[*Refusal](err)
	if !ok {
		return err
	}
	return refusal.with("command", strconv.Itoa(index))
}
