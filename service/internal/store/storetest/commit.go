package storetest

import (
	"bytes"
	"context"
	"fmt"
	"sync"
	"testing"

	"github.com/boonbane/boonbane/service/internal/store"
)

func absentSession(t *testing.T, near, _ store.Store) {
	key := NewKey()
	WantError(t, near.Ping(t.Context()), nil)
	WantError(t, near.Commit(t.Context(), key, Next(Next(store.Write{}))), store.ErrConflict)
	WantError(t, near.Delete(t.Context(), key, store.Deletion{}), store.ErrNotFound)
	wantAbsent(t, near, key)
}

func commitPutsRemovesAndLogs(t *testing.T, near, far store.Store) {
	key, first := NewKey(), Next(store.Write{})
	first.Put = map[string][]byte{"kept": []byte("k"), "changed": []byte("old"), "removed": []byte("r")}
	WantError(t, near.Commit(t.Context(), key, first), nil)

	second := Next(first)
	second.Put, second.Remove = map[string][]byte{"changed": []byte("new")}, []string{"removed", "never there"}
	WantError(t, far.Commit(t.Context(), key, second), nil)
	unlogged := store.Write{Expect: second.Head, Head: []byte("third"), Put: map[string][]byte{"seat": []byte("s")}}
	WantError(t, near.Commit(t.Context(), key, unlogged), nil)

	wantRecord(t, far, key, store.Record{
		Head:   unlogged.Head,
		Fields: map[string][]byte{"kept": []byte("k"), "changed": []byte("new"), "seat": []byte("s")},
	})
	wantStatus(t, far, key, "", store.Status{Head: unlogged.Head})
	wantEqual(t, "the log", wholeLog(t, far, key), [][]byte{first.Entry.Data, second.Entry.Data})
}

func bytesAndNames(t *testing.T, near, far store.Store) {
	awkward := []byte("\x00\xff\r\n$-1\r\n']] {x} %s")
	key, write := NewKey(), Next(store.Write{})
	write.Head, write.Entry.Data, write.Entry.RequestID = awkward, awkward, "é \r\n'{x}\x00"
	write.Put = map[string][]byte{"empty": {}}
	for _, name := range []string{"head", "head:v1", "queue", "marks", "birth", "log", "a b\n"} {
		write.Put[name] = awkward
	}
	WantError(t, near.Commit(t.Context(), key, write), nil)
	WantAt(t, far, key, write)
	wantStatus(t, far, key, write.Entry.RequestID, store.Status{Head: awkward, Receipt: 1})
}

func manyFields(t *testing.T, near, far store.Store) {
	key, first := NewKey(), Next(store.Write{})
	second := Next(first)
	for i := range 5000 {
		name := fmt.Sprint("field", i)
		first.Put[name], second.Remove = []byte(name), append(second.Remove, name)
	}
	for _, write := range []store.Write{first, second} {
		WantError(t, near.Commit(t.Context(), key, write), nil)
		WantAt(t, far, key, write)
	}
}

func staleWrite(t *testing.T, near, far store.Store) {
	key := NewKey()
	first := Create(t, near, key)
	second := Advance(t, near, key, first)

	stale := Next(first)
	for _, write := range []store.Write{stale, Next(store.Write{}), {Expect: first.Head, Head: []byte("x"), Remove: []string{"n"}}} {
		WantError(t, far.Commit(t.Context(), key, write), store.ErrConflict)
	}
	WantAt(t, near, key, second)
	wantStatus(t, near, key, stale.Entry.RequestID, store.Status{Head: second.Head})
	wantEqual(t, "the list", listed(t, near, key.Tenant, 10), []string{key.Session})

	// The loser never retries, which must not block a writer that has the right head.
	WantAt(t, far, key, Advance(t, near, key, second))
}

func receipts(t *testing.T, near, far store.Store) {
	key := NewKey()
	first := Create(t, near, key)
	second := Advance(t, near, key, first)

	for _, last := range []store.Write{{}, first, second} {
		again := Next(last)
		again.Entry.RequestID = first.Entry.RequestID
		WantError(t, far.Commit(t.Context(), key, again), store.ErrRepeat)
	}
	WantAt(t, far, key, second)
	wantStatus(t, far, key, first.Entry.RequestID, store.Status{Head: second.Head, Receipt: 1})
	wantStatus(t, far, key, second.Entry.RequestID, store.Status{Head: second.Head, Receipt: 2})

	for range 2 { // An empty request id gets no receipt.
		second = Next(second)
		second.Entry.RequestID = ""
		WantError(t, near.Commit(t.Context(), key, second), nil)
	}
}

