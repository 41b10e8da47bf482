package ledger

import (
	"context"
	"errors"
	"math/rand/v2"

	"google.golang.org/protobuf/types/known/timestamppb"

	"github.com/boonbane/boonbane/engine"
	gamev1 "github.com/boonbane/boonbane/gen/boonbane/game/v1"
	"github.com/boonbane/boonbane/internal/fairdice"
	storagev1 "github.com/boonbane/boonbane/internal/gen/boonbane/storage/v1"
	"github.com/boonbane/boonbane/service/internal/access"
	"github.com/boonbane/boonbane/service/internal/fault"
	"github.com/boonbane/boonbane/service/internal/permit"
	"github.com/boonbane/boonbane/service/internal/store"
	"github.com/boonbane/boonbane/service/internal/store/codec"
	"github.com/boonbane/boonbane/service/internal/view"
	"github.com/boonbane/boonbane/service/internal/waiting"
)

// A Request is a command for a stored session.
type Request struct {
	Caller access.Caller
	Move   engine.Move
	// ID, unless empty, is an idempotency key: a repeat returns the first result.
	ID                             string
	ExpectedRevision, SeenRevision *int32
	Limits                         Limits
}

// Limits are the checks on a caller that can be made only during a commit. admission.Call
// is the implementation.
type Limits interface {
	// RunCommands runs job, which applies a batch of commands to a session with so many characters.
	RunCommands(commands, characters int, job func() error) error
	// AllowLog refuses a caller who may add nothing more to the log.
	AllowLog(caller access.Caller) error
	// ChargeLog counts bytes that the caller adds to the log. The first call of refund gives them back.
	ChargeLog(caller access.Caller, bytes int64) (refund func())
}

// Submit applies a command exactly once. It returns the log entry, and the caller as its reader,
// with the seat that they had at the commit. The command is authorised against the state that it changes.
func (l *Ledger) Submit(ctx context.Context, key store.Key, request Request) (*storagev1.Entry, view.Reader, error) {
	var entry *storagev1.Entry
	var reader view.Reader
	// The log allowance is charged before the write, which can succeed even if the caller disconnects.
	refund := func() {}
	err := l.commit(ctx, key, func(now *Snapshot) (next *Snapshot, write store.Write, err error) {
		refund()
		// The seat may have changed since admission.
		caller, err := request.Caller.ResolveSeat(now.Seats)
		if err != nil {
			return nil, write, err
		}
		request.Caller = caller
		effect, err := l.decide(ctx, now, request)
		if err != nil {
			return nil, write, err
		}
		if err := l.checkLogLimits(ctx, now, request); err != nil {
			return nil, write, err
		}
		entry, reader = effect.entry(now, request), caller.Reader(effect.State)
		entry.NewWaits = waiting.Record(entry, now.State, effect.State, now.Seats)
		next, write = effect.write(now, entry)
		write.Urgent = entry.GetCommand().GetRevealDice() != nil
		refund = request.Limits.ChargeLog(caller, int64(len(write.Entry.Data)))
		return next, write, nil
	})
	if err != nil {
		if !IsOutcomeUnknown(err) {
			refund()
		}
		return l.replayForCaller(ctx, key, request, hideAbsence(request.Caller, err))
	}
	return entry, reader, nil
}

func (l *Ledger) decide(ctx context.Context, now *Snapshot, request Request) (effect, error) {
	caller := request.Caller
	check := permitFor(caller, now.key)
	// A denial is returned at once, except ROLL_CALLED. Like the engine's refusals it depends on the
	// state of play, so a stale revision is reported first.
	denial := check(now.State, request.Move)
	if refusal, _ := errors.AsType[*engine.Refusal](denial); denial != nil && (refusal == nil || refusal.Reason != fault.RollCalled) {
		return effect{}, denial
	}
	revision := now.head.GetRevision()
	if expected := request.ExpectedRevision; expected != nil && *expected != revision {
		return effect{}, now.CheckRevision(*expected)
	}
	if request.SeenRevision != nil {
		if err := l.Log.checkSeen(ctx, now, request); err != nil {
			return effect{}, err
		}
	}
	if denial != nil {
		return effect{}, denial
	}
	switch verb := request.Move.Command().GetVerb().(type) {
	case *gamev1.Command_Undo:
		return l.Log.undo(ctx, now, verb.Undo)
	case *gamev1.Command_RevealDice:
		return revealDice(now), nil
	}
	var step *engine.Step
	batch := request.Move.Command().GetBatch().GetCommands()
	err := request.Limits.RunCommands(len(batch), len(now.State.GetCharacters()), func() (err error) {
		step, err = permit.KeepNotes(caller, request.Move).ApplyWith(now.State, chance{now.secret.Dice(revision+1, request.ID)}, check)
		return err
	})
	if err != nil {
		return effect{}, err
	}
	e := effect{Step: step, undoTarget: now.head.GetUndoTarget(), secret: now.secret, movesOn: movesOn(step.Before, step.After, step.Events)}
	if isUndoable(request.Move.Command(), step.Before, step.After, step.Events) {
		e.undoTarget = revision + 1
	}
	e.seat = permit.SeatAfter(caller, step)
	return e, nil
}

// permitFor checks a move, and then each of its batch, for what the engine does not know:
// who is calling, and the session's id.
func permitFor(caller access.Caller, key store.Key) engine.Permit {
	may := permit.For(caller)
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

// An effect is a step of the game, with the ledger's own state after it.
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
	write := store.Write{Put: encodeParts(e.After), Remove: removedFields(e.Before, e.After), Entry: &logged}

	next := *now
	next.State, next.secret, next.newEntry = e.State, e.secret, entry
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
		UndoTarget: e.undoTarget,
		LogBytes:   now.head.GetLogBytes() + int64(len(logged.Data)),
		Format:     codec.HeadFormat(now.head, entry),
	})
	recordTime(next.head, now.head, entry)
	return &next, write
}
