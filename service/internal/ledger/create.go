package ledger

import (
	"cmp"
	"context"
	"errors"

	"github.com/boonbane/boonbane/engine"
	gamev1 "github.com/boonbane/boonbane/gen/boonbane/game/v1"
	"github.com/boonbane/boonbane/internal/fact"
	"github.com/boonbane/boonbane/internal/fairdice"
	storagev1 "github.com/boonbane/boonbane/internal/gen/boonbane/storage/v1"
	"github.com/boonbane/boonbane/internal/ids"
	"github.com/boonbane/boonbane/service/internal/access"
	"github.com/boonbane/boonbane/service/internal/fault"
	"github.com/boonbane/boonbane/service/internal/store"
	"github.com/boonbane/boonbane/service/internal/store/codec"
)

// An Opening holds the parameters of a new session: its key, and who creates it.
type Opening struct {
	// Key may leave the session's id out.
	Key store.Key
	// RequestID, unless empty, is an idempotency key: a repeat returns the first result.
	RequestID string
	Caller    access.Caller
	// Host is set if the caller is a person.
	Host *Host
}

// A Host is what a session records of the person who creates it.
type Host struct {
	Seat    *storagev1.Seat
	Creator *storagev1.Creator
}

// Create stores a new session, and returns it at revision 1. A repeat with the same request
// id returns that too, whatever has been played since.
func (l *Ledger) Create(ctx context.Context, opening Opening, session *gamev1.Session) (*Snapshot, error) {
	step, err := engine.New(session, chance{})
	if err != nil {
		return nil, err
	}
	return l.begin(ctx, opening, step, session, "")
}

// Copy is Create from the whole state of a session. It takes the name from asked, if that has one.
func (l *Ledger) Copy(ctx context.Context, opening Opening, source *Snapshot, asked *gamev1.Session) (*Snapshot, error) {
	if source.unknownParts > 0 {
		return nil, unreadable("state", codec.ErrTooNew)
	}
	settings := source.State.GetSettings().CloneVT()
	settings.Name = cmp.Or(asked.GetName(), settings.GetName())
	return l.begin(ctx, opening, &engine.Step{
		State:  &gamev1.State{Settings: settings, Scene: source.State.GetScene(), Characters: source.State.GetCharacters(), Prepared: source.State.GetPrepared()},
		Before: &gamev1.State{},
		Events: summarized(&gamev1.Event{Detail: &gamev1.Event_SessionCreated{SessionCreated: &gamev1.SessionCreated{Name: settings.GetName()}}}),
	}, asked, ids.Derive(source.key.Session))
}

// begin stores a session's first step. asked and copyOf are logged, to tell a repeated request
// from a different one that reuses its id.
func (l *Ledger) begin(ctx context.Context, opening Opening, step *engine.Step, asked *gamev1.Session, copyOf string) (*Snapshot, error) {
	key := store.Key{Tenant: opening.Key.Tenant, Session: cmp.Or(opening.Key.Session, ids.New())}
	created := effect{Step: step, secret: fairdice.NewSecret()}
	step.State = withCommitment(step.State, created.secret.Commitment())
	step.After = step.State
	request := Request{ID: opening.RequestID, Move: engine.NewMove(&gamev1.Command{Verb: &gamev1.Command_CreateSession{CreateSession: asked}})}

	nothing := &Snapshot{key: key}
	entry := created.entry(nothing, request)
	entry.CopyOf = copyOf
	first, write := opening.write(nothing, created, entry)
	err := l.attempt(ctx, nothing, func(*Snapshot) (*Snapshot, store.Write, error) {
		return first, write, l.checkRoom(key, first.head.GetLogBytes())
	}, false)
	switch {
	case err == nil:
		return first, nil
	case errors.Is(err, store.ErrConflict):
		return nil, idTaken(key)
	case !errors.Is(err, store.ErrRepeat):
		return nil, err
	}

	again := &Snapshot{key: key}
	if opening.Caller.Kind == access.Person {
		// Their seat may have been removed or demoted since.
		_, now, err := l.ReadAs(ctx, key, opening.Caller)
		if err != nil {
			return nil, err
		}
		again.Seats = now.Seats
	}
	if entry, err = l.Log.replay(ctx, key, request, err); err != nil {
		return nil, err
	} else if entry.GetCopyOf() != copyOf {
		return nil, reused(entry)
	}
	again.State, again.head = entry.GetAfter(), &storagev1.Head{Revision: 1, Token: entry.GetToken()}
	return again, nil
}

// write is effect.write for the entry that creates or imports a session.
func (o Opening) write(before *Snapshot, e effect, entry *storagev1.Entry) (*Snapshot, store.Write) {
	first, write := e.write(before, entry)
	first.head.CreateTime = entry.GetTime()
	if o.Host != nil {
		first.setSeat(o.Host.Seat.GetId(), o.Host.Seat, &write)
		first.summary = &storagev1.Summary{Creator: o.Host.Creator}
	}
	return first, write
}

func idTaken(key store.Key) error {
	return fault.Refuse(engine.AlreadyExists, "There is already a session %s. Pick another id, or delete that one first.", fact.Quoted("sessionId", key.Session))
}
