package backup_test

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	storagev1 "github.com/boonbane/boonbane/internal/gen/boonbane/storage/v1"
	"github.com/boonbane/boonbane/service/internal/backup"
	"github.com/boonbane/boonbane/service/internal/store"
	"github.com/boonbane/boonbane/service/internal/store/codec"
)

func TestAnInstallationMovesThroughEveryKindOfStore(t *testing.T) {
	ctx, s := t.Context(), newFile(t).open()
	tenant := codec.Encode(&storagev1.Tenant{Secret: []byte("signs guests")})
	must(t, s.SwapTenant(ctx, "club", nil, tenant))
	games := []*game{newGame(t, s, "new", 1), newGame(t, s, "sealed", 40)}
	games[1].seal(t, s)
	games[1].play(t, s, 20)

	hook := store.DeliveryKey{Key: games[1].key, Webhook: "hook"}
	_, err := s.ClaimDelivery(ctx, hook, "sender", time.Minute)
	must(t, errors.Join(err, s.ReleaseDelivery(ctx, hook, "sender", store.Progress{Cursor: "at.17"})))
	// This id was deleted and then used again, so its deletion is owed although it exists.
	reused := store.DeliveryKey{Key: newGame(t, s, "reused", 1).key, Webhook: "hook"}
	must(t, s.Delete(ctx, reused.Key, store.Deletion{Webhooks: []string{"hook"}}))
	games = append(games, newGame(t, s, "reused", 2))
	tombstones, err := s.Tombstones(ctx, reused)
	must(t, err)

	for _, next := range []func(*testing.T) *location{newFile, newRedis, newCluster, newFile} {
		file := take(t, s)
		for _, g := range games {
			g.wantIn(t, s) // This plays on, after the backup.
		}
		restored, summary := next(t).restored(file)
		if s = restored; summary.Sessions != 3 || summary.Tenants != 1 || summary.Damage != nil {
			t.Fatalf("restored %+v", summary)
		}

		tenants, err1 := s.TenantsSince(ctx, "")
		_, cursors, err2 := s.ReadCursors(ctx, hook.Key)
		owed, err3 := s.Tombstones(ctx, reused)
		count, err4 := s.CountSessions(ctx, "club")
		links, err5 := s.CountLinks(ctx, hostIndex)
		must(t, errors.Join(err1, err2, err3, err4, err5))
		if diff := cmp.Diff([]any{tenant, "at.17", tombstones, 3, 3}, []any{tenants.Records["club"], cursors.Of("hook"), owed, count, links}); diff != "" {
			t.Fatalf("the tenant, cursor, deletions, session count and links differ:\n%s", diff)
		}
	}
	for _, g := range games {
		g.wantIn(t, s)
	}
}

func TestAGameThatChangesWhileItIsReadIsCopiedAtOneInstant(t *testing.T) {
	eachStore(t, func(t *testing.T, at *location) {
		s := at.open()
		remove := func(g *game) { must(t, s.Delete(t.Context(), g.key, store.Deletion{})) }
		// Each change returns the game that the backup should have, if any.
		changes := map[string]func(g *game) *game{
			"played and sealed": func(g *game) *game {
				before := *g
				g.play(t, s, 10)
				g.seal(t, s)
				return &before
			},
			"deleted":  func(g *game) *game { remove(g); return nil },
			"replaced": func(g *game) *game { remove(g); return newGame(t, s, g.key.Session, len(g.log)) },
		}
		if at.parker != nil {
			changes["parked"] = func(g *game) *game { g.park(t, at); return g }
			changes["parked and woken"] = func(g *game) *game {
				g.park(t, at)
				_, err := s.Load(t.Context(), g.key)
				must(t, err)
				return g
			}
		}
		for name, change := range changes {
			for after := 1; after <= 3; after++ { // after the receipts, the block, and the first entries
				g := newGame(t, s, "game", 10)
				g.seal(t, s)
				g.play(t, s, 20)
				want, changed := g, false
				file := take(t, &interrupted{Source: s, after: after, meanwhile: func() { want, changed = change(g), true }})
				restored, summary := newFile(t).restored(file)
				count, err := restored.CountSessions(t.Context(), "club")
				if must(t, err); !changed || summary.Damage != nil || (count == 0) != (want == nil) {
					t.Fatalf("%s after chunk %d: restored %d sessions, %+v", name, after, count, summary)
				}
				if want != nil {
					want.wantIn(t, restored)
					remove(g)
				}
				if status, _ := restored.Check(t.Context(), g.key, g.log[len(g.log)-1].RequestID); want != g && status.Receipt != 0 {
					t.Fatalf("%s after chunk %d: the backup has a receipt from another instant", name, after)
				}
			}
		}
	})
}

