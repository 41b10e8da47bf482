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

// A batcher pipelines the commits that are waiting at one moment, which saves system calls
// here and in Redis, and lets them share one WAIT. It never waits for a batch to fill, and
// each commit is still a script of its own.
type batcher struct {
	client  redis.UniversalClient
	waiting chan *batchedCommit
	// gathering lets one worker collect at a time, so that waiting commits form one batch.
	gathering sync.Mutex
	stop      context.CancelFunc
	stopped   <-chan struct{}
}

type batchedCommit struct {
	ctx   context.Context
	keys  []string
	args  []any
	reply *redis.Cmd
	done  chan struct{}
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
	if redis.HasErrorPrefix(c.reply.Err(), "NOSCRIPT") { // A pipeline cannot fall back to EVAL.
		return commitScript.Run(ctx, b.client, keys, args...).Int()
	}
	return c.reply.Int()
}

func (b *batcher) runWorker(ctx context.Context) {
	for ctx.Err() == nil {
		// A commit whose context has ended is never sent.
		batch := slices.DeleteFunc(b.gather(), func(c *batchedCommit) bool { return c.ctx.Err() != nil })
		b.send(ctx, batch)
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
	pipeline := b.client.Pipeline()
	for _, c := range batch {
		c.reply = commitScript.EvalSha(ctx, pipeline, c.keys, c.args...)
	}
	_, _ = pipeline.Exec(ctx) // Each reply has its own error.
	for _, c := range batch {
		close(c.done)
	}
}
