package ledger

import (
	"cmp"
	"context"
	"errors"
	"fmt"

	"github.com/boonbane/boonbane/engine"
	gamev1 "github.com/boonbane/boonbane/gen/boonbane/game/v1"
	"github.com/boonbane/boonbane/internal/fact"
	"github.com/boonbane/boonbane/internal/fieldmask"
	storagev1 "github.com/boonbane/boonbane/internal/gen/boonbane/storage/v1"
	"github.com/boonbane/boonbane/internal/marks"
	"github.com/boonbane/boonbane/internal/verbs"
	"github.com/boonbane/boonbane/service/internal/access"
	"github.com/boonbane/boonbane/service/internal/fault"
	"github.com/boonbane/boonbane/service/internal/permit"
	"github.com/boonbane/boonbane/service/internal/store"
	"github.com/boonbane/boonbane/service/internal/view"
)

// replayForCaller is [Log.replay], and also checks that the caller may still see the first result.
func (l *Ledger) replayForCaller(ctx context.Context, key store.Key, request Request, failure error) (*storagev1.Entry, view.Reader, error) {
	entry, verdict := l.Log.replay(ctx, key, request, failure)
	if verdict != nil && fault.ReasonOf(fault.Status(verdict)) != fault.RequestIDReused {
		return nil, view.Reader{}, verdict
	}
	reader := view.Reader{View: view.Director}
	if request.Caller.Kind != access.Key {
		// The store checks for a receipt before it compares heads, so the cached seats may be stale.
		seated, now, err := l.ReadAs(ctx, key, request.Caller)
		if err != nil {
			return nil, view.Reader{}, err
		}
		if reader = seated.Reader(now.State); reader.MissesAny(entry) {
			// Treat the command as a different one, or the response would confirm a guess at a whisper.
			entry, verdict = nil, reused(entry)
		}
		verdict = cmp.Or(permit.MayReplay(seated, now.State, request.Move, entry), verdict)
	}
	if verdict != nil {
		return nil, view.Reader{}, verdict
	}
	return entry, reader, nil
}

// replay returns the entry of a failed request if its id has a receipt, and otherwise failure.
// A refusal is looked up too, since the rules often refuse a command that has already been applied.
func (l *Log) replay(ctx context.Context, key store.Key, request Request, failure error) (*storagev1.Entry, error) {
	_, refused := errors.AsType[*engine.Refusal](failure)
	repeated := errors.Is(failure, store.ErrRepeat)
	if request.ID == "" || !refused && !repeated {
		return nil, failure
	}
	status, err := l.store.Check(ctx, key, request.ID)
	if err != nil {
		return nil, fmt.Errorf("look for a receipt: %w", err)
	}
	if status.Receipt == 0 && refused {
		return nil, failure
	}
	entry, err := l.EntryAt(ctx, key, status.Receipt)
	if err != nil {
		return nil, err
	}
	if entry.GetRequestId() != request.ID {
		return nil, ErrHistoryLost
	}
	if !canonical(entry.GetCommand()).EqualVT(canonical(request.Move.Command())) {
		return nil, reused(entry)
	}
	return entry, nil
}

func reused(first *storagev1.Entry) error {
	return fault.Refuse(fault.RequestIDReused,
		"This requestId was used at revision %s for a different command. Give each command its own.", fact.Number("revision", first.GetRevision()))
}

// canonical returns a copy of a command with its output-only fields cleared and its masks normalized,
// so that a repeat compares equal to the first request.
func canonical(command *gamev1.Command) *gamev1.Command {
	command = command.CloneVT()
	marks.ClearOutputOnly(command.ProtoReflect())
	for _, each := range verbs.Each(command) {
		fieldmask.Normalize(each.GetUpdateSession().GetUpdateMask(), each.GetUpdateSession().GetSession())
		fieldmask.Normalize(each.GetUpdateCharacter().GetUpdateMask(), each.GetUpdateCharacter().GetCharacter())
		fieldmask.Normalize(each.GetUpdateScene().GetUpdateMask(), each.GetUpdateScene().GetScene())
		fieldmask.Normalize(each.GetUpdatePrepared().GetUpdateMask(), each.GetUpdatePrepared().GetPrepared())
	}
	return command
}
