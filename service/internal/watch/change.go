package watch

import (
	"sync"

	apiv1 "github.com/boonbane/boonbane/gen/boonbane/api/v1"
	storagev1 "github.com/boonbane/boonbane/internal/gen/boonbane/storage/v1"
	"github.com/boonbane/boonbane/locale"
	"github.com/boonbane/boonbane/service/internal/ledger"
	"github.com/boonbane/boonbane/service/internal/render"
	"github.com/boonbane/boonbane/service/internal/rpc"
	"github.com/boonbane/boonbane/service/internal/view"
)

// A Change is a log entry to send to watchers. It is rendered once for each audience and language,
// however many watchers there are. It is safe for concurrent use.
type Change struct {
	Cursor ledger.Cursor
	Entry  *storagev1.Entry
	// size returns the entry's encoded size.
	size func() int

	mu       sync.Mutex
	messages map[edition]*rpc.Shared
}

// An edition is what the watchers who get the same message have in common.
type edition struct {
	audience view.Audience
	language *locale.Language
}

func changesOf(entries []*storagev1.Entry) []*Change {
	changes := make([]*Change, len(entries))
	for i, entry := range entries {
		changes[i] = &Change{Cursor: ledger.CursorOf(entry), Entry: entry, size: sync.OnceValue(entry.SizeVT), messages: map[edition]*rpc.Shared{}}
	}
	return changes
}

// Message returns what a reader's stream sends.
func (c *Change) Message(reader view.Reader, wording render.Wording) *rpc.Shared {
	key := edition{reader.Audience(c.Entry), wording.Language}
	c.mu.Lock()
	defer c.mu.Unlock()
	message := c.messages[key]
	if message == nil {
		message = rpc.Share(&apiv1.WatchSessionResponse{Message: &apiv1.WatchSessionResponse_Change{Change: wording.Apply(render.Change(reader, c.Entry))}})
		c.messages[key] = message
	}
	return message
}
