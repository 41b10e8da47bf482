// Package render builds the sessions and changes that callers receive, from the ledger's
// snapshots and entries. Answers, streams and webhooks all use it.
package render

import (
	"strconv"
	"strings"

	"github.com/boonbane/boonbane/engine"
	gamev1 "github.com/boonbane/boonbane/gen/boonbane/game/v1"
	storagev1 "github.com/boonbane/boonbane/internal/gen/boonbane/storage/v1"
	"github.com/boonbane/boonbane/service/internal/ledger"
	"github.com/boonbane/boonbane/service/internal/view"
)

// Session returns a snapshot in one view.
func Session(sees view.View, now *ledger.Snapshot) *gamev1.Session {
	session := engine.SessionOf(sees.State(now.State))
	session.Id = now.Key().Session
	session.Revision = now.Cursor().Revision
	session.Cursor = Cursor(sees, now.Cursor())
	if sees == view.Director {
		session.UndoRevision = now.UndoTarget()
	}
	return session
}

// Change returns a log entry as a reader sees it.
func Change(reader view.Reader, entry *storagev1.Entry) *gamev1.Change {
	change := reader.Change(entry)
	// If a whisper or a secret roll is all there was, the seat and request id would say who sent it (P1).
	if !reader.MissesAny(entry) || change.SizeVT() > 0 {
		change.SeatId, change.RequestId = entry.GetSeatId(), entry.GetRequestId()
	}
	change.Revision = entry.GetRevision()
	change.Cursor = Cursor(reader.View, ledger.CursorOf(entry))
	change.Time = entry.GetTime()
	if reader.View == view.Director {
		change.UndoRevision = ledger.UndoTargetAfter(entry)
	}
	return change
}

// viewSuffixes end a cursor's text. A client that resumes with the other view's cursor
// is then sent the whole session, and not changes that do not fit its copy.
var viewSuffixes = [...]string{view.Players: "-p", view.Director: "-d"}

// Cursor returns a cursor's text in one view.
func Cursor(sees view.View, c ledger.Cursor) string {
	return strconv.Itoa(int(c.Revision)) + "-" + strconv.FormatUint(c.Token, 36) + viewSuffixes[sees]
}

// ParseCursor reads what Cursor gave for the same view; the suffix is optional. Any other
// text gives the zero cursor, which is in no history.
func ParseCursor(sees view.View, text string) ledger.Cursor {
	left, right, _ := strings.Cut(strings.TrimSuffix(text, viewSuffixes[sees]), "-")
	revision, err := strconv.ParseInt(left, 10, 32)
	if err != nil {
		return ledger.Cursor{}
	}
	token, err := strconv.ParseUint(right, 36, 64)
	if err != nil {
		return ledger.Cursor{}
	}
	return ledger.Cursor{Revision: int32(revision), Token: token}
}
