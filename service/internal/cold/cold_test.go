package cold

import (
	"errors"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func open(t *testing.T, url string) Store {
	t.Helper()
	s, err := Open(url)
	must(t, err)
	return s
}

func wantUnreachable(t *testing.T, s Store) {
	t.Helper()
	if _, err := s.Get(t.Context(), "us/game/a.0", 10); err == nil || errors.Is(err, ErrMissing) {
		t.Errorf("a get gave %v", err)
	}
	if s.Put(t.Context(), "us/game/a.0", []byte("x")) == nil || s.Erase(t.Context(), "us/game") == nil {
		t.Error("a put or an erase succeeded")
	}
	wantProbeError(t, s, "writing")
}

func TestAFolder(t *testing.T) {
	dir := filepath.Join(t.TempDir(), "cold store")
	s := open(t, (&url.URL{Scheme: "file", Path: dir}).String())
	testStore(t, s)

	must(t, os.Rename(dir, dir+".gone"))
	wantUnreachable(t, s)
}

func testStore(t *testing.T, s Store) {
	ctx := t.Context()
	wantList := func(want ...string) {
		t.Helper()
		var names []string
		for object, err := range s.List(ctx, "us") {
			must(t, err)
			if names = append(names, object.Name); time.Since(object.Written).Abs() > time.Hour {
				t.Errorf("%s was written at %v", object.Name, object.Written)
			}
		}
		if slices.Sort(names); !slices.Equal(names, want) {
			t.Errorf("the list is %q, want %q", names, want)
		}
	}
	must(t, Probe(ctx, s))
	wantList()
	for _, name := range []string{"us/game/a.0", "us/game/a.1", "us/game.2/a.0", "use/game/a.0"} {
		must(t, s.Put(ctx, name, []byte(name)))
	}
	must(t, s.Put(ctx, "us/game/a.empty", nil))
	wantList("us/game.2/a.0", "us/game/a.0", "us/game/a.1", "us/game/a.empty")
	for limit, want := range map[int]string{2: "us", 100: "us/game/a.1"} {
		if data, err := s.Get(ctx, "us/game/a.1", limit); err != nil || string(data) != want {
			t.Errorf("got %q, %v, want %q", data, err, want)
		}
	}

	for range 2 {
		must(t, s.Delete(ctx, "us/game/a.1"))
	}
	if _, err := s.Get(ctx, "us/game/a.1", 100); !errors.Is(err, ErrMissing) {
		t.Errorf("a deleted object gave %v", err)
	}
	for range 2 {
		must(t, s.Erase(ctx, "us/game"))
	}
	wantList("us/game.2/a.0")
}

func TestABadURLIsExplainedAndNotRepeated(t *testing.T) {
	for url, advice := range map[string]string{
		"/var/hush":                         "file:///folder",
		"gs://hush":                         "s3://bucket",
		"file://hush/cold":                  "three slashes",
		"file:hush":                         "three slashes",
		"s3://me:hush@bucket":               "AWS_ACCESS_KEY_ID",
		"s3://bucket?secret=hush":           "only endpoint, region and",
		"s3://bucket?addressing_style=hush": "virtual",
		"s3:///hush":                        "bucket's name",
		"s3://bucket?endpoint=a/hush":       "with a path is not supported",
		"s3://bucket?endpoint=a:hush@":      "server alone",
	} {
		if _, err := Open(url); err == nil || !strings.Contains(err.Error(), advice) || strings.Contains(err.Error(), "hush") {
			t.Errorf("%s: got %v, want advice with %q", url, err, advice)
		}
	}
}
