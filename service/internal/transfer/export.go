// Package transfer exports a session as text, and imports one. Package archive has the format.
package transfer

import (
	"context"
	"errors"
	"io"
	"time"

	"github.com/boonbane/boonbane/internal/archive"
	storagev1 "github.com/boonbane/boonbane/internal/gen/boonbane/storage/v1"
	"github.com/boonbane/boonbane/service/internal/admission/budget"
	"github.com/boonbane/boonbane/service/internal/admission/limit"
	"github.com/boonbane/boonbane/service/internal/fault"
	"github.com/boonbane/boonbane/service/internal/ledger"
	"github.com/boonbane/boonbane/service/internal/store/codec"
)

// pageEntries is the most entries that an export reads at a time.
const pageEntries = 500

// Export writes a snapshot and its whole log, whatever is played meanwhile.
func Export(ctx context.Context, sessions *ledger.Ledger, now *ledger.Snapshot, out io.Writer) error {
	if now.HasUnknown() {
		return notExportable()
	}
	last := now.Cursor().Revision
	writer, err := archive.NewWriter(out, archive.Header{SessionID: now.Key().Session, Revision: last, Version: now.Format()})
	if err != nil {
		return err
	}
	release := budget.From(ctx).Mark()
	for written := int32(0); written < last; release() {
		entries, err := readPage(ctx, sessions, now, written)
		if err != nil {
			return err
		}
		for _, entry := range entries {
			if codec.HasUnknown(entry) {
				return notExportable()
			}
			entry.NewWaits = nil // No webhook is sent an imported entry, and an earlier release cannot read the field.
			if err := writer.Entry(entry); err != nil {
				return err
			}
		}
		written += int32(len(entries))
	}
	return writer.Finish(now.State)
}

// readPage waits for the memory that a page takes. Only the first page gives up, since a
// refusal after that would cut the file short.
func readPage(ctx context.Context, sessions *ledger.Ledger, now *ledger.Snapshot, after int32) ([]*storagev1.Entry, error) {
	for began := time.Now(); ; {
		entries, err := sessions.Log.Entries(ctx, now, after, pageEntries)
		if !errors.Is(err, fault.ErrOverloaded) || after == 0 && time.Since(began) >= limit.Stall {
			return entries, err
		}
	}
}

// notExportable refuses a session with fields that JSON would silently leave out.
func notExportable() error {
	return fault.Refuse(fault.SessionUnreadable,
		"A newer release has stored something in this session that an export from this server would leave out. Upgrade this server.")
}
