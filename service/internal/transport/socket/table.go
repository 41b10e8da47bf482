package socket

import (
	"maps"
	"slices"
)

// A callTable has a socket's open calls, and starts those for one session one at a time, in the
// order received. A watch ends its turn with its first response. It is guarded by socket.mu.
type callTable struct {
	byID      map[callID]*call
	bySession map[string]*sessionQueue
	// open counts the calls that have not ended, which includes some whose id is free again.
	open int
	// peak is the highest value of open since the maps were made.
	peak int
}

// A sessionQueue is one session's calls on one socket.
type sessionQueue struct {
	// head has the turn, and the calls up to tail wait for it, linked by call.next.
	head, tail *call
	// skipping are the watches with skipOwn that have started.
	skipping []*call
}

func newCallTable() callTable {
	return callTable{byID: map[callID]*call{}, bySession: map[string]*sessionQueue{}}
}

func (t *callTable) add(c *call) {
	t.byID[c.id] = c
	t.open++
	t.peak = max(t.peak, t.open)
	if c.queue = t.bySession[c.sessionID]; c.queue == nil {
		c.queue = new(sessionQueue)
		if c.sessionID != "" { // A call that names no session waits for no other.
			t.bySession[c.sessionID] = c.queue
		}
	}
	if q := c.queue; q.head == nil {
		q.head, q.tail = c, c
		q.startHead()
	} else {
		q.tail.next, q.tail = c, c
	}
}

func (q *sessionQueue) startHead() {
	c := q.head
	if c.own != nil {
		q.skipping = append(q.skipping, c)
	}
	if c.method.isWatch {
		go c.run() // A watch would keep a worker's large stack for as long as it is open.
	} else {
		c.socket.server.workers.run(c.run)
	}
}

// endTurn starts the session's next call, if c has the turn.
func (t *callTable) endTurn(c *call) {
	q := c.queue
	if q.head != c {
		return
	}
	if c.turnEnded != nil {
		close(c.turnEnded)
	}
	if q.head, c.next = c.next, nil; q.head != nil {
		q.startHead()
	} else {
		q.tail = nil
	}
	t.dropIfEmpty(c)
}

func (t *callTable) dropIfEmpty(c *call) {
	if q := c.queue; q.head == nil && len(q.skipping) == 0 && t.bySession[c.sessionID] == q {
		delete(t.bySession, c.sessionID)
	}
}

// freeID lets the client use a call's id again.
func (t *callTable) freeID(c *call) {
	if t.byID[c.id] == c {
		delete(t.byID, c.id)
	}
}

func (t *callTable) remove(c *call) {
	t.freeID(c)
	t.endTurn(c)
	if c.own != nil {
		c.queue.skipping = slices.DeleteFunc(c.queue.skipping, func(watch *call) bool { return watch == c })
		t.dropIfEmpty(c)
	}
	// A Go map never shrinks, and no budget counts what a burst of calls leaves behind.
	if t.open--; t.peak > 64 && t.open < t.peak/4 {
		t.byID, t.bySession, t.peak = maps.Collect(maps.All(t.byID)), maps.Collect(maps.All(t.bySession)), t.open
	}
}

func (t *callTable) cancelWatches() {
	for _, c := range t.byID {
		c.cancel()
	}
}
