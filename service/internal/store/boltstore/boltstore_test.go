package boltstore

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"

	bolt "go.etcd.io/bbolt"

	"github.com/boonbane/boonbane/service/internal/store"
	"github.com/boonbane/boonbane/service/internal/store/storetest"
)

func newPath(t testing.TB) string { return filepath.Join(t.TempDir(), "new folder", "games.db") }

func open(t testing.TB, path string) *Store {
	t.Helper()
	s, err := Open(path)
	storetest.WantError(t, err, nil)
	t.Cleanup(func() { storetest.WantError(t, s.Close(), nil) })
	return s
}

func wantRefusedOpen(t *testing.T, path, why string) {
	t.Helper()
	if _, err := Open(path); err == nil || !strings.Contains(err.Error(), why) || !strings.Contains(err.Error(), path) {
		t.Fatalf("Open gave %v, want an error that has the path and %q", err, why)
	}
}

func TestConformance(t *testing.T) {
	s := open(t, newPath(t))
	storetest.Run(t, s, s)
	storetest.WantError(t, errors.Join(s.Close(), checkFile(s.path)), nil)
}

func BenchmarkStore(b *testing.B) { storetest.Benchmark(b, open(b, newPath(b))) }

func TestOnlyTheOwnerMayReadTheFile(t *testing.T) {
	path := newPath(t)
	open(t, path)
	for name, want := range map[string]fs.FileMode{path: 0o600, filepath.Dir(path): 0o700} {
		info, err := os.Stat(name)
		storetest.WantError(t, err, nil)
		if got := info.Mode().Perm(); got != want {
			t.Errorf("%s has the mode %v, want %v", name, got, want)
		}
	}
}

func TestASecondServerIsRefused(t *testing.T) {
	path := newPath(t)
	open(t, path)
	wantRefusedOpen(t, path, "in use by another server")
}

func TestAFileThatIsNotOursIsLeftAlone(t *testing.T) {
	for why, corrupt := range map[string]func(*bolt.Tx) error{
		"newer release":            func(tx *bolt.Tx) error { return tx.Bucket(metaBucket).Put(formatKey, []byte("2")) },
		"not a Boonbane data file": func(tx *bolt.Tx) error { return tx.DeleteBucket(metaBucket) },
	} {
		s := open(t, newPath(t))
		storetest.WantError(t, errors.Join(s.db.Update(corrupt), s.Close()), nil)
		wantRefusedOpen(t, s.path, why)
	}

	for _, text := range []string{"short", strings.Repeat("a shopping list\n", 5000)} {
		path := filepath.Join(t.TempDir(), "notes.txt")
		storetest.WantError(t, os.WriteFile(path, []byte(text), 0o600), nil)
		wantRefusedOpen(t, path, "not a Boonbane data file")
		if after, err := os.ReadFile(path); err != nil || string(after) != text {
			t.Errorf("the file was changed (%v)", err)
		}
	}
}

func TestReopeningKeepsSessionsAndDropsStaging(t *testing.T) {
	s, key := open(t, newPath(t)), storetest.NewKey()
	first := storetest.Create(t, s, key)
	storetest.WantError(t, s.Stage(storetest.NewKey()).Append(t.Context(), []store.Entry{*first.Entry}), nil)
	storetest.WantError(t, s.Close(), nil)
	storetest.WantError(t, s.Ping(t.Context()), store.ErrUnavailable)
	storetest.WantError(t, s.Commit(t.Context(), key, storetest.Next(first)), store.ErrUnavailable)

	s = open(t, s.path)
	storetest.WantAt(t, s, key, first)
	storetest.WantError(t, s.db.View(func(tx *bolt.Tx) error {
		return tx.Bucket(stagedBucket).ForEach(func(_, _ []byte) error { return errors.New("an import was left behind") })
	}), nil)
}

