package conn

import "sync"

// progressStep is how many bytes a connection reads between two notifications.
const progressStep = 16 << 10

// progress counts the bytes that a connection has read.
type progress struct {
	mu    sync.Mutex
	total int64
	next  chan struct{} // nil until somebody waits
}

// Progress returns how many bytes the connection has read, and a channel that is
// closed when that number passes the next multiple of progressStep.
func (c *Conn) Progress() (total int64, next <-chan struct{}) {
	if c == nil {
		return 0, nil
	}
	p := &c.progress
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.next == nil {
		p.next = make(chan struct{})
	}
	return p.total, p.next
}

func (p *progress) add(n int) {
	p.mu.Lock()
	defer p.mu.Unlock()
	before := p.total
	if p.total += int64(n); p.next != nil && p.total/progressStep > before/progressStep {
		close(p.next)
		p.next = nil
	}
}
