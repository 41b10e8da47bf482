// Package engine enforces the rules of True World RPG. It is a pure library: it
// has no clock, store or randomness of its own, and never changes its input.
//
// [New] begins a game and [Apply] plays one command. Each gives a [Step] or a
// [*Refusal]. A new state shares with the old one every part that did not change,
// so treat states and events as read-only; they are then safe to use from any
// number of goroutines. Pass a state that came from elsewhere through [Check] first.
//
// Numbers such as D4 in the comments are those of docs/rules.md.
package engine

import gamev1 "github.com/boonbane/boonbane/gen/boonbane/game/v1"

// Chance is the caller's source of dice and generated ids.
type Chance interface {
	// Roll returns a face from 1 to sides. Ability dice are rolled before the
	// difficulty die, and every face appears in an event.
	Roll(sides int32) int32
	// NewID returns an id that is not in use, for something that came without one.
	NewID() string
}

// A Step is what one accepted command did.
type Step struct {
	// State is the whole new game.
	State *gamev1.State
	// Before and After hold only the parts that changed. A character that was
	// created is only in After, and one that was removed only in Before.
	Before, After *gamev1.State
	// Events tell what happened, in order. There is at least one.
	Events []*gamev1.Event
	// Steps holds the step of each command of a batch. This step is their net effect.
	Steps []*Step
}

// New begins a game. It fills in the session's defaults and ignores its
// output-only fields.
func New(session *gamev1.Session, chance Chance) (*Step, error) {
	return newGame(&gamev1.State{}, chance).begin(session)
}

// Resume is [New] for a session that has been played before. Its sheets may have names
// that look alike, or that cannot be seen, which no request can add.
func Resume(session *gamev1.Session, chance Chance) (*Step, error) {
	g := newGame(&gamev1.State{}, chance)
	g.resuming = true
	return g.begin(session)
}

func (g *game) begin(session *gamev1.Session) (*Step, error) {
	session, err := g.prepareSession(session)
	if err != nil {
		return nil, err
	}
	for _, sheet := range session.Characters {
		g.add(sheet)
	}
	if err := g.openScene(session.Scene, "scene."); err != nil {
		return nil, err
	}
	if err := g.replacePrepared(session.Prepared); err != nil {
		return nil, err
	}
	g.log(nil, &gamev1.Event{Detail: &gamev1.Event_SessionCreated{SessionCreated: &gamev1.SessionCreated{Name: session.Name}}})
	return g.finish(maxSessionBytes)
}

// Apply plays one command or edit. Undo, RevealDice and CreateSession need a log,
// and are refused here.
func Apply(state *gamev1.State, command *gamev1.Command, chance Chance) (*Step, error) {
	return NewMove(command).Apply(state, chance)
}
