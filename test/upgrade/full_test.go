package upgrade_test

import (
	"crypto/rand"
	"crypto/sha256"
	"flag"
	"fmt"
	"os"
	"strings"
	"testing"
	"time"

	"github.com/boonbane/boonbane/internal/testkit/process"
	"github.com/boonbane/boonbane/internal/testkit/redistest"
	"github.com/boonbane/boonbane/internal/testkit/servertest"
)

var logMiB = flag.Int("log-mib", 24, "the size of the log that is sealed, parked and woken")

// residentMiB returns one of a process's figures, such as VmHWM, or 0 except on Linux.
func residentMiB(p *process.Process, figure string) (kib int) {
	status, _ := os.ReadFile(fmt.Sprintf("/proc/%d/status", p.PID()))
	_, rest, _ := strings.Cut(string(status), figure+":")
	_, _ = fmt.Sscan(rest, &kib)
	return kib >> 10
}

func TestALargeLogSealsParksAndWakesInBoundedMemory(t *testing.T) {
	t.Parallel()
	redis := redistest.Start(t)
	writer := client{t: t, server: servertest.Start(t, "--redis", redis.URL)}
	writer.ok("POST", "/v1/sessions", adventure(t))
	// The writer may not read the log, so it leaves all of it unsealed, as format 1 did.
	redis.Do("ACL", "SETUSER", "default", "-xrange")
	// Random text compresses as badly as anything that a session can hold.
	const keys, words, wordSize = 20, 38, 26
	const entrySize = 3 * keys * words * wordSize // the command, and the settings before and after
	revisions := *logMiB << 20 / (entrySize + entrySize/30)
	for range revisions {
		metadata := object{}
		for key := range keys {
			var text strings.Builder
			for range words {
				text.WriteString(rand.Text())
			}
			metadata[fmt.Sprint(key)] = text.String()
		}
		writer.text("PATCH", sessionPath, encode(object{"metadata": metadata}))
	}
	if redis.Do("HEXISTS", stateKey, "sealed") == int64(1) {
		t.Fatal("the writer has sealed the log")
	}
	redis.Do("ACL", "SETUSER", "default", "+xrange")
	digest := func(c client) [sha256.Size]byte { return sha256.Sum256(c.text("GET", sessionPath+":export", nil)) }
	want := digest(writer)
	writer.server.Kill()

	idle := client{t: t, server: servertest.Start(t, "--redis", redistest.Start(t).URL)}
	idle.ok("POST", "/v1/sessions", adventure(t))
	redis.Do("CONFIG", "SET", "slowlog-log-slower-than", 1000, "slowlog-max-len", 10_000)
	redis.Do("SLOWLOG", "RESET")
	cold := "--cold-store=file://" + t.TempDir()
	current := client{t: t, server: servertest.Start(t, "--redis", redis.URL, cold, "--park-after", "1s")}
	// The wait grows with the log.
	await := func(field string) {
		for deadline := time.Now().Add(time.Duration(*logMiB) * time.Second); time.Now().Before(deadline); time.Sleep(10 * time.Millisecond) {
			if redis.Do("HEXISTS", stateKey, field) == int64(1) {
				return
			}
		}
		awaitField(t, redis, field)
	}
	await("parked")
	current.send("GET", sessionPath+"/changes?pageSize=1", nil) // The request may time out before the wake finishes.
	await("woken")

	var longest time.Duration
	for _, slow := range redis.Client.SlowLogGet(t.Context(), -1).Val() {
		longest = max(longest, slow.Duration)
	}
	extra := residentMiB(current.server.Process(), "VmHWM") - residentMiB(idle.server.Process(), "VmRSS")
	t.Logf("%d entries took %d MiB more than an idle server has, and Redis's longest call %v", revisions, extra, longest)
	if extra >= 100 && !servertest.RaceDetectorIsOn() {
		t.Error("that is too much memory")
	}
	current.server.Kill()
	if digest(client{t: t, server: servertest.Start(t, "--redis", redis.URL, cold)}) != want {
		t.Error("the export has changed")
	}
}
