package handlers

import (
	"context"

	"google.golang.org/protobuf/proto"

	gamev1 "github.com/boonbane/boonbane/gen/boonbane/game/v1"
	storagev1 "github.com/boonbane/boonbane/internal/gen/boonbane/storage/v1"
	"github.com/boonbane/boonbane/locale"
	"github.com/boonbane/boonbane/service/internal/admission"
	"github.com/boonbane/boonbane/service/internal/ledger"
	"github.com/boonbane/boonbane/service/internal/render"
	"github.com/boonbane/boonbane/service/internal/store"
	"github.com/boonbane/boonbane/service/internal/view"
)

// A call adds the handlers' helper methods to an admitted call.
type call struct{ *admission.Call }

func callOf(ctx context.Context) call { return call{admission.From(ctx)} }

type sessionRequest interface{ GetSessionId() string }

func (c call) key(request sessionRequest) store.Key {
	return store.Key{Tenant: c.Tenant, Session: request.GetSessionId()}
}

// read returns the call, and the session that its request names.
func (a *API) read(ctx context.Context, request sessionRequest) (call, *ledger.Snapshot, error) {
	c := callOf(ctx)
	now, err := c.Read(request.GetSessionId())
	return c, now, err
}

// costPerPart is the cost of copying one character or event into the players' view.
const costPerPart = 1 << 10

// renderSession returns a session in the caller's view.
func (c call) renderSession(now *ledger.Snapshot) (session *gamev1.Session, err error) {
	// The players' view skips the prepared entries. They are immutable, so their cached size is valid.
	size := max(now.Size()-proto.MarshalOptions{UseCachedSize: true}.Size(now.State.GetPrepared()), 0)
	err = c.Run(c.viewCost(size+costPerPart*len(now.State.GetCharacters())), func() error {
		session = render.Session(c.View(), now)
		return nil
	})
	return session, err
}

// renderChanges returns entries of the snapshot's log as the caller sees them.
func (c call) renderChanges(log *ledger.Log, now *ledger.Snapshot, entries []*storagev1.Entry) ([]*gamev1.Change, error) {
	wording, err := c.wording(log, c.View(), now.Key(), entries...)
	if err != nil {
		return nil, err
	}
	parts := len(entries)
	for _, entry := range entries {
		parts += len(entry.GetAfter().GetCharacters())
	}
	cost := costPerPart * parts
	if wording.Language == locale.English() { // Another language copies the director's events too.
		cost = c.viewCost(cost)
	}
	changes := make([]*gamev1.Change, len(entries))
	return changes, c.Run(cost, func() error {
		for i, entry := range entries {
			changes[i] = wording.Apply(render.Change(c.Reader(now.State), entry))
		}
		return nil
	})
}

// viewCost returns the cost of making the caller's view, given that of the players'.
func (c call) viewCost(cost int) int {
	if c.View() == view.Director {
		return 0 // The director's view copies nothing.
	}
	return cost
}
