package transfer

import (
	"cmp"
	"context"
	"errors"
	"io"

	"github.com/boonbane/boonbane/engine"
	"github.com/boonbane/boonbane/internal/archive"
	"github.com/boonbane/boonbane/internal/fact"
	"github.com/boonbane/boonbane/internal/ids"
	"github.com/boonbane/boonbane/service/internal/fault"
	"github.com/boonbane/boonbane/service/internal/ledger"
)

// Stage reads and checks a whole export, and returns it ready to be published. The session gets
// the export's own id unless opening has one. The caller must Close the result.
func Stage(ctx context.Context, sessions *ledger.Ledger, opening ledger.Opening, in io.Reader) (*ledger.Import, error) {
	metered, err := newMeteredReader(ctx, in)
	if err != nil {
		return nil, err
	}
	reader, err := archive.NewReader(metered)
	if err != nil {
		return nil, err
	}
	reader.Guard = metered.decode
	if opening.Key.Session = cmp.Or(opening.Key.Session, reader.Header().SessionID); !ids.Valid(opening.Key.Session) {
		return nil, damaged(reader.Line(), "its session id is not a valid one")
	}
	staged, err := sessions.BeginImport(ctx, opening)
	if err != nil {
		return nil, err
	}
	if err := copyLog(ctx, staged, reader, metered); err != nil {
		staged.Close(ctx)
		return nil, err
	}
	return staged, nil
}

func copyLog(ctx context.Context, staged *ledger.Import, reader *archive.Reader, metered *meteredReader) error {
	for range reader.Header().Revision {
		entry, err := reader.Next()
		if err != nil {
			return err
		}
		before := staged.State()
		err = staged.Append(ctx, entry, func() error { return checkEntry(entry, before, reader.Line()) })
		if broken, ok := errors.AsType[*ledger.HistoryError](err); ok {
			return damaged(reader.Line(), broken.Error())
		} else if err != nil {
			return err
		}
		metered.finishLine(entry, staged.BufferedBytes())
	}

	state, err := reader.Finish()
	if err != nil {
		return err
	}
	if !state.EqualVT(staged.State()) {
		return damaged(reader.Line(), "its state is not the one that its log leads to")
	}
	if err := engine.Check(state); err != nil {
		return damaged(reader.Line(), "its state is not a valid game: "+err.Error())
	}
	return nil
}

func damaged(line int, why string) error {
	return fault.Refuse(engine.InvalidRequest, "The export is damaged at line %s: %s.", fact.Number("line", line), fact.Text("fault", why))
}
