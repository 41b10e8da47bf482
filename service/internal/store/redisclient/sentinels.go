package redisclient

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"net"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/redis/go-redis/v9"
)

const (
	// sentinelInterval is how often the sentinels are asked where the master is.
	sentinelInterval = 500 * time.Millisecond
	// sentinelTimeout leaves time, within a dial's, to connect to the master.
	sentinelTimeout = time.Second
)

// sentinels finds the master by asking all of a set's sentinels at once, so that an
// unresponsive or outdated one does not matter.
type sentinels struct {
	name    string
	listed  []string // the addresses in the URL
	options redis.Options
	dialer  *dialer // the master's

	mu      sync.Mutex
	clients map[string]*redis.SentinelClient // by address: the listed sentinels and their peers
	closed  bool
	master  string
}

// A vote is one sentinel's answer.
type vote struct {
	master string
	peers  []string // the sentinels that it finds alive, itself among them
	err    error
}

func newSentinels(o *redis.FailoverOptions, master *dialer) *sentinels {
	return &sentinels{
		name: o.MasterName, listed: o.SentinelAddrs, dialer: master, clients: map[string]*redis.SentinelClient{},
		options: redis.Options{
			Username: o.SentinelUsername, Password: o.SentinelPassword, AuthEmptyPassword: o.SentinelAuthEmptyPassword,
			ClientName: o.ClientName, Dialer: newDialer(sentinelTimeout, o.TLSConfig).dial,
			Protocol: protocol, ContextTimeoutEnabled: true, DialerRetries: 1, MaxRetries: -1, PoolSize: 4,
		},
	}
}

// run polls the sentinels until ctx ends.
func (s *sentinels) run(ctx context.Context) {
	for ctx.Err() == nil {
		select {
		case <-time.After(sentinelInterval):
			_ = s.poll(ctx) // If none answers, the last known master is kept.
		case <-ctx.Done():
		}
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	s.closed = true
	s.setClients(nil)
}

func (s *sentinels) dialMaster(ctx context.Context, network, _ string) (net.Conn, error) {
	addr, connections := s.current()
	if addr != "" {
		if conn, err := s.dialer.dialIn(ctx, connections, network, addr); err == nil || s.poll(ctx) != nil {
			return conn, err
		}
	} else if err := s.poll(ctx); err != nil {
		return nil, err
	}
	addr, connections = s.current()
	return s.dialer.dialIn(ctx, connections, network, addr)
}

// current returns the master's address, and the generation that ends when that changes.
func (s *sentinels) current() (string, *generation) {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.master, s.dialer.generation()
}

// poll takes the master that a majority names, or else the one that most answers do.
func (s *sentinels) poll(ctx context.Context) error {
	clients := s.known()
	votes := make(chan vote, len(clients))
	for addr, client := range clients {
		go func() { votes <- s.ask(addr, client) }()
	}
	last, _ := s.current()
	elected, peers := "", slices.Clone(s.listed)
	count, errs := map[string]int{}, []error{errors.New("no sentinel names the master")}
	for range clients {
		var v vote
		select {
		case v = <-votes:
		case <-ctx.Done():
			return ctx.Err()
		}
		if v.err != nil {
			errs = append(errs, v.err)
			continue
		}
		count[v.master]++
		peers = append(peers, v.peers...)
		if lead := count[v.master] - count[elected]; lead > 0 || lead == 0 && v.master == last {
			elected = v.master
		}
		if 2*count[elected] > len(clients) {
			break
		}
	}
	if elected == "" {
		return errors.Join(errs...)
	}
	s.setMaster(elected, peers)
	return nil
}

// ask has a deadline of its own, so that its connection stays open if poll returns before the answer.
func (s *sentinels) ask(at string, client *redis.SentinelClient) vote {
	ctx, cancel := context.WithTimeout(context.Background(), sentinelTimeout)
	defer cancel()
	addr, err := client.GetMasterAddrByName(ctx, s.name).Result()
	if errors.Is(err, redis.Nil) || err == nil && len(addr) != 2 {
		err = fmt.Errorf("a sentinel has no master named %q", s.name)
	}
	if err != nil {
		return vote{err: err}
	}
	peers, err := client.Sentinels(ctx, s.name).Result()
	if err != nil && !redis.IsPermissionError(err) {
		return vote{err: err}
	}
	v := vote{master: net.JoinHostPort(addr[0], addr[1]), peers: []string{at}}
	for _, peer := range peers {
		if !strings.Contains(peer["flags"], "s_down") {
			v.peers = append(v.peers, net.JoinHostPort(peer["ip"], peer["port"]))
		}
	}
	return v
}

func (s *sentinels) setMaster(master string, peers []string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.master != master {
		s.master = master
		s.dialer.generation().closeAll()
	}
	s.setClients(peers)
}

func (s *sentinels) known() map[string]*redis.SentinelClient {
	s.mu.Lock()
	defer s.mu.Unlock()
	if len(s.clients) == 0 {
		s.setClients(s.listed)
	}
	return maps.Clone(s.clients)
}

// setClients opens and closes clients to match addrs. The caller holds mu.
func (s *sentinels) setClients(addrs []string) {
	for addr, client := range s.clients {
		if !slices.Contains(addrs, addr) {
			_ = client.Close()
			delete(s.clients, addr)
		}
	}
	for _, addr := range addrs {
		if s.clients[addr] == nil && !s.closed {
			o := s.options
			o.Addr = addr
			s.clients[addr] = redis.NewSentinelClient(&o)
		}
	}
}
