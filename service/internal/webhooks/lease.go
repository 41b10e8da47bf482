package webhooks

import (
	"context"
	"errors"
	"time"

	"github.com/boonbane/boonbane/internal/ids"
	"github.com/boonbane/boonbane/internal/sleep"
	"github.com/boonbane/boonbane/service/internal/store"
)

const (
	renewInterval = 4 * time.Second
	// leaseTerm is long enough for a request that starts just before a renewal is missed. It is
	// also how long a session's deliveries stall when their replica dies.
	leaseTerm            = renewInterval + responseTimeout + time.Second
	releaseRetryInterval = 250 * time.Millisecond
	// releaseGrace is how long a release may still take after the dispatcher has aborted.
	releaseGrace = 250 * time.Millisecond
)

// A lease is this replica's exclusive right to deliver one session's events to one webhook.
type lease struct {
	store.Claim
	outbox store.Outbox
	key    store.DeliveryKey
	holder string
	// held is cancelled when the lease is released or found to be lost.
	held   context.Context
	cancel context.CancelFunc
}

// claim takes a lease, and renews it until it is released or ctx ends.
func claim(ctx context.Context, outbox store.Outbox, key store.DeliveryKey) (*lease, error) {
	l := &lease{outbox: outbox, key: key, holder: ids.New()}
	var err error
	if l.Claim, err = outbox.ClaimDelivery(ctx, key, l.holder, leaseTerm); err != nil {
		return nil, err
	}
	l.held, l.cancel = context.WithCancel(ctx)
	go func() {
		for sleep.For(l.held, renewInterval) == nil {
			if errors.Is(outbox.RenewDelivery(l.held, key, l.holder, leaseTerm), store.ErrConflict) {
				l.cancel()
			}
		}
	}()
	return l, nil
}

// release stores progress and ends the lease. It retries through a short outage of the store,
// since events whose progress is not stored are sent again.
func (l *lease) release(ctx context.Context, progress store.Progress) error {
	l.cancel()
	releasing, cancel := context.WithTimeout(context.WithoutCancel(ctx), leaseTerm)
	defer cancel()
	defer context.AfterFunc(ctx, func() { time.AfterFunc(releaseGrace, cancel) })()
	for {
		err := l.outbox.ReleaseDelivery(releasing, l.key, l.holder, progress)
		if !errors.Is(err, store.ErrUnavailable) || sleep.For(releasing, releaseRetryInterval) != nil {
			return err
		}
	}
}
