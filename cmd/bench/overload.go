package main

import (
	"context"
	"crypto/rand"
	"fmt"
	"net"
	"strings"
	"sync"
	"time"

	"github.com/redis/go-redis/v9"
	"google.golang.org/grpc"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/credentials/insecure"
	"google.golang.org/grpc/encoding"
	"google.golang.org/grpc/encoding/gzip"
	"google.golang.org/grpc/health/grpc_health_v1"
	"google.golang.org/grpc/metadata"
	"google.golang.org/grpc/status"

	apiv1 "github.com/boonbane/boonbane/gen/boonbane/api/v1"
	gamev1 "github.com/boonbane/boonbane/gen/boonbane/game/v1"
	"github.com/boonbane/boonbane/internal/testkit/servertest"
)

const quietKey = "another-tenant-has-a-key"

// A flood prepares the server, and returns the function that each of its n callers runs.
// Callers stop when their context ends. They ignore refusals, which are the expected result.
type flood func(ctx context.Context, t *target) (n int, caller func(ctx context.Context, i int), err error)

// A target is the server that the benchmark starts for one flood.
type target struct {
	*server
	*bench
	harness *harness
	store   *redis.Client
	// quietClient plays quiet, a table of another tenant, on a separate connection.
	quietClient *server
	quiet       tableSet
	retries     int
	// after, unless nil, adds the flood's own figures once it is over.
	after func(context.Context) error
}

// floods measure a quiet table's commands, and the server's memory, each on a server of its own.
func (b *bench) floods() (parts []part) {
	for _, f := range []struct {
		name  string
		flood flood
	}{
		{"BodiesWithNoToken", unfinishedBodies("")},
		{"BodiesWithAKey", unfinishedBodies(apiKey)},
		{"GrpcMessagesWithNoToken", unfinishedMessages(grpc_health_v1.Health_Check_FullMethodName, "")},
		{"GrpcMessagesWithAKey", unfinishedMessages(apiv1.SessionService_CreateSession_FullMethodName, apiKey)},
		{"ImportLines", unfinishedImports},
		{"Headers", unfinishedHeaders},
		{"GzipWithNoToken", emptyCharacters("")},
		{"GzipWithAKey", emptyCharacters(apiKey)},
		{"UnreadBySpectators", unreadAnswers(true, encoding.Identity)},
		{"UnreadByAKey", unreadAnswers(false, encoding.Identity)},
		{"UnreadGzipByAKey", unreadAnswers(false, gzip.Name)},
		{"SocketsWithNoHello", unfinishedFrames("", 16_000)},
		{"SocketFramesWithAKey", unfinishedFrames(apiKey, 1_000_000)},
		{"SocketUnreadResponses", unreadFrames("GetSession")},
		{"SocketUnreadWatches", unreadFrames("WatchSession")},
		{"SocketMadeUpSeats", forgedHellos},
		{"HealthWatches", healthWatches},
		{"MadeUpSeats", forgedSeatTokens},
		{"EvaluateByASpectator", longEvaluates(true)},
		{"EvaluateByAKey", longEvaluates(false)},
		{"Watchers", returningWatchers},
		{"Intentions", longIntentions},
	} {
		parts = append(parts, part{"floods: " + f.name, func(ctx context.Context, h *harness) error {
			return (&target{bench: b, harness: h}).measure(ctx, "flood"+f.name, f.flood)
		}})
	}
	return parts
}

func (t *target) measure(ctx context.Context, name string, f flood) (err error) {
	if err := t.start(ctx); err != nil {
		return err
	}
	n, caller, err := f(ctx, t)
	if err != nil {
		return err
	}
	usual, err := t.timeCommands(ctx, t.length/3)
	if err != nil {
		return err
	}

	flooding, stop := context.WithCancel(ctx)
	defer stop()
	var callers sync.WaitGroup
	for i := range n {
		callers.Go(func() { caller(flooding, i) })
	}
	flooded, err := t.timeCommands(ctx, 2*t.length)
	if err == nil && t.after != nil {
		err = t.after(ctx)
	}
	stop()
	callers.Wait()
	if err != nil {
		return err
	}
	peak, err := t.peakMiB()
	t.figures.add(name+"PeakMiB", "MiB", peak)
	t.figures.add(name+"Slowdown", "times", float64(quantile(flooded, 0.5))/float64(quantile(usual, 0.5)))
	t.figures.add(name+"Retries", "by the quiet table", float64(t.retries))
	return err
}

