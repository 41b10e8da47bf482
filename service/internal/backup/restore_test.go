package backup_test

import (
	"bytes"
	"errors"
	"io/fs"
	"os"
	"strings"
	"testing"
	"time"

	"github.com/boonbane/boonbane/internal/backupfile"
	storagev1 "github.com/boonbane/boonbane/internal/gen/boonbane/storage/v1"
	"github.com/boonbane/boonbane/service/internal/store"
	"github.com/boonbane/boonbane/service/internal/store/codec"
)

// sampleBackup has several frames, and more than a data file's restore writes in one transaction.
func sampleBackup(t *testing.T) ([]byte, *game) {
	s := newFile(t).open()
	must(t, s.SwapTenant(t.Context(), "club", nil, codec.Encode(&storagev1.Tenant{})))
	newGame(t, s, "a", 2)
	g := newGame(t, s, "b", 330)
	return take(t, s), g
}

func (l *location) wantUntouched() {
	l.t.Helper()
	if l.redis == nil {
		if _, err := os.Stat(l.path); !errors.Is(err, fs.ErrNotExist) {
			l.t.Fatalf("the data file was left behind (%v)", err)
		}
	} else if keys := l.redis.Do("KEYS", "*").([]any); len(keys) > 0 {
		l.t.Fatalf("%q were left behind", keys)
	}
}

func TestARefusedBackupLeavesNothingBehind(t *testing.T) {
	file, g := sampleBackup(t)
	flipped := bytes.Clone(file)
	flipped[len(file)-1000] ^= 1
	var newer bytes.Buffer
	w, err := backupfile.NewWriter(&newer, &storagev1.BackupHeader{StoredFormat: codec.Version + 1})
	must(t, errors.Join(err, w.Close()))

	eachStore(t, func(t *testing.T, to *location) {
		for want, bad := range map[error][]byte{
			backupfile.ErrCutShort: file[:len(file)-1], backupfile.ErrDamaged: flipped, backupfile.ErrTooNew: newer.Bytes(),
		} {
			if _, err := to.restore(bad); !errors.Is(err, want) {
				t.Fatalf("got %v, want %v", err, want)
			}
			to.wantUntouched()
		}
		restored, _ := to.restored(file)
		g.wantIn(t, restored)
	})
}

func TestARedisThatFillsUpIsLeftEmpty(t *testing.T) {
	file, _ := sampleBackup(t)
	to := newRedis(t)
	to.redis.Do("CONFIG", "SET", "maxmemory", 4<<20)
	if _, err := to.restore(file); !errors.Is(err, store.ErrUnavailable) || !strings.Contains(err.Error(), "Nothing was restored") {
		t.Fatalf("got %v", err)
	}
	to.wantUntouched()
}

func TestOnlyAnEmptyStoreIsFilled(t *testing.T) {
	source := newFile(t).open()
	g := newGame(t, source, "game", 1)
	file := take(t, source)

	t.Run("one with a game", func(t *testing.T) {
		eachStore(t, func(t *testing.T, to *location) {
			s := to.open()
			kept := newGame(t, s, "kept", 2)
			must(t, s.Close())
			if _, err := to.restore(file); !errors.Is(err, store.ErrNotEmpty) {
				t.Fatalf("got %v", err)
			}
			kept.wantIn(t, to.open())
		})
	})
	t.Run("one with a tenant", func(t *testing.T) {
		eachStore(t, func(t *testing.T, to *location) {
			s := to.open()
			must(t, errors.Join(s.SwapTenant(t.Context(), "club", nil, []byte("record")), s.Close()))
			if _, err := to.restore(file); !errors.Is(err, store.ErrNotEmpty) {
				t.Fatalf("got %v", err)
			}
		})
	})
	t.Run("one that a server is using, and then has used", func(t *testing.T) {
		eachStore(t, func(t *testing.T, to *location) {
			s := to.open()
			must(t, s.Delete(t.Context(), newGame(t, s, "deleted", 1).key, store.Deletion{}))
			_, err := s.Lease(t.Context(), "sweep", "server", time.Minute)
			must(t, err)
			if _, err := to.restore(file); err == nil || !strings.Contains(err.Error(), "server") {
				t.Fatalf("got %v", err)
			}
			_, err = s.Lease(t.Context(), "sweep", "server", 0)
			must(t, errors.Join(err, s.Close()))
			restored, _ := to.restored(file)
			g.wantIn(t, restored)
		})
	})
}