func TestADeletionDuringTheBackupIsOwedOnlyIfTheGameWasNotCopied(t *testing.T) {
	eachStore(t, func(t *testing.T, to *location) {
		s := newFile(t).open()
		copied, partly, missed := newGame(t, s, "a", 1), newGame(t, s, "b", 1), newGame(t, s, "c", 1)
		// Each game has two chunks, so this happens between the receipts and the log of the second.
		restored, _ := to.restored(take(t, &interrupted{Source: s, after: 3, meanwhile: func() {
			for _, g := range []*game{copied, partly, missed} {
				must(t, s.Delete(t.Context(), g.key, store.Deletion{Webhooks: []string{"hook"}}))
			}
		}}))
		deliveries, err := restored.KeysWithTombstones(t.Context(), store.DeliveryKey{}, 10)
		must(t, err)
		if want := []store.DeliveryKey{{Key: partly.key, Webhook: "hook"}, {Key: missed.key, Webhook: "hook"}}; !slices.Equal(deliveries, want) {
			t.Errorf("deletions are owed for %v, want %v", deliveries, want)
		}
		copied.wantIn(t, restored)
		if _, err := restored.Load(t.Context(), partly.key); !errors.Is(err, store.ErrNotFound) {
			t.Errorf("the game that was partly read gave %v", err)
		}
	})
}

func coldFiles(t *testing.T, dir string) (names []string) {
	must(t, filepath.WalkDir(dir, func(path string, entry os.DirEntry, err error) error {
		if err == nil && !entry.IsDir() {
			names = append(names, path)
		}
		return err
	}))
	return names
}

func TestParkedGames(t *testing.T) {
	from := newRedis(t)
	s := from.open()
	parked, live := newGame(t, s, "parked", 140), newGame(t, s, "live", 2) // 140 entries take two parcels.
	parked.seal(t, s)
	parked.play(t, s, 3)
	parked.park(t, from)
	file, originals := take(t, s), coldFiles(t, from.coldDir)
	if !parked.isParked(t, s) {
		t.Fatal("the backup woke the game")
	}

	t.Run("are restored awake with no cold store", func(t *testing.T) {
		to := newRedis(t)
		to.coldDir = ""
		restored, _ := to.restored(file)
		parked.wantIn(t, restored)
	})
	t.Run("are parked again, apart from the original's objects", func(t *testing.T) {
		to := newRedis(t)
		to.coldDir = from.coldDir
		if _, err := to.restore(file[:len(file)-1]); err == nil || !slices.Equal(coldFiles(t, from.coldDir), originals) {
			t.Fatalf("a failed restore (%v) left %q in the cold store", err, coldFiles(t, from.coldDir))
		}
		restored, _ := to.restored(file)
		if !parked.isParked(t, restored) || live.isParked(t, restored) {
			t.Fatal("other games are parked than in the original")
		}
		parked.wantIn(t, restored)
		must(t, errors.Join(restored.Delete(t.Context(), parked.key, store.Deletion{}), to.parker.Erase(t.Context())))
		for _, name := range originals {
			_, err := os.Stat(name)
			must(t, err)
		}
	})
	t.Run("fail the backup if there is no cold store to read", func(t *testing.T) {
		for _, dir := range []string{"", t.TempDir()} {
			var partial bytes.Buffer
			err := backup.Write(t.Context(), (&location{t: t, redisURL: from.redisURL, coldDir: dir}).open(), &partial)
			if _, refusal := newFile(t).restore(partial.Bytes()); !errors.Is(err, store.ErrParked) || !strings.Contains(fmt.Sprint(refusal), `"parked"`) {
				t.Errorf("the backup gave %v, and restoring it %v", err, refusal)
			}
		}
	})
	t.Run("are copied whole if they wake meanwhile", func(t *testing.T) {
		before := *parked
		restored, _ := newFile(t).restored(take(t, &interrupted{Source: s, after: 3, meanwhile: func() { parked.play(t, s, 1) }}))
		before.wantIn(t, restored)
	})
	t.Run("are left out if they are deleted meanwhile", func(t *testing.T) {
		parked.park(t, from)
		_, summary := newFile(t).restored(take(t, &interrupted{Source: s, after: 3, meanwhile: func() {
			must(t, errors.Join(s.Delete(t.Context(), parked.key, store.Deletion{}), from.parker.Erase(t.Context())))
		}}))
		if summary.Sessions != 1 || summary.Damage != nil {
			t.Errorf("restored %+v, want the live game alone", summary)
		}
	})
}

