package upgrade_test

import (
	"encoding/json"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/boonbane/boonbane/internal/testkit/process"
	"github.com/boonbane/boonbane/internal/testkit/redistest"
	"github.com/boonbane/boonbane/internal/testkit/servertest"
)

// From format 2 on, the fixtures also have a store of each kind with a tenant in it.
const (
	platformData  = "platform.db"
	platformRedis = "platform.rdb"
	adminKey      = "the-admin-of-the-fixtures"
)

// A recordedTenant has a fixture's tokens and paths, and the responses of the release that stored
// it.
type recordedTenant struct {
	Key, Player, Session, Webhook string
	Readings                      []recordedRead
}

type recordedRead struct {
	Token, Path string
	Answer      object
}

func startPlatform(t *testing.T, store ...string) *servertest.Server {
	return servertest.Start(t, append(store, "--admin-key", adminKey, "--allow-outbound", "127.0.0.1")...)
}

func recordPlatforms(t *testing.T, dir string) {
	onFile := startPlatform(t, "--data", filepath.Join(dir, platformData))
	writeJSON(t, filepath.Join(dir, platformData+".json"), openPlatform(t, onFile))
	onFile.Terminate()

	redis := redistest.Start(t, "--dir", dir, "--dbfilename", platformRedis)
	writeJSON(t, filepath.Join(dir, platformRedis+".json"), openPlatform(t, startPlatform(t, "--redis", redis.URL)))
	redis.Do("SAVE")
}

// openPlatform sets up a tenant and plays until a guest has a defence to make. Its webhook is
// disabled, so all of the game's events are still undelivered.
func openPlatform(t *testing.T, server *servertest.Server) (p recordedTenant) {
	as := func(token any) client { return client{t: t, server: server, token: token.(string)} }
	as(adminKey).ok("POST", "/v1/tenants", object{"id": "club", "guests": true, "usersCreateSessions": true, "quotas": object{"maxSessions": 5}})
	key := as(as(adminKey).ok("POST", "/v1/tenants/club/keys", object{"name": "backend"})["secret"])
	hook := key.ok("POST", "/v1/webhooks", object{"url": listen(t, nil), "disabled": true})
	guest := func() client { return as(as("").ok("POST", "/v1/guests", object{"tenant": "club"})["token"]) }
	director, player := guest(), guest()

	game := adventure(t)
	delete(game, "id")
	p = recordedTenant{
		Key: key.token, Player: player.token, Webhook: "/v1/webhooks/" + at(hook, "webhook", "id").(string),
		Session: "/v1/sessions/" + at(director.ok("POST", "/v1/sessions", game), "session", "id").(string),
	}
	invitation := director.ok("POST", p.Session+"/seats", object{"role": "player", "characterIds": []string{"wren"}, "claimable": true})
	player.ok("POST", "/v1/seats:claim", object{"token": invitation["token"]})
	director.ok("POST", p.Session+":batch", object{"commands": []object{
		{"narrate": object{"text": "The lanterns go out."}},
		{"awardMilestone": object{"kind": "minor", "characterIds": []string{"wren"}}},
		{"attack": object{"targetIds": []string{"wren"}, "difficulty": "d6", "condition": "Soaked"}},
	}})

	for _, r := range []recordedRead{
		{Token: adminKey, Path: "/v1/tenants/club"},
		{Token: adminKey, Path: "/v1/tenants/club/keys"},
		{Token: key.token, Path: p.Webhook},
		{Token: key.token, Path: p.Session + "/seats"},
		{Token: director.token, Path: p.Session},
		{Token: director.token, Path: p.Session + "/changes"},
		{Token: player.token, Path: p.Session + "/changes"},
		{Token: player.token, Path: "/v1/sessions"},
	} {
		r.Answer = as(r.Token).ok("GET", r.Path, nil)
		p.Readings = append(p.Readings, r)
	}
	return p
}

// listen returns the URL of a webhook receiver that sends each event's type on types.
func listen(t *testing.T, types chan<- any) string {
	receiver := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) {
		var event object
		_ = json.NewDecoder(r.Body).Decode(&event) // A bad one has no type.
		select {
		case types <- event["type"]:
		case <-t.Context().Done():
		}
	}))
	t.Cleanup(receiver.Close)
	return receiver.URL
}

func TestStoredTenantsCarryOn(t *testing.T) {
	files, _ := filepath.Glob("testdata/*/" + platformData)
	if len(files) == 0 {
		t.Fatal("there are no fixtures")
	}
	for _, file := range files {
		format, dir := filepath.Dir(file), t.TempDir()
		must(t, os.CopyFS(dir, os.DirFS(format)))
		t.Run(filepath.Base(format)+"/embedded file", func(t *testing.T) {
			checkTenant(t, startPlatform(t, "--data", filepath.Join(dir, platformData)), filepath.Join(dir, platformData+".json"))
		})
		t.Run(filepath.Base(format)+"/redis", func(t *testing.T) {
			redis := redistest.Start(t, "--dir", dir, "--dbfilename", platformRedis)
			checkTenant(t, startPlatform(t, "--redis", redis.URL), filepath.Join(dir, platformRedis+".json"))
		})
	}
}

func checkTenant(t *testing.T, server *servertest.Server, recordFile string) {
	var p recordedTenant
	readJSON(t, recordFile, &p)
	for _, r := range p.Readings {
		checkKept(t, r.Answer, client{t: t, server: server, token: r.Token}.ok("GET", r.Path, nil))
	}

	heard := make(chan any)
	client{t: t, server: server, token: p.Key}.ok("PATCH", p.Webhook, object{"url": listen(t, heard), "disabled": false})
	for _, want := range []string{"session.created", "session.changed", "seat.waiting"} {
		select {
		case got := <-heard:
			checkKept(t, want, got)
		case <-time.After(process.Patience):
			t.Fatalf("the webhook was not sent its %s", want)
		}
	}

	player := client{t: t, server: server, token: p.Player}
	player.ok("POST", p.Session+":defend?seenRevision=2", object{"characterId": "wren", "ability": "Boathook"})
	checkKept(t, []any{}, at(player.ok("GET", "/v1/sessions", nil), "sessions", 0, "waiting"))
}
