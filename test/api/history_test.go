package api

import (
	"bytes"
	"fmt"
	"slices"
	"testing"

	"google.golang.org/protobuf/proto"

	apiv1 "github.com/boonbane/boonbane/gen/boonbane/api/v1"
	gamev1 "github.com/boonbane/boonbane/gen/boonbane/game/v1"
	"github.com/boonbane/boonbane/internal/testkit/redistest"
	"github.com/boonbane/boonbane/internal/verbs"
	"github.com/boonbane/boonbane/service"
)

// wholeState returns the state line of an export, which also has what can be
// rerolled and soaked, without the commitment and the checksum.
func (c caller) wholeState() string {
	c.t.Helper()
	lines := bytes.Split(bytes.TrimSpace(c.export()), []byte("\n"))
	state, _, _ := bytes.Cut(lines[len(lines)-2], []byte(`,"crc32"`))
	if !bytes.HasPrefix(state, []byte(`{"state":`)) {
		c.t.Fatalf("%.100s is not the state", state)
	}
	return string(bytes.Replace(state, []byte(c.get().GetDiceCommitment()), nil, 1))
}

// isNoOp reports whether a command was only narration, or edits that changed nothing. Undo skips
// those.
func isNoOp(command *gamev1.Command, before, after *gamev1.Session) bool {
	isPlay := func(each *gamev1.Command) bool {
		return !slices.Contains([]string{"updateCharacter", "updateScene", "updateSession", "reveal", "hide", "narrate"}, verbOf(each).JSONName())
	}
	return !slices.ContainsFunc(verbs.Each(command), isPlay) && proto.Equal(game(before), game(after))
}

func TestAnyRunOfCommandsAndAsManyUndosRestoresTheState(t *testing.T) {
	overGRPCAndREST(t, func(t *testing.T, over transport) {
		t.Run("after a restart", func(t *testing.T) {
			s := over.onFile(t)
			playDeterministicGames(t, s, 1, func(t *testing.T, g *randomGame) {
				playAndUndo(t, g, func() *server {
					*s = *s.restart() // for the next game too
					return s
				})
			})
		})
		t.Run("from another replica", func(t *testing.T) {
			first, second := over.twoReplicas(t)
			playDeterministicGames(t, first, 1, func(t *testing.T, g *randomGame) { playAndUndo(t, g, func() *server { return second }) })
		})
	})
}

func playAndUndo(t *testing.T, g *randomGame, elsewhere func() *server) {
	type mark struct {
		revision int32 // of the command that followed
		session  *gamev1.Session
		whole    string // wholeState, for every tenth mark
	}
	var marks []mark
	undoLast := func() {
		last := marks[len(marks)-1]
		marks = marks[:len(marks)-1]
		equal(t, "the revision undone", undone(g.owner.do(`undo`)), last.revision)
		g.refresh()
		same(t, fmt.Sprint("the session before revision ", last.revision), game(g.now), game(last.session))
		if last.whole != "" {
			equal(t, "the whole state", g.owner.wholeState(), last.whole)
		}
	}

	for len(marks) < 60 {
		switch n := g.rand.IntN(20); {
		case n == 0 && len(marks) > 0:
			undoLast()
		case n == 1:
			g.owner.do(`revealDice`)
			g.owner.spectator()
			g.refresh()
		default:
			next, command := mark{revision: g.now.GetRevision() + 1, session: g.now}, g.command()
			if len(marks)%10 == 0 {
				next.whole = g.owner.wholeState()
			}
			if _, err := g.play(command); err == nil && !isNoOp(command, next.session, g.now) {
				marks = append(marks, next)
			}
		}
	}
	g.owner = g.owner.on(elsewhere())
	for len(marks) > 0 {
		undoLast()
	}
	g.owner.refused("NOTHING_TO_UNDO", `undo`)
}

// parts returns a change without its cursor, time, undo revision and dice commitment.
func parts(change *gamev1.Change) *gamev1.Change {
	parts := change.CloneVT()
	parts.Cursor, parts.Time, parts.UndoRevision = "", nil, 0
	if parts.Settings != nil {
		parts.Settings.DiceCommitment = ""
	}
	return parts
}

