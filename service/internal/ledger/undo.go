package ledger

import (
	"context"
	"slices"
	"strings"

	"google.golang.org/protobuf/proto"

	"github.com/boonbane/boonbane/engine"
	gamev1 "github.com/boonbane/boonbane/gen/boonbane/game/v1"
	"github.com/boonbane/boonbane/internal/fact"
	storagev1 "github.com/boonbane/boonbane/internal/gen/boonbane/storage/v1"
	"github.com/boonbane/boonbane/service/internal/fault"
	"github.com/boonbane/boonbane/service/internal/store/codec"
	"github.com/boonbane/boonbane/service/internal/view"
)

// undo puts back the parts that the undo target touched. Each entry names the
// target before it, so the log itself is the undo stack.
func (l *Log) undo(ctx context.Context, now *Snapshot, request *gamev1.Undo) (effect, error) {
	if next := now.head.GetUndoTarget(); request.Revision != nil && request.GetRevision() != next {
		return effect{}, notNextToUndo(request.GetRevision(), next)
	}
	if err := now.CanUndo(); err != nil {
		return effect{}, err
	}
	target, err := l.EntryAt(ctx, now.key, now.head.GetUndoTarget())
	if err != nil {
		return effect{}, err
	}
	if len(target.GetBefore().ProtoReflect().GetUnknown())+len(target.GetAfter().ProtoReflect().GetUnknown()) > 0 {
		return effect{}, fault.Refuse(fault.SessionUnreadable,
			"Revision %s changed a part of the session that only a newer release can put back. Upgrade this server.",
			fact.Number("revision", target.GetRevision()))
	}
	before, after := reversal(now.State, target)
	state := engine.Patch(now.State, before, after)
	// An imported entry may be forged, so the state that it leads back to is validated. That costs time
	// for every character, so entries after TrustedAfter skip it.
	trustedAfter := now.head.GetTrustedAfter()
	if (trustedAfter == 0 || target.GetRevision() <= trustedAfter) && engine.Check(state) != nil {
		return effect{}, fault.Refuse(engine.NothingToUndo, "refusal.cannotUndo")
	}

	undone := view.Undone(target, state)
	step := &engine.Step{
		State: state, Before: before, After: after,
		Events: summarized(&gamev1.Event{Detail: &gamev1.Event_Undone{Undone: undone}, Alterations: engine.Alterations(now.State, state)}),
	}
	return effect{
		Step: step, undoTarget: target.GetPreviousUndoTarget(), secret: now.secret,
		movesOn: movesOn(target.GetBefore(), target.GetAfter(), target.GetEvents()),
	}, nil
}

func notNextToUndo(revision, next int32) error {
	asked := fact.Number("revision", revision)
	if next == 0 {
		return fault.Refuse(fault.RevisionMismatch, "stale.nothingToUndo", asked.With("undoRevision", "0"))
	}
	return fault.Refuse(fault.RevisionMismatch, "stale.undo", fact.Number("undoRevision", next), asked)
}

// reversal returns the parts that an entry touched, as they are now and as they
// will be once it is undone. An undo never changes the dice's commitment, or fields that
// only a newer release knows, so those keep their current values.
func reversal(now *gamev1.State, target *storagev1.Entry) (before, after *gamev1.State) {
	commitment := now.GetSettings().GetDiceCommitment()
	before = withCommitment(target.GetAfter(), commitment).CloneVT()
	after = withCommitment(target.GetBefore(), commitment).CloneVT()
	keep := func(current, made, restored proto.Message) {
		codec.RebaseUnknown(restored, made, current)
		codec.RebaseUnknown(made, made, current)
	}
	keep(now.GetSettings(), before.GetSettings(), after.GetSettings())
	keep(now.GetScene(), before.GetScene(), after.GetScene())
	for _, made := range before.GetCharacters() {
		id := made.GetCharacter().GetId()
		keep(findCharacter(now, id), made, findCharacter(after, id))
	}
	for _, made := range before.GetPrepared().GetEntries() {
		current, _ := engine.PreparedOf(now, made.GetId())
		restored, _ := engine.PreparedOf(after, made.GetId())
		keep(current, made, restored)
	}
	return before, after
}

// findCharacter returns the character with an id, or nil.
func findCharacter(parts *gamev1.State, id string) *gamev1.CharacterState {
	i, found := slices.BinarySearchFunc(parts.GetCharacters(), id, func(c *gamev1.CharacterState, id string) int {
		return strings.Compare(c.GetCharacter().GetId(), id)
	})
	if !found {
		return nil
	}
	return parts.GetCharacters()[i]
}

// isUndoable reports whether a logged command becomes the undo target. An undo skips one that does not.
func isUndoable(command *gamev1.Command, before, after *gamev1.State, events []*gamev1.Event) bool {
	switch command.GetVerb().(type) {
	case nil, *gamev1.Command_CreateSession, *gamev1.Command_Undo, *gamev1.Command_RevealDice:
		return false
	case *gamev1.Command_UpdateSession, *gamev1.Command_UpdateCharacter, *gamev1.Command_UpdateScene, *gamev1.Command_UpdatePrepared,
		*gamev1.Command_Reveal, *gamev1.Command_Hide, *gamev1.Command_Narrate:
		return !before.EqualVT(after)
	case *gamev1.Command_Batch:
		// Its edits count even if they cancel out.
		return slices.ContainsFunc(events, func(event *gamev1.Event) bool { return len(event.GetAlterations().GetThings()) > 0 }) ||
			slices.ContainsFunc(command.GetBatch().GetCommands(), func(each *gamev1.Command) bool { return isUndoable(each, before, after, nil) })
	default:
		return true
	}
}

// UndoTargetAfter returns the revision that an undo would take back just after an entry.
func UndoTargetAfter(entry *storagev1.Entry) int32 {
	switch {
	case entry.GetCommand().GetUndo() != nil:
		return entry.GetNextUndoTarget()
	case isUndoable(entry.GetCommand(), entry.GetBefore(), entry.GetAfter(), entry.GetEvents()):
		return entry.GetRevision()
	}
	return entry.GetPreviousUndoTarget()
}
