package ledger

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"maps"

	"github.com/boonbane/boonbane/engine"
	gamev1 "github.com/boonbane/boonbane/gen/boonbane/game/v1"
	"github.com/boonbane/boonbane/internal/archive"
	"github.com/boonbane/boonbane/internal/fact"
	"github.com/boonbane/boonbane/internal/fairdice"
	storagev1 "github.com/boonbane/boonbane/internal/gen/boonbane/storage/v1"
	"github.com/boonbane/boonbane/internal/ids"
	"github.com/boonbane/boonbane/service/internal/admission/budget"
	"github.com/boonbane/boonbane/service/internal/admission/limit"
	"github.com/boonbane/boonbane/service/internal/fault"
	"github.com/boonbane/boonbane/service/internal/store"
	"github.com/boonbane/boonbane/service/internal/store/codec"
)

// batchEntries is how many entries an export or import moves at a time.
const batchEntries = 500

// Export writes a snapshot and its whole log, whatever is played meanwhile.
func (l *Ledger) Export(ctx context.Context, now *Snapshot, out io.Writer) error {
	if now.unknownParts > 0 || codec.HasUnknown(now.head) || codec.HasUnknown(now.State) {
		return notExportable()
	}
	// It takes room for a page at the start, since a refusal later would cut the file short.
	if err := budget.From(ctx).Await(ctx, budget.PageGrowth*int(min(now.head.GetLogBytes(), pageBytes)), limit.Stall); err != nil {
		return err
	}
	ctx = budget.NewContext(ctx, nil)
	last := now.Cursor().Revision
	writer, err := archive.NewWriter(out, archive.Header{SessionID: now.key.Session, Revision: last, Version: int(now.head.GetFormat())})
	if err != nil {
		return err
	}
	for written := int32(0); written < last; {
		entries, err := l.Entries(ctx, now, written, batchEntries)
		if err != nil {
			return err
		}
		for _, entry := range entries {
			if codec.HasUnknown(entry) {
				return notExportable()
			}
			if err := writer.Entry(entry); err != nil {
				return err
			}
		}
		written += int32(len(entries))
	}
	return writer.Finish(now.State)
}

// notExportable refuses what JSON would silently leave out.
func notExportable() error {
	return fault.Refuse(fault.SessionUnreadable,
		"A newer release has stored something in this session that an export from this server would leave out. Upgrade this server.")
}

// Import makes a session from an export, under the export's own id unless it is given
// one. Nothing of it exists until all of it has been read and checked.
func (l *Ledger) Import(ctx context.Context, opening Opening, in io.Reader) (*Snapshot, error) {
	intake, err := newIntake(ctx, in)
	if err != nil {
		return nil, err
	}
	reader, err := archive.NewReader(intake)
	if err != nil {
		return nil, err
	}
	reader.Guard = intake.decode
	opening.Key.Session = cmp.Or(opening.Key.Session, reader.Header().SessionID)
	key := opening.Key
	if !ids.Valid(key.Session) {
		return nil, badExport(reader, "its session id is not a valid one")
	}
	if _, err := l.store.Check(ctx, key, ""); err == nil {
		return nil, idTaken(key)
	} else if !errors.Is(err, store.ErrNotFound) {
		return nil, fmt.Errorf("look for the session: %w", err)
	}

	staging := l.store.Stage(key)
	defer staging.Discard(context.WithoutCancel(ctx)) //nolint:errcheck // The store clears leftovers in time.
	exported, err := l.stageLog(ctx, key, reader, intake, staging)
	if err != nil {
		return nil, err
	}

	// An export has no secret, so the session commits to a new one.
	secret := fairdice.NewSecret()
	imported := changeSecret(exported, secret, &gamev1.Event{Detail: &gamev1.Event_SessionImported{
		SessionImported: &gamev1.SessionImported{NextCommitment: secret.Commitment()},
	}})
	now, write := opening.write(exported, imported, imported.entry(exported, Request{}))
	if err := staging.Append(ctx, []store.Entry{*write.Entry}); err != nil {
		return nil, fmt.Errorf("stage the log: %w", err)
	}
	maps.Copy(write.Put, encodeParts(now.State))
	now.complete(exported, &write)
	err = l.linking(ctx, now.links(), func() error { return staging.Publish(ctx, store.Record{Head: write.Head, Fields: write.Put}) })
	if errors.Is(err, store.ErrConflict) {
		return nil, idTaken(key)
	} else if err != nil {
		return nil, fmt.Errorf("publish the session: %w", err)
	}
	l.wrote(0, now)
	return now, nil
}

// stageLog copies an export's log into staging, and returns the session that it
// leads to.
func (l *Ledger) stageLog(ctx context.Context, key store.Key, reader *archive.Reader, intake *intake, staging store.Staging) (*Snapshot, error) {
	history := history{state: &gamev1.State{}, undoTargets: []int32{0}}
	head := &storagev1.Head{}
	var batch []store.Entry
	var log importedLog
	for stagedBytes := int64(0); head.GetRevision() < reader.Header().Revision; {
		entry, err := reader.Next()
		if err != nil {
			return nil, err
		}
		if err := history.add(entry); err != nil {
			return nil, badExport(reader, err.Error())
		}
		logged := encodeEntry(entry)
		batch = append(batch, logged)
		head.Revision, head.Token = logged.Revision, logged.Token
		head.LogBytes += int64(len(logged.Data))
		head.Format = codec.HeadFormat(head, entry)
		if err := l.admitImported(key, &log, entry, int64(len(logged.Data))); err != nil {
			return nil, err
		}
		if len(batch) == batchEntries || head.LogBytes-stagedBytes > pageBytes || head.Revision == reader.Header().Revision {
			if err := staging.Append(ctx, batch); err != nil {
				return nil, fmt.Errorf("stage the log: %w", err)
			}
			batch, stagedBytes = nil, head.LogBytes
		}
		intake.keep(entry, int(head.LogBytes-stagedBytes))
	}

	state, err := reader.Finish()
	if err != nil {
		return nil, err
	}
	if !state.EqualVT(history.state) {
		return nil, badExport(reader, "its state is not the one that its log leads to")
	}
	if err := engine.Check(state); err != nil {
		return nil, badExport(reader, "its state is not a valid game: "+err.Error())
	}
	head.UndoTarget, head.MovedOn = history.undoTarget(), history.movedOn
	return &Snapshot{key: key, State: state, head: head}, nil
}

func badExport(reader *archive.Reader, why string) error {
	return fault.Refuse(engine.InvalidRequest, "The export is damaged at line %s: %s.", fact.Number("line", reader.Line()), fact.Text("fault", why))
}
