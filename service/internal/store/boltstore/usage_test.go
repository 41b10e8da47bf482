package boltstore

import (
	"bytes"
	"testing"

	"github.com/boonbane/boonbane/service/internal/store"
	"github.com/boonbane/boonbane/service/internal/store/storetest"
)

func TestUsageFallsWhenASessionIsDeleted(t *testing.T) {
	const size = 1 << 20
	s, key := open(t, newPath(t)), storetest.NewKey()
	write := storetest.Next(store.Write{})
	write.Put = map[string][]byte{"large": bytes.Repeat([]byte("x"), size)}
	storetest.WantError(t, s.Commit(t.Context(), key, write), nil)
	if used, limit := s.Usage(); used < size || limit <= used {
		t.Fatalf("with a session of %d bytes, %d of %d are used", size, used, limit)
	}

	storetest.WantError(t, s.Delete(t.Context(), key, store.Deletion{Expect: write.Head}), nil)
	if used, _ := s.Usage(); used > size/8 {
		t.Errorf("with no session, %d bytes are used", used)
	}
}
