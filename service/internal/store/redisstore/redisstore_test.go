package redisstore

import (
	"slices"
	"strings"
	"testing"

	sdktrace "go.opentelemetry.io/otel/sdk/trace"
	"go.opentelemetry.io/otel/sdk/trace/tracetest"

	"github.com/boonbane/boonbane/internal/testkit/redistest"
	"github.com/boonbane/boonbane/service/internal/store"
	"github.com/boonbane/boonbane/service/internal/store/storetest"
)

func open(t testing.TB, url string) *Store {
	t.Helper()
	s, err := Open(url, Options{})
	storetest.WantError(t, err, nil)
	t.Cleanup(func() { storetest.WantError(t, s.Close(), nil) })
	return s
}

func TestConformance(t *testing.T) {
	const password = "p@ss/w:rd#?"
	type servers = []*redistest.Server
	for name, start := range map[string]func(*testing.T) (string, servers){
		"single": func(t *testing.T) (string, servers) {
			server := redistest.Start(t, "--requirepass", password)
			return server.URL + "/3", servers{server}
		},
		"sentinel": func(t *testing.T) (string, servers) {
			set := redistest.StartSentinel(t, password)
			return set.URL, servers{set.Master}
		},
		"cluster": func(t *testing.T) (string, servers) {
			cluster := redistest.StartCluster(t, "--requirepass", password)
			return cluster.URL, cluster.Nodes
		},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			url, masters := start(t)
			t.Run("suite", func(t *testing.T) { storetest.Run(t, open(t, url), open(t, url)) })
			// Scripts ignore some refused commands, so a pass does not prove that the ACL allows them all.
			for _, master := range masters {
				if denied := master.Denied(); len(denied) > 0 {
					t.Errorf("the manual's ACL rules do not allow %q", denied)
				}
			}
		})
	}
}

func BenchmarkStore(b *testing.B) { storetest.Benchmark(b, open(b, redistest.Start(b).URL)) }

// BenchmarkReplicated shows the cost of waiting for a replica, against the same Redis with no wait.
func BenchmarkReplicated(b *testing.B) {
	url := redistest.StartSentinel(b, "").URL
	for name, options := range map[string]Options{"wait": {}, "no wait": {MayLoseData: true}} {
		b.Run(name, func(b *testing.B) {
			s, err := Open(url, options)
			storetest.WantError(b, err, nil)
			defer s.Close()
			storetest.Benchmark(b, s)
		})
	}
}

func TestOnlyStagingExpiresAndADeleteLeavesNothing(t *testing.T) {
	server := redistest.Start(t)
	s := open(t, server.URL)
	wantKeyspace := func(want string) {
		t.Helper()
		if info := server.Do("INFO", "keyspace").(string); !strings.Contains(info, want) {
			t.Fatalf("Redis has %q, want %q", info, want)
		}
	}
	key, first := storetest.NewKey(), storetest.Next(store.Write{})
	staging := s.Stage(key)
	storetest.WantError(t, staging.Append(t.Context(), []store.Entry{*first.Entry}), nil)
	wantKeyspace("keys=2,expires=2")

	storetest.WantError(t, staging.Publish(t.Context(), store.Record{Head: first.Head}), nil)
	storetest.Advance(t, s, key, first)
	storetest.WantError(t, s.Commit(t.Context(), key, storetest.Next(first)), store.ErrConflict)
	storetest.WantError(t, s.Commit(t.Context(), key, storetest.Next(store.Write{})), store.ErrConflict)
	wantKeyspace("keys=5,expires=0")

	storetest.WantError(t, s.Delete(t.Context(), key, store.Deletion{}), nil)
	if left := server.Do("KEYS", "*").([]any); len(left) > 0 {
		t.Errorf("the delete left %v", left)
	}
}

func TestADeleteThatOverlapsACreateKeepsItListed(t *testing.T) {
	s, key := open(t, redistest.Start(t).URL), storetest.NewKey()
	storetest.Create(t, s, key)
	generation := s.client.HGet(t.Context(), stateKey(key), generationField).Val()
	erase := func() error { return s.run(t.Context(), deleteScript, sessionKeys(key), []any{generation}) }

	var renewed store.Write
	storetest.WantError(t, s.deleteIndexed(t.Context(), key, generation, func() error {
		storetest.WantError(t, erase(), nil)
		renewed = storetest.Create(t, s, key)
		return erase() // as after a lost reply
	}), nil)

	storetest.WantAt(t, s, key, renewed)
	if page, _, err := s.List(t.Context(), key.Tenant, "", 10, "n"); err != nil || len(page) != 1 {
		t.Errorf("the list is %v, %v", page, err)
	}
}

func TestReindexRestoresALostMemberAndTenant(t *testing.T) {
	server := redistest.Start(t)
	s, key := open(t, server.URL), storetest.NewKey()
	storetest.Create(t, s, key)
	storetest.WantError(t, s.Reindex(t.Context(), 0), nil)
	wantUnchanged(t, server, func() {
		server.Do("DEL", indexKey(key.Tenant), indexedTenantsKey)
		storetest.WantError(t, s.Reindex(t.Context(), 0), nil)
	})
}

func TestAListSkipsWhatACrashLeftInTheIndex(t *testing.T) {
	server := redistest.Start(t)
	s, key := open(t, server.URL), storetest.NewKey()
	storetest.Create(t, s, key)
	server.Do("ZADD", indexKey(key.Tenant), 0, member("a", "x"), 0, member(key.Session, "x"))

	page, next, err := s.List(t.Context(), key.Tenant, "", 1, "n")
	if err != nil || len(page) != 0 || next != "a" {
		t.Errorf("the first page is %v, %q, %v", page, next, err)
	}
	if page, next, err = s.List(t.Context(), key.Tenant, next, 5, "n"); err != nil || len(page) != 1 || next != "" {
		t.Errorf("the second page is %v, %q, %v", page, next, err)
	}
}

func TestOnlyATracedCallHasSpansAndTheyHoldNoArguments(t *testing.T) {
	recorder := tracetest.NewSpanRecorder()
	provider := sdktrace.NewTracerProvider(sdktrace.WithSpanProcessor(recorder))
	s, err := Open(redistest.Start(t, "--requirepass", "hush").URL, Options{TracerProvider: provider})
	storetest.WantError(t, err, nil)
	defer s.Close()

	write := storetest.Next(store.Write{})
	write.Entry.Data = []byte("hush")
	storetest.WantError(t, s.Ping(t.Context()), nil)
	if spans := recorder.Ended(); len(spans) > 0 {
		t.Errorf("a probe began the trace %q", spans[0].Name())
	}
	ctx, _ := provider.Tracer("test").Start(t.Context(), "call")
	storetest.WantError(t, s.Commit(ctx, store.Key{Tenant: "hush", Session: "hush"}, write), nil)

	var names []string
	for _, span := range recorder.Ended() {
		names = append(names, span.Name())
	}
	if want := []string{"zadd", "sadd", "evalsha", "eval"}; !slices.Equal(names, want) {
		t.Errorf("the spans are %q, want %q", names, want)
	}
	for _, span := range recorder.Ended() {
		for _, attribute := range span.Attributes() {
			if text := span.Name() + " " + attribute.Value.String(); strings.Contains(text, "hush") {
				t.Errorf("a span has %q", text)
			}
		}
	}
}
