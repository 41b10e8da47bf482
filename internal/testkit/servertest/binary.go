package servertest

import (
	"crypto/sha256"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"runtime/debug"
	"slices"
	"strings"
	"sync"

	"github.com/boonbane/boonbane/internal/testkit/process"
)

// Command returns a command that runs the boonbane binary, which is built once
// for each test process. It does not inherit the user's own settings.
func Command(t process.T, args ...string) *exec.Cmd {
	t.Helper()
	path, err := binary()
	if err != nil {
		t.Fatalf("%v", err)
	}
	cmd := exec.Command(path, args...)
	cmd.Env = slices.DeleteFunc(os.Environ(), func(setting string) bool {
		return strings.HasPrefix(setting, "BOONBANE_") || strings.HasPrefix(setting, "OTEL_")
	})
	cmd.Env = append(cmd.Env, "GORACE=atexit_sleep_ms=0")
	return cmd
}

var binary = sync.OnceValues(func() (string, error) {
	root, err := moduleRoot()
	if err != nil {
		return "", err
	}
	if err := visitSources(root); err != nil {
		return "", err
	}

	// There is no hook to delete the binary at exit, so every test process replaces the same file.
	race := fmt.Sprint("-race=", RaceDetectorIsOn())
	name := sha256.Sum256(fmt.Append(nil, root, race, os.Getuid()))
	path := filepath.Join(os.TempDir(), fmt.Sprintf("boonbane-test-%x", name[:8]))
	fresh := fmt.Sprint(path, ".", os.Getpid())
	build := exec.Command("go", "build", race, "-buildvcs=false", "-ldflags=-w", "-o", fresh, "./cmd/boonbane")
	build.Dir = root
	if output, err := build.CombinedOutput(); err != nil {
		return "", fmt.Errorf("build boonbane: %w\n%s", err, output)
	}
	return path, os.Rename(fresh, path)
})

func moduleRoot() (string, error) {
	listed, err := exec.Command("go", "list", "-m", "-f", "{{.Dir}}").Output()
	if err != nil {
		return "", fmt.Errorf("find the module: %w", err)
	}
	return strings.TrimSpace(string(listed)), nil
}

// visitSources opens the module's folders. go test tracks the files that a test opens, so this
// invalidates its cached result when the binary's source changes.
func visitSources(root string) error {
	return filepath.WalkDir(root, func(path string, entry fs.DirEntry, err error) error {
		if err == nil && entry.IsDir() && path != root && (entry.Name()[0] == '.' || entry.Name() == "node_modules") {
			return fs.SkipDir
		}
		return err
	})
}

// RaceDetectorIsOn reports whether the binary has the race detector, which multiplies its memory.
func RaceDetectorIsOn() bool {
	info, ok := debug.ReadBuildInfo()
	return ok && slices.Contains(info.Settings, debug.BuildSetting{Key: "-race", Value: "true"})
}
