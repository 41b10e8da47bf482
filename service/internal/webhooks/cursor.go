package webhooks

import (
	"fmt"
	"strconv"
	"strings"
	"time"

	storagev1 "github.com/boonbane/boonbane/internal/gen/boonbane/storage/v1"
	"github.com/boonbane/boonbane/service/internal/ledger"
)

// A cursor is how far a webhook has come in a session's log.
type cursor struct {
	birth    uint64
	revision int32
	token    uint64
	// sent is the name of the last of that entry's events to be accepted.
	sent string
}

// An entry's events are sent in order of name, and every name lies between these two.
const noneSent, allSent = "-", "~"

func cursorAt(birth uint64, entry *storagev1.Entry, sent string) cursor {
	return cursor{birth, entry.GetRevision(), entry.GetToken(), sent}
}

// tipOf returns the cursor of a webhook that is owed nothing.
func tipOf(head *storagev1.Head) cursor {
	return cursor{head.GetBirth(), head.GetRevision(), head.GetToken(), allSent}
}

func (c cursor) isAt(entry *storagev1.Entry) bool {
	return ledger.CursorOf(entry) == ledger.Cursor{Revision: c.revision, Token: c.token}
}

func (c cursor) String() string {
	return strconv.FormatUint(c.birth, 36) + "." + strconv.Itoa(int(c.revision)) + "." + strconv.FormatUint(c.token, 36) + "." + c.sent
}

// parseCursor reports whether text is a cursor in the session that has this head. The holder of a
// lease can store one for a session that has been deleted and made again meanwhile.
func parseCursor(text string, head *storagev1.Head) (cursor, bool) {
	var words [4]string
	copy(words[:], strings.Split(text, "."))
	birth, _ := strconv.ParseUint(words[0], 36, 64)
	revision, _ := strconv.ParseInt(words[1], 10, 32)
	token, _ := strconv.ParseUint(words[2], 36, 64)
	c := cursor{birth, int32(revision), token, words[3]}
	return c, c.sent != "" && c.birth == head.GetBirth() && c.revision >= 1 && c.revision <= head.GetRevision()
}

// owes reports whether a session may have events that a webhook has not accepted.
func owes(head *storagev1.Head, hook *storagev1.Webhook, storedCursor string) bool {
	if c, ok := parseCursor(storedCursor, head); ok {
		return c != tipOf(head)
	}
	return head.GetWriteTime() >= hook.GetCreateTime().AsTime().UnixMilli()
}

const firstRetry, lastRetry = time.Second, 5 * time.Minute

// A retry is a lane's note. It has every replica wait out the same pause after a failure.
type retry struct {
	// version is the webhook's. An edit wipes the slate.
	version  int64
	failures int
	due      time.Time
	// owedSince is the time of the event that failed.
	owedSince time.Time
}

// after returns the retry that follows one more failure. A jitter from 0 to 1 spreads
// the sessions that failed together.
func (r retry) after(f *failure, owedSince time.Time, jitter float64) retry {
	wait := firstRetry << min(r.failures, 16)
	wait = min(wait+time.Duration(jitter*float64(wait/8)), lastRetry)
	return retry{f.version, r.failures + 1, f.time.Add(wait), owedSince}
}

func (r retry) String() string {
	if r.failures == 0 {
		return ""
	}
	return fmt.Sprint(r.version, r.failures, r.due.UnixMicro(), r.owedSince.UnixMicro())
}

func parseRetry(note string, hook *storagev1.Webhook) retry {
	var r retry
	var due, owedSince int64
	if _, err := fmt.Sscan(note, &r.version, &r.failures, &due, &owedSince); err != nil || r.version < hook.GetVersion() {
		return retry{}
	}
	r.due, r.owedSince = time.UnixMicro(due), time.UnixMicro(owedSince)
	return r
}
