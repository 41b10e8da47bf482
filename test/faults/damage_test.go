package faults

import (
	"bytes"
	"encoding/binary"
	"hash/crc32"
	"path/filepath"
	"strings"
	"testing"

	bolt "go.etcd.io/bbolt"

	apiv1 "github.com/boonbane/boonbane/gen/boonbane/api/v1"
	gamev1 "github.com/boonbane/boonbane/gen/boonbane/game/v1"
	"github.com/boonbane/boonbane/internal/testkit/redistest"
)

// damages has ways to corrupt a stored value (a format version, a message and a checksum), each
// with a word that the error must contain.
var damages = map[string]struct {
	corrupt func(value []byte) []byte
	advice  string
}{
	"flipped-bit": {func(value []byte) []byte { value[len(value)/2] ^= 1; return value }, "backup"},
	"cut-short":   {func(value []byte) []byte { return value[:2] }, "backup"},
	"too-new": {func(value []byte) []byte {
		value[0] = 0xff // Several formats are readable, so the next one up may be too.
		body := value[:len(value)-crc32.Size]
		return binary.BigEndian.AppendUint32(body, crc32.Checksum(body, crc32.MakeTable(crc32.Castagnoli)))
	}, "Upgrade"},
}

// An editor replaces a session's stored scene while the server is down, and returns the old value.
type editor func(id string, edit func([]byte) []byte) []byte

func TestAnUnreadableSessionFailsAloneAndIsLeftAsItIs(t *testing.T) {
	t.Parallel()
	t.Run("redis", func(t *testing.T) {
		redis := redistest.Start(t)
		testDamage(t, startReplica(t, "--redis", redis.URL), func(id string, edit func([]byte) []byte) []byte {
			old := redis.Do("HGET", stateKey(id), "f:scene").(string)
			redis.Do("HSET", stateKey(id), "f:scene", edit([]byte(old)))
			return []byte(old)
		})
	})
	t.Run("embedded", func(t *testing.T) {
		file := filepath.Join(t.TempDir(), "games.db")
		testDamage(t, startReplica(t, "--data", file), func(id string, edit func([]byte) []byte) (old []byte) {
			db, err := bolt.Open(file, 0o600, nil)
			must(t, err)
			defer db.Close()
			must(t, db.Update(func(tx *bolt.Tx) error {
				fields := tx.Bucket([]byte("sessions")).Bucket([]byte("default:" + id)).Bucket([]byte("fields"))
				old = bytes.Clone(fields.Get([]byte("scene")))
				return fields.Put([]byte("scene"), edit(bytes.Clone(old)))
			}))
			return old
		})
	})
}

func testDamage(t *testing.T, server replica, editScene editor) {
	server.create("sound")
	sessions, scenes := map[string]*gamev1.Session{}, map[string][]byte{}
	for id := range damages {
		sessions[id] = server.create(id)
	}
	server.Kill()
	for id, damage := range damages {
		scenes[id] = editScene(id, damage.corrupt)
	}
	server.Restart()

	server.roll("sound")
	for id, damage := range damages {
		_, err := server.GetSession(t.Context(), &apiv1.GetSessionRequest{SessionId: id})
		if wantReason(t, err, "SESSION_UNREADABLE"); err == nil || !strings.Contains(err.Error(), damage.advice) {
			t.Errorf("%s: %v does not mention %q", id, err, damage.advice)
		}
		_, err = server.EndScene(t.Context(), &apiv1.EndSceneRequest{SessionId: id})
		wantReason(t, err, "SESSION_UNREADABLE")
		_, err = server.CreateSession(t.Context(), &apiv1.CreateSessionRequest{Session: sessions[id]})
		wantReason(t, err, "ALREADY_EXISTS")
	}
	if listed := patiently(t, server.ListSessions, &apiv1.ListSessionsRequest{}).GetSessions(); len(listed) != 1+len(damages) {
		t.Errorf("the list is %v", listed)
	}

	// Putting back the one value brings back the whole session, so nothing else was touched.
	server.Kill()
	for id, damage := range damages {
		if left := editScene(id, func([]byte) []byte { return scenes[id] }); !bytes.Equal(left, damage.corrupt(bytes.Clone(scenes[id]))) {
			t.Errorf("%s was overwritten", id)
		}
	}
	server.Restart()
	for id, session := range sessions {
		wantSame(t, id, server.get(id), session)
	}
}
