package webhooks

import (
	"strconv"
	"strings"

	storagev1 "github.com/boonbane/boonbane/internal/gen/boonbane/storage/v1"
	"github.com/boonbane/boonbane/service/internal/ledger"
)

// A cursor is a webhook's position in a session's log. Its text form is stored, so it must not change.
type cursor struct {
	// generation tells the session from others that have had its id.
	generation uint64
	revision   int32
	token      uint64 // the entry's
	// sent is the name of the entry's last accepted event.
	sent string
}

// An entry's events are sent in order of name, and every name sorts between these two.
const noneSent, allSent = "-", "~"

func cursorAt(generation uint64, entry *storagev1.Entry, sent string) cursor {
	return cursor{generation, entry.GetRevision(), entry.GetToken(), sent}
}

// cursorAtHead returns the cursor of a webhook with no pending events.
func cursorAtHead(head *storagev1.Head) cursor {
	return cursor{head.GetBirth(), head.GetRevision(), head.GetToken(), allSent}
}

func (c cursor) isAt(entry *storagev1.Entry) bool {
	return ledger.CursorOf(entry) == ledger.Cursor{Revision: c.revision, Token: c.token}
}

func (c cursor) String() string {
	return strconv.FormatUint(c.generation, 36) + "." + strconv.Itoa(int(c.revision)) + "." + strconv.FormatUint(c.token, 36) + "." + c.sent
}

// parseCursor also reports whether text is a valid cursor for the session with this head. It is
// not if the session was deleted and created again during a batch.
func parseCursor(text string, head *storagev1.Head) (cursor, bool) {
	var fields [4]string
	copy(fields[:], strings.Split(text, "."))
	generation, _ := strconv.ParseUint(fields[0], 36, 64)
	revision, _ := strconv.ParseInt(fields[1], 10, 32)
	token, _ := strconv.ParseUint(fields[2], 36, 64)
	c := cursor{generation, int32(revision), token, fields[3]}
	return c, c.sent != "" && c.generation == head.GetBirth() && c.revision >= 1 && c.revision <= head.GetRevision()
}

// hasPending reports whether a session may have events that a webhook has not accepted.
func hasPending(head *storagev1.Head, hook *storagev1.Webhook, storedCursor string) bool {
	if c, ok := parseCursor(storedCursor, head); ok {
		return c != cursorAtHead(head)
	}
	return head.GetWriteTime() >= hook.GetCreateTime().AsTime().UnixMilli()
}
