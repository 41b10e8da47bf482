package boltstore

import (
	"bytes"
	"errors"
	"math/rand/v2"
	"os"
	"reflect"
	"slices"
	"strings"
	"testing"

	bolt "go.etcd.io/bbolt"

	"github.com/boonbane/boonbane/service/internal/store"
	"github.com/boonbane/boonbane/service/internal/store/storetest"
)

// playedFile returns a file with every kind of page, and the sessions in it.
func playedFile(t *testing.T) (file []byte, keys []store.Key) {
	s := open(t, newPath(t))
	s.db.NoSync = true
	for i := range 4 {
		key := storetest.NewKey()
		last := storetest.Create(t, s, key)
		for j := range 6 * i {
			last = storetest.Next(last)
			last.Entry.Data = bytes.Repeat([]byte{'x'}, 400*j)
			storetest.WantError(t, s.Commit(t.Context(), key, last), nil)
		}
		keys = append(keys, key)
	}
	storetest.WantError(t, s.Delete(t.Context(), keys[2], store.Deletion{}), nil)
	storetest.WantError(t, s.Close(), nil)
	file, err := os.ReadFile(s.path)
	storetest.WantError(t, err, nil)
	return file, []store.Key{keys[0], keys[1], keys[3]}
}

// openCopy writes file to path and opens it. It returns the sessions, or nil if Open refused
// the file with a helpful error and left it unchanged.
func openCopy(t *testing.T, path string, file []byte, keys []store.Key) (contents []any) {
	t.Helper()
	storetest.WantError(t, os.WriteFile(path, file, 0o600), nil)
	s, err := Open(path)
	if err != nil {
		if said := err.Error(); !strings.Contains(said, path) || !strings.Contains(said, "backup") {
			t.Fatalf("the refusal %q does not name the file and what to do", said)
		}
		if after, err := os.ReadFile(path); err != nil || !bytes.Equal(after, file) {
			t.Fatalf("the refused file was changed (%v)", err)
		}
		return nil
	}
	defer s.Close()
	for _, key := range keys {
		record, loadErr := s.Load(t.Context(), key)
		log, logErr := s.ReadLog(t.Context(), key, 1, 100, 1<<20)
		contents = append(contents, record, loadErr, log, logErr)
	}
	return contents
}

func TestAFlippedBitInAPageHeaderIsRefusedOrHarmless(t *testing.T) {
	file, keys := playedFile(t)
	path, size := t.TempDir()+"/games.db", os.Getpagesize()
	want := openCopy(t, path, file, keys)
	if want == nil {
		t.Fatal("the undamaged file is refused")
	}
	random, refused := rand.New(rand.NewPCG(1, 2)), 0
	for page := range len(file) / size {
		if order.Uint64(file[page*size:]) != uint64(page) {
			continue // An overflow or unused page has no header.
		}
		for _, field := range [][2]int{{0, 8}, {8, 2}, {10, 1}, {11, 1}, {12, 1}, {13, 3}} { // offset and size
			bit := 8*field[0] + random.IntN(8*field[1])
			flipped := bytes.Clone(file)
			flipped[page*size+bit/8] ^= 1 << (bit % 8)
			if got := openCopy(t, path, flipped, keys); got == nil {
				refused++
			} else if !reflect.DeepEqual(got, want) {
				t.Errorf("bit %d of page %d changes what is read", bit, page)
			}
		}
	}
	if refused == 0 {
		t.Error("no flip was refused")
	}
}

func TestAHalfCopiedFileIsRefused(t *testing.T) {
	file, keys := playedFile(t)
	path, size := t.TempDir()+"/games.db", os.Getpagesize()
	for _, length := range []int{100, size, size + 100, 2 * size, 3*size + 1, 10 * size} {
		padded := append(bytes.Clone(file[:length]), make([]byte, len(file)-length)...) // as a download that preallocates the file leaves it
		if openCopy(t, path, file[:length], keys) != nil || length >= 2*size && openCopy(t, path, padded, keys) != nil {
			t.Errorf("the first %d bytes were opened", length)
		}
	}
}

// snapshots returns the bytes of a file after each of several commits that make it grow.
func snapshots(t *testing.T) (files [][]byte, keys []store.Key) {
	s, random := open(t, newPath(t)), rand.New(rand.NewPCG(5, 6))
	s.db.NoSync = true
	var last []store.Write
	for range 6 {
		keys = append(keys, storetest.NewKey())
		last = append(last, storetest.Create(t, s, keys[len(keys)-1]))
	}
	for range 16 {
		i := random.IntN(len(keys))
		last[i] = storetest.Next(last[i])
		last[i].Put["sheet"], last[i].Entry.Data = bytes.Repeat(last[i].Head, 60), make([]byte, 3000)
		storetest.WantError(t, s.Commit(t.Context(), keys[i], last[i]), nil)
		file, err := os.ReadFile(s.path)
		storetest.WantError(t, err, nil)
		files = append(files, file)
	}
	if len(files[0]) == len(files[len(files)-1]) {
		t.Fatal("the file did not grow")
	}
	return files, keys
}