func TestEvaluateInPiecesEqualsTheStoredSession(t *testing.T) {
	eachTransport(t, func(t *testing.T, over transport) {
		playDeterministicGames(t, over.onFile(t), 3, func(t *testing.T, g *randomGame) {
			start := g.now
			last := &apiv1.EvaluateResponse{Session: start}
			var all []*gamev1.Command
			for range 20 {
				request := after(last)
				var changes []*gamev1.Change
				for range g.rand.IntN(10) {
					command := g.command()
					if reply, err := g.play(command); err == nil {
						request.Commands, changes = append(request.Commands, command), append(changes, changeIn(reply))
					} else if len(request.Commands) == 0 {
						refused := after(last)
						refused.Commands = []*gamev1.Command{command}
						_, evaluated := g.owner.call(refused)
						equal(t, fmt.Sprint("the refusal of ", command), reasonOf(evaluated), reasonOf(err))
					}
				}
				last, all = g.owner.evaluate(request), append(all, request.Commands...)
				same(t, "the session", game(last.GetSession()), game(g.now))
				equal(t, "the revision", last.GetSession().GetRevision(), g.now.GetRevision())
				for i, step := range last.GetSteps() {
					same(t, "a step's change", parts(step.GetChange()), parts(changes[i]))
				}
			}
			same(t, "the session, in one call", g.owner.evaluate(&apiv1.EvaluateRequest{Session: start, Commands: all}).GetSession(), last.GetSession())
		})
	})
}

func TestASeededEvaluateGoesTheSameWayHoweverItIsCut(t *testing.T) {
	eachTransport(t, func(t *testing.T, over transport) {
		playGames(t, over.onFile(t), 2, func(t *testing.T, g *randomGame) {
			whole := &apiv1.EvaluateRequest{Session: g.now, Seed: new(g.rand.Int64())}
			last := &apiv1.EvaluateResponse{Session: g.now}
			var steps []*apiv1.Step
			for range 60 {
				request := after(last)
				request.Seed, request.Commands = whole.Seed, []*gamev1.Command{g.command()}
				if reply, err := g.owner.call(request); err == nil {
					last = reply.(*apiv1.EvaluateResponse)
					g.now, steps, whole.Commands = last.GetSession(), append(steps, last.GetSteps()...), append(whole.Commands, request.Commands...)
				}
			}
			if len(steps) < 15 {
				t.Fatalf("only %d commands were accepted", len(steps))
			}
			equal(t, "the steps", g.owner.evaluate(whole).GetSteps(), steps)
		})
	})
}

func TestASessionMovedToTheOtherStorePlaysOnTheSame(t *testing.T) {
	eachTransport(t, func(t *testing.T, over transport) {
		stores := []*server{over.onFile(t), over.start(t, service.Config{RedisURL: redistest.Start(t).URL})}
		for range 2 {
			slices.Reverse(stores)
			playDeterministicGames(t, stores[0], 1, func(t *testing.T, g *randomGame) {
				for range 40 {
					_, _ = g.play(g.command())
				}
				seat := g.owner.director()
				moved := g.owner.on(stores[1])
				imported := moved.restore(g.owner.export())
				same(t, "the answer", imported, moved.get())
				equal(t, "the revision", imported.GetRevision(), g.now.GetRevision()+1)
				equal(t, "the whole state", moved.wholeState(), g.owner.wholeState())
				equal(t, "the log", moved.log()[:g.now.GetRevision()-1], g.owner.log())
				equal(t, "the players' log", moved.spectator().log()[:g.now.GetRevision()-1], g.owner.spectator().log())
				seat.on(stores[1]).refused(unauthenticated, `getSession`)

				// The first undos reach back past the import.
				for turn := range 50 {
					command := undo
					if turn >= 5 {
						command = g.command()
					}
					_, err := g.play(command)
					_, there := moved.call(requestFor(command))
					equal(t, fmt.Sprint("the outcome of ", command), reasonOf(there), reasonOf(err))
					same(t, "the session", game(moved.get()), game(g.now))
				}
			})
		}
	})
}
