package faults

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"testing"

	"github.com/anishathalye/porcupine"

	apiv1 "github.com/boonbane/boonbane/gen/boonbane/api/v1"
	gamev1 "github.com/boonbane/boonbane/gen/boonbane/game/v1"
	"github.com/boonbane/boonbane/internal/testkit/process"
)

// A position is a point in a session's history.
type position struct {
	revision int32
	cursor   string
}

type sessionOrChange interface {
	GetRevision() int32
	GetCursor() string
}

func positionOf(at sessionOrChange) position { return position{at.GetRevision(), at.GetCursor()} }

// A tally has the counts from an audit.
type tally struct {
	// commands counts the acknowledged commands. Of those, lost ones are not in the log as their
	// callers saw them. doubled counts the duplicates in the log.
	commands, lost, doubled int
	// unanswered commands had no request id and failed with an unknown outcome. Of those, landed ones
	// are in the log.
	unanswered, landed int
}

// finish ends a trial in which the store lost no acknowledged write, and checks linearizability.
func (tr *trial) finish() {
	tr.t.Helper()
	found := tr.audit(func(tb *table, log map[string]*gamev1.Change) {
		if result := porcupine.CheckOperationsTimeout(tb.model(), tb.history(log), process.Patience); result != porcupine.Ok {
			tr.t.Errorf("the check that %s is linearizable gave %s", tb.created.GetId(), result)
		}
		tb.wantOnlyStoredChangesAnnounced(tr.t, log)
	})
	if found.lost > 0 {
		tr.t.Errorf("%d commands were lost", found.lost)
	}
}

// finishAfterFailover ends a trial in which the store may have lost writes that it never
// acknowledged. Readers can have seen those, so the history need not be linearizable.
func (tr *trial) finishAfterFailover() {
	tr.t.Helper()
	if found := tr.audit(func(*table, map[string]*gamev1.Change) {}); found.lost > 0 {
		tr.t.Errorf("%d commands were lost", found.lost)
	}
}

// audit stops the clients, and checks the invariants that hold even if the store has lost its
// newest writes. Then it calls more with each session's log, keyed by call.label.
func (tr *trial) audit(more func(*table, map[string]*gamev1.Change)) (found tally) {
	t := tr.t
	t.Helper()
	tr.stop()
	tr.clients.Wait()
	for _, tb := range tr.tables {
		// This write fences off any that is still in flight, whose compare-and-swap will now fail.
		id := tb.created.GetId()
		tr.replicas[0].roll(id)
		changes, log := tr.replicas[0].changes(id), map[string]*gamev1.Change{}
		for _, change := range changes {
			label := cmp.Or(actionIn(change).GetIntention(), change.GetRequestId())
			if log[label] != nil {
				found.doubled++
			}
			log[label] = change
		}

		final := replay(t, tb.created, changes)
		for _, r := range tr.replicas {
			wantSame(t, "a replica's session", r.get(id), final)
		}
		for _, w := range tb.watchers {
			w.wantCopy(final)
		}
		tb.count(t, log, &found)
		more(tb, log)
	}
	t.Logf("commands=%d faults=%d lost=%d doubled=%d (failed calls=%d; unanswered with no requestId=%d, of which landed=%d)",
		found.commands, tr.faults, found.lost, found.doubled, tr.failures.Load(), found.unanswered, found.landed)
	if found.doubled > 0 {
		t.Errorf("%d commands were doubled", found.doubled)
	}
	return found
}

// replay applies a log of rolls and undos to a session, and returns the result. It checks that each
// roll adds its grit to the previous total, which fails if the roll was made on stale state, and
// that each undo restores the characters to their state before the roll that it undoes.
func replay(t *testing.T, session *gamev1.Session, changes []*gamev1.Change) *gamev1.Session {
	t.Helper()
	grit := func() (total int32) {
		for _, character := range session.GetCharacters() {
			total += character.GetGrit()
		}
		return total
	}
	var standing []*gamev1.Session
	for _, change := range changes {
		if actionIn(change) == nil {
			found := standing[len(standing)-1]
			session, standing = applied(t, session, change), standing[:len(standing)-1]
			wantSame(t, "what an undo leaves", &gamev1.Session{Characters: session.GetCharacters()}, &gamev1.Session{Characters: found.GetCharacters()})
			continue
		}
		standing = append(standing, session)
		want := grit() + actionIn(change).GetRoll().GetGritEarned()
		if session = applied(t, session, change); grit() != want {
			t.Fatalf("revision %d leaves %d grit, want %d", change.GetRevision(), grit(), want)
		}
	}
	return session
}

