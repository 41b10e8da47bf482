package webhooks

import (
	"fmt"
	"time"

	storagev1 "github.com/boonbane/boonbane/internal/gen/boonbane/storage/v1"
)

// maxBackoff also caps Retry-After. It must be under store.NoteLifetime.
const minBackoff, maxBackoff = time.Second, 5 * time.Minute

// A retry is the backoff state of one session for one webhook. It is stored as the note of
// the released lease, so every replica waits for the same time.
type retry struct {
	// version is the webhook's. An edit discards the retry.
	version  int64
	failures int
	due      time.Time
	// pendingSince is the time of the event that failed.
	pendingSince time.Time
}

// after returns the state after one more failure. jitter, from 0 to 1, spreads the retries
// of sessions that failed together.
func (r retry) after(f *failure, pendingSince time.Time, jitter float64) retry {
	backoff := minBackoff << min(r.failures, 16)
	backoff = min(backoff+time.Duration(jitter*float64(backoff/8)), maxBackoff)
	return retry{f.version, r.failures + 1, f.time.Add(max(backoff, f.retryAfter.Sub(f.time))), pendingSince}
}

// outcome delays a session's next batch until the retry is due.
func (r retry) outcome() outcome {
	return outcome{backoff: min(max(time.Until(r.due), 1), maxBackoff), version: r.version, pendingSince: r.pendingSince}
}

func (r retry) String() string {
	if r.failures == 0 {
		return ""
	}
	return fmt.Sprint(r.version, r.failures, r.due.UnixMicro(), r.pendingSince.UnixMicro())
}

func parseRetry(note string, hook *storagev1.Webhook) retry {
	var r retry
	var due, pendingSince int64
	if _, err := fmt.Sscan(note, &r.version, &r.failures, &due, &pendingSince); err != nil || r.version < hook.GetVersion() {
		return retry{}
	}
	r.due, r.pendingSince = time.UnixMicro(due), time.UnixMicro(pendingSince)
	return r
}
