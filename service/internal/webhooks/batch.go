package webhooks

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"net/http"
	"runtime/debug"
	"time"

	storagev1 "github.com/boonbane/boonbane/internal/gen/boonbane/storage/v1"
	"github.com/boonbane/boonbane/service/internal/admission/budget"
	"github.com/boonbane/boonbane/service/internal/fault"
	"github.com/boonbane/boonbane/service/internal/jsoncodec"
	"github.com/boonbane/boonbane/service/internal/ledger"
	"github.com/boonbane/boonbane/service/internal/store"
)

const (
	// A batch ends at either limit, so that other sessions get their turn, few events are sent twice
	// after a crash, and the seats that the batch read at its start are still recent.
	maxBatchTime    = time.Second
	maxBatchEntries = 200
	// outageBackoff is a session's delay after the store fails or the memory budget is full.
	outageBackoff = time.Second
	// memoryGrowth is about how many times its protobuf size a message takes, decoded or as JSON.
	memoryGrowth = 7

	// unreadableSession is the error shown for a session that is stuck through no fault of the receiver.
	unreadableSession = "the server cannot read the session"
)

var errBatchOver = errors.New("the batch ended with events still pending")

// A batch sends one session's pending events to one webhook, in order, under one lease.
type batch struct {
	*endpoint
	key   store.DeliveryKey
	lease *lease
	hook  *storagev1.Webhook
	// paced means that the batch waited for the pacer's interval before it started.
	paced bool

	// progress and retry are stored when the lease is released.
	progress store.Progress
	retry    retry
	// firstRequest is zero until the batch makes a request.
	firstRequest time.Time
	// eventTime is the time of the latest event that it reached.
	eventTime time.Time
}

// runBatch runs one batch for a session, and says when it needs the next.
func (e *endpoint) runBatch(session string, paced bool) (next outcome) {
	b := &batch{endpoint: e, key: e.key(session), paced: paced}
	err := b.run()
	_, refused := errors.AsType[*failure](err)
	switch {
	case refused:
		e.pacer.batchFailed()
		return b.retry.outcome()
	case errors.Is(err, store.ErrConflict), errors.Is(err, store.ErrNotFound), errors.Is(err, ledger.ErrHistoryLost):
		next.contended = true // Another replica has the lease, or the session was replaced. Both are retried soon.
	case errors.Is(err, errBatchOver):
		next = outcome{more: true, pendingSince: b.eventTime}
	case errors.Is(err, store.ErrUnavailable), errors.Is(err, fault.ErrOverloaded), errors.Is(err, context.Canceled), errors.Is(err, context.DeadlineExceeded):
		e.pacer.batchFailed()
		e.warn(b.key, err)
		return outcome{backoff: outageBackoff, version: e.cached().GetVersion()}
	case err != nil: // The next sweep queues the session again.
		e.warn(b.key, err)
		e.health.setStuck(session, unreadableSession)
	case b.retry.failures > 0:
		next = b.retry.outcome()
	}
	if paced && b.firstRequest.IsZero() {
		e.pacer.refund()
	}
	return next
}

func (b *batch) run() (err error) {
	if b.hook, err = b.current(b.running); b.hook == nil {
		return err
	}
	if b.lease, err = claim(b.running, b.config.Store, b.key); err != nil {
		return err
	}
	defer func() {
		if cause := recover(); cause != nil { // Otherwise one session would crash the server after every restart.
			err = fmt.Errorf("panic: %v\n%s", cause, debug.Stack())
		}
		b.progress.Note = b.retry.String()
		b.warn(b.key, b.lease.release(b.running, b.progress))
	}()
	if b.retry = parseRetry(b.lease.Note, b.hook); time.Until(b.retry.due) > 0 {
		return nil
	}
	reservation := b.config.Budget.Open(budget.Owner{Tenant: b.tenant, Table: b.webhook})
	defer reservation.Release()
	if err := b.sendAll(budget.NewContext(b.lease.held, reservation)); err != nil {
		return err
	}
	b.clearRetry()
	return nil
}

// clearRetry records that the session is not failing.
func (b *batch) clearRetry() {
	if b.retry.failures >= stuckAfter || findStuck(b.hook, b.key.Session) != nil {
		b.health.setStuck(b.key.Session, "")
	}
	b.retry = retry{}
}

// sendAll sends events up to the head that was read with the lease. A failover could lose a
// later entry but keep the lease, which would leave the cursor ahead of the log.
func (b *batch) sendAll(ctx context.Context) error {
	if b.lease.Head == nil {
		return b.sendDeletions(ctx)
	}
	head, err := ledger.DecodeHead(b.lease.Head)
	if err != nil {
		return err
	}
	stored := b.lease.Cursors.Of(b.webhook)
	at, started := parseCursor(stored, head)
	if !started { // The deletion of an earlier session with this id goes first.
		if err := b.sendDeletions(ctx); err != nil {
			return err
		}
	}
	if !hasPending(head, b.hook, stored) {
		return nil
	}

	now, err := b.config.Ledger.ReadWithHead(ctx, b.key.Key, b.lease.Head)
	log := history{b.config.Ledger, now}
	switch {
	case err != nil:
		return err
	case now.Generation() != head.GetBirth() || now.Cursor().Revision < head.GetRevision():
		return ledger.ErrHistoryLost
	case budget.From(ctx).Take(memoryGrowth*now.Size()) != nil: // Counted here, since the cache may evict it while we hold it.
		return fault.ErrOverloaded
	case !started:
		if at, err = b.start(ctx, log, head); err != nil {
			return err
		}
	}
	return b.sendLog(ctx, log, head, at)
}