func (tb *table) count(t *testing.T, log map[string]*gamev1.Change, found *tally) {
	t.Helper()
	// kept says, for each acknowledged roll, whether all of its answers are in the log.
	kept := map[string]bool{}
	for _, c := range tb.calls {
		label := c.label()
		logged := log[label]
		switch {
		case label == "":
		case c.answer != nil:
			keptSoFar, answered := kept[label]
			kept[label] = (keptSoFar || !answered) && records(logged, c.answer)
		case c.mismatched:
			if logged != nil {
				t.Errorf("a refused command is at revision %d", logged.GetRevision())
			}
		default:
			found.unanswered++
			if logged != nil {
				found.landed++
			}
		}
	}
	for _, ok := range kept {
		found.commands++
		if !ok {
			found.lost++
		}
	}
}

// records reports whether a logged change equals the one in a response, with the same dice.
func records(logged *gamev1.Change, answer answer) bool {
	rolled, _ := answer.(*apiv1.ResolveActionResponse)
	seen, stored := rolled.GetResult(), actionIn(logged).GetRoll()
	return answer.GetChange().EqualVT(logged) &&
		slices.Equal(seen.GetAbilityRolls(), stored.GetAbilityRolls()) && seen.GetDifficultyRoll() == stored.GetDifficultyRoll()
}

func (tb *table) wantOnlyStoredChangesAnnounced(t *testing.T, log map[string]*gamev1.Change) {
	t.Helper()
	stored := map[string]bool{}
	for _, change := range log {
		stored[change.GetCursor()] = true
	}
	for _, w := range tb.watchers {
		if cursors, _ := w.received(); slices.ContainsFunc(cursors, func(cursor string) bool { return !stored[cursor] }) {
			t.Error("a watcher was sent a change that is not in the log")
		}
	}
}

// A step is what a call did, for the model.
type step struct {
	// expected is the expectedRevision, or 0.
	expected int32
	// One of these is set, or neither for a mismatch.
	wrote, read position
}

// model is the sequential specification of a session, for porcupine's linearizability check.
func (tb *table) model() porcupine.Model {
	return porcupine.Model{
		Init: func() any { return positionOf(tb.created) },
		Step: func(state, input, _ any) (bool, any) {
			now, s := state.(position), input.(step)
			switch {
			case s.wrote != position{}:
				return s.wrote.revision == now.revision+1 && (s.expected == 0 || s.expected == now.revision), s.wrote
			case s.read != position{}:
				return s.read == now, now
			default:
				return s.expected != now.revision, now
			}
		},
	}
}

// history returns the calls as porcupine operations. Two calls with the same request id are merged
// into one, which took effect after the first was sent and before either was answered. A roll with
// no response may have taken effect at any later time.
func (tb *table) history(log map[string]*gamev1.Change) (operations []porcupine.Operation) {
	index := map[string]int{}
	for _, c := range tb.calls {
		label := c.label()
		s := step{expected: c.roll.GetExpectedRevision(), read: c.read}
		sent, answered := int64(c.sent), int64(c.answered)
		switch {
		case label == "", c.mismatched:
		case c.answer != nil:
			s.wrote = positionOf(c.answer.GetChange())
		case log[label] != nil:
			s.wrote, answered = positionOf(log[label]), math.MaxInt64
		default:
			continue
		}
		if twin, ok := index[label]; ok && label != "" {
			operations[twin].Call = min(operations[twin].Call, sent)
			operations[twin].Return = min(operations[twin].Return, answered)
			continue
		}
		index[label] = len(operations)
		operations = append(operations, porcupine.Operation{Input: s, Call: sent, Return: answered})
	}
	return operations
}

func TestTheModelRejectsWhatItShould(t *testing.T) {
	at := func(revision int32) position { return position{revision, fmt.Sprint(revision)} }
	tb := &table{created: &gamev1.Session{Revision: 1, Cursor: "1"}}
	for name, test := range map[string]struct {
		second step
		ok     bool
	}{
		"the next write":        {step{wrote: at(3), expected: 2}, true},
		"a stale read":          {step{read: at(1)}, false},
		"another history":       {step{read: position{2, "other"}}, false},
		"an overwrite":          {step{wrote: at(2)}, false},
		"a false mismatch":      {step{expected: 2}, false},
		"an unnoticed mismatch": {step{wrote: at(3), expected: 1}, false},
	} {
		history := []porcupine.Operation{{Input: step{wrote: at(2)}, Call: 1, Return: 2}, {Input: test.second, Call: 3, Return: 4}}
		if got := porcupine.CheckOperations(tb.model(), history); got != test.ok {
			t.Errorf("%s: linearizable is %v", name, got)
		}
	}
}
