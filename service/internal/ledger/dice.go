package ledger

import (
	"github.com/boonbane/boonbane/engine"
	gamev1 "github.com/boonbane/boonbane/gen/boonbane/game/v1"
	"github.com/boonbane/boonbane/internal/fairdice"
	"github.com/boonbane/boonbane/internal/ids"
)

// chance gives the engine one change's fair dice.
type chance struct{ *fairdice.Dice }

func (chance) NewID() string { return ids.New() }

func revealDice(now *Snapshot) effect {
	secret := fairdice.NewSecret()
	return changeSecret(now, secret, &gamev1.Event{Detail: &gamev1.Event_DiceRevealed{DiceRevealed: &gamev1.DiceRevealed{
		Secret:         now.secret.String(),
		Commitment:     now.secret.Commitment(),
		NextCommitment: secret.Commitment(),
	}}})
}

func changeSecret(now *Snapshot, secret fairdice.Secret, event *gamev1.Event) effect {
	before := &gamev1.State{Settings: now.State.GetSettings()}
	after := withCommitment(before, secret.Commitment())
	step := &engine.Step{State: engine.Patch(now.State, before, after), Before: before, After: after, Events: summarized(event)}
	return effect{Step: step, undoTarget: now.head.GetUndoTarget(), secret: secret}
}

// withCommitment returns the same parts with another commitment in their
// settings, if they have any.
func withCommitment(parts *gamev1.State, commitment string) *gamev1.State {
	settings := parts.GetSettings().CloneVT()
	if settings != nil {
		settings.DiceCommitment = commitment
	}
	return &gamev1.State{Settings: settings, Scene: parts.GetScene(), Characters: parts.GetCharacters(), Prepared: parts.GetPrepared()}
}

// summarized sets the summary of an event that the ledger makes, as the engine does for its own, and
// returns it as a list.
func summarized(event *gamev1.Event) []*gamev1.Event {
	event.Summary = engine.Summarize(event)
	return []*gamev1.Event{event}
}
