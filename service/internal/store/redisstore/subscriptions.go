package redisstore

import (
	"context"
	"errors"
	"os"
	"sync"
	"time"

	"github.com/redis/go-redis/v9"

	"github.com/boonbane/boonbane/internal/sleep"
	"github.com/boonbane/boonbane/service/internal/store"
	"github.com/boonbane/boonbane/service/internal/store/internal/subscribers"
	"github.com/boonbane/boonbane/service/internal/store/redisclient"
)

const (
	// idleTimeout is how long a connection may be idle before it is pinged, and how long the ping may take.
	idleTimeout = 3 * time.Second
	// recoveryPause follows a failure, and gives go-redis time to reload a Cluster's slot map.
	recoveryPause = 250 * time.Millisecond
)

// subscriptions keeps one pub/sub connection to each master that holds a watched
// session. Channels are sharded, so a commit is not broadcast to a whole Cluster.
//
// go-redis reconnects by subscribing to all of a connection's channels in one command,
// which a Cluster refuses. So a failed connection is closed, and each of its sessions is
// subscribed again separately.
type subscriptions struct {
	client      *redisclient.Client
	subscribers subscribers.Set
	// writer is the payload of the messages that this replica's own commits publish.
	writer string

	mu      sync.Mutex
	pending backlog
	work    chan struct{}

	// Only the goroutine that runs maintain uses these.
	conns  map[*redis.Client]*pubsubConn
	connOf map[store.Key]*pubsubConn

	stop    context.CancelFunc
	running sync.WaitGroup
}

// A pubsubConn is the pub/sub connection to one master.
type pubsubConn struct {
	*redis.PubSub
	master *redis.Client
}

// A backlog is the work that is queued for maintain.
type backlog struct {
	// sessions have gained or lost a subscriber, or have left their master.
	sessions map[store.Key]struct{}
	broken   []*pubsubConn
	// failed means that a connection failed or a slot moved, so maintain should pause first.
	failed bool
}

func newSubscriptions(client *redisclient.Client, writer string) *subscriptions {
	ctx, stop := context.WithCancel(context.Background())
	s := &subscriptions{
		client:  client,
		writer:  writer,
		pending: backlog{sessions: map[store.Key]struct{}{}},
		work:    make(chan struct{}, 1),
		conns:   map[*redis.Client]*pubsubConn{},
		connOf:  map[store.Key]*pubsubConn{},
		stop:    stop,
	}
	s.running.Go(func() { s.maintain(ctx) })
	return s
}

// Subscribe implements [store.Notifier].
func (s *Store) Subscribe(key store.Key, notify func(own bool)) (cancel func()) {
	changed := func(b *backlog) { b.sessions[key] = struct{}{} }
	remove := s.subscriptions.subscribers.Add(key, notify)
	s.subscriptions.enqueue(changed)
	return func() {
		remove()
		s.subscriptions.enqueue(changed)
	}
}

// closeWith stops the goroutines. closeClient unblocks those that are waiting on the network.
func (s *subscriptions) closeWith(closeClient func() error) error {
	s.stop()
	defer s.running.Wait()
	return closeClient()
}

// enqueue changes the backlog, and signals maintain.
func (s *subscriptions) enqueue(add func(*backlog)) {
	s.mu.Lock()
	add(&s.pending)
	s.mu.Unlock()
	select {
	case s.work <- struct{}{}:
	default:
	}
}

// retry queues a session to be subscribed again after a pause.
func (s *subscriptions) retry(key store.Key) {
	s.enqueue(func(b *backlog) { b.sessions[key], b.failed = struct{}{}, true })
}

func (s *subscriptions) takeBacklog() backlog {
	s.mu.Lock()
	defer s.mu.Unlock()
	taken := s.pending
	s.pending = backlog{sessions: map[store.Key]struct{}{}}
	return taken
}

// maintain makes Redis's subscriptions match ours, until ctx ends.
func (s *subscriptions) maintain(ctx context.Context) {
	for {
		select {
		case <-s.work:
			s.reconcile(ctx, s.takeBacklog())
		case <-ctx.Done():
			for _, conn := range s.conns {
				s.drop(conn)
			}
			return
		}
	}
}

func (s *subscriptions) reconcile(ctx context.Context, todo backlog) {
	for _, conn := range todo.broken {
		s.drop(conn)
	}
	if todo.failed {
		s.client.ReloadSlots(ctx)
		_ = sleep.For(ctx, recoveryPause) // If ctx has ended, the calls below fail at once.
	}

	// A master that is down costs one timeout, not one for each of its sessions.
	down := map[*redis.Client]bool{}
	ctx, cancel := context.WithTimeout(ctx, callTimeout)
	defer cancel()
	for key := range todo.sessions {
		if !s.subscribers.Has(key) {
			s.unsubscribe(ctx, key)
		} else if master, err := s.client.MasterForKey(ctx, stateKey(key)); err != nil || ctx.Err() != nil || down[master] {
			s.retry(key)
		} else if err := s.subscribe(ctx, master, key); err != nil {
			down[master] = true
			s.retry(key)
		}
	}
}

func (s *subscriptions) subscribe(ctx context.Context, master *redis.Client, key store.Key) error {
	conn, connected := s.conns[master]
	if !connected {
		conn = &pubsubConn{PubSub: master.SSubscribe(ctx), master: master}
		s.conns[master] = conn
	}
	if err := conn.SSubscribe(ctx, stateKey(key)); err != nil {
		s.drop(conn)
		return err
	}
	if !connected {
		s.running.Go(func() { s.listen(conn) })
	}
	s.connOf[key] = conn
	return nil
}

func (s *subscriptions) unsubscribe(ctx context.Context, key store.Key) {
	conn, ok := s.connOf[key]
	delete(s.connOf, key)
	if ok && conn.SUnsubscribe(ctx, stateKey(key)) != nil {
		s.drop(conn)
	}
}

// drop closes a connection, and queues its sessions to be subscribed again.
func (s *subscriptions) drop(conn *pubsubConn) {
	if s.conns[conn.master] != conn {
		return
	}
	delete(s.conns, conn.master)
	_ = conn.Close() // it has usually failed already
	for key, on := range s.connOf {
		if on == conn {
			delete(s.connOf, key)
			s.retry(key)
		}
	}
}

// listen notifies subscribers until the connection fails or is closed.
func (s *subscriptions) listen(conn *pubsubConn) {
	ctx := context.Background()
	for pinged := false; ; {
		received, err := conn.ReceiveTimeout(ctx, idleTimeout)
		if errors.Is(err, os.ErrDeadlineExceeded) && !pinged {
			pinged, err = true, conn.Ping(ctx)
		} else {
			pinged = false
		}
		if err != nil {
			s.enqueue(func(b *backlog) { b.broken = append(b.broken, conn) })
			return
		}

		switch received := received.(type) {
		case *redis.Message:
			s.subscribers.Notify(sessionOf(received.Channel), received.Payload == s.writer)
		case *redis.Subscription:
			key := sessionOf(received.Channel)
			if received.Kind == "ssubscribe" {
				s.subscribers.Notify(key, false) // Commits may have been missed before this.
			} else if s.subscribers.Has(key) {
				s.retry(key) // its slot has moved
			}
		}
	}
}
