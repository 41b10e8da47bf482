package upgrade_test

import (
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/boonbane/boonbane/internal/testkit/hooktest"
	"github.com/boonbane/boonbane/internal/testkit/process"
	"github.com/boonbane/boonbane/internal/testkit/redistest"
	"github.com/boonbane/boonbane/internal/testkit/servertest"
)

// The backup fixtures are `boonbane backup` of servers on parkedFile and on platformData.
const (
	gamesBackup    = "parked.backup"
	platformBackup = "platform.backup"
)

func run(t *testing.T, args ...string) {
	t.Helper()
	if out, err := servertest.Command(t, args...).CombinedOutput(); err != nil {
		t.Fatalf("boonbane %s: %v: %s", args[0], err, out)
	}
}

// recordBackups backs up servers on copies of the fixtures, which must not change.
func recordBackups(t *testing.T, dir string) {
	copied := t.TempDir()
	must(t, os.CopyFS(copied, os.DirFS(dir)))
	redis := redistest.Start(t, "--dir", copied, "--dbfilename", parkedFile)
	parked := servertest.Start(t, "--redis", redis.URL, "--cold-store", "file://"+filepath.Join(copied, coldFolder))
	run(t, "backup", filepath.Join(dir, gamesBackup), "--server", parked.URL)
	platform := startPlatform(t, "--data", filepath.Join(copied, platformData))
	run(t, "backup", filepath.Join(dir, platformBackup), "--server", platform.URL, "--token", adminKey)
}

// intoEachStore restores a backup into a data file and into a Redis, and passes each one's flag to check.
func intoEachStore(t *testing.T, backup string, check func(t *testing.T, store string)) {
	for name, newStore := range map[string]func(t *testing.T) string{
		"embedded file": func(t *testing.T) string { return "--data=" + filepath.Join(t.TempDir(), dataFile) },
		"redis":         func(t *testing.T) string { return "--redis=" + redistest.Start(t).URL },
	} {
		t.Run(strings.TrimPrefix(backup, "testdata/")+"/"+name, func(t *testing.T) {
			store := newStore(t)
			run(t, "restore", backup, store)
			check(t, store)
		})
	}
}

func TestStoredBackupsAreRestored(t *testing.T) {
	files, _ := filepath.Glob("testdata/*/" + gamesBackup)
	if len(files) == 0 {
		t.Fatal("there are no fixtures")
	}
	for _, file := range files {
		dir := filepath.Dir(file)
		intoEachStore(t, file, func(t *testing.T, store string) {
			var game recordedGame
			readJSON(t, filepath.Join(dir, redisFile+".json"), &game)
			server := servertest.Start(t, store)
			checkWhole(t, server, game)
			playOn(t, server, game)
		})
		intoEachStore(t, filepath.Join(dir, platformBackup), func(t *testing.T, store string) {
			checkTenant(t, startPlatform(t, store), filepath.Join(dir, platformData+".json"))
		})
	}
}

func TestAGameInTheOldestFormatIsBackedUp(t *testing.T) {
	dir := t.TempDir()
	must(t, os.CopyFS(dir, os.DirFS("testdata/format-1")))
	var game recordedGame
	readJSON(t, filepath.Join(dir, dataFile+".json"), &game)
	backup, restored := filepath.Join(dir, "old.backup"), filepath.Join(dir, "restored.db")
	run(t, "backup", backup, "--server", servertest.Start(t, "--data", filepath.Join(dir, dataFile)).URL)
	run(t, "restore", backup, "--data", restored)
	server := servertest.Start(t, "--data", restored)
	checkWhole(t, server, game)
	playOn(t, server, game)
}

// movingSteps returns the manual's two blocks of commands: to Redis, and to a file.
func movingSteps(t *testing.T) (toRedis, toFile string) {
	page, err := os.ReadFile("../../docs/backup.md")
	must(t, err)
	_, section, _ := strings.Cut(string(page), "## Moving")
	section, _, _ = strings.Cut(section, "\n## ")
	blocks := regexp.MustCompile("(?s)```sh\n(.*?)```").FindAllStringSubmatch(section, -1)
	if len(blocks) != 2 {
		t.Fatalf("the manual has %d blocks of commands for moving, want 2", len(blocks))
	}
	return blocks[0][1], blocks[1][1]
}

