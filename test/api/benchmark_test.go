package api

import (
	"fmt"
	"testing"
	"time"

	apiv1 "github.com/boonbane/boonbane/gen/boonbane/api/v1"
	gamev1 "github.com/boonbane/boonbane/gen/boonbane/game/v1"
	"github.com/boonbane/boonbane/internal/testkit/redistest"
	"github.com/boonbane/boonbane/service"
)

// compare alternates two jobs, each of which returns how long its timed part took, and reports
// how many times as long the second takes.
func compare(b *testing.B, small, large func() time.Duration) {
	var base, other time.Duration
	for b.Loop() {
		base, other = base+small(), other+large()
	}
	b.ReportMetric(0, "ns/op")
	b.ReportMetric(float64(other)/float64(base), "ratio")
}

func (c caller) timed(line string) time.Duration {
	began := time.Now()
	c.do(line)
	return time.Since(began)
}

func BenchmarkUndoWith500CharactersAgainst6(b *testing.B) {
	s := overGRPC.start(b, service.Config{RedisURL: redistest.Start(b).URL})
	undoAmong := func(characters int) func() time.Duration {
		session, sheet := &gamev1.Session{}, mill().GetCharacters()[0]
		for i := range characters {
			session.Characters = append(session.Characters, &gamev1.Character{Id: fmt.Sprint("c", i), Name: sheet.GetName(), SkillSets: sheet.GetSkillSets()})
		}
		owner := s.open(session)
		return func() time.Duration {
			owner.do(`applyHarm {"characterId": "c3", "stress": 1}`)
			return owner.timed(`undo`)
		}
	}
	compare(b, undoAmong(6), undoAmong(500))
}

func BenchmarkCreateWith1000KeysAgainst1(b *testing.B) {
	s := overGRPC.start(b, service.Config{RedisURL: redistest.Start(b).URL})
	createWith := func(keys int) func() time.Duration {
		club := s.newTenant(`{}`)
		for range keys - 1 {
			must[*apiv1.CreateKeyResponse](club.admin, &apiv1.CreateKeyRequest{TenantId: club.id})
		}
		owner := club.key()
		return func() time.Duration { return owner.timed(`createSession`) }
	}
	compare(b, createWith(1), createWith(1000))
}
