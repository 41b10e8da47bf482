package faults

import (
	"context"
	"errors"
	"fmt"
	"sync"
	"testing"
	"time"

	"github.com/boonbane/boonbane/engine"
	apiv1 "github.com/boonbane/boonbane/gen/boonbane/api/v1"
	gamev1 "github.com/boonbane/boonbane/gen/boonbane/game/v1"
	"github.com/boonbane/boonbane/internal/testkit/badnet"
	"github.com/boonbane/boonbane/internal/testkit/process"
	"github.com/boonbane/boonbane/internal/testkit/randomgame"
	"github.com/boonbane/boonbane/internal/testkit/redistest"
	"github.com/boonbane/boonbane/internal/testkit/servertest"
)

// Unlike the trials, which send only rolls, this test sends every verb. It sends each command to
// both replicas at once, and compares the outcome with that of the engine run directly.
func TestEveryVerbAppliesOnceThroughFaults(t *testing.T) {
	repeat(t, func(t *testing.T) {
		const id, moves, movesBetweenFaults = "evening", 420, 70
		redis := redistest.Start(t, "--appendonly", "yes", "--appendfsync", "always")
		network := badnet.Start(t, redis.Addr)
		steady, shaky := startReplica(t, "--redis", redis.URL), startReplica(t, "--redis", "redis://"+network.Addr)
		faults := []func(){
			func() { shaky.Kill(); shaky.Restart() },
			func() { defer network.DropReplies()(); time.Sleep(100 * time.Millisecond) },
			func() { redis.Kill(); redis.Restart() },
		}

		generator := randomgame.New(1, randomgame.Options{EnteredDice: true})
		session := generator.Session()
		session.Id = id
		created := patiently(t, steady.CreateSession, &apiv1.CreateSessionRequest{Session: session, RequestId: "create"}).GetSession()
		watcher := watch(t, id, shaky, steady)
		model, err := engine.New(session, nil)
		must(t, err)

		revision := created.GetRevision()
		for move := range moves {
			command := generator.Command(engine.SessionOf(model.State))
			var changes [2]*gamev1.Change
			var reasons [2]string
			var both sync.WaitGroup
			for i, r := range []replica{steady, shaky} {
				both.Go(func() { changes[i], reasons[i] = r.submit(id, fmt.Sprint("move ", move), command) })
			}
			if move%movesBetweenFaults == 0 {
				faults[move/movesBetweenFaults%len(faults)]()
			}
			both.Wait()

			var want string
			step, err := engine.Apply(model.State, command, nil)
			if refusal, refused := errors.AsType[*engine.Refusal](err); refused {
				want = string(refusal.Reason)
			} else {
				model, revision = step, revision+1
				wantSame(t, "the other replica's answer", changes[1], changes[0])
			}
			if reasons != [2]string{want, want} || want == "" && changes[0].GetRevision() != revision {
				t.Fatalf("%v gave %q at revision %d, want %q at %d", command, reasons, changes[0].GetRevision(), want, revision)
			}
		}

		final, want := steady.get(id), engine.SessionOf(model.State)
		wantSame(t, "the game", &gamev1.Session{Revision: final.GetRevision(), Scene: final.GetScene(), Characters: final.GetCharacters()},
			&gamev1.Session{Revision: revision, Scene: want.GetScene(), Characters: want.GetCharacters()})
		watcher.wantCopy(final)
	})
}

// submit sends a command until it is answered, and returns its change or its refusal's reason.
func (r replica) submit(sessionID, requestID string, command *gamev1.Command) (*gamev1.Change, string) {
	ctx, cancel := context.WithTimeout(r.t.Context(), process.Patience)
	defer cancel()
	for {
		change, err := servertest.Submit(ctx, r.Conn, sessionID, requestID, command)
		if !outcomeUnknown(err) {
			return change, reasonOf(err)
		}
		if ctx.Err() != nil {
			return nil, err.Error()
		}
		time.Sleep(retryPause)
	}
}
