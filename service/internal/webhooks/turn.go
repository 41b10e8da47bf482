package webhooks

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"runtime/debug"
	"time"

	storagev1 "github.com/boonbane/boonbane/internal/gen/boonbane/storage/v1"
	"github.com/boonbane/boonbane/service/internal/admission/budget"
	"github.com/boonbane/boonbane/service/internal/jsoncodec"
	"github.com/boonbane/boonbane/service/internal/ledger"
	"github.com/boonbane/boonbane/service/internal/store"
)

const (
	// A turn ends after this much, so that other sessions get theirs, a crash repeats little,
	// and the seats that it goes by are fresh.
	turnTime    = time.Second
	turnEntries = 200
	// outageRest is a lane's wait when the store fails, or there is no room.
	outageRest = time.Second
	// memoryGrowth is about how much larger than its protobuf a message is, decoded or as JSON.
	memoryGrowth = 7
)

var errTurnOver = errors.New("the turn is over, and more is owed")

// A turn is one spell of sending in a lane.
type turn struct {
	*endpoint
	lease *lease
	hook  *storagev1.Webhook

	// progress and retry are what it leaves for the next.
	progress store.Progress
	retry    retry
	// firstSent is when it first sent, and reached the time of the last event that it came to.
	firstSent, reached time.Time
}

func (e *endpoint) takeTurn(session string) outcome {
	t := &turn{endpoint: e}
	err := t.take(e.lane(session))
	next := outcome{version: t.hook.GetVersion(), owedSince: t.reached}
	_, refused := errors.AsType[*failure](err)
	switch {
	case refused:
		e.failedTurns.Add(1)
		return t.resting()
	case errors.Is(err, store.ErrConflict), errors.Is(err, store.ErrNotFound), errors.Is(err, ledger.ErrHistoryLost):
		next = outcome{held: true} // or the session changed hands as it was read, which calls for the same
	case errors.Is(err, errTurnOver):
		next.more = true
	case errors.Is(err, store.ErrUnavailable), errors.Is(err, budget.ErrFull), errors.Is(err, context.Canceled), errors.Is(err, context.DeadlineExceeded):
		e.failedTurns.Add(1)
		e.warn(e.lane(session), err)
		return outcome{rest: outageRest, version: e.lastKnown().GetVersion()}
	case err == nil && t.retry.failures > 0:
		next = t.resting()
	default:
		e.warn(e.lane(session), err) // The session is unreadable, and the sweep will bring it back.
		next = outcome{}
	}
	e.skipPace()
	return next
}

func (t *turn) resting() outcome {
	return outcome{rest: min(max(time.Until(t.retry.due), 1), lastRetry), version: t.retry.version, owedSince: t.retry.owedSince}
}

func (t *turn) take(lane store.Lane) (err error) {
	if t.hook, err = t.current(t.alive); t.hook == nil {
		return err
	}
	if t.lease, err = claim(t.alive, t.config.Store, lane); err != nil {
		return err
	}
	defer func() {
		if cause := recover(); cause != nil { // One session must not stop the server, at each start.
			err = fmt.Errorf("panic: %v\n%s", cause, debug.Stack())
		}
		t.progress.Note = t.retry.String()
		t.warn(lane, t.lease.release(t.alive, t.progress))
	}()
	if t.retry = parseRetry(t.lease.Note, t.hook); time.Until(t.retry.due) > 0 {
		return nil
	}
	reservation := t.config.Budget.Open(budget.Owner{Tenant: t.tenant, Table: t.webhook})
	defer reservation.Release()
	if err := t.sendAll(budget.NewContext(t.lease.held, reservation)); err != nil {
		return err
	}
	t.retry = retry{}
	return nil
}

// sendAll sends what the lane owed as it was claimed. Anything later might be lost in a
// failover that kept the lease, and then the cursor would be ahead of the log.
func (t *turn) sendAll(ctx context.Context) error {
	if t.lease.Head == nil {
		return t.sendDeletions(ctx)
	}
	head, err := ledger.DecodeHead(t.lease.Head)
	if err != nil {
		return err
	}
	stored := t.lease.Cursors.Of(t.webhook)
	at, started := parseCursor(stored, head)
	if !started { // An earlier session of this id is told of first.
		if err := t.sendDeletions(ctx); err != nil {
			return err
		}
	}
	if !owes(head, t.hook, stored) {
		return nil
	}

	now, err := t.config.Ledger.ReadKnowing(ctx, t.lease.lane.Key, t.lease.Head)
	switch {
	case err != nil:
		return err
	case now.Birth() != head.GetBirth() || now.Cursor().Revision < head.GetRevision():
		return ledger.ErrHistoryLost
	case budget.From(ctx).Take(memoryGrowth*now.Size()) != nil: // The cache may drop it meanwhile.
		return budget.ErrFull
	case !started:
		if at, err = t.start(ctx, now, head); err != nil {
			return err
		}
	}
	return t.sendLog(ctx, now, head, at)
}

