package api

import (
	"fmt"
	"testing"
)

const movedOn = "PLAY_MOVED_ON"

func having(seen int32) field { return field{"seen_revision", seen} }

func TestUndoRevisionSaysWhatAnUndoWouldTakeBack(t *testing.T) {
	eachTransport(t, func(t *testing.T, over transport) {
		owner := over.onFile(t).open(mill())
		nothing := owner.refused(mismatch, `undo {"revision": 2}`)
		equal(t, "the facts with nothing to undo", factsOf(nothing), map[string]string{"revision": "2", "undoRevision": "0", "messageId": "stale.nothingToUndo"})
		lacks(t, "its message", nothing.Message(), "revision 0")
		var want []int32
		for _, step := range []struct {
			line string
			next int32
		}{{inesHurt, 2}, {inesHurt, 3}, {`narrate {"text": "Rain."}`, 3}, {`revealDice`, 3}, {`undo {"revision": 3}`, 2}, {inesHurt, 7}, {`undo`, 2}} {
			equal(t, "the change of "+step.line, changeIn(owner.do(step.line)).GetUndoRevision(), step.next)
			equal(t, "the session after "+step.line, owner.get().GetUndoRevision(), step.next)
			want = append(want, step.next)
		}
		equal(t, "the facts", factsOf(owner.refused(mismatch, `undo {"revision": 7}`))["undoRevision"], "2")

		moved := owner.in("moved")
		moved.restore(owner.export())
		player := owner.player("ines")
		for i, next := range want {
			equal(t, fmt.Sprint("the log at ", i+2), [3]int32{owner.log()[i].GetUndoRevision(), moved.log()[i].GetUndoRevision(), player.log()[i].GetUndoRevision()}, [3]int32{next, next, 0})
		}
		equal(t, "a player's session and answer", player.get().GetUndoRevision()+changeIn(player.do(inesAims)).GetUndoRevision(), 0)
	})
}

func TestSeenRevisionSurvivesChatterButNotTheEndOfItsMoment(t *testing.T) {
	const (
		inTurn  = `advanceRound {"to": "ADVANCE_TO_TURN"}`
		begins  = `beginTurns {"turnOrder": ["ines", "bram"]}`
		intends = `declareIntention {"characterId": "bram", "intention": "Hold the gate"}`
	)
	eachTransport(t, func(t *testing.T, over transport) {
		s := over.onFile(t)
		for name, test := range map[string]struct {
			before, since []string
			want          string
		}{
			"chatter":                   {[]string{begins, inTurn}, []string{`narrate {"text": "Rain."}`, inesHurt, `undo`, `updateScene {"scene": {"name": "Loft"}}`, `revealDice`}, accepted},
			"another leaves the order":  {[]string{begins, inTurn}, []string{`updateScene {"scene": {"turnOrder": ["ines"]}}`}, accepted},
			"a phase":                   {[]string{begins}, []string{`advanceRound`}, movedOn},
			"a turn, and then chatter":  {[]string{begins, inTurn}, []string{`endTurn ` + ines, inesHurt}, movedOn},
			"a round of free play":      {nil, []string{`advanceRound`}, movedOn},
			"a scene like the last":     {nil, []string{`endScene`}, movedOn},
			"turns begin":               {nil, []string{begins}, movedOn},
			"turns begin and end":       {nil, []string{batch(begins, `endTurns`)}, movedOn},
			"the active one is deleted": {[]string{begins, inTurn}, []string{`deleteCharacter ` + ines}, movedOn},
			"the active one leaves":     {[]string{begins, inTurn}, []string{`updateScene {"scene": {"turnOrder": ["bram"]}}`}, movedOn},
			"a turn is undone":          {[]string{begins, inTurn}, []string{`undo`}, movedOn},
			"a like scene is undone":    {[]string{`endScene`}, []string{`undo`}, movedOn},
		} {
			t.Run(name, func(t *testing.T) {
				owner := s.open(mill()).under(t)
				for _, line := range test.before {
					owner.do(line)
				}
				seen := owner.get().GetRevision()
				for _, line := range test.since {
					owner.do(line)
				}
				moved := owner.in(owner.session + "-moved")
				moved.restore(owner.export())
				for _, c := range []caller{owner, moved} {
					c.player("bram").refused(test.want, intends, having(seen))
					c.refused(test.want, `updateSession {"session": {"name": "Renamed"}}`, having(seen))
					c.do(intends, having(c.get().GetRevision()))
				}
			})
		}
	})
}

func TestSeenRevisionIsNoPartOfWhatMakesTwoCommandsTheSame(t *testing.T) {
	owner := overREST.onFile(t).open(mill())
	first := owner.do(inesHurt, requestID("once"), having(1))
	owner.do(`endScene`)
	same(t, "the repeat", owner.do(inesHurt, requestID("once"), having(1)), first)
	same(t, "the repeat with another", owner.do(inesHurt, requestID("once"), having(3)), first)
}