func TestAPlayedInstallationMovesToRedisAndBackAsTheManualSays(t *testing.T) {
	if _, err := exec.LookPath("sh"); err != nil {
		t.Skip("this test needs sh")
	}
	dir, redis, receiver := t.TempDir(), redistest.Start(t), hooktest.Start(t)
	server := startPlatform(t, "--data", filepath.Join(dir, "first.db"))
	as := func(token any) client { return client{t: t, server: server, token: token.(string)} }

	tenant := openPlatform(t, server)
	hook := as(tenant.Key).ok("POST", "/v1/webhooks", object{"url": receiver.URL})
	spectator := as(tenant.Key).ok("POST", tenant.Session+"/seats", object{"role": "spectator"})["token"]
	revoked := as(adminKey).ok("POST", "/v1/tenants/club/keys", object{"name": "revoked"})
	as(adminKey).ok("DELETE", "/v1/tenants/club/keys/"+at(revoked, "key", "id").(string), nil)
	as(adminKey).ok("PATCH", "/v1/tenants/club", object{"quotas": object{"maxSessionsPerUser": 1}})
	as(tenant.Player).ok("POST", "/v1/sessions", object{"name": "The guest's one game"})

	move := func(commands string, store ...string) {
		// The receiver is down, so the webhook is owed a change and a deletion.
		receiver.AnswerWith(hooktest.Status(http.StatusServiceUnavailable))
		deleted := at(as(tenant.Key).ok("POST", "/v1/sessions", object{"name": "Short-lived"}), "session", "id").(string)
		as(tenant.Key).ok("DELETE", "/v1/sessions/"+deleted, nil)
		narrate := tenant.Session + ":narrate?requestId=" + deleted
		narrated := as(tenant.Key).ok("POST", narrate, object{"text": "The river rises."})
		reads := append(slices.Clone(tenant.Readings), recordedRead{Token: spectator.(string), Path: tenant.Session})
		for i, read := range reads {
			reads[i].Answer = as(read.Token).ok("GET", read.Path, nil)
		}

		binary := servertest.Command(t)
		shell := exec.Command("sh", "-ec", `boonbane() { "$0" "$@"; }; `+strings.ReplaceAll(commands, "redis://127.0.0.1:6379", "'"+redis.URL+"'"), binary.Path)
		shell.Dir, shell.Env = dir, slices.Concat(binary.Env, []string{"BOONBANE_SERVER=" + server.URL, "BOONBANE_TOKEN=" + adminKey})
		if out, err := shell.CombinedOutput(); err != nil {
			t.Fatalf("%s: %v: %s", commands, err, out)
		}
		server.Terminate()
		receiver.AnswerWith(hooktest.Status(http.StatusNoContent))
		server = startPlatform(t, store...)

		for _, read := range reads {
			checkKept(t, read.Answer, as(read.Token).ok("GET", read.Path, nil))
		}
		checkKept(t, narrated, as(tenant.Key).ok("POST", narrate, object{"text": "The river rises."}))
		as(revoked["secret"]).refused("UNAUTHENTICATED", "GET", "/v1/sessions", nil)
		as(tenant.Player).refused("QUOTA_EXCEEDED", "POST", "/v1/sessions", object{"name": "One too many"})
		awaitEvent(t, receiver, deleted, "session.deleted", 0)
		awaitEvent(t, receiver, filepath.Base(tenant.Session), "session.changed", int32(at(narrated, "change", "revision").(float64)))
	}
	toRedis, toFile := movingSteps(t)
	move(toRedis, "--redis", redis.URL)
	as(tenant.Player).ok("POST", tenant.Session+":defend", object{"characterId": "wren", "ability": "Boathook"})
	move(toFile, "--data", filepath.Join(dir, "games.db"))

	// The webhook kept its secret, and did not start the log again after the second move.
	var revisions []int32
	for _, delivery := range receiver.Accepted(filepath.Base(tenant.Session)) {
		if !delivery.IsSignedWith(hook["secret"].(string)) {
			t.Errorf("%s is not signed with the webhook's secret", delivery)
		}
		revisions = append(revisions, delivery.Revision())
	}
	if !slices.IsSorted(revisions) {
		t.Errorf("the webhook was sent the revisions %v", revisions)
	}
}

// awaitEvent waits until the receiver has accepted an event of a type, at a revision or later.
func awaitEvent(t *testing.T, receiver *hooktest.Receiver, session, eventType string, revision int32) {
	t.Helper()
	process.Await(t, eventType+" of "+session, func() bool {
		return slices.ContainsFunc(receiver.Accepted(session), func(d hooktest.Delivery) bool {
			return d.GetType() == eventType && d.Revision() >= revision
		})
	})
}
