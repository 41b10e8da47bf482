package upgrade_test

import (
	"bytes"
	"encoding/binary"
	"hash/crc32"
	"path/filepath"
	"slices"
	"testing"

	bolt "go.etcd.io/bbolt"
	"google.golang.org/grpc/metadata"
	"google.golang.org/protobuf/encoding/protowire"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/types/known/emptypb"

	apiv1 "github.com/boonbane/boonbane/gen/boonbane/api/v1"
	gamev1 "github.com/boonbane/boonbane/gen/boonbane/game/v1"
	storagev1 "github.com/boonbane/boonbane/internal/gen/boonbane/storage/v1"
	"github.com/boonbane/boonbane/internal/testkit/redistest"
	"github.com/boonbane/boonbane/internal/testkit/servertest"
)

// These tests simulate a later release by editing what this one has stored.

// unknownField is an encoded field with a number that no message has.
var unknownField = protowire.AppendString(protowire.AppendTag(nil, 1999, protowire.BytesType), "unknown")

func addUnknownField(message proto.Message) { message.ProtoReflect().SetUnknown(unknownField) }

// rewrite returns a stored value after an edit of its message.
func rewrite[M proto.Message](t *testing.T, value []byte, message M, edit func(M)) []byte {
	t.Helper()
	must(t, proto.Unmarshal(value[1:len(value)-crc32.Size], message))
	edit(message)
	content, err := proto.MarshalOptions{}.MarshalAppend([]byte{value[0]}, message)
	must(t, err)
	return binary.BigEndian.AppendUint32(content, crc32.Checksum(content, crc32.MakeTable(crc32.Castagnoli)))
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// An editor stops the server, lets edit change the session's parts, its "head" and
// its latest "entry", and starts the server again.
type editor func(edit func(values map[string][]byte))

func onEachStore(t *testing.T, test func(*testing.T, client, editor)) {
	t.Parallel()
	t.Run("redis", func(t *testing.T) {
		redis := redistest.Start(t)
		server := servertest.Start(t, "--redis", redis.URL)
		test(t, client{t: t, server: server}, func(edit func(map[string][]byte)) {
			server.Kill()
			defer server.Restart()
			editRedis(t, redis, edit)
		})
	})
	t.Run("embedded", func(t *testing.T) {
		file := filepath.Join(t.TempDir(), dataFile)
		server := servertest.Start(t, "--data", file)
		test(t, client{t: t, server: server}, func(edit func(map[string][]byte)) {
			server.Kill()
			defer server.Restart()
			editFile(t, file, edit)
		})
	})
}

func editRedis(t *testing.T, redis *redistest.Server, edit func(map[string][]byte)) {
	state, log := stateKey, "boonbane:{default:"+sessionID+"}:log"
	entries := redis.Client.XRange(t.Context(), log, "-", "+").Val()
	latest := entries[len(entries)-1].Values
	stored := redis.Client.HGetAll(t.Context(), state).Val()
	values := map[string][]byte{"head": []byte(stored["head:v1"]), "entry": []byte(latest["d"].(string))}
	for name, value := range stored {
		if name[:2] == "f:" {
			values[name[2:]] = []byte(value)
		}
	}
	edit(values)
	for name, value := range values {
		switch name {
		case "head":
			redis.Do("HSET", state, "head:v1", value)
		case "entry":
			latest["d"] = value
		default:
			redis.Do("HSET", state, "f:"+name, value)
		}
	}
	redis.Do("DEL", log)
	for _, entry := range entries {
		redis.Do("XADD", log, entry.ID, "t", entry.Values["t"], "d", entry.Values["d"])
	}
}

func editFile(t *testing.T, file string, edit func(map[string][]byte)) {
	const tokenSize = 8
	db, err := bolt.Open(file, 0o600, nil)
	must(t, err)
	defer db.Close()
	must(t, db.Update(func(tx *bolt.Tx) error {
		root := tx.Bucket([]byte("sessions")).Bucket([]byte("default:" + sessionID))
		fields, log := root.Bucket([]byte("fields")), root.Bucket([]byte("log"))
		revision, latest := log.Cursor().Last()
		values := map[string][]byte{"head": bytes.Clone(root.Get([]byte("head"))), "entry": bytes.Clone(latest[tokenSize:])}
		must(t, fields.ForEach(func(name, value []byte) error {
			values[string(name)] = bytes.Clone(value)
			return nil
		}))
		edit(values)
		for name, value := range values {
			switch name {
			case "head":
				must(t, root.Put([]byte(name), value))
			case "entry":
				must(t, log.Put(revision, slices.Concat(latest[:tokenSize], value)))
			default:
				must(t, fields.Put([]byte(name), value))
			}
		}
		return nil
	}))
}

func TestWhatALaterReleaseStoredSurvivesEveryRewrite(t *testing.T) {
	onEachStore(t, func(t *testing.T, director client, edit editor) {
		director.ok("POST", "/v1/sessions", adventure(t))
		seat := director.ok("POST", sessionPath+"/seats", object{"name": "Noor", "role": "player", "characterIds": []string{"wren"}})
		seatID := at(seat, "seat", "id").(string)
		director.ok("POST", sessionPath+":awardGrit", grit)

		want := map[string]int{}
		edit(func(values map[string][]byte) {
			for _, name := range []string{"settings", "scene", "secret", "summary", "seat:" + seatID} {
				values[name] = rewrite(t, values[name], &emptypb.Empty{}, func(part *emptypb.Empty) {
					part.ProtoReflect().SetUnknown(append(part.ProtoReflect().GetUnknown(), unknownField...))
				})
			}
			values["character:wren"] = rewrite(t, values["character:wren"], &gamev1.CharacterState{}, func(state *gamev1.CharacterState) {
				addUnknownField(state)
				addUnknownField(state.GetCharacter())
				addUnknownField(state.GetCharacter().GetPlay())
				addUnknownField(state.GetCharacter().GetSkillSets()[0])
			})
			values["ship:marigold"] = unknownField
			values["head"] = rewrite(t, values["head"], &storagev1.Head{}, func(head *storagev1.Head) {
				addUnknownField(head)
				head.Fields++
			})
			for name, value := range values {
				want[name] = bytes.Count(value, unknownField)
			}
			delete(want, "entry")
		})

		director.ok("PATCH", sessionPath, object{"name": "Renamed"})
		director.ok("PATCH", sessionPath+"/scene", object{"name": "Elsewhere"})
		director.ok("PATCH", sessionPath+"/characters/wren", object{"name": "Wrenna"})
		director.ok("PATCH", sessionPath+"/seats/"+seatID, object{"name": "Ivo"})
		director.ok("POST", sessionPath+":advanceRound", object{"to": "turn"})
		director.ok("POST", sessionPath+":resolveAction", failedLeap)
		director.ok("POST", sessionPath+":revealDice", nil)
		wantNoUnknownFieldForPlayers(t, director.server, seat["token"].(string))
		wantKept := func(values map[string][]byte) {
			for name, count := range want {
				if got := bytes.Count(values[name], unknownField); got != count {
					t.Errorf("%s has %d of its %d unknown fields", name, got, count)
				}
			}
		}
		edit(wantKept)
		for range 6 { // The last undoes the award, which was made before the unknown fields were added.
			director.ok("POST", sessionPath+":undo", nil)
		}
		edit(wantKept)
		director.refused("SESSION_UNREADABLE", "GET", sessionPath+":export", nil)
	})
}

func wantNoUnknownFieldForPlayers(t *testing.T, server *servertest.Server, token string) {
	sessions := apiv1.NewSessionServiceClient(server.Conn)
	ctx := metadata.AppendToOutgoingContext(t.Context(), "authorization", "Bearer "+token)
	check := func(answer proto.Message, err error) {
		t.Helper()
		must(t, err)
		if wire, _ := proto.Marshal(answer); bytes.Contains(wire, unknownField) {
			t.Errorf("a player was sent an unknown field in a %T", answer)
		}
	}
	check(sessions.GetSession(ctx, &apiv1.GetSessionRequest{SessionId: sessionID}))
	check(sessions.GetCharacter(ctx, &apiv1.GetCharacterRequest{SessionId: sessionID, CharacterId: "wren"}))
	check(sessions.ListChanges(ctx, &apiv1.ListChangesRequest{SessionId: sessionID}))
	check(sessions.GetMe(ctx, &apiv1.GetMeRequest{}))
}

func TestAnEntryOfALaterReleaseIsNeitherHalfExportedNorHalfUndone(t *testing.T) {
	onEachStore(t, func(t *testing.T, director client, edit editor) {
		director.ok("POST", "/v1/sessions", adventure(t))
		director.ok("POST", sessionPath+":awardGrit", grit)
		edit(func(values map[string][]byte) {
			values["entry"] = rewrite(t, values["entry"], &storagev1.Entry{}, func(entry *storagev1.Entry) { addUnknownField(entry.GetAfter()) })
		})
		director.ok("GET", sessionPath+"/changes", nil)
		director.refused("SESSION_UNREADABLE", "GET", sessionPath+":export", nil)
		director.refused("SESSION_UNREADABLE", "POST", sessionPath+":undo", nil)
		director.ok("POST", sessionPath+":awardGrit", grit)
	})
}

func TestARequestBringsInNoUnknownField(t *testing.T) {
	t.Parallel()
	director := client{t: t, server: servertest.Start(t)}
	character := &gamev1.Character{Id: "wren", Name: "Wren"}
	addUnknownField(character)
	_, err := apiv1.NewSessionServiceClient(director.server.Conn).CreateSession(t.Context(), &apiv1.CreateSessionRequest{
		Session: &gamev1.Session{Id: sessionID, Characters: []*gamev1.Character{character}},
	})
	must(t, err)
	director.text("GET", sessionPath+":export", nil) // fails if an unknown field was stored
}
