package main

import (
	"bytes"
	"compress/flate"
	"context"
	"crypto/rand"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"net/http"
	"slices"
	"strings"
	"sync/atomic"
	"time"

	"google.golang.org/grpc"
	"google.golang.org/grpc/encoding/gzip"
	"google.golang.org/grpc/health/grpc_health_v1"
	"google.golang.org/protobuf/proto"

	apiv1 "github.com/boonbane/boonbane/gen/boonbane/api/v1"
	gamev1 "github.com/boonbane/boonbane/gen/boonbane/game/v1"
	"github.com/boonbane/boonbane/internal/archive"
	storagev1 "github.com/boonbane/boonbane/internal/gen/boonbane/storage/v1"
)

func requestHead(request, token string, more ...string) []byte {
	if token != "" {
		more = append(more, "Authorization: Bearer "+token)
	}
	return []byte(request + " HTTP/1.1\r\n" + strings.Join(append(more, "Host: localhost"), "\r\n") + "\r\n\r\n")
}

// unfinishedBodies sends all but the last byte of a mebibyte on each of 5,000 connections.
func unfinishedBodies(token string) flood {
	return func(_ context.Context, t *target) (int, func(context.Context, int), error) {
		head, body := requestHead("POST /v1/sessions", token, "Content-Length: 1048576"), bytes.Repeat([]byte(" "), 1<<20-1)
		return 5000, func(ctx context.Context, _ int) { t.writeAndHold(ctx, head, body) }, nil
	}
}

// unfinishedMessages sends all but the last byte of a 1 MiB gRPC message on each of 2,000 streams.
// It uses a plain HTTP/2 client, since a gRPC client sends only whole messages.
func unfinishedMessages(method, token string) flood {
	return func(_ context.Context, t *target) (int, func(context.Context, int), error) {
		const size = 1 << 20
		message := append(binary.BigEndian.AppendUint32([]byte{0}, size), make([]byte, size-1)...)
		transport := &http.Transport{Protocols: &http.Protocols{}, MaxConnsPerHost: 20}
		transport.Protocols.SetUnencryptedHTTP2(true)
		return 2000, func(ctx context.Context, _ int) {
			body, sender := io.Pipe()
			context.AfterFunc(ctx, func() { _ = body.Close() })
			go func() { _, _ = sender.Write(message) }()
			request, _ := http.NewRequestWithContext(ctx, http.MethodPost, "http://"+t.conn.Target()+method, body) // The URL is valid.
			request.Header = http.Header{"Content-Type": {"application/grpc"}, "Authorization": {"Bearer " + token}}
			if response, err := transport.RoundTrip(request); err == nil {
				_ = response.Body.Close()
			}
		}, nil
	}
}

// unfinishedImports sends 16 MiB of an export's second line, and no end to it, on each of 100 connections.
func unfinishedImports(_ context.Context, t *target) (int, func(context.Context, int), error) {
	var export bytes.Buffer
	writer, err := archive.NewWriter(&export, archive.Header{SessionID: "endless", Revision: 1})
	if err == nil {
		err = writer.Entry(&storagev1.Entry{Revision: 1, RequestId: strings.Repeat("a", 17<<20)})
	}
	if err != nil {
		return 0, nil, err
	}
	head := requestHead("POST /v1/sessions:import", apiKey, fmt.Sprint("Content-Length: ", export.Len()))
	return 100, func(ctx context.Context, _ int) { t.writeAndHold(ctx, head, export.Bytes()[:16<<20]) }, nil
}

// unfinishedHeaders sends 60 KB of the smallest headers, and no end to them, on each of 5,000 connections.
func unfinishedHeaders(_ context.Context, t *target) (int, func(context.Context, int), error) {
	head := []byte("GET /v1/me HTTP/1.1\r\n")
	for i := range 8000 {
		head = fmt.Appendf(head, "%x:\r\n", i)
	}
	return 5000, func(ctx context.Context, _ int) { t.writeAndHold(ctx, head) }, nil
}