func resentWrite(t *testing.T, near, far store.Store) {
	key, created := NewKey(), Next(store.Write{})
	withID := Next(created)
	withoutID := Next(withID)
	withoutID.Entry.RequestID = ""
	unlogged := store.Write{Expect: withoutID.Head, Head: []byte("unlogged")}
	alsoUnlogged := store.Write{Expect: unlogged.Head, Head: []byte("also unlogged")}
	last := Next(store.Write{Head: alsoUnlogged.Head, Entry: withoutID.Entry})

	writes := []store.Write{created, withID, withoutID, unlogged, alsoUnlogged, last}
	for applied := range writes {
		for _, write := range writes[:applied+1] {
			WantError(t, near.Commit(t.Context(), key, write), nil)
		}
		wantStatus(t, far, key, "", store.Status{Head: writes[applied].Head})
	}
	WantError(t, near.Commit(t.Context(), key, last), nil)
	WantAt(t, far, key, last)
	wantEqual(t, "the list", listed(t, near, key.Tenant, 10), []string{key.Session})
}

func createdAgain(t *testing.T, near, far store.Store) {
	key := NewKey()
	old := Create(t, near, key)
	WantError(t, far.Delete(t.Context(), key, store.Deletion{}), nil)
	renewed := Create(t, far, key)

	WantError(t, near.Commit(t.Context(), key, Next(old)), store.ErrConflict)
	WantAt(t, near, key, renewed)
}

func racingWriters(t *testing.T, near, far store.Store) {
	const writers, each = 6, 25
	key := NewKey()
	first := Create(t, near, key)

	var group sync.WaitGroup
	var acknowledged [writers][]*store.Entry
	for w := range writers {
		group.Go(func() {
			for last := first; len(acknowledged[w]) < each; {
				var err error
				if last, err = Increment(t, []store.Store{near, far}[w%2], key, last); err != nil {
					t.Error(err)
					return
				}
				acknowledged[w] = append(acknowledged[w], last.Entry)
			}
		})
	}
	group.Wait()

	wantEqual(t, "the log's length", len(wholeLog(t, far, key)), 1+writers*each)
	for _, entries := range acknowledged {
		for _, entry := range entries {
			status, err := far.Check(t.Context(), key, entry.RequestID)
			WantError(t, err, nil)
			wantEqual(t, "a receipt", status.Receipt, entry.Revision)
		}
	}
}

func atomicLoad(t *testing.T, near, far store.Store) {
	key := NewKey()
	last := store.Write{}
	commit := func() error {
		last = Next(last)
		last.Put = map[string][]byte{"a": last.Head, "b": last.Head}
		return near.Commit(t.Context(), key, last)
	}
	WantError(t, commit(), nil)

	done := make(chan error, 1)
	go func() {
		var err error
		for i := 0; i < 100 && err == nil; i++ {
			err = commit()
		}
		done <- err
	}()
	for len(done) == 0 {
		record, err := far.Load(t.Context(), key)
		WantError(t, err, nil)
		wantEqual(t, "the fields", record.Fields, map[string][]byte{"a": record.Head, "b": record.Head})
	}
	WantError(t, <-done, nil)
}

func cancelledCall(t *testing.T, near, _ store.Store) {
	key := NewKey()
	first := Create(t, near, key)
	ctx, cancel := context.WithCancel(t.Context())
	cancel()

	WantError(t, near.Commit(ctx, key, Next(first)), store.ErrUnavailable)
	WantError(t, near.Delete(ctx, key, store.Deletion{}), store.ErrUnavailable)
	_, err := near.Load(ctx, key)
	WantError(t, err, store.ErrUnavailable)
	WantAt(t, near, key, Advance(t, near, key, first))
}

func logBounds(t *testing.T, near, far store.Store) {
	const large = 5 << 20
	key := NewKey()
	var log [][]byte
	var last store.Write
	for i, size := range []int{10, 10, 10, large, large, 10} {
		last = Next(last)
		last.Entry.Data = bytes.Repeat([]byte{byte(i)}, size)
		WantError(t, near.Commit(t.Context(), key, last), nil)
		log = append(log, last.Entry.Data)
	}
	for _, test := range []struct {
		from                        int32
		maxEntries, maxBytes, count int
	}{
		{1, 2, 1000, 2}, {1, 9, 20, 2}, {1, 9, 21, 3}, {1, 9, 1, 1}, {2, 9, 1000, 3}, {5, 9, 2 * large, 2},
		{6, 9, 1000, 1}, {7, 9, 1000, 0}, {1, 0, 1000, 0},
	} {
		got, err := far.ReadLog(t.Context(), key, test.from, test.maxEntries, test.maxBytes)
		WantError(t, err, nil)
		wantEqual(t, fmt.Sprintf("the count for %+v", test), len(got), test.count)
		for i, data := range got {
			wantEqual(t, "an entry", data, log[int(test.from)-1+i])
		}
	}
}
