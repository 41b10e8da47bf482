package engine

import (
	"slices"

	gamev1 "github.com/boonbane/boonbane/gen/boonbane/game/v1"
)

// A Move is a command that has been validated, for a caller that must know it to be
// well formed before there is a state, or that may have to apply it more than once.
type Move struct {
	command *gamev1.Command
	batch   []Move
	err     error
}

// NewMove validates a command, which must not change afterwards.
func NewMove(command *gamev1.Command) Move {
	m := Move{command: command, err: Validate(command)}
	if batch := command.GetBatch(); batch != nil && m.err == nil {
		m.batch, m.err = batchMoves(batch)
	}
	return m
}

// Command returns the move's command.
func (m Move) Command() *gamev1.Command { return m.command }

// Err returns the refusal of a malformed command, which Apply also gives.
func (m Move) Err() error { return m.err }

// Batch returns the moves of a batch that is well formed, and otherwise none.
func (m Move) Batch() []Move { return slices.Clone(m.batch) }

// Apply does what [Apply] does for the move's command.
func (m Move) Apply(state *gamev1.State, chance Chance) (*Step, error) {
	return m.ApplyWith(state, chance, func(*gamev1.State, Move) error { return nil })
}

// A Permit is a caller's own check of a move, on the state that it would change.
type Permit func(*gamev1.State, Move) error

// ApplyWith is Apply, and asks permit before each move of a batch, since only the engine
// sees the states in between. Check any other move before calling it.
func (m Move) ApplyWith(state *gamev1.State, chance Chance, permit Permit) (*Step, error) {
	switch {
	case m.err != nil:
		return nil, m.err
	case m.batch != nil:
		return m.applyBatch(state, chance, permit)
	}
	g := newGame(state, chance)
	if err := g.play(m.command); err != nil {
		return nil, err
	}
	return g.finish(sizeLimitFor(m.command))
}

func needsLog() error {
	return refuse(InvalidRequest, "refusal.needsLog")
}
