package handlers

import (
	"context"

	gamev1 "github.com/boonbane/boonbane/gen/boonbane/game/v1"
	storagev1 "github.com/boonbane/boonbane/internal/gen/boonbane/storage/v1"
	"github.com/boonbane/boonbane/service/internal/admission/budget"
	"github.com/boonbane/boonbane/service/internal/ledger"
	"github.com/boonbane/boonbane/service/internal/view"
)

// workPerPart is what it costs to copy a character into the players' view, whatever that leaves out.
const workPerPart = 1 << 10

// sessionIn returns a session as one view has it, in the caller's turn if that is much work.
func sessionIn(ctx context.Context, sees view.View, now *ledger.Snapshot) (session *gamev1.Session, err error) {
	err = filter(ctx, sees, now.Size()+workPerPart*len(now.State.GetCharacters()), func() { session = now.Session(sees) })
	return session, err
}

// changesIn is the same for log entries.
func changesIn(ctx context.Context, sees view.View, entries []*storagev1.Entry) ([]*gamev1.Change, error) {
	parts := len(entries)
	for _, entry := range entries {
		parts += len(entry.GetAfter().GetCharacters())
	}
	changes := make([]*gamev1.Change, len(entries))
	return changes, filter(ctx, sees, workPerPart*parts, func() {
		for i, entry := range entries {
			changes[i] = ledger.ChangeOf(sees, entry)
		}
	})
}

func filter(ctx context.Context, sees view.View, work int, job func()) error {
	if sees == view.Director {
		work = 0 // Nothing is copied.
	}
	return budget.From(ctx).Work(ctx, work, func() error {
		job()
		return nil
	})
}
