package client

import (
	"cmp"
	"context"
	"errors"
	"io"
	"iter"
	"time"

	"google.golang.org/grpc"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"

	apiv1 "github.com/boonbane/boonbane/gen/boonbane/api/v1"
	gamev1 "github.com/boonbane/boonbane/gen/boonbane/game/v1"
)

// An Update is one step of a watch. The caller may keep or modify its messages.
type Update struct {
	// Session is the whole session now, in the caller's view.
	Session *gamev1.Session
	// Change is what led to Session. It is nil in the first update, and whenever the server replaces
	// the copy: after a long disconnection, or when the caller's role changes.
	Change *gamev1.Change
}

// WatchOptions configures [Client.Watch].
type WatchOptions struct {
	// Timeout is how long the server may be silent before the stream is replaced. The default, 20
	// seconds, allows for a heartbeat at least every 15. Time spent in the loop's body does not count.
	Timeout time.Duration
	// OnConnection is called with nil when a stream comes up, and with the cause when one breaks or
	// cannot be opened. It runs on the loop's goroutine.
	OnConnection func(error)
}

// Watch yields a session, and then the session after each change, with no gap or repeat. options may
// be nil.
//
// When the stream breaks or goes silent, Watch resumes from its cursor, for as long as that takes.
// It yields an error, and stops, only when ctx ends or a retry cannot help, as when the session is
// deleted or the token revoked. Leaving the loop closes the stream.
func (c *Client) Watch(ctx context.Context, sessionID string, options *WatchOptions) iter.Seq2[Update, error] {
	return func(yield func(Update, error) bool) {
		w := watcher{
			WatchOptions: *cmp.Or(options, &WatchOptions{}),
			call:         call{client: c, method: describe(apiv1.SessionService_WatchSession_FullMethodName)},
			sessionID:    sessionID,
			yield:        yield,
		}
		w.Timeout = cmp.Or(w.Timeout, 20*time.Second)
		for {
			err := w.follow(ctx)
			if err == nil {
				return
			}
			failure := w.call.failed(err)
			w.report(failure)
			if err := w.call.awaitRetry(ctx, failure); err != nil {
				yield(Update{}, err)
				return
			}
		}
	}
}

// A watcher is one loop over [Client.Watch].
type watcher struct {
	WatchOptions
	call      call
	sessionID string
	yield     func(Update, error) bool
	session   *gamev1.Session // the live copy; nil until the server sends one
}

var (
	errSilent = status.Error(codes.Unavailable, "The server has sent nothing for too long.")
	errEnded  = status.Error(codes.Unavailable, "The stream ended.")
)

// follow reads one stream until it fails. It returns nil if the caller leaves the loop.
func (w *watcher) follow(ctx context.Context) error {
	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	silence := time.AfterFunc(w.Timeout, func() { cancel(errSilent) })
	defer silence.Stop()

	stream, err := w.open(ctx)
	for first := true; err == nil; first = false {
		var message *apiv1.WatchSessionResponse
		if message, err = stream.Recv(); err != nil {
			break
		}
		silence.Stop()
		if first {
			w.call.renewed = false
			w.report(nil)
		}
		update, err := w.receive(message)
		if err != nil || update != nil && !w.yield(*update, nil) {
			return err
		}
		silence.Reset(w.Timeout)
	}
	switch {
	case errors.Is(context.Cause(ctx), errSilent):
		return errSilent
	case errors.Is(err, io.EOF):
		return errEnded
	default:
		return err
	}
}

func (w *watcher) open(ctx context.Context) (grpc.ServerStreamingClient[apiv1.WatchSessionResponse], error) {
	request := &apiv1.WatchSessionRequest{SessionId: w.sessionID, Cursor: w.session.GetCursor()}
	w.call.request = request
	ctx, err := w.call.begin(ctx)
	if err != nil {
		return nil, err
	}
	stream, err := apiv1.NewSessionServiceClient(w.call.client.conn).WatchSession(ctx, request)
	w.call.sent = err == nil
	return stream, err
}

// receive applies a message to the copy. It returns no update for a heartbeat.
func (w *watcher) receive(message *apiv1.WatchSessionResponse) (*Update, error) {
	if session := message.GetSession(); session != nil {
		// This does not reset the backoff, or a stream that always breaks after the session would
		// download it in a tight loop.
		w.session = session
		return &Update{Session: session.CloneVT()}, nil
	}
	var update *Update
	if change := message.GetChange(); change != nil {
		if err := Apply(w.session, change); err != nil {
			w.session = nil // so that the next stream opens with the whole session
			return nil, status.Error(codes.Unavailable, err.Error())
		}
		update = &Update{Session: w.session.CloneVT(), Change: change}
	}
	w.call.failures = 0
	return update, nil
}

func (w *watcher) report(err error) {
	if w.OnConnection != nil {
		w.OnConnection(err)
	}
}