// emptyCharacters has 64 callers each send 249,000 empty characters, gzipped, ten times a second.
func emptyCharacters(token string) flood {
	return func(_ context.Context, t *target) (int, func(context.Context, int), error) {
		// The request is encoded once, or the callers would do more work than the server.
		encoded, err := proto.Marshal(&apiv1.CreateSessionRequest{Session: &gamev1.Session{Characters: slices.Repeat([]*gamev1.Character{{}}, 249_000)}})
		request := &apiv1.CreateSessionRequest{}
		request.ProtoReflect().SetUnknown(encoded)
		conn, dialErr := t.dial()
		return 64, func(ctx context.Context, _ int) {
			repeat(ctx, 100*time.Millisecond, func() {
				_, _ = apiv1.NewSessionServiceClient(conn).CreateSession(withToken(ctx, token), request, grpc.UseCompressor(gzip.Name))
			})
		}, errors.Join(err, dialErr, gzip.SetLevel(flate.BestSpeed))
	}
}

// unreadAnswers asks 2,000 times for a session of 0.9 MB, half on each transport, and reads nothing.
// Spectators ask 100 times each.
func unreadAnswers(bySpectators bool, grpcEncoding string) flood {
	return func(ctx context.Context, t *target) (int, func(context.Context, int), error) {
		err := t.createLarge(ctx, "large", 900_000)
		tokens := slices.Repeat([]string{apiKey}, 20)
		for i := 0; bySpectators && err == nil && i < len(tokens); i++ {
			tokens[i], err = t.seat(ctx, "large", apiv1.Role_ROLE_SPECTATOR)
		}
		conn, dialErr := t.dial()
		compress := grpc.UseCompressor(grpcEncoding)
		return 2000, func(ctx context.Context, i int) {
			token := tokens[i/100]
			if i%2 == 1 {
				// Several in a row, or the kernel's buffers would take the whole answer.
				t.writeAndHold(ctx, bytes.Repeat(requestHead("GET /v1/sessions/large", token), 8))
			} else if stream, err := conn.NewStream(withToken(ctx, token), &grpc.StreamDesc{}, apiv1.SessionService_GetSession_FullMethodName, compress); err == nil {
				_ = stream.SendMsg(&apiv1.GetSessionRequest{SessionId: "large"})
			}
		}, errors.Join(err, dialErr)
	}
}

// healthWatches opens 10,000 health watches on one connection.
func healthWatches(_ context.Context, t *target) (int, func(context.Context, int), error) {
	conn, err := t.dial()
	return 10_000, func(ctx context.Context, _ int) {
		_, _ = grpc_health_v1.NewHealthClient(conn).Watch(ctx, &grpc_health_v1.HealthCheckRequest{})
	}, err
}

// forgedSeatTokens has 200 callers each try a new token as soon as the last is refused.
func forgedSeatTokens(_ context.Context, t *target) (int, func(context.Context, int), error) {
	conn, err := t.dial()
	return 200, func(ctx context.Context, _ int) {
		repeat(ctx, 0, func() {
			_, _ = apiv1.NewSessionServiceClient(conn).GetMe(withToken(ctx, "seat.default."+rand.Text()+".seat.secret"), &apiv1.GetMeRequest{})
		})
	}, err
}

// longEvaluates plays 100 rounds with 500 characters, 25 times a second.
func longEvaluates(bySpectator bool) flood {
	return func(ctx context.Context, t *target) (int, func(context.Context, int), error) {
		request := &apiv1.EvaluateRequest{Session: &gamev1.Session{}, Commands: slices.Repeat([]*gamev1.Command{
			{Verb: &gamev1.Command_AdvanceRound{AdvanceRound: &gamev1.AdvanceRound{To: gamev1.AdvanceTo_ADVANCE_TO_ROUND}}},
		}, 100)}
		for i := range 500 {
			request.Session.Characters = append(request.Session.Characters, &gamev1.Character{Id: characterID(i), Name: "Ferry hand"})
		}
		_, err := apiv1.NewEngineServiceClient(t.conn).Evaluate(ctx, request)
		if err == nil {
			_, err = newTables(ctx, t.server, "watched", 1, partySize)
		}
		token := apiKey
		if bySpectator && err == nil {
			token, err = t.seat(ctx, "watched-0", apiv1.Role_ROLE_SPECTATOR)
		}
		conn, dialErr := t.dial()
		return 25, func(ctx context.Context, _ int) {
			repeat(ctx, time.Second, func() { _, _ = apiv1.NewEngineServiceClient(conn).Evaluate(withToken(ctx, token), request) })
		}, errors.Join(err, dialErr)
	}
}