func TestDamageInTheSourceIsReportedAndTheRestIsCopied(t *testing.T) {
	from := newRedis(t)
	s := from.open()
	whole := newGame(t, s, "whole", 3)
	damage := func(id, part, command string, args ...any) {
		newGame(t, s, id, 3).seal(t, s)
		from.redis.Do(append([]any{command, "boonbane:{club:" + id + "}:" + part}, args...)...)
	}
	damage("bad-field", "state", "HSET", "f:scene", "scribble")
	damage("lost-field", "state", "HDEL", "f:scene")
	damage("no-blocks", "blocks", "DEL")
	damage("no-head", "state", "HDEL", "head:v1")
	damage("no-log", "log", "DEL")
	damage("stray-receipt", "receipts", "HSET", "stray", 99)
	newGame(t, s, "lost-object", 1).park(t, from)
	objects, _ := filepath.Glob(from.coldDir + "/*/club.lost-object.*/*")
	must(t, errors.Join(os.Remove(objects[0]), s.SwapTenant(t.Context(), "club", nil, []byte("scribble"))))

	restored, summary := newFile(t).restored(take(t, s))
	whole.wantIn(t, restored)
	var got []string
	for _, line := range summary.Damage {
		outcome, _, _ := strings.Cut(line, ":")
		got = append(got, strings.Replace(outcome, ` of tenant "club"`, "", 1))
	}
	if diff := cmp.Diff([]string{
		`tenant "club" was copied with its damage`,
		`session "bad-field" was copied with its damage`,
		`session "lost-field" was copied with its damage`,
		`session "lost-object" was left out`,
		`session "no-blocks" was left out`,
		`session "no-head" was left out`,
		`session "no-log" was left out`,
		`session "stray-receipt" was left out`,
	}, got); diff != "" {
		t.Errorf("the report differs:\n%s\n%s", diff, strings.Join(summary.Damage, "\n"))
	}
}

// blockedWriter blocks in its first large Write until release is closed.
type blockedWriter struct{ blocked, release chan struct{} }

func (w blockedWriter) Write(p []byte) (int, error) {
	if len(p) > 1000 {
		close(w.blocked)
		<-w.release
		return 0, io.ErrClosedPipe
	}
	return len(p), nil
}

func TestAStalledBackupBlocksNoWrite(t *testing.T) {
	s := newFile(t).open()
	g := newGame(t, s, "game", 100)
	out, done := blockedWriter{make(chan struct{}), make(chan struct{})}, make(chan error)
	go func() { done <- backup.Write(t.Context(), s, out) }()
	<-out.blocked
	g.play(t, s, 300) // The file grows, which needs every read transaction to end.
	close(out.release)
	if err := <-done; !errors.Is(err, io.ErrClosedPipe) {
		t.Errorf("the backup gave %v", err)
	}
}
