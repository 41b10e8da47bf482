package redisstore

import (
	"context"
	"errors"
	"os"
	"sync"
	"time"

	"github.com/redis/go-redis/v9"

	"github.com/boonbane/boonbane/service/internal/store"
	"github.com/boonbane/boonbane/service/internal/store/internal/waker"
	"github.com/boonbane/boonbane/service/internal/store/redisclient"
)

const (
	// quietLimit is how long a connection may be silent before a ping, and after one.
	quietLimit = 3 * time.Second
	// recoveryPause follows a failure, and gives go-redis time to learn a cluster's new shape.
	recoveryPause = 250 * time.Millisecond
)

// subscriptions keeps one pub/sub connection to each master that holds a watched
// session. Channels are sharded, so a commit is not broadcast to a whole cluster.
//
// go-redis would mend a connection by asking the same node for all of its
// channels in one command, which a cluster refuses. So a connection that fails is
// dropped, and each of its sessions is placed afresh.
type subscriptions struct {
	client *redisclient.Client
	wakers waker.Set

	mu      sync.Mutex
	pending backlog
	work    chan struct{}

	// Only the goroutine that runs maintain uses these.
	links  map[*redis.Client]*link
	placed map[store.Key]*link

	stop    context.CancelFunc
	running sync.WaitGroup
}

// A link is the pub/sub connection to one master.
type link struct {
	*redis.PubSub
	master *redis.Client
}

// A backlog is what maintain has yet to see to.
type backlog struct {
	// sessions have gained or lost a subscriber, or have left their master.
	sessions map[store.Key]struct{}
	broken   []*link
	// troubled is set when something failed or moved.
	troubled bool
}

func newSubscriptions(client *redisclient.Client) *subscriptions {
	ctx, stop := context.WithCancel(context.Background())
	s := &subscriptions{
		client:  client,
		pending: backlog{sessions: map[store.Key]struct{}{}},
		work:    make(chan struct{}, 1),
		links:   map[*redis.Client]*link{},
		placed:  map[store.Key]*link{},
		stop:    stop,
	}
	s.running.Go(func() { s.maintain(ctx) })
	return s
}

// Subscribe implements [store.Store].
func (s *Store) Subscribe(key store.Key, wake func()) (cancel func()) {
	changed := func(b *backlog) { b.sessions[key] = struct{}{} }
	remove := s.subscriptions.wakers.Add(key, wake)
	s.subscriptions.note(changed)
	return func() {
		remove()
		s.subscriptions.note(changed)
	}
}

// closeWith ends the goroutines, which closing the client frees from the network.
func (s *subscriptions) closeWith(closeClient func() error) error {
	s.stop()
	defer s.running.Wait()
	return closeClient()
}

// note adds to the backlog.
func (s *subscriptions) note(add func(*backlog)) {
	s.mu.Lock()
	add(&s.pending)
	s.mu.Unlock()
	select {
	case s.work <- struct{}{}:
	default:
	}
}

// retry has a session placed again after a pause.
func (s *subscriptions) retry(key store.Key) {
	s.note(func(b *backlog) { b.sessions[key], b.troubled = struct{}{}, true })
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
			s.settle(ctx, s.takeBacklog())
		case <-ctx.Done():
			for _, l := range s.links {
				s.drop(l)
			}
			return
		}
	}
}

func (s *subscriptions) settle(ctx context.Context, todo backlog) {
	for _, l := range todo.broken {
		s.drop(l)
	}
	if todo.troubled {
		s.client.ReloadSlots(ctx)
		select {
		case <-time.After(recoveryPause):
		case <-ctx.Done():
		}
	}

	// A master that is down costs one timeout, not one for each of its sessions.
	down := map[*redis.Client]bool{}
	ctx, cancel := context.WithTimeout(ctx, callTimeout)
	defer cancel()
	for key := range todo.sessions {
		if !s.wakers.Has(key) {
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
	l, connected := s.links[master]
	if !connected {
		l = &link{PubSub: master.SSubscribe(ctx), master: master}
		s.links[master] = l
	}
	if err := l.SSubscribe(ctx, stateKey(key)); err != nil {
		s.drop(l)
		return err
	}
	if !connected {
		s.running.Go(func() { s.listen(l) })
	}
	s.placed[key] = l
	return nil
}

func (s *subscriptions) unsubscribe(ctx context.Context, key store.Key) {
	l, ok := s.placed[key]
	delete(s.placed, key)
	if ok && l.SUnsubscribe(ctx, stateKey(key)) != nil {
		s.drop(l)
	}
}

// drop closes a link, and has its sessions placed again.
func (s *subscriptions) drop(l *link) {
	if s.links[l.master] != l {
		return
	}
	delete(s.links, l.master)
	_ = l.Close() // it has usually failed already
	for key, on := range s.placed {
		if on == l {
			delete(s.placed, key)
			s.retry(key)
		}
	}
}

// listen wakes subscribers until the link fails or is closed.
func (s *subscriptions) listen(l *link) {
	ctx := context.Background()
	for pinged := false; ; {
		received, err := l.ReceiveTimeout(ctx, quietLimit)
		if errors.Is(err, os.ErrDeadlineExceeded) && !pinged {
			pinged, err = true, l.Ping(ctx)
		} else {
			pinged = false
		}
		if err != nil {
			s.note(func(b *backlog) { b.broken = append(b.broken, l) })
			return
		}

		switch received := received.(type) {
		case *redis.Message:
			s.wakers.Wake(sessionOf(received.Channel))
		case *redis.Subscription:
			key := sessionOf(received.Channel)
			if received.Kind == "ssubscribe" {
				s.wakers.Wake(key) // for whatever was committed while nobody listened
			} else if s.wakers.Has(key) {
				s.retry(key) // its slot has moved
			}
		}
	}
}