func (b *batch) sendDeletions(ctx context.Context) error {
	deletions, err := b.config.Store.Tombstones(ctx, b.key)
	if err != nil {
		return err
	}
	for _, deletion := range deletions {
		if wants(b.hook, sessionDeleted) {
			if err := b.send(ctx, deletion.ID, deletionEvent(deletion)); err != nil {
				return err
			}
		}
		if err := b.config.Store.DeleteTombstone(ctx, b.key, deletion.ID); err != nil {
			return err
		}
	}
	return nil
}

// start computes a webhook's first cursor in a session: at the session's creation, or after the
// last entry that is older than the webhook. Doing this lazily keeps webhooks out of the commit
// path. It also drops the cursors of deleted webhooks.
func (b *batch) start(ctx context.Context, log history, head *storagev1.Head) (cursor, error) {
	since := b.hook.GetCreateTime().AsTime()
	entry, err := log.lastEntryBefore(ctx, head.GetRevision(), since)
	if err != nil {
		return cursor{}, err
	}
	at := cursorAt(head.GetBirth(), entry, noneSent)
	if entry.GetTime().AsTime().Before(since) {
		at.sent = allSent
	}
	b.progress.Cursor = at.String()

	for other := range b.lease.Cursors.All() {
		if b.config.Tenants.Peek(b.tenant).Record.GetWebhooks()[other] == nil {
			if deleted, _ := b.wasDeleted(ctx, b.tenant, other); deleted { // On an error the cursor stays.
				b.progress.Forget = append(b.progress.Forget, other)
			}
		}
	}
	return at, nil
}

func (b *batch) sendLog(ctx context.Context, log history, head *storagev1.Head, at cursor) error {
	entries := int32(maxBatchEntries)
	if b.retry.failures > 0 {
		entries = 1 // A retry is likely to fail again, so read little.
	}
	last := at.revision + min(entries, head.GetRevision()-at.revision)
	for entry, err := range log.entries(ctx, at.revision, last) {
		switch {
		case err != nil:
			return err
		case entry.GetRevision() > at.revision:
			at = cursorAt(at.generation, entry, noneSent)
		case !at.isAt(entry): // The log is not the one that the cursor was made in. Start again: repeats are better than a gap.
			if _, err := b.start(ctx, log, head); err != nil {
				return err
			}
			return errBatchOver
		case at.sent == allSent:
			continue
		}
		if err := b.sendEntry(ctx, log, entry, at); err != nil {
			return err
		}
	}
	if last < head.GetRevision() {
		return errBatchOver
	}
	return nil
}

func (b *batch) sendEntry(ctx context.Context, log history, entry *storagev1.Entry, at cursor) error {
	events, err := eventsOf(ctx, log, entry, b.hook, b.config.Languages)
	if err != nil {
		return err
	}
	origin := cursorAt(at.generation, entry, "").String()
	for _, event := range events {
		if event.name > at.sent {
			if err := b.send(ctx, origin, event); err != nil {
				return err
			}
			at.sent = event.name
			b.progress.Cursor = at.String()
		}
	}
	at.sent = allSent
	b.progress.Cursor = at.String()
	return nil
}

// send makes one attempt at an event. origin identifies its log entry or deletion.
func (b *batch) send(ctx context.Context, origin string, e event) error {
	b.eventTime = e.Timestamp.AsTime()
	first := b.firstRequest.IsZero()
	if !first && (time.Since(b.firstRequest) > maxBatchTime || b.accepting.Err() != nil) {
		return errBatchOver
	}
	untilEdit := *b.untilEdit.Load()
	hook, err := b.current(ctx)
	if err != nil {
		return err
	} else if hook.GetVersion() != b.hook.GetVersion() {
		return errBatchOver
	}
	if until := hook.GetPausedUntil().AsTime(); time.Now().Before(until) {
		b.pacer.pause(hook.GetVersion(), until)
	}
	if !b.pacer.allows(first && b.paced) {
		return errBatchOver
	}
	if first {
		b.firstRequest = time.Now()
	}
	e.Data.SessionId = b.key.Session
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
	if b.retry.failures > 0 { // Editing the webhook restarts a retry at once, so it cancels the one in flight.
		defer context.AfterFunc(untilEdit, cancel)()
	}
	failed := post(ctx, b.config.Client, hook, e.id(b.key, origin), body)
	b.attempts.Add(ctx, 1)
	if failed != nil && ctx.Err() != nil {
		return errBatchOver // We cancelled the request, so it is not the receiver's failure.
	}
	b.health.observe(failed)
	b.pacer.observe(failed)
	if failed == nil {
		b.clearRetry()
		return nil
	}
	b.failures.Add(ctx, 1)
	b.retry = b.retry.after(failed, b.eventTime, rand.Float64())
	if b.retry.failures >= stuckAfter && failed.status != http.StatusTooManyRequests { // 429 is not about this session.
		b.health.setStuck(b.key.Session, failed.Error())
	}
	return failed
}
