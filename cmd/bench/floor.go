package main

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"math"
	"os"
	"slices"

	"github.com/redis/go-redis/v9"
	"google.golang.org/protobuf/proto"

	apiv1 "github.com/boonbane/boonbane/gen/boonbane/api/v1"
	gamev1 "github.com/boonbane/boonbane/gen/boonbane/game/v1"
)

// The floor is the least that a command can cost: one call and one script, on
// precomputed bytes. It has no rules, no token and no checks.
type floor struct {
	apiv1.UnimplementedRulesServiceServer
	apiv1.UnimplementedSessionServiceServer

	store             *redis.Client
	head, part, entry []byte

	action  apiv1.ResolveActionResponse
	boost   apiv1.InvokeBoostResponse
	rest    apiv1.ApplyRestResponse
	advance apiv1.AdvanceRoundResponse
}

var floorScript = redis.NewScript(`
if redis.call('HGET', KEYS[1], 'head') ~= ARGV[1] then return redis.error_reply('conflict') end
local revision = redis.call('XADD', KEYS[2], '*', 'd', ARGV[3])
redis.call('HSET', KEYS[3], ARGV[4], revision)
redis.call('HSET', KEYS[1], 'head', ARGV[1], 'part', ARGV[2])
redis.call('SPUBLISH', KEYS[1], '')
return 1`)

// samples are the sizes of what the real service writes, and responses of the
// sizes that it sends.
type samples struct {
	HeadBytes, PartBytes, EntryBytes int
	Answers                          map[string][]byte // by verb
}

// writeSamples plays the script on the real service, and saves its mean sizes.
func writeSamples(ctx context.Context, service *server, store *redis.Client, path string) error {
	tables, err := newTables(ctx, service, "sample", 1, partySize)
	if err != nil {
		return err
	}
	t, answers, partBytes, entryBytes := tables[0], map[string][]answer{}, 0, 0
	keys := "boonbane:{default:" + t.id + "}:"
	err = tables.playEach(ctx, func(ctx context.Context, session, requestID string, m move) error {
		a, err := service.call(ctx, session, requestID, m)
		answers[m.verb] = append(answers[m.verb], a)
		partBytes += (&gamev1.Change{Characters: a.GetChange().GetCharacters(), Scene: a.GetChange().GetScene()}).SizeVT()
		for _, entry := range store.XRevRangeN(ctx, keys+"log", "+", "-", 1).Val() { // before it is sealed
			entryBytes += len(entry.Values["d"].(string))
		}
		return err
	}, 4*len(t.moves))
	if err != nil {
		return err
	}

	headBytes := store.HStrLen(ctx, keys+"state", "head:v1").Val()
	if headBytes == 0 || entryBytes == 0 {
		return errors.New("the service's keys are not where the benchmark looks for them")
	}
	s := samples{HeadBytes: int(headBytes), PartBytes: partBytes / t.played, EntryBytes: entryBytes / t.played, Answers: map[string][]byte{}}
	for verb, all := range answers {
		if s.Answers[verb], err = proto.Marshal(nearestMeanSize(all)); err != nil {
			return err
		}
	}
	data, err := json.Marshal(s)
	if err != nil {
		return err
	}
	return os.WriteFile(path, data, 0o600)
}

func nearestMeanSize(answers []answer) answer {
	mean := 0.0
	for _, a := range answers {
		mean += float64(proto.Size(a)) / float64(len(answers))
	}
	distance := func(a answer) float64 { return math.Abs(float64(proto.Size(a)) - mean) }
	return slices.MinFunc(answers, func(a, b answer) int { return cmp.Compare(distance(a), distance(b)) })
}

func newFloor(store *redis.Client, samplesPath string) (*floor, error) {
	data, err := os.ReadFile(samplesPath)
	if err != nil {
		return nil, err
	}
	var s samples
	if err := json.Unmarshal(data, &s); err != nil {
		return nil, err
	}
	f := &floor{store: store, head: make([]byte, s.HeadBytes), part: make([]byte, s.PartBytes), entry: make([]byte, s.EntryBytes)}
	return f, errors.Join(
		proto.Unmarshal(s.Answers["resolveAction"], &f.action),
		proto.Unmarshal(s.Answers["invokeBoost"], &f.boost),
		proto.Unmarshal(s.Answers["applyRest"], &f.rest),
		proto.Unmarshal(s.Answers["advanceRound"], &f.advance),
	)
}

func floorKey(session, suffix string) string { return "floor:{default:" + session + "}:" + suffix }

func (f *floor) write(ctx context.Context, session, requestID string) error {
	keys := []string{floorKey(session, "state"), floorKey(session, "log"), floorKey(session, "receipts")}
	return floorScript.Run(ctx, f.store, keys, f.head, f.part, f.entry, requestID).Err()
}

func (f *floor) CreateSession(ctx context.Context, r *apiv1.CreateSessionRequest) (*apiv1.CreateSessionResponse, error) {
	return &apiv1.CreateSessionResponse{}, f.store.HSet(ctx, floorKey(r.GetSession().GetId(), "state"), "head", f.head).Err()
}

func (f *floor) ResolveAction(ctx context.Context, r *apiv1.ResolveActionRequest) (*apiv1.ResolveActionResponse, error) {
	return &f.action, f.write(ctx, r.GetSessionId(), r.GetRequestId())
}

func (f *floor) InvokeBoost(ctx context.Context, r *apiv1.InvokeBoostRequest) (*apiv1.InvokeBoostResponse, error) {
	return &f.boost, f.write(ctx, r.GetSessionId(), r.GetRequestId())
}

func (f *floor) ApplyRest(ctx context.Context, r *apiv1.ApplyRestRequest) (*apiv1.ApplyRestResponse, error) {
	return &f.rest, f.write(ctx, r.GetSessionId(), r.GetRequestId())
}

func (f *floor) AdvanceRound(ctx context.Context, r *apiv1.AdvanceRoundRequest) (*apiv1.AdvanceRoundResponse, error) {
	return &f.advance, f.write(ctx, r.GetSessionId(), r.GetRequestId())
}
