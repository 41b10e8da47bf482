package ledger

import (
	"context"
	"math/rand/v2"

	"google.golang.org/protobuf/types/known/timestamppb"

	"github.com/boonbane/boonbane/engine"
	gamev1 "github.com/boonbane/boonbane/gen/boonbane/game/v1"
	"github.com/boonbane/boonbane/internal/fairdice"
	storagev1 "github.com/boonbane/boonbane/internal/gen/boonbane/storage/v1"
	"github.com/boonbane/boonbane/service/internal/access"
	"github.com/boonbane/boonbane/service/internal/admission/budget"
	"github.com/boonbane/boonbane/service/internal/admission/limit"
	"github.com/boonbane/boonbane/service/internal/fault"
	"github.com/boonbane/boonbane/service/internal/store"
	"github.com/boonbane/boonbane/service/internal/view"
)

// A Request is a command for a stored session.
type Request struct {
	Caller access.Caller
	Move   engine.Move
	// ID, unless empty, makes a repeat of the request get the first answer.
	ID                             string
	ExpectedRevision, SeenRevision *int32
	// Throttle, unless nil, limits what a player adds to the log.
	Throttle *access.Throttle
}

// Submit applies a command exactly once, and returns the change as its caller may see
// it. The caller's right to it is judged here, on the very state that it would change.
func (l *Ledger) Submit(ctx context.Context, key store.Key, request Request) (*gamev1.Change, error) {
	var entry *storagev1.Entry
	// An entry is paid for before it is written, since a caller who hangs up may have it land unheard.
	refund := func() {}
	err := l.commit(ctx, key, func(now *Snapshot) (next *Snapshot, write store.Write, err error) {
		refund()
		// A person may have another seat than when they were let in.
		caller, err := request.Caller.ResolveSeat(now.Seats)
		if err != nil {
			return nil, write, err
		}
		request.Caller = caller
		effect, err := l.decide(ctx, now, request)
		if err != nil {
			return nil, write, err
		}
		if err := l.admit(ctx, now, request); err != nil {
			return nil, write, err
		}
		entry = effect.entry(now, request)
		next, write = effect.write(now, entry)
		write.Urgent = entry.GetCommand().GetRevealDice() != nil
		refund = request.Throttle.Logged(caller, int64(len(write.Entry.Data)))
		return next, write, nil
	})
	if err != nil {
		if !isUnanswered(err) {
			refund()
		}
		return l.answerAgain(ctx, key, request, unseated(request.Caller, err))
	}
	return ChangeOf(request.Caller.View(), entry), nil
}

func (l *Ledger) decide(ctx context.Context, now *Snapshot, request Request) (effect, error) {
	caller := request.Caller
	permit := permitFor(caller, now.key)
	if err := permit(now.State, request.Move); err != nil {
		return effect{}, err
	}
	revision := now.head.GetRevision()
	if expected := request.ExpectedRevision; expected != nil && *expected != revision {
		return effect{}, now.CheckRevision(*expected)
	}
	if seen := request.SeenRevision; seen != nil {
		if err := l.checkSeen(ctx, now, *seen); err != nil {
			return effect{}, err
		}
	}
	switch verb := request.Move.Command().GetVerb().(type) {
	case *gamev1.Command_Undo:
		return l.undo(ctx, now, verb.Undo)
	case *gamev1.Command_RevealDice:
		return revealDice(now), nil
	}
	var step *engine.Step
	// A batch weighs what it holds, and any other command is ordinary.
	work := limit.WorkOf(len(request.Move.Command().GetBatch().GetCommands()), len(now.State.GetCharacters()))
	err := budget.From(ctx).Work(ctx, work, func() (err error) {
		step, err = request.Move.ApplyWith(now.State, chance{now.secret.Dice(revision+1, request.ID)}, permit)
		return err
	})
	if err != nil {
		return effect{}, err
	}
	e := effect{Step: step, undoTarget: now.head.GetUndoTarget(), secret: now.secret, movesOn: movesOn(step.Before, step.After, step.Events)}
	if isUndoable(request.Move.Command(), step.Before, step.After, step.Events) {
		e.undoTarget = revision + 1
	}
	e.seat = caller.SeatAfter(step)
	return e, nil
}

// permitFor checks a move, and then each of its batch, for what the engine does not know:
// who is calling, and the session's id.
func permitFor(caller access.Caller, key store.Key) engine.Permit {
	may := caller.Permit()
	return func(state *gamev1.State, move engine.Move) error {
		if err := may(state, move); err != nil {
			return err
		}
		if id := move.Command().GetUpdateSession().GetSession().GetId(); id != "" && id != key.Session {
			return fault.RefuseField(engine.InvalidRequest, "id", "a session's id cannot be changed")
		}
		return nil
	}
}

// An effect is a step of the game, and what it leaves of the ledger's own state.
type effect struct {
	*engine.Step
	undoTarget int32
	secret     fairdice.Secret
	movesOn    bool
	// seat is the caller's, if the step changed it.
	seat *storagev1.Seat
}

func (e effect) entry(now *Snapshot, request Request) *storagev1.Entry {
	entry := &storagev1.Entry{
		Revision:           now.head.GetRevision() + 1,
		Token:              rand.Uint64(),
		Time:               timestamppb.Now(),
		SeatId:             request.Caller.Seat.GetId(),
		RequestId:          request.ID,
		Command:            request.Move.Command(),
		Events:             e.Events,
		Before:             e.Before,
		After:              e.After,
		Sight:              view.SightOf(now.State, e.Step),
		PreviousUndoTarget: now.head.GetUndoTarget(),
	}
	if entry.GetCommand().GetUndo() != nil {
		entry.NextUndoTarget = new(e.undoTarget)
	}
	return entry
}

func (e effect) write(now *Snapshot, entry *storagev1.Entry) (*Snapshot, store.Write) {
	logged := encodeEntry(entry)
	write := store.Write{Put: encodeParts(e.After), Entry: &logged}
	for _, character := range e.Before.GetCharacters() {
		if _, kept := engine.CharacterOf(e.After, character.GetCharacter().GetId()); !kept {
			write.Remove = append(write.Remove, characterField(character))
		}
	}

	next := *now
	next.State, next.secret = e.State, e.secret
	next.size = max(0, now.size+e.After.SizeVT()-e.Before.SizeVT())
	if e.seat != nil {
		next.setSeat(e.seat.GetId(), e.seat, &write)
	}
	movedOn := now.head.GetMovedOn()
	if e.movesOn || entry.GetRevision() == 1 {
		movedOn = entry.GetRevision()
	}
	next.setHead(&storagev1.Head{
		MovedOn:    movedOn,
		Revision:   entry.GetRevision(),
		Token:      entry.GetToken(),
		EntryTime:  entry.GetTime(),
		UndoTarget: e.undoTarget,
		LogBytes:   now.head.GetLogBytes() + int64(len(logged.Data)),
	})
	return &next, write
}
