package main_test

import (
	"path/filepath"
	"strings"
	"testing"
)

func TestStorySavesMarkdownAndKeepsTheFileOnFailure(t *testing.T) {
	server := startWeir(t)
	server.play("narrate", `{"characterId": "wren", "text": "Mind the eels"}`)
	const speech = "> **Wren Ottery:** Mind the eels\n"

	file := filepath.Join(t.TempDir(), "weir.md")
	server.tool("story", weir, file, "--since", "2020-01-01T20:00:00+01:00").succeeds(t, "Saved the story")
	server.tool("story", "absent", file).fails(t, "session")
	server.tool("story", weir, file, "--until", "2020-01-01").fails(t, "no time zone")
	saved := readText(t, file)
	if !strings.HasPrefix(saved, "# ") || !strings.HasSuffix(saved, speech) {
		t.Errorf("the file has %q", saved)
	}
	if printed := server.tool("story", weir).succeeds(t); printed != saved {
		t.Errorf("printed %q, and saved %q", printed, saved)
	}
	if early := server.tool("story", weir, "--until", "2020-01-01T20:00:00Z").succeeds(t); strings.Contains(early, speech) {
		t.Errorf("before the game began, the story is %q", early)
	}
}