// start runs the server, and creates the quiet table.
func (t *target) start(ctx context.Context) (err error) {
	t.store = t.harness.startRedis()
	t.server = t.harness.startServer(servertest.Command(t.harness, "serve", "--redis-may-lose-data", "--redis=redis://"+t.store.Options().Addr,
		"--api-key", apiKey, "--api-key", "quiet:"+quietKey, "--log-level", "error"))
	conn, err := t.dial()
	if err != nil {
		return err
	}
	t.quietClient = &server{rules: apiv1.NewRulesServiceClient(conn), sessions: apiv1.NewSessionServiceClient(conn)}
	t.quiet, err = newTables(withToken(ctx, quietKey), t.quietClient, "quiet", 1, partySize)
	return err
}

// timeCommands plays the quiet table a command at a time, each until it is accepted.
func (t *target) timeCommands(ctx context.Context, length time.Duration) (took []time.Duration, err error) {
	play := func() error { return t.quiet[0].play(withToken(ctx, quietKey), t.quietClient.overGRPC) }
	for start := time.Now(); len(took) == 0 || time.Since(start) < length; time.Sleep(10 * time.Millisecond) {
		sent := time.Now()
		for err = play(); status.Code(err) == codes.Unavailable && time.Since(sent) < 30*time.Second; err = play() {
			t.retries++
			time.Sleep(10 * time.Millisecond)
		}
		if err != nil {
			return nil, fmt.Errorf("the quiet table: %w", err)
		}
		took = append(took, time.Since(sent))
	}
	return took, nil
}

// dial connects to the gRPC port with no token, and with windows that do not grow.
func (t *target) dial() (*grpc.ClientConn, error) {
	conn, err := grpc.NewClient(t.conn.Target(), grpc.WithTransportCredentials(insecure.NewCredentials()), grpc.WithStaticStreamWindowSize(64<<10))
	if err == nil {
		t.harness.Cleanup(func() { _ = conn.Close() })
	}
	return conn, err
}

// writeAndHold writes to the HTTP port, and reads nothing until ctx ends.
func (t *target) writeAndHold(ctx context.Context, text ...[]byte) {
	conn, err := new(net.Dialer).DialContext(ctx, "tcp", strings.TrimPrefix(t.url, "http://"))
	if err != nil {
		return
	}
	_ = conn.(*net.TCPConn).SetWriteBuffer(32 << 10) // or the callers would use up the kernel's memory, which the server shares
	context.AfterFunc(ctx, func() { _ = conn.Close() })
	_, _ = (*net.Buffers)(&text).WriteTo(conn)
	<-ctx.Done()
}

func (t *target) seat(ctx context.Context, session string, role apiv1.Role, characterIDs ...string) (token string, err error) {
	created, err := t.sessions.CreateSeat(ctx, &apiv1.CreateSeatRequest{SessionId: session, Seat: &apiv1.Seat{Role: role, CharacterIds: characterIDs}})
	return created.GetToken(), err
}

// createLarge makes a session of 100 characters whose metadata comes to about size bytes.
func (t *target) createLarge(ctx context.Context, id string, size int) error {
	const characters, entrySize = 100, 3000
	if _, err := t.sessions.CreateSession(ctx, &apiv1.CreateSessionRequest{Session: &gamev1.Session{Id: id}}); err != nil {
		return err
	}
	for i := range characters {
		character := newCharacter(i)
		character.Metadata = map[string]string{}
		for entry := range size / characters / entrySize {
			character.Metadata[fmt.Sprint("note", entry)] = randomText(entrySize)
		}
		if _, err := t.sessions.CreateCharacter(ctx, &apiv1.CreateCharacterRequest{SessionId: id, Character: character}); err != nil {
			return err
		}
	}
	return nil
}

// randomText returns text that compresses badly.
func randomText(size int) (text string) {
	for len(text) < size {
		text += rand.Text()
	}
	return text[:size]
}

func withToken(ctx context.Context, token string) context.Context {
	if token == "" {
		return ctx
	}
	return metadata.AppendToOutgoingContext(ctx, "authorization", "Bearer "+token)
}

// repeat makes a call until ctx ends, at most once in each gap.
func repeat(ctx context.Context, gap time.Duration, call func()) {
	for ctx.Err() == nil {
		next := time.After(gap)
		call()
		select {
		case <-next:
		case <-ctx.Done():
		}
	}
}
