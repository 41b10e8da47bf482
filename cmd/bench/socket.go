package main

import (
	"bytes"
	"context"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/gorilla/websocket"

	apiv1 "github.com/boonbane/boonbane/gen/boonbane/api/v1"
)

// A socket has at most one command open, as call 1, and one watch, as call 2.
type socket struct {
	ws    *websocket.Conn
	frame bytes.Buffer
}

const (
	commandResponse = `{"id":1,"response":`
	watchResponse   = `{"id":2,"response":`
	watchedChange   = watchResponse + `{"change"`
)

// dialSocket opens a socket that lasts until ctx ends, and sends nothing.
func (s *server) dialSocket(ctx context.Context) (*socket, error) {
	ws, _, err := new(websocket.Dialer).DialContext(ctx, "ws"+strings.TrimPrefix(s.url, "http")+"/v1/socket", nil) //nolint:bodyclose // A handshake's response needs no closing.
	if err != nil {
		return nil, err
	}
	context.AfterFunc(ctx, func() { _ = ws.Close() })
	return &socket{ws: ws}, nil
}

// openSocket is dialSocket, with a hello.
func (s *server) openSocket(ctx context.Context, token string) (*socket, error) {
	opened, err := s.dialSocket(ctx)
	if err != nil {
		return nil, err
	}
	return opened, opened.call(`{"ready"`, `{"hello":{"token":%q}}`, token)
}

func (s *socket) send(format string, args ...any) error {
	return s.ws.WriteMessage(websocket.TextMessage, fmt.Appendf(nil, format, args...))
}

// call sends a frame, and waits for one that begins with want.
func (s *socket) call(want, format string, args ...any) error {
	if err := s.send(format, args...); err != nil {
		return err
	}
	return s.await(want)
}

// await reads until a frame begins with want. It skips only a watch's heartbeats.
func (s *socket) await(want string) error {
	for {
		_, message, err := s.ws.NextReader()
		if s.frame.Reset(); err == nil {
			_, err = s.frame.ReadFrom(message)
		}
		switch text := s.frame.Bytes(); {
		case err != nil || bytes.HasPrefix(text, []byte(want)):
			return err
		case !bytes.HasPrefix(text, []byte(watchResponse+`{"heartbeat"`)):
			return fmt.Errorf("the socket sent %.300s in place of %s", text, want)
		}
	}
}

func (s *socket) play(session, requestID string, m move) error {
	return s.call(commandResponse, `{"id":1,"method":"%s%s","request":{"sessionId":%q,"requestId":%q,"command":%s}}`,
		strings.ToUpper(m.verb[:1]), m.verb[1:], session, requestID, m.json)
}

func (s *socket) watch(session string) error {
	return s.call(watchResponse, `{"id":2,"method":"WatchSession","request":{"sessionId":%q},"skipOwn":true}`, session)
}

// sockets compares the socket with its floor, for a key and for a seat that also watches.
func (b *bench) sockets(ctx context.Context, h *harness) error {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	store := h.startRedis()
	service := h.startService(store, "--seat-calls-per-second", "100000")
	samples := filepath.Join(h.dir, "samples.json")
	if err := writeSamples(ctx, service, store, samples); err != nil {
		return err
	}
	floorServer := h.startFloor(store, samples)
	redisPID, err := redisFigure(ctx, store, "Server", "process_id")
	if err != nil {
		return err
	}
	directorOf := func(session string) (string, error) {
		created, err := service.sessions.CreateSeat(ctx, &apiv1.CreateSeatRequest{SessionId: session, Seat: &apiv1.Seat{Role: apiv1.Role_ROLE_DIRECTOR}})
		return created.GetToken(), err
	}

	key, err := newSocketVariant(ctx, "socket", service)
	if err != nil {
		return err
	}
	keyFloor, err := newSocketVariant(ctx, "socketFloor", floorServer)
	if err != nil {
		return err
	}
	seated, err := newSeatedWatcherVariant(ctx, "seatedWatcher", service, directorOf)
	if err != nil {
		return err
	}
	seatedFloor, err := newSeatedWatcherVariant(ctx, "seatedWatcherFloor", floorServer, func(string) (string, error) { return apiKey, nil })
	if err != nil {
		return err
	}
	for c, s := range map[*variant]*server{key: service, seated: service, keyFloor: floorServer, seatedFloor: floorServer} {
		c.cpuMeters = []*cpuMeter{{name: "Server", pid: s.pid}, {name: "Redis", pid: int(redisPID)}, {name: "Client", pid: os.Getpid()}}
	}
	if err := b.compare(ctx, keyFloor, key, seated, seatedFloor); err != nil {
		return err
	}
	b.figures.add("socketOverFloor", "", ratios(key.rates, keyFloor.rates)...)
	b.figures.add("seatedWatcherOverFloor", "", ratios(seated.rates, seatedFloor.rates)...)
	return append(key.tables, seated.tables...).audit(ctx, service)
}

// newSocketVariant has as many sockets as callers, each with the key.
func newSocketVariant(ctx context.Context, name string, s *server) (*variant, error) {
	c, err := newVariant(ctx, name, s)
	if err != nil {
		return nil, err
	}
	free := make(chan *socket, callers)
	for range callers {
		opened, err := s.openSocket(ctx, apiKey)
		if err != nil {
			return nil, err
		}
		free <- opened
	}
	c.send = func(_ context.Context, session, requestID string, m move) error {
		taken := <-free
		defer func() { free <- taken }()
		return taken.play(session, requestID, m)
	}
	return c, nil
}

// newSeatedWatcherVariant gives each caller one table and one socket, which watches it with
// skipOwn. A command is done when the watch has its change.
func newSeatedWatcherVariant(ctx context.Context, name string, s *server, tokenFor func(session string) (string, error)) (*variant, error) {
	tables, err := newTables(ctx, s, name, callers, partySize)
	if err != nil {
		return nil, err
	}
	sockets := map[string]*socket{}
	for _, t := range tables {
		token, err := tokenFor(t.id)
		if err == nil {
			sockets[t.id], err = s.openSocket(ctx, token)
		}
		if err == nil {
			err = sockets[t.id].watch(t.id)
		}
		if err != nil {
			return nil, err
		}
	}
	send := func(_ context.Context, session, requestID string, m move) error {
		if err := sockets[session].play(session, requestID, m); err != nil {
			return err
		}
		return sockets[session].await(watchedChange)
	}
	return &variant{name: name, tables: tables, send: send}, tables.stagger(ctx, send)
}
