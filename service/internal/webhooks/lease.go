package webhooks

import (
	"context"
	"errors"
	"time"

	"github.com/boonbane/boonbane/internal/ids"
	"github.com/boonbane/boonbane/service/internal/store"
)

const (
	renewEvery = 4 * time.Second
	// leaseTerm outlasts any attempt that begins while renewals succeed. It is how long a
	// lane stands still when its replica dies.
	leaseTerm = renewEvery + answerTime + time.Second
	// releasePause is the wait between tries at a release, and releaseTime what is left
	// for that once the dispatcher has run out of time.
	releasePause = 250 * time.Millisecond
	releaseTime  = 250 * time.Millisecond
)

// A lease is this replica's hold on a lane.
type lease struct {
	store.Claim
	outbox store.Outbox
	lane   store.Lane
	holder string
	// held ends if the lease is found to be lost.
	held context.Context
	drop context.CancelFunc
}

// claim takes a lane's lease, and renews it until it is released or ctx ends.
func claim(ctx context.Context, outbox store.Outbox, lane store.Lane) (*lease, error) {
	l := &lease{outbox: outbox, lane: lane, holder: ids.New()}
	var err error
	if l.Claim, err = outbox.ClaimLane(ctx, lane, l.holder, leaseTerm); err != nil {
		return nil, err
	}
	l.held, l.drop = context.WithCancel(ctx)
	go func() {
		for pause(l.held, renewEvery) {
			if errors.Is(outbox.RenewLane(l.held, lane, l.holder, leaseTerm), store.ErrConflict) {
				l.drop()
			}
		}
	}()
	return l, nil
}

// release waits out a short outage of the store, since progress that is not stored is sent again.
func (l *lease) release(ctx context.Context, progress store.Progress) error {
	l.drop()
	releasing, cancel := context.WithTimeout(context.WithoutCancel(ctx), leaseTerm)
	defer cancel()
	defer context.AfterFunc(ctx, func() { time.AfterFunc(releaseTime, cancel) })()
	for {
		err := l.outbox.ReleaseLane(releasing, l.lane, l.holder, progress)
		if !errors.Is(err, store.ErrUnavailable) || !pause(releasing, releasePause) {
			return err
		}
	}
}
