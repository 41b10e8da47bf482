package fairdice_test

import (
	"encoding/json"
	"fmt"
	"os"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"google.golang.org/protobuf/encoding/protojson"

	gamev1 "github.com/boonbane/boonbane/gen/boonbane/game/v1"
	"github.com/boonbane/boonbane/internal/fairdice"
)

// A forgery is one case of testdata/forgeries.json, which the JavaScript library's tests use too.
type forgery struct {
	Name string
	// Set has the values to put into testdata/honest.json. A path begins with a revision.
	Set map[string]any
	// Revision and Fault are where the audit must fail, and on what.
	Revision   int
	Fault      string
	Mismatched int
}

func readJSON[T any](t *testing.T, name string) (value T) {
	t.Helper()
	text, err := os.ReadFile("testdata/" + name)
	if err == nil {
		err = json.Unmarshal(text, &value)
	}
	if err != nil {
		t.Fatal(err)
	}
	return value
}

// forge returns the honest log, which has every kind of roll, with some values replaced.
func forge(t *testing.T, set map[string]any) (log []*gamev1.Change) {
	t.Helper()
	changes := readJSON[[]any](t, "honest.json")
	for path, value := range set {
		steps := strings.Split(path, ".")
		var at any = slices.Concat([]any{nil}, changes)
		for _, step := range steps[:len(steps)-1] {
			if index, err := strconv.Atoi(step); err == nil {
				at = at.([]any)[index]
			} else {
				at = at.(map[string]any)[step]
			}
		}
		at.(map[string]any)[steps[len(steps)-1]] = value
	}
	for _, fields := range changes {
		text, _ := json.Marshal(fields) // It came from JSON.
		change := &gamev1.Change{}
		if err := protojson.Unmarshal(text, change); err != nil {
			t.Fatal(err)
		}
		log = append(log, change)
	}
	return log
}

func audit(log []*gamev1.Change, noted ...string) fairdice.Report {
	a := fairdice.NewAudit(noted...)
	for _, change := range log {
		a.Add(change)
	}
	return a.Report()
}

func TestAnHonestLogPasses(t *testing.T) {
	log := forge(t, nil)
	first := log[0].GetSettings().GetDiceCommitment()
	want := fairdice.Report{Matched: 6, Entered: 1, Stranded: 1, Unrevealed: 2}
	for name, log := range map[string][]*gamev1.Change{"exported": log, "listed": log[1:]} {
		if diff := cmp.Diff(want, audit(log, first)); diff != "" {
			t.Errorf("%s (-want +got):\n%s", name, diff)
		}
	}
}

func TestEachForgeryIsNamed(t *testing.T) {
	wording := map[string]string{
		"faces":      `the (action|quick action|assist) of "Wren" (shows|names a die)|the chance of "flood" shows`,
		"secret":     "the secret revealed is not the one",
		"commitment": "the commitment changes",
		"renewal":    "the (reveal|import) commits to no new secret",
		"gap":        "it follows revision",
	}
	for _, f := range readJSON[[]forgery](t, "forgeries.json") {
		t.Run(f.Name, func(t *testing.T) {
			report := audit(forge(t, f.Set))
			want := regexp.MustCompile(fmt.Sprintf("^revision %d: (%s)", f.Revision, wording[f.Fault]))
			if len(report.Faults) != 1 || !want.MatchString(report.Faults[0]) || report.Mismatched != f.Mismatched {
				t.Errorf("got %+v, want %d mismatched and the one fault %q", report, f.Mismatched, want)
			}
		})
	}
}

func TestAGapIsAFault(t *testing.T) {
	want := []string{"revision 4: it follows revision 2, so the log is not whole"}
	if got := audit(slices.Delete(forge(t, nil), 2, 3)).Faults; !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestANotedCommitmentMustBeShown(t *testing.T) {
	noted := fairdice.Secret{31: 1}.Commitment()
	if got := audit(forge(t, nil), noted).Faults; len(got) != 1 || !strings.Contains(got[0], noted) {
		t.Errorf("got %q, want one fault that names %s", got, noted)
	}
}
