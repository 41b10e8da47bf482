// Package socket is the WebSocket transport. One connection carries many calls at once as JSON
// text frames, and each call is adapted to a grpc.ServerStream.
//
// An idle socket has one goroutine, which reads. A call runs on a pooled goroutine and writes its
// own response, so a response that the client does not read stays in that call's reservation.
package socket

import (
	"context"
	"net/http"
	"sync"

	"github.com/gorilla/websocket"
	"golang.org/x/time/rate"

	"github.com/boonbane/boonbane/engine"
	apiv1 "github.com/boonbane/boonbane/gen/boonbane/api/v1"
	"github.com/boonbane/boonbane/internal/fact"
	"github.com/boonbane/boonbane/service/internal/admission/budget"
	"github.com/boonbane/boonbane/service/internal/fault"
	"github.com/boonbane/boonbane/service/internal/rpc"
	"github.com/boonbane/boonbane/service/internal/transport/rest"
)

// Path is where a socket is opened.
const Path = "/v1/socket"

// Config configures a Server.
type Config struct {
	// Methods are the API's methods, already wrapped in their middleware.
	Methods []*rpc.Method
	// Budget limits the memory of frames and calls.
	Budget *budget.Budget
	// Identify verifies the credentials in a context's metadata, and returns whose share of Budget they use.
	Identify func(context.Context) (budget.Owner, error)
	// Refused is told of each call that is refused before its method's middleware runs.
	Refused func(ctx context.Context, method *rpc.Method, err error)
}

// A method is an RPC, with what each of its calls needs to know.
type method struct {
	*rpc.Method
	isWatch, writes bool
}

// A Server upgrades requests to sockets, and serves those until Shutdown.
// It must be behind [rest.AllowOrigins], which checks Origin.
type Server struct {
	config    Config
	methods   map[string]*method // by the RPC's name
	upgrader  websocket.Upgrader
	workers   *workerPool
	throttled *rate.Limiter

	mu       sync.Mutex
	sockets  map[*socket]struct{}
	stopping bool
}

// New returns a server with no sockets.
func New(config Config) *Server {
	s := &Server{config: config, methods: map[string]*method{}, workers: newWorkerPool(), sockets: map[*socket]struct{}{}}
	s.throttled = rate.NewLimiter(throttledFramesPerSecond, throttledFramesPerSecond)
	for _, m := range config.Methods {
		s.methods[string(m.Descriptor.Name())] = &method{
			Method: m, isWatch: m.FullName == apiv1.SessionService_WatchSession_FullMethodName, writes: !m.OnlyReads(),
		}
	}
	s.upgrader = websocket.Upgrader{
		// Each socket keeps these for life. A longer frame bypasses them.
		ReadBufferSize: 512, WriteBufferSize: 128,
		CheckOrigin: func(*http.Request) bool { return true },
		Error: func(w http.ResponseWriter, _ *http.Request, _ int, _ error) {
			w.Header().Set("Sec-WebSocket-Version", "13")
			rest.WriteError(w, fault.Refuse(engine.InvalidRequest,
				"%s takes only a WebSocket handshake, over HTTP/1.1. A proxy must pass on the Upgrade and Connection headers.", fact.Text("path", Path)))
		},
	}
	return s
}

// ServeHTTP returns as soon as the socket is open, so that net/http's buffers can be freed.
func (s *Server) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	if r.Method != http.MethodGet {
		rest.WrongMethod(w, r, http.MethodGet)
		return
	}
	if r.URL.RawQuery != "" {
		rest.WriteError(w, fault.Refuse(engine.InvalidRequest, "The socket's URL takes no query, since URLs are logged. Send the token in the hello frame."))
		return
	}
	buffered := &bufferedConn{busy: make(chan struct{}, 1)}
	ws, err := s.upgrader.Upgrade(bufferingHijacker{w, buffered}, r, nil)
	if err != nil {
		return // Upgrade has responded.
	}
	buffered.Flush()

	opened := newSocket(s, ws, buffered)
	s.mu.Lock()
	s.sockets[opened] = struct{}{}
	stopping := s.stopping
	s.mu.Unlock()
	go opened.read()
	if stopping {
		opened.goAway()
	}
}

func (s *Server) remove(closed *socket) {
	s.mu.Lock()
	defer s.mu.Unlock()
	delete(s.sockets, closed)
}

// Shutdown closes each socket with 1001 once its open calls have ended, and refuses new calls
// meanwhile. When ctx ends, it drops the sockets that remain.
func (s *Server) Shutdown(ctx context.Context) {
	var closing sync.WaitGroup
	s.mu.Lock()
	s.stopping = true
	for open := range s.sockets {
		closing.Go(func() {
			defer context.AfterFunc(ctx, open.drop)()
			open.goAway()
			<-open.ctx.Done()
		})
	}
	s.mu.Unlock()
	closing.Wait()
	s.workers.stop()
}

// find returns the method that a frame names.
func (s *Server) find(name []byte) (*method, error) {
	switch m := s.methods[string(name)]; {
	case len(name) == 0:
		return nil, invalid("method", "is required")
	case m == nil:
		return nil, invalid("method", "there is no method %s; give an RPC's name, such as GetSession", fact.Quoted("method", string(name)))
	case !m.IsUnary() && !m.isWatch:
		return nil, invalid("method", "%s moves a file, so call it over HTTP or gRPC", fact.Text("method", string(name)))
	default:
		return m, nil
	}
}
