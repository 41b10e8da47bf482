package api

import (
	"testing"
	"time"

	"google.golang.org/genproto/googleapis/rpc/errdetails"

	apiv1 "github.com/boonbane/boonbane/gen/boonbane/api/v1"
	"github.com/boonbane/boonbane/internal/testkit/process"
)

func TestTheQuotaOfSessions(t *testing.T) {
	onEveryStore(t, func(t *testing.T, first, second *server) {
		club := first.newTenant(`{"quotas": {"maxSessions": 2}}`)
		holder := club.key()
		owner := holder.begin()
		last := heard(holder.try(`createSession`, requestID("last")))

		holder = holder.on(second)
		holder.refused(pastQuota, `createSession`)
		holder.refused(pastQuota, `createSession {"session": {"id": "third"}}`, requestID("third"))
		_, err := holder.in("third").call(&apiv1.ImportSessionRequest{Chunk: owner.export()})
		equal(t, "an import", reasonOf(err), pastQuota)
		equal(t, "a repeat of the request that took the last place", heard(holder.try(`createSession`, requestID("last"))), last)
		equal(t, "the count", club.get().GetSessionCount(), 2)
		first.open(mill())

		owner.do(inesHurt)
		owner.do(`deleteSession`)
		holder.do(`createSession`)
	})
}

func TestTheQuotaOfALog(t *testing.T) {
	eachTransport(t, func(t *testing.T, over transport) {
		s := over.onFile(t)
		club := s.newTenant(`{}`)
		owner, outsider := club.key().begin(), s.open(mill())
		owner.chatter(3)
		export := owner.export()

		club.update(`{"quotas": {"maxLogBytes": 100}}`, "")
		owner.refused(pastLimit, inesHurt)
		owner.director().refused(pastLimit, inesHurt)
		_, err := owner.in("copy").call(&apiv1.ImportSessionRequest{Chunk: export})
		equal(t, "an import", reasonOf(err), pastLimit)
		outsider.do(inesHurt)

		club.update(`{"quotas": {}}`, "quotas.maxLogBytes")
		owner.do(inesHurt)
	})
}

func TestTheRateCountsAllOfATenantsCallersAndNobodyElse(t *testing.T) {
	eachTransport(t, func(t *testing.T, over transport) {
		s := over.onFile(t)
		club := s.newTenant(`{"guests": true, "quotas": {"maxSessions": 1}}`)
		owner := club.key().begin()
		seat := owner.player("ines")
		callers := []caller{owner, seat, club.guest(), club.relayKey().speakingFor("noor")}
		club.update(`{"quotas": {"callsPerSecond": 2}}`, "")

		forged := seat
		forged.token += "X"
		for range 5 {
			forged.refused(unauthenticated, `getMe`)
			s.as(key).do(`getMe`)
			club.get()
		}
		began, admitted := time.Now(), 0
		for _, c := range callers {
			process.Await(t, "a refusal", func() bool {
				_, err := c.try(`getMe`)
				if err == nil {
					admitted++
				}
				return reasonOf(err) == rateLimited && detailOf[*errdetails.RetryInfo](err).GetRetryDelay().AsDuration() > 0
			})
		}
		if most := 2 + int(2*time.Since(began).Seconds()); admitted < 2 || admitted > most {
			t.Errorf("%d calls were admitted, want 2 to %d", admitted, most)
		}
	})
}

func TestTheRateCountsAPersonWhoHasNoSeat(t *testing.T) {
	eachTransport(t, func(t *testing.T, over transport) {
		club := over.onFile(t).newTenant(`{"guests": true, "quotas": {"maxSessions": 1}}`)
		guest := club.guest().in("nobodys")
		club.update(`{"quotas": {"callsPerSecond": 1}}`, "")
		guest.refused(noSession, `getSession`)
		// That is far within a person's own rate.
		var err error
		for i := 0; i < 20 && reasonOf(err) != rateLimited; i++ {
			_, err = guest.try(`getSession`)
		}
		equal(t, "the calls that follow", reasonOf(err), rateLimited)
	})
}
