package webhooks

import (
	"context"
	"sync"
	"time"
)

const (
	// maxLanes bounds the sessions that a replica remembers for one webhook. The sweep finds
	// the rest again. It may fill only maxSwept, and those that rest only maxResting, so that
	// neither a backlog nor failing sessions crowd out news.
	maxLanes   = 1 << 14
	maxSwept   = maxLanes / 2
	maxResting = maxLanes / 4

	// A lane that another replica holds is asked for again this soon, and then less often.
	firstKnock, lastKnock = 10 * time.Millisecond, 250 * time.Millisecond
)

// A queue holds the sessions that may owe one webhook something, each at most once.
type queue struct {
	mu    sync.Mutex
	lanes map[string]*queued
	// Lanes with news and lanes that have rested go by turns, so that neither kind starves.
	lines [2][]*queued
	next  int
	// resting lanes go back in line when their timers fire, or when version changes.
	resting map[*queued]*time.Timer
	version int64
	ready   chan struct{}
}

const (
	newsLine = iota
	restedLine
)

type queued struct {
	session   string
	owedSince time.Time
	// offered means that there has been news since its last turn began.
	offered bool
	knock   time.Duration
}

// An outcome says when a lane needs its next turn. The zero value means not until there is news.
type outcome struct {
	// held means that another replica has the lease, and more that the turn ended early.
	held, more bool
	// rest is how long to wait after a failure, unless the webhook's version changes.
	rest    time.Duration
	version int64
	// owedSince, if known, is the time of the next event.
	owedSince time.Time
}

func newQueue() *queue {
	return &queue{lanes: map[string]*queued{}, resting: map[*queued]*time.Timer{}, ready: make(chan struct{}, 1)}
}

func (q *queue) offer(session string, owedSince time.Time, limit int) bool {
	q.mu.Lock()
	defer q.mu.Unlock()
	if q.lanes[session] == nil {
		if len(q.lanes) >= limit {
			return false
		}
		q.lanes[session] = &queued{session: session, owedSince: owedSince}
		q.line(newsLine, q.lanes[session])
	}
	q.lanes[session].offered = true
	return true
}

func (q *queue) line(which int, lane *queued) {
	q.lines[which] = append(q.lines[which], lane)
	signal(q.ready)
}

// signal leaves a token in a channel that holds one, unless it has one already.
func signal(c chan<- struct{}) {
	select {
	case c <- struct{}{}:
	default:
	}
}

// take waits for a lane whose turn has come, which must then be given to finish. It returns
// nil once ctx has ended. With newestFirst, news does not wait behind a line that hardly moves.
func (q *queue) take(ctx context.Context, newestFirst bool) *queued {
	for ctx.Err() == nil {
		if lane := q.pop(newestFirst); lane != nil {
			return lane
		}
		select {
		case <-q.ready:
		case <-ctx.Done():
		}
	}
	return nil
}

func (q *queue) pop(newestFirst bool) *queued {
	q.mu.Lock()
	defer q.mu.Unlock()
	for range q.lines {
		q.next = (q.next + 1) % len(q.lines)
		line := q.lines[q.next]
		if len(line) == 0 {
			continue
		}
		lane, others := line[0], line[1:]
		if last := len(line) - 1; newestFirst && q.next == newsLine {
			lane, others = line[last], line[:last]
		}
		q.lines[q.next], lane.offered = others, false
		return lane
	}
	return nil
}

func (q *queue) finish(lane *queued, after outcome) {
	q.mu.Lock()
	defer q.mu.Unlock()
	switch {
	case !after.owedSince.IsZero():
		lane.owedSince = after.owedSince
	case after.rest == 0:
		lane.owedSince = time.Now()
	}
	if lane.knock = min(max(2*lane.knock, firstKnock), lastKnock); !after.held {
		lane.knock = 0
	}

	switch {
	case after.held:
		q.rest(lane, lane.knock)
	case after.rest > 0 && after.version >= q.version:
		q.rest(lane, after.rest)
	case after.rest > 0 || after.more || lane.offered:
		q.line(newsLine, lane)
	default:
		delete(q.lanes, lane.session)
	}
}

func (q *queue) rest(lane *queued, length time.Duration) {
	if len(q.resting) >= maxResting {
		delete(q.lanes, lane.session)
		return
	}
	q.resting[lane] = time.AfterFunc(length, func() {
		q.mu.Lock()
		defer q.mu.Unlock()
		q.wake(lane)
	})
}

func (q *queue) wake(lane *queued) {
	if timer, ok := q.resting[lane]; ok {
		timer.Stop()
		delete(q.resting, lane)
		q.line(restedLine, lane)
	}
}

// setVersion ends every rest if the version is a new one, and reports whether it is.
func (q *queue) setVersion(version int64) bool {
	q.mu.Lock()
	defer q.mu.Unlock()
	if version == q.version {
		return false
	}
	q.version = version
	for lane := range q.resting {
		q.wake(lane)
	}
	return true
}

func (q *queue) isEmpty() bool {
	q.mu.Lock()
	defer q.mu.Unlock()
	return len(q.lanes) == 0
}

func (q *queue) longestWait() (longest time.Duration) {
	q.mu.Lock()
	defer q.mu.Unlock()
	now := time.Now()
	for _, lane := range q.lanes {
		longest = max(longest, now.Sub(lane.owedSince))
	}
	return longest
}