func TestACopyMadeDuringWritesIsRefused(t *testing.T) {
	files, keys := snapshots(t)
	path, size := t.TempDir()+"/games.db", os.Getpagesize()
	for i, early := range files[:len(files)-3] {
		if openCopy(t, path, early, keys) == nil {
			t.Fatalf("a copy made between commits %d and %d is refused", i, i+1)
		}
		late := files[i+3]
		for cut := 2 * size; cut < len(early)-size; cut += 3 * size {
			torn := slices.Concat(early[:cut], late[cut:])
			// cp reads to the end of the file, and tar stops at the size that it had.
			if openCopy(t, path, torn, keys) != nil || openCopy(t, path, torn[:len(early)], keys) != nil {
				t.Fatalf("a copy of commit %d that is torn at byte %d was opened", i, cut)
			}
		}
	}
}

// withoutTrailer returns a file as an earlier release would have written it.
func withoutTrailer(file []byte) []byte {
	return slices.Concat(file[:len(file)-os.Getpagesize()], make([]byte, os.Getpagesize()))
}

func TestATornCopyWithNoTrailerNeverLacksSessions(t *testing.T) {
	files, keys := snapshots(t)
	path, size := t.TempDir()+"/games.db", os.Getpagesize()
	for i, early := range files[:len(files)-3] {
		if openCopy(t, path, withoutTrailer(early), keys) == nil {
			t.Fatal("a file with no trailer is refused")
		}
		for cut := 2 * size; cut < len(early)-size; cut += 3 * size {
			for _, read := range openCopy(t, path, withoutTrailer(slices.Concat(early[:cut], files[i+3][cut:])), keys) {
				if err, ok := read.(error); ok && errors.Is(err, store.ErrNotFound) {
					t.Fatalf("a copy of commit %d that is torn at byte %d lacks a session", i, cut)
				}
			}
		}
	}
}

func TestAFileThatOtherProgramsHaveWrittenOpens(t *testing.T) {
	s, key := open(t, newPath(t)), storetest.NewKey()
	first, copied := storetest.Create(t, s, key), t.TempDir()+"/copy.db"
	storetest.WantError(t, s.db.View(func(tx *bolt.Tx) error { return tx.CopyFile(copied, 0o600) }), nil)
	storetest.WantError(t, s.Close(), nil)

	// An earlier release commits, and grows the file, without updating the trailer.
	db, err := bolt.Open(s.path, 0o600, nil)
	storetest.WantError(t, err, nil)
	put := func(size int) error {
		return db.Update(func(tx *bolt.Tx) error { return tx.Bucket(metaBucket).Put([]byte("padding"), make([]byte, size)) })
	}
	storetest.WantError(t, errors.Join(put(1), put(1<<20), db.Close()), nil)

	for _, path := range []string{s.path, s.path, copied, copied} { // The second open checks what the first wrote.
		reopened := open(t, path)
		storetest.WantAt(t, reopened, key, first)
		storetest.WantError(t, reopened.Close(), nil)
	}
}

func TestAFileThatShrinksInUseFailsCallsAndNotTheServer(t *testing.T) {
	s, key := open(t, newPath(t)), storetest.NewKey()
	storetest.Create(t, s, key)
	storetest.WantError(t, os.Truncate(s.path, 2*int64(os.Getpagesize())), nil)
	_, err := s.Load(t.Context(), key)
	storetest.WantError(t, err, store.ErrDamaged)
}

// A false positive would stop a server from opening a valid file.
func TestWhateverBboltWritesPassesTheCheck(t *testing.T) {
	path, random := t.TempDir()+"/any.db", rand.New(rand.NewPCG(3, 4))
	churn := func(tx *bolt.Tx) (err error) {
		outer, _ := tx.CreateBucketIfNotExists([]byte{byte(random.IntN(2))})
		name := []byte{byte(random.IntN(4))}
		inner, _ := outer.CreateBucketIfNotExists(name)
		switch random.IntN(6) {
		case 0:
			return outer.DeleteBucket(name)
		case 1:
			for key, _ := inner.Cursor().First(); key != nil && err == nil; key, _ = inner.Cursor().First() {
				err = inner.Delete(key)
			}
		default:
			for size := 1 << random.IntN(14); random.IntN(40) > 0 && err == nil; {
				err = inner.Put(order.AppendUint32(nil, random.Uint32N(500)), make([]byte, random.IntN(size)))
			}
		}
		return err
	}
	for range 300 {
		db, err := bolt.Open(path, 0o600, &bolt.Options{NoSync: true})
		storetest.WantError(t, err, nil)
		storetest.WantError(t, errors.Join(db.Update(churn), db.Update(churn), db.Close(), checkFile(path)), nil)
	}
}