// returningWatchers has 600 watchers of a 2 MB session come to a replica that has not seen it,
// each a change behind. Then the session changes ten times on another replica.
func returningWatchers(ctx context.Context, t *target) (int, func(context.Context, int), error) {
	const changes = 10
	other := *t
	other.server = t.harness.startService(t.store)
	if err := other.createLarge(ctx, "large", 1_900_000); err != nil {
		return 0, nil, err
	}
	change := func() (string, error) {
		answer, err := other.rules.AwardGrit(ctx, &apiv1.AwardGritRequest{SessionId: "large",
			Command: &gamev1.AwardGrit{CharacterId: characterID(0), Reason: gamev1.GritReason_GRIT_REASON_INSPIRATION}})
		return answer.GetChange().GetCursor(), err
	}
	cursor, err := change()
	if err == nil {
		_, err = change()
	}
	sent := func() float64 {
		bytes, _ := redisFigure(ctx, t.store, "Stats", "total_net_output_bytes") // If Redis is down, the quiet table's commands report it.
		return bytes / (1 << 20)
	}
	before, watchers := sent(), 600
	arrivals := make(chan error, watchers*(changes+2))
	awaitAll := func() (err error) {
		for i := 0; i < watchers && err == nil; i++ {
			select {
			case err = <-arrivals:
			case <-time.After(30 * time.Second):
				err = errors.New("a watcher got no change")
			}
		}
		return err
	}
	t.after = func(context.Context) error {
		err := awaitAll()
		returned := sent()
		for i := 0; i < changes && err == nil; i++ {
			_, err = change()
			err = errors.Join(err, awaitAll())
		}
		t.figures.add("floodWatchersReadOnReturn", "MiB", returned-before)
		t.figures.add("floodWatchersReadPerChange", "MiB", (sent()-returned)/changes)
		return err
	}
	return watchers, func(ctx context.Context, _ int) {
		stream, err := t.sessions.WatchSession(ctx, &apiv1.WatchSessionRequest{SessionId: "large", Cursor: cursor})
		for err == nil {
			var message *apiv1.WatchSessionResponse
			if message, err = stream.Recv(); message.GetChange() != nil {
				arrivals <- nil
			}
		}
		arrivals <- err
	}, err
}

// longIntentions has a player roll 45 times a second, with an intention of 16 KB.
func longIntentions(ctx context.Context, t *target) (int, func(context.Context, int), error) {
	session := newSession("chatty", 1)
	session.Scene = nil
	if _, err := t.sessions.CreateSession(ctx, &apiv1.CreateSessionRequest{Session: session}); err != nil {
		return 0, nil, err
	}
	token, err := t.seat(ctx, "chatty", apiv1.Role_ROLE_PLAYER, characterID(0))
	conn, dialErr := t.dial()
	roll := &apiv1.ResolveActionRequest{SessionId: "chatty", Command: &gamev1.ResolveAction{
		CharacterId: characterID(0), Ability: "Boathook", Difficulty: gamev1.Die_DIE_D8, Intention: strings.Repeat("🎲", 4000),
	}}
	var accepted atomic.Int32
	t.after = func(ctx context.Context) error {
		t.figures.add("floodIntentionsAccepted", "commands", float64(accepted.Load()))
		_, err := t.rules.ResolveAction(ctx, roll) // The director plays on.
		return err
	}
	return 1, func(ctx context.Context, _ int) {
		repeat(ctx, time.Second/45, func() {
			if _, err := apiv1.NewRulesServiceClient(conn).ResolveAction(withToken(ctx, token), roll); err == nil {
				accepted.Add(1)
			}
		})
	}, errors.Join(err, dialErr)
}
