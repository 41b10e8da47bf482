package handlers

import (
	"context"
	"time"

	"google.golang.org/grpc"

	apiv1 "github.com/boonbane/boonbane/gen/boonbane/api/v1"
	"github.com/boonbane/boonbane/service/internal/access"
	"github.com/boonbane/boonbane/service/internal/fault"
	"github.com/boonbane/boonbane/service/internal/ledger"
	"github.com/boonbane/boonbane/service/internal/rpc"
	"github.com/boonbane/boonbane/service/internal/store"
)

// heartbeatInterval leaves room for a slow store within the 15 seconds promised.
const heartbeatInterval = 10 * time.Second

// WatchSession implements SessionService.
func (a *API) WatchSession(r *apiv1.WatchSessionRequest, stream grpc.ServerStreamingServer[apiv1.WatchSessionResponse]) error {
	ctx, cancel := context.WithCancel(stream.Context())
	defer cancel()
	defer context.AfterFunc(a.serving, cancel)()

	c := callOf(ctx)
	c.session = nil // A stream lasts too long to keep an old state alive.
	w := watch{stream: stream, caller: c.Caller, cursor: ledger.ParseCursor(r.GetCursor(), c.View())}
	err := w.run(ctx, a.ledger, c.key(r))
	if a.serving.Err() != nil {
		return fault.Refuse(fault.ShuttingDown, "The server is shutting down. Watch again from the last cursor.")
	}
	return err
}

// A watch is one open stream.
type watch struct {
	stream   grpc.ServerStream
	caller   access.Caller
	cursor   ledger.Cursor // of the caller's copy
	lastSent time.Time
}

func (w *watch) run(ctx context.Context, sessions *ledger.Ledger, key store.Key) error {
	watcher, update, err := sessions.Watch(ctx, key, w.cursor)
	if err != nil {
		return err
	}
	defer watcher.Close()
	for {
		if err := w.deliver(update); err != nil {
			return err
		}
		wait := min(heartbeatInterval-time.Since(w.lastSent), access.TimeLeft(w.caller.Seat))
		if update, err = watcher.Next(ctx, w.cursor, wait); err != nil {
			return err
		}
	}
}

func (w *watch) deliver(update ledger.Update) error {
	saw := w.caller.View()
	var err error
	if w.caller, err = w.caller.ResolveSeat(update.Now.Seats); err != nil {
		return err
	}
	sees := w.caller.View()

	// A seat whose role has changed holds a copy of the other view.
	if sees != saw && !update.Now.IsWhole() {
		w.cursor = ledger.Cursor{} // which makes the next update a restart
		return nil
	}
	if update.Restart || sees != saw {
		session, err := sessionIn(w.stream.Context(), sees, update.Now)
		if err != nil {
			return err
		}
		w.cursor = update.Now.Cursor()
		return w.send(rpc.Share(&apiv1.WatchSessionResponse{Message: &apiv1.WatchSessionResponse_Session{Session: session}}))
	}
	for _, news := range update.News {
		w.cursor = news.Cursor
		if err := w.send(news.For(sees)); err != nil {
			return err
		}
	}
	if time.Since(w.lastSent) < heartbeatInterval {
		return nil
	}
	heartbeat := &apiv1.Heartbeat{Cursor: w.cursor.In(sees)}
	return w.send(rpc.Share(&apiv1.WatchSessionResponse{Message: &apiv1.WatchSessionResponse_Heartbeat{Heartbeat: heartbeat}}))
}

func (w *watch) send(message *rpc.Shared) error {
	w.lastSent = time.Now()
	return w.stream.SendMsg(message)
}
