package backup

import (
	"context"
	"errors"
	"fmt"
	"io"
	"iter"
	"time"

	"github.com/boonbane/boonbane/internal/backupfile"
	storagev1 "github.com/boonbane/boonbane/internal/gen/boonbane/storage/v1"
	"github.com/boonbane/boonbane/service/internal/store"
	"github.com/boonbane/boonbane/service/internal/store/codec"
)

// A Target is where a backup is restored.
type Target struct {
	// Begin opens the store. It is called once the backup's header has been accepted.
	Begin func(context.Context) (store.Restorer, error)
	// LinksOf yields the entries that people's indexes should have for a session. A backup
	// does not copy the indexes, which could not be read at the same instant as the sessions.
	LinksOf func(store.Key, store.Record) iter.Seq2[store.Index, store.Link]
}

// Restore fills an empty store from a backup. If it fails, it removes what it wrote.
func Restore(ctx context.Context, in io.Reader, target Target) (backupfile.Summary, error) {
	file, err := backupfile.NewReader(in)
	if err != nil {
		return backupfile.Summary{}, err
	}
	if format := file.Header().GetStoredFormat(); format > codec.Version {
		return backupfile.Summary{}, fmt.Errorf("%w (its stored format is %d, and this release reads up to %d)", backupfile.ErrTooNew, format, codec.Version)
	}
	restorer, err := target.Begin(ctx)
	if err != nil {
		return backupfile.Summary{}, err
	}
	l := &loader{Target: target, store: restorer, started: file.Header().GetStartTime().AsTime()}
	if err = l.loadAll(ctx, file); err == nil {
		return l.summary, nil
	}
	if abortErr := restorer.Abort(context.WithoutCancel(ctx)); abortErr != nil {
		return backupfile.Summary{}, fmt.Errorf("%w. What had been restored could not be removed (%w), so run the restore again", err, abortErr)
	}
	return backupfile.Summary{}, fmt.Errorf("%w. Nothing was restored", err)
}

type loader struct {
	Target
	store store.Restorer
	// started is when the backup began.
	started time.Time
	// open is the session whose log is being loaded, or the zero Key.
	open    store.Key
	summary backupfile.Summary
}

func (l *loader) loadAll(ctx context.Context, file *backupfile.Reader) error {
	for record, err := range file.Records() {
		if err == nil {
			err = l.load(ctx, record)
		}
		if err != nil {
			return err
		}
		l.summary.Add(record)
	}
	if err := l.moveTo(store.Key{}); err != nil {
		return err
	}
	return l.store.Finish(ctx)
}

func (l *loader) load(ctx context.Context, record *storagev1.BackupRecord) error {
	switch record := record.GetKind().(type) {
	case *storagev1.BackupRecord_Tenant:
		return l.store.PutTenant(ctx, record.Tenant.GetId(), record.Tenant.GetRecord())
	case *storagev1.BackupRecord_Log:
		if err := l.moveTo(keyOf(record.Log)); err != nil {
			return err
		}
		return l.store.AppendLog(ctx, l.open, decodeChunk(record.Log))
	case *storagev1.BackupRecord_DiscardLog:
		return l.discardLog(ctx)
	case *storagev1.BackupRecord_Session:
		return l.loadSession(ctx, record.Session)
	case *storagev1.BackupRecord_Deletion:
		return l.loadDeletion(ctx, record.Deletion)
	case *storagev1.BackupRecord_Damage:
		return nil
	case nil:
		return fmt.Errorf("%w (it has a kind of record that this release does not know)", backupfile.ErrTooNew)
	default:
		return fmt.Errorf("%w: it has a record out of place", backupfile.ErrDamaged)
	}
}

// moveTo makes key the open session. It fails if another session's log is still open.
func (l *loader) moveTo(key store.Key) error {
	if l.open != key && l.open != (store.Key{}) {
		return fmt.Errorf("%w: session %q has a log and no state", backupfile.ErrDamaged, l.open.Session)
	}
	l.open = key
	return nil
}

func (l *loader) discardLog(ctx context.Context) error {
	key := l.open
	if l.open = (store.Key{}); key == l.open {
		return nil
	}
	return l.store.DiscardLog(ctx, key)
}

func (l *loader) loadSession(ctx context.Context, session *storagev1.BackupSession) error {
	key, state := keyOf(session), decodeState(session)
	if err := l.moveTo(key); err != nil {
		return err
	}
	l.open = store.Key{}
	if err := l.store.PutSession(ctx, key, state); err != nil {
		return fmt.Errorf("restore session %q of tenant %q: %w", key.Session, key.Tenant, err)
	}
	for index, link := range l.LinksOf(key, store.Record{Head: state.Head, Fields: state.Fields}) {
		if err := l.store.AddLink(ctx, index, link); err != nil {
			return err
		}
	}
	return nil
}

// loadDeletion skips the deletion of a session that was copied before it was deleted. That
// session exists again, so its webhooks must not be told that it is gone.
func (l *loader) loadDeletion(ctx context.Context, deletion *storagev1.BackupDeletion) error {
	delivery, tombstone := decodeDeletion(deletion)
	if tombstone.Time.After(l.started) {
		stored, err := l.store.Head(ctx, delivery.Key)
		if err != nil && !errors.Is(err, store.ErrNotFound) {
			return err
		}
		if head := (&storagev1.Head{}); codec.Decode(stored, head) == nil && head.GetCreateTime().AsTime().Before(tombstone.Time) {
			return nil
		}
	}
	return l.store.PutTombstone(ctx, delivery, tombstone)
}
