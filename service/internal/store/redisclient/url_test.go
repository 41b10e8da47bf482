package redisclient

import (
	"cmp"
	"errors"
	"log/slog"
	"strings"
	"testing"

	"github.com/boonbane/boonbane/internal/testkit/redistest"
)

func open(t *testing.T, url string) *Client { return openWith(t, url, Options{}) }

func openWith(t *testing.T, url string, options Options) *Client {
	t.Helper()
	options.Logger = cmp.Or(options.Logger, slog.New(slog.DiscardHandler))
	c, err := Open(url, options)
	must(t, err)
	t.Cleanup(func() { must(t, c.Close()) })
	return c
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func TestAURLIsShownWithoutItsPassword(t *testing.T) {
	for url, want := range map[string]string{
		"redis://127.0.0.1:1":                                         "redis://127.0.0.1:1",
		"REDISS://me:hush@127.0.0.1:1/2?pool_size=3":                  "rediss://127.0.0.1:1/2",
		"redis://:hush@hush@127.0.0.1:1":                              "redis://127.0.0.1:1",
		"redis://127.0.0.1:1?master_name=m&password=hush":             "redis://127.0.0.1:1?master_name=m",
		"rediss+sentinel://:hush@127.0.0.1:1?master_name=m":           "rediss+sentinel://127.0.0.1:1?master_name=m",
		"rediss+cluster://:hu%2Fsh@127.0.0.1:1?addr=127.0.0.1:2":      "rediss+cluster://127.0.0.1:1",
		"redis+sentinel://127.0.0.1:1?master_name=m&addr=127.0.0.1:2": "redis+sentinel://127.0.0.1:1?master_name=m",
	} {
		if got := open(t, " "+url+"\n").String(); got != want {
			t.Errorf("%q is shown as %q, want %q", url, got, want)
		}
	}
}

func TestABadURLSaysWhatToType(t *testing.T) {
	for url, want := range map[string]string{
		"":                                              "must start with redis://",
		"127.0.0.1:1":                                   "must start with redis://",
		"http://:hush@127.0.0.1:1":                      "must start with redis://",
		"redis+ring://:hush@127.0.0.1:1":                "must start with redis://",
		"redis://:hush/hush@127.0.0.1:1":                "percent-encode",
		"redis://:1/hush@127.0.0.1:1":                   "percent-encode",
		"redis://:1?hush@127.0.0.1:1":                   "percent-encode",
		"redis://:1#hush@127.0.0.1:1":                   "percent-encode",
		"redis://:hush%zz@127.0.0.1:1":                  "percent-encode",
		"redis+cluster://a:1,b:2":                       "addr=host:port",
		"redis://:hush@127.0.0.1:1?pool=3":              "unexpected option: pool",
		"redis://a:1?master_name=m&password=a&hush":     "%26",
		"redis+sentinel://:hush@127.0.0.1:1":            "master_name=",
		"redis+cluster://a:1?read_only=true":            "stale",
		"redis://a:1?master_name=m&route_randomly=true": "stale",
	} {
		_, err := Open(url, Options{})
		if err == nil || !strings.Contains(err.Error(), want) || strings.Contains(err.Error(), "hush") {
			t.Errorf("%q gave %v, want %q and no password", url, err, want)
		}
	}
}

func TestAPasswordNeedsEncodingOnlyWhereTheAdviceSays(t *testing.T) {
	t.Parallel()
	const password = "a^b+c d|{é}[\\]<\">`;=:!$'()*,~"
	set := redistest.StartSentinel(t, password)
	for _, url := range []string{
		"redis://:" + password + "@" + set.Master.Addr,
		"redis://default:" + password + "@" + set.Sentinel.Addr + "?master_name=games",
		"redis://" + set.Sentinel.Addr + "?master_name=games&password=" + password,
	} {
		if err := open(t, url).Ready(t.Context()); err != nil {
			t.Errorf("%s: %v", url, err)
		}
	}
}

func TestAReplicaIsNotRead(t *testing.T) {
	t.Parallel()
	c, ctx := open(t, redistest.StartSentinel(t, "").Replica.URL), t.Context()
	pipeline := c.Pipeline()
	pipelined := pipeline.Exists(ctx, key)
	_, _ = pipeline.Exec(ctx)
	for _, err := range []error{c.Exists(ctx, key).Err(), c.EvalRO(ctx, "return 1", []string{key}).Err(), pipelined.Err(), c.Ready(ctx), c.Verify(ctx)} {
		if !errors.Is(err, errReplica) {
			t.Errorf("got %v, want %v", err, errReplica)
		}
	}
}

func TestAPlainURLForAnotherKindOfServerSaysWhatToType(t *testing.T) {
	t.Parallel()
	for want, url := range map[string]string{
		"redis+cluster://": redistest.StartCluster(t).Nodes[0].URL,
		"master_name=":     redistest.StartSentinel(t, "").Sentinel.URL,
	} {
		c := open(t, url)
		for _, err := range []error{write(t, c), c.Ready(t.Context()), c.Verify(t.Context())} {
			if err == nil || !strings.Contains(err.Error(), want) {
				t.Errorf("%v does not mention %q", err, want)
			}
		}
	}
}
