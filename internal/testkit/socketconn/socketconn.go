// Package socketconn makes gRPC clients call over the WebSocket, so that tests
// that were written for gRPC can run over that transport too.
package socketconn

import (
	"context"
	"encoding/json"
	"path"
	"strings"
	"sync"

	"google.golang.org/grpc"
	"google.golang.org/grpc/metadata"
	"google.golang.org/protobuf/encoding/protojson"
	"google.golang.org/protobuf/proto"

	apiv1 "github.com/boonbane/boonbane/gen/boonbane/api/v1"
)

// A Conn implements grpc.ClientConnInterface. Calls with the same credentials share a
// socket, and one that fails is opened again by the next call.
type Conn struct {
	url   string
	other grpc.ClientConnInterface

	mu      sync.Mutex
	sockets map[string]*socket // by hello
}

// New returns a Conn to the server at an http URL. The calls that a socket cannot make go to other.
func New(serverURL string, other grpc.ClientConnInterface) *Conn {
	return &Conn{url: "ws" + strings.TrimPrefix(serverURL, "http") + "/v1/socket", other: other, sockets: map[string]*socket{}}
}

// Close closes every socket.
func (c *Conn) Close() {
	c.mu.Lock()
	defer c.mu.Unlock()
	for _, s := range c.sockets {
		_ = s.ws.Close()
	}
}

// Invoke implements grpc.ClientConnInterface.
func (c *Conn) Invoke(ctx context.Context, method string, request, response any, options ...grpc.CallOption) error {
	// These two ignore a bad token, which a hello does not, and a frame has no Idempotency-Key.
	takesNoToken := method == apiv1.TenantService_CreateGuest_FullMethodName || method == apiv1.EngineService_ListLanguages_FullMethodName
	if md, _ := metadata.FromOutgoingContext(ctx); takesNoToken || md.Get("idempotency-key") != nil {
		return c.other.Invoke(ctx, method, request, response, options...)
	}
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	call := &stream{ctx: ctx, conn: c, method: method}
	if err := call.SendMsg(request); err != nil {
		return err
	}
	return call.RecvMsg(response)
}

// NewStream implements grpc.ClientConnInterface.
func (c *Conn) NewStream(ctx context.Context, desc *grpc.StreamDesc, method string, options ...grpc.CallOption) (grpc.ClientStream, error) {
	if method != apiv1.SessionService_WatchSession_FullMethodName {
		return c.other.NewStream(ctx, desc, method, options...)
	}
	return &stream{ctx: ctx, conn: c, method: method}, nil
}

func (c *Conn) socketFor(ctx context.Context, md metadata.MD) (*socket, error) {
	var fields []string // A header that is given twice is a field that is given twice.
	for _, names := range [][2]string{{"token", "authorization"}, {"tenant", "boonbane-tenant"}, {"user", "boonbane-user"}, {"language", "boonbane-language"}} {
		for _, value := range md.Get(names[1]) {
			quoted, _ := json.Marshal(strings.TrimPrefix(value, "Bearer ")) // A string always encodes.
			fields = append(fields, `"`+names[0]+`":`+string(quoted))
		}
	}
	hello := `{"hello":{` + strings.Join(fields, ",") + "}}"

	c.mu.Lock()
	defer c.mu.Unlock()
	if s := c.sockets[hello]; s != nil && s.ctx.Err() == nil {
		return s, nil
	}
	s, err := dial(ctx, c.url, []byte(hello))
	if err == nil {
		c.sockets[hello] = s
	}
	return s, err
}

// A stream is one call. Like gRPC's own, it reports a failure to send from RecvMsg.
type stream struct {
	grpc.ClientStream
	ctx    context.Context
	conn   *Conn
	method string

	socket *socket
	frames <-chan frame
	err    error
}

func (*stream) CloseSend() error { return nil }

func (s *stream) SendMsg(request any) error {
	text, err := protojson.Marshal(request.(proto.Message))
	if err != nil {
		return err
	}
	md, _ := metadata.FromOutgoingContext(s.ctx)
	if s.socket, s.err = s.conn.socketFor(s.ctx, md); s.err == nil {
		s.frames = s.socket.open(s.ctx, frame{
			Method: path.Base(s.method), Request: text, Minimal: strings.Contains(strings.Join(md.Get("prefer"), ","), "return=minimal"),
		})
	}
	return nil
}

func (s *stream) RecvMsg(response any) error {
	if s.err != nil {
		return s.err
	}
	select {
	case f, ok := <-s.frames:
		if !ok {
			s.err = context.Cause(s.socket.ctx)
		} else if s.err = f.err(); s.err == nil {
			return protojson.Unmarshal(f.Response, response.(proto.Message))
		}
		return s.err
	case <-s.ctx.Done():
		return s.ctx.Err()
	}
}
