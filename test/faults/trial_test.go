package faults

import (
	"context"
	"flag"
	"fmt"
	"math/rand/v2"
	"slices"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	apiv1 "github.com/boonbane/boonbane/gen/boonbane/api/v1"
	gamev1 "github.com/boonbane/boonbane/gen/boonbane/game/v1"
	"github.com/boonbane/boonbane/internal/testkit/process"
)

var soak = flag.Duration("soak", 0, "repeat each trial for this long")

const (
	trialSessions = 3
	trialClients  = 12
	// commandsBetweenFaults is how many commands must succeed after a fault, to show recovery.
	commandsBetweenFaults = 50
	// A client pauses up to thinkTime before a call, and retryPause after a failure.
	thinkTime  = 10 * time.Millisecond
	retryPause = 20 * time.Millisecond
)

// A trial is a fault-injection run: many clients play and watch a few sessions while the test
// injects faults.
type trial struct {
	t        *testing.T
	replicas []replica
	tables   []*table
	began    time.Time

	stop     context.CancelFunc
	clients  sync.WaitGroup
	accepted atomic.Int64
	failures atomic.Int64
	faults   int
}

// A table is one session of a trial, with the history of the clients' calls on it.
type table struct {
	created  *gamev1.Session
	watchers []*watcher

	mu    sync.Mutex
	calls []call
}

// A call is a roll or an undo, with its retries, or a read.
type call struct {
	// Both are nil for a read.
	roll           *apiv1.ResolveActionRequest
	undo           *apiv1.UndoRequest
	sent, answered time.Duration

	// At most one of these is set. With none, the outcome is unknown.
	answer     answer
	mismatched bool
	read       position
}

type answer interface{ GetChange() *gamev1.Change }

// label returns the unique key that identifies a command in the log. It is empty for a read.
func (c call) label() string { return c.roll.GetCommand().GetIntention() + c.undo.GetRequestId() }

// repeat runs a trial once, or for as long as -soak says.
func repeat(t *testing.T, run func(*testing.T)) {
	t.Parallel()
	if *soak == 0 {
		run(t)
	}
	for end := time.Now().Add(*soak); time.Now().Before(end) && !t.Failed(); {
		t.Run("round", run)
	}
}

func startTrial(t *testing.T, replicas ...replica) *trial {
	t.Helper()
	return startTrialOf(t, func(c client) { c.act(pick(c, c.tables)) }, replicas...)
}

// startTrialOf starts a trial in which each client calls act again and again.
func startTrialOf(t *testing.T, act func(client), replicas ...replica) *trial {
	t.Helper()
	tr := &trial{t: t, replicas: replicas, began: time.Now()}
	for i := range trialSessions {
		tb := &table{created: replicas[0].create(fmt.Sprint("table", i))}
		for first := range replicas {
			tb.watchers = append(tb.watchers, watch(t, tb.created.GetId(), slices.Concat(replicas[first:], replicas[:first])...))
		}
		tr.tables = append(tr.tables, tb)
	}

	var playing context.Context
	playing, tr.stop = context.WithCancel(t.Context())
	t.Cleanup(tr.clients.Wait)
	for seed := range uint64(trialClients) {
		tr.clients.Go(func() {
			for c := (client{tr, rand.New(rand.NewPCG(seed, 0))}); playing.Err() == nil; {
				time.Sleep(time.Duration(c.random.Int64N(int64(thinkTime))))
				act(c)
			}
		})
	}
	tr.awaitCommands()
	return tr
}

// strike calls fault, which must inject a fault and then repair it, and waits until commands
// succeed again.
func (tr *trial) strike(fault func()) {
	tr.t.Helper()
	fault()
	tr.faults++
	tr.awaitCommands()
}

func (tr *trial) awaitCommands() {
	tr.t.Helper()
	want := tr.accepted.Load() + commandsBetweenFaults
	process.Await(tr.t, "commands to be accepted", func() bool { return tr.accepted.Load() >= want })
}

// awaitFailures waits until some clients' calls have failed.
func (tr *trial) awaitFailures() {
	tr.t.Helper()
	want := tr.failures.Load() + 2
	process.Await(tr.t, "calls to fail", func() bool { return tr.failures.Load() >= want })
}

// A client makes one call at a time, each to any replica.
type client struct {
	*trial
	random *rand.Rand
}

func pick[T any](c client, from []T) T { return from[c.random.IntN(len(from))] }

func (c client) act(tb *table) {
	roll := newRoll(tb.created.GetId(), pick(c, cast))
	switch c.random.IntN(10) {
	case 0, 1:
		c.read(tb)
	case 2, 3:
		roll.RequestId = ""
		c.send(tb, roll)
	case 4:
		if revision := c.read(tb); revision != 0 {
			roll.ExpectedRevision = &revision
			c.send(tb, roll)
		}
	case 5: // the same request twice at once, as from a double click
		twin := client{c.trial, rand.New(rand.NewPCG(c.random.Uint64(), 0))}
		var both sync.WaitGroup
		both.Go(func() { twin.send(tb, roll) })
		c.send(tb, roll)
		both.Wait()
	default:
		c.send(tb, roll)
	}
}

// read returns the revision that it saw, or 0.
func (c client) read(tb *table) int32 {
	sent := time.Since(c.began)
	response, err := pick(c, c.replicas).GetSession(c.t.Context(), &apiv1.GetSessionRequest{SessionId: tb.created.GetId()})
	if err != nil {
		c.failed(err)
		return 0
	}
	tb.record(call{sent: sent, answered: time.Since(c.began), read: positionOf(response.GetSession())})
	return response.GetSession().GetRevision()
}

// send sends a roll until it is answered, or just once if it has no request id.
func (c client) send(tb *table, roll *apiv1.ResolveActionRequest) {
	made := call{roll: roll, sent: time.Since(c.began)}
	for again := true; again; {
		answer, err := pick(c, c.replicas).ResolveAction(c.t.Context(), roll)
		if made.answered = time.Since(c.began); err == nil {
			made.answer = answer
		}
		made.mismatched = roll.ExpectedRevision != nil && reasonOf(err) == "REVISION_MISMATCH"
		again = err != nil && !made.mismatched && c.failed(err) && roll.GetRequestId() != ""
	}
	if made.answer != nil {
		c.accepted.Add(1)
	}
	tb.record(made)
}

// failed counts a failure, and reports whether it is worth trying again.
func (c client) failed(err error) bool {
	if !outcomeUnknown(err) {
		c.t.Errorf("a client was refused: %v", err)
		return false
	}
	c.failures.Add(1)
	time.Sleep(retryPause)
	return c.t.Context().Err() == nil
}

func (tb *table) record(made call) {
	tb.mu.Lock()
	defer tb.mu.Unlock()
	tb.calls = append(tb.calls, made)
}
