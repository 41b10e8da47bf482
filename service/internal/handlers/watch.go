package handlers

import (
	"context"
	"time"

	"google.golang.org/grpc"

	apiv1 "github.com/boonbane/boonbane/gen/boonbane/api/v1"
	"github.com/boonbane/boonbane/service/internal/access"
	"github.com/boonbane/boonbane/service/internal/fault"
	"github.com/boonbane/boonbane/service/internal/ledger"
	"github.com/boonbane/boonbane/service/internal/render"
	"github.com/boonbane/boonbane/service/internal/rpc"
	"github.com/boonbane/boonbane/service/internal/watch"
)

// heartbeatInterval is below the 15 seconds that the API documents, to allow for a slow store.
const heartbeatInterval = 10 * time.Second

// WatchSession implements SessionService.
func (a *API) WatchSession(r *apiv1.WatchSessionRequest, stream grpc.ServerStreamingServer[apiv1.WatchSessionResponse]) error {
	ctx, cancel := context.WithCancel(stream.Context())
	defer cancel()
	defer context.AfterFunc(a.serving, cancel)()

	w := watchStream{call: callOf(ctx), log: a.ledger.Log, stream: stream}
	err := w.run(ctx, a.watchers, r)
	if a.serving.Err() != nil {
		return fault.Refuse(fault.ShuttingDown, "The server is shutting down. Watch again from the last cursor.")
	}
	return err
}

// A watchStream is one open WatchSession call.
type watchStream struct {
	call     call
	log      *ledger.Log
	stream   grpc.ServerStream
	cursor   ledger.Cursor // where the client's copy of the session is in the log
	lastSent time.Time
}

// start is apart from run to keep its temporaries out of a waiting watch's stack. The runtime
// shrinks a stack to 8 KiB only if the frames in use, middleware included, are under about 3 KiB.
func (w *watchStream) start(ctx context.Context, hub *watch.Hub, r *apiv1.WatchSessionRequest) (*watch.Watcher, watch.Update, error) {
	w.cursor = render.ParseCursor(w.call.View(), r.GetCursor())
	return hub.Watch(ctx, w.call.key(r), w.cursor)
}

func (w *watchStream) run(ctx context.Context, hub *watch.Hub, r *apiv1.WatchSessionRequest) error {
	release := w.call.Mark()
	watcher, update, err := w.start(ctx, hub, r)
	if err != nil {
		return err
	}
	defer watcher.Close()
	for {
		if err := w.deliver(update); err != nil {
			return err
		}
		release()
		wait := min(heartbeatInterval-time.Since(w.lastSent), access.TimeLeft(w.call.Seat))
		if update, err = watcher.Next(ctx, w.cursor, wait); err != nil {
			return err
		}
	}
}

func (w *watchStream) deliver(update watch.Update) error {
	saw := w.call.View()
	caller, err := w.call.ResolveSeat(update.Now.Seats)
	if err != nil {
		return err
	}
	w.call.Caller = caller
	sees := w.call.View()

	// If the seat's role changed, the client's copy is in the other view and must be replaced.
	if sees != saw && !update.Now.IsWhole() {
		w.cursor = ledger.Cursor{} // which makes the next update a restart
		return nil
	}
	if update.Restart || sees != saw {
		session, err := w.call.renderSession(update.Now)
		if err != nil {
			return err
		}
		w.cursor = update.Now.Cursor()
		return w.send(rpc.Share(&apiv1.WatchSessionResponse{Message: &apiv1.WatchSessionResponse_Session{Session: session}}))
	}
	for _, change := range update.Changes {
		wording, err := w.call.wording(w.log, sees, update.Now.Key(), change.Entry)
		if err != nil {
			return err
		}
		w.cursor = change.Cursor
		if err := w.send(change.Message(w.call.Reader(update.Now.State), wording)); err != nil {
			return err
		}
	}
	if time.Since(w.lastSent) < heartbeatInterval {
		return nil
	}
	heartbeat := &apiv1.Heartbeat{Cursor: render.Cursor(sees, w.cursor)}
	return w.send(rpc.Share(&apiv1.WatchSessionResponse{Message: &apiv1.WatchSessionResponse_Heartbeat{Heartbeat: heartbeat}}))
}

func (w *watchStream) send(message *rpc.Shared) error {
	w.lastSent = time.Now()
	return w.stream.SendMsg(message)
}