func TestAFullDiskIsUnavailable(t *testing.T) {
	s, key := open(t, newPath(t)), storetest.NewKey()
	first := storetest.Create(t, s, key)
	s.db.MaxSize = 1 << 20

	large := storetest.Next(first)
	large.Entry.Data = make([]byte, 2<<20)
	storetest.WantError(t, s.Commit(t.Context(), key, large), store.ErrUnavailable)
	storetest.WantAt(t, s, key, first)

	s.db.MaxSize = 0
	storetest.WantError(t, s.Commit(t.Context(), key, large), nil)
}

func TestOneFailedJobDoesNotFailItsBatch(t *testing.T) {
	for name, test := range map[string]struct {
		fail func(*bolt.Bucket) error
		want error
	}{
		"an error":       {func(*bolt.Bucket) error { return fs.ErrInvalid }, fs.ErrInvalid},
		"a corrupt page": {func(*bolt.Bucket) error { panic("invalid page type") }, store.ErrDamaged},
		"too much data":  {func(b *bolt.Bucket) error { return b.Put(writeIDsKey, make([]byte, 2<<20)) }, nil},
	} {
		t.Run(name, func(t *testing.T) {
			s, write := open(t, newPath(t)), storetest.Next(store.Write{})
			s.db.MaxSize = 1 << 20
			keys := []store.Key{storetest.NewKey(), storetest.NewKey(), storetest.NewKey()}
			var batch []*job
			for i, key := range keys {
				batch = append(batch, &job{ctx: t.Context(), done: make(chan error, 1), apply: func(tx *bolt.Tx) error {
					if err := create(tx, key, write); err != nil || i != 1 {
						return err
					}
					return test.fail(tx.Bucket(sessionsBucket).Bucket(nameOf(key)))
				}})
			}
			s.write(batch)

			if err := <-batch[1].done; err == nil || test.want != nil && !errors.Is(err, test.want) {
				t.Errorf("the failing job got %v", err)
			}
			_, err := s.Load(t.Context(), keys[1])
			storetest.WantError(t, err, store.ErrNotFound)
			for _, i := range []int{0, 2} {
				storetest.WantError(t, <-batch[i].done, nil)
				storetest.WantAt(t, s, keys[i], write)
			}
		})
	}
}

func TestADamagedSessionCanOnlyBeDeleted(t *testing.T) {
	for name, damage := range map[string]func(sessions *bolt.Bucket, name []byte) error{
		"no head": func(b *bolt.Bucket, name []byte) error { return b.Bucket(name).Delete(headKey) },
		"no log":  func(b *bolt.Bucket, name []byte) error { return b.Bucket(name).DeleteBucket(logBucket) },
		"not a bucket": func(b *bolt.Bucket, name []byte) error {
			return errors.Join(b.DeleteBucket(name), b.Put(name, []byte("?")))
		},
	} {
		t.Run(name, func(t *testing.T) {
			s, key := open(t, newPath(t)), storetest.NewKey()
			first := storetest.Create(t, s, key)
			storetest.WantError(t, s.db.Update(func(tx *bolt.Tx) error { return damage(tx.Bucket(sessionsBucket), nameOf(key)) }), nil)
			storetest.WantDamaged(t, s, key, first)
		})
	}
}

func TestAGapInTheLogIsDamage(t *testing.T) {
	s, key := open(t, newPath(t)), storetest.NewKey()
	storetest.Advance(t, s, key, storetest.Create(t, s, key))
	storetest.WantError(t, s.db.Update(func(tx *bolt.Tx) error {
		return tx.Bucket(sessionsBucket).Bucket(nameOf(key)).Bucket(logBucket).Delete(revisionKey(1))
	}), nil)
	_, err := s.ReadLog(t.Context(), key, 1, 10, 1000)
	storetest.WantError(t, err, store.ErrDamaged)
}

func TestOutboxConformance(t *testing.T) {
	s := open(t, newPath(t))
	storetest.RunOutbox(t, s, s)
}

func TestTenantsConformance(t *testing.T) {
	s := open(t, newPath(t))
	storetest.RunTenants(t, s, s)
}
