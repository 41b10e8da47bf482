package main_test

import (
	"strings"
	"testing"

	"github.com/boonbane/boonbane/internal/testkit/servertest"
)

func TestAnOperatorManagesTenantsAndKeys(t *testing.T) {
	const adminKey = "an-admin-key-for-the-tools-tests"
	server := servertest.StartWithEnv(t, []string{"BOONBANE_ADMIN_KEY=" + adminKey})
	runAs := func(token string, args ...string) toolRun {
		return runTool(t, "", []string{"BOONBANE_SERVER=" + server.URL, "BOONBANE_TOKEN=" + token}, args...)
	}
	run := func(args ...string) toolRun { return runAs(adminKey, args...) }

	run("tenant", "create", "guild", "--guests").fails(t, "maxSessions")
	run("tenant", "create", "guild", "--name", "The\tGuild", "--guests", "--max-sessions", "5", "--calls-per-second", "100",
		"--issuer", "https://issuer.example", "--audience", "app").succeeds(t, `"guests": true`, `"maxSessions": 5`, `"audience": "app"`)
	run("tenant", "update", "guild").fails(t, "give a setting")
	run("tenant", "update", "guild", "--max-sessions", "0500", "--max-log-bytes", "256MiB").succeeds(t, `"maxSessions": 500`, `"maxLogBytes": 268435456`)
	run("tenant", "update", "guild", "--no-guests", "--max-sessions", "0").succeeds(t, `"guests": false`, `"maxSessions": 0`, `"callsPerSecond": 100`, `"audience": "app"`)
	if out := run("tenant", "update", "guild", "--issuer=", "--audience=").succeeds(t); strings.Contains(out, "identity") {
		t.Errorf("the issuer is still trusted: %s", out)
	}
	run("tenant", "list").succeeds(t, "ID     SESSIONS  NAME\nguild  0         \"The\\tGuild\"\n")

	secret := strings.TrimSpace(run("key", "create", "guild", "--name", "backend").succeeds(t))
	runAs(secret, "tenant", "get", "guild").succeeds(t, `"id": "guild"`)
	id := strings.Fields(run("key", "list", "guild").succeeds(t, `"backend"`))[4]
	mistaken := run("key", "delete", "guild", secret)
	if mistaken.fails(t, "not its secret"); strings.Contains(mistaken.stderr, secret) {
		t.Errorf("the error repeats the secret: %s", mistaken.stderr)
	}
	run("key", "delete", "guild", id).succeeds(t, "Revoked")
	runAs(secret, "tenant", "get", "guild").fails(t, "BOONBANE_TOKEN")

	run("tenant", "delete", "guild").succeeds(t, "Deleted")
	run("tenant", "create", "guild").fails(t, "never given again")
}

func TestServeRefusesAFaultyAdminKeyOrRange(t *testing.T) {
	data := "--data=" + t.TempDir() + "/boonbane.db"
	serve := func(env []string, args ...string) toolRun {
		return runTool(t, "", env, append([]string{"serve", data, "--http-addr=127.0.0.1:0", "--grpc-addr=127.0.0.1:0"}, args...)...)
	}
	serve([]string{"BOONBANE_ADMIN_KEY="}).fails(t, "admin key 1", "16 characters")
	serve(nil, "--admin-key", tableKey+",short").fails(t, "admin key 2")
	serve(nil, "--admin-key", tableKey, "--api-key", "guild:"+tableKey).fails(t, "same secret")
	serve(nil, "--allow-outbound", "inside.example").fails(t, "--allow-outbound", "10.0.0.0/8")
}
