package main_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	apiv1 "github.com/boonbane/boonbane/gen/boonbane/api/v1"
)

// These are the steps in docs/languages.md.
func TestATranslatorAddsALanguageAndChecksIt(t *testing.T) {
	folder := t.TempDir()
	english := runTool(t, "", nil, "languages", "--print", "en").succeeds(t)
	translate := func(pairs ...string) {
		if err := os.WriteFile(filepath.Join(folder, "it.toml"), []byte(strings.NewReplacer(pairs...).Replace(english)), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	translate("{{.who}} concedes", "Si arrende")
	runTool(t, "", nil, "languages", "--translations", folder).fails(t, "it.toml", "event.conceded", "{{.who}}")
	runTool(t, "", nil, "serve", "--translations", folder, "--data", filepath.Join(folder, "games.db"), "--http-addr", "127.0.0.1:0", "--grpc-addr", "127.0.0.1:0").
		fails(t, "it.toml", "event.conceded")

	translate(`"English"`, `"Italiano"`, "An untitled game", "Senza titolo", "Something happens", "")
	listed := runTool(t, "", nil, "languages", "--translations", folder).succeeds(t)
	if !strings.Contains(listed, "it (Italiano) has") || strings.Count(listed, "lacks") != 1 || !strings.Contains(listed, "lacks event.unknown") {
		t.Errorf("it lists %q", listed)
	}

	server := startGameServer(t, "--translations", folder)
	server.post("/v1/sessions", `{"id": "game"}`, &apiv1.CreateSessionResponse{})
	if story := server.tool("story", "game", "--language", "it").succeeds(t); !strings.HasPrefix(story, "# Senza titolo\n") {
		t.Errorf("the story is %q", story)
	}
}
