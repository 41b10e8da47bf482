package faults

import (
	"context"
	"fmt"
	"regexp"
	"strconv"
	"syscall"
	"testing"
	"time"

	"google.golang.org/grpc/metadata"

	apiv1 "github.com/boonbane/boonbane/gen/boonbane/api/v1"
	gamev1 "github.com/boonbane/boonbane/gen/boonbane/game/v1"
	"github.com/boonbane/boonbane/internal/testkit/process"
	"github.com/boonbane/boonbane/internal/testkit/redistest"
)

const adminKey, flagKey = "the-key-of-the-operator", "the-key-that-a-flag-gives"

// A fleet is two replicas of one Redis, and only the first has the admin key.
type fleet struct {
	t         *testing.T
	redis     *redistest.Server
	tenants   apiv1.TenantServiceClient
	near, far replica
}

func startFleet(t *testing.T) fleet {
	f := fleet{t: t, redis: redistest.Start(t)}
	f.near = startReplica(t, "--redis", f.redis.URL, "--admin-key", adminKey)
	f.far = startReplica(t, "--redis", f.redis.URL, "--api-key", "house:"+flagKey)
	f.tenants = apiv1.NewTenantServiceClient(f.near.Conn)
	club := &apiv1.Tenant{Id: "club", Guests: true, Quotas: &apiv1.Quotas{MaxSessions: 9, CallsPerSecond: 1 << 20, MaxLogBytes: 1 << 20}}
	_, err := f.tenants.CreateTenant(f.as(adminKey), &apiv1.CreateTenantRequest{Tenant: club})
	must(t, err)
	return f
}

func (f fleet) as(token string) context.Context {
	ctx, cancel := context.WithTimeout(f.t.Context(), process.Patience)
	f.t.Cleanup(cancel)
	return metadata.AppendToOutgoingContext(ctx, "authorization", "Bearer "+token)
}

func (f fleet) newKey() *apiv1.CreateKeyResponse {
	made, err := f.tenants.CreateKey(f.as(adminKey), &apiv1.CreateKeyRequest{TenantId: "club"})
	must(f.t, err)
	return made
}

func (f fleet) begin(token string) (id string) {
	session := &gamev1.Session{Characters: []*gamev1.Character{{Id: cast[0]}}}
	created, err := f.far.CreateSession(f.as(token), &apiv1.CreateSessionRequest{Session: session})
	must(f.t, err)
	return created.GetSession().GetId()
}

// wantEnd opens a watch on the far replica, calls cause, and checks that the watch ends with reason
// within the promised time.
func (f fleet) wantEnd(token, session, reason string, cause func()) {
	f.t.Helper()
	watch, err := f.far.WatchSession(f.as(token), &apiv1.WatchSessionRequest{SessionId: session})
	must(f.t, err)
	_, err = watch.Recv()
	must(f.t, err)
	cause()
	caused := time.Now()
	for err == nil {
		_, err = watch.Recv()
	}
	wantReason(f.t, err, reason)
	took := time.Since(caused)
	if f.t.Logf("the watch ended with %s after %v", reason, took); took > promised {
		f.t.Errorf("that is over %v", promised)
	}
}

// This test is not parallel, since it checks a deadline.
func TestWhatIsRevokedOrCannotBeToldEndsStreamsInTime(t *testing.T) {
	f := startFleet(t)
	revoked, kept := f.newKey(), f.newKey().GetSecret()
	session := f.begin(kept)
	f.wantEnd(revoked.GetSecret(), session, "UNAUTHENTICATED", func() {
		_, err := f.tenants.DeleteKey(f.as(adminKey), &apiv1.DeleteKeyRequest{TenantId: "club", KeyId: revoked.GetKey().GetId()})
		must(t, err)
	})

	f.wantEnd(kept, session, "STORE_UNAVAILABLE", func() { f.redis.Signal(syscall.SIGSTOP) })
	reasonFor := func(token string) string {
		_, err := f.far.GetMe(f.as(token), &apiv1.GetMeRequest{})
		return reasonOf(err)
	}
	process.Await(t, "the replica to doubt a stored key", func() bool { return reasonFor(kept) == "STORE_UNAVAILABLE" })
	for token, want := range map[string]string{flagKey: "", "of-no-known-form": "UNAUTHENTICATED"} {
		if got := reasonFor(token); got != want {
			t.Errorf("in the outage %s gets %q, want %q", token, got, want)
		}
	}
	f.redis.Signal(syscall.SIGCONT)
	process.Await(t, "the stored key to work again", func() bool { return reasonFor(kept) == "" })
}

var commandCount = regexp.MustCompile(`cmdstat_(\S+):calls=(\d+)`)

// cost returns how many of each command Redis is sent while work runs.
func (f fleet) cost(work func()) map[string]int {
	f.redis.Do("CONFIG", "RESETSTAT")
	work()
	counts := map[string]int{}
	for _, match := range commandCount.FindAllStringSubmatch(fmt.Sprint(f.redis.Do("INFO", "commandstats")), -1) {
		counts[match[1]], _ = strconv.Atoi(match[2])
	}
	return counts
}

func TestKnowingTheCallerCostsTheStoreNothingPerCall(t *testing.T) {
	t.Parallel()
	const calls = 300
	f := startFleet(t)
	key := f.newKey().GetSecret()
	session := f.begin(key)

	began := time.Now()
	counts := f.cost(func() {
		for i := range calls {
			_, err := f.far.ResolveAction(f.as(key), newRoll(session, cast[0]))
			must(t, err)
			for _, madeUp := range []string{"key.club.%d.secret", "key.t%d.id.secret", "guest.t%d.secret.signature"} {
				_, err = f.far.GetMe(f.as(fmt.Sprintf(madeUp, i)), &apiv1.GetMeRequest{})
				wantReason(t, err, "UNAUTHENTICATED")
			}
		}
	})
	// Both replicas poll once a second, and an unknown token makes the far one poll early. A commit is
	// one script.
	polls := 12 + int(6*time.Since(began).Seconds())
	t.Logf("%d commands and %d made-up tokens in %v cost %v", calls, 3*calls, time.Since(began), counts)
	if counts["lrange"] > polls || counts["evalsha"] > calls+polls || counts["hget"] > calls/2 {
		t.Errorf("want at most %d polls, and one script for each command", polls)
	}
}
