package engine

import (
	"cmp"
	"fmt"
	"strings"

	gamev1 "github.com/boonbane/boonbane/gen/boonbane/game/v1"
)

// These describe an undone move to players, by the kind of its event. They repeat none of its text. Edits have
// no entry, since an undo's alterations say what it puts back.
var (
	undoneOfSubject = map[string]string{
		"actionAssisted":      "The director takes back %s's help",
		"actionHeld":          "The director takes back %s's held action",
		"actionResolved":      "The director takes back %s's roll",
		"activityTaken":       "The director takes back %s's activity",
		"attacked":            "The director takes back %s's attack",
		"boostEnded":          "The director takes back the end of %s's boost",
		"boostInvoked":        "The director takes back %s's boost",
		"callEnded":           "The director takes back the end of the call for a roll by %s",
		"counterMoved":        "The director takes back the change to %s",
		"defenceEnded":        "The director takes back the end of the attack on %s",
		"defenceOwed":         "The director takes back the attack on %s",
		"gritAwarded":         "The director takes back %s's award of grit",
		"harmSoaked":          "The director takes back %s's soak",
		"harmed":              "The director takes back the harm to %s",
		"intentionDeclared":   "The director takes back %s's intention",
		"milestoneAwarded":    "The director takes back %s's milestone",
		"milestoneSpent":      "The director takes back the spending of %s's milestone",
		"quickActionResolved": "The director takes back %s's quick roll",
		"resourceGiven":       "The director takes back %s's gift",
		"resourceUsed":        "The director takes back %s's use of a resource",
		"rested":              "The director takes back %s's rest",
		"returned":            "The director takes back %s's return",
		"rollCalled":          "The director takes back the call for a roll by %s",
		"takenOut":            "The director takes back what took %s out",
		"turnBegan":           "The director takes back %s's turn",
	}
	undoneOfTable = map[string]string{
		"batch":           "The director takes back several moves",
		"phaseBegan":      "The director takes back the start of a phase",
		"sceneEnded":      "The director takes back the end of the scene",
		"sceneStarted":    "The director takes back the start of the scene",
		"turnsBegan":      "The director takes back the start of turns",
		"turnsEnded":      "The director takes back the end of turns",
		"worldEventFired": "The director takes back a world event",
	}
)

// tellUndone quotes the move's own summary if the reader has it, which only the director does.
func tellUndone(undone *gamev1.Undone) string {
	if summary := oneLine(strings.TrimSuffix(undone.GetUndoneSummary(), ".")); summary != "" {
		return fmt.Sprintf("The director takes back the latest move (%s)", summary)
	}
	if format, ok := undoneOfSubject[undone.GetUndoneKind()]; ok && undone.UndoneSubject != nil {
		return fmt.Sprintf(format, NameOf(undone.UndoneSubject))
	}
	return cmp.Or(undoneOfTable[undone.GetUndoneKind()], "The director takes back the latest move")
}
