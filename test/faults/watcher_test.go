package faults

import (
	"context"
	"slices"
	"sync"
	"testing"
	"time"

	goclient "github.com/boonbane/boonbane/client"
	apiv1 "github.com/boonbane/boonbane/gen/boonbane/api/v1"
	gamev1 "github.com/boonbane/boonbane/gen/boonbane/game/v1"
	"github.com/boonbane/boonbane/internal/testkit/process"
)

// A watcher keeps a copy of a session as a client would. When its stream ends it
// resumes on the next replica.
type watcher struct {
	t *testing.T

	mu   sync.Mutex
	copy *gamev1.Session
	// cursors are those of every change that it was sent.
	cursors []string
	// sessions counts the times that it was sent the whole session.
	sessions int
}

// watch returns once the watcher has the session.
func watch(t *testing.T, id string, replicas ...replica) *watcher {
	t.Helper()
	w := &watcher{t: t}
	var running sync.WaitGroup
	t.Cleanup(running.Wait)
	running.Go(func() {
		for next := 0; t.Context().Err() == nil; next++ {
			if err := w.follow(t.Context(), replicas[next%len(replicas)], id); !outcomeUnknown(err) {
				t.Errorf("a stream ended with %v", err)
				return
			}
			time.Sleep(retryPause)
		}
	})
	process.Await(t, "a watcher's first message", func() bool { return w.session() != nil })
	return w
}

func (w *watcher) follow(ctx context.Context, from replica, id string) error {
	stream, err := from.WatchSession(ctx, &apiv1.WatchSessionRequest{SessionId: id, Cursor: w.session().GetCursor()})
	for err == nil {
		var message *apiv1.WatchSessionResponse
		if message, err = stream.Recv(); err == nil {
			w.receive(message)
		}
	}
	return err
}

func (w *watcher) receive(message *apiv1.WatchSessionResponse) {
	w.mu.Lock()
	defer w.mu.Unlock()
	if session := message.GetSession(); session != nil {
		w.copy = session
		w.sessions++
	} else if change := message.GetChange(); change != nil {
		w.copy = applied(w.t, w.copy, change)
		w.cursors = append(w.cursors, change.GetCursor())
	}
}

func (w *watcher) session() *gamev1.Session {
	w.mu.Lock()
	defer w.mu.Unlock()
	return w.copy
}

func (w *watcher) received() (cursors []string, sessions int) {
	w.mu.Lock()
	defer w.mu.Unlock()
	return slices.Clone(w.cursors), w.sessions
}

// wantCopy waits for the watcher to reach a session's cursor, and compares its copy.
func (w *watcher) wantCopy(want *gamev1.Session) {
	w.t.Helper()
	process.Await(w.t, "a watcher to catch up", func() bool { return w.session().GetCursor() == want.GetCursor() })
	wantSame(w.t, "a watcher's copy", w.session(), want)
}

// applied returns a session after its next change.
func applied(t *testing.T, session *gamev1.Session, change *gamev1.Change) *gamev1.Session {
	session = session.CloneVT()
	if err := goclient.Apply(session, change); err != nil {
		t.Error(err)
	}
	return session
}
