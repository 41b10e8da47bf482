package watch

import (
	"sync"

	apiv1 "github.com/boonbane/boonbane/gen/boonbane/api/v1"
	storagev1 "github.com/boonbane/boonbane/internal/gen/boonbane/storage/v1"
	"github.com/boonbane/boonbane/service/internal/ledger"
	"github.com/boonbane/boonbane/service/internal/render"
	"github.com/boonbane/boonbane/service/internal/rpc"
	"github.com/boonbane/boonbane/service/internal/view"
)

// A Change is a log entry to send to watchers. It is rendered once for each view, however
// many watchers there are.
type Change struct {
	Cursor   ledger.Cursor
	messages [2]func() *rpc.Shared // by view
}

func changesOf(entries []*storagev1.Entry) []Change {
	changes := make([]Change, len(entries))
	for i, entry := range entries {
		changes[i].Cursor = ledger.CursorOf(entry)
		for _, sees := range []view.View{view.Players, view.Director} {
			changes[i].messages[sees] = sync.OnceValue(func() *rpc.Shared {
				return rpc.Share(&apiv1.WatchSessionResponse{Message: &apiv1.WatchSessionResponse_Change{Change: render.Change(sees, entry)}})
			})
		}
	}
	return changes
}

// Message returns what a stream in one view sends.
func (c Change) Message(sees view.View) *rpc.Shared { return c.messages[sees]() }