func (t *turn) sendDeletions(ctx context.Context) error {
	deletions, err := t.config.Store.Notices(ctx, t.lease.lane)
	if err != nil {
		return err
	}
	for _, deletion := range deletions {
		if wants(t.hook, sessionDeleted) {
			if err := t.send(ctx, deletion.ID, deletionEvent(deletion)); err != nil {
				return err
			}
		}
		if err := t.config.Store.DropNotice(ctx, t.lease.lane, deletion.ID); err != nil {
			return err
		}
	}
	return nil
}

// start places a webhook's first cursor in a session: at the session's beginning, or after
// the last entry that is older than the webhook. So no command need know of any webhook.
func (t *turn) start(ctx context.Context, now *ledger.Snapshot, head *storagev1.Head) (cursor, error) {
	since := t.hook.GetCreateTime().AsTime()
	entry, err := t.config.Ledger.BackTo(ctx, now, head.GetRevision(), since)
	if err != nil {
		return cursor{}, err
	}
	at := cursorAt(now.Birth(), entry, noneSent)
	if entry.GetTime().AsTime().Before(since) {
		at.sent = allSent
	}
	t.progress.Cursor = at.String()

	for other := range t.lease.Cursors.All() {
		if t.config.Tenants.Peek(t.tenant).Record.GetWebhooks()[other] == nil {
			if deleted, _ := t.wasDeleted(ctx, t.tenant, other); deleted { // If in doubt, its cursor stays.
				t.progress.Forget = append(t.progress.Forget, other)
			}
		}
	}
	return at, nil
}

func (t *turn) sendLog(ctx context.Context, now *ledger.Snapshot, head *storagev1.Head, at cursor) error {
	entries := int32(turnEntries)
	if t.retry.failures > 0 {
		entries = 1 // It is likely to fail again.
	}
	last := at.revision + min(entries, head.GetRevision()-at.revision)
	for entry, err := range t.config.Ledger.Walk(ctx, now, at.revision, last) {
		switch {
		case err != nil:
			return err
		case entry.GetRevision() > at.revision:
			at = cursorAt(at.birth, entry, noneSent)
		case !at.isAt(entry): // The cursor was not restored with its log. Repeats are better than a gap.
			if _, err := t.start(ctx, now, head); err != nil {
				return err
			}
			return errTurnOver
		case at.sent == allSent:
			continue
		}
		if err := t.sendEntry(ctx, now, entry, at); err != nil {
			return err
		}
	}
	if last < head.GetRevision() {
		return errTurnOver
	}
	return nil
}

func (t *turn) sendEntry(ctx context.Context, now *ledger.Snapshot, entry *storagev1.Entry, at cursor) error {
	events, err := eventsOf(ctx, t.config.Ledger, now, entry, t.hook)
	if err != nil {
		return err
	}
	origin := cursorAt(at.birth, entry, "").String()
	for _, event := range events {
		if event.name > at.sent {
			if err := t.send(ctx, origin, event); err != nil {
				return err
			}
			at.sent = event.name
			t.progress.Cursor = at.String()
		}
	}
	at.sent = allSent
	t.progress.Cursor = at.String()
	return nil
}

// send makes one attempt at an event. Its origin is the entry or the deletion that it tells of.
func (t *turn) send(ctx context.Context, origin string, e event) error {
	t.reached = e.Timestamp.AsTime()
	if t.firstSent.IsZero() {
		t.firstSent = time.Now()
	} else if time.Since(t.firstSent) > turnTime || t.open.Err() != nil {
		return errTurnOver
	}
	unedited := *t.unedited.Load()
	hook, err := t.current(ctx)
	if err != nil {
		return err
	} else if hook.GetVersion() != t.hook.GetVersion() {
		return errTurnOver
	}
	e.Data.SessionId = t.lease.lane.Session
	reservation, size := budget.From(ctx), e.SizeVT()
	defer reservation.Mark()()
	if err := reservation.Take(memoryGrowth * size); err != nil {
		return err
	}
	var body []byte
	err = reservation.Work(ctx, size, func() (err error) {
		body, err = jsoncodec.Append(nil, e.WebhookEvent)
		return err
	})
	if err != nil {
		return err
	}

	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	if t.retry.failures > 0 { // An edit retries at once, and does not wait for a receiver that hangs again.
		defer context.AfterFunc(unedited, cancel)()
	}
	failed := post(ctx, t.config.Client, hook, e.id(t.lease.lane, origin), body)
	t.attempts.Add(ctx, 1)
	if failed != nil && ctx.Err() != nil {
		return errTurnOver // which is not the receiver's fault
	}
	t.health.hear(failed)
	if failed != nil {
		t.failures.Add(ctx, 1)
		t.retry = t.retry.after(failed, t.reached, rand.Float64())
		return failed
	}
	t.retry = retry{}
	t.ease()
	return nil
}
