package ledger

import (
	"context"
	"errors"
	"fmt"
	"maps"

	gamev1 "github.com/boonbane/boonbane/gen/boonbane/game/v1"
	"github.com/boonbane/boonbane/internal/fairdice"
	storagev1 "github.com/boonbane/boonbane/internal/gen/boonbane/storage/v1"
	"github.com/boonbane/boonbane/service/internal/store"
	"github.com/boonbane/boonbane/service/internal/store/codec"
)

// An Import builds a session from the log of another. The session does not exist until Publish.
// It is not safe for concurrent use.
type Import struct {
	ledger  *Ledger
	opening Opening
	staging store.Staging
	history history
	head    *storagev1.Head
	// bytesPastLimit is the size of the entries that came after the log was full.
	bytesPastLimit int64
	// buffer holds the entries that have not been sent to staging yet.
	buffer      []store.Entry
	bufferBytes int
}

// BeginImport starts an import, unless the session's id is taken. The caller must Close it.
func (l *Ledger) BeginImport(ctx context.Context, opening Opening) (*Import, error) {
	if _, err := l.store.Check(ctx, opening.Key, ""); err == nil {
		return nil, idTaken(opening.Key)
	} else if !errors.Is(err, store.ErrNotFound) {
		return nil, fmt.Errorf("look for the session: %w", err)
	}
	return &Import{
		ledger: l, opening: opening, staging: l.store.Stage(opening.Key),
		history: history{state: &gamev1.State{}, undoTargets: []int32{0}}, head: &storagev1.Head{},
	}, nil
}

// Close discards what has been staged, unless it has been published.
func (i *Import) Close(ctx context.Context) {
	_ = i.staging.Discard(context.WithoutCancel(ctx)) // The store clears leftovers in time.
}

// State returns the state that the entries so far lead to.
func (i *Import) State() *gamev1.State { return i.history.state }

// BufferedBytes returns the size of the entries that are held in memory.
func (i *Import) BufferedBytes() int { return i.bufferBytes }

// Append adds the next entry. It fails with a *HistoryError if that does not follow from
// the last, and with a refusal if the log is full. After those tests, and before it stores the
// entry, it calls check.
func (i *Import) Append(ctx context.Context, entry *storagev1.Entry, check func() error) error {
	if err := i.checkRoom(entry); err != nil {
		return err
	}
	if err := i.history.add(entry); err != nil {
		return err
	}
	if err := check(); err != nil {
		return err
	}
	logged := encodeEntry(entry)
	i.head.Revision, i.head.Token = logged.Revision, logged.Token
	i.head.LogBytes += int64(len(logged.Data))
	recordTime(i.head, i.head, entry)
	i.head.Format = codec.HeadFormat(i.head, entry)
	i.buffer, i.bufferBytes = append(i.buffer, logged), i.bufferBytes+len(logged.Data)
	if len(i.buffer) < batchEntries && i.bufferBytes <= pageBytes {
		return nil
	}
	return i.flush(ctx)
}

func (i *Import) flush(ctx context.Context) error {
	if err := i.staging.Append(ctx, i.buffer); err != nil {
		return fmt.Errorf("stage the log: %w", err)
	}
	i.buffer, i.bufferBytes = nil, 0
	return nil
}

// Publish creates the session. It adds one entry, which commits to a new dice secret, since
// an export has none.
func (i *Import) Publish(ctx context.Context) (*Snapshot, error) {
	key := i.opening.Key
	i.head.UndoTarget, i.head.MovedOn = i.history.undoTarget(), i.history.movedOn
	exported, secret := &Snapshot{key: key, State: i.history.state, head: i.head}, fairdice.NewSecret()
	imported := changeSecret(exported, secret, &gamev1.Event{Detail: &gamev1.Event_SessionImported{
		SessionImported: &gamev1.SessionImported{NextCommitment: secret.Commitment()},
	}})
	now, write := i.opening.write(exported, imported, imported.entry(exported, Request{}))
	i.buffer = append(i.buffer, *write.Entry)
	if err := i.flush(ctx); err != nil {
		return nil, err
	}
	maps.Copy(write.Put, encodeParts(now.State))
	now.complete(exported, &write)
	err := i.ledger.indexHook(ctx, key, nil, now, func() error {
		return i.staging.Publish(ctx, store.Record{Head: write.Head, Fields: write.Put})
	})
	if errors.Is(err, store.ErrConflict) {
		return nil, idTaken(key)
	} else if err != nil {
		return nil, fmt.Errorf("publish the session: %w", err)
	}
	i.ledger.wrote(Written{Before: &Snapshot{key: key}, After: now})
	return now, nil
}
