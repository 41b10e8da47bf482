package redisstore

import (
	"context"
	"runtime"
	"slices"
	"sync"

	"github.com/redis/go-redis/v9"
)

const (
	// batchWorkers is how many batches may be in flight at once.
	batchWorkers = 4
	maxBatch     = 128
	// maxBatchedBytes keeps a large write from holding up small ones.
	maxBatchedBytes = 32 << 10
)

// A batcher sends the commits that are waiting at one moment as one script call, which saves
// work here and in Redis, and lets them share one WAIT. It never waits for a batch to fill,
// and each commit still succeeds or fails by itself.
type batcher struct {
	client  redis.UniversalClient
	waiting chan *batchedCommit
	// gathering lets one worker collect at a time, so that waiting commits form one batch.
	gathering sync.Mutex
	stop      context.CancelFunc
	stopped   <-chan struct{}
}

type batchedCommit struct {
	ctx     context.Context
	keys    []string
	args    []any
	outcome int
	err     error
	done    chan struct{}
}

func newBatcher(client redis.UniversalClient) *batcher {
	ctx, stop := context.WithCancel(context.Background())
	b := &batcher{client: client, waiting: make(chan *batchedCommit, maxBatch), stop: stop, stopped: ctx.Done()}
	for range batchWorkers {
		go b.runWorker(ctx)
	}
	return b
}

// commit runs commitScript, and returns its outcome.
func (b *batcher) commit(ctx context.Context, keys []string, args []any) (int, error) {
	c := &batchedCommit{ctx: ctx, keys: keys, args: args, done: make(chan struct{})}
	select {
	case b.waiting <- c:
	case <-b.stopped:
		return 0, redis.ErrClosed
	case <-ctx.Done():
		return 0, ctx.Err()
	}
	select {
	case <-c.done:
	case <-b.stopped:
		return 0, redis.ErrClosed
	case <-ctx.Done():
		return 0, ctx.Err()
	}
	// A proxy in front of a Cluster refuses a script whose keys are in several slots.
	if c.outcome == failed || redis.HasErrorPrefix(c.err, "CROSSSLOT") {
		return commitScript.Run(ctx, b.client, keys, args...).Int()
	}
	return c.outcome, c.err
}

func (b *batcher) runWorker(ctx context.Context) {
	for ctx.Err() == nil {
		// A commit whose context has ended is never sent.
		batch := slices.DeleteFunc(b.gather(), func(c *batchedCommit) bool { return c.ctx.Err() != nil })
		if len(batch) > 0 {
			b.send(ctx, batch)
		}
	}
}

func (b *batcher) gather() (batch []*batchedCommit) {
	b.gathering.Lock()
	defer b.gathering.Unlock()
	select {
	case first := <-b.waiting:
		batch = append(batch, first)
	case <-b.stopped:
		return nil
	}
	runtime.Gosched() // Calls that are ready to run may be about to commit too.
	for len(batch) < maxBatch && len(b.waiting) > 0 {
		batch = append(batch, <-b.waiting)
	}
	return batch
}

// send has its own deadline, so that one caller's cancellation fails no other.
func (b *batcher) send(ctx context.Context, batch []*batchedCommit) {
	ctx, cancel := context.WithTimeout(ctx, callTimeout)
	defer cancel()
	keys, args := make([]string, 0, 3*len(batch)), make([]any, 0, 20*len(batch))
	for _, c := range batch {
		keys, args = append(keys, c.keys...), append(append(args, len(c.args)), c.args...)
	}
	outcomes, err := batchScript.Run(ctx, b.client, keys, args...).Int64Slice()
	for i, c := range batch {
		if c.err = err; err == nil {
			c.outcome = int(outcomes[i])
		}
		close(c.done)
	}
}
