// Package manual_test checks the README and the manual against the product.
package manual_test

import (
	"encoding/json"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	apiv1 "github.com/boonbane/boonbane/gen/boonbane/api/v1"
	"github.com/boonbane/boonbane/internal/testkit/servertest"
)

const root = "../.."

func read(t *testing.T, path string) string {
	t.Helper()
	text, err := os.ReadFile(filepath.Join(root, path))
	if err != nil {
		t.Fatal(err)
	}
	return string(text)
}

var example = regexp.MustCompile("(?s)```sh\n(curl .*?)```.*?```json\n(.*?)```")

// Each block of curl commands is run as printed, and the JSON block that follows
// must be part of its last answer.
func TestExamplesGiveTheAnswersShown(t *testing.T) {
	for _, program := range []string{"sh", "curl"} {
		if _, err := exec.LookPath(program); err != nil && os.Getenv("CI") != "true" {
			t.Skipf("this test needs %s", program)
		}
	}
	for _, page := range []string{"README.md", "docs/api.md"} {
		t.Run(page, func(t *testing.T) {
			server, text := servertest.Start(t), read(t, page)
			examples := example.FindAllStringSubmatch(text, -1)
			if want := strings.Count(text, "```sh\n"); want == 0 || len(examples) != want {
				t.Fatalf("%d of %d blocks of commands have an answer", len(examples), want)
			}
			for _, block := range examples {
				shell := exec.Command("sh", "-e", "-c", strings.ReplaceAll(block[1], "127.0.0.1:8080", server.HTTPAddr))
				shell.Dir = t.TempDir() // The examples must not need the checkout.
				out, err := shell.Output()
				if err != nil {
					t.Fatalf("%s: %v", block[1], err)
				}
				if !contains(lastValue(t, string(out)), lastValue(t, block[2])) {
					t.Errorf("%s\nis shown to give\n%s\nbut gave\n%s", block[1], block[2], out)
				}
			}
		})
	}
}

func lastValue(t *testing.T, text string) (last any) {
	t.Helper()
	for values := json.NewDecoder(strings.NewReader(text)); values.More(); {
		last = nil
		if err := values.Decode(&last); err != nil {
			t.Fatalf("%v in %s", err, text)
		}
	}
	return last
}

func contains(whole, part any) bool {
	switch part := part.(type) {
	case map[string]any:
		fields, _ := whole.(map[string]any)
		for name, value := range part {
			if !contains(fields[name], value) {
				return false
			}
		}
		return true
	case []any:
		items, _ := whole.([]any)
		return !slices.ContainsFunc(part, func(wanted any) bool {
			return !slices.ContainsFunc(items, func(item any) bool { return contains(item, wanted) })
		})
	default:
		return whole == part
	}
}

func TestAPIPageHasEveryVerbAndReason(t *testing.T) {
	page := read(t, "docs/api.md")
	for _, method := range apiv1.RulesService_ServiceDesc.Methods {
		name := strings.TrimPrefix(method.MethodName, "List")
		if verb := strings.ToLower(name[:1]) + name[1:]; !strings.Contains(page, verb+"`") {
			t.Errorf("the verb %s is missing", verb)
		}
	}
	source := read(t, "engine/refusal.go") + read(t, "service/internal/fault/fault.go")
	reasons := regexp.MustCompile(`Reason = "([A-Z_]+)"`).FindAllStringSubmatch(source, -1)
	if len(reasons) == 0 {
		t.Fatal("found no reasons in the source")
	}
	for _, reason := range reasons {
		if !strings.Contains(page, "`"+reason[1]+"`") {
			t.Errorf("the reason %s is missing", reason[1])
		}
		if apiv1.ErrorReason_value[reason[1]] == 0 {
			t.Errorf("the reason %s is missing from errors.proto", reason[1])
		}
	}
	if listed := len(apiv1.ErrorReason_value) - 1; listed != len(reasons) {
		t.Errorf("errors.proto has %d reasons, and the source %d", listed, len(reasons))
	}
}

func TestLinksLeadToFiles(t *testing.T) {
	link := regexp.MustCompile(`\]\(([^)#:]+)(#[^)]*)?\)`)
	err := fs.WalkDir(os.DirFS(root), ".", func(path string, entry fs.DirEntry, err error) error {
		if err == nil && entry.Name() == "node_modules" {
			return fs.SkipDir
		}
		if filepath.Ext(path) == ".md" {
			for _, match := range link.FindAllStringSubmatch(read(t, path), -1) {
				if _, err := os.Stat(filepath.Join(root, filepath.Dir(path), match[1])); err != nil {
					t.Errorf("%s links to %s, which is not there", path, match[1])
				}
			}
		}
		return err
	})
	if err != nil {
		t.Fatal(err)
	}
}

func TestGoServiceGuide(t *testing.T) {
	const key = "a-key-for-this-test"
	server := servertest.Start(t, "--admin-key", key)
	program := exec.Command("go", "run", "./examples/go-service", server.GRPCAddr)
	program.Dir, program.Env = root, append(os.Environ(), "BOONBANE_TOKEN="+key)
	out, err := program.CombinedOutput()
	const want = `^games: 1\nThe Crossing waits for wren: WAITING_TURN\nrevision 3: Wren rolls Ferry Pilot: .*\nrefused: .*director.*\ngames: 0\n$`
	if err != nil || !regexp.MustCompile(want).Match(out) {
		t.Errorf("the program gave %v and printed:\n%s", err, out)
	}
}
