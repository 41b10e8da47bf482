package main

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"syscall"
	"time"

	"github.com/redis/go-redis/v9"

	"github.com/boonbane/boonbane/internal/testkit/servertest"
)

const (
	backupAdminKey = "the-benchmark-has-an-admin-key"
	// movesPerBackedUpGame is enough for each game to have a sealed block.
	movesPerBackedUpGame = 80
)

// backups measures backing up and restoring b.games games, and a tenth as many, on both stores.
// The games are played once on Redis, and reach the file by a restore.
func (b *bench) backups(ctx context.Context, h *harness) error {
	source := h.startService(h.startRedis(), "--admin-key", backupAdminKey)
	seconds := map[string][]float64{}
	played := 0
	for _, games := range []int{b.games / 10, b.games} {
		tables, err := newTables(ctx, source, fmt.Sprint("backup-", games), games-played, partySize)
		if err != nil {
			return err
		}
		if err := tables.playEach(ctx, source.overGRPC, movesPerBackedUpGame); err != nil {
			return err
		}
		played = games
		file := filepath.Join(h.dir, "games.backup")
		h.runTool("backup", file, "--server", source.url, "--token", backupAdminKey)
		info, err := os.Stat(file)
		if err != nil {
			return err
		}
		b.figures.add(fmt.Sprint("backupOf", games, "MiB"), "MiB", float64(info.Size())/(1<<20))

		for _, kind := range []string{"Redis", "File"} {
			restore, backup, err := b.restoreAndBackUp(kind, games, file)
			if err != nil {
				return err
			}
			seconds["restore"+kind], seconds["backup"+kind] = append(seconds["restore"+kind], restore), append(seconds["backup"+kind], backup)
		}
	}
	for _, name := range []string{"backupRedis", "backupFile", "restoreRedis", "restoreFile"} {
		b.figures.add(name+"TenfoldTime", "times that of a tenth as many games", seconds[name][1]/seconds[name][0])
	}
	return nil
}

// restoreAndBackUp restores file into a new store of a kind, and backs that up through a new
// server, whose peak memory is therefore the backup's. It returns the seconds that each took.
func (b *bench) restoreAndBackUp(kind string, games int, file string) (restore, backup float64, err error) {
	h, err := newHarness()
	if err != nil {
		return 0, 0, err
	}
	defer h.close()
	var store *redis.Client
	args := []string{"restore", file, "--data", filepath.Join(h.dir, "games.db")}
	if kind == "Redis" {
		store = h.startRedis()
		args = []string{"restore", file, "--redis", "redis://" + store.Options().Addr, "--redis-may-lose-data"}
	}
	restore, restoreMiB := h.runTool(args...)

	service := h.startService(store, "--admin-key", backupAdminKey)
	idleMiB, err := service.resetPeak()
	if err != nil {
		return 0, 0, err
	}
	backup, commandMiB := h.runTool("backup", filepath.Join(h.dir, "again.backup"), "--server", service.url, "--token", backupAdminKey)
	peakMiB, err := service.peakMiB()

	suffix := fmt.Sprint(kind, games)
	b.figures.add("backup"+suffix+"Seconds", "s", backup)
	b.figures.add("backup"+suffix+"ServerMiB", "MiB over idle", peakMiB-idleMiB)
	b.figures.add("backup"+suffix+"CommandMiB", "MiB in all", commandMiB)
	b.figures.add("restore"+suffix+"Seconds", "s", restore)
	b.figures.add("restore"+suffix+"MiB", "MiB in all", restoreMiB)
	return restore, backup, err
}

// resetPeak returns a new server's idle memory, and measures its peak from there. It first waits
// for the first sweep, which reads every session.
func (s *server) resetPeak() (idleMiB float64, err error) {
	if err := s.awaitIdle(); err != nil {
		return 0, err
	}
	if err := os.WriteFile(fmt.Sprintf("/proc/%d/clear_refs", s.pid), []byte("5"), 0); err != nil {
		return 0, err
	}
	return s.peakMiB()
}

// awaitIdle waits until the server uses no measurable processor time for a fifth of a second.
func (s *server) awaitIdle() error {
	for before := time.Duration(-1); ; time.Sleep(200 * time.Millisecond) {
		now, err := cpuTime(s.pid)
		if err != nil || now == before {
			return err
		}
		before = now
	}
}

// runTool runs a boonbane command to its end, and returns its time and its peak resident memory.
func (h *harness) runTool(args ...string) (seconds, peakMiB float64) {
	cmd, start := servertest.Command(h, args...), time.Now()
	if out, err := cmd.CombinedOutput(); err != nil {
		h.Fatalf("boonbane %s: %v: %s", args[0], err, out)
	}
	return time.Since(start).Seconds(), float64(cmd.ProcessState.SysUsage().(*syscall.Rusage).Maxrss) / 1024
}
