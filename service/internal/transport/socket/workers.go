package socket

import "sync/atomic"

// maxIdleWorkers is far above the number of cores, because calls mostly wait for the store.
const maxIdleWorkers = 256

// A workerPool reuses goroutines, so that each call does not have to grow a new stack.
// It never makes a job wait: if no worker is idle, it starts one.
type workerPool struct {
	jobs    chan func()
	stopped chan struct{}
	idle    atomic.Int32
}

func newWorkerPool() *workerPool {
	return &workerPool{jobs: make(chan func()), stopped: make(chan struct{})}
}

func (p *workerPool) run(job func()) {
	select {
	case p.jobs <- job:
	default:
		go p.work(job)
	}
}

func (p *workerPool) work(job func()) {
	for ; job != nil; job = p.next() {
		job()
	}
}

// next returns nil if the worker should exit.
func (p *workerPool) next() func() {
	defer p.idle.Add(-1)
	if p.idle.Add(1) > maxIdleWorkers {
		return nil
	}
	select {
	case job := <-p.jobs:
		return job
	case <-p.stopped:
		return nil
	}
}

// stop ends the idle workers. Later jobs still run.
func (p *workerPool) stop() { close(p.stopped) }
